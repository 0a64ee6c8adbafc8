//! Conformance test cases. Each file `group/name.rs` defines a type `Spec`, and is registered by
//! adding `name` to its group in `register_cases!`. Its header lines specify the expected behavior:
//!
//! - `example: JSON` must be accepted and preserved, and `invalid: JSON` must be rejected.
//! - `blames: FIELD JSON` must be rejected with errors only at `FIELD` and its ancestors.
//! - `gap: TEXT` is the prefix of a serde error that no schema can prevent, because it comes from a
//!   parser or a `try_from`.
//! - `step: VERB JSON` is the next write to one object, which must be stored unchanged. With the
//!   prefix `!` on `VERB` the write must be rejected, with `?` it may be rejected, and with `~` it
//!   must only succeed. `step: new` continues with a new object.
#![allow(clippy::all, dead_code, reason = "the cases deliberately define unusual types")]

mod round_trip;

use anyhow::{Context, bail, ensure};
use http::Method;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::marker::PhantomData;
use structural_schema::{Schema, StructuralSchema, schema_for};
use structural_schema_tests::cluster::{Cluster, ResourceClient, build_crd_with_spec};
use structural_schema_tests::conformance::{ConformanceTest, SerdeOracle, TypedOracle};
use structural_schema_tests::lifecycle::{ObjectLifecycle, WriteOperation};

const MAX_MUTANT_COUNT: usize = 60;

/// The expected result of a `step:` header.
#[derive(Clone, Copy, PartialEq)]
enum Expectation {
    Preserved,
    PreservedOrRejected,
    Accepted,
    Rejected,
}

impl Expectation {
    /// Splits `step` into the expectation that its prefix selects and the remaining text.
    fn parse_prefix(step: &str) -> (Expectation, &str) {
        match step.split_at(1) {
            ("!", rest) => (Expectation::Rejected, rest),
            ("?", rest) => (Expectation::PreservedOrRejected, rest),
            ("~", rest) => (Expectation::Accepted, rest),
            _ => (Expectation::Preserved, step),
        }
    }
}

struct TestCase {
    name: &'static str,
    source: &'static str,
    schema: Schema,
    oracle: Box<dyn SerdeOracle>,
    round_trip: round_trip::RoundTripFn,
}

