//! Decodes raw JSON into a [`Schema`], after reporting and removing what that type cannot
//! represent.

use crate::diagnostics::path::LazyPath;
use crate::diagnostics::violation::{
    QuotedString, Reason, ViolationReport, Violations, format_suggestion,
};
use crate::input::{self, into_fields};
use serde::Deserialize;
use serde_json::{Map, Value};
use std::collections::HashSet;
use structural_schema_types::{
    AdditionalProperties, Junctor, ListType, MapType, Reason as RuleReason, Schema, Step, Type,
};

/// The keywords that contain no subschema, and that both the server and [`Schema`] support.
const LEAF_KEYWORDS: [&str; 29] = [
    "description",
    "type",
    "format",
    "required",
    "default",
    "enum",
    "nullable",
    "pattern",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "uniqueItems",
    "minProperties",
    "maxProperties",
    "title",
    "example",
    "externalDocs",
    "x-kubernetes-preserve-unknown-fields",
    "x-kubernetes-embedded-resource",
    "x-kubernetes-int-or-string",
    "x-kubernetes-list-type",
    "x-kubernetes-list-map-keys",
    "x-kubernetes-map-type",
];
const FORBIDDEN_KEYWORD_MESSAGE: &str = "a CRD's schema cannot use this keyword";
const RULE_FIELDS: [&str; 6] =
    ["rule", "message", "messageExpression", "reason", "fieldPath", "optionalOldSelf"];

#[derive(Default)]
pub(crate) struct DecodedSchema {
    pub schema: Schema,
    /// The violations for forbidden keywords and for unsupported keyword values.
    pub violations: ViolationReport,
    /// The unknown keywords, which the server discards.
    pub unknown_keywords: ViolationReport,
    /// A keyword, such as `$ref`, that makes the server skip its structural checks.
    pub unsupported_keyword: Option<&'static str>,
    /// The paths of the nodes with an empty keyword such as `required: []`. [`Schema`] cannot
    /// distinguish that from an absent keyword, but some of the server's checks do.
    empty_list_paths: HashSet<String>,
}

pub(crate) fn decode_schema(raw: Value, path: &LazyPath) -> Result<DecodedSchema, Violations> {
    let mut decoded = DecodedSchema::default();
    decoded.schema = decoded.decode_node(raw, path)?;
    Ok(decoded)
}

impl DecodedSchema {
    /// Whether the server treats this schema and `other` as identical.
    ///
    /// A schema with a forbidden keyword equals no other, because decoding removed that keyword.
    pub fn is_equivalent(&self, other: &DecodedSchema) -> bool {
        let is_lossless = |decoded: &DecodedSchema| {
            decoded.violations.count() == 0 && decoded.unsupported_keyword.is_none()
        };
        is_lossless(self) && is_lossless(other) && self.schema == other.schema
    }

    pub fn has_empty_list(&self, node: &LazyPath) -> bool {
        !self.empty_list_paths.is_empty() && self.empty_list_paths.contains(&node.to_string())
    }

    fn decode_node(&mut self, raw: Value, path: &LazyPath) -> Result<Schema, Violations> {
        let mut keywords = into_fields(raw, path)?;
        let is_empty_list = |keyword: &&str| {
            keywords.get(*keyword).and_then(Value::as_array).is_some_and(Vec::is_empty)
        };
        if ["required", "x-kubernetes-list-map-keys", "x-kubernetes-validations"]
            .iter()
            .any(is_empty_list)
            || path.ends_in_branch()
                && keywords.get("properties").and_then(Value::as_object).is_some_and(Map::is_empty)
        {
            self.empty_list_paths.insert(path.to_string());
        }
        let mut nested_keywords = Vec::new();
        keywords.retain(|keyword, value| {
            if LEAF_KEYWORDS.contains(&keyword.as_str()) {
                return !value.is_null() && self.sanitize_leaf_keyword(keyword, value, path);
            }
            nested_keywords.extend((!value.is_null()).then(|| (keyword.clone(), value.take())));
            false
        });
        let mut schema = Schema::deserialize(Value::Object(keywords))
            .map_err(|error| Violations::from_decode_error(path, error))?;
        for (keyword, value) in nested_keywords {
            self.decode_nested_keyword(&mut schema, &keyword, value, path)?;
        }
        Ok(schema)
    }

