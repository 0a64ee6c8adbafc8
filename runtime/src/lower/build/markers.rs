//! Applies `#[structural(...)]` to a `JsonShape`.

use super::{ShapeBuilder, defaults, root};
use crate::lower::model::constraint::Constraint;
use crate::lower::model::error::{LoweringResult, fail_lowering};
use crate::lower::model::json_shape::{JsonForm, JsonShape, ListMerge, NullHandling};
use crate::lower::model::object::Object;
use crate::lower::model::rules;
use crate::schema;
use crate::schema::{ListType, MapType};
use crate::shape::*;
use serde_json::Value;
use std::mem::take;
use structural_schema_types::pattern_syntax::find_pattern_error;

impl ShapeBuilder {
    pub fn build_marked(
        &mut self,
        inner: &'static Shape,
        markers: &'static [Marker],
        mode: DeserializeMode,
    ) -> LoweringResult<Box<JsonShape>> {
        let outer = self.scope;
        let embedded = self.enter_scope(markers);
        let marked = self.build_shape(inner, mode).and_then(|mut json| {
            if let Some(resource) = embedded.filter(|_| !self.is_truncating && !json.is_truncated) {
                root::embed_generated_root(self, &mut json, resource)?;
            }
            self.apply_markers(markers, &mut json).map(|()| json)
        });
        self.scope = outer;
        marked
    }

