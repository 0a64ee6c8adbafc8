//! An internally tagged enum with documented unit, struct, empty struct and newtype variants.
//! example: {"auth":{"type":"Anonymous"}}
//! example: {"auth":{"type":"Basic","user":"u","secret":"s"}}
//! example: {"auth":{"type":"Ambient"}}
//! example: {"auth":{"type":"Oidc","issuer":"https://id.example","audience":"api"}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    auth: Auth,
}

/// The client authentication method.
#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(tag = "type")]
enum Auth {
    /// No authentication.
    Anonymous,
    /// HTTP basic authentication with `user` and `secret`.
    Basic { user: String, secret: String },
    Ambient {},
    /// Tokens from an identity provider.
    Oidc(Oidc),
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct Oidc { issuer: String, audience: Option<String> }
