//! Tests `Catalog`.

use serde_json::{Value, json};
use structural_schema_check::manifests::{Catalog, File, Objects, Severity};
use structural_schema_check::{Release, to_yaml};

fn build_crd() -> Value {
    let port = json!({
        "type": "object",
        "required": ["port"],
        "properties": {"port": {"type": "integer", "maximum": 9}},
    });
    let spec = json!({"type": "object", "properties": {
        "mode": {"type": "string"},
        "ports": {"type": "array", "items": port},
        "limits": {"type": "object", "additionalProperties": {"type": "integer"}},
    }});
    let status = json!({"type": "object", "properties": {"ready": {"type": "boolean"}}});
    let mut crd = crate::support::build_crd_with_root(
        json!({"type": "object", "properties": {"spec": spec, "status": status}}),
    );
    crd["spec"]["versions"][0]["subresources"] = json!({"status": {}});
    crd
}

const OBJECT_HEADER: &str = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a}\n";

/// Checks `file` against `crd`. Returns each finding as `line severity finding`, and the number of
/// skipped documents.
fn check_file(crd: &Value, objects: Objects, file: &str) -> (Vec<String>, usize) {
    let mut catalog = Catalog::new(Release::default(), objects);
    catalog.add_crds(to_yaml(crd).unwrap().as_bytes());
    let (mut findings, report) =
        (catalog.add_crds(file.as_bytes()).findings, catalog.check_objects(file.as_bytes()));
    findings.extend(report.findings);
    let severity = |severity| if severity == Severity::Error { "error" } else { "warning" };
    let findings = findings
        .iter()
        .map(|finding| format!("{} {} {finding}", finding.line, severity(finding.severity)));
    (findings.collect(), report.counts.skipped)
}

/// Asserts that each of `findings` starts with the corresponding entry of `prefixes`.
#[track_caller]
fn assert_prefixes(findings: &[String], prefixes: &[&str]) {
    let is_match = findings.len() == prefixes.len()
        && findings.iter().zip(prefixes).all(|(text, prefix)| text.starts_with(prefix));
    assert!(is_match, "{findings:#?}");
}

#[track_caller]
fn assert_findings(file: &str, prefixes: &[&str]) {
    assert_prefixes(&check_file(&build_crd(), Objects::Applied, file).0, prefixes);
}

#[test]
fn catalog_reports_line_of_invalid_field() {
    let file = format!(
        "# one\n---\n{OBJECT_HEADER}spec:\n  ports:\n  - port: 1\n  - {{}}\n  -\n    port: 10\n"
    );
    for file in [file.clone(), format!("\u{feff}{}", file.replace('\n', "\r\n"))] {
        assert_findings(
            &file,
            &[
                "9 error Thing/a: spec.ports[1].port: this field is missing",
                "11 error Thing/a: spec.ports[2].port",
            ],
        );
    }
    assert_findings(
        &format!("{OBJECT_HEADER}spec:\n  limits:\n    a: 1\n    b.c[0]: x\n"),
        &["7 error Thing/a: spec.limits[b.c[0]]"],
    );
    let json = "{\"apiVersion\": \"example.com/v1\", \"kind\": \"Thing\",\n\"metadata\": \
         {\"name\": \"a\"},\n\"spec\": {\n\"mode\":\n1}}";
    assert_findings(json, &["4 error Thing/a: spec.mode"]);
}

#[test]
fn catalog_reports_aliased_violation_at_anchor_line() {
    let file =
        format!("{OBJECT_HEADER}spec:\n  ports:\n  - &first\n    port: 10\n  - <<: *first\n");
    assert_findings(
        &file,
        &["7 error Thing/a: spec.ports[0].port", "7 error Thing/a: spec.ports[1].port"],
    );
}

#[test]
fn catalog_explains_kubectl_specific_behavior() {
    let (findings, _) = check_file(
        &build_crd(),
        Objects::Applied,
        &format!("{OBJECT_HEADER}spec:\n  mode: off\n  n: 1\n"),
    );
    assert_prefixes(
        &findings,
        &["5 error Thing/a: spec.mode", "6 error Thing/a: spec.false: the server does not know"],
    );
    assert!(findings.iter().all(|finding| finding.contains("quotes")), "{findings:#?}");
    assert_findings(
        &format!("{OBJECT_HEADER}spec:\n  mode: 1\n  mode: a\n"),
        &["5 warning kubectl ignores this \"mode\""],
    );
    assert_findings(
        &OBJECT_HEADER.replace("{name", "{generateName"),
        &["3 warning Thing: metadata.generateName"],
    );
    assert_findings(
        &format!("{OBJECT_HEADER}spec: {{mode: {}}}", "a".repeat(300_000)),
        &["1 warning Thing/a: too large"],
    );
}

