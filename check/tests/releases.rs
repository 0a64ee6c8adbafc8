//! Tests release selection and `accepted_from`. `verdicts/releases.jsonl` covers each difference
//! between releases.

mod support;

use serde_json::{Value, json};
use structural_schema_check::{self as check, Release};
use support::{build_crd_with_spec, build_object};

fn build_crd_with_rules(rules: Value) -> Value {
    build_crd_with_spec(
        json!({"type": "string", "maxLength": 40, "x-kubernetes-validations": rules}),
    )
}

#[test]
fn release_parses_kubectl_version_strings() {
    for text in
        ["1.31", "v1.31", "1.31.4", "v1.31.4+k3s1", "v1.31.0-eks-2d5f260", "1.31+", " 1.31\n"]
    {
        assert_eq!(text.parse(), Ok(Release::V1_31), "{text}");
    }
    for text in ["", "1", "31", "1.28", "1.39", "2.31", "1.031", "1.31.x", "latest"] {
        assert!(
            text.parse::<Release>().unwrap_err().to_string().ends_with("from 1.29 to 1.38"),
            "{text}"
        );
    }
}

#[test]
fn crd_sets_accepted_from_on_each_violation() {
    let crd = build_crd_with_rules(
        json!([{"rule": "isIP(self)"}, {"rule": "isSemver(self)"}, {"rule": "isPrime(self)"}]),
    );
    let violations = Release::V1_29.crd(&crd).unwrap_err();
    let accepted_from: Vec<_> =
        violations.iter().map(|violation| violation.accepted_from).collect();
    assert_eq!(accepted_from, [Some(Release::V1_31), Some(Release::V1_34), None]);
    assert!(
        violations[0].message.ends_with("\nthis is accepted from Kubernetes 1.31 on"),
        "{violations}"
    );
}

#[test]
fn object_sets_accepted_from_on_violation() {
    let (crd, invalid) =
        (build_crd_with_spec(json!({"type": "integer", "maximum": 1})), build_object(json!(2)));
    let accepted_from =
        |old| Release::V1_29.object(&crd, &invalid, old).unwrap_err()[0].accepted_from;
    assert_eq!([accepted_from(Some(&invalid)), accepted_from(None)], [Some(Release::V1_30), None]);
}

#[test]
fn oldest_release_returns_first_release_that_keeps_all_fields() {
    for (rules, oldest) in [
        (json!([{"rule": "self != ''"}]), Release::V1_29),
        (json!([{"rule": "oldSelf == oldSelf", "optionalOldSelf": true}]), Release::V1_30),
        (json!([{"rule": "url(self) == url('/a')"}]), Release::V1_32),
        (json!([{"rule": "isSemver(self)"}, {"rule": "isIP(self)"}]), Release::V1_34),
        (json!([{"rule": "{'a-b': true}.`a-b`"}]), Release::V1_37),
        (json!([{"rule": "self.includes('a')"}]), Release::V1_38),
        (json!([{"rule": "lists.range(3).size() == 3"}]), Release::V1_35),
    ] {
        assert_eq!(check::oldest_release(&build_crd_with_rules(rules)), Ok(oldest));
    }
    let violations =
        check::oldest_release(&build_crd_with_rules(json!([{"rule": "isPrime(self)"}])))
            .unwrap_err();
    assert!(
        violations[0].message.starts_with("Kubernetes 1.38 has no function `isPrime`"),
        "{violations}"
    );
}

#[test]
fn crd_accepts_pattern_syntax_of_go_version_of_release() {
    let crd = |pattern| build_crd_with_spec(json!({"type": "string", "pattern": pattern}));
    for (pattern, oldest) in [
        (r"(?P<n>\p{Greek})\pL", 29),
        (r"\p{Old_Italic}", 29),
        ("(?<n>a)", 30),
        (r"\p{Letter}", 34),
    ] {
        assert_eq!(
            check::oldest_release(&crd(pattern)).map(Release::minor),
            Ok(oldest),
            "{pattern}"
        );
    }
    Release::V1_33
        .object(&crd(r"^\p{Old_Italic}$"), &build_object(json!("\u{10300}")), None)
        .unwrap();
    assert!(check::crd(&crd(r"\p{Old_Italic}")).is_err());
}

