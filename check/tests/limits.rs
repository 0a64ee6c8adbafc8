//! Tests that malformed and very large input is handled quickly, on a test thread's small stack.

mod support;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use std::time::{Duration, Instant};
use structural_schema_check::{self as check, Checker, Reason};
use support::{build_crd_with_spec, build_object, build_single_cause, list_causes, set_field};

/// Applies `wrap` to `innermost` `levels` times. `json!` would clone the inner value recursively.
fn nest_value(levels: usize, innermost: Value, wrap: impl Fn(Value) -> Value) -> Value {
    (0..levels).fold(innermost, |inner, _| wrap(inner))
}

fn build_crd_with_rule(node: Value, rule: &str) -> Value {
    build_crd_with_spec(set_field(node, "x-kubernetes-validations", json!([{"rule": rule}])))
}

#[test]
fn object_does_not_overflow_stack_at_maximum_depth() {
    let leaf = json!({"type": "integer", "x-kubernetes-validations": [{"rule": "self > 0"}]});
    let objects = nest_value(490, leaf.clone(), |inner| {
        set_field(json!({"type": "object"}), "properties", set_field(json!({}), "a", inner))
    });
    let checker = Checker::new(&build_crd_with_spec(objects)).unwrap();
    let object =
        |leaf| build_object(nest_value(490, json!(leaf), |inner| set_field(json!({}), "a", inner)));
    checker.object(&object(1), Some(&object(2))).unwrap();
    assert_eq!(
        list_causes(checker.object(&object(0), None)),
        build_single_cause(&format!("spec{}", ".a".repeat(490)), Reason::Invalid)
    );

    let lists = nest_value(985, leaf, |inner| {
        set_field(json!({"type": "array", "maxItems": 1}), "items", inner)
    });
    let object = build_object(nest_value(985, json!(1), |inner| Value::Array(vec![inner])));
    check::object(&build_crd_with_rule(lists, "self == oldSelf"), &object, Some(&object)).unwrap();
}

/// Runs [`object_succeeds_on_many_concurrent_threads`] in a process with 1 GiB of address space.
#[test]
#[cfg(target_os = "linux")]
fn object_allocates_stack_in_proportion_to_input() {
    let mut shell = std::process::Command::new("sh");
    shell.args([
        "-c",
        "ulimit -v 1048576 && exec \"$0\" --exact object_succeeds_on_many_concurrent_threads",
    ]);
    // glibc would reserve 64 MiB of heap for each thread.
    let output =
        shell.arg(std::env::current_exe().unwrap()).env("MALLOC_ARENA_MAX", "1").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"), "{output:?}");
}

#[test]
fn object_succeeds_on_many_concurrent_threads() {
    const THREAD_COUNT: usize = 32;
    let crd = build_crd_with_rule(
        json!({"type": "string", "pattern": "^(a|b)+$"}),
        "size(self) < 9 && !self.startsWith('b')",
    );
    let start = std::sync::Barrier::new(THREAD_COUNT);
    std::thread::scope(|scope| {
        for _ in 0..THREAD_COUNT {
            scope.spawn(|| {
                start.wait();
                (0..10).for_each(|_| {
                    assert_eq!(
                        check::object(&crd, &build_object(json!("ab")), None).unwrap()["spec"],
                        "ab"
                    )
                });
            });
        }
    });
}

#[test]
fn crd_and_object_reject_input_above_depth_limit() {
    let deep = nest_value(1_000_000, json!(1), |inner| Value::Array(vec![inner]));
    assert_eq!(list_causes(check::crd(&deep)), build_single_cause("", Reason::BadRequest));
    assert_eq!(
        list_causes(check::object(&build_crd_with_spec(json!({"type": "string"})), &deep, None)),
        build_single_cause("", Reason::BadRequest)
    );
    std::mem::forget(deep);
}

#[test]
fn object_validates_nested_junctors_in_polynomial_time() {
    let failing = nest_value(200, json!({"maximum": 0}), |inner| {
        set_field(json!({}), "anyOf", Value::Array(vec![inner]))
    });
    let causes = list_causes(check::object(
        &build_crd_with_spec(set_field(failing, "type", json!("integer"))),
        &build_object(json!(1)),
        None,
    ));
    assert_eq!(causes.len(), 201);
}

