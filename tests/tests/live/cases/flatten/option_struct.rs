//! Flattened `Option` structs, whose required fields and defaults apply only if the `Option` is
//! `Some`.
//! example: {"host":"a"}
//! example: {"host":"a","cert":"c","key":"k"}
//! example: {"host":"a","proxy":"p"}
//! example: {"host":"a","proxy":"p","proxyPort":8080}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    host: String,
    #[serde(flatten)]
    client_cert: Option<ClientCert>,
    #[serde(flatten)]
    via: Option<ProxyConfig>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct ClientCert { cert: String, key: String }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
struct ProxyConfig {
    proxy: String,
    #[serde(default = "get_default_port")]
    proxy_port: u16,
}

fn get_default_port() -> u16 { 3128 }
