//! Tests defaults that are read from environment variables.

use crate::defaults::collect_defaults;
use serde_json::json;
use std::process::Command;
use structural_schema::StructuralSchema;

const IMAGE: &str =
    "example.com/app@sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08";
const VARIABLES: [(&str, &str); 7] = [
    ("LICENSE_KEY", "correct-horse"),
    ("DATABASE_URL", "postgres://app:battery-staple@db"),
    ("FILE_CONTENT", "Zk3mQ9vX2bLr7TnW5yHs8JdC"),
    ("POSTGRES_PASSWORD", "postgres"),
    ("KEYCLOAK_REALM", "employees"),
    ("REGION", "eu-central-1"),
    ("IMAGE", IMAGE),
];

#[derive(StructuralSchema)]
struct Spec {
    #[serde(default = "read_variable::<0>")]
    license: String,
    #[serde(default = "read_variable::<1>")]
    database: String,
    #[serde(default = "read_variable::<2>")]
    upstream: String,
    #[serde(default = "read_variable::<3>")]
    user: String,
    #[serde(default = "read_variable::<4>")]
    realm: String,
    #[serde(default = "read_variable::<5>")]
    region: String,
    #[serde(default = "read_variable::<6>")]
    image: String,
    #[serde(default = "read_unset_variable")]
    zone: String,
    #[serde(default)]
    note: String,
}

fn read_variable<const INDEX: usize>() -> String {
    std::env::var(VARIABLES[INDEX].0).unwrap()
}

fn read_unset_variable() -> String {
    std::env::var("UNSET_ZONE").unwrap_or_default()
}

/// Tests that the schema omits the defaults that contain a credential from `VARIABLES`. `set_var`
/// is unsafe while other threads run, so the test runs itself in a subprocess with `VARIABLES` set.
#[test]
fn schema_for_omits_credentials_and_keeps_other_defaults() {
    if VARIABLES.iter().any(|(name, value)| std::env::var(name).as_deref() != Ok(value)) {
        let mut this_test = Command::new(std::env::current_exe().unwrap());
        this_test.arg("schema_for_omits_credentials_and_keeps_other_defaults").envs(VARIABLES);
        let output = String::from_utf8(this_test.output().unwrap().stdout).unwrap();
        return assert!(output.contains(" 1 passed"), "{output}");
    }
    let expected = json!({
        "user": "postgres", "realm": "employees", "region": "eu-central-1", "image": IMAGE,
        "note": "",
    });
    assert_eq!(collect_defaults::<Spec>(), expected);
    let schema = crate::derive_schema_json::<Spec>().to_string();
    assert!(VARIABLES[..3].iter().all(|(_, secret)| !schema.contains(secret)), "{schema}");
}
