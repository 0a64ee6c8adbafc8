//! k8s-openapi 0.29, which kube 5 uses. It has Kubernetes 1.33 to 1.37.

#[rustfmt::skip]
#[path = "generated.rs"]
mod generated;
#[path = "metadata.rs"]
mod metadata;
#[path = "overlay.rs"]
mod overlay;

#[cfg(feature = "k8s-docs")]
use super::notation::with_docs as markers;
#[cfg(not(feature = "k8s-docs"))]
use super::notation::without_docs as markers;
use super::notation::{always as k8s_if_ge_1_32, never as k8s_if_le_1_31, never as k8s_if_le_1_32};
use k8s_openapi as openapi;

/// The k8s-openapi version, which distinguishes these types from those of the same name in another
/// release.
const RELEASE: &str = "0.29";
