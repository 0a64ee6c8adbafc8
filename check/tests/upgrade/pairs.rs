//! Tests `upgrade` on pairs of CRDs that are labelled with their breaking changes. The labels are
//! model-labelled, and were confirmed on kube-apiserver 1.34.3.

use super::*;
use serde_json::json;
use structural_schema_check::{ChangeKind, Release};

fn load_pairs() -> impl Iterator<Item = Value> {
    include_str!("pairs.jsonl").lines().map(|line| serde_json::from_str(line).unwrap())
}

#[test]
fn upgrade_matches_labels_of_all_pairs() {
    for pair in load_pairs() {
        let (changes, labels) =
            (upgrade(&pair["old"], &pair["new"]).unwrap(), pair["breaks"].as_array().unwrap());
        let context = format!("{}: {changes}", pair["name"]);
        assert_eq!(changes.fails(), !labels.is_empty(), "{context}");
        assert!(changes.iter().all(|change| change.kind != ChangeKind::Unproven), "{context}");
        for label in labels {
            let field = label["field"].as_str().unwrap();
            let is_reported = changes.iter().any(|change| {
                (json!(change.kind), json!(change.version))
                    == (label["kind"].clone(), label["version"].clone())
                    && is_prefix_related(&change.field, field)
                    && split_field_names(&change.field)
                        .len()
                        .abs_diff(split_field_names(field).len())
                        <= 1
            });
            assert!(is_reported, "{} {field} is not shown in {context}", label["kind"]);
        }
    }
}

#[test]
fn upgrade_ignores_fields_set_by_server() {
    for crd in load_pairs().flat_map(|pair| [pair["old"].clone(), pair["new"].clone()]) {
        let mut printed = crd.clone();
        let kind = crd["spec"]["names"]["kind"].as_str().unwrap();
        printed["spec"]["names"]["listKind"] = json!(format!("{kind}List"));
        printed["spec"]["conversion"] = json!({"strategy": "None"});
        printed["metadata"]["resourceVersion"] = json!("7");
        printed["metadata"]["creationTimestamp"] = json!("2020-01-01T00:00:00Z");
        printed["status"] = json!({
            "storedVersions": ["v1"], "acceptedNames": printed["spec"]["names"], "conditions": [],
        });
        assert_eq!(upgrade(&printed, &crd).unwrap().to_string(), "no changes");
    }
}

fn build_object_schema(properties: Value, rules: &[&str]) -> Value {
    let rules: Vec<_> = rules.iter().map(|rule| json!({"rule": rule})).collect();
    json!({"type": "object", "properties": properties, "x-kubernetes-validations": rules})
}

