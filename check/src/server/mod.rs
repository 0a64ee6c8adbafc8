//! The API server's validation of CRDs and custom objects.
//!
//! Each module imports only from earlier rows:
//!
//! | Module | Responsibility |
//! |---|---|
//! | `value` | Prunes, defaults and validates a value |
//! | `rules` | Compiles and runs the CEL rules of a schema |
//! | `schema` | Validates a schema |
//! | `crd` | Validates a CRD |
//! | `checker` | Validates a request for a custom object |
//! | `cluster_api` | Validates ClusterClass variables |

pub(crate) mod checker;
pub(crate) mod cluster_api;
pub(crate) mod crd;
pub(crate) mod rules;
pub(crate) mod schema;
pub(crate) mod value;
