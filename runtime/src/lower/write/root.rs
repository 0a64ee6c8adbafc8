//! Declares the properties that the branches of a resource's root reference.

use super::nodes;
use crate::Schema;
use std::mem::swap;

pub(crate) fn declare_branch_properties(root: &mut Schema) {
    let mut junctors = Schema::default();
    swap_junctors(root, &mut junctors);
    declare_properties(&junctors, root);
    swap_junctors(root, &mut junctors);
}

fn swap_junctors(left: &mut Schema, right: &mut Schema) {
    swap(&mut left.all_of, &mut right.all_of);
    swap(&mut left.one_of, &mut right.one_of);
    swap(&mut left.any_of, &mut right.any_of);
    swap(&mut left.not, &mut right.not);
}

/// Declares on `node` each property that `branch` references. The API server requires this at a
/// root, even inside free-form JSON.
fn declare_properties(branch: &Schema, node: &mut Schema) {
    for inner in [&branch.all_of, &branch.one_of, &branch.any_of]
        .into_iter()
        .flatten()
        .chain(branch.not.as_deref())
    {
        declare_properties(inner, node);
    }
    if node.additional_properties.is_none() {
        for (name, inner) in &branch.properties {
            let is_new = !node.properties.contains_key(name);
            declare_properties(
                inner,
                allow_any_json_if(is_new, nodes::get_or_insert_property(node, name)),
            );
        }
    }
    if let Some(inner) = &branch.items {
        declare_properties(
            inner,
            allow_any_json_if(node.items.is_none(), nodes::get_or_insert_child(&mut node.items)),
        );
    }
}

fn allow_any_json_if(is_new: bool, node: &mut Schema) -> &mut Schema {
    node.preserve_unknown_fields |= is_new;
    node.nullable |= is_new;
    node
}
