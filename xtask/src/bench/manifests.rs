//! Builds and runs `fixtures/manifests.rs`, which benchmarks the checker against the `jsonschema`
//! crate with `kube-cel`.

use super::project::BenchProject;
use anyhow::Result;
use std::path::Path;
use xshell::{Shell, cmd};

const DEPENDENCIES: &str = r#"
cpu-time = "1"
jsonschema = { version = "0.68", default-features = false }
kube-cel = { version = "0.8", features = ["validation"] }
structural-schema-check = { path = 'CHECKOUT/check' }
"#;

pub fn run_manifest_benchmark(shell: &Shell, directory: &Path) -> Result<()> {
    let project = BenchProject::new(shell, "manifests", "shared", DEPENDENCIES)?;
    project.shell.write_file("src/main.rs", include_str!("../../fixtures/manifests.rs"))?;
    Ok(cmd!(project.shell, "cargo run --quiet --release -- {directory}").quiet().run()?)
}