#[test]
fn catalog_checks_only_groups_of_known_crds() {
    assert_findings(
        &OBJECT_HEADER.replace("Thing", "Thign"),
        &["2 error Thign/a: kind: the group `example.com` has no kind \"Thign\"; did"],
    );
    assert_findings(
        &OBJECT_HEADER.replace("v1", "v2"),
        &["1 error Thing/a: apiVersion: it is \"example.com/v2\""],
    );
    assert_findings(&OBJECT_HEADER.replace("/v1", ""), &["1 error Thing/a: apiVersion"]);
    assert_findings(
        &OBJECT_HEADER.replace("apiVersion", "apiversion"),
        &["1 error Thing/a: apiVersion: this field is missing"],
    );
    assert_findings(
        &OBJECT_HEADER.replace("example", "exmaple"),
        &["1 warning Thing/a: apiVersion: no CRD has the group"],
    );
    let others = "apiVersion: v1\nkind: ConfigMap\n---\n---\nreplicas: 1\nreplicas: 2\n---\n- \
         a\n---\ntext\n";
    assert_eq!(check_file(&build_crd(), Objects::Applied, others), (vec![], 4));
}

#[test]
fn catalog_reports_malformed_manifest() {
    assert_findings(
        &OBJECT_HEADER.replacen(' ', "\u{a0}", 1),
        &["1 error this is text instead of a key, since it has a no-break"],
    );
    assert_findings(
        "// note\n{\"apiVersion\": \"example.com/v1\"}",
        &["1 error this is text instead of a key;"],
    );
    assert_findings(
        r#"[{"apiVersion": "example.com/v1", "kind": "Thing"}]"#,
        &["1 error kubectl does not accept a top-level list"],
    );
    let ignored = "5 warning kubectl ignores the rest of this document, since the lines end in a \
         carriage return";
    assert_findings(
        &format!("{OBJECT_HEADER}---\n{OBJECT_HEADER}").replace('\n', "\r"),
        &[ignored],
    );
}

#[test]
fn catalog_continues_after_invalid_yaml_document() {
    let file = format!("a: {{{{ .Values.a }}}}\n---\n{OBJECT_HEADER}spce: {{}}\n");
    assert_findings(
        &file,
        &[
            "1 error ",
            "6 error Thing/a: spce: the server does not know this field; did you mean `spec`?",
        ],
    );
}

#[test]
fn add_crds_reports_violations_as_errors_and_lints_as_warnings() {
    let find_line =
        |file: &str, text| file.lines().position(|line| line.contains(text)).unwrap() + 1;
    let file = to_yaml(&build_crd()).unwrap().replace("example.com", "example.org");
    for (mistake, severity) in [("default: 10", "error"), ("maxLenght: 1", "warning")] {
        let file = file.replace("maximum: 9", &format!("maximum: 9\n{}{mistake}", " ".repeat(22)));
        assert_findings(
            &file,
            &[&format!(
                "{} {severity} CustomResourceDefinition/things.example.org",
                find_line(&file, mistake)
            )],
        );
    }
}

#[test]
fn catalog_reports_one_finding_per_union_violation() {
    let findings = |keyword: &str, branches: &Value, spec: &str| {
        let list = json!({"type": "array", "items": {"type": "integer"}});
        let fields = json!({"type": {"type": "string"}, "a": {"type": "integer"}, "b": list});
        let crd = crate::support::build_crd_with_spec(
            json!({"type": "object", "properties": fields, keyword: branches}),
        );
        check_file(&crd, Objects::Applied, &format!("{OBJECT_HEADER}spec:\n  {spec}\n")).0
    };
    let small_a = json!({"required": ["a"], "properties": {"a": {"maximum": 9}}});
    let tagged = json!([
        {
            "anyOf": [
                small_a, {"not": {"required": ["type"], "properties": {"type": {"enum": ["A"]}}}},
            ],
        },
    ]);
    assert_prefixes(
        &findings("allOf", &tagged, "type: A"),
        &["4 error Thing/a: spec.a: this field is missing (for the variant"],
    );
    assert_prefixes(
        &findings("allOf", &tagged, "{type: A, a: 10}"),
        &["5 error Thing/a: spec.a: 10 must be at most 9 (for the"],
    );
    let untagged =
        json!([small_a, {"required": ["b"], "properties": {"b": {"items": {"maximum": 9}}}}]);
    for spec in ["{}", "a: 10"] {
        assert_prefixes(
            &findings("oneOf", &untagged, spec),
            &["4 error Thing/a: spec: `spec` must have `a` and"],
        );
    }
    assert_prefixes(
        &findings("oneOf", &untagged, "b: [10]"),
        &["5 error Thing/a: spec.b[0]: 10 must be at most 9 (for the closest"],
    );
}

