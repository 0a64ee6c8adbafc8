//! Differential tests of `from_yaml` and `to_yaml` against `kubectl`.

use rand::prelude::*;
use serde_json::{Value, json};
use structural_schema_check::manifests::{Catalog, Objects, Severity};
use structural_schema_check::{Release, from_yaml, to_yaml};
use structural_schema_tests::cluster::{
    Cluster, build_crd_with_spec, build_object_for_crd, wait_until,
};

/// Returns the objects that kubectl parses from `file`, or `None` if kubectl rejects it.
fn parse_with_kubectl(cluster: &Cluster, file: &[u8]) -> Option<Vec<Value>> {
    let temp_file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&temp_file, file).unwrap();
    let output = match cluster.run_kubectl(&[
        "label",
        "--local",
        "-o",
        "json",
        "-f",
        temp_file.path().to_str().unwrap(),
        "a=b",
    ]) {
        Ok(output) => output,
        Err(error) => return error.stderr.contains("no objects").then(Vec::new),
    };
    let remove_labels = |object: serde_json::Result<Value>| {
        let mut object = object.unwrap();
        object["metadata"].as_object_mut().unwrap().remove("labels");
        object
    };
    Some(serde_json::Deserializer::from_str(&output).into_iter().map(remove_labels).collect())
}

const MANIFEST_HEADER: &str = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a}\n";

fn generate_strings(count: usize) -> impl Iterator<Item = String> {
    let fragments: Vec<String> =
        serde_json::from_str(include_str!("../../check/tests/files/fragments.json")).unwrap();
    let mut rng = StdRng::seed_from_u64(2);
    (0..count).map(move |_| {
        (0..rng.random_range(0..5)).map(|_| fragments.choose(&mut rng).unwrap().as_str()).collect()
    })
}

