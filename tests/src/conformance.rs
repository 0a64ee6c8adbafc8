//! Tests on a real API server that a schema accepts and preserves the values that serde serializes,
//! and stores only values that serde deserializes.

use crate::cluster::{ApiError, ResourceClient};
use crate::lifecycle::{ObjectLifecycle, WriteOperation, empties_granular_value};
use crate::mutants::generate_mutants;
use crate::noncanonical::generate_noncanonical_values;
use anyhow::{Context, Result, bail, ensure};
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{RngExt, SeedableRng};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::marker::PhantomData;

const RANDOM_WRITE_COUNT: usize = 12;
const NONCANONICAL_OBJECT_COUNT: usize = 4;
/// The name prefix of each `immutable` field in the random types.
pub const IMMUTABLE_PREFIX: &str = "immutable";

/// The serde behavior of one Rust type, which is the oracle for its schema.
pub trait SerdeOracle {
    /// Deserializes `value` and serializes the result. Returns `Err` if deserialization fails, and
    /// `Ok(None)` if serialization fails.
    fn round_trip_value(&mut self, value: &Value) -> serde_json::Result<Option<Value>>;

    /// Like `round_trip_value`, but also returns output that deserializes to a different Rust
    /// value. Returns `None` if the output does not deserialize.
    fn reserialize_value(&mut self, value: &Value) -> Option<Value> {
        self.round_trip_value(value)
            .ok()?
            .filter(|serialized| self.round_trip_value(serialized).is_ok())
    }

    /// Returns whether `left` and `right` deserialize to equal Rust values.
    fn is_same_value(&mut self, left: &Value, right: &Value) -> bool;
}

pub struct TypedOracle<T>(pub PhantomData<T>);

impl<T: Serialize + DeserializeOwned + PartialEq> SerdeOracle for TypedOracle<T> {
    // Deserializes from a string, as a client does: `serde_json::from_value` is more lenient.
    fn round_trip_value(&mut self, value: &Value) -> serde_json::Result<Option<Value>> {
        let deserialized: T = serde_json::from_str(&value.to_string())?;
        Ok(serde_json::to_string(&deserialized).and_then(|text| serde_json::from_str(&text)).ok())
    }

    fn is_same_value(&mut self, left: &Value, right: &Value) -> bool {
        let [left, right] =
            [left, right].map(|value| serde_json::from_str::<T>(&value.to_string()).ok());
        left.is_some() && left == right
    }
}

pub struct ConformanceTest<'a> {
    pub resources: &'a ResourceClient<'a>,
    pub oracle: &'a mut dyn SerdeOracle,
    /// Whether the schema has constraints or defaults that serde lacks. If so, the server may
    /// reject or extend a value that serde deserializes.
    pub is_stricter_than_serde: bool,
    /// Prefixes of serde errors that no schema can prevent, such as those of `Url` or `try_from`.
    pub known_serde_errors: &'a [&'a str],
}

/// Which updates of a stored object the schema is expected to reject.
#[derive(Clone, Copy, PartialEq)]
pub enum Mutability {
    Mutable,
    /// Some fields are `immutable`, so the server may reject an update.
    PartlyImmutable,
    /// The spec has one field, `x`, which is `immutable`.
    Immutable,
}

