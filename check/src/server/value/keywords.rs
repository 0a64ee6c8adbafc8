//! Validates a value against a schema's OpenAPI keywords.

use super::branch::{Exemption, is_type_test};
use super::correlate::{OldItemIndex, is_unchanged};
use super::{branch_messages, find_member_schema, number};
use crate::diagnostics::path::{AliasedLocation, LazyPath, PathSegment};
use crate::diagnostics::violation::{
    QuotedString, Reason, ValueSummary, Violation, ViolationKind, ViolationReport,
};
use crate::go::{format, pattern};
use crate::release::{Feature, FeatureSet};
use serde_json::{Map, Value};
use std::fmt::{self, Display};
use std::ops::Range;
use structural_schema_types::{AdditionalProperties, Schema, Type};

/// Validates an object or its status against `schema`. Violations in values that are unchanged from
/// `old` are ratcheted.
pub(crate) fn validate_value(
    schema: &Schema,
    value: &Value,
    old: Option<&Value>,
    features: FeatureSet,
    path: &LazyPath,
    report: &mut ViolationReport,
) {
    let mut validator = KeywordValidator {
        features,
        default_path: None,
        report: Some(report),
        violation_count: 0,
        variant: None,
    };
    if path.is_root() {
        validator.validate_node(schema, value, old, path)
    } else {
        validator.validate_child(schema, value, old, path)
    };
}

/// Validates `value`, which is the `default`, the `example` or an `enum` member at `path` in a
/// schema.
pub(crate) fn validate_default(
    schema: &Schema,
    value: &Value,
    features: FeatureSet,
    path: &LazyPath,
    report: &mut ViolationReport,
) {
    KeywordValidator {
        features,
        default_path: Some(path),
        report: Some(report),
        violation_count: 0,
        variant: None,
    }
    .validate_node(schema, value, None, &LazyPath::ROOT);
}

/// The server's count of the checks that a value passed.
///
/// If no branch of an `anyOf` or a `oneOf` matches, the server reports the violations of the branch
/// with the highest score.
type MatchScore = usize;

struct KeywordValidator<'a> {
    features: FeatureSet<'a>,
    /// The schema path of the value, if it is a default. For a default, the server keeps unknown
    /// formats and ignores int-or-string.
    default_path: Option<&'a LazyPath<'a>>,
    /// The report that receives the violations. `None` while a branch is only tested, so that its
    /// violations are counted but not reported.
    report: Option<&'a mut ViolationReport>,
    violation_count: usize,
    /// The failed branch whose violations are being reported, if any.
    variant: Option<ReportedVariant>,
}

/// The branch of an `anyOf` or a `oneOf` whose violations are reported.
#[derive(Clone)]
enum ReportedVariant {
    /// The variant that the value's tag or keys select, with its description.
    Named(String),
    /// The branch with the highest `MatchScore`.
    Closest,
}

/// Appends the description of `variant` to `message`.
fn append_variant(message: impl Display, variant: &Option<ReportedVariant>) -> impl Display {
    fmt::from_fn(move |f| match variant {
        Some(ReportedVariant::Named(variant)) => write!(f, "{message} (for {variant})"),
        Some(ReportedVariant::Closest) => {
            write!(f, "{message} (for the closest of several variants)")
        }
        None => message.fmt(f),
    })
}

