//! Writes a constraint as the keywords of a schema.

use super::nodes;
use crate::Schema;
use crate::lower::model::constraint::Constraint;
use crate::shape::{Bound, Count};

impl Constraint {
    /// Writes this constraint's keyword to `schema`. If the keyword is set already, adds the
    /// constraint in an `allOf` or `anyOf`.
    pub fn write_keywords(&self, schema: &mut Schema) {
        let is_written = match self {
            Constraint::Bound(bound, value) if value.fract() != 0.0 => {
                return write_fractional_bound(*bound, *value, schema);
            }
            Constraint::Bound(bound, value) => write_bound(*bound, *value, schema),
            Constraint::MultipleOf(factor) => set_if_absent(&mut schema.multiple_of, *factor),
            Constraint::Count(count, value) => {
                set_if_absent(get_count_keyword_mut(*count, schema), *value)
            }
            Constraint::Pattern(pattern) => set_if_absent(&mut schema.pattern, pattern.to_string()),
            Constraint::Formats(formats) => match formats.as_slice() {
                [format] => set_if_absent(&mut schema.format, format.to_string()),
                _ if schema.any_of.is_empty() => {
                    for format in formats {
                        nodes::push_branch(&mut schema.any_of).format = Some(format.to_string());
                    }
                    true
                }
                _ => false,
            },
            #[cfg(feature = "schemars")]
            Constraint::Verbatim(branch) => return schema.all_of.push((**branch).clone()),
            Constraint::Numbers(numbers) => {
                schema.any_of.is_empty() && {
                    for number in numbers {
                        let branch = nodes::push_branch(&mut schema.any_of);
                        (branch.minimum, branch.maximum) = (Some(*number), Some(*number));
                    }
                    true
                }
            }
            Constraint::Enum(values) if schema.enum_.is_empty() && !schema.nullable => {
                schema.enum_.clone_from(values);
                true
            }
            // Null fails every `enum`, but is not checked against `allOf`, `anyOf`, `oneOf` or
            // `not`.
            Constraint::Enum(_) => false,
            Constraint::NotEnum(values) => {
                schema.not.is_none() && {
                    nodes::get_or_insert_child(&mut schema.not).enum_.clone_from(values);
                    true
                }
            }
        };
        if !is_written {
            self.write_keywords(allocate_branch(schema));
        }
    }
}

/// Returns a branch of `schema` that every value must also satisfy. `kubectl explain` shows a node
/// with a single `allOf` branch as an object, so a typed node gets the equivalent single-branch
/// `anyOf`.
fn allocate_branch(schema: &mut Schema) -> &mut Schema {
    match (schema.type_, schema.any_of.len()) {
        (Some(_), 0) => nodes::push_branch(&mut schema.any_of),
        (Some(_), 1) => &mut schema.any_of[0],
        _ => nodes::push_branch(&mut schema.all_of),
    }
}

fn set_if_absent<T>(keyword: &mut Option<T>, value: T) -> bool {
    keyword.is_none() && keyword.replace(value).is_none()
}

fn write_bound(bound: Bound, value: f64, schema: &mut Schema) -> bool {
    let (keyword, exclusive) = match bound.upper {
        true => (&mut schema.maximum, &mut schema.exclusive_maximum),
        false => (&mut schema.minimum, &mut schema.exclusive_minimum),
    };
    let was_unset = set_if_absent(keyword, value);
    *exclusive |= was_unset && bound.exclusive;
    was_unset
}

/// Writes `bound` with the fractional `value` to `schema`. The API server truncates such a bound
/// before comparing an integer with it, so this also adds the keywords that correct the result for
/// the integer `value.trunc()`.
fn write_fractional_bound(bound: Bound, value: f64, schema: &mut Schema) {
    let truncation_is_allowed = (value > 0.0) == bound.upper;
    let emitted_bound = Bound { exclusive: bound.exclusive && !truncation_is_allowed, ..bound };
    if !write_bound(emitted_bound, value, schema) {
        write_bound(emitted_bound, value, nodes::push_branch(&mut schema.all_of));
    }
    match (bound.exclusive, truncation_is_allowed) {
        (true, true) => Constraint::NotEnum(vec![value.into()]).write_keywords(schema),
        (false, false) => {
            Constraint::Bound(Bound { exclusive: true, ..bound }, value.trunc() + 0.0)
                .write_keywords(schema)
        }
        _ => {}
    }
}

fn get_count_keyword_mut(count: Count, schema: &mut Schema) -> &mut Option<i64> {
    match count {
        Count::MIN_LENGTH => &mut schema.min_length,
        Count::MAX_LENGTH => &mut schema.max_length,
        Count::MIN_ITEMS => &mut schema.min_items,
        Count::MAX_ITEMS => &mut schema.max_items,
        Count::MIN_PROPERTIES => &mut schema.min_properties,
        Count::MAX_PROPERTIES => &mut schema.max_properties,
    }
}
