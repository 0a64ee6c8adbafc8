//! Converts a type's JSON Schema from schemars to a `JsonShape`, which is then lowered like a
//! derived one.

use super::markers::add_constraint;
use super::{ShapeBuilder, defaults, merge_flattened};
use crate::lower::model::constraint::Constraint;
use crate::lower::model::error::{LoweringResult, fail_lowering, prepend_path};
use crate::lower::model::json_shape::{
    ChoiceKind, CowStr, JsonForm, JsonShape, ListMerge, NullHandling,
};
use crate::lower::model::object::{Object, Property};
use crate::patterns::{calendar, net, url, uuid};
use crate::schema::{ListType, Schema};
use crate::shape::{Bound, Count, DeserializeMode, FieldFlags, Float, Integer, JsonTypes};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use std::mem::{swap, take};
use structural_schema_types::server::STRING_FORMATS;

/// The keywords of one schema. Conversion removes each keyword that it handles, so that any
/// unsupported keyword remains and is reported.
struct Keywords(Map<String, Value>);

impl Keywords {
    fn take_keyword<T: DeserializeOwned>(&mut self, keyword: &str) -> LoweringResult<Option<T>> {
        match self.0.remove(keyword).map(serde_json::from_value).transpose() {
            Ok(value) => Ok(value),
            Err(error) => fail_lowering(&format!("`{keyword}` is malformed: {error}")),
        }
    }

    /// Moves `properties` out. Deserializing it would copy each subtree once per ancestor.
    fn take_properties(&mut self) -> LoweringResult<Map<String, Value>> {
        match self.0.remove("properties") {
            Some(Value::Object(properties)) => Ok(properties),
            None => Ok(Map::new()),
            Some(_) => fail_lowering("`properties` is malformed: expected an object"),
        }
    }

    fn take_flag(&mut self, keyword: &str) -> LoweringResult<bool> {
        Ok(self.take_keyword(keyword)?.unwrap_or(false))
    }
}

impl ShapeBuilder {
    pub fn convert_json_schema(
        &mut self,
        json_schema: fn() -> Value,
        mode: DeserializeMode,
    ) -> LoweringResult<Box<JsonShape>> {
        let mut schema = json_schema();
        drop_nondeterministic_defaults(&mut schema, &json_schema());
        let mut json = self.convert_schema(schema, None)?;
        if mode != DeserializeMode::Value && json.is_any_json() {
            return Ok(self.create_open_object());
        }
        if let (DeserializeMode::Flatten, JsonForm::Object(object)) = (mode, &mut json.form) {
            object.denies_unknown_fields = false;
        }
        Ok(json)
    }

    /// Converts `schema` to a `JsonShape`. `implied` is the parent's type, for a branch that has no
    /// `type` of its own.
    fn convert_schema(
        &mut self,
        schema: Value,
        implied: Option<&str>,
    ) -> LoweringResult<Box<JsonShape>> {
        let mut keywords = match schema {
            Value::Object(keywords) => Keywords(keywords),
            Value::Bool(false) => return Ok(self.create_shape(JsonForm::Never)),
            _ => return Ok(self.create_shape(JsonForm::Any)),
        };
        if keywords.0.contains_key("$ref") {
            return fail_lowering(
                "the type contains itself, and a CRD schema cannot be recursive. Use \
                 `#[structural(opaque)]`",
            );
        }
        let mut json = self.convert_types(&mut keywords, implied)?;
        self.convert_junctors(&mut keywords, &mut json)?;
        convert_constraints(&mut keywords, &mut json)?;
        self.convert_extensions(&mut keywords, &mut json)?;
        self.convert_docs(&mut keywords, &mut json)?;
        let is_annotation = |keyword: &str| {
            matches!(
                keyword,
                "default"
                    | "deprecated"
                    | "readOnly"
                    | "writeOnly"
                    | "$comment"
                    | "$schema"
                    | "contentEncoding"
                    | "contentMediaType"
            ) || keyword.starts_with("x-")
        };
        match keywords.0.keys().find(|keyword| !is_annotation(keyword)) {
            Some(keyword) => fail_lowering(&format!(
                "its JSON Schema has `{keyword}`, which a CRD does not support at that position. \
                 Use `#[structural(with = ...)]` or `#[structural(opaque)]`"
            )),
            None => Ok(json),
        }
    }

