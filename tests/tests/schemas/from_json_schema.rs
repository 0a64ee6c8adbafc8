//! Tests which JSON Schema keywords `from_json_schema` converts, and which it rejects.

use crate::derive_schema_json;
use schemars::JsonSchema;
use serde_json::json;
use std::collections::BTreeMap;
use structural_schema::{StructuralSchema, schema_for};

#[derive(StructuralSchema)]
struct JsonSchemaField<T> {
    #[structural(from_json_schema)]
    value: T,
}

#[test]
fn from_json_schema_preserves_extensions_and_junctors() {
    /// A type-level description.
    #[derive(JsonSchema)]
    #[schemars(extend(
        "oneOf" = [{"required": ["a"]}, {"required": ["b"]}],
        "x-kubernetes-map-type" = "atomic"
    ))]
    struct Route {
        a: Option<u32>,
        #[schemars(extend("x-kubernetes-list-type" = "set"))]
        #[serde(default)]
        b: Vec<String>,
        raw: k8s_openapi::apimachinery::pkg::runtime::RawExtension,
    }
    let value = &derive_schema_json::<JsonSchemaField<Route>>()["properties"]["value"];
    assert_eq!(
        (&value["description"], &value["x-kubernetes-map-type"]),
        (&json!("A type-level description."), &json!("atomic"))
    );
    assert_eq!(value["allOf"], json!([{"oneOf": [{"required": ["a"]}, {"required": ["b"]}]}]));
    assert_eq!(
        value["properties"]["a"],
        json!({
            "type": "integer", "format": "int64", "nullable": true, "minimum": 0,
            "maximum": u32::MAX,
        })
    );
    assert_eq!(
        value["properties"]["b"],
        json!({
            "type": "array", "items": {"type": "string"}, "default": [],
            "x-kubernetes-list-type": "set",
        })
    );
    assert_eq!(value["properties"]["raw"]["x-kubernetes-preserve-unknown-fields"], true);
}

#[test]
#[should_panic = "at `.value.children.*`, the type contains itself"]
fn from_json_schema_panics_with_path_on_recursive_type() {
    #[derive(JsonSchema)]
    struct Tree {
        children: Vec<Tree>,
    }
    let _ = schema_for::<JsonSchemaField<Tree>>();
}

#[test]
#[should_panic = "at `.value.*`, alternatives hold maps of different values"]
fn from_json_schema_panics_with_path_on_conflicting_map_values() {
    #[derive(JsonSchema)]
    #[serde(untagged)]
    enum UntaggedMap {
        Counts(BTreeMap<String, u8>),
        Names(BTreeMap<String, String>),
    }
    let _ = schema_for::<JsonSchemaField<UntaggedMap>>();
}

/// Expands to the structural schema that `from_json_schema` derives from the JSON Schema `$schema`.
macro_rules! convert_json_schema {
    ($schema:tt) => {{
        struct LiteralSchema;
        impl JsonSchema for LiteralSchema {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                "LiteralSchema".into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!($schema)
            }
        }
        derive_schema_json::<JsonSchemaField<LiteralSchema>>()["properties"]["value"].take()
    }};
}

#[test]
fn from_json_schema_merges_all_of_constraints_of_scalars() {
    assert_eq!(
        convert_json_schema!({
            "allOf": [{"type": "string", "minLength": 1}, {"type": "string", "maxLength": 5}],
        }),
        json!({"type": "string", "minLength": 1, "maxLength": 5})
    );
    assert_eq!(
        convert_json_schema!({
            "type": "integer", "format": "uint8", "allOf": [{"type": "number", "minimum": 1}],
        }),
        json!({"type": "integer", "format": "int32", "minimum": 1, "maximum": 255})
    );
    assert_eq!(
        convert_json_schema!({"allOf": [{"maxLength": 5}, {"type": "string"}]}),
        json!({"type": "string", "allOf": [{"maxLength": 5}]})
    );
}

