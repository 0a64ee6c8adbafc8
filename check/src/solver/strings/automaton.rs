//! Finds a string that matches some patterns and not others, or proves that none exists.

use super::{PREFERRED_CHARACTERS, parse_pattern};
use crate::solver::budget::StepBudget;
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::{Input, MatchKind};
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::RangeInclusive;

const MAX_AUTOMATON_BYTES: usize = 8 << 20;

/// A set of characters, as sorted ranges.
type CharacterSet = Vec<(char, char)>;

struct Automaton {
    dfa: DFA,
    cache: Cache,
}

struct ParsedPattern {
    hir: Hir,
    classes: BTreeSet<CharacterSet>,
}

/// The parsed patterns and the automata used so far. An entry is `None` if its pattern is invalid
/// or too large.
#[derive(Default)]
pub(crate) struct AutomatonCache {
    patterns: HashMap<String, Option<ParsedPattern>>,
    /// The automaton for each pattern and each set of non-ASCII characters that it can read.
    automata: HashMap<(String, Vec<char>), Option<Automaton>>,
}

pub(crate) enum SearchResult {
    Found(String),
    Unsatisfiable,
    Aborted,
}

impl AutomatonCache {
    /// Finds the shortest string within `lengths` that matches each of `patterns` marked `true`,
    /// and none of the others.
    pub fn find_string(
        &mut self,
        patterns: &[(&str, bool)],
        lengths: RangeInclusive<usize>,
        budget: &StepBudget,
    ) -> SearchResult {
        let must_match: BTreeMap<_, _> = patterns.iter().copied().collect();
        if patterns.iter().any(|(pattern, matches)| must_match[pattern] != *matches) {
            return SearchResult::Unsatisfiable;
        }
        self.search_product(&must_match, lengths, budget).unwrap_or(SearchResult::Aborted)
    }

    fn search_product(
        &mut self,
        must_match: &BTreeMap<&str, bool>,
        lengths: RangeInclusive<usize>,
        budget: &StepBudget,
    ) -> Option<SearchResult> {
        for pattern in must_match.keys() {
            self.patterns.entry(pattern.to_string()).or_insert_with(|| ParsedPattern::new(pattern));
        }
        let parsed = must_match.keys().map(|pattern| self.patterns[*pattern].as_ref());
        let parsed: Vec<_> = parsed.collect::<Option<_>>()?;
        let alphabet =
            build_alphabet(&parsed.iter().flat_map(|pattern| &pattern.classes).collect(), budget)?;
        let non_ascii: Vec<_> = alphabet.iter().copied().filter(|c| !c.is_ascii()).collect();
        let mut entries = Vec::new();
        for (pattern, ParsedPattern { hir, .. }) in must_match.keys().zip(parsed) {
            let key = (pattern.to_string(), non_ascii.clone());
            let automaton = self.automata.remove(&key);
            entries
                .push((key, automaton.unwrap_or_else(|| Automaton::new(hir, &non_ascii, budget))));
        }
        let components = entries
            .iter_mut()
            .zip(must_match.values())
            .map(|((_, automaton), matches)| Some((automaton.as_mut()?, *matches)));
        let result = components.collect::<Option<_>>().and_then(|components| {
            ProductAutomaton::new(components, alphabet, budget)?.find_shortest_string(lengths)
        });
        self.automata.extend(entries);
        result
    }
}

impl ParsedPattern {
    fn new(pattern: &str) -> Option<Self> {
        let hir = parse_pattern(pattern)?;
        // Anchors and word boundaries distinguish these characters from all others.
        let mut classes = BTreeSet::from([
            vec![('\n', '\n')],
            vec![('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')],
        ]);
        collect_classes(&hir, &mut classes);
        Some(ParsedPattern { hir, classes })
    }
}