#[test]
fn object_rejects_email_domain_literal_before_1_32() {
    let crd = build_crd_with_spec(json!({"type": "string", "format": "email"}));
    let check_address = |address| Release::V1_29.object(&crd, &build_object(json!(address)), None);
    assert_eq!(check_address("a@[1.2.3.4]").unwrap_err()[0].accepted_from, Some(Release::V1_32));
    check_address("\"[a]\"@example.com").unwrap();
}

#[test]
fn object_fails_for_out_of_range_bound_from_1_36() {
    let crd = build_crd_with_spec(json!({"type": "integer", "minimum": i64::MIN}));
    let is_accepted =
        |release: Release| release.object(&crd, &build_object(json!(0)), None).is_ok();
    assert_eq!([Release::V1_35, Release::V1_36].map(is_accepted), [true, false]);
}

#[test]
fn object_applies_validation_changes_of_1_37_and_1_38() {
    let bytes = json!({"type": "string", "format": "byte", "maxLength": 8});
    let add_validation_rule = |mut spec: Value, rule: &str| {
        spec["x-kubernetes-validations"] = json!([{"rule": rule}]);
        spec
    };
    let nested_bytes = json!({"type": "object", "properties": {"a": bytes}});
    for (spec, value, first_release) in [
        (json!({"type": "number", "multipleOf": 0.01}), json!(0.29), Release::V1_37),
        (add_validation_rule(bytes.clone(), "size(self) == 3"), json!("+/+/"), Release::V1_38),
        (
            add_validation_rule(nested_bytes, "size(self.a) == 3"),
            json!({"a": "+/+/"}),
            Release::V1_38,
        ),
    ] {
        let (crd, object) = (build_crd_with_spec(spec), build_object(value));
        let violations = check::object(&crd, &object, None).unwrap_err();
        assert_eq!(violations[0].accepted_from, Some(first_release), "{violations}");
        first_release.object(&crd, &object, None).unwrap();
    }
}

#[test]
fn cel_includes_searches_list_or_compares_scalar() {
    let rule = "[1, 2].includes(size(self)) && !self.includes('b')";
    let checker = Release::V1_38.checker(&build_crd_with_rules(json!([{"rule": rule}]))).unwrap();
    let is_accepted = |text| checker.object(&build_object(json!(text)), None).is_ok();
    assert_eq!(["ab", "b", "abc"].map(is_accepted), [true, false, false]);
}

/// Tests the cost estimates that differ between 1.36, 1.37 and 1.38. The costs on 1.38 are those in
/// the cost stability tests of kube-apiserver.
#[test]
fn rule_costs_applies_cost_changes_of_1_37_and_1_38() {
    let estimate_cost = |release: Release, rule: &str| {
        let crd = build_crd_with_spec(json!({
            "type": "object",
            "properties": {"a": {"type": "string", "maxLength": 300}},
            "x-kubernetes-validations": [{"rule": rule}],
        }));
        release.rule_costs(&crd).unwrap()[0].cost
    };
    for (rule, cost) in [
        ("url(self.a).getScheme().matches('^[a-z]+$')", 365),
        ("url(self.a).getEscapedPath().matches('^/[a-z]+$')", 1206),
        ("type(self) == type(self)", 5),
    ] {
        assert_eq!(estimate_cost(Release::V1_38, rule), cost, "{rule}");
        assert!(estimate_cost(Release::V1_37, rule) > 1_000_000_000, "{rule}");
    }
    assert_eq!(estimate_cost(Release::V1_36, "matches(self.a, '^[a-z]+$')"), 3);
    assert_eq!(
        estimate_cost(Release::V1_37, "matches(self.a, '^[a-z]+$')"),
        estimate_cost(Release::V1_37, "self.a.matches('^[a-z]+$')")
    );
}

#[test]
fn object_reports_too_short_and_too_few_from_1_38() {
    use check::Reason::{Invalid, TooFew, TooShort};
    let list = json!({"type": "array", "minItems": 1, "items": {"type": "string"}});
    for (spec, value, reason) in [
        (json!({"type": "string", "minLength": 1}), json!(""), TooShort),
        (json!({"type": "object", "minProperties": 1}), json!({}), TooFew),
        (list, json!([]), TooFew),
    ] {
        let (crd, object) = (build_crd_with_spec(spec), build_object(value));
        let get_reason =
            |release: Release| release.object(&crd, &object, None).unwrap_err()[0].reason;
        assert_eq!([Release::V1_37, Release::V1_38].map(get_reason), [Invalid, reason]);
    }
}
