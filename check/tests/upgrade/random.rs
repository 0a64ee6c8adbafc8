//! Mutates random schemas, and verifies the result of `upgrade` with independently generated
//! objects.
//!
//! Set `UPGRADE_SEEDS=20000` to test more mutations.

use super::support::build_object;
use super::*;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Map, json};
use structural_schema_check::{ChangeKind, Checker};

const FIELD_NAMES: [&str; 3] = ["a", "b", "c"];
const SAMPLE_STRINGS: [&str; 10] =
    ["", "a", "b", "ab", "ba", "abc", "1", "é", "10.0.0.1", "2020-01-01"];
const OBJECTS_PER_MUTATION: usize = 120;

struct SchemaGenerator(StdRng);

impl SchemaGenerator {
    fn choose_item<T: Clone>(&mut self, choices: &[T]) -> T {
        choices.choose(&mut self.0).unwrap().clone()
    }

    fn sample_probability(&mut self, percent: u32) -> bool {
        self.0.random_ratio(percent, 100)
    }

    fn generate_schema(&mut self, depth: usize) -> Value {
        let mut schema = match self.0.random_range(if depth == 2 {
            7..12
        } else if depth == 0 {
            0..7
        } else {
            0..13
        }) {
            0..=1 => json!({"type": "string"}),
            2..=3 => json!({"type": "integer"}),
            4 => json!({"type": self.choose_item(&["number", "boolean"])}),
            5 => json!({"x-kubernetes-int-or-string": true}),
            6 => json!({"x-kubernetes-preserve-unknown-fields": true}),
            7 => json!({"type": "array", "maxItems": 3, "items": self.generate_schema(depth - 1)}),
            8 => {
                json!({
                    "type": "object",
                    "maxProperties": 3,
                    "additionalProperties": self.generate_schema(depth - 1),
                })
            }
            _ => {
                json!({
                    "type": "object",
                    "properties": Map::from_iter(FIELD_NAMES.map(|name| {
                        (name.into(), self.generate_schema(depth - 1))
                    })),
                })
            }
        };
        while self.sample_probability(45) {
            let (keyword, value) = self.generate_keyword(&schema, false);
            schema[keyword] = value;
        }
        schema
    }

    /// Generates a keyword that applies to the type of `node`, for a branch of it if `in_branch`.
    fn generate_keyword(&mut self, node: &Value, in_branch: bool) -> (&'static str, Value) {
        let (size, number) = (
            json!(self.0.random_range(0..4)),
            self.choose_item(&[json!(-1), json!(0), json!(1), json!(2), json!(3), json!(1.5)]),
        );
        let type_ = node["type"]
            .as_str()
            .unwrap_or_else(|| self.choose_item(&["string", "integer", "object"]));
        match self.0.random_range(0..if in_branch { 6 } else { 11 }) {
            0 => match self.choose_item(&["anyOf", "oneOf", "allOf", "not"]) {
                "not" => ("not", self.generate_branch(node)),
                junctor => {
                    (junctor, json!([self.generate_branch(node), self.generate_branch(node)]))
                }
            },
            6 => ("nullable", json!(true)),
            7 => ("default", self.generate_value(node)),
            8 | 9 => {
                ("x-kubernetes-validations", json!([{"rule": self.generate_rule(node, "self", 2)}]))
            }
            10 if type_ == "array" => ("x-kubernetes-list-type", json!("set")),
            10 if type_ == "object" => ("x-kubernetes-preserve-unknown-fields", json!(true)),
            _ => match (type_, self.0.random_range(0..6)) {
                ("string" | "integer" | "number" | "boolean", 0) | ("boolean", _) => {
                    ("enum", json!([self.generate_value(node), self.generate_value(node)]))
                }
                ("string", 1) => ("format", json!(self.choose_item(&["ipv4", "date", "hostname"]))),
                ("string", 2 | 3) => (
                    "pattern",
                    json!(self.choose_item(&[
                        "^a", "b$", "^[ab]*$", "^[a-z]+$", "^(a|ab)$", "[^a]", "^.?$"
                    ])),
                ),
                ("string", _) => (self.choose_item(&["minLength", "maxLength"]), size),
                ("integer" | "number", 1) => ("multipleOf", json!(self.0.random_range(1..5))),
                ("integer" | "number", 2) => {
                    (self.choose_item(&["exclusiveMinimum", "exclusiveMaximum"]), json!(true))
                }
                ("integer" | "number", _) => (self.choose_item(&["minimum", "maximum"]), number),
                ("array", 0 | 1) if in_branch => ("items", self.generate_branch(&node["items"])),
                ("array", _) => (self.choose_item(&["minItems", "maxItems"]), size),
                (_, 0) => (self.choose_item(&["minProperties", "maxProperties"]), size),
                (_, 1..=3) if in_branch && node["properties"]["a"].is_object() => {
                    ("properties", json!({"a": self.generate_branch(&node["properties"]["a"])}))
                }
                _ => ("required", json!([self.choose_item(&FIELD_NAMES)])),
            },
        }
    }

