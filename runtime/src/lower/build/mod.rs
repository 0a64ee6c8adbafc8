//! Converts a `Shape` to the `JsonShape` of the JSON that serde deserializes and serializes for it.

mod credentials;
mod defaults;
mod enums;
#[cfg(feature = "schemars")]
mod from_json_schema;
mod markers;
pub(crate) mod root;
mod secrets;
mod server_default;
mod usage;

use crate::lower::model::constraint::Constraint;
use crate::lower::model::docs::Docs;
use crate::lower::model::error::{LoweringResult, fail_lowering, prepend_path};
use crate::lower::model::json_shape::{
    Choice, ChoiceKind, CowStr, JsonForm, JsonShape, ListMerge, NullHandling,
};
use crate::lower::model::object::{FieldDefault, Object, Property};
use crate::lower::model::rules;
use crate::shape::identity::hash_named_type;
use crate::shape::queries;
use crate::shape::*;
use secrets::SecretDetector;
use server_default::evaluate_server_default;

/// The greatest magnitude of an `f32` in a schema. serde cannot read a number beyond `f32::MAX`,
/// and a bound beyond an `i64` makes the API server reject every integer. This value rounds down to
/// an `f32`, so a write-back stays within it.
const MAX_F32: f64 = 8e18;

pub(crate) struct ShapeBuilder {
    pub scope: MarkerScope,
    /// The type ids of the `unroll` edges on the current path.
    unroll_stack: Vec<u32>,
    /// Whether the `unroll` count is exhausted, so that the next named type is truncated.
    pub is_truncating: bool,
    /// Whether the next kube root is the root of the schema, rather than an embedded resource.
    pub is_before_root: bool,
    pub secrets: SecretDetector,
    #[cfg(feature = "_any-k8s-docs")]
    pub upstream: Option<schemars::SchemaGenerator>,
}

/// The settings that markers apply to a whole subtree.
#[derive(Clone, Copy)]
pub(crate) struct MarkerScope {
    pub max_description: Option<usize>,
    pub upstream_markers: bool,
    pub upstream_docs: bool,
    pub is_partial: bool,
    pub hides_defaults: bool,
    pub is_nullable: bool,
}

impl ShapeBuilder {
    pub fn new(is_before_root: bool) -> ShapeBuilder {
        ShapeBuilder {
            scope: MarkerScope {
                max_description: None,
                upstream_markers: true,
                upstream_docs: false,
                is_partial: false,
                hides_defaults: false,
                is_nullable: false,
            },
            unroll_stack: Vec::new(),
            is_truncating: false,
            is_before_root,
            secrets: SecretDetector::default(),
            #[cfg(feature = "_any-k8s-docs")]
            upstream: None,
        }
    }

    pub fn create_shape(&self, form: JsonForm) -> Box<JsonShape> {
        let null =
            if matches!(form, JsonForm::Any) { NullHandling::Kept } else { NullHandling::Rejected };
        Box::new(JsonShape {
            form,
            null,
            docs: Docs::with_max_length(self.scope.max_description),
            ..JsonShape::default()
        })
    }

    pub fn create_object(&self, object: Object) -> Box<JsonShape> {
        self.create_shape(JsonForm::Object(object))
    }

    pub fn create_open_object(&self) -> Box<JsonShape> {
        self.create_object(Object {
            additional_properties: Some(self.create_shape(JsonForm::Any)),
            ..Object::default()
        })
    }

    pub fn create_null(&self) -> Box<JsonShape> {
        let mut json = self.create_shape(JsonForm::Never);
        json.null = NullHandling::Kept;
        json
    }

