//! Finds the errors in a `pattern` that Go's `regexp` reports in every supported release. A pattern
//! that passes may still be invalid, for example through an unknown Unicode class.

/// The reason that the API server rejects a pattern.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "`describe` explains each variant")]
pub enum PatternError {
    Lookaround,
    Backreference,
    UnsupportedGroup,
    UnsupportedEscape,
    NestedRepetition,
    MissingOperand,
    RepetitionCount,
    UnclosedGroup,
    UnopenedGroup,
    UnclosedClass,
}

impl PatternError {
    /// Returns the cause and the fix, as the rest of a sentence whose subject is the pattern.
    pub const fn describe(self) -> &'static str {
        match self {
            PatternError::Lookaround => {
                "has a lookahead or a lookbehind, which the API server's RE2 syntax lacks. Move \
                 that condition to a rule, as in `validation(rule = \"!self.startsWith('kube-')\")`"
            }
            PatternError::Backreference => {
                "has a backreference, which the API server's RE2 syntax lacks. List the \
                 alternatives with `|`, or use a `validation` rule"
            }
            PatternError::UnsupportedGroup => {
                "has a `(?` group or flag that the API server's RE2 syntax lacks. Use `(...)`, \
                 `(?:...)`, `(?P<name>...)` or the flags `i`, `m`, `s` and `U`"
            }
            PatternError::UnsupportedEscape => {
                "has an escape that the API server's RE2 syntax lacks. Write `\\x{41}` for a code \
                 point, `\\z` for the end of the text, and `\\\\` for a backslash"
            }
            PatternError::NestedRepetition => {
                "has a possessive or repeated quantifier, such as `*+`, which the API server's RE2 \
                 syntax lacks. Remove the second quantifier"
            }
            PatternError::MissingOperand => {
                "has a quantifier with nothing before it. Write `.*` for any text, or escape the \
                 character, as in `\\*`"
            }
            PatternError::RepetitionCount => {
                "has a repetition count above 1000, which the API server rejects. Use `*` or `+`, \
                 with `min_length` and `max_length`"
            }
            PatternError::UnclosedGroup => {
                "has a `(` without a `)`. Close the group, or write `\\(` for a parenthesis"
            }
            PatternError::UnopenedGroup => {
                "has a `)` without a `(`. Open the group, or write `\\)` for a parenthesis"
            }
            PatternError::UnclosedClass => {
                "has a `[` without a `]`. Close the character class, or write `\\[` for a bracket"
            }
        }
    }
}

const MAX_REPETITIONS: u32 = 1000;

/// The kind of the previous token, which determines whether a quantifier may follow.
enum PreviousToken {
    Nothing,
    Operand,
    Quantifier,
}

type Remainder<'a> = Result<&'a [u8], PatternError>;

/// Returns the first error in `pattern`.
pub const fn find_pattern_error(pattern: &str) -> Option<PatternError> {
    let (mut rest, mut open_groups, mut previous) =
        (pattern.as_bytes(), 0u32, PreviousToken::Nothing);
    while let [byte, tail @ ..] = rest {
        let quantified = match *byte {
            b'*' | b'+' | b'?' => Some(Ok(tail)),
            b'{' => skip_repetition_count(tail),
            _ => None,
        };
        let remainder;
        (remainder, previous) = match (quantified, previous, *byte, tail) {
            (Some(_), PreviousToken::Nothing, ..) => return Some(PatternError::MissingOperand),
            (Some(_), PreviousToken::Quantifier, ..) => {
                return Some(PatternError::NestedRepetition);
            }
            (Some(Ok([b'?', after @ ..])), ..) => (Ok(after), PreviousToken::Quantifier),
            (Some(remainder), ..) => (remainder, PreviousToken::Quantifier),
            (.., b'\\', [b'Q', quoted @ ..]) => {
                (Ok(skip_past(quoted, b'\\', b'E').0), PreviousToken::Operand)
            }
            (.., b'\\', _) => (skip_escape(tail), PreviousToken::Operand),
            (.., b'[', _) => (skip_class(tail), PreviousToken::Operand),
            (.., b'(', _) => match skip_group_prefix(tail) {
                // Flags alone, as in `(?i)`, open no group.
                Ok([b')', after @ ..]) if is_flags_only(tail) => {
                    (Ok(after), PreviousToken::Operand)
                }
                remainder => {
                    open_groups += 1;
                    (remainder, PreviousToken::Nothing)
                }
            },
            (.., b')', _) if open_groups == 0 => return Some(PatternError::UnopenedGroup),
            (.., b')', _) => {
                open_groups -= 1;
                (Ok(tail), PreviousToken::Operand)
            }
            (.., b'|', _) => (Ok(tail), PreviousToken::Nothing),
            _ => (Ok(tail), PreviousToken::Operand),
        };
        rest = match remainder {
            Ok(rest) => rest,
            Err(error) => return Some(error),
        };
    }
    if open_groups == 0 { None } else { Some(PatternError::UnclosedGroup) }
}

/// Returns the bytes after the repetition count in `rest`, which follows a `{`, or an error if the
/// count is too large. Returns `None` if that brace is a literal.
const fn skip_repetition_count(rest: &[u8]) -> Option<Remainder<'_>> {
    let (Some(min), rest) = parse_count(rest) else { return None };
    let (max, rest) = if let [b',', rest @ ..] = rest { parse_count(rest) } else { (None, rest) };
    let [b'}', rest @ ..] = rest else { return None };
    Some(if min > MAX_REPETITIONS || matches!(max, Some(max) if max > MAX_REPETITIONS) {
        Err(PatternError::RepetitionCount)
    } else {
        Ok(rest)
    })
}

