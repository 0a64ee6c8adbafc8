//! Tests the lints on CRDs that the server accepts.

mod support;

use serde_json::{Value, json};
use structural_schema_check as check;
use support::{add_version, build_crd_with_spec, set_field};

/// Returns the first line of each lint of the valid `crd`.
fn list_lint_messages(crd: &Value) -> Vec<String> {
    check::crd(crd).unwrap();
    let violations = check::lints(crd).err().into_iter().flatten();
    violations.map(|lint| lint.message.lines().next().unwrap().to_owned()).collect()
}

fn build_object_schema(fields: Value) -> Value {
    json!({"type": "object", "properties": fields})
}

#[test]
fn lints_reports_fields_pruned_by_storage_version() {
    let (text, list) =
        (json!({"type": "string"}), |items| json!({"type": "array", "items": items}));
    let served = build_object_schema(
        json!({"ports": list(build_object_schema(json!({"name": text, "protocol": text})))}),
    );
    let crd = |stored| {
        let mut crd = build_crd_with_spec(stored);
        add_version(&mut crd, served.clone());
        crd
    };
    let mut lossy = crd(build_object_schema(
        json!({"ports": list(build_object_schema(json!({"name": text})))}),
    ));
    assert_eq!(
        list_lint_messages(&lossy),
        ["a write to v2 silently loses `spec.ports[*].protocol`, which the storage version v1 \
             prunes; declare the same there, or add a conversion webhook"]
    );

    let mut unserved = lossy.clone();
    unserved["spec"]["versions"][1]["served"] = json!(false);
    let webhook =
        json!({"clientConfig": {"url": "https://example.com"}, "conversionReviewVersions": ["v1"]});
    lossy["spec"]["conversion"] = json!({"strategy": "Webhook", "webhook": webhook});
    let preserving = crd(json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true}));
    let map = crd(build_object_schema(
        json!({"ports": list(json!({"type": "object", "additionalProperties": text}))}),
    ));
    assert_eq!(
        [lossy, unserved, preserving, map].map(|crd| list_lint_messages(&crd).len()),
        [0; 4]
    );
}

#[test]
fn lints_reports_invalid_printer_column_paths_and_types() {
    let text = json!({"type": "string"});
    let spec = build_object_schema(json!({
        "phase": text,
        "conditions": {"type": "array", "items": build_object_schema(json!({"type": text}))},
    }));
    let lint = |type_: &str, path: &str| {
        let mut crd = build_crd_with_spec(spec.clone());
        crd["spec"]["versions"][0]["additionalPrinterColumns"] =
            json!([{"name": "A", "type": type_, "jsonPath": path}]);
        list_lint_messages(&crd).join("\n")
    };
    for (type_, path, suffix) in [
        ("integer", ".spec.phase", "cannot show `.spec.phase`, which is of type `string`"),
        (
            "string",
            ".spec.phaze",
            "the schema has no field `phaze` at this path; did you mean `phase`?",
        ),
        ("string", ".spec.conditions.type", "select its items first, as with `[*]`"),
        ("string", ".spec.conditions[0", "is malformed: unclosed `[`"),
        ("string", ".spec.conditions[?(@.type==Ready)]", "a string in a filter must be quoted"),
    ] {
        assert!(lint(type_, path).ends_with(suffix), "{path}: {}", lint(type_, path));
    }
    assert_eq!(lint("date", ".metadata.creationTimestamp"), "");
    assert_eq!(lint("string", ".spec.conditions[?(@.type==\"Ready\")].type"), "");
}

#[test]
fn lints_reports_comparison_with_non_member_of_enum() {
    let mode = json!({"type": "string", "enum": ["Fast", "Safe"]});
    let spec = build_object_schema(json!({
        "mode": mode,
        "modes": {"type": "array", "maxItems": 9, "items": mode},
        "name": {"type": "string"},
    }));
    let spec = set_field(spec, "required", json!(["mode", "modes", "name"]));
    let lint = |rule| {
        list_lint_messages(&build_crd_with_spec(set_field(
            spec.clone(),
            "x-kubernetes-validations",
            json!([{"rule": rule}]),
        )))
    };
    for rule in [
        "self.mode == 'fast'",
        "'fast' != self.mode",
        "self.mode in ['Safe', 'fast']",
        "'fast' in self.modes",
        "self.modes.all(it, it != 'fast')",
    ] {
        let expected =
            "compares a field with \"fast\", which its `enum` does not have; did you mean `Fast`?";
        assert_eq!(lint(rule), [expected], "{rule}");
    }
    for rule in [
        "self.mode == 'Fast'",
        "self.name == 'fast'",
        "self.mode != ''",
        "oldSelf.mode != 'Legacy'",
    ] {
        assert!(lint(rule).is_empty(), "{rule}");
    }
}

#[test]
fn lints_accepts_rule_that_rejects_malformed_text_by_parsing_it() {
    for (format, rule) in [
        (None, "duration(self) >= duration('1s')"),
        (None, "url(self).getScheme() == 'https'"),
        (None, "self == '' || quantity(self).isGreaterThan(quantity('1'))"),
        (None, "cidr('10.0.0.0/8').containsIP(self)"),
        (None, "string(int(self)) == self"),
        (None, "int(self) >= int(oldSelf)"),
        (Some("byte"), "string(self).startsWith('a')"),
    ] {
        let rules = json!([{"rule": rule}]);
        let spec = json!({
            "type": "string", "format": format, "maxLength": 99, "x-kubernetes-validations": rules,
        });
        assert_eq!(list_lint_messages(&build_crd_with_spec(spec)), [""; 0], "{rule}");
    }
}

#[test]
fn lints_reports_missing_guard_in_rule_that_parses_text() {
    let text = json!({"type": "string", "maxLength": 99});
    let messages = list_lint_messages(&build_crd_with_spec(json!({
        "type": "object",
        "required": ["min"],
        "properties": {"min": text, "max": text},
        "x-kubernetes-validations": [{"rule": "duration(self.min) <= duration(self.max)"}],
    })));
    assert!(matches!(&messages[..], [message] if message.ends_with("\"max\"")), "{messages:?}");
}

#[test]
fn lints_reports_bound_that_later_release_rejects() {
    let lint = |maximum: u32| {
        let spec = json!({"type": "integer", "format": "int32", "maximum": maximum});
        list_lint_messages(&build_crd_with_spec(spec))
    };
    assert_eq!(
        lint(u32::MAX),
        ["rejects every value from Kubernetes 1.36 on, because 4294967295 is outside the \
             range of `int32`"]
    );
    assert_eq!(lint(u32::MAX / 2), [""; 0]);
}

#[test]
fn lints_reports_crd_that_later_release_rejects() {
    let rule = json!({"rule": format!("matches(self, '{}')", "a".repeat(200))});
    for (spec, prefix) in [
        (json!({"type": "string", "x-kubernetes-validations": [rule]}), "Kubernetes 1.37 rejects"),
        (
            json!({"type": "integer", "format": "int32", "default": u32::MAX}),
            "Kubernetes 1.36 rejects",
        ),
    ] {
        let messages = list_lint_messages(&build_crd_with_spec(spec));
        assert!(matches!(&messages[..], [first, ..] if first.starts_with(prefix)), "{messages:?}");
    }
}
