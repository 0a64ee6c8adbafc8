//! Tests that the schema of an enum with more than 16 variants is linear in size, and exact.
#![allow(non_camel_case_types, reason = "a variant and its required field share one identifier")]

use crate::derive_checked_schema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use structural_schema::{StructuralSchema, schema_for};
use structural_schema_check::Checker;
use structural_schema_tests::cluster::{build_crd_with_spec, build_object_for_crd};

/// Defines each representation in `$module`. Each variant has the required key `$required`, which
/// is also its name, and the optional key `$optional`.
macro_rules! define_enums {
    ($module:ident: $($required:ident $optional:ident)*) => {
        mod $module {
            use super::*;

            pub const KEYS: &[[&str; 2]] = &[$([stringify!($required), stringify!($optional)]),*];

            #[derive(StructuralSchema)]
            pub struct Flattened {
                #[serde(flatten)]
                external: External,
            }

            #[derive(StructuralSchema)]
            enum External { $($required(bool)),* }

            #[derive(Deserialize, StructuralSchema)]
            #[serde(tag = "type", deny_unknown_fields)]
            pub enum InternallyTagged { Unit, $($required { $required: bool, $optional: Option<bool> }),* }

            #[derive(Deserialize, StructuralSchema)]
            #[serde(tag = "type", content = "value", deny_unknown_fields)]
            pub enum AdjacentlyTagged { $($required { $required: bool, $optional: Option<bool> }),* }

            #[derive(Deserialize, StructuralSchema)]
            #[serde(untagged, deny_unknown_fields)]
            pub enum StrictUntagged { $($required { $required: bool, $optional: Option<bool> }),* }

            #[derive(StructuralSchema)]
            #[serde(untagged)]
            pub enum Untagged { $($required { $required: bool, $optional: Option<bool> }),* }

            #[derive(StructuralSchema)]
            #[serde(untagged)]
            pub enum NestedUntagged {
                Text(String),
                $($required { $required: bool, options: $required::Options }),*
            }

            $(mod $required {
                #[derive(super::StructuralSchema)]
                pub struct Options { $optional: Option<bool> }
            })*
        }
    };
}

// Each optional key belongs to two variants.
define_enums!(variants_20:
    a0 k0 a1 k1 a2 k2 a3 k3 a4 k4 a5 k0 a6 k1 a7 k2 a8 k3 a9 k4
    b0 l0 b1 l1 b2 l2 b3 l3 b4 l4 b5 l0 b6 l1 b7 l2 b8 l3 b9 l4
);
define_enums!(variants_60:
    a0 k0 a1 k1 a2 k2 a3 k3 a4 k4 a5 k0 a6 k1 a7 k2 a8 k3 a9 k4
    b0 l0 b1 l1 b2 l2 b3 l3 b4 l4 b5 l0 b6 l1 b7 l2 b8 l3 b9 l4
    c0 m0 c1 m1 c2 m2 c3 m3 c4 m4 c5 m0 c6 m1 c7 m2 c8 m3 c9 m4
    d0 n0 d1 n1 d2 n2 d3 n3 d4 n4 d5 n0 d6 n1 d7 n2 d8 n3 d9 n4
    e0 o0 e1 o1 e2 o2 e3 o3 e4 o4 e5 o0 e6 o1 e7 o2 e8 o3 e9 o4
    f0 p0 f1 p1 f2 p2 f3 p3 f4 p4 f5 p0 f6 p1 f7 p2 f8 p3 f9 p4
);

use variants_20::KEYS;

#[test]
fn schema_for_output_size_is_linear_in_variant_count() {
    macro_rules! assert_linear_size {
        ($($name:ident)*) => {$(
            let [small, large] =
                [schema_for::<variants_20::$name>(), schema_for::<variants_60::$name>()]
                    .map(|schema| json!(schema).to_string().len());
            assert!(large * 2 < small * 7, "{}: {small} and {large} bytes", stringify!($name));
        )*};
    }
    assert_linear_size!(Flattened InternallyTagged AdjacentlyTagged StrictUntagged Untagged NestedUntagged);
}

#[test]
fn schema_for_lists_flattened_variants_in_first_description_only() {
    let schema = derive_checked_schema::<variants_20::Flattened>();
    let get_description = |key| schema.properties[key].description.as_deref().unwrap();
    assert!(get_description("a0").starts_with("Set exactly one of `a0`, `a1`, "));
    assert!(get_description("a0").ends_with("`b8` or `b9`."));
    assert_eq!(get_description("b9"), "Set exactly one of the fields listed under `a0`.");
}

/// Returns a function that tests whether the schema of `T` accepts a spec.
fn create_validator<T: StructuralSchema>() -> impl Fn(&Value) -> bool {
    let crd = build_crd_with_spec(&derive_checked_schema::<T>());
    let checker = Checker::new(&crd).unwrap();
    move |spec| checker.object(&build_object_for_crd(&crd, spec), None).is_ok()
}

/// Asserts that the schema of `T` agrees with serde for each variant with each additional key.
/// `build_spec` takes the variant's name and its fields.
#[track_caller]
fn assert_schema_matches_serde<T: StructuralSchema + DeserializeOwned>(
    build_spec: fn(&str, Value) -> Value,
) {
    let is_valid = create_validator::<T>();
    let mut valid_count = 0;
    for [required, _] in KEYS {
        for key in KEYS.as_flattened() {
            let spec = build_spec(required, json!({*required: true, *key: true}));
            let expected = T::deserialize(&spec).is_ok();
            assert_eq!(is_valid(&spec), expected, "{spec}");
            valid_count += usize::from(expected);
        }
    }
    assert_eq!(valid_count, 3 * KEYS.len());
}

#[test]
fn deny_unknown_fields_rejects_keys_of_other_variants() {
    assert_schema_matches_serde::<variants_20::InternallyTagged>(|name, mut fields| {
        fields["type"] = name.into();
        fields
    });
    assert_schema_matches_serde::<variants_20::AdjacentlyTagged>(
        |name, fields| json!({"type": name, "value": fields}),
    );
    assert_schema_matches_serde::<variants_20::StrictUntagged>(|_, fields| fields);
}

#[test]
fn checker_accepts_keys_of_other_variants_in_tagged_unit_variant() {
    let spec = json!({"type": "Unit", "a0": true});
    variants_20::InternallyTagged::deserialize(&spec).unwrap();
    assert!(create_validator::<variants_20::InternallyTagged>()(&spec));
}

#[test]
fn checker_rejects_shared_untagged_key_only_if_later_variant_declares_it() {
    let is_valid = create_validator::<variants_20::Untagged>();
    let is_valid_nested = create_validator::<variants_20::NestedUntagged>();
    assert!(is_valid_nested(&json!("text")));
    for (index, [required, optional]) in KEYS.iter().enumerate() {
        for [_, key] in KEYS {
            let expected = key == optional || KEYS[index..].iter().all(|[_, later]| later != key);
            let spec = json!({*required: true, *key: true});
            assert_eq!(is_valid(&spec), expected, "{spec}");
            let spec = json!({*required: true, "options": {*key: true}});
            assert_eq!(is_valid_nested(&spec), expected, "{spec}");
        }
    }
}
