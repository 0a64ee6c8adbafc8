//! The paths that the server's cost estimator uses to look up sizes in the schema.

use crate::cel::language::schema::CelSchema;
use crate::cel::language::types::CelKind;
use crate::diagnostics::field_pattern::PatternSegment;
use std::cell::RefCell;
use std::rc::Rc;

/// A step of a path in an expression.
#[derive(Clone, Copy)]
pub(super) enum EstimatorStep<'e> {
    Field(&'e str),
    /// An item of a list, or a value of a map.
    Element,
    Key,
    Index,
}

pub(super) enum PathTarget<'s> {
    Node(CelSchema<'s>, Vec<PatternSegment>),
    MapKey,
}

/// A path that shares its storage like a Go slice.
///
/// The server's estimator appends to shared paths, so with spare capacity one path overwrites the
/// end of another. This affects real estimates: in `self.a.all(x, x.b.all(y, y == x.c))` the inner
/// loop uses the size of `x.c`.
#[derive(Clone, Default)]
pub(super) struct EstimatorPath<'e> {
    storage: Rc<RefCell<Vec<EstimatorStep<'e>>>>,
    length: usize,
}

impl<'e> EstimatorPath<'e> {
    pub fn append_step(&self, step: EstimatorStep<'e>) -> Self {
        let length = self.length + 1;
        if let Some(slot) = self.storage.borrow_mut().get_mut(self.length) {
            *slot = step;
            return EstimatorPath { storage: self.storage.clone(), length };
        }
        let mut grown = self.storage.borrow().clone();
        grown.resize(length.next_power_of_two(), step);
        EstimatorPath { storage: Rc::new(RefCell::new(grown)), length }
    }

    /// Resolves this path followed by `last` against `root`. The server always treats the first
    /// step as `self`.
    pub fn resolve_target<'s>(
        &self,
        last: Option<EstimatorStep<'e>>,
        root: CelSchema<'s>,
    ) -> Option<PathTarget<'s>> {
        let storage = self.storage.borrow();
        let mut steps = storage.get(1..self.length)?.iter().copied().chain(last);
        steps.try_fold(PathTarget::Node(root, Vec::new()), |target, estimator_step| {
            let PathTarget::Node(node, mut segments) = target else { return None };
            let is_map = node.to_kind() == Some(CelKind::Map);
            let (segment, next) = match estimator_step {
                EstimatorStep::Field(escaped_name) => node
                    .find_escaped_field(escaped_name)
                    .map(|(name, field)| (PatternSegment::Field(name), field))?,
                EstimatorStep::Element => (
                    if is_map { PatternSegment::Values } else { PatternSegment::Items },
                    node.get_element()?,
                ),
                EstimatorStep::Key => return is_map.then_some(PathTarget::MapKey),
                EstimatorStep::Index => return None,
            };
            segments.push(segment);
            Some(PathTarget::Node(next, segments))
        })
    }
}
