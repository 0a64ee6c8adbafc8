//! Regular expressions in Go's syntax, executed by the `regex` crate's engine.

mod alphabet;
mod cache;
mod class;
mod error;
mod regex;
mod translate;
mod unicode;

use crate::release::FeatureSet;
pub(crate) use cache::{PatternCache, compile_regex};
pub(crate) use error::PatternError;
pub(crate) use translate::translate_pattern;

/// Checks that at least one Go version accepts `pattern`, without compiling it.
pub(crate) fn validate_syntax(pattern: &str) -> Result<(), PatternError> {
    translate_pattern(pattern).map(drop)
}

/// Checks that the release of `features` accepts `pattern`. An error that every release reports
/// takes precedence.
pub(crate) fn validate_for_release(
    pattern: &str,
    features: FeatureSet,
) -> Result<(), PatternError> {
    translate::translate_for_release(pattern, Some(features))
        .map(drop)
        .map_err(|error| validate_syntax(pattern).err().unwrap_or(error))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compile_regex_matches_like_go() {
        for (pattern, matching, other) in [
            (r"^\w\s\d$", "a 1", "é 1"),
            (r"^\Qa.b\E+$", "a.bb", "axb"),
            (r"^[a&&b]$", "&", "c"),
            (r"^[[a]]$", "a]", "a"),
            (r"^[]a]$", "]", "b"),
            (r"^[^\D]$", "1", "a"),
            (r"^[\w-.]$", "-", ","),
            (r"^a{,3}$", "a{,3}", "aa"),
            (r"^\101\x{42}\x43\<$", "ABC<", "abc<"),
            (r"^a(?i)b|^c$", "C", "Ab"),
            (r"^(?i:a)b$", "Ab", "AB"),
            (r"^a(?i)*$", "aa", "A"),
            (r"a\b", "aé", "ab"),
            (r"^\p{^Greek}\PL$", "a1", "α1"),
            (r"^[\x{D000}-\x{D900}]$", "\u{D001}", "a"),
        ] {
            let regex = compile_regex(pattern).unwrap();
            assert!(regex.is_match(matching) && !regex.is_match(other), "{pattern}");
        }
    }

    #[test]
    fn compile_regex_shares_one_small_automaton_between_threads() {
        let pattern = r"^[\p{L}\p{Z}\p{N}_.:/=+\-@]{1,256}$";
        let regex = compile_regex(pattern).unwrap();
        let other = std::thread::spawn(|| compile_regex(pattern)).join().unwrap().unwrap();
        assert!(std::sync::Arc::ptr_eq(&regex, &other));
        assert!(regex.measure_size() < 200_000, "{} bytes", regex.measure_size());
        assert!(regex.is_match(&"字".repeat(256)));
        assert!(!regex.is_match(&"字".repeat(257)) && !regex.is_match("字€"));
    }

    #[test]
    fn compress_pattern_preserves_matches() {
        use rand::prelude::*;
        let atoms =
            r"\pL \PL \p{Lu} \p{Greek} [\pN\pZ-] [^\pLé] é αβ . \b (?i:k) (?i:σ) a (a|é|) $";
        let atoms: Vec<_> = atoms.split(' ').collect();
        let characters: Vec<_> =
            "aK1 -\n\u{7f}\u{80}\u{81}éÉαβςΣ字٣\u{212a}\u{d7ff}\u{e000}😀\u{10ffff}"
                .chars()
                .collect();
        let mut rng = StdRng::seed_from_u64(1);
        for _ in 0..100 {
            let mut pattern = String::new();
            for _ in 0..rng.random_range(1..4) {
                pattern += atoms.choose(&mut rng).unwrap();
                pattern += ["", "", "*", "+?", "{1,2}", "|"].choose(&mut rng).unwrap();
            }
            let compressed = compile_regex(&pattern).unwrap();
            let original = regex_automata::meta::Regex::new(&translate_pattern(&pattern).unwrap());
            let original = original.unwrap();
            for _ in 0..20 {
                let text: String = (0..6).map(|_| characters.choose(&mut rng).unwrap()).collect();
                let expected: Vec<_> =
                    original.find_iter(&text).map(|it| &text[it.range()]).collect();
                assert_eq!(
                    compressed.find_matches(&text, usize::MAX),
                    expected,
                    "{pattern} {text:?}"
                );
                assert_eq!(
                    compressed.is_match(&text),
                    original.is_match(&text),
                    "{pattern} {text:?}"
                );
            }
        }
    }

    #[test]
    fn compile_with_size_reports_size_once_per_cache() {
        let (first_cache, second_cache) = (PatternCache::default(), PatternCache::default());
        let get_size = |cache: &PatternCache| cache.compile_with_size("^a+$").1;
        let size = get_size(&first_cache);
        assert!(size > 0);
        assert_eq!([&first_cache, &second_cache, &second_cache].map(get_size), [0, size, 0]);
    }

    #[test]
    fn validate_syntax_accepts_long_patterns_in_linear_time() {
        assert_eq!(validate_syntax(&"[[:a]".repeat(200_000)), Ok(()));
        assert!(validate_syntax(&format!("a{}", "(?i)*".repeat(200_000))).is_err());
    }

    #[test]
    fn validate_syntax_rejects_patterns_invalid_in_go() {
        for pattern in [
            "a**",
            "*",
            "(?i",
            "(?-)",
            r"\1",
            r"\C",
            "[b-a]",
            "[[:word_:]]",
            "a{2,1}",
            r"\p{Grek}",
            "a)",
        ] {
            assert!(validate_syntax(pattern).is_err(), "{pattern}");
        }
    }
}
