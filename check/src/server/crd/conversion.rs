//! Validates a CRD's conversion strategy and webhook. The server reports these fields under their
//! internal names.

use super::definition::{ClientConfig, ConversionConfig, CrdSpec, ServiceReference};
use crate::diagnostics::path::{AliasedLocation, LazyPath};
use crate::diagnostics::violation::{Reason, ViolationReport};
use crate::go::format::url::Url;
use std::collections::HashSet;
use structural_schema_types::name_syntax;

const STRATEGY_PATH: &str = "spec.conversion.strategy";
pub(super) const CLIENT_CONFIG_PATH: AliasedLocation<&str, &str> = AliasedLocation {
    server_field: "spec.conversion.webhookClientConfig",
    location: "spec.conversion.webhook.clientConfig",
};
const REVIEW_VERSIONS_PATH: AliasedLocation<&str, &str> = AliasedLocation {
    server_field: "spec.conversion.conversionReviewVersions",
    location: "spec.conversion.webhook.conversionReviewVersions",
};

pub(super) fn validate_conversion(spec: &CrdSpec, report: &mut ViolationReport) {
    let Some(ConversionConfig { strategy, webhook }) = &spec.conversion else { return };
    if spec.preserve_unknown_fields && strategy != "None" {
        report.add_invalid(STRATEGY_PATH, "must be `None` with `preserveUnknownFields`");
    }
    match strategy.as_str() {
        "Webhook" => {
            validate_client_config(webhook.client_config.as_ref(), report);
            return validate_review_versions(&webhook.conversion_review_versions, report);
        }
        "None" => {}
        "" => report.add_required(STRATEGY_PATH, "must be `None` or `Webhook`"),
        _ => {
            report.add_violation(STRATEGY_PATH, Reason::NotSupported, "must be `None` or `Webhook`")
        }
    }
    let has_versions = !webhook.conversion_review_versions.is_empty();
    for (path, is_set) in [
        (CLIENT_CONFIG_PATH, webhook.client_config.is_some()),
        (REVIEW_VERSIONS_PATH, has_versions),
    ] {
        if is_set {
            report.add_forbidden(path, "only allowed with the `Webhook` strategy");
        }
    }
}

fn validate_client_config(client: Option<&ClientConfig>, report: &mut ViolationReport) {
    let path = LazyPath::from_location(&CLIENT_CONFIG_PATH);
    match client {
        Some(ClientConfig { url: Some(url), service: None, .. }) => {
            let is_valid_url = |url: Url| {
                let has_extras = url.user.is_some()
                    || !url.fragment.is_empty()
                    || url.query.is_some_and(|query| !query.is_empty());
                url.scheme == "https" && !url.host.is_empty() && !has_extras
            };
            if !Url::parse_with_fragment(url).is_some_and(is_valid_url) {
                report.add_invalid(
                    path.join_field("url"),
                    "must be an https URL with a host, and no user, query or fragment",
                );
            }
        }
        Some(ClientConfig { url: None, service: Some(service), .. }) => {
            validate_service(service, &path.join_field("service"), report)
        }
        _ => report.add_required(path, "a webhook requires either a `url` or a `service`"),
    }
}

fn validate_service(service: &ServiceReference, path: &LazyPath, report: &mut ViolationReport) {
    // The server reports a missing name at `namespace`, and a missing namespace at `name`.
    for (field, other) in [("namespace", &service.name), ("name", &service.namespace)] {
        if other.is_empty() {
            report.add_required(
                path.join_field(field),
                "a webhook's service requires both a name and a namespace",
            );
        }
    }
    if service.port.is_some_and(|port| !(1..=65535).contains(&port)) {
        report.add_invalid(path.join_field("port"), "must be between 1 and 65535");
    }
    let are_names = |steps: &str| {
        steps
            .split_terminator('/')
            .all(|step| name_syntax::validate_dns1123_subdomain(step).is_ok())
    };
    if !service.path.is_empty() && !service.path.strip_prefix('/').is_some_and(are_names) {
        report.add_invalid(
            path.join_field("path"),
            "must begin with a slash, and have lower-case names as its segments",
        );
    }
}

fn validate_review_versions(versions: &[String], report: &mut ViolationReport) {
    let (path, mut seen) = (LazyPath::from_location(&REVIEW_VERSIONS_PATH), HashSet::new());
    for (index, version) in versions.iter().enumerate() {
        let result = if seen.insert(version.as_str()) {
            name_syntax::validate_dns1035_label(version)
        } else {
            Err(name_syntax::NameError::Duplicate)
        };
        report.add_name_error(path.join_index(index), version, result);
    }
    if !seen.contains("v1") && !seen.contains("v1beta1") {
        let reason = if versions.is_empty() { Reason::Required } else { Reason::Invalid };
        report.add_violation(path, reason, "must include `v1` or `v1beta1`");
    }
}
