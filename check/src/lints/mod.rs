//! Lints for constructs that the server accepts in a CRD, but that cannot have the intended effect.

mod column_path;
mod columns;
mod keywords;
pub(crate) mod pipeline;
mod rule_evaluation;
mod rules;
mod storage;

use crate::diagnostics::path::LazyPath;
use crate::diagnostics::violation::ViolationReport;
use crate::release::FeatureSet;
use crate::server::crd::CrdDefinition;

/// Runs the lints that need no solver, and appends their findings to `ignored`, the report of
/// silently dropped fields.
pub(crate) fn run_static_lints(
    definition: &CrdDefinition,
    ignored: ViolationReport,
    features: FeatureSet,
) -> ViolationReport {
    let mut report = ignored;
    for schema in definition.schemas.iter().flatten() {
        let path = LazyPath::from_location(&schema.location);
        keywords::lint_keywords(&schema.root, features, &path, &mut report);
        rules::lint_rules(&schema.rules, &schema.root, features, &path, &mut report);
    }
    storage::lint_storage_pruning(definition, &mut report);
    columns::lint_columns(definition, &mut report);
    report
}
