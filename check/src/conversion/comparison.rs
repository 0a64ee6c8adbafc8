//! Compares an object with the result of converting it to the other version and back.

use crate::diagnostics::field_pattern::FieldPattern;
use crate::explorer::{ExploredVersion, Failure};
use crate::round_trip::{Codec, Difference, describe_value, find_differences};
use serde_json::Value;
use std::collections::BTreeSet;
use structural_schema_types::ListType;

/// The number of equal serializations after which a list counts as ordered. A `HashSet` of two
/// items passes with a probability of 2^-32.
const ORDER_TRIAL_COUNT: usize = 32;

pub(super) struct ObjectComparison<'a, 's> {
    pub explored: &'a ExploredVersion<'s>,
    /// The codec of the version's own type.
    pub codec: Codec,
    /// The name of the version that the objects are converted to and back from.
    pub other_version: &'s str,
}

impl ObjectComparison<'_, '_> {
    /// Adds a failure for each field that differs between `original` and `returned`.
    pub fn compare_objects(&self, original: &Value, returned: Value, failures: &mut Vec<Failure>) {
        self.compare_metadata(&original["metadata"], &returned["metadata"], failures);
        let with_original_metadata = |mut object: Value| {
            object["metadata"] = original["metadata"].clone();
            object
        };
        let returned = with_original_metadata(returned);
        if returned == *original {
            return;
        }
        // The type itself may normalize a value, such as an alias or a missing `Option`.
        let expected = self.codec.transcode_object(original).ok().filter(Value::is_object);
        let expected = expected.map_or_else(|| original.clone(), with_original_metadata);
        if returned == expected {
            return;
        }
        let version = self.explored.version;
        let (expected, returned) =
            match [&expected, &returned].map(|object| version.admit_object(object, None)) {
                [Ok(expected), Ok(returned)] => (expected, returned),
                _ => (expected, returned),
            };
        let mut seen = BTreeSet::new();
        for difference in find_differences(version.root, &expected, &returned) {
            if !self.explored.exemptions.contains_path_or_ancestor(&difference.field)
                && seen.insert((difference.field.clone(), difference.is_reordering))
                && (!difference.is_reordering || self.is_ordered(original, &difference.field))
            {
                failures.push(self.describe_difference(difference));
            }
        }
    }

    /// Adds to `failures` if the metadata `returned` has other labels than `original`, or lacks or
    /// changes one of its annotations.
    fn compare_metadata(&self, original: &Value, returned: &Value, failures: &mut Vec<Failure>) {
        for (name, allows_additions) in [("labels", false), ("annotations", true)] {
            let [before, after] = [&original[name], &returned[name]];
            let compared = [Some(before), (!allows_additions).then_some(after)];
            let mut keys = (compared.into_iter().flatten().filter_map(Value::as_object))
                .flat_map(|entries| entries.keys());
            if let Some(key) = keys.find(|key| before.get(key) != after.get(key)) {
                let [before, after] = [before.get(key), after.get(key)].map(describe_value);
                failures.push(Failure::new_located(
                    FieldPattern::from_names(&["metadata", name]),
                    format_args!(
                        "{} changes the entry `{key}` from {before} to {after}",
                        self.attach_versions()
                    ),
                ));
            }
        }
    }

    /// Whether the order of the lists at `field` matters to both the schema and the type.
    fn is_ordered(&self, original: &Value, field: &FieldPattern) -> bool {
        let node = self.explored.version.root.resolve_path(field);
        if node.is_some_and(|node| {
            matches!(node.schema.list_type, Some(ListType::Set | ListType::Map))
        }) {
            return false;
        }
        let serialize_lists = || {
            let output = self.codec.transcode_object(original).unwrap_or_default();
            field.select_values(&output).into_iter().cloned().collect::<Vec<_>>()
        };
        let first = serialize_lists();
        (0..ORDER_TRIAL_COUNT).all(|_| serialize_lists() == first)
    }

    fn attach_versions(&self) -> String {
        let version = self.explored.version.name;
        format!("the conversion from `{version}` to `{}` and back", self.other_version)
    }

    fn describe_difference(&self, difference: Difference) -> Failure {
        let effect = match (difference.before, difference.after) {
            _ if difference.is_reordering => "reorders this list".to_owned(),
            (Some(before), None | Some(Value::Null)) if !before.is_null() => {
                "loses this field".to_owned()
            }
            (before, after) => {
                format!("changes {} to {}", describe_value(before), describe_value(after))
            }
        };
        Failure::new_located(difference.field, format_args!("{} {effect}", self.attach_versions()))
    }
}