    /// Applies the subtree `markers` to `self.scope`. Returns the resource if they belong to a kube
    /// root that is nested in another schema.
    fn enter_scope(&mut self, markers: &[Marker]) -> Option<&'static Resource> {
        let mut embedded = None;
        for marker in markers {
            match marker {
                Marker::MaxDescription(max_length) => {
                    self.scope.max_description = Some(
                        self.scope.max_description.unwrap_or(usize::MAX).min(*max_length as usize),
                    );
                }
                Marker::NoUpstreamMarkers => self.scope.upstream_markers = false,
                Marker::Partial => self.scope.is_partial = true,
                Marker::NoNestedDefaults => self.scope.hides_defaults = true,
                Marker::Nullable => self.scope.is_nullable = true,
                Marker::UpstreamDocs => self.scope.upstream_docs = true,
                Marker::Resource(resource)
                    if resource.generated && !take(&mut self.is_before_root) =>
                {
                    embedded = Some(*resource)
                }
                _ => {}
            }
        }
        embedded
    }

    fn apply_markers(
        &mut self,
        markers: &'static [Marker],
        json: &mut JsonShape,
    ) -> LoweringResult<()> {
        // A shape that `unroll` truncated lacks the fields that a rule or a list key references.
        let is_truncated_shape = self.is_truncating || json.is_truncated;
        markers
            .iter()
            .filter(|marker| !(is_truncated_shape && marker.is_extension()))
            .try_for_each(|marker| self.apply_marker(marker, json))
    }

    fn apply_nested_markers(
        &mut self,
        marker: &Marker,
        nested: &'static [Marker],
        json: &mut JsonShape,
    ) -> LoweringResult<()> {
        let mut inner = iter_elements_mut(json).peekable();
        if inner.peek().is_none() && !self.is_truncating {
            return report_type_mismatch(marker);
        }
        inner
            .filter(|inner| !inner.is_truncated)
            .try_for_each(|inner| self.apply_markers(nested, inner))
    }

    /// Applies `marker` to `json`. The match is exhaustive, so that a new `Marker` variant does not
    /// compile until it is lowered.
    fn apply_marker(
        &mut self,
        marker: &'static Marker,
        json: &mut JsonShape,
    ) -> LoweringResult<()> {
        match *marker {
            Marker::Bound(bound, number) => apply_constraint(
                json,
                marker,
                Constraint::Bound(bound, number.to_serialized_value()),
            )?,
            Marker::MultipleOf(number) => {
                apply_constraint(json, marker, Constraint::MultipleOf(number.value))?
            }
            Marker::Count(count, value) => {
                apply_constraint(json, marker, Constraint::Count(count, value))?
            }
            Marker::Pattern(pattern) => {
                apply_constraint(json, marker, Constraint::Pattern(pattern.into()))?
            }
            Marker::ComputedPattern(pattern) => {
                let pattern = (pattern.evaluate)();
                if let Some(error) = find_pattern_error(&pattern) {
                    return fail_lowering(&format!("the pattern `{pattern}` {}", error.describe()));
                }
                apply_constraint(json, marker, Constraint::Pattern(pattern.into()))?
            }
            Marker::EnumStrings(names) => apply_constraint(
                json,
                marker,
                Constraint::Enum(names.iter().map(|name| (*name).into()).collect()),
            )?,
            Marker::EnumValues(values) => apply_constraint(
                json,
                marker,
                Constraint::Enum(values.iter().map(|value| value.to_value()).collect()),
            )?,
            Marker::Format(format @ ("int32" | "int64" | "float" | "double")) => {
                // Keeps the `int64` format that a `multiple_of` above `i32::MAX` requires.
                let is_beyond_int32 = |constraint: &Constraint| match constraint {
                    Constraint::MultipleOf(factor) => *factor > i32::MAX.into(),
                    _ => false,
                };
                if format != "int32" || !json.constraints.iter().any(is_beyond_int32) {
                    json.inferred.number_format = Some(format);
                }
                // The API server does not enforce the format, so explicit bounds are added.
                if format == "int32" {
                    add_constraint(json, &Constraint::Bound(Bound::MINIMUM, i32::MIN.into()));
                    add_constraint(json, &Constraint::Bound(Bound::MAXIMUM, i32::MAX.into()));
                }
            }
            Marker::Format(format) => {
                apply_constraint(json, marker, Constraint::Formats(vec![format.into()]))?
            }
            Marker::Items(nested) | Marker::Values(nested) => {
                self.apply_nested_markers(marker, nested, json)?
            }
            Marker::ListType(_) | Marker::ListMapKeys(_)
                if json.get_json_types() != JsonTypes::LIST =>
            {
                return report_type_mismatch(marker);
            }
            Marker::ListType(name) => match ListType::from_name(name) {
                Some(ListType::Map) | None => {}
                Some(list_type) => json.extensions.list = ListMerge::from_keys(list_type, &[]),
            },
            Marker::ListMapKeys(keys) => {
                json.extensions.list = ListMerge::from_keys(ListType::Map, keys)
            }
            Marker::MapType(_) | Marker::Presence(..)
                if json.get_json_types() != JsonTypes::OBJECT =>
            {
                return report_type_mismatch(marker);
            }
            Marker::MapType(name) => json.extensions.map_type = MapType::from_name(name),
            Marker::PreserveUnknownFields => json.preserves_unknown = !json.is_any_json(),
            Marker::EmbeddedResource => self.mark_embedded_resource(json),
            Marker::Resource(resource) => json.resource = Some(resource),
            Marker::Validation(rule) => {
                json.extensions.rules.push(rules::convert_declared_rule(rule))
            }
            Marker::Immutable(message) => {
                json.extensions.immutable.get_or_insert(json.extensions.rules.len());
                json.extensions.immutable_message = message.or(json.extensions.immutable_message);
            }
            Marker::Presence(presence, names) => {
                // A schema default would make each field in `names` present in every object.
                json.for_each_object_mut(&mut |object| {
                    object
                        .fields
                        .iter_mut()
                        .filter(|field| names.contains(&&*field.name))
                        .for_each(|field| field.default.omit_from_schema());
                });
                let rule = rules::build_presence_rule(presence, names, json);
                json.extensions.rules.push(rule);
            }
            Marker::MaxBytes(max) => json.extensions.rules.push(rules::build_byte_length_rule(max)),
            Marker::Default(default) => json.inferred.server_default = Some(default),
            Marker::Title(title) => json.docs.extras_mut().title = Some(title.into()),
            Marker::Description(text) => json.docs.set_description(text.into()),
            Marker::Example(example) => {
                json.docs.extras_mut().example =
                    example().and_then(|value| self.sanitize_example(value))
            }
            Marker::ExternalDocs(docs) => {
                let (url, description) = (Some(docs.url.into()), docs.description.map(Into::into));
                json.docs.extras_mut().external_docs =
                    Some(schema::ExternalDocs { url, description });
            }
            Marker::Discriminants(variants) if json.get_json_types() == JsonTypes::INTEGER => {
                json.inferred.is_converted = false;
                add_constraint(
                    json,
                    &Constraint::Enum(
                        variants.iter().map(|variant| variant.value.into()).collect(),
                    ),
                );
                for variant in variants {
                    let docs = if variant.docs.is_empty() { variant.name } else { variant.docs };
                    json.docs.add_variant_line(&variant.value.to_string(), docs, None);
                }
            }
            Marker::Lossless => json.inferred.is_converted = false,
            Marker::Hint(hint) => self.apply_hint(hint, json),
            // The enum serializes as variant names, not as discriminants.
            Marker::Discriminants(_) => {}
            // `enter_scope` applied these markers before the shape was built.
            Marker::MaxDescription(_)
            | Marker::UpstreamDocs
            | Marker::NoUpstreamMarkers
            | Marker::NoNestedDefaults
            | Marker::Nullable
            | Marker::Partial => {}
        }
        Ok(())
    }

    /// Removes the null fields of `example`, which `kubectl apply` would drop. Returns `None` if
    /// `example` is null or contains a secret.
    pub fn sanitize_example(&self, mut example: Value) -> Option<Value> {
        defaults::drop_null_fields(&mut example);
        (!example.is_null() && !self.secrets.detect_in_value(&example))
            .then(|| defaults::sort_keys(example))
    }

    pub fn mark_embedded_resource(&self, json: &mut JsonShape) {
        if json.is_any_json() {
            json.form = self.create_open_object().form;
            json.null = if json.optional { NullHandling::Kept } else { NullHandling::Rejected };
        }
        root::drop_type_defaults(json);
        json.extensions.embedded = true;
    }

    fn apply_hint(&mut self, hint: Hint, json: &mut JsonShape) {
        match hint {
            Hint::Instant => json.inferred.is_instant = true,
            Hint::Quantity => json.inferred.is_quantity = true,
            Hint::Declared => {
                (json.inferred.has_own_parser, json.inferred.is_converted) = (true, true)
            }
            Hint::ReadsNull(reads_null) if !json.is_any_json() && !reads_null() => {
                json.null = NullHandling::Rejected
            }
            Hint::ReadsNull(_) => {}
            Hint::Default { value, only_as_key } => {
                json.inferred.default = Some((
                    value,
                    self.scope.upstream_markers
                        && !self.scope.is_partial
                        && !self.scope.hides_defaults
                        && !only_as_key,
                ))
            }
            #[cfg(feature = "_any-k8s-docs")]
            Hint::Docs(json_schema) if self.scope.upstream_docs => {
                self.copy_upstream_docs(json_schema, json)
            }
            #[cfg(feature = "_any-k8s-docs")]
            Hint::Docs(_) => {}
            _ if !self.scope.upstream_markers => {}
            Hint::ListType(list_type) => json.inferred.list = ListMerge::from_keys(list_type, &[]),
            Hint::ListMapKeys(keys) => {
                json.inferred.list = ListMerge::from_keys(ListType::Map, keys)
            }
            Hint::ItemKeys(keys) => json.inferred.item_keys = keys,
            Hint::MapType(map_type) => json.inferred.is_atomic = map_type == MapType::Atomic,
        }
    }

    #[cfg(feature = "_any-k8s-docs")]
    fn copy_upstream_docs(
        &mut self,
        json_schema: fn(&mut schemars::SchemaGenerator) -> schemars::Schema,
        json: &mut JsonShape,
    ) {
        // All types share one generator, which caches each type's schema.
        let upstream = json_schema(self.upstream.get_or_insert_default()).to_value();
        let copy_description = |source: &Value, target: &mut JsonShape| {
            if let Some(text) = source["description"].as_str() {
                target.docs.set_description(text.to_owned().into());
            }
        };
        copy_description(&upstream, json);
        json.for_each_object_mut(&mut |object| {
            object.fields.iter_mut().for_each(|field| {
                copy_description(&upstream["properties"][&*field.name], &mut field.shape)
            });
        });
    }
}

