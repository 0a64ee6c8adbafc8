//! String formats for `#[structural(with = ...)]`, for types that do not implement
//! `StructuralSchema`.

/// A duration in Go's syntax, such as `1h30m` or `1.5s`, as `kube::core::Duration` reads and writes
/// it.
///
/// It accepts up to 8 parts of up to 14 digits each, or any number of seconds that the type holds.
pub enum GoDuration {}

/// A duration in humantime's syntax, such as `7d`, `5min` or `1h 30m`, for a field with
/// `#[serde(with = "humantime_serde")]`.
///
/// It accepts up to 16 parts of up to 10 digits each, and every duration as humantime writes it.
pub enum HumanDuration {}
