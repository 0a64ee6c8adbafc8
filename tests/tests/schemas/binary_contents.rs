//! Tests which entries of the Kubernetes type table are linked into an executable.

use k8s_openapi::api::autoscaling::v2::HPAScalingRules;
use structural_schema::schema_for;

/// Whether `executable` contains the reverse of `reversed_key`. The key is passed reversed so that
/// this test's own literal does not match.
fn contains_reversed_key(executable: &str, reversed_key: &str) -> bool {
    executable.contains(&reversed_key.chars().rev().collect::<String>())
}

#[test]
fn executable_omits_schema_of_unused_kubernetes_type() {
    std::hint::black_box(schema_for::<HPAScalingRules>());
    let executable = std::fs::read(std::env::current_exe().unwrap()).unwrap();
    let executable = String::from_utf8_lossy(&executable);
    assert!(
        contains_reversed_key(&executable, "sdnoceSwodniWnoitazilibats"),
        "expected the schema of `HPAScalingRules` in the executable"
    );
    assert!(
        !contains_reversed_key(&executable, "egatnecrePnoitazilitUUPCtegrat"),
        "found the unused schema of `HorizontalPodAutoscalerSpec` in the executable"
    );
}