    fn convert_types(
        &mut self,
        keywords: &mut Keywords,
        implied: Option<&str>,
    ) -> LoweringResult<Box<JsonShape>> {
        let mut names: Vec<String> = match keywords.0.remove("type") {
            Some(Value::Array(names)) => {
                names.iter().filter_map(Value::as_str).map(String::from).collect()
            }
            name => name
                .as_ref()
                .and_then(Value::as_str)
                .or(implied)
                .map(String::from)
                .into_iter()
                .collect(),
        };
        if keywords.take_flag("x-kubernetes-int-or-string")? {
            names.retain(|name| name == "null");
            names.extend(["integer".into(), "string".into()]);
        }
        let mut alternatives = Vec::new();
        for name in &names {
            alternatives.push(*match name.as_str() {
                "null" => self.create_null(),
                "boolean" => self.create_shape(JsonForm::Scalar(JsonTypes::BOOLEAN)),
                "integer" => self.convert_integer(keywords.0.get("format").and_then(Value::as_str)),
                "number" if keywords.0.get("format").is_some_and(|format| format == "float") => {
                    self.build_float(&Float::F32)
                }
                "number" => self.create_shape(JsonForm::Scalar(JsonTypes::NUMBER)),
                "string" => self.create_shape(JsonForm::Scalar(JsonTypes::STRING)),
                "array" => self.convert_list(keywords).map_err(prepend_path("*"))?,
                _ => self.convert_object(keywords)?,
            });
        }
        let mut json = match alternatives.len() {
            0 => self.create_shape(JsonForm::Any),
            1 => Box::new(alternatives.remove(0)),
            _ => self.build_choice(ChoiceKind::Overlapping, alternatives),
        };
        if keywords.take_flag("nullable")? {
            json.null = NullHandling::Kept;
        }
        Ok(json)
    }

    /// Converts the integer width in `format`, which the API server does not enforce, to bounds.
    fn convert_integer(&self, format: Option<&str>) -> Box<JsonShape> {
        let format = format.unwrap_or("int64");
        let bits =
            format.trim_start_matches(char::is_alphabetic).parse().unwrap_or(64).clamp(1, 64);
        let (min, max) = if format.starts_with('u') {
            (0, (1 << bits) - 1)
        } else {
            (-1 << (bits - 1), (1 << (bits - 1)) - 1)
        };
        self.build_integer(&Integer { name: "", min, max, nonzero: false })
    }

    fn convert_list(&mut self, keywords: &mut Keywords) -> LoweringResult<Box<JsonShape>> {
        let mut schemas: Vec<Value> = keywords.take_keyword("prefixItems")?.unwrap_or_default();
        schemas.extend(keywords.0.remove("items"));
        if schemas.iter().skip(1).any(|schema| *schema != schemas[0]) {
            return fail_lowering(
                "a tuple's members differ in schema, and a CRD list has one schema for all its \
                 items",
            );
        }
        let items = self.convert_schema(schemas.pop().unwrap_or(true.into()), None)?;
        let mut json = self.create_shape(JsonForm::List(items));
        if keywords.take_flag("uniqueItems")? {
            (json.inferred.list, json.inferred.is_unordered) =
                (ListMerge::from_keys(ListType::Set, &[]), true);
            json.inferred.is_set = true;
        }
        Ok(json)
    }

