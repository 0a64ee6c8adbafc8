//! The server's handling of requests for custom objects.

#[cfg(feature = "yaml")]
mod audit;
mod patches;
mod requests;
mod stale_keys;
mod strict;
mod unknown_fields;
mod validate;

use super::crd::{self, CrdDefinition, CrdVersion, VersionSchema};
use super::value::metadata::{self, MetadataOwner};
use super::value::prune::prune_unknown_fields;
use super::value::{defaulting, embedded};
use crate::diagnostics::path::{AliasedLocation, LazyPath};
use crate::diagnostics::violation::{ValueSummary, Violations, annotate_accepted_from};
use crate::input::stack::{RecursionDepth, ensure_stack};
use crate::input::{self, size};
use crate::release::{Feature, FeatureSet, Release};
use serde::Serialize;
use serde_json::Value;
use std::fmt::{self, Debug, Formatter};
use structural_schema_types::Schema;
use validate::ObjectValidator;

/// A valid CRD, compiled once to check many objects on one [`Release`].
///
/// An object's `apiVersion` selects the version of the CRD.
///
/// - [`object`](Self::object) validates a manifest against its version, as a create or an update.
/// - [`stored`](Self::stored) validates an object as stored in the cluster, including its status.
/// - [`create`](Self::create), [`update`](Self::update) and [`update_status`](Self::update_status)
///   validate a complete request, with `resourceVersion` and the storage version.
/// - [`merge_patch`](Self::merge_patch) and [`merge_status_patch`](Self::merge_status_patch) apply
///   a JSON merge patch, and validate the result.
/// - [`unknown_fields`](Self::unknown_fields) is the strict validation that `kubectl` requests.
pub struct Checker {
    pub(crate) definition: CrdDefinition,
    release: Release,
    /// The nesting depth of the CRD, which bounds the depth that defaults and junctors add to an
    /// object.
    depth: usize,
}

/// The CRD version that an object selects, with the features of one release.
#[derive(Clone, Copy)]
struct TargetVersion<'c> {
    definition: &'c CrdDefinition,
    version: &'c CrdVersion,
    schema: &'c VersionSchema,
    features: FeatureSet<'c>,
}

/// The versions that an object's `apiVersion` may select.
#[derive(Clone, Copy, PartialEq)]
enum VersionFilter {
    Served,
    All,
}

impl Checker {
    /// Validates `crd` on `release` and creates its checker.
    pub(crate) fn from_crd(
        crd: &(impl Serialize + ?Sized),
        release: Release,
    ) -> Result<Self, Violations> {
        annotate_accepted_from(release, |features| {
            let document = input::read_document(crd)?;
            let depth = document.depth;
            document.process_value(|crd| {
                Ok(Checker::from_definition(
                    crd::analyze_crd(crd, features, None)?.into_definition()?,
                    release,
                    depth,
                ))
            })
        })
    }

    pub(crate) fn from_definition(
        mut definition: CrdDefinition,
        release: Release,
        depth: usize,
    ) -> Self {
        // The server validates objects against the stored CRD, in which an `enum` member `1.0` has
        // become the integer 1.
        for schema in definition.schemas.iter_mut().flatten() {
            schema.root.change_each(&mut |node| {
                node.enum_
                    .iter_mut()
                    .chain(&mut node.default)
                    .for_each(input::normalize_whole_floats);
            });
        }
        Checker { definition, release, depth }
    }

    /// Compiles `crd` for the default release. It fails if [`crd`](fn@crate::crd) does.
    ///
    /// Use [`Release::checker`] for another release.
    pub fn new(crd: &(impl Serialize + ?Sized)) -> Result<Self, Violations> {
        Checker::from_crd(crd, Release::default())
    }

    /// Returns the release that this checker emulates.
    pub fn release(&self) -> Release {
        self.release
    }

    /// Returns `object` as the server would store it. See [`object`](crate::object).
    pub fn object(
        &self,
        object: &(impl Serialize + ?Sized),
        old: Option<&Value>,
    ) -> Result<Value, Violations> {
        self.run_check(object, old, VersionFilter::Served, |target, mut object, mut old| {
            target.decode_objects(&mut object, old.as_mut())?;
            target.admit_object(object, old.as_ref())
        })
    }

