//! Translates the CEL functions that test a string to patterns and formats.

use super::{RuleTranslator, TruthConditions};
use crate::cel::language::types::CelKind;
use crate::solver::formula::{Formula, JsonKind, Predicate};
use crate::solver::strings::find_name_syntax;
use crate::solver::term::{FieldType, Term};
use regex_syntax::escape;
use serde_json::Value;

impl RuleTranslator<'_, '_> {
    pub(super) fn translate_string_function(
        &self,
        name: &str,
        operands: &[Term],
    ) -> Option<TruthConditions> {
        let arena = self.arena;
        match (name, operands) {
            // The function and the format use the same parser.
            ("isURL", [text]) => self.translate_string_predicate(
                text,
                arena.intern_predicate(Predicate::Format("uri".into())),
            ),
            ("hasValue", [Term::Call(function, arguments)])
                if let ("validate", [Term::Call(format, _), text]) =
                    (function.as_str(), &arguments[..]) =>
            {
                let (pattern, max_length) = find_name_syntax(format)?;
                let is_too_long = arena.build_min_size(JsonKind::String, max_length + 1);
                let is_invalid = [!arena.build_matches(pattern), is_too_long];
                self.translate_string_predicate(text, arena.build_disjunction(is_invalid))
            }
            (_, [text, Term::Literal(Value::String(argument))]) => {
                let pattern = match name {
                    "matches" => argument.clone(),
                    "contains" => escape(argument),
                    "startsWith" => format!("^{}", escape(argument)),
                    "endsWith" => format!("{}$", escape(argument)),
                    _ => return None,
                };
                self.translate_string_predicate(text, arena.build_matches(&pattern))
            }
            _ => None,
        }
    }

    /// Translates "`text`, a string field or literal, satisfies `is_true`".
    fn translate_string_predicate(&self, text: &Term, is_true: Formula) -> Option<TruthConditions> {
        match text {
            Term::Read(reference)
                if let FieldType::Builtin(CelKind::String) | FieldType::IntOrString =
                    reference.type_ =>
            {
                self.translate_typed_predicate(reference, JsonKind::String, is_true)
            }
            Term::Literal(literal @ Value::String(_)) => {
                let result = self.arena.evaluate_formula(is_true, Some(literal))?;
                Some(self.build_conditions(Formula::TRUE, Formula::TRUE.with_polarity(result)))
            }
            _ => None,
        }
    }
}
