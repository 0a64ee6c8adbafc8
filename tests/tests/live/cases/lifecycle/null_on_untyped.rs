//! The server rejects a server-side apply of null to `tls`, an enum with several JSON types.
//! example: {"tls":"Off"}
//! example: {"tls":{"Secret":"a"}}
//! step: apply {"tls":"Off"}
//! step: !apply {"tls":null}
//! step: apply {"tls":{"Secret":"a"}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec { tls: Tls }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
enum Tls { Off, Secret(String) }