    fn generate_branch(&mut self, node: &Value) -> Value {
        let count = self.0.random_range(1..3);
        (0..count).map(|_| self.generate_keyword(node, true)).collect()
    }

    fn generate_rule(&mut self, node: &Value, subject: &str, depth: usize) -> String {
        let (name, number, text) = (
            self.choose_item(&FIELD_NAMES),
            self.0.random_range(0..3),
            self.choose_item(&SAMPLE_STRINGS),
        );
        let order = self.choose_item(&["<", "<=", "==", "!=", ">", ">="]);
        let old = subject.replace("self", "oldSelf");
        let (field, variable) = (&node["properties"][name], format!("x{depth}"));
        match (node["type"].as_str().unwrap_or_default(), self.0.random_range(0..10)) {
            (_, 0 | 1) if depth > 0 => {
                let (left, right) = (
                    self.generate_rule(node, subject, depth - 1),
                    self.generate_rule(node, subject, depth - 1),
                );
                format!(
                    "({left}) {} {}({right})",
                    self.choose_item(&["&&", "||", "||", "=="]),
                    self.choose_item(&["", "!"])
                )
            }
            (_, 2) if old != subject => format!("{subject} == {old}"),
            ("integer", 3) if old != subject => format!("{subject} {order} {old}"),
            ("integer", 4) => format!("{subject} * {subject} {order} {number}"),
            ("integer", _) => format!("{subject} {order} {number}"),
            ("number", _) => format!("{subject} {order} {number}.5"),
            ("boolean", _) => subject.into(),
            ("string", 3..=5) => {
                format!(
                    "{subject}.{}('{text}')",
                    self.choose_item(&["startsWith", "endsWith", "contains"])
                )
            }
            ("string", 8) if old != subject => format!("{old} != '{text}'"),
            ("string", 6 | 7) => format!("{subject} {order} '{text}'"),
            ("array", 3 | 4) => {
                format!(
                    "{subject}.all(p, {subject}.exists_one(q, {}))",
                    self.generate_duplicate_predicate(&node["items"])
                )
            }
            ("array", 5..=8) => format!(
                "{subject}.{}({variable}, {})",
                self.choose_item(&["all", "exists", "exists_one"]),
                self.generate_rule(&node["items"], &variable, 0)
            ),
            ("object", 3) if field.is_object() => format!("{subject}.a {order} {subject}.b"),
            ("object", 4) if field.is_object() => {
                format!("!has({old}.{name}) || has({subject}.{name})")
            }
            ("object", 5 | 6) if field.is_object() => {
                format!("{}has({subject}.{name})", self.choose_item(&["", "!"]))
            }
            ("object", 7) if field["type"] == "string" => {
                let fallback = self.choose_item(&SAMPLE_STRINGS);
                let value = format!("(has({subject}.{name}) ? {subject}.{name} : '{fallback}')");
                self.choose_item(&[
                    format!("{value}.startsWith('{text}')"),
                    format!("{value}.size() {order} {number}"),
                    format!("[{subject}.{name}, {value}] in [['a', '{text}'], ['b', 'b']]"),
                ])
            }
            ("object", _) if field.is_object() => {
                let guard = if self.sample_probability(70) {
                    format!("!has({subject}.{name}) || ")
                } else {
                    String::new()
                };
                guard
                    + &self.generate_rule(
                        field,
                        &format!("{subject}.{name}"),
                        depth.saturating_sub(1),
                    )
            }
            ("object", 3..=5) => format!("{subject}.all(k, k {order} '{text}')"),
            ("object", 6) => format!("'{name}' in {subject}"),
            ("", 3..=5) => format!("type({subject}) == {}", self.choose_item(&["int", "string"])),
            ("", 6) => format!("{subject}.startsWith('{text}')"),
            ("", _) => format!("{subject} {order} {number}"),
            _ => format!("size({subject}) {order} {number}"),
        }
    }

