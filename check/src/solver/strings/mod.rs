//! Generates strings for patterns and formats.

mod automaton;
mod formats;
mod samples;

pub(crate) use automaton::{AutomatonCache, SearchResult};
pub(crate) use formats::{DOMAIN_NAME_PATTERN, FormatPatterns, find_name_syntax};
pub(crate) use samples::generate_samples;

use crate::go::pattern;
use regex_syntax::ParserBuilder;
use regex_syntax::hir::Hir;

/// The characters that produce the most readable examples, in order of preference.
const PREFERRED_CHARACTERS: &str =
    "abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ-._/:@+=,;!#$%&()*<>?[]^{|}~ ";

fn parse_pattern(source: &str) -> Option<Hir> {
    ParserBuilder::new()
        .nest_limit(5000)
        .build()
        .parse(&pattern::translate_pattern(source).ok()?)
        .ok()
}