fn apply_side_effects(constraint: &Constraint, json: &mut JsonShape) {
    match constraint {
        Constraint::Formats(formats) => {
            json.inferred.is_instant |= formats.iter().any(|format| format.starts_with("date"))
        }
        // A stored null would count as a key, and serde would omit it from the next write.
        Constraint::Count(Count::MIN_PROPERTIES, 1..) => json.for_each_object_mut(&mut |object| {
            for field in object.fields.iter_mut().filter(|field| {
                matches!(field.shape.null, NullHandling::Tolerated | NullHandling::Requested)
            }) {
                field.shape.null = NullHandling::Rejected;
            }
        }),
        // The API server counts defaulted keys towards `maxProperties`.
        Constraint::Count(Count::MAX_PROPERTIES, _) => {
            json.for_each_object_mut(&mut |object| {
                object.fields.iter_mut().for_each(|field| field.default.omit_from_schema())
            });
        }
        _ => {}
    }
}

fn report_type_mismatch<T>(marker: &Marker) -> LoweringResult<T> {
    fail_lowering(&format!("`{}` is on a value of another type", marker.get_key()))
}

/// Iterates over the item shape of a list, or the value shapes of a map.
fn iter_elements_mut(json: &mut JsonShape) -> impl Iterator<Item = &mut JsonShape> {
    let (inner, listed_fields) = match &mut json.form {
        JsonForm::List(items) => (Some(items), &mut [][..]),
        JsonForm::Object(Object { additional_properties, fields, .. }) => {
            (additional_properties.as_mut(), fields.as_mut_slice())
        }
        _ => (None, &mut [][..]),
    };
    inner
        .into_iter()
        .chain(listed_fields.iter_mut().map(|field| &mut field.shape))
        .map(|json| &mut **json)
}

/// Adds `constraint` to `json`. Fails with the key of `marker` if `json` has no matching JSON type.
fn apply_constraint(
    json: &mut JsonShape,
    marker: &Marker,
    constraint: Constraint,
) -> LoweringResult<()> {
    if !add_constraint(json, &constraint) && !json.is_truncated {
        return report_type_mismatch(marker);
    }
    apply_side_effects(&constraint, json);
    Ok(())
}