    /// Builds the `JsonShape` of `shape`. If `mode` is not [`DeserializeMode::Value`], the result
    /// is an object or a choice of objects.
    pub fn build_shape(
        &mut self,
        shape: &'static Shape,
        mode: DeserializeMode,
    ) -> LoweringResult<Box<JsonShape>> {
        match shape {
            Shape::Named(named) if self.is_truncating => Ok(self.build_truncated(named, mode)),
            Shape::Named(named) => {
                (named.verify_deserialize)().or_else(|cause| fail_lowering(&cause))?;
                let mut json = self.build_shape(&named.body, mode)?;
                json.docs.set_doc_comment(named.docs);
                json.inferred.is_upstream |= named.id >= NamedType::FROM_TABLE;
                if self.scope.is_partial && named.id >= NamedType::FROM_TABLE {
                    json.for_each_object_mut(&mut |object| {
                        object.fields.iter_mut().for_each(make_field_optional)
                    });
                }
                Ok(json)
            }
            Shape::Struct(struct_shape) => self.build_struct(struct_shape, mode),
            Shape::Enum(owner) => self.build_enum(owner, mode),
            Shape::Marked(inner, markers) => self.build_marked(inner.get(), markers, mode),
            Shape::Option(inner) if mode == DeserializeMode::Flatten => {
                let group = self.build_shape(inner.get(), mode)?;
                Ok(self.build_optional_group(group))
            }
            Shape::Option(inner) => {
                let mut json = self.build_shape(inner.get(), mode)?;
                (json.null, json.optional) = (NullHandling::Kept, true);
                json.inferred.accepts_applied_null = self.scope.is_nullable;
                Ok(json)
            }
            Shape::Required(inner) => {
                let mut json = self.build_shape(inner.get(), mode)?;
                json.optional = false;
                Ok(json)
            }
            Shape::TupleItems([inner, ..]) | Shape::Converted { read: inner, .. } => {
                self.build_shape(inner.get(), mode)
            }
            Shape::Unrolled { inner, times, owner } => {
                self.build_unrolled(inner.get(), *times, owner, mode)
            }
            Shape::List(items, collection) => self.build_list(items.get(), *collection),
            Shape::Map { key, value } => self.build_map(key.get(), value.get()),
            #[cfg(feature = "schemars")]
            Shape::FromJsonSchema(json_schema) => self.convert_json_schema(*json_schema, mode),
            _ => Ok(self.build_leaf(shape, mode)),
        }
    }

    fn build_leaf(&self, shape: &'static Shape, mode: DeserializeMode) -> Box<JsonShape> {
        match (shape, mode) {
            (Shape::Boolean, _) => self.create_shape(JsonForm::Scalar(JsonTypes::BOOLEAN)),
            (Shape::Integer(integer), _) => self.build_integer(integer),
            (Shape::Float(float), _) => self.build_float(float),
            (Shape::String(text), _) => self.build_string(text),
            (Shape::Any, DeserializeMode::Value) => self.create_shape(JsonForm::Any),
            (Shape::Any, _) => self.create_open_object(),
            (_, DeserializeMode::Value) => self.create_null(),
            _ => self.create_object(Object {
                denies_unknown_fields: mode == DeserializeMode::RemainingKeys,
                ..Object::default()
            }),
        }
    }

    pub fn build_float(&self, float: &Float) -> Box<JsonShape> {
        let mut json = self.create_shape(JsonForm::Scalar(JsonTypes::NUMBER));
        (json.inferred.number_format, json.inferred.is_f32) = (float.format, float.is_f32());
        if float.is_f32() {
            json.constraints = vec![
                Constraint::Bound(Bound::MINIMUM, -MAX_F32),
                Constraint::Bound(Bound::MAXIMUM, MAX_F32),
            ];
        }
        json
    }

    pub fn build_integer(&self, integer: &Integer) -> Box<JsonShape> {
        let mut json = self.create_shape(JsonForm::Scalar(JsonTypes::INTEGER));
        let fits_i32 = integer.min >= i32::MIN.into() && integer.max <= i32::MAX.into();
        json.inferred.number_format = Some(if fits_i32 { "int32" } else { "int64" });
        // The API server stores no integer outside the `i64` range, and a bound of `i64::MAX` would
        // make it reject every integer.
        if integer.min > i64::MIN.into() {
            json.constraints.push(Constraint::Bound(Bound::MINIMUM, integer.min as f64));
        }
        if integer.max < i64::MAX.into() {
            json.constraints.push(Constraint::Bound(Bound::MAXIMUM, integer.max as f64));
        }
        if integer.nonzero && integer.min < 0 {
            json.constraints.push(Constraint::NotEnum(vec![0.into()]));
        }
        json
    }

