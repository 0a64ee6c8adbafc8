//! Converts the objects of one version to the other version and back.

use super::comparison::ObjectComparison;
use super::step::ConversionStep;
use crate::diagnostics::field_pattern::{FieldPattern, PatternSegment};
use crate::explorer::{
    ExploredVersion, Explorer, Failure, Finding, ObjectTest, Outcome, replace_value,
};
use crate::round_trip::{Codec, find_failing_field};
use crate::server::value::find_member_schema;
use serde_json::{Value, json};
use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::ptr;
use structural_schema_types::Schema;

pub(super) struct ConversionRunner<'a, 's> {
    explored: &'a ExploredVersion<'s>,
    /// The codec of the version's own type.
    codec: Codec,
    forward: ConversionStep<'s>,
    backward: ConversionStep<'s>,
    is_namespaced: bool,
    is_first_object: Cell<bool>,
    /// The schema nodes for which some returned object has a value.
    returned_nodes: RefCell<BTreeSet<*const Schema>>,
}

/// The result of converting one object there and back.
#[derive(Default)]
struct ConversionResult {
    failures: Vec<Failure>,
    changes_metadata: bool,
}

impl ObjectTest for ConversionRunner<'_, '_> {
    fn test_object(&self, object: Value) -> Outcome {
        let ConversionResult { mut failures, changes_metadata } =
            self.convert_and_compare(&self.add_metadata(object.clone()));
        // Code that uses the annotations must also handle an object that has none.
        if self.is_first_object.replace(false) || changes_metadata || !failures.is_empty() {
            failures.extend(self.convert_and_compare(&object).failures);
            failures.sort();
            failures.dedup();
        }
        Outcome::Tested(failures)
    }

    fn ignores_value(&self, object: &Value, pointer: &str) -> bool {
        self.codec.ignores_value(object, |value| replace_value(object, pointer, value))
    }

    fn locate_failure(&self, object: &Value) -> FieldPattern {
        find_failing_field(self.codec, self.explored.version, object)
    }
}

impl<'a, 's> ConversionRunner<'a, 's> {
    pub fn new(
        explored: &'a ExploredVersion<'s>,
        codec: Codec,
        [forward, backward]: [ConversionStep<'s>; 2],
        is_namespaced: bool,
    ) -> Self {
        ConversionRunner {
            explored,
            codec,
            forward,
            backward,
            is_namespaced,
            is_first_object: Cell::new(true),
            returned_nodes: RefCell::default(),
        }
    }

    pub fn collect_findings(&self, explorer: &Explorer<'s>) -> Vec<Finding> {
        let mut findings = explorer.run_test(self.explored, self);
        for Finding { message, example, .. } in &mut findings {
            let Some(example) = example else { continue };
            let failures = self.convert_and_compare(example).failures;
            if failures.iter().all(|failure| failure.get_message() != message) {
                *example = self.add_metadata(example.take());
            }
        }
        // A failed conversion returns no fields, so every field would appear to be ignored.
        if findings.is_empty() { self.find_ignored_fields(explorer) } else { findings }
    }

    /// Returns `object` with the metadata that a conversion must preserve: a `uid`, a label, an
    /// annotation and, if `is_namespaced`, a namespace.
    fn add_metadata(&self, mut object: Value) -> Value {
        let metadata = &mut object["metadata"];
        metadata["uid"] = json!("00000000-0000-4000-8000-000000000000");
        metadata["labels"] = json!({"example.com/label": "a"});
        metadata["annotations"] = json!({"example.com/annotation": "b"});
        if self.is_namespaced {
            metadata["namespace"] = json!("default");
        }
        object
    }

    fn convert_and_compare(&self, object: &Value) -> ConversionResult {
        let mut result = ConversionResult::default();
        match self.convert_there_and_back(object, &mut result) {
            Ok(returned) => {
                let root = self.explored.version.root.schema;
                record_nodes(root, &returned, &mut self.returned_nodes.borrow_mut());
                let comparison = ObjectComparison {
                    explored: self.explored,
                    codec: self.codec,
                    other_version: self.forward.target.name,
                };
                comparison.compare_objects(object, returned, &mut result.failures);
            }
            Err(failure) => result.failures.push(failure),
        }
        result
    }

    fn convert_there_and_back(
        &self,
        object: &Value,
        result: &mut ConversionResult,
    ) -> Result<Value, Failure> {
        let converted = self.forward.convert_object(object, &mut result.failures)?;
        result.changes_metadata = converted["metadata"] != object["metadata"];
        let stored = self.forward.store_object(converted)?;
        self.backward.convert_object(&stored, &mut result.failures)
    }

    /// Finds the outermost fields that the version declares and its Rust type lacks. The comparison
    /// misses them, because its expected value is the serialized form of that type.
    fn find_ignored_fields(&self, explorer: &Explorer<'s>) -> Vec<Finding> {
        let ExploredVersion { version, exemptions } = self.explored;
        let mut findings: Vec<Finding> = Vec::new();
        for (field, node) in version.root.collect_descendants() {
            if self.returned_nodes.borrow().contains(&ptr::from_ref(node.schema))
                || node.is_in_metadata()
                || !matches!(field.0.last(), Some(PatternSegment::Field(_)))
                || exemptions.contains_path_or_ancestor(&field)
                || findings.iter().any(|finding| field.0.starts_with(&finding.field.0))
            {
                continue;
            }
            let example = explorer.find_object(self.explored, |arena| {
                arena.build_exists_at(&field, arena.build_is_set())
            });
            // A serde alias is also absent from the returned objects, but the type deserializes it.
            let is_ignored = |object: &Value| {
                self.codec.ignores_value(object, |value| field.replace_values(object, &value))
            };
            if example.as_ref().is_some_and(is_ignored) {
                let message = format!(
                    "the type of `{}` ignores this field, so {} loses it",
                    version.name, self.forward
                );
                findings.push(Finding { field, message, example });
            }
        }
        findings
    }
}

/// Adds `schema`, and each descendant for which `value` has a value, to `nodes`.
fn record_nodes(schema: &Schema, value: &Value, nodes: &mut BTreeSet<*const Schema>) {
    nodes.insert(schema);
    match (value, &schema.items) {
        (Value::Object(fields), _) => {
            for (name, field) in fields {
                if let Some((_, field_schema)) = find_member_schema(schema, name) {
                    record_nodes(field_schema, field, nodes);
                }
            }
        }
        (Value::Array(items), Some(item_schema)) => {
            items.iter().for_each(|item| record_nodes(item_schema, item, nodes));
        }
        _ => {}
    }
}
