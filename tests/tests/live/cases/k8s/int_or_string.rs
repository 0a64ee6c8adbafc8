//! `IntOrString` as a required, optional and defaulted field, as a list item and as a map value.
//! example: {"port":8080,"extra":[],"named":{}}
//! example: {"port":"http","maxUnavailable":"25%","surge":2,"extra":[1,"a"],"named":{"a":1,"b":"x"}}
//! example: {"port":1,"maxUnavailable":null,"extra":[],"named":{}}

use super::*;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use std::collections::BTreeMap;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Spec {
    port: IntOrString,
    max_unavailable: Option<IntOrString>,
    #[serde(default = "get_default_surge")]
    surge: IntOrString,
    extra: Vec<IntOrString>,
    named: BTreeMap<String, IntOrString>,
}

fn get_default_surge() -> IntOrString { IntOrString::String("10%".into()) }
