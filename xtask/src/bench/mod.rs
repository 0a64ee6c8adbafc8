//! Benchmarks structural-schema against kube with schemars. `xtask/README.md` describes the method.

mod api_calls;
mod builds;
mod manifests;
mod project;
mod type_generator;

use anyhow::{Context, Result, bail};
use builds::BuildKind;
use std::path::Path;
use xshell::{Shell, cmd};

#[derive(Clone, Copy)]
enum Benchmark {
    Build(BuildKind),
    Crdgen,
    ApiCalls,
    Server,
    Manifests,
}

const BENCHMARKS: [(&str, Benchmark); 8] = [
    ("check", Benchmark::Build(BuildKind::Check)),
    ("debug", Benchmark::Build(BuildKind::Debug)),
    ("incremental", Benchmark::Build(BuildKind::Incremental)),
    ("release", Benchmark::Build(BuildKind::Release)),
    ("crdgen", Benchmark::Crdgen),
    ("run", Benchmark::ApiCalls),
    ("server", Benchmark::Server),
    ("manifests", Benchmark::Manifests),
];

/// Runs the benchmarks that `arguments` select. Each argument is a name in `BENCHMARKS`, a number
/// of types to generate, a `.rs` file of types, a directory of manifests with `objects.jsonl`, or a
/// directory of CRDs.
pub fn run_benchmarks(shell: &Shell, arguments: &[String]) -> Result<()> {
    let (mut selected, mut inputs, mut crd_directory, mut manifest_directory) =
        (Vec::new(), Vec::new(), None, None);
    let generate_input = |count| (format!("{count} types"), type_generator::generate_types(count));
    for argument in arguments {
        let path = Path::new(argument);
        if let Ok(count) = argument.parse() {
            inputs.push(generate_input(count));
        } else if let Some(name) =
            path.file_name().and_then(|name| name.to_str()?.strip_suffix(".rs"))
        {
            inputs.push((name.to_owned(), shell.read_file(std::path::absolute(path)?)?));
        } else if let Some(benchmark) = BENCHMARKS.iter().find(|(name, _)| name == argument) {
            selected.push(*benchmark);
        } else if path.join("objects.jsonl").is_file() {
            manifest_directory = Some(std::path::absolute(path)?);
        } else if path.is_dir() {
            crd_directory = Some(std::path::absolute(path)?);
        } else {
            let names = BENCHMARKS.map(|(name, _)| name).join(", ");
            bail!("`{argument}` is not a number, a .rs file, a directory or one of: {names}");
        }
    }
    if inputs.is_empty() {
        inputs = [10, 100, 1000].map(generate_input).into();
    }
    if selected.is_empty() {
        selected = BENCHMARKS.into();
        selected.retain(|(_, benchmark)| {
            manifest_directory.is_some() || !matches!(benchmark, Benchmark::Manifests)
        });
    }
    let round_count = shell.var("BENCH_REPEATS").as_deref().unwrap_or("5").parse();
    let round_count = round_count.context("`BENCH_REPEATS` must be a positive integer")?;
    println!(
        "| Measure | Input | serde | schemars | structural-schema | Added, schemars over \
         structural-schema | Whole crate | Rounds |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    for (name, benchmark) in selected {
        match benchmark {
            Benchmark::Build(build) => {
                for (input, types) in &inputs {
                    builds::compare_builds(shell, build, types, round_count)?
                        .print_rows(name, input);
                }
            }
            Benchmark::Crdgen => builds::compare_crdgen_builds(shell, round_count)?,
            Benchmark::ApiCalls => api_calls::run_api_benchmarks(shell)?,
            Benchmark::Manifests => {
                let directory = manifest_directory.as_ref().context(
                    "`manifests` needs a directory with `crds.jsonl` and `objects.jsonl`",
                )?;
                manifests::run_manifest_benchmark(shell, directory)?
            }
            Benchmark::Server => {
                cmd!(shell, "cargo bench --quiet --package structural-schema-tests --bench server")
                    .env("KUBEBUILDER_ASSETS", crate::live::get_assets_directory(shell)?)
                    .envs(crd_directory.iter().map(|directory| ("CHECK_CRDS", directory)))
                    .run()?
            }
        }
    }
    Ok(())
}