impl KeywordValidator<'_> {
    fn report_violation(&mut self, path: &LazyPath, reason: Reason, message: impl Display) {
        self.violation_count += 1;
        let message = append_variant(message, &self.variant);
        match (&mut self.report, self.default_path) {
            (Some(report), Some(base)) if path.is_root() => {
                report.add_violation(base, reason, message)
            }
            (Some(report), Some(base)) => {
                report.add_violation(base.join_location(path), reason, message)
            }
            (Some(report), None) => report.add_violation(path, reason, message),
            (None, _) => {}
        }
    }

    /// Validates a field or an item, and discards its violations if `value` is unchanged from
    /// `old`.
    fn validate_child(
        &mut self,
        schema: &Schema,
        value: &Value,
        old: Option<&Value>,
        path: &LazyPath,
    ) -> MatchScore {
        let (initial_count, reported_count) =
            (self.violation_count, self.report.as_ref().map_or(0, |report| report.count()));
        let score = self.validate_node(schema, value, old, path);
        if self.violation_count > initial_count
            && old.is_some_and(|old| is_unchanged(schema, value, old))
        {
            self.violation_count = initial_count;
            self.report.iter_mut().for_each(|report| report.truncate(reported_count));
        }
        score
    }

    fn validate_node(
        &mut self,
        schema: &Schema,
        value: &Value,
        old: Option<&Value>,
        path: &LazyPath,
    ) -> MatchScore {
        let format = match self.default_path {
            Some(_) => schema.format.as_deref(),
            None => format::get_effective_format(schema, self.features),
        };
        let types = match schema.int_or_string && self.default_path.is_none() {
            true => &[Type::Integer, Type::String],
            false => schema.type_.as_slice(),
        };
        let has_type = if value.is_null() {
            types.is_empty() || schema.nullable
        } else {
            matches_type(types, format, value, self.features)
        };
        if !has_type {
            let expected = fmt::from_fn(|f| match types {
                [] => write!(f, "a string in the format `{}`", format.unwrap_or_default()),
                _ => write!(
                    f,
                    "of type {}",
                    types.iter().map(|type_| type_.name()).collect::<Vec<_>>().join(" or ")
                ),
            });
            let index = self.get_reported_violations().len();
            self.report_violation(
                path,
                Reason::TypeInvalid,
                format_args!("must be {expected}, but is {}", ValueSummary(value)),
            );
            if let Some(report) = &mut self.report
                && (types.is_empty() || types.contains(&Type::String))
            {
                report.mark_expects_string(index);
            }
        }
        self.validate_enum(schema, value, path);
        if value.is_null() {
            return MatchScore::from(has_type);
        }
        let type_score =
            if types.is_empty() && format.is_none() { 0 } else { 1 + MatchScore::from(has_type) };
        let keyword_score = match value {
            Value::String(text) => self.validate_string(schema, value, text, format, path),
            Value::Number(_) if is_type_test(schema.minimum, schema.maximum) => {
                self.report_excluded_type(schema, value, Reason::Invalid, path);
                2
            }
            Value::Number(number) => {
                if let Some(message) =
                    number::describe_range_violation(schema, format, number, self.features)
                {
                    self.report_without_field(path, || message.clone());
                }
                number::describe_bound_violations(schema, number, self.features)
                    .for_each(|message| self.report_violation(path, Reason::Invalid, message));
                2
            }
            Value::Array(items) => {
                self.validate_size(schema, value, items.len(), path);
                2 + self.validate_items(schema, items, old, path)
            }
            Value::Object(fields) => {
                self.validate_size(schema, value, fields.len(), path);
                1 + self.validate_fields(schema, fields, old, path)
            }
            _ => 0,
        };
        4 + type_score + keyword_score + self.validate_junctors(schema, value, path)
    }

    fn validate_enum(&mut self, schema: &Schema, value: &Value, path: &LazyPath) {
        if schema.enum_.is_empty()
            || schema.enum_.iter().any(|member| equals_enum_member(value, member))
        {
            return;
        }
        let members = fmt::from_fn(|f| {
            let displayed: Vec<_> = schema
                .enum_
                .iter()
                .take(20)
                .map(|member| ValueSummary(member).to_string())
                .collect();
            write!(
                f,
                "{}{}",
                displayed.join(", "),
                if displayed.len() < schema.enum_.len() { ", ..." } else { "" }
            )
        });
        let note = if value.is_null() { " (null fails every `enum`)" } else { "" };
        self.report_violation(
            path,
            Reason::NotSupported,
            format_args!("{} is not one of {members}{note}", ValueSummary(value)),
        );
    }

    fn validate_string(
        &mut self,
        schema: &Schema,
        value: &Value,
        text: &str,
        format: Option<&str>,
        path: &LazyPath,
    ) -> MatchScore {
        let is_bounded = schema.min_length.is_some() || schema.max_length.is_some();
        let length = if is_bounded { text.chars().count() as i64 } else { 0 };
        if is_type_test(schema.min_length, schema.max_length) {
            self.report_excluded_type(
                schema,
                value,
                if length == 0 { self.select_reason(Reason::TooShort) } else { Reason::TooLong },
                path,
            );
        } else if let Some(max) = schema.max_length.filter(|max| length > *max) {
            self.report_violation(
                path,
                Reason::TooLong,
                format_args!("has {length} characters, but at most {max} are allowed"),
            );
        } else if let Some(min) = schema.min_length.filter(|min| length < *min) {
            self.report_violation(
                path,
                self.select_reason(Reason::TooShort),
                format_args!("has {length} characters, but at least {min} are required"),
            );
        } else if let Some(source) = &schema.pattern {
            match pattern::compile_regex(source) {
                Ok(regex) if regex.is_match(text) => {}
                Ok(_) => self.report_violation(
                    path,
                    Reason::Invalid,
                    format_args!("{} does not match `{source}`", QuotedString(text)),
                ),
                Err(message) => self.report_violation(
                    path,
                    Reason::Invalid,
                    format_args!("cannot apply the pattern: {message}"),
                ),
            }
        }
        let Some((format, validator)) = format
            .zip(format.and_then(|format| format::find_default_validator(format, self.features)))
        else {
            return 1;
        };
        if !validator(text) {
            self.report_violation(
                path,
                Reason::TypeInvalid,
                format_args!("{} is not in the format `{format}`", QuotedString(text)),
            );
        }
        2
    }

    /// Returns `reason`, which is `TooShort` or `TooFew`, or `Invalid` on a release that lacks
    /// those reasons.
    fn select_reason(&self, reason: Reason) -> Reason {
        // No release accepts the value, so the feature is not recorded.
        let first_release = Feature::MinimumSizeReasons.get_first_release();
        if self.features.release >= first_release { reason } else { Reason::Invalid }
    }

    fn report_excluded_type(
        &mut self,
        schema: &Schema,
        value: &Value,
        reason: Reason,
        path: &LazyPath,
    ) {
        self.report_violation(
            path,
            reason,
            fmt::from_fn(|f| f.write_str(&branch_messages::describe_excluded_type(schema, value))),
        );
    }

    /// Validates `count`, the number of items or keys in `value`.
    fn validate_size(&mut self, schema: &Schema, value: &Value, count: usize, path: &LazyPath) {
        let (min, max, noun) = match value {
            Value::Array(_) => (schema.min_items, schema.max_items, "items"),
            _ => (schema.min_properties, schema.max_properties, "keys"),
        };
        if is_type_test(min, max) {
            return self.report_excluded_type(
                schema,
                value,
                if count == 0 { self.select_reason(Reason::TooFew) } else { Reason::TooMany },
                path,
            );
        }
        if let Some(min) = min.filter(|min| (count as i64) < *min) {
            self.report_violation(
                path,
                self.select_reason(Reason::TooFew),
                format_args!("has {count} {noun}, but at least {min} are required"),
            );
        }
        if let Some(max) = max.filter(|max| count as i64 > *max) {
            self.report_violation(
                path,
                Reason::TooMany,
                format_args!("has {count} {noun}, but at most {max} are allowed"),
            );
        }
    }

    fn validate_items(
        &mut self,
        schema: &Schema,
        items: &[Value],
        old: Option<&Value>,
        path: &LazyPath,
    ) -> MatchScore {
        let Some(item_schema) = &schema.items else { return 0 };
        let old = OldItemIndex::new(schema, old);
        let validate = |(index, item)| {
            self.validate_child(item_schema, item, old.find_old_item(item), &path.join_index(index))
        };
        items.iter().enumerate().map(validate).sum()
    }

    fn validate_fields(
        &mut self,
        schema: &Schema,
        fields: &Map<String, Value>,
        old: Option<&Value>,
        path: &LazyPath,
    ) -> MatchScore {
        // For a default, the server ignores `additionalProperties` inside a branch.
        let is_closed = schema.additional_properties == Some(AdditionalProperties::Allowed(false))
            && (self.default_path.is_none()
                || schema.type_.is_some()
                || schema.preserve_unknown_fields
                || schema.int_or_string);
        let mut score = 0;
        for (key, field) in fields {
            if let Some((step, schema)) = find_member_schema(schema, key) {
                let step = if let PathSegment::Key(key) = step {
                    PathSegment::DottedKey(key)
                } else {
                    step
                };
                let is_type_field = path.is_root() && (key == "apiVersion" || key == "kind");
                let old = old.and_then(|old| old.get(key)).filter(|_| !is_type_field);
                score += self.validate_child(schema, field, old, &path.join(step));
            } else if is_closed {
                self.report_violation(
                    path,
                    Reason::Invalid,
                    format_args!("may not have the key {}", QuotedString(key)),
                );
            }
        }
        for name in schema.required.iter().filter(|name| !fields.contains_key(*name)) {
            self.report_violation(
                &path.join_field(name),
                Reason::Required,
                "this field is missing",
            );
        }
        score
    }

    fn get_reported_violations(&self) -> &[Violation] {
        self.report.as_ref().map_or(&[], |report| report.violations())
    }

    /// Returns whether `value` matches `branch`, and the score, without reporting violations.
    fn test_branch(&self, branch: &Schema, value: &Value, path: &LazyPath) -> (bool, MatchScore) {
        let mut validator = KeywordValidator {
            features: self.features,
            default_path: self.default_path,
            report: None,
            violation_count: 0,
            variant: None,
        };
        let score = validator.validate_node(branch, value, None, path);
        (validator.violation_count == 0, score)
    }

    /// Reports a violation for which the server names no field, as for a junctor.
    fn report_without_field(&mut self, path: &LazyPath, message: impl Fn() -> String) {
        self.violation_count += 1;
        let message = fmt::from_fn(|f| match path.is_root() {
            true => write!(f, "the value {}", message()),
            false => write!(f, "`{path}` {}", message()),
        });
        let message = append_variant(message, &self.variant);
        match (&mut self.report, self.default_path) {
            // The summary of all variants was already reported with the same field and reason.
            _ if matches!(self.variant, Some(ReportedVariant::Closest)) => {}
            (Some(report), Some(base)) => report.add_invalid(
                AliasedLocation { server_field: base, location: base.join_location(path) },
                message,
            ),
            (Some(report), None) => {
                report.add_invalid(AliasedLocation { server_field: "", location: path }, message)
            }
            (None, _) => {}
        }
    }

    /// Reports a violation without a field that only summarizes other violations.
    fn report_summary(&mut self, path: &LazyPath, message: impl Fn() -> String) {
        let index = self.get_reported_violations().len();
        self.report_without_field(path, message);
        self.mark_violations_redundant(index..index + 1);
    }

    fn mark_violations_redundant(&mut self, indices: Range<usize>) {
        if let Some(report) = &mut self.report {
            report.set_kind(indices, ViolationKind::Redundant);
        }
    }

    fn validate_junctors(&mut self, schema: &Schema, value: &Value, path: &LazyPath) -> MatchScore {
        let mut score = 0;
        if !schema.any_of.is_empty() {
            score += self.validate_alternatives(&schema.any_of, false, value, path);
        }
        if !schema.one_of.is_empty() {
            score += self.validate_alternatives(&schema.one_of, true, value, path);
        }
        if !schema.all_of.is_empty() {
            score += self.validate_all_of(&schema.all_of, value, path);
        }
        if let Some(excluded) =
            schema.not.as_ref().filter(|branch| self.test_branch(branch, value, path).0)
        {
            let validator =
                KeywordValidator { report: None, violation_count: 0, variant: None, ..*self };
            let matches_branch = |branch: &Schema| validator.test_branch(branch, value, path).0;
            self.report_without_field(path, || {
                branch_messages::describe_forbidden_match(excluded, value, &matches_branch)
            });
        }
        score
    }

    fn validate_all_of(
        &mut self,
        branches: &[Schema],
        value: &Value,
        path: &LazyPath,
    ) -> MatchScore {
        let (initial_count, reported_count) =
            (self.violation_count, self.get_reported_violations().len());
        let score =
            branches.iter().map(|branch| self.validate_node(branch, value, None, path)).sum();
        // The server adds its own cause, which is a duplicate if a branch already reported one
        // without a field.
        if self.violation_count > initial_count
            && !self.get_reported_violations()[reported_count..].iter().any(Violation::has_no_field)
        {
            self.report_summary(path, || "does not match every branch of its `allOf`".to_owned());
        }
        score
    }

    /// Validates `branches` as a `oneOf` if `is_exclusive`, and otherwise as an `anyOf`.
    fn validate_alternatives(
        &mut self,
        branches: &[Schema],
        is_exclusive: bool,
        value: &Value,
        path: &LazyPath,
    ) -> MatchScore {
        let (mut matched_branches, mut matched_score) = (Vec::new(), 0);
        let mut closest: Option<(&Schema, MatchScore)> = None;
        for branch in branches {
            match self.test_branch(branch, value, path) {
                (true, score) if !is_exclusive => return score,
                (true, score) => {
                    matched_branches.push(branch);
                    matched_score = score;
                }
                (false, score) if closest.is_none_or(|(_, best_value)| score > best_value) => {
                    closest = Some((branch, score))
                }
                (false, _) => {}
            }
        }
        match (matched_branches.len(), closest) {
            (1, _) => matched_score,
            (0, Some((branch, score))) => {
                self.report_closest_branch(branches, is_exclusive, branch, value, path);
                score
            }
            _ => {
                self.report_without_field(path, || {
                    branch_messages::describe_multiple_matches(&matched_branches, value)
                });
                0
            }
        }
    }

    /// Reports that none of `branches` matches, followed by the violations of `closest`.
    fn report_closest_branch(
        &mut self,
        branches: &[Schema],
        is_exclusive: bool,
        closest: &Schema,
        value: &Value,
        path: &LazyPath,
    ) {
        // Without a report only the count matters, and validating `closest` again would double the
        // work at each nesting level.
        if self.report.is_none() {
            self.violation_count += 1;
            return;
        }
        let reported_count = self.get_reported_violations().len();
        let Some(variant) = self.describe_variant(branches, closest, value) else {
            self.report_without_field(path, || {
                branch_messages::describe_no_match(branches, is_exclusive)
            });
            let has_summary = self.get_reported_violations().len() > reported_count;
            self.report_branch(
                (branches.len() > 1).then_some(ReportedVariant::Closest),
                closest,
                value,
                path,
            );
            if has_summary {
                self.prefer_summary_or_details(reported_count);
            }
            return;
        };
        if let Some(message) = branch_messages::describe_missing_fields(&variant, closest, value) {
            self.report_summary(path, || message.clone());
        }
        self.report_branch(Some(ReportedVariant::Named(variant.clone())), closest, value, path);
        // The server always reports a cause without a field, so ensure that there is one.
        if !self.get_reported_violations()[reported_count..].iter().any(Violation::has_no_field) {
            self.report_summary(path, || format!("does not match {variant}"));
        }
    }

    /// Describes the variant of `value` for which `closest`, one of `branches`, must match. The
    /// condition of an [`Exemption`] names other variants, so it uses the enclosing implication's.
    fn describe_variant(
        &self,
        branches: &[Schema],
        closest: &Schema,
        value: &Value,
    ) -> Option<String> {
        match (&self.variant, Exemption::from_any_of(branches)) {
            (Some(ReportedVariant::Named(variant)), Some(Exemption { consequence, .. }))
                if std::ptr::eq(consequence, closest) =>
            {
                Some(variant.clone())
            }
            _ => branch_messages::describe_selected_variant(branches, value),
        }
    }

    /// Marks either the summary at `index` or the details after it as redundant. The closest branch
    /// is a heuristic, so its details are preferred only if one is nested below a direct child.
    fn prefer_summary_or_details(&mut self, index: usize) {
        let [summary, details @ ..] = &self.get_reported_violations()[index..] else { return };
        let has_nested_detail =
            details.iter().any(|detail| detail.path.len() > summary.path.len() + 1);
        self.mark_violations_redundant(if has_nested_detail {
            index..index + 1
        } else {
            index + 1..usize::MAX
        });
    }

    fn report_branch(
        &mut self,
        variant: Option<ReportedVariant>,
        branch: &Schema,
        value: &Value,
        path: &LazyPath,
    ) {
        let outer = self.variant.clone();
        self.variant = variant.or_else(|| outer.clone());
        self.validate_node(branch, value, None, path);
        self.variant = outer;
    }
}

