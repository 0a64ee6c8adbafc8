//! Raw identifiers, and fields named like schema keywords, CEL keywords and the fields of a
//! Kubernetes object.
//! example: {"type":"a","ref":"main","in":["x"],"namespace":"ns","properties":{"required":true,"default":"d","items":2,"enum":"match"},"apiVersion":3,"kind":false,"metadata":"free text"}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Spec {
    r#type: String,
    r#ref: String,
    r#in: Vec<String>,
    namespace: String,
    properties: SchemaKeywords,
    api_version: i32,
    kind: bool,
    metadata: String,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct SchemaKeywords {
    required: bool,
    default: String,
    items: i32,
    r#enum: AccessVerb,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[allow(non_camel_case_types)]
enum AccessVerb {
    r#match,
}
