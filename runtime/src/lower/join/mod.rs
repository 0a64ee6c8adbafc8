//! Joins the variants that share a position into one node, and gives each variant a branch for its
//! own constraints.
//!
//! A CRD declares types, defaults and descriptions once for each position, outside any `oneOf`,
//! `anyOf`, `allOf` or `not`.

pub(crate) mod branch;
pub(crate) mod branch_constraints;
mod key_exclusions;
pub(crate) mod merging;
pub(crate) mod node;
pub(crate) mod untagged;
