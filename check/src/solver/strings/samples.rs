//! Generates strings that cover every part of a pattern.

use super::{PREFERRED_CHARACTERS, parse_pattern};
use regex_syntax::hir::{Class, ClassUnicode, Hir, HirKind};
use std::collections::HashSet;

const MAX_SAMPLES: usize = 120;
const MAX_SAMPLE_BYTES: usize = 4096;
/// The repeat count for an unbounded repetition: more digits than any integer type can represent.
const UNBOUNDED_REPEAT_COUNT: usize = 40;

/// Returns samples of `pattern`, the shortest first and the longest last. Each other sample differs
/// from the shortest in one alternative, optional part, count or range bound. Anchors are ignored,
/// so a sample may not match.
pub(crate) fn generate_samples(pattern: &str) -> Vec<String> {
    parse_pattern(pattern).map_or_default(|hir| sample_expression(&hir))
}

fn sample_expression(hir: &Hir) -> Vec<String> {
    limit_samples(match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => vec![String::new()],
        HirKind::Literal(literal) => vec![String::from_utf8_lossy(&literal.0).into()],
        HirKind::Class(Class::Unicode(class)) => sample_class(class),
        HirKind::Class(Class::Bytes(class)) => {
            class.to_unicode_class().as_ref().map_or_default(sample_class)
        }
        HirKind::Capture(group) => sample_expression(&group.sub),
        HirKind::Alternation(alternatives) => {
            let mut samples: Vec<_> = alternatives.iter().flat_map(sample_expression).collect();
            samples.sort_by_key(String::len);
            samples
        }
        HirKind::Repetition(repetition) => {
            let (inner_samples, min) =
                (sample_expression(&repetition.sub), repetition.min as usize);
            let max = repetition.max.map_or(min + UNBOUNDED_REPEAT_COUNT, |max| max as usize);
            let repeat = |text: &String, count: usize| {
                text.repeat(count.min(MAX_SAMPLE_BYTES / text.len().max(1)).max(min))
            };
            let mut samples: Vec<_> = (min == 0).then(String::new).into_iter().collect();
            samples.extend(inner_samples.iter().map(|text| repeat(text, min.max(1).min(max))));
            samples.extend(
                inner_samples
                    .first()
                    .into_iter()
                    .flat_map(|text| [repeat(text, max.min(min.max(1) + 1)), repeat(text, max)]),
            );
            samples.extend(inner_samples.last().map(|text| repeat(text, max)));
            samples
        }
        HirKind::Concat(parts) => {
            let parts: Vec<_> = parts.iter().map(sample_expression).collect();
            if parts.iter().any(Vec::is_empty) {
                return Vec::new();
            }
            let build_variation = |varied: usize, choice: usize| -> String {
                let selected = parts
                    .iter()
                    .enumerate()
                    .map(|(index, part)| &part[if index == varied { choice } else { 0 }]);
                selected.map(String::as_str).collect()
            };
            let choices = parts
                .iter()
                .enumerate()
                .flat_map(|(index, part)| (1..part.len()).map(move |choice| (index, choice)));
            let varied = subsample_items(choices.collect())
                .into_iter()
                .map(|(index, choice)| build_variation(index, choice));
            let longest = parts.iter().filter_map(|part| part.last().map(String::as_str)).collect();
            [build_variation(0, 0)].into_iter().chain(varied).chain([longest]).collect()
        }
    })
}

/// Returns a readable member of `class`, and the bounds of its first five ranges and its last
/// range.
fn sample_class(class: &ClassUnicode) -> Vec<String> {
    let ranges = class.ranges();
    let readable = PREFERRED_CHARACTERS
        .chars()
        .find(|c| ranges.iter().any(|range| (range.start()..=range.end()).contains(c)));
    let outer = ranges.iter().take(5).chain(ranges.last());
    readable
        .into_iter()
        .chain(outer.flat_map(|range| [range.start(), range.end()]))
        .map(String::from)
        .collect()
}

fn limit_samples(mut samples: Vec<String>) -> Vec<String> {
    let longest = samples
        .iter()
        .filter(|text| text.len() <= MAX_SAMPLE_BYTES)
        .max_by_key(|text| (text.len(), *text))
        .cloned();
    let mut seen = HashSet::new();
    samples.retain(|text| text.len() <= MAX_SAMPLE_BYTES && seen.insert(text.clone()));
    let mut samples = subsample_items(samples);
    if samples.len() > 1 && samples.last() != longest.as_ref() {
        samples.extend(longest);
    }
    samples
}

fn subsample_items<T>(samples: Vec<T>) -> Vec<T> {
    let stride = samples.len().div_ceil(MAX_SAMPLES).max(1);
    samples.into_iter().step_by(stride).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn generate_samples_covers_each_alternative() {
        let samples = super::generate_samples(r"^(on|off)(-[1-3]{1,3})?$");
        assert_eq!((samples[0].as_str(), samples[samples.len() - 1].as_str()), ("on", "off-333"));
        for expected in ["off", "on-1", "on-3", "on-111"] {
            assert!(
                samples.iter().any(|sample| sample == expected),
                "{expected} is not in {samples:?}"
            );
        }
    }
}