#[test]
fn catalog_names_undecodable_field_once() {
    assert_findings(
        &OBJECT_HEADER.replace("name: a", "name: a, labels: []"),
        &["3 error Thing/a: metadata.labels: it has the wrong type"],
    );
    let mut crd = build_crd();
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["anyOf"] = 1.into();
    let (findings, _) = check_file(&crd, Objects::Applied, &crd.to_string());
    assert!(
        findings[0].ends_with(
            "example.com: spec.versions[0].schema.openAPIV3Schema.anyOf: a list is expected"
        ),
        "{findings:#?}"
    );
}

#[test]
fn catalog_preserves_subresources_after_linting() {
    let mut crd = build_crd();
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["x-kubernetes-validations"] =
        json!([{"rule": "true"}]);
    assert_eq!(
        check_file(&crd, Objects::Applied, &format!("{OBJECT_HEADER}status: {{ready: 1}}\n")),
        (vec![], 0)
    );
}

#[test]
fn file_parts_returns_each_document_once() {
    let mut catalog = Catalog::new(Release::default(), Objects::Applied);
    catalog.add_crds(build_crd().to_string().as_bytes());
    let json = json!({
        "apiVersion": "example.com/v1", "kind": "Thing", "metadata": {"name": "a"}, "spce": {},
    });
    for (document, line_count, first_line) in
        [(format!("---\n{OBJECT_HEADER}spce: {{}}\n"), 5, 5), (format!("{json}\n"), 1, 1)]
    {
        let text = document.repeat(500);
        let reports: Vec<_> =
            File::new(text.as_bytes()).parts().map(|part| catalog.check_part(&part)).collect();
        let lines: Vec<_> = reports
            .iter()
            .flat_map(|report| &report.findings)
            .map(|finding| finding.line)
            .collect();
        assert!(reports.len() > 1);
        assert_eq!(lines, Vec::from_iter((0..500).map(|index| first_line + line_count * index)));
    }
}

#[test]
fn catalog_validates_status_of_stored_objects() {
    let list = "apiVersion: v1\nkind: List\nitems:\n- apiVersion: example.com/v1\n  kind: Thing\n  \
         metadata:\n    name: a\n    resourceVersion: '7'\n    uid: b\n  spec: {legacy: 1}\n  \
         status: {ready: 'yes'}\n";
    assert_findings(list, &["10 error Thing/a: spec.legacy: the server does not know"]);
    let expected = [
        "10 error Thing/a: spec.legacy: the stored value is pruned",
        "11 error Thing/a: status.ready",
    ];
    assert_prefixes(&check_file(&build_crd(), Objects::Stored, list).0, &expected);

    let mut unserved = build_crd();
    unserved["spec"]["versions"][0]["served"] = false.into();
    assert_prefixes(&check_file(&unserved, Objects::Stored, list).0, &expected);
}

#[test]
fn catalog_reports_field_pruned_by_storage_version() {
    let mut crd = build_crd();
    let mut storage = crd["spec"]["versions"][0].clone();
    storage["name"] = "v2".into();
    storage["schema"]["openAPIV3Schema"]["properties"]["spec"] = json!({"type": "object"});
    crd["spec"]["versions"][0]["storage"] = false.into();
    crd["spec"]["versions"].as_array_mut().unwrap().push(storage);
    let file = format!("{OBJECT_HEADER}spec: {{mode: a}}\n");
    assert_prefixes(
        &check_file(&crd, Objects::Applied, &file).0,
        &["4 warning Thing/a: spec.mode: the server drops"],
    );
    assert_prefixes(
        &check_file(&crd, Objects::Stored, &file).0,
        &["4 error Thing/a: spec.mode: the server drops"],
    );
}

#[test]
fn catalog_warns_about_deprecated_version() {
    let mut crd = build_crd();
    crd["spec"]["versions"][0]["deprecated"] = true.into();
    let list_findings = |crd: &Value| check_file(crd, Objects::Applied, OBJECT_HEADER).0;
    let expected = "1 warning Thing/a: apiVersion: the version v1 is deprecated";
    assert_eq!(list_findings(&crd), [expected]);
    crd["spec"]["versions"][0]["deprecationWarning"] = "move to v2".into();
    assert_eq!(list_findings(&crd), [format!("{expected}: move to v2")]);
}

