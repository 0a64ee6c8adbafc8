//! Mutates the fields that a rule reads, using the rule's literals.
//!
//! Each mutation is an additional formula for the solver, so the mutated value still satisfies the
//! schema.

use super::{Solver, case_split};
use crate::diagnostics::field_pattern::{FieldPattern, PatternSegment};
use crate::go::pattern;
use crate::solver::formula::{Formula, JsonKind, Predicate};
use crate::solver::schema_node::SchemaNode;
use crate::solver::term::Term;
use serde_json::Value;
use std::collections::BTreeSet;
use std::iter;
use std::rc::Rc;
use structural_schema_types::Type;

/// The number of random combinations that are tried after the single mutations.
const MAX_COMBINATIONS: usize = 300;
const MAX_LITERALS: usize = 24;
const MAX_FIELDS: usize = 32;
/// The largest number in a rule that is tried as a size.
const MAX_LENGTH: i64 = 300;

/// Strings that the functions of Kubernetes' CEL libraries can parse.
const PARSABLE_STRINGS: [&str; 24] = [
    "0",
    "1",
    "100",
    "1s",
    "1m",
    "24h",
    "10%",
    "1Gi",
    "1.0.0",
    "2.0.0",
    "https://example.com/a",
    "https://a.b",
    "10.0.0.1",
    "2001:db8::1",
    "10.0.0.0/8",
    "2020-01-01T00:00:00Z",
    "2030-01-01T00:00:00Z",
    "10.0.0.1/32",
    "9999h",
    "99.99.99",
    "A",
    " ",
    " a ",
    "",
];

/// The mutations of one field.
struct FieldMutations<'s> {
    path: FieldPattern,
    node: SchemaNode<'s>,
    /// Formulas about the mutated value, such as that the field is present or absent.
    presence_formulas: Vec<Formula>,
    /// Formulas about the field's value.
    value_formulas: Vec<Formula>,
}

impl<'s> Solver<'s> {
    /// Returns mutations of `current`: the first of each field, then the second of each, and so on,
    /// and finally combinations.
    ///
    /// Most searches end early, so the iterator is lazy. It ends when the budget is exhausted.
    pub(super) fn generate_mutations(
        &self,
        node: SchemaNode<'s>,
        rules: &[Term],
        current: &Value,
    ) -> impl Iterator<Item = Formula> + use<'_, 's> {
        let paths = collect_read_fields(node, rules);
        let mut hints: Vec<&Value> =
            rules.iter().flat_map(Term::collect_literals).take(MAX_LITERALS).collect();
        hints.extend(
            paths.iter().filter_map(|(path, _)| path.select_values(current).first().copied()),
        );
        let fields: Rc<[_]> = paths
            .into_iter()
            .map(|(path, field)| self.build_field_mutations(path, field, &hints, current))
            .collect();
        let (count, max_rank) =
            (fields.len(), fields.iter().map(FieldMutations::count_mutations).max().unwrap_or(0));
        let singles = (0..max_rank * count).map({
            let fields = fields.clone();
            move |index| self.get_mutation(&fields[index % count], index / count)
        });
        let combinations = iter::once_with(move || {
            let list_mutations = |field| {
                Vec::from_iter((0..max_rank).filter_map(|rank| self.get_mutation(field, rank)))
            };
            let mutations: Vec<_> = fields
                .iter()
                .map(list_mutations)
                .filter(|mutations| !mutations.is_empty())
                .collect();
            let mut rng = SeededRng::default();
            (0..if mutations.len() > 1 { MAX_COMBINATIONS } else { 0 })
                .map(move |_| Some(self.arena.build_conjunction(rng.combine_mutations(&mutations))))
        });
        singles
            .chain(combinations.flatten())
            .take_while(|_| !self.arena.budget.is_exhausted())
            .flatten()
    }

    /// Returns the mutation of `field` at index `rank`, if it exists and the field's schema allows
    /// it.
    fn get_mutation(&self, field: &FieldMutations<'s>, rank: usize) -> Option<Formula> {
        let (arena, path) = (&self.arena, &field.path);
        let Some(rank) = rank.checked_sub(field.presence_formulas.len()) else {
            return Some(field.presence_formulas[rank]);
        };
        let value_formula =
            *field.value_formulas.get(rank).filter(|_| !arena.budget.is_exhausted())?;
        // The caller is solving for the mutated node itself, so querying that node would recurse
        // forever.
        (path.0.is_empty() || self.find_present_value(field.node, value_formula).is_ok()).then(
            || {
                arena.build_conjunction([
                    arena.build_exists_at(path, arena.build_is_set()),
                    arena.build_for_all_at(path, value_formula),
                ])
            },
        )
    }

