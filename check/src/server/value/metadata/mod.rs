//! Decodes metadata like the server's `ObjectMeta` struct, and validates it.

pub(crate) mod lifecycle;

use crate::diagnostics::path::{AliasedLocation, LazyPath};
use crate::diagnostics::violation::{QuotedString, Reason, ViolationReport, Violations};
use crate::go::format::time;
use chrono::SecondsFormat;
use serde_json::{Map, Value, json};
use structural_schema_types::name_syntax::{self, NameResult};

use structural_schema_types::server::MAX_ANNOTATION_BYTES;
const SERVER_OWNED_FIELDS: [&str; 6] = [
    "uid",
    "generation",
    "selfLink",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
];

/// The Go type of a field, which determines when the field is omitted.
#[derive(Clone, Copy)]
enum GoType {
    /// A string that is omitted when empty.
    String,
    /// A string that is serialized even when empty.
    RequiredString,
    /// An integer that is omitted when zero.
    Integer,
    OptionalInteger,
    OptionalBool,
    Time,
    StringMap,
    Any,
    Struct(&'static [(&'static str, GoType)]),
    List(&'static GoType),
}

const OBJECT_META: GoType = GoType::Struct(&[
    ("name", GoType::String),
    ("generateName", GoType::String),
    ("namespace", GoType::String),
    ("selfLink", GoType::String),
    ("uid", GoType::String),
    ("resourceVersion", GoType::String),
    ("generation", GoType::Integer),
    ("creationTimestamp", GoType::Time),
    ("deletionTimestamp", GoType::Time),
    ("deletionGracePeriodSeconds", GoType::OptionalInteger),
    ("labels", GoType::StringMap),
    ("annotations", GoType::StringMap),
    ("ownerReferences", GoType::List(&OWNER_REFERENCE)),
    ("finalizers", GoType::List(&GoType::RequiredString)),
    ("managedFields", GoType::List(&MANAGED_FIELDS)),
]);

const OWNER_REFERENCE: GoType = GoType::Struct(&[
    ("apiVersion", GoType::RequiredString),
    ("kind", GoType::RequiredString),
    ("name", GoType::RequiredString),
    ("uid", GoType::RequiredString),
    ("controller", GoType::OptionalBool),
    ("blockOwnerDeletion", GoType::OptionalBool),
]);

const MANAGED_FIELDS: GoType = GoType::Struct(&[
    ("manager", GoType::String),
    ("operation", GoType::String),
    ("apiVersion", GoType::String),
    ("time", GoType::Time),
    ("fieldsType", GoType::String),
    ("fieldsV1", GoType::Any),
    ("subresource", GoType::String),
]);

/// Removes the unknown and empty fields of `metadata`, and calls `on_unknown` with the path of each
/// unknown field.
pub(crate) fn coerce_metadata(
    metadata: &mut Value,
    path: &LazyPath,
    on_unknown: &mut dyn FnMut(&LazyPath),
) -> Result<(), Violations> {
    coerce_value(OBJECT_META, metadata, path, on_unknown)
}

/// Coerces `value` to `go_type`. A value that the server omits becomes null.
fn coerce_value(
    go_type: GoType,
    value: &mut Value,
    path: &LazyPath,
    on_unknown: &mut dyn FnMut(&LazyPath),
) -> Result<(), Violations> {
    let is_zero = match (go_type, &mut *value) {
        (GoType::Struct(_), Value::Null) => {
            *value = json!({});
            return coerce_value(go_type, value, path, on_unknown);
        }
        (GoType::Struct(known_fields), Value::Object(fields)) => {
            return coerce_struct(known_fields, fields, path, on_unknown);
        }
        (GoType::RequiredString, Value::Null) => {
            *value = json!("");
            false
        }
        (_, Value::Null) | (GoType::Any, _) => false,
        (GoType::RequiredString, Value::String(_)) | (GoType::OptionalBool, Value::Bool(_)) => {
            false
        }
        (GoType::String, Value::String(text)) => text.is_empty(),
        (GoType::Integer, count) if count.is_i64() => *count == 0,
        (GoType::OptionalInteger, count) if count.is_i64() => false,
        (GoType::Time, Value::String(text)) => {
            let time = time::parse_timestamp(text).ok_or_else(|| {
                Violations::from_decode_error(path, "expected an RFC 3339 timestamp")
            })?;
            *text = time.to_utc().to_rfc3339_opts(SecondsFormat::Secs, true);
            text == "0001-01-01T00:00:00Z"
        }
        (GoType::StringMap, Value::Object(entries)) => {
            for (key, entry) in entries.iter_mut() {
                coerce_value(GoType::RequiredString, entry, &path.join_key(key), on_unknown)?;
            }
            entries.is_empty()
        }
        (GoType::List(item_type), Value::Array(items)) => {
            for (index, item) in items.iter_mut().enumerate() {
                coerce_value(*item_type, item, &path.join_index(index), on_unknown)?;
            }
            items.is_empty()
        }
        _ => return Err(Violations::from_decode_error(path, "it has the wrong type for metadata")),
    };
    if is_zero {
        *value = Value::Null;
    }
    Ok(())
}

