//! Compares the server's responses with the checker's verdicts, and counts the differences.

use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::fmt::Display;
use structural_schema_check::{Release, Violations};
use structural_schema_tests::cluster::{ApiResponse, Cluster};
use structural_schema_tests::environment::read_env_number;

#[derive(Default)]
pub struct ComparisonCounts {
    case_count: usize,
    accepted_count: usize,
    cause_mismatch_count: usize,
    disagreement_count: usize,
}

pub fn get_case_count(default_count: usize) -> usize {
    read_env_number("CHECK_CASES", default_count)
}

/// Returns the Kubernetes release of the API server in `cluster`.
pub fn get_server_release(cluster: &Cluster) -> Release {
    format!("1.{}", cluster.get_minor_version()).parse().unwrap()
}

fn collect_causes(causes: &Value) -> BTreeSet<String> {
    causes
        .as_array()
        .into_iter()
        .flatten()
        .map(|cause| format!("{} {}", cause["field"], cause["reason"]))
        .collect()
}

impl ComparisonCounts {
    /// Records whether `response` and `violations` agree on `case`. If both reject it with
    /// different fields or reasons, increments `cause_mismatch_count`.
    pub fn compare_verdicts(
        &mut self,
        case: &dyn Display,
        response: &ApiResponse,
        violations: Option<&Violations>,
    ) {
        self.case_count += 1;
        self.accepted_count += usize::from(response.is_success());
        let server_causes = match response.code {
            400 => collect_causes(&json!([{"field": "", "reason": "BadRequest"}])),
            _ => collect_causes(&response.body["details"]["causes"]),
        };
        let details = format_args!(
            "  server: {} {}\n  checker: {violations:?}",
            response.code, response.body["message"]
        );
        if response.is_success() != violations.is_none() {
            self.record_disagreement(case, details);
        } else if server_causes != collect_causes(&json!(violations)) {
            self.cause_mismatch_count += 1;
            println!("other causes: {case}\n{details}");
        }
    }

    /// Calls `compare_verdicts`. If the server and the checker both accept `case`, also compares
    /// the stored values of the top-level `fields`.
    pub fn compare_stored_fields(
        &mut self,
        case: &dyn Display,
        response: &ApiResponse,
        verdict: &Result<Value, Violations>,
        fields: &[&str],
    ) {
        self.compare_verdicts(case, response, verdict.as_ref().err());
        if let Ok(stored) = verdict
            && response.is_success()
        {
            for field in fields {
                let (server_value, checker_value) = (&response.body[field], &stored[field]);
                if server_value != checker_value {
                    self.record_disagreement(
                        case,
                        format_args!("  server: {server_value}\n  checker: {checker_value}"),
                    );
                }
            }
        }
    }

    #[track_caller]
    pub fn assert_no_disagreements(&self) {
        assert_eq!(self.disagreement_count, 0, "the output lists each case as DISAGREEMENT");
    }

    pub fn record_disagreement(&mut self, case: &dyn Display, details: impl Display) {
        self.disagreement_count += 1;
        println!("DISAGREEMENT: {case}\n{details}");
    }

    pub fn assert_agreement(self, case_label: &str) {
        let ComparisonCounts {
            case_count,
            accepted_count,
            cause_mismatch_count,
            disagreement_count,
        } = self;
        println!(
            "{case_count} {case_label}: {accepted_count} accepted, {disagreement_count} \
             disagreements, {cause_mismatch_count} with other causes"
        );
        self.assert_no_disagreements();
        assert!(
            cause_mismatch_count * 50 <= case_count,
            "error fields and reasons differ in {cause_mismatch_count} of {case_count} cases, over \
             2%"
        );
        assert!(
            (case_count / 10..case_count * 9 / 10).contains(&accepted_count),
            "the server accepted {accepted_count} of {case_count} cases, expected 10% to 90%"
        );
    }
}