    fn build_field_mutations(
        &self,
        path: FieldPattern,
        node: SchemaNode<'s>,
        hints: &[&Value],
        current: &Value,
    ) -> FieldMutations<'s> {
        let arena = &self.arena;
        let is_set = arena.build_exists_at(&path, arena.build_is_set());
        let mut presence_formulas =
            if path.0.is_empty() { Vec::new() } else { vec![is_set, !is_set] };
        if let [list @ .., PatternSegment::Items, PatternSegment::Field(key)] = &path.0[..] {
            let (list, has_duplicates) = (
                FieldPattern(list.to_vec()),
                arena.intern_predicate(Predicate::HasDuplicates(vec![key.clone()])),
            );
            let has_key = arena.build_for_all_at(
                &list.join(PatternSegment::Items),
                arena.build_field(key, arena.build_is_set()),
            );
            let are_distinct =
                arena.build_conjunction([arena.build_min_size(JsonKind::List, 2), !has_duplicates]);
            presence_formulas.extend([are_distinct, has_duplicates].map(|items| {
                arena.build_conjunction([has_key, arena.build_exists_at(&list, items)])
            }));
        }
        let (other, mut seen) = (
            path.select_values(current).first().map(|value| !arena.build_equals(value)),
            BTreeSet::new(),
        );
        let value_formulas: Vec<_> = other
            .into_iter()
            .chain(self.build_value_formulas(node, hints))
            .filter(|value_formula| seen.insert(*value_formula))
            .collect();
        arena.budget.consume_steps(4 * value_formulas.len());
        FieldMutations { path, node, presence_formulas, value_formulas }
    }

    /// Returns formulas for the candidate values of `node`, derived from `hints`.
    fn build_value_formulas(&self, node: SchemaNode<'s>, hints: &[&Value]) -> Vec<Formula> {
        let (arena, schema) = (&self.arena, node.schema);
        if !schema.enum_.is_empty() {
            return schema
                .enum_
                .iter()
                .take(MAX_LITERALS)
                .map(|member| arena.build_equals(member))
                .collect();
        }
        let integers = hints
            .iter()
            .filter_map(|hint| hint.as_i64().or(hint.as_f64().map(|float| float as i64)));
        let adjacent = integers
            .flat_map(|integer| [integer, integer.saturating_add(1), integer.saturating_sub(1)]);
        let bounds = schema.minimum.into_iter().chain(schema.maximum).map(|bound| bound as i64);
        let integers: Vec<i64> = adjacent.chain([0, 1, 2, 3, -1, 10, 1000]).chain(bounds).collect();
        let texts = || hints.iter().filter_map(|hint| hint.as_str());
        let sizes = |kind| {
            let sizes = integers
                .iter()
                .filter(|size| (0..=MAX_LENGTH).contains(*size))
                .map(|size| *size as usize);
            sizes.map(move |size| {
                arena.build_conjunction([
                    arena.build_min_size(kind, size),
                    !arena.build_min_size(kind, size + 1),
                ])
            })
        };
        let strings = || {
            let affixed = texts().flat_map(|text| {
                [text.to_owned(), format!("{text}a"), format!("a{text}"), format!("a{text}a")]
            });
            // A rule may limit the length of the substring before or after a separator.
            let lengths =
                integers.iter().filter(|length| (20..=MAX_LENGTH).contains(*length)).take(3);
            let parts = lengths.map(|length| "a".repeat(*length as usize)).flat_map(|long| {
                let separators = texts().filter(|text| text.len() == 1).take(2);
                separators.flat_map(move |separator| {
                    [format!("{long}{separator}a"), format!("a{separator}{long}")]
                })
            });
            let exact = affixed
                .chain(texts().flat_map(vary_leading_number))
                .chain(parts)
                .chain(PARSABLE_STRINGS.map(String::from))
                .chain(integers.iter().map(i64::to_string));
            let patterns = texts().filter(|text| {
                text.contains(['^', '[', '\\']) && pattern::validate_syntax(text).is_ok()
            });
            exact
                .map(|text| arena.build_equals(&text.into()))
                .chain(patterns.map(|pattern| arena.build_matches(pattern)))
        };
        let mut value_formulas = Vec::new();
        if node.allows_type(Type::Boolean) {
            value_formulas.extend([true, false].map(|flag| arena.build_equals(&flag.into())));
        }
        if node.allows_type(Type::Integer) || node.allows_type(Type::Number) {
            let floats =
                hints.iter().filter(|hint| hint.is_f64()).map(|hint| arena.build_equals(hint));
            value_formulas.extend(
                integers.iter().map(|integer| arena.build_equals(&(*integer).into())).chain(floats),
            );
        }
        if node.allows_type(Type::String) {
            value_formulas.extend(strings().chain(sizes(JsonKind::String)));
        }
        if node.allows_type(Type::Array) {
            let has_duplicates = arena.intern_predicate(Predicate::HasDuplicates(Vec::new()));
            let are_distinct =
                arena.build_conjunction([arena.build_min_size(JsonKind::List, 2), !has_duplicates]);
            value_formulas.extend(sizes(JsonKind::List).chain([has_duplicates, are_distinct]));
            if node.get_items().schema.type_ != Some(Type::Object)
                && let Ok(Value::Array(items)) =
                    case_split::search_cases(self, Some(node), JsonKind::List, are_distinct)
                        .map(Option::unwrap_or_default)
            {
                value_formulas.push(arena.build_equals(&items.into_iter().rev().collect()));
            }
        }
        if schema.values().is_some() {
            let keys = [arena.build_matches("^[1-9][0-9]*$")]
                .into_iter()
                .chain(strings())
                .chain(sizes(JsonKind::String));
            let build_all_keys = |key: Formula| {
                arena.build_conjunction([
                    arena.build_any_entry(key, Formula::TRUE),
                    !arena.build_any_entry(!key, Formula::TRUE),
                ])
            };
            value_formulas.extend(sizes(JsonKind::Object).chain(keys.map(build_all_keys)));
        }
        value_formulas
    }
}

