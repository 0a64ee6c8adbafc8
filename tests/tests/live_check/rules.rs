//! Compares the checker and the server on the compilation, cost and evaluation of CEL rules.

use crate::comparison::{ComparisonCounts, get_case_count, get_server_release};
use crate::objects::{SchemaBatch, merge_random_subtrees};
use serde_json::{Value, json};
use structural_schema_check::{Reason, Release};
use structural_schema_tests::cel_generator::{
    ExpressionGenerator, generate_self_schema, generate_self_value,
};
use structural_schema_tests::cluster::{Cluster, build_crd_with_spec};
use structural_schema_tests::rng::SeededRng;

const MAX_RULE_COST: u64 = 10_000_000;
const VALUES_PER_RULE: usize = 4;

fn generate_rule(rng: &mut SeededRng) -> Value {
    let type_error_percent = rng.choose_item(&[0, 0, 10]);
    let mut source = ExpressionGenerator::generate_expression(rng, "bool", type_error_percent);
    if rng.next_bool_percent(10) {
        source = rng.mutate_string(&source, "asu01._-!?:'\"()[]{},`\\ ");
    }
    let mut rule = json!({"rule": source});
    if rng.next_bool_percent(15) {
        rule["messageExpression"] =
            json!(ExpressionGenerator::generate_expression(rng, "str", type_error_percent));
    }
    if rng.next_bool_percent(3) {
        rule["optionalOldSelf"] = json!(true);
    }
    rule
}

/// Wraps `node` in two maps. `maxProperties` of the first is the largest for which the estimated
/// cost is within `MAX_RULE_COST`. That of the second is the same or larger by 1.
fn wrap_at_cost_limit(rng: &mut SeededRng, release: Release, node: &Value) -> Option<Value> {
    let cost = release.rule_costs(&build_crd_with_spec(node)).ok()?[0].cost;
    let max_size = MAX_RULE_COST.checked_div(cost).filter(|max_size| *max_size > 0)?;
    let build_map_schema =
        |size| json!({"type": "object", "maxProperties": size, "additionalProperties": node});
    Some(json!({
        "type": "object",
        "properties": {
            "within": build_map_schema(max_size),
            "maybe": build_map_schema(max_size + u64::from(rng.next_bool_percent(50))),
        },
    }))
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn checker_matches_server_compilation_and_cost_of_random_rules() {
    let (cluster, mut rng, mut counts) =
        (Cluster::get_shared_instance(), SeededRng::from_env(), ComparisonCounts::default());
    let release = get_server_release(&cluster);
    for _ in 0..get_case_count(500) {
        let mut node = generate_self_schema(&mut rng, 85);
        let rule = generate_rule(&mut rng);
        node["x-kubernetes-validations"] = json!([rule]);
        let spec = match rng.next_index(10) {
            0 => json!({"type": "array", "items": node}),
            _ => wrap_at_cost_limit(&mut rng, release, &node).unwrap_or(node),
        };
        let crd = build_crd_with_spec(&spec);
        let case = format_args!("{rule}\n  in: {spec}");
        counts.compare_verdicts(
            &case,
            &cluster.dry_run_crd(&crd),
            release.crd(&crd).as_ref().err(),
        );
    }
    counts.assert_agreement("rules");
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn checker_matches_server_evaluation_of_random_rules() {
    let (cluster, mut rng, mut counts) =
        (Cluster::get_shared_instance(), SeededRng::from_env(), ComparisonCounts::default());
    let batches =
        SchemaBatch::install_batches(&cluster, get_case_count(800) / VALUES_PER_RULE, || {
            // `reason` distinguishes a false rule from an evaluation error, and `messageExpression`
            // exposes a computed value.
            let mut rule = json!({
                "rule": ExpressionGenerator::generate_expression(&mut rng, "bool", 0),
                "reason": "FieldValueForbidden", "message": "none",
            });
            if rng.next_bool_percent(40) {
                let type_ = rng.choose_item(&["str", "str", "int"]);
                rule["rule"] = json!("false");
                rule["messageExpression"] = json!(format!(
                    "string({})",
                    ExpressionGenerator::generate_expression(&mut rng, type_, 0)
                ));
            }
            let mut node = generate_self_schema(&mut rng, 100);
            node["x-kubernetes-validations"] = json!([rule]);
            node
        });
    for batch in batches {
        batch.wait_until_served();
        for (index, schema) in batch.schemas.iter().enumerate() {
            let rule = &schema["x-kubernetes-validations"][0];
            for _ in 0..VALUES_PER_RULE {
                let (new, other) = (generate_self_value(&mut rng), generate_self_value(&mut rng));
                let old = rule["rule"]
                    .as_str()
                    .unwrap()
                    .contains("oldSelf")
                    .then(|| merge_random_subtrees(&mut rng, &new, &other));
                let (response, violations) =
                    batch.compare_value(index, &new, old.as_ref(), &mut counts);
                let server_message = response.body["details"]["causes"][0]["message"]
                    .as_str()
                    .and_then(|text| text.strip_prefix("Forbidden: "));
                // Compares only the first line, because the checker may append a note about later
                // releases.
                if let Some((server_message, violations)) = server_message.zip(violations)
                    && violations[0].reason == Reason::Forbidden
                    && violations[0].message.lines().next() != Some(server_message)
                {
                    counts.record_disagreement(
                        &format_args!("{rule} on {new}"),
                        format_args!("  server: {server_message}\n  checker: {violations}"),
                    );
                }
            }
        }
    }
    counts.assert_agreement("evaluations");
}
