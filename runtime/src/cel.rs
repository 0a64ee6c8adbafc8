//! CEL's tokens, for const code. Users' text enters a generated rule only through the functions
//! that this module re-exports.

pub use structural_schema_types::cel::{escape_field_name, is_selectable, quote_string};

#[derive(Clone, Copy)]
pub(crate) enum Token<'a> {
    Identifier(&'a [u8]),
    /// A string or bytes literal, with its content if it is a string without escapes.
    Text(Option<&'a [u8]>),
    UnterminatedText,
    Number,
    /// `(`, `[` or `{`, with the bracket that closes it.
    Open(u8),
    Close(u8),
    /// `.` or `.?`.
    Dot,
    /// `==` or `!=`.
    Equality,
    In,
    Comma,
    /// An operator with lower precedence than a comparison: `&&`, `||`, `?` or `:`.
    LogicalOperator,
    Other,
    End,
}

#[derive(Clone, Copy)]
pub(crate) struct Lexer<'a> {
    rest: &'a [u8],
}

impl<'a> Lexer<'a> {
    pub const fn new(expression: &'a str) -> Lexer<'a> {
        Lexer { rest: expression.as_bytes() }
    }

    /// Whether the next token is `symbol`.
    pub const fn is_at(&mut self, symbol: u8) -> bool {
        self.skip_whitespace();
        matches!(self.rest, [next, ..] if *next == symbol)
    }

    pub const fn next_token(&mut self) -> Token<'a> {
        self.skip_whitespace();
        let token;
        (token, self.rest) = match self.rest {
            [] => return Token::End,
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => return self.read_word(),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
                (Token::Number, split_word(self.rest.split_at(1).1).1)
            }
            [b'"' | b'\'', ..] => return self.read_text(b""),
            [b'.', b'?', rest @ ..] | [b'.', rest @ ..] => (Token::Dot, rest),
            [b'(', rest @ ..] => (Token::Open(b')'), rest),
            [b'[', rest @ ..] => (Token::Open(b']'), rest),
            [b'{', rest @ ..] => (Token::Open(b'}'), rest),
            [bracket @ (b')' | b']' | b'}'), rest @ ..] => (Token::Close(*bracket), rest),
            [b'=' | b'!', b'=', rest @ ..] => (Token::Equality, rest),
            [b',', rest @ ..] => (Token::Comma, rest),
            [b'&', b'&', rest @ ..] | [b'|', b'|', rest @ ..] | [b'?' | b':', rest @ ..] => {
                (Token::LogicalOperator, rest)
            }
            [_, rest @ ..] => (Token::Other, rest),
        };
        token
    }

    /// Skips whitespace and comments.
    const fn skip_whitespace(&mut self) {
        loop {
            match self.rest {
                [b' ' | b'\t' | b'\n' | b'\r' | 0x0c, rest @ ..] => self.rest = rest,
                [b'/', b'/', ..] => {
                    while let [byte, rest @ ..] = self.rest
                        && *byte != b'\n'
                    {
                        self.rest = rest;
                    }
                }
                _ => return,
            }
        }
    }

    const fn read_word(&mut self) -> Token<'a> {
        let word;
        (word, self.rest) = split_word(self.rest);
        match (word, self.rest) {
            (
                [b'r' | b'R' | b'b' | b'B']
                | [b'b' | b'B', b'r' | b'R']
                | [b'r' | b'R', b'b' | b'B'],
                [b'"' | b'\'', ..],
            ) => self.read_text(word),
            (b"in", _) => Token::In,
            _ => Token::Identifier(word),
        }
    }

    /// Reads a literal from its first quote. `prefix` has `r` for a raw literal, and `b` for bytes.
    const fn read_text(&mut self, prefix: &[u8]) -> Token<'a> {
        let is_raw = matches!(prefix, [b'r' | b'R', ..] | [_, _]);
        let mut is_verbatim = matches!(prefix, [] | [b'r' | b'R']);
        let (quote, quote_count, content) = match self.rest {
            [b'"', b'"', b'"', content @ ..] | [b'\'', b'\'', b'\'', content @ ..] => {
                (self.rest[0], 3, content)
            }
            _ => (self.rest[0], 1, self.rest.split_at(1).1),
        };
        let mut closing_quotes = 0;
        self.rest = content;
        while closing_quotes < quote_count {
            (self.rest, closing_quotes) = match self.rest {
                [] => return Token::UnterminatedText,
                [b'\n' | b'\r', ..] if quote_count == 1 => return Token::UnterminatedText,
                [b'\\', _, rest @ ..] if !is_raw => {
                    is_verbatim = false;
                    (rest, 0)
                }
                [byte, rest @ ..] => (rest, if *byte == quote { closing_quotes + 1 } else { 0 }),
            };
        }
        let length = content.len() - self.rest.len() - quote_count;
        Token::Text(if is_verbatim { Some(content.split_at(length).0) } else { None })
    }
}

const fn split_word(text: &[u8]) -> (&[u8], &[u8]) {
    let mut rest = text;
    while let [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_', tail @ ..] = rest {
        rest = tail;
    }
    text.split_at(text.len() - rest.len())
}

/// Whether `rule` uses the variable `oldSelf`, rather than a field, a string or a comment of that
/// spelling.
pub const fn uses_old_self(rule: &str) -> bool {
    let (mut lexer, mut follows_dot) = (Lexer::new(rule), false);
    loop {
        follows_dot = match lexer.next_token() {
            Token::End => return false,
            Token::Identifier(b"oldSelf") if !follows_dot => return true,
            token => matches!(token, Token::Dot),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn uses_old_self_ignores_fields_strings_and_comments() {
        for rule in [
            "oldSelf",
            "self == oldSelf.a",
            "'a\\'' == oldSelf",
            r"r'\' == oldSelf",
            "// x\noldSelf",
        ] {
            assert!(uses_old_self(rule), "{rule}");
        }
        for rule in [
            "self.oldSelf",
            "self == 'oldSelf'",
            "a // oldSelf",
            "oldSelfish",
            "myoldSelf",
            "'''' oldSelf'''",
        ] {
            assert!(!uses_old_self(rule), "{rule}");
        }
    }
}
