//! Translates a version's schema to JSON Schema.
//!
//! The server validates an object after dropping nulls and applying defaults, but an editor
//! validates the file as written. So each keyword is emitted only in a form that accepts every
//! value that the server accepts.

use super::json_types::{AcceptedTypes, JsonTypes};
use super::portable_pattern;
use crate::server::crd::{CrdSpec, CrdVersion};
use serde_json::{Map, Value, json};
use structural_schema_types::server::RESOURCE_FIELDS;
use structural_schema_types::server::{METADATA_FIELDS, is_resource_field};
use structural_schema_types::{AdditionalProperties, ListType, Schema, Type};

pub(super) fn translate_resource(spec: &CrdSpec, version: &CrdVersion, root: &Schema) -> Value {
    let mut schema =
        translate_node(root, ParentContext { is_resource: true, ..ParentContext::default() });
    let mut required: Vec<_> =
        iter_required_fields(root).filter(|name| !is_resource_field(name)).collect();
    required.splice(..0, RESOURCE_FIELDS.iter().map(|(name, _)| *name));
    if let (Some(_), Some(status)) = (&version.subresources.status, root.properties.get("status")) {
        schema["properties"]["status"] =
            translate_node(status, ParentContext { is_ignored: true, ..ParentContext::default() });
    }
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["required"] = required.into();
    schema["properties"]["apiVersion"] =
        json!({"enum": [format!("{}/{}", spec.group, version.name)]});
    schema["properties"]["kind"] = json!({"enum": [spec.names.kind]});
    // The key order must not depend on the serde_json features in the caller's build.
    schema.sort_all_objects();
    schema
}

/// The properties of a node that its parent determines.
#[derive(Clone, Copy, Default)]
struct ParentContext {
    /// Whether the server drops a null at this node.
    drops_null: bool,
    is_resource: bool,
    /// Whether the node is an item of a list that preserves unknown fields.
    preserves_unknown: bool,
    /// Whether the node is in a status that a create discards before validation. Only unknown
    /// fields are rejected there.
    is_ignored: bool,
}

fn translate_node(node: &Schema, context: ParentContext) -> Value {
    let is_resource = context.is_resource || node.embedded_resource;
    let mut schema = TranslatedSchema::default();
    schema.set_optional_keyword("title", node.title.as_deref());
    schema.set_optional_keyword("description", node.description.as_deref());
    if !context.is_ignored {
        let is_untyped = JsonTypes::from_schema(node) == JsonTypes::ALL;
        let replaces_null = !node.nullable && (context.drops_null || node.default.is_some());
        let accepts_null = replaces_null || node.enum_.is_empty() && (node.nullable || is_untyped);
        let target =
            BranchTarget { node: Some(node), is_resource, types: get_accepted_types(node) };
        schema.add_types(target.types, accepts_null);
        schema.add_limits(node, target, accepts_null);
        schema.add_junctors(node, target, accepts_null);
        schema.set_optional_keyword(
            "required",
            Some(Vec::from_iter(iter_required_fields(node))).filter(|names| !names.is_empty()),
        );
        let has_strings =
            node.items.as_ref().is_some_and(|items| items.type_ == Some(Type::String));
        schema.set_optional_keyword(
            "uniqueItems",
            (node.list_type == Some(ListType::Set) && has_strings).then_some(true),
        );
    }
    add_members(&mut schema, node, ParentContext { is_resource, ..context });
    schema.keywords.into()
}

fn add_members(schema: &mut TranslatedSchema, node: &Schema, context: ParentContext) {
    let preserves_unknown = context.preserves_unknown || node.preserve_unknown_fields;
    let member = ParentContext { is_ignored: context.is_ignored, ..ParentContext::default() };
    let mut properties = Map::new();
    for (name, field) in &node.properties {
        let mut property = translate_node(
            field,
            ParentContext { drops_null: !node.required.contains(name), ..member },
        );
        field.default.iter().for_each(|default| property["default"] = default.clone());
        properties.insert(name.clone(), property);
    }
    if context.is_resource {
        for name in ["apiVersion", "kind"] {
            properties.entry(name).or_insert_with(|| json!({"type": "string"}));
        }
        properties.insert("metadata".into(), build_metadata_schema());
    }
    let is_struct = node.type_ == Some(Type::Object) || !properties.is_empty();
    schema.set_optional_keyword(
        "properties",
        Some(properties).filter(|properties| !properties.is_empty()),
    );
    match &node.additional_properties {
        Some(AdditionalProperties::Schema(values)) => {
            schema.set_keyword(
                "additionalProperties",
                translate_node(values, ParentContext { drops_null: true, ..member }),
            );
        }
        None if is_struct && !preserves_unknown => {
            schema.set_keyword("additionalProperties", false)
        }
        _ => {}
    }
    schema.set_optional_keyword(
        "items",
        node.items
            .as_deref()
            .map(|items| translate_node(items, ParentContext { preserves_unknown, ..member })),
    );
}

