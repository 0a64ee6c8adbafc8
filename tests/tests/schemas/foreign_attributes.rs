//! Tests that the attributes of schemars, kube, validator and garde give the schema that
//! `#[structural(...)]` gives.

use crate::derive_schema_json;
use kube::CustomResource;
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::BTreeMap;
use std::sync::LazyLock;
use structural_schema::{StructuralSchema, schema_for};

const MAX_NAME: usize = 9;
const LOWERCASE: &str = "^[a-z]+$";
static DIGITS: LazyLock<Regex> = LazyLock::new(|| Regex::new("^[0-9]+$").unwrap());

#[derive(Serialize, StructuralSchema)]
struct Name(String);
type Names = Option<Vec<Name>>;

#[derive(StructuralSchema)]
struct Port {
    number: u16,
}

fn create_default_count() -> Option<u8> {
    Some(3)
}

/// Asserts that a field of each type has the same schema with either list of attributes.
macro_rules! assert_same_schemas {
    ($($ty:ty: $(#[$foreign:meta])+ == $(#[$own:meta])*;)+) => {$({
        #[derive(StructuralSchema)]
        struct Foreign { $(#[$foreign])+ value: $ty }
        #[derive(StructuralSchema)]
        struct Own { $(#[$own])* value: $ty }
        assert_eq!(derive_schema_json::<Foreign>(), derive_schema_json::<Own>(), "{}", stringify!($($foreign)+));
    })+};
}

#[test]
fn derive_translates_validation_attributes_to_markers() {
    assert_same_schemas! {
        Name: #[schemars(length(min = 1, max = MAX_NAME))] == #[structural(min_length = 1, max_length = 9)];
        Names: #[validate(length(equal = 2, message = "a"))] == #[structural(min_items = 2, max_items = 2)];
        BTreeMap<String, u8>: #[garde(length(max = "MAX_NAME"))] == #[structural(max_properties = 9)];
        Vec<Names>: #[schemars(inner(length(max = 1), inner(length(max = 2))))]
            == #[structural(items(max_items = 1, items(max_length = 2)))];
        f64: #[garde(range(min = -0.5, max = 2))] == #[structural(minimum = -0.5, maximum = 2)];
        String: #[schemars(regex(pattern = LOWERCASE))] == #[structural(pattern = LOWERCASE)];
        String: #[garde(pattern("^a"))] == #[structural(pattern = "^a")];
        String: #[garde(pattern(DIGITS))] == #[structural(pattern = "^[0-9]+$")];
        String: #[validate(regex(path = *DIGITS))] == #[structural(pattern = "^[0-9]+$")];
        String: #[validate(contains(pattern = "a.b("))] == #[structural(pattern = r"a\.b\(")];
        String: #[schemars(url)] == #[structural(format = "uri")];
        String: #[validate(email(message = "a"))] == #[structural(format = "email")];
        String: #[garde(ip)] == #[structural(with = std::net::IpAddr)];
        u8: #[validate(custom(function = "a"), nested)] #[garde(skip)] ==;
    }
}

#[test]
fn derive_translates_schemars_attributes_to_markers() {
    assert_same_schemas! {
        u8: #[schemars(title = "A", description = "B", example = 1, example = 2)]
            == #[structural(title = "A", description = "B", example = 1)];
        u8: #[schemars(length(max = 2), with = "Vec<bool>")] == #[structural(with = Vec<bool>, max_items = 2)];
        Option<u8>: #[schemars(default = "create_default_count")] == #[structural(default = 3)];
        bool: #[schemars(default)] == #[structural(default = false)];
        Option<u8>: #[schemars(default)] ==;
        u8: #[serde(default, rename = "a")] #[schemars(default, rename = "a")] == #[serde(default, rename = "a")];
        u8: #[schemars(extend("multipleOf" = 2, "enum" = [2, 4], "default" = 2, "x-order" = 1))]
            == #[structural(multiple_of = 2, enum_values = [2, 4], default = 2)];
        Port: #[schemars(extend("x-kubernetes-preserve-unknown-fields" = true, "externalDocs" = {"url": "a"}))]
            == #[structural(preserve_unknown_fields, external_docs(url = "a"))];
        Port: #[schemars(extend("x-kubernetes-validations" = [
            {"rule": "self.number > 1", "fieldPath": ".number"},
            serde_json::json!({"rule": "self.number < 9", "message": "a"}),
        ]))] == #[structural(
            validation(rule = "self.number > 1", field_path = ".number"),
            validation(rule = "self.number < 9", message = "a"),
        )];
    }
}

