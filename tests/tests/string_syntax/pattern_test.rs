//! Checks a string type's schema against its parser and sample values.

use crate::string_generator;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use regex::Regex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use structural_schema::{StructuralSchema, schema_for};
use structural_schema_check::Checker;
use structural_schema_tests::cluster::{build_crd_with_spec, build_object_for_crd};

const RANDOM_VALUE_COUNT: usize = 1000;
const GENERATED_STRING_COUNT: usize = 1500;
/// The number of generated strings that are also mutated.
const MUTATED_STRING_COUNT: usize = 10;
/// The number of random values validated with the checker, which is much slower than the regex.
const CHECKED_VALUE_COUNT: usize = 60;

type Parser = fn(&str) -> serde_json::Result<()>;

pub struct PatternTest {
    pub name: &'static str,
    pub schema: Value,
    /// The pattern in the CEL rule for map keys, if it differs from the pattern in `schema`.
    key_pattern: Option<Regex>,
    /// Valid strings, including non-canonical ones, that the schema must accept.
    pub accepted: Vec<String>,
    pub rejected: Vec<String>,
    /// The serialized minimum, maximum and other boundary values of the type.
    pub boundary_values: Vec<String>,
    random_values: Vec<String>,
    /// Strings that must match the pattern if and only if `parser` accepts them.
    comparison_inputs: Vec<String>,
    /// The type's deserializer, or `None` if no pattern can match exactly what it accepts.
    parser: Option<Parser>,
}

impl PatternTest {
    pub fn new<T: StructuralSchema + Serialize + DeserializeOwned>(
        boundary_values: impl IntoIterator<Item = T>,
        generate_random: impl Fn(&mut StdRng) -> T,
    ) -> PatternTest {
        let serialize = |value: T| json!(value).as_str().unwrap().to_string();
        let mut rng = StdRng::seed_from_u64(0);
        PatternTest {
            name: std::any::type_name::<T>(),
            schema: json!(schema_for::<T>()),
            key_pattern: None,
            accepted: Vec::new(),
            rejected: Vec::new(),
            boundary_values: boundary_values.into_iter().map(serialize).collect(),
            random_values: (0..RANDOM_VALUE_COUNT)
                .map(|_| serialize(generate_random(&mut rng)))
                .collect(),
            comparison_inputs: Vec::new(),
            parser: Some(|text| serde_json::from_value::<T>(text.into()).map(drop)),
        }
    }

    pub fn expect_accepted(mut self, texts: &[&str]) -> PatternTest {
        self.accepted.extend(texts.iter().map(|text| text.to_string()));
        self
    }

    pub fn expect_rejected(mut self, texts: &[&str]) -> PatternTest {
        self.rejected.extend(texts.iter().map(|text| text.to_string()));
        self
    }

    pub fn compare_with_parser(mut self, texts: impl IntoIterator<Item = String>) -> PatternTest {
        self.comparison_inputs.extend(texts);
        self
    }

    /// Sets `key_pattern` from the map key rule of `T`, for a type whose `pattern` depends on
    /// `format`.
    pub fn with_key_pattern<T: StructuralSchema>(self) -> PatternTest {
        #[derive(StructuralSchema)]
        #[expect(dead_code, reason = "only the schemas of the types are used")]
        struct Map<K>(#[structural(max_properties = 1)] std::collections::BTreeMap<K, bool>);
        let rule = schema_for::<Map<T>>().validations.remove(0).rule;
        let pattern = rule.split('\'').nth(1).unwrap().replace(r"\\", r"\");
        PatternTest { key_pattern: Some(Regex::new(&pattern).unwrap()), ..self }
    }

    pub fn skip_parser_comparison(self) -> PatternTest {
        PatternTest { parser: None, ..self }
    }

    pub fn run_checks(&self) {
        let pattern = self.schema["pattern"]
            .as_str()
            .unwrap_or_else(|| panic!("{} has no pattern", self.name));
        // In Go, `\d` matches only ASCII digits.
        let regex = Regex::new(&pattern.replace(r"\d", "[0-9]")).unwrap();
        let crd = build_crd_with_spec(&self.schema);
        let checker = Checker::new(&crd).unwrap();
        // The `pattern` of a time type is exact only together with its `format`. `key_pattern` is
        // exact by itself.
        let is_valid = |text: &str| {
            regex.is_match(text)
                && (self.key_pattern.is_none()
                    || checker.object(&build_object_for_crd(&crd, &text.into()), None).is_ok())
        };
        self.check_samples(&is_valid);
        self.check_matches_deserialize(self.key_pattern.as_ref().unwrap_or(&regex), &|text| {
            let is_valid = is_valid(text);
            let is_valid_key =
                self.key_pattern.as_ref().map_or(is_valid, |pattern| pattern.is_match(text));
            assert_eq!(
                is_valid_key, is_valid,
                "{}: the key pattern and the value schema disagree on {text:?}",
                self.name
            );
            is_valid
        });
        self.check_full_schema();
    }

    fn check_samples(&self, is_valid: &dyn Fn(&str) -> bool) {
        for text in self.accepted.iter().chain(&self.boundary_values).chain(&self.random_values) {
            assert!(is_valid(text), "{}: the pattern rejects the valid string {text:?}", self.name);
        }
        for text in &self.rejected {
            assert!(
                !is_valid(text),
                "{}: the pattern accepts the invalid string {text:?}",
                self.name
            );
        }
    }

    fn check_matches_deserialize(&self, regex: &Regex, is_valid: &dyn Fn(&str) -> bool) {
        let Some(parser) = self.parser else { return };
        let generated = string_generator::generate_matches(regex, GENERATED_STRING_COUNT);
        assert!(
            generated.len() > GENERATED_STRING_COUNT / 20,
            "{}: at most 5% of the generated strings match the pattern",
            self.name
        );
        let originals = [
            &self.accepted[..],
            &self.rejected,
            &self.boundary_values,
            &generated[..MUTATED_STRING_COUNT],
        ]
        .concat();
        let mutants = originals
            .iter()
            .flat_map(|text| string_generator::generate_mutants(text))
            .filter(|text| is_valid(text));
        for text in [&self.accepted[..], &self.boundary_values, &self.random_values, &generated]
            .concat()
            .into_iter()
            .chain(mutants)
        {
            if let Err(error) = parser(&text) {
                panic!("{}: the pattern accepts {text:?}, which serde rejects: {error}", self.name);
            }
        }
        for text in &self.comparison_inputs {
            assert_eq!(
                is_valid(text),
                parser(text).is_ok(),
                "{}: pattern and parser differ on {text:?}",
                self.name
            );
        }
    }

    /// Asserts that the full schema, including `format`, accepts the valid samples.
    fn check_full_schema(&self) {
        let crd = build_crd_with_spec(&json!({"type": "array", "items": self.schema}));
        let spec = json!(
            [&self.accepted[..], &self.boundary_values, &self.random_values[..CHECKED_VALUE_COUNT]]
                .concat()
        );
        if let Err(violations) =
            structural_schema_check::object(&crd, &build_object_for_crd(&crd, &spec), None)
        {
            panic!("{}: {violations}", self.name);
        }
    }
}

/// Generates a number in `0..=max` whose distance from 0, or from `max`, is log-uniformly
/// distributed.
pub fn generate_number(rng: &mut StdRng, max: u64) -> u64 {
    let scale = max.checked_shr(rng.random_range(0..=max.ilog2() + 1)).unwrap_or(0);
    let small = rng.random_range(0..=scale);
    if rng.random_ratio(1, 4) { max - small } else { small }
}
