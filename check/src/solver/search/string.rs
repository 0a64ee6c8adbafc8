//! Builds a string that satisfies a set of conditions.

use super::{AtomicCondition, Solver, SolverError, SolverResult, compute_size_range};
use crate::solver::formula::Predicate;
use crate::solver::strings::{FormatPatterns, SearchResult, generate_samples};
use regex_syntax::escape;
use serde_json::Value;
use std::ops::RangeInclusive;
use structural_schema_types::server::MAX_REQUEST_BYTES;

impl<'s> Solver<'s> {
    pub(super) fn build_string(&self, conditions: &[AtomicCondition<'s>]) -> SolverResult<Value> {
        let is_string_condition = |condition: &&AtomicCondition| {
            matches!(
                *condition.predicate,
                Predicate::MinSize(..)
                    | Predicate::Matches(_)
                    | Predicate::Format(_)
                    | Predicate::Enum(_)
            )
        };
        let conditions: Vec<_> = conditions.iter().filter(is_string_condition).cloned().collect();
        let key =
            self.arena.build_conjunction(conditions.iter().map(|condition| condition.formula));
        if let Some(cached) = self.string_cache.borrow().get(&key) {
            return cached.clone();
        }
        let result = self.build_string_uncached(&conditions);
        if !self.arena.budget.is_exhausted() {
            self.string_cache.borrow_mut().insert(key, result.clone());
        }
        result
    }

    fn build_string_uncached(&self, conditions: &[AtomicCondition<'s>]) -> SolverResult<Value> {
        let lengths = compute_size_range(conditions)?;
        let (mut patterns, mut formats, mut excluded) = (Vec::new(), Vec::new(), Vec::new());
        for condition in conditions {
            match &*condition.predicate {
                Predicate::Matches(pattern) => {
                    patterns.push((pattern.as_str(), condition.is_positive))
                }
                Predicate::Format(name) => formats.push((
                    name.as_str(),
                    FormatPatterns::from_name(name),
                    condition.is_positive,
                )),
                Predicate::Enum(members) => {
                    excluded.extend(members.iter().filter_map(Value::as_str).map(escape))
                }
                _ => {}
            }
        }
        let required =
            || formats.iter().filter(|(.., is_positive)| *is_positive).map(|(_, format, _)| format);
        let forbidden = || formats.iter().filter(|(.., is_positive)| !is_positive);
        // No request can contain a string longer than `MAX_REQUEST_BYTES`.
        if *lengths.start() > MAX_REQUEST_BYTES
            || required()
                .any(|format| forbidden().any(|(name, ..)| format.superset_formats.contains(name)))
        {
            return Err(SolverError::Unsatisfiable);
        }
        let format_samples =
            required().flat_map(|format| format.samples).map(|sample| Value::from(*sample));
        let letters = if patterns.is_empty() { 'a'..='z' } else { 'a'..='a' };
        let repeated_letters = letters.map(|letter| {
            Value::from(letter.to_string().repeat(1.clamp(*lengths.start(), *lengths.end())))
        });
        if let Some(value) =
            self.find_first_match(format_samples.chain(repeated_letters), conditions)
        {
            return Ok(value);
        }

        let any_excluded = format!("^(?:{})$", excluded.join("|"));
        patterns.extend((!excluded.is_empty()).then_some((any_excluded.as_str(), false)));
        // These patterns over-approximate the formats, so no solution is excluded.
        let necessary_patterns = required()
            .map(|format| (format.necessary, true))
            .chain(forbidden().map(|(_, format, _)| (format.sufficient, false)));
        let shortest = self.find_matching_string(
            patterns.iter().copied().chain(necessary_patterns).collect(),
            &lengths,
        )?;
        // These patterns under-approximate the formats, so every match is a solution.
        let sufficient_patterns = required()
            .map(|format| (format.sufficient, true))
            .chain(forbidden().map(|(_, format, _)| (format.necessary, false)));
        let sufficient_patterns: Vec<_> =
            patterns.iter().copied().chain(sufficient_patterns).collect();
        let positive = patterns.iter().filter(|(_, must_match)| *must_match);
        self.find_first_match([shortest], conditions)
            .or_else(|| {
                self.find_first_match(
                    self.find_matching_string(sufficient_patterns, &lengths),
                    conditions,
                )
            })
            .or_else(|| {
                self.find_first_match(
                    positive.flat_map(|(pattern, _)| generate_samples(pattern)).map(Value::from),
                    conditions,
                )
            })
            .ok_or(SolverError::Unknown)
    }

    /// Returns the shortest string that satisfies `patterns` and `lengths`. A non-empty string is
    /// preferred as an example.
    fn find_matching_string(
        &self,
        patterns: Vec<(&str, bool)>,
        lengths: &RangeInclusive<usize>,
    ) -> SolverResult<Value> {
        let search = |lengths| {
            self.automata.borrow_mut().find_string(&patterns, lengths, &self.arena.budget)
        };
        match search(lengths.clone()) {
            SearchResult::Found(text) if text.is_empty() && *lengths.end() > 0 => {
                match search(1..=*lengths.end()) {
                    SearchResult::Found(longer) => Ok(longer.into()),
                    _ => Ok(text.into()),
                }
            }
            SearchResult::Found(text) => Ok(text.into()),
            SearchResult::Unsatisfiable => Err(SolverError::Unsatisfiable),
            SearchResult::Aborted => Err(SolverError::Unknown),
        }
    }
}
