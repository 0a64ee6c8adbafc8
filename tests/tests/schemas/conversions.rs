//! Tests the schemas and defaults of fields with custom serializers and deserializers.

use crate::defaults::collect_defaults;
use crate::derive_schema_json;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::json;
use serde_with::{DisplayFromStr, DurationSeconds, serde_as};
use std::collections::BTreeMap;
use std::time::Duration;
use structural_schema::StructuralSchema;

fn build_duration<const N: u64>() -> Duration {
    Duration::from_millis(N)
}

#[serde_as]
#[derive(StructuralSchema, Serialize, Deserialize, PartialEq)]
struct WholeSeconds {
    #[serde_as(as = "DurationSeconds<u64>")]
    #[structural(with = u64)]
    wait: Duration,
}

fn build_whole_seconds<const MILLIS: u64>() -> WholeSeconds {
    WholeSeconds { wait: build_duration::<MILLIS>() }
}

#[derive(StructuralSchema, PartialEq, Eq, PartialOrd, Ord, Default)]
#[structural(with = String)]
struct RedactedString(String);

impl Serialize for RedactedString {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str("***")
    }
}

impl<'de> Deserialize<'de> for RedactedString {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<RedactedString, D::Error> {
        String::deserialize(deserializer).map(RedactedString)
    }
}

#[test]
fn schema_for_keeps_default_of_serde_with_field_only_if_it_round_trips() {
    #[serde_as]
    #[derive(StructuralSchema, Deserialize)]
    struct Spec {
        #[serde(default = "build_duration::<90_000>", with = "humantime_serde")]
        #[structural(with = String)]
        exact: Duration,
        #[serde(default = "build_duration::<1500>")]
        #[serde_as(as = "DurationSeconds<u64>")]
        #[structural(with = u64)]
        rounded: Duration,
        #[serde(default, deserialize_with = "deserialize_at_least_one")]
        #[structural(with = u8)]
        clamped: u8,
    }
    fn deserialize_at_least_one<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<u8, D::Error> {
        Ok(u8::deserialize(deserializer)?.max(1))
    }
    assert_eq!(collect_defaults::<Spec>(), json!({"exact": "1m 30s"}));
}

#[test]
fn schema_for_omits_default_with_nested_lossy_conversion() {
    #[derive(StructuralSchema, Serialize, Deserialize, PartialEq)]
    #[serde(tag = "type")]
    enum RetryPolicy {
        Retry { after: Vec<WholeSeconds> },
    }
    #[derive(StructuralSchema, Serialize, Deserialize, PartialEq, Clone)]
    #[serde(from = "u8", into = "u8")]
    struct Percent(f64);
    impl From<u8> for Percent {
        fn from(integer: u8) -> Percent {
            Percent(integer.into())
        }
    }
    impl From<Percent> for u8 {
        fn from(percent: Percent) -> u8 {
            percent.0 as u8
        }
    }
    #[derive(StructuralSchema)]
    #[serde(default)]
    struct Spec {
        exact: RetryPolicy,
        rounded: RetryPolicy,
        integer: Percent,
        fraction: Percent,
        hidden: RedactedString,
        hidden_key: BTreeMap<RedactedString, u8>,
        hidden_member: (String, RedactedString),
    }
    impl Default for Spec {
        fn default() -> Spec {
            Spec {
                exact: RetryPolicy::Retry { after: vec![build_whole_seconds::<2000>()] },
                rounded: RetryPolicy::Retry { after: vec![build_whole_seconds::<1500>()] },
                integer: Percent(5.0),
                fraction: Percent(5.5),
                hidden: RedactedString::default(),
                hidden_key: [Default::default()].into(),
                hidden_member: Default::default(),
            }
        }
    }
    assert_eq!(
        collect_defaults::<Spec>(),
        json!({"exact": {"type": "Retry", "after": [{"wait": 2}]}, "integer": 5})
    );
}

#[test]
fn schema_for_omits_converted_default_without_partial_eq() {
    #[derive(StructuralSchema, Serialize, Deserialize, Default)]
    struct LoginCredentials {
        #[serde(skip_serializing_if = "Option::is_none")]
        password: Option<RedactedString>,
        tokens: Vec<RedactedString>,
    }
    #[derive(StructuralSchema)]
    struct Spec {
        #[serde(default)]
        anonymous: LoginCredentials,
        #[serde(default = "get_default_admin")]
        admin: LoginCredentials,
    }
    fn get_default_admin() -> LoginCredentials {
        LoginCredentials { password: Some(RedactedString::default()), tokens: Vec::new() }
    }
    assert_eq!(collect_defaults::<Spec>(), json!({"anonymous": {"tokens": []}}));
}

#[test]
fn schema_for_keeps_defaults_of_recursive_type() {
    #[derive(StructuralSchema, Serialize, Deserialize, PartialEq)]
    struct Route {
        #[serde(default)]
        #[structural(unroll = 1)]
        routes: Vec<Route>,
        #[serde(default = "build_whole_seconds::<2000>")]
        timeout: WholeSeconds,
    }
    assert_eq!(collect_defaults::<Route>(), json!({"routes": [], "timeout": {"wait": 2}}));
}

#[test]
fn schema_for_makes_with_option_nullable_only_if_deserializer_accepts_null() {
    #[serde_as]
    #[derive(StructuralSchema, Serialize, Deserialize)]
    struct Spec {
        #[serde(with = "humantime_serde")]
        #[structural(with = Option<String>)]
        wait: Option<Duration>,
        #[serde_as(as = "Option<DisplayFromStr>")]
        #[structural(with = Option<String>, max_length = 3)]
        quota: Option<u8>,
        #[serde(deserialize_with = "deserialize_non_empty")]
        #[structural(with = Option<String>)]
        name: Option<String>,
    }
    fn deserialize_non_empty<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Option<String>, D::Error> {
        Ok(Some(String::deserialize(deserializer)?).filter(|name| !name.is_empty()))
    }
    let schema = derive_schema_json::<Spec>();
    let properties = json!({
        "wait": {"type": "string", "nullable": true},
        "quota": {"type": "string", "nullable": true, "maxLength": 3},
        "name": {"type": "string"},
    });
    assert_eq!(
        (&schema["properties"], &schema["required"]),
        (&properties, &json!(["name", "wait"]))
    );
}

#[test]
fn schema_for_applies_field_markers_with_serde_into_only() {
    #[derive(StructuralSchema)]
    #[serde(into = "SerializedSpec")]
    struct Spec {
        name: String,
        #[structural(max_items = 2)]
        #[serde(default)]
        legacy: Vec<bool>,
    }
    #[derive(StructuralSchema)]
    struct SerializedSpec {
        name: String,
    }
    assert_eq!(derive_schema_json::<Spec>()["properties"]["legacy"]["maxItems"], 2);
}
