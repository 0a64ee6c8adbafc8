//! Tests a serde type against a CRD, using objects that the server would store.
//!
//! | Module | Responsibility |
//! |---|---|
//! | `error`, `deserializer` | The errors of the tested type, and their classification |
//! | `codec` | Deserializes and serializes the tested type |
//! | `minimize` | Locates a deserialization error |
//! | `difference` | Compares two objects |
//! | `runner` | Passes one object through the type and the server |

mod codec;
mod deserializer;
mod difference;
mod error;
mod minimize;
mod runner;

pub(crate) use codec::Codec;
pub(crate) use difference::{Difference, describe_value, find_differences};
pub(crate) use error::{CodecError, WriteBackError};
pub(crate) use minimize::find_failing_field;
pub(crate) use runner::store_output;

use crate::diagnostics::violation::{QuotedString, ViolationReport, Violations};
use crate::explorer::{Exemption, Explorer, compile_all_versions};
use crate::input;
use crate::release::Release;
use crate::server::checker::Checker;
use crate::solver::formula::Formula;
use crate::solver::{ServedVersion, SolverCrd, run_with_solver_stack};
use runner::RoundTripRunner;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// Checks that `T` can deserialize every object that `crd` accepts, and that `crd` preserves what
/// `T` serializes.
///
/// `T` is the whole resource, such as the type that `#[derive(CustomResource)]` generates. The
/// generated objects are deterministic, and cover every field, variant, enum value and bound. Each
/// violation names a field and includes the smallest object that fails on it. A part of the schema
/// for which no object can be generated is a violation too.
///
/// ```
/// # use serde_json::json;
/// #[derive(serde::Serialize, serde::Deserialize)]
/// struct Backup {
///     keep: Option<u8>,
/// }
///
/// let keep = json!({"type": "integer", "minimum": 0});
/// let schema = json!({"type": "object", "properties": {"keep": keep}});
/// # let crd = json!({"metadata": {"name": "backups.example.com"}, "spec": {
/// #     "group": "example.com", "scope": "Cluster",
/// #     "names": {"kind": "Backup", "plural": "backups"},
/// #     "versions": [{
/// #         "name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema},
/// #     }],
/// # }});
/// let violations = structural_schema_check::round_trip::<Backup>(&crd).unwrap_err();
/// assert_eq!(violations[0].field, "keep");
/// assert!(violations[0].message.ends_with("keep: 256"));
/// ```
pub fn round_trip<T: Serialize + DeserializeOwned>(
    crd: &(impl Serialize + ?Sized),
) -> Result<(), Violations> {
    RoundTrip::default().run::<T>(crd)
}

/// Returns the valid objects of `version`, such as `v1`, that [`round_trip`] tests.
///
/// The objects are deterministic and distinct, and cover every field, variant, enum value and
/// bound. Each is in its stored form: it has its defaults, and may have a status. All have the same
/// name, unless the schema constrains the name.
///
/// It fails if `crd` is invalid or lacks `version`, or if no object can be generated for a part of
/// the schema. [`RoundTrip::generate_objects`] accepts a value for such a part.
pub fn generate_objects(
    crd: &(impl Serialize + ?Sized),
    version: &str,
) -> Result<Vec<Value>, Violations> {
    RoundTrip::default().generate_objects(crd, version)
}

/// The release and the exempt fields for [`round_trip`], [`generate_objects`] and
/// [`verify_conversion`](crate::verify_conversion).
#[derive(Clone, Debug, Default)]
pub struct RoundTrip {
    pub(crate) release: Release,
    pub(crate) exemptions: Vec<Exemption>,
}

impl RoundTrip {
    /// Sets the `release` that validates the objects.
    #[must_use]
    pub fn on(self, release: Release) -> Self {
        RoundTrip { release, ..self }
    }

