//! A compiled Go pattern.

use super::alphabet::Alphabet;
use super::{PatternError, translate_pattern};
use crate::input::stack::{RecursionDepth, ensure_stack};
use regex_automata::meta;
use std::borrow::Cow;

pub(super) const MAX_COMPILED_BYTES: usize = 128 << 20;
/// The parser's maximum nesting depth. It exceeds Go's limit, because translation adds groups.
const MAX_NESTING: u32 = 5000;

/// A compiled pattern, which threads can share.
pub(crate) struct Regex {
    engine: meta::Regex,
    /// If set, `engine` matches the text that this alphabet maps.
    alphabet: Option<Alphabet>,
}

impl Regex {
    pub(super) fn compile_pattern(pattern: &str) -> Result<Self, PatternError> {
        let translated = translate_pattern(pattern)?;
        let group_count = translated.matches('(').count().min(MAX_NESTING as usize);
        let compiled = ensure_stack(RecursionDepth::Pattern(group_count), || {
            let mut parser = regex_syntax::ParserBuilder::new().nest_limit(MAX_NESTING).build();
            let tree = parser.parse(&translated).ok()?;
            let (alphabet, compressed) = Alphabet::compress_pattern(&tree).unzip();
            // Most patterns run on a few short strings, for which these two engines take longer to
            // build than they save.
            let config = meta::Config::new().dfa(false).onepass(false);
            let mut builder = meta::Builder::new();
            builder.configure(config.nfa_size_limit(Some(MAX_COMPILED_BYTES)));
            let engine = builder.build_from_hir(compressed.as_ref().unwrap_or(&tree)).ok()?;
            Some(Regex { engine, alphabet })
        });
        compiled.ok_or(PatternError::CompiledTooLarge { limit: MAX_COMPILED_BYTES })
    }

    /// Returns the heap size of the compiled pattern in bytes.
    pub(super) fn measure_size(&self) -> usize {
        self.engine.memory_usage() + self.alphabet.as_ref().map_or(0, Alphabet::measure_size)
    }

    fn map_text<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.alphabet.as_ref().map_or(text.into(), |alphabet| alphabet.map_text(text))
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.engine.is_match(&*self.map_text(text))
    }

    /// Returns the first `limit` non-overlapping matches in `text`.
    pub fn find_matches<'t>(&self, text: &'t str, limit: usize) -> Vec<&'t str> {
        let mapped = self.map_text(text);
        // Both texts have the same number of characters, so their boundaries correspond.
        let list_boundaries =
            |text| str::char_indices(text).map(|(offset, _)| offset).chain([text.len()]);
        let mut boundaries = list_boundaries(&mapped).zip(list_boundaries(text)).peekable();
        let mut convert_offset = |offset| {
            while boundaries.next_if(|(mapped, _)| *mapped < offset).is_some() {}
            boundaries.peek().map_or(text.len(), |(_, original)| *original)
        };
        let matches = self.engine.find_iter(&*mapped).take(limit);
        matches
            .map(|found| &text[convert_offset(found.start())..convert_offset(found.end())])
            .collect()
    }
}
