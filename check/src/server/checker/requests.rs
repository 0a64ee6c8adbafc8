//! Complete create and update requests, which involve more than the schema of one version.

use super::{Checker, TargetVersion, VersionFilter, coerce_object, set_status, store_with_schema};
use crate::diagnostics::path::FieldPath;
use crate::diagnostics::violation::{PathList, Reason, ViolationReport, Violations};
use crate::release::Feature;
use crate::server::value::metadata::{MetadataOwner, lifecycle};
use serde::Serialize;
use serde_json::{Value, json};

/// The part of an object that a request writes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum UpdateTarget {
    Object,
    Status,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum UpdateRequest {
    Put,
    Patch,
}

impl Checker {
    /// Returns the server's response to a create (`POST`) of `object`.
    ///
    /// In addition to [`object`](Self::object), it rejects a `resourceVersion`, and converts
    /// `object` through the storage version, which prunes its unknown fields and applies its
    /// defaults. A conversion webhook is assumed to be lossless.
    pub fn create(&self, object: &(impl Serialize + ?Sized)) -> Result<Value, Violations> {
        self.run_check(object, None, VersionFilter::Served, |target, mut object, _| {
            target.decode_objects(&mut object, None)?;
            target.keep_old_status(&mut object, None);
            target.validate_write(&mut object, None)?;
            lifecycle::validate_create(&object["metadata"])?;
            target.store_object(object)
        })
    }

    /// Returns the server's response to an update (`PUT`) of `old`, which is the stored object in
    /// the same version as `object`.
    ///
    /// In addition to [`object`](Self::object), it requires the `resourceVersion` of `old`, rejects
    /// changes to server-owned metadata, and converts `object` through the storage version like
    /// [`create`](Self::create).
    pub fn update(
        &self,
        object: &(impl Serialize + ?Sized),
        old: &Value,
    ) -> Result<Value, Violations> {
        self.run_check(object, Some(old), VersionFilter::Served, |target, object, old| {
            let old = old.unwrap_or_default();
            target.update_object(object, old, UpdateTarget::Object, UpdateRequest::Put)
        })
    }

    /// Returns the server's response to an update (`PUT`) of the `/status` of `old`, which uses
    /// only the status of `object`.
    ///
    /// It requires the `resourceVersion` of `old`, and fails if the version has no status
    /// subresource.
    pub fn update_status(
        &self,
        object: &(impl Serialize + ?Sized),
        old: &Value,
    ) -> Result<Value, Violations> {
        self.run_check(object, Some(old), VersionFilter::Served, |target, object, old| {
            let old = old.unwrap_or_default();
            target.update_object(object, old, UpdateTarget::Status, UpdateRequest::Put)
        })
    }

    /// Returns the fields of `object` that its own version keeps, but the storage version prunes.
    ///
    /// The server does not warn about them. `object` need not be valid. With a conversion webhook,
    /// the result is empty.
    pub fn lost_in_storage(
        &self,
        object: &(impl Serialize + ?Sized),
    ) -> Result<Vec<FieldPath>, Violations> {
        self.run_check(object, None, VersionFilter::Served, |target, mut object, _| {
            let mut pruned_paths = PathList::default();
            coerce_object(target.schema, &mut object, &mut |_| {})?;
            if let Some(storage) = target.definition.get_storage_schema() {
                coerce_object(storage, &mut object, &mut |path| pruned_paths.add_path(path))?;
            }
            Ok(pruned_paths.paths)
        })
    }
}

impl TargetVersion<'_> {
    /// Returns the server's response to a `request` that replaces `old` with `object`.
    pub(super) fn update_object(
        self,
        mut object: Value,
        mut old: Value,
        target: UpdateTarget,
        request: UpdateRequest,
    ) -> Result<Value, Violations> {
        if target == UpdateTarget::Status && self.version.subresources.status.is_none() {
            let message = format_args!("version `{}` has no status subresource", self.version.name);
            return Err(Violations::from_document_error(Reason::BadRequest, message));
        }
        self.decode_objects(&mut object, Some(&mut old))?;
        let [namespace, old_namespace] =
            [&object, &old].map(|resource| resource["metadata"].get("namespace"));
        if self.is_namespaced() && namespace.zip(old_namespace).is_some_and(|(new, old)| new != old)
        {
            let message = "an update cannot move an object to another namespace";
            return Err(Violations::from_decode_error("metadata.namespace", message));
        }
        let mut report = ViolationReport::default();
        match request {
            UpdateRequest::Put => {
                lifecycle::validate_preconditions(&object["metadata"], &old["metadata"], true)?;
            }
            UpdateRequest::Patch => {
                validate_patched_version(&object["metadata"], &old["metadata"])?;
                report = validate_patched_uid(&object["metadata"], &old["metadata"]);
            }
        }
        match target {
            UpdateTarget::Object => self.replace_object(object, &old, report),
            UpdateTarget::Status => self.replace_status(object, &old),
        }
    }

    /// Validates the decoded `object` as the successor of `old`, and adds to the violations in
    /// `report`.
    fn replace_object(
        self,
        mut object: Value,
        old: &Value,
        mut report: ViolationReport,
    ) -> Result<Value, Violations> {
        self.keep_old_status(&mut object, Some(old));
        let metadata = &mut object["metadata"];
        lifecycle::prepare_for_update(metadata, &old["metadata"], self.is_namespaced());
        report.append(lifecycle::validate_metadata_changes(metadata, &old["metadata"]));
        let is_ratcheting = self.features.has_feature(Feature::Ratcheting);
        let validator = self.create_validator(&object, Some(old), is_ratcheting);
        report.append(validator.validate_object(MetadataOwner::Existing));
        report.into_result()?;
        self.store_object(object)
    }

    /// Validates `old` with the status of the decoded `object`.
    fn replace_status(self, mut object: Value, old: &Value) -> Result<Value, Violations> {
        let mut updated = old.clone();
        set_status(&mut updated, object.get_mut("status").map(Value::take));
        let is_ratcheting = self.features.has_feature(Feature::StatusRatcheting);
        self.create_validator(&updated, Some(old), is_ratcheting)
            .validate_status()
            .into_result()?;
        self.store_object(updated)
    }

    /// Stores the valid `object` in the storage version, and reads it back in this version.
    fn store_object(self, object: Value) -> Result<Value, Violations> {
        let other = self
            .definition
            .get_storage_schema()
            .filter(|storage| !std::ptr::eq(*storage, self.schema));
        let Some(storage) = other else { return self.store_and_reload(object) };
        let mut object = store_with_schema(storage, object)?;
        coerce_object(self.schema, &mut object, &mut |_| {}).map(|()| object)
    }
}

/// Checks the `resourceVersion` of the patched `metadata`, which is inherited from `old` unless the
/// patch sets it. An `old` that no server stored may have none.
fn validate_patched_version(metadata: &Value, old: &Value) -> Result<(), Violations> {
    let version = json!({"resourceVersion": metadata["resourceVersion"]});
    lifecycle::validate_preconditions(&version, old, old.get("resourceVersion").is_some())
}

/// Reports a changed `uid`, which is a precondition of a `PUT`, but an immutable field in a patch.
fn validate_patched_uid(metadata: &Value, old: &Value) -> ViolationReport {
    let mut report = ViolationReport::default();
    if metadata.get("uid").is_some_and(|uid| *uid != old["uid"]) && old.get("uid").is_some() {
        report.add_invalid("metadata.uid", "a patch cannot change this field");
    }
    report
}