/// Tests that kubectl parses each file as `kubectl.jsonl` records. The checker's tests use that
/// file as their expected output, without running kubectl.
#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn kubectl_output_matches_recorded_fixtures() {
    let cluster = Cluster::get_shared_instance();
    // Before 1.33, kubectl parses the whole file as JSON if it starts with `{`.
    let version: Value =
        serde_json::from_str(&cluster.run_kubectl(&["version", "--client", "-o", "json"]).unwrap())
            .unwrap();
    let falls_back_to_yaml = version["clientVersion"]["minor"].as_str().unwrap() >= "33";
    for line in include_str!("../../check/tests/files/kubectl.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let file = case["file"].as_str().unwrap();
        let parsed = parse_with_kubectl(&cluster, file.as_bytes());
        if parsed.is_some() || falls_back_to_yaml || !file.starts_with('{') {
            assert_eq!(json!(parsed), case["objects"], "{}", case["name"]);
        }
    }
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn from_yaml_decodes_encodings_like_kubectl() {
    let (cluster, text) = (
        Cluster::get_shared_instance(),
        format!("\u{feff}{MANIFEST_HEADER}spec: |\n  é\n  😀\n").replace('\n', "\r\n"),
    );
    let encode_as_utf16 =
        |to_bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(to_bytes).collect::<Vec<_>>();
    let latin1 = [MANIFEST_HEADER.as_bytes(), b"spec: Gr\xf6\xdfe # \xe9\n"].concat();
    for file in [
        text.as_bytes(),
        &encode_as_utf16(u16::to_le_bytes),
        &encode_as_utf16(u16::to_be_bytes),
        &latin1,
    ] {
        assert_eq!(from_yaml(file).unwrap(), parse_with_kubectl(&cluster, file).unwrap());
    }
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn from_yaml_resolves_plain_scalars_like_kubectl() {
    let parts = ["0", "1", "7", "9", "12", "_", ".", "e", "E", "x", "o", "b", "f", "-", "+"];
    let mut rng = StdRng::seed_from_u64(3);
    let scalars = (0..20_000).map(|_| {
        (0..rng.random_range(2..7)).map(|_| *parts.choose(&mut rng).unwrap()).collect::<String>()
    });
    let scalars: Vec<_> = scalars.collect();
    let file = format!("{MANIFEST_HEADER}spec:\n- {}\n", scalars.join("\n- "));
    let (checker_objects, kubectl_objects) = (
        from_yaml(&file).unwrap(),
        parse_with_kubectl(&Cluster::get_shared_instance(), file.as_bytes()).unwrap(),
    );
    for (index, scalar) in scalars.iter().enumerate() {
        assert_eq!(
            checker_objects[0]["spec"][index], kubectl_objects[0]["spec"][index],
            "{scalar}"
        );
    }
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn to_yaml_output_round_trips_through_kubectl() {
    let base_object = from_yaml(MANIFEST_HEADER).unwrap().remove(0);
    let objects = generate_strings(3000).map(|text| {
        let mut object = base_object.clone();
        object["spec"] = json!({&text: [&text, [&text], {"description": &text}], "zone": &text});
        object
    });
    let objects: Vec<_> = objects.collect();
    let parsed =
        parse_with_kubectl(&Cluster::get_shared_instance(), to_yaml(&objects).unwrap().as_bytes())
            .unwrap();
    assert_eq!(parsed.len(), objects.len());
    parsed.iter().zip(&objects).for_each(|(parsed, written)| assert_eq!(parsed, written));
}

/// Runs the audit that `docs/updates.md` describes on the output of `kubectl get`.
#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn catalog_reports_stored_objects_that_violate_new_crd() {
    let cluster = Cluster::get_shared_instance();
    let fields = json!({"keep": {"type": "integer"}, "note": {"type": "string"}});
    let old = build_crd_with_spec(&json!({"type": "object", "properties": fields}));
    let resources = cluster.install_crd(&old).unwrap();
    for (name, spec) in [
        ("fine", json!({"keep": 1})),
        ("low", json!({"keep": 0})),
        ("noted", json!({"note": "a\\b\n"})),
    ] {
        resources.apply_spec(name, "test", &spec).unwrap();
    }
    let mut new = old.clone();
    new["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"] =
        json!({"keep": {"type": "integer", "minimum": 1}});
    for format in ["yaml", "json"] {
        let get_arguments = [
            "get",
            old["metadata"]["name"].as_str().unwrap(),
            "-A",
            "--show-managed-fields",
            "-o",
            format,
        ];
        assert!(wait_until(|| cluster.run_kubectl(&get_arguments).is_ok()));
        let output = cluster.run_kubectl(&get_arguments).unwrap();
        let list_findings = |crd: &Value| {
            let mut catalog = Catalog::new(Release::default(), Objects::Stored);
            catalog.add_crds(to_yaml(crd).unwrap().as_bytes());
            let report = catalog.check_objects(output.as_bytes());
            assert_eq!(report.counts.objects, 3);
            Vec::from_iter(
                report.findings.iter().map(|finding| format!("{} {}", finding.name, finding.field)),
            )
        };
        assert_eq!(list_findings(&old), [""; 0]);
        assert_eq!(list_findings(&new), ["low spec.keep", "noted spec.note"]);
    }
}

/// Whether the server accepts a dry run of `kubectl apply` for `object`, with `flag`.
fn is_applied_by_kubectl(cluster: &Cluster, object: &Value, flag: &str) -> bool {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, object.to_string()).unwrap();
    let path = file.path().to_str().unwrap();
    cluster.run_kubectl(&["apply", "--dry-run=server", flag, "-f", path]).is_ok()
}

