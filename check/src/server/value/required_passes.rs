//! Determines which of the server's passes over an object can have an effect for a schema.

use super::defaulting;
use super::prune::prune_unknown_fields;
use structural_schema_types::{ListType, Schema};

/// The passes that a schema requires. Each traverses the whole object, and most schemas require
/// few.
#[derive(Clone, Copy, Default)]
pub(crate) struct RequiredPasses {
    pub defaults: bool,
    pub embedded_resources: bool,
    /// Whether the schema has a set or a map list.
    pub unique_items: bool,
    /// Whether a default can add a value that the server removes when it decodes the stored object.
    pub second_decoding: bool,
}

impl RequiredPasses {
    pub fn from_schema(root: &Schema) -> Self {
        let mut passes = RequiredPasses::default();
        passes.add_node(root);
        passes
    }

    fn add_node(&mut self, node: &Schema) {
        self.defaults |= node.default.is_some();
        self.embedded_resources |= node.embedded_resource;
        self.unique_items |= matches!(node.list_type, Some(ListType::Set | ListType::Map));
        self.second_decoding |= node.embedded_resource || is_default_changed_by_decoding(node);
        node.children().for_each(|(_, child)| self.add_node(child));
    }
}

fn is_default_changed_by_decoding(node: &Schema) -> bool {
    node.default.as_ref().is_some_and(|default| {
        let mut decoded = default.clone();
        prune_unknown_fields(node, &mut decoded, false, &mut |_| {});
        defaulting::drop_nulls(node, &mut decoded);
        decoded != *default
    })
}
