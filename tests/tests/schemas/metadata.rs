//! Tests `embedded_metadata`, `MinimalObjectMeta`, and the list type of `Vec<Condition>`.

use crate::{derive_checked_schema, derive_schema_json};
use k8s_openapi::api::core::v1::{ConfigMap, PodTemplateSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, ObjectMeta};
use serde_json::json;
use std::collections::BTreeMap;
use structural_schema::{MetadataKind, MinimalObjectMeta, Schema, StructuralSchema};

#[test]
fn embedded_metadata_lists_paths_in_deserialized_schema() {
    #[derive(StructuralSchema)]
    struct Spec {
        pods: BTreeMap<String, PodTemplateSpec>,
        #[serde(rename = "a.b")]
        service: Option<MinimalObjectMeta>,
    }
    let file = serde_saphyr::to_string(&derive_checked_schema::<Spec>()).unwrap();
    let actual = serde_saphyr::from_str::<Schema>(&file).unwrap().embedded_metadata();
    let actual: Vec<_> =
        actual.iter().map(|metadata| (metadata.path.as_str(), metadata.kind)).collect();
    let expected = [
        ("['a.b']", MetadataKind::MinimalObjectMeta),
        (".pods.*.metadata", MetadataKind::ObjectMeta),
        (
            ".pods.*.spec.volumes[*].ephemeral.volumeClaimTemplate.metadata",
            MetadataKind::ObjectMeta,
        ),
    ];
    assert_eq!(actual, expected);
}

#[test]
fn minimal_object_meta_preserves_five_fields_of_object_meta() {
    assert!(derive_checked_schema::<MinimalObjectMeta>().properties.keys().eq([
        "annotations",
        "finalizers",
        "labels",
        "name",
        "namespace"
    ]));
    let minimal_fields = json!({
        "name": "a", "namespace": "b", "labels": {"c": "d"}, "annotations": {"e": "f"},
        "finalizers": ["g"],
    });
    let full = ObjectMeta {
        uid: Some("dropped".into()),
        ..serde_json::from_value(minimal_fields.clone()).unwrap()
    };
    assert_eq!(json!(ObjectMeta::from(MinimalObjectMeta::from(full))), minimal_fields);
}

#[test]
fn schema_for_emits_condition_map_list_unless_overridden_or_nullable() {
    #[derive(StructuralSchema)]
    struct Status {
        keyed: Option<Vec<Condition>>,
        #[structural(list_type = "atomic")]
        atomic: Vec<Condition>,
        #[structural(no_upstream_markers)]
        unmarked: Vec<Condition>,
        nullable: Vec<Option<Condition>>,
    }
    let properties = &derive_schema_json::<Status>()["properties"];
    let list_types = ["keyed", "atomic", "unmarked", "nullable"]
        .map(|name| properties[name]["x-kubernetes-list-type"].as_str());
    assert_eq!(list_types, [Some("map"), Some("atomic"), None, None]);
    assert_eq!(properties["keyed"]["x-kubernetes-list-map-keys"], json!(["type"]));
}

#[test]
fn schema_for_restricts_kind_of_resource_list() {
    assert_eq!(
        derive_schema_json::<k8s_openapi::List<ConfigMap>>()["properties"]["kind"]["enum"],
        json!(["ConfigMapList"])
    );
}
