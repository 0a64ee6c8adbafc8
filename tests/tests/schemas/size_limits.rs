//! Tests that types at the documented size limits compile, and lower within a test thread's stack.

use structural_schema::{Schema, StructuralSchema, schema_for};

macro_rules! define_nested_structs {
    ($last:ident) => {};
    ($name:ident $next:ident $($rest:ident)*) => {
        #[derive(StructuralSchema)]
        struct $name { next: Vec<Vec<Vec<Vec<Option<$next>>>>> }
        define_nested_structs!($next $($rest)*);
    };
}

define_nested_structs!(
    A0 A1 A2 A3 A4 A5 A6 A7 A8 A9 B0 B1 B2 B3 B4 B5 B6 B7 B8 B9 C0 C1 C2 C3 C4 C5 C6 C7 C8 C9
);
define_nested_structs!(C9 D0 D1 D2 D3 D4 D5 D6 D7 D8 D9 E0 E1 E2 E3 E4 E5 E6 E7 E8 E9 F0 bool);

fn count_nesting_levels(schema: &Schema) -> usize {
    std::iter::successors(Some(schema), |node| {
        node.items.as_deref().or(node.properties.get("next"))
    })
    .count()
        - 1
}

#[test]
fn schema_for_supports_255_nesting_levels() {
    let schema = schema_for::<A0>();
    assert_eq!(count_nesting_levels(&schema), 255);
    structural_schema_check::schema(&schema).unwrap();
}

#[test]
fn schema_for_expands_generic_tree_with_4096_leaves() {
    #[derive(StructuralSchema)]
    struct TwoLeaves<T> {
        left: T,
        right: T,
    }
    type SixteenLeaves<T> = TwoLeaves<TwoLeaves<TwoLeaves<TwoLeaves<T>>>>;
    #[derive(StructuralSchema)]
    struct Spec(SixteenLeaves<SixteenLeaves<SixteenLeaves<bool>>>);
    assert_eq!(
        serde_json::to_string(&crate::derive_checked_schema::<Spec>())
            .unwrap()
            .matches("boolean")
            .count(),
        4096
    );
}

/// Tests a struct with 35 defaults. The derive nests one call for each default and each error span,
/// and must start a new call chain periodically.
#[test]
fn schema_for_emits_all_defaults_of_35_field_struct() {
    macro_rules! define_wide_struct {
        ($($field:ident)*) => {
            #[derive(StructuralSchema)]
            struct WideStruct { $(#[serde(default)] $field: [u8; 1]),* }
        };
    }
    define_wide_struct!(
        a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 b0 b1 b2 b3 b4 b5 b6 b7 b8 b9 c0 c1 c2 c3 c4 c5 c6 c7 c8 c9
        d0 d1 d2 d3 d4
    );
    let defaults: Vec<_> = crate::derive_checked_schema::<WideStruct>()
        .properties
        .into_values()
        .map(|field| field.default)
        .collect();
    assert_eq!(defaults, vec![Some(serde_json::json!([0])); 35]);
}