impl TestCase {
    fn new<T: StructuralSchema + Serialize + DeserializeOwned + PartialEq + 'static>(
        name: &'static str,
        source: &'static str,
    ) -> TestCase {
        let (oracle, round_trip) = (
            Box::new(TypedOracle::<T>(PhantomData)),
            round_trip::run_round_trip::<T> as round_trip::RoundTripFn,
        );
        TestCase { name, source, schema: schema_for::<T>(), oracle, round_trip }
    }

    fn get_header_lines(&self, header: &str) -> Vec<&'static str> {
        let strip_header = |line: &'static str| {
            line.strip_prefix("//! ")?.strip_prefix(header)?.strip_prefix(": ")
        };
        self.source.lines().filter_map(strip_header).collect()
    }

    fn parse_header_values(&self, header: &str) -> Vec<Value> {
        self.get_header_lines(header)
            .into_iter()
            .map(|text| serde_json::from_str(text).unwrap())
            .collect()
    }

    fn check_error_fields(&self, resources: &ResourceClient) -> anyhow::Result<()> {
        for line in self.get_header_lines("blames") {
            let (field, spec) = line.split_once(' ').unwrap();
            let object =
                resources.build_object("dry-run", &serde_json::from_str::<Value>(spec).unwrap());
            let response = resources.cluster.send_json(
                Method::POST,
                &format!("{}?dryRun=All", resources.path),
                &object,
            );
            let causes = response.body["details"]["causes"].as_array().into_iter().flatten();
            let error_fields: Vec<&str> = causes
                .filter_map(|cause| cause["field"].as_str())
                .filter(|field| *field != "<nil>")
                .collect();
            let is_ancestor_or_self =
                |error_field: &&str| format!("{field}.").starts_with(&format!("{error_field}."));
            if !error_fields.contains(&field) || !error_fields.iter().all(is_ancestor_or_self) {
                bail!(
                    "expected an error only at {field} for {spec}, found errors at {error_fields:?}"
                );
            }
        }
        Ok(())
    }

    fn run_steps(&mut self, resources: &ResourceClient) -> anyhow::Result<()> {
        let mut lifecycle = ObjectLifecycle::new(resources);
        for step in self.get_header_lines("step") {
            match step {
                "new" => lifecycle = ObjectLifecycle::new(resources),
                _ => self
                    .run_step(&mut lifecycle, step)
                    .map_err(|failure| lifecycle.annotate_error(failure))?,
            }
        }
        Ok(())
    }

    fn run_step(&mut self, lifecycle: &mut ObjectLifecycle, step: &str) -> anyhow::Result<()> {
        let (expectation, step) = Expectation::parse_prefix(step);
        let (verb, sent) = match step.split_once(' ') {
            Some((verb, text)) => (verb, serde_json::from_str(text).unwrap()),
            None => (step, lifecycle.get_spec()),
        };
        let result = match verb {
            "read" => Ok(lifecycle.get_spec()),
            "create" => lifecycle.perform_write(&WriteOperation::Create(sent.clone())),
            "put" => lifecycle.perform_write(&WriteOperation::Update(sent.clone())),
            "merge" => lifecycle.perform_write(&WriteOperation::MergePatch(sent.clone())),
            "apply" => lifecycle.perform_write(&WriteOperation::Apply("first", sent.clone())),
            "apply-unforced" => {
                lifecycle.perform_write(&WriteOperation::ApplyUnforced("first", sent.clone()))
            }
            "apply-other" => {
                lifecycle.perform_write(&WriteOperation::Apply("second", sent.clone()))
            }
            "label" => lifecycle.perform_write(&WriteOperation::Label),
            "write-back" => lifecycle.perform_write(&WriteOperation::WriteBack(
                self.oracle.round_trip_value(&sent)?.unwrap(),
            )),
            _ => panic!("unknown step verb `{verb}`"),
        };
        let stored = match (expectation, result) {
            (Expectation::Rejected | Expectation::PreservedOrRejected, Err(_)) => return Ok(()),
            (_, Err(error)) => bail!("the server rejected the step: {error}"),
            (Expectation::Rejected, Ok(stored)) => {
                bail!("expected a rejection, but the server stored {stored}")
            }
            (_, Ok(stored)) => stored,
        };
        self.oracle
            .round_trip_value(&stored)
            .with_context(|| format!("serde cannot deserialize {stored}"))?;
        let is_preserved = expectation == Expectation::Accepted
            || self.oracle.round_trip_value(&sent).is_err()
            || self.oracle.is_same_value(&sent, &stored);
        ensure!(is_preserved, "sent {sent}, but the server stored {stored}");
        Ok(())
    }
}