    /// Reports and replaces a `value` that [`Schema`] cannot represent. Returns whether `keyword`
    /// is considered set.
    fn sanitize_leaf_keyword(&mut self, keyword: &str, value: &mut Value, node: &LazyPath) -> bool {
        let path = node.join_field(keyword);
        match keyword {
            "type" | "title" | "description" | "format" | "pattern" if value == "" => return false,
            "type" => {
                if value == "null" {
                    self.violations
                        .add_forbidden(path, "`null` is not a type in a CRD: set `nullable: true`");
                }
                self.restrict_to_names(value, Type::NAMES, Type::Boolean.name(), &path);
            }
            "x-kubernetes-list-type" => {
                self.restrict_to_names(value, ListType::NAMES, ListType::Atomic.name(), &path)
            }
            "x-kubernetes-map-type" => {
                self.restrict_to_names(value, MapType::NAMES, MapType::Granular.name(), &path)
            }
            "x-kubernetes-preserve-unknown-fields" if value == false => {
                self.unsupported_keyword = Some("x-kubernetes-preserve-unknown-fields");
                self.violations.add_invalid(path, "must be true or omitted");
            }
            "required" | "x-kubernetes-list-map-keys" => {
                let names = value.as_array_mut().into_iter().flatten();
                names.filter(|name| name.is_null()).for_each(|name| *name = "".into());
            }
            "externalDocs" => {
                if let Value::Object(fields) = value {
                    self.retain_known_fields(fields, &["description", "url"], &path);
                }
            }
            _ => {}
        }
        true
    }

    fn decode_nested_keyword(
        &mut self,
        schema: &mut Schema,
        keyword: &str,
        value: Value,
        node: &LazyPath,
    ) -> Result<(), Violations> {
        let path = node.join_field(keyword);
        match (keyword, value) {
            ("properties", value) => {
                for (name, property) in into_fields(value, path)? {
                    let property = self.decode_node(property, &node.join_property(&name))?;
                    schema.properties.insert(name, property);
                }
            }
            ("items", value @ Value::Object(_)) => {
                schema.items = Some(Box::new(self.decode_node(value, &path)?))
            }
            ("items", Value::Array(tuple)) if !tuple.is_empty() => {
                self.reject_keyword("items", &path, "must be one schema, not a list of them");
                for (index, item) in tuple.into_iter().enumerate() {
                    self.decode_node(item, &path.join_index(index))?;
                }
            }
            // The server's decoder ignores any other value of `items`.
            ("items", _) => {}
            ("additionalProperties", value) => {
                schema.additional_properties = Some(match value {
                    Value::Bool(allowed) => AdditionalProperties::Allowed(allowed),
                    values => {
                        AdditionalProperties::Schema(Box::new(self.decode_node(values, &path)?))
                    }
                });
            }
            ("allOf", Value::Array(list)) => {
                schema.all_of = self.decode_branches(Junctor::AllOf, list, node)?
            }
            ("anyOf", Value::Array(list)) => {
                schema.any_of = self.decode_branches(Junctor::AnyOf, list, node)?
            }
            ("oneOf", Value::Array(list)) => {
                schema.one_of = self.decode_branches(Junctor::OneOf, list, node)?
            }
            ("not", value) => schema.not = Some(Box::new(self.decode_node(value, &path)?)),
            ("x-kubernetes-validations", Value::Array(rules)) => {
                for (index, rule) in rules.into_iter().enumerate() {
                    let path = path.join_index(index);
                    let mut fields = into_fields(rule, path)?;
                    self.retain_known_fields(&mut fields, &RULE_FIELDS, &path);
                    fields.retain(|name, value| {
                        value != "" || name == "reason" || name == "optionalOldSelf"
                    });
                    if let Some(reason) = fields.get_mut("reason") {
                        self.restrict_to_names(
                            reason,
                            RuleReason::NAMES,
                            RuleReason::Invalid.name(),
                            &path.join_field("reason"),
                        );
                    }
                    schema.validations.push(input::decode_struct(fields.into(), path)?);
                }
            }
            ("allOf" | "anyOf" | "oneOf" | "x-kubernetes-validations", _) => {
                return Err(Violations::from_decode_error(path, "a list is expected"));
            }
            (_, value) => self.report_unsupported_keyword(keyword, &value, &path)?,
        }
        Ok(())
    }

