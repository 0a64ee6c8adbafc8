//! The checks that involve several types, as `const fn`s over shapes. The derive calls them from
//! anonymous constants, so that each error is reported once, at the user's token.
//!
//! Invariant: `lower` can express every shape that passes these checks. The random types test
//! asserts this.
#![allow(clippy::result_large_err, reason = "const code cannot box a message")]

pub(crate) mod error;
mod fields;
mod markers;
pub(crate) mod paths;
pub(crate) mod pattern;
pub(crate) mod rules;
mod variants;

use crate::analysis::traversal::{self, CostMode};
use crate::shape::cursor::ShapeCursor;
use crate::shape::summary::{node_flags, subtree_flags};
use crate::shape::*;
use error::cause;
use error::deferred::{self, EncodedSites, PendingError};
use error::message::{CheckResult, ErrorSite, LOCATION_PLACEHOLDER};
use fields::instances::InstanceQueue;
use fields::{containers, cycle, members};
use variants::fast_path::are_keys_conflict_free;

/// Checks the non-generic type `shape` and the generic instances that it contains. `check_markers`
/// checks its markers.
pub const fn check_named_type(shape: Ref, sites: EncodedSites) -> PendingError {
    match shape.get() {
        Shape::Named(NamedType { instance: Instance::Composite(summary), body, .. })
            if summary.passed_fast_path() && are_keys_conflict_free(body, summary) =>
        {
            PendingError::NONE
        }
        Shape::Named(named) => match check_type_and_instances(shape, named) {
            Ok(()) => PendingError::NONE,
            Err(error) => PendingError::from_site_error(error, sites),
        },
        _ => PendingError::NONE,
    }
}

const fn check_type_and_instances(shape: Ref, named: &'static NamedType) -> CheckResult {
    let mut instances = InstanceQueue::new();
    const_try!(members::check_type(shape, named, &mut instances));
    check_instances(&mut instances)
}

/// Checks the markers on a type, or on one of its variants or fields.
pub const fn check_markers(shape: Ref, site: EncodedSites) -> PendingError {
    // Most markers are limits on a field of a struct, whose index is in the third byte.
    if let Shape::Named(NamedType { body: Shape::Struct(struct_shape), .. }) = shape.get()
        && let [_, _, field, 0, ..] = *site
        && struct_shape.fields[field as usize].shape.short.flags & node_flags::UNCHECKED_MARKERS
            == 0
    {
        return PendingError::NONE;
    }
    match markers::check_site_markers(shape, deferred::decode_first_site(site)) {
        Ok(()) => PendingError::NONE,
        Err(error) => PendingError::from_marker_error(error, site),
    }
}

/// Checks a `shape` that is passed to `schema_for` and that no derive has checked: a generic
/// instance or a container.
#[track_caller]
pub(crate) const fn check_root(shape: Ref) {
    if let Err(error) = check_root_shape(shape) {
        match ShapeCursor::new(shape).unwrap_shape().get_type_name() {
            name if name.is_empty() => error.raise(&["the type given to `schema_for`"]),
            name => error.raise(&["`", name, "`"]),
        }
    }
}

const fn check_root_shape(shape: Ref) -> CheckResult {
    let (summary, error) = traversal::summarize_with_error(ShapeCursor::new(shape), CostMode::All);
    if summary.has_flag(subtree_flags::NO_SCHEMA) {
        return match shape.get() {
            Shape::Named(named) if named.id >= NamedType::FROM_TABLE => {
                Err(cycle::create_recursive_upstream_error(named))
            }
            Shape::Named(NamedType {
                instance: Instance::Composite(_) | Instance::Wrapper,
                ..
            }) => Ok(()),
            _ => cycle::report_missing_schema(shape),
        };
    }
    let mut instances = InstanceQueue::new();
    const_try!(containers::check_containers(shape, ErrorSite::TYPE, &mut instances));
    const_try!(containers::report_container_error(error, ShapeCursor::new(shape)));
    check_instances(&mut instances)
}

const fn check_instances(instances: &mut InstanceQueue) -> CheckResult {
    while let Some((shape, named, site)) = instances.next() {
        let result = match members::check_type(shape, named, instances) {
            Ok(()) => markers::check_all_markers(shape),
            failure => failure,
        };
        if let Err(error) = result {
            let (variant, field) = cause::get_site_names(shape, error.site);
            let separators = (
                if variant.is_empty() { "" } else { "::" },
                if field.is_empty() { "" } else { "." },
            );
            return Err(error
                .substitute_location(&[
                    "`",
                    named.name,
                    separators.0,
                    variant,
                    separators.1,
                    field,
                    "` (in ",
                    LOCATION_PLACEHOLDER,
                    ")",
                ])
                .with_site(site));
        }
    }
    Ok(())
}
