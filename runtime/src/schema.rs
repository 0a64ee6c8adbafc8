//! [`Schema`] and the types of its keywords.

pub use structural_schema_types::{
    AdditionalProperties, ExternalDocs, Junctor, ListType, MapType, Reason, Schema, Step, Type,
    ValidationRule,
};
