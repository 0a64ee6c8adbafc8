//! Generates the test values for one field. The checker determines which of them are valid.

use super::field_context::FieldContext;
use crate::server::value::number::is_nearly_whole;
use crate::solver::Solver;
use crate::solver::formula::{Formula, JsonKind, Predicate};
use crate::solver::strings::{FormatPatterns, generate_samples};
use serde_json::{Value, json};
use std::collections::HashSet;
use structural_schema_types::{Schema, Type};

/// The maximum number of items or keys in a probe. A larger bound is clamped to this number.
const MAX_ITEMS: i64 = 1024;
const MAX_CHARACTERS: i64 = 1 << 16;
/// The sizes to test if the schema has no maximum: more items than serde's longest array, and more
/// characters than `u8::MAX`.
const UNBOUNDED_ITEM_COUNT: i64 = 33;
const UNBOUNDED_STRING_LENGTH: i64 = 256;
/// A string that most parsers reject.
const SPECIAL_CHARACTERS: &str = "-É {\"\\\n😀";

/// Common mistakes in a URL. A pattern or the format `uri` may accept them, although URL parsers do
/// not.
const MALFORMED_URLS: [&str; 5] = [
    "https://",
    "https://example.com:80800/",
    "http://${HOST}:${PORT}/",
    "https://10.0.0.256/",
    "https://[::1/",
];

pub(super) struct ProbeValue {
    pub value: Value,
    /// The formula to solve for if the server rejects `value` in combination with the sample's
    /// other fields.
    pub goal: Option<Formula>,
    /// Whether failing to find an object for this probe is a violation.
    pub is_required: bool,
}

struct ProbeCollector<'a, 's> {
    solver: &'a Solver<'s>,
    context: &'a FieldContext<'s>,
    schemas: Vec<&'s Schema>,
    literals: Vec<&'a Value>,
    probes: Vec<ProbeValue>,
}

pub(super) fn generate_probes<'s>(
    solver: &Solver<'s>,
    context: &FieldContext<'s>,
) -> Vec<ProbeValue> {
    let mut collector = ProbeCollector {
        solver,
        context,
        schemas: context.collect_schemas(),
        literals: context.collect_rule_literals(),
        probes: Vec::new(),
    };
    let (node, arena) = (context.node, &solver.arena);
    for member in
        collector.schemas.iter().flat_map(|schema| &schema.enum_).filter(|member| !member.is_null())
    {
        collector.probes.push(ProbeValue {
            value: member.clone(),
            goal: Some(arena.build_equals(member)),
            is_required: true,
        });
    }
    if node.can_store_null() {
        collector.add_boundary_values([Value::Null]);
    }
    if node.schema.type_.is_none() {
        JsonKind::ALL
            .into_iter()
            .filter(|kind| *kind != JsonKind::Missing)
            .for_each(|kind| collector.add_solution(arena.build_has_kind(kind)));
    }
    let types =
        [Type::Boolean, Type::Integer, Type::Number, Type::String, Type::Array, Type::Object];
    let allows_type = |type_: &Type| {
        node.allows_type(*type_) || *type_ == Type::Integer && node.allows_type(Type::Number)
    };
    for type_ in
        types.into_iter().filter(|type_| node.schema.enum_.is_empty() && allows_type(type_))
    {
        match type_ {
            Type::Boolean => collector.add_boundary_values([true.into(), false.into()]),
            Type::Integer => collector.add_integers(),
            Type::Number => collector.add_floats(),
            Type::String => collector.add_strings(),
            Type::Array => collector.add_lists(),
            Type::Object => collector.add_maps(),
        }
    }
    // The server accepts a list for a string that has a format.
    if arena.get_string_format(node.schema).is_some() {
        collector.add_samples([json!([])]);
    }
    let mut seen = HashSet::new();
    collector.probes.retain(|probe| seen.insert(probe.value.clone()));
    collector.probes
}

