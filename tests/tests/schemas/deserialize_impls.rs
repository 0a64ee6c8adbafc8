//! Tests that `schema_for` panics if a manual `Deserialize` impl accepts different JSON than the
//! type's definition describes.

use crate::derive_schema_json;
use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer};
use structural_schema::{StructuralSchema, schema_for};

/// Implements `Deserialize` for `$type` by deserializing `$wire` and applying `$convert`.
macro_rules! impl_deserialize_via {
    ($type:ty, $wire:ty, $convert:expr) => {
        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let convert: fn($wire) -> Option<Self> = $convert;
                convert(<$wire>::deserialize(deserializer)?)
                    .ok_or_else(|| D::Error::custom("invalid"))
            }
        }
    };
}

#[test]
#[should_panic(
    expected = "at `.phases.*`, `Phase` has a hand-written `Deserialize` that reads a string, but \
         by its definition the value is of several JSON types. On `Phase`, name a type with the \
         JSON that the impl reads, as in `#[structural(with = String)]`"
)]
fn schema_for_panics_on_data_enum_that_reads_string() {
    #[derive(StructuralSchema)]
    enum Phase {
        Ready,
        Unknown(String),
    }
    impl_deserialize_via!(Phase, String, |name| Some(Phase::Unknown(name)));
    #[derive(StructuralSchema, Deserialize)]
    struct Status {
        phases: Vec<Phase>,
    }
    _ = schema_for::<Status>();
}

#[test]
#[should_panic(expected = "`Phase` has a hand-written `Deserialize` that reads any string")]
fn schema_for_panics_on_data_enum_with_string_visitor() {
    #[derive(StructuralSchema)]
    enum Phase {
        Ready,
        Unknown(String),
    }
    struct PhaseVisitor;
    impl Visitor<'_> for PhaseVisitor {
        type Value = Phase;
        fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
            formatter.write_str("a phase")
        }
        fn visit_str<E>(self, name: &str) -> Result<Phase, E> {
            Ok(Phase::Unknown(name.into()))
        }
    }
    impl<'de> Deserialize<'de> for Phase {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            deserializer.deserialize_any(PhaseVisitor)
        }
    }
    _ = schema_for::<Phase>();
}

#[test]
#[should_panic(
    expected = "`LogLevel` has a hand-written `Deserialize` that does not read the name `Low`"
)]
fn schema_for_panics_on_unit_enum_that_reads_other_names() {
    #[derive(StructuralSchema)]
    enum LogLevel {
        Low,
    }
    impl_deserialize_via!(LogLevel, String, |name| (name == "low").then_some(LogLevel::Low));
    _ = schema_for::<LogLevel>();
}

#[test]
#[should_panic(expected = r#"reads the fields ["hostName"], but its definition has ["host"]"#)]
fn schema_for_panics_on_struct_that_reads_other_fields() {
    #[derive(StructuralSchema)]
    struct Address {
        host: String,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct RawAddress {
        host_name: String,
    }
    impl_deserialize_via!(Address, RawAddress, |raw| Some(Address { host: raw.host_name }));
    _ = schema_for::<Address>();
}

#[test]
#[should_panic(expected = "`Range` has a hand-written `Deserialize` that reads a string")]
fn schema_for_panics_on_generic_instance_in_field() {
    #[derive(StructuralSchema)]
    struct Range<T> {
        low: T,
    }
    impl_deserialize_via!(Range<u8>, String, |text| Some(Range { low: text.parse().ok()? }));
    #[derive(StructuralSchema)]
    struct Spec {
        ports: Option<Range<u8>>,
    }
    _ = schema_for::<Spec>();
}

#[test]
fn schema_for_accepts_impls_that_read_declared_json() {
    #[derive(StructuralSchema)]
    struct Address {
        host: String,
        port: u16,
    }
    #[derive(Deserialize)]
    struct RawAddress {
        port: u16,
        host: String,
    }
    impl_deserialize_via!(Address, RawAddress, |RawAddress { host, port }| Some(Address {
        host,
        port
    }));
    #[derive(StructuralSchema)]
    enum LogLevel {
        Low,
    }
    impl_deserialize_via!(LogLevel, String, |name| name
        .eq_ignore_ascii_case("low")
        .then_some(LogLevel::Low));
    #[derive(StructuralSchema)]
    #[structural(with = String)]
    enum Phase {
        Unknown(String),
    }
    impl_deserialize_via!(Phase, String, |name| Some(Phase::Unknown(name)));

    assert_eq!(derive_schema_json::<Address>()["type"], "object");
    assert_eq!(derive_schema_json::<LogLevel>()["enum"][0], "Low");
    assert_eq!(derive_schema_json::<Phase>()["type"], "string");
}
