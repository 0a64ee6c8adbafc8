//! Tests that `round_trip` finds injected defects, and that the lint finds rules that fail to
//! evaluate.

mod support;

use serde::de::DeserializeOwned;
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashSet};
use std::net::Ipv4Addr;
use structural_schema_check::{RoundTrip, Violations, lints, round_trip};
use support::{build_crd_with_root, build_crd_with_spec};

#[derive(Serialize, Deserialize)]
struct TestResource<T> {
    spec: T,
}

fn build_crd(spec: Value) -> Value {
    build_crd_with_root(
        json!({"type": "object", "required": ["spec"], "properties": {"spec": spec}}),
    )
}

fn run_round_trip<T: Serialize + DeserializeOwned>(spec: Value) -> Result<(), Violations> {
    round_trip::<TestResource<T>>(&build_crd(spec))
}

/// Asserts that `result` has exactly one violation, at `field`, whose message contains `phrase`.
#[track_caller]
fn assert_single_violation(result: Result<(), Violations>, field: &str, phrase: &str) {
    let violations = result.expect_err(phrase);
    assert!(
        violations.len() == 1
            && violations[0].field == field
            && violations[0].message.contains(phrase),
        "{violations}"
    );
}

fn build_integer_schema(maximum: u64) -> Value {
    json!({"type": "integer", "minimum": 0, "maximum": maximum})
}

#[test]
fn round_trip_reports_scalar_bounds_that_type_rejects() {
    run_round_trip::<u16>(build_integer_schema(65_535)).unwrap();
    assert_single_violation(
        run_round_trip::<u16>(build_integer_schema(65_536)),
        "spec",
        "spec: 65536",
    );
    assert_single_violation(
        run_round_trip::<i32>(json!({"type": "integer", "format": "int32"})),
        "spec",
        "spec: 2147483648",
    );
    assert_single_violation(
        run_round_trip::<i64>(json!({"type": "number", "minimum": 0, "maximum": 9})),
        "spec",
        "floating point",
    );
    assert_single_violation(
        run_round_trip::<char>(json!({"type": "string", "maxLength": 1})),
        "spec",
        "spec: ''",
    );
    assert_single_violation(
        run_round_trip::<bool>(json!({"type": "boolean", "nullable": true})),
        "spec",
        "null",
    );
    let build_rule_schema = |limit: u32| {
        json!({
            "type": "integer",
            "minimum": 0,
            "x-kubernetes-validations": [{"rule": format!("self < {limit}")}],
        })
    };
    run_round_trip::<u8>(build_rule_schema(256)).unwrap();
    assert_single_violation(run_round_trip::<u8>(build_rule_schema(257)), "spec", "spec: 256");
}

#[test]
fn round_trip_covers_each_part_of_patterns_and_formats() {
    let octet = r"(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)";
    let address = |suffix: &str| {
        json!({
            "type": "string", "pattern": format!(r"^{octet}(\.{octet}){{3}}{suffix}"),
        })
    };
    run_round_trip::<Ipv4Addr>(address("$")).unwrap();
    assert_single_violation(run_round_trip::<Ipv4Addr>(address("(/8)?$")), "spec", "/8");
    assert_single_violation(run_round_trip::<Ipv4Addr>(address("")), "spec", "invalid IPv4");
    assert_single_violation(
        run_round_trip::<String>(json!({"type": "string", "format": "date"})),
        "spec",
        "spec: []",
    );
}

#[test]
fn round_trip_reports_list_length_and_map_key_that_type_rejects() {
    let list = |max| {
        json!({
            "type": "array", "minItems": 2, "maxItems": max, "items": {"type": "boolean"},
        })
    };
    run_round_trip::<[bool; 2]>(list(2)).unwrap();
    assert_single_violation(run_round_trip::<[bool; 2]>(list(3)), "spec", "trailing");
    run_round_trip::<HashSet<String>>(json!({"type": "array", "items": {"type": "string"}}))
        .unwrap();
    let map = |limit: u32| {
        let rule =
            format!("self.all(k, k.matches('^(0|[1-9][0-9]{{0,4}})$') && int(k) <= {limit})");
        json!({
            "type": "object",
            "maxProperties": 4,
            "additionalProperties": build_integer_schema(1),
            "x-kubernetes-validations": [{"rule": rule}],
        })
    };
    run_round_trip::<BTreeMap<u8, u8>>(map(255)).unwrap();
    assert_single_violation(run_round_trip::<BTreeMap<u8, u8>>(map(256)), "spec", "256");
}

#[derive(Serialize, Deserialize)]
struct PullOptions {
    policy: PullPolicy,
    retries: u8,
}

#[derive(Serialize, Deserialize)]
enum PullPolicy {
    Always,
    Never,
}

