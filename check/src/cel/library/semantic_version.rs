//! The CEL functions on semantic versions.

use super::{CallContext, CallResult};
use crate::cel::values::{OpaqueValue, Value, create_error};
use crate::diagnostics::violation::QuotedString;
use semver::{BuildMetadata, Version};

impl OpaqueValue for Version {
    fn get_type_name(&self) -> &'static str {
        "kubernetes.Semver"
    }

    fn equals(&self, other: &Value) -> Option<bool> {
        Some(self == other.downcast::<Self>()?)
    }
}

pub(super) fn call_semver_function<'v>(
    call: CallContext,
    operands: &[Value<'v>],
) -> CallResult<'v> {
    let name = call.overload.name;
    let version = || operands.first()?.downcast::<Version>();
    Some(match (name, operands) {
        ("semver" | "isSemver", [source, normalizes @ ..]) => {
            let source = source.as_str()?;
            let normalizes = matches!(normalizes, [Value::Bool(true)]);
            let parsed = if normalizes {
                normalize_version(source).and_then(|source| parse_version(&source))
            } else {
                parse_version(source)
            };
            match name {
                "isSemver" => Ok(Value::Bool(parsed.is_some())),
                _ => parsed.map(Value::from_opaque).ok_or_else(|| {
                    create_error(format_args!("{} is not a semantic version", QuotedString(source)))
                }),
            }
        }
        ("major", _) => Ok(Value::Int(version()?.major as i64)),
        ("minor", _) => Ok(Value::Int(version()?.minor as i64)),
        ("patch", _) => Ok(Value::Int(version()?.patch as i64)),
        _ => return None,
    })
}

/// Parses `source` and drops its build metadata, which comparisons ignore.
fn parse_version(source: &str) -> Option<Version> {
    Some(Version { build: BuildMetadata::EMPTY, ..Version::parse(source).ok()? })
}

/// Removes a leading `v` and leading zeros from `source`, and adds a missing minor or patch number.
fn normalize_version(source: &str) -> Option<String> {
    let strip_leading_zeros = |part: &str| match part.trim_start_matches('0') {
        rest if part.len() <= 1 || rest.starts_with(|c: char| c.is_ascii_digit()) => {
            if rest.is_empty() { part } else { rest }.to_owned()
        }
        rest => format!("0{rest}"),
    };
    let mut parts: Vec<_> =
        source.trim_prefix('v').splitn(3, '.').map(strip_leading_zeros).collect();
    if parts.len() < 3 && parts.last()?.contains(['+', '-']) {
        return None;
    }
    parts.resize(3, "0".into());
    Some(parts.join("."))
}
