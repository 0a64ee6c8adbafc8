//! Compares the derive's CEL cost estimate with the checker's, which equals the API server's. Each
//! type is near the maximum size that the derive allows, so an underestimate fails the checker.

use crate::derive_checked_schema;
use serde_json::Value;
use std::collections::BTreeMap;
use structural_schema::StructuralSchema;
use structural_schema_tests::cluster::{build_crd_with_spec, build_object_for_crd};

#[test]
fn checker_accepts_rule_costs_of_largest_types_that_compile() {
    #[derive(StructuralSchema)]
    struct IntegerKeys(#[structural(max_properties = 999_999)] BTreeMap<u8, String>);
    #[derive(StructuralSchema)]
    #[structural(exactly_one_of = ["a", "b", "c"])]
    struct OneOf {
        a: Option<u8>,
        b: Option<u8>,
        c: Option<u8>,
    }
    #[derive(StructuralSchema)]
    struct OneOfList(#[structural(max_items = 2_500_000)] Vec<OneOf>);
    #[derive(StructuralSchema)]
    struct Disk {
        name: String,
        #[structural(immutable)]
        class: String,
    }
    #[derive(StructuralSchema)]
    struct DiskList(#[structural(list_map_keys = ["name"], max_items = 31)] Vec<Disk>);

    let schemas = [
        derive_checked_schema::<IntegerKeys>(),
        derive_checked_schema::<OneOfList>(),
        derive_checked_schema::<DiskList>(),
    ];
    for schema in schemas {
        let crd = build_crd_with_spec(&schema);
        let costs = structural_schema_check::rule_costs(&crd).unwrap();
        let max_cost = costs.iter().map(|rule| rule.cost).max().unwrap();
        assert!(max_cost > 5_000_000, "expected a rule cost above 5,000,000: {costs:?}");
    }
}

#[test]
fn key_rule_accepts_full_map_of_longest_keys() {
    fn check_full_map<T: StructuralSchema>(format_key: fn(i64) -> String) {
        let schema = derive_checked_schema::<T>();
        let crd = build_crd_with_spec(&schema);
        let entries: Value =
            (0..schema.max_properties.unwrap()).map(|index| (format_key(index), true)).collect();
        structural_schema_check::object(&crd, &build_object_for_crd(&crd, &entries), None).unwrap();
    }
    // Each `max_properties` is the largest value that compiles.
    #[derive(StructuralSchema)]
    struct AddressKeyMap(#[structural(max_properties = 1442)] BTreeMap<std::net::IpAddr, bool>);
    #[derive(StructuralSchema)]
    struct IntegerKeyMap(#[structural(max_properties = 111_110)] BTreeMap<u64, bool>);
    check_full_map::<AddressKeyMap>(|index| {
        format!("ffff:ffff:ffff:ffff:ffff:{index:04x}:255.255.255.255")
    });
    check_full_map::<IntegerKeyMap>(|index| index.to_string());
}