    /// Generates a CEL predicate that tests whether the items `p` and `q` are duplicates.
    fn generate_duplicate_predicate(&mut self, items: &Value) -> String {
        let generate_key_comparison = |generator: &mut SchemaGenerator| {
            let forms = [
                "p.k == q.k",
                "has(p.k) == has(q.k) && (!has(p.k) || p.k == q.k)",
                "has(p.k) && has(q.k) && p.k == q.k",
            ];
            generator.choose_item(&forms).replace('k', generator.choose_item(&FIELD_NAMES))
        };
        match items["properties"].is_object() {
            true => {
                format!(
                    "({}) {} ({})",
                    generate_key_comparison(self),
                    self.choose_item(&["&&", "&&", "||"]),
                    generate_key_comparison(self)
                )
            }
            false => "p == q".into(),
        }
    }

    /// Applies one random mutation to one node of `schema`.
    fn mutate_schema(&mut self, schema: &mut Value, depth: usize) {
        let child = [
            format!("/properties/{}", self.choose_item(&FIELD_NAMES)),
            "/items".into(),
            "/additionalProperties".into(),
        ];
        if let Some(child) = child
            .iter()
            .find(|child| schema.pointer(child).is_some())
            .filter(|_| self.sample_probability(55))
        {
            return self.mutate_schema(schema.pointer_mut(child).unwrap(), depth.saturating_sub(1));
        }
        let keywords: Vec<_> =
            schema.as_object().unwrap().keys().filter(|key| *key != "type").cloned().collect();
        let name = self.choose_item(&FIELD_NAMES);
        match (
            self.0.random_range(0..10),
            schema.get_mut("properties").and_then(Value::as_object_mut),
        ) {
            (0, Some(fields)) => drop(fields.remove(name)),
            (1, Some(fields)) => drop(fields.insert(name.into(), self.generate_schema(0))),
            (2, _) => *schema = self.generate_schema(depth),
            (3 | 4, _) if !keywords.is_empty() => {
                drop(schema.as_object_mut().unwrap().remove(&self.choose_item(&keywords)))
            }
            _ => {
                let (keyword, value) = self.generate_keyword(schema, false);
                schema[keyword] = value;
            }
        }
    }

    /// Generates a value with the type of `schema`. It may violate other keywords.
    fn generate_value(&mut self, schema: &Value) -> Value {
        let any = ["string", "integer", "number", "boolean", "object", "array"];
        let count = self.0.random_range(0..4);
        match schema["type"]
            .as_str()
            .unwrap_or_else(|| self.choose_item(&any[..if schema.is_null() { 5 } else { 6 }]))
        {
            "string" => json!(self.choose_item(&SAMPLE_STRINGS)),
            "number" if self.sample_probability(50) => {
                json!(f64::from(self.0.random_range(-2..4)) + 0.5)
            }
            "integer" | "number" => json!(self.0.random_range(-2..7)),
            "boolean" => json!(self.sample_probability(50)),
            "array" => (0..count).map(|_| self.generate_member(&schema["items"])).collect(),
            _ => {
                let names: Vec<_> = FIELD_NAMES
                    .into_iter()
                    .filter(|_| self.sample_probability(if schema.is_null() { 20 } else { 60 }))
                    .collect();
                let field = |name| {
                    schema["properties"].get(name).unwrap_or(&schema["additionalProperties"])
                };
                names.into_iter().map(|name| (name, self.generate_member(field(name)))).collect()
            }
        }
    }

