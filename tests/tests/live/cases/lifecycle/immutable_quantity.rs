//! serde serializes the `Quantity` 1 as "1", and `immutable` accepts that write-back.
//! example: {"cpu":"500m"}
//! step: create {"cpu":1}
//! step: write-back
//! step: !put {"cpu":"2"}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    #[structural(immutable)]
    cpu: k8s_openapi::apimachinery::pkg::api::resource::Quantity,
}
