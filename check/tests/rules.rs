//! Tests the messages about CEL rules.

mod support;

use serde_json::{Value, json};
use structural_schema_check::{self as check, Checker, Reason};
use support::{
    SPEC_SCHEMA_PATH, build_crd_with_root, build_crd_with_spec, build_object, build_single_cause,
    list_causes,
};

fn add_validation_rule(mut node: Value, rule: &str) -> Value {
    node["x-kubernetes-validations"] = json!([{"rule": rule}]);
    node
}

fn get_first_message(spec: Value) -> String {
    check::crd(&build_crd_with_spec(spec)).unwrap_err()[0].message.clone()
}

/// Returns the lines after the first of the cost violation for `spec`.
fn get_cost_advice(spec: Value) -> Vec<String> {
    get_first_message(spec).lines().skip(1).map(str::to_owned).collect()
}

fn build_list_schema(items: Value) -> Value {
    json!({"type": "array", "items": items})
}

#[test]
fn crd_compile_error_shows_position_and_suggestion() {
    let spec = json!({"type": "object", "properties": {
        "minReplicas": {"type": "integer"},
        "dry-run": {"type": "boolean"},
        "free": {"x-kubernetes-preserve-unknown-fields": true},
    }});
    let message = |rule| get_first_message(add_validation_rule(spec.clone(), rule));
    assert_eq!(
        message("'é' != '' && self.min_replicas > 0"),
        "there is no field `min_replicas`; did you mean `minReplicas`?\n| 'é' != '' && \
         self.min_replicas > 0\n|                  ^"
    );
    assert!(message("'é' != '' && && true").ends_with("| 'é' != '' && && true\n|              ^"));
    for (rule, prefix) in [
        ("self.dry-run", "there is no field `dry`; did you mean `dry__dash__run`?"),
        ("minReplicas > 0", "there is no variable `minReplicas`; did you mean `self.minReplicas`?"),
        ("has(self.free)", "rules cannot access the field `free`"),
        (
            "'a'.startWith('a')",
            "Kubernetes 1.34 has no function `startWith`; did you mean `startsWith`?",
        ),
        ("math.abs(1) == 1", "Kubernetes 1.34 has no function `math.abs`"),
        ("self.minReplicas == 1.0", "`==` does not apply to `int` and `double`"),
        ("'a'.contains(1)", "there is no `string.contains(int)`, only `string.contains(string)`"),
        ("size({b'a': 1}) == 1", "the server cannot build a map with `bytes` as keys"),
        ("self.minReplicas", "must have the type `bool`, but has `int`"),
    ] {
        assert!(message(rule).starts_with(prefix), "{}", message(rule));
    }
}

#[test]
fn crd_cost_violation_suggests_only_relevant_bounds() {
    let text = json!({"type": "string"});
    let fields = json!({
        "type": "object", "properties": {"hosts": build_list_schema(text.clone()), "note": text},
    });
    assert_eq!(
        get_cost_advice(add_validation_rule(
            fields,
            "size(self.note) > 0 && self.hosts.all(host, host.matches('^a+$'))"
        )),
        [
            "add `#[structural(max_items = N)]` to `spec.hosts`",
            "add `#[structural(items(max_length = N))]` to `spec.hosts`"
        ]
    );
    assert_eq!(
        get_cost_advice(json!({
            "type": "object",
            "additionalProperties": build_list_schema(add_validation_rule(text, "self == self.trim()")),
        })),
        [
            "add `#[structural(max_properties = N)]` to `spec`",
            "add `#[structural(values(max_items = N))]` to `spec`",
            "add `#[structural(values(items(max_length = N)))]` to `spec`",
        ]
    );
    let bounded = json!({"type": "array", "maxItems": 5000, "items": {"type": "integer"}});
    assert_eq!(
        get_cost_advice(add_validation_rule(bounded, "self.all(x, self.exists_one(y, x == y))")),
        ["lower `#[structural(max_items = N)]` on `spec` from 5000"]
    );
}

#[test]
fn crd_cost_violation_locates_unbounded_operand() {
    let lines = get_cost_advice(add_validation_rule(
        json!({"type": "integer"}),
        "'n=' + string(self) != ''",
    ));
    assert!(lines[0].starts_with("no bound can help"), "{lines:?}");
    assert_eq!(lines[1..], ["| 'n=' + string(self) != ''", "|      ^"]);

    let root = add_validation_rule(
        json!({"type": "object"}),
        &format!("self.metadata.name.matches('{}')", "a".repeat(200)),
    );
    assert!(
        check::crd(&build_crd_with_root(root)).unwrap_err()[0]
            .message
            .contains("bound `metadata.name`, which counts only if")
    );
}

