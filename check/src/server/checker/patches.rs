//! JSON merge patches (RFC 7386) of an object and of its status.

use super::requests::{UpdateRequest, UpdateTarget};
use super::stale_keys::explain_stale_keys;
use super::{
    Checker, TargetVersion, VersionFilter, coerce_object, decode_object, require_object, set_status,
};
use crate::diagnostics::path::AliasedLocation;
use crate::diagnostics::violation::{ValueSummary, Violation, Violations};
use crate::input;
use crate::input::stack::{RecursionDepth, ensure_stack};
use crate::server::value::metadata::get_string;
use serde::Serialize;
use serde_json::Value;

impl Checker {
    /// Returns the server's response to a JSON merge `patch` (kube's `Patch::Merge`) of the stored
    /// object `old`, whose `apiVersion` selects the version.
    ///
    /// The patched object is validated like an [`update`](Self::update), but a `resourceVersion` is
    /// optional. If the patch is rejected because it leaves the keys of another variant in an enum,
    /// the message names the keys to set to null.
    pub fn merge_patch(
        &self,
        patch: &(impl Serialize + ?Sized),
        old: &Value,
    ) -> Result<Value, Violations> {
        self.run_merge_patch(input::read_document(patch)?, old, UpdateTarget::Object)
    }

    /// Returns the server's response to a JSON merge `patch` of the `/status` of `old`.
    ///
    /// Like [`merge_patch`](Self::merge_patch), it takes a patch of the whole object, such as
    /// `{"status": {"ready": true}}`, but it changes only the status. It fails if the version has
    /// no status subresource.
    pub fn merge_status_patch(
        &self,
        patch: &(impl Serialize + ?Sized),
        old: &Value,
    ) -> Result<Value, Violations> {
        self.run_merge_patch(input::read_document(patch)?, old, UpdateTarget::Status)
    }

    fn run_merge_patch(
        &self,
        patch: input::JsonDocument,
        old: &Value,
        update_target: UpdateTarget,
    ) -> Result<Value, Violations> {
        let depth = RecursionDepth::Document(self.depth + patch.depth);
        ensure_stack(depth, || {
            let patch = patch.value;
            require_object(&patch, "the patch")?;
            require_object(old, "the old object")?;
            self.run_check(old, None, VersionFilter::Served, |target, mut old, _| {
                decode_object(target.schema, &mut old, &mut |_| {})?;
                let submit = |patch: &Value| target.apply_merge_patch(patch, &old, update_target);
                submit(&patch).map_err(|violations| {
                    explain_stale_keys(violations, &target.schema.root, &patch, &old, &submit)
                })
            })
        })
    }
}

impl TargetVersion<'_> {
    fn apply_merge_patch(
        self,
        patch: &Value,
        old: &Value,
        update_target: UpdateTarget,
    ) -> Result<Value, Violations> {
        let mut patch = patch.clone();
        drop_nulls_in_lists(&mut patch, old);
        let mut object = old.clone();
        json_patch::merge(&mut object, &patch);
        self.require_kind(&object).map_err(to_patch_violation)?;
        if object["apiVersion"] != old["apiVersion"] {
            self.decode_with_other_version(&mut object, old, update_target)?;
        }
        coerce_object(self.schema, &mut object, &mut |_| {}).map_err(to_patch_violation)?;
        self.update_object(object, old.clone(), update_target, UpdateRequest::Patch)
    }

    /// Decodes an `object` whose `apiVersion` a patch changed from that of `old`. Fails unless
    /// `update_target` is the status. Within the CRD's group, the new version prunes the status,
    /// and a version that does not exist removes it.
    fn decode_with_other_version(
        self,
        object: &mut Value,
        old: &Value,
        update_target: UpdateTarget,
    ) -> Result<(), Violations> {
        let api_version = get_string(&object["apiVersion"]);
        if update_target == UpdateTarget::Object || api_version.is_empty() {
            let [before, after] = [old, object].map(|value| ValueSummary(&value["apiVersion"]));
            let message = format_args!("the patch changes it from {before} to {after}");
            return Err(Violations::from_invalid_field("apiVersion", message));
        }
        let spec = &self.definition.spec;
        let Some((_, name)) = api_version.split_once('/').filter(|(group, _)| *group == spec.group)
        else {
            return Ok(());
        };
        let index = spec.versions.iter().position(|version| version.name == name);
        match index.and_then(|index| self.definition.get_schema(index)) {
            Some(schema) => decode_object(schema, object, &mut |_| {})?,
            None => set_status(object, None),
        }
        Ok(())
    }
}

/// Reports a decode error of the patched object as the server does, at the field `patch`.
fn to_patch_violation(decode_error: Violations) -> Violations {
    let Violation { path, message, .. } = &decode_error[0];
    Violations::from_invalid_field(
        AliasedLocation { server_field: "patch", location: path },
        message,
    )
}

/// Removes the null fields of the objects inside the lists of `patch`. RFC 7386 keeps those nulls,
/// but the server keeps them only in a list that replaces an object in `old`.
fn drop_nulls_in_lists(patch: &mut Value, old: &Value) {
    match patch {
        Value::Object(fields) => {
            fields.iter_mut().for_each(|(name, field)| drop_nulls_in_lists(field, &old[name]));
        }
        Value::Array(_) if !old.is_object() => input::drop_nulls(patch),
        _ => {}
    }
}