impl FieldMutations<'_> {
    fn count_mutations(&self) -> usize {
        self.presence_formulas.len() + self.value_formulas.len()
    }
}

/// Returns a string such as `72h` or `10Gi` with its leading number incremented and decremented.
fn vary_leading_number(text: &str) -> impl Iterator<Item = String> {
    let unit = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let number = text[..text.len() - unit.len()].parse::<u32>().ok().map(i64::from);
    number.into_iter().flat_map(move |number| {
        [number + 1, number - 1].map(|adjacent| format!("{adjacent}{unit}"))
    })
}

/// Returns the fields that `rules` read, their ancestors, and the children of those that are read
/// as a whole.
pub(super) fn collect_read_fields<'s>(
    node: SchemaNode<'s>,
    rules: &[Term],
) -> Vec<(FieldPattern, SchemaNode<'s>)> {
    let root_path = FieldPattern::default();
    let mut read_paths: Vec<&FieldPattern> = rules
        .iter()
        .flat_map(Term::collect_references)
        .filter_map(|reference| reference.origin.as_ref())
        .collect();
    read_paths.extend(rules.is_empty().then_some(&root_path));
    let mut paths: Vec<FieldPattern> = read_paths.iter().map(|path| (*path).clone()).collect();
    paths.extend(
        read_paths
            .iter()
            .flat_map(|path| (1..path.0.len()).map(|end| FieldPattern(path.0[..end].to_vec()))),
    );
    for path in read_paths.iter().filter(|path| {
        !read_paths.iter().any(|other| other.0.len() > path.0.len() && other.0.starts_with(&path.0))
    }) {
        paths.extend(
            node.resolve_path(path)
                .into_iter()
                .flat_map(SchemaNode::iter_children)
                .take(MAX_FIELDS / 4)
                .map(|(segment, _)| path.join(segment)),
        );
    }
    let mut fields: Vec<(FieldPattern, SchemaNode)> = Vec::new();
    for path in paths {
        if fields.len() < MAX_FIELDS && fields.iter().all(|(added_path, _)| *added_path != path) {
            fields.extend(node.resolve_path(&path).map(|field| (path, field)));
        }
    }
    fields
}

/// A linear congruential generator with a fixed seed.
#[derive(Default)]
struct SeededRng(u64);

impl SeededRng {
    fn next_below(&mut self, limit: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }

    /// Selects one of `mutations` for each of a few random fields.
    fn combine_mutations(&mut self, mutations: &[Vec<Formula>]) -> Vec<Formula> {
        let target_count = 2 + self.next_below(4);
        let mut selected = Vec::new();
        for field in mutations {
            if self.next_below(mutations.len()) < target_count {
                // A field's first mutation only makes it present, which often satisfies the rule.
                selected.push(if self.next_below(4) == 0 {
                    field[0]
                } else {
                    field[self.next_below(field.len())]
                });
            }
        }
        selected
    }
}
