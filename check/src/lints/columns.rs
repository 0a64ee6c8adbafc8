//! Lints for printer columns that `kubectl get` would always display as empty or invalid.

use super::column_path::{self, Selector};
use crate::diagnostics::path::LazyPath;
use crate::diagnostics::violation::{ViolationReport, format_suggestion};
use crate::resource::build_implicit_schema;
use crate::server::crd::{CrdDefinition, PrinterColumn};
use std::fmt::{self, Display, Formatter};
use std::sync::LazyLock;
use structural_schema_types::{AdditionalProperties, Schema, Type};

pub(super) fn lint_columns(definition: &CrdDefinition, report: &mut ViolationReport) {
    for (index, version) in definition.spec.versions.iter().enumerate() {
        let Some(schema) = definition.get_schema(index) else { continue };
        let versions = LazyPath::from_location(&"spec.versions");
        let path = versions.join_index(index);
        let columns = path.join_field("additionalPrinterColumns");
        // A path without a leading dot is already reported as a violation of the CRD.
        let indexed_columns = version.additional_printer_columns.iter().enumerate();
        for (index, column) in
            indexed_columns.filter(|(_, column)| column.json_path.starts_with('.'))
        {
            lint_column(column, &schema.root, &columns.join_index(index), report);
        }
    }
}

fn lint_column(
    column: &PrinterColumn,
    root: &Schema,
    path: &LazyPath,
    report: &mut ViolationReport,
) {
    let (name, source) = (&column.name, &column.json_path);
    match column_path::parse_selectors(source)
        .map(|selectors| resolve_selectors(&selectors, root, true))
    {
        Err(error) => report.add_invalid(
            path.join_field("jsonPath"),
            format_args!("`{source}` is malformed: {error}"),
        ),
        Ok(Err(error)) => report.add_invalid(
            path.join_field("jsonPath"),
            format_args!("the column `{name}` is always empty, because {error}"),
        ),
        Ok(Ok(Some(field)))
            if let Some(description) = describe_type_mismatch(&column.type_, field) =>
        {
            let message = format_args!(
                "a `{}` column cannot show `{source}`, which is {description}",
                column.type_
            );
            report.add_invalid(path.join_field("type"), message);
        }
        Ok(Ok(_)) => {}
    }
}

/// Returns the schema that `selectors` select from `node`, or `None` if the schema does not
/// describe that value.
fn resolve_selectors<'s>(
    selectors: &[Selector],
    mut node: &'s Schema,
    is_root: bool,
) -> Result<Option<&'s Schema>, SelectorError> {
    let mut is_resource = is_root || node.embedded_resource;
    for selector in selectors {
        let allows_unknown = node.preserve_unknown_fields
            && node.type_.is_none_or(|type_| matches!(type_, Type::Object | Type::Array))
            || node.additional_properties == Some(AdditionalProperties::Allowed(true));
        let next = match selector {
            Selector::Other => return Ok(None),
            Selector::Field(name) => {
                let implied = IMPLICIT_FIELDS.properties.get(name).filter(|_| is_resource);
                implied.or_else(|| node.properties.get(name)).or(node.values())
            }
            Selector::Items | Selector::Filter(_) => node.items.as_deref(),
        };
        node = match (next, selector) {
            (Some(next), Selector::Filter(condition)) if !allows_unknown => {
                resolve_selectors(condition, next, false).map(|_| next)?
            }
            (Some(_), Selector::Items | Selector::Filter(_)) if allows_unknown => return Ok(None),
            (Some(next), _) => next,
            (None, _) if allows_unknown => return Ok(None),
            (None, Selector::Field(name)) if node.items.is_some() => {
                return Err(SelectorError::FieldOfList { name: name.clone() });
            }
            (None, Selector::Field(name)) => {
                return Err(SelectorError::UnknownField {
                    name: name.clone(),
                    hint: format_suggestion(name, node.properties.keys()),
                });
            }
            (None, _) => {
                return Err(SelectorError::NotAList);
            }
        };
        is_resource = node.embedded_resource;
    }
    Ok(Some(node))
}

/// Describes the type of `field` if a column of `column_type` cannot display it. A `string` column
/// displays any type.
fn describe_type_mismatch(column_type: &str, field: &Schema) -> Option<String> {
    let description = if field.int_or_string {
        "an integer or a string".to_owned()
    } else {
        format!("of type `{}`", field.type_?.name())
    };
    let has_type = |type_| field.type_ == Some(type_) && !field.int_or_string;
    match (column_type, field.format.as_deref()) {
        ("integer" | "number", _)
            if field.int_or_string || has_type(Type::Integer) || has_type(Type::Number) =>
        {
            None
        }
        ("boolean", _) if has_type(Type::Boolean) => None,
        ("date", Some(format @ ("date" | "duration"))) if has_type(Type::String) => {
            Some(format!("a `{format}`, not a `date-time`"))
        }
        ("date", _) if field.int_or_string || has_type(Type::String) => None,
        ("integer" | "number" | "boolean" | "date", _) => Some(description),
        _ => None,
    }
}

/// The fields that every resource has, regardless of its schema.
static IMPLICIT_FIELDS: LazyLock<Schema> = LazyLock::new(|| {
    let mut resource = build_implicit_schema(|_| true);
    // The schema does not list the fields of an owner reference or a managed fields entry.
    resource.change_each(&mut |node| {
        node.preserve_unknown_fields =
            node.type_ == Some(Type::Object) && node.properties.is_empty()
    });
    resource
});

/// The reason that a selector matches nothing in the schema.
#[derive(Debug)]
enum SelectorError {
    FieldOfList { name: String },
    UnknownField { name: String, hint: String },
    NotAList,
}

impl Display for SelectorError {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::FieldOfList { name } => {
                write!(f, "`{name}` is selected from a list; select its items first, as with `[*]`")
            }
            Self::UnknownField { name, hint } => {
                write!(f, "the schema has no field `{name}` at this path{hint}")
            }
            Self::NotAList => write!(f, "its path selects items of a value that is not a list"),
        }
    }
}