    fn build_string(&self, text: &'static StringType) -> Box<JsonShape> {
        let mut json = self.create_shape(JsonForm::Scalar(JsonTypes::STRING));
        if !text.formats.is_empty() {
            json.constraints.push(Constraint::Formats(
                text.formats.iter().map(|format| (*format).into()).collect(),
            ));
        }
        json.constraints.extend(
            text.pattern_with_format
                .or(text.pattern)
                .map(|pattern| Constraint::Pattern(pattern.into())),
        );
        json.inferred.has_own_parser = text.equivalence == StringEquivalence::Unchecked;
        json.inferred.syntax = (!json.constraints.is_empty()).then_some(text);
        json
    }

    fn build_list(
        &mut self,
        items: &'static Shape,
        collection: Collection,
    ) -> LoweringResult<Box<JsonShape>> {
        let items = self.build_shape(items, DeserializeMode::Value).map_err(prepend_path("*"))?;
        let item_keys =
            if collection == Collection::Sequence { items.inferred.item_keys } else { &[] };
        let merge = queries::infer_list_type(collection, !item_keys.is_empty())
            .and_then(|list_type| ListMerge::from_keys(list_type, item_keys));
        let mut json = self.create_shape(JsonForm::List(items));
        (json.inferred.list, json.inferred.is_unordered) = (merge, collection == Collection::Set);
        json.inferred.is_set = matches!(collection, Collection::Set | Collection::OrderedSet);
        Ok(json)
    }

    fn build_map(
        &mut self,
        key: &'static Shape,
        value: &'static Shape,
    ) -> LoweringResult<Box<JsonShape>> {
        let was_truncating = std::mem::take(&mut self.is_truncating);
        let key_shape = self.build_shape(key, DeserializeMode::Value);
        self.is_truncating = was_truncating;
        let key_shape = key_shape?;
        if let Some(names) = queries::get_listed_keys(Ref::from_static(key)) {
            let mut object = Object { denies_unknown_fields: true, ..Object::default() };
            for name in names {
                object.fields.push(Property::new(
                    name.name,
                    self.build_shape(value, DeserializeMode::Value).map_err(prepend_path("*"))?,
                    false,
                ));
            }
            let mut json = self.create_object(object);
            json.docs.append_details(key_shape.docs);
            json.inferred.is_map = true;
            return Ok(json);
        }
        let additional_properties =
            Some(self.build_shape(value, DeserializeMode::Value).map_err(prepend_path("*"))?);
        let mut json = self.create_object(Object { additional_properties, ..Object::default() });
        if queries::has_key_rule(Ref::from_static(key)) {
            json.extensions.rules.push(rules::build_key_rule(&key_shape));
        }
        json.inferred.is_map = true;
        Ok(json)
    }

    fn build_unrolled(
        &mut self,
        inner: &'static Shape,
        times: u32,
        owner: &NamedType,
        mode: DeserializeMode,
    ) -> LoweringResult<Box<JsonShape>> {
        let owner = hash_named_type(owner) as u32;
        let is_exhausted = self.unroll_stack.iter().filter(|owner_id| **owner_id == owner).count()
            >= times as usize;
        let was_truncating = self.is_truncating;
        self.is_truncating |= is_exhausted;
        self.unroll_stack.push(owner);
        let json = self.build_shape(inner, mode);
        self.unroll_stack.pop();
        self.is_truncating = was_truncating;
        json
    }

    /// Builds the placeholder for `named` at the depth where the `unroll` count is exhausted.
    fn build_truncated(&self, named: &'static NamedType, mode: DeserializeMode) -> Box<JsonShape> {
        let is_object = mode != DeserializeMode::Value || queries::is_always_object(&named.body);
        let mut json = self.create_unchecked(is_object);
        json.optional = queries::is_optional(&named.body);
        json.docs.set_doc_comment(named.docs);
        json
    }

