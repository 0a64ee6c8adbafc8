//! Integration with kube and schemars. If a macro's feature is disabled, a macro of the same name
//! emits an error that names the feature.

pub(crate) mod json_schema;
mod kube;
#[cfg(any(feature = "kube", feature = "schemars"))]
pub(crate) mod kube_rewriter;
