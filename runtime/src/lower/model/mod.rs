//! The intermediate representation between a shape and a schema. It describes the JSON that a type
//! accepts, regardless of what a CRD can express.

pub(crate) mod constraint;
pub(crate) mod docs;
pub(crate) mod error;
pub(crate) mod json_shape;
pub(crate) mod object;
pub(crate) mod rules;
pub(crate) mod rustdoc;

use std::collections::BTreeSet;

/// Up to this number of variants, a variant's branch and description may list the keys of all other
/// variants. That is easier to read, but has quadratic size.
pub(crate) const MAX_SMALL_ENUM_VARIANTS: usize = 16;

pub(crate) fn sort_and_dedup(mut names: Vec<&str>) -> Vec<&str> {
    names.sort_unstable();
    names.dedup();
    names
}

/// Removes each of `items` whose `get_key` equals that of an earlier item.
pub(crate) fn remove_duplicates<T>(items: &mut Vec<T>, get_key: fn(&T) -> String) {
    if items.len() > 1 {
        let mut seen_keys = BTreeSet::new();
        items.retain(|item| seen_keys.insert(get_key(item)));
    }
}
