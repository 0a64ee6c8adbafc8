//! Measures the CPU time, peak memory and binary size that each derive adds to a build.

use super::project::{BenchProject, DeriveVariant, KUBE_DEPENDENCIES};
use anyhow::Result;
use std::num::NonZero;
use std::time::{Duration, Instant};
use xshell::Shell;

/// The minimum time for which rounds are repeated, because in short builds the measured difference
/// is close to the noise.
const MIN_TOTAL_DURATION: Duration = Duration::from_secs(40);

const DEPENDENCIES: &str = r#"
k8s-openapi = { version = "0.29", features = ["v1_34", "schemars"] }
schemars = "1.2"
structural-schema = { path = 'CHECKOUT/runtime', features = ["k8s-openapi"] }
"#;

#[derive(Clone, Copy, PartialEq)]
pub enum BuildKind {
    Check,
    Debug,
    Incremental,
    Release,
}

/// For each round, one measurement for each of [`DeriveVariant::ALL`].
type RoundMeasurements = Vec<[f64; 3]>;

pub struct BuildComparison {
    build: BuildKind,
    seconds: RoundMeasurements,
    megabytes: RoundMeasurements,
    binary_kilobytes: RoundMeasurements,
}

pub fn compare_builds(
    shell: &Shell,
    build: BuildKind,
    types: &str,
    min_round_count: NonZero<usize>,
) -> Result<BuildComparison> {
    let command: &[&str] = match build {
        BuildKind::Check => &["check"],
        BuildKind::Debug | BuildKind::Incremental => &["build"],
        BuildKind::Release => &["build", "--release"],
    };
    let compile = |variant: DeriveVariant, types: &str| {
        let project = BenchProject::new(shell, variant.get_package_name(), "shared", DEPENDENCIES)?;
        project.shell.write_file("src/main.rs", generate_program(variant, types))?;
        anyhow::Ok((project.measure_cargo(command, build == BuildKind::Incremental)?, project))
    };
    // Untimed warm-up builds compile the dependencies and fill the incremental cache.
    for variant in DeriveVariant::ALL {
        compile(variant, if build == BuildKind::Incremental { types } else { "type Root = u8;" })?;
    }
    let mut comparison = BuildComparison {
        build,
        seconds: Vec::new(),
        megabytes: Vec::new(),
        binary_kilobytes: Vec::new(),
    };
    let start = Instant::now();
    // Interleaves the variants, so that system load affects them equally.
    while comparison.seconds.len() < min_round_count.get() || start.elapsed() < MIN_TOTAL_DURATION {
        let types = rename_middle_field(types, comparison.seconds.len());
        let (mut seconds, mut megabytes, mut kilobytes) = ([0.0; 3], [0.0; 3], [0.0; 3]);
        for (index, variant) in DeriveVariant::ALL.into_iter().enumerate() {
            let (usage, project) = compile(variant, &types)?;
            (seconds[index], megabytes[index]) = (usage.cpu_seconds, usage.peak_megabytes);
            if build == BuildKind::Release {
                kilobytes[index] = project
                    .get_target_directory()?
                    .join("release")
                    .join(variant.get_package_name())
                    .metadata()?
                    .len() as f64
                    / 1e3;
            }
        }
        comparison.seconds.push(seconds);
        comparison.megabytes.push(megabytes);
        comparison.binary_kilobytes.push(kilobytes);
    }
    Ok(comparison)
}

impl BuildComparison {
    pub fn print_rows(&self, measure: &str, input: &str) {
        print_row(&format!("{measure}, CPU s"), input, &self.seconds, 2);
        match self.build {
            BuildKind::Check => print_row("check, peak MB", input, &self.megabytes, 0),
            BuildKind::Release => print_row("release binary, kB", input, &self.binary_kilobytes, 0),
            _ => {}
        }
    }
}

/// Prints the medians of `rounds`. Subtracting the baseline within each round cancels drift in
/// system load.
fn print_row(measure: &str, input: &str, rounds: &RoundMeasurements, decimals: usize) {
    let baseline = compute_median(rounds.iter().map(|round| round[0]));
    let [added_by_schemars, added_by_structural] =
        [1, 2].map(|index| compute_median(rounds.iter().map(|round| round[index] - round[0])));
    let added_ratio = if added_by_structural > 0.0 {
        format!("{:.1}", added_by_schemars / added_by_structural)
    } else {
        "below noise".to_owned()
    };
    let (total_ratio, round_count) =
        ((baseline + added_by_schemars) / (baseline + added_by_structural), rounds.len());
    println!(
        "| {measure} | {input} | {baseline:.decimals$} | {added_by_schemars:+.decimals$} | \
         {added_by_structural:+.decimals$} | {added_ratio} | {total_ratio:.2} | {round_count} |"
    );
}

fn compute_median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

/// Returns `types` with the first `String` field after the midpoint renamed for `round`.
fn rename_middle_field(types: &str, round: usize) -> String {
    let (before, after) = types.split_at(types.floor_char_boundary(types.len() / 2));
    // The trailing comment forces a rebuild even if `types` has no such field.
    format!("{before}{}\n// {round}", after.replacen(": String,", &format!("_{round}: String,"), 1))
}

/// Generates a program that links k8s-openapi, deserializes and serializes the `Root` of `types`,
/// and prints the schema that `variant` derives.
fn generate_program(variant: DeriveVariant, types: &str) -> String {
    let schema = match variant {
        DeriveVariant::Serde => "()",
        DeriveVariant::Schemars => "schemars::schema_for!(Root)",
        DeriveVariant::Structural => "structural_schema::schema_for::<Root>()",
    };
    variant.instantiate_source(types)
        + "\n"
        + &include_str!("../../fixtures/operator.rs").replace("SCHEMA", schema)
}

/// Measures `rounds` clean debug builds of `fixtures/crdgen.rs`, including dependencies.
pub fn compare_crdgen_builds(shell: &Shell, rounds: NonZero<usize>) -> Result<()> {
    let measure_build = |variant: DeriveVariant, dependencies: &str| {
        let name = format!("crdgen-{}", variant.get_package_name());
        let project = BenchProject::new(
            shell,
            &name,
            "clean",
            &format!("{KUBE_DEPENDENCIES}{dependencies}"),
        )?;
        project.shell.write_file(
            "src/main.rs",
            variant.instantiate_source(include_str!("../../fixtures/crdgen.rs")),
        )?;
        project.shell.remove_path(project.get_target_directory()?)?;
        anyhow::Ok(project.measure_cargo(&["build"], false)?.cpu_seconds)
    };
    let (mut schemars_seconds, mut structural_seconds) = (Vec::new(), Vec::new());
    for _ in 0..rounds.get() {
        schemars_seconds.push(measure_build(
            DeriveVariant::Schemars,
            r#"k8s-openapi = { version = "0.29", features = ["v1_34", "schemars"] }"#,
        )?);
        structural_seconds.push(measure_build(
            DeriveVariant::Structural,
            r#"k8s-openapi = { version = "0.29", features = ["v1_34"] }
            structural-schema = { path = 'CHECKOUT/runtime', features = ["kube", "k8s-openapi"] }"#,
        )?);
    }
    let (schemars_seconds, structural_seconds) = (
        compute_median(schemars_seconds.into_iter()),
        compute_median(structural_seconds.into_iter()),
    );
    println!(
        "| clean crdgen, CPU s | a pod template | | {schemars_seconds:.1} | \
         {structural_seconds:.1} | | {:.2} | {rounds} |",
        schemars_seconds / structural_seconds
    );
    Ok(())
}
