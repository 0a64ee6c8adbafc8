//! Lints for keywords that the server accepts, but that it ignores or that reject every value.

use crate::diagnostics::path::LazyPath;
use crate::diagnostics::violation::{QuotedString, Reason, ViolationReport};
use crate::go::format;
use crate::release::{Feature, FeatureSet};
use crate::server::value::number;
use structural_schema_types::{ListType, Schema, Type};

pub(crate) fn lint_keywords(
    schema: &Schema,
    features: FeatureSet,
    path: &LazyPath,
    report: &mut ViolationReport,
) {
    lint_node(schema, true, features, path, report);
}

/// Lints `node` and its descendants. A branch has no `type`, so it inherits `may_be_integer` from
/// its parent.
fn lint_node(
    node: &Schema,
    may_be_integer: bool,
    features: FeatureSet,
    path: &LazyPath,
    report: &mut ViolationReport,
) {
    let may_be_integer = node.int_or_string
        || node.type_.map_or(may_be_integer, |type_| matches!(type_, Type::Integer | Type::Number));
    let effective_format = format::get_effective_format(node, features);
    let is_range_enforced = features.has_feature(Feature::TypedFormats);
    let initial_count = report.count();
    let range_release = Feature::TypedFormats.get_first_release();
    let range_format = format::get_effective_format(node, range_release.to_feature_set());
    let out_of_range_bound = number::find_out_of_range_bound(node, range_format);
    if may_be_integer && !(is_range_enforced && out_of_range_bound.is_some()) {
        lint_integer_bounds(node, path, report);
    }
    if let Some((keyword, bound)) = out_of_range_bound.filter(|_| report.count() == initial_count) {
        let message = format_args!(
            "rejects every value from Kubernetes {range_release} on, because {bound} is outside \
             the range of `{}`",
            number::get_range_name(range_format)
        );
        report.add_invalid(path.join_field(keyword), message);
    }
    let warns_about_format = match node.type_ {
        Some(Type::Integer | Type::Number) => is_range_enforced,
        type_ => type_ == Some(Type::String),
    };
    if let Some(name) =
        node.format.as_ref().filter(|_| warns_about_format && effective_format.is_none())
    {
        let message = format_args!(
            "the server does not support the format {}, and does not enforce it",
            QuotedString(name)
        );
        report.add_violation(path.join_field("format"), Reason::NotSupported, message);
    }
    let has_compound_items = node
        .items
        .as_ref()
        .is_some_and(|items| matches!(items.type_, Some(Type::Object | Type::Array)));
    if node.list_type == Some(ListType::Set)
        && has_compound_items
        && features.has_feature(Feature::ConvertedListItems)
    {
        let message =
            "the server warns about a set of objects or lists; use a `map` list or an `atomic` one";
        report.add_violation(
            path.join_field("x-kubernetes-list-type"),
            Reason::NotSupported,
            message,
        );
    }
    node.children()
        .for_each(|(step, child)| lint_node(child, true, features, &path.join(step), report));
    node.branches().for_each(|(step, branch)| {
        lint_node(branch, may_be_integer, features, &path.join(step), report)
    });
}

fn lint_integer_bounds(node: &Schema, path: &LazyPath, report: &mut ViolationReport) {
    let is_in_i64_range = |bound: &f64| (i64::MIN as f64..i64::MAX as f64).contains(bound);
    if node.maximum.is_some_and(|maximum| !is_in_i64_range(&maximum)) {
        let message =
            "rejects every integer, because the server converts it to `i64::MIN`; omit it";
        report.add_invalid(path.join_field("maximum"), message);
    }
    if node.multiple_of.is_some_and(|factor| factor < 1.0 || !is_in_i64_range(&factor)) {
        let message =
            "rejects every integer, because the server truncates it to an i64 that is not positive";
        report.add_invalid(path.join_field("multipleOf"), message);
    }
    // On an untyped node, contradictory bounds are a deliberate type test.
    if let (Some(min), Some(max)) =
        (node.minimum.filter(is_in_i64_range), node.maximum.filter(is_in_i64_range))
        && (node.type_ == Some(Type::Integer)
            || node.int_or_string
            || node.type_.is_some() && min > max)
        && min as i128 + i128::from(node.exclusive_minimum)
            > max as i128 - i128::from(node.exclusive_maximum)
    {
        report.add_invalid(
            path.join_field("minimum"),
            "rejects every integer, because there is none between `minimum` and `maximum`",
        );
    }
}
