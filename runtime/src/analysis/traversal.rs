//! Computes the summary of a struct or an enum without recursion, because const code has only 128
//! stack frames.
//!
//! Each type stores its summary in a static. If each type read the statics of its field types,
//! rustc would report a recursive type as a query cycle before `verify` could report it. So a type
//! reads only the summaries of types that have a greater id or read no static, and recomputes the
//! others. Ids are hashes, so a traversal soon reaches a greater id, and the total work is
//! near-linear.

use super::field_summary::{ContainerError, FieldProgress};
use super::{fast_path, field_summary};
use crate::const_str::mix_hash;
use crate::shape::cursor::{ShapeCursor, strip_markers};
use crate::shape::identity::hash_named_type;
use crate::shape::short_summary::{Incompleteness, ShortSummary};
use crate::shape::summary::{MAX_DEPTH, Summary, node_flags, subtree_flags};
use crate::shape::*;

/// Computes the [`Summary`] of the named type `shape`, to initialize that type's summary static.
pub const fn summarize_type(shape: Ref) -> Summary {
    let Shape::Named(NamedType { id, body, .. }) = shape.get() else { return Summary::NO_SCHEMA };
    SummaryTraversal { max_unreadable_id: *id, ..SummaryTraversal::UNRESTRICTED }
        .summarize_body(strip_markers(body))
}

/// Returns the summary and the container error of the field at `cursor`. It may read any summary
/// static, so their initializers must not call it.
pub(crate) const fn summarize_with_error(
    cursor: ShapeCursor,
    costs: CostMode,
) -> (Summary, Option<ContainerError>) {
    let mut traversal = SummaryTraversal { costs, ..SummaryTraversal::UNRESTRICTED };
    loop {
        match field_summary::summarize_field(cursor, &mut traversal) {
            FieldProgress::Done(summary, error) => return (summary, error),
            FieldProgress::Pending(dependency) => {
                traversal.pending_result = Some(traversal.summarize_body(dependency.body))
            }
        }
        traversal.unroll_depth = 0;
    }
}

pub(crate) const fn compute_summary(cursor: ShapeCursor) -> Summary {
    summarize_with_error(cursor, CostMode::All).0
}

/// Selects the rules that a summary's costs include.
#[derive(Clone, Copy)]
pub(crate) enum CostMode {
    All,
    /// Excludes `immutable` rules, for a caller that reads no cost and expects no rule to exceed
    /// its budget. Computing the cost of `immutable` traverses the whole value, which is slow.
    WithoutImmutable,
}

/// A struct or an enum whose summary is needed and not computed yet.
#[derive(Clone, Copy)]
pub(crate) struct PendingSummary {
    pub body: &'static Shape,
    /// The named type to summarize, or `None` for a struct variant.
    pub owner: Option<&'static NamedType>,
}

pub(crate) struct SummaryTraversal {
    /// The greatest id whose static may not be read.
    max_unreadable_id: u64,
    pub costs: CostMode,
    /// The result for the last [`PendingSummary`]. The code that adds the field must clear it.
    pub pending_result: Option<Summary>,
    /// The owner ids of the unrolled edges on the current path.
    unroll_stack: [u32; MAX_DEPTH as usize * 2],
    unroll_depth: usize,
}

impl SummaryTraversal {
    /// A traversal that may read every type's static.
    pub const UNRESTRICTED: SummaryTraversal = SummaryTraversal {
        max_unreadable_id: 0,
        costs: CostMode::All,
        pending_result: None,
        unroll_stack: [0; _],
        unroll_depth: 0,
    };

    /// Pushes an unrolled edge of `owner`. Returns false if the current path already has `times`
    /// such edges.
    pub const fn try_enter_unrolled_edge(&mut self, times: u32, owner: u32) -> bool {
        let (mut visit_count, owners) = (0, self.unroll_stack.split_at(self.unroll_depth).0);
        for_each!(for visited_owner in owners {
            visit_count += (*visited_owner == owner) as usize;
        });
        if visit_count >= times as usize || self.unroll_depth == self.unroll_stack.len() {
            return false;
        }
        self.unroll_stack[self.unroll_depth] = owner;
        self.unroll_depth += 1;
        true
    }

