//! Converts a YAML scalar to JSON as kubectl does, both as a value and as a key.

use super::error::BuildError;
use super::node::NodeContent;
use crate::go::format::decode_base64;
use crate::go::format::float::format_go_float;
use crate::input::to_stored_form;
use crate::yaml::plain_scalar::{ScalarType, resolve_plain_scalar};
use granit_parser::{ScalarStyle, Tag};
use serde_json::Value;
use std::borrow::Cow;

/// A scalar with its resolved type.
#[derive(Clone)]
pub(super) struct Scalar<'a> {
    pub text: Cow<'a, str>,
    scalar_type: ScalarType,
    /// Whether this is the merge key `<<` when it is used as a key.
    pub is_merge_key: bool,
}

impl<'a> Scalar<'a> {
    /// Creates a scalar from a JSON token. `text` is required only for a string.
    pub fn from_json(scalar_type: ScalarType, text: &str) -> Self {
        Scalar { text: text.to_owned().into(), scalar_type, is_merge_key: false }
    }

    pub fn new(
        mut text: Cow<'a, str>,
        style: ScalarStyle,
        tag: Option<&Tag>,
    ) -> Result<Self, BuildError> {
        let Some(tag) = tag else {
            let is_plain = matches!(style, ScalarStyle::Plain { .. });
            let scalar_type =
                if is_plain { resolve_plain_scalar(&text) } else { ScalarType::String };
            return Ok(Scalar { is_merge_key: is_plain && text == "<<", text, scalar_type });
        };
        let name = tag.suffix_in_namespace("tag:yaml.org,2002:").unwrap_or_default();
        let scalar_type = match (&*name, resolve_plain_scalar(&text)) {
            ("null", scalar_type @ ScalarType::Null)
            | ("bool", scalar_type @ ScalarType::Bool(_))
            | ("int", scalar_type @ ScalarType::Integer(_))
            | ("float", scalar_type @ ScalarType::Float(_)) => scalar_type,
            ("float", ScalarType::Integer(integer)) => ScalarType::Float(integer as f64),
            ("null" | "bool" | "int" | "float", _) => {
                return Err(BuildError::TagMismatch {
                    text: text.into_owned(),
                    tag: name.to_string(),
                });
            }
            ("binary", _) => {
                let bytes =
                    decode_base64(&text.replace(['\r', '\n'], ""), &base64::alphabet::STANDARD);
                text =
                    String::from_utf8_lossy_owned(bytes.ok_or(BuildError::InvalidBase64)?).into();
                ScalarType::String
            }
            _ => ScalarType::String,
        };
        Ok(Scalar { is_merge_key: name == "merge" && text == "<<", text, scalar_type })
    }

    pub fn into_value(self) -> Result<NodeContent<'a>, BuildError> {
        let float = match self.scalar_type {
            ScalarType::Null => return Ok(NodeContent::Null),
            ScalarType::Bool(flag) => return Ok(NodeContent::Bool(flag)),
            ScalarType::String => return Ok(NodeContent::String(self.text)),
            ScalarType::Integer(integer) => match i64::try_from(integer) {
                Ok(integer) => return Ok(NodeContent::Number(integer.into())),
                Err(_) => integer as f64,
            },
            ScalarType::Float(float) => float,
        };
        match to_stored_form(float.into()) {
            Value::Number(number) => Ok(NodeContent::Number(number)),
            _ => Err(BuildError::NonFiniteNumber { text: self.text.into_owned() }),
        }
    }

    /// Converts the scalar to a key. A boolean or a number is formatted again, so that `on` becomes
    /// `true`.
    pub fn to_key(&self) -> Result<Cow<'a, str>, BuildError> {
        Ok(match self.scalar_type {
            ScalarType::String => self.text.clone(),
            ScalarType::Bool(flag) => flag.to_string().into(),
            ScalarType::Integer(integer) if i64::try_from(integer).is_ok() => {
                integer.to_string().into()
            }
            ScalarType::Float(float) => format_float_key(float as f32).into(),
            ScalarType::Null | ScalarType::Integer(_) => {
                return Err(BuildError::InvalidKey { text: self.text.to_string() });
            }
        })
    }
}

/// Formats `float` like Go's `%g`, with YAML's names for infinity and NaN.
fn format_float_key(float: f32) -> String {
    format_go_float(float)
        .unwrap_or_else(|| float.to_string().replace("inf", ".inf").replace("NaN", ".nan"))
}
