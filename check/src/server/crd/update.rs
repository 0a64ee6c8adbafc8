//! Validates a CRD update: the immutable fields, and the rules that it may keep although a create
//! would reject them.

use super::definition::{ConversionConfig, CrdSpec, CrdVersion};
use super::{CrdAnalysis, CrdDefinition};
use crate::diagnostics::path::{AliasedLocation, LazyPath, for_each_node};
use crate::diagnostics::violation::{QuotedString, ViolationReport, Violations};
use crate::go::format::decode_base64;
use crate::release::{Feature, FeatureSet};
use crate::server::rules::CompileOptions;
use crate::server::value::metadata::{get_string, lifecycle};
use base64::alphabet::STANDARD;
use serde_json::Value;
use std::collections::HashSet;
use structural_schema_types::Schema;

/// The CRD that an update replaces.
pub(crate) struct OldCrd {
    definition: CrdDefinition,
    /// The text of every `rule` and `messageExpression`.
    expressions: HashSet<String>,
    metadata: Value,
    stored_versions: Vec<String>,
    is_established: bool,
}

impl OldCrd {
    /// Decodes `crd`. Without a status, it is treated as established, with objects in its storage
    /// version.
    pub fn new(crd: Value, features: FeatureSet) -> Result<Self, Violations> {
        let status = crd.get("status").cloned().unwrap_or_default();
        let CrdAnalysis { definition, metadata, .. } = super::analyze_crd(crd, features, None)?;
        let stored_versions = list_stored_versions(&status, &definition.spec);
        let is_established = status["conditions"]
            .as_array()
            .filter(|conditions| !conditions.is_empty())
            .is_none_or(|conditions| {
                conditions.iter().any(|condition| {
                    condition["type"] == "Established" && condition["status"] == "True"
                })
            });
        let mut expressions = HashSet::new();
        for schema in definition.schemas.iter().flatten() {
            for_each_node(&schema.root, &LazyPath::ROOT, &mut |node, _| {
                let texts = node
                    .validations
                    .iter()
                    .flat_map(|rule| [Some(&rule.rule), rule.message_expression.as_ref()]);
                expressions.extend(texts.flatten().cloned());
            });
        }
        Ok(OldCrd { definition, expressions, metadata, stored_versions, is_established })
    }

    /// Returns the options for compiling the rules of `schema`, which `versions` share.
    pub(super) fn build_compile_options<'s>(
        &'s self,
        schema: &Schema,
        versions: &[CrdVersion],
        features: FeatureSet<'s>,
    ) -> CompileOptions<'s> {
        let had_schema = |version: &CrdVersion| {
            let index =
                self.definition.spec.versions.iter().position(|old| old.name == version.name);
            index
                .and_then(|index| self.definition.get_schema(index))
                .is_some_and(|old| old.root == *schema)
        };
        CompileOptions {
            features,
            stored_expressions: Some(&self.expressions),
            is_unchanged: versions.iter().all(had_schema),
        }
    }

    /// Fails unless the name, `uid` and `resourceVersion` in `metadata` match this CRD.
    pub(super) fn validate_identity(&self, metadata: &Value) -> Result<(), Violations> {
        if metadata["name"] != self.metadata["name"] {
            let message = format_args!("an update cannot rename the CRD {}", self.metadata["name"]);
            return Err(Violations::from_decode_error("metadata.name", message));
        }
        lifecycle::validate_preconditions(metadata, &self.metadata, false)
    }

    pub(super) fn validate_changes(
        &self,
        spec: &CrdSpec,
        features: FeatureSet,
        report: &mut ViolationReport,
    ) {
        let old = &self.definition.spec;
        for (path, new, old, is_immutable) in [
            ("spec.scope", &spec.scope, &old.scope, self.is_established),
            ("spec.names.kind", &spec.names.kind, &old.names.kind, self.is_established),
            ("spec.group", &spec.group, &old.group, true),
            ("spec.names.plural", &spec.names.plural, &old.names.plural, true),
        ] {
            if is_immutable && new != old {
                report.add_invalid(
                    path,
                    format_args!("an update cannot change this from {}", QuotedString(old)),
                );
            }
        }
        for (index, stored) in self.stored_versions.iter().enumerate() {
            if spec.versions.iter().all(|version| version.name != *stored) {
                let message = format_args!(
                    "objects may be stored as {}, so that version must stay in `spec.versions` \
                     until they are migrated and it is removed from `status.storedVersions`",
                    QuotedString(stored)
                );
                let list = LazyPath::from_location(&"status.storedVersions");
                report.add_invalid(
                    AliasedLocation {
                        server_field: list.join_index(index),
                        location: "spec.versions",
                    },
                    message,
                );
            }
        }
        if self.is_established
            && has_invalid_ca_bundle(spec.conversion.as_ref())
            && !has_invalid_ca_bundle(old.conversion.as_ref())
            && features.has_feature(Feature::CaBundleCheck)
        {
            report.add_invalid(
                LazyPath::from_location(&super::conversion::CLIENT_CONFIG_PATH)
                    .join_field("caBundle"),
                "contains no PEM certificate",
            );
        }
    }
}

/// Returns the versions in which objects may be stored: those in the CRD's `status`, and the
/// storage version of `spec`.
pub(crate) fn list_stored_versions(status: &Value, spec: &CrdSpec) -> Vec<String> {
    let listed = status["storedVersions"].as_array().into_iter().flatten();
    let mut names: Vec<_> = listed.map(|name| get_string(name).to_owned()).collect();
    for version in spec.versions.iter().filter(|version| version.storage) {
        if !names.contains(&version.name) {
            names.push(version.name.clone());
        }
    }
    names
}

fn has_invalid_ca_bundle(conversion: Option<&ConversionConfig>) -> bool {
    let client = conversion.and_then(|conversion| conversion.webhook.client_config.as_ref());
    client.is_some_and(|client| {
        !client.ca_bundle.is_empty() && !contains_certificate(&client.ca_bundle)
    })
}

/// Whether a PEM block in `bundle` contains one complete DER sequence. The server also parses it as
/// X.509.
fn contains_certificate(bundle: &[u8]) -> bool {
    let is_sequence = |der: Vec<u8>| match der[..] {
        [0x30, 0x81, length, ref content @ ..] => content.len() == usize::from(length),
        [0x30, 0x82, high, low, ref content @ ..] => {
            content.len() == usize::from(u16::from_be_bytes([high, low]))
        }
        _ => false,
    };
    let bundle = String::from_utf8_lossy(bundle);
    let blocks = bundle.split("-----BEGIN CERTIFICATE-----").skip(1);
    blocks
        .filter_map(|block| block.split_once("-----END CERTIFICATE-----"))
        .filter_map(|(body, _)| decode_base64(&body.replace(char::is_whitespace, ""), &STANDARD))
        .any(is_sequence)
}