impl Automaton {
    /// Compiles `hir` for strings of ASCII and `non_ascii` characters. A whole class such as
    /// `\pL` would take kilobytes for each repetition.
    fn new(hir: &Hir, non_ascii: &[char], budget: &StepBudget) -> Option<Self> {
        let ranges = non_ascii.iter().map(|c| (*c, *c)).chain([('\0', '\x7f')]);
        let readable =
            ClassUnicode::new(ranges.map(|(start, end)| ClassUnicodeRange::new(start, end)));
        let hir = restrict_classes(hir, &readable);
        let limits = thompson::Config::new()
            .which_captures(WhichCaptures::None)
            .nfa_size_limit(Some(MAX_AUTOMATON_BYTES));
        let nfa = thompson::Compiler::new().configure(limits).build_from_hir(&hir);
        budget
            .consume_steps(nfa.as_ref().map_or(MAX_AUTOMATON_BYTES, |nfa| nfa.memory_usage()) / 16);
        // Clearing a full cache would invalidate the state ids, so it is configured as an error.
        let config = DFA::config()
            .match_kind(MatchKind::All)
            .cache_capacity(MAX_AUTOMATON_BYTES)
            .minimum_cache_clear_count(Some(0));
        let dfa = DFA::builder().configure(config).build_from_nfa(nfa.ok()?).ok()?;
        Some(Automaton { cache: dfa.create_cache(), dfa })
    }
}

/// Returns `hir` with each class intersected with `readable`.
fn restrict_classes(hir: &Hir, readable: &ClassUnicode) -> Hir {
    let restrict = |sub| restrict_classes(sub, readable);
    match hir.kind() {
        HirKind::Class(Class::Unicode(class)) => {
            let mut class = class.clone();
            class.intersect(readable);
            Hir::class(Class::Unicode(class))
        }
        HirKind::Repetition(repetition) => {
            Hir::repetition(repetition.with(restrict(&repetition.sub)))
        }
        HirKind::Capture(group) => restrict(&group.sub),
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(restrict).collect()),
        HirKind::Alternation(parts) => Hir::alternation(parts.iter().map(restrict).collect()),
        _ => hir.clone(),
    }
}

fn collect_classes(hir: &Hir, classes: &mut BTreeSet<CharacterSet>) {
    match hir.kind() {
        HirKind::Literal(literal) => {
            classes.extend(String::from_utf8_lossy(&literal.0).chars().map(|c| vec![(c, c)]))
        }
        HirKind::Class(Class::Unicode(class)) => {
            _ = classes.insert(class.iter().map(|range| (range.start(), range.end())).collect())
        }
        HirKind::Class(Class::Bytes(class)) => {
            classes.insert(
                class.iter().map(|range| (range.start().into(), range.end().into())).collect(),
            );
        }
        other => other.subs().iter().for_each(|sub| collect_classes(sub, classes)),
    }
}

/// Returns one representative character for each equivalence class that `classes` induce.
fn build_alphabet(classes: &BTreeSet<&CharacterSet>, budget: &StepBudget) -> Option<Vec<char>> {
    let boundaries = classes
        .iter()
        .copied()
        .flatten()
        .flat_map(|(start, end)| [Some(*start), (*end..=char::MAX).nth(1)]);
    let boundaries: BTreeSet<char> = boundaries.flatten().collect();
    budget
        .consume_steps((PREFERRED_CHARACTERS.len() + boundaries.len()) * classes.len() / 8)
        .then_some(())?;
    let contains = |class: &CharacterSet, c: char| {
        class.get(class.partition_point(|(_, end)| *end < c)).is_some_and(|(start, _)| *start <= c)
    };
    let mut seen = HashSet::new();
    let candidates = PREFERRED_CHARACTERS.chars().chain(['é']).chain(boundaries).chain(['\0']);
    Some(
        candidates
            .filter(|c| {
                seen.insert(classes.iter().map(|class| contains(class, *c)).collect::<Vec<_>>())
            })
            .collect(),
    )
}

/// The state of each automaton, or `None` for one that has already matched.
type StateTuple = Vec<Option<LazyStateID>>;

/// The product of several automata. Its states are numbered in breadth-first order.
struct ProductAutomaton<'a> {
    components: Vec<(&'a mut Automaton, bool)>,
    alphabet: Vec<char>,
    budget: &'a StepBudget,
    states: Vec<StateTuple>,
    state_ids: HashMap<StateTuple, usize>,
    /// For each expanded state, its successor states, each with a character that leads to it.
    successors: Vec<Vec<(usize, char)>>,
    is_accepting: Vec<bool>,
}

