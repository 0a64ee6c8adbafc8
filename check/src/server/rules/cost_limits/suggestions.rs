//! Suggests bounds that reduce an expression's cost, by repeating the estimate with each bound set
//! to 1.

use super::{ExpressionSite, get_max_children};
use crate::cel::cost;
use crate::cel::typecheck::TypedExpression;
use crate::diagnostics::field_pattern::{FieldPattern, PatternSegment};
use crate::server::rules::compile::{ExpressionRole, ParsedExpression, RuleCompiler};
use structural_schema_types::{Schema, Step, Type};

/// A list, map or string whose size affects the cost.
struct SuggestedBound {
    /// The path from the schema root.
    path: Vec<PatternSegment>,
    attribute: &'static str,
    current_bound: Option<i64>,
    is_implied: bool,
}

/// Returns the suggestions for the expression at `site`, each preceded by a newline.
pub(super) fn suggest_bounds<'s>(site: &ExpressionSite<'s>) -> String {
    let suggest = |parsed: &ParsedExpression, typed: &TypedExpression<'s>| {
        suggest_bounds_for_expression(site, parsed, typed)
    };
    RuleCompiler::new(site.options)
        .with_typed_expression(site.rule, site.role, site.schema, suggest)
        .unwrap_or_default()
}

fn suggest_bounds_for_expression<'s>(
    site: &ExpressionSite<'s>,
    parsed: &ParsedExpression,
    typed: &TypedExpression<'s>,
) -> String {
    let features = site.options.features;
    let estimate = cost::estimate_cost(typed, site.schema, features, &[]);
    let all_nodes: Vec<_> = estimate.bounded_nodes.iter().map(|(node, _)| *node).collect();
    let min_estimate = cost::estimate_cost(typed, site.schema, features, &all_nodes);
    if let Some(id) = min_estimate.unbounded_id {
        let message = "no bound can help, because the server cannot estimate the size of an \
             operand, such as the result of `string()`, `orValue()` or `.?`, a map's `.key`, or a \
             reserved word that is not escaped";
        return format!("\n{message}\n{}", parsed.format_excerpt(id));
    }
    let mut suggestions = find_enclosing_bounds(site);
    for (node, tail) in &estimate.bounded_nodes {
        // A bound affects the cost if minimizing it alone lowers the total, or if minimizing all
        // others does not reach `min_estimate`. The first test misses a saturated total, and the
        // second misses a comparison of two sizes.
        let other_nodes: Vec<_> = all_nodes.iter().copied().filter(|other| other != node).collect();
        let affects_cost = cost::estimate_cost(typed, site.schema, features, &[*node]).total
            < estimate.total
            || cost::estimate_cost(typed, site.schema, features, &other_nodes).total
                > min_estimate.total;
        if let Some((attribute, bound)) = node.get_size_bound().filter(|_| affects_cost) {
            let path = [to_segments(&site.ancestors), tail.clone()].concat();
            suggestions.push(SuggestedBound {
                path,
                attribute,
                current_bound: bound,
                is_implied: node.is_implicit(),
            });
        }
    }
    if suggestions.iter().any(|suggestion| suggestion.current_bound.is_none()) {
        suggestions.retain(|suggestion| suggestion.current_bound.is_none());
    }
    suggestions.sort_by_key(|suggestion| suggestion.path.len());
    suggestions.iter().map(|suggestion| format!("\n{}", suggestion.format_advice())).collect()
}

/// Returns the bounds of the lists and maps that enclose `site`, which multiply the rule's cost.
fn find_enclosing_bounds(site: &ExpressionSite) -> Vec<SuggestedBound> {
    let ancestors =
        site.ancestors.iter().enumerate().filter(|_| site.role == ExpressionRole::Condition);
    let suggestions = ancestors.filter(|(_, (node, _))| get_max_children(node) != Some(1)).map(
        |(depth, (node, _))| {
            let (attribute, bound) = match node.type_ {
                Some(Type::Array) => ("max_items", node.max_items),
                _ => ("max_properties", node.max_properties),
            };
            SuggestedBound {
                path: to_segments(&site.ancestors[..depth]),
                attribute,
                current_bound: bound,
                is_implied: false,
            }
        },
    );
    suggestions.collect()
}

impl SuggestedBound {
    fn format_advice(&self) -> String {
        if self.is_implied {
            let required_fields =
                "`apiVersion`, `kind`, `metadata.name` and `metadata.generateName`";
            return format!(
                "bound {}, which counts only if the schema declares all of {required_fields}",
                describe_path(&self.path)
            );
        }
        // An attribute is declared on a field, and applies to its items and values through
        // `items(...)` and `values(...)`.
        let field_end = self
            .path
            .iter()
            .rposition(|step| matches!(step, PatternSegment::Field(_)))
            .map_or(0, |last| last + 1);
        let (field, nesting) = self.path.split_at(field_end);
        let attribute =
            nesting.iter().rev().fold(format!("{} = N", self.attribute), |inner, step| {
                format!(
                    "{}({inner})",
                    if matches!(step, PatternSegment::Items) { "items" } else { "values" }
                )
            });
        match self.current_bound {
            None => format!("add `#[structural({attribute})]` to {}", describe_path(field)),
            Some(bound) => {
                format!(
                    "lower `#[structural({attribute})]` on {} from {bound}",
                    describe_path(field)
                )
            }
        }
    }
}

pub(super) fn to_segments(ancestors: &[(&Schema, Step)]) -> Vec<PatternSegment> {
    let convert = |(_, step): &(_, Step)| match step {
        Step::Property(name) => PatternSegment::Field((*name).to_owned()),
        Step::Items => PatternSegment::Items,
        _ => PatternSegment::Values,
    };
    ancestors.iter().map(convert).collect()
}

/// Formats `path` for a message, such as `spec.ports[*].name`.
pub(super) fn describe_path(path: &[PatternSegment]) -> String {
    if path.is_empty() { "the root".into() } else { format!("`{}`", FieldPattern(path.to_vec())) }
}
