//! Tests that the API server enforces each `#[structural(...)]` marker.
#![allow(dead_code, reason = "only the schemas of the types are used")]

use crate::{assert_rejected_with, install_crd_for_spec};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use structural_schema::{StructuralSchema, schema_for};
use structural_schema_tests::cluster::{Cluster, build_crd_with_spec, wait_until};

const COLORS: &[&str] = &["red", "green"];
const HTTPS_PORT: u16 = 443;

#[derive(StructuralSchema)]
struct ValueConstraints {
    #[structural(minimum = -2, maximum = 2)]
    closed: Option<i8>,
    #[structural(exclusive_minimum = 0, exclusive_maximum = 1.0)]
    open: Option<f32>,
    #[structural(multiple_of = 4)]
    step: Option<Box<u32>>,
    #[structural(min_length = 2, max_length = 3, pattern = "^a")]
    text: Option<String>,
    #[structural(format = "date")]
    day: Option<String>,
    #[structural(enum_values = COLORS)]
    color: Option<String>,
    #[structural(enum_values = [80, HTTPS_PORT])]
    port: Option<u16>,
    #[structural(min_items = 1, max_items = 2, items(values(items(maximum = 1))))]
    nested: Option<Vec<BTreeMap<String, Vec<u8>>>>,
    #[structural(min_properties = 1, max_properties = 1)]
    labels: Option<BTreeMap<String, u8>>,
    #[structural(list_type = "set")]
    set: Option<Vec<u8>>,
    #[structural(max_length = 4, maximum = 9)]
    either: Option<k8s_openapi::apimachinery::pkg::util::intstr::IntOrString>,
    #[structural(exactly_one_of = ["a", "in", "c-d"])]
    exactly: Option<OptionalFields>,
    #[structural(at_most_one_of = ["a", "in", "c-d"])]
    most: Option<OptionalFields>,
    #[structural(at_least_one_of = ["a", "c-d"])]
    least: Option<OptionalFields>,
    #[structural(preserve_unknown_fields)]
    preserved: Option<OptionalFields>,
    #[structural(embedded_resource)]
    manifest: Option<Value>,
    #[structural(opaque)]
    opaque: Option<std::thread::Thread>,
    #[structural(validation(
        rule = "!has(self.a)",
        message_expression = "self.a == 1 ? 'a is 1' : 'a is set'",
        field_path = ".a",
        reason = "FieldValueForbidden"
    ))]
    add_validation_rule: Option<OptionalFields>,
}