/// Builds the schema of `metadata`, which the server validates separately and in which it accepts
/// null anywhere.
fn build_metadata_schema() -> Value {
    let typed = |type_: Type| json!({"type": [type_.name(), "null"]});
    let mut schema = typed(Type::Object);
    for field in METADATA_FIELDS {
        let mut property = typed(field.type_);
        let keyword = if field.type_ == Type::Array { "items" } else { "additionalProperties" };
        field.contents.iter().for_each(|contents| property[keyword] = typed(*contents));
        schema["properties"][field.name] = property;
    }
    schema["additionalProperties"] = false.into();
    schema
}

/// Returns the required fields of `node` that have no default.
fn iter_required_fields(node: &Schema) -> impl Iterator<Item = &str> {
    let mut names: Vec<_> = node.required.iter().map(String::as_str).collect();
    names.sort_unstable();
    names.dedup();
    names
        .into_iter()
        .filter(|name| node.properties.get(*name).is_none_or(|field| field.default.is_none()))
}

fn get_accepted_types(node: &Schema) -> JsonTypes {
    let declared = JsonTypes::from_schema(node);
    // With a supported format, the server accepts any string or list for a non-numeric type.
    let accepted = match node.format.is_some() && !declared.intersects(JsonTypes::NUMBER) {
        true => declared | JsonTypes::STRING | JsonTypes::LIST,
        false => declared,
    };
    let rejects_lists = node.min_items.zip(node.max_items).is_some_and(|(min, max)| min > max);
    if rejects_lists && accepted != JsonTypes::LIST {
        accepted & !JsonTypes::LIST
    } else {
        accepted
    }
}

/// The static information about the value that a branch validates.
#[derive(Clone, Copy)]
struct BranchTarget<'a> {
    /// The value's schema outside all junctors, if it has one.
    node: Option<&'a Schema>,
    is_resource: bool,
    types: JsonTypes,
}

impl<'a> BranchTarget<'a> {
    fn from_node(node: Option<&'a Schema>) -> Self {
        let is_resource = node.is_some_and(|node| node.embedded_resource);
        BranchTarget { node, is_resource, types: node.map_or(JsonTypes::ALL, get_accepted_types) }
    }

    fn get_field(self, name: &str) -> Option<&'a Schema> {
        self.node.and_then(|node| node.properties.get(name).or(node.values()))
    }

    /// Whether the server may default or rewrite the field `name` before validation.
    fn may_rewrite_field(self, name: &str) -> bool {
        self.is_resource && name == "metadata"
            || self.get_field(name).is_some_and(|field| field.default.is_some())
    }
}

/// JSON Schema keywords that accept a superset of the values that their source accepts.
#[derive(Default)]
struct TranslatedSchema {
    keywords: Map<String, Value>,
    /// Whether `keywords` may accept additional values, so that they must not be negated.
    is_approximate: bool,
}

impl TranslatedSchema {
    fn set_keyword(&mut self, keyword: &str, value: impl Into<Value>) {
        self.keywords.insert(keyword.into(), value.into());
    }

    fn set_optional_keyword(&mut self, keyword: &str, value: Option<impl Into<Value>>) {
        value.into_iter().for_each(|value| self.set_keyword(keyword, value));
    }

    fn add_to_all_of(&mut self, branch: Value) {
        if let Value::Array(branches) = self.keywords.entry("allOf").or_insert_with(|| json!([])) {
            branches.push(branch);
        }
    }

    fn embed_subschema(&mut self, part: TranslatedSchema) -> Value {
        self.is_approximate |= part.is_approximate;
        part.keywords.into()
    }

    fn add_types(&mut self, types: JsonTypes, accepts_null: bool) {
        let names: Vec<_> =
            types.to_keywords().map(Type::name).chain(accepts_null.then_some("null")).collect();
        match names[..] {
            _ if types == JsonTypes::ALL && accepts_null => {}
            [name] => self.set_keyword("type", name),
            _ => self.set_keyword("type", names),
        }
    }

