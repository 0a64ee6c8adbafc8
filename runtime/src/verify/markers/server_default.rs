//! Checks the value of `default = ...`, as far as const code can read it.

use super::target::MarkerTarget;
use crate::analysis::satisfiability::{ExpectedValue, get_literal_types, is_satisfiable};
use crate::shape::summary::node_flags;
use crate::shape::*;
use crate::verify::error::message::CheckResult;
use crate::verify::error::message_fragments::format_type_name;

pub(crate) const fn check_value(default: &ServerDefault, target: &MarkerTarget) -> CheckResult {
    let types = match *default {
        ServerDefault::Literal(literal) => get_literal_types(literal),
        ServerDefault::Computed(_, types) => types,
    };
    if !target.summary.types.intersects(types) {
        return Err(message!(
            "`default` is {given}, but {here} is {expected}",
            given = types.describe(),
            expected = target.summary.types.describe()
        )
        .append_error(format_type_name(&target.unwrapped))
        .append_text(&[
            ". Write the value as serde serializes it, or as a Rust expression of the \
             field's type",
        ]));
    }
    match *default {
        ServerDefault::Literal(Literal::Number(Number { exact: false, .. })) => bail!(
            "`default` on {here} would be rounded, because a literal is kept as an `f64`. Write \
             the number as a constant"
        ),
        ServerDefault::Literal(literal)
            if !target.summary.has_flag(node_flags::ANY_JSON)
                && !is_satisfiable(&target.unwrapped, ExpectedValue::Only(literal)) =>
        {
            bail!(
                "`default` is a value that {here} cannot have, given its type and its limits, so \
                 the API server would reject the CRD. Use a valid value, spelled as serde \
                 serializes it"
            )
        }
        _ => Ok(()),
    }
}