    /// Returns the summary of `owner` if its static may be read, and otherwise `pending_result`.
    pub const fn find_cached_summary(&self, owner: Option<&'static NamedType>) -> Option<&Summary> {
        if let Some(NamedType { id, instance: Instance::Composite(summary), body, .. }) = owner
            && (*id > self.max_unreadable_id || has_self_contained_members(body))
            && (self.unroll_depth == 0 || summary.flags & subtree_flags::UNROLLED == 0)
        {
            return Some(summary);
        }
        self.pending_result.as_ref()
    }

    /// Returns the cache key for the summary of `named`. It includes `unroll_stack`, on which the
    /// summary depends.
    const fn compute_cache_key(&self, named: &NamedType) -> u64 {
        let (mut key, owners) =
            (hash_named_type(named), self.unroll_stack.split_at(self.unroll_depth).0);
        for_each!(for owner in owners {
            key = key.wrapping_add(mix_hash(1, *owner as u64));
        });
        key
    }

    pub const fn summarize_body(&mut self, body: &'static Shape) -> Summary {
        let mut frame = SummaryFrame::new(body, 0, self.unroll_depth);
        // Most types have no pending dependency, and allocating the traversal stack is slow.
        match frame.add_members(self) {
            None => frame.summary,
            Some(dependency) => self.summarize_dependencies(frame, dependency),
        }
    }

    const fn summarize_dependencies(
        &mut self,
        mut frame: SummaryFrame,
        first: PendingSummary,
    ) -> Summary {
        const SLOTS: usize = 251;
        /// The number of types to visit before caching starts. A cache key costs as much as a small
        /// type, and most traversals visit few types, each once.
        const CACHE_THRESHOLD: u32 = 12;
        let mut parents = [None; MAX_DEPTH as usize];
        let mut cache = [(0, Summary::EMPTY); SLOTS];
        let (mut pending, mut depth, mut entered_count) = (Some(first), 0, 0);
        loop {
            match pending {
                // A recursive type always reaches this depth limit.
                Some(_) if depth == MAX_DEPTH as usize => return Summary::NO_SCHEMA,
                Some(PendingSummary { body, owner }) => {
                    let key = match owner {
                        Some(named) if entered_count >= CACHE_THRESHOLD => {
                            self.compute_cache_key(named)
                        }
                        _ => 0,
                    };
                    entered_count += 1;
                    let (cached_key, summary) = cache[key as usize % SLOTS];
                    if cached_key == key && key != 0 {
                        self.pending_result = Some(summary);
                    } else {
                        parents[depth] = Some(frame);
                        frame = SummaryFrame::new(body, key, self.unroll_depth);
                        depth += 1;
                    }
                }
                None if depth == 0 || frame.summary.flags & subtree_flags::NO_SCHEMA != 0 => {
                    return frame.summary;
                }
                None => {
                    cache[frame.key as usize % SLOTS] = (frame.key, frame.summary);
                    self.pending_result = Some(frame.summary);
                    depth -= 1;
                    frame = parents[depth].unwrap();
                }
            }
            pending = frame.add_members(self);
        }
    }
}

/// Whether every field or variant is [self-contained](Ref::is_self_contained). Such a type is on no
/// cycle.
pub(crate) const fn has_self_contained_members(body: &Shape) -> bool {
    match *body {
        Shape::Struct(Struct { mut fields, .. }) => {
            while let [
                Field {
                    shape: Ref { short: ShortSummary { missing: Incompleteness::Nothing, .. }, .. },
                    ..
                },
                rest @ ..,
            ] = fields
            {
                fields = rest;
            }
            matches!(fields, [])
        }
        Shape::Enum(Enum { mut variants, .. }) => {
            while let [
                Variant {
                    content:
                        None
                        | Some(Ref {
                            short: ShortSummary { missing: Incompleteness::Nothing, .. }, ..
                        }),
                    ..
                },
                rest @ ..,
            ] = variants
            {
                variants = rest;
            }
            matches!(variants, [])
        }
        _ => false,
    }
}

