//! Tests the conversions between the types of two versions, as a conversion webhook runs them.
//!
//! | Module | Responsibility |
//! |---|---|
//! | `step` | Converts one object to the other version, with the server's checks of a webhook |
//! | `comparison` | Compares an object with what returns from the other version |
//! | `runner` | Converts the objects of one version there and back |

mod comparison;
mod runner;
mod step;

use crate::diagnostics::violation::{ValueSummary, ViolationReport, Violations};
use crate::explorer::{Explorer, compile_all_versions};
use crate::round_trip::{Codec, RoundTrip};
use crate::solver::{ServedVersion, SolverCrd, run_with_solver_stack};
use runner::ConversionRunner;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::any::type_name;
use std::collections::HashSet;
use std::fmt::Display;
use step::ConversionStep;

/// Checks that the conversions between `A` and `B`, the types of two versions of `crd`, lose
/// nothing.
///
/// It converts each of the [objects](crate::generate_objects) of either version to the other
/// version and back, by `TryFrom` or `From`. The converted object must be valid and unpruned, and
/// keep its kind, name, namespace and `uid`. The returned object must have the same content, labels
/// and annotations. A conversion may add an annotation, to carry a field that the other version
/// lacks.
///
/// Each violation names a field and includes the smallest object that fails on it. To exempt a
/// field, use [`RoundTrip::verify_conversion`].
///
/// `A` and `B` are whole resources that serialize their own `apiVersion`, such as the types that
/// `#[derive(CustomResource)]` generates.
pub fn verify_conversion<A, B>(crd: &(impl Serialize + ?Sized)) -> Result<(), Violations>
where
    A: Serialize + DeserializeOwned + TryFrom<B, Error: Display>,
    B: Serialize + DeserializeOwned + TryFrom<A, Error: Display>,
{
    RoundTrip::default().verify_conversion::<A, B>(crd)
}

/// One of the two tested types.
struct VersionType {
    name: &'static str,
    codec: Codec,
    /// The conversion to the other type.
    conversion: Codec,
}

impl VersionType {
    fn new<T, Other>() -> Self
    where
        T: Serialize + DeserializeOwned,
        Other: Serialize + TryFrom<T, Error: Display>,
    {
        let conversion = Codec::with_conversion::<T, Other>();
        VersionType { name: type_name::<T>(), codec: Codec::new::<T>(), conversion }
    }
}

impl RoundTrip {
    /// Runs [`verify_conversion`] with this release and these exempt fields.
    ///
    /// An exemption applies to each of the two versions that has the field and accepts the value.
    /// An exempt field need not return unchanged.
    pub fn verify_conversion<A, B>(&self, crd: &(impl Serialize + ?Sized)) -> Result<(), Violations>
    where
        A: Serialize + DeserializeOwned + TryFrom<B, Error: Display>,
        B: Serialize + DeserializeOwned + TryFrom<A, Error: Display>,
    {
        let types = [VersionType::new::<A, B>(), VersionType::new::<B, A>()];
        run_with_solver_stack(|| {
            self.verify_types(&compile_all_versions(crd, self.release)?, &types)
        })
    }

    fn verify_types(&self, crd: &SolverCrd, types: &[VersionType; 2]) -> Result<(), Violations> {
        let explorer = Explorer::new(self.release);
        let first = self.find_version(&explorer, crd, &types[0])?;
        let second = self.find_version(&explorer, crd, &types[1])?;
        if first.index == second.index {
            return Err(create_version_error(format_args!(
                "`{}` and `{}` are both types of the version `{}`, but a conversion needs two \
                 versions",
                types[0].name, types[1].name, first.name
            )));
        }
        let versions = explorer.apply_exemptions([first, second], &self.exemptions)?;
        let steps = [
            ConversionStep { source: first, target: second, codec: types[0].conversion },
            ConversionStep { source: second, target: first, codec: types[1].conversion },
        ];
        let is_namespaced = crd.get_definition().spec.scope == "Namespaced";
        let mut report = ViolationReport::default();
        let mut seen = HashSet::new();
        for (index, explored) in versions.iter().enumerate() {
            let steps = [steps[index], steps[1 - index]];
            let runner = ConversionRunner::new(explored, types[index].codec, steps, is_namespaced);
            for finding in runner.collect_findings(&explorer) {
                // Both directions run both steps, so they can find the same failure.
                if seen.insert((finding.field.clone(), finding.message.clone())) {
                    finding.add_to_report(explored.version, &mut report);
                }
            }
        }
        report.into_result()
    }

    /// Returns the version whose `apiVersion` the type `tested` serializes.
    fn find_version<'s>(
        &self,
        explorer: &Explorer<'s>,
        crd: &'s SolverCrd,
        tested: &VersionType,
    ) -> Result<ServedVersion<'s>, Violations> {
        let mut matches = Vec::new();
        let mut serialized_version = None;
        let mut read_errors = Vec::new();
        for version in crd.iter_served_versions() {
            match self.find_serialized_version(explorer, version, tested.codec) {
                Some(Ok(name)) if name == version.format_api_version() => matches.push(version),
                Some(Ok(name)) => serialized_version = Some(name),
                Some(Err(error)) => read_errors.push(format!("\n`{}`: {error}", version.name)),
                None => {
                    read_errors.push(format!("\n`{}`: no valid object was found", version.name))
                }
            }
        }
        let names: Vec<_> =
            crd.iter_served_versions().map(ServedVersion::format_api_version).collect();
        let problem = match (&matches[..], serialized_version) {
            ([version], _) => return Ok(*version),
            ([_, _, ..], _) => "serializes the `apiVersion` that it deserialized, so its version \
                                is ambiguous. Serialize a constant `apiVersion`"
                .to_owned(),
            (_, Some(name)) if name.is_null() => {
                "serializes no `apiVersion`. Pass the type of the whole resource".to_owned()
            }
            (_, Some(name)) if !names.iter().any(|known| name == *known) => format!(
                "serializes the `apiVersion` {}, but the CRD has {names:?}",
                ValueSummary(&name)
            ),
            _ => format!(
                "cannot read the smallest object of its version. Exempt the field that it rejects \
                 with `RoundTrip::exempt`, or correct the schema{}",
                read_errors.concat()
            ),
        };
        Err(create_version_error(format_args!("`{}` {problem}", tested.name)))
    }
}

fn create_version_error(message: impl Display) -> Violations {
    Violations::from_invalid_field("spec.versions", message)
}
