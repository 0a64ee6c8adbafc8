//! Compares the checker's and the server's validation of random CRDs.

use crate::comparison::{ComparisonCounts, get_case_count, get_server_release};
use crate::schema_generator::{generate_metadata, generate_schema, mutate_schema};
use crate::versions::add_version;
use serde_json::{Value, json};
use std::panic::{AssertUnwindSafe, catch_unwind};
use structural_schema_tests::cluster::{ApiResponse, Cluster, build_crd_with_root};
use structural_schema_tests::rng::SeededRng;

/// Applies one random mutation to `crd`, outside its schema.
fn mutate_definition(rng: &mut SeededRng, crd: &mut Value) {
    let name = json!(["", "a", "A", "1a", "a.b", "a-", null, 1]);
    let path = json!([
        "",
        ".spec.a",
        ".status.a",
        ".spec",
        "spec.a",
        ".spec.a.b",
        ".spec['a']",
        ".metadata.name"
    ]);
    let service = json!({
        "name": rng.choose_item(&["a", "a", ""]), "namespace": rng.choose_item(&["a", "a", ""]),
        "port": rng.choose_item(&[443, 443, 0]),
        "path": rng.choose_item(&["", "/", "/a/b/", "a", "/a//b", "/A", "//"]),
    });
    let url = rng.choose_item(&[
        "https://a.invalid/b",
        "http://a.invalid",
        "https://u@a.invalid",
        "https://a.invalid?b",
        "https:",
        "",
    ]);
    let bundle = rng.choose_item(&["Cg==", "", "ca"]);
    let webhook = json!({
        "clientConfig": rng.choose_json(&json!([
            null, {}, {"url": url}, {"service": service, "caBundle": bundle},
            {"url": url, "service": service},
        ])),
        "conversionReviewVersions": rng.choose_json(&json!([
            ["v1"], ["v1"], [], ["v2"], ["v1", "v1"], ["v1beta1", "A"],
        ])),
    });
    let column = json!({
        "name": rng.choose_item(&["a", "a", ""]),
        "type": rng.choose_item(&["string", "date", "", "list"]),
        "format": rng.choose_item(&["", "byte", "uuid"]), "jsonPath": rng.choose_json(&path),
    });
    let scale = json!({
        "specReplicasPath": rng.choose_json(&path), "statusReplicasPath": ".status.a",
        "labelSelectorPath": rng.choose_json(&path),
    });
    let version_mutations = json!({
        "name": name, "storage": [true, false], "deprecated": [true],
        "deprecationWarning": ["w", "", "\n"],
        "schema": [null, {}, {"openAPIV3Schema": {"type": "object"}}],
        "subresources": [{}, {"status": {}}, {"status": {}}, {"scale": scale}],
        "additionalPrinterColumns": [[column]],
        "selectableFields": [
            [{"jsonPath": rng.choose_json(&path)}], [{"jsonPath": ".spec"}],
            [{"jsonPath": ".spec"}, {"jsonPath": ".spec"}],
        ],
    });
    let names_mutations = json!({
        "plural": name, "singular": name, "kind": name, "listKind": name,
        "shortNames": [["a"], ["A"]], "categories": [[""]],
    });
    let spec_mutations = json!({
        "group": ["", "a", "A.b", "a.k8s.io"], "scope": ["Namespaced", "", "cluster"],
        "preserveUnknownFields": [true, false],
        "conversion": [
            {}, {"strategy": "None"}, {"strategy": "Webhook", "webhook": webhook},
            {"strategy": "Webhook", "webhook": webhook},
            {"strategy": rng.choose_item(&["None", "Other"]), "webhook": webhook},
        ],
    });
    let version_count = crd["spec"]["versions"].as_array().unwrap().len();
    let (parent, mutations) = match rng.next_index(10) {
        0 => {
            let extra = generate_metadata(rng).as_object().cloned().unwrap_or_default();
            return crd["metadata"].as_object_mut().unwrap().extend(extra);
        }
        1 => (&mut crd["spec"]["names"], names_mutations),
        2 | 3 => (&mut crd["spec"], spec_mutations),
        4 | 5 => {
            add_version(crd);
            return;
        }
        _ => (&mut crd["spec"]["versions"][rng.next_index(version_count)], version_mutations),
    };
    let (field, choices) =
        rng.choose_item(&mutations.as_object().unwrap().iter().collect::<Vec<_>>());
    parent[field] = rng.choose_json(choices);
}

/// Creates `crd` as a dry run and returns the response. Returns status 500 if the server closes the
/// connection, because some CRDs make its handler panic.
fn dry_run_catching_disconnect(cluster: &Cluster, crd: &Value) -> ApiResponse {
    let build_disconnect_response = |_| ApiResponse {
        code: 500,
        warnings: Vec::new(),
        body: json!({"message": "connection closed"}),
    };
    catch_unwind(AssertUnwindSafe(|| cluster.dry_run_crd(crd)))
        .unwrap_or_else(build_disconnect_response)
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn checker_matches_server_verdict_on_mutated_crds() {
    let (cluster, mut rng, mut counts) =
        (Cluster::get_shared_instance(), SeededRng::from_env(), ComparisonCounts::default());
    let release = get_server_release(&cluster);
    for _ in 0..get_case_count(1000) {
        let depth = rng.next_index(3);
        let mut root =
            json!({"type": "object", "properties": {"spec": generate_schema(&mut rng, depth)}});
        (0..rng.next_index(3)).for_each(|_| mutate_schema(&mut rng, &mut root));
        let mut crd = build_crd_with_root(&root);
        if rng.next_bool_percent(30) {
            (0..=rng.next_index(3)).for_each(|_| mutate_definition(&mut rng, &mut crd));
        }
        counts.compare_verdicts(
            &crd,
            &dry_run_catching_disconnect(&cluster, &crd),
            release.crd(&crd).as_ref().err(),
        );
    }
    counts.assert_agreement("CRDs");
}
