//! Tests that the compile-time check of a CEL rule agrees with the checker.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use structural_schema::__private::find_rule_error;
use structural_schema::schema::{AdditionalProperties, Type};
use structural_schema::{Schema, StructuralSchema, schema_for};
use structural_schema_check::Release;
use structural_schema_tests::cluster::build_crd_with_spec;
use structural_schema_tests::rng::SeededRng;
use structural_schema_types::cel::escape_field_name;

const RULE_COUNT: usize = 400;

#[derive(StructuralSchema)]
#[serde(rename_all = "camelCase")]
struct Spec {
    max_surge: IntOrString,
    #[serde(rename = "x-forwarded")]
    forwarded: bool,
    namespace: Option<String>,
    #[structural(max_items = 4)]
    routes: Vec<Route>,
    #[structural(max_properties = 4)]
    named_routes: BTreeMap<String, Route>,
    by_mode: BTreeMap<Mode, Route>,
    #[structural(max_items = 4)]
    conditions: Vec<Condition>,
    #[serde(flatten)]
    storage: Storage,
    #[serde(flatten)]
    extra: Option<Extra>,
    action: Action,
    #[structural(embedded_resource)]
    manifest: Value,
    settings: BTreeMap<String, Value>,
}

#[derive(StructuralSchema)]
struct Route {
    #[serde(rename = "type")]
    route_mode: Mode,
    #[structural(max_items = 4)]
    fallbacks: Vec<Mode>,
    #[serde(alias = "extra")]
    details: Option<Extra>,
}

#[derive(StructuralSchema)]
struct Extra {
    weight: u8,
}

#[derive(StructuralSchema)]
enum Mode {
    Fast,
    #[serde(alias = "Careful")]
    Safe,
}

#[derive(StructuralSchema)]
#[serde(tag = "backend")]
enum Storage {
    Bucket { region: String, target: Extra },
    Disk { size: u32, target: Route },
}

#[derive(StructuralSchema)]
#[serde(tag = "verb", content = "arguments")]
enum Action {
    Wait,
    Scale(Extra),
    Reroute(Route),
}

fn find_error(rule: &str) -> Option<String> {
    find_rule_error(Spec::SHAPE, rule.to_owned().leak())
}

/// Whether `rule` compiles, at any cost. The newest release accepts the most syntax.
fn is_accepted_by_checker(schema: &Schema, rule: &str) -> bool {
    let mut schema = json!(schema);
    schema["x-kubernetes-validations"] = json!([{"rule": rule, "message": "a"}]);
    Release::NEWEST.rule_costs(&build_crd_with_spec(&schema)).is_ok()
}

/// Generates a valid rule that reads a value nested in `path`, whose schema is `node`. Each
/// selected field is between `<` and `>`.
fn generate_rule(rng: &mut SeededRng, node: &Schema, path: &str) -> String {
    let values = match &node.additional_properties {
        Some(AdditionalProperties::Schema(values)) => Some(&**values),
        _ => None,
    };
    if let Some(element) = node.items.as_deref().or(values) {
        let variable = rng.choose_item(&["x", "item", "self", "weight"]);
        let key = if node.type_ == Some(Type::Array) { "0" } else { "'a'" };
        let body = generate_rule(rng, element, variable);
        return match rng.next_index(if node.items.is_some() { 5 } else { 2 }) {
            0 => generate_rule(rng, element, &format!("{path}[{key}]")),
            1 => format!("{path}.all(key, {variable}, {body})"),
            2 => format!("{path}.exists({variable}, {body})"),
            3 => format!("{path}.filter(y, true).all( {variable} , {body})"),
            _ => format!("size({path}.map({variable}, {body})) == 1"),
        };
    }
    let Some((name, child)) =
        node.properties.iter().nth(rng.next_index(node.properties.len().max(1)))
    else {
        return format!("type({path}) != int");
    };
    let field = format!("<{}>", escape_field_name(name));
    match rng.next_index(5) {
        0 => format!(
            "!has({path}.{field}) || {}",
            generate_rule(rng, child, &format!("{path}.{field}"))
        ),
        1 => format!("{path}.?{field}.optMap(v, {}).orValue(true)", generate_rule(rng, child, "v")),
        2 => format!(
            "'.a(' != r'\\' && // .b)\n{}",
            generate_rule(rng, child, &format!("{path} . {field}"))
        ),
        _ => generate_rule(rng, child, &format!("{path}.{field}")),
    }
}