    /// Validates a stored `object`, such as the output of `kubectl get`, and returns it pruned and
    /// defaulted.
    ///
    /// Unlike [`object`](Self::object), it validates the status of a CRD that has the status
    /// subresource, keeps the server-owned metadata, and accepts a version that is not served. No
    /// violation is ratcheted. There is no old object, so a rule with `oldSelf` runs only if it has
    /// `optionalOldSelf`.
    pub fn stored(&self, object: &(impl Serialize + ?Sized)) -> Result<Value, Violations> {
        self.run_check(object, None, VersionFilter::All, |target, mut object, _| {
            target.decode_objects(&mut object, None)?;
            target.validate_stored_object(object)
        })
    }

    /// Reads `object` and `old`, and runs `check` on the version that `object` selects.
    fn run_check<T>(
        &self,
        object: &(impl Serialize + ?Sized),
        old: Option<&Value>,
        filter: VersionFilter,
        check: impl Fn(TargetVersion, Value, Option<Value>) -> Result<T, Violations>,
    ) -> Result<T, Violations> {
        annotate_accepted_from(self.release, |features| {
            let (object, old) =
                (input::read_document(object)?, old.map(input::read_document).transpose()?);
            let depth = self.depth + object.depth.max(old.as_ref().map_or(0, |old| old.depth));
            ensure_stack(RecursionDepth::Document(depth), || {
                check(
                    self.resolve_target(&object.value, filter, features)?,
                    object.value,
                    old.map(|old| old.value),
                )
            })
        })
    }

    fn resolve_target<'c>(
        &'c self,
        object: &Value,
        filter: VersionFilter,
        features: FeatureSet<'c>,
    ) -> Result<TargetVersion<'c>, Violations> {
        let (definition, spec) = (&self.definition, &self.definition.spec);
        require_object(object, "the object")?;
        let list_versions = || {
            spec.versions
                .iter()
                .enumerate()
                .filter(|(_, version)| version.served || filter == VersionFilter::All)
        };
        let group_version = metadata::get_string(&object["apiVersion"]).split_once('/');
        let matched = list_versions()
            .find(|(_, version)| group_version == Some((&spec.group, &version.name)));
        let Some((version, schema)) =
            matched.and_then(|(index, version)| Some((version, definition.get_schema(index)?)))
        else {
            let names: Vec<_> = list_versions()
                .map(|(_, version)| format!("{}/{}", spec.group, version.name))
                .collect();
            let verb = if filter == VersionFilter::All { "has" } else { "serves" };
            let message = format_args!(
                "it is {}, but the CRD {verb} {names:?}",
                ValueSummary(&object["apiVersion"])
            );
            return Err(Violations::from_decode_error("apiVersion", message));
        };
        let target = TargetVersion { definition, version, schema, features };
        target.require_kind(object).map(|()| target)
    }
}

impl<'c> TargetVersion<'c> {
    fn require_kind(self, object: &Value) -> Result<(), Violations> {
        if metadata::get_string(&object["kind"]).is_empty() {
            let message = format_args!("`{}` is expected", self.definition.spec.names.kind);
            return Err(Violations::from_decode_error("kind", message));
        }
        Ok(())
    }

    fn is_namespaced(self) -> bool {
        self.definition.spec.scope == "Namespaced"
    }

    fn decode_objects(self, object: &mut Value, old: Option<&mut Value>) -> Result<(), Violations> {
        decode_object(self.schema, object, &mut |_| {})?;
        let Some(old) = old else { return Ok(()) };
        require_object(old, "the old object")?;
        decode_object(self.schema, old, &mut |_| {})?;
        if old["metadata"].get("name").is_some_and(|name| *name != object["metadata"]["name"]) {
            return Err(Violations::from_decode_error(
                "metadata.name",
                "an update cannot rename an object",
            ));
        }
        Ok(())
    }

    /// Implements [`Checker::object`] for a decoded `object` and `old`.
    fn admit_object(self, mut object: Value, old: Option<&Value>) -> Result<Value, Violations> {
        self.keep_old_status(&mut object, old);
        self.validate_write(&mut object, old)?;
        self.store_and_reload(object)
    }

    /// Implements [`Checker::stored`] for a decoded `object`.
    fn validate_stored_object(self, object: Value) -> Result<Value, Violations> {
        self.create_validator(&object, None, false)
            .validate_object(MetadataOwner::Existing)
            .into_result()?;
        self.store_and_reload(object)
    }

