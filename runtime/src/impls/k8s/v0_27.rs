//! k8s-openapi 0.27, which kube 3 uses. It has Kubernetes 1.31 to 1.35.

#[rustfmt::skip]
#[path = "generated.rs"]
mod generated;
#[path = "metadata.rs"]
mod metadata;
#[path = "overlay.rs"]
mod overlay;

#[cfg(feature = "k8s-docs-0_27")]
use super::notation::with_docs as markers;
#[cfg(not(feature = "k8s-docs-0_27"))]
use super::notation::without_docs as markers;
use super::notation::{always as k8s_if_le_1_36, never as k8s_if_ge_1_36, never as k8s_if_ge_1_37};
use k8s_openapi_0_27 as openapi;

/// The k8s-openapi version, which distinguishes these types from those of the same name in another
/// release.
const RELEASE: &str = "0.27";