/// Parses a repetition count at the start of `rest`. Go does not parse a number with a leading zero
/// as a count.
const fn parse_count(mut rest: &[u8]) -> (Option<u32>, &[u8]) {
    if !matches!(rest, [b'0'..=b'9', ..]) || matches!(rest, [b'0', b'0'..=b'9', ..]) {
        return (None, rest);
    }
    let mut count = 0u32;
    while let [digit @ b'0'..=b'9', tail @ ..] = rest {
        (count, rest) = (count.saturating_mul(10).saturating_add((*digit - b'0') as u32), tail);
    }
    (Some(count), rest)
}

/// Returns the bytes after the group's name or flags in `rest`, which follows a `(`, or an error if
/// Go does not support the group.
const fn skip_group_prefix(rest: &[u8]) -> Remainder<'_> {
    match rest {
        [b'?', b'=' | b'!', ..] | [b'?', b'<', b'=' | b'!', ..] => Err(PatternError::Lookaround),
        [b'?', b'P', b'=', ..] => Err(PatternError::Backreference),
        [b'?', b'P', b'<', name @ ..] | [b'?', b'<', name @ ..] => {
            let mut rest = name;
            while let [b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' | b'_', tail @ ..] = rest {
                rest = tail;
            }
            if let [b'>', rest @ ..] = rest {
                Ok(rest)
            } else {
                Err(PatternError::UnsupportedGroup)
            }
        }
        [b'?', flags @ ..] => match skip_flags(flags) {
            [b':', rest @ ..] | rest @ [b')', ..] => Ok(rest),
            _ => Err(PatternError::UnsupportedGroup),
        },
        _ => Ok(rest),
    }
}

/// Whether `rest`, which follows a `(`, only sets flags, as in `(?i)`.
const fn is_flags_only(rest: &[u8]) -> bool {
    matches!(rest, [b'?', flags @ ..] if matches!(skip_flags(flags), [b')', ..]))
}

const fn skip_flags(mut rest: &[u8]) -> &[u8] {
    while let [b'i' | b'm' | b's' | b'U' | b'-', tail @ ..] = rest {
        rest = tail;
    }
    rest
}

/// Returns the bytes after the escape sequence in `rest`, which follows a backslash, or an error if
/// Go does not support the escape.
const fn skip_escape(rest: &[u8]) -> Remainder<'_> {
    match rest {
        [b'1'..=b'7', b'0'..=b'7', rest @ ..] => Ok(rest),
        [b'1'..=b'9' | b'k' | b'g', ..] => Err(PatternError::Backreference),
        [b'p' | b'P' | b'x', b'{', name @ ..] => {
            let mut rest = name;
            while let [byte, tail @ ..] = rest {
                if *byte == b'}' {
                    return Ok(tail);
                }
                rest = tail;
            }
            Err(PatternError::UnsupportedEscape)
        }
        [b'p' | b'P', _, rest @ ..] | [b'x', _, _, rest @ ..] => Ok(rest),
        [
            b'0' | b'a' | b'f' | b'n' | b'r' | b't' | b'v' | b'A' | b'z' | b'b' | b'B' | b'd'
            | b'D' | b's' | b'S' | b'w' | b'W',
            rest @ ..,
        ] => Ok(rest),
        [] | [b'A'..=b'Z' | b'a'..=b'z' | 0x80.., ..] => Err(PatternError::UnsupportedEscape),
        [_, rest @ ..] => Ok(rest),
    }
}

/// Returns the bytes after the character class in `rest`, which follows a `[`, or an error if the
/// class is unclosed or has an unsupported escape.
const fn skip_class(rest: &[u8]) -> Remainder<'_> {
    let mut rest = if let [b'^', tail @ ..] = rest { tail } else { rest };
    // A `]` at the start is a literal, and so is a `[` at the end of a range.
    let (mut is_first, mut may_start_range, mut ends_range) = (true, false, false);
    loop {
        let is_single_character = !ends_range
            && !matches!(rest, [b'\\', b'd' | b'D' | b's' | b'S' | b'w' | b'W' | b'p' | b'P', ..]);
        (rest, may_start_range, ends_range) = match rest {
            [] => return Err(PatternError::UnclosedClass),
            [b']', tail @ ..] if !is_first => return Ok(tail),
            [b'[', b':', name @ ..]
                if !ends_range && let (tail, true) = skip_past(name, b':', b']') =>
            {
                (tail, false, false)
            }
            [b'-', tail @ ..] if may_start_range => (tail, false, true),
            [b'\\', tail @ ..] => match skip_escape(tail) {
                Ok(tail) => (tail, is_single_character, false),
                error => return error,
            },
            // The continuation byte of a character.
            [0x80..0xc0, tail @ ..] => (tail, may_start_range, false),
            [_, tail @ ..] => (tail, is_single_character, false),
        };
        is_first = false;
    }
}

/// Returns the bytes of `rest` after the first occurrence of `first` followed by `second`, and
/// whether they occur.
const fn skip_past(mut rest: &[u8], first: u8, second: u8) -> (&[u8], bool) {
    while let [byte, tail @ ..] = rest {
        if let [next, after @ ..] = tail
            && *byte == first
            && *next == second
        {
            return (after, true);
        }
        rest = tail;
    }
    (rest, false)
}
