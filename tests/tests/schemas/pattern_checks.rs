//! Tests that the compile-time check of a `pattern` agrees with the checker.

use serde_json::json;
use structural_schema_check::Release;
use structural_schema_tests::cluster::build_crd_with_spec;
use structural_schema_tests::rng::SeededRng;
use structural_schema_types::pattern_syntax::find_pattern_error;

const PATTERN_COUNT: usize = 4000;
const FRAGMENTS: &str = r"a é - ^ $ . | ( ( ) ) [ [ ] ] [^ { } * + ? {2} {1,} {01} {1001} : \ \\ \d \1 \12 \0 \b \Z
    \pL \p{Greek} \x41 \x{41} \Q \E \] \- [:alpha:] :] (?: (?i) (?x) (?s: (?= (?<! (?P<n> (?<m> (?>";

#[test]
fn find_pattern_error_passes_every_pattern_that_checker_accepts() {
    let (mut rng, fragments) =
        (SeededRng::from_env(), Vec::from_iter(FRAGMENTS.split_whitespace()));
    let (mut invalid_count, mut detected_count) = (0, 0);
    for _ in 0..PATTERN_COUNT {
        let pattern: String =
            (0..=rng.next_index(6)).map(|_| rng.choose_item(&fragments)).collect();
        let crd = build_crd_with_spec(&json!({"type": "string", "pattern": pattern}));
        let (is_valid, error) = (Release::NEWEST.crd(&crd).is_ok(), find_pattern_error(&pattern));
        assert!(!is_valid || error.is_none(), "{pattern}: {error:?}");
        invalid_count += usize::from(!is_valid);
        detected_count += usize::from(error.is_some());
    }
    assert!(invalid_count < PATTERN_COUNT * 9 / 10, "too few valid patterns: {invalid_count}");
    assert!(detected_count > invalid_count * 95 / 100, "{detected_count} of {invalid_count}");
}
