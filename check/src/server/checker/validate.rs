//! Validates a decoded object in the server's order.

use super::TargetVersion;
use crate::diagnostics::path::LazyPath;
use crate::diagnostics::violation::{Reason, Violation, ViolationKind, ViolationReport};
use crate::go::pattern::PatternCache;
use crate::server::crd::ScaleSubresource;
use crate::server::rules::RuleRunner;
use crate::server::value::metadata::{self, MetadataOwner};
use crate::server::value::{embedded, keywords, uniqueness};
use serde_json::Value;

#[derive(Clone, Copy)]
pub(super) struct ObjectValidator<'v> {
    pub target: TargetVersion<'v>,
    pub object: &'v Value,
    pub old: Option<&'v Value>,
    /// Whether an invalid value is accepted if it is unchanged from `old`.
    pub is_ratcheting: bool,
}

impl ObjectValidator<'_> {
    /// Validates a write to the main resource.
    pub fn validate_object(self, owner: MetadataOwner) -> ViolationReport {
        let (root, mut report) = (&self.target.schema.root, ViolationReport::default());
        if self.validate_kind(&mut report) {
            metadata::validate_metadata(
                &self.object["metadata"],
                owner,
                &LazyPath::new("metadata"),
                &mut report,
            );
            let old = self.old.filter(|_| self.is_ratcheting);
            keywords::validate_value(
                root,
                self.object,
                old,
                self.target.features,
                &LazyPath::ROOT,
                &mut report,
            );
            self.validate_scale(true, &mut report);
        }
        if self.target.schema.required_passes.embedded_resources {
            embedded::validate_embedded_resources(root, self.object, &LazyPath::ROOT, &mut report);
        }
        self.validate_lists_and_rules(report)
    }

    /// Validates a write to `/status`. Outside the status, only list uniqueness and CEL rules are
    /// checked.
    pub fn validate_status(self) -> ViolationReport {
        let (root, mut report) = (&self.target.schema.root, ViolationReport::default());
        if let Some((schema, status)) = root.properties.get("status").zip(self.object.get("status"))
        {
            let old = self.old.filter(|_| self.is_ratcheting).and_then(|old| old.get("status"));
            keywords::validate_value(
                schema,
                status,
                old,
                self.target.features,
                &LazyPath::new("status"),
                &mut report,
            );
        }
        self.validate_scale(false, &mut report);
        self.validate_lists_and_rules(report)
    }

    fn validate_kind(self, report: &mut ViolationReport) -> bool {
        let kind = &self.target.definition.spec.names.kind;
        let is_valid = self.object["kind"] == *kind;
        if !is_valid {
            report.add_invalid("kind", format_args!("must be `{kind}`"));
        }
        is_valid
    }

    fn validate_lists_and_rules(self, mut report: ViolationReport) -> ViolationReport {
        let ObjectValidator { target, object, old, is_ratcheting } = self;
        let (root, rules) = (&target.schema.root, &target.schema.rules);
        if target.schema.required_passes.unique_items {
            let duplicates = uniqueness::find_duplicates(root, object);
            // The server skips this check if the old object has a duplicate anywhere.
            if duplicates.count() > 0
                && old.is_none_or(|old| uniqueness::find_duplicates(root, old).count() == 0)
            {
                report.append(duplicates);
            }
        }
        if rules.can_run() {
            use Reason::*;
            let blocks_rules = |violation: &Violation| {
                matches!(
                    violation.reason,
                    Required | NotSupported | TooLong | TooMany | TypeInvalid
                )
            };
            if report.violations().iter().any(blocks_rules) {
                let index = report.violations().len();
                report.add_invalid(
                    LazyPath::ROOT,
                    "the CEL rules are not run until the other violations are fixed",
                );
                report.set_kind(index..index + 1, ViolationKind::RulesSkipped);
            } else {
                RuleRunner::new(target.features, &PatternCache::default()).validate_object(
                    rules,
                    root,
                    object,
                    old,
                    is_ratcheting,
                    &mut report,
                );
            }
        }
        report
    }

    /// Validates the fields that the scale subresource reads.
    fn validate_scale(self, includes_spec: bool, report: &mut ViolationReport) {
        let Some(ScaleSubresource {
            spec_replicas_path,
            status_replicas_path,
            label_selector_path,
        }) = &self.target.version.subresources.scale
        else {
            return;
        };
        let is_count: fn(&Value) -> bool =
            |value| value.as_i64().is_some_and(|count| (0..=i32::MAX.into()).contains(&count));
        let checks = [
            (spec_replicas_path, is_count, "an integer from 0 to 2147483647"),
            (status_replicas_path, is_count, "an integer from 0 to 2147483647"),
            (label_selector_path, Value::is_string, "a string"),
        ];
        for (path, is_valid, expected) in checks.into_iter().skip(usize::from(!includes_spec)) {
            // A missing or null parent means that the field is absent. Any other parent must be an
            // object.
            let field =
                path.split('.').skip(1).try_fold(self.object, |parent, name| match parent {
                    Value::Object(fields) => fields.get(name).ok_or(true),
                    other => Err(other.is_null()),
                });
            if !path.is_empty() && !field.map_or_else(|is_absent| is_absent, is_valid) {
                report.add_invalid(
                    path.as_str(),
                    format_args!("must be {expected} for the scale subresource"),
                );
            }
        }
    }
}
