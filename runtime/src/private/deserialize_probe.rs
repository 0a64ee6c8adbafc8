//! Detects a hand-written `Deserialize` impl that expects other JSON than the type's shape
//! describes.
//!
//! A derive macro cannot see the type's other derives, so `schema_for` calls the impl with a
//! deserializer that records the first request and fails. The error type is `serde_json::Error`, so
//! the impl shares the generic instances that an operator already has.

use crate::StructuralSchema;
use crate::analysis::immutable::shared_keys::get_json_types;
use crate::analysis::json_members::{JsonMember, count_alternatives, get_member};
use crate::shape::cursor::{ShapeCursor, UnwrappedShape, strip_markers};
use crate::shape::queries::may_be_null;
use crate::shape::summary::MAX_MERGE_DEPTH;
use crate::shape::*;
use serde::de::{Deserialize, Deserializer, Error as _, Visitor};
use serde_json::Error;
use std::marker::PhantomData;

/// A string that is not the name of any variant.
const UNDECLARED_NAME: &str = "undeclared variant";

/// Probes the `Deserialize` impl of `T`. Each inherent function takes precedence over that of
/// [`SkipProbe`] if `T` meets its bounds.
pub struct DeserializeProbe<T: ?Sized>(PhantomData<T>);

/// Implemented by the derive for a generic type, whose impl lacks the bounds to call `Deserialize`.
/// The enclosing type probes each instance.
pub trait GenericType {}

pub trait SkipProbe {
    fn verify() -> Result<(), String> {
        Ok(())
    }

    fn verify_instance() -> Result<(), String> {
        Ok(())
    }
}

impl<T: ?Sized> SkipProbe for DeserializeProbe<T> {}

impl<'de, T: Deserialize<'de> + StructuralSchema> DeserializeProbe<T> {
    /// Returns an error message if the `Deserialize` impl of `T` contradicts `T::SHAPE`. Uses a
    /// loop instead of a callback, because each further function is compiled for every type.
    pub fn verify() -> Result<(), String> {
        let mut recorder = RequestRecorder::new(T::SHAPE);
        while recorder.select_next_input() {
            match T::deserialize(&mut recorder) {
                // Dropping `value` would instantiate its drop glue.
                Ok(value) => std::mem::forget(value),
                Err(error) => recorder.record_rejection(error),
            }
        }
        recorder.verify_results()
    }
}

impl<'de, T: Deserialize<'de> + StructuralSchema + GenericType> DeserializeProbe<T> {
    pub fn verify_instance() -> Result<(), String> {
        Self::verify()
    }
}

/// The first call that a `Deserialize` impl makes.
#[derive(Clone, Copy)]
enum DeserializerRequest {
    /// `deserialize_any`, or another call that does not determine the JSON type.
    Any,
    Types(JsonTypes),
    Struct(&'static [&'static str]),
    Enum(&'static [&'static str]),
}

/// A deserializer that is called once without input, and for an enum once with each name to test.
struct RequestRecorder {
    shape: Ref,
    call_count: usize,
    /// The request of the call without input.
    request: DeserializerRequest,
    /// The input for an impl that accepts a string. Without one, no visitor is called.
    input: Option<&'static str>,
    /// The first unit variant whose name the impl rejected.
    rejected_name: Option<&'static str>,
    accepts_undeclared_name: bool,
}

impl RequestRecorder {
    fn new(shape: Ref) -> RequestRecorder {
        RequestRecorder {
            shape,
            call_count: 0,
            request: DeserializerRequest::Any,
            input: None,
            rejected_name: None,
            accepts_undeclared_name: false,
        }
    }