    fn convert_object(&mut self, keywords: &mut Keywords) -> LoweringResult<Box<JsonShape>> {
        let mut required: Vec<String> = keywords.take_keyword("required")?.unwrap_or_default();
        let mut object = Object::default();
        for (name, schema) in keywords.take_properties()? {
            let default = schema.get("default").filter(|_| !self.scope.hides_defaults).cloned();
            let json = self.convert_schema(schema, None).map_err(prepend_path(&name))?;
            let default = defaults::classify_default(
                &name,
                FieldFlags::DEFAULT_FUNCTION,
                default.map(|value| [value.clone(), value]),
                &json,
                &self.secrets,
            );
            let is_required = required.extract_if(.., |key| *key == name).count() > 0;
            object.fields.push(Property {
                default,
                is_omitted: !is_required,
                ..Property::new(name, json, is_required)
            });
        }
        let has_branches =
            ["oneOf", "anyOf", "allOf"].iter().any(|junctor| keywords.0.contains_key(*junctor));
        let unknown_key_schemas = ["additionalProperties", "unevaluatedProperties"]
            .map(|keyword| keywords.0.remove(keyword));
        match unknown_key_schemas.into_iter().flatten().next() {
            Some(Value::Bool(false)) => object.denies_unknown_fields = true,
            Some(values) => {
                object.additional_properties =
                    Some(self.convert_schema(values, None).map_err(prepend_path("*"))?)
            }
            None => {}
        }
        // An object schema without keywords accepts any keys, as for k8s-openapi's `RawExtension`.
        let is_unspecified = object.fields.is_empty()
            && object.additional_properties.is_none()
            && !object.denies_unknown_fields
            && !has_branches;
        let is_map = object.fields.is_empty() && object.additional_properties.is_some();
        let mut json = self.create_object(object);
        (json.preserves_unknown, json.inferred.is_map) = (is_unspecified, is_map);
        if !required.is_empty() {
            json.constraints
                .push(Constraint::Verbatim(Box::new(Schema { required, ..Schema::default() })));
        }
        Ok(json)
    }

    fn convert_junctors(
        &mut self,
        keywords: &mut Keywords,
        json: &mut Box<JsonShape>,
    ) -> LoweringResult<()> {
        for junctor in ["allOf", "oneOf", "anyOf", "not"] {
            let Some(branches) = keywords.0.remove(junctor) else { continue };
            if let ("not", Some(excluded)) = (junctor, branches.get("const")) {
                add_constraint(json, &Constraint::NotEnum(vec![excluded.clone()]));
                continue;
            }
            if add_verbatim(json, &Value::from_iter([(junctor, branches.clone())])) {
                continue;
            }
            let Value::Array(mut branches) = branches else {
                return fail_lowering("a `not` has keywords that a CRD does not allow in a branch");
            };
            if junctor == "allOf" {
                // Converts validation-only branches last, because they need the type that the other
                // branches declare.
                branches.sort_by_key(is_pure_validation);
                for branch in branches {
                    if !add_verbatim(json, &branch) {
                        let part = self.convert_schema(branch, get_implied_type(json))?;
                        intersect_shapes(json, part)?;
                    }
                }
                continue;
            }
            let parts = branches.into_iter().map(|branch| {
                self.convert_schema(branch, get_implied_type(json)).map(|part| *part)
            });
            let mut parts = parts.collect::<LoweringResult<Vec<_>>>()?;
            if parts.iter().filter(|part| !part.is_never()).count() > 1 {
                parts.iter_mut().for_each(|part| part.docs.move_description_to_details());
            }
            let kind =
                if junctor == "oneOf" { ChoiceKind::Exclusive } else { ChoiceKind::Overlapping };
            intersect_shapes(json, self.build_choice(kind, parts))?;
        }
        Ok(())
    }

    fn convert_extensions(
        &self,
        keywords: &mut Keywords,
        json: &mut JsonShape,
    ) -> LoweringResult<()> {
        json.preserves_unknown |= keywords.take_flag("x-kubernetes-preserve-unknown-fields")?
            && json.get_json_types() == JsonTypes::OBJECT;
        if keywords.take_flag("x-kubernetes-embedded-resource")? {
            self.mark_embedded_resource(json);
        }
        let keys =
            keywords.take_keyword::<Vec<String>>("x-kubernetes-list-map-keys")?.unwrap_or_default();
        if let Some(list_type) = keywords.take_keyword("x-kubernetes-list-type")? {
            json.extensions.list =
                Some(ListMerge { list_type, keys: keys.into_iter().map(CowStr::Owned).collect() });
        }
        json.extensions.map_type =
            keywords.take_keyword("x-kubernetes-map-type")?.or(json.extensions.map_type);
        json.extensions.rules.extend(
            keywords.take_keyword::<Vec<_>>("x-kubernetes-validations")?.unwrap_or_default(),
        );
        Ok(())
    }
}