#[test]
fn derive_translates_x_kube_attributes_to_markers() {
    assert_same_schemas! {
        u8: #[x_kube(validation = "self > 1", validation = ("self < 9", "a"))]
            == #[structural(validation = "self > 1", validation(rule = "self < 9", message = "a"))];
        u8: #[x_kube(validation = Rule::new("self > 1")
            .message(Message::Expression("'a'".into()))
            .reason(Reason::FieldValueForbidden))]
            == #[structural(validation(rule = "self > 1", message_expression = "'a'", reason = "FieldValueForbidden"))];
        Vec<u8>: #[x_kube(merge_strategy = ListMerge::Set)] == #[structural(list_type = "set")];
        Vec<Port>: #[x_kube(merge_strategy = ListMerge::Map(vec!["number".to_string()]))]
            == #[structural(list_map_keys = ["number"])];
        Port: #[x_kube(merge_strategy = StructMerge::Atomic)] == #[structural(map_type = "atomic")];
    }
}

#[test]
fn derive_overrides_only_equivalent_foreign_attribute() {
    assert_same_schemas! {
        String: #[schemars(length(min = 1, max = 5))] #[structural(max_length = 9)]
            == #[structural(min_length = 1, max_length = 9)];
        Vec<String>: #[schemars(inner(length(min = 1, max = 5)))] #[structural(items(max_length = 9))]
            == #[structural(items(min_length = 1, max_length = 9))];
        u8: #[schemars(range(min = 5))] #[structural(exclusive_minimum = 1)] == #[structural(exclusive_minimum = 1)];
        u8: #[x_kube(validation = "self>1", validation = "self < 9")]
            #[structural(validation(rule = "self > 1", message = "a"))]
            == #[structural(validation(rule = "self > 1", message = "a"), validation = "self < 9")];
        u8: #[x_kube(validation = "self == oldSelf")] #[structural(immutable)] == #[structural(immutable)];
        u8: #[schemars(schema_with = "a")] #[structural(opaque)] == #[structural(opaque)];
        u8: #[garde(range(min = 5), required)] #[structural(ignore_foreign)] ==;
    }
}

#[test]
fn derive_translates_kube_validation_to_root_rule() {
    #[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
    #[kube(group = "example.com", version = "v1", kind = "Lease", schema = "manual")]
    #[kube(validation = Rule::new("self.metadata.name == self.spec.holder").message("a"))]
    struct LeaseSpec {
        holder: String,
    }
    // A second root in the same scope, with a rule on its spec too.
    #[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
    #[kube(group = "example.com", version = "v1", kind = "Lock", schema = "manual")]
    #[kube(validation = "has(self.spec)")]
    #[x_kube(validation = "self.count > 0")]
    struct LockSpec {
        count: u8,
    }
    let lock = schema_for::<Lock>();
    assert_eq!((lock.validations.len(), lock.properties["spec"].validations.len()), (1, 1));
    assert_eq!(
        json!(schema_for::<Lease>().validations),
        json!([{"rule": "self.metadata.name == self.spec.holder", "message": "a"}])
    );
}

#[test]
#[should_panic(expected = "at `.value`, the pattern `(?x) a` has a `(?` group or flag")]
fn schema_for_panics_on_static_regex_that_re2_lacks() {
    static VERBOSE: LazyLock<Regex> = LazyLock::new(|| Regex::new("(?x) a").unwrap());
    #[derive(StructuralSchema)]
    struct Spec {
        #[validate(regex(path = *VERBOSE))]
        value: String,
    }
    _ = schema_for::<Spec>();
}
