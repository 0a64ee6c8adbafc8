//! A position in both schemas, and how the new CRD decodes a value that the old CRD stored there.

use crate::diagnostics::field_pattern::{FieldPattern, PatternSegment};
use crate::solver::formula::{Formula, FormulaArena, JsonKind, OpaqueTerm, Predicate};
use crate::solver::{NodeRole, SchemaNode};
use serde_json::Value;
use std::collections::BTreeSet;
use std::rc::Rc;

#[derive(Clone, Copy)]
pub(super) struct NodePair<'s> {
    pub old: SchemaNode<'s>,
    pub new: SchemaNode<'s>,
}

pub(super) struct SchemaPosition<'s> {
    pub nodes: NodePair<'s>,
    pub parent: Option<(Rc<SchemaPosition<'s>>, PatternSegment)>,
}

impl<'s> SchemaPosition<'s> {
    pub fn to_path(&self) -> FieldPattern {
        let steps =
            std::iter::successors(self.parent.as_ref(), |(parent, _)| parent.parent.as_ref());
        let mut segments: Vec<_> = steps.map(|(_, segment)| segment.clone()).collect();
        segments.reverse();
        FieldPattern(segments)
    }

    /// If the old CRD has no schema for `field`, which is at or below this position, returns the
    /// path of the outermost value that gains one.
    pub fn find_free_form_root(&self, field: &FieldPattern) -> Option<FieldPattern> {
        let ancestors =
            std::iter::successors(Some(self), |position| Some(&*position.parent.as_ref()?.0));
        let root = ancestors.last()?.nodes;
        let (mut old, mut new) = (root.old, Some(root.new));
        for depth in 0..=field.0.len() {
            let segment = field.0.get(depth);
            // If the new node still preserves unknown fields, only the declared child is affected.
            let is_child_affected =
                segment.is_some() && new.is_some_and(|new| new.preserves_unknown);
            if !old.is_declared() || old.is_free_form() && !is_child_affected {
                return Some(FieldPattern(field.0[..depth].to_vec()));
            }
            (old, new) = (old.get_child(segment?)?, new.and_then(|new| new.get_child(segment?)));
        }
        None
    }

    /// Builds "the object has a value at this position that satisfies `inner`".
    pub fn lift_to_root(&self, arena: &FormulaArena<'s>, inner: Formula) -> Formula {
        match &self.parent {
            Some((parent, segment)) => {
                parent.lift_to_root(arena, parent.nodes.build_child_formula(arena, segment, inner))
            }
            None => inner,
        }
    }

    /// Like [`lift_to_root`](Self::lift_to_root), for the value at `ancestor`. Returns `None`
    /// unless that is this position or one of its ancestors.
    pub fn lift_to_ancestor(
        &self,
        ancestor: &Self,
        arena: &FormulaArena<'s>,
        inner: Formula,
    ) -> Option<Formula> {
        if std::ptr::eq(self, ancestor) {
            return Some(inner);
        }
        let (parent, segment) = self.parent.as_ref()?;
        parent.lift_to_ancestor(
            ancestor,
            arena,
            parent.nodes.build_child_formula(arena, segment, inner),
        )
    }
}

