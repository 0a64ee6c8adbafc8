use kube::CustomResource;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use structural_schema::StructuralSchema;

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Sink", schema = "manual")]
#[kube(selectable = ".spec.fallback.name")]
#[kube(selectable = ".spec.content.options.name")]
#[kube(selectable = ".spec.open.region")]
#[kube(selectable = ".spec.open.target.name")]
#[kube(selectable = ".spec.shared.options.name")]
#[kube(selectable = ".spec.open.type")]
#[kube(printcolumn(name = "Name", type_ = "string", json_path = ".spec.fallback.name"))]
#[structural(validation(rule = "true", field_path = ".content.options.name"))]
struct SinkSpec {
    fallback: Fallback,
    content: Content<Value>,
    open: Open,
    shared: Content<Map<String, Value>>,
    #[structural(validation(rule = "true", field_path = ".region"))]
    sound: Open,
}

#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug)]
struct Target {
    name: String,
}

#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[serde(untagged)]
enum Fallback {
    Known(Target),
    Other(Value),
}

#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[serde(tag = "type", content = "options")]
enum Content<T> {
    Other(T),
    Known(Target),
}

#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[serde(tag = "type")]
enum Open {
    Known {
        region: String,
        target: Target,
    },
    Other {
        #[serde(flatten)]
        rest: Map<String, Value>,
    },
}

fn main() {}
