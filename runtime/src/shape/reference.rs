//! A shape reference that const validation does not traverse. This module has the project's only
//! `unsafe` code.
#![allow(unsafe_code)]

use super::Shape;
use super::short_summary::{Incompleteness, ShortSummary};

/// A `&'static Shape` stored as a raw pointer.
///
/// rustc validates a constant through all its references, so a recursive type would fail with
/// E0391. Validation skips raw pointers, so `verify` can detect the cycle and report it.
#[derive(Clone, Copy)]
pub struct Ref {
    target: *const Shape,
    pub(crate) short: ShortSummary,
}

// SAFETY: `target` is always created from a `&'static Shape`.
unsafe impl Sync for Ref {}

// SAFETY: a shape contains only plain data, function pointers and shared references to such data.
// Without this impl, rustc would solve the auto trait again for every derived type.
unsafe impl Sync for Shape {}

impl Ref {
    pub const fn new(target: &'static Shape) -> Ref {
        Ref { target, short: ShortSummary::from_shape(target) }
    }

    /// Creates a reference to `target` without computing its short summary. `target` may be a
    /// static under evaluation, so it must not be dereferenced.
    pub const fn from_static(target: &'static Shape) -> Ref {
        Ref { target, short: ShortSummary::TYPE }
    }

    /// Whether the short summary is complete, so that the shape references no static. See
    /// [`Incompleteness::Nothing`].
    pub(crate) const fn is_self_contained(self) -> bool {
        matches!(self.short.missing, Incompleteness::Nothing)
    }

    pub(crate) const fn get(self) -> &'static Shape {
        // SAFETY: each constructor took a `&'static Shape`.
        unsafe { &*self.target }
    }
}
