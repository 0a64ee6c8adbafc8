//! Compile-time analysis of shapes: summaries, comparisons and cost estimates.
//!
//! This module returns data only. `verify` formats the error messages.

pub(crate) mod conversions;
pub(crate) mod cost;
pub(crate) mod fast_path;
pub(crate) mod field_summary;
pub(crate) mod id_set;
pub(crate) mod immutable;
pub(crate) mod json_members;
pub(crate) mod satisfiability;
pub(crate) mod shape_comparison;
pub(crate) mod summary;
pub(crate) mod traversal;