/// Returns the type that a branch without `type` inherits from `parent`.
fn get_implied_type(parent: &JsonShape) -> Option<&'static str> {
    match parent.get_json_types() {
        JsonTypes::OBJECT => Some("object"),
        JsonTypes::LIST => Some("array"),
        JsonTypes::STRING => Some("string"),
        JsonTypes::INTEGER => Some("integer"),
        JsonTypes::NUMBER => Some("number"),
        _ => None,
    }
}

/// Adds `branch` to `json` unchanged, if a CRD allows all its keywords in a branch. Returns whether
/// it did.
fn add_verbatim(json: &mut JsonShape, branch: &Value) -> bool {
    !json.is_any_json()
        && is_pure_validation(branch)
        && serde_json::from_value(branch.clone())
            .map(|branch| add_constraint(json, &Constraint::Verbatim(branch)))
            .is_ok()
}

/// Narrows `json` to the values that `part` accepts too.
fn intersect_shapes(json: &mut Box<JsonShape>, mut part: Box<JsonShape>) -> LoweringResult<()> {
    if json.is_any_json() {
        swap(json, &mut part);
    }
    let constraints = take(&mut part.constraints);
    json.extensions.rules.append(&mut part.extensions.rules);
    json.extensions.list = json.extensions.list.take().or(part.extensions.list.take());
    json.extensions.map_type = json.extensions.map_type.or(part.extensions.map_type);
    json.extensions.embedded |= part.extensions.embedded;
    json.inferred.is_instant |= part.inferred.is_instant;
    match (take(&mut json.form), &mut part.form) {
        (form, JsonForm::Any) => json.form = form,
        (JsonForm::Object(mut object), other_object) => {
            if let JsonForm::Object(other_object) = other_object {
                // A branch without properties does not imply `preserve_unknown_fields`.
                part.preserves_unknown &= !other_object.fields.is_empty();
                intersect_shared_fields(&mut object, other_object)?;
            }
            merge_flattened(json, &mut object, part)?;
            json.form = JsonForm::Object(object);
        }
        (JsonForm::List(mut items), JsonForm::List(other_items)) => {
            intersect_shapes(&mut items, take(other_items)).map_err(prepend_path("*"))?;
            json.form = JsonForm::List(items);
        }
        (form, _) => {
            json.form = form;
            intersect_scalars(json, *part)?;
        }
    }
    for constraint in &constraints {
        add_constraint(json, constraint);
    }
    Ok(())
}

/// Intersects each field of `target` with the field of the same name in `other_object`, and removes
/// the latter. Duplicate fields would be joined as alternatives, which yields their union.
fn intersect_shared_fields(target: &mut Object, other_object: &mut Object) -> LoweringResult<()> {
    for field in &mut target.fields {
        if let Some(other) =
            other_object.fields.extract_if(.., |other| other.name == field.name).next()
        {
            field.required |= other.required;
            let null = field.shape.null.min(other.shape.null);
            intersect_shapes(&mut field.shape, other.shape).map_err(prepend_path(&field.name))?;
            field.shape.null = null;
        }
    }
    Ok(())
}

/// Intersects the scalar shapes `json` and `part`, as in the usual int-or-string schema, or an enum
/// with documented values.
fn intersect_scalars(json: &mut JsonShape, mut part: JsonShape) -> LoweringResult<()> {
    if !json.get_json_types().or(part.get_json_types()).is_subset(JsonTypes::SCALAR)
        || !json.get_json_types().intersects(part.get_json_types())
    {
        return fail_lowering("a branch gives the value another type than its parent does");
    }
    json.docs.append_details(take(&mut part.docs));
    if has_one_leaf_per_type(json) {
        swap(&mut json.form, &mut part.form);
        swap(&mut json.constraints, &mut part.constraints);
    } else if !has_one_leaf_per_type(&part) {
        return fail_lowering(
            "two junctors each list alternatives of one type. Use `#[structural(with = ...)]`",
        );
    }
    narrow_scalars(json, &part);
    Ok(())
}

