//! Checks one object against one CRD, as kubectl applies it or as the cluster stores it.

use super::apply_size::{find_oversized_apply, may_be_oversized};
use super::report::{ObjectReport, Severity};
use crate::diagnostics::path::{FieldPath, Location};
use crate::release::{Feature, Release};
use crate::server::checker::Checker;
use crate::yaml::read::YamlNode;

const PRUNED_BY_STORAGE: &str = "the server drops this field, which the storage version lacks";

/// Checks the manifest `object` as `kubectl apply` creates it.
pub(super) fn check_applied_object(
    checker: &Checker,
    object: &YamlNode,
    report: &mut ObjectReport,
) {
    let without_nulls = remove_nulls_like_kubectl(object, checker.release());
    let request = without_nulls.as_ref().unwrap_or(object);
    // kubectl clears a `resourceVersion` before it creates an object, so `Checker::create` would be
    // too strict.
    let [unknown_fields, result] = checker.validate_object_strict(request, false);
    let is_valid = unknown_fields.is_ok() && result.is_ok();
    report.add_unknown_fields(unknown_fields, "");
    report.add_violations(Severity::Error, result.err().into_iter().flatten());

    let version_name = object.get_string("apiVersion").rsplit('/').next().unwrap_or_default();
    let spec = &checker.definition.spec;
    let Some(version) =
        spec.versions.iter().find(|version| version.served && version.name == version_name)
    else {
        return;
    };
    if version.deprecated {
        let text = version.deprecation_warning.as_ref().map_or_default(|text| format!(": {text}"));
        let message = format_args!("the version {version_name} is deprecated{text}");
        report.add_finding(Severity::Warning, &"apiVersion".to_field_path(), None, message);
    }
    if !version.storage {
        for path in checker.lost_in_storage(request).into_iter().flatten() {
            report.add_finding(Severity::Warning, &path, None, PRUNED_BY_STORAGE);
        }
    }
    if is_valid && object.has_null_field() {
        for path in checker.find_nulls_rejected_by_apply(object).into_iter().flatten() {
            let message = "`kubectl apply --server-side` rejects this null; omit the field";
            report.add_finding(Severity::Warning, &path, None, message);
        }
    }
    check_client_side_apply(object, report);
}

/// Checks `object` from the output of `kubectl get`, in its own version and in all others.
pub(super) fn check_stored_object(checker: &Checker, object: &YamlNode, report: &mut ObjectReport) {
    let [unknown_fields, result] = checker.validate_object_strict(object, true);
    report.add_unknown_fields(unknown_fields, "the stored value is pruned, since ");
    let own_violations: Vec<_> = result.err().into_iter().flatten().collect();
    report.add_violations(Severity::Error, own_violations.iter().cloned());
    for read in checker.read_in_other_versions(object, &own_violations).into_iter().flatten() {
        let name = &read.version.name;
        for path in &read.pruned_paths {
            if read.version.storage {
                report.add_finding(Severity::Error, path, None, PRUNED_BY_STORAGE);
            } else {
                let message = format_args!(
                    "the version {name} lacks this field, so a write through it drops the value"
                );
                report.add_finding(Severity::Warning, path, None, message);
            }
        }
        report.add_violations_in_version(name, read.violations);
    }
}

/// Returns `object` without its null fields, if it has one and kubectl `release` removes them.
pub(super) fn remove_nulls_like_kubectl<'a>(
    object: &YamlNode<'a>,
    release: Release,
) -> Option<YamlNode<'a>> {
    let removes_nulls = release.to_feature_set().has_feature(Feature::KubectlRemovesNulls);
    // `kubectl create` sends the nulls.
    (removes_nulls && !needs_kubectl_create(object) && object.has_null_field())
        .then(|| object.remove_null_fields())
}

fn needs_kubectl_create(object: &YamlNode) -> bool {
    object.get_field("metadata").is_some_and(|metadata| {
        metadata.get_string("name").is_empty() && !metadata.get_string("generateName").is_empty()
    })
}

/// Warns if `kubectl create` accepts `object`, but `kubectl apply` does not.
pub(super) fn check_client_side_apply(object: &YamlNode, report: &mut ObjectReport) {
    if needs_kubectl_create(object) {
        let message = "this works with `kubectl create`, but `kubectl apply` needs a name";
        let path = "metadata.generateName".to_field_path();
        report.add_finding(Severity::Warning, &path, None, message);
    }
    if may_be_oversized(object)
        && let Ok(json) = serde_json::to_value(object)
        && let Some(oversized) = find_oversized_apply(&json)
    {
        report.add_finding(Severity::Warning, &FieldPath::default(), None, oversized);
    }
}