fn coerce_struct(
    known_fields: &[(&str, GoType)],
    fields: &mut Map<String, Value>,
    path: &LazyPath,
    on_unknown: &mut dyn FnMut(&LazyPath),
) -> Result<(), Violations> {
    for (name, _) in
        known_fields.iter().filter(|(_, go_type)| matches!(go_type, GoType::RequiredString))
    {
        fields.entry(*name).or_insert(Value::Null);
    }
    for (key, field) in fields.iter_mut() {
        match known_fields.iter().find(|(name, _)| name == key) {
            Some((_, go_type)) => coerce_value(*go_type, field, &path.join_field(key), on_unknown)?,
            None => {
                on_unknown(&path.join_field(key));
                *field = Value::Null;
            }
        }
    }
    fields.retain(|_, field| !field.is_null());
    Ok(())
}

/// The kind of object that the metadata belongs to.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MetadataOwner {
    /// An object that is being created.
    New,
    /// A stored object, whose name is not validated as strictly as a new one.
    Existing,
    /// A resource embedded in another object.
    Embedded,
}

/// Returns `value` as a string. As in Go, an absent string is empty.
pub(crate) fn get_string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn get_items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn get_entries(map: &Value) -> impl Iterator<Item = (&str, &str)> {
    map.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), get_string(value)))
}

/// Validates `metadata`, which must already be coerced.
pub(crate) fn validate_metadata(
    metadata: &Value,
    owner: MetadataOwner,
    path: &LazyPath,
    report: &mut ViolationReport,
) {
    let mut check_name = |member, check: fn(&str) -> NameResult| {
        if let Some(name) = metadata[member].as_str() {
            report.add_name_error(path.join_field(member), name, check(name));
        }
    };
    check_name("namespace", name_syntax::validate_dns1123_label);
    if owner == MetadataOwner::New {
        check_name("generateName", |prefix| {
            name_syntax::validate_prefix(prefix, name_syntax::validate_dns1123_subdomain)
        });
        check_name("name", name_syntax::validate_dns1123_subdomain);
    } else {
        check_name("generateName", name_syntax::validate_path_segment_prefix);
        check_name("name", name_syntax::validate_path_segment);
    }
    if owner != MetadataOwner::Embedded && metadata["name"].is_null() {
        report.add_required(path.join_field("name"), "`name` or `generateName` is required");
    }
    if metadata["generation"].as_i64().is_some_and(i64::is_negative) {
        report.add_invalid(path.join_field("generation"), "may not be negative");
    }
    let labels = path.join_field("labels");
    for (key, value) in get_entries(&metadata["labels"]) {
        let label = AliasedLocation { server_field: labels, location: labels.join_key(key) };
        report.add_name_error(&label, key, name_syntax::validate_qualified_name(key));
        report.add_name_error(&label, value, name_syntax::validate_label_value(value));
    }
    validate_annotations(&metadata["annotations"], &path.join_field("annotations"), report);
    validate_owners(
        get_items(&metadata["ownerReferences"]),
        &path.join_field("ownerReferences"),
        report,
    );
    validate_finalizers(get_items(&metadata["finalizers"]), &path.join_field("finalizers"), report);
    // The server rewrites the `managedFields` of a top-level object, so it validates only embedded
    // ones.
    if owner == MetadataOwner::Embedded {
        validate_managers(
            get_items(&metadata["managedFields"]),
            &path.join_field("managedFields"),
            report,
        );
    }
}

fn validate_annotations(annotations: &Value, path: &LazyPath, report: &mut ViolationReport) {
    for (key, _) in get_entries(annotations) {
        report.add_name_error(
            AliasedLocation { server_field: path, location: path.join_key(key) },
            key,
            name_syntax::validate_qualified_name(&key.to_lowercase()),
        );
    }
    let size: usize = get_entries(annotations).map(|(key, value)| key.len() + value.len()).sum();
    if size > MAX_ANNOTATION_BYTES {
        report.add_violation(
            path,
            Reason::TooLong,
            format_args!(
                "the total size of {size} bytes exceeds the limit of {MAX_ANNOTATION_BYTES}"
            ),
        );
    }
}

