//! Builds a boolean CEL expression, with constant folding and minimal parentheses.

use std::fmt::{self, Display};
use std::ops::Not;

#[derive(Clone)]
pub(crate) enum Condition {
    Constant(bool),
    Cel {
        text: String,
        precedence: Precedence,
        /// A simpler form of the negation than `!(...)`.
        negation: Option<String>,
    },
}

/// The precedence of an expression's outermost operator, lowest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Precedence {
    Conditional,
    Or,
    And,
    Relation,
    Call,
}

use Condition::{Cel, Constant};

impl Condition {
    pub fn new(text: String, precedence: Precedence) -> Condition {
        Cel { text, precedence, negation: None }
    }

    pub fn from_equality(left: impl Display, right: impl Display) -> Condition {
        let (text, negation) = (format!("{left} == {right}"), Some(format!("{left} != {right}")));
        Cel { text, precedence: Precedence::Relation, negation }
    }

    /// Builds `range.name(variable, body)`, where `name` is `all` or `exists`.
    pub fn from_comprehension(
        range: impl Display,
        name: &str,
        variable: &str,
        body: Condition,
    ) -> Condition {
        Condition::new(format!("{range}.{name}({variable}, {body})"), Precedence::Call)
    }

    pub fn and(self, other: Condition) -> Condition {
        self.join_operands(other, false, "&&", Precedence::And)
    }

    pub fn or(self, other: Condition) -> Condition {
        self.join_operands(other, true, "||", Precedence::Or)
    }

    /// Builds `self ? then : otherwise`. The estimated cost includes only the more expensive
    /// branch.
    pub fn build_conditional(self, then: Condition, otherwise: Condition) -> Condition {
        match (self, then, otherwise) {
            (Constant(true), chosen, _) | (Constant(false), _, chosen) => chosen,
            (_, Constant(then), Constant(otherwise)) if then == otherwise => Constant(then),
            (test, then, Constant(false)) => test.and(then),
            (test, Constant(false), otherwise) => (!test).and(otherwise),
            (test, then, Constant(true)) => (!test).or(then),
            (test, Constant(true), otherwise) => test.or(otherwise),
            (test, then, otherwise) => {
                let (test, then) = (
                    test.format_as_operand(Precedence::Or),
                    then.format_as_operand(Precedence::Or),
                );
                Condition::new(format!("{test} ? {then} : {otherwise}"), Precedence::Conditional)
            }
        }
    }

    /// Joins `self` and `other` with `operator`. An operand equal to `short_circuit_value`
    /// determines the result.
    fn join_operands(
        self,
        other: Condition,
        short_circuit_value: bool,
        operator: &str,
        precedence: Precedence,
    ) -> Condition {
        match (self, other) {
            (Constant(constant), _) | (_, Constant(constant))
                if constant == short_circuit_value =>
            {
                Constant(constant)
            }
            (Constant(_), rest) | (rest, Constant(_)) => rest,
            (left, right) => {
                let text = format!(
                    "{} {operator} {}",
                    left.format_as_operand(precedence),
                    right.format_as_operand(precedence)
                );
                Condition::new(text, precedence)
            }
        }
    }

    fn format_as_operand(self, operator: Precedence) -> String {
        match self {
            Cel { text, precedence, .. } if precedence < operator => format!("({text})"),
            Cel { text, .. } => text,
            Constant(constant) => constant.to_string(),
        }
    }
}

impl Not for Condition {
    type Output = Condition;

    fn not(self) -> Condition {
        match self {
            Constant(constant) => Constant(!constant),
            Cel { text, precedence, negation: Some(negation) } => {
                Cel { text: negation, precedence, negation: Some(text) }
            }
            other => Condition::new(
                format!("!{}", other.format_as_operand(Precedence::Call)),
                Precedence::Call,
            ),
        }
    }
}

impl Display for Condition {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Constant(constant) => constant.fmt(formatter),
            Cel { text, .. } => formatter.write_str(text),
        }
    }
}
