//! Compiles generated cases into one probe program, and queries it over stdin and stdout.

use crate::generator::GeneratedCase;
use serde::de::Error;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Mutex, PoisonError};
use structural_schema_tests::conformance::SerdeOracle;
use structural_schema_tests::scratch_package::ScratchPackage;

pub struct CompiledBatch {
    /// The compiler's error messages for each seed that failed to compile.
    pub compile_errors: BTreeMap<u64, Vec<String>>,
    probe_process: Child,
    probe_stdout: BufReader<ChildStdout>,
}

impl CompiledBatch {
    pub fn compile_cases(cases: &[GeneratedCase]) -> CompiledBatch {
        // Tests share one package directory under a lock, so that dependencies are built once.
        static DIRECTORY_LOCK: Mutex<()> = Mutex::new(());
        let _guard = DIRECTORY_LOCK.lock().unwrap_or_else(PoisonError::into_inner);
        let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("random-types");
        let package = ScratchPackage::new(directory, include_str!("probe/manifest.toml"));
        package.write_source("support.rs", include_str!("probe/support.rs"));
        for case in cases {
            let source =
                format!("use crate::support::*;\n{}{}", case.type_source, case.sampler_source);
            package.write_source(&format!("case{}.rs", case.seed), &source);
        }
        let mut compile_errors = BTreeMap::new();
        let mut command = "check";
        loop {
            let seeds: Vec<String> = cases
                .iter()
                .filter(|case| !compile_errors.contains_key(&case.seed))
                .map(|case| format!("{0} case{0}", case.seed))
                .collect();
            package.write_source(
                "main.rs",
                &format!(
                    "#![allow(warnings)]\n#[macro_use]\nmod support;\ndefine_probe_main!({});",
                    seeds.join(", ")
                ),
            );
            match (run_cargo_collecting_errors(command, &package, &mut compile_errors), command) {
                (true, "build") => break,
                _ => command = "build",
            }
        }
        let mut probe_process = Command::new(package.directory.join("target/debug/probe"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let probe_stdout = BufReader::new(probe_process.stdout.take().unwrap());
        CompiledBatch { compile_errors, probe_process, probe_stdout }
    }

    pub fn query_probe(
        &mut self,
        seed: u64,
        operation: &str,
        values: &[&Value],
    ) -> serde_json::Result<Value> {
        let arguments: Vec<String> = values.iter().map(ToString::to_string).collect();
        writeln!(
            self.probe_process.stdin.as_ref().unwrap(),
            "{}",
            json!([seed, operation, arguments])
        )
        .unwrap();
        let mut line = String::new();
        self.probe_stdout.read_line(&mut line).unwrap();
        let response: Result<Value, String> = serde_json::from_str(&line).unwrap();
        response.map_err(Error::custom)
    }

    pub fn create_oracle(&mut self, seed: u64) -> impl SerdeOracle {
        ProbeOracle(self, seed)
    }
}

impl Drop for CompiledBatch {
    fn drop(&mut self) {
        _ = self.probe_process.wait();
    }
}

struct ProbeOracle<'a>(&'a mut CompiledBatch, u64);

impl SerdeOracle for ProbeOracle<'_> {
    fn round_trip_value(&mut self, value: &Value) -> serde_json::Result<Option<Value>> {
        Ok(self.0.query_probe(self.1, "round_trip", &[value])?.get(0).cloned())
    }

    fn reserialize_value(&mut self, value: &Value) -> Option<Value> {
        self.0.query_probe(self.1, "reserialize", &[value]).ok()?.get(0).cloned()
    }

    fn is_same_value(&mut self, left: &Value, right: &Value) -> bool {
        self.0
            .query_probe(self.1, "is_same_value", &[left, right])
            .is_ok_and(|response| response == true)
    }
}

/// Runs `cargo {command}` in `package` and returns whether it succeeded. Adds each error to
/// `compile_errors` under the seed of its source file.
fn run_cargo_collecting_errors(
    command: &str,
    package: &ScratchPackage,
    compile_errors: &mut BTreeMap<u64, Vec<String>>,
) -> bool {
    let output = package.run_cargo(&[command, "--offline", "--message-format=json"]);
    let previous_error_count = compile_errors.len();
    let records = String::from_utf8_lossy(&output.stdout)
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect::<Vec<Value>>();
    let errors = || {
        records
            .iter()
            .map(|record| &record["message"])
            .filter(|message| message["level"] == "error")
    };
    for error in errors() {
        let seed = error["rendered"]
            .as_str()
            .unwrap()
            .split("src/case")
            .nth(1)
            .and_then(|rest| rest.split('.').next()?.parse().ok());
        if let Some(seed) = seed {
            compile_errors
                .entry(seed)
                .or_default()
                .push(error["message"].as_str().unwrap().to_owned());
        }
    }
    let rendered = || errors().filter_map(|error| error["rendered"].as_str()).collect::<String>();
    assert!(
        output.status.success() || compile_errors.len() > previous_error_count,
        "{}{}",
        rendered(),
        String::from_utf8_lossy(&output.stderr)
    );
    output.status.success()
}
