//! Scans an expression in one pass with a stack of open brackets, and resolves each chain of
//! selections, indices and macros that starts at `self` or `oldSelf`.

use super::messages::{create_unknown_field_error, create_unknown_value_error};
use super::values::{RuleValue, ValueArena};
use crate::cel::{Lexer, Token};
use crate::const_str::{are_bytes_equal, to_str};
use crate::shape::cursor::ShapeCursor;
use crate::verify::error::message::{CheckResult, CompileError};

/// The maximum bracket depth. The rest of a deeper expression is not checked.
const MAX_NESTING: usize = 64;

/// The value of `self` and `oldSelf`.
#[derive(Clone, Copy)]
pub(crate) struct RuleSubject {
    pub cursor: ShapeCursor,
    /// Whether the type may be used as a resource, which its own derive cannot determine.
    pub may_be_resource: bool,
}

/// Checks the CEL `expression`, in which `self` and `oldSelf` are `subject`. `key` is the key of
/// `validation(...)` that has `expression`, for the error message.
pub(crate) const fn check_expression(
    key: &str,
    expression: &'static str,
    subject: RuleSubject,
) -> CheckResult {
    let mut arena = ValueArena::new();
    let mut root = arena.add_shape(subject.cursor);
    root.may_be_resource = subject.may_be_resource;
    let mut scanner = Scanner {
        lexer: Lexer::new(expression),
        scope: Scope {
            variables: [Some((b"self", root)), Some((b"oldSelf", root))],
            arena_length: arena.length,
            ..Scope::EMPTY
        },
        arena,
        outer_scopes: [None; _],
        depth: 0,
        operand: None,
    };
    match scanner.scan_tokens() {
        Ok(()) => Ok(()),
        Err(error) => Err(message!("the `{key}` on {here} ", key).append_error(error)),
    }
}

