//! Queues the `Instance::Constant` types that a type contains and that need a check: generic
//! instances, and types for which `can_skip_checks` guessed wrongly. The derive of the enclosing
//! type checks them.

use crate::analysis::id_set::IdSet;
use crate::shape::identity::hash_named_type;
use crate::shape::*;
use crate::verify::error::message::{CheckResult, ErrorSite, format_decimal};

const MAX_INSTANCES: usize = 384;

/// The instances to check, each with the site of the field that contains it.
pub(crate) struct InstanceQueue {
    entries: [Option<(Ref, ErrorSite)>; MAX_INSTANCES],
    visited: IdSet<{ MAX_INSTANCES / 3 * 4 }>,
    length: usize,
    checked_count: usize,
    /// The site of the instance under check, which nested instances inherit.
    current_site: Option<ErrorSite>,
}

impl InstanceQueue {
    pub const fn new() -> InstanceQueue {
        InstanceQueue {
            entries: [None; _],
            visited: IdSet::new(),
            length: 0,
            checked_count: 0,
            current_site: None,
        }
    }

    pub const fn next(&mut self) -> Option<(Ref, &'static NamedType, ErrorSite)> {
        if self.checked_count == self.length {
            return None;
        }
        let (shape, site) = self.entries[self.checked_count].unwrap();
        (self.checked_count, self.current_site) = (self.checked_count + 1, Some(site));
        if let Shape::Named(named) = shape.get() { Some((shape, named, site)) } else { None }
    }

    pub const fn add_instance(
        &mut self,
        shape: Ref,
        named: &NamedType,
        site: ErrorSite,
    ) -> CheckResult {
        if !self.visited.insert(hash_named_type(named)) {
            return Ok(());
        }
        if self.length == MAX_INSTANCES {
            bail!(
                "with {here}, this type contains more than {max} different instances of generic \
                 types. Move some fields into a struct that has no type parameters",
                max = format_decimal(MAX_INSTANCES as u64).as_str()
            );
        }
        self.entries[self.length] =
            Some((shape, if let Some(outer) = self.current_site { outer } else { site }));
        self.length += 1;
        Ok(())
    }
}
