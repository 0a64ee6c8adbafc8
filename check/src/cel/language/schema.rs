//! The CEL view of a schema node: its type, its fields, and the sizes that the cost estimator uses.

use super::types::{CelKind, CelType};
use crate::release::{Feature, FeatureSet};
use crate::resource::build_implicit_schema;
use serde_json::Value;
use std::borrow::Cow;
use std::collections::HashSet;
use std::ptr;
use std::sync::LazyLock;
use structural_schema_types::cel::{self, RESERVED, is_selectable, unescape_field_name};
use structural_schema_types::server::MAX_REQUEST_BYTES;
use structural_schema_types::{Schema, Step, Type as JsonType};

/// The maximum number of bytes between two quotes or brackets in a request.
const MAX_CONTENT_BYTES: u64 = MAX_REQUEST_BYTES as u64 - 2;

/// The fields that CEL can access on every resource. They replace the schema's declarations, unless
/// it declares all four.
static IMPLICIT_FIELDS: LazyLock<Schema> =
    LazyLock::new(|| build_implicit_schema(|name| matches!(name, "name" | "generateName")));

/// Returns the CEL identifier for the field `name`, or `None` if it cannot be escaped.
pub(crate) fn escape_field_name(name: &str) -> Option<Cow<'_, str>> {
    is_selectable(name).then(|| cel::escape_field_name(name))
}

/// Returns the escaped form of `name` if it is a reserved word. Most reserved words may follow a
/// dot unescaped.
pub(crate) fn escape_reserved_word(name: &str) -> Cow<'_, str> {
    if RESERVED.contains(&name) { format!("__{name}__").into() } else { name.into() }
}

/// A schema node with the type and the fields that it has in CEL.
#[derive(Clone, Copy)]
pub(crate) struct CelSchema<'s> {
    pub schema: &'s Schema,
    /// Whether this is a resource that has the fields of [`IMPLICIT_FIELDS`].
    has_implicit_fields: bool,
    role: ResourceRole,
    /// For a field of [`IMPLICIT_FIELDS`], its resource, which distinguishes the fields of two
    /// resources.
    owner: Option<&'s Schema>,
}

/// The position of a node relative to its resource.
#[derive(Clone, Copy, PartialEq)]
enum ResourceRole {
    Resource,
    Metadata,
    Name,
    GenerateName,
    Other,
}

/// Object types are nominal: each schema node is a distinct type.
impl PartialEq for CelSchema<'_> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.schema, other.schema)
            && self.owner.map(ptr::from_ref) == other.owner.map(ptr::from_ref)
    }
}

impl<'s> CelSchema<'s> {
    pub fn new(schema: &'s Schema, is_root_resource: bool) -> Self {
        fn declares_all_fields(schema: &Schema, implicit: &Schema) -> bool {
            implicit.properties.iter().all(|(name, implicit)| {
                schema.properties.get(name).is_some_and(|declared| {
                    declared.type_ == implicit.type_ && declares_all_fields(declared, implicit)
                })
            })
        }
        let role = if is_root_resource || schema.embedded_resource {
            ResourceRole::Resource
        } else {
            ResourceRole::Other
        };
        CelSchema {
            schema,
            has_implicit_fields: role == ResourceRole::Resource
                && !declares_all_fields(schema, &IMPLICIT_FIELDS),
            role,
            owner: None,
        }
    }

    /// Whether this node comes from [`IMPLICIT_FIELDS`], so that no attribute can bound it.
    pub fn is_implicit(self) -> bool {
        self.owner.is_some()
    }

    /// Returns the CEL kind, if this node is a list, a map or a scalar.
    pub fn to_kind(self) -> Option<CelKind> {
        Some(
            match (
                self.schema.type_.filter(|_| !self.schema.int_or_string)?,
                self.schema.format.as_deref(),
            ) {
                (JsonType::Array, _) => CelKind::List,
                (JsonType::Object, _) => self.schema.values().map(|_| CelKind::Map)?,
                (JsonType::String, Some("byte")) => CelKind::Bytes,
                (JsonType::String, Some("date" | "date-time")) => CelKind::Timestamp,
                (JsonType::String, Some("duration")) => CelKind::Duration,
                (JsonType::String, _) => CelKind::String,
                (JsonType::Integer, _) => CelKind::Int,
                (JsonType::Number, _) => CelKind::Double,
                (JsonType::Boolean, _) => CelKind::Bool,
            },
        )
    }

