//! The fields that the caller fixes to one value.

use super::ExploredVersion;
use crate::diagnostics::field_pattern::{FieldPattern, PatternSegment};
use crate::diagnostics::path::LazyPath;
use crate::diagnostics::violation::{Violations, format_suggestion};
use crate::solver::formula::{Formula, FormulaArena, JsonKind};
use crate::solver::{SchemaNode, Solver, apply_schema_defaults};
use serde_json::Value;

/// The arguments of one call of `RoundTrip::exempt`.
#[derive(Clone, Debug)]
pub(crate) struct Exemption {
    pub field: String,
    pub value: Result<Value, Violations>,
}

/// The exempt fields of one version.
pub(crate) struct Exemptions {
    pub paths: Vec<FieldPattern>,
    /// The formula that fixes the exempt fields to their given values.
    pub(super) formula: Formula,
}

impl Exemptions {
    pub(super) const NONE: Exemptions = Exemptions { paths: Vec::new(), formula: Formula::TRUE };

    /// Whether the field at `path` or one of its descendants is exempt.
    pub(super) fn has_path_at_or_below(&self, path: &FieldPattern) -> bool {
        self.paths.iter().any(|exempt| exempt.0.starts_with(&path.0))
    }

    /// Whether the field at `path` or one of its ancestors is exempt.
    pub fn contains_path_or_ancestor(&self, path: &FieldPattern) -> bool {
        self.paths.iter().any(|exempt| path.0.starts_with(&exempt.0))
    }
}

impl Exemption {
    /// Adds this exemption to each of `versions` that has the field and accepts the value. It fails
    /// if none does.
    pub(super) fn apply_to_versions<'s>(
        &self,
        solver: &Solver<'s>,
        versions: &mut [ExploredVersion<'s>],
    ) -> Result<(), Violations> {
        let arena = &solver.arena;
        let mut other_names = Vec::new();
        let mut rejection = None;
        let mut is_applied = false;
        for ExploredVersion { version, exemptions } in versions {
            for (path, node) in version.root.collect_descendants() {
                let name = path.to_string();
                if name != self.field {
                    other_names.push(name);
                    continue;
                }
                let value = apply_schema_defaults(node.schema, self.value.clone()?)?;
                arena.budget.start_query();
                if !value.is_null() && !solver.is_storable(node, &value) {
                    rejection = Some((path, "the CRD rejects the value of this exempt field"));
                } else if value.is_null() && is_always_present(version.root, &path) {
                    let message = "this exempt field cannot be omitted, because it is required or \
                                   has a default";
                    rejection = Some((path, message));
                } else {
                    let formula = build_exemption(arena, &path, &value);
                    exemptions.formula = arena.build_conjunction([exemptions.formula, formula]);
                    exemptions.paths.push(path);
                    is_applied = true;
                }
                break;
            }
        }
        match rejection {
            _ if is_applied => Ok(()),
            Some((path, message)) => Err(Violations::from_invalid_field(path, message)),
            None => {
                let suggestion = format_suggestion(&self.field, other_names);
                let message = format_args!("the CRD has no such field to exempt{suggestion}");
                Err(Violations::from_invalid_field(LazyPath::new(&self.field), message))
            }
        }
    }
}

/// Whether the field at `path` is required or has a default.
fn is_always_present(root: SchemaNode, path: &FieldPattern) -> bool {
    let [parent @ .., PatternSegment::Field(name)] = &path.0[..] else { return false };
    let parent = root.resolve_path(&FieldPattern(parent.to_vec()));
    parent.is_some_and(|parent| {
        parent.schema.required.contains(name) || parent.has_field_default(name)
    })
}

/// Builds "each value at `path` with the type of `value` equals `value`". If `value` is null, the
/// field must be absent.
fn build_exemption(arena: &FormulaArena, path: &FieldPattern, value: &Value) -> Formula {
    match value {
        Value::Null => arena.build_for_all_at(path, Formula::FALSE),
        _ => arena.build_for_all_at(
            path,
            arena.build_implication(
                arena.build_has_kind(JsonKind::from_value(Some(value))),
                arena.build_equals(value),
            ),
        ),
    }
}