#[derive(StructuralSchema)]
#[serde(rename_all = "kebab-case")]
struct OptionalFields {
    a: Option<u8>,
    r#in: Option<u8>,
    c_d: Option<u8>,
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn server_enforces_value_markers() {
    let cluster = Cluster::get_shared_instance();
    let resources = install_crd_for_spec::<ValueConstraints>(&cluster);
    let table = json!([
        ["closed", [-2, 2], [[-3, "greater than or equal to -2"], [3, "less than or equal to 2"]]],
        ["open", [0.5], [[0, "greater than 0"], [1, "less than 1"]]],
        ["step", [8], [[6, "multiple of 4"]]],
        [
            "text", ["aé", "aéé"],
            [["a", "at least 2"], ["aaaa", "Too long"], ["ba", "should match"]],
        ],
        ["day", ["2024-02-29"], [["2023-02-29", "type date"]]],
        ["color", ["red", null], [["blue", "supported values"]]],
        ["port", [80, 443], [[81, "supported values"]]],
        [
            "nested", [[{"k": [1]}]],
            [[[], "at least 1"], [[{}, {}, {}], "at most 2"], [[{"k": [2]}], "nested[0].k[0]"]],
        ],
        ["labels", [{"a": 1}], [[{}, "at least 1"], [{"a": 1, "b": 1}, "at most 1"]]],
        ["set", [[2, 1]], [[[1, 1], "Duplicate"]]],
        ["either", [9, "four"], [[10, "less than or equal to 9"], ["seven", "Too long"]]],
        [
            "exactly", [{"a": 1}, {"in": 1, "a": null}, {"c-d": 1}],
            [
                [{}, "exactly one of a, in, c-d"], [{"in": 1, "c-d": 1}, "exactly one"],
                [{"a": 1, "c-d": 1}, "exactly one"],
            ],
        ],
        [
            "most", [{}, {"c-d": 1}],
            [[{"a": 1, "in": 1}, "at most one"], [{"in": 1, "c-d": 1}, "at most one"]],
        ],
        ["least", [{"a": 1, "c-d": 1}], [[{"in": 1}, "at least one of a, c-d"]]],
        ["preserved", [{"a": 1, "more": {"x": 1}}], [[{"a": "1"}, "type integer"]]],
        [
            "manifest", [{"apiVersion": "v1", "kind": "Pod", "spec": {"x": 1}}],
            [[{"kind": "Pod"}, "apiVersion: Required"]],
        ],
        ["opaque", [[1, {"a": null}], "text"], []],
        ["add_validation_rule", [{}], [[{"a": 4}, "spec.add_validation_rule.a: Forbidden: a is set"]]],
    ]);
    for (field, valid_values, invalid_values) in
        serde_json::from_value::<Vec<(String, Vec<Value>, Vec<(Value, String)>)>>(table).unwrap()
    {
        for spec in valid_values.iter().map(|value| json!({&field: value})) {
            assert_eq!(resources.dry_run_create(&spec), Ok(spec));
        }
        invalid_values.iter().for_each(|(value, expected_text)| {
            assert_rejected_with(resources.dry_run_create(&json!({&field: value})), expected_text)
        });
    }
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn server_accepts_every_supported_format_without_warnings() {
    macro_rules! build_format_schemas {
        ($($format:literal)*) => { [$({
            #[derive(StructuralSchema)]
            struct FormattedString(#[structural(format = $format)] String);
            schema_for::<FormattedString>()
        }),*] };
    }
    let cluster = Cluster::get_shared_instance();
    let schemas = build_format_schemas!(
        "bsonobjectid" "byte" "cidr" "creditcard" "date" "date-time" "datetime" "duration" "email"
        "hexcolor" "hostname" "ipv4" "ipv6" "isbn" "isbn10" "isbn13" "mac" "password" "rgbcolor"
        "ssn" "uri" "uuid" "uuid3" "uuid4" "uuid5"
    );
    for schema in schemas {
        let response = cluster.dry_run_crd(&build_crd_with_spec(&schema));
        assert_eq!((response.code, response.warnings), (201, Vec::new()), "{:?}", schema.format);
    }
}

#[derive(StructuralSchema)]
struct TransitionRules {
    #[structural(immutable)]
    class: String,
    #[structural(immutable)]
    #[serde(rename = "example.com/zone")]
    zone: Option<String>,
    #[structural(validation(rule = "self >= oldSelf", message = "may not shrink"))]
    size: Option<u8>,
    #[structural(list_map_keys = ["name"], max_items = 100)]
    disks: Option<Vec<Disk>>,
}

#[derive(StructuralSchema)]
struct Disk {
    name: String,
    #[structural(immutable, max_length = 63)]
    class: String,
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn server_enforces_transition_markers_on_update() {
    let cluster = Cluster::get_shared_instance();
    let resources = install_crd_for_spec::<TransitionRules>(&cluster);
    let mut spec = json!({"class": "a", "size": 2, "disks": [{"name": "x", "class": "a"}]});
    resources.apply_spec("one", "test", &spec).unwrap();
    let steps = json!([
        ["class", "b", "spec.class"],
        ["example.com/zone", "z", null],
        ["example.com/zone", "y", "is immutable"],
        ["example.com/zone", null, "cannot be removed"],
        ["size", 1, "may not shrink"],
        ["size", 3, null],
        ["disks", [{"name": "y", "class": "b"}, {"name": "x", "class": "a"}], null],
        ["disks", [{"name": "x", "class": "b"}], "spec.disks[0].class"],
    ]);
    for (field, value, expected_error) in
        serde_json::from_value::<Vec<(String, Value, Option<String>)>>(steps).unwrap()
    {
        let mut changed = spec.clone();
        changed[field] = value;
        match expected_error {
            Some(expected_text) => {
                assert_rejected_with(resources.update_spec("one", &changed), &expected_text)
            }
            None => spec = resources.update_spec("one", &changed).unwrap(),
        }
    }
    spec.as_object_mut().unwrap().remove("example.com/zone");
    assert_rejected_with(resources.update_spec("one", &spec), "cannot be removed");
}

#[derive(StructuralSchema)]
struct MergeStrategies {
    #[structural(list_map_keys = ["a"])]
    keyed: Option<Vec<KeyedItem>>,
    #[structural(list_type = "set")]
    set: Option<Vec<u8>>,
    #[structural(list_type = "atomic")]
    atomic_set: Option<std::collections::BTreeSet<u8>>,
    #[structural(map_type = "granular")]
    granular: Option<BTreeMap<String, u8>>,
    #[structural(map_type = "atomic")]
    atomic: Option<BTreeMap<String, u8>>,
}

#[derive(StructuralSchema)]
struct KeyedItem {
    a: u8,
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn apply_by_second_manager_merges_granular_and_conflicts_on_atomic_values() {
    let cluster = Cluster::get_shared_instance();
    let resources = install_crd_for_spec::<MergeStrategies>(&cluster);
    resources
        .apply_spec(
            "one",
            "first",
            &json!({
                "keyed": [{"a": 1}], "set": [1], "atomic_set": [1], "granular": {"a": 1},
                "atomic": {"a": 1},
            }),
        )
        .unwrap();
    let merged = resources.apply_spec(
        "one",
        "second",
        &json!({"keyed": [{"a": 2}], "set": [2], "granular": {"b": 2}}),
    );
    assert_eq!(
        merged,
        Ok(json!({
            "keyed": [{"a": 1}, {"a": 2}], "set": [1, 2], "atomic_set": [1],
            "granular": {"a": 1, "b": 2}, "atomic": {"a": 1},
        }))
    );
    assert_rejected_with(
        resources.apply_spec("one", "second", &json!({"atomic_set": [2]})),
        "conflict",
    );
    assert_rejected_with(
        resources.apply_spec("one", "second", &json!({"atomic": {"b": 2}})),
        "conflict",
    );
}

#[derive(StructuralSchema)]
#[structural(
    title = "Documented",
    description = "Shown.",
    external_docs(url = "https://example.com/docs", description = "More")
)]
struct DocumentedSpec {
    /// One sentence. The second sentence is truncated.
    #[structural(example = ["a"], max_description = 20)]
    names: Vec<String>,
    #[serde(default)]
    with_default: u8,
    #[serde(default)]
    #[structural(no_default)]
    without_default: u8,
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn server_publishes_documentation_and_applies_defaults() {
    let cluster = Cluster::get_shared_instance();
    let resources = install_crd_for_spec::<DocumentedSpec>(&cluster);
    assert_eq!(
        resources.dry_run_create(&json!({"names": []})),
        Ok(json!({"names": [], "with_default": 0}))
    );
    let mut spec = Value::Null;
    assert!(wait_until(|| {
        let document =
            cluster.send_get(&format!("/openapi/v3/apis/{}", resources.api_version)).body;
        spec = document["components"]["schemas"]
            [format!("com.example.tests.v1.{}", resources.kind)]["properties"]["spec"]
            .clone();
        spec.is_object()
    }));
    assert_eq!((&spec["title"], &spec["description"]), (&json!("Documented"), &json!("Shown.")));
    assert_eq!(spec["properties"]["names"]["description"], "One sentence.");
    let stored = cluster
        .send_get(&format!(
            "{}/{}s.tests.example.com",
            structural_schema_tests::cluster::CRDS_PATH,
            resources.kind.to_lowercase()
        ))
        .body;
    let stored = &stored["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
    assert_eq!(
        (&stored["externalDocs"]["url"], &stored["properties"]["names"]["example"]),
        (&json!("https://example.com/docs"), &json!(["a"]))
    );
}

#[derive(StructuralSchema)]
struct Volume {
    #[structural(validation(rule = "quantity(string(self)).compareTo(quantity('1Gi')) <= 0"))]
    size: k8s_openapi::apimachinery::pkg::api::resource::Quantity,
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn server_applies_quantity_rule_to_strings_and_integers() {
    let cluster = Cluster::get_shared_instance();
    let volumes = install_crd_for_spec::<Volume>(&cluster);
    for (at_limit, over_limit) in
        [(json!("1024Mi"), json!("1025Mi")), (json!(1 << 30), json!((1 << 30) + 1))]
    {
        volumes.dry_run_create(&json!({"size": at_limit})).unwrap();
        assert_rejected_with(volumes.dry_run_create(&json!({"size": over_limit})), "failed rule");
    }
}

#[derive(StructuralSchema)]
enum StorageTier {
    Hot,
    Archive,
}

#[derive(StructuralSchema)]
struct ImmutableEnums {
    #[structural(immutable)]
    tier: Option<StorageTier>,
    #[structural(immutable, enum_values = ["first"])]
    key: Option<String>,
}

#[derive(StructuralSchema)]
#[serde(tag = "type")]
enum ImmutableNameVariants {
    Unrestricted {
        #[structural(immutable, max_length = 2)]
        name: String,
    },
    Enumerated {
        #[structural(immutable, enum_values = ["four"])]
        name: String,
    },
}

#[derive(StructuralSchema)]
struct ImmutableEnumMaps {
    #[structural(max_properties = 1000)]
    immutable_enums: BTreeMap<String, ImmutableEnums>,
    #[structural(max_properties = 1000)]
    variants: BTreeMap<String, ImmutableNameVariants>,
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn server_accepts_rule_cost_of_immutable_enum_in_junctor() {
    let cluster = Cluster::get_shared_instance();
    let resources = install_crd_for_spec::<ImmutableEnumMaps>(&cluster);
    let spec = |tier| {
        json!({
            "immutable_enums": {"a": {"tier": tier}},
            "variants": {"a": {"type": "Enumerated", "name": "four"}},
        })
    };
    resources.apply_spec("one", "test", &spec("Archive")).unwrap();
    assert_rejected_with(resources.update_spec("one", &spec("Hot")), "is immutable");
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn server_rejects_unchanged_set_of_times_under_equality_rule() {
    let cluster = Cluster::get_shared_instance();
    for (format, item) in
        [("date-time", "2020-01-01T00:00:00Z"), ("date", "2020-01-01"), ("duration", "1s")]
    {
        let set = json!({
            "type": "array",
            "items": {"type": "string", "format": format},
            "x-kubernetes-list-type": "set",
            "x-kubernetes-validations": [{"rule": "self == oldSelf", "message": "is immutable"}],
        });
        let sets = crate::install_checked_crd(&cluster, &build_crd_with_spec(&set));
        sets.apply_spec("one", "test", &[item]).unwrap();
        assert_rejected_with(sets.update_spec("one", &[item]), "is immutable");
    }
}

#[derive(StructuralSchema)]
struct ImmutableBytes {
    #[structural(immutable)]
    key: k8s_openapi::ByteString,
    uses: u8,
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn server_accepts_update_of_immutable_bytes_only_without_byte_format() {
    let cluster = Cluster::get_shared_instance();
    let mut schema = schema_for::<ImmutableBytes>();
    let resources = crate::install_checked_crd(&cluster, &build_crd_with_spec(&schema));
    resources.apply_spec("one", "test", &json!({"key": "++//", "uses": 0})).unwrap();
    resources.update_spec("one", &json!({"key": "++//", "uses": 1})).unwrap();

    // With `format = "byte"` the rule fails on an unchanged `key`, so the derive rejects that
    // format.
    schema.properties.get_mut("key").unwrap().format = Some("byte".into());
    let formatted = crate::install_checked_crd(&cluster, &build_crd_with_spec(&schema));
    formatted.apply_spec("one", "test", &json!({"key": "++//", "uses": 0})).unwrap();
    assert_rejected_with(
        formatted.update_spec("one", &json!({"key": "++//", "uses": 1})),
        "Invalid byte formatted string",
    );
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn server_accepts_optional_old_self_from_kubernetes_1_30() {
    #[derive(StructuralSchema)]
    #[allow(dead_code, reason = "only the schemas of the types are used")]
    struct Spec {
        #[structural(validation(
            rule = "oldSelf.hasValue() || self == 1",
            optional_old_self,
            message = "starts at 1"
        ))]
        epoch: u8,
    }
    let cluster = Cluster::get_shared_instance();
    let crd = structural_schema_tests::cluster::build_crd_with_spec(
        &structural_schema::schema_for::<Spec>(),
    );
    let installed = cluster.install_crd(&crd);
    assert_eq!(installed.is_ok(), cluster.get_minor_version() >= 30);
    if let Ok(resources) = installed {
        assert_rejected_with(
            resources.apply_spec("one", "test", &json!({"epoch": 2})),
            "starts at 1",
        );
        resources.apply_spec("one", "test", &json!({"epoch": 1})).unwrap();
        resources.update_spec("one", &json!({"epoch": 2})).unwrap();
    }
}
