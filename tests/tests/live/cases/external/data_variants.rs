//! Documented newtype, tuple, struct and empty struct variants with no unit variant.
//! example: {"source":{"inline":"x=1"}}
//! example: {"source":{"files":["a","b"]}}
//! example: {"source":{"lines":[1,20]}}
//! example: {"source":{"secret":{"name":"s","key":"k"}}}
//! example: {"source":{"git":{"repo":"r","branch":"main"}}}
//! example: {"source":{"builtin":{}}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    source: ConfigSource,
}

/// The source of the configuration.
#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
enum ConfigSource {
    /// The configuration as an inline string.
    Inline(String),
    Files(Vec<String>),
    /// The first and last line numbers in the shared file.
    Lines(i32, i32),
    /// A reference to one key of a Secret.
    Secret(SecretKey),
    Git {
        /// The URL of the Git repository.
        repo: String,
        branch: Option<String>,
    },
    Builtin {},
}

/// A reference to `key` in the Secret `name`.
#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct SecretKey { name: String, key: String }
