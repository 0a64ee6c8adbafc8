//! Tests whether two shapes have equal schemas, or one schema accepts every value of the other.
//!
//! Both tests return false when inconclusive, which at worst rejects an expressible shape.

use super::id_set::IdSet;
use super::traversal::compute_summary;
use crate::const_str;
use crate::const_str::mix_hash;
use crate::shape::cursor::{ShapeCursor, UnwrappedShape};
use crate::shape::identity::{AMBIGUOUS_HASH_BIT, compute_marker_hashes, hash_named_type};
use crate::shape::map_keys::{MapKeys, classify_map_keys};
use crate::shape::*;

/// The maximum comparison depth. It keeps recursion within the const evaluator's stack limit.
const MAX_LEVELS: u8 = 12;

#[derive(Clone, Copy)]
enum ShapeRelation {
    Equal,
    /// The schemas are equal, including defaults and set semantics.
    Interchangeable,
    Superset,
}

/// Whether `left` and `right` have equal schemas, ignoring docs, defaults, inferred list types and
/// top-level nullability.
pub(crate) const fn are_schemas_equal(left: &UnwrappedShape, right: &UnwrappedShape) -> bool {
    ShapeComparator { relation: ShapeRelation::Equal, visited_pairs: IdSet::new() }
        .compare_unwrapped(left, right, 0)
}

pub(crate) const fn are_equal_with_nullability(left: ShapeCursor, right: ShapeCursor) -> bool {
    ShapeComparator { relation: ShapeRelation::Equal, visited_pairs: IdSet::new() }
        .compare_cursors(left, right, 0)
}

/// Whether the schema of `left` is also valid for `right`, as a tuple requires of its first member.
pub(crate) const fn are_interchangeable(left: ShapeCursor, right: ShapeCursor) -> bool {
    ShapeComparator { relation: ShapeRelation::Interchangeable, visited_pairs: IdSet::new() }
        .compare_cursors(left, right, 0)
}

/// Whether `superset` accepts every non-null value that serde serializes for `subset`.
pub(crate) const fn accepts_all_values_of(
    superset: &UnwrappedShape,
    subset: &UnwrappedShape,
) -> bool {
    ShapeComparator { relation: ShapeRelation::Superset, visited_pairs: IdSet::new() }
        .compare_unwrapped(superset, subset, 0)
}

struct ShapeComparator {
    relation: ShapeRelation,
    /// Type pairs that are being compared or were found equal. Any mismatch ends the comparison, so
    /// a repeated pair counts as equal.
    visited_pairs: IdSet<128>,
}

impl ShapeComparator {
    const fn compare_cursors(&mut self, left: ShapeCursor, right: ShapeCursor, level: u8) -> bool {
        let (left, right) = (left.unwrap_shape(), right.unwrap_shape());
        let nullability_matches = match self.relation {
            ShapeRelation::Equal | ShapeRelation::Interchangeable => {
                left.in_option == right.in_option && left.optional == right.optional
            }
            ShapeRelation::Superset => {
                left.in_option || !right.in_option || matches!(left.body, Shape::Any)
            }
        };
        nullability_matches
            && level < MAX_LEVELS
            && self.compare_unwrapped(&left, &right, level + 1)
    }

