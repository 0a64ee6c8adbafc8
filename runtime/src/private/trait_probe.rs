//! Conditional dispatch on whether a user's type implements a trait.
//!
//! An inherent item takes precedence over a trait item if its bounds hold. So each operation is an
//! inherent item of [`TraitProbe`], with a fallback in [`TraitFallback`].

use crate::StructuralSchema;
use crate::analysis::conversions::{is_value_converted, may_contain_conversion};
use crate::shape::{Defaults, Literal, Number, Ref, Shape};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::marker::PhantomData;

pub struct TraitProbe<T: ?Sized>(PhantomData<T>);

pub trait TraitFallback<T> {
    const IS_OPTION: bool = false;

    fn push_checked(defaults: Defaults, _: &T, _: RoundTripTest<T>) -> Defaults {
        push_json(defaults, None)
    }

    fn is_round_trip_equal(_: &T, _: &Value) -> bool {
        false
    }

    fn serialize_value(_: &T) -> Option<Value> {
        None
    }

    fn deserialize_value(_: Value) -> Option<T> {
        None
    }

    fn are_equal(_: &T, _: &T) -> bool {
        false
    }
}

/// Returns whether the JSON argument is known to deserialize to the first argument.
type RoundTripTest<T> = fn(&T, &Value) -> bool;

impl<T> TraitFallback<T> for TraitProbe<T> {}

impl<T> TraitProbe<Option<T>> {
    pub const IS_OPTION: bool = true;
}

impl<T: Serialize> TraitProbe<T> {
    pub fn serialize_value(value: &T) -> Option<Value> {
        to_json(value)
    }
}

impl<T: Serialize + StructuralSchema> TraitProbe<T> {
    pub fn push_checked(
        defaults: Defaults,
        value: &T,
        is_round_trip_equal: RoundTripTest<T>,
    ) -> Defaults {
        push_json(
            defaults,
            to_json(value).filter(|json| {
                !is_value_converted(T::SHAPE, json) || is_round_trip_equal(value, json)
            }),
        )
    }
}

impl<T: DeserializeOwned> TraitProbe<T> {
    pub fn deserialize_value(json: Value) -> Option<T> {
        T::deserialize(json).ok()
    }
}

impl<T: PartialEq> TraitProbe<T> {
    pub fn are_equal(left: &T, right: &T) -> bool {
        left == right
    }
}

impl<T: DeserializeOwned + PartialEq + StructuralSchema> TraitProbe<T> {
    /// The function that deserializes a `T`, or returns `None` if `T` has no conversion. It is a
    /// constant, so that no deserializer is compiled for such a type.
    const DESERIALIZE: fn(Value) -> Option<T> =
        if may_contain_conversion(T::SHAPE) { Self::deserialize_value } else { |_| None };

    pub fn is_round_trip_equal(value: &T, json: &Value) -> bool {
        Self::DESERIALIZE(json.clone()).is_some_and(|read| read == *value)
    }
}

/// Pushes `value` onto `defaults`. `T` is named like a scalar, so it is assumed to have no
/// conversion.
pub fn push_value<T: Serialize + StructuralSchema>(defaults: Defaults, value: &T) -> Defaults {
    TraitProbe::push_checked(defaults, value, |_, _| false)
}

// Not inlined, so that all fields of type `T` share one instance, rather than a copy in each
// struct's function.
#[inline(never)]
pub fn push_result<T: Serialize + StructuralSchema>(
    defaults: Defaults,
    default: fn() -> T,
) -> Defaults {
    push_value(defaults, &default())
}

pub fn push_default<T: Serialize + StructuralSchema + Default>(defaults: Defaults) -> Defaults {
    push_result(defaults, T::default)
}

/// Pushes `value`, serialized by `write`, onto `defaults`, for a field with `with`, `opaque` or
/// `from_json_schema`. Pushes `None` if `T` contains a timestamp, or if `value` does not round-trip
/// through `read` and `equal`. Null never becomes a default, so null need not round-trip.
pub fn push_declared<T>(
    defaults: Defaults,
    value: &T,
    write: fn(&T) -> Option<Value>,
    read: fn(Value) -> Option<T>,
    equal: fn(&T, &T) -> bool,
) -> Defaults {
    let is_round_trip_equal = |json: &Value| {
        !contains_time_type::<T>() && read(json.clone()).is_some_and(|read| equal(&read, value))
    };
    push_json(defaults, write(value).filter(|json| json.is_null() || is_round_trip_equal(json)))
}

#[inline(never)]
fn push_json(mut defaults: Defaults, value: Option<Value>) -> Defaults {
    defaults.push(value);
    defaults
}

pub fn to_json<T: Serialize + ?Sized>(value: &T) -> Option<Value> {
    value.serialize(serde_json::value::Serializer).ok()
}

/// Whether `T` contains a timestamp, which `with = i64` would hide. `T` may have no schema, so this
/// matches on the type name.
fn contains_time_type<T>() -> bool {
    const NAMES: [&str; 12] = [
        "Date",
        "DateTime",
        "MicroTime",
        "NaiveDate",
        "NaiveDateTime",
        "OffsetDateTime",
        "SystemTime",
        "Time",
        "Timestamp",
        "UtcDateTime",
        "Zoned",
        "ZonedDateTime",
    ];
    std::any::type_name::<T>()
        .split(|symbol: char| !symbol.is_alphanumeric())
        .any(|word| NAMES.contains(&word))
}

/// Returns `option` if the field's Rust type is an `Option`, and otherwise the shape inside
/// `option`.
pub const fn select_optional_shape(is_option: bool, option: &'static Shape) -> Ref {
    match option {
        Shape::Option(inner) if !is_option => *inner,
        _ => Ref::new(option),
    }
}

#[diagnostic::on_unimplemented(
    message = "`default_status` needs a default for `{Self}`",
    label = "this status type has no default",
    note = "derive or implement `Default` for `{Self}`, or remove `default_status`"
)]
pub trait DefaultStatus {
    fn serialize_default() -> Option<Value>;
}

#[diagnostic::do_not_recommend]
impl<T: Default + Serialize> DefaultStatus for T {
    fn serialize_default() -> Option<Value> {
        to_json(&T::default())
    }
}

/// A constant of any type that `enum_values` takes.
pub struct Constant<T>(pub T);

impl Constant<&'static str> {
    pub const fn literal(self) -> Literal {
        Literal::Text(self.0)
    }
}

impl Constant<bool> {
    pub const fn literal(self) -> Literal {
        Literal::Boolean(self.0)
    }
}

macro_rules! impl_number_literals {
    ($($number:ty)*) => {$(
        impl Constant<$number> {
            pub const fn literal(self) -> Literal {
                Literal::Number(Number::new(self.0 as f64, self.0 as i128, size_of::<$number>()))
            }
        }
    )*};
}

impl_number_literals!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize f32 f64);