    /// Fixes `field`, such as `spec.mirrors[*].url`, to `value` wherever an object has a value of
    /// the same JSON type there.
    ///
    /// Use it for a type that no schema describes exactly, such as a `Url`. With `None::<()>`, the
    /// field is omitted.
    #[must_use]
    pub fn exempt(mut self, field: &str, value: impl Serialize) -> Self {
        let value = input::read_document(&value).map(|document| document.value);
        self.exemptions.push(Exemption { field: field.into(), value });
        self
    }

    /// Runs the test of `T` against `crd`. See [`round_trip`].
    pub fn run<T: Serialize + DeserializeOwned>(
        &self,
        crd: &(impl Serialize + ?Sized),
    ) -> Result<(), Violations> {
        run_with_solver_stack(|| {
            self.run_round_trip(
                &SolverCrd::new(Checker::from_crd(crd, self.release)?),
                Codec::new::<T>(),
            )
        })
    }

    /// Runs [`generate_objects`] with this release and these exempt fields.
    pub fn generate_objects(
        &self,
        crd: &(impl Serialize + ?Sized),
        version: &str,
    ) -> Result<Vec<Value>, Violations> {
        run_with_solver_stack(|| {
            self.collect_objects(&compile_all_versions(crd, self.release)?, version)
        })
    }

    fn collect_objects(&self, crd: &SolverCrd, name: &str) -> Result<Vec<Value>, Violations> {
        let Some(version) = crd.iter_served_versions().find(|version| version.name == name) else {
            let names: Vec<_> = crd.iter_served_versions().map(|version| version.name).collect();
            let message =
                format_args!("the CRD has no version {}, only {names:?}", QuotedString(name));
            return Err(Violations::from_invalid_field("spec.versions", message));
        };
        let explorer = Explorer::new(self.release);
        let [explored] = explorer.apply_exemptions([version], &self.exemptions)?;
        explorer.collect_objects(&explored)
    }

    fn run_round_trip<'s>(&self, crd: &'s SolverCrd, codec: Codec) -> Result<(), Violations> {
        let explorer = Explorer::new(self.release);
        let versions: Vec<_> = crd.iter_served_versions().collect();
        // A type derived by kube deserializes any version, but serializes its own `apiVersion`.
        let matches_type = |version: &ServedVersion<'s>| {
            let serialized = self.find_serialized_version(&explorer, *version, codec);
            serialized == Some(Ok(version.format_api_version().into()))
        };
        let mut selected: Vec<_> =
            versions.iter().filter(|version| versions.len() > 1 && matches_type(version)).collect();
        if selected.is_empty() {
            let is_stored = |version: &&ServedVersion| {
                crd.get_definition().spec.versions[version.index].storage
            };
            selected.extend(versions.iter().find(is_stored).or(versions.first()));
        }
        let mut report = ViolationReport::default();
        if selected.is_empty() {
            report.add_invalid("spec.versions", "the CRD serves no version");
        }
        for &version in selected {
            let [explored] = explorer.apply_exemptions([version], &self.exemptions)?;
            for finding in explorer.run_test(&explored, &RoundTripRunner::new(version, codec)) {
                finding.add_to_report(version, &mut report);
            }
        }
        report.into_result()
    }

    /// Returns the `apiVersion` that `codec` serializes for a small object of `version`, or `None`
    /// if no object was found.
    pub(crate) fn find_serialized_version<'s>(
        &self,
        explorer: &Explorer<'s>,
        version: ServedVersion<'s>,
        codec: Codec,
    ) -> Option<Result<Value, CodecError>> {
        let explored = explorer.apply_accepted_exemptions(version, &self.exemptions);
        let get_api_version =
            |object| codec.transcode_object(&object).map(|output| output["apiVersion"].clone());
        // A type derived by kube requires a `spec`, even if the CRD does not.
        let objects = [
            explorer
                .find_object(&explored, |arena| arena.build_field("spec", arena.build_is_set())),
            explorer.find_object(&explored, |_| Formula::TRUE),
        ];
        objects.into_iter().flatten().map(get_api_version).min_by_key(Result::is_err)
    }
}