/// Returns an equivalent constraint whose value is neither fractional nor `i64::MIN`. From
/// Kubernetes 1.36, the API server rejects every integer under such a bound.
fn round_integer_bound(bound: Bound, value: f64) -> Option<Constraint> {
    match bound {
        _ if value.fract() != 0.0 && bound.upper => {
            Some(Constraint::Bound(Bound::MAXIMUM, value.floor()))
        }
        // `+ 0.0` normalizes -0 to 0.
        _ if value.fract() != 0.0 => Some(Constraint::Bound(Bound::MINIMUM, value.ceil() + 0.0)),
        _ if value > i64::MIN as f64 => Some(Constraint::Bound(bound, value)),
        Bound::MINIMUM => None,
        Bound::EXCLUSIVE_MINIMUM => Some(Constraint::NotEnum(vec![i64::MIN.into()])),
        _ => Some(Constraint::Enum(vec![i64::MIN.into()])),
    }
}

/// Returns both JSON forms of `value` as an `f32`. serde serializes the shortest digits, but
/// `json!` and `to_value` widen to `f64` first: 0.1 becomes 0.10000000149.
fn list_f32_representations(value: f64) -> [f64; 2] {
    let widened = f64::from(value as f32);
    [Number { value: widened, exact: true, is_f32: true }.to_serialized_value(), widened]
}

/// Adds `constraint` to each alternative of `json` that has a JSON type it applies to. Returns
/// false if there is none.
pub(crate) fn add_constraint(json: &mut JsonShape, constraint: &Constraint) -> bool {
    let types = json.get_json_types();
    match (&mut json.form, constraint) {
        (JsonForm::Choice(choice), _) => {
            let count = choice
                .alternatives
                .iter_mut()
                .map(|alternative| add_constraint(alternative, constraint))
                .filter(|applied| *applied)
                .count();
            choice.alternatives.retain(|alternative| !alternative.is_never());
            count > 0
        }
        (_, Constraint::Bound(bound, value)) if types == JsonTypes::INTEGER => {
            round_integer_bound(*bound, *value)
                .into_iter()
                .for_each(|bound| bound.intersect_into(&mut json.constraints));
            true
        }
        // From Kubernetes 1.36, a `multipleOf` outside an integer's format makes the API server
        // reject every value.
        (_, Constraint::MultipleOf(factor))
            if types == JsonTypes::INTEGER && *factor > i32::MAX.into() =>
        {
            json.inferred.number_format = Some("int64");
            constraint.clone().intersect_into(&mut json.constraints);
            true
        }
        // Both representations of `value` must pass an inclusive bound and fail an exclusive one.
        (_, Constraint::Bound(bound, value)) if json.inferred.is_f32 => {
            let select_limit = if bound.upper != bound.exclusive { f64::max } else { f64::min };
            let value = list_f32_representations(*value).into_iter().fold(*value, select_limit);
            Constraint::Bound(*bound, value).intersect_into(&mut json.constraints);
            true
        }
        // Keeps only the values of a matching type, because the API server matches the integer 97
        // against the member "a".
        (_, Constraint::NotEnum(values)) => {
            let values: Vec<Value> = values
                .iter()
                .filter(|value| JsonTypes::from_value(value).intersects(types))
                .cloned()
                .collect();
            if !values.is_empty() {
                Constraint::NotEnum(values).intersect_into(&mut json.constraints);
            }
            true
        }
        (_, Constraint::Enum(values)) => {
            let mut values: Vec<Value> = values
                .iter()
                .filter(|value| JsonTypes::from_value(value).is_subset(types))
                .cloned()
                .collect();
            let fractions: Vec<f64> = values
                .iter()
                .filter(|value| json.inferred.is_f32 && value.is_f64())
                .filter_map(Value::as_f64)
                .collect();
            for representation in
                fractions.into_iter().flat_map(list_f32_representations).map(Value::from)
            {
                if !values.contains(&representation) {
                    values.push(representation);
                }
            }
            if values.is_empty() {
                json.form = JsonForm::Never;
                return true;
            }
            // The API server converts a value to the type of each `enum` member, so 1.5 would match
            // the member 1. Equal bounds do not have that fault.
            if types == JsonTypes::NUMBER && values.iter().any(Value::is_i64) {
                Constraint::Numbers(values.iter().filter_map(Value::as_f64).collect())
                    .intersect_into(&mut json.constraints);
            }
            Constraint::Enum(values).intersect_into(&mut json.constraints);
            true
        }
        _ => {
            let applies = types.intersects(constraint.get_json_types());
            if applies {
                constraint.clone().intersect_into(&mut json.constraints);
            }
            applies
        }
    }
}
