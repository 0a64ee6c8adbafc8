//! The errors of parsing and compiling a Go regular expression.

use std::fmt::{self, Display, Formatter};

/// The reason that a pattern cannot be compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PatternError {
    ReversedRange,
    UnknownPosixClass,
    MissingClassName,
    UnknownUnicodeClass,
    UnclosedClass,
    TrailingBackslash,
    Backreference,
    InvalidHexEscape,
    UnknownEscape { character: char },
    NestingTooDeep { limit: usize },
    MissingRepetitionOperand,
    NestedRepetition,
    UnopenedGroup,
    UnclosedGroup,
    ProgramTooLarge,
    LookAround,
    ShortGroupName,
    InvalidGroupName,
    InvalidFlag,
    ReversedRepetition,
    RepetitionTooLarge { limit: u32 },
    CompiledTooLarge { limit: usize },
}

impl Display for PatternError {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::ReversedRange => write!(f, "a character range has its bounds in reverse order"),
            Self::UnknownPosixClass => write!(f, "unknown POSIX character class"),
            Self::MissingClassName => write!(f, r"`\p` has no class name"),
            Self::UnknownUnicodeClass => {
                write!(f, "this Go version does not support the Unicode class")
            }
            Self::UnclosedClass => write!(f, "unclosed `[`"),
            Self::TrailingBackslash => write!(f, "trailing backslash"),
            Self::Backreference => write!(f, "Go does not support backreferences"),
            Self::InvalidHexEscape => write!(f, r"`\x` is not followed by a valid code point"),
            Self::UnknownEscape { character } => {
                write!(f, r"invalid escape sequence `\{character}`")
            }
            Self::NestingTooDeep { limit } => {
                write!(f, "groups are nested more than {limit} levels deep")
            }
            Self::MissingRepetitionOperand => write!(f, "a repetition operator has no operand"),
            Self::NestedRepetition => write!(f, "a repetition operator directly follows another"),
            Self::UnopenedGroup => write!(f, "unmatched `)`"),
            Self::UnclosedGroup => write!(f, "unclosed `(`"),
            Self::ProgramTooLarge => write!(f, "the compiled program exceeds Go's size limit"),
            Self::LookAround => write!(f, "Go does not support look-around assertions"),
            Self::ShortGroupName => {
                write!(f, "this Go version requires `(?P<name>...)` for a named group")
            }
            Self::InvalidGroupName => write!(
                f,
                "a group name must consist of letters, digits and underscores, followed by `>`"
            ),
            Self::InvalidFlag => write!(f, "Go supports only the flags `i`, `m`, `s` and `U`"),
            Self::ReversedRepetition => {
                write!(f, "a repetition's minimum count exceeds its maximum")
            }
            Self::RepetitionTooLarge { limit } => {
                write!(f, "the product of nested repetition counts exceeds {limit}")
            }
            Self::CompiledTooLarge { limit } => {
                write!(f, "the compiled pattern exceeds the checker's limit of {limit} bytes")
            }
        }
    }
}