    fn generate_member(&mut self, schema: &Value) -> Value {
        if self.sample_probability(8) { Value::Null } else { self.generate_value(schema) }
    }
}

/// Whether `after` contains every value of `before`.
fn is_preserved(before: &Value, after: &Value) -> bool {
    match (before, after) {
        (Value::Object(before), Value::Object(after)) => before
            .iter()
            .all(|(name, value)| after.get(name).is_some_and(|after| is_preserved(value, after))),
        (Value::Array(before), Value::Array(after)) => {
            before.iter().zip(after).all(|(before, after)| is_preserved(before, after))
        }
        _ => before == after,
    }
}

/// Generates a valid schema and a valid mutation of it, in random order.
fn generate_schema_pair(generator: &mut SchemaGenerator) -> [(Value, Checker); 2] {
    let valid = |schema: Value| {
        Checker::new(&build_crd_with_spec(schema.clone())).ok().map(|checker| (schema, checker))
    };
    let first = std::iter::repeat_with(|| generator.generate_schema(2)).find_map(valid).unwrap();
    let mutate = || {
        let mut schema = first.0.clone();
        (0..generator.0.random_range(1..3)).for_each(|_| generator.mutate_schema(&mut schema, 2));
        schema
    };
    let second =
        std::iter::repeat_with(mutate).filter(|schema| *schema != first.0).find_map(valid).unwrap();
    if generator.sample_probability(50) { [first, second] } else { [second, first] }
}

#[test]
fn upgrade_never_reports_breaking_change_as_safe() {
    let seeds = std::env::var("UPGRADE_SEEDS").map_or(500, |seeds| seeds.parse().unwrap());
    let (mut safe_count, mut unproven_count, mut object_count, mut failures) =
        (0, 0, 0, Vec::new());
    for seed in 0..seeds {
        let mut generator = SchemaGenerator(StdRng::seed_from_u64(seed));
        let [(old_schema, old), (new_schema, new)] = generate_schema_pair(&mut generator);
        let changes = compare_specs(old_schema.clone(), new_schema.clone());
        safe_count += u64::from(!changes.fails());
        unproven_count +=
            u64::from(changes.iter().any(|change| change.kind == ChangeKind::Unproven));
        let mut previous = None;
        for _ in (0..OBJECTS_PER_MUTATION).take_while(|_| !changes.fails()) {
            let object = build_object(generator.generate_value(&old_schema));
            let Some(before) =
                old.object(&object, None).ok().filter(|_| old.unknown_fields(&object).is_ok())
            else {
                continue;
            };
            object_count += 1;
            let previous = previous
                .replace(before.clone())
                .filter(|previous| old.object(&object, Some(previous)).is_ok());
            let is_kept = new.object(&object, None).is_ok()
                && new.object(&before, None).is_ok_and(|after| is_preserved(&before, &after));
            if !is_kept
                || previous
                    .as_ref()
                    .is_some_and(|previous| new.object(&object, Some(previous)).is_err())
            {
                failures.push(format!(
                    "seed {seed}: {} after {previous:?}\n{old_schema}\n{new_schema}",
                    object["spec"]
                ));
                break;
            }
        }
    }
    println!(
        "{safe_count} of {seeds} mutations were safe and were tested on {object_count} objects; \
         {unproven_count} had an unproven change"
    );
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
    assert!(
        safe_count > seeds / 4 && object_count > 20 * safe_count && unproven_count < seeds / 20
    );
}
