//! Generates random Rust types, compiles them in batches, and runs the conformance test on each
//! type that compiles.
//!
//! `RANDOM_TYPES` is the number of root types, and `RANDOM_SEED` is the seed of the first.

mod batch;
mod generator;
mod json_paths;

use anyhow::{Result, anyhow};
use batch::CompiledBatch;
use generator::{GeneratedCase, GenerationMode};
use serde_json::Value;
use structural_schema_check::Checker;
use structural_schema_tests::cluster::{Cluster, build_crd_with_spec, build_object_for_crd};
use structural_schema_tests::conformance::ConformanceTest;
use structural_schema_tests::environment::read_env_number;

const BATCH_SIZE: u64 = 150;
const MAX_MUTANT_COUNT: usize = 40;

#[derive(Default, Debug)]
struct RunStatistics {
    type_count: usize,
    rejected_root_count: usize,
    compiled_root_count: usize,
    path_count: usize,
    value_count: usize,
    write_count: usize,
}

/// A root type that compiled, and whose schema the checker accepts.
struct CompiledCase<'a> {
    case: &'a GeneratedCase,
    schema: Value,
    /// Random values of the type, serialized by serde.
    samples: Vec<Value>,
}

/// Tests that each random type that compiles has a schema that accepts its samples. The lowering
/// must support every shape that the compile-time checks accept.
#[test]
fn derive_emits_valid_schema_or_compile_error_for_random_types() {
    run_batches(60, |_, compiled, _| {
        let find_rejected_sample = |CompiledCase { case, schema, samples }: &CompiledCase| {
            let crd = build_crd_with_spec(schema);
            let checker = Checker::new(&crd).unwrap();
            let violations = samples.iter().find_map(|sample| {
                checker.object(&build_object_for_crd(&crd, sample), None).err()
            })?;
            Some(case.annotate_error(violations))
        };
        compiled.iter().filter_map(find_rejected_sample).collect()
    });
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn server_conforms_to_serde_for_random_types_that_compile() {
    run_batches(BATCH_SIZE, |batch, compiled, statistics| {
        let cluster = Cluster::start_new_instance();
        let installed: Vec<_> = compiled
            .iter()
            .map(|compiled_case| cluster.install_crd(&build_crd_with_spec(&compiled_case.schema)))
            .collect();
        let mut failures = Vec::new();
        for (CompiledCase { case, schema, samples }, resources) in compiled.iter().zip(installed) {
            let result = resources.and_then(|resources| {
                let oracle = &mut batch.create_oracle(case.seed);
                let mut conformance_test = ConformanceTest {
                    resources: &resources,
                    oracle,
                    is_stricter_than_serde: case.has_limits,
                    known_serde_errors: &[],
                };
                statistics.value_count += conformance_test
                    .check_examples(samples, if case.has_unroll { 0 } else { MAX_MUTANT_COUNT })?;
                // The server stores any value below the `unroll` depth, so write sequences are
                // skipped.
                statistics.write_count += if case.has_unroll {
                    0
                } else {
                    conformance_test.check_lifecycles(schema, samples, case.mutability)?
                };
                Ok(())
            });
            failures.extend(result.err().map(|failure| case.annotate_error(failure)));
        }
        failures
    });
}

/// Generates `RANDOM_TYPES` cases, or `default_count` if that is unset. Calls `find_failures` on
/// the compiled cases of each batch.
fn run_batches(
    default_count: u64,
    find_failures: impl Fn(&mut CompiledBatch, &[CompiledCase], &mut RunStatistics) -> Vec<String>,
) {
    let (first_seed, count) =
        (read_env_number("RANDOM_SEED", 0), read_env_number("RANDOM_TYPES", default_count));
    let (mut statistics, mut failures) = (RunStatistics::default(), Vec::new());
    for start in (first_seed..first_seed + count).step_by(BATCH_SIZE as usize) {
        let cases: Vec<GeneratedCase> = (start..(start + BATCH_SIZE).min(first_seed + count))
            .map(generator::generate_case)
            .collect();
        let mut batch = CompiledBatch::compile_cases(&cases);
        let mut compiled = Vec::new();
        for case in &cases {
            statistics.type_count += case.type_count;
            match check_case_offline(&mut batch, case, &mut statistics) {
                Ok(root) => compiled.extend(root),
                Err(failure) => failures.push(case.annotate_error(failure)),
            }
        }
        statistics.compiled_root_count += compiled.len();
        failures.extend(find_failures(&mut batch, &compiled, &mut statistics));
    }
    println!("{statistics:?}");
    assert!(failures.is_empty(), "{} failures:\n\n{}", failures.len(), failures.join("\n\n"));
    assert!(
        statistics.compiled_root_count > statistics.rejected_root_count,
        "expected most root types to compile: {statistics:?}"
    );
    assert!(
        statistics.path_count > 0,
        "expected at least one JSON path to compile: {statistics:?}"
    );
}

/// Checks the schema and JSON paths of `case`. Returns `None` if `case` has an expected compile
/// error.
fn check_case_offline<'a>(
    batch: &mut CompiledBatch,
    case: &'a GeneratedCase,
    statistics: &mut RunStatistics,
) -> Result<Option<CompiledCase<'a>>> {
    if let Some(errors) = batch.compile_errors.get(&case.seed) {
        statistics.rejected_root_count += 1;
        let unexpected_error = errors.iter().find(|error| {
            case.mode == GenerationMode::Documented || !is_expected_diagnostic(error)
        });
        return unexpected_error
            .map_or(Ok(None), |error| Err(anyhow!("unexpected compile error: {error}")));
    }
    // A panic in the probe means that the lowering cannot express a shape that compiled.
    let schema = batch.query_probe(case.seed, "schema", &[])?;
    let crd = build_crd_with_spec(&schema);
    structural_schema_check::crd(&crd)?;
    structural_schema_check::lints(&crd)?;
    let samples: Vec<Value> =
        serde_json::from_value(batch.query_probe(case.seed, "samples", &[])?).unwrap();
    statistics.path_count += json_paths::check_paths(batch, case.seed, &schema, &samples)?;
    Ok(Some(CompiledCase { case, schema, samples }))
}

/// Returns whether `error` is a diagnostic of this derive, which names a generated type `T<n>`, or
/// serde's diagnostic for a tag conflict.
fn is_expected_diagnostic(error: &str) -> bool {
    let is_derive_diagnostic =
        error.contains("`T") && !error.contains("cannot find") && !error.contains("trait bound");
    is_derive_diagnostic || error.contains("conflicts with internal tag")
}
