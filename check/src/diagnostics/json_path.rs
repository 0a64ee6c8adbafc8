//! Resolves the simple JSON paths of a rule's `fieldPath` and of selectable fields.

use super::path::{FieldPath, PathStep};
use super::violation::{QuotedString, format_suggestion};
use std::fmt::{self, Display, Formatter};
use structural_schema_types::Schema;
use structural_schema_types::field_path::{Key, split_first_step};

/// Resolves the path `source` against `schema`. Returns its steps and the schema of its target.
pub(crate) fn resolve_path<'s>(
    source: &str,
    mut schema: &'s Schema,
    allows_brackets: bool,
) -> Result<(FieldPath, &'s Schema), FieldPathError> {
    static UNDESCRIBED: std::sync::LazyLock<Schema> = std::sync::LazyLock::new(Schema::default);
    let (mut rest, mut steps) = (source, Vec::new());
    while !rest.is_empty() {
        let name = parse_segment(&mut rest, allows_brackets)
            .ok_or_else(|| FieldPathError::Syntax { path: source.to_owned(), allows_brackets })?;
        if let Some(field) = schema.properties.get(&name) {
            steps.push(PathStep::Field(name));
            schema = field;
        } else if schema.properties.is_empty() && schema.additional_properties.is_some() {
            steps.push(PathStep::Key(name));
            schema = schema.values().unwrap_or(&UNDESCRIBED);
        } else {
            let hint = format_suggestion(&name, schema.properties.keys());
            return Err(FieldPathError::UnknownField { name, hint });
        }
    }
    Ok((steps.into_iter().collect(), schema))
}

fn parse_segment(rest: &mut &str, allows_brackets: bool) -> Option<String> {
    let key;
    (key, *rest) = split_first_step(rest)?;
    key.to_json_key().filter(|_| allows_brackets || matches!(key, Key::Dotted(_)))
}

/// The reason that a path does not resolve to a schema node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum FieldPathError {
    Syntax { path: String, allows_brackets: bool },
    UnknownField { name: String, hint: String },
}

impl Display for FieldPathError {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Syntax { path, allows_brackets } => {
                let syntax = if *allows_brackets { "`.name` or `['name']`" } else { "`.name`" };
                write!(f, "{} must consist of segments of the form {syntax}", QuotedString(path))
            }
            Self::UnknownField { name, hint } => {
                write!(f, "the schema has no field {} at this path{hint}", QuotedString(name))
            }
        }
    }
}