#[test]
fn rule_costs_includes_costs_above_limit() {
    let mut spec = json!({"type": "array", "maxItems": 3_000_000, "items": {"type": "integer"}});
    spec["x-kubernetes-validations"] =
        json!([{"rule": "self.all(x, x > 0)", "messageExpression": "'%d'.format([self[0]])"}]);
    let field = |name| format!("{SPEC_SCHEMA_PATH}.x-kubernetes-validations[0].{name}");
    assert_eq!(
        json!(check::rule_costs(&build_crd_with_spec(spec)).unwrap()),
        json!([
            {"field": field("rule"), "cost": 15_000_002},
            {"field": field("messageExpression"), "cost": 13},
        ])
    );
    let mistyped = build_crd_with_spec(add_validation_rule(json!({"type": "integer"}), "self"));
    assert_eq!(
        list_causes(check::rule_costs(&mistyped)),
        build_single_cause("~.x-kubernetes-validations[0].rule", Reason::Invalid)
    );
}

#[test]
fn object_prefers_message_expression_then_message_then_rule() {
    let spec = json!({"type": "integer", "x-kubernetes-validations": [
        {"rule": "false", "message": "plain", "messageExpression": "'%d is odd'.format([self])"},
        {"rule": "false", "message": "plain", "messageExpression": "'%d'.format([self / 0])"},
        {"rule": "self < 0"},
    ]});
    let violations =
        check::object(&build_crd_with_spec(spec), &build_object(json!(7)), None).unwrap_err();
    assert_eq!(
        violations.into_iter().map(|violation| violation.message).collect::<Vec<_>>(),
        ["7 is odd", "plain", "failed rule: self < 0"]
    );
}

#[test]
fn object_iterates_map_keys_in_sorted_order() {
    let map =
        json!({"type": "object", "maxProperties": 9, "additionalProperties": {"type": "integer"}});
    let crd = build_crd_with_spec(add_validation_rule(
        map,
        "self.map(key, key) == ['a', 'b', 'c', 'd', 'e', 'f']",
    ));
    assert_eq!(
        list_causes(check::object(
            &crd,
            &build_object(json!({"f": 0, "b": 0, "e": 0, "a": 0, "d": 0, "c": 0})),
            None
        )),
        []
    );
}

/// Tests that `object` accepts a list of `max_length` items and rejects a longer one. Each
/// `max_length` is the maximum that kube-apiserver 1.34.3 accepts.
#[test]
fn object_enforces_same_runtime_cost_limit_as_server() {
    for (body, max_length) in [
        ("self.all(y, x == y)", 407),
        ("self.exists(y, y > 0) || true", 407),
        ("self.map(y, y + 1).size() > 0", 267),
        ("self.filter(y, y >= 0).size() > 0", 257),
        ("self.all(y, y > 0 ? false : y in [0, 1])", 407),
        ("self.all(y, self[y] == 0 && string(y).startsWith('0'))", 333),
        ("self.all(i, y, !has({'a': y}.b) && self[?i].orValue(1) == 0)", 160),
    ] {
        let list =
            json!({"type": "array", "maxItems": max_length + 1, "items": {"type": "integer"}});
        let checker = Checker::new(&build_crd_with_spec(add_validation_rule(
            list,
            &format!("self.all(x, {body})"),
        )))
        .unwrap();
        let accepts = |length| checker.object(&build_object(json!(vec![0; length])), None).is_ok();
        assert!(accepts(max_length) && !accepts(max_length + 1), "{body}");
    }
}

#[test]
fn object_evaluates_cel_time_functions() {
    let is_accepted = |rule: &str| {
        let spec = json!({"type": "string", "x-kubernetes-validations": [{"rule": rule}]});
        let object = build_object(json!("2024-07-01T00:30:00.25+01:00"));
        check::object(&build_crd_with_spec(spec), &object, None).is_ok()
    };
    for rule in [
        "timestamp(self).getHours() == 23 && timestamp(self).getDayOfYear() == 181",
        "timestamp(self).getHours('America/New_York') == 19",
        "(timestamp(self) + duration('4400h')).getHours('America/New_York') == 2",
        "timestamp(self).getMinutes('-00:45') == 45 && timestamp(self).getMilliseconds() == 250",
        "string(timestamp(1719790200) - timestamp(self)) == '-0.25s'",
        "string(duration('1m') + duration('40s')) == '100s' && int(timestamp(self)) == 1719790200",
    ] {
        assert!(is_accepted(rule), "{rule}");
    }
    for failing_value in [
        "timestamp(self).getHours('america/new_york')",
        "timestamp(self).getHours('24:00')",
        "timestamp(self) - timestamp('0001-01-01T00:00:00Z')",
        "timestamp('9999-12-31T23:59:59Z') + duration('1s')",
    ] {
        assert!(!is_accepted(&format!("[{failing_value}].size() == 1")), "{failing_value}");
    }
}
