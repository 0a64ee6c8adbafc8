//! Finds the fields of an object that its schema does not declare.

use super::{Checker, TargetVersion, VersionFilter, decode_object};
use crate::diagnostics::path::{FieldPath, Location, PathStep};
use crate::diagnostics::violation::{PathList, ViolationReport, Violations};
use serde::Serialize;
use serde_json::Value;
use structural_schema_types::Schema;
use structural_schema_types::server::{METADATA_FIELDS, RESOURCE_FIELDS};

impl Checker {
    /// Returns the paths of the unknown fields that the server would drop from `object`, such as
    /// `spec.ports[0].nmae`.
    ///
    /// `object` need not be valid. The server warns about these fields, and rejects them if
    /// `kubectl` sends the request.
    pub fn pruned_fields(
        &self,
        object: &(impl Serialize + ?Sized),
    ) -> Result<Vec<String>, Violations> {
        self.run_check(object, None, VersionFilter::Served, |target, mut object, _| {
            let mut pruned = PathList::default();
            decode_object(target.schema, &mut object, &mut |path| pruned.add_path(path))?;
            Ok(pruned.fields)
        })
    }

    /// Runs the strict field validation that `kubectl` requests: each field that would be pruned
    /// from `object` is a violation.
    ///
    /// Its reason is [`UnknownField`](crate::Reason::UnknownField), and its message suggests the
    /// most similar declared field. Nothing else is validated, so `kubectl` requires both this and
    /// [`object`](Self::object) to pass.
    pub fn unknown_fields(&self, object: &(impl Serialize + ?Sized)) -> Result<(), Violations> {
        self.run_check(object, None, VersionFilter::Served, |target, mut object, _| {
            target.decode_object_strict(&mut object)?.into_result()
        })
    }

    /// Decodes `object` once, and returns the result of [`unknown_fields`](Self::unknown_fields)
    /// and that of validation.
    ///
    /// Validation is [`stored`](Self::stored) if `is_stored`, and otherwise
    /// [`object`](Self::object).
    #[cfg(feature = "yaml")]
    pub(crate) fn validate_object_strict(
        &self,
        object: &impl Serialize,
        is_stored: bool,
    ) -> [Result<(), Violations>; 2] {
        let unknown_fields = std::cell::Cell::new(ViolationReport::default());
        let versions = if is_stored { VersionFilter::All } else { VersionFilter::Served };
        let result = self.run_check(object, None, versions, |target, mut object, _| {
            unknown_fields.set(target.decode_object_strict(&mut object)?);
            if is_stored {
                target.validate_stored_object(object)
            } else {
                target.admit_object(object, None)
            }
            .map(drop)
        });
        [unknown_fields.take().into_result(), result]
    }
}

impl TargetVersion<'_> {
    /// Decodes `object`, and reports each pruned field.
    pub(super) fn decode_object_strict(
        self,
        object: &mut Value,
    ) -> Result<ViolationReport, Violations> {
        let (root, mut report) = (&self.schema.root, ViolationReport::default());
        decode_object(self.schema, object, &mut |path| {
            report.add_unknown_field(path, || list_sibling_names(root, &path.to_field_path()))
        })?;
        Ok(report)
    }
}

/// Returns the declared field names of the object that contains `unknown_field`.
fn list_sibling_names<'s>(root: &'s Schema, unknown_field: &FieldPath) -> Vec<&'s str> {
    let (mut node, mut is_resource) = (root, true);
    let parents = unknown_field.split_last().map_or(&[][..], |(_, parents)| parents);
    for (depth, step) in parents.iter().enumerate() {
        let child = match step {
            PathStep::Field(name) if is_resource && name == "metadata" => {
                let is_parent = depth + 1 == parents.len();
                return METADATA_FIELDS
                    .iter()
                    .filter(|_| is_parent)
                    .map(|field| field.name)
                    .collect();
            }
            PathStep::Field(name) => node.properties.get(name),
            PathStep::Index(_) => node.items.as_deref(),
            PathStep::Key(_) => node.values(),
        };
        let Some(child) = child else { return Vec::new() };
        (node, is_resource) = (child, child.embedded_resource);
    }
    let implicit_names = RESOURCE_FIELDS.iter().filter(|_| is_resource).map(|(name, _)| *name);
    node.properties.keys().map(String::as_str).chain(implicit_names).collect()
}