fn validate_owners(owners: &[Value], path: &LazyPath, report: &mut ViolationReport) {
    for (index, owner) in owners.iter().enumerate() {
        let entry = AliasedLocation { server_field: path, location: path.join_index(index) };
        let path = LazyPath::from_location(&entry);
        let api_version = get_string(&owner["apiVersion"]);
        if name_syntax::validate_api_version(api_version).is_err() || api_version.ends_with('/') {
            report.add_invalid(
                path.join_field("apiVersion"),
                format_args!("{} has no version", QuotedString(api_version)),
            );
        }
        for member in ["kind", "name", "uid"].into_iter().filter(|member| owner[member] == "") {
            report.add_invalid(path.join_field(member), "may not be empty");
        }
        if matches!(api_version, "v1" | "/v1") && owner["kind"] == "Event" {
            report.add_invalid(path, "an `Event` cannot be an owner");
        }
    }
    if owners.iter().filter(|owner| owner["controller"] == true).count() > 1 {
        report.add_invalid(path, "only one owner can be the controller");
    }
}

fn validate_finalizers(finalizers: &[Value], path: &LazyPath, report: &mut ViolationReport) {
    for (index, finalizer) in finalizers.iter().map(get_string).enumerate() {
        report.add_name_error(
            AliasedLocation { server_field: path, location: path.join_index(index) },
            finalizer,
            name_syntax::validate_qualified_name(finalizer),
        );
    }
    if ["orphan", "foregroundDeletion"]
        .iter()
        .all(|name| finalizers.iter().any(|finalizer| finalizer == name))
    {
        report.add_invalid(path, "`orphan` and `foregroundDeletion` are mutually exclusive");
    }
}

fn validate_managers(managers: &[Value], path: &LazyPath, report: &mut ViolationReport) {
    for (index, manager) in managers.iter().enumerate() {
        let path = path.join_index(index);
        if !matches!(get_string(&manager["operation"]), "Apply" | "Update") {
            report.add_invalid(path.join_field("operation"), "must be `Apply` or `Update`");
        }
        if !matches!(get_string(&manager["fieldsType"]), "" | "FieldsV1") {
            report.add_invalid(path.join_field("fieldsType"), "must be `FieldsV1`");
        }
        if get_string(&manager["manager"]).contains(char::is_control) {
            report.add_invalid(path.join_field("manager"), "must be printable");
        }
        for (member, limit) in [("manager", 128), ("subresource", 256)] {
            if get_string(&manager[member]).len() > limit {
                report.add_violation(
                    path.join_field(member),
                    Reason::TooLong,
                    format_args!("may have at most {limit} bytes"),
                );
            }
        }
    }
}

/// Removes the server-owned fields from `metadata`, and generates a name with `xxxxx` as the random
/// suffix.
pub(crate) fn prepare_for_create(metadata: &mut Value, is_namespaced: bool) {
    let Value::Object(members) = metadata else { return };
    members.retain(|name, _| {
        !SERVER_OWNED_FIELDS.contains(&name.as_str()) && (is_namespaced || name != "namespace")
    });
    if let (None, Some(prefix)) = (members.get("name"), members.get("generateName").map(get_string))
    {
        let name = format!("{}xxxxx", &prefix[..prefix.floor_char_boundary(58)]);
        members.insert("name".into(), name.into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use structural_schema_types::Type;
    use structural_schema_types::server::METADATA_FIELDS;

    #[test]
    fn coerce_metadata_keeps_all_derive_metadata_fields() {
        let sample = |type_| match type_ {
            Type::String => json!("2020-01-01T00:00:00Z"),
            Type::Integer => json!(1),
            _ => json!({"apiVersion": "v1"}),
        };
        let fields = METADATA_FIELDS.iter().map(|field| match (field.type_, field.contents) {
            (Type::Array, Some(items)) => (field.name, json!([sample(items)])),
            (other, _) => (field.name, sample(other)),
        });
        let mut metadata = fields.collect();
        coerce_metadata(&mut metadata, &LazyPath::ROOT, &mut |path| panic!("{path} is dropped"))
            .unwrap();
        let field_count = metadata.as_object().unwrap().len();
        assert!(matches!(OBJECT_META, GoType::Struct(go_fields) if go_fields.len() == field_count));
    }
}