fn build_pull_schema(policies: Value, required: Value, retries: Value) -> Value {
    json!({
        "type": "object",
        "required": required,
        "properties": {"policy": {"type": "string", "enum": policies}, "retries": retries},
    })
}

#[test]
fn round_trip_attributes_error_to_field() {
    let (policies, combined) = (json!(["Always", "Never"]), json!(["policy", "retries"]));
    run_round_trip::<PullOptions>(build_pull_schema(
        policies.clone(),
        combined.clone(),
        build_integer_schema(255),
    ))
    .unwrap();
    assert_single_violation(
        run_round_trip::<PullOptions>(build_pull_schema(
            json!(["Always", "never"]),
            combined.clone(),
            build_integer_schema(255),
        )),
        "spec.policy",
        "`never`",
    );
    assert_single_violation(
        run_round_trip::<PullOptions>(build_pull_schema(
            json!(["always", "Never"]),
            combined.clone(),
            build_integer_schema(255),
        )),
        "spec.policy",
        "`always`",
    );
    assert_single_violation(
        run_round_trip::<PullOptions>(build_pull_schema(
            policies.clone(),
            json!(["policy"]),
            build_integer_schema(255),
        )),
        "spec.retries",
        "missing field",
    );
    assert_single_violation(
        run_round_trip::<PullOptions>(build_pull_schema(
            policies,
            combined,
            json!({"type": "string"}),
        )),
        "spec.retries",
        "expected u8",
    );
}

/// Serializes `size` under the key that `NAME` selects.
#[derive(Deserialize)]
struct CustomSerialized<const NAME: usize> {
    size: Option<u8>,
}

impl<const NAME: usize> Serialize for CustomSerialized<NAME> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.size.iter().try_for_each(|size| {
            map.serialize_entry(["size", "bytes", "limit", "name"][NAME], size)
        })?;
        map.end()
    }
}

#[test]
fn round_trip_reports_output_that_server_does_not_preserve() {
    let schema = || {
        json!({
            "type": "object",
            "properties": {
                "size": build_integer_schema(255),
                "limit": build_integer_schema(255),
                "name": {"type": "string"},
            },
        })
    };
    run_round_trip::<CustomSerialized<0>>(schema()).unwrap();
    assert_single_violation(
        run_round_trip::<CustomSerialized<1>>(schema()),
        "spec.bytes",
        "prunes",
    );
    assert_single_violation(
        run_round_trip::<CustomSerialized<2>>(schema()),
        "spec.limit",
        "and nothing on the second",
    );
    assert_single_violation(
        run_round_trip::<CustomSerialized<3>>(schema()),
        "spec.name",
        "rejects",
    );
}

#[derive(Serialize, Deserialize)]
struct NumberRange {
    #[serde(default)]
    from: u8,
    #[serde(default)]
    to: u8,
}

#[test]
fn round_trip_applies_ancestor_constraints_to_field_values() {
    let range = |keyword: &str, constraint: Value| {
        json!({
            "type": "object",
            "properties": {"from": build_integer_schema(9), "to": build_integer_schema(9)},
            keyword: constraint,
        })
    };
    // Only `from: 9` is rejected, and only together with the `to` that the type adds.
    let rule = json!([{"rule": "!has(self.from) || !has(self.to) || self.from != 9"}]);
    let excluded = json!({"required": ["from", "to"], "properties": {"from": {"minimum": 9}}});
    for schema in [range("x-kubernetes-validations", rule), range("not", excluded)] {
        assert_single_violation(
            run_round_trip::<NumberRange>(schema),
            "spec",
            "the server rejects the serialized value",
        );
    }
}

/// Deserializes a missing `limit` as unlimited, and serializes that as a limit of zero.
#[derive(Serialize, Deserialize)]
#[serde(try_from = "UncheckedQuota")]
struct Quota {
    used: u8,
    limit: u8,
}

#[derive(Deserialize)]
struct UncheckedQuota {
    used: u8,
    limit: Option<u8>,
}

impl TryFrom<UncheckedQuota> for Quota {
    type Error = &'static str;

    fn try_from(UncheckedQuota { used, limit }: UncheckedQuota) -> Result<Self, Self::Error> {
        match limit {
            Some(0) if used == 255 => Err("nothing may be used"),
            _ => Ok(Quota { used, limit: limit.unwrap_or(0) }),
        }
    }
}

#[test]
fn round_trip_reports_output_that_type_cannot_deserialize() {
    let fields = json!({"used": build_integer_schema(255), "limit": build_integer_schema(255)});
    let result = run_round_trip::<Quota>(
        json!({"type": "object", "required": ["used"], "properties": fields}),
    );
    assert!(
        result
            .unwrap_err()
            .to_string()
            .contains("the type cannot deserialize its own output: nothing may be used")
    );
}

