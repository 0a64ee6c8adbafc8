//! Tests type identity: distinct types with the same name differ, and a type equals itself.

use crate::derive_schema_json;
use serde_json::{Value, json};
use std::marker::PhantomData;
use structural_schema::StructuralSchema;

/// Defines each `$module` with a `Tree` at the same source line and column.
macro_rules! define_identical_modules {
    ($($module:ident: $next:ty),*) => {$(
        mod $module {
            #[derive(structural_schema::StructuralSchema)]
            #[structural(json_schema)]
            pub struct Tree {
                #[structural(unroll = 2)]
                next: Option<Box<Tree>>,
                #[structural(unroll = 2)]
                other: $next,
            }
        }
    )*};
}

define_identical_modules!(outer: super::inner::Tree, inner: bool);

/// Returns how many times the JSON pointer `pointer` can be followed from `schema`.
fn count_nesting_levels(schema: &Value, pointer: &str) -> usize {
    std::iter::successors(Some(schema), |node| node.pointer(pointer)).count() - 1
}

#[test]
fn unroll_counts_same_named_types_separately() {
    let nested = &derive_schema_json::<outer::Tree>()["properties"]["other"];
    assert_eq!(
        count_nesting_levels(nested, "/properties/next"),
        count_nesting_levels(&derive_schema_json::<inner::Tree>(), "/properties/next")
    );
}

#[test]
fn unroll_counts_generic_instances_separately() {
    #[derive(StructuralSchema)]
    struct UnrolledList<T>(#[structural(unroll = 2)] Vec<T>);
    #[derive(StructuralSchema)]
    struct RecursiveStep {
        steps: UnrolledList<RecursiveStep>,
    }
    let steps = "/properties/steps/items";
    #[derive(StructuralSchema)]
    struct Job {
        first: RecursiveStep,
    }
    assert_eq!(
        count_nesting_levels(
            &derive_schema_json::<UnrolledList<Job>>()["items"]["properties"]["first"],
            steps
        ),
        count_nesting_levels(&derive_schema_json::<RecursiveStep>(), steps)
    );
}

#[test]
fn json_schema_ids_differ_by_module_and_type_arguments() {
    #[derive(StructuralSchema)]
    #[structural(json_schema)]
    struct StructuralWrapper<T>(T);
    #[derive(schemars::JsonSchema)]
    struct SchemarsWrapper<T> {
        value: T,
    }
    #[derive(schemars::JsonSchema)]
    struct Spec(
        SchemarsWrapper<outer::Tree>,
        SchemarsWrapper<inner::Tree>,
        SchemarsWrapper<StructuralWrapper<u8>>,
        SchemarsWrapper<StructuralWrapper<bool>>,
    );
    assert_eq!(json!(schemars::schema_for!(Spec))["$defs"].as_object().unwrap().len(), 4);
}

#[test]
fn derive_accepts_tuple_of_identical_instances_and_reordered_markers() {
    trait LengthLimit {
        const MAX: usize;
    }
    impl LengthLimit for () {
        const MAX: usize = 3;
    }
    #[derive(StructuralSchema)]
    struct LimitedName<L: LengthLimit> {
        #[structural(max_length = L::MAX)]
        #[serde(default)]
        value: String,
        #[serde(skip)]
        limit: PhantomData<L>,
    }
    #[derive(StructuralSchema)]
    struct StringPair(
        #[structural(min_length = 1, max_length = 9)] String,
        #[structural(max_length = 9, min_length = 1)] String,
    );
    assert_eq!(
        derive_schema_json::<(LimitedName<()>, LimitedName<()>)>()["items"]["properties"]["value"]
            ["maxLength"],
        3
    );
    assert_eq!(
        derive_schema_json::<StringPair>()["items"],
        json!({"type": "string", "minLength": 1, "maxLength": 9})
    );
}
