//! Tests which values are atomic, and which defaults are omitted because a patch would merge into
//! them.

use crate::derive_checked_schema;
use k8s_openapi::api::core::v1::{EmptyDirVolumeSource, ResourceRequirements};
use kube::CustomResource;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use structural_schema::schema::{ListType, MapType};
use structural_schema::{Schema, StructuralSchema};

fn list_atomic_properties(schema: &Schema) -> Vec<&str> {
    let atomic =
        schema.properties.iter().filter(|(_, property)| property.map_type == Some(MapType::Atomic));
    atomic.map(|(name, _)| name.as_str()).collect()
}

#[test]
fn schema_for_infers_atomic_only_where_empty_object_would_be_lost() {
    #[derive(StructuralSchema)]
    #[serde(tag = "type", content = "options")]
    enum Auth<T> {
        Anonymous {},
        Token { secret: T },
    }
    #[derive(StructuralSchema)]
    struct Spec {
        verbatim_enum: Auth<String>,
        enum_that_adds_null: Auth<Option<String>>,
        json_map: BTreeMap<String, Value>,
        #[structural(map_type = "granular")]
        granular_json_map: BTreeMap<String, Value>,
        optional_map: Option<BTreeMap<String, String>>,
        kubernetes_struct: Option<EmptyDirVolumeSource>,
        with_keyed_list: Option<ResourceRequirements>,
    }
    assert_eq!(
        list_atomic_properties(&derive_checked_schema::<Spec>()),
        ["json_map", "kubernetes_struct", "verbatim_enum"]
    );
}

#[test]
fn schema_for_keeps_scale_path_granular() {
    #[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
    #[kube(
        group = "example.com",
        version = "v1",
        kind = "Pool",
        status = "ScalingConfig",
        schema = "manual"
    )]
    #[kube(scale(
        spec_replicas_path = ".spec.scaled.replicas",
        status_replicas_path = ".status.replicas"
    ))]
    struct PoolSpec {
        scaled: Option<ScalingConfig>,
        other: Option<ScalingConfig>,
    }
    #[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug)]
    struct ScalingConfig {
        #[serde(skip_serializing_if = "Option::is_none")]
        replicas: Option<i32>,
    }
    assert_eq!(
        list_atomic_properties(&structural_schema::schema_for::<Pool>().properties["spec"]),
        ["other"]
    );
}

#[test]
fn schema_for_describes_default_that_patch_would_merge_into() {
    #[derive(StructuralSchema)]
    struct Spec {
        #[serde(default = "get_default_selector")]
        selector: BTreeMap<String, String>,
    }
    fn get_default_selector() -> BTreeMap<String, String> {
        [("tier".into(), "shared".into())].into()
    }
    let selector = &derive_checked_schema::<Spec>().properties["selector"];
    assert_eq!((&selector.default, selector.map_type), (&None, Some(MapType::Atomic)));
    assert_eq!(selector.description.as_deref(), Some(r#"Defaults to {"tier":"shared"}."#));
}

#[test]
fn schema_for_makes_set_with_noncanonical_items_atomic() {
    #[derive(StructuralSchema)]
    struct Spec {
        #[serde(default)]
        names: BTreeSet<String>,
        #[serde(default)]
        addresses: BTreeSet<std::net::IpAddr>,
    }
    let schema = derive_checked_schema::<Spec>();
    assert_eq!(
        ["names", "addresses"].map(|name| schema.properties[name].list_type),
        [Some(ListType::Set), None]
    );
}

#[test]
fn schema_for_bounds_f32_with_minimum_and_maximum() {
    let schema = derive_checked_schema::<f32>();
    assert_eq!((schema.minimum, schema.maximum, schema.not), (Some(-8e18), Some(8e18), None));
}
