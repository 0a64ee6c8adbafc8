//! Support code shared by the test and benchmark targets.

pub mod cel_generator;
pub mod cluster;
pub mod conformance;
mod control_plane;
pub mod environment;
pub mod lifecycle;
mod mutants;
mod noncanonical;
pub mod rng;
pub mod scratch_package;
pub mod timing;

#[cfg(doctest)]
#[doc = include_str!("../../runtime/src/derive.md")]
struct AttributeReferenceDoctests;

#[cfg(doctest)]
#[doc = include_str!("../../docs/recipes.md")]
struct RecipeDoctests;