    fn build_struct(
        &mut self,
        struct_shape: &'static Struct,
        mode: DeserializeMode,
    ) -> LoweringResult<Box<JsonShape>> {
        let flattens = struct_shape.flags & StructFlags::FLATTENS != 0;
        let mut parent = self.create_shape(JsonForm::Never);
        let mut object = Object {
            fields: Vec::with_capacity(struct_shape.fields.len()),
            denies_unknown_fields: struct_shape.flags & StructFlags::DENIES_UNKNOWN_FIELDS != 0
                && (flattens || mode != DeserializeMode::Flatten),
            consumes_keys: !flattens,
            is_lossy: struct_shape.flags & StructFlags::LOSSY != 0 || self.scope.hides_defaults,
            ..Object::default()
        };
        let mut defaults = match struct_shape.defaults.filter(|_| !self.scope.hides_defaults) {
            Some(function) => defaults::sample_defaults(function).into_iter(),
            None => Vec::new().into_iter(),
        };
        let mut docs = struct_shape.docs.split('\0');
        for names in struct_shape.fields.chunk_by(|_, next| next.flags & FieldFlags::ALIAS != 0) {
            let (Field { name, shape, flags }, docs) = (&names[0], docs.next().unwrap_or(""));
            if flags & FieldFlags::FLATTEN != 0 {
                let mut part = self.build_shape(shape.get(), DeserializeMode::Flatten)?;
                // The `docs` of a flattened field contain only its deprecation note, which applies
                // to each flattened key.
                if !docs.is_empty() {
                    part.for_each_object_mut(&mut |object| {
                        object
                            .fields
                            .iter_mut()
                            .for_each(|field| field.shape.docs.set_doc_comment(docs))
                    });
                }
                merge_flattened(&mut parent, &mut object, part)?;
                continue;
            }
            let value = if flags & FieldFlags::DEFAULT_VALUE != 0 {
                defaults.next().flatten()
            } else {
                None
            };
            self.add_field(&mut object, names, docs, value).map_err(prepend_path(name))?;
        }
        parent.form = JsonForm::Object(object);
        Ok(if parent.is_truncated { self.create_unchecked(true) } else { parent })
    }

    /// Adds one property to `object` for each of `names`: the field, then its aliases.
    fn add_field(
        &mut self,
        object: &mut Object,
        names: &'static [Field],
        docs: &'static str,
        mut samples: Option<defaults::DefaultSamples>,
    ) -> LoweringResult<()> {
        let Field { name, shape, flags } = names[0];
        let (mut required, mut has_default) = (false, false);
        for (index, Field { name: key, .. }) in names.iter().enumerate() {
            let field = object.fields.push_mut(Property::new(
                *key,
                self.build_shape(shape.get(), DeserializeMode::Value)?,
                false,
            ));
            (field.is_read, field.is_omitted) = (
                flags & FieldFlags::SKIP_DESERIALIZING == 0,
                flags & FieldFlags::MAY_SKIP_SERIALIZING != 0 || index > 0,
            );
            field.drops_value = flags & FieldFlags::LOSSY_SKIP != 0;
            if index == 0 {
                field.shape.docs.set_doc_comment(docs);
                let explicit = match field.shape.inferred.server_default.take() {
                    Some(default) if !self.scope.hides_defaults => {
                        evaluate_server_default(default, name, &field.shape, &self.secrets)?
                    }
                    _ => None,
                };
                field.default = explicit.map_or_else(
                    || {
                        defaults::classify_default(
                            name,
                            flags,
                            samples.take(),
                            &field.shape,
                            &self.secrets,
                        )
                    },
                    FieldDefault::Explicit,
                );
                required = flags & FieldFlags::OPTIONAL == 0 && !field.shape.optional;
                has_default = field.default != FieldDefault::None;
            } else {
                field.shape.docs.describe_alias(name);
            }
            // A server-side default for the name would conflict with a stored alias.
            if names.len() > 1 {
                field.default.omit_from_schema();
            }
            if flags & FieldFlags::SKIPS_NONE != 0 && queries::is_null_only_for_none(shape) {
                field.shape.null = match (has_default, field.shape.inferred.accepts_applied_null) {
                    // The API server replaces the null with the default, also in an apply.
                    _ if field.default.is_explicit() => NullHandling::Rejected,
                    (true, _) => NullHandling::Unwritten,
                    (_, true) => NullHandling::Requested,
                    _ => NullHandling::Tolerated,
                };
            }
        }
        object.group_last_fields(names.len(), required);
        Ok(())
    }

