//! Checks the markers that apply to a value and to everything inside it.

use super::target::MarkerTarget;
use crate::analysis::id_set::IdSet;
use crate::shape::cursor::{ShapeCursor, UnwrappedShape};
use crate::shape::identity::hash_named_type;
use crate::shape::summary::subtree_flags;
use crate::shape::*;
use crate::verify::error::message::CheckResult;

/// The maximum search depth. It keeps recursion within the const evaluator's stack limit.
const MAX_LEVELS: u32 = 40;

pub(crate) const fn check_partial(target: &MarkerTarget) -> CheckResult {
    if let Some(false) = search_subtree(target, SubtreeQuery::KubernetesStruct) {
        bail!(
            "`partial` has no effect on {here}, which contains no struct from k8s-openapi. Remove \
             `partial`. In a struct of your own, make each field that may be omitted an `Option`"
        );
    }
    if target.summary.has_flag(subtree_flags::TRANSITION) {
        bail!(
            "`partial` on {here} covers a value with `immutable` or a rule on `oldSelf`. serde \
             writes a missing field back as empty or zero, and the rule would treat that as a \
             change. Remove `partial` or the rule, or move `partial` to a field that may change"
        );
    }
    Ok(())
}

pub(crate) const fn check_nullable(target: &MarkerTarget) -> CheckResult {
    if let Some(false) = search_subtree(target, SubtreeQuery::Option) {
        bail!(
            "`nullable` has no effect on {here}, which neither is nor contains an `Option`. serde \
             reads null only as an `Option`, so make the value an `Option`, or remove `nullable`"
        );
    }
    Ok(())
}

pub(crate) const fn check_no_nested_defaults(target: &MarkerTarget) -> CheckResult {
    if let Some(false) = search_subtree(target, SubtreeQuery::Default) {
        bail!(
            "`no_nested_defaults` has no effect on {here}, which contains no field with a default. \
             Remove it. To omit the default of one field from the CRD, put `no_default` on that \
             field"
        );
    }
    if target.summary.has_flag(subtree_flags::IMMUTABLE)
        && let Some(true) = search_subtree(target, SubtreeQuery::ImmutableDefault)
    {
        bail!(
            "`no_nested_defaults` on {here} omits the default of an `immutable` value from the \
             CRD, so a CEL rule cannot determine whether setting that value changes it. Move \
             `no_nested_defaults` to the other fields, or make the immutable value required"
        );
    }
    Ok(())
}

#[derive(Clone, Copy)]
enum SubtreeQuery {
    KubernetesStruct,
    Option,
    Default,
    /// A default of an immutable field, or inside an immutable value.
    ImmutableDefault,
}

impl SubtreeQuery {
    /// Whether `value` itself matches. `flags` are those of the field whose type is `value`.
    const fn matches_value(self, value: &UnwrappedShape, flags: u16) -> bool {
        match self {
            SubtreeQuery::KubernetesStruct => matches!(
                (value.body, value.owner),
                (Shape::Struct(_), Some(NamedType { id: NamedType::FROM_TABLE.., .. }))
            ),
            SubtreeQuery::Option => value.in_option && flags & FieldFlags::FLATTEN == 0,
            SubtreeQuery::Default => {
                flags & FieldFlags::STATED_DEFAULT != 0
                    || matches!(value.body, Shape::FromJsonSchema(_))
                    || has_marker!(value, Marker::Hint(Hint::Default { .. }))
            }
            SubtreeQuery::ImmutableDefault => false,
        }
    }
}

/// Whether `target` or a value inside it matches `query`. `None` if the search ends undecided.
const fn search_subtree(target: &MarkerTarget, query: SubtreeQuery) -> Option<bool> {
    let mut search = SubtreeSearch { visited: IdSet::new(), is_truncated: false };
    match search.contains_match(target.unwrapped.cursor.shape, 0, query, 0) {
        false if search.is_truncated => None,
        is_found => Some(is_found),
    }
}

struct SubtreeSearch {
    visited: IdSet<1024>,
    is_truncated: bool,
}

impl SubtreeSearch {
    const fn contains_match(
        &mut self,
        shape: Ref,
        flags: u16,
        mut query: SubtreeQuery,
        level: u32,
    ) -> bool {
        let value = ShapeCursor::new(shape).unwrap_shape();
        if matches!(query, SubtreeQuery::ImmutableDefault)
            && has_marker!(value, Marker::Immutable(_))
        {
            query = SubtreeQuery::Default;
        }
        if query.matches_value(&value, flags) {
            return true;
        }
        if level == MAX_LEVELS || self.visited.is_full() {
            self.is_truncated = true;
            return false;
        }
        if let (Some(owner), Shape::Struct(_) | Shape::Enum(_)) = (value.owner, value.body)
            && !self.visited.insert(hash_named_type(owner) ^ (query as u64) << 1)
        {
            return false;
        }
        match *value.body {
            Shape::List(inner, _) | Shape::Map { value: inner, .. } => {
                return self.contains_match(inner, 0, query, level + 1);
            }
            Shape::Struct(Struct { fields, .. }) => for_each!(for field in fields {
                if self.contains_match(field.shape, field.flags, query, level + 1) {
                    return true;
                }
            }),
            Shape::Enum(Enum { variants, .. }) => for_each!(for variant in variants {
                if let Some(content) = variant.content
                    && self.contains_match(content, 0, query, level + 1)
                {
                    return true;
                }
            }),
            _ => {}
        }
        false
    }
}