#[test]
fn from_json_schema_merges_all_of_constraints_of_lists() {
    assert_eq!(
        convert_json_schema!({"allOf": [
            {"type": "array", "minItems": 1, "items": {"type": "string"}},
            {"type": "array", "maxItems": 2, "items": {"type": "string", "maxLength": 5}},
        ]}),
        json!({
            "type": "array", "minItems": 1, "maxItems": 2,
            "items": {"type": "string", "maxLength": 5},
        })
    );
}

#[test]
fn from_json_schema_merges_all_of_constraints_of_objects() {
    let name = json!({"type": "string", "minLength": 1, "maxLength": 5});
    assert_eq!(
        convert_json_schema!({"allOf": [
            {"type": "object", "properties": {"name": {"type": "string", "minLength": 1}}},
            {
                "type": "object", "minProperties": 1,
                "properties": {"name": {"type": "string", "maxLength": 5}},
            },
        ]}),
        json!({"type": "object", "minProperties": 1, "properties": {"name": name}})
    );
    assert_eq!(
        convert_json_schema!({"allOf": [
            {"type": "object", "properties": {"name": {"type": "string"}}},
            {"type": "object", "required": ["name"]},
        ]}),
        json!({
            "type": "object", "properties": {"name": {"type": "string"}},
            "allOf": [{"required": ["name"]}],
        })
    );
}

#[test]
fn kube_rewrites_schemars_type_that_flattens_structural_root() {
    use kube::{CustomResource, CustomResourceExt};
    use serde::{Deserialize, Serialize};

    #[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
    #[kube(group = "example.com", version = "v1", kind = "StructuralRoot", schema = "manual")]
    struct StructuralRootSpec {
        size: u8,
    }
    #[derive(JsonSchema, Serialize, Deserialize, Clone, Debug)]
    struct Template {
        #[serde(flatten)]
        root: StructuralRoot,
    }
    #[derive(JsonSchema, Serialize, Deserialize, Clone, Debug)]
    enum Retention {
        Days(u8),
        Copies(u8),
    }
    #[derive(CustomResource, JsonSchema, Serialize, Deserialize, Clone, Debug)]
    #[kube(group = "example.com", version = "v1", kind = "SchemarsRoot")]
    struct SchemarsRootSpec {
        template: Template,
        keep: Option<Retention>,
    }
    let crd = json!(SchemarsRoot::crd());
    structural_schema_check::crd(&crd).unwrap();
    let root = &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"];
    let spec = &root["properties"]["spec"]["properties"];
    assert_eq!(spec["keep"]["properties"]["Days"]["type"], "integer");
    assert_eq!(spec["template"]["x-kubernetes-embedded-resource"], true);
}

#[test]
fn from_json_schema_rejects_strings_that_parser_of_format_rejects() {
    fn assert_accepts_only_valid<T: JsonSchema + serde::de::DeserializeOwned>(
        valid: &str,
        invalid: &str,
    ) {
        let crd = structural_schema_tests::cluster::build_crd_with_spec(&derive_schema_json::<
            JsonSchemaField<T>,
        >());
        for (text, is_valid) in [(valid, true), (invalid, false)] {
            let object = structural_schema_tests::cluster::build_object_for_crd(
                &crd,
                &json!({"value": text}),
            );
            assert_eq!(serde_json::from_value::<T>(text.into()).is_ok(), is_valid, "{text}");
            assert_eq!(
                structural_schema_check::object(&crd, &object, None).is_ok(),
                is_valid,
                "{text}"
            );
        }
    }
    assert_accepts_only_valid::<std::net::IpAddr>("fd00::a", "localhost");
    assert_accepts_only_valid::<std::net::Ipv4Addr>("10.0.0.1", "010.0.0.1");
    assert_accepts_only_valid::<std::net::Ipv6Addr>("::1", "::00001");
    assert_accepts_only_valid::<k8s_openapi::apimachinery::pkg::apis::meta::v1::Time>(
        "2026-01-01T00:00:00Z",
        "2026-01-01T00:00:00+99:00",
    );
}