fn has_one_leaf_per_type(json: &JsonShape) -> bool {
    let (mut seen_types, mut has_duplicate_type) = (JsonTypes::NONE, false);
    json.for_each_leaf(&mut |leaf| {
        (seen_types, has_duplicate_type) = (
            seen_types.or(leaf.get_json_types()),
            has_duplicate_type || seen_types.intersects(leaf.get_json_types()),
        )
    });
    !has_duplicate_type
}

/// Narrows each alternative of `json` by the alternative of the same type in `other`, and drops
/// those that have none.
fn narrow_scalars(json: &mut JsonShape, other: &JsonShape) {
    if let JsonForm::Choice(choice) = &mut json.form {
        choice.alternatives.iter_mut().for_each(|alternative| narrow_scalars(alternative, other));
        return choice.alternatives.retain(|alternative| !alternative.is_never());
    }
    let types = json.get_json_types();
    json.form = JsonForm::Never;
    other.for_each_leaf(&mut |leaf| {
        if leaf.get_json_types().intersects(types) {
            json.form = JsonForm::Scalar(if types.is_subset(leaf.get_json_types()) {
                types
            } else {
                leaf.get_json_types()
            });
            for constraint in &leaf.constraints {
                add_constraint(json, constraint);
            }
        }
    });
}

/// Whether `schema` has only the validation keywords that a CRD allows in a branch.
fn is_pure_validation(schema: &Value) -> bool {
    match schema {
        Value::Array(branches) => branches.iter().all(is_pure_validation),
        Value::Object(keywords) => keywords.iter().all(|(keyword, value)| match keyword.as_str() {
            "properties" => value.as_object().is_some_and(|children| {
                !children.contains_key("metadata") && children.values().all(is_pure_validation)
            }),
            "allOf" | "oneOf" | "anyOf" | "not" | "items" => is_pure_validation(value),
            "type" | "title" | "description" | "default" | "nullable" | "additionalProperties" => {
                false
            }
            other => !other.starts_with("x-"),
        }),
        _ => false,
    }
}

/// Returns the pattern of the Rust types for which schemars emits `format`. The API server either
/// ignores that format, or accepts strings that those types cannot parse.
fn find_format_pattern(format: &str) -> Option<&'static str> {
    Some(match format {
        "ip" => anchored!(net::IP),
        "ipv4" => anchored!(net::IPV4),
        "ipv6" => anchored!(net::IPV6),
        "uri" => url::URL,
        "uuid" => uuid::UUID,
        "date-time" => calendar::TIMESTAMP_WITH_FORMAT,
        _ => return None,
    })
}

