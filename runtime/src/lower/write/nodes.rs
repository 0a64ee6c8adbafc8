//! Adds nodes to a schema. These functions are not inlined, because each call site that creates or
//! moves a `Schema` gets its own 4 kB copy of the drop glue.

use crate::schema::{AdditionalProperties, Schema};

/// Returns the property `name` of `parent`, inserting an empty schema if it is missing.
#[inline(never)]
pub(crate) fn get_or_insert_property<'s>(parent: &'s mut Schema, name: &str) -> &'s mut Schema {
    parent.properties.entry(name.to_owned()).or_default()
}

/// Sets the `additionalProperties` of `map` to an empty schema, and returns that schema.
#[inline(never)]
pub(crate) fn insert_map_values(map: &mut Schema) -> &mut Schema {
    match map.additional_properties.insert(AdditionalProperties::Schema(Box::default())) {
        AdditionalProperties::Schema(values) => values,
        AdditionalProperties::Allowed(_) => {
            unreachable!("`additional_properties` was just set to a schema")
        }
    }
}

/// Returns the schema in `keyword` (`items` or `not`), inserting an empty schema if it is `None`.
#[inline(never)]
pub(crate) fn get_or_insert_child(keyword: &mut Option<Box<Schema>>) -> &mut Schema {
    keyword.get_or_insert_default()
}

/// Appends an empty branch to `junctor`, and returns it.
#[inline(never)]
pub(crate) fn push_branch(junctor: &mut Vec<Schema>) -> &mut Schema {
    junctor.push_mut(Schema::default())
}