    const fn compare_unwrapped(
        &mut self,
        left: &UnwrappedShape,
        right: &UnwrappedShape,
        level: u8,
    ) -> bool {
        let is_exact = !matches!(self.relation, ShapeRelation::Superset);
        if left.marked || right.marked {
            let (left_part, right_part) =
                (compute_marker_hashes(left), compute_marker_hashes(right));
            let limits_match =
                left_part.limits == right_part.limits || !is_exact && left_part.limits == 0;
            let preservation_matches = left_part.preserves_unknown_fields
                == right_part.preserves_unknown_fields
                || !is_exact;
            if !limits_match
                || !preservation_matches
                || left_part.extensions != right_part.extensions
            {
                return false;
            }
        }
        if let (Some(left_part), Some(right_part), Shape::Struct(_) | Shape::Enum(_)) =
            (left.owner, right.owner, left.body)
        {
            let (left_part, right_part) = (hash_named_type(left_part), hash_named_type(right_part));
            if left_part == right_part && left_part & AMBIGUOUS_HASH_BIT == 0
                || is_exact && !self.visited_pairs.insert(mix_hash(left_part, right_part))
            {
                return true;
            }
        }
        match (left.body, right.body) {
            (Shape::Any, Shape::Any)
            | (Shape::Null, Shape::Null)
            | (Shape::Boolean, Shape::Boolean) => true,
            (Shape::Float(_), Shape::Float(_)) => true,
            (Shape::Integer(left_part), Shape::Integer(right_part)) if is_exact => {
                clamp_to_i64(left_part.min) == clamp_to_i64(right_part.min)
                    && clamp_to_i64(left_part.max) == clamp_to_i64(right_part.max)
                    && left_part.nonzero == right_part.nonzero
            }
            (Shape::Integer(left_part), Shape::Integer(right_part)) => {
                left_part.min <= right_part.min
                    && left_part.max >= right_part.max
                    && (right_part.nonzero || !left_part.nonzero)
            }
            (Shape::String(left_part), Shape::String(right_part)) => {
                is_unconstrained_string(left_part)
                    && (is_unconstrained_string(right_part) || !is_exact)
                    || const_str::are_equal(left_part.name, right_part.name)
            }
            (
                Shape::List(_, Collection::Set | Collection::OrderedSet),
                Shape::List(_, Collection::Sequence | Collection::Fixed),
            ) if !matches!(self.relation, ShapeRelation::Equal) => false,
            (Shape::List(left_part, _), Shape::List(right_part, _)) => self.compare_cursors(
                left.get_element_cursor(*left_part),
                right.get_element_cursor(*right_part),
                level,
            ),
            (Shape::Map { key, value }, Shape::Map { key: right_key, value: right_value }) => {
                let both_unrestricted = matches!(
                    (classify_map_keys(*key), classify_map_keys(*right_key)),
                    (MapKeys::Unrestricted, MapKeys::Unrestricted)
                );
                (both_unrestricted || are_keys_equal(*key, *right_key, level))
                    && self.compare_cursors(
                        left.get_element_cursor(*value),
                        right.get_element_cursor(*right_value),
                        level,
                    )
            }
            (Shape::Struct(left_part), Shape::Struct(right_part)) if is_exact => {
                self.are_fields_equal(left_part, right_part, level)
            }
            (Shape::Struct(left_part), Shape::Struct(right_part)) => {
                self.accepts_all_fields(left_part, right_part, level)
            }
            (Shape::Enum(left_part), Shape::Enum(right_part))
                if self.compare_variants(left_part, right_part, level) =>
            {
                true
            }
            _ if is_exact => false,
            (Shape::Any, _) | (Shape::Float(_), Shape::Integer(_)) => true,
            (Shape::String(left_part), _) => {
                is_unconstrained_string(left_part)
                    && compute_summary(right.cursor).types.is(JsonTypes::STRING)
            }
            (Shape::Enum(Enum { variants, .. }), _) => {
                let variants = *variants;
                for_each!(for variant in variants {
                    if let Variant { content: Some(content), flags: VariantFlags::UNTAGGED, .. } =
                        *variant
                        && level < MAX_LEVELS
                        && self.compare_unwrapped(
                            &ShapeCursor::new(content).unwrap_shape(),
                            right,
                            level + 1,
                        )
                    {
                        return true;
                    }
                });
                false
            }
            _ => false,
        }
    }

    const fn are_fields_equal(&mut self, left: &Struct, right: &Struct, level: u8) -> bool {
        const COMPARED_FLAGS: u16 = FieldFlags::FLATTEN | FieldFlags::ALIAS | FieldFlags::OPTIONAL;
        if left.fields.len() != right.fields.len()
            || (left.flags ^ right.flags) & StructFlags::DENIES_UNKNOWN_FIELDS != 0
        {
            return false;
        }
        for_each!(for (index, field) in left.fields {
            let other = &right.fields[index];
            let names_match = field.flags & FieldFlags::FLATTEN != 0
                || const_str::are_equal(field.name, other.name);
            // Const code cannot compare two defaults.
            let has_own_default = matches!(self.relation, ShapeRelation::Interchangeable)
                && field.flags & FieldFlags::DEFAULT_VALUE != 0;
            if !names_match
                || has_own_default
                || (field.flags ^ other.flags) & COMPARED_FLAGS != 0
                || !self.compare_cursors(
                    ShapeCursor::new(field.shape),
                    ShapeCursor::new(other.shape),
                    level,
                )
            {
                return false;
            }
        });
        true
    }

