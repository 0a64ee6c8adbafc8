//! The temporary Cargo packages in which the benchmarks are built.

use anyhow::{Result, ensure};
use regex::Regex;
use std::path::PathBuf;
use std::process::Command;
use wait4::{ResUse, Wait4};
use xshell::{Shell, cmd};

pub const KUBE_DEPENDENCIES: &str = r#"
kube = { version = "5.3", default-features = false, features = ["derive"] }
schemars = "1.2"
"#;

#[derive(Clone, Copy, PartialEq)]
pub enum DeriveVariant {
    Serde,
    Schemars,
    Structural,
}

impl DeriveVariant {
    pub const ALL: [DeriveVariant; 3] =
        [DeriveVariant::Serde, DeriveVariant::Schemars, DeriveVariant::Structural];

    pub fn get_package_name(self) -> &'static str {
        ["serde_only", "with_schemars", "with_structural"][self as usize]
    }

    /// Replaces the `Schema`, `#[limit(...)]` and `"MODE"` placeholders in `types` for this
    /// variant.
    pub fn instantiate_source(self, types: &str) -> String {
        let (derive, limit) = match self {
            DeriveVariant::Serde => ("", ""),
            DeriveVariant::Schemars => (", schemars::JsonSchema", "#[schemars(length(max = $1))]"),
            DeriveVariant::Structural => {
                (", structural_schema::StructuralSchema", "#[structural(max_length = $1)]")
            }
        };
        let types =
            Regex::new(r"#\[limit\(max_length = (\d+)\)\]").unwrap().replace_all(types, limit);
        let types = Regex::new(r"(?m)^(#\[derive\(.*), Schema\b")
            .unwrap()
            .replace_all(&types, format!("$1{derive}"));
        let types = types.replace(
            "\"MODE\"",
            if self == DeriveVariant::Structural { "\"manual\"" } else { "\"derived\"" },
        );
        format!("use serde::{{Deserialize, Serialize}};\n{types}")
    }
}

/// A package in its own workspace, so that Cargo does not unify its features with other packages.
pub struct BenchProject {
    pub shell: Shell,
}

impl BenchProject {
    /// Creates the package `name`. Packages with the same `target_name` share a target directory.
    pub fn new(
        root: &Shell,
        name: &str,
        target_name: &str,
        dependencies: &str,
    ) -> Result<BenchProject> {
        let (checkout, shell) = (root.current_dir(), root.clone());
        let bench_directory = checkout.join("target/bench");
        shell.change_dir(shell.create_dir(bench_directory.join(name))?);
        shell.set_var("CARGO_TARGET_DIR", bench_directory.join(target_name));
        let manifest = format!(
            "[package]\nname = \"{name}\"\nedition = \"2024\"\n[workspace]\n[lints.rust]\nwarnings \
             = \"allow\"\n[lints.cargo]\nunused_dependencies = \"allow\"\n[dependencies]\nserde = \
             {{ version = \"1\", features = [\"derive\"] }}\nserde_json = \"1\"\n{}\n",
            dependencies.replace("CHECKOUT", &checkout.to_string_lossy())
        );
        shell.write_file("Cargo.toml", manifest)?;
        shell.copy_file(checkout.join("Cargo.lock"), "Cargo.lock")?;
        Ok(BenchProject { shell })
    }

    pub fn get_target_directory(&self) -> Result<PathBuf> {
        Ok(self.shell.var("CARGO_TARGET_DIR")?.into())
    }

    pub fn measure_cargo(&self, arguments: &[&str], incremental: bool) -> Result<ResourceUsage> {
        let command = cmd!(self.shell, "cargo {arguments...} --quiet");
        let mut command =
            Command::from(command.env("CARGO_INCREMENTAL", if incremental { "1" } else { "0" }));
        let ResUse { status, rusage } = command.spawn()?.wait4()?;
        ensure!(
            status.success(),
            "`cargo {}` failed in {}",
            arguments.join(" "),
            self.shell.current_dir().display()
        );
        Ok(ResourceUsage {
            cpu_seconds: (rusage.utime + rusage.stime).as_secs_f64(),
            peak_megabytes: rusage.maxrss as f64 / 1e6,
        })
    }
}

/// The resource usage of a process and its descendants.
pub struct ResourceUsage {
    /// User plus system CPU time.
    pub cpu_seconds: f64,
    /// The maximum resident set size of the largest process.
    pub peak_megabytes: f64,
}
