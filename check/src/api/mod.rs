//! The public entry points: functions for the default release, and methods of [`Release`] for any
//! other.

pub mod cluster_api;

use crate::diagnostics::path::LazyPath;
use crate::diagnostics::violation::{ViolationReport, Violations, annotate_accepted_from};
use crate::input;
use crate::input::stack::{RecursionDepth, ensure_stack};
use crate::lints::pipeline::ValidatedCrd;
use crate::release::Release;
use crate::round_trip::RoundTrip;
use crate::server::checker::Checker;
use crate::server::crd::{self, CrdAnalysis, OldCrd};
use crate::server::rules::cost_limits::RuleCost;
use crate::server::schema::{STANDALONE_ROOT, validate_standalone_schema};
use crate::server::value::metadata::lifecycle;
use crate::upgrade::{Changes, compare_crds};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::fmt::Display;

/// Validates the `CustomResourceDefinition` `crd` as the server does before creating it.
///
/// Server-owned metadata is ignored, so `crd` may come from `kubectl get`.
pub fn crd(crd: &(impl Serialize + ?Sized)) -> Result<(), Violations> {
    Release::default().crd(crd)
}

/// Returns the server's response to a create (`POST`) of `crd`. Unlike [`crd`](fn@crd), it rejects
/// a `resourceVersion`.
pub fn crd_create(crd: &(impl Serialize + ?Sized)) -> Result<(), Violations> {
    Release::default().crd_create(crd)
}

/// Validates an update from `old` to `crd`, as `kubectl apply` requests it.
///
/// An update cannot change the scope or the kind, or remove a version in which objects may be
/// stored. It may keep a rule of `old` that a create would reject: one that calls a function of the
/// next release, or one that exceeds the cost limit while its version's schema is unchanged.
///
/// `old` may come from `kubectl get`. Without a status it is treated as established, with objects
/// in its storage version.
pub fn crd_update(
    crd: &(impl Serialize + ?Sized),
    old: &(impl Serialize + ?Sized),
) -> Result<(), Violations> {
    Release::default().crd_update(crd, old)
}

/// Runs the strict field validation that `kubectl` requests: each unknown field of `crd` is a
/// violation.
///
/// Like the server, it ignores unknown keywords inside `items` and `additionalProperties`.
/// [`lints`] reports those too.
pub fn unknown_crd_fields(crd: &(impl Serialize + ?Sized)) -> Result<(), Violations> {
    Release::default().unknown_crd_fields(crd)
}

/// Returns the oldest release that creates `crd` without dropping `optionalOldSelf` or
/// `selectableFields`.
///
/// If there is none, it returns the violations on the newest release.
pub fn oldest_release(crd: &(impl Serialize + ?Sized)) -> Result<Release, Violations> {
    crd::find_oldest_release(crd)
}

/// Reports the constructs in `crd` that the server accepts, but that cannot have the intended
/// effect:
///
/// - rules that never run, or that compare a field with a string that is not in its `enum`
/// - rules that fail to evaluate on an otherwise valid object, which the message includes
/// - bounds that reject every integer, on this release or a later one
/// - rules, patterns and defaults for which a later release rejects `crd`
/// - keywords and formats that the server does not support, or that this release drops
/// - fields of a served version that the storage version prunes, if there is no conversion webhook
/// - printer columns whose path is malformed or matches no field, or whose type does not match the
///   field
///
/// It does not repeat the violations of [`crd`](fn@crd), except for decode errors.
pub fn lints(crd: &(impl Serialize + ?Sized)) -> Result<(), Violations> {
    Release::default().lints(crd)
}

/// Returns the server's cost estimate for each `rule` and `messageExpression` in `crd`.
///
/// Costs above the limits are included. It fails if `crd` has any other violation.
pub fn rule_costs(crd: &(impl Serialize + ?Sized)) -> Result<Vec<RuleCost>, Violations> {
    Release::default().rule_costs(crd)
}

/// Validates `object`, and returns it as the server would store it: pruned and defaulted.
///
/// With `old`, it is an update: transition rules run, and an unchanged invalid value is accepted
/// (ratcheting). The `apiVersion` of `object` selects the version. The result lacks the fields that
/// only a server can add, such as `metadata.uid`.
///
/// It fails if `crd` is invalid. Use a [`Checker`] to check many objects, or other kinds of
/// request.
pub fn object(
    crd: &(impl Serialize + ?Sized),
    object: &(impl Serialize + ?Sized),
    old: Option<&Value>,
) -> Result<Value, Violations> {
    Release::default().object(crd, object, old)
}

/// Asserts that the server would accept `object` and store all of it.
///
/// # Panics
///
/// If `crd` is invalid, or if [`object`] fails. Unlike that function, it also panics on an invalid
/// status, on an unknown field, and on a field that the storage version prunes.
#[track_caller]
pub fn assert_valid_object(crd: &(impl Serialize + ?Sized), object: &(impl Serialize + ?Sized)) {
    Release::default().assert_valid_object(crd, object);
}

/// Validates `schema` outside a CRD. Its root may have any type.
///
/// It must be valid as a field of a CRD. In addition, every `default`, `example` and `enum` member
/// must be valid.
pub fn schema(schema: &(impl Serialize + ?Sized)) -> Result<(), Violations> {
    Release::default().schema(schema)
}

impl Release {
    /// Runs [`crd`](fn@crate::crd) on this release.
    pub fn crd(self, crd: &(impl Serialize + ?Sized)) -> Result<(), Violations> {
        crd::validate_crd(crd, self)
    }