impl<'s> NodePair<'s> {
    /// Returns the fields that either CRD declares.
    pub fn collect_field_names(self) -> BTreeSet<&'s str> {
        self.old.iter_field_names().chain(self.new.iter_field_names()).collect()
    }

    pub fn build_child_formula(
        self,
        arena: &FormulaArena<'s>,
        segment: &PatternSegment,
        inner: Formula,
    ) -> Formula {
        match segment {
            PatternSegment::Values => {
                arena.build_any_entry(arena.build_none_of(self.collect_field_names()), inner)
            }
            _ => arena.build_at_segment(segment, inner),
        }
    }

    pub fn get_child(self, segment: &PatternSegment) -> Option<Self> {
        Some(NodePair { old: self.old.get_child(segment)?, new: self.new.get_child(segment)? })
    }

    /// Whether the server treats every value identically under both nodes and their descendants.
    pub fn are_equivalent(self) -> bool {
        let get_properties =
            |node: SchemaNode| (node.role, node.preserves_unknown, node.has_rules());
        get_properties(self.old) == get_properties(self.new) && self.old.schema == self.new.schema
    }

    /// Whether the old CRD drops or defaults a null here, and the new CRD stores it.
    pub fn is_newly_nullable(self) -> bool {
        self.old.role == NodeRole::Member && !self.old.schema.nullable && self.new.schema.nullable
    }

    /// Builds "the stored value equals what the old CRD stores for an omitted value".
    pub fn build_is_omitted(self, arena: &FormulaArena<'s>) -> Formula {
        // If the default is too large to store, no stored object omits the value.
        self.old
            .resolve_default()
            .map_or(Formula::FALSE, |default| arena.build_equals_or_missing(default.as_ref()))
    }

    /// Rewrites `formula`, which is about the value that the new CRD validates, in terms of the
    /// value that the old CRD stored.
    ///
    /// The two differ where the new CRD prunes a field, drops a null or applies a default.
    pub fn rewrite_formula(self, arena: &FormulaArena<'s>, formula: Formula) -> Formula {
        if !arena.budget.consume_steps(1) {
            return arena.create_unknown();
        }
        let rewritten = match &*arena.get_predicate(formula) {
            Predicate::AtLeast(count, parts) => arena.build_threshold(
                *count,
                parts.iter().map(|part| self.rewrite_formula(arena, *part)),
            ),
            Predicate::Field(name, inner) => self.rewrite_field(arena, name, *inner),
            Predicate::Items(count, inner) => arena.build_item_count(
                *count,
                rewrite_value(arena, self.old.get_items(), self.new.get_items(), *inner),
            ),
            Predicate::Entry(key, inner) => match (self.old.get_values(), self.new.get_values()) {
                (Some(old), Some(new)) if self.collect_field_names().is_empty() => {
                    arena.build_any_entry(*key, rewrite_value(arena, old, new, *inner))
                }
                _ if *inner == Formula::TRUE && self.preserves_keys() => return formula,
                (None, _) => {
                    arena.build_disjunction(self.collect_field_names().into_iter().map(|name| {
                        let has_value = self.rewrite_field(
                            arena,
                            name,
                            arena.build_conjunction([arena.build_is_present(), *inner]),
                        );
                        arena.build_conjunction([
                            fold_constant(arena, *key, Some(&name.into())),
                            has_value,
                        ])
                    }))
                }
                _ => arena.build_conjunction([
                    arena.build_has_kind(JsonKind::Object),
                    arena.create_unknown(),
                ]),
            },
            Predicate::MinSize(JsonKind::Object, count) if !self.preserves_keys() => {
                self.rewrite_size(arena, *count)
            }
            Predicate::Enum(members)
                if members.iter().any(|member| member.is_object() || member.is_array())
                    && !self.preserves_values() =>
            {
                arena.create_unknown()
            }
            Predicate::Opaque(OpaqueTerm::OldValueEquals(value))
                if self.new.schema.default.as_ref() != Some(value)
                    && arena.evaluate_formula(arena.build_validity(self.old), Some(value))
                        == Some(false) =>
            {
                Formula::FALSE
            }
            Predicate::Opaque(term) | Predicate::OpaqueNumber(term, ..)
                if self.may_change_result(term) =>
            {
                arena.create_unknown()
            }
            _ => return formula,
        };
        rewritten.with_polarity(!formula.is_negated())
    }

    /// Whether the opaque `term` may evaluate differently under the new CRD, without a failing
    /// change that reports the difference.
    fn may_change_result(self, term: &OpaqueTerm) -> bool {
        match term {
            OpaqueTerm::HasOldValue => false,
            OpaqueTerm::Unchanged => self.has_newly_nullable_field(&|_, _| true),
            // A rule can access a field without naming it only through `dyn`.
            OpaqueTerm::Expression { calls_dyn: true, .. } => !self.preserves_values(),
            // In CEL, a null field of an object is absent.
            _ => self.has_newly_nullable_field(&|segment, old| {
                *segment == PatternSegment::Values || old.schema.default.is_some()
            }),
        }
    }

    /// Whether a descendant that passes `is_relevant` is newly nullable.
    fn has_newly_nullable_field(
        self,
        is_relevant: &impl Fn(&PatternSegment, SchemaNode) -> bool,
    ) -> bool {
        self.old.iter_children().any(|(segment, old)| {
            self.get_child(&segment).is_some_and(|child| {
                child.is_newly_nullable() && is_relevant(&segment, old)
                    || child.has_newly_nullable_field(is_relevant)
            })
        })
    }

    fn rewrite_field(self, arena: &FormulaArena<'s>, name: &str, inner: Formula) -> Formula {
        let (old, Some(new)) = (self.old.get_field(name), self.new.get_field(name)) else {
            return fold_constant(arena, inner, None);
        };
        let gains_default = !self.old.has_field_default(name) && self.new.has_field_default(name);
        let Ok(added_default) = (if gains_default { new.resolve_default() } else { Ok(None) })
        else {
            return arena.create_unknown();
        };
        let rewritten = match old.map(|old| rewrite_value(arena, old, new, inner)) {
            None => fold_constant(arena, inner, added_default.as_ref()),
            Some(rewritten) if added_default.is_some() => arena.build_conditional(
                arena.build_is_present(),
                rewritten,
                fold_constant(arena, inner, added_default.as_ref()),
            ),
            Some(rewritten) => rewritten,
        };
        if rewritten == inner {
            return arena.build_field(name, inner);
        }
        arena.build_conditional(
            arena.build_has_kind(JsonKind::Object),
            arena.build_field(name, rewritten),
            fold_constant(arena, inner, None),
        )
    }

    /// Builds "the object has at least `count` keys under the new CRD".
    fn rewrite_size(self, arena: &FormulaArena<'s>, count: usize) -> Formula {
        let build_is_present = |name| self.rewrite_field(arena, name, arena.build_is_present());
        if self.old.get_values().and(self.new.get_values()).is_none() {
            return arena.build_threshold(
                count,
                self.collect_field_names().into_iter().map(build_is_present),
            );
        }
        if !is_presence_preserved(self.old.get_values(), self.new.get_values()) {
            // If nulls are now dropped and no default is added, the new CRD has at most as many
            // keys as were stored.
            let adds_keys = |name| {
                self.new.has_field_default(name)
                    || self
                        .get_child(&PatternSegment::Field(name.into()))
                        .is_some_and(NodePair::is_newly_nullable)
            };
            let may_grow =
                self.get_child(&PatternSegment::Values).is_some_and(NodePair::is_newly_nullable)
                    || self.collect_field_names().into_iter().any(adds_keys);
            return arena.build_conjunction([
                arena.build_min_size(JsonKind::Object, if may_grow { 0 } else { count }),
                arena.create_unknown(),
            ]);
        }
        // Each differing key adds one if it is present under the new CRD and one if it was not
        // stored, so the threshold is raised by their number.
        let differing: Vec<_> = self
            .collect_field_names()
            .into_iter()
            .filter(|name| !self.preserves_key(name))
            .collect();
        let corrections = differing.iter().flat_map(|name| {
            [build_is_present(name), !arena.build_field(name, arena.build_is_present())]
        });
        let (min_size, max_size) = (count.saturating_sub(differing.len()), count + differing.len());
        // The stored size must be at least `min_size`, and sizes above `max_size` are irrelevant.
        let stored =
            (min_size + 1..=max_size).map(|size| arena.build_min_size(JsonKind::Object, size));
        arena.build_conjunction([
            arena.build_min_size(JsonKind::Object, min_size),
            arena.build_threshold(max_size - min_size, stored.chain(corrections)),
        ])
    }

    fn preserves_key(self, name: &str) -> bool {
        is_presence_preserved(self.old.get_field(name), self.new.get_field(name))
            && (self.old.has_field_default(name) || !self.new.has_field_default(name))
    }

    /// Whether every object has the same keys under both CRDs.
    fn preserves_keys(self) -> bool {
        is_presence_preserved(self.old.get_values(), self.new.get_values())
            && self.collect_field_names().into_iter().all(|name| self.preserves_key(name))
    }

    /// Whether the new CRD leaves every stored value unchanged, recursively.
    fn preserves_values(self) -> bool {
        self.preserves_keys()
            && self.new.iter_children().all(|(segment, new)| {
                self.old
                    .get_child(&segment)
                    .is_none_or(|old| NodePair { old, new }.preserves_values())
            })
    }
}

