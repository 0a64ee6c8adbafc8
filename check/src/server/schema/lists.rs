//! Validates the constraints that `x-kubernetes-list-type` imposes on a list and its items.

use super::require_type;
use crate::diagnostics::path::LazyPath;
use crate::diagnostics::violation::{QuotedString, ViolationReport, format_suggestion};
use std::collections::HashSet;
use structural_schema_types::{ListType, MapType, Schema, Step, Type};

const LIST_TYPE_KEYWORD: &str = "x-kubernetes-list-type";
const MAP_KEYS_KEYWORD: &str = "x-kubernetes-list-map-keys";

pub(super) fn validate_list_type(list: &Schema, path: &LazyPath, report: &mut ViolationReport) {
    if list.list_type.is_some() {
        require_type(list, Type::Array, LIST_TYPE_KEYWORD, path, report);
    }
    let map_required_message = "must be `map` where there are list map keys";
    match (list.list_type, list.list_map_keys.is_empty()) {
        (Some(ListType::Map), true) => report.add_required(
            path.join_field(MAP_KEYS_KEYWORD),
            "a map list requires at least one key",
        ),
        (Some(ListType::Set | ListType::Atomic), false) => {
            report.add_invalid(path.join_field(LIST_TYPE_KEYWORD), map_required_message)
        }
        (None, false) => {
            report.add_required(path.join_field(LIST_TYPE_KEYWORD), map_required_message)
        }
        _ => {}
    }
    let items_path = path.join(Step::Items);
    match (list.list_type, list.items.as_deref()) {
        (Some(ListType::Map), None) => {
            report.add_required(items_path, "a map list requires a schema for its items")
        }
        (Some(list_type @ (ListType::Set | ListType::Map)), Some(items)) => {
            if items.nullable {
                report.add_forbidden(
                    items_path.join_field("nullable"),
                    "the items of a set or a map list cannot be null",
                );
            }
            if list_type == ListType::Map {
                validate_map_keys(list, items, path, report);
            } else if list.type_ == Some(Type::Array) {
                validate_set_items(items, &items_path, report);
            }
        }
        _ => {}
    }
}

fn validate_set_items(items: &Schema, path: &LazyPath, report: &mut ViolationReport) {
    let marker = match items.type_ {
        Some(Type::Object) if items.map_type != Some(MapType::Atomic) => "x-kubernetes-map-type",
        Some(Type::Array)
            if items.list_type.is_some_and(|list_type| list_type != ListType::Atomic) =>
        {
            LIST_TYPE_KEYWORD
        }
        _ => return,
    };
    report.add_invalid(path.join_field(marker), "must be `atomic` for the items of a set");
}

fn validate_map_keys(list: &Schema, items: &Schema, path: &LazyPath, report: &mut ViolationReport) {
    let items_path = path.join(Step::Items);
    let are_objects = items.type_ == Some(Type::Object);
    if !are_objects {
        report
            .add_invalid(items_path.join_field("type"), "the items of a map list must be objects");
    }
    let required: HashSet<_> = items.required.iter().collect();
    let mut seen = HashSet::new();
    for name in &list.list_map_keys {
        if are_objects && !seen.insert(name) {
            report.add_invalid(
                path.join_field(MAP_KEYS_KEYWORD),
                format_args!("{} is listed twice", QuotedString(name)),
            );
        }
        let Some(key) = items.properties.get(name) else {
            if are_objects {
                let hint =
                    format_suggestion(name, items.properties.keys().filter(|_| seen.len() < 10));
                report.add_invalid(
                    path.join_field(MAP_KEYS_KEYWORD),
                    format_args!("the items have no field {}{hint}", QuotedString(name)),
                );
            }
            continue;
        };
        let path = items_path.join_property(name);
        if are_objects && matches!(key.type_, Some(Type::Object | Type::Array)) {
            report.add_invalid(path.join_field("type"), "the key of a map list must be a scalar");
        }
        if key.default.is_none() && !required.contains(name) {
            report.add_required(
                path.join_field("default"),
                "the key of a map list must be required or have a default",
            );
        }
        if key.nullable {
            report
                .add_forbidden(path.join_field("nullable"), "the key of a map list cannot be null");
        }
    }
}