#[derive(Clone, Copy)]
enum Operand {
    Value(RuleValue),
    Text(&'static [u8]),
    /// A list literal after `in`, with an item that the enum before `in` lacks.
    InvalidItem(&'static [u8]),
}

const UNKNOWN: Operand = Operand::Value(RuleValue::UNKNOWN);

/// The parser state since the last operator with lower precedence than a comparison.
#[derive(Clone, Copy)]
enum Comparison {
    /// At most one operand.
    LeftSide,
    /// This operand, then `==` or `!=`.
    Equality(Operand),
    /// This operand, then `in`.
    Membership(Operand),
    Other,
}

/// The state for one bracketed subexpression, or for the whole expression.
#[derive(Clone, Copy)]
struct Scope {
    closing_bracket: u8,
    variables: [Option<(&'static [u8], RuleValue)>; 2],
    /// The operand that ends with the closing bracket.
    result: Operand,
    /// For a list literal after `in`, the value before `in`.
    searched_value: RuleValue,
    comparison: Comparison,
    /// The length to which the arena is truncated after each comparison in this scope.
    arena_length: usize,
}

impl Scope {
    const EMPTY: Scope = Scope {
        closing_bracket: 0,
        variables: [None; 2],
        result: UNKNOWN,
        searched_value: RuleValue::UNKNOWN,
        comparison: Comparison::LeftSide,
        arena_length: 0,
    };
}

struct Scanner {
    lexer: Lexer<'static>,
    arena: ValueArena,
    scope: Scope,
    outer_scopes: [Option<Scope>; MAX_NESTING],
    depth: usize,
    /// The operand that the last token ended, if it ended one.
    operand: Option<Operand>,
}

impl Scanner {
    const fn scan_tokens(&mut self) -> CheckResult {
        while self.depth < MAX_NESTING {
            match self.lexer.next_token() {
                Token::Identifier(name) => {
                    self.operand = Some(Operand::Value(self.resolve_variable(name)))
                }
                Token::Text(Some(text)) => self.operand = Some(Operand::Text(text)),
                Token::Text(None) | Token::Number => self.operand = Some(UNKNOWN),
                Token::Dot => const_try!(self.scan_member()),
                Token::Open(bracket) => self.open_bracket(bracket),
                Token::Close(bracket) if bracket == self.scope.closing_bracket => {
                    const_try!(self.finish_comparison());
                    self.operand = Some(self.scope.result);
                    self.depth -= 1;
                    self.scope = self.outer_scopes[self.depth].unwrap();
                }
                Token::Comma | Token::LogicalOperator => const_try!(self.finish_comparison()),
                token @ (Token::Equality | Token::In | Token::Other) => {
                    self.scope.comparison =
                        match (self.scope.comparison, self.operand.take(), token) {
                            (Comparison::LeftSide, Some(left), Token::Equality) => {
                                Comparison::Equality(left)
                            }
                            (Comparison::LeftSide, Some(left), Token::In) => {
                                Comparison::Membership(left)
                            }
                            _ => Comparison::Other,
                        }
                }
                Token::End if self.depth == 0 => return self.finish_comparison(),
                Token::End => bail!(
                    "lacks a `{expected}` at its end. Close every bracket",
                    expected = to_str(&[self.scope.closing_bracket])
                ),
                Token::Close(bracket) => return Err(self.create_bracket_error(bracket)),
                Token::UnterminatedText => bail!(
                    "has a string without a closing quote. Close the string on the same line, and \
                     write a quote inside it as `\\'`"
                ),
            }
        }
        Ok(())
    }

    const fn create_bracket_error(&self, bracket: u8) -> CompileError {
        match self.depth {
            0 => message!(
                "has a `{found}` that closes no bracket. Remove it, or add the opening bracket",
                found = to_str(&[bracket])
            ),
            _ => message!(
                "has a `{found}` where a `{expected}` is expected. Close each bracket with its \
                 counterpart",
                found = to_str(&[bracket]),
                expected = to_str(&[self.scope.closing_bracket])
            ),
        }
    }

    const fn resolve_variable(&mut self, name: &[u8]) -> RuleValue {
        // A dynamic argument makes the result of `orValue` dynamic.
        if let b"dyn" = name {
            self.scope.result = UNKNOWN;
        }
        let (mut variables, mut depth) = (&self.scope.variables, self.depth);
        loop {
            for_each!(for variable in variables {
                if let Some((declared, value)) = *variable
                    && are_bytes_equal(declared, name)
                {
                    return value;
                }
            });
            let [.., Some(outer)] = self.outer_scopes.split_at(depth).0 else {
                return RuleValue::UNKNOWN;
            };
            (variables, depth) = (&outer.variables, depth - 1);
        }
    }

    const fn take_receiver(&mut self) -> RuleValue {
        if let Some(Operand::Value(value)) = self.operand.take() {
            value
        } else {
            RuleValue::UNKNOWN
        }
    }

    /// Scans the tokens after a dot: a field name, or a method name and its opening parenthesis.
    const fn scan_member(&mut self) -> CheckResult {
        let (receiver, mut lookahead) = (self.take_receiver(), self.lexer);
        let Token::Identifier(name) = lookahead.next_token() else { return Ok(()) };
        self.lexer = lookahead;
        if self.lexer.is_at(b'(') {
            self.lexer.next_token();
            self.open_call(receiver, name);
            return Ok(());
        }
        let name = to_str(name);
        match self.arena.select_field(receiver, name) {
            Some(field) => self.operand = Some(Operand::Value(field)),
            None => return Err(create_unknown_field_error(&self.arena, receiver, name)),
        }
        Ok(())
    }

    const fn open_call(&mut self, receiver: RuleValue, method: &[u8]) {
        let mut lookahead = self.lexer;
        let first_name = read_variable(&mut lookahead);
        let second_name = match (first_name, method) {
            (Some(_), b"all" | b"exists" | b"exists_one" | b"existsOne")
            | (Some(_), b"transformList" | b"transformMap" | b"transformMapEntry") => {
                read_variable(&mut lookahead)
            }
            _ => None,
        };
        let variables = match (first_name, second_name, method) {
            (Some(index), Some(element), _) => [
                Some((index, RuleValue::UNKNOWN)),
                Some((element, self.arena.select_elements(receiver, true))),
            ],
            (
                Some(item),
                _,
                b"all" | b"exists" | b"exists_one" | b"existsOne" | b"map" | b"filter" | b"sortBy",
            ) => [Some((item, self.arena.select_elements(receiver, false))), None],
            (Some(value), _, b"optMap" | b"optFlatMap") => [Some((value, receiver)), None],
            // A macro of a later Kubernetes release may declare a variable too.
            (Some(name), ..) => [Some((name, RuleValue::UNKNOWN)), None],
            _ => [None; 2],
        };
        let result = match (method, variables[0]) {
            (b"value", _) => receiver,
            (b"orValue" | b"or", _) => receiver.with_fallback(),
            // For a map, the variable is unknown, and the result is a list of keys.
            (b"filter" | b"sortBy", Some((_, item))) if item.is_known() => receiver,
            _ => RuleValue::UNKNOWN,
        };
        self.push_scope(Scope {
            closing_bracket: b')',
            variables,
            result: Operand::Value(result),
            ..Scope::EMPTY
        });
    }

    const fn open_bracket(&mut self, closing_bracket: u8) {
        let mut scope = Scope { closing_bracket, ..Scope::EMPTY };
        match (closing_bracket, self.operand.take(), self.scope.comparison) {
            (b']', Some(Operand::Value(container)), _) => {
                scope.result = Operand::Value(self.arena.select_elements(container, true))
            }
            (b']', None, Comparison::Membership(Operand::Value(value))) => {
                scope.searched_value = value
            }
            _ => {}
        }
        self.push_scope(scope);
    }

    const fn push_scope(&mut self, scope: Scope) {
        self.outer_scopes[self.depth] = Some(self.scope);
        self.depth += 1;
        self.scope = Scope { arena_length: self.arena.length, ..scope };
    }

    /// Checks the comparison that ends here, if it is between an enum and a string.
    const fn finish_comparison(&mut self) -> CheckResult {
        let compared = match (self.scope.comparison, self.operand.take()) {
            (Comparison::Equality(Operand::Value(value)), Some(Operand::Text(text)))
            | (Comparison::Equality(Operand::Text(text)), Some(Operand::Value(value)))
            | (Comparison::Membership(Operand::Value(value)), Some(Operand::InvalidItem(text))) => {
                Some((value, text))
            }
            (Comparison::Membership(Operand::Text(text)), Some(Operand::Value(list))) => {
                Some((self.arena.select_elements(list, false), text))
            }
            (Comparison::LeftSide, Some(Operand::Text(text)))
                if self.arena.excludes_string(self.scope.searched_value, to_str(text)) =>
            {
                // A method after the list may still change its items.
                self.scope.result = Operand::InvalidItem(text);
                None
            }
            _ => None,
        };
        if let Some((value, text)) = compared
            && self.arena.excludes_string(value, to_str(text))
        {
            return Err(create_unknown_value_error(&self.arena, value, to_str(text)));
        }
        (self.scope.comparison, self.arena.length) =
            (Comparison::LeftSide, self.scope.arena_length);
        Ok(())
    }
}

/// Reads `name,`, the form in which a macro declares a variable.
const fn read_variable<'a>(lexer: &mut Lexer<'a>) -> Option<&'a [u8]> {
    match (lexer.next_token(), lexer.next_token()) {
        (Token::Identifier(name), Token::Comma) => Some(name),
        _ => None,
    }
}
