//! Checks each field and variant of a type by itself, and finds recursion.

pub(crate) mod containers;
pub(crate) mod cycle;
pub(crate) mod instances;
pub(crate) mod members;
