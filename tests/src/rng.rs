//! A deterministic random number generator, seeded with `CHECK_SEED`.

use crate::environment::read_env_number;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

pub struct SeededRng(StdRng);

impl SeededRng {
    pub fn from_env() -> Self {
        SeededRng(StdRng::seed_from_u64(read_env_number("CHECK_SEED", 1)))
    }

    pub fn next_index(&mut self, upper_bound: usize) -> usize {
        self.0.random_range(0..upper_bound)
    }

    pub fn next_bool_percent(&mut self, true_percent: usize) -> bool {
        self.next_index(100) < true_percent
    }

    pub fn choose_item<T: Clone>(&mut self, choices: &[T]) -> T {
        choices.choose(&mut self.0).unwrap().clone()
    }

    /// Returns a random element of the JSON array `choices`.
    pub fn choose_json(&mut self, choices: &Value) -> Value {
        self.choose_item(choices.as_array().unwrap())
    }

    /// Returns `text` with at most one character deleted, and at most one from `alphabet` inserted
    /// at the same index.
    pub fn mutate_string(&mut self, text: &str, alphabet: &str) -> String {
        let mut chars: Vec<char> = text.chars().collect();
        let start = self.next_index(chars.len() + 1);
        let end = (start + self.next_index(2)).min(chars.len());
        let inserted = self
            .next_bool_percent(70)
            .then(|| self.choose_item(&alphabet.chars().collect::<Vec<_>>()));
        chars.splice(start..end, inserted);
        chars.into_iter().collect()
    }
}
