//! Raises an error at the user's token.
//!
//! rustc reports a const panic at the span of the panicking call. So the derive passes a check's
//! result through one call for each candidate token, with that token's span:
//! `raise_remaining(raise_or_defer_error(raise_or_defer_error(check(..))))`. The calls take only
//! the result, by value, because each reference and argument adds compile time to every type.

use super::message::{ALL_INDICES, CompileError, ErrorSite};
use std::ffi::CStr;

/// One entry for each call: the variant index and the field index as little-endian `u16`s, then the
/// NUL-terminated Rust name.
pub(crate) type EncodedSites = &'static [u8];

pub struct PendingError(Option<DeferredError>);

struct DeferredError {
    error: CompileError,
    label: &'static str,
    /// The number of calls before the one that raises the error.
    calls_to_skip: u16,
}

impl DeferredError {
    #[track_caller]
    const fn raise(&self) {
        self.error.raise(&["`", self.label, "`"]);
    }
}

impl PendingError {
    pub(crate) const NONE: PendingError = PendingError(None);

    /// Defers `error` to the first entry of `sites` that includes the error's site. The last entry
    /// is the whole type.
    pub(crate) const fn from_site_error(
        error: CompileError,
        mut sites: EncodedSites,
    ) -> PendingError {
        let mut calls_to_skip = 0;
        loop {
            let (site, label, rest) = split_first_site(sites);
            let covers = (site.variant == ALL_INDICES || site.variant == error.site.variant)
                && (site.field == ALL_INDICES || site.field == error.site.field);
            if covers {
                return PendingError(Some(DeferredError { error, label, calls_to_skip }));
            }
            (sites, calls_to_skip) = (rest, calls_to_skip + 1);
        }
    }

    /// Defers `error` to the call for its marker. `site` has a single entry.
    pub(crate) const fn from_marker_error(error: CompileError, site: EncodedSites) -> PendingError {
        PendingError(Some(DeferredError {
            calls_to_skip: error.marker,
            error,
            label: split_first_site(site).1,
        }))
    }
}

pub(crate) const fn decode_first_site(sites: EncodedSites) -> ErrorSite {
    let &[variant_low, variant_high, field_low, field_high, ..] = sites else {
        panic!("the derive gives a site")
    };
    ErrorSite {
        variant: variant_low as u16 + 256 * variant_high as u16,
        field: field_low as u16 + 256 * field_high as u16,
    }
}

const fn split_first_site(sites: EncodedSites) -> (ErrorSite, &'static str, EncodedSites) {
    let text = sites.split_at(4).1;
    let Ok(label) = CStr::from_bytes_until_nul(text) else { panic!("the derive ends each name") };
    let Ok(label) = label.to_str() else { panic!("a name is text") };
    (decode_first_site(sites), label, text.split_at(label.len() + 1).1)
}

/// Raises the error if `calls_to_skip` is zero, and otherwise decrements it.
#[track_caller]
pub const fn raise_or_defer_error(mut pending_error: PendingError) -> PendingError {
    match pending_error.0 {
        None => {}
        Some(ref pending @ DeferredError { calls_to_skip: 0, .. }) => pending.raise(),
        Some(ref mut pending) => pending.calls_to_skip -= 1,
    }
    pending_error
}

/// Raises the error if no earlier call did.
#[track_caller]
pub const fn raise_remaining(pending_error: PendingError) {
    if let Some(pending) = pending_error.0 {
        pending.raise();
    }
}
