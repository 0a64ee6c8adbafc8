//! Tests `StructuralSchema` types inside a CRD that kube derives with schemars.

use crate::install_checked_crd;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::{CustomResource, CustomResourceExt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::marker::PhantomData;
use structural_schema::StructuralSchema;
use structural_schema_tests::cluster::Cluster;
use structural_schema_tests::conformance::{ConformanceTest, TypedOracle};

#[derive(CustomResource, JsonSchema, Serialize, Deserialize, Clone, Debug, PartialEq)]
#[kube(group = "bridge.example.com", version = "v1", kind = "Mixed")]
struct MixedSpec {
    /// A field description that schemars generates.
    keep: Retention,
    maybe_keep: Option<Retention>,
    store: StorageBackend,
    maybe_store: Option<StorageBackend>,
    stores: Vec<StorageBackend>,
    level: LogLevel,
    maybe_level: Option<LogLevel>,
    plain: Option<GenericWrapper<Retention>>,
    inner: Option<Embedded>,
    maybe_port: Option<Port>,
    ports: Option<GenericWrapper<Port>>,
    maybe_limit: Option<OptionalLimit>,
}

#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug, PartialEq)]
#[structural(json_schema)]
struct Port(IntOrString);

#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug, PartialEq)]
#[structural(json_schema)]
#[serde(untagged)]
enum OptionalLimit {
    Flag(bool),
    Named(LogLevel),
    Unlimited,
}

#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug, PartialEq)]
#[structural(json_schema)]
enum Retention {
    Forever,
    Days(u8),
}

#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug, PartialEq)]
#[structural(json_schema)]
#[serde(tag = "type")]
enum StorageBackend {
    Bucket { name: String, port: IntOrString },
    Disk { name: bool },
}

#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug, PartialEq)]
#[structural(json_schema)]
enum LogLevel {
    Low,
    High,
}

#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug, PartialEq)]
#[structural(json_schema)]
struct GenericWrapper<T> {
    values: Vec<T>,
    level: Option<LogLevel>,
}

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug, PartialEq)]
#[kube(
    group = "bridge.example.com",
    version = "v1",
    kind = "Embedded",
    derive = "PartialEq",
    schema = "manual"
)]
struct EmbeddedSpec {
    keep: Retention,
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn kube_schema_rewrite_preserves_exactness_of_structural_types() {
    let cluster = Cluster::get_shared_instance();
    let resources = install_checked_crd(&cluster, &Mixed::crd());
    let (bucket, disk) =
        (json!({"type": "Bucket", "name": "b", "port": 1}), json!({"type": "Disk", "name": true}));
    let examples = [
        json!({"keep": "Forever", "store": bucket, "stores": [], "level": "Low"}),
        json!({
            "keep": {"Days": 1}, "maybe_keep": "Forever", "store": disk, "maybe_store": bucket,
            "stores": [disk, bucket], "level": "High", "maybe_level": "Low", "maybe_port": 1,
            "ports": {"values": ["http"]}, "maybe_limit": "Low",
            "plain": {"values": ["Forever", {"Days": 2}], "level": null},
        }),
        json!({
            "keep": "Forever", "maybe_keep": {"Days": 1}, "store": disk, "maybe_store": disk,
            "stores": [], "level": "Low",
            "inner": Embedded::new("a", EmbeddedSpec { keep: Retention::Days(1) }),
        }),
    ];
    let mut conformance_test = ConformanceTest {
        resources: &resources,
        oracle: &mut TypedOracle::<MixedSpec>(PhantomData),
        is_stricter_than_serde: true,
        // Only the schema of `MixedSpec` can reject an applied `keep: null`, and schemars generates
        // that schema.
        known_serde_errors: &["missing field `keep`"],
    };
    conformance_test.check_examples(&examples[..2], 1000).unwrap();
    conformance_test.check_examples(&examples[2..], 0).unwrap();
}