    /// Whether `read` declares every field of `written`, and `written` has every field that `read`
    /// requires.
    const fn accepts_all_fields(&mut self, read: &Struct, written: &Struct, level: u8) -> bool {
        let mut unread_count = 0;
        for_each!(for field in written.fields {
            unread_count += (field.flags & FieldFlags::ALIAS == 0) as usize;
        });
        for_each!(for field in read.fields {
            let mut found = false;
            for_each!(for other in written.fields {
                if other.flags & FieldFlags::ALIAS == 0
                    && (field.flags ^ other.flags) & FieldFlags::FLATTEN == 0
                    && const_str::are_equal(field.name, other.name)
                {
                    found = self.compare_cursors(
                        ShapeCursor::new(field.shape),
                        ShapeCursor::new(other.shape),
                        level,
                    );
                }
            });
            unread_count = unread_count.saturating_sub(found as usize);
            let may_be_missing = field.flags & (FieldFlags::OPTIONAL | FieldFlags::ALIAS) != 0
                || ShapeCursor::new(field.shape).unwrap_shape().optional;
            if !found && !may_be_missing {
                return false;
            }
        });
        unread_count == 0
    }

    const fn compare_variants(&mut self, left: &Enum, right: &Enum, level: u8) -> bool {
        let tagging_matches = match (left.tagging, right.tagging) {
            (Tagging::External, Tagging::External) => true,
            (Tagging::Internal { tag }, Tagging::Internal { tag: other }) => {
                const_str::are_equal(tag, other)
            }
            (
                Tagging::Adjacent { tag, content, denies_unknown_fields, .. },
                Tagging::Adjacent {
                    tag: right_tag,
                    content: right_content,
                    denies_unknown_fields: right_denies_unknown_fields,
                    ..
                },
            ) => {
                const_str::are_equal(tag, right_tag)
                    && const_str::are_equal(content, right_content)
                    && *denies_unknown_fields == *right_denies_unknown_fields
            }
            _ => false,
        };
        if !tagging_matches || left.variants.len() != right.variants.len() {
            return false;
        }
        for_each!(for (index, variant) in left.variants {
            let other = &right.variants[index];
            let names_match = variant.flags & VariantFlags::UNTAGGED != 0
                || const_str::are_equal(variant.name, other.name);
            let contents_match = match (variant.content, other.content) {
                _ if variant.flags != other.flags || !names_match => false,
                (Some(left), Some(right)) => {
                    self.compare_cursors(ShapeCursor::new(left), ShapeCursor::new(right), level)
                }
                (left, right) => left.is_none() && right.is_none(),
            };
            if !contents_match {
                return false;
            }
        });
        true
    }
}

const fn are_keys_equal(left: Ref, right: Ref, level: u8) -> bool {
    ShapeComparator { relation: ShapeRelation::Equal, visited_pairs: IdSet::new() }.compare_cursors(
        ShapeCursor::new(left),
        ShapeCursor::new(right),
        level,
    )
}

const fn is_unconstrained_string(text: &StringType) -> bool {
    text.formats.is_empty() && text.pattern.is_none()
}

/// Clamps `bound` to the range that the API server can store.
const fn clamp_to_i64(bound: i128) -> i64 {
    if bound > i64::MAX as i128 {
        i64::MAX
    } else if bound < i64::MIN as i128 {
        i64::MIN
    } else {
        bound as i64
    }
}

#[cfg(all(test, feature = "schemars"))]
mod tests {
    use super::*;
    use crate::StructuralSchema;

    #[test]
    fn are_equal_with_nullability_distinguishes_json_schema_arguments() {
        #[derive(StructuralSchema)]
        #[structural(crate = crate)]
        #[allow(dead_code, reason = "the type is only described")]
        struct Parent<T> {
            #[structural(from_json_schema)]
            value: T,
        }
        assert!(!are_equal_with_nullability(
            ShapeCursor::new(<Parent<u8>>::SHAPE),
            ShapeCursor::new(<Parent<bool>>::SHAPE)
        ));
    }
}
