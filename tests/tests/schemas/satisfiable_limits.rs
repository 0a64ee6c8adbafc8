//! Tests that constraints which few values satisfy compile, and accept such a value. Unsatisfiable
//! constraints are covered by the compile-fail tests.

use crate::derive_checked_schema;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroI8;
use structural_schema::StructuralSchema;
use structural_schema_tests::cluster::{build_crd_with_spec, build_object_for_crd};

#[derive(StructuralSchema, PartialEq, Eq, PartialOrd, Ord)]
enum LogLevel {
    Low,
    #[serde(alias = "Max")]
    High,
}

#[derive(StructuralSchema)]
enum Direction {
    Left,
    Right,
}

#[derive(StructuralSchema)]
#[serde(tag = "type")]
enum StorageBackend {
    Memory,
    Disk { path: String, size: u8 },
}

macro_rules! define_satisfiable_tests {
    ($($name:ident: $type:ty, ($($markers:tt)*), $value:tt;)*) => {$(
        #[test]
        fn $name() {
            #[derive(StructuralSchema)]
            struct Spec {
                #[structural($($markers)*)]
                value: $type,
            }
            assert_spec_accepted::<Spec>(json!({"value": $value}));
        }
    )*};
}

fn assert_spec_accepted<T: StructuralSchema>(spec: Value) {
    let crd = build_crd_with_spec(&derive_checked_schema::<T>());
    structural_schema_check::object(&crd, &build_object_for_crd(&crd, &spec), None).unwrap();
}

define_satisfiable_tests! {
    non_zero_range_ending_at_zero_accepts_minus_one: NonZeroI8, (minimum = -1, maximum = 0), (-1);
    multiple_of_above_type_range_accepts_zero: u8, (multiple_of = 512), 0;
    float_range_with_one_multiple_accepts_that_multiple:
        f64, (multiple_of = 2, exclusive_minimum = 0, maximum = 2), 2;
    enum_values_with_multiple_of_accepts_listed_value:
        u8, (enum_values = [4], multiple_of = 2, exclusive_maximum = 5), 4;
    int32_format_with_maximal_minimum_accepts_i32_max:
        u64, (format = "int32", minimum = 2147483647), 2147483647;
    enum_min_length_accepts_longest_variant_name: LogLevel, (min_length = 4), "High";
    bool_set_min_items_accepts_both_values: BTreeSet<bool>, (min_items = 2), [false, true];
    enum_key_map_min_properties_accepts_all_keys:
        BTreeMap<Direction, bool>, (min_properties = 2), {"Left": true, "Right": true};
    enum_max_properties_accepts_smallest_variant:
        StorageBackend, (max_properties = 1), {"type": "Memory"};
    enum_min_properties_accepts_largest_variant:
        StorageBackend, (min_properties = 3), {"type": "Disk", "path": "", "size": 0};
    int_or_string_with_limits_on_both_types_accepts_string:
        IntOrString, (enum_values = [1, "all"], minimum = 1, max_length = 3), "all";
    date_format_with_max_length_10_accepts_date:
        String, (format = "date", max_length = 10), "2026-01-02";
}