#[test]
fn upgrade_proves_implied_rule_safe_and_reports_converse() {
    let text = json!({"type": "string", "maxLength": 20});
    let item =
        json!({"type": "object", "required": ["kind"], "properties": {"kind": text, "zone": text}});
    let fields = json!({
        "a": {"type": "integer"}, "b": {"type": "integer"}, "name": text, "other": text,
        "list": {"type": "array", "maxItems": 5, "items": item},
        "share": {"x-kubernetes-int-or-string": true, "maxLength": 9},
        "ports": {
            "type": "object", "maxProperties": 5, "additionalProperties": {"type": "boolean"},
        },
    });
    for (strict, loose) in [
        ("self.a < self.b", "self.b >= self.a"),
        ("self.a + self.b <= 10", "self.a + self.b < 20"),
        ("has(self.a) != has(self.b)", "(has(self.a) ? 1 : 0) + (has(self.b) ? 1 : 0) <= 1"),
        ("[has(self.a), has(self.b)].exists_one(x, x)", "has(self.a) || has(self.b)"),
        ("self.name.startsWith('ab')", "self.name.matches('^a')"),
        ("self.?name.orValue('x') in ['x', 'y']", "!has(self.name) || size(self.name) == 1"),
        (
            "self.list.exists_one(x, x.kind == 'A')",
            "self.list.filter(x, x.kind == 'A').size() <= 1",
        ),
        ("self.list.all(x, x.kind == 'A')", "!self.list.exists(y, y.kind == 'B')"),
        ("self.ports.all(k, uint(k) <= 255u)", "self.ports.all(k, uint(k) <= 65535u)"),
        ("isURL(self.name) && self.name != self.other", "isURL(self.name)"),
        ("duration(self.name) <= duration('72h')", "duration(self.name) < duration('100h')"),
        (
            "type(self.share) == int && self.share > 0",
            "type(self.share) == string ? self.share.endsWith('%') : self.share >= 0",
        ),
        ("self.list != []", "size(self.list) != 0 || has(self.a)"),
        (
            "self.list.all(x, self.list.exists_one(y, x.kind == y.kind))",
            "self.list.all(x, self.list.exists_one(y, y.kind == x.kind && (has(x.zone) ? \
             has(y.zone) && x.zone == y.zone : !has(y.zone))))",
        ),
        ("self.name.startsWith('ab')", "(has(self.name) ? self.name : 'a').startsWith('a')"),
        ("size(self.list) == 1", "(has(self.list) ? self.list : []).size() <= 1"),
        ("size(self.ports) > 1", "(has(self.ports) ? self.ports : {}).size() > 0"),
        (
            "self.list.all(x, x.kind == 'A')",
            "(has(self.list) ? self.list : []).all(x, x.kind == 'A')",
        ),
        (
            "[self.name, self.other] in [['a', 'b']]",
            "[self.name, self.other] in [['c', 'd'], ['a', 'b']]",
        ),
        ("self.name.matches('^[a-z]+$')", "!format.dns1035Label().validate(self.name).hasValue()"),
        ("oldSelf.name == 'a'", "oldSelf.name in ['a', 'b']"),
        ("self.a == oldSelf.a", "self.a >= oldSelf.a"),
        ("self == oldSelf", "has(self.a) == has(oldSelf.a)"),
    ] {
        let schema = |rule| build_object_schema(fields.clone(), &[rule]);
        assert_eq!(
            list_failing_names(&compare_specs(schema(strict), schema(loose))),
            [""; 0],
            "{strict} implies {loose}"
        );
        let reverse_changes = compare_specs(schema(loose), schema(strict));
        assert_eq!(
            reverse_changes[0].kind,
            ChangeKind::Refused,
            "{loose} does not imply {strict}: {reverse_changes}"
        );
    }
}

#[test]
fn upgrade_accepts_new_immutable_field() {
    let id = json!({
        "type": "string", "maxLength": 9, "x-kubernetes-validations": [{"rule": "self == oldSelf"}],
    });
    let new = build_object_schema(json!({"id": id}), &["!has(oldSelf.id) || has(self.id)"]);
    assert!(!compare_specs(build_object_schema(json!({}), &[]), new).fails());
}

#[test]
fn upgrade_accepts_immutable_field_in_immutable_struct() {
    let id = |rules: Value| {
        json!({
            "id": {"type": "string", "maxLength": 9, "x-kubernetes-validations": rules},
        })
    };
    let (outer, inner) = (
        build_object_schema(id(json!([])), &["self == oldSelf"]),
        build_object_schema(id(json!([{"rule": "self == oldSelf"}])), &[]),
    );
    assert!(!compare_specs(outer.clone(), inner.clone()).fails());
    assert_eq!(compare_specs(inner, outer)[0].kind, ChangeKind::Refused);
}

#[test]
fn upgrade_reports_newly_nullable_field_in_immutable_struct() {
    let schema = |nullable| {
        build_object_schema(
            json!({"size": {"type": "integer", "nullable": nullable}}),
            &["self == oldSelf"],
        )
    };
    let change = &compare_specs(schema(false), schema(true))[0];
    assert_eq!(change.kind, ChangeKind::Refused);
    assert_eq!(change.example.as_ref().unwrap()["spec"], json!({"size": null}));
}

#[test]
fn upgrade_finds_update_example_that_satisfies_other_new_constraints() {
    let text =
        |pattern: Option<&str>| json!({"type": "string", "maxLength": 9, "pattern": pattern});
    let fields = |pattern| {
        json!({
            "class": text(pattern), "phases": {"type": "array", "maxItems": 3, "items": text(None)},
        })
    };
    let rule = "has(oldSelf.phases) && oldSelf.phases.exists(p, p == 'Bound') && \
         has(oldSelf.class) && has(self.class) ? self.class == oldSelf.class : true";
    let changes = compare_specs(
        build_object_schema(fields(None), &[]),
        build_object_schema(fields(Some("^[a-z]/[0-9]$")), &[rule]),
    );
    assert!(changes.iter().all(|change| change.kind == ChangeKind::Refused), "{changes}");
    assert_eq!(changes[0].previous.as_ref().unwrap()["spec"]["phases"], json!(["Bound"]));
}

