//! Documented untagged struct and newtype variants with no field in common.
//! example: {"ca":{"secretName":"ca"}}
//! example: {"ca":{"configMap":"trust","key":"ca.crt"}}
//! example: {"ca":{"pem":"-----BEGIN"}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    ca: CaSource,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum CaSource {
    /// Loads the certificate from the Secret `secretName`.
    Secret { secret_name: String },
    /// Loads the certificate from the ConfigMap `configMap`.
    ConfigMap { config_map: String, key: Option<String> },
    Inline(Pem),
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct Pem { pem: String }