impl<'s> ProbeCollector<'_, 's> {
    fn add_samples(&mut self, values: impl IntoIterator<Item = impl Into<Value>>) {
        self.probes.extend(values.into_iter().map(|value| ProbeValue {
            value: value.into(),
            goal: None,
            is_required: false,
        }));
    }

    fn add_boundary_values(&mut self, values: impl IntoIterator<Item = Value>) {
        let arena = &self.solver.arena;
        self.probes.extend(values.into_iter().map(|value| ProbeValue {
            goal: Some(arena.build_equals(&value)),
            value,
            is_required: false,
        }));
    }

    fn add_solution(&mut self, goal: Formula) {
        let value = self.solver.run_query(self.context.node, goal);
        self.probes.extend(value.map(|value| ProbeValue {
            value,
            goal: Some(goal),
            is_required: false,
        }));
    }

    fn collect_declared_numbers(&self) -> Vec<f64> {
        let bounds =
            self.schemas.iter().flat_map(|schema| [schema.minimum, schema.maximum]).flatten();
        bounds.chain(self.literals.iter().filter_map(|literal| literal.as_f64())).collect()
    }

    fn add_integers(&mut self) {
        let schema = self.context.node.schema;
        let is_in_range = |integer: &i64| {
            schema.minimum.is_none_or(|min| *integer >= min as i64)
                && schema.maximum.is_none_or(|max| *integer <= max as i64)
        };
        let factor = schema.multiple_of.map_or(1, |factor| (factor as i64).max(1));
        // The adjacent multiples of `factor`, which include the first value inside an exclusive
        // bound.
        let list_adjacent_multiples = |integer: i64| {
            [0, -factor, factor].map(|step| (integer - integer % factor).saturating_add(step))
        };
        let declared = self
            .collect_declared_numbers()
            .into_iter()
            .map(|number| number as i64)
            .chain([0, i64::MIN, i64::MAX]);
        self.add_boundary_values(
            declared.flat_map(list_adjacent_multiples).filter(is_in_range).map(Value::from),
        );
        self.add_samples(
            iter_overflowing_integers()
                .map(|integer| integer - integer % factor)
                .filter(is_in_range),
        );
    }

    fn add_floats(&mut self) {
        let declared = self.collect_declared_numbers().into_iter();
        let near_bounds = declared.flat_map(|bound| [bound, bound.next_up(), bound.next_down()]);
        // The server accepts 1.0000000001 as a multiple of 1, as it does for an integer. No schema
        // can prevent that.
        let has_factor = self.schemas.iter().any(|schema| schema.multiple_of.is_some());
        let near_bounds = near_bounds.filter(|number| !(has_factor && is_nearly_whole(*number)));
        self.add_samples(near_bounds.chain([0.5, -0.5, 0.1, 1e-300, 1e39, -1e39]));
        self.add_boundary_values([f64::MAX.into(), f64::MIN.into()]);
        self.add_solution(self.solver.arena.build_has_kind(JsonKind::Float));
    }

    /// Adds probes of `kind` for the small sizes and for the sizes in `bounds` and in the rules,
    /// and returns those sizes. `unbounded_size` replaces a missing maximum, and `limit` caps each
    /// size.
    fn add_sizes(
        &mut self,
        kind: JsonKind,
        bounds: fn(&Schema) -> [Option<i64>; 2],
        unbounded_size: i64,
        limit: i64,
    ) -> Vec<usize> {
        let [min, max] = bounds(self.context.node.schema);
        let declared = self.schemas.iter().flat_map(|schema| bounds(schema)).flatten();
        let rule_sizes = self
            .literals
            .iter()
            .filter_map(|literal| literal.as_i64())
            .flat_map(|size| [size, size.saturating_sub(1)]);
        let sizes = [0, 1, 2]
            .into_iter()
            .chain(declared)
            .chain(rule_sizes)
            .chain(max.is_none().then_some(unbounded_size));
        let sizes =
            sizes.filter(|size| (min.unwrap_or(0).max(0)..=max.unwrap_or(i64::MAX)).contains(size));
        let mut sizes: Vec<_> = sizes
            .map(|size| size.min(limit) as usize)
            .filter(|size| kind != JsonKind::String || !matches!(size, 1 | 2))
            .collect();
        sizes.sort_unstable();
        sizes.dedup();
        let arena = &self.solver.arena;
        sizes.iter().for_each(|size| {
            self.add_solution(arena.build_conjunction([
                arena.build_min_size(kind, *size),
                !arena.build_min_size(kind, size + 1),
            ]))
        });
        sizes
    }

    fn add_strings(&mut self) {
        let sizes = self.add_sizes(
            JsonKind::String,
            |schema| [schema.min_length, schema.max_length],
            UNBOUNDED_STRING_LENGTH,
            MAX_CHARACTERS,
        );
        let schema = self.context.node.schema;
        // Detects a limit that counts bytes instead of characters.
        self.add_samples(
            sizes.last().filter(|_| schema.max_length.is_some()).map(|size| "é".repeat(*size)),
        );
        let special_length = SPECIAL_CHARACTERS.chars().count() as i64;
        let special_length = special_length
            .min(schema.max_length.unwrap_or(special_length))
            .max(schema.min_length.unwrap_or(0))
            .min(MAX_CHARACTERS);
        self.add_samples([SPECIAL_CHARACTERS
            .chars()
            .cycle()
            .take(special_length as usize)
            .collect::<String>()]);
        for schema in self.schemas.clone() {
            self.add_samples(
                schema.pattern.iter().flat_map(|pattern| generate_pattern_samples(pattern)),
            );
            let format = self.solver.arena.get_string_format(schema).into_iter();
            self.add_samples(
                format
                    .flat_map(|name| FormatPatterns::from_name(&name.replace('-', "")).samples)
                    .copied(),
            );
        }
        let has_syntax = |schema: &&Schema| schema.pattern.is_some() || schema.format.is_some();
        if self.schemas.iter().any(has_syntax) {
            self.add_samples(MALFORMED_URLS);
        }
        self.add_samples(self.collect_rule_strings());
    }

    fn collect_rule_strings(&self) -> Vec<String> {
        let texts = self.literals.iter().filter_map(|literal| literal.as_str());
        texts.flat_map(|text| [text.to_owned()].into_iter().chain(generate_samples(text))).collect()
    }

    fn add_lists(&mut self) {
        let is_of_objects = self.context.node.get_items().schema.type_ == Some(Type::Object);
        self.add_sizes(
            JsonKind::List,
            |schema| [schema.min_items, schema.max_items],
            if is_of_objects { 2 } else { UNBOUNDED_ITEM_COUNT },
            MAX_ITEMS,
        );
        let (arena, has_duplicates) = (
            &self.solver.arena,
            self.solver.arena.intern_predicate(Predicate::HasDuplicates(Vec::new())),
        );
        self.add_solution(has_duplicates);
        if !is_of_objects {
            self.add_solution(
                arena.build_conjunction([arena.build_min_size(JsonKind::List, 2), !has_duplicates]),
            );
        }
        // The solver generates lists in ascending order, which would not reveal code that sorts the
        // items.
        let pairs = self.probes.iter().filter_map(|probe| probe.value.as_array()?.as_array());
        let reversed: Vec<_> = pairs.map(|[first, second]| json!([second, first])).collect();
        self.add_samples(reversed);
    }

    fn add_maps(&mut self) {
        let (node, arena) = (self.context.node, &self.solver.arena);
        if node.get_values().is_none() || node.is_resource() {
            return;
        }
        self.add_sizes(
            JsonKind::Object,
            |schema| [schema.min_properties, schema.max_properties],
            2,
            MAX_ITEMS,
        );
        let Ok(Value::Object(map)) = self.solver.run_query(
            node,
            arena.build_any_entry(arena.build_none_of(node.iter_field_names()), Formula::TRUE),
        ) else {
            return;
        };
        let Some(old_key) = map.keys().find(|key| node.iter_field_names().all(|name| name != *key))
        else {
            return;
        };
        let mut keys = vec![
            String::new(),
            SPECIAL_CHARACTERS.into(),
            "a".repeat(UNBOUNDED_STRING_LENGTH as usize),
        ];
        if !node.schema.validations.is_empty() {
            let declared = self.literals.iter().filter_map(|literal| literal.as_i64()).chain([
                0,
                i64::MIN,
                i64::MAX,
            ]);
            keys.extend(
                declared.chain(iter_overflowing_integers()).map(|integer| integer.to_string()),
            );
            keys.extend(
                ["01", "+1", "-0"].map(String::from).into_iter().chain(self.collect_rule_strings()),
            );
        }
        self.add_samples(keys.into_iter().map(|key| {
            let mut map = map.clone();
            map.remove(old_key).map(|value| map.insert(key, value));
            map
        }));
    }
}

/// Returns the first integer outside each end of the range of each 8-, 16- and 32-bit type.
fn iter_overflowing_integers() -> impl Iterator<Item = i64> {
    [8, 16, 32]
        .into_iter()
        .flat_map(|bits| [1 << (bits - 1), 1 << bits, -(1 << (bits - 1)) - 1])
        .chain([-1])
}

/// Returns samples of `pattern`, some with a prefix or a suffix, which an unanchored pattern also
/// matches.
fn generate_pattern_samples(pattern: &str) -> Vec<String> {
    let mut texts = generate_samples(pattern);
    let surrounded = texts
        .first()
        .map(|text| [format!("{SPECIAL_CHARACTERS}{text}"), format!("{text}{SPECIAL_CHARACTERS}")]);
    texts.extend(surrounded.into_iter().flatten());
    texts
}
