//! The string formats that the server enforces, including its deviations from the standards.

mod email;
pub(crate) mod float;
mod network;
pub(crate) mod time;
pub(crate) mod url;

use super::pattern;
use crate::release::{Feature, FeatureSet};
use base64::Engine;
use base64::alphabet::{self, Alphabet};
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use std::borrow::Cow;
use structural_schema_types::name_syntax;
use structural_schema_types::{Schema, Type};

pub(crate) type FormatValidator = fn(&str) -> bool;

/// Removes the dashes from `format`, because the server ignores them.
fn normalize_format_name(format: &str) -> Cow<'_, str> {
    match format {
        "date-time" => "datetime".into(),
        _ if format.contains('-') => format.replace('-', "").into(),
        _ => format.into(),
    }
}

/// Returns the validator for `format`, if every release enforces it.
pub(crate) fn find_common_validator(format: &str) -> Option<FormatValidator> {
    Some(match &*normalize_format_name(format) {
        "bsonobjectid" => {
            |text| text.len() == 24 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
        }
        "byte" => |text| !text.is_empty() && decode_base64(text, &alphabet::STANDARD).is_some(),
        "cidr" => network::is_cidr,
        "creditcard" => is_credit_card,
        "date" => |text| time::parse_date(text).is_some(),
        "datetime" => time::is_date_time,
        "duration" => |text| time::parse_duration(text).is_some(),
        "email" => email::is_address,
        "hexcolor" => |text| matches_pattern("^#?([[:xdigit:]]{3}){1,2}$", text),
        "hostname" => network::is_hostname,
        "ipv4" => network::is_ipv4,
        "ipv6" => network::is_ipv6,
        "isbn" => |text| is_isbn10(text) || is_isbn13(text),
        "isbn10" => is_isbn10,
        "isbn13" => is_isbn13,
        "mac" => network::is_mac,
        "password" => |_| true,
        "rgbcolor" => is_rgb_color,
        "ssn" => |text| matches_pattern(r"^\d{3}[- ]\d{2}[- ]\d{4}$", text),
        "uri" => |text| url::Url::parse_request(text).is_some(),
        "uuid" => |text| parse_uuid_digits(text).is_some(),
        "uuid3" => |text| parse_uuid_digits(text).is_some_and(|digits| digits[12] == b'3'),
        "uuid4" => |text| is_standard_uuid(text, b'4'),
        "uuid5" => |text| is_standard_uuid(text, b'5'),
        _ => return None,
    })
}

/// Returns the validator that the release of `features` applies to objects for `format`.
pub(crate) fn find_object_validator(format: &str, features: FeatureSet) -> Option<FormatValidator> {
    find_validator(format, features, Feature::NameFormats)
}

/// Returns the validator that the release of `features` applies to schema defaults for `format`.
pub(crate) fn find_default_validator(
    format: &str,
    features: FeatureSet,
) -> Option<FormatValidator> {
    find_validator(format, features, Feature::NameFormatsInDefaults)
}

fn find_validator(
    format: &str,
    features: FeatureSet,
    name_formats: Feature,
) -> Option<FormatValidator> {
    if format == "email" && !features.has_feature(Feature::EmailAtIpAddress) {
        return Some(email::is_address_with_domain_name);
    }
    find_common_validator(format)
        .or_else(|| find_name_validator(format).filter(|_| features.has_feature(name_formats)))
}

fn find_name_validator(format: &str) -> Option<FormatValidator> {
    match &*normalize_format_name(format) {
        "k8sshortname" => Some(|text| name_syntax::validate_dns1123_label(text).is_ok()),
        "k8slongname" => Some(|text| name_syntax::validate_dns1123_subdomain(text).is_ok()),
        _ => None,
    }
}

/// Returns the `format` of `schema`, unless the server discards it before validating objects.
pub(crate) fn get_effective_format<'s>(
    schema: &'s Schema,
    features: FeatureSet,
) -> Option<&'s str> {
    let format = schema.format.as_deref()?;
    let is_kept = match (schema.type_, format) {
        (None | Some(Type::String), _) => find_object_validator(format, features).is_some(),
        (Some(Type::Integer), "int32" | "int64") | (Some(Type::Number), "float" | "double") => true,
        _ => {
            find_object_validator(format, features).is_some()
                && !features.has_feature(Feature::TypedFormats)
        }
    };
    is_kept.then_some(format)
}

pub(crate) fn decode_base64(text: &str, alphabet: &Alphabet) -> Option<Vec<u8>> {
    GeneralPurpose::new(alphabet, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true))
        .decode(text)
        .ok()
}

fn matches_pattern(pattern: &str, text: &str) -> bool {
    pattern::compile_regex(pattern).is_ok_and(|regex| regex.is_match(text))
}

fn parse_uuid_digits(text: &str) -> Option<Vec<u8>> {
    matches_pattern("^[[:xdigit:]]{8}(-?[[:xdigit:]]{4}){3}-?[[:xdigit:]]{12}$", text)
        .then(|| text.replace('-', "").into())
}

fn is_standard_uuid(text: &str, version: u8) -> bool {
    parse_uuid_digits(text)
        .is_some_and(|digits| digits[12] == version && b"89abAB".contains(&digits[16]))
}

fn is_space(c: char) -> bool {
    c.is_ascii_whitespace()
}

fn is_rgb_color(text: &str) -> bool {
    let is_channel =
        |text: &str| text.parse::<u8>().is_ok_and(|channel| channel.to_string() == text);
    let channels = text.strip_circumfix("rgb(", ')');
    channels.is_some_and(|channels| {
        channels.split(',').count() == 3
            && channels.split(',').all(|text| is_channel(text.trim_matches(is_space)))
    })
}

/// Whether `text` matches `pattern`, and the sum of its digits times `weight(index)` is a multiple
/// of `modulus`.
fn is_isbn(text: &str, pattern: &str, weight: fn(u32) -> u32, modulus: u32) -> bool {
    let digits = text.replace(|c| is_space(c) || c == '-', "");
    let terms = digits
        .chars()
        .zip(0..)
        .map(|(digit, index)| digit.to_digit(10).unwrap_or(10) * weight(index));
    matches_pattern(pattern, &digits) && terms.sum::<u32>().is_multiple_of(modulus)
}

fn is_isbn10(text: &str) -> bool {
    is_isbn(text, r"^\d{9}[\dX]$", |index| index + 1, 11)
}

fn is_isbn13(text: &str) -> bool {
    is_isbn(text, r"^\d{13}$", |index| 1 + index % 2 * 2, 10)
}

/// Whether `text` has a known issuer's prefix and length, and a valid Luhn checksum. Non-digits are
/// ignored.
fn is_credit_card(text: &str) -> bool {
    const ISSUERS: &str = concat!(
        r"^(4\d{12}|4\d{15}|5[1-5]\d{14}|6011\d{12}|65\d{14}|3[47]\d{13}|30[0-5]\d{11}|3[68]\d{12}",
        r"|2131\d{11}|1800\d{11}|35\d{14})$",
    );
    let digits = text.replace(|c: char| !c.is_ascii_digit(), "");
    let terms =
        digits.bytes().rev().zip(0..).map(|(digit, index)| u32::from(digit - b'0') << (index % 2));
    matches_pattern(ISSUERS, &digits)
        && terms.map(|term| term / 10 + term % 10).sum::<u32>().is_multiple_of(10)
}

#[cfg(test)]
mod tests {
    #[test]
    fn find_common_validator_supports_all_derive_formats() {
        for format in structural_schema_types::server::STRING_FORMATS {
            assert!(super::find_common_validator(format).is_some(), "{format}");
        }
    }
}
