use structural_schema::StructuralSchema;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::JSONSchemaProps;

#[derive(StructuralSchema)]
struct Spec {
    parameters: Option<JSONSchemaProps>,
}

fn main() {}
