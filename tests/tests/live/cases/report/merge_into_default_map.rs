//! Client-side `kubectl apply` and Helm 3 send a merge patch, which ignores
//! `x-kubernetes-map-type: atomic`. If a patch sets a previously omitted `nodeSelector`, the stored
//! map must not contain the default entry.
//! example: {"image":"a"}
//! step: create {"image":"a"}
//! step: merge {"image":"a","nodeSelector":{"accelerator":"gpu"}}

use super::*;

use std::collections::BTreeMap;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Spec {
    image: String,
    #[serde(default = "get_default_selector")]
    node_selector: BTreeMap<String, String>,
}

fn get_default_selector() -> BTreeMap<String, String> {
    [("tier".into(), "shared".into())].into()
}
