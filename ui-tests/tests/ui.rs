//! After a change to a message, `TRYBUILD=overwrite cargo test -p
//! structural-schema-ui-tests` rewrites the `.stderr` files.

#[test]
fn cargo_check_reports_each_error_once_at_its_token() {
    trybuild::TestCases::new().compile_fail("tests/fail/*/*.rs");
}

/// With a `pass` case, trybuild runs `cargo build`, which evaluates the checks of a generic root.
#[test]
fn cargo_build_accepts_valid_programs_and_rejects_invalid_generic_root() {
    let cases = trybuild::TestCases::new();
    cases.pass("tests/pass/*.rs");
    cases.compile_fail("tests/fail_at_build/*.rs");
}