    /// Translates `branch`. If `accepts_null` is set, the result must accept null.
    fn from_branch(branch: &Schema, target: BranchTarget, accepts_null: bool) -> Self {
        let mut schema =
            TranslatedSchema { is_approximate: branch.format.is_some(), keywords: Map::new() };
        if branch.type_.is_some() {
            schema.add_types(JsonTypes::from_schema(branch), accepts_null);
        }
        schema.add_limits(branch, target, accepts_null);
        schema.add_junctors(branch, target, accepts_null);
        schema.add_member_constraints(branch, target);
        schema
    }

    fn add_member_constraints(&mut self, branch: &Schema, target: BranchTarget) {
        let mut properties = Map::new();
        for (name, subschema) in &branch.properties {
            let field = target.get_field(name);
            let drops_null = field.is_some_and(|field| !field.nullable);
            let accepts_null = drops_null || subschema.enum_.is_empty();
            if target.may_rewrite_field(name) {
                self.is_approximate = true;
            } else {
                properties.insert(
                    name.clone(),
                    self.embed_subschema(Self::from_branch(
                        subschema,
                        BranchTarget::from_node(field),
                        accepts_null,
                    )),
                );
            }
        }
        let mut required = Vec::new();
        for name in iter_required_fields(branch) {
            self.is_approximate |= target.may_rewrite_field(name);
            if target.may_rewrite_field(name) {
                continue;
            }
            required.push(name);
            if target.get_field(name).is_some_and(|field| !field.nullable) {
                let mut not_null = TranslatedSchema::default();
                not_null.set_keyword("not", json!({"type": "null"}));
                properties
                    .remove(name)
                    .into_iter()
                    .for_each(|subschema| not_null.add_to_all_of(subschema));
                properties.insert(name.into(), not_null.keywords.into());
            }
        }
        self.set_optional_keyword(
            "required",
            Some(required).filter(|required| !required.is_empty()),
        );
        self.set_optional_keyword(
            "properties",
            Some(properties).filter(|properties| !properties.is_empty()),
        );
        self.is_approximate |= branch.additional_properties.is_some();
        if let Some(subschema) = &branch.items {
            let items = target.node.and_then(|node| node.items.as_deref());
            let replaces_null =
                items.is_some_and(|items| !items.nullable && items.default.is_some());
            let items = self.embed_subschema(Self::from_branch(
                subschema,
                BranchTarget::from_node(items),
                replaces_null || subschema.enum_.is_empty(),
            ));
            self.is_approximate |= replaces_null;
            self.set_keyword("items", items);
        }
    }

    fn add_junctors(&mut self, source: &Schema, target: BranchTarget, accepts_null: bool) {
        let translate = |branch| Self::from_branch(branch, target, false);
        let mut junctor_schema = TranslatedSchema::default();
        for (keyword, branches) in
            [("allOf", &source.all_of), ("anyOf", &source.any_of), ("oneOf", &source.one_of)]
        {
            let parts: Vec<_> = branches.iter().map(translate).collect();
            // Two approximate branches may both match where only one of their sources does.
            let may_overlap = keyword == "oneOf" && parts.iter().any(|part| part.is_approximate);
            let parts: Vec<_> =
                parts.into_iter().map(|part| junctor_schema.embed_subschema(part)).collect();
            match may_overlap {
                true => junctor_schema.add_to_all_of(json!({"anyOf": parts})),
                false => junctor_schema
                    .set_optional_keyword(keyword, Some(parts).filter(|parts| !parts.is_empty())),
            }
        }
        if let Some(negated) = source.not.as_deref().map(translate) {
            junctor_schema.is_approximate |= negated.is_approximate;
            junctor_schema
                .set_optional_keyword("not", (!negated.is_approximate).then_some(negated.keywords));
        }
        self.is_approximate |= junctor_schema.is_approximate;
        if accepts_null && !junctor_schema.keywords.is_empty() {
            // The server applies no junctor to a null.
            self.set_keyword("if", json!({"type": "null"}));
            self.set_keyword("else", junctor_schema.keywords);
        } else {
            junctor_schema.keywords.into_iter().for_each(|(keyword, value)| {
                match (&*keyword, value) {
                    ("allOf", Value::Array(parts)) => {
                        parts.into_iter().for_each(|part| self.add_to_all_of(part))
                    }
                    (_, value) => self.set_keyword(&keyword, value),
                }
            });
        }
    }

