//! The named formats, such as `format.dns1123Label()`.

use super::{CallContext, CallResult};
use crate::cel::values::{OpaqueValue, Value};
use crate::go::format;
use structural_schema_types::name_syntax::{self, NameResult};

#[derive(Clone, Copy)]
pub(crate) struct NamedFormat {
    name: &'static str,
    pattern_length: u64,
    validate: fn(&str) -> NameResult,
}

const fn create_format(
    name: &'static str,
    pattern_length: u64,
    validate: fn(&str) -> NameResult,
) -> NamedFormat {
    NamedFormat { name, pattern_length, validate }
}

const NAMED_FORMATS: [NamedFormat; 13] = [
    create_format("dns1123Label", 30, name_syntax::validate_dns1123_label),
    create_format("dns1123Subdomain", 60, name_syntax::validate_dns1123_subdomain),
    create_format("dns1035Label", 30, name_syntax::validate_dns1035_label),
    create_format("dns1123LabelPrefix", 30, |text| {
        name_syntax::validate_prefix(text, name_syntax::validate_dns1123_label)
    }),
    create_format("dns1123SubdomainPrefix", 60, |text| {
        name_syntax::validate_prefix(text, name_syntax::validate_dns1123_subdomain)
    }),
    create_format("dns1035LabelPrefix", 30, |text| {
        name_syntax::validate_prefix(text, name_syntax::validate_dns1035_label)
    }),
    create_format("qualifiedName", 60, name_syntax::validate_qualified_name),
    create_format("labelValue", 40, name_syntax::validate_label_value),
    create_format("uri", 1103, |text| validate_schema_format("uri", text)),
    create_format("uuid", 70, |text| validate_schema_format("uuid", text)),
    create_format("byte", 84, |text| validate_schema_format("byte", text)),
    create_format("date", 71, |text| validate_schema_format("date", text)),
    create_format("datetime", 71, |text| validate_schema_format("datetime", text)),
];

fn validate_schema_format(name: &str, text: &str) -> NameResult {
    if format::find_common_validator(name).is_some_and(|is_valid| is_valid(text)) {
        Ok(())
    } else {
        Err(name_syntax::NameError::Format)
    }
}

impl NamedFormat {
    /// Returns the pattern length that the server uses to compute the cost of `validate`.
    pub fn pattern_length(&self) -> u64 {
        self.pattern_length
    }
}

impl OpaqueValue for NamedFormat {
    fn get_type_name(&self) -> &'static str {
        "kubernetes.NamedFormat"
    }

    fn equals(&self, other: &Value) -> Option<bool> {
        Some(self.name == other.downcast::<Self>()?.name)
    }
}

pub(super) fn call_format_function<'v>(
    call: CallContext,
    operands: &[Value<'v>],
) -> CallResult<'v> {
    let find_format = |name: &str| {
        NAMED_FORMATS.into_iter().find(|format| format.name == name).map(Value::from_opaque)
    };
    Some(Ok(match (call.overload.name, operands) {
        ("format.named", [Value::String(name)]) => Value::from_option(find_format(name)),
        ("validate", [format, Value::String(text)]) => {
            let error = (format.downcast::<NamedFormat>()?.validate)(text).err();
            Value::from_option(
                error.map(|error| Value::from_iter([Value::from_string(error.to_string())])),
            )
        }
        (name, _) => find_format(name.strip_prefix("format.")?)?,
    }))
}
