//! Compares the checker and the server on request validation outside the schema of one version.

use crate::comparison::{ComparisonCounts, get_server_release};
use crate::versions::add_version;
use http::Method;
use serde_json::{Value, json};

use structural_schema_tests::cluster::{
    CRDS_PATH, Cluster, build_crd_with_root, build_crd_with_spec, wait_until,
};

/// The top-level fields whose stored values are compared.
const CONTENT_FIELDS: &[&str] = &["spec", "status"];

/// Returns `document` with each value of `edits` set at its JSON pointer. Null removes the field.
fn apply_edits(document: &Value, edits: &Value) -> Value {
    let mut document = document.clone();
    for (pointer, value) in edits.as_object().unwrap() {
        let (parent, name) = pointer.rsplit_once('/').unwrap();
        let fields = document.pointer_mut(parent).unwrap().as_object_mut().unwrap();
        if value.is_null() {
            fields.remove(name)
        } else {
            fields.insert(name.into(), value.clone())
        };
    }
    document
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn checker_matches_server_on_object_requests() {
    let (cluster, mut counts) = (Cluster::get_shared_instance(), ComparisonCounts::default());
    let build_root_schema = |spec: Value, maximum: u32| {
        let status = json!({
            "type": "object",
            "properties": {"n": {"type": "integer", "maximum": maximum}, "m": {"type": "integer"}},
        });
        json!({
            "type": "object",
            "properties": {"spec": {"type": "object", "properties": spec}, "status": status},
        })
    };
    let number = json!({"type": "integer", "maximum": 9});
    let mut crd = build_crd_with_root(&build_root_schema(
        json!({"a": number, "d": {"type": "integer", "default": 3}}),
        9,
    ));
    crd["spec"]["versions"][0]["subresources"] = json!({"status": {}});
    add_version(&mut crd)["schema"]["openAPIV3Schema"] =
        build_root_schema(json!({"a": number, "b": number, "d": number}), 1);
    let resources = cluster.install_crd(&crd).unwrap();
    let checker = get_server_release(&cluster).checker(&crd).unwrap();

    // `status.n` is within the maximum of v1, but exceeds that of v2.
    let mut first = cluster
        .send_json(Method::POST, &resources.path, &resources.build_object("a", &json!({"a": 1})))
        .body;
    first["status"] = json!({"n": 6});
    cluster
        .send_json(Method::PUT, &format!("{}/a/status", resources.path), &first)
        .into_result()
        .unwrap();
    let path = resources.path.replace("/v1/", "/v2/");
    let old = cluster.send_get(&format!("{path}/a")).into_result().unwrap();
    assert_eq!(checker.stored(&old).unwrap_err()[0].field, "status.n");

    let edits = json!([
        {}, {"/spec/b": 2}, {"/spec/a": 10}, {"/spec/d": null}, {"/spec/typo": 1},
        {"/metadata/lables": {"a": "b"}}, {"/other": 1},
        {"/status/m": 1}, {"/status/n": 7}, {"/status/n": 1}, {"/status": null},
        {"/status/typo": 1},
        {"/metadata/resourceVersion": null}, {"/metadata/resourceVersion": "1"},
        {"/metadata/resourceVersion": "x"},
        {"/metadata/uid": "other"}, {"/metadata/uid": null}, {"/metadata/generation": 7},
        {"/metadata/generateName": "Bad_"},
        {"/metadata/deletionTimestamp": "2020-01-01T00:00:00Z"},
        {"/metadata/deletionGracePeriodSeconds": 5},
        {"/metadata/creationTimestamp": "2020-01-01T00:00:00Z"}, {"/metadata/labels": {"a b": "c"}},
        {"/metadata/finalizers": ["a b"]}, {"/metadata/namespace": "other"}, {"/kind": "Other"},
    ]);
    let new_object = apply_edits(&old, &json!({"/metadata": {"name": "b"}}));
    for edits in edits.as_array().unwrap() {
        let (created, updated) = (apply_edits(&new_object, edits), apply_edits(&old, edits));
        let send_request = |method, suffix: &str, object| {
            cluster.send_json(method, &format!("{path}{suffix}"), object)
        };
        // Not a dry run, because only the storage layer rejects a create with a `resourceVersion`.
        let response = send_request(Method::POST, "", &created);
        counts.compare_stored_fields(
            &json!(["create", edits]),
            &response,
            &checker.create(&created),
            CONTENT_FIELDS,
        );
        cluster.send_json(Method::DELETE, &format!("{path}/b"), &json!({}));
        if response.is_success() {
            let response =
                send_request(Method::POST, "?dryRun=All&fieldValidation=Strict", &created);
            counts.compare_verdicts(
                &json!(["strict", edits]),
                &response,
                checker.unknown_fields(&created).as_ref().err(),
            );
        }
        let response = send_request(Method::PUT, "/a?dryRun=All", &updated);
        counts.compare_stored_fields(
            &json!(["update", edits]),
            &response,
            &checker.update(&updated, &old),
            CONTENT_FIELDS,
        );
        let response = send_request(Method::PUT, "/a/status?dryRun=All", &updated);
        counts.compare_stored_fields(
            &json!(["status", edits]),
            &response,
            &checker.update_status(&updated, &old),
            CONTENT_FIELDS,
        );
    }
    counts.assert_no_disagreements();
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn checker_matches_server_on_crd_requests() {
    let (cluster, mut counts) = (Cluster::get_shared_instance(), ComparisonCounts::default());
    let release = get_server_release(&cluster);
    let mut crd = build_crd_with_spec(&json!({
        "type": "object", "properties": {"a": {"type": "string"}, "b": {"type": "string"}},
    }));
    let mut equivalent_schema = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"].clone();
    equivalent_schema["description"] = json!("");
    add_version(&mut crd)["schema"]["openAPIV3Schema"] = equivalent_schema;

    let build_selectable_fields = |name: &str| json!([{"jsonPath": format!(".spec.{name}")}]);
    let build_webhook = |bundle: &str| {
        let client = json!({"url": "https://conversion.invalid", "caBundle": bundle});
        json!({
            "strategy": "Webhook",
            "webhook": {"clientConfig": client, "conversionReviewVersions": ["v1"]},
        })
    };
    let edits = json!([
        {}, {"/spec/scope": "Namespaced"}, {"/spec/names/kind": "Other"},
        {"/spec/names/shortNames": ["other"]},
        {"/spec/versions/0/name": "v3"}, {"/spec/versions/1/name": "v3"},
        {"/spec/versions/0/served": false},
        {"/spec/versions/0/storage": false, "/spec/versions/1/storage": true},
        {
            "/spec/versions/0/selectableFields": build_selectable_fields("a"),
            "/spec/versions/1/selectableFields": build_selectable_fields("a"),
        },
        {
            "/spec/versions/0/selectableFields": build_selectable_fields("a"),
            "/spec/versions/1/selectableFields": build_selectable_fields("b"),
        },
        {"/spec/conversion": build_webhook("Cg==")}, {"/spec/conversion": build_webhook("")},
        {"/spec/scop": "Cluster"}, {"/spec/versions/0/schema/openAPIV3Schema/const": 1},
        {"/metadata/lables": {}},
    ]);
    for edits in edits.as_array().unwrap() {
        let new = apply_edits(&crd, edits);
        let response = cluster.dry_run_crd(&new);
        counts.compare_verdicts(
            &json!(["create", edits]),
            &response,
            release.crd_create(&new).as_ref().err(),
        );
        if response.is_success() {
            let response = cluster.send_json(
                Method::POST,
                &format!("{CRDS_PATH}?dryRun=All&fieldValidation=Strict"),
                &new,
            );
            counts.compare_verdicts(
                &json!(["strict", edits]),
                &response,
                release.unknown_crd_fields(&new).as_ref().err(),
            );
        }
    }
    let versioned = apply_edits(&crd, &json!({"/metadata/resourceVersion": "7"}));
    counts.compare_verdicts(
        &versioned,
        &cluster.send_json(Method::POST, CRDS_PATH, &versioned),
        release.crd_create(&versioned).as_ref().err(),
    );

    cluster.install_crd(&crd).unwrap();
    let path = format!("{CRDS_PATH}/{}", crd["metadata"]["name"].as_str().unwrap());
    let get_conditions = || cluster.send_get(&path).body["status"]["conditions"].take();
    let is_established =
        |condition: &Value| condition["type"] == "Established" && condition["status"] == "True";
    assert!(wait_until(|| get_conditions()
        .as_array()
        .is_some_and(|conditions| conditions.iter().any(is_established))));
    let old = cluster.send_get(&path).body;
    for edits in edits.as_array().unwrap() {
        let new = apply_edits(&old, edits);
        let response = cluster.send_json(Method::PUT, &format!("{path}?dryRun=All"), &new);
        counts.compare_verdicts(
            &json!(["update", edits]),
            &response,
            release.crd_update(&new, &old).as_ref().err(),
        );
    }
    counts.assert_no_disagreements();
}