    /// Returns the probed type, unless `with` or a conversion declares its schema.
    fn get_probed_type(&self) -> Option<&'static NamedType> {
        let Shape::Named(named) = self.shape.get() else { return None };
        let value = ShapeCursor::new(self.shape).unwrap_shape();
        (!has_marker!(value, Marker::Hint(Hint::Declared))).then_some(named)
    }

    /// Sets `input` for the next call of the impl. Returns false if no call remains.
    fn select_next_input(&mut self) -> bool {
        let Some(named) = self.get_probed_type() else { return false };
        self.call_count += 1;
        let owner = match (self.request, strip_markers(&named.body)) {
            _ if self.call_count == 1 => return true,
            (
                DeserializerRequest::Any | DeserializerRequest::Types(_),
                Shape::Enum(owner @ Enum { tagging: Tagging::External, .. }),
            ) if !owner.has_untagged() => owner,
            _ => return false,
        };
        while let Some(variant) = owner.variants.get(self.call_count - 2) {
            if variant.content.is_none() {
                self.input = Some(variant.name);
                return true;
            }
            self.call_count += 1;
        }
        let tests_undeclared_name = self.call_count - 2 == owner.variants.len()
            && !owner.has_only_names()
            && !owner.has_variant_with(VariantFlags::OTHER);
        if tests_undeclared_name {
            (self.input, self.accepts_undeclared_name) = (Some(UNDECLARED_NAME), true);
        }
        tests_undeclared_name
    }

    /// Records that the impl rejected `input`. Takes the impl's error, so that the generic caller
    /// does not drop that error.
    fn record_rejection(&mut self, _: Error) {
        match self.input {
            Some(UNDECLARED_NAME) => self.accepts_undeclared_name = false,
            name => self.rejected_name = self.rejected_name.or(name),
        }
    }

    fn verify_results(&self) -> Result<(), String> {
        let Some(named) = self.get_probed_type() else { return Ok(()) };
        let value = ShapeCursor::new(self.shape).unwrap_shape();
        // The names in a wrapped type are verified with that type.
        let has_own_names = matches!(strip_markers(&named.body), Shape::Struct(_) | Shape::Enum(_));
        let mismatch = find_type_mismatch(self.request, &value)
            .or_else(|| has_own_names.then(|| find_name_mismatch(self, &value)).flatten());
        mismatch.map_or(Ok(()), |mismatch| {
            Err(format!(
                "`{name}` has a hand-written `Deserialize` that {mismatch}. On `{name}`, name a \
                 type with the JSON that the impl reads, as in `#[structural(with = String)]`, or \
                 derive `Deserialize`",
                name = named.name
            ))
        })
    }
}

fn find_type_mismatch(request: DeserializerRequest, value: &UnwrappedShape) -> Option<String> {
    let accepted_types = match request {
        DeserializerRequest::Any => return None,
        DeserializerRequest::Types(types) => types,
        DeserializerRequest::Struct(_) => JsonTypes::OBJECT,
        DeserializerRequest::Enum(_) => JsonTypes::OBJECT.or(JsonTypes::STRING),
    };
    let declared_types = get_json_types(value, 0);
    let declared = if !declared_types.is_subset(accepted_types) {
        declared_types.describe()
    } else if accepted_types != JsonTypes::NONE && may_be_null(value.cursor.shape, 0) {
        "nullable"
    } else {
        return None;
    };
    let expected = if matches!(request, DeserializerRequest::Enum(_)) {
        "an enum"
    } else {
        accepted_types.describe()
    };
    Some(format!("reads {expected}, but by its definition the value is {declared}"))
}

fn find_name_mismatch(recorder: &RequestRecorder, value: &UnwrappedShape) -> Option<String> {
    match (recorder.request, value.body) {
        (DeserializerRequest::Struct(fields), _) => {
            let mut keys = Vec::with_capacity(fields.len());
            collect_read_keys(value, DeserializeMode::Value, 0, &mut keys);
            compare_names("fields", fields, keys)
        }
        (
            DeserializerRequest::Enum(variants),
            Shape::Enum(owner @ Enum { tagging: Tagging::External, .. }),
        ) if !owner.has_untagged() => compare_names(
            "variants",
            variants,
            owner.variants.iter().map(|variant| variant.name).collect(),
        ),
        (DeserializerRequest::Enum(_), _) => Some("reads an externally tagged enum".into()),
        // An impl that reads a newtype struct or an `Option` never receives the input.
        (DeserializerRequest::Types(_), _) if let Some(name) = recorder.rejected_name => {
            Some(format!("does not read the name `{name}`"))
        }
        _ => recorder.accepts_undeclared_name.then(|| "reads any string".into()),
    }
}

