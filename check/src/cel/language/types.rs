//! CEL's types, and the unification of type variables.

use super::schema::CelSchema;
use std::fmt::{self, Display, Formatter};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CelKind {
    Null,
    Bool,
    Int,
    Uint,
    Double,
    String,
    Bytes,
    Duration,
    Timestamp,
    List,
    Map,
    Optional,
    Type,
    Url,
    Ip,
    Cidr,
    Quantity,
    Semver,
    Format,
}

const KIND_NAMES: [(CelKind, &str); 19] = [
    (CelKind::Null, "null"),
    (CelKind::Bool, "bool"),
    (CelKind::Int, "int"),
    (CelKind::Uint, "uint"),
    (CelKind::Double, "double"),
    (CelKind::String, "string"),
    (CelKind::Bytes, "bytes"),
    (CelKind::Duration, "duration"),
    (CelKind::Timestamp, "timestamp"),
    (CelKind::List, "list"),
    (CelKind::Map, "map"),
    (CelKind::Optional, "optional"),
    (CelKind::Type, "type"),
    (CelKind::Url, "url"),
    (CelKind::Ip, "ip"),
    (CelKind::Cidr, "cidr"),
    (CelKind::Quantity, "quantity"),
    (CelKind::Semver, "semver"),
    (CelKind::Format, "format"),
];

#[derive(Clone, PartialEq)]
pub(crate) enum CelType<'s> {
    Dyn,
    Variable(usize),
    Object(CelSchema<'s>),
    /// A built-in type with its parameters.
    Builtin(CelKind, Vec<CelType<'s>>),
}

impl From<CelKind> for CelType<'_> {
    fn from(kind: CelKind) -> Self {
        CelType::Builtin(kind, Vec::new())
    }
}

impl<'s> CelType<'s> {
    /// Parses a type from the signature table, such as `map<A,list<int>>`. Only the last parameter
    /// may contain a comma.
    pub fn parse_type(text: &str) -> Self {
        let (name, parameters) =
            text.strip_suffix('>').and_then(|text| text.split_once('<')).unwrap_or((text, ""));
        let count = if name == "map" { 2 } else { 1 };
        let parameters = parameters
            .splitn(count, ',')
            .filter(|text| !text.is_empty())
            .map(CelType::parse_type)
            .collect();
        match (name, KIND_NAMES.iter().find(|(_, entry)| *entry == name)) {
            (_, Some((kind, _))) => CelType::Builtin(*kind, parameters),
            ("A", _) => CelType::Variable(0),
            ("B", _) => CelType::Variable(1),
            ("dyn", _) => CelType::Dyn,
            _ => unreachable!("unknown type `{name}` in the signature table"),
        }
    }

    pub fn to_kind(&self) -> Option<CelKind> {
        if let CelType::Builtin(kind, _) = self { Some(*kind) } else { None }
    }

    pub fn get_parameters(&self) -> &[CelType<'s>] {
        if let CelType::Builtin(_, parameters) = self { parameters } else { &[] }
    }

    pub fn into_optional(self) -> Self {
        CelType::Builtin(CelKind::Optional, vec![self])
    }

    /// Returns the parameter type, if this type is an optional.
    pub fn unwrap_optional(&self) -> Option<&Self> {
        self.get_parameters().first().filter(|_| self.to_kind() == Some(CelKind::Optional))
    }

    pub fn replace_variables(&self, replace: &impl Fn(usize) -> CelType<'s>) -> Self {
        match self {
            CelType::Variable(variable) => replace(*variable),
            CelType::Builtin(kind, parameters) => CelType::Builtin(
                *kind,
                parameters.iter().map(|parameter| parameter.replace_variables(replace)).collect(),
            ),
            other => other.clone(),
        }
    }

    /// Returns the number of nodes in this type's tree.
    pub fn count_nodes(&self) -> usize {
        1 + self.get_parameters().iter().map(CelType::count_nodes).sum::<usize>()
    }

    fn is_nullable(&self) -> bool {
        use CelKind::*;
        !matches!(
            self.to_kind(),
            Some(Bool | Int | Uint | Double | String | Bytes | List | Map | Type)
        )
    }

    fn is_at_least_as_general_as(&self, other: &Self) -> bool {
        match (self, other) {
            (CelType::Dyn | CelType::Variable(_), _)
            | (CelType::Builtin(CelKind::Type, _), CelType::Builtin(CelKind::Type, _)) => true,
            (
                CelType::Builtin(kind, parameters),
                CelType::Builtin(other_kind, other_parameters),
            ) => {
                kind == other_kind
                    && parameters
                        .iter()
                        .zip(other_parameters)
                        .all(|(parameters, other)| parameters.is_at_least_as_general_as(other))
            }
            _ => self == other,
        }
    }

