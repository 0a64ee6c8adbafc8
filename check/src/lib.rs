//! Validates a CRD or a custom object offline, with the same result as the Kubernetes API server.
//!
//! The functions emulate kube-apiserver 1.34, and [`Release`] has the same methods for 1.29 to
//! 1.38. They accept any value that implements `Serialize`: kube's `crd()`, parsed YAML or `json!`.
//!
//! ```
//! use serde_json::json;
//!
//! let keep = json!({"type": "integer", "minimum": 1, "default": 7});
//! let spec = json!({"type": "object", "properties": {"keep": keep}});
//! let crd = json!({
//!     "apiVersion": "apiextensions.k8s.io/v1",
//!     "kind": "CustomResourceDefinition",
//!     "metadata": {"name": "backups.example.com"},
//!     "spec": {
//!         "group": "example.com",
//!         "scope": "Namespaced",
//!         "names": {"kind": "Backup", "plural": "backups"},
//!         "versions": [{
//!             "name": "v1", "served": true, "storage": true,
//!             "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}},
//!         }],
//!     },
//! });
//! structural_schema_check::crd(&crd)?;
//!
//! let backup = |spec| json!({
//!     "apiVersion": "example.com/v1", "kind": "Backup", "metadata": {"name": "a"}, "spec": spec,
//! });
//! let stored = structural_schema_check::object(&crd, &backup(json!({"unknown": true})), None)?;
//! assert_eq!(stored["spec"], json!({"keep": 7}));
//!
//! let invalid = backup(json!({"keep": 0}));
//! let violations = structural_schema_check::object(&crd, &invalid, None).unwrap_err();
//! assert_eq!(violations.to_string(), "1 violation\n- spec.keep: Invalid: 0 must be at least 1");
//! # Ok::<(), structural_schema_check::Violations>(())
//! ```

mod api;
mod cel;
mod conversion;
mod diagnostics;
mod explorer;
mod export;
mod go;
mod input;
pub(crate) mod lints;
#[cfg(feature = "yaml")]
pub mod manifests;
mod release;
mod resource;
mod round_trip;
mod server;
#[cfg(feature = "yaml")]
mod snapshot;
mod solver;
mod upgrade;
mod yaml;

pub use api::{
    assert_valid_object, cluster_api, crd, crd_create, crd_update, lints, object, oldest_release,
    rule_costs, schema, unknown_crd_fields,
};
pub use conversion::verify_conversion;
pub use diagnostics::path::{FieldPath, PathStep};
pub use diagnostics::violation::{Reason, Violation, Violations};
pub use export::{JsonSchema, to_json_schemas, to_markdown};
pub use release::{Release, UnknownRelease};
pub use round_trip::{RoundTrip, generate_objects, round_trip};
pub use server::checker::Checker;
pub use server::rules::cost_limits::RuleCost;
#[cfg(feature = "yaml")]
pub use snapshot::assert_crds;
pub use structural_schema_types::Schema;
pub use upgrade::{Change, ChangeKind, Changes, upgrade};
#[cfg(feature = "yaml")]
pub use yaml::read::{YamlError, from_yaml};
pub use yaml::to_yaml;