    fn add_limits(&mut self, source: &Schema, target: BranchTarget, accepts_null: bool) {
        // JSON Schema has no negative counts.
        let counts = [
            ("minLength", source.min_length),
            ("maxLength", source.max_length),
            ("minItems", source.min_items),
            ("maxItems", source.max_items),
        ];
        for (keyword, count) in counts {
            self.is_approximate |= count.is_some_and(i64::is_negative);
            self.set_optional_keyword(keyword, count.filter(|count| *count >= 0));
        }
        if let Some(pattern) = &source.pattern {
            let portable = portable_pattern::rewrite_pattern(pattern);
            self.is_approximate |= portable.is_none();
            self.set_optional_keyword("pattern", portable);
        }
        self.add_bounds(source, target);
        self.add_key_counts(source, target);
        self.add_enum(source, target, accepts_null);
    }

    fn add_bounds(&mut self, source: &Schema, target: BranchTarget) {
        /// The magnitude above which a validator that uses floats cannot distinguish adjacent
        /// integers.
        const MAX_EXACT: f64 = (1u64 << 53) as f64;
        let bounds = [
            (
                source.minimum,
                source.exclusive_minimum,
                ["minimum", "exclusiveMinimum"],
                f64::min as fn(_, _) -> _,
            ),
            (source.maximum, source.exclusive_maximum, ["maximum", "exclusiveMaximum"], f64::max),
        ];
        for (bound, is_exclusive, keywords, select_wider) in bounds {
            let Some(bound) = bound else { continue };
            if bound.abs() >= MAX_EXACT {
                self.is_approximate = true;
            } else if bound.fract() == 0.0 {
                self.set_keyword(keywords[usize::from(is_exclusive)], bound as i64);
            } else {
                // For an integer, the server truncates the bound.
                self.is_approximate = true;
                self.set_keyword(keywords[0], select_wider(bound, bound.trunc()));
            }
        }
        if let Some(factor) = source.multiple_of {
            let is_integer = factor.fract() == 0.0 && (1.0..MAX_EXACT).contains(&factor);
            let is_exact =
                is_integer && (factor == 1.0 || !target.types.intersects(JsonTypes::FRACTION));
            self.is_approximate |= !is_exact;
            self.set_optional_keyword("multipleOf", is_exact.then_some(factor as i64));
        }
    }

    /// Adds `minProperties` and `maxProperties`. The server counts keys after dropping nulls and
    /// applying defaults.
    fn add_key_counts(&mut self, source: &Schema, target: BranchTarget) {
        let (min, max) = (source.min_properties, source.max_properties);
        if min.is_none() && max.is_none() {
            return;
        }
        if !AcceptedTypes::from_own_keywords(source).partially.intersects(JsonTypes::OBJECT) {
            self.set_keyword("minProperties", 1);
            return self.set_keyword("maxProperties", 0);
        }
        self.is_approximate = true;
        let fields = target.node.into_iter().flat_map(|node| node.properties.values());
        let defaults = fields.filter(|field| field.default.is_some()).count() as i64;
        self.set_optional_keyword(
            "minProperties",
            min.map(|min| min.saturating_sub(defaults)).filter(|min| *min > 0),
        );
        if let Some(max) = max.filter(|max| *max >= 0 && !target.is_resource) {
            let has_no_null = json!({"additionalProperties": {"not": {"type": "null"}}});
            self.add_to_all_of(json!({"if": has_no_null, "then": {"maxProperties": max}}));
        }
    }

    fn add_enum(&mut self, source: &Schema, target: BranchTarget, accepts_null: bool) {
        if source.enum_.is_empty() {
            return;
        }
        // The server compares after defaulting, and first converts a value to the member's type:
        // 1.5 equals 1, and 65 equals "A".
        let is_exact = |member: &Value| match JsonTypes::from_value(member) {
            JsonTypes::LIST | JsonTypes::OBJECT => false,
            JsonTypes::INTEGER => !target.types.intersects(JsonTypes::FRACTION),
            JsonTypes::STRING if target.types.intersects(JsonTypes::INTEGER) => {
                member.as_str().is_some_and(|text| text.chars().count() != 1)
            }
            _ => true,
        };
        let mut seen = std::collections::HashSet::new();
        let members =
            source.enum_.iter().filter(|member| !member.is_null() && seen.insert(*member)).cloned();
        if source.enum_.iter().all(is_exact) {
            self.set_keyword(
                "enum",
                members.chain(accepts_null.then_some(Value::Null)).collect::<Vec<_>>(),
            );
        } else {
            // Editors also offer `examples` for completion.
            self.set_keyword("examples", members.collect::<Vec<_>>());
            self.is_approximate = true;
        }
    }
}