#[test]
fn object_runs_deeply_nested_rules_and_patterns() {
    let nested = |start: &str, end: &str, levels| {
        format!("{}self{} == 1", start.repeat(levels), end.repeat(levels))
    };
    for rule in [
        nested("dyn(", ")", 240),
        nested("", " * 1", 240),
        nested("[1].map(x, ", ")[0]", 60),
        nested("{1: ", "}[1]", 100),
    ] {
        check::object(
            &build_crd_with_rule(json!({"type": "integer"}), &rule),
            &build_object(json!(1)),
            None,
        )
        .unwrap();
    }
    let pattern = format!("^{}a{}$", "(b|".repeat(450), ")".repeat(450));
    check::object(
        &build_crd_with_spec(json!({"type": "string", "pattern": pattern})),
        &build_object(json!("a")),
        None,
    )
    .unwrap();
}

#[test]
fn crd_rejects_rules_and_patterns_above_depth_limit() {
    let rules = ["(", "[", "!(", "dyn(", "{1:", "true?true:", "1+", "self[", "[1].all(x,"]
        .map(|start| start.repeat(9000) + "1");
    for rule in rules.iter().chain([&format!("self{}", ".a".repeat(40_000)), &"1".repeat(100_001)])
    {
        let causes =
            list_causes(check::crd(&build_crd_with_rule(json!({"type": "integer"}), rule)));
        assert_eq!(
            causes,
            build_single_cause("~.x-kubernetes-validations[0].rule", Reason::Invalid),
            "{}",
            &rule[..20]
        );
    }
    let pattern = "(".repeat(100_000) + &")".repeat(100_000);
    assert_eq!(
        list_causes(check::crd(&build_crd_with_spec(
            json!({"type": "string", "pattern": pattern})
        ))),
        build_single_cause("~.pattern", Reason::Invalid)
    );
}

#[test]
fn crd_size_violation_names_largest_fields() {
    let described = |bytes| json!({"type": "string", "description": "a".repeat(bytes)});
    let crd = |bytes| {
        build_crd_with_spec(json!({
            "type": "object", "properties": {"big": described(bytes), "small": described(9)},
        }))
    };
    check::crd(&crd(1_569_000)).unwrap();
    let violations = check::crd(&crd(1_580_000)).unwrap_err();
    assert_eq!(violations[0].reason, Reason::TooLarge);
    assert!(
        violations[0].message.ends_with("properties.spec.properties.big.description"),
        "{violations}"
    );
    let escaped =
        build_crd_with_spec(json!({"type": "string", "description": "<".repeat(270_000)}));
    assert_eq!(list_causes(check::crd(&escaped)), build_single_cause("", Reason::TooLarge));
    assert_eq!(list_causes(check::crd(&crd(3 << 20))), build_single_cause("", Reason::TooLarge));
}

#[test]
fn object_rejects_exponentially_growing_defaults() {
    let doubling = nest_value(40, json!({"type": "object"}), |inner| {
        let list = set_field(json!({"type": "array", "default": [{}, {}]}), "items", inner);
        set_field(json!({"type": "object"}), "properties", set_field(json!({}), "a", list))
    });
    assert_eq!(
        list_causes(check::object(&build_crd_with_spec(doubling), &build_object(json!({})), None)),
        build_single_cause("", Reason::TooLarge)
    );
}

#[test]
fn object_truncates_violations_under_long_key() {
    let crd = build_crd_with_spec(json!({
        "type": "object",
        "additionalProperties": {"type": "array", "items": {"type": "string"}},
    }));
    let violations =
        check::object(&crd, &build_object(json!({"k".repeat(1 << 20): vec![0; 100_000]})), None)
            .unwrap_err();
    assert_eq!(
        violations.last().unwrap().message,
        format!("{} more violations are omitted", 100_001 - violations.len())
    );
}

#[test]
fn object_stops_rules_at_work_limit() {
    let text = build_object(json!("a".repeat(100_000)));
    let doubled = format!("size([[self]]{}) > 0", ".map(x, x + x)".repeat(60));
    for rule in ["size(self.replace('', self)) > 0", &doubled] {
        let violations =
            check::object(&build_crd_with_rule(json!({"type": "string"}), rule), &text, None)
                .unwrap_err();
        assert!(violations[0].message.contains("exceeded the checker's limit"), "{violations}");
    }
}

