//! The API server's limits, and the names that it recognizes.

use crate::Type;

/// The maximum size of a request body, in bytes. The CEL cost estimator also uses it as the size of
/// an unbounded value.
pub const MAX_REQUEST_BYTES: usize = 3 << 20;

/// The maximum estimated cost of one CEL rule, multiplied by the cardinality of its node.
pub const MAX_RULE_COST: u64 = 10_000_000;

/// The maximum estimated cost of all CEL rules in one version's schema.
pub const MAX_SCHEMA_COST: u64 = 100_000_000;

/// The maximum runtime cost of one evaluation of a CEL rule, regardless of its estimate.
pub const MAX_RUNTIME_COST: u64 = 1_000_000;

/// The maximum total size of an object's annotations in bytes, including the keys.
pub const MAX_ANNOTATION_BYTES: usize = 256 << 10;

/// The maximum size of a version's `deprecationWarning`, in bytes.
pub const MAX_DEPRECATION_WARNING_BYTES: usize = 256;

/// The maximum number of `selectableFields` in a version.
pub const MAX_SELECTABLE_FIELDS: usize = 8;

/// The annotation that a CRD needs if its group is `k8s.io`, `kubernetes.io` or a subdomain of
/// either.
pub const APPROVAL_ANNOTATION: &str = "api-approved.kubernetes.io";

/// The types of a printer column.
pub const COLUMN_TYPES: &[&str] = &["integer", "number", "string", "boolean", "date"];

/// The formats of a printer column.
pub const COLUMN_FORMATS: &[&str] =
    &["int32", "int64", "float", "double", "byte", "date", "date-time", "password"];

/// The string formats that every supported release enforces. The server ignores dashes in a
/// format's name.
pub const STRING_FORMATS: &[&str] = &[
    "bsonobjectid",
    "byte",
    "cidr",
    "creditcard",
    "date",
    "date-time",
    "datetime",
    "duration",
    "email",
    "hexcolor",
    "hostname",
    "ipv4",
    "ipv6",
    "isbn",
    "isbn10",
    "isbn13",
    "mac",
    "password",
    "rgbcolor",
    "ssn",
    "uri",
    "uuid",
    "uuid3",
    "uuid4",
    "uuid5",
];

/// The fields that every resource has, regardless of its schema.
pub const RESOURCE_FIELDS: &[(&str, Type)] =
    &[("apiVersion", Type::String), ("kind", Type::String), ("metadata", Type::Object)];

/// Whether `name` is among [`RESOURCE_FIELDS`].
#[must_use]
pub const fn is_resource_field(name: &str) -> bool {
    let mut fields = RESOURCE_FIELDS;
    while let [(field, _), others @ ..] = fields {
        if crate::keyword_names::find_index(name, &[field]).is_some() {
            return true;
        }
        fields = others;
    }
    false
}

/// A field of `ObjectMeta`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MetadataField {
    /// The field's JSON key.
    pub name: &'static str,
    /// The field's JSON type.
    pub type_: Type,
    /// The type of a list's items, or of a map's values.
    pub contents: Option<Type>,
}

const fn define_metadata_field(
    name: &'static str,
    type_: Type,
    contents: Option<Type>,
) -> MetadataField {
    MetadataField { name, type_, contents }
}

/// The fields of `ObjectMeta`. The server drops any other key from a resource's `metadata`.
pub const METADATA_FIELDS: &[MetadataField] = &[
    define_metadata_field("name", Type::String, None),
    define_metadata_field("generateName", Type::String, None),
    define_metadata_field("namespace", Type::String, None),
    define_metadata_field("resourceVersion", Type::String, None),
    define_metadata_field("selfLink", Type::String, None),
    define_metadata_field("uid", Type::String, None),
    define_metadata_field("creationTimestamp", Type::String, None),
    define_metadata_field("deletionTimestamp", Type::String, None),
    define_metadata_field("generation", Type::Integer, None),
    define_metadata_field("deletionGracePeriodSeconds", Type::Integer, None),
    define_metadata_field("annotations", Type::Object, Some(Type::String)),
    define_metadata_field("labels", Type::Object, Some(Type::String)),
    define_metadata_field("finalizers", Type::Array, Some(Type::String)),
    define_metadata_field("managedFields", Type::Array, Some(Type::Object)),
    define_metadata_field("ownerReferences", Type::Array, Some(Type::Object)),
];
