//! The errors of compiling and evaluating a CEL expression.

use crate::go::pattern::PatternError;
use crate::release::Release;
use cel::IdedExpr;
use std::fmt::{self, Display, Formatter};

/// A compile error at the subexpression whose id is `id`.
#[derive(Clone, Debug)]
pub(crate) struct CompileError {
    pub id: u64,
    pub kind: CompileErrorKind,
}

impl CompileError {
    pub fn new(expr: &IdedExpr, kind: CompileErrorKind) -> Self {
        CompileError { id: expr.id, kind }
    }
}

/// The cause of a compile error. Types are stored as their CEL names, and each `hint` is a message
/// suffix that may be empty.
#[derive(Clone, Debug)]
pub(crate) enum CompileErrorKind {
    TooLong { limit: usize },
    Syntax { message: String },
    MisspelledExistsOne,
    UnavailableFeature { construct: String, release: Release, since: Release },
    ObjectConstructor,
    TypeTooLarge { limit: usize },
    UnknownVariable { name: String, hint: String },
    UnknownField { name: String, hint: String },
    UntypedField { name: String },
    UnescapedReservedWord { name: String, escaped: String },
    FieldOfNonObject { name: String, operand_type: String },
    UnknownFunction { name: String, release: Release, hint: String },
    InvalidMacroArguments { name: String },
    NoMatchingOverload { signature: String, candidates: Vec<String> },
    InvalidOperands { operator: String, operand_types: Vec<String>, hint: &'static str },
    ExpectedOptional { found: String },
    ReservedMacroVariable,
    NotIterable { found: String },
    InvalidResultType { expected: String, found: String },
    InvalidConstant(EvaluationError),
    BytesMapKey,
    MixedLiteral { first_type: String, second_type: String },
    InvalidPattern(PatternError),
    InvalidIndex { found: String },
    InvalidTemplate(TemplateError),
}

impl Display for CompileErrorKind {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLong { limit } => {
                write!(f, "an expression may have at most {limit} characters")
            }
            Self::Syntax { message } => write!(f, "syntax error: {message}"),
            Self::MisspelledExistsOne => {
                write!(f, "with one variable, this macro is named `exists_one`")
            }
            Self::UnavailableFeature { construct, release, since } => {
                write!(f, "Kubernetes {release} has no {construct}, which was added in {since}")
            }
            Self::ObjectConstructor => write!(f, "a rule cannot construct an object"),
            Self::TypeTooLarge { limit } => write!(
                f,
                "the type of this expression exceeds the checker's limit of {limit} nodes"
            ),
            Self::UnknownVariable { name, hint } => {
                write!(f, "there is no variable `{name}`{hint}")
            }
            Self::UnknownField { name, hint } => write!(f, "there is no field `{name}`{hint}"),
            Self::UntypedField { name } => write!(
                f,
                "rules cannot access the field `{name}`, because it, its items or its values have \
                 no `type`"
            ),
            Self::UnescapedReservedWord { name, escaped } => {
                write!(f, "`{name}` is a reserved word; write `{escaped}` for this field")
            }
            Self::FieldOfNonObject { name, operand_type } => {
                write!(f, "a value of type `{operand_type}` has no field `{name}`")
            }
            Self::UnknownFunction { name, release, hint } => {
                write!(f, "Kubernetes {release} has no function `{name}`{hint}")
            }
            Self::InvalidMacroArguments { name } => {
                write!(f, "invalid arguments for the macro `{name}`")
            }
            Self::NoMatchingOverload { signature, candidates } => {
                write!(f, "there is no {signature}, only {}", candidates.join(", "))
            }
            Self::InvalidOperands { operator, operand_types, hint } => write!(
                f,
                "`{operator}` does not apply to `{}`{hint}",
                operand_types.join("` and `")
            ),
            Self::ExpectedOptional { found: matched } => {
                write!(f, "`?` expects an optional, found `{matched}`")
            }
            Self::ReservedMacroVariable => {
                write!(f, "a macro variable cannot be named `__result__`")
            }
            Self::NotIterable { found: matched } => {
                write!(f, "cannot iterate over a value of type `{matched}`")
            }
            Self::InvalidResultType { expected, found: matched } => {
                write!(f, "must have the type `{expected}`, but has `{matched}`")
            }
            Self::InvalidConstant(error) => write!(f, "this constant cannot be converted: {error}"),
            Self::BytesMapKey => write!(f, "the server cannot build a map with `bytes` as keys"),
            Self::MixedLiteral { first_type, second_type } => write!(
                f,
                "a literal cannot mix `{first_type}` and `{second_type}`; wrap each element in \
                 `dyn()`"
            ),
            Self::InvalidPattern(error) => write!(f, "Go cannot compile this pattern: {error}"),
            Self::InvalidIndex { found: matched } => {
                write!(f, "cannot index by a constant `{matched}`")
            }
            Self::InvalidTemplate(error) => error.fmt(f),
        }
    }
}

/// An error in the template or the arguments of a call of `format`.
#[derive(Clone, Debug)]
pub(crate) enum TemplateError {
    InvalidPrecision,
    InvalidVerb,
    ArgumentCount { clause_count: usize, argument_count: usize },
    ArgumentType { verb: char, found: String },
}

impl Display for TemplateError {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::InvalidPrecision => write!(f, "the precision of a format clause is not a number"),
            Self::InvalidVerb => {
                write!(f, "a format clause must end in `s`, `d`, `f`, `e`, `b`, `o`, `x` or `X`")
            }
            Self::ArgumentCount { clause_count, argument_count } => {
                write!(f, "the format has {clause_count} clauses, but {argument_count} arguments")
            }
            Self::ArgumentType { verb, found: matched } => {
                write!(f, "`%{verb}` cannot format a value of type `{matched}`")
            }
        }
    }
}

/// The CEL error value that an expression evaluated to.
#[derive(Clone, Debug)]
pub(crate) struct EvaluationError {
    message: String,
    /// Whether the only cause is a string or bytes value that could not be parsed.
    pub is_parse_failure: bool,
}

impl EvaluationError {
    /// Truncates `message` to 300 bytes, because some messages quote a whole value.
    pub fn new(message: &str) -> Self {
        let message = message[..message.floor_char_boundary(300)].to_owned();
        EvaluationError { message, is_parse_failure: false }
    }
}

impl Display for EvaluationError {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