    /// Reports a JSON Schema `keyword` that Kubernetes forbids or does not recognize.
    fn report_unsupported_keyword(
        &mut self,
        keyword: &str,
        value: &Value,
        path: &LazyPath,
    ) -> Result<(), Violations> {
        let forbidden = match (keyword, value) {
            ("id" | "$schema", Value::String(text)) if text.is_empty() => return Ok(()),
            ("definitions" | "patternProperties", Value::Object(entries)) if entries.is_empty() => {
                return Ok(());
            }
            ("$ref", Value::String(_)) | ("dependencies", Value::Object(_))
                if *value == "" || value.as_object().is_some_and(Map::is_empty) =>
            {
                self.violations.add_forbidden(path, FORBIDDEN_KEYWORD_MESSAGE);
                return Ok(());
            }
            ("$schema", Value::String(_)) => {
                self.unsupported_keyword = Some("$schema");
                return Ok(());
            }
            ("id", Value::String(_)) => "id",
            ("$ref", Value::String(_)) => "$ref",
            ("definitions", Value::Object(_)) => "definitions",
            ("patternProperties", Value::Object(_)) => "patternProperties",
            ("dependencies", Value::Object(_)) => "dependencies",
            ("additionalItems", Value::Object(_) | Value::Bool(_)) => "additionalItems",
            (
                "id" | "$schema" | "$ref" | "definitions" | "patternProperties" | "dependencies"
                | "additionalItems",
                _,
            ) => {
                return Err(Violations::from_decode_error(path, "it has the wrong type"));
            }
            _ => {
                let nested =
                    ["properties", "items", "additionalProperties", "x-kubernetes-validations"];
                self.report_unknown_keyword(
                    keyword,
                    &[LEAF_KEYWORDS.as_slice(), &nested].concat(),
                    path,
                );
                return Ok(());
            }
        };
        self.reject_keyword(forbidden, path, FORBIDDEN_KEYWORD_MESSAGE);
        Ok(())
    }

    fn decode_branches(
        &mut self,
        junctor: Junctor,
        list: Vec<Value>,
        node: &LazyPath,
    ) -> Result<Vec<Schema>, Violations> {
        let decode =
            |(index, branch)| self.decode_node(branch, &node.join(Step::Branch(junctor, index)));
        list.into_iter().enumerate().map(decode).collect()
    }

    fn reject_keyword(&mut self, keyword: &'static str, path: &LazyPath, message: &str) {
        self.unsupported_keyword = Some(keyword);
        self.violations.add_forbidden(path, message);
    }

    /// If `value` is a string that is not in `allowed`, reports it and substitutes `replacement`,
    /// which passes the later checks.
    fn restrict_to_names(
        &mut self,
        value: &mut Value,
        allowed: &[&str],
        replacement: &str,
        path: &LazyPath,
    ) {
        if let Some(name) = value.as_str().filter(|name| !allowed.contains(name)) {
            let message =
                format_args!("{} is not one of {}", QuotedString(name), allowed.join(", "));
            self.violations.add_violation(path, Reason::NotSupported, message);
            *value = replacement.into();
        }
    }

    fn retain_known_fields(
        &mut self,
        fields: &mut Map<String, Value>,
        known_names: &[&str],
        path: &LazyPath,
    ) {
        fields.retain(|name, _| {
            let is_known = known_names.contains(&name.as_str());
            if !is_known {
                self.report_unknown_keyword(name, known_names, &path.join_field(name));
            }
            is_known
        });
    }

    fn report_unknown_keyword(&mut self, name: &str, known_names: &[&str], path: &LazyPath) {
        let hint = if self.unknown_keywords.needs_suggestions() {
            format_suggestion(name, known_names)
        } else {
            String::new()
        };
        self.unknown_keywords.add_violation(
            path,
            Reason::NotSupported,
            format_args!("the server discards this unknown keyword{hint}"),
        );
    }
}
