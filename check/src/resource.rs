//! The schema of the fields that every resource has, declared or not.

use structural_schema_types::server::{METADATA_FIELDS, MetadataField, RESOURCE_FIELDS};
use structural_schema_types::{AdditionalProperties, Schema, Type};

/// Builds the schema of `apiVersion`, `kind` and `metadata`, with the metadata fields whose names
/// pass `is_included`.
pub(crate) fn build_implicit_schema(is_included: impl Fn(&str) -> bool) -> Schema {
    let create_schema = |type_| Schema { type_: Some(type_), ..Schema::default() };
    let create_property = |field: &MetadataField| {
        let mut schema = create_schema(field.type_);
        match (field.type_, field.contents.map(create_schema).map(Box::new)) {
            (Type::Array, items) => schema.items = items,
            (_, values) => schema.additional_properties = values.map(AdditionalProperties::Schema),
        }
        (field.name.to_owned(), schema)
    };
    let mut resource = create_schema(Type::Object);
    for &(name, type_) in RESOURCE_FIELDS {
        let mut schema = create_schema(type_);
        if name == "metadata" {
            schema.properties = METADATA_FIELDS
                .iter()
                .filter(|field| is_included(field.name))
                .map(create_property)
                .collect();
        }
        resource.properties.insert(name.to_owned(), schema);
    }
    resource
}
