//! Tests the schema of every k8s-openapi type against the API server and its `/openapi/v3`.

use k8s_openapi::*;
use serde_json::{Map, Value, json};
use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use structural_schema::{Schema, StructuralSchema, schema_for};
use structural_schema_tests::cluster::{Cluster, build_crd_with_spec};

/// The Kubernetes minor version of the k8s-openapi types that these tests are compiled with.
const COMPILED_MINOR_VERSION: u32 = 34;

/// Returns the schema of each k8s-openapi type, keyed by its OpenAPI definition name.
fn generate_all_schemas() -> BTreeMap<&'static str, Schema> {
    macro_rules! every_type {
        ($($id:literal => $type:ty,)*) => { [$(($id, schema_for::<$type> as fn() -> Schema)),*] };
    }
    include!("k8s_types_generated.rs").into_iter().map(|(id, schema)| (id, schema())).collect()
}

/// Tests that each `partial` type deserializes from its required fields. k8s-openapi deserializes a
/// missing field as its default, unless the field's type has no default.
#[test]
fn partial_type_deserializes_from_only_its_required_fields() {
    #[derive(StructuralSchema)]
    #[structural(partial)]
    #[allow(dead_code, reason = "only the schemas of the types are used")]
    struct PartialWrapper<T> {
        value: T,
        /// `partial` requires at least one struct field, and `T` may not be a struct.
        other: api::core::v1::Toleration,
    }
    fn assert_required_fields_suffice<T: StructuralSchema + serde::de::DeserializeOwned>(id: &str) {
        let schema = &schema_for::<PartialWrapper<T>>().properties["value"];
        let build_required_field = |key: &String| match schema.properties[key].format.as_deref() {
            Some("date-time") => (key.clone(), json!("2026-01-01T00:00:00Z")),
            _ if schema.properties[key].int_or_string => (key.clone(), json!("1Gi")),
            _ => panic!("{id} still requires `{key}`"),
        };
        if schema.type_ == Some(structural_schema::schema::Type::Object) {
            let object: Value = schema.required.iter().map(build_required_field).collect();
            assert!(serde_json::from_value::<T>(object).is_ok(), "{id}");
        }
    }
    macro_rules! every_type {
        // `Patch` does not implement `Deserialize`.
        (@ "io.k8s.apimachinery.pkg.apis.meta.v1.Patch" $type:ty) => { |_| () };
        (@ $id:tt $type:ty) => { assert_required_fields_suffice::<$type> };
        ($($id:tt => $type:ty,)*) => { [$(($id, every_type!(@ $id $type) as fn(&str))),*] };
    }
    include!("k8s_types_generated.rs").into_iter().for_each(|(id, check_type)| check_type(id));
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn server_accepts_schema_of_every_k8s_type() {
    let (cluster, types) = (Cluster::get_shared_instance(), generate_all_schemas());
    assert!(types.len() > 600);
    for (id, schema) in types {
        let crd = build_crd_with_spec(&schema);
        structural_schema_check::crd(&crd)
            .unwrap_or_else(|violations| panic!("{id}: {violations}"));
        let response = cluster.dry_run_crd(&crd);
        assert!(response.code == 201 && response.warnings.is_empty(), "{id}: {response:?}");
    }
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn schema_for_matches_markers_and_defaults_of_server_openapi() {
    let cluster = Cluster::get_shared_instance();
    let server_version = cluster.get_minor_version();
    let mut upstream = Map::new();
    for path in cluster.send_get("/openapi/v3").body["paths"]
        .as_object()
        .unwrap()
        .keys()
        .filter(|path| !path.contains("example.com"))
    {
        upstream.extend(
            cluster.send_get(&format!("/openapi/v3/{path}")).body["components"]["schemas"]
                .as_object()
                .cloned()
                .unwrap_or_default(),
        );
    }
    let (mut differences, mut compared_count) = (BTreeSet::new(), 0);
    for (id, derived_schema) in generate_all_schemas() {
        let Some(server_schema) = upstream.get(id) else { continue };
        let (derived_schema, name) = (json!(derived_schema), id.rsplit('.').next().unwrap());
        let server_fields = server_schema["properties"].as_object().cloned().unwrap_or_default();
        let derived_keys: Vec<&String> =
            derived_schema["properties"].as_object().into_iter().flat_map(Map::keys).collect();
        if server_version == COMPILED_MINOR_VERSION {
            assert_eq!(derived_keys, server_fields.keys().collect::<Vec<_>>(), "{id}");
        }
        for (key, field) in server_fields.iter().filter(|(key, _)| derived_keys.contains(key)) {
            let referenced_schema = field["allOf"][0]["$ref"]
                .as_str()
                .and_then(|path| upstream.get(path.rsplit('/').next()?));
            for keyword in [
                "x-kubernetes-list-type",
                "x-kubernetes-list-map-keys",
                "x-kubernetes-map-type",
                "default",
            ] {
                let server_value = field
                    .get(keyword)
                    .or(referenced_schema
                        .and_then(|referenced_schema| referenced_schema.get(keyword)))
                    .filter(|value| !is_implicit_value(value));
                let derived_value = derived_schema["properties"][key].get(keyword);
                // Later releases add keywords, so the older of the two releases may lack `keyword`.
                let is_added_later = match server_version.cmp(&COMPILED_MINOR_VERSION) {
                    Ordering::Less => server_value.is_none(),
                    Ordering::Equal => false,
                    Ordering::Greater => derived_value.is_none(),
                };
                if derived_value != server_value && !is_added_later {
                    println!(
                        "{name}.{key} {keyword}: derived {derived_value:?}, server {server_value:?}"
                    );
                    differences.insert(format!("{name}.{key}"));
                }
                compared_count += usize::from(server_value.is_some());
            }
        }
    }
    // Kubernetes 1.29 declares 155 keywords, and 1.33 declares 399.
    let minimum_count = if server_version < COMPILED_MINOR_VERSION { 150 } else { 400 };
    assert!(compared_count > minimum_count, "compared only {compared_count} keywords");
    // Upstream sets `x-kubernetes-list-type` on these non-list fields, which is invalid in a CRD.
    let non_list_fields = [
        "APIServiceSpec.caBundle",
        "CertificateSigningRequestSpec.request",
        "CertificateSigningRequestStatus.certificate",
        "Status.details",
    ];
    // Upstream keys these lists by an optional field with no default, which is invalid in a CRD.
    // The derived schemas leave them atomic.
    let optionally_keyed_lists = [
        "FlowSchemaStatus.conditions",
        "PriorityLevelConfigurationStatus.conditions",
        "ResourceClaimStatus.devices",
        "ServiceAccount.secrets",
    ];
    let expected: BTreeSet<String> =
        non_list_fields.into_iter().chain(optionally_keyed_lists).map(String::from).collect();
    if server_version == COMPILED_MINOR_VERSION {
        assert_eq!(differences, expected);
    } else {
        assert!(differences.is_subset(&expected), "{differences:?}");
    }
}

/// Returns whether `value` is a Go zero value, or the default map type `granular`.
fn is_implicit_value(value: &Value) -> bool {
    [json!(""), json!(0), json!(false), json!({}), json!("granular")].contains(value)
}