/// Whether a key's value is present under `new` exactly if it was under `old`.
fn is_presence_preserved(old: Option<SchemaNode>, new: Option<SchemaNode>) -> bool {
    old.is_none_or(|old| new.is_some_and(|new| old.schema.nullable == new.schema.nullable))
}

/// Like [`NodePair::rewrite_formula`], for a field or an item, which may be null.
fn rewrite_value<'s>(
    arena: &FormulaArena<'s>,
    old: SchemaNode<'s>,
    new: SchemaNode<'s>,
    formula: Formula,
) -> Formula {
    let nodes = NodePair { old, new };
    let rewritten = nodes.rewrite_formula(arena, formula);
    let substitute_if = |condition, value: Option<&Value>| {
        arena.build_conditional(condition, fold_constant(arena, formula, value), rewritten)
    };
    if old.can_store_null()
        && !new.schema.nullable
        && (new.role != NodeRole::Item || new.schema.default.is_some())
    {
        new.resolve_default().map_or_else(
            |_| arena.create_unknown(),
            |default| substitute_if(arena.build_has_kind(JsonKind::Null), default.as_ref()),
        )
    } else if nodes.is_newly_nullable() {
        let was_sent_null = arena.intern_predicate(Predicate::Opaque(OpaqueTerm::SentAsNull));
        substitute_if(
            arena.build_conjunction([nodes.build_is_omitted(arena), was_sent_null]),
            Some(&Value::Null),
        )
    } else {
        rewritten
    }
}

/// Evaluates `formula` on a constant `value`, which is the same before and after an update.
fn fold_constant<'s>(arena: &FormulaArena<'s>, formula: Formula, value: Option<&Value>) -> Formula {
    let positive = formula.with_polarity(!formula.is_negated());
    let folded = match &*arena.get_predicate(formula) {
        Predicate::AtLeast(count, parts) => arena
            .build_threshold(*count, parts.iter().map(|part| fold_constant(arena, *part, value))),
        Predicate::Field(name, inner) => {
            fold_constant(arena, *inner, value.and_then(|value| value.get(name)))
        }
        _ if positive == arena.build_has_old_value() => {
            Formula::TRUE.with_polarity(value.is_some_and(|value| !value.is_null()))
        }
        _ if positive == arena.build_is_unchanged() => Formula::TRUE,
        _ => arena
            .evaluate_formula(positive, value)
            .map_or_else(|| arena.create_unknown(), |is_true| Formula::TRUE.with_polarity(is_true)),
    };
    folded.with_polarity(!formula.is_negated())
}
