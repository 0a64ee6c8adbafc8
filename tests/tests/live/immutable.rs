//! Tests that `immutable` accepts an update exactly if it deserializes to the stored value.

use crate::{assert_rejected_with, install_crd_for_spec};
use k8s_openapi::api::core::v1::Toleration;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use structural_schema::StructuralSchema;
use structural_schema_tests::cluster::Cluster;
use structural_schema_tests::lifecycle::{ObjectLifecycle, WriteOperation};

#[derive(StructuralSchema, Serialize, Deserialize)]
struct ImmutableField<T> {
    #[structural(immutable(message = "must not be modified"))]
    x: T,
}

/// Each element of `classes` lists JSON representations of one value of `T`. Asserts that the
/// server accepts each update within a class, and rejects each update between classes.
#[track_caller]
fn assert_equivalence_classes<T: StructuralSchema + Serialize + DeserializeOwned>(
    cluster: &Cluster,
    classes: Value,
) {
    let resources = install_crd_for_spec::<ImmutableField<T>>(cluster);
    let classes: Vec<Vec<Value>> = serde_json::from_value(classes).unwrap();
    let list_specs = || {
        classes.iter().enumerate().flat_map(|(class_index, representations)| {
            representations.iter().map(move |x| (class_index, json!({"x": x})))
        })
    };
    for (class_index, stored) in list_specs() {
        for (sent_class_index, sent) in list_specs() {
            let mut lifecycle = ObjectLifecycle::new(&resources);
            lifecycle.perform_write(&WriteOperation::Create(stored.clone())).unwrap();
            let written_back =
                json!(serde_json::from_value::<ImmutableField<T>>(stored.clone()).unwrap());
            match lifecycle.perform_write(&WriteOperation::Update(sent.clone())) {
                Ok(_) => assert_eq!(
                    class_index, sent_class_index,
                    "update from {stored} to {sent} was accepted"
                ),
                Err(error) => {
                    assert_ne!(
                        class_index, sent_class_index,
                        "update from {stored} to {sent} was rejected: {error}"
                    );
                    assert_rejected_with(Err(error), "must not be modified");
                }
            }
            lifecycle
                .perform_write(&WriteOperation::WriteBack(written_back))
                .unwrap_or_else(|failure| panic!("{}", lifecycle.annotate_error(failure)));
        }
    }
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn server_accepts_only_equivalent_updates_of_immutable_scalar() {
    #[derive(StructuralSchema, Serialize, Deserialize)]
    #[structural(allow_unknown_variants)]
    enum StorageTier {
        #[serde(alias = "Cheap")]
        Cold,
        Hot,
        #[serde(other)]
        Unknown,
    }
    let cluster = Cluster::get_shared_instance();
    let id = "67e55044-10b1-426f-9247-bb680e5fe0c8";
    assert_equivalence_classes::<Quantity>(
        &cluster,
        json!([["1Ki", 1024, "1024"], ["1k"], ["500m", "0.5"]]),
    );
    assert_equivalence_classes::<IntOrString>(&cluster, json!([[80], ["80"], ["http"]]));
    assert_equivalence_classes::<Time>(
        &cluster,
        json!([["2026-01-01T00:00:00Z", "2026-01-01T01:00:00+01:00"], ["2026-01-02T00:00:00Z"]]),
    );
    assert_equivalence_classes::<uuid::Uuid>(
        &cluster,
        json!([[id, id.to_uppercase(), id.replace('-', "")], [uuid::Uuid::nil()]]),
    );
    assert_equivalence_classes::<StorageTier>(
        &cluster,
        json!([["Cold", "Cheap"], ["Hot"], ["Unknown", "Warm"]]),
    );
    assert_equivalence_classes::<f64>(&cluster, json!([[1, 1.0], [1.5]]));
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn server_accepts_only_equivalent_updates_of_immutable_struct() {
    #[derive(StructuralSchema, Serialize, Deserialize)]
    struct Disk {
        #[serde(alias = "kind")]
        class: String,
        zone: Option<String>,
        #[serde(default = "get_default_gib", alias = "size")]
        gib: u8,
    }
    fn get_default_gib() -> u8 {
        10
    }
    #[derive(StructuralSchema, Serialize, Deserialize)]
    struct NonIdentifierField {
        #[serde(rename = "9 lives")]
        lives: u8,
    }
    #[derive(StructuralSchema, Serialize, Deserialize)]
    #[serde(tag = "type")]
    enum StorageBackend {
        S3 { bucket: String, region: Option<String> },
        Volume { gib: u8 },
    }
    let cluster = Cluster::get_shared_instance();
    let equivalent_disks = json!([
        {"class": "a"}, {"kind": "a", "zone": null}, {"class": "a", "size": 10},
        {"class": "a", "gib": 10},
    ]);
    assert_equivalence_classes::<Disk>(
        &cluster,
        json!([
            equivalent_disks, [{"kind": "b"}], [{"class": "a", "zone": "z"}],
            [{"class": "a", "size": 1}],
        ]),
    );
    assert_equivalence_classes::<NonIdentifierField>(
        &cluster,
        json!([[{"9 lives": 1}], [{"9 lives": 2}]]),
    );
    let s3 = json!([
        {"type": "S3", "bucket": "b"}, {"type": "S3", "bucket": "b", "region": null, "gib": 1},
    ]);
    assert_equivalence_classes::<StorageBackend>(
        &cluster,
        json!([s3, [{"type": "Volume", "gib": 1, "bucket": "b"}]]),
    );
    assert_equivalence_classes::<Toleration>(
        &cluster,
        json!([[{"key": "a"}], [{"value": "a"}], [{}]]),
    );
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn server_accepts_only_equivalent_updates_of_immutable_collection() {
    #[derive(StructuralSchema, Serialize, Deserialize)]
    struct KeyedPortList(#[structural(list_map_keys = ["name"], max_items = 4)] Vec<Port>);
    #[derive(StructuralSchema, Serialize, Deserialize)]
    struct Port {
        name: String,
        number: Option<u16>,
    }
    #[derive(StructuralSchema, Serialize, Deserialize)]
    struct QuantityMap(#[structural(max_properties = 8)] BTreeMap<String, Quantity>);
    #[derive(StructuralSchema, Serialize, Deserialize)]
    struct FloatSet(#[structural(list_type = "set", max_items = 4)] Vec<f64>);
    let cluster = Cluster::get_shared_instance();
    assert_equivalence_classes::<BTreeSet<String>>(
        &cluster,
        json!([[["a", "b"], ["b", "a"]], [["a"]], [[]]]),
    );
    assert_equivalence_classes::<Vec<Option<u8>>>(
        &cluster,
        json!([[[null, 1]], [[1, null]], [[1, 1]]]),
    );
    assert_equivalence_classes::<BTreeMap<String, Option<u8>>>(
        &cluster,
        json!([[{"a": null}], [{"a": 1}], [{"b": null}], [{}]]),
    );
    let (a, b) = (json!({"name": "a"}), json!({"name": "b"}));
    assert_equivalence_classes::<KeyedPortList>(
        &cluster,
        json!([[[a, b], [{"name": "a", "number": null}, b]], [[b, a]], [[a]]]),
    );
    assert_equivalence_classes::<QuantityMap>(
        &cluster,
        json!([[{"cpu": 1}, {"cpu": "1"}], [{"cpu": 2}], [{"gpu": 1}]]),
    );
    assert_equivalence_classes::<FloatSet>(&cluster, json!([[[0.5, 1]], [[1, 0.5]], [[0.5]]]));
}
