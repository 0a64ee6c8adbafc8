//! Benchmarks `structural check` against `kubectl create --dry-run=server`. Run it with
//! `cargo xtask bench-cli DIRECTORY`.
//!
//! In `DIRECTORY`, each line of `crds.jsonl` has a `crd`. Each line of `objects.jsonl` has an
//! `object`, and in `ok` whether the server accepts it when unknown fields are pruned. Each CRD and
//! object is written to a YAML file.
//!
//! Both programs receive all the files, and must reject the same objects. kubectl connects to a
//! server on loopback. The timings exclude server startup and the creation of CRDs and namespaces.

use http::Method;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;
use structural_schema_tests::cluster::{CRDS_PATH, Cluster};
use structural_schema_tests::timing::{compute_median, measure_duration};

const ROUND_COUNT: usize = 3;

fn main() {
    let [_, program, input_directory] = &std::env::args().collect::<Vec<_>>()[..] else {
        panic!("run `cargo xtask bench-cli DIRECTORY`")
    };
    let temp_directory = tempfile::tempdir().unwrap();
    let crds = write_yaml_files(Path::new(input_directory), "crd", temp_directory.path());
    let objects = write_yaml_files(Path::new(input_directory), "object", temp_directory.path());
    let yaml_directory = temp_directory.path().to_str().unwrap();

    let run_check = || {
        Command::new(program)
            .args(["check", "--output", "json", yaml_directory])
            .output()
            .unwrap()
            .stdout
    };
    let report: Value = serde_json::from_slice(&run_check()).unwrap();
    assert_eq!(
        [&report["summary"]["crds"], &report["summary"]["objects"]],
        [crds.len(), objects.len()]
    );
    let recorded_rejections =
        (0..objects.len()).filter(|index| objects[*index]["ok"] == false).collect();
    assert_same_rejections(
        &collect_rejected_indices(&report, |reason| reason != "UnknownField"),
        &recorded_rejections,
        "the recorded `ok` values",
    );

    let cluster = Cluster::start_new_instance();
    for line in &crds {
        cluster.send_json(Method::POST, CRDS_PATH, &line["crd"]).into_result().unwrap();
    }
    cluster
        .run_kubectl(&["wait", "crd", "--all", "--for", "condition=Established", "--timeout", "2m"])
        .unwrap();
    for name in BTreeSet::from_iter(
        objects.iter().filter_map(|line| line["object"]["metadata"]["namespace"].as_str()),
    ) {
        cluster.send_json(Method::POST, "/api/v1/namespaces", &json!({"metadata": {"name": name}}));
    }
    // The first call of `run_dry_run` warms the server's CRD handlers and kubectl's caches.
    let run_dry_run = || {
        cluster
            .run_kubectl(&["create", "--dry-run=server", "--filename", yaml_directory])
            .err()
            .map_or_default(|error| error.stderr)
    };
    let rejected = collect_rejected_indices(&report, |_| true);
    assert_same_rejections(&rejected, &parse_object_indices(&run_dry_run()).collect(), "kubectl");
    println!(
        "{} CRDs and {} objects, of which both programs reject {}",
        crds.len(),
        objects.len(),
        rejected.len()
    );

    let rounds =
        [(); ROUND_COUNT].map(|()| [measure_duration(run_check), measure_duration(run_dry_run)]);
    let [structural_seconds, kubectl_seconds] = [0, 1].map(|program_index| {
        compute_median(rounds.map(|round| round[program_index])).as_secs_f64()
    });
    println!(
        "structural {structural_seconds:.3} s, kubectl {kubectl_seconds:.1} s: {:.0} times as fast",
        kubectl_seconds / structural_seconds
    );
}

/// Writes the `key` field of each line of `<key>s.jsonl` in `input_directory` to
/// `<key>-<index>.yaml` in `yaml_directory`. Returns the parsed lines.
fn write_yaml_files(input_directory: &Path, key: &str, yaml_directory: &Path) -> Vec<Value> {
    let path = input_directory.join(format!("{key}s.jsonl"));
    let text = fs::read_to_string(&path)
        .unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()));
    let lines: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for (index, line) in lines.iter().enumerate() {
        let yaml = structural_schema_check::to_yaml(&line[key]).unwrap();
        fs::write(yaml_directory.join(format!("{key}-{index}.yaml")), yaml).unwrap();
    }
    lines
}

/// Returns the index of each object with an error in `report` that satisfies `is_counted_reason`.
fn collect_rejected_indices(
    report: &Value,
    is_counted_reason: impl Fn(&Value) -> bool,
) -> BTreeSet<usize> {
    let findings = report["findings"].as_array().unwrap().iter();
    let errors = findings
        .filter(|finding| finding["severity"] == "error" && is_counted_reason(&finding["reason"]));
    errors
        .map(|error| {
            parse_object_indices(error["file"].as_str().unwrap())
                .next()
                .expect("expected errors only in object files, not in CRD files")
        })
        .collect()
}

/// Returns the index in each `object-<index>.yaml` file name that occurs in `text`.
fn parse_object_indices(text: &str) -> impl Iterator<Item = usize> {
    text.split("object-").skip(1).filter_map(|rest| rest.split_once(".yaml")?.0.parse().ok())
}

fn assert_same_rejections(
    rejected: &BTreeSet<usize>,
    expected: &BTreeSet<usize>,
    reference_name: &str,
) {
    let lines: Vec<_> = rejected.symmetric_difference(expected).map(|index| index + 1).collect();
    assert!(
        lines.is_empty(),
        "structural and {reference_name} differ on these lines of objects.jsonl: {lines:?}"
    );
}
