//! Runs the live tests, and installs the API server binaries if they are missing.

use anyhow::{Context, Result};
use std::path::PathBuf;
use xshell::{Shell, cmd};

/// The Kubernetes version used when `--kubernetes` and `KUBEBUILDER_ASSETS` are absent.
const DEFAULT_KUBERNETES_VERSION: &str = "1.34.3";

/// Runs the live tests. `arguments` may start with `--kubernetes VERSION`, and the rest are passed
/// to `cargo test`.
pub fn run_live_tests(shell: &Shell, arguments: &[String]) -> Result<()> {
    let (assets_directory, arguments) = match arguments {
        [flag, release, rest @ ..] if flag == "--kubernetes" => {
            (install_kubernetes(shell, release)?, rest)
        }
        _ => (get_assets_directory(shell)?, arguments),
    };
    let all_tests_flag =
        (!arguments.iter().any(|argument| argument == "--test")).then_some("--tests");
    // 16 threads, because the tests are I/O-bound and only concurrent tests share a server.
    cmd!(
        shell,
        "cargo test --workspace {all_tests_flag...} {arguments...} -- --ignored --test-threads 16"
    )
    .env("KUBEBUILDER_ASSETS", assets_directory)
    .run()?;
    Ok(())
}

/// Returns the directory that contains `etcd`, `kube-apiserver` and `kubectl`.
pub fn get_assets_directory(shell: &Shell) -> Result<PathBuf> {
    shell.var_os("KUBEBUILDER_ASSETS").map_or_else(
        || install_kubernetes(shell, DEFAULT_KUBERNETES_VERSION),
        |assets_directory| Ok(assets_directory.into()),
    )
}

fn install_kubernetes(shell: &Shell, release: &str) -> Result<PathBuf> {
    let prefix = shell.current_dir().join(format!("target/kubernetes-{release}"));
    if !prefix.join("bin/kubectl").exists() {
        let packages =
            ["kubernetes-server", "kubernetes-client"].map(|name| format!("{name}={release}"));
        cmd!(shell, "micromamba create -yq -p {prefix} -c conda-forge {packages...} etcd")
            .run()
            .context(
                "the live tests need etcd, kube-apiserver and kubectl: install micromamba, which \
                 fetches them, or set KUBEBUILDER_ASSETS to a directory that contains all three",
            )?;
    }
    Ok(prefix.join("bin"))
}
