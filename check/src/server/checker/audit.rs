//! Predicts the result of requests other than a plain create: a read in another version, and a
//! server-side apply.

use super::{Checker, TargetVersion, VersionFilter, coerce_object, decode_object};
use crate::diagnostics::path::{FieldPath, LazyPath};
use crate::diagnostics::violation::{PathList, Violation, ViolationKind, Violations};
use crate::server::crd::CrdVersion;
use crate::server::value::defaulting::{apply_defaults, visit_rejected_nulls};
use crate::server::value::metadata::MetadataOwner;
use serde::Serialize;
use serde_json::Value;
use std::collections::HashSet;
use std::ptr;

/// The result of reading a stored object in another version than its own.
pub(crate) struct VersionRead<'c> {
    pub version: &'c CrdVersion,
    /// The fields of the object that `version` lacks.
    pub pruned_paths: Vec<FieldPath>,
    /// The violations of the object in `version`. Empty if `version` is not served.
    pub violations: Vec<Violation>,
}

impl Checker {
    /// Reads the stored `object` in each other version that is served or stored, and omits the
    /// violations in `own_violations`. The result is empty if a webhook converts objects.
    pub(crate) fn read_in_other_versions(
        &self,
        object: &impl Serialize,
        own_violations: &[Violation],
    ) -> Result<Vec<VersionRead<'_>>, Violations> {
        let definition = &self.definition;
        if definition.schemas.len() == 1 || definition.get_storage_schema().is_none() {
            return Ok(Vec::new());
        }
        // The first line of a message excludes the note on later releases.
        fn identify_violation(violation: &Violation) -> (&str, Option<&str>) {
            (&violation.field, violation.message.lines().next())
        }
        let reported: HashSet<_> = own_violations.iter().map(identify_violation).collect();
        self.run_check(object, None, VersionFilter::All, |own, mut object, _| {
            decode_object(own.schema, &mut object, &mut |_| {})?;
            let mut reads = Vec::new();
            for (index, version) in definition.spec.versions.iter().enumerate() {
                let is_other =
                    (version.served || version.storage) && !ptr::eq(version, own.version);
                let Some(schema) = definition.get_schema(index).filter(|_| is_other) else {
                    continue;
                };
                let (mut object, mut pruned) = (object.clone(), PathList::default());
                object["apiVersion"] = format!("{}/{}", definition.spec.group, version.name).into();
                let mut violations =
                    match coerce_object(schema, &mut object, &mut |path| pruned.add_path(path)) {
                        Err(violations) => violations.into_iter().collect(),
                        Ok(()) if !version.served => Vec::new(),
                        Ok(()) => TargetVersion { version, schema, ..own }.validate_read(object),
                    };
                violations.retain(|violation| !reported.contains(&identify_violation(violation)));
                reads.push(VersionRead { version, pruned_paths: pruned.paths, violations });
            }
            Ok(reads)
        })
    }

    /// Returns the null fields of `object` for which the server rejects a server-side apply.
    pub(crate) fn find_nulls_rejected_by_apply(
        &self,
        object: &impl Serialize,
    ) -> Result<Vec<FieldPath>, Violations> {
        self.run_check(object, None, VersionFilter::Served, |target, mut object, _| {
            target.keep_old_status(&mut object, None);
            let mut rejected = PathList::default();
            visit_rejected_nulls(&target.schema.root, &object, &mut |path: &LazyPath| {
                rejected.add_path(path)
            });
            Ok(rejected.paths)
        })
    }
}

impl TargetVersion<'_> {
    /// Validates `object` as a client of this version receives it: pruned, but not defaulted.
    fn validate_read(self, mut object: Value) -> Vec<Violation> {
        let validate = |object: &Value| -> Vec<_> {
            let validator = self.create_validator(object, None, false);
            let result = validator.validate_object(MetadataOwner::Existing).into_result();
            result.err().into_iter().flatten().collect()
        };
        let is_rule_error =
            |violation: &Violation| matches!(violation.kind, ViolationKind::RuleEvaluation { .. });
        let mut violations = validate(&object);
        // The server runs rules only after defaulting, so a rule may rely on a default.
        if violations.iter().any(is_rule_error)
            && apply_defaults(&self.schema.root, &mut object).is_ok()
        {
            violations.retain(|violation| !is_rule_error(violation));
            let apply_schema_defaults = validate(&object).into_iter();
            let added: Vec<_> =
                apply_schema_defaults.filter(|new| !violations.contains(new)).collect();
            violations.extend(added);
        }
        violations
    }
}
