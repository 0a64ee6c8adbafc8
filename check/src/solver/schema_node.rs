//! A position in an object, with the schema and the rules that the server applies to it. It also
//! covers undeclared fields.

use super::single_rule::SingleRule;
use crate::diagnostics::field_pattern::{FieldPattern, PatternSegment};
use crate::diagnostics::violation::Violations;
use crate::resource::build_implicit_schema;
use crate::server::rules::RuleTree;
use crate::server::value::defaulting;
use serde_json::{Value, json};
use std::hash::{Hash, Hasher};
use std::ptr;
use std::sync::LazyLock;
use structural_schema_types::{Schema, Step, Type};

pub(super) fn parse_schema_literal(schema: Value) -> Schema {
    serde_json::from_value(schema).expect("the literal must be a valid schema")
}

/// The schema of arbitrary JSON. The node's `preserves_unknown` determines whether its keys are
/// pruned.
static UNDECLARED_SCHEMA: LazyLock<Schema> =
    LazyLock::new(|| parse_schema_literal(json!({"nullable": true})));
static STRING_SCHEMA: LazyLock<Schema> =
    LazyLock::new(|| parse_schema_literal(json!({"type": "string"})));

/// The fields that every resource has, declared or not.
static IMPLICIT_FIELDS: LazyLock<Schema> = LazyLock::new(|| {
    /// Sets the `example` that the solver uses for each string at or below `node`.
    fn set_examples(name: &str, node: &mut Schema) {
        let example = match name {
            "apiVersion" => Some("v1"),
            "kind" => Some("Example"),
            "name" => Some("example"),
            "generateName" => Some("example-"),
            "namespace" => Some("default"),
            "finalizers" => Some("example.com/a"),
            _ => None,
        };
        node.properties.iter_mut().for_each(|(name, field)| set_examples(name, field));
        match &mut node.items {
            Some(items) => set_examples(name, items),
            None => node.example = example.map(Value::from),
        }
    }
    let client_fields =
        ["name", "generateName", "namespace", "labels", "annotations", "finalizers"];
    let mut resource = build_implicit_schema(|name| client_fields.contains(&name));
    set_examples("", &mut resource);
    resource
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum NodeRole {
    Root,
    Metadata,
    /// An object's field or a map's value.
    Member,
    Item,
}

#[derive(Clone, Copy)]
pub(crate) struct SchemaNode<'s> {
    pub schema: &'s Schema,
    pub role: NodeRole,
    /// Whether undeclared fields are preserved instead of pruned.
    pub preserves_unknown: bool,
    rules: Option<&'s RuleTree>,
    is_in_metadata: bool,
}

impl<'s> SchemaNode<'s> {
    pub fn new_root(schema: &'s Schema, rules: &'s RuleTree) -> Self {
        let preserves_unknown = schema.preserve_unknown_fields;
        SchemaNode {
            schema,
            role: NodeRole::Root,
            preserves_unknown,
            rules: Some(rules),
            is_in_metadata: false,
        }
    }

    /// Returns the node for the keys of a map.
    pub fn new_map_key() -> Self {
        SchemaNode {
            schema: &STRING_SCHEMA,
            role: NodeRole::Item,
            preserves_unknown: false,
            rules: None,
            is_in_metadata: false,
        }
    }

    fn create_child(
        self,
        schema: &'s Schema,
        role: NodeRole,
        step: Step,
        inherits_unknown: bool,
    ) -> Self {
        let is_in_metadata = self.is_in_metadata || role == NodeRole::Metadata;
        let preserves_unknown = schema.preserve_unknown_fields
            || is_in_metadata
            || inherits_unknown && self.preserves_unknown;
        SchemaNode {
            schema,
            role,
            preserves_unknown,
            rules: self.rules.and_then(|rules| rules.get_reachable_child(step)),
            is_in_metadata,
        }
    }

    pub fn is_resource(self) -> bool {
        self.role == NodeRole::Root || self.schema.embedded_resource
    }

    /// Whether this root's constraints may depend on the object's `apiVersion`.
    pub fn depends_on_api_version(self) -> bool {
        let plain_string = Schema { type_: Some(Type::String), ..Schema::default() };
        self.schema.properties.get("apiVersion").is_some_and(|field| *field != plain_string)
            || self.schema.branches().next().is_some()
            || self.schema.validations.iter().any(|rule| rule.rule.contains("apiVersion"))
    }

    pub fn is_declared(self) -> bool {
        !ptr::eq(self.schema, &*UNDECLARED_SCHEMA)
    }

    /// Whether the node preserves unknown fields, and declares no child.
    pub fn is_free_form(self) -> bool {
        self.schema.preserve_unknown_fields && self.schema.children().next().is_none()
    }

    /// Returns the names of the declared and implicit fields.
    pub fn iter_field_names(self) -> impl Iterator<Item = &'s str> {
        let implicit = IMPLICIT_FIELDS.properties.keys().map(String::as_str);
        let implicit = implicit
            .filter(move |name| self.is_resource() && !self.schema.properties.contains_key(*name));
        self.schema.properties.keys().map(String::as_str).chain(implicit)
    }

    /// Returns the node for the key `name`, or `None` if the server prunes it.
    pub fn get_field(self, name: &str) -> Option<Self> {
        let implicit = match self.role {
            NodeRole::Metadata => IMPLICIT_FIELDS.properties["metadata"].properties.get(name),
            _ => IMPLICIT_FIELDS.properties.get(name).filter(|_| self.is_resource()),
        };
        let role = if self.is_resource() && name == "metadata" {
            NodeRole::Metadata
        } else {
            NodeRole::Member
        };
        match self.schema.properties.get(name).or(implicit) {
            Some(schema) => Some(self.create_child(schema, role, Step::Property(name), false)),
            None => self.get_values(),
        }
    }

    /// Returns the node for the values of undeclared keys, or `None` if the server prunes them.
    pub fn get_values(self) -> Option<Self> {
        let is_map = self.schema.additional_properties.is_some();
        let schema = self.schema.values().unwrap_or(&UNDECLARED_SCHEMA);
        (is_map || self.preserves_unknown)
            .then(|| self.create_child(schema, NodeRole::Member, Step::Values, !is_map))
    }

    pub fn get_items(self) -> Self {
        self.create_child(
            self.schema.items.as_deref().unwrap_or(&UNDECLARED_SCHEMA),
            NodeRole::Item,
            Step::Items,
            true,
        )
    }

    pub fn get_child(self, segment: &PatternSegment) -> Option<Self> {
        match segment {
            PatternSegment::Field(name) => self.get_field(name),
            PatternSegment::Items => Some(self.get_items()),
            PatternSegment::Values => self.get_values(),
        }
    }

    pub fn resolve_path(self, path: &FieldPattern) -> Option<Self> {
        path.0.iter().try_fold(self, SchemaNode::get_child)
    }

    /// Whether the node's `type` keyword allows values of `type_`.
    pub fn allows_type(self, type_: Type) -> bool {
        match self.schema.int_or_string {
            true => matches!(type_, Type::Integer | Type::String),
            false => self.schema.type_.is_none_or(|declared_type| declared_type == type_),
        }
    }

    /// Returns the children that the schema declares.
    pub fn iter_children(self) -> impl Iterator<Item = (PatternSegment, Self)> {
        let fields = self.schema.properties.keys().map(|name| PatternSegment::Field(name.clone()));
        let items = self.schema.items.as_ref().map(|_| PatternSegment::Items);
        let segments =
            fields.chain(items).chain(self.schema.values().map(|_| PatternSegment::Values));
        segments.filter_map(move |segment| self.get_child(&segment).map(|child| (segment, child)))
    }

    /// Returns all declared descendants in breadth-first order.
    pub fn collect_descendants(self) -> Vec<(FieldPattern, Self)> {
        let mut nodes = vec![(FieldPattern::default(), self)];
        let mut next = 0;
        while let Some((path, node)) = nodes.get(next).cloned() {
            nodes.extend(node.iter_children().map(|(segment, child)| (path.join(segment), child)));
            next += 1;
        }
        nodes.split_off(1)
    }

    pub fn is_in_metadata(self) -> bool {
        self.is_in_metadata
    }

    /// Returns the rules that the server runs on this node's value.
    pub fn iter_rules(self) -> impl Iterator<Item = SingleRule<'s>> {
        self.rules
            .into_iter()
            .flat_map(move |rules| rules.iter_node_rules(self.schema, self.role == NodeRole::Root))
    }

    /// Returns this node without the CEL rules on it and on its descendants.
    pub fn strip_rules(self) -> Self {
        SchemaNode { rules: None, ..self }
    }

    /// Whether the server runs a rule on this node or a descendant.
    pub fn has_rules(self) -> bool {
        self.rules.is_some()
    }

    /// Whether a null reaches `enum` validation unchanged. Otherwise the server drops, defaults or
    /// rejects it.
    fn preserves_null(self) -> bool {
        let schema = self.schema;
        let is_untyped = schema.type_.is_none() && !schema.int_or_string;
        schema.nullable || self.role == NodeRole::Item && is_untyped && schema.default.is_none()
    }

    pub fn can_store_null(self) -> bool {
        self.preserves_null() && self.schema.enum_.is_empty()
    }

    /// Whether the server applies a default when the field `name` is missing.
    pub fn has_field_default(self, name: &str) -> bool {
        self.schema.properties.get(name).is_some_and(|field| field.default.is_some())
    }

    /// Returns the node's default with nested defaults applied. Fails if the result exceeds the
    /// request size limit.
    pub fn resolve_default(self) -> Result<Option<Value>, Violations> {
        self.schema
            .default
            .clone()
            .map(|default| apply_schema_defaults(self.schema, default))
            .transpose()
    }

    /// Removes each field of `value` that equals its default.
    pub fn omit_defaults(self, value: &mut Value) {
        match value {
            Value::Array(items) => {
                items.iter_mut().for_each(|item| self.get_items().omit_defaults(item))
            }
            Value::Object(fields) => fields.retain(|name, value| {
                let Some(field) = self.get_field(name) else { return true };
                let is_default = self.has_field_default(name)
                    && field.resolve_default().is_ok_and(|default| default.as_ref() == Some(value));
                field.omit_defaults(value);
                !is_default
            }),
            _ => {}
        }
    }
}

/// Drops nulls from `value` and applies the defaults of `schema`, as the server does before
/// validation. Fails if the defaults exceed the request size limit.
pub(crate) fn apply_schema_defaults(
    schema: &Schema,
    mut value: Value,
) -> Result<Value, Violations> {
    defaulting::drop_nulls(schema, &mut value);
    defaulting::apply_defaults(schema, &mut value).map(|()| value)
}

impl PartialEq for SchemaNode<'_> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.schema, other.schema)
            && self.rules.map(ptr::from_ref) == other.rules.map(ptr::from_ref)
            && self.role == other.role
            && self.preserves_unknown == other.preserves_unknown
            && self.is_in_metadata == other.is_in_metadata
    }
}

impl Eq for SchemaNode<'_> {}

impl Hash for SchemaNode<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        ptr::hash(self.schema, state);
    }
}
