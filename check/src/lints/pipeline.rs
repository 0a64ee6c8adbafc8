//! Validates and lints a CRD with a single analysis.

use super::rule_evaluation;
use crate::diagnostics::violation::{ViolationReport, Violations};
use crate::input;
use crate::input::stack::{RecursionDepth, ensure_stack};
use crate::release::{FeatureSet, Release};
use crate::server::checker::Checker;
use crate::server::crd::{self, CrdDefinition};
use serde::Serialize;

/// The results of [`Release::unknown_crd_fields`], [`Release::checker`] and [`Release::lints`].
#[cfg(feature = "yaml")]
pub(crate) struct CrdCheckResults {
    pub unknown_fields: Result<(), Violations>,
    pub checker: Result<Checker, Violations>,
    /// `Ok` for an invalid CRD, which is not linted.
    pub lints: Result<(), Violations>,
}

/// A CRD after the server's validation, with the inputs that the lints need.
pub(crate) struct ValidatedCrd {
    definition: CrdDefinition,
    validity: Result<(), Violations>,
    /// The keywords and fields that the server silently drops, and those that a later release
    /// rejects.
    ignored: ViolationReport,
    /// Whether strict field validation may report a violation.
    #[cfg_attr(
        not(feature = "yaml"),
        expect(dead_code, reason = "only the YAML entry points read it")
    )]
    may_have_unknown_fields: bool,
    /// The nesting depth of the CRD's JSON.
    pub depth: usize,
}

impl ValidatedCrd {
    /// Validates `crd`. Fails only if it cannot be decoded.
    pub fn new(crd: &(impl Serialize + ?Sized), features: FeatureSet) -> Result<Self, Violations> {
        let document = input::read_document(crd)?;
        let depth = document.depth;
        document.process_value(|json| {
            let outside_schemas =
                crd::unknown_fields::find_unknown_outside_schemas(&json, features);
            let (analysis, may_be_rejected_later) =
                features.record_later_rejection(|features| crd::analyze_crd(json, features, None));
            let mut analysis = analysis?;
            let may_have_unknown_fields = !outside_schemas.is_ok_and(|report| report.count() == 0)
                || analysis.findings.unknown_keywords.count() > 0;
            let mut ignored = analysis.findings.take_ignored_fields();
            let (definition, validity) = analysis.into_parts();
            if may_be_rejected_later && validity.is_ok() {
                lint_later_releases(crd, features.release, &mut ignored);
            }
            Ok(ValidatedCrd { definition, validity, ignored, may_have_unknown_fields, depth })
        })
    }

    /// Runs the lints. Returns their result, and the checker or the CRD's violations.
    pub fn run_lints(
        self,
        release: Release,
    ) -> (Result<(), Violations>, Result<Checker, Violations>) {
        ensure_stack(RecursionDepth::Document(self.depth), || {
            let mut report =
                super::run_static_lints(&self.definition, self.ignored, release.to_feature_set());
            // An invalid CRD has no objects on which a rule could fail.
            let checker = self.validity.map(|()| {
                rule_evaluation::lint_rule_evaluation(
                    Checker::from_definition(self.definition, release, self.depth),
                    &mut report,
                )
            });
            (report.into_result(), checker)
        })
    }
}

/// Reports the violations of `crd` on the first release after `release` that rejects it, if the
/// newest release does.
fn lint_later_releases(
    crd: &(impl Serialize + ?Sized),
    release: Release,
    report: &mut ViolationReport,
) {
    let validate = |later: Release| {
        let features = later.to_feature_set();
        let result =
            crd::read_and_analyze(crd, features, |analysis| analysis.into_definition().map(drop));
        result.err().map(|violations| (later, violations))
    };
    if validate(Release::NEWEST).is_some()
        && let Some((later, violations)) =
            Release::all().filter(|later| *later > release).find_map(validate)
    {
        for violation in violations.iter() {
            let message = format_args!("Kubernetes {later} rejects this: {}", violation.message);
            report.add_violation(violation.to_location(), violation.reason, message);
        }
    }
}

/// Validates `crd` strictly, and lints it if it is valid.
#[cfg(feature = "yaml")]
pub(crate) fn validate_and_lint_crd(crd: &impl Serialize, release: Release) -> CrdCheckResults {
    let validated = crate::diagnostics::violation::annotate_accepted_from(release, |features| {
        let validated = ValidatedCrd::new(crd, features)?;
        match validated.validity {
            Ok(()) => Ok(validated),
            Err(violations) => ensure_stack(RecursionDepth::Document(validated.depth), || {
                drop(validated.definition);
                Err(violations)
            }),
        }
    });
    // Strict validation decodes each schema again, so skip it if it cannot report anything.
    let unknown_fields = match &validated {
        Ok(ValidatedCrd { may_have_unknown_fields: false, .. }) => Ok(()),
        _ => crd::validate_crd_fields(crd, release),
    };
    let (lints, checker) = match validated {
        Ok(validated) => validated.run_lints(release),
        Err(violations) => (Ok(()), Err(violations)),
    };
    CrdCheckResults { unknown_fields, checker, lints }
}
