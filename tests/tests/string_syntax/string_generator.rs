//! Generates strings that match a regex, and single-character mutants of a string.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use regex::Regex;
use regex_syntax::hir::{Hir, HirKind, Repetition};

/// Separators, units and digits, and non-ASCII characters that Unicode classifies as a digit or
/// case-folds to `s` or `k`.
const ALPHABET: &str = "0123456789afgsxHMPSTZtz.,:+-*/%= \n٣ſ\u{212a}";
/// The maximum length in bytes of a string to mutate, which limits the number of mutants.
const MAX_MUTATED_LENGTH: usize = 70;

/// Generates `attempt_count` strings and returns those that match `regex`.
pub fn generate_matches(regex: &Regex, attempt_count: usize) -> Vec<String> {
    let tree = remove_assertions(&regex_syntax::parse(regex.as_str()).unwrap());
    let generator = rand_regex::Regex::with_hir(tree, 3).unwrap();
    let texts = StdRng::seed_from_u64(0).sample_iter::<String, _>(&generator);
    texts.take(attempt_count).filter(|text| regex.is_match(text)).collect()
}

/// Removes `^`, `$` and `\b` from `tree`, because `rand_regex` does not support assertions.
fn remove_assertions(tree: &Hir) -> Hir {
    match tree.kind() {
        HirKind::Look(_) => Hir::empty(),
        HirKind::Capture(group) => remove_assertions(&group.sub),
        HirKind::Repetition(repetition) => Hir::repetition(Repetition {
            sub: Box::new(remove_assertions(&repetition.sub)),
            ..*repetition
        }),
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(remove_assertions).collect()),
        HirKind::Alternation(parts) => {
            Hir::alternation(parts.iter().map(remove_assertions).collect())
        }
        _ => tree.clone(),
    }
}

/// Returns every string that differs from `text` by one inserted, replaced or deleted character.
pub fn generate_mutants(text: &str) -> Vec<String> {
    let mut mutants = Vec::new();
    if text.len() > MAX_MUTATED_LENGTH {
        return mutants;
    }
    for position in (0..=text.len()).filter(|&position| text.is_char_boundary(position)) {
        let (before, rest) = text.split_at(position);
        let after = &rest[rest.chars().next().map_or(0, char::len_utf8)..];
        mutants.push([before, after].concat());
        for character in ALPHABET.chars() {
            mutants.extend([
                format!("{before}{character}{rest}"),
                format!("{before}{character}{after}"),
            ]);
        }
    }
    mutants
}
