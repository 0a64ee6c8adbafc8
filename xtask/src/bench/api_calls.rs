//! Builds and runs the programs in `fixtures/run`, which benchmark the public API functions.

use super::project::{BenchProject, DeriveVariant, KUBE_DEPENDENCIES};
use super::type_generator;
use anyhow::Result;
use xshell::{Shell, cmd};

const DEPENDENCIES: &str = r#"
allocation-counter = "0.8"
k8s-openapi = { version = "0.29", features = ["v1_34", "schemars"] }
structural-schema = { path = 'CHECKOUT/runtime', features = ["k8s-openapi", "kube", "schemars"] }
structural-schema-check = { path = 'CHECKOUT/check' }
"#;

pub fn run_api_benchmarks(shell: &Shell) -> Result<()> {
    let project =
        BenchProject::new(shell, "run", "shared", &format!("{KUBE_DEPENDENCIES}{DEPENDENCIES}"))?;
    let generate_tree_module = |count| {
        format!(
            "pub mod tree{count} {{\nuse super::*;\n{}}}\n",
            type_generator::generate_types(count)
        )
    };
    let specs = [
        include_str!("../../fixtures/run/specs.rs"),
        &generate_tree_module(100),
        &generate_tree_module(1000),
    ]
    .concat();
    for variant in [DeriveVariant::Schemars, DeriveVariant::Structural] {
        project.shell.write_file(
            format!("src/{}.rs", variant.get_package_name()),
            variant.instantiate_source(&specs),
        )?;
    }
    project.shell.write_file("src/lib.rs", include_str!("../../fixtures/run/lib.rs"))?;
    project.shell.write_file("src/bin/time.rs", include_str!("../../fixtures/run/time.rs"))?;
    project.shell.write_file("src/bin/memory.rs", include_str!("../../fixtures/run/memory.rs"))?;
    for program in ["time", "memory"] {
        cmd!(project.shell, "cargo run --quiet --release --bin {program}").quiet().run()?;
    }
    Ok(())
}