fn generate_rules(rng: &mut SeededRng, schema: &Schema) -> Vec<String> {
    let mut generate = |_| {
        let variable = rng.choose_item(&["self", "oldSelf"]);
        generate_rule(rng, schema, variable)
    };
    (0..RULE_COUNT).map(&mut generate).collect()
}

#[test]
fn rule_check_passes_every_rule_that_checker_accepts() {
    let (mut rng, schema) = (SeededRng::from_env(), schema_for::<Spec>());
    let mut rejected_count = 0;
    for rule in generate_rules(&mut rng, &schema) {
        let rule = rule.replace(['<', '>'], "");
        assert_eq!(find_error(&rule), None, "{rule}");
        let mutant = rng.mutate_string(&rule, "ax.?,()[]'\"\\ /_");
        if let Some(error) = find_error(&mutant) {
            assert!(!is_accepted_by_checker(&schema, &mutant), "{mutant}: {error}");
            rejected_count += 1;
        }
    }
    assert!(rejected_count > RULE_COUNT / 4, "{rejected_count}");
}

#[test]
fn rule_check_finds_typo_in_each_selected_field() {
    let (mut rng, schema) = (SeededRng::from_env(), schema_for::<Spec>());
    for (index, rule) in generate_rules(&mut rng, &schema).into_iter().enumerate() {
        let original = rule.replace(['<', '>'], "");
        assert!(index % 10 != 0 || is_accepted_by_checker(&schema, &original), "{original}");
        for (end, _) in rule.match_indices('>') {
            let misspelled = format!("{}q{}", &rule[..end], &rule[end..]).replace(['<', '>'], "");
            assert!(find_error(&misspelled).is_some(), "{misspelled}");
        }
    }
}

#[test]
fn rule_check_accepts_dynamic_values_and_resource_fields() {
    let schema = schema_for::<Spec>();
    for rule in [
        "self.maxSurge.anything == 1",
        "dyn(self).anything == 1",
        "self.?action.orValue(dyn(1)).anything == 1",
        "self.namespace == self.__namespace__",
        "self.manifest.metadata.name == self.manifest.kind",
        "self.namedRoutes.anything.type == 'Careful'",
        "self.namedRoutes.filter(key, true).all(key, key == 'anything')",
        "self.routes[0].?type.orValue('') == ''",
        "self.routes[0].type + 'er' == 'Faster' || 'Fas' + 't' == self.routes[0].type",
        "self.routes[0].type in ['Fas'].map(name, name + 't')",
        "self.routes[0].type == 'fast'.upperAscii() || self.routes[0].type == '\\x46ast'",
        "self.backend == 'Disk' && self.action.verb in ['Wait', 'Scale']",
        "'''a ' (\n''' != \"\"",
    ] {
        assert_eq!(find_error(rule), None, "{rule}");
        assert!(is_accepted_by_checker(&schema, rule), "{rule}");
    }
}

#[test]
fn rule_check_rejects_comparison_with_unknown_enum_value() {
    for rule in [
        "self.routes[0].type == 'Slow'",
        "true && \"Slow\" != oldSelf.routes[0].type ? true : false",
        "self.routes.all(route, route.fallbacks.exists(mode, mode in ['Fast', 'Slow']))",
        "'Slow' in self.routes[0].fallbacks",
        "self.backend == 'Slow'",
        "self.action.verb != 'Slow'",
    ] {
        assert!(find_error(rule).is_some_and(|error| error.contains("with `'Slow'`")), "{rule}");
    }
}
