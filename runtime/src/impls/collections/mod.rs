//! The collection types of other crates.

#[cfg(feature = "arrayvec")]
mod arrayvec;
#[cfg(feature = "bytes")]
mod bytes;
#[cfg(feature = "indexmap")]
mod indexmap;
#[cfg(any(feature = "smallvec", feature = "smallvec-2"))]
mod smallvec;
