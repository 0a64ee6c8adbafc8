//! Validates a CRD's name, group, scope and resource names.

use super::definition::{CrdNames, CrdSpec};
use crate::diagnostics::path::LazyPath;
use crate::diagnostics::violation::{QuotedString, Reason, ViolationReport};
use crate::go::format::url::Url;
use crate::server::value::metadata::{self, MetadataOwner};
use serde_json::Value;
use structural_schema_types::name_syntax;
use structural_schema_types::server::APPROVAL_ANNOTATION;

pub(super) fn validate_identity(metadata: &Value, spec: &CrdSpec, report: &mut ViolationReport) {
    metadata::validate_metadata(metadata, MetadataOwner::New, &LazyPath::new("metadata"), report);
    let expected = format!("{}.{}", spec.names.plural, spec.group);
    for member in ["name", "generateName"] {
        if metadata[member].as_str().is_some_and(|name| name != expected) {
            let message = format_args!(
                "must be the plural, a dot and the group: {}",
                QuotedString(&expected)
            );
            report.add_invalid(LazyPath::new("metadata").join_field(member), message);
        }
    }
    if spec.group.is_empty() {
        report.add_required("spec.group", "a CRD requires a group");
    } else {
        let has_dot = spec.group.contains('.').ok_or(name_syntax::NameError::MissingDot);
        report.add_name_error(
            "spec.group",
            &spec.group,
            name_syntax::validate_dns1123_subdomain(&spec.group).and(has_dot),
        );
    }
    validate_approval(
        &spec.group,
        metadata::get_string(&metadata["annotations"][APPROVAL_ANNOTATION]),
        report,
    );
    match spec.scope.as_str() {
        "Cluster" | "Namespaced" => {}
        "" => report.add_required("spec.scope", "must be `Cluster` or `Namespaced`"),
        _ => report.add_violation(
            "spec.scope",
            Reason::NotSupported,
            "must be `Cluster` or `Namespaced`",
        ),
    }
    if spec.preserve_unknown_fields {
        report.add_invalid(
            "spec.preserveUnknownFields",
            "set `x-kubernetes-preserve-unknown-fields` in the schema instead",
        );
    }
    validate_names(&spec.names, report);
}

fn validate_approval(group: &str, approval: &str, report: &mut ViolationReport) {
    let is_within = |domain| {
        group.strip_suffix(domain).is_some_and(|start| start.is_empty() || start.ends_with('.'))
    };
    let is_link = || {
        Url::parse_request(approval)
            .is_some_and(|url| !url.scheme.is_empty() && !url.host.is_empty())
    };
    if ["k8s.io", "kubernetes.io"].into_iter().any(is_within)
        && !approval.starts_with("unapproved")
        && !is_link()
    {
        report.add_violation(
            LazyPath::from_location(&"metadata.annotations").join_key(APPROVAL_ANNOTATION),
            if approval.is_empty() { Reason::Required } else { Reason::Invalid },
            "a reserved Kubernetes group requires the URL of its approval here, or a reason that \
             begins with `unapproved`",
        );
    }
}

fn validate_names(names: &CrdNames, report: &mut ViolationReport) {
    let path = LazyPath::from_location(&"spec.names");
    let singular = names.resolve_singular();
    let list_kind = names.resolve_list_kind();
    for (field, name, result) in [
        ("plural", &names.plural, name_syntax::validate_dns1035_label(&names.plural)),
        ("singular", &singular, name_syntax::validate_dns1035_label(&singular)),
        ("kind", &names.kind, name_syntax::validate_kind(&names.kind)),
        ("listKind", &list_kind, name_syntax::validate_kind(&list_kind)),
    ] {
        if name.is_empty() {
            report.add_required(path.join_field(field), "a CRD requires this name");
        } else {
            report.add_name_error(path.join_field(field), name, result);
        }
    }
    if !list_kind.is_empty() && list_kind == names.kind {
        report.add_invalid(path.join_field("listKind"), "must differ from the kind");
    }
    for (field, list) in [("shortNames", &names.short_names), ("categories", &names.categories)] {
        for (index, name) in list.iter().enumerate() {
            report.add_name_error(
                path.join_field(field).join_index(index),
                name,
                name_syntax::validate_dns1035_label(name),
            );
        }
    }
}