    /// With the status subresource, resets the status of `object` to that of `old`.
    fn keep_old_status(self, object: &mut Value, old: Option<&Value>) {
        if self.version.subresources.status.is_some() {
            set_status(object, old.and_then(|old| old.get("status")).cloned());
        }
    }

    /// Validates a decoded `object`. Its metadata must be valid for a new object, even on an
    /// update.
    fn validate_write(self, object: &mut Value, old: Option<&Value>) -> Result<(), Violations> {
        let is_named = object["metadata"].get("name").is_some();
        metadata::prepare_for_create(&mut object["metadata"], self.is_namespaced());
        let is_ratcheting = old.is_some() && self.features.has_feature(Feature::Ratcheting);
        self.create_validator(object, old, is_ratcheting)
            .validate_object(MetadataOwner::New)
            .into_result()?;
        if let (false, Value::Object(metadata)) = (is_named, &mut object["metadata"]) {
            metadata.remove("name");
        }
        Ok(())
    }

    fn create_validator<'v>(
        self,
        object: &'v Value,
        old: Option<&'v Value>,
        is_ratcheting: bool,
    ) -> ObjectValidator<'v>
    where
        'c: 'v,
    {
        ObjectValidator { target: self, object, old, is_ratcheting }
    }

    /// Stores the valid `object` in this version, and reads it back.
    ///
    /// Reading decodes it again, which prunes unknown fields that defaults added, and defaults a
    /// missing status.
    fn store_and_reload(self, mut object: Value) -> Result<Value, Violations> {
        if self.schema.required_passes.second_decoding {
            return store_with_schema(self.schema, object);
        }
        if let Some(status @ Schema { default: Some(default), .. }) =
            self.schema.root.properties.get("status")
            && object.get("status").is_none()
        {
            object["status"] = default.clone();
            defaulting::apply_defaults(status, &mut object["status"])?;
        }
        encode_object(object)
    }
}

impl Debug for Checker {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let spec = &self.definition.spec;
        let mut checker = f.debug_struct("Checker");
        checker
            .field("group", &spec.group)
            .field("kind", &spec.names.kind)
            .field("release", &self.release);
        checker.finish_non_exhaustive()
    }
}

fn require_object(document: &Value, name: &str) -> Result<(), Violations> {
    if document.is_object() {
        return Ok(());
    }
    Err(Violations::from_decode_error(
        AliasedLocation { server_field: name, location: LazyPath::ROOT },
        format_args!("it is {}", ValueSummary(document)),
    ))
}

fn set_status(object: &mut Value, status: Option<Value>) {
    if let Value::Object(fields) = object {
        match status {
            Some(status) => fields.insert("status".into(), status),
            None => fields.remove("status"),
        };
    }
}

/// Removes from `object` what `schema` cannot represent, as the server does on every read and
/// conversion.
fn coerce_object(
    schema: &VersionSchema,
    object: &mut Value,
    on_pruned: &mut dyn FnMut(&LazyPath),
) -> Result<(), Violations> {
    embedded::coerce_resource(object, &LazyPath::ROOT, on_pruned)?;
    prune_unknown_fields(&schema.root, object, true, on_pruned);
    defaulting::drop_nulls(&schema.root, object);
    if schema.required_passes.embedded_resources {
        embedded::coerce_embedded_resources(&schema.root, object, on_pruned)
    } else {
        Ok(())
    }
}

/// Coerces `object` and applies defaults, as the server does on every read from a request or from
/// storage.
fn decode_object(
    schema: &VersionSchema,
    object: &mut Value,
    on_pruned: &mut dyn FnMut(&LazyPath),
) -> Result<(), Violations> {
    coerce_object(schema, object, on_pruned)?;
    if schema.required_passes.defaults {
        defaulting::apply_defaults(&schema.root, object)
    } else {
        Ok(())
    }
}

/// Stores `object` in the version with `schema`, and reads it back in that version.
fn store_with_schema(schema: &VersionSchema, mut object: Value) -> Result<Value, Violations> {
    decode_object(schema, &mut object, &mut |_| {})?;
    embedded::coerce_embedded_resources(&schema.root, &mut object, &mut |_| {})?;
    encode_object(object)
}

/// Returns `object` as the server writes it to etcd. Fails if it exceeds the size limit.
fn encode_object(mut object: Value) -> Result<Value, Violations> {
    input::normalize_whole_floats(&mut object);
    size::check_storage_size(&object).map(|()| object)
}
