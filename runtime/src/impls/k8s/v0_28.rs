//! k8s-openapi 0.28, which kube 4 uses. It has Kubernetes 1.32 to 1.36.

#[rustfmt::skip]
#[path = "generated.rs"]
mod generated;
#[path = "metadata.rs"]
mod metadata;
#[path = "overlay.rs"]
mod overlay;

#[cfg(feature = "k8s-docs-0_28")]
use super::notation::with_docs as markers;
#[cfg(not(feature = "k8s-docs-0_28"))]
use super::notation::without_docs as markers;
use super::notation::{never as k8s_if_ge_1_37, never as k8s_if_le_1_31};
use k8s_openapi_0_28 as openapi;

/// The k8s-openapi version, which distinguishes these types from those of the same name in another
/// release.
const RELEASE: &str = "0.28";