    pub fn select_more_general(self, other: Self) -> Self {
        if self.is_at_least_as_general_as(&other) { self } else { other }
    }
}

impl Display for CelType<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let CelType::Builtin(kind, parameters) = self else {
            return f.write_str(if matches!(self, CelType::Object(_)) { "object" } else { "dyn" });
        };
        KIND_NAMES
            .iter()
            .filter(|(entry, _)| entry == kind)
            .try_for_each(|(_, name)| f.write_str(name))?;
        if parameters.is_empty() {
            return Ok(());
        }
        write!(f, "({})", parameters.iter().map(CelType::to_string).collect::<Vec<_>>().join(", "))
    }
}

/// The bindings of the type variables in one expression.
#[derive(Default)]
pub(crate) struct TypeBindings<'s> {
    bound_types: Vec<Option<CelType<'s>>>,
    /// The previous bindings of the variables that the current unification has changed.
    undo_log: Vec<(usize, Option<CelType<'s>>)>,
}

impl<'s> TypeBindings<'s> {
    /// Creates `count` variables, and returns the index of the first.
    pub fn create_variables(&mut self, count: usize) -> usize {
        self.bound_types.resize(self.bound_types.len() + count, None);
        self.bound_types.len() - count
    }

    pub fn resolve_type(&self, type_: &CelType<'s>) -> CelType<'s> {
        type_.replace_variables(&|variable| match &self.bound_types[variable] {
            Some(bound) => self.resolve_type(bound),
            None => CelType::Variable(variable),
        })
    }

    /// Unifies each type of `actual` with the corresponding type of `expected`. On failure, it
    /// restores all bindings and returns `false`.
    pub fn unify_types(&mut self, actual: &[CelType<'s>], expected: &[CelType<'s>]) -> bool {
        let is_unified = self.unify_type_lists(actual, expected);
        while let Some((variable, previous)) = self.undo_log.pop() {
            if !is_unified {
                self.bound_types[variable] = previous;
            }
        }
        is_unified
    }

    fn unify_type_lists(&mut self, actual: &[CelType<'s>], expected: &[CelType<'s>]) -> bool {
        actual.len() == expected.len()
            && actual
                .iter()
                .zip(expected)
                .all(|(actual, expected)| self.unify_pair(actual, expected))
    }

    fn unify_pair(&mut self, actual: &CelType<'s>, expected: &CelType<'s>) -> bool {
        if let CelType::Variable(variable) = *expected {
            let was_bound = self.bound_types[variable].is_some();
            let is_unified = self.bind_variable(variable, actual);
            if is_unified || was_bound {
                return is_unified;
            }
        }
        match (actual, expected) {
            (CelType::Variable(variable), _) => self.bind_variable(*variable, expected),
            (_, CelType::Variable(_)) => false,
            (CelType::Dyn, _)
            | (_, CelType::Dyn)
            | (CelType::Builtin(CelKind::Type, _), CelType::Builtin(CelKind::Type, _)) => true,
            (CelType::Builtin(CelKind::Null, _), other)
            | (other, CelType::Builtin(CelKind::Null, _)) => other.is_nullable(),
            (CelType::Builtin(kind, actual), CelType::Builtin(expected_kind, expected)) => {
                kind == expected_kind && self.unify_type_lists(actual, expected)
            }
            _ => actual == expected,
        }
    }

    /// Binds `variable` to `type_`, or generalizes its existing binding.
    fn bind_variable(&mut self, variable: usize, type_: &CelType<'s>) -> bool {
        if *type_ == CelType::Variable(variable) {
            return true;
        }
        let previous = self.bound_types[variable].clone();
        let next = match previous.clone() {
            Some(previous) if previous == *type_ => return true,
            Some(previous) if self.unify_pair(type_, &previous) => {
                type_.clone().select_more_general(previous)
            }
            Some(_) => return false,
            None => type_.clone(),
        };
        if self.occurs_in_type(variable, &next) {
            return previous.is_some();
        }
        self.undo_log.push((variable, self.bound_types[variable].replace(next)));
        true
    }

    fn occurs_in_type(&self, variable: usize, type_: &CelType<'s>) -> bool {
        match *type_ {
            CelType::Variable(other) => {
                other == variable
                    || self.bound_types[other]
                        .as_ref()
                        .is_some_and(|bound| self.occurs_in_type(variable, bound))
            }
            _ => type_
                .get_parameters()
                .iter()
                .any(|parameter| self.occurs_in_type(variable, parameter)),
        }
    }
}