#[test]
fn catalog_removes_nulls_like_client_side_apply() {
    let crd = crate::support::build_crd_with_spec(json!({
        "type": "object",
        "required": ["note"],
        "properties": {
            "note": {"type": "string", "nullable": true},
            "mode": {"type": "string"},
            "keep": {"type": "integer", "default": 7},
        },
    }));
    let list_findings = |spec: &str| {
        check_file(&crd, Objects::Applied, &format!("{OBJECT_HEADER}spec: {spec}\n")).0
    };
    assert_prefixes(
        &list_findings("{note: null}"),
        &["4 error Thing/a: spec.note: this field is missing; a field that is null is removed"],
    );
    assert_prefixes(
        &list_findings("{note: a, keep: null, mode: null, unknown: null}"),
        &[
            "4 warning Thing/a: spec.mode: `kubectl apply --server-side` rejects this null",
            "4 warning Thing/a: spec.unknown: `kubectl apply --server-side` rejects this null",
        ],
    );

    let file = format!("{OBJECT_HEADER}spec: {{note: null}}\n");
    assert_eq!(check_file(&crd, Objects::Stored, &file), (vec![], 0));
    let mut older = Catalog::new(Release::V1_30, Objects::Applied);
    older.add_crds(crd.to_string().as_bytes());
    assert_eq!(older.check_objects(file.as_bytes()).findings, []);
}

#[test]
fn catalog_counts_apply_size_with_escapes_and_annotations() {
    let large = "1 warning Thing/a: too large for a client-side `kubectl apply`";
    let with_mode = |text: String| format!("{OBJECT_HEADER}spec: {{mode: '{text}'}}");
    assert_findings(&with_mode("a".repeat(250_000)), &[]);
    assert_findings(&with_mode("<".repeat(50_000)), &[large]);
    let annotated = format!("name: a, annotations: {{b: {}}}", "a".repeat(140_000));
    assert_findings(&OBJECT_HEADER.replace("name: a", &annotated), &[large]);

    let (findings, _) = check_file(&build_crd(), Objects::Applied, &with_mode("a".repeat(300_000)));
    assert!(findings[0].ends_with("\n300002 bytes in spec.mode"), "{findings:#?}");
}

#[test]
fn catalog_validates_stored_object_in_every_served_version() {
    let mut crd = build_crd();
    crate::support::add_version(
        &mut crd,
        json!({
            "type": "object",
            "required": ["zone"],
            "properties": {
                "zone": {"type": "string", "default": "a"},
                "mode": {"type": "string", "maxLength": 1},
            },
        }),
    );
    let file = format!("{OBJECT_HEADER}spec:\n  mode: ab\n  ports: []\n");
    assert_prefixes(
        &check_file(&crd, Objects::Stored, &file).0,
        &[
            "4 error Thing/a: spec.zone: in the version v2, this field is missing",
            "5 error Thing/a: spec.mode: in the version v2, has 2 characters",
            "6 warning Thing/a: spec.ports: the version v2 lacks this field",
        ],
    );
    assert_eq!(check_file(&crd, Objects::Applied, &file), (vec![], 0));

    let mut unserved = crd.clone();
    unserved["spec"]["versions"][1]["served"] = false.into();
    assert_eq!(check_file(&unserved, Objects::Stored, &file), (vec![], 0));
    let webhook =
        json!({"clientConfig": {"url": "https://example.com"}, "conversionReviewVersions": ["v1"]});
    crd["spec"]["conversion"] = json!({"strategy": "Webhook", "webhook": webhook});
    assert_eq!(check_file(&crd, Objects::Stored, &file), (vec![], 0));
}

#[test]
fn catalog_runs_rules_of_other_version_with_its_defaults() {
    let mut crd = build_crd();
    crate::support::add_version(
        &mut crd,
        json!({
            "type": "object",
            "properties": {"zone": {"type": "string", "default": "a"}, "mode": {"type": "string"}},
            "x-kubernetes-validations": [{"rule": "self.zone != self.mode", "message": "differs"}],
        }),
    );
    let list_findings = |mode: &str| {
        check_file(&crd, Objects::Stored, &format!("{OBJECT_HEADER}spec: {{mode: {mode}}}\n")).0
    };
    assert_eq!(list_findings("b"), [""; 0]);
    assert_eq!(list_findings("a"), ["4 error Thing/a: spec: in the version v2, differs"]);
}
