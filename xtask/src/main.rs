//! Development tasks: live tests, benchmarks and code generation.

mod bench;
mod bench_cli;
mod k8s;
mod live;

use anyhow::{Context, Result, bail};
use std::path::Path;
use xshell::Shell;

const USAGE: &str = "\
cargo xtask live [--kubernetes 1.33.4] [CARGO TEST ARGS]
                                     run the live tests against a real API server
cargo xtask bench [MEASURE | N | FILE | DIRECTORY]...
                                     compare build and run times with schemars
cargo xtask bench-cli DIRECTORY      compare `structural check` with kubectl,
                                     on crds.jsonl and objects.jsonl
cargo xtask k8s                      generate the table of Kubernetes types";

fn main() -> Result<()> {
    let shell = Shell::new()?;
    shell.change_dir(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .parent()
            .context("CARGO_MANIFEST_DIR has no parent directory")?,
    );
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.split_first() {
        Some((task, rest)) if task == "live" => live::run_live_tests(&shell, rest),
        Some((task, [])) if task == "k8s" => k8s::generate_type_table(&shell),
        Some((task, rest)) if task == "bench" => bench::run_benchmarks(&shell, rest),
        Some((task, [directory])) if task == "bench-cli" => {
            bench_cli::run_cli_benchmark(&shell, directory)
        }
        _ => bail!("usage:\n{USAGE}"),
    }
}
