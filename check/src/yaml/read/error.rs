//! The errors of building a document from parser events.

use crate::diagnostics::violation::QuotedString;
use crate::input::MAX_DEPTH;
use std::fmt::{self, Display, Formatter};

/// The reason that kubectl, or a limit of the checker, rejects a document.
#[derive(Debug)]
pub(super) enum BuildError {
    Syntax { message: String },
    TooDeep,
    TooManyValues { limit: usize },
    RecursiveAlias,
    ExcessiveAliasing,
    MergeOfListAlias,
    MergeOfNonObject,
    CollectionKey,
    InvalidKey { text: String },
    TagMismatch { text: String, tag: String },
    InvalidBase64,
    LineSeparator,
    NonFiniteNumber { text: String },
}

impl Display for BuildError {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Syntax { message } => write!(f, "invalid YAML: {message}"),
            Self::TooDeep => {
                write!(f, "the document nests more than {MAX_DEPTH} lists and objects")
            }
            Self::TooManyValues { limit } => {
                write!(f, "the document has more than {limit} keys and values; split it")
            }
            Self::RecursiveAlias => write!(f, "an alias is nested inside its own anchor"),
            Self::ExcessiveAliasing => write!(f, "the aliases make the document too large"),
            Self::MergeOfListAlias => write!(f, "`<<` does not accept an alias of a list"),
            Self::MergeOfNonObject => write!(f, "`<<` expects an object or a list of objects"),
            Self::CollectionKey => write!(f, "a key cannot be a list or an object"),
            Self::InvalidKey { text } => {
                write!(f, "kubectl does not accept `{text}` as a key; put it in quotes")
            }
            Self::TagMismatch { text, tag } => {
                write!(f, "{} is not a valid `!!{tag}`", QuotedString(text))
            }
            Self::InvalidBase64 => write!(f, "this `!!binary` value is not base64"),
            Self::LineSeparator => write!(
                f,
                "kubectl treats U+2028 and U+2029 as line breaks; write them as `\\L` and `\\P` in \
                 double quotes"
            ),
            Self::NonFiniteNumber { text } => write!(
                f,
                "JSON cannot represent the number `{text}`; put it in quotes if it is a string"
            ),
        }
    }
}
