//! The compile errors for values that an `immutable` rule cannot compare exactly.

use crate::analysis::immutable::comparison_error::{ComparisonError, ComparisonErrorKind};
use crate::analysis::immutable::{MAX_INDICES, MAX_LEVELS, MAX_TERMS, analyze_comparison};
use crate::shape::cursor::UnwrappedShape;
use crate::verify::error::message::{CheckResult, CompileError, format_decimal};

pub(crate) const fn check_comparable(unwrapped: &UnwrappedShape) -> CheckResult {
    let Err(ComparisonError { kind: cause, owner, field }) = analyze_comparison(unwrapped) else {
        return Ok(());
    };
    let error = message!("`immutable` cannot be enforced for {here}: ");
    let error = match (owner.is_empty(), field.is_empty()) {
        (true, true) => error.append_text(&["the value"]),
        (false, false) => error.append_text(&["`", owner, ".", field, "`"]),
        _ => error.append_text(&["`", owner, field, "`"]),
    };
    Err(append_explanation(cause, error)
        .append_text(&[". To compare the JSON as it is stored instead, replace `immutable` with \
         `validation(rule = \"self == oldSelf\")`"]))
}

/// Appends the explanation of `cause` to `error`, which must end with the sentence's subject.
const fn append_explanation(cause: ComparisonErrorKind, error: CompileError) -> CompileError {
    match cause {
        ComparisonErrorKind::FreeForm => error.append_text(&[
            " contains free-form JSON, and a CEL rule misses changes inside such JSON. Use a type \
             such as `BTreeMap<String, String>`, or put `immutable` on the other fields only",
        ]),
        ComparisonErrorKind::Resource => error.append_text(&[
            " contains an embedded resource, and a CEL rule cannot read most of a resource's \
             metadata. Put `immutable` on the fields of that resource",
        ]),
        ComparisonErrorKind::Partial => error.append_text(&[
            " is `partial`, so serde writes a missing field back as empty or zero, and a CEL rule \
             would treat that as a change. Remove `partial`",
        ]),
        ComparisonErrorKind::Converted => error.append_text(&[
            " is converted by `from`, `try_from`, `into`, `with` or `from_json_schema`, so serde \
             may write back other JSON than it read, and a CEL rule would treat that as a change. \
             If the conversion never alters the JSON, add `#[structural(lossless)]` beside it",
        ]),
        ComparisonErrorKind::Skipped => error.append_text(&[
            " has a value that `skip_serializing` or `skip_serializing_if` may omit, and a CEL \
             rule would treat the operator's next write as a change. Remove that attribute, or put \
             `immutable` on the other fields only. If the predicate only omits the default, add \
             `#[structural(lossless)]` to that field",
        ]),
        ComparisonErrorKind::SinglePrecision => error.append_text(&[
            " contains an `f32`, which serde may write back with other digits than were stored. \
             Use `f64`",
        ]),
        ComparisonErrorKind::NonCanonicalString(name) => error.append_text(&[
            " contains a `",
            name,
            "`, which serde may write back in another representation, and a CEL rule would treat \
             that as a change. Use a `String`, and parse the string in the operator",
        ]),
        ComparisonErrorKind::NonCanonicalKeys => error.append_text(&[
            " contains a map whose keys serde may write back in another representation, and a CEL \
             rule would treat that as a change. Use `String` keys",
        ]),
        ComparisonErrorKind::ParsedFormat(format) => error.append_text(&[
            " contains a string with `format = \"",
            format,
            "\"`. CEL parses such a string before comparing, and fails on some valid values. \
             Replace `format` with `pattern`",
        ]),
        ComparisonErrorKind::UnboundedList => append_max_items_advice(error.append_text(&[
            " contains a list whose items can be stored in several ways (for example, an `Option` \
             as null or missing), so a CEL rule must compare the items one by one",
        ])),
        ComparisonErrorKind::UnboundedSet => append_max_items_advice(error.append_text(&[
            " contains a set that CEL's `==` cannot compare regardless of order, so a CEL rule \
             must compare the items one by one",
        ])),
        ComparisonErrorKind::UnboundedOrder => append_max_items_advice(error.append_text(&[
            " contains a list with the list type \"set\" or \"map\". CEL's `==` ignores the order \
             of such a list and Rust does not, so a CEL rule must compare the items one by one",
        ]))
        .append_text(&[
            ". Or use `list_type = \"atomic\"`, or `no_upstream_markers` if the list is in a \
             Kubernetes type",
        ]),
        ComparisonErrorKind::UnboundedMap => error.append_text(&[
            " contains a map whose values can be stored in several ways (for example, an `Option` \
             as null or missing, or a quantity as a number), so a CEL rule must compare the values \
             one by one. Add `#[structural(max_properties = N)]` to that map",
        ]),
        ComparisonErrorKind::Untyped => error.append_text(&[
            " contains an enum whose variants differ in JSON type or have no tag, so a CEL rule \
             cannot read them. Give the enum a `#[serde(tag = \"...\")]`, or make every variant an \
             object (write a unit variant as `Name {}`)",
        ]),
        ComparisonErrorKind::Untagged => error.append_text(&[
            " has untagged variants that a CEL rule cannot distinguish by their keys. Replace \
             `#[serde(untagged)]` with `#[serde(tag = \"...\")]` on the enum",
        ]),
        ComparisonErrorKind::SharedKey => error.append_text(&[
            " has different types in different variants, and a CEL rule cannot read a field that \
             has two types. Rename the field in one variant, or give the field one type in all \
             variants",
        ]),
        ComparisonErrorKind::NullKey => error.append_text(&[
            " may be a key with the value null, which a CEL rule cannot distinguish from a missing \
             key. Remove the `Option` from the value, and write a unit variant as `Name {}`",
        ]),
        ComparisonErrorKind::UnselectableName => error.append_text(&[
            " has a name that cannot be written in a CEL rule. Rename the field to letters, digits \
             and `_ . - /`, not starting with a digit",
        ]),
        ComparisonErrorKind::FlattenedMap => error.append_text(&[
            " has a flattened map beside optional fields or variants, and a CEL rule cannot \
             distinguish their keys. Remove `#[serde(flatten)]` from the map",
        ]),
        ComparisonErrorKind::HiddenDefault => error.append_text(&[
            " has a default that `no_default` or `no_nested_defaults` keeps out of the CRD, so a \
             CEL rule cannot determine whether setting the field changes its value. Remove that \
             attribute, or remove `#[serde(default)]`",
        ]),
        ComparisonErrorKind::TooLarge => error.append_error(message!(
            " is too large for one CEL rule, which compares at most {fields} fields, {levels} \
             levels deep, within the API server's cost budget. Put `immutable` on its fields, or \
             lower its `max_items` and `max_properties`",
            fields = format_decimal(MAX_TERMS as u64).as_str(),
            levels = format_decimal(MAX_LEVELS).as_str()
        )),
    }
}

const fn append_max_items_advice(error: CompileError) -> CompileError {
    error.append_error(message!(
        ". Add `#[structural(max_items = N)]` to that field, with N at most {max}",
        max = format_decimal(MAX_INDICES as u64).as_str()
    ))
}
