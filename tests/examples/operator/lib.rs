//! The API and the conversion webhook of a small backup operator, and the tests that guard them.
//!
//! `cargo test --example operator` runs the tests. With `UPDATE_CRDS=1`, it writes `crds.yaml`.

pub mod api;
pub mod webhook;

#[test]
fn assert_crds_accepts_committed_file() {
    structural_schema_check::assert_crds("examples/operator/crds.yaml", api::build_crds());
}

#[test]
fn verify_conversion_accepts_backup_versions() {
    let crd = api::build_backup_crd();
    structural_schema_check::verify_conversion::<api::v1::Backup, api::v2::Backup>(&crd).unwrap();
}

#[test]
fn webhook_reports_unknown_version() {
    let object = serde_json::json!({"apiVersion": "backup.example.com/v3"});
    let review = serde_json::json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "ConversionReview",
        "request": {"uid": "7", "desiredAPIVersion": "backup.example.com/v1", "objects": [object]},
    });
    let review = webhook::convert_review(serde_json::from_value(review).unwrap());
    let response = review.response.unwrap();
    assert_eq!(response.uid, "7");
    assert!(response.result.is_failure() && response.result.message.contains("example.com/v3"));
}

#[test]
fn versions_page_snippets_match_operator_source() {
    let sources =
        [include_str!("lib.rs"), include_str!("api/mod.rs"), include_str!("api/conversion.rs")];
    let remove_whitespace = |text: &str| text.split_whitespace().collect::<String>();
    let source = remove_whitespace(&sources.concat());
    let blocks: Vec<_> = include_str!("../../../docs/versions.md").split("```rust\n").collect();
    assert!(blocks.len() > 1);
    for block in &blocks[1..] {
        let (code, _) = block.split_once("```").unwrap();
        assert!(source.contains(&remove_whitespace(code)), "the operator lacks:\n{code}");
    }
}
