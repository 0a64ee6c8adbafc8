//! Tests `default = ...`, `no_nested_defaults` and `nullable`.

use crate::derive_schema_json;
use k8s_openapi::api::core::v1::ServicePort;
use serde_json::json;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU8, Ordering};
use structural_schema::{StructuralSchema, schema_for};

#[derive(StructuralSchema)]
struct Retry {
    #[structural(default = 3)]
    count: u8,
    #[serde(default = "create_default_delay")]
    delay: u8,
    port: ServicePort,
}

fn create_default_delay() -> u8 {
    7
}

#[test]
fn default_replaces_serde_default_and_required() {
    #[derive(StructuralSchema)]
    struct Spec {
        #[serde(default = "create_default_delay")]
        #[structural(default = 1)]
        delay: u8,
        #[structural(default = {"team": "a"})]
        labels: BTreeMap<String, String>,
        #[structural(default = 0.1f32)]
        ratio: f32,
        name: String,
    }
    let schema = derive_schema_json::<Spec>();
    let defaults = ["delay", "labels", "ratio"].map(|name| &schema["properties"][name]["default"]);
    assert_eq!(defaults, [&json!(1), &json!({"team": "a"}), &json!(0.1)]);
    assert_eq!(schema["required"], json!(["name"]));
}

#[test]
fn no_nested_defaults_omits_every_default_in_its_subtree() {
    #[derive(StructuralSchema)]
    struct Spec {
        retry: Retry,
        #[structural(no_nested_defaults)]
        overrides: Vec<Retry>,
    }
    let schema = derive_schema_json::<Spec>();
    let [retry, overrides] =
        ["retry", "overrides"].map(|name| schema["properties"][name].to_string());
    assert_eq!(retry.matches("\"default\"").count(), 3);
    assert!(!overrides.to_lowercase().contains("default"), "{overrides}");
    assert_eq!(schema["properties"]["overrides"]["items"]["required"], json!(["count", "port"]));
}

#[test]
fn nullable_affects_only_annotated_field() {
    #[derive(StructuralSchema)]
    enum Tier {
        Gold,
    }
    #[derive(StructuralSchema)]
    struct Spec {
        #[serde(skip_serializing_if = "Option::is_none")]
        #[structural(nullable)]
        marked: Option<Tier>,
        #[serde(skip_serializing_if = "Option::is_none")]
        unmarked: Option<Tier>,
    }
    let properties = schema_for::<Spec>().properties;
    assert_eq!((properties["marked"].nullable, properties["unmarked"].nullable), (true, false));
}

#[test]
#[should_panic(expected = "at `.retry`, `default` has other JSON types, keys or variants")]
fn schema_for_panics_on_default_with_unknown_key() {
    #[derive(StructuralSchema)]
    struct Spec {
        #[structural(default = {"cuont": 1})]
        retry: Retry,
    }
    _ = schema_for::<Spec>();
}

#[test]
#[should_panic(expected = "at `.id`, `default` differs between two evaluations")]
fn schema_for_panics_on_nondeterministic_default() {
    static NEXT_ID: AtomicU8 = AtomicU8::new(0);
    #[derive(StructuralSchema)]
    struct Spec {
        #[structural(default = NEXT_ID.fetch_add(1, Ordering::Relaxed))]
        id: u8,
    }
    _ = schema_for::<Spec>();
}

#[test]
#[should_panic(expected = "at `.url`, `default` may hold a credential")]
fn schema_for_panics_on_computed_default_with_credential() {
    #[derive(StructuralSchema)]
    struct Spec {
        #[structural(default = format!("postgres://admin:{}@db", "k8Jd93Lq0z"))]
        url: String,
    }
    _ = schema_for::<Spec>();
}