#[test]
fn round_trip_reports_errors_in_fields_of_unique_list_items() {
    #[derive(Serialize, Deserialize)]
    struct NamedItem {
        name: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        size: Option<u8>,
    }
    let item = json!({
        "type": "object",
        "required": ["name"],
        "properties": {"name": {"type": "string"}, "size": build_integer_schema(256)},
    });
    let list = json!({
        "type": "array", "items": item, "minItems": 2, "default": [{"name": "b"}, {"name": "a"}],
        "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"],
    });
    assert_single_violation(run_round_trip::<Vec<NamedItem>>(list), "spec[*].size", "256");
}

#[derive(Serialize, Deserialize)]
enum LogLevel {
    #[serde(alias = "Warn")]
    Warning,
    #[serde(serialize_with = "fail_serialization")]
    Trace,
    #[serde(skip_serializing)]
    Verbose,
}

fn fail_serialization<S: Serializer>(_: S) -> Result<S::Ok, S::Error> {
    Err(serde::ser::Error::custom("not written yet"))
}

#[test]
fn round_trip_reports_serialization_error_and_rejected_update() {
    let levels = |other: &str, rules: Value| {
        json!({
            "type": "string", "enum": ["Warning", other], "x-kubernetes-validations": rules,
        })
    };
    run_round_trip::<LogLevel>(levels("Warn", json!([]))).unwrap();
    run_round_trip::<LogLevel>(levels("Verbose", json!([]))).unwrap();
    assert_single_violation(
        run_round_trip::<LogLevel>(levels("Trace", json!([]))),
        "spec",
        "not written yet",
    );
    assert_single_violation(
        run_round_trip::<LogLevel>(levels("Warn", json!([{"rule": "self == oldSelf"}]))),
        "spec",
        "as an update",
    );
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type")]
enum LogSink<Port> {
    File { name: String },
    Http { name: String, target: Option<SinkTarget<u32>> },
    Syslog { name: String, target: Option<SinkTarget<Port>> },
}

#[derive(Serialize, Deserialize)]
struct SinkTarget<Port> {
    ports: Vec<Port>,
}

#[test]
fn round_trip_finds_nested_error_in_map_list_variant() {
    let target = json!({
        "type": "object",
        "required": ["ports"],
        "properties": {"ports": {"type": "array", "items": build_integer_schema(u32::MAX.into())}},
    });
    let sinks = json!({
        "type": "array",
        "minItems": 2,
        "x-kubernetes-list-type": "map",
        "x-kubernetes-list-map-keys": ["name"],
        "items": {
            "type": "object", "required": ["name", "type"],
            "properties": {
                "name": {"type": "string"},
                "type": {"type": "string", "enum": ["File", "Http", "Syslog"]},
                "target": target,
            },
            "allOf": [{"anyOf": [
                {
                    "properties": {
                        "target": {"properties": {"ports": {"items": {"maximum": 65_535}}}},
                    },
                },
                {"not": {"required": ["type"], "properties": {"type": {"enum": ["Syslog"]}}}},
            ]}],
        },
    });
    run_round_trip::<Vec<LogSink<u16>>>(sinks.clone()).unwrap();
    assert_single_violation(
        run_round_trip::<Vec<LogSink<i16>>>(sinks),
        "spec[*].target.ports[*]",
        "type: Syslog",
    );
}

#[derive(Serialize, Deserialize)]
struct WeightedPeer {
    address: Ipv4Addr,
    weight: u8,
}

#[test]
fn exempt_holds_field_constant_and_tests_other_fields() {
    let peers = |weight| {
        let properties =
            json!({"address": {"type": "string"}, "weight": build_integer_schema(weight)});
        build_crd(json!({
            "type": "array",
            "items": {
                "type": "object", "required": ["address", "weight"], "properties": properties,
            },
        }))
    };
    let exempt = |field, value: Value, weight| {
        RoundTrip::default()
            .exempt(field, value)
            .run::<TestResource<Vec<WeightedPeer>>>(&peers(weight))
    };
    assert_single_violation(
        round_trip::<TestResource<Vec<WeightedPeer>>>(&peers(255)),
        "spec[*].address",
        "invalid IPv4",
    );
    exempt("spec[*].address", json!("10.0.0.1"), 255).unwrap();
    assert_single_violation(
        exempt("spec[*].address", json!("10.0.0.1"), 256),
        "spec[*].weight",
        "256",
    );
    assert_single_violation(
        exempt("spec[*].adress", json!("10.0.0.1"), 255),
        "spec[*].adress",
        "did you mean `spec[*].address`?",
    );
    assert_single_violation(
        exempt("spec[*].address", json!(1), 255),
        "spec[*].address",
        "rejects the value",
    );
    assert_single_violation(
        exempt("spec[*].address", Value::Null, 255),
        "spec[*].address",
        "cannot be omitted",
    );
}

#[test]
fn round_trip_reports_field_excluded_by_exemption() {
    let properties = json!({"url": {"type": "string"}, "timeout": build_integer_schema(9)});
    let crd = build_crd(json!({
        "type": "object",
        "properties": properties,
        "x-kubernetes-validations": [{"rule": "!has(self.timeout) || has(self.url)"}],
    }));
    assert_single_violation(
        RoundTrip::default().exempt("spec.url", None::<()>).run::<Value>(&crd),
        "spec.timeout",
        "untested",
    );
}

#[test]
fn round_trip_reports_untested_field() {
    let rule = "self.split('').all(c, self.indexOf(c) == self.lastIndexOf(c)) && \
         self.lowerAscii().substring(1) == 'magic'.substring(1) + 'z'";
    let secret =
        json!({"type": "string", "maxLength": 9, "x-kubernetes-validations": [{"rule": rule}]});
    let crd = build_crd(json!({"type": "object", "properties": {"secret": secret}}));
    assert_single_violation(round_trip::<Value>(&crd), "spec.secret", "untested");
    RoundTrip::default().exempt("spec.secret", "magicz").run::<Value>(&crd).unwrap();
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct VersionedResource {
    #[serde(skip_deserializing, default = "get_v2_api_version")]
    api_version: String,
    spec: u8,
}

fn get_v2_api_version() -> String {
    "example.com/v2".into()
}

#[test]
fn round_trip_selects_version_that_type_serializes() {
    let two_versions = |first, second| {
        let mut combined = build_crd(build_integer_schema(first));
        let mut version = build_crd(build_integer_schema(second))["spec"]["versions"][0].take();
        (version["name"], version["storage"]) = (json!("v2"), json!(false));
        combined["spec"]["versions"].as_array_mut().unwrap().push(version);
        combined
    };
    round_trip::<VersionedResource>(&two_versions(999, 255)).unwrap();
    assert_single_violation(
        round_trip::<VersionedResource>(&two_versions(255, 999)),
        "spec",
        "256",
    );
}

#[test]
fn lints_reports_example_for_rule_evaluation_error() {
    let lint = |rules: &[&str]| {
        let rules: Vec<_> = rules.iter().map(|rule| json!({"rule": rule})).collect();
        let (size, hosts) = (
            json!({"type": "integer"}),
            json!({"type": "array", "maxItems": 3, "items": {"type": "string", "maxLength": 9}}),
        );
        let properties = json!({"min": size, "max": size, "hosts": hosts});
        lints(&build_crd_with_spec(json!({
            "type": "object",
            "required": ["max"],
            "properties": properties,
            "x-kubernetes-validations": rules,
        })))
    };
    let rule =
        |index: usize| format!("{}.x-kubernetes-validations[{index}]", support::SPEC_SCHEMA_PATH);
    assert_single_violation(
        lint(&["self.max > 0", "self.min <= self.max"]),
        &rule(1),
        "spec:\n  max: 1",
    );
    assert_single_violation(
        lint(&["!has(self.hosts) || self.hosts[0] != 'a'"]),
        &rule(0),
        "hosts: []",
    );
    assert_single_violation(
        lint(&["!has(self.min) || self.min >= oldSelf.min"]),
        &rule(0),
        "on an update",
    );
    lint(&["!has(self.min) || self.min <= self.max"]).unwrap();
    lint(&["!has(self.hosts) || self.hosts.all(host, string(int(host)) == host)"]).unwrap();
    // This rule rejects a malformed `host` on purpose.
    lint(&["!has(self.hosts) || self.hosts.all(host, int(host) > 0)"]).unwrap();
    assert_single_violation(lint(&["100 / self.max < 50"]), &rule(0), "max: 0");
    // Without `min`, the first rule already rejects the object.
    lint(&["has(self.min)", "self.min <= self.max"]).unwrap();
}

#[test]
fn round_trip_reports_malformed_url_that_type_rejects() {
    #[derive(Serialize, Deserialize)]
    #[serde(try_from = "String")]
    struct Url(String);
    impl TryFrom<String> for Url {
        type Error = &'static str;
        fn try_from(text: String) -> Result<Url, Self::Error> {
            if text.contains(":80800") { Err("invalid port") } else { Ok(Url(text)) }
        }
    }
    assert_single_violation(
        run_round_trip::<Url>(json!({"type": "string", "pattern": "^[a-z]+:"})),
        "spec",
        "invalid port",
    );
}