#[test]
fn upgrade_reports_transition_rule_on_root() {
    let root = |rules| {
        support::build_crd_with_root(build_object_schema(
            json!({"size": {"type": "integer"}}),
            rules,
        ))
    };
    let changes = upgrade(&root(&[]), &root(&["has(self.size) || !has(oldSelf.size)"])).unwrap();
    assert_eq!(changes[0].previous.as_ref().unwrap()["size"], 1);
}

#[test]
fn upgrade_applies_format_range_only_on_enforcing_releases() {
    let [old, new] = ["int64", "int32"]
        .map(|format| build_crd_with_spec(json!({"type": "integer", "format": format})));
    assert_eq!(list_failing_names(&Release::V1_34.upgrade(&old, &new).unwrap()), [""; 0]);
    assert_eq!(
        list_failing_names(&Release::V1_36.upgrade(&old, &new).unwrap()),
        ["refused:v1:spec"]
    );
    assert_eq!(list_failing_names(&Release::V1_36.upgrade(&new, &old).unwrap()), [""; 0]);
}

#[test]
fn upgrade_uses_parent_rule_to_prove_change_safe() {
    let schema = |port: Value| {
        build_object_schema(json!({"port": port}), &["!has(self.port) || self.port <= 100"])
    };
    assert!(
        !compare_specs(
            schema(json!({"type": "integer"})),
            schema(json!({"type": "integer", "maximum": 100}))
        )
        .fails()
    );
    assert!(
        compare_specs(
            schema(json!({"type": "integer"})),
            schema(json!({"type": "integer", "maximum": 99}))
        )
        .fails()
    );
}

#[test]
fn upgrade_reports_rejections_caused_by_defaults_and_dropped_nulls() {
    let limited =
        |properties: Value| json!({"type": "object", "maxProperties": 1, "properties": properties});
    let flag = json!({"type": "boolean"});
    let defaulted = compare_specs(
        limited(json!({"a": flag})),
        limited(json!({"a": flag, "b": {"type": "boolean", "default": true}})),
    );
    assert_eq!(list_failing_names(&defaulted), ["refused:v1:spec"]);

    let level = |nullable| {
        build_object_schema(
            json!({"level": {"type": "string", "enum": ["Info"], "nullable": nullable}}),
            &[],
        )
    };
    let nullable = compare_specs(level(false), level(true));
    assert_eq!(list_failing_names(&nullable), ["refused:v1:spec.level"]);
    assert_eq!(nullable[0].example.as_ref().unwrap()["spec"], json!({"level": null}));

    let required =
        |size: Value| json!({"type": "object", "required": ["size"], "properties": {"size": size}});
    let undefaulted = compare_specs(
        required(json!({"type": "integer", "default": 1})),
        required(json!({"type": "integer"})),
    );
    assert_eq!(list_failing_names(&undefaulted), ["refused:v1:spec.size"]);
}

#[test]
fn upgrade_reports_nullable_to_default_as_one_change() {
    let schema = |port: Value| build_object_schema(json!({"port": port}), &[]);
    let changes = compare_specs(
        schema(json!({"type": "integer", "nullable": true})),
        schema(json!({"type": "integer", "default": 80})),
    );
    assert_eq!(list_failing_names(&changes), ["default:v1:spec.port"]);
}

