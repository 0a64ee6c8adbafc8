//! An operand of a generated comparison: a path into the object, or a default value.

use super::condition::{Condition, Precedence};
use crate::cel;
use crate::lower::model::constraint::Constraint;
use serde_json::Value;
use std::fmt::{self, Display};

#[derive(Clone)]
pub(crate) enum Operand<'s> {
    /// A CEL expression such as `self.disks[i0]`.
    Path(String),
    /// A constant. Tests on it are evaluated during lowering, not in the rule.
    Default(&'s Value),
}

impl<'s> Operand<'s> {
    pub fn from_variable(name: &str) -> Operand<'s> {
        Operand::Path(name.to_owned())
    }

    /// Builds the condition that the field `name` is present and not null.
    pub fn has_field(&self, name: &str) -> Condition {
        match self.select_field(name) {
            Operand::Path(path) => Condition::new(format!("has({path})"), Precedence::Call),
            Operand::Default(value) => Condition::Constant(!value.is_null()),
        }
    }

    pub fn has_any_field<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Condition {
        names.into_iter().fold(Condition::Constant(false), |disjunction, name| {
            disjunction.or(self.has_field(name))
        })
    }

    pub fn select_field(&self, name: &str) -> Operand<'s> {
        match self {
            Operand::Path(path) => {
                Operand::Path(format!("{path}.{}", cel::escape_field_name(name)))
            }
            Operand::Default(value) => Operand::Default(&value[name]),
        }
    }

    /// Selects a list item or a map value by the CEL expression `index`.
    pub fn select_index(&self, index: impl Display) -> Operand<'s> {
        Operand::Path(format!("{self}[{index}]"))
    }

    /// Builds the condition that a list item or a map value is null. The `dyn` cast is needed
    /// because CEL compares only some types with null.
    pub fn is_null(&self) -> Condition {
        match self {
            Operand::Path(path) => Condition::from_equality(format_args!("dyn({path})"), "null"),
            Operand::Default(value) => Condition::Constant(value.is_null()),
        }
    }

    /// Builds the condition that this string satisfies `names`, which is an `Enum` or a `NotEnum`.
    pub fn matches_enum(&self, names: &Constraint) -> Condition {
        match (names, self) {
            (Constraint::NotEnum(names), _) => !self.matches_enum(&Constraint::Enum(names.clone())),
            (Constraint::Enum(names), Operand::Default(value)) => {
                Condition::Constant(names.contains(value))
            }
            (Constraint::Enum(names), _) => match &names[..] {
                [] => Condition::Constant(false),
                [name] => Condition::from_equality(self, Operand::Default(name)),
                _ => {
                    let names = Value::Array(names.clone());
                    Condition::new(
                        format!("{self} in {}", Operand::Default(&names)),
                        Precedence::Relation,
                    )
                }
            },
            _ => Condition::Constant(true),
        }
    }
}

/// Formats a default as a CEL literal. Only scalars and lists of scalars are supported.
impl Display for Operand<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Operand::Path(path) => formatter.write_str(path),
            Operand::Default(Value::String(text)) => formatter.write_str(&cel::quote_string(text)),
            Operand::Default(Value::Array(items)) => {
                let items: Vec<String> =
                    items.iter().map(|item| Operand::Default(item).to_string()).collect();
                write!(formatter, "[{}]", items.join(", "))
            }
            Operand::Default(value) => value.fmt(formatter),
        }
    }
}
