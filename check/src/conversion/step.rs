//! Converts one object to the other version, with the server's checks of a webhook's response.

use crate::diagnostics::field_pattern::FieldPattern;
use crate::explorer::Failure;
use crate::round_trip::{Codec, CodecError, WriteBackError, describe_value, store_output};
use crate::solver::ServedVersion;
use serde_json::{Value, json};
use std::fmt::{self, Display, Formatter};

/// The fields that the server requires a webhook to return unchanged.
const IDENTITY_FIELDS: [&[&str]; 4] =
    [&["kind"], &["metadata", "name"], &["metadata", "namespace"], &["metadata", "uid"]];

#[derive(Clone, Copy)]
pub(super) struct ConversionStep<'s> {
    pub source: ServedVersion<'s>,
    pub target: ServedVersion<'s>,
    pub codec: Codec,
}

impl Display for ConversionStep<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "the conversion from `{}` to `{}`", self.source.name, self.target.name)
    }
}

impl ConversionStep<'_> {
    /// Converts `object`. Like the server, it takes only the labels and the annotations from the
    /// converted metadata. Each changed identity field is added to `failures`.
    pub fn convert_object(
        self,
        object: &Value,
        failures: &mut Vec<Failure>,
    ) -> Result<Value, Failure> {
        let mut converted =
            self.codec.transcode_object(object).map_err(|error| self.describe_error(error))?;
        if converted["apiVersion"] != self.target.format_api_version() {
            let actual = describe_value(converted.get("apiVersion"));
            let message = format_args!("{self} writes {actual} as the `apiVersion`");
            return Err(Failure::new_located(FieldPattern::from_names(&["apiVersion"]), message));
        }
        for names in IDENTITY_FIELDS {
            let [before, after] = [object, &converted].map(|resource| {
                let value = names.iter().fold(resource, |parent, name| &parent[name]);
                Some(value).filter(|value| !value.is_null())
            });
            if before != after {
                let [before, after] = [before, after].map(describe_value);
                let message = format_args!(
                    "{self} changes {before} to {after}, so the server fails the request"
                );
                failures.push(Failure::new_located(FieldPattern::from_names(names), message));
            }
        }
        let mut metadata = object["metadata"].as_object().cloned().unwrap_or_default();
        for name in ["labels", "annotations"] {
            match &converted["metadata"][name] {
                entries if entries.is_null() || *entries == json!({}) => metadata.remove(name),
                entries => metadata.insert(name.into(), entries.clone()),
            };
        }
        converted["metadata"] = metadata.into();
        converted["kind"] = object["kind"].clone();
        Ok(converted)
    }

    /// Returns the `converted` object as the target version stores it.
    pub fn store_object(self, mut converted: Value) -> Result<Value, Failure> {
        // A create discards the `uid`.
        let uid = converted["metadata"].as_object_mut().and_then(|fields| fields.remove("uid"));
        let mut stored =
            store_output(self.target, &converted, None).map_err(|(field, error)| {
                let target = self.target.name;
                let message = match error {
                    WriteBackError::Rejected { message, .. } => {
                        format!("{self} writes a value that `{target}` rejects: {message}")
                    }
                    _ => format!("{self} writes this field, and `{target}` prunes it"),
                };
                Failure::new_located(field, message)
            })?;
        if let Some(uid) = uid {
            stored["metadata"]["uid"] = uid;
        }
        Ok(stored)
    }

    fn describe_error(self, error: CodecError) -> Failure {
        Failure::new_unlocated(match error {
            CodecError::Read(error) => format!(
                "the type of `{}` cannot read what the server stores: {error}",
                self.source.name
            ),
            CodecError::Conversion { message } => format!("{self} fails: {message}"),
            CodecError::Write(error) => {
                format!("the result of {self} is not serializable: {error}")
            }
        })
    }
}
