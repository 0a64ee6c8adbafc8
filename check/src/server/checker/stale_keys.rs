//! Explains a merge patch that is rejected because it leaves the keys of another variant.
//!
//! Schemas express variants in many ways, so the keys are found by experiment: the patch is
//! submitted again with some of them set to null.

use crate::diagnostics::path::{FieldPath, PathStep};
use crate::diagnostics::violation::{Violation, Violations};
use crate::server::value::branch::join_series;
use crate::server::value::find_member_schema;
use serde_json::Value;
use structural_schema_types::Schema;

/// The maximum number of merged objects to analyze. Each trial patch validates the whole resource.
const MAX_OBJECTS: usize = 8;
const MAX_KEYS: usize = 100;
/// The number of violations that are matched against each merged object.
const MAX_VIOLATIONS: usize = 100;

/// An object that the patch merges into, and that may have variants.
struct MergedObject<'v> {
    path: Vec<&'v str>,
    /// The optional keys that the old object has and the patch does not name.
    retained_keys: Vec<&'v str>,
}

/// Returns the `violations` of `patch`, with a note that names the keys to set to null where that
/// resolves a violation. `submit` validates a modified patch.
pub(super) fn explain_stale_keys(
    mut violations: Violations,
    root: &Schema,
    patch: &Value,
    old: &Value,
    submit: &dyn Fn(&Value) -> Result<Value, Violations>,
) -> Violations {
    let mut objects = Vec::new();
    collect_merged_objects(root, patch, old, false, &mut Vec::new(), &mut objects);
    let suspects = objects.iter().filter_map(|object| {
        let mut candidates = violations.iter().take(MAX_VIOLATIONS);
        Some((candidates.position(|violation| object.is_related(violation))?, object))
    });
    let mut notes = Vec::new();
    for (index, object) in suspects.take(MAX_OBJECTS) {
        let count_violations = |keys: &[&str]| {
            submit(&object.set_keys_to_null(patch, keys)).err().map_or(0, |errors| errors.len())
        };
        let (keys, count) = minimize_keys(object.retained_keys.clone(), count_violations);
        if count < violations.len() && !keys.is_empty() {
            notes.push((index, object.format_note(&keys)));
        }
    }
    for (index, note) in notes {
        violations.append_note(index, &note);
    }
    violations
}

/// Returns the subset of `keys` that must be null, and the number of violations that then remain.
fn minimize_keys(
    mut keys: Vec<&str>,
    count_violations: impl Fn(&[&str]) -> usize,
) -> (Vec<&str>, usize) {
    let mut count = count_violations(&keys);
    // The keys that the new variant needs come first. While one is null, its violation can mask
    // that of a stale key.
    for is_acceptable in [usize::lt, usize::le] {
        for key in keys.clone() {
            let other_keys: Vec<_> = keys.iter().copied().filter(|other| *other != key).collect();
            let other_count = count_violations(&other_keys);
            if is_acceptable(&other_count, &count) {
                (keys, count) = (other_keys, other_count);
            }
        }
    }
    (keys, count)
}

fn collect_merged_objects<'v>(
    schema: &Schema,
    patch: &'v Value,
    old: &'v Value,
    is_in_variant: bool,
    path: &mut Vec<&'v str>,
    objects: &mut Vec<MergedObject<'v>>,
) {
    let (Value::Object(patched_fields), Value::Object(old_fields)) = (patch, old) else { return };
    let is_in_variant = is_in_variant || schema.branches().next().is_some();
    let adds_key =
        patched_fields.iter().any(|(name, value)| !value.is_null() && old.get(name).is_none());
    // Go's generators express a union as a rule or as a limit on the number of keys.
    let limits_keys = schema.max_properties.is_some() || !schema.validations.is_empty();
    if is_in_variant || adds_key && limits_keys {
        let is_retained = |name: &&String| {
            schema.properties.contains_key(*name)
                && !schema.required.contains(name)
                && !patched_fields.contains_key(*name)
        };
        let retained_keys: Vec<_> =
            old_fields.keys().filter(is_retained).map(String::as_str).collect();
        if (1..=MAX_KEYS).contains(&retained_keys.len()) {
            objects.push(MergedObject { path: path.clone(), retained_keys });
        }
    }
    for (name, field) in patched_fields {
        if let Some((_, field_schema)) = find_member_schema(schema, name) {
            path.push(name);
            collect_merged_objects(field_schema, field, &old[name], is_in_variant, path, objects);
            path.pop();
        }
    }
}

impl MergedObject<'_> {
    /// Whether the path of `violation` equals `self.path`, or is an ancestor or a descendant of it.
    fn is_related(&self, violation: &Violation) -> bool {
        violation.path.iter().zip(&self.path).all(|(step, expected_name)| {
            matches!(step, PathStep::Field(name) | PathStep::Key(name) if name == expected_name)
        })
    }

    fn set_keys_to_null(&self, patch: &Value, keys: &[&str]) -> Value {
        let mut patch = patch.clone();
        let object = self.path.iter().fold(&mut patch, |parent, name| &mut parent[name]);
        keys.iter().for_each(|key| object[key] = Value::Null);
        patch
    }

    fn format_note(&self, keys: &[&str]) -> String {
        let format_path = |key| {
            let steps = self.path.iter().chain([key]).map(|name| PathStep::Field(name.to_string()));
            format!("`{}`", FieldPath::from_iter(steps))
        };
        let paths = join_series(keys.iter().map(format_path), "and");
        format!("a merge patch keeps the keys that it omits; set {paths} to null in the patch")
    }
}
