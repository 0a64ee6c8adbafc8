//! Tests `assert_crds` with the real environment variable. The unit tests in `snapshot` cover each
//! case.

use crate::support::build_crd_with_spec;
use serde_json::json;
use std::process::Command;
use structural_schema_check::{assert_crds, from_yaml};

/// Tests that `assert_crds` writes a missing file only if `UPDATE_CRDS` is set. The test
/// re-executes itself in a child process, which acts as the user's test.
#[test]
fn assert_crds_writes_file_when_update_variable_is_set() {
    let crd = build_crd_with_spec(json!({"type": "object"}));
    if std::env::var_os("IS_CHILD_PROCESS").is_some() {
        return assert_crds("deploy/crds.yaml", [crd]);
    }
    let package = tempfile::tempdir().unwrap();
    let run = |variable| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command
            .args(["assert_crds_writes_file_when_update_variable_is_set", "--nocapture"])
            .current_dir(&package);
        command.env("IS_CHILD_PROCESS", "1").env("UPDATE_CRDS", variable).output().unwrap()
    };
    let failure = run("");
    let message = String::from_utf8(failure.stderr).unwrap();
    assert!(!failure.status.success() && message.contains("is missing"), "{message}");
    assert!(message.contains("committing.rs"), "the panic is not at the caller's line: {message}");
    assert!(run("1").status.success() && run("").status.success());
    assert_eq!(
        from_yaml(std::fs::read(package.path().join("deploy/crds.yaml")).unwrap()).unwrap(),
        [crd]
    );
}
