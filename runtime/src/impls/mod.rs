//! `StructuralSchema` impls for external types, with one module per crate.

/// Implements `StructuralSchema` for each listed type, with the shape that follows the type.
/// Generic parameters go first, as `#[T: Bound]`.
macro_rules! impl_shapes {
    ($($(#[$($generics:tt)*])? $type:ty => $shape:expr;)*) => {$(
        impl<$($($generics)*)?> crate::StructuralSchema for $type {
            const SHAPE: crate::shape::Ref = crate::shape::Ref::new(&$shape);
        }
    )*};
}

/// Implements `StructuralSchema` for types that have the same JSON as another type.
macro_rules! impl_same_shape {
    ($($(#[$($generics:tt)*])? $type:ty => $json_type:ty;)*) => {$(
        impl<$($($generics)*)?> crate::StructuralSchema for $type {
            const SHAPE: crate::shape::Ref = <$json_type as crate::StructuralSchema>::SHAPE;
        }
    )*};
}

/// Expands to the shape of the string type `$name`. A type with a `pattern` also has a
/// `StringEquivalence` variant, and may have formats.
macro_rules! string_shape {
    ($name:literal) => {
        crate::shape::Shape::String(&crate::shape::StringType::unconstrained($name))
    };
    (
        $name:literal,
        $equivalence:ident $(($precision:ident))?
        $(, formats: $formats:expr)?
        , pattern: $pattern:expr
        $(, pattern_with_format: $pattern_with_format:expr)?
        $(, max_length: $max_length:expr)?
    ) => {
        crate::shape::Shape::String(&crate::shape::StringType {
            $(formats: &$formats,)?
            pattern: Some($pattern),
            $(pattern_with_format: Some($pattern_with_format),)?
            $(max_length: Some($max_length),)?
            equivalence: crate::shape::StringEquivalence::$equivalence
                $((crate::shape::Precision::$precision))?,
            ..crate::shape::StringType::unconstrained($name)
        })
    };
}

/// Expands to the shape of a type that wraps jiff's `Timestamp` and serializes it with
/// `$precision`.
#[cfg(any(feature = "jiff", feature = "jiff-1", feature = "_any-k8s-openapi"))]
macro_rules! timestamp_shape {
    ($name:literal, $precision:ident) => {
        instant_shape!(string_shape!(
            $name,
            Timestamp($precision),
            formats: ["date-time"],
            pattern: crate::patterns::calendar::TIMESTAMP,
            pattern_with_format: crate::patterns::calendar::TIMESTAMP_WITH_FORMAT,
            max_length: 35
        ))
    };
}

/// Expands to the shape of a calendar date.
#[cfg(any(feature = "chrono", feature = "jiff", feature = "jiff-1"))]
macro_rules! date_shape {
    ($name:literal) => {
        instant_shape!(string_shape!(
            $name,
            Single,
            formats: ["date"],
            pattern: anchored!(crate::patterns::calendar::DATE),
            pattern_with_format: crate::patterns::calendar::DATE_WITH_FORMAT,
            max_length: 10
        ))
    };
}

/// Marks `$shape` as a point in time.
#[cfg(any(feature = "chrono", feature = "jiff", feature = "jiff-1", feature = "_any-k8s-openapi"))]
macro_rules! instant_shape {
    ($shape:expr) => {
        crate::shape::Shape::Marked(
            crate::shape::Ref::new(&$shape),
            &[crate::shape::Marker::Hint(crate::shape::Hint::Instant)],
        )
    };
}

#[cfg(feature = "bigdecimal")]
mod bigdecimal;
#[cfg(feature = "chrono")]
mod chrono;
mod collections;
#[cfg(feature = "either")]
mod either;
mod formats;
#[cfg(feature = "ipnet")]
mod ipnet;
#[cfg(any(feature = "jiff", feature = "jiff-1"))]
mod jiff;
#[cfg(feature = "_any-k8s-openapi")]
mod k8s;
#[cfg(feature = "rust_decimal")]
mod rust_decimal;
#[cfg(feature = "semver")]
mod semver;
mod serde_json;
#[cfg(any(feature = "smol_str", feature = "smol_str-0_2"))]
mod smol_str;
mod stdlib;
#[cfg(feature = "url")]
mod url;
#[cfg(feature = "uuid")]
mod uuid;