/// Whether the non-null `value` passes the server's check against `types`.
///
/// If `format` is set, any string or list passes unless `types` is numeric, and nothing else passes
/// an untyped node.
fn matches_type(types: &[Type], format: Option<&str>, value: &Value, features: FeatureSet) -> bool {
    let has = |type_| types.contains(&type_);
    let has_type = match value {
        Value::Number(number) => {
            has(Type::Number)
                || has(Type::Integer)
                    && (number.is_i64()
                        || number
                            .as_f64()
                            .is_some_and(|float| number::is_accepted_as_integer(float, features)))
        }
        Value::String(_) => has(Type::String),
        Value::Array(_) => has(Type::Array),
        Value::Object(_) => has(Type::Object),
        Value::Bool(_) | Value::Null => has(Type::Boolean),
    };
    match format {
        None => has_type || types.is_empty(),
        Some(_) => {
            has_type
                || (value.is_string() || value.is_array())
                    && !has(Type::Number)
                    && !has(Type::Integer)
        }
    }
}

/// Whether `value` equals the `enum` `member` after Go converts it to the member's type.
pub(crate) fn equals_enum_member(value: &Value, member: &Value) -> bool {
    match (value, member) {
        (Value::Null, _) => false,
        (Value::Number(value), Value::Number(member)) => match member.as_i64() {
            Some(member) => {
                value.as_i64().or(value.as_f64().map(number::truncate_to_i64)) == Some(member)
            }
            None => value.as_f64() == member.as_f64(),
        },
        (Value::Number(value), Value::String(member)) => value.as_i64().is_some_and(|code| {
            member.chars().eq([code
                .try_into()
                .ok()
                .and_then(char::from_u32)
                .unwrap_or(char::REPLACEMENT_CHARACTER)])
        }),
        _ => value == member,
    }
}