#[test]
fn upgrade_reports_invalid_new_default_that_server_skips() {
    let map = |fields: Value| {
        json!({
            "type": "object", "additionalProperties": build_object_schema(fields, &[]),
        })
    };
    let size = |default| json!({"size": {"type": "integer", "maximum": 1, "default": default}});
    assert_eq!(list_failing_names(&compare_specs(map(json!({})), map(size(1)))), [""; 0]);
    assert_eq!(
        list_failing_names(&compare_specs(map(json!({})), map(size(2)))),
        ["refused:v1:spec[*].size"]
    );

    let port = build_object_schema(
        json!({"port": {"x-kubernetes-int-or-string": true, "default": false}}),
        &[],
    );
    assert_eq!(
        list_failing_names(&compare_specs(build_object_schema(json!({}), &[]), port)),
        ["refused:v1:spec.port"]
    );

    let with_default = |mut schema: Value, default: Value| {
        schema["default"] = default;
        schema
    };
    let target = with_default(
        build_object_schema(json!({"port": {"x-kubernetes-int-or-string": true}}), &[]),
        json!({"port": null}),
    );
    let nested = compare_specs(
        build_object_schema(json!({}), &[]),
        build_object_schema(json!({"target": target}), &[]),
    );
    assert_eq!(list_failing_names(&nested), ["refused:v1:spec.target"]);

    let defaulted = |fields| {
        map(json!({"limits": with_default(build_object_schema(fields, &[]), json!({"size": 2}))}))
    };
    let unpruned = compare_specs(
        defaulted(json!({})),
        defaulted(json!({"size": {"type": "integer", "maximum": 1}})),
    );
    assert_eq!(list_failing_names(&unpruned), ["unproven:v1:spec[*].limits:default"]);
}

#[test]
fn upgrade_reports_all_interacting_breaking_changes() {
    let size = |default| json!({"type": "integer", "default": default});
    let old = build_object_schema(
        json!({"name": {"type": "string"}, "size": size(1), "most": {"type": "integer"}}),
        &[],
    );
    let fields = json!({"name": {"type": "string"}, "size": size(2), "most": {"type": "integer"}});
    let mut new = build_object_schema(fields, &["!has(self.most) || self.size <= self.most"]);
    new["required"] = json!(["name"]);
    let kinds: Vec<_> =
        compare_specs(old, new).iter().map(|change| (change.kind, change.field.clone())).collect();
    let expected = [
        (ChangeKind::Refused, "spec.name"),
        (ChangeKind::Refused, "spec"),
        (ChangeKind::Default, "spec.size"),
    ];
    assert_eq!(kinds, expected.map(|(kind, field)| (kind, field.to_owned())));
}

#[test]
fn upgrade_accepts_transition_rule_only_for_new_enum_member() {
    let build_phase = |members: &[&str], rule: &str| {
        let rules = json!([{"rule": rule}]);
        json!({"type": "string", "enum": members, "x-kubernetes-validations": rules})
    };
    let compare_rule =
        |rule| compare_specs(build_phase(&["A", "B"], "true"), build_phase(&["A", "B", "C"], rule));
    assert!(!compare_rule("oldSelf == 'C' ? self != 'A' : true").fails());
    assert_eq!(compare_rule("oldSelf == 'B' ? self != 'A' : true")[0].kind, ChangeKind::Refused);
}

#[test]
fn upgrade_reports_max_length_on_url_as_refused() {
    let old = json!({"type": "string", "x-kubernetes-validations": [{"rule": "isURL(self)"}]});
    let changes = compare_specs(old.clone(), support::set_field(old, "maxLength", json!(300)));
    assert_eq!(list_failing_names(&changes), ["refused:v1:spec"]);
}

#[test]
fn upgrade_finds_update_of_object_that_new_crd_cannot_create() {
    let old = build_object_schema(json!({"count": {"type": "integer"}}), &[]);
    let mut new = old.clone();
    new["properties"]["count"]["x-kubernetes-validations"] = json!([{"rule": "self >= oldSelf"}]);
    new["x-kubernetes-validations"] =
        json!([{"rule": "oldSelf.hasValue() || !has(self.count)", "optionalOldSelf": true}]);
    let change = &compare_specs(old, new)[1];
    let [previous, updated] = [&change.previous, &change.example]
        .map(|object| &object.as_ref().unwrap()["spec"]["count"]);
    assert!(change.kind == ChangeKind::Refused && updated.as_i64() < previous.as_i64(), "{change}");
}

#[test]
fn upgrade_reports_changed_default_if_old_default_is_now_rejected() {
    let build_spec = |members: &[&str], rules| {
        let mode = json!({"type": "string", "enum": members, "default": members[0]});
        build_object_schema(json!({"mode": mode, "steps": {"type": "integer"}}), rules)
    };
    let changes = compare_specs(
        build_spec(&["A", "B"], &[]),
        build_spec(&["B"], &["self.mode == 'B' && has(self.steps)"]),
    );
    assert!(list_failing_names(&changes).contains(&"default:v1:spec.mode".into()), "{changes:#}");
}
