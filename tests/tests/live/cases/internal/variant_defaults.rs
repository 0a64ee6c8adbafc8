//! `port` has a different default in `Http` and `Tls`, and `path` has a default only in `Http`.
//! example: {"check":{"type":"Http"}}
//! example: {"check":{"type":"Http","port":8080,"path":"/up"}}
//! example: {"check":{"type":"Tls"}}
//! example: {"check":{"type":"Tcp","port":22}}
//! example: {"check":{"type":"File","path":"/run/ok"}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    check: HealthCheck,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(tag = "type")]
enum HealthCheck {
    Http {
        #[serde(default = "get_default_http_port")]
        port: u16,
        #[serde(default = "get_default_path")]
        path: String,
    },
    Tls {
        #[serde(default = "get_default_tls_port")]
        port: u16,
    },
    Tcp { port: u16 },
    File { path: String },
}

fn get_default_http_port() -> u16 { 80 }
fn get_default_tls_port() -> u16 { 443 }
fn get_default_path() -> String { "/".into() }
