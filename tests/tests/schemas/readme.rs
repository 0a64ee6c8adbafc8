//! Tests that the README's `rust`, `yaml` and `text` code blocks match the actual output.

use kube::CustomResourceExt;
use serde_json::json;
use structural_schema::Schema;

include!("readme_example.rs");

fn extract_code_block(language: &str) -> &'static str {
    let after =
        include_str!("../../../README.md").split_once(&format!("```{language}\n")).unwrap().1;
    after.split_once("```").unwrap().0
}

#[test]
fn readme_example_derives_readme_yaml() {
    assert_eq!(extract_code_block("rust"), include_str!("readme_example.rs"));
    let root = json!(Backup::crd())["spec"]["versions"][0]["schema"]["openAPIV3Schema"].take();
    let keep = root["properties"]["spec"]["properties"]["keep"].clone();
    assert_eq!(
        serde_saphyr::from_str::<Schema>(extract_code_block("yaml")).unwrap(),
        serde_json::from_value(keep).unwrap()
    );
}

#[test]
fn readme_error_matches_compiler_output() {
    let errors = include_str!("../../../ui-tests/tests/fail/migration/invalid_marker.stderr");
    for line in extract_code_block("text").lines() {
        assert!(errors.lines().any(|error| error.starts_with(line)), "{line}");
    }
}