impl ConformanceTest<'_> {
    /// Sends `examples`, their serialized forms and up to `max_mutant_count` mutants as dry runs.
    /// Returns the number of examples and mutants sent.
    pub fn check_examples(&mut self, examples: &[Value], max_mutant_count: usize) -> Result<usize> {
        for example in examples {
            self.check_preserved(example, self.resources.dry_run_create(example))?;
            self.check_serialized_form_preserved(example)?;
        }
        let mutants = generate_mutants(examples);
        let selected: Vec<&Value> =
            mutants.sample(&mut StdRng::seed_from_u64(0), max_mutant_count).collect();
        for mutant in &selected {
            match self.resources.dry_run_create(mutant) {
                Ok(stored) => {
                    self.check_deserializable(mutant, &stored)?;
                    if let Some(serialized) = self.oracle.reserialize_value(&stored) {
                        self.resources.dry_run_create(&serialized).with_context(|| {
                            format!(
                                "the server stores {stored}, but rejects its serialized form \
                                 {serialized}"
                            )
                        })?;
                    }
                }
                Err(_) if self.is_stricter_than_serde => {}
                Err(_) => self.check_serialized_form_preserved(mutant)?,
            }
            // A create request prunes nulls before validation, but server-side apply does not.
            if mutant.to_string().contains("null")
                && let Ok(stored) = self.resources.dry_run_apply(mutant)
            {
                self.check_deserializable(mutant, &stored)?;
            }
        }
        Ok(examples.len() + selected.len())
    }

    /// Performs write sequences on stored objects, with values derived from `samples`, which are
    /// serde output. Returns the number of writes.
    pub fn check_lifecycles(
        &mut self,
        schema: &Value,
        samples: &[Value],
        mutability: Mutability,
    ) -> Result<usize> {
        let Some(first_sample) = samples.first() else { return Ok(0) };
        let (mut rng, mutants) = (StdRng::seed_from_u64(0), generate_mutants(samples));
        let noncanonical_values = generate_noncanonical_values(schema, samples);

        // One field manager applies each sample in turn, and each must be stored unchanged.
        let mut lifecycle = ObjectLifecycle::new(self.resources);
        let mut stored = Value::Null;
        for sample in samples.iter().chain(samples.iter().rev()) {
            let is_exempt = !stored.is_null() && mutability != Mutability::Mutable;
            let is_exempt = is_exempt || empties_granular_value(schema, &stored, sample);
            let write_result =
                lifecycle.perform_write(&WriteOperation::Apply("first", sample.clone()));
            let check_result = match write_result {
                Ok(new_spec) if is_exempt => self.check_deserializable(sample, &new_spec),
                Err(_) if is_exempt => Ok(()),
                write_result => self.check_preserved(sample, write_result),
            };
            check_result.map_err(|failure| lifecycle.annotate_error(failure))?;
            stored = lifecycle.get_spec();
        }

        // After any random write, deserialization, write-back and update must still succeed.
        let mut lifecycle = ObjectLifecycle::new(self.resources);
        lifecycle.perform_write(&WriteOperation::Create(first_sample.clone()))?;
        for _ in 0..RANDOM_WRITE_COUNT {
            let pool = [samples, &mutants, &noncanonical_values]
                .into_iter()
                .filter(|pool| !pool.is_empty())
                .choose(&mut rng)
                .unwrap();
            let value = pool.choose(&mut rng).unwrap().clone();
            let write = match rng.random_range(0..4) {
                0 => WriteOperation::Apply("first", value),
                1 => WriteOperation::Apply("second", value),
                2 => WriteOperation::MergePatch(value),
                _ => WriteOperation::Update(value),
            };
            let next_spec = samples.choose(&mut rng).filter(|_| rng.random_bool(0.3));
            self.check_write_sequence(&mut lifecycle, &write, next_spec, mutability)
                .map_err(|failure| lifecycle.annotate_error(failure))?;
        }

        // Write-back must succeed for objects that were created with non-canonical JSON.
        let selected: Vec<&Value> =
            noncanonical_values.sample(&mut rng, NONCANONICAL_OBJECT_COUNT).collect();
        for &noncanonical in &selected {
            let mut lifecycle = ObjectLifecycle::new(self.resources);
            if lifecycle.perform_write(&WriteOperation::Create(noncanonical.clone())).is_ok() {
                let next_spec = samples.choose(&mut rng);
                self.check_write_sequence(
                    &mut lifecycle,
                    &WriteOperation::Label,
                    next_spec,
                    mutability,
                )
                .map_err(|failure| lifecycle.annotate_error(failure))?;
            }
        }
        Ok(2 * samples.len() + 3 * (RANDOM_WRITE_COUNT + selected.len()))
    }

    /// Sends `write`. If the server accepts it, checks a label patch, a write-back and an update to
    /// `next_spec`.
    fn check_write_sequence(
        &mut self,
        lifecycle: &mut ObjectLifecycle,
        write: &WriteOperation,
        next_spec: Option<&Value>,
        mutability: Mutability,
    ) -> Result<()> {
        let previous = lifecycle.get_spec();
        let Ok(stored) = lifecycle.perform_write(write) else { return Ok(()) };
        self.check_deserializable(&stored, &stored)?;
        let has_immutable_value =
            |spec: &Value| mutability == Mutability::Immutable && !spec["x"].is_null();
        if has_immutable_value(&previous) && !self.oracle.is_same_value(&previous, &stored) {
            bail!("the immutable spec changed from {previous} to {stored}");
        }
        if let (Some(old), Some(new)) =
            (self.oracle.reserialize_value(&previous), self.oracle.reserialize_value(&stored))
            && let Some(name) = find_changed_immutable_field(&old, &new)
        {
            bail!("the immutable field `{name}` changed from {previous} to {stored}");
        }
        lifecycle
            .perform_write(&WriteOperation::Label)
            .context("the server rejected a label patch")?;
        if let Some(serialized) = self.oracle.round_trip_value(&stored)? {
            self.check_preserved(
                &serialized,
                lifecycle.perform_write(&WriteOperation::WriteBack(serialized.clone())),
            )?;
        } else if let Some(serialized) = self.oracle.reserialize_value(&stored) {
            lifecycle
                .perform_write(&WriteOperation::WriteBack(serialized))
                .context("the server rejected the write-back")?;
        }
        match next_spec {
            Some(next_spec)
                if mutability == Mutability::Mutable
                    || self.oracle.is_same_value(&stored, next_spec) =>
            {
                self.check_preserved(
                    next_spec,
                    lifecycle.perform_write(&WriteOperation::Update(next_spec.clone())),
                )
            }
            _ => Ok(()),
        }
    }

    fn check_serialized_form_preserved(&mut self, value: &Value) -> Result<()> {
        match self.oracle.round_trip_value(value) {
            Ok(Some(serialized)) if self.oracle.is_same_value(value, &serialized) => {
                self.check_preserved(&serialized, self.resources.dry_run_create(&serialized))?;
                self.check_preserved(&serialized, self.resources.dry_run_apply(&serialized))
                    .context("server-side apply failed")
            }
            _ => Ok(()),
        }
    }

    fn check_preserved(&mut self, sent: &Value, response: Result<Value, ApiError>) -> Result<()> {
        let stored = response.with_context(|| format!("the server rejected {sent}"))?;
        let is_preserved = match (
            self.is_stricter_than_serde,
            self.oracle.round_trip_value(&stored),
            self.oracle.round_trip_value(sent),
        ) {
            (true, Ok(Some(stored)), Ok(Some(sent))) => is_json_superset(&stored, &sent),
            _ => self.oracle.is_same_value(sent, &stored),
        };
        ensure!(is_preserved, "the server changed {sent} to {stored}");
        Ok(())
    }

    fn check_deserializable(&mut self, sent: &Value, stored: &Value) -> Result<()> {
        match self.oracle.round_trip_value(stored) {
            Err(error)
                if !self
                    .known_serde_errors
                    .iter()
                    .any(|prefix| error.to_string().starts_with(prefix)) =>
            {
                bail!(
                    "the server stored {sent} as {stored}, which serde cannot deserialize: {error}"
                )
            }
            _ => Ok(()),
        }
    }
}

/// Returns the name of an `immutable` field that differs between `old` and `new`, which are serde
/// output. Skips lists, because their items are correlated by key and not by index.
fn find_changed_immutable_field<'a>(old: &'a Value, new: &Value) -> Option<&'a str> {
    old.as_object()?.iter().find_map(|(name, old)| {
        let new = new.get(name).filter(|_| !old.is_null())?;
        if name.starts_with(IMMUTABLE_PREFIX) && old != new {
            Some(name.as_str())
        } else {
            find_changed_immutable_field(old, new)
        }
    })
}

fn is_json_superset(superset: &Value, subset: &Value) -> bool {
    match (superset, subset) {
        (Value::Object(superset), Value::Object(subset)) => subset.iter().all(|(key, value)| {
            superset.get(key).is_some_and(|superset_value| is_json_superset(superset_value, value))
        }),
        (Value::Array(superset), Value::Array(subset)) => {
            superset.len() == subset.len()
                && superset
                    .iter()
                    .zip(subset)
                    .all(|(superset_value, value)| is_json_superset(superset_value, value))
        }
        _ => superset == subset,
    }
}
