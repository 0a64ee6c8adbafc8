//! Finds pairs of an old and a new value on which a transition rule has a given outcome.

use super::Solver;
use super::mutations::collect_read_fields;
use crate::solver::formula::Formula;
use crate::solver::schema_node::SchemaNode;
use crate::solver::single_rule::{RuleOutcome, SingleRule};
use serde_json::Value;

const MAX_MUTATIONS_PER_SEED: usize = 24;
const MAX_PAIRS: usize = 32;

impl<'s> Solver<'s> {
    /// Returns pairs `[old, new]` of values of `node` that satisfy `restriction`, and on which
    /// `rule` has `outcome`.
    ///
    /// Every other rule of `node` passes on them.
    pub fn find_updates(
        &self,
        node: SchemaNode<'s>,
        restriction: Formula,
        rule: SingleRule<'s>,
        outcome: RuleOutcome,
    ) -> Vec<[Value; 2]> {
        let (seeds, mutated) = self.generate_candidates(node, restriction, rule);
        self.arena.budget.start_query();
        let run =
            |rule: &SingleRule, [old, new]: &[&Value; 2]| self.arena.run_rule(rule, new, Some(old));
        let other_rules: Vec<_> =
            node.iter_rules().filter(|other| other.is_transition() && *other != rule).collect();
        // The pairs of the simplest values come first.
        let values: Vec<_> = seeds.iter().chain(&mutated).collect();
        let pairs = (0..values.len()).flat_map(|earlier| {
            (earlier..values.len()).flat_map(move |later| [[earlier, later], [later, earlier]])
        });
        let pairs = pairs
            .map(|pair| pair.map(|index| values[index]))
            .take_while(|_| !self.arena.budget.is_exhausted());
        let matching_pairs = pairs.filter(|pair| {
            run(&rule, pair) == outcome
                && other_rules.iter().all(|other| run(other, pair) == RuleOutcome::Passed)
        });
        matching_pairs.take(MAX_PAIRS).map(|pair| pair.map(Value::clone)).collect()
    }

    /// Returns seed values on which `rule` may fail as the new or the old value, and their
    /// mutations in the fields that it reads.
    fn generate_candidates(
        &self,
        node: SchemaNode<'s>,
        restriction: Formula,
        rule: SingleRule<'s>,
    ) -> (Vec<Value>, Vec<Value>) {
        let (arena, terms) = (&self.arena, [rule.build_term()]);
        arena.budget.start_query();
        let all_set = arena.build_conjunction(
            collect_read_fields(node, &terms)
                .iter()
                .map(|(path, _)| arena.build_exists_at(path, arena.build_is_set())),
        );
        let [as_new, as_old] = [&terms[0], &terms[0].swap_old_and_new()]
            .map(|term| arena.translate_condition(term, arena.build_has_old_value()).when_false);
        let seed_goals = [
            arena.build_conjunction([as_new, as_old]),
            as_new,
            as_old,
            Formula::TRUE,
            arena.build_conjunction([as_new, all_set]),
            all_set,
        ];
        let (mut seeds, mut mutated) = (Vec::new(), Vec::new());
        for seed_goal in seed_goals.map(|seed_goal| {
            arena.build_conjunction([arena.build_is_set(), restriction, seed_goal])
        }) {
            let Some(seed) =
                self.run_query(node, seed_goal).ok().filter(|seed| !seeds.contains(seed))
            else {
                continue;
            };
            let mutations = self.generate_mutations(node, &terms, &seed);
            seeds.push(seed);
            let limit = mutated.len() + MAX_MUTATIONS_PER_SEED;
            for mutation in mutations {
                let value =
                    self.find_present_value(node, arena.build_conjunction([seed_goal, mutation]));
                mutated.extend(
                    value.ok().filter(|value| !mutated.contains(value) && !seeds.contains(value)),
                );
                if mutated.len() >= limit {
                    break;
                }
            }
        }
        (seeds, mutated)
    }
}