#[test]
fn checker_accepts_each_schema_and_classifies_its_examples() {
    for case in load_cases() {
        let crd = build_crd_with_spec(&case.schema);
        structural_schema_check::crd(&crd)
            .unwrap_or_else(|violations| panic!("{}: {violations}", case.name));
        for (header, is_valid) in [("example", true), ("invalid", false)] {
            for spec in case.parse_header_values(header) {
                let result = structural_schema_check::object(
                    &crd,
                    &structural_schema_tests::cluster::build_object_for_crd(&crd, &spec),
                    None,
                );
                assert_eq!(result.is_ok(), is_valid, "{}: {spec}: {result:?}", case.name);
            }
        }
    }
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn server_conforms_to_serde_for_every_case() {
    let cluster = Cluster::get_shared_instance();
    let installed: Vec<_> = load_cases()
        .into_iter()
        .map(|case| (cluster.install_crd(&build_crd_with_spec(&case.schema)), case))
        .collect();
    let mut failures = Vec::new();
    for (resources, mut case) in installed {
        let (examples, invalid) =
            (case.parse_header_values("example"), case.parse_header_values("invalid"));
        let result = resources.and_then(|resources| {
            if let Some(value) =
                invalid.iter().find(|value| resources.dry_run_create(value).is_ok())
            {
                bail!("the server accepted the invalid value {value}");
            }
            case.check_error_fields(&resources)?;
            case.run_steps(&resources)?;
            let known_serde_errors = &case.get_header_lines("gap");
            let is_stricter_than_serde = !invalid.is_empty() || case.source.contains("k8s_openapi");
            // The server stores any value below the `unroll` depth, so mutants are skipped.
            let max_mutant_count =
                if case.source.contains("unroll") { 0 } else { MAX_MUTANT_COUNT };
            ConformanceTest {
                resources: &resources,
                oracle: &mut *case.oracle,
                is_stricter_than_serde,
                known_serde_errors,
            }
            .check_examples(&examples, max_mutant_count)
        });
        failures.extend(result.err().map(|failure| format!("{}: {failure:#}", case.name)));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// Declares the module of each `group/name.rs`, and a function that returns all of them as cases.
macro_rules! register_cases {
    ($($group:ident { $($name:ident)* })*) => {
        $(mod $group {
            use super::*;
            $(pub mod $name;)*
        })*

        fn load_cases() -> Vec<TestCase> {
            vec![$($(TestCase::new::<$group::$name::Spec>(
                concat!(stringify!($group), "/", stringify!($name)),
                include_str!(concat!(stringify!($group), "/", stringify!($name), ".rs")),
            ),)*)*]
        }
    };
}

register_cases! {
    adjacent {
        mixed
        operator_log_pipeline
        optional_content
        root_renamed
    }
    attribute {
        declared_wire_type
        fractional_bounds
        in_variants
        lists_and_maps
        lossless
        lossy_default
        map_key_constraints
        nullable
        partial_pod
        rules
        rules_in_variants
        scalars
        schema_overrides
        unknown_variants
        unrolled_enum
    }
    collection {
        arrays
        json_map
        map_enum_keys
        map_integer_keys
        map_other_keys
        map_string_keys
        set_scalars
        tuples_same_type
    }
    defaults {
        invalid_or_lossy
        no_nested_defaults
        server_default
    }
    error_field {
        adjacent
        internal
        untagged_nested
    }
    external {
        data_variants
        mixed
        nested
        optional_unit_enum
        rename_fields_defaults
        root
        unit_and_newtype
        unit_documented
        unit_other
        unit_rename_alias_skip
    }
    flatten {
        adjacent_enum
        default_is_ignored
        enum_with_catch_all
        external_enum
        external_unit_variant
        json_value
        map_only
        operator_autoscaler
        option_struct
        plain_struct
        untagged_enum
    }
    foreign {
        chrono_types
        containers_and_decimals
        indexmap_types
        jiff_types
        json_schema
        semver_requirement
        uuid_url_semver
    }
    generic {
        nested_default
        phantom_lifetime_const
        struct_instances
        type_aliases
    }
    internal {
        alias_other
        conflicting_types
        in_containers
        operator_backup
        root
        shared_field
        variant_defaults
        variants
    }
    k8s {
        byte_string
        int_or_string
        object_meta
        operator_batch_job
        pod_template
        quantity_resources
        raw_extension
        time_conditions
    }
    large_enum {
        adjacent
        internal
        untagged
        untagged_deny_unknown_fields
    }
    lifecycle {
        apply_after_write_back
        emptied_default
        emptied_sets
        emptied_untyped
        immutable_default
        immutable_micro_time
        immutable_quantity
        immutable_struct
        min_properties_null
        null_on_untyped
        one_of_empty_list
        two_managers
        untagged_stale_key
        untagged_switch_to_empty
    }
    report {
        adjacent_switch_to_empty
        emptied_optional_struct
        error_field_string_or_struct
        error_field_untagged
        f32_overflow
        immutable_time_fraction
        json_nested_emptied
        merge_into_default_map
        none_after_nested_default
        optional_kubernetes_emptied
        set_duplicates_min_items
        stale_default_items
        stale_default_variant
        url_syntax
    }
    scalar {
        characters
        floats
        integers
        json_value
        net_path
        option_option
        pointers
        std_duration
        std_misc_types
        unit
        wide_integers
    }
    structs {
        borrowed_cow
        default_with_nulls
        deny_unknown_fields
        empty_root
        field_alias
        field_default
        from_into
        plain_nested
        rename_all
        rename_split
        reserved_names
        skip
        skip_serializing_if
        tagged
        try_from_string
    }
    syntax {
        addresses
        times
    }
    untagged {
        deny_unknown_fields_with_string
        disjoint_structs
        int_or_string
        one_or_many
        scalars_and_unit
        string_or_object
        subset_fields
        variant_defaults
    }
}
