use std::collections::BTreeMap;
use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[x_kube(validation = build_rule())]
#[schemars(transform = add_limits, rename_all = "camelCase")]
struct Spec {
    #[validate(required)]
    required: Option<u8>,
    #[schemars(schema_with = "preserve_unknown_fields")]
    job: String,
    #[schemars(rename = "other")]
    renamed: String,
    #[schemars(extend("oneOf" = [], "nullable" = false))]
    extended: Option<u8>,
    #[x_kube(merge_strategy = STRATEGY)]
    merged: Vec<String>,
    #[structural(opaque)]
    #[schemars(length(max = 1))]
    free_form: String,
    #[serde(flatten)]
    #[schemars(skip)]
    unknown: BTreeMap<String, serde_json::Value>,
}

fn main() {}
