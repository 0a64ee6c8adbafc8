//! Compares the schema of each enum representation and each kind of flattening with a golden file.

use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use structural_schema::StructuralSchema;

/// Defines a test that compares the schema of `Spec` with `golden/$file_stem.yaml`.
macro_rules! define_golden_tests {
    ($($test_name:ident: $file_stem:ident { $($items:item)* })*) => {$(
        #[test]
        fn $test_name() {
            $(#[derive(StructuralSchema)] $items)*
            let yaml = serde_saphyr::to_string(&crate::derive_checked_schema::<Spec>()).unwrap();
            expect_test::expect_file![concat!("golden/", stringify!($file_stem), ".yaml")]
                .assert_eq(&yaml);
        }
    )*};
}

define_golden_tests! {
schema_for_matches_golden_plain_struct: plain_struct {
        /// A database address.
        struct Spec {
            /// Its DNS name.
            host: String,
            port: u16,
            database: Option<String>,
            #[serde(default)]
            tls: bool,
            zones: BTreeSet<String>,
            pages: BTreeMap<u16, String>,
        }
    }
schema_for_matches_golden_unit_enum: unit_enum {
        struct Spec {
            /// Threshold for the log.
            level: LogLevel,
            written_as_null: Option<LogLevel>,
            #[serde(skip_serializing_if = "Option::is_none")]
            left_out: Option<LogLevel>,
        }
        /// How much is logged.
        enum LogLevel {
            /// Failures only.
            Error,
            Info,
        }
    }
schema_for_matches_golden_external: external {
        enum Spec {
            /// Literal text.
            Inline(String),
            Secret { name: String },
        }
    }
schema_for_matches_golden_external_with_unit: external_with_unit {
        enum Spec { Something, SomethingElse(String) }
    }
schema_for_matches_golden_internal: internal {
        #[serde(tag = "type")]
        enum Spec {
            /// Anyone may call.
            Anonymous,
            Basic { realm: String, user: String },
            Token { realm: String, audience: Option<String> },
        }
    }
schema_for_matches_golden_internal_shared_field: internal_shared_field {
        #[serde(tag = "type")]
        enum Spec {
            Vlan {
                /// The 802.1Q tag.
                #[structural(minimum = 1, maximum = 4094)]
                id: u16,
            },
            Vxlan {
                /// The network identifier.
                id: Option<u32>,
            },
            #[serde(other)]
            Unknown,
        }
    }
schema_for_matches_golden_adjacent: adjacent {
        #[serde(tag = "on", content = "with")]
        enum Spec { Manual, Cron(String), Every(u32) }
    }
schema_for_matches_golden_untagged_objects: untagged_objects {
        #[serde(untagged)]
        enum Spec {
            /// Read from a Secret.
            Secret { secret: String },
            Inline { pem: String },
        }
    }
schema_for_matches_golden_untagged_with_several_keys: untagged_with_several_keys {
        #[serde(untagged)]
        enum Spec { Token { token: String }, Basic { user: String, password: String } }
    }
schema_for_matches_golden_untagged_int_or_string: untagged_int_or_string {
        #[serde(untagged)]
        enum Spec { Number(u16), Name(String) }
    }
schema_for_matches_golden_untagged_in_a_list: untagged_in_a_list {
        struct Spec(Vec<StringOrSecret>);
        #[serde(untagged)]
        enum StringOrSecret { Literal(String), FromSecret { secret: String } }
    }
schema_for_matches_golden_flattened_enum: flattened_enum {
        struct Spec { name: String, #[serde(flatten)] source: VolumeSource }
        #[serde(rename_all = "camelCase")]
        enum VolumeSource { Claim(String), EmptyDir {} }
    }
schema_for_matches_golden_flattened_option: flattened_option {
        struct Spec { host: String, #[serde(flatten)] tls: Option<Tls> }
        struct Tls { cert: String, key: String }
    }
schema_for_matches_golden_flattened_maps: flattened_maps {
        struct Spec { typed: TypedOptions, #[serde(flatten)] rest: BTreeMap<String, Value> }
        struct TypedOptions { name: String, #[serde(flatten)] options: BTreeMap<String, String> }
    }
schema_for_matches_golden_aliases: aliases {
        struct Spec {
            #[serde(alias = "cron")]
            schedule: String,
            #[serde(alias = "bucketName")]
            bucket: Option<String>,
        }
    }
schema_for_matches_golden_generated_rules: generated_rules {
        #[structural(exactly_one_of = ["url", "namespace", "secret-name"])]
        #[serde(rename_all = "kebab-case")]
        struct Spec {
            url: Option<String>,
            namespace: Option<String>,
            #[structural(immutable)]
            secret_name: Option<String>,
        }
    }
schema_for_matches_golden_unrolled: unrolled {
        struct Spec { receiver: String, #[structural(unroll = 1)] routes: Vec<Spec> }
    }
}
