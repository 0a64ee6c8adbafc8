//! The validation of `assert_valid_object`, which also rejects what the server silently drops.

use super::{Checker, VersionFilter, coerce_object};
use crate::diagnostics::violation::{Reason, Violations};
use serde::Serialize;

impl Checker {
    /// Validates `object` as a create, and its status too. Each field that its own version or the
    /// storage version prunes is a violation.
    pub(crate) fn validate_whole_object(
        &self,
        object: &(impl Serialize + ?Sized),
    ) -> Result<(), Violations> {
        self.run_check(object, None, VersionFilter::Served, |target, mut object, _| {
            let mut report = target.decode_object_strict(&mut object)?;
            if let Some(storage) = target.definition.get_storage_schema() {
                coerce_object(storage, &mut object.clone(), &mut |path| {
                    let message = "the storage version prunes this field";
                    report.add_violation(path, Reason::UnknownField, message);
                })?;
            }
            let mut with_status = object.clone();
            let result = (target.validate_write(&mut with_status, None))
                .and_then(|()| target.store_and_reload(with_status))
                // The create itself drops the status, which a rule at the root may read.
                .and_then(|_| target.admit_object(object, None));
            result.err().into_iter().for_each(|violations| report.append_violations(violations));
            report.into_result()
        })
    }
}
