//! The errors of passing an object through the tested type.

use std::any::Any;
use std::fmt::{self, Display, Formatter};

/// The stage at which a [`Codec`](super::Codec) fails.
#[derive(PartialEq)]
pub(crate) enum CodecError {
    Read(DeserializeError),
    Conversion { message: String },
    Write(SerializeError),
}

impl CodecError {
    pub(super) fn from_read_error(error: serde_json::Error) -> Self {
        let position = format!(" at line {} column {}", error.line(), error.column());
        let message = truncate_message(error.to_string().trim_end_matches(&position));
        CodecError::Read(DeserializeError::Deserialize { message })
    }

    pub(super) fn from_conversion_error(error: &dyn Display) -> Self {
        CodecError::Conversion { message: truncate_message(&error.to_string()) }
    }

    pub(super) fn from_conversion_panic(payload: Box<dyn Any + Send>) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        match text.or(payload.downcast_ref::<&str>().copied()) {
            Some(text) => CodecError::from_conversion_error(&format_args!("it panics: {text}")),
            None => CodecError::from_conversion_error(&"it panics"),
        }
    }
}

/// Truncates `message` to 300 bytes, because some errors quote the whole value.
fn truncate_message(message: &str) -> String {
    message[..message.floor_char_boundary(300)].to_owned()
}

impl Display for CodecError {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read(error) => error.fmt(f),
            Self::Conversion { message } => f.write_str(message),
            Self::Write(error) => error.fmt(f),
        }
    }
}

/// The reason that the tested type cannot deserialize an object.
#[derive(PartialEq)]
pub(crate) enum DeserializeError {
    Deserialize { message: String },
    Panic,
    InvalidOutput { message: String },
}

impl Display for DeserializeError {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Deserialize { message } => f.write_str(message),
            Self::Panic => write!(f, "it panics"),
            Self::InvalidOutput { message } => {
                write!(f, "its serialized form is not JSON: {message}")
            }
        }
    }
}

/// An error from the tested type's `Serialize` implementation.
#[derive(PartialEq)]
pub(crate) struct SerializeError {
    message: String,
    /// Whether the value is a `skip_serializing` variant, which is not meant to be serialized.
    pub is_skipped_variant: bool,
}

impl From<serde_json::Error> for SerializeError {
    fn from(error: serde_json::Error) -> Self {
        // serde's derive raises this through `ser::Error::custom`, so only the message identifies
        // it.
        let message = error.to_string();
        SerializeError { is_skipped_variant: message.ends_with("cannot be serialized"), message }
    }
}

impl Display for SerializeError {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// The reason that the server or the tested type does not preserve a serialized object.
pub(crate) enum WriteBackError {
    Rejected { is_update: bool, message: String },
    Pruned,
    Unreadable(DeserializeError),
    Unstable { first: String, second: String },
}

impl Display for WriteBackError {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rejected { is_update, message } => {
                let request = if *is_update { ", as an update of the stored object" } else { "" };
                write!(f, "the server rejects the serialized value{request}: {message}")
            }
            Self::Pruned => write!(f, "the type serializes this field, and the server prunes it"),
            Self::Unreadable(error) => {
                write!(f, "the type cannot deserialize its own output: {error}")
            }
            Self::Unstable { first, second } => write!(
                f,
                "the type serializes {first} on the first round trip, and {second} on the second"
            ),
        }
    }
}
