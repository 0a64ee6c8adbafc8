//! Validation of Cluster API's ClusterClass variables, whose schemas describe arbitrary values and
//! support fewer keywords than a CRD's.
//!
//! ```
//! use structural_schema_check::{Schema, cluster_api};
//! use structural_schema_types::Type;
//!
//! let region = Schema { type_: Some(Type::String), nullable: true, ..Schema::default() };
//! let region = cluster_api::convert(&region)?;
//! assert!(!region.nullable);
//! cluster_api::variables([("region", &region)])?;
//! # Ok::<(), structural_schema_check::Violations>(())
//! ```

use crate::diagnostics::violation::Violations;
use crate::release::Release;
use crate::server::cluster_api::{convert_schema, validate_variables};
use serde::Serialize;
use structural_schema_types::Schema;

/// Validates `variables`, pairs of a name and a schema, as Cluster API does.
///
/// A name may not be empty, `builtin` or a duplicate, and may not contain a dot. Each schema must
/// pass [`schema`](fn@crate::schema), except that it may have `uniqueItems`, and use only
/// keywords that Cluster API supports. Its root must be within the limits of Cluster API 1.15, such
/// as 512 characters for a `pattern`.
pub fn variables<N: AsRef<str>, S: Serialize>(
    variables: impl IntoIterator<Item = (N, S)>,
) -> Result<(), Violations> {
    validate_variables(variables, Release::default())
}

impl Release {
    /// Runs [`cluster_api::variables`](variables) with the CEL functions and costs of this release.
    pub fn cluster_api_variables<N: AsRef<str>, S: Serialize>(
        self,
        variables: impl IntoIterator<Item = (N, S)>,
    ) -> Result<(), Violations> {
        validate_variables(variables, self)
    }
}

/// Converts `schema` to Cluster API's schema type.
///
/// It drops `nullable`, `title` and the list and map types, which a variable does not need. It
/// rejects any other unsupported keyword, such as `multipleOf` or a fractional bound, because
/// dropping it would change which values are valid. It moves a root `pattern` or `enum` that is too
/// long into an `allOf`.
pub fn convert(schema: &Schema) -> Result<Schema, Violations> {
    convert_schema(schema)
}
