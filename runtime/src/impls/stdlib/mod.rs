//! The standard library's types.

mod containers;
mod mirrors;
mod net;
mod scalars;
