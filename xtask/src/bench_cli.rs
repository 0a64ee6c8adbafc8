//! Benchmarks `structural check` against kubectl. `tests/benches/cli.rs` describes the method.

use anyhow::Result;
use xshell::{Shell, cmd};

pub fn run_cli_benchmark(shell: &Shell, directory: &str) -> Result<()> {
    let (directory, install_root) =
        (std::path::absolute(directory)?, shell.current_dir().join("target/installed"));
    cmd!(shell, "cargo install --quiet --locked --force --path cli --root {install_root}").run()?;
    // The harness only spawns processes, so it is built without optimization.
    cmd!(
        shell,
        "cargo test --quiet --workspace --bench cli -- {install_root}/bin/structural {directory}"
    )
    .env("KUBEBUILDER_ASSETS", crate::live::get_assets_directory(shell)?)
    .run()?;
    Ok(())
}
