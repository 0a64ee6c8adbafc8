//! The types of a CRD's `spec`, excluding its schemas. As in Go, an absent field has its zero
//! value.

use crate::go::format::decode_base64;
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::{Map, Value};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct CrdSpec {
    pub group: String,
    pub names: CrdNames,
    pub scope: String,
    pub versions: Vec<CrdVersion>,
    pub conversion: Option<ConversionConfig>,
    pub preserve_unknown_fields: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct CrdNames {
    pub plural: String,
    pub singular: String,
    pub short_names: Vec<String>,
    pub kind: String,
    pub list_kind: String,
    pub categories: Vec<String>,
}

impl CrdNames {
    /// Returns `singular`, or the server's default for it.
    pub fn resolve_singular(&self) -> String {
        if self.singular.is_empty() { self.kind.to_lowercase() } else { self.singular.clone() }
    }

    /// Returns `listKind`, or the server's default for it.
    pub fn resolve_list_kind(&self) -> String {
        if self.list_kind.is_empty() && !self.kind.is_empty() {
            format!("{}List", self.kind)
        } else {
            self.list_kind.clone()
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct CrdVersion {
    pub name: String,
    pub served: bool,
    pub storage: bool,
    pub deprecated: bool,
    pub deprecation_warning: Option<String>,
    pub subresources: Subresources,
    pub additional_printer_columns: Vec<PrinterColumn>,
    pub selectable_fields: Vec<SelectableField>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
pub(crate) struct Subresources {
    pub status: Option<Map<String, Value>>,
    pub scale: Option<ScaleSubresource>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ScaleSubresource {
    pub spec_replicas_path: String,
    pub status_replicas_path: String,
    pub label_selector_path: String,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct PrinterColumn {
    pub name: String,
    #[serde(rename = "type")]
    pub type_: String,
    pub format: String,
    pub description: String,
    pub priority: i32,
    pub json_path: String,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct SelectableField {
    pub json_path: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct ConversionConfig {
    pub strategy: String,
    pub webhook: WebhookConfig,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct WebhookConfig {
    pub client_config: Option<ClientConfig>,
    pub conversion_review_versions: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct ClientConfig {
    pub url: Option<String>,
    pub service: Option<ServiceReference>,
    #[serde(rename = "caBundle", deserialize_with = "deserialize_base64")]
    pub ca_bundle: Vec<u8>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct ServiceReference {
    pub namespace: String,
    pub name: String,
    pub path: String,
    pub port: Option<i32>,
}

fn deserialize_base64<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    let text = String::deserialize(deserializer)?.replace(['\r', '\n'], "");
    decode_base64(&text, &base64::alphabet::STANDARD)
        .ok_or_else(|| D::Error::custom("`caBundle` is not base64"))
}