    /// Creates the shape of a truncated value: any object if `is_object`, and otherwise any JSON.
    pub fn create_unchecked(&self, is_object: bool) -> Box<JsonShape> {
        let mut json =
            if is_object { self.create_open_object() } else { self.create_shape(JsonForm::Any) };
        json.is_truncated = true;
        json
    }

    fn build_optional_group(&self, mut group: Box<JsonShape>) -> Box<JsonShape> {
        let absent_keys: Vec<CowStr> =
            group.list_keys().into_iter().map(|key| key.to_owned().into()).collect();
        if absent_keys.is_empty() {
            return group;
        }
        let mut json = self.create_shape(JsonForm::Never);
        json.extensions.rules =
            rules::guard_optional_group_rules(std::mem::take(&mut group.extensions.rules), &group);
        json.preserves_unknown = std::mem::take(&mut group.preserves_unknown);
        json.docs.append_details(std::mem::take(&mut group.docs));
        let absent_alternative = self.create_object(Object { absent_keys, ..Object::default() });
        json.form = JsonForm::Choice(Choice {
            kind: ChoiceKind::Optional { is_hidden: false },
            alternatives: vec![*group, *absent_alternative],
            tag: None,
        });
        json
    }
}

/// Moves the keys of the flattened `part` to `object`, and its rules and docs to `parent`. The
/// caller then assigns `object` to `parent.form`.
pub(crate) fn merge_flattened(
    parent: &mut JsonShape,
    object: &mut Object,
    mut part: Box<JsonShape>,
) -> LoweringResult<()> {
    parent.extensions.rules.append(&mut part.extensions.rules);
    parent.preserves_unknown |= part.preserves_unknown;
    parent.is_truncated |= part.is_truncated;
    parent.docs.append_details(std::mem::take(&mut part.docs));
    let mut has_catch_all = false;
    part.for_each_object(&mut |object| has_catch_all |= object.additional_properties.is_some());
    if has_catch_all {
        object.choices.iter_mut().for_each(hide_from_catch_all);
    }
    match part.form {
        JsonForm::Choice(choice) => object.choices.push(choice),
        JsonForm::Object(part)
            if part.additional_properties.is_none() || object.additional_properties.is_none() =>
        {
            object.fields.extend(part.fields);
            object.groups.extend(part.groups);
            object.choices.extend(part.choices);
            object.additional_properties =
                object.additional_properties.take().or(part.additional_properties);
            object.denies_unknown_fields |= part.denies_unknown_fields;
            object.is_lossy |= part.is_lossy;
        }
        _ if parent.is_truncated => {}
        _ => return fail_lowering("a flattened value is not an object, or is a second map"),
    }
    Ok(())
}

/// Makes `field` of a Kubernetes type optional, for `partial`. k8s-openapi then uses the field's
/// `Default`, which does not exist for a time and is invalid for a quantity.
fn make_field_optional(field: &mut Property) {
    if field.required && !field.shape.inferred.is_instant && !field.shape.inferred.is_quantity {
        (field.required, field.is_required_as_key) = (false, true);
    }
}

fn hide_from_catch_all(choice: &mut Choice) {
    if let ChoiceKind::Optional { is_hidden } = &mut choice.kind {
        *is_hidden = true;
        choice.alternatives[0].for_each_object(&mut |part| *is_hidden &= part.consumes_keys);
    }
}