    pub fn is_object(self) -> bool {
        self.schema.type_ == Some(JsonType::Object)
            && !self.schema.int_or_string
            && self.schema.values().is_none()
    }

    /// Returns the schema of a list's items or a map's values.
    pub fn get_element(self) -> Option<Self> {
        match self.to_kind()? {
            CelKind::List => self.schema.items.as_deref(),
            CelKind::Map => self.schema.values(),
            _ => None,
        }
        .map(|element| CelSchema::new(element, false))
    }

    /// Whether rules can access this node. They cannot access an untyped node, or a list or map of
    /// untyped nodes.
    pub fn is_visible(self) -> bool {
        match self.to_kind() {
            Some(CelKind::List | CelKind::Map) => self.get_element().is_some_and(Self::is_visible),
            kind => kind.is_some() || self.schema.int_or_string || self.is_object(),
        }
    }

    /// Returns the CEL type of this node, which must be visible.
    pub fn to_cel_type(self) -> CelType<'s> {
        let element = || self.get_element().map_or(CelType::Dyn, Self::to_cel_type);
        match self.to_kind() {
            Some(CelKind::List) => CelType::Builtin(CelKind::List, vec![element()]),
            Some(CelKind::Map) => {
                CelType::Builtin(CelKind::Map, vec![CelKind::String.into(), element()])
            }
            Some(scalar) => scalar.into(),
            None if self.is_object() => CelType::Object(self),
            None => CelType::Dyn,
        }
    }

    /// Returns the field with the JSON name `name`, even if it is not visible.
    pub fn get_property(self, name: &str) -> Option<Self> {
        if !self.is_object() {
            return None;
        }
        let field = match self
            .has_implicit_fields
            .then(|| IMPLICIT_FIELDS.properties.get(name))
            .flatten()
        {
            Some(schema) => CelSchema { owner: Some(self.schema), ..CelSchema::new(schema, false) },
            None => CelSchema {
                owner: self.owner,
                ..CelSchema::new(self.schema.properties.get(name)?, false)
            },
        };
        let role = match (self.role, name) {
            (ResourceRole::Resource, "metadata") => ResourceRole::Metadata,
            (ResourceRole::Metadata, "name") => ResourceRole::Name,
            (ResourceRole::Metadata, "generateName") => ResourceRole::GenerateName,
            _ => field.role,
        };
        Some(CelSchema { role, ..field })
    }

    /// Returns the JSON name and the schema of the visible field `escaped_name`.
    pub fn find_escaped_field(self, escaped_name: &str) -> Option<(String, Self)> {
        let name = unescape_field_name(escaped_name)?;
        self.get_property(&name).filter(|field| field.is_visible()).map(|field| (name, field))
    }

    pub fn iter_property_names(self) -> impl Iterator<Item = &'s str> {
        let implicit = IMPLICIT_FIELDS.properties.keys().filter(move |_| self.has_implicit_fields);
        let declared = self.schema.properties.keys();
        declared
            .filter(move |name| {
                !self.has_implicit_fields || !IMPLICIT_FIELDS.properties.contains_key(*name)
            })
            .chain(implicit)
            .map(String::as_str)
    }

    /// Returns the schema that the rules of `child` are compiled against.
    pub fn get_child_schema(self, step: Step, child: &'s Schema) -> Self {
        match step {
            Step::Property(name) if self.role != ResourceRole::Other => self.get_property(name),
            _ => None,
        }
        .unwrap_or_else(|| CelSchema::new(child, false))
    }

    /// Whether the server runs the rules on the property `name` and its descendants.
    pub fn is_property_reachable(self, name: &str, child: &Schema) -> bool {
        match escape_field_name(name) {
            Some(_) => self.get_property(name).is_some_and(Self::is_visible),
            None => CelSchema::new(child, false).is_visible(),
        }
    }

    /// Returns the name of the `#[structural]` attribute that bounds this node's size, and its
    /// current value.
    pub fn get_size_bound(self) -> Option<(&'static str, Option<i64>)> {
        let schema = self.schema;
        match self.to_kind() {
            Some(CelKind::List) => Some(("max_items", schema.max_items)),
            Some(CelKind::Map) => Some(("max_properties", schema.max_properties)),
            Some(CelKind::String) if schema.max_length.is_none() && !schema.enum_.is_empty() => {
                None
            }
            Some(CelKind::String | CelKind::Bytes) => Some(("max_length", schema.max_length)),
            _ => schema.int_or_string.then_some(("max_length", schema.max_length)),
        }
    }

    /// Returns the maximum size that the server's cost estimator assumes.
    pub fn estimate_max_size(self, features: FeatureSet) -> u64 {
        if let Some(limit) =
            self.get_name_limit().filter(|_| features.has_feature(Feature::BoundedNames))
        {
            return 4 * limit;
        }
        if self.schema.int_or_string
            && self.schema.max_length.is_some()
            && !features.has_feature(Feature::BoundedIntOrString)
        {
            return MAX_CONTENT_BYTES;
        }
        let bound = self.get_size_bound().map(|(_, bound)| bound.map(|bound| bound.max(0) as u64));
        let element = || self.get_element().map_or(0, Self::estimate_min_json_size);
        match (self.to_kind(), bound) {
            (Some(CelKind::List | CelKind::Map | CelKind::Bytes), Some(Some(bound))) => bound,
            // A code point has up to four bytes. The product wraps as in Go.
            (_, Some(Some(length))) => length.wrapping_mul(4),
            (Some(CelKind::List), _) => MAX_CONTENT_BYTES / (element() + 1),
            (Some(CelKind::Map), _) => MAX_CONTENT_BYTES / (element() + 6),
            (_, Some(None)) => MAX_CONTENT_BYTES,
            (Some(CelKind::String), None) => {
                self.schema.enum_.iter().filter_map(Value::as_str).map(str::len).max().unwrap_or(0)
                    as u64
            }
            (Some(CelKind::Timestamp), _) if self.is_date() => 12,
            (Some(CelKind::Timestamp | CelKind::Duration), _) => 32,
            _ => 0,
        }
    }

    /// Returns the maximum length, if this node is a resource's `name` or `generateName`.
    fn get_name_limit(self) -> Option<u64> {
        let (name, limit) = match self.role {
            ResourceRole::Name => ("name", 253),
            ResourceRole::GenerateName => ("generateName", 252),
            _ => return None,
        };
        let declared = match self.owner {
            Some(resource) => resource
                .properties
                .get("metadata")
                .and_then(|metadata| metadata.properties.get(name)),
            None => Some(self.schema),
        };
        Some(
            declared
                .and_then(|schema| schema.max_length)
                .map_or(limit, |max_length| max_length.clamp(0, limit)) as u64,
        )
    }

    pub fn is_date(self) -> bool {
        self.schema.format.as_deref() == Some("date")
    }

    /// Returns the minimum JSON size in bytes that the server's cost estimator assumes.
    pub fn estimate_min_json_size(self) -> u64 {
        match self.to_kind() {
            Some(CelKind::Bool) => 4,
            Some(CelKind::Int | CelKind::Double) => 1,
            Some(CelKind::Timestamp) if self.is_date() => 12,
            Some(CelKind::Timestamp) => 21,
            Some(CelKind::Duration) => 3,
            Some(_) => 2,
            None if self.is_object() => {
                let required: HashSet<_> = self.schema.required.iter().collect();
                let fields =
                    required.into_iter().filter_map(|name| Some((name, self.get_property(name)?)));
                let serialized_fields = fields
                    .filter(|(_, field)| field.is_visible() && field.schema.default.is_none());
                2 + serialized_fields
                    .map(|(name, field)| name.len() as u64 + field.estimate_min_json_size() + 4)
                    .sum::<u64>()
            }
            None => 1,
        }
    }
}
