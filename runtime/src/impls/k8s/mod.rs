//! k8s-openapi's types. `generated.rs` is a table of them in the notation of `notation.rs`, and
//! `overlay.rs` has those with hand-written serde impls.
//!
//! Each k8s-openapi release has a module that compiles those files against its types. The table
//! selects entries with k8s-openapi's `k8s_if_*` macros. A release defines them only for the
//! Kubernetes versions that it supports, so its module defines the others.
#![allow(clippy::duplicate_mod, reason = "the same files serve each release")]
#![allow(unused_imports, unused_macros, reason = "which are used depends on the features")]

#[macro_use]
mod notation;

#[cfg(feature = "k8s-openapi-0_27")]
mod v0_27;
#[cfg(feature = "k8s-openapi-0_28")]
mod v0_28;
#[cfg(feature = "k8s-openapi")]
mod v0_29;
