//! The serde operations and the conversions of the tested types, without their type parameters.

use super::deserializer;
use super::error::{CodecError, DeserializeError};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Deserializes one type, converts it, and serializes the result.
#[derive(Clone, Copy)]
pub(crate) struct Codec {
    transcode: fn(&[u8]) -> Result<Vec<u8>, CodecError>,
    is_incomplete: fn(&Value) -> bool,
}

impl Codec {
    /// Creates the codec that deserializes and serializes `T`.
    pub fn new<T: Serialize + DeserializeOwned>() -> Self {
        Codec::with_conversion::<T, T>()
    }

    pub fn with_conversion<Source, Target>() -> Self
    where
        Source: DeserializeOwned,
        Target: Serialize + TryFrom<Source, Error: Display>,
    {
        Codec {
            transcode: transcode_json::<Source, Target>,
            is_incomplete: deserializer::is_incomplete::<Source>,
        }
    }

    /// Returns the output for `object`, without involving the server.
    pub fn transcode_object(self, object: &Value) -> Result<Value, CodecError> {
        let json = serde_json::to_vec(object).expect("a `Value` always serializes");
        let output = (self.transcode)(&json)?;
        let mut deserializer = serde_json::Deserializer::from_slice(&output);
        deserializer.disable_recursion_limit();
        Value::deserialize(&mut deserializer).map_err(|error| {
            CodecError::Read(DeserializeError::InvalidOutput { message: error.to_string() })
        })
    }

    /// Whether deserializing `object` fails because a field or a list item is missing.
    pub fn is_incomplete(self, object: &Value) -> bool {
        catch_unwind(|| (self.is_incomplete)(object)).unwrap_or(false)
    }

    /// Whether the tested type deserializes `object` and ignores one value in it. `with_value`
    /// returns `object` with that value replaced by its argument.
    pub fn ignores_value(self, object: &Value, with_value: impl Fn(Value) -> Value) -> bool {
        let output = self.transcode_object(object);
        !matches!(output, Err(CodecError::Read(_)))
            && [json!(true), json!([["a"], 1])]
                .into_iter()
                .all(|invalid_value| self.transcode_object(&with_value(invalid_value)) == output)
    }
}

/// Deserializes `json` as `Source`, converts it to `Target`, and serializes the result. It parses
/// text as a client does, because serde_json deserializes a `Value` more leniently.
fn transcode_json<Source, Target>(json: &[u8]) -> Result<Vec<u8>, CodecError>
where
    Source: DeserializeOwned,
    Target: Serialize + TryFrom<Source, Error: Display>,
{
    let transcode = || {
        let source: Source = serde_json::from_slice(json).map_err(CodecError::from_read_error)?;
        let target = catch_unwind(AssertUnwindSafe(|| Target::try_from(source)))
            .map_err(CodecError::from_conversion_panic)?
            .map_err(|error| CodecError::from_conversion_error(&error))?;
        serde_json::to_vec(&target).map_err(|error| CodecError::Write(error.into()))
    };
    catch_unwind(transcode).unwrap_or(Err(CodecError::Read(DeserializeError::Panic)))
}
