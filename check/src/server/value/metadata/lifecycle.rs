//! The server's metadata requirements that are specific to a create or an update request.

use super::{get_items, get_string};
use crate::diagnostics::path::LazyPath;
use crate::diagnostics::violation::{
    QuotedString, Reason, ValueSummary, ViolationReport, Violations,
};
use serde_json::Value;

const RESOURCE_VERSION: &str = "metadata.resourceVersion";

/// Parses the `resourceVersion` of `metadata`. Returns 0 if it is absent, and `None` if it is not a
/// number.
fn parse_resource_version(metadata: &Value) -> Option<u64> {
    match get_string(&metadata["resourceVersion"]) {
        "" => Some(0),
        digits => digits.parse().ok().filter(|_| !digits.starts_with('+')),
    }
}

pub(crate) fn validate_create(metadata: &Value) -> Result<(), Violations> {
    let mut report = ViolationReport::default();
    if parse_resource_version(metadata).is_some_and(|version| version != 0) {
        report.add_invalid(RESOURCE_VERSION, "must not be set in a create request");
    }
    report.into_result()
}

/// Checks that the `uid` and `resourceVersion` of `metadata` match those of `old`.
pub(crate) fn validate_preconditions(
    metadata: &Value,
    old: &Value,
    requires_version: bool,
) -> Result<(), Violations> {
    let mut report = ViolationReport::default();
    let differs =
        |name| !old[name].is_null() && !metadata[name].is_null() && metadata[name] != old[name];
    let stored = |name| ValueSummary(&old[name]);
    match parse_resource_version(metadata) {
        _ if differs("uid") => {
            report.add_violation(
                "metadata.uid",
                Reason::Conflict,
                format_args!("the stored object has {}", stored("uid")),
            );
        }
        None => report.add_invalid(RESOURCE_VERSION, "must be a number"),
        Some(0) if requires_version => report.add_invalid(
            RESOURCE_VERSION,
            "an update requires the `resourceVersion` of the stored object",
        ),
        Some(1..) if differs("resourceVersion") => {
            let message = format_args!("the stored object has {}", stored("resourceVersion"));
            report.add_violation(RESOURCE_VERSION, Reason::Conflict, message);
        }
        Some(_) => {}
    }
    report.into_result()
}

/// Copies the server-owned fields from `old` to `metadata`.
pub(crate) fn prepare_for_update(metadata: &mut Value, old: &Value, is_namespaced: bool) {
    let Value::Object(fields) = metadata else { return };
    fields.retain(|name, _| match name.as_str() {
        "generation" | "selfLink" | "creationTimestamp" => false,
        "deletionTimestamp" => old[name].is_null(),
        "namespace" => is_namespaced,
        _ => true,
    });
    for name in [
        "generation",
        "creationTimestamp",
        "deletionTimestamp",
        "deletionGracePeriodSeconds",
        "uid",
    ] {
        if let Some(old_value) = old.get(name) {
            fields.entry(name).or_insert_with(|| old_value.clone());
        }
    }
    if let Some(namespace) = old.get("namespace").filter(|_| is_namespaced) {
        fields.entry("namespace").or_insert_with(|| namespace.clone());
    }
}

/// Reports the fields of `metadata` that an update may not change. Call [`prepare_for_update`]
/// first.
pub(crate) fn validate_metadata_changes(metadata: &Value, old: &Value) -> ViolationReport {
    let (path, mut report) = (LazyPath::new("metadata"), ViolationReport::default());
    for name in ["deletionTimestamp", "deletionGracePeriodSeconds"] {
        if metadata[name] != old[name] {
            report.add_invalid(path.join_field(name), "only a delete can set this field");
        }
    }
    if !old["deletionTimestamp"].is_null() {
        let old_finalizers: std::collections::HashSet<_> =
            get_items(&old["finalizers"]).iter().collect();
        if let Some(added) = get_items(&metadata["finalizers"])
            .iter()
            .find(|finalizer| !old_finalizers.contains(finalizer))
        {
            let message = format_args!(
                "{} cannot be added to an object that is being deleted",
                QuotedString(get_string(added))
            );
            report.add_forbidden(path.join_field("finalizers"), message);
        }
    }
    report
}