fn collect_read_keys(
    value: &UnwrappedShape,
    mode: DeserializeMode,
    level: u8,
    keys: &mut Vec<&'static str>,
) {
    for_each_member!(for member in (value, mode) {
        match member {
            JsonMember::Key(key) if key.flags & FieldFlags::SKIP_DESERIALIZING == 0 => {
                keys.push(key.name)
            }
            JsonMember::Merged(cursor, mode) if level < MAX_MERGE_DEPTH => {
                collect_read_keys(&cursor.unwrap_shape(), mode, level + 1, keys)
            }
            _ => {}
        }
    });
}

fn compare_names<'a>(
    kind: &str,
    requested: &[&'a str],
    mut declared: Vec<&'a str>,
) -> Option<String> {
    if requested == declared {
        return None;
    }
    let mut requested = requested.to_vec();
    for names in [&mut requested, &mut declared] {
        names.sort_unstable();
        names.dedup();
    }
    (requested != declared)
        .then(|| format!("reads the {kind} {requested:?}, but its definition has {declared:?}"))
}

impl RequestRecorder {
    /// Stores `request` if the call has no input, and returns the error that ends the call. This
    /// function is not generic, so that each method of `Deserializer` compiles to one call.
    fn record_request(&mut self, request: DeserializerRequest) -> Error {
        if self.input.is_none() {
            self.request = request;
        }
        Error::custom("")
    }

    fn visit_input<'de, V: Visitor<'de>>(
        &mut self,
        request: DeserializerRequest,
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.input {
            Some(input) => visitor.visit_borrowed_str(input),
            None => Err(self.record_request(request)),
        }
    }
}

macro_rules! record_requests {
    ($($($method:ident $(($($argument:pat_param => $type:ty),*))?)|+ => $request:expr;)*) => {$($(
        fn $method<V: Visitor<'de>>(
            self,
            $($($argument: $type,)*)?
            _: V,
        ) -> Result<V::Value, Error> {
            Err(self.record_request($request))
        }
    )+)*};
}

macro_rules! visit_inputs {
    ($($($method:ident)|+ => $request:expr;)*) => {$($(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            self.visit_input($request, visitor)
        }
    )+)*};
}

impl<'de> Deserializer<'de> for &mut RequestRecorder {
    type Error = Error;

    visit_inputs! {
        deserialize_any => DeserializerRequest::Any;
        deserialize_char | deserialize_str | deserialize_string | deserialize_identifier
            => DeserializerRequest::Types(JsonTypes::STRING);
    }

    record_requests! {
        deserialize_bool => DeserializerRequest::Types(JsonTypes::BOOLEAN);
        deserialize_i8 | deserialize_i16 | deserialize_i32 | deserialize_i64 | deserialize_i128
            => DeserializerRequest::Types(JsonTypes::INTEGER);
        deserialize_u8 | deserialize_u16 | deserialize_u32 | deserialize_u64 | deserialize_u128
            => DeserializerRequest::Types(JsonTypes::INTEGER);
        deserialize_f32 | deserialize_f64 => DeserializerRequest::Types(JsonTypes::NUMBER);
        deserialize_unit | deserialize_unit_struct(_ => &str) =>
            DeserializerRequest::Types(JsonTypes::NONE);
        deserialize_seq | deserialize_tuple(_ => usize)
            | deserialize_tuple_struct(_ => &str, _ => usize)
            => DeserializerRequest::Types(JsonTypes::LIST);
        deserialize_map => DeserializerRequest::Types(JsonTypes::OBJECT);
        deserialize_struct(_ => &str, fields => &'static [&'static str]) =>
            DeserializerRequest::Struct(fields);
        deserialize_enum(_ => &str, variants => &'static [&'static str]) =>
            DeserializerRequest::Enum(variants);
        deserialize_bytes | deserialize_byte_buf | deserialize_option | deserialize_ignored_any
            => DeserializerRequest::Any;
        deserialize_newtype_struct(_ => &str) => DeserializerRequest::Any;
    }
}