impl<'a> ProductAutomaton<'a> {
    fn new(
        mut components: Vec<(&'a mut Automaton, bool)>,
        alphabet: Vec<char>,
        budget: &'a StepBudget,
    ) -> Option<Self> {
        let starts = components.iter_mut().map(|(automaton, _)| {
            automaton.dfa.start_state_forward(&mut automaton.cache, &Input::new("")).ok().map(Some)
        });
        let start: StateTuple = starts.collect::<Option<_>>()?;
        let state_ids = HashMap::from([(start.clone(), 0)]);
        Some(ProductAutomaton {
            components,
            alphabet,
            budget,
            states: vec![start],
            state_ids,
            successors: Vec::new(),
            is_accepting: Vec::new(),
        })
    }

    fn find_shortest_string(mut self, lengths: RangeInclusive<usize>) -> Option<SearchResult> {
        // For each state: its distance from the start, its predecessor, and the character of that
        // transition.
        let mut origins = vec![(0, 0, '\0')];
        while let Some(&(length, ..)) =
            origins.get(self.successors.len()).filter(|origin| origin.0 <= *lengths.end())
        {
            let state = self.successors.len();
            self.expand_next_state()?;
            if self.is_accepting[state] && length < *lengths.start() {
                return self.find_string_with_min_length(lengths);
            }
            if self.is_accepting[state] {
                let backtrace =
                    std::iter::successors(Some(origins[state]), |origin| Some(origins[origin.1]));
                let reversed: Vec<char> = backtrace.take(length).map(|origin| origin.2).collect();
                return Some(SearchResult::Found(reversed.into_iter().rev().collect()));
            }
            for &(next, character) in &self.successors[state] {
                if next == origins.len() {
                    origins.push((length + 1, state, character));
                }
            }
        }
        Some(SearchResult::Unsatisfiable)
    }

    /// Finds a string whose length is in `lengths`, by computing the set of reachable states at
    /// each length. Those sets are eventually periodic, so a large minimum length is cheap.
    fn find_string_with_min_length(
        mut self,
        lengths: RangeInclusive<usize>,
    ) -> Option<SearchResult> {
        let (mut layers, mut seen) = (vec![vec![0]], HashMap::new());
        let mut cycle_start = None;
        let layer_of = |length: usize, count: usize, cycle_start: Option<usize>| match cycle_start {
            Some(start) if length >= count => start + (length - start) % (count - start),
            _ => length,
        };
        let (length, mut state) = loop {
            let last = &layers[layers.len() - 1];
            while last.last().is_some_and(|state| *state >= self.successors.len()) {
                self.expand_next_state()?;
            }
            let next: BTreeSet<usize> =
                last.iter().flat_map(|state| &self.successors[*state]).map(|step| step.0).collect();
            self.budget.consume_steps(1 + next.len()).then_some(())?;
            seen.insert(last.clone(), layers.len() - 1);
            let next: Vec<usize> = next.into_iter().collect();
            cycle_start = seen.get(&next).copied().or(cycle_start);
            let max_length = if cycle_start.is_some() {
                lengths.start().saturating_add(layers.len())
            } else {
                layers.len() - 1
            };
            let first = if cycle_start.is_some() {
                *lengths.start()
            } else {
                max_length.max(*lengths.start())
            };
            let solution = (first..=max_length.min(*lengths.end())).find_map(|length| {
                let layer = &layers[layer_of(length, layers.len(), cycle_start)];
                Some((length, *layer.iter().find(|state| self.is_accepting[**state])?))
            });
            match solution {
                Some(solution) => break solution,
                None if cycle_start.is_some() || max_length >= *lengths.end() => {
                    return Some(SearchResult::Unsatisfiable);
                }
                None => layers.push(next),
            }
        };
        self.budget.consume_steps(length / 4).then_some(())?;
        let mut reversed = Vec::with_capacity(length);
        for before in (0..length).rev() {
            let mut sources = layers[layer_of(before, layers.len(), cycle_start)].iter();
            let step = |source: &usize| {
                self.successors[*source]
                    .iter()
                    .find(|step| step.0 == state)
                    .map(|step| (*source, step.1))
            };
            let (source, character) = sources.find_map(step)?;
            reversed.push(character);
            state = source;
        }
        Some(SearchResult::Found(reversed.into_iter().rev().collect()))
    }

    /// Computes the successors of the first unexpanded state.
    fn expand_next_state(&mut self) -> Option<()> {
        self.budget.consume_steps(self.alphabet.len() * self.components.len()).then_some(())?;
        let states = self.states[self.successors.len()].clone();
        let mut is_accepting = true;
        for ((automaton, must_match), state) in self.components.iter_mut().zip(&states) {
            let matches = match state {
                Some(state) => {
                    automaton.dfa.next_eoi_state(&mut automaton.cache, *state).ok()?.is_match()
                }
                None => true,
            };
            is_accepting &= matches == *must_match;
        }
        let mut successors: Vec<(usize, char)> = Vec::new();
        for index in 0..self.alphabet.len() {
            let character = self.alphabet[index];
            let Some(next) = self.compute_transition(&states, character)? else { continue };
            let state_id = *self.state_ids.entry(next).or_insert_with_key(|next| {
                self.states.push(next.clone());
                self.states.len() - 1
            });
            if successors.iter().all(|step| step.0 != state_id) {
                successors.push((state_id, character));
            }
        }
        self.successors.push(successors);
        self.is_accepting.push(is_accepting);
        Some(())
    }

    /// Returns the states after `character`, or `Some(None)` if no accepting state is reachable
    /// from them.
    fn compute_transition(
        &mut self,
        states: &StateTuple,
        character: char,
    ) -> Option<Option<StateTuple>> {
        let mut next = states.clone();
        for ((automaton, must_match), state) in self.components.iter_mut().zip(&mut next) {
            for byte in character.encode_utf8(&mut [0; 4]).bytes() {
                let Some(current) = *state else { break };
                *state = Some(automaton.dfa.next_state(&mut automaton.cache, current, byte).ok()?)
                    .filter(|next| !next.is_match());
            }
            if state.map_or(!*must_match, |state| *must_match && state.is_dead()) {
                return Some(None);
            }
        }
        Some(Some(next))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find_string_or_panic(
        patterns: &[(&str, bool)],
        lengths: RangeInclusive<usize>,
    ) -> Option<String> {
        match AutomatonCache::default().find_string(patterns, lengths, &StepBudget::default()) {
            SearchResult::Found(text) => Some(text),
            SearchResult::Unsatisfiable => None,
            SearchResult::Aborted => panic!("the search aborted on {patterns:?}"),
        }
    }

    #[test]
    fn find_string_returns_shortest_difference_or_proves_inclusion() {
        assert_eq!(
            find_string_or_panic(&[("^[a-z_]+$", true), ("^[a-z]+$", false)], 0..=9).as_deref(),
            Some("_")
        );
        assert_eq!(
            find_string_or_panic(&[("^[0-9]+$", true), (r"^\d{1,}$", false)], 0..=usize::MAX),
            None
        );
        assert_eq!(
            find_string_or_panic(&[("[0-9]s", true), ("^[0-9]s$", false)], 0..=9).as_deref(),
            Some("a1s")
        );
        assert_eq!(
            find_string_or_panic(&[(r"^\pL$", true), ("^[[:alpha:]]$", false)], 0..=9).as_deref(),
            Some("é")
        );
        assert_eq!(
            find_string_or_panic(&[(r"a\b", true), ("a$", false), ("a[^[:word:]]", false)], 0..=9),
            None
        );
    }

    #[test]
    fn find_string_applies_length_bounds_in_characters() {
        assert_eq!(find_string_or_panic(&[("^(ab)+$", true)], 3..=4).as_deref(), Some("abab"));
        assert_eq!(find_string_or_panic(&[("^(ab)+$", true)], 100_001..=100_001), None);
        assert_eq!(
            find_string_or_panic(&[("^x(ab)+$", true)], 100_000..=usize::MAX)
                .map(|text| text.len()),
            Some(100_001)
        );
        assert_eq!(find_string_or_panic(&[("^é{1,3}$", true)], 4..=usize::MAX), None);
        assert_eq!(find_string_or_panic(&[("^a{3}$", true)], 0..=2), None);
    }
}
