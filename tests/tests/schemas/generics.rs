//! Tests trait bounds on generic types, and the serde attributes that change the wire type.

use crate::derive_schema_json;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::HashMap;
use std::marker::PhantomData;
use structural_schema::StructuralSchema;

struct NoSchema;

trait Backend {
    type Settings;
    const MAX_ITEMS: usize;
}

impl Backend for NoSchema {
    type Settings = bool;
    const MAX_ITEMS: usize = 3;
}

#[test]
fn derive_requires_schema_only_for_serialized_type_parameters() {
    #[derive(StructuralSchema)]
    struct Spec<F: Backend, Skipped, Opaque> {
        #[structural(max_items = F::MAX_ITEMS)]
        settings: Vec<F::Settings>,
        qualified: <F as Backend>::Settings,
        #[serde(skip)]
        skipped: Skipped,
        marker: PhantomData<Skipped>,
        #[structural(opaque)]
        opaque: Option<Opaque>,
    }
    let schema = derive_schema_json::<Spec<NoSchema, NoSchema, NoSchema>>();
    assert_eq!(
        schema["properties"]["settings"],
        json!({"type": "array", "maxItems": 3, "items": {"type": "boolean"}})
    );
    assert_eq!(schema["required"], json!(["marker", "qualified", "settings"]));
}

#[test]
fn derive_replaces_inferred_bounds_with_declared_bounds() {
    #[derive(StructuralSchema)]
    #[serde(bound(deserialize = "S: Default + Deserialize<'de>"))]
    struct WithSerdeBound<S>(HashMap<String, u8, S>);
    #[derive(StructuralSchema)]
    #[structural(bound = "V: StructuralSchema")]
    struct WithStructuralBound<V, S>(HashMap<String, V, S>);
    assert_eq!(
        derive_schema_json::<WithSerdeBound<std::hash::RandomState>>(),
        derive_schema_json::<WithStructuralBound<u8, NoSchema>>()
    );
}

#[test]
fn derive_accepts_serde_remote_definition_in_with_attribute() {
    #[derive(Default, PartialEq)]
    struct Point {
        x: u8,
    }
    #[derive(StructuralSchema, Serialize, Deserialize)]
    #[serde(remote = "Point")]
    struct PointWire {
        x: u8,
    }
    #[derive(StructuralSchema, Serialize, Deserialize)]
    struct Spec {
        #[serde(default, with = "PointWire")]
        #[structural(with = PointWire)]
        origin: Point,
    }
    assert_eq!(derive_schema_json::<Spec>()["properties"]["origin"]["default"], json!({"x": 0}));
}

#[test]
fn schema_for_requires_option_newtype_unless_transparent() {
    #[derive(StructuralSchema)]
    struct OptionNewtype(Option<u8>);
    #[derive(StructuralSchema)]
    #[serde(transparent)]
    struct TransparentOption {
        #[serde(skip)]
        cache: (),
        value: Option<u8>,
    }
    #[derive(StructuralSchema)]
    struct Spec {
        wrapped: OptionNewtype,
        transparent: TransparentOption,
    }
    assert_eq!(derive_schema_json::<Spec>()["required"], json!(["wrapped"]));
}

#[test]
fn by_name_emits_string_schema_for_integer_repr_enum() {
    #[derive(StructuralSchema)]
    #[repr(u8)]
    #[structural(by_name)]
    enum LogLevel {
        Low = 1,
    }
    assert_eq!(derive_schema_json::<LogLevel>(), json!({"type": "string", "enum": ["Low"]}));
}

#[test]
fn derive_accepts_schemars_attribute_with_structural_equivalent() {
    #[derive(StructuralSchema, schemars::JsonSchema)]
    #[schemars(rename = "Other")]
    struct Spec {
        #[schemars(length(max = 3), inner(range(min = 1)))]
        #[structural(max_items = 3, items(minimum = 1))]
        sizes: Vec<u8>,
        #[schemars(email)]
        #[structural(ignore_foreign)]
        owner: String,
    }
    let properties = &derive_schema_json::<Spec>()["properties"];
    assert_eq!(
        (&properties["sizes"]["maxItems"], &properties["owner"]),
        (&json!(3), &json!({"type": "string"}))
    );
}

#[test]
fn schema_for_emits_default_of_nested_generic_field() {
    #[derive(StructuralSchema)]
    struct RoleConfig<C> {
        groups: Vec<CommonConfig<C>>,
    }
    #[derive(StructuralSchema)]
    struct CommonConfig<C> {
        #[serde(default)]
        config: C,
    }
    let schema = derive_schema_json::<RoleConfig<u8>>();
    assert_eq!(schema["properties"]["groups"]["items"]["properties"]["config"]["default"], 0);
}

#[test]
fn derive_ignores_serde_borrow() {
    #[derive(StructuralSchema, Deserialize)]
    struct BorrowedName<'a> {
        #[serde(borrow, default)]
        name: std::borrow::Cow<'a, str>,
    }
    assert_eq!(
        derive_schema_json::<BorrowedName>()["properties"]["name"],
        json!({"type": "string", "default": ""})
    );
}

#[test]
fn schema_for_emits_default_with_declared_bound() {
    #[derive(StructuralSchema)]
    #[structural(bound = "C: StructuralSchema + Default")]
    struct RoleConfig<C> {
        #[serde(default)]
        config: C,
    }
    assert_eq!(derive_schema_json::<RoleConfig<u8>>()["properties"]["config"]["default"], 0);
}

#[test]
fn derive_accepts_field_types_that_differ_only_in_lifetime() {
    #[derive(StructuralSchema)]
    struct ReferencePair<'a, 'b, T> {
        left: Option<&'a T>,
        right: Option<&'b T>,
    }
    assert_eq!(
        derive_schema_json::<ReferencePair<bool>>()["properties"]["right"]["type"],
        "boolean"
    );
}
