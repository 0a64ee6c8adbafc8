//! Attributes failures to fields, so that each defect is reported once.
//!
//! serde's errors name no field, and one defect makes many objects fail. An error is attributed to
//! a field if changing only that field adds or removes the error.

use super::outcome::{Failure, ObjectTest};
use crate::diagnostics::field_pattern::FieldPattern;
use crate::diagnostics::violation::{Reason, ViolationReport};
use crate::input::measure_json_size;
use crate::solver::{ObjectExcerpt, ServedVersion};
use serde_json::Value;
use std::collections::BTreeMap;

/// A `field` that fails a round trip or a conversion, or for which no object was found.
pub(crate) struct Finding {
    pub field: FieldPattern,
    pub message: String,
    /// The smallest object that fails. `None` if the field is untested.
    pub example: Option<Value>,
}

impl Finding {
    pub fn add_to_report(self, version: ServedVersion, report: &mut ViolationReport) {
        let Finding { field, message, example } = self;
        match example.map(|object| version.strip_defaults(object)) {
            Some(object) => {
                report.add_invalid(field, format_args!("{message}\n{}", ObjectExcerpt(&object)));
            }
            None => report.add_violation(field, Reason::InternalError, message),
        }
    }
}

/// The strength of the evidence that a field causes an error, weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Attribution {
    /// The object generated for this field has the error.
    Observed,
    /// The error depends on this field's `enum` value, which may only be the tag of the defective
    /// variant.
    SelectedByEnum,
    Caused,
}

struct FieldFailure {
    path: FieldPattern,
    attribution: Attribution,
    object: Value,
}

#[derive(Default)]
pub(super) struct Findings {
    /// For each unlocated error, the fields with the strongest attribution so far.
    errors: BTreeMap<String, Vec<FieldFailure>>,
    /// For each field, an error message and the smallest object that produces one.
    by_field: BTreeMap<FieldPattern, (String, Value)>,
    untested: BTreeMap<FieldPattern, String>,
}

impl Findings {
    /// Records the `failures` of `object`, which was generated for the field at `path`.
    pub fn record_failures<'f>(
        &mut self,
        path: &FieldPattern,
        attribution: Attribution,
        object: &Value,
        failures: impl IntoIterator<Item = &'f Failure>,
    ) {
        for failure in failures {
            match failure {
                Failure::Located { field, message } => {
                    let field = if field.0.is_empty() { path } else { field };
                    self.keep_smallest_example(field.clone(), message.clone(), object);
                }
                Failure::Unlocated { message } => {
                    self.attribute_error(path, attribution, object, message);
                }
            }
        }
    }

    fn attribute_error(
        &mut self,
        path: &FieldPattern,
        attribution: Attribution,
        object: &Value,
        message: &str,
    ) {
        let failures = self.errors.entry(message.into()).or_default();
        failures.retain(|other| other.attribution >= attribution);
        let is_explained = |other: &FieldFailure| match (other.attribution, attribution) {
            (Attribution::Observed, Attribution::Observed) => true,
            _ if other.path == *path && other.attribution == attribution => {
                measure_json_size(&other.object) <= measure_json_size(object)
            }
            _ => other.attribution > attribution || other.path.0.starts_with(&path.0),
        };
        if !failures.iter().any(is_explained) {
            failures.retain(|other| !path.0.starts_with(&other.path.0));
            failures.push(FieldFailure { path: path.clone(), attribution, object: object.clone() });
        }
    }

    pub fn has_untested_fields(&self) -> bool {
        !self.untested.is_empty()
    }

    /// Records that no object was found for `description`, such as "this field", at `path`.
    pub fn record_untested_field(&mut self, path: &FieldPattern, description: impl Into<String>) {
        self.untested.entry(path.clone()).or_insert(description.into());
    }

    fn keep_smallest_example(&mut self, field: FieldPattern, message: String, object: &Value) {
        if self
            .by_field
            .get(&field)
            .is_none_or(|(_, smallest)| measure_json_size(object) < measure_json_size(smallest))
        {
            self.by_field.insert(field, (message, object.clone()));
        }
    }

    pub fn into_list(mut self, test: &dyn ObjectTest) -> Vec<Finding> {
        for (message, failures) in std::mem::take(&mut self.errors) {
            for FieldFailure { path, object, .. } in failures {
                let located_path = test.locate_failure(&object);
                let field = if located_path.0.starts_with(&path.0) { located_path } else { path };
                self.keep_smallest_example(field, message.clone(), &object);
            }
        }
        let failed = (self.by_field.into_iter()).map(|(field, (message, object))| Finding {
            field,
            message,
            example: Some(object),
        });
        let untested = self.untested.into_iter().map(|(field, description)| {
            let message = format!(
                "no valid object was found for {description}, so it is untested. Add an `example` \
                 to this schema node, or supply a value with `RoundTrip::exempt`"
            );
            Finding { field, message, example: None }
        });
        failed.chain(untested).collect()
    }
}