fn convert_constraints(keywords: &mut Keywords, json: &mut JsonShape) -> LoweringResult<()> {
    let mut constraints = Vec::new();
    let bounds = [
        ("minimum", Bound::MINIMUM),
        ("maximum", Bound::MAXIMUM),
        ("exclusiveMinimum", Bound::EXCLUSIVE_MINIMUM),
        ("exclusiveMaximum", Bound::EXCLUSIVE_MAXIMUM),
    ];
    for (keyword, bound) in bounds {
        // Drops a bound outside the `i64` range, which would make the API server reject every
        // integer.
        let value =
            keywords.take_keyword::<f64>(keyword)?.filter(|value| value.abs() < i64::MAX as f64);
        constraints.extend(value.map(|value| Constraint::Bound(bound, value)));
    }
    match keywords.take_keyword::<f64>("multipleOf")? {
        Some(factor) if factor.fract() != 0.0 => {
            return fail_lowering("`multipleOf` has a fraction, which the API server cuts off");
        }
        factor => constraints.extend(factor.map(Constraint::MultipleOf)),
    }
    let counts = [
        ("minLength", Count::MIN_LENGTH),
        ("maxLength", Count::MAX_LENGTH),
        ("minItems", Count::MIN_ITEMS),
        ("maxItems", Count::MAX_ITEMS),
        ("minProperties", Count::MIN_PROPERTIES),
        ("maxProperties", Count::MAX_PROPERTIES),
    ];
    for (keyword, count) in counts {
        constraints
            .extend(keywords.take_keyword(keyword)?.map(|value| Constraint::Count(count, value)));
    }
    constraints.extend(
        keywords
            .take_keyword::<String>("pattern")?
            .map(|pattern| Constraint::Pattern(pattern.into())),
    );
    let format = keywords.take_keyword::<String>("format")?;
    constraints.extend(
        format
            .as_deref()
            .and_then(find_format_pattern)
            .map(|pattern| Constraint::Pattern(pattern.into())),
    );
    // For any other format, the API server returns a warning and validates nothing.
    let format = format.filter(|format| STRING_FORMATS.contains(&format.as_str()));
    json.inferred.is_instant |= format.as_ref().is_some_and(|format| format.starts_with("date"));
    constraints.extend(format.map(|format| Constraint::Formats(vec![format.into()])));
    let constant = keywords.0.remove("const").map(|value| vec![value]);
    if let Some(mut members) = keywords.take_keyword::<Vec<Value>>("enum")?.or(constant) {
        let lists_null = members.extract_if(.., |member| member.is_null()).count() > 0;
        if json.is_any_json() {
            json.form = JsonForm::Scalar(members.iter().fold(JsonTypes::NONE, |types, member| {
                types.or(if member.is_f64() {
                    JsonTypes::NUMBER
                } else {
                    JsonTypes::from_value(member)
                })
            }));
            json.null = if lists_null { NullHandling::Kept } else { NullHandling::Rejected };
            if !matches!(
                json.get_json_types(),
                JsonTypes::NONE
                    | JsonTypes::STRING
                    | JsonTypes::INTEGER
                    | JsonTypes::NUMBER
                    | JsonTypes::BOOLEAN
            ) {
                return fail_lowering("an `enum` has members of several types, and no `type`");
            }
        }
        constraints.push(Constraint::Enum(members));
    }
    for constraint in &constraints {
        add_constraint(json, constraint);
    }
    Ok(())
}

impl ShapeBuilder {
    fn convert_docs(&self, keywords: &mut Keywords, json: &mut JsonShape) -> LoweringResult<()> {
        if let Some(text) = keywords.take_keyword::<String>("description")? {
            json.docs.set_description(text.into());
        }
        if let Some(title) = keywords.take_keyword::<String>("title")? {
            json.docs.extras_mut().title = Some(title.into());
        }
        let examples = keywords.take_keyword::<Vec<Value>>("examples")?.unwrap_or_default();
        if let Some(example) = keywords.0.remove("example").or(examples.into_iter().next()) {
            json.docs.extras_mut().example = self.sanitize_example(example);
        }
        if let Some(docs) = keywords.take_keyword("externalDocs")? {
            json.docs.extras_mut().external_docs = Some(docs);
        }
        Ok(())
    }
}

/// Removes each `default` in `schema` that differs in `second_sample`, the result of a second call.
fn drop_nondeterministic_defaults(schema: &mut Value, second_sample: &Value) {
    match schema {
        Value::Object(keywords) => {
            // Under `properties`, the key `default` is a property's schema and must be kept.
            if keywords.get("default") != second_sample.get("default")
                && !keywords.values().all(Value::is_object)
            {
                keywords.remove("default");
            }
            keywords.iter_mut().for_each(|(keyword, child)| {
                drop_nondeterministic_defaults(child, &second_sample[keyword])
            });
        }
        Value::Array(branches) => branches.iter_mut().enumerate().for_each(|(index, branch)| {
            drop_nondeterministic_defaults(branch, &second_sample[index])
        }),
        _ => {}
    }
}
