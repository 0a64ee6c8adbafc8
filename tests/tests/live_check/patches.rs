//! Compares the checker and the server on JSON merge patches.

use crate::comparison::{ComparisonCounts, get_case_count, get_server_release};
use crate::objects::{SchemaBatch, merge_random_subtrees};
use crate::schema_generator::{generate_schema, generate_value};
use crate::versions::add_version;
use http::Method;
use serde_json::{Value, json};
use structural_schema_tests::cluster::{Cluster, build_crd_with_root};
use structural_schema_tests::rng::SeededRng;

const PATCHES_PER_SCHEMA: usize = 8;

fn build_root_schema(has_extra_field: bool) -> Value {
    let number = json!({"type": "integer", "maximum": 9});
    let phase = json!({
        "type": "object",
        "properties": {"Running": number, "Failed": number},
        "oneOf": [{"required": ["Running"]}, {"required": ["Failed"]}],
    });
    let mut content = json!({"type": "object", "properties": {
        "n": number,
        "phase": phase,
        "defaulted": {"type": "integer", "default": 3},
        "fixed": {"type": "integer", "x-kubernetes-validations": [{"rule": "self == oldSelf"}]},
        "any": {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
    }});
    if has_extra_field {
        content["properties"]["extra"] = number;
    }
    json!({"type": "object", "properties": {"spec": content, "status": content}})
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn checker_matches_server_on_merge_patches() {
    let (cluster, mut counts) = (Cluster::get_shared_instance(), ComparisonCounts::default());
    let mut crd = build_crd_with_root(&build_root_schema(false));
    crd["spec"]["scope"] = json!("Namespaced");
    crd["spec"]["versions"][0]["subresources"] = json!({"status": {}});
    add_version(&mut crd)["schema"]["openAPIV3Schema"] = build_root_schema(true);
    let resources = cluster.install_crd(&crd).unwrap();
    let checker = get_server_release(&cluster).checker(&crd).unwrap();

    let any = json!({"object": {"a": 1}, "list": [1], "number": 1});
    let content = json!({"n": 1, "phase": {"Running": 1}, "defaulted": 4, "fixed": 1, "any": any});
    let object = resources.build_object("a", &content);
    cluster.send_json(Method::POST, &resources.path, &object).into_result().unwrap();
    let path = format!("{}/a", resources.path.replace("/v1/", "/v2/"));
    let response = cluster.send_merge_patch(&format!("{path}/status"), &json!({"status": content}));
    let old = response.into_result().unwrap();

    let nulls = json!([null, {"a": null, "b": [{"c": null}]}]);
    let content_patches = json!([
        {}, null, 1, {"n": 2}, {"n": 10}, {"n": null}, {"n": 2.0}, {"typo": 1}, {"extra": 1},
        {"extra": 10}, {"defaulted": null}, {"fixed": 2}, {"fixed": null}, {"phase": {"Failed": 1}},
        {"phase": {"Failed": 1, "Running": null}}, {"phase": {"Running": null}},
        {"any": {"object": nulls, "list": nulls, "number": nulls, "new": nulls}},
        {"any": {"object": {"a": null, "b": nulls}, "list": {"a": null, "b": nulls}}},
    ]);
    let metadata_patches = json!([
        null, {"labels": {"a": "b"}}, {"labels": {"a b": "c"}}, {"labels": {"a": null}},
        {"lables": {}}, {"name": "b"}, {"name": null}, {"namespace": "other"}, {"namespace": null},
        {"uid": "other"}, {"uid": null}, {"generation": 7}, {"finalizers": ["a b"]},
        {"resourceVersion": "1"}, {"resourceVersion": null}, {"resourceVersion": "x"},
        {"resourceVersion": old["metadata"]["resourceVersion"]},
        {"deletionTimestamp": "2020-01-01T00:00:00Z"},
    ]);
    let other_patches = json!([
        {}, [], 1, null, {"other": 1}, {"kind": "Other"}, {"kind": null}, {"apiVersion": null},
        {"apiVersion": resources.api_version, "status": {"extra": 10}},
        {"apiVersion": old["apiVersion"]}, {"apiVersion": "tests.example.com/v9"},
        {"apiVersion": "other.example.com/v2"},
    ]);
    let list_patches = |patches: &Value| patches.as_array().unwrap().clone().into_iter();
    let patches = list_patches(&content_patches)
        .map(|patch| json!({"spec": patch, "status": patch}))
        .chain(list_patches(&metadata_patches).map(|patch| json!({"metadata": patch})))
        .chain(list_patches(&other_patches));
    for patch in patches {
        for (suffix, verdict) in [
            ("", checker.merge_patch(&patch, &old)),
            ("/status", checker.merge_status_patch(&patch, &old)),
        ] {
            let response = cluster.send_merge_patch(&format!("{path}{suffix}?dryRun=All"), &patch);
            let case = json!([suffix, patch]);
            counts.compare_stored_fields(&case, &response, &verdict, &["spec", "status"]);
        }
    }
    counts.assert_no_disagreements();
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn checker_matches_server_verdict_on_random_merge_patches() {
    let (cluster, mut rng, mut counts) =
        (Cluster::get_shared_instance(), SeededRng::from_env(), ComparisonCounts::default());
    let schema_count = get_case_count(640) / PATCHES_PER_SCHEMA;
    let batches = SchemaBatch::install_batches(&cluster, schema_count, || {
        let depth = 1 + rng.next_index(3);
        generate_schema(&mut rng, depth)
    });
    for batch in batches {
        batch.wait_until_served();
        for (index, schema) in batch.schemas.iter().enumerate() {
            for _ in 0..PATCHES_PER_SCHEMA {
                let [old, new] = [(); 2].map(|()| generate_value(&mut rng, schema));
                // A subtree that `old` lacks becomes null, which the patch then removes.
                let patch = merge_random_subtrees(&mut rng, &new, &old);
                batch.compare_merge_patch(index, &patch, &old, &mut counts);
            }
        }
    }
    counts.assert_agreement("merge patches");
}