    /// Runs [`crd_create`] on this release.
    pub fn crd_create(self, crd: &(impl Serialize + ?Sized)) -> Result<(), Violations> {
        annotate_accepted_from(self, |features| {
            crd::read_and_analyze(crd, features, |analysis| {
                let precondition = lifecycle::validate_create(&analysis.metadata);
                analysis.into_definition().and(precondition)
            })
        })
    }

    /// Runs [`crd_update`] on this release.
    pub fn crd_update(
        self,
        crd: &(impl Serialize + ?Sized),
        old: &(impl Serialize + ?Sized),
    ) -> Result<(), Violations> {
        annotate_accepted_from(self, |features| {
            input::read_document(old)?.process_value(|old| {
                let old = OldCrd::new(old, features)?;
                input::read_document(crd)?.process_value(|crd| {
                    crd::analyze_crd(crd, features, Some(&old))?.into_definition().map(drop)
                })
            })
        })
    }

    /// Runs [`unknown_crd_fields`] on this release.
    pub fn unknown_crd_fields(self, crd: &(impl Serialize + ?Sized)) -> Result<(), Violations> {
        crd::validate_crd_fields(crd, self)
    }

    /// Runs [`lints`] on this release.
    pub fn lints(self, crd: &(impl Serialize + ?Sized)) -> Result<(), Violations> {
        let validated = ValidatedCrd::new(crd, self.to_feature_set())?;
        // Dropping the checker recurses through its schemas.
        ensure_stack(RecursionDepth::Document(validated.depth), || validated.run_lints(self).0)
    }

    /// Runs [`rule_costs`] on this release.
    pub fn rule_costs(self, crd: &(impl Serialize + ?Sized)) -> Result<Vec<RuleCost>, Violations> {
        annotate_accepted_from(self, |features| {
            crd::read_and_analyze(crd, features, |CrdAnalysis { findings, .. }| {
                findings.violations.into_result().map(|()| findings.costs.rule_costs)
            })
        })
    }

    /// Runs [`object`] on this release.
    pub fn object(
        self,
        crd: &(impl Serialize + ?Sized),
        object: &(impl Serialize + ?Sized),
        old: Option<&Value>,
    ) -> Result<Value, Violations> {
        self.checker(crd)?.object(object, old)
    }

    /// Runs [`assert_valid_object`] on this release.
    #[track_caller]
    pub fn assert_valid_object(
        self,
        crd: &(impl Serialize + ?Sized),
        object: &(impl Serialize + ?Sized),
    ) {
        match self.checker(crd).map(|checker| checker.validate_whole_object(object)) {
            Err(violations) => panic!("the CRD is invalid: {violations}"),
            Ok(Err(violations)) => panic!("the object is invalid: {violations}"),
            Ok(Ok(())) => {}
        }
    }

    /// Runs [`schema`](fn@crate::schema) on this release.
    pub fn schema(self, schema: &(impl Serialize + ?Sized)) -> Result<(), Violations> {
        annotate_accepted_from(self, |features| {
            input::read_document(schema)?.process_value(|schema| {
                let mut report = ViolationReport::default();
                validate_standalone_schema(
                    schema,
                    features,
                    &LazyPath::from_location(&STANDALONE_ROOT),
                    &mut report,
                )?;
                report.into_result()
            })
        })
    }

    /// Compiles `crd` for checking objects on this release. It fails if [`Release::crd`] does.
    pub fn checker(self, crd: &(impl Serialize + ?Sized)) -> Result<Checker, Violations> {
        Checker::from_crd(crd, self)
    }

    /// Runs [`round_trip`](fn@crate::round_trip) on this release.
    pub fn round_trip<T: Serialize + DeserializeOwned>(
        self,
        crd: &(impl Serialize + ?Sized),
    ) -> Result<(), Violations> {
        RoundTrip::default().on(self).run::<T>(crd)
    }

    /// Runs [`generate_objects`](crate::generate_objects) on this release.
    pub fn generate_objects(
        self,
        crd: &(impl Serialize + ?Sized),
        version: &str,
    ) -> Result<Vec<Value>, Violations> {
        RoundTrip::default().on(self).generate_objects(crd, version)
    }

    /// Runs [`verify_conversion`](crate::verify_conversion) on this release.
    pub fn verify_conversion<A, B>(self, crd: &(impl Serialize + ?Sized)) -> Result<(), Violations>
    where
        A: Serialize + DeserializeOwned + TryFrom<B, Error: Display>,
        B: Serialize + DeserializeOwned + TryFrom<A, Error: Display>,
    {
        RoundTrip::default().on(self).verify_conversion::<A, B>(crd)
    }

    /// Runs [`upgrade`](fn@crate::upgrade) on this release.
    pub fn upgrade(
        self,
        old: &(impl Serialize + ?Sized),
        new: &(impl Serialize + ?Sized),
    ) -> Result<Changes, Violations> {
        compare_crds(old, new, self)
    }

    /// Runs [`assert_crds`](crate::assert_crds) on this release, which should be the oldest that
    /// you support.
    #[cfg(feature = "yaml")]
    #[track_caller]
    pub fn assert_crds(
        self,
        path: impl AsRef<std::path::Path>,
        crds: impl IntoIterator<Item = impl Serialize>,
    ) {
        crate::snapshot::assert_file_current(path, crds, self);
    }
}