/// Installs `crd`, waits until kubectl finds it, and returns a catalog that contains it.
fn install_in_cluster_and_catalog(cluster: &Cluster, crd: &Value) -> Catalog {
    cluster.install_crd(crd).unwrap();
    let name = crd["metadata"]["name"].as_str().unwrap();
    assert!(wait_until(|| cluster.run_kubectl(&["get", name]).is_ok()));
    let release = format!("1.{}", cluster.get_minor_version()).parse().unwrap();
    let mut catalog = Catalog::new(release, Objects::Applied);
    catalog.add_crds(crd.to_string().as_bytes());
    catalog
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn catalog_treats_nulls_like_client_side_and_server_side_apply() {
    let cluster = Cluster::get_shared_instance();
    let text = json!({"type": "string"});
    let required_nullable = json!({
        "type": "object",
        "required": ["a"],
        "properties": {"a": {"type": "string", "nullable": true}},
    });
    let mut crd = build_crd_with_spec(&json!({"type": "object", "properties": {
        "text": text,
        "nullable": {"type": "string", "nullable": true},
        "nullableEnum": {"type": "string", "nullable": true, "enum": ["a"]},
        "defaulted": {"type": "string", "default": "a"},
        "port": {"x-kubernetes-int-or-string": true},
        "any": {"x-kubernetes-preserve-unknown-fields": true},
        "open": {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
        "list": {"type": "array", "items": {"type": "object", "properties": {"a": text}}},
        "map": {"type": "object", "additionalProperties": text},
        "inner": required_nullable,
    }}));
    let version = &mut crd["spec"]["versions"][0];
    version["subresources"] = json!({"status": {}});
    version["schema"]["openAPIV3Schema"]["properties"]["status"] = json!({"type": "object"});
    let catalog = install_in_cluster_and_catalog(&cluster, &crd);

    let names = "text nullable nullableEnum defaulted port any open list map inner unknown";
    let specs = names.split(' ').map(|name| json!({name: null})).chain([
        json!({"open": {"a": null}}),
        json!({"any": {"a": null}}),
        json!({"list": [{"a": null}]}),
        json!({"list": [null]}),
        json!({"map": {"a": null}}),
        json!({"inner": {"a": null}}),
    ]);
    let mut objects: Vec<_> = specs.map(|spec| build_object_for_crd(&crd, &spec)).collect();
    let mut generated = build_object_for_crd(&crd, &json!({}));
    generated["status"] = Value::Null;
    generated["metadata"] = json!({"name": "a", "creationTimestamp": null, "labels": null});
    objects.push(generated);
    let mut mismatches = Vec::new();
    for object in objects {
        let findings = catalog.check_objects(object.to_string().as_bytes()).findings;
        let has_error = findings.iter().any(|finding| finding.severity == Severity::Error);
        let is_applied = |flag| is_applied_by_kubectl(&cluster, &object, flag);
        if is_applied("--server-side=false") == has_error
            || !has_error && is_applied("--server-side") != findings.is_empty()
        {
            mismatches.push(format!("{object}: {findings:?}"));
        }
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn catalog_warns_from_exact_size_that_client_side_apply_rejects() {
    let cluster = Cluster::get_shared_instance();
    let crd = build_crd_with_spec(&json!({"x-kubernetes-preserve-unknown-fields": true}));
    let catalog = install_in_cluster_and_catalog(&cluster, &crd);
    for annotations in [None, Some(json!({"a": "<é>"}))] {
        let build_object = |length| {
            let spec = json!(["<&>\u{2028}é\n\u{8}\u{7f}", 1.0, 0.5, "a".repeat(length)]);
            let mut object = build_object_for_crd(&crd, &spec);
            annotations.iter().for_each(|it| object["metadata"]["annotations"] = it.clone());
            object
        };
        let lengths: Vec<_> = (261_000..262_144).collect();
        let first_rejected = lengths[lengths.partition_point(|length| {
            catalog.check_objects(build_object(*length).to_string().as_bytes()).findings.is_empty()
        })];
        let is_applied =
            |length| is_applied_by_kubectl(&cluster, &build_object(length), "--server-side=false");
        assert_eq!([first_rejected - 1, first_rejected].map(is_applied), [true, false]);
    }
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn from_yaml_reads_line_separators_and_tabs_in_kubectl_output() {
    let parts = ["a", "b c", " ", "\n", "\t", "\u{2028}", "\u{2029}", "'", "# ", "|"];
    let mut rng = StdRng::seed_from_u64(4);
    let mut object = from_yaml(MANIFEST_HEADER).unwrap().remove(0);
    object["spec"] = (0..3000)
        .map(|_| {
            let text: String =
                (0..rng.random_range(1..7)).map(|_| *parts.choose(&mut rng).unwrap()).collect();
            json!({&text: [&text], "z": &text})
        })
        .collect();
    let (cluster, file) = (Cluster::get_shared_instance(), tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, object.to_string()).unwrap();
    let path = file.path().to_str().unwrap();
    let yaml = cluster.run_kubectl(&["label", "--local", "-o", "yaml", "-f", path, "a=b"]).unwrap();
    let (parsed, expected) =
        (from_yaml(&yaml).unwrap(), parse_with_kubectl(&cluster, yaml.as_bytes()).unwrap());
    for index in 0..3000 {
        assert_eq!(parsed[0]["spec"][index], expected[0]["spec"][index]);
    }
}