#[test]
fn object_validates_lists_in_linear_time() {
    let item = json!({
        "type": "object",
        "required": ["k"],
        "properties": {"k": {"type": "integer"}, "v": {"type": "integer", "default": 1}},
    });
    let checker = Checker::new(&build_crd_with_spec(json!({"type": "object", "properties": {
        "set": {"type": "array", "x-kubernetes-list-type": "set", "items": {"type": "integer"}},
        "map": {
            "type": "array",
            "x-kubernetes-list-type": "map",
            "x-kubernetes-list-map-keys": ["k"],
            "items": item,
            "x-kubernetes-validations": [{"rule": "self == oldSelf"}],
        },
    }})))
    .unwrap();
    let time = |count: usize| -> Duration {
        let map: Value = (0..count).map(|key| json!({"k": key})).collect();
        let object = build_object(json!({"set": Value::from_iter(0..count), "map": map}));
        let measure_once = |_| {
            let start = Instant::now();
            checker.object(&object, Some(&object)).unwrap();
            start.elapsed()
        };
        (0..2).map(measure_once).min().unwrap()
    };
    // `large / small` is about 20 in linear time, and 400 in quadratic time.
    let (small, large) = (time(2_000), time(40_000));
    assert!(large < small * 100, "{small:?} and then {large:?}");
}

/// Replaces a random subtree of `value` with a random subtree of `source`, or corrupts a string.
fn mutate_value(rng: &mut StdRng, value: &mut Value, source: &Value) {
    let mut children: Vec<_> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    if !children.is_empty() && rng.random_bool(0.9) {
        let index = rng.random_range(0..children.len());
        return mutate_value(rng, children[index], source);
    }
    let mut subtree = source;
    while rng.random_bool(0.85) {
        let inner: Vec<_> = subtree
            .as_array()
            .into_iter()
            .flatten()
            .chain(subtree.as_object().into_iter().flat_map(|fields| fields.values()))
            .collect();
        subtree = inner.choose(rng).copied().unwrap_or(subtree);
    }
    match value {
        Value::String(text) if rng.random_bool(0.7) => {
            let offset = text.floor_char_boundary(rng.random_range(0..=text.len()));
            text.insert_str(
                offset,
                ["é", "\\", "'", "(", "]", "%", "-", ".", "9999999999999999999", "\0", "?"]
                    .choose(rng)
                    .unwrap(),
            );
        }
        _ if rng.random_bool(0.3) => {
            *value = [json!(null), json!(i64::MIN), json!(u64::MAX), json!(-1e308), json!([])]
                .choose(rng)
                .unwrap()
                .clone()
        }
        _ => *value = subtree.clone(),
    }
}

#[test]
fn crd_and_object_do_not_panic_on_mutated_json() {
    let lines = ["schemas", "values", "edge_values"]
        .map(|name| std::fs::read_to_string(format!("tests/verdicts/{name}.jsonl")).unwrap());
    let cases: Vec<Value> = lines
        .iter()
        .flat_map(|text| text.lines())
        .filter(|line| line.len() < 1000)
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let iteration_count = std::env::var("CHECK_CASES").map_or(5000, |count| count.parse().unwrap());
    let (mut rng, mut accepted) = (StdRng::seed_from_u64(1), 0);
    for _ in 0..iteration_count {
        let (case, source) = (cases.choose(&mut rng).unwrap(), cases.choose(&mut rng).unwrap());
        let (mut root, mut object) =
            (case["schema"].clone(), build_object(case["value"]["spec"].clone()));
        let mut old = object.clone();
        for _ in 0..rng.random_range(1..4) {
            let index = rng.random_range(0..3);
            mutate_value(&mut rng, [&mut root, &mut object, &mut old][index], source);
        }
        let _ = (check::schema(&root), check::cluster_api::variables([("a", &root)]));
        let mut crd = support::build_crd_with_root(root);
        if rng.random_bool(0.1) {
            mutate_value(&mut rng, &mut crd, source);
        }
        let _ =
            (check::lints(&crd), check::rule_costs(&crd), check::object(&crd, &object, Some(&old)));
        match check::object(&crd, &object, None) {
            Ok(stored) => {
                accepted += 1;
                assert_eq!(check::crd(&crd), Ok(()));
                assert_eq!(
                    Checker::new(&crd).unwrap().pruned_fields(&stored),
                    Ok(Vec::new()),
                    "{crd} stored {stored}"
                );
            }
            Err(violations) => {
                assert!(violations.iter().all(|violation| !violation.message.is_empty()))
            }
        }
    }
    assert!(accepted > iteration_count / 20, "only {accepted} objects were accepted");
}
