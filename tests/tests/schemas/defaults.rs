//! Tests which serde defaults appear as `default` in a schema, and their serialized form.

use crate::derive_schema_json;
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, SystemTime};
use structural_schema::StructuralSchema;

/// Returns a JSON object with the `default` of each property of `T` that has one.
pub fn collect_defaults<T: StructuralSchema>() -> Value {
    let schema = derive_schema_json::<T>();
    let properties = schema["properties"].as_object().unwrap().iter();
    properties
        .filter_map(|(name, property)| Some((name.clone(), property.get("default")?.clone())))
        .collect()
}

fn generate_unique_id() -> u32 {
    static NEXT_ID: AtomicU32 = AtomicU32::new(0);
    NEXT_ID.fetch_add(1, Ordering::Relaxed)
}

#[test]
fn schema_for_sorts_sets_in_defaults() {
    #[derive(StructuralSchema)]
    struct Spec {
        #[serde(default = "get_default_ports")]
        ports: HashSet<u16>,
        #[serde(default = "get_default_groups")]
        groups: Vec<HashMap<String, HashSet<String>>>,
        #[serde(default = "get_default_order")]
        order: indexmap::IndexSet<u8>,
    }
    fn get_default_ports() -> HashSet<u16> {
        (8..13).collect()
    }
    fn get_default_groups() -> Vec<HashMap<String, HashSet<String>>> {
        vec![HashMap::from(
            ["y", "x"].map(|key| (key.into(), ["d", "b", "c", "a"].map(String::from).into())),
        )]
    }
    fn get_default_order() -> indexmap::IndexSet<u8> {
        [2, 1].into()
    }
    let letters = ["a", "b", "c", "d"];
    assert_eq!(
        collect_defaults::<Spec>(),
        json!({
            "ports": [8, 9, 10, 11, 12], "groups": [{"x": letters, "y": letters}], "order": [2, 1],
        })
    );
}

#[test]
fn schema_for_omits_nondeterministic_and_timestamp_defaults() {
    #[derive(StructuralSchema)]
    #[serde(default)]
    struct Spec {
        id: u32,
        since: SystemTime,
        days: Vec<chrono::NaiveDate>,
        no_days: Vec<chrono::NaiveDate>,
        timeout: Duration,
    }
    impl Default for Spec {
        fn default() -> Spec {
            let days = vec![chrono::NaiveDate::default()];
            Spec {
                id: generate_unique_id(),
                since: SystemTime::UNIX_EPOCH,
                days,
                no_days: Vec::new(),
                timeout: Duration::from_secs(2),
            }
        }
    }
    assert_eq!(
        collect_defaults::<Spec>(),
        json!({"no_days": [], "timeout": {"secs": 2, "nanos": 0}})
    );
}

#[test]
fn schema_for_uses_field_serializer_and_omits_unserializable_default() {
    #[derive(StructuralSchema, Default)]
    struct DeserializeOnly {}
    #[derive(StructuralSchema)]
    struct Spec {
        #[serde(default, with = "serde_with::As::<serde_with::DisplayFromStr>")]
        #[structural(with = String)]
        count: u8,
        #[serde(default)]
        read_only: DeserializeOnly,
    }
    assert_eq!(collect_defaults::<Spec>(), json!({"count": "0"}));
    assert_eq!(derive_schema_json::<Spec>().get("required"), None);
}

#[test]
fn schema_for_emits_default_only_if_all_variants_share_it() {
    #[derive(StructuralSchema)]
    #[serde(tag = "type")]
    enum HealthCheck {
        Http {
            #[serde(default = "get_constant::<80>")]
            port: u16,
            #[serde(default = "get_constant::<3>")]
            tries: u16,
        },
        Tls {
            #[serde(default = "get_constant::<443>")]
            port: u16,
            #[serde(default = "get_constant::<3>")]
            tries: u16,
        },
    }
    fn get_constant<const N: u16>() -> u16 {
        N
    }
    assert_eq!(collect_defaults::<HealthCheck>(), json!({"tries": 3}));
    assert_eq!(
        derive_schema_json::<HealthCheck>()["properties"]["port"]["description"],
        "Defaults to 80 for `Http`. Defaults to 443 for `Tls`."
    );
}

#[test]
fn schema_for_omits_default_that_deserializes_as_another_variant() {
    #[derive(StructuralSchema, Serialize)]
    #[serde(untagged)]
    enum UntaggedSize {
        Any {},
        Exact { count: u8 },
    }
    #[derive(StructuralSchema)]
    struct Spec {
        #[serde(default = "get_default_size")]
        size: UntaggedSize,
    }
    fn get_default_size() -> UntaggedSize {
        UntaggedSize::Exact { count: 1 }
    }
    assert_eq!(collect_defaults::<Spec>(), json!({}));
}

#[test]
fn schema_for_emits_list_key_default_or_requires_key() {
    #[derive(StructuralSchema)]
    struct Route {
        #[serde(default, skip_serializing_if = "String::is_empty")]
        host: String,
        #[serde(default = "generate_unique_id")]
        id: u32,
    }
    #[derive(StructuralSchema)]
    struct RouteList(#[structural(list_map_keys = ["host", "id"])] Vec<Route>);
    assert_eq!(collect_defaults::<Route>(), json!({}));
    let items = &derive_schema_json::<RouteList>()["items"];
    assert_eq!(
        (&items["properties"]["host"]["default"], &items["required"]),
        (&json!(""), &json!(["id"]))
    );
}

#[test]
fn schema_for_emits_default_of_generic_field() {
    #[derive(StructuralSchema)]
    struct RoleConfig<C> {
        #[serde(default)]
        config: C,
    }
    assert_eq!(collect_defaults::<RoleConfig<BTreeMap<String, u8>>>(), json!({"config": {}}));
}

#[test]
fn schema_for_formats_f32_values_like_serde() {
    const MIN_RATIO: f32 = 0.1;
    #[derive(StructuralSchema)]
    struct Spec {
        #[serde(default = "get_default_ratio")]
        #[structural(minimum = MIN_RATIO, maximum = 0.3)]
        ratio: f32,
    }
    fn get_default_ratio() -> f32 {
        0.3
    }
    let ratio = &derive_schema_json::<Spec>()["properties"]["ratio"];
    assert_eq!((&ratio["default"], &ratio["minimum"]), (&json!(0.3), &json!(0.1)));
}

#[test]
fn schema_for_omits_excluded_defaults_in_nested_and_converted_fields() {
    #[derive(StructuralSchema, Serialize, Default)]
    struct Location {
        #[serde(default)]
        #[structural(no_default)]
        region: String,
    }
    #[derive(StructuralSchema)]
    struct Spec {
        #[serde(default)]
        location: Location,
        #[serde(default = "chrono::Utc::now", with = "chrono::serde::ts_seconds")]
        #[structural(with = i64)]
        seconds: chrono::DateTime<chrono::Utc>,
        #[serde(default = "get_default_day")]
        #[structural(format = "date")]
        day: String,
        #[serde(default)]
        #[structural(embedded_resource)]
        manifest: serde_json::Map<String, Value>,
    }
    fn get_default_day() -> String {
        "2026-01-02".into()
    }
    assert_eq!(collect_defaults::<Spec>(), json!({}));
}