/// The stack frame of a struct or an enum whose members are being summarized.
#[derive(Clone, Copy)]
struct SummaryFrame {
    remaining: RemainingMembers,
    /// The cache key, or zero if the summary is not cached.
    key: u64,
    unroll_depth: usize,
    summary: Summary,
}

/// The members that are not added yet.
#[derive(Clone, Copy)]
enum RemainingMembers {
    Fields(&'static Struct, &'static [Field]),
    Variants(&'static Enum, &'static [Variant]),
}

impl SummaryFrame {
    const fn new(body: &'static Shape, key: u64, unroll_depth: usize) -> SummaryFrame {
        let remaining = match body {
            Shape::Struct(struct_shape) => {
                RemainingMembers::Fields(struct_shape, struct_shape.fields)
            }
            Shape::Enum(owner) => RemainingMembers::Variants(owner, owner.variants),
            _ => panic!("only a struct or an enum has a summary of its own"),
        };
        SummaryFrame { remaining, key, unroll_depth, summary: Summary::EMPTY }
    }

    /// Adds the remaining members to the summary. Returns early if a member depends on a summary
    /// that is not computed yet.
    const fn add_members(&mut self, traversal: &mut SummaryTraversal) -> Option<PendingSummary> {
        loop {
            traversal.unroll_depth = self.unroll_depth;
            let dependency = match self.remaining {
                RemainingMembers::Fields(_, ref mut fields) => {
                    fast_path::add_fields(&mut self.summary, fields, traversal)
                }
                RemainingMembers::Variants(owner, ref mut variants) => {
                    fast_path::add_variants(&mut self.summary, owner, variants, traversal)
                }
            };
            match (dependency, self.remaining) {
                (Some(_), _) => return dependency,
                _ if self.summary.exceeds_limits() => self.summary = Summary::NO_SCHEMA,
                (_, RemainingMembers::Fields(struct_shape, [])) => {
                    self.summary.finish_struct(struct_shape)
                }
                (_, RemainingMembers::Variants(owner, [])) => self.summary.finish_enum(owner),
                _ => match self.add_next_member(traversal) {
                    None => continue,
                    dependency => return dependency,
                },
            }
            return None;
        }
    }

    /// Adds the next field or variant without the fast path.
    const fn add_next_member(
        &mut self,
        traversal: &mut SummaryTraversal,
    ) -> Option<PendingSummary> {
        let (RemainingMembers::Fields(_, [Field { shape, .. }, ..])
        | RemainingMembers::Variants(_, [Variant { content: Some(shape), .. }, ..])) =
            self.remaining
        else {
            panic!("the fast path adds every unit variant")
        };
        let (summary, error) =
            match field_summary::summarize_field(ShapeCursor::new(*shape), traversal) {
                FieldProgress::Done(summary, error) => (summary, error),
                FieldProgress::Pending(dependency) => return Some(dependency),
            };
        traversal.pending_result = None;
        self.summary.flags |= if error.is_some() {
            node_flags::NEEDS_FULL_CHECK | node_flags::HAS_MEMBER_ERROR
        } else {
            node_flags::NEEDS_FULL_CHECK
        };
        match self.remaining {
            RemainingMembers::Fields(struct_shape, [field, rest @ ..]) => {
                self.summary.add_field(field, &summary);
                self.remaining = RemainingMembers::Fields(struct_shape, rest);
            }
            RemainingMembers::Variants(owner, [variant, rest @ ..]) => {
                self.summary.add_variant(owner, variant, &summary);
                self.remaining = RemainingMembers::Variants(owner, rest);
            }
            _ => {}
        }
        None
    }
}
