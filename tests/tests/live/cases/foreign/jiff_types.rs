//! jiff's `Timestamp`, `Zoned`, civil types and `SignedDuration`, in ISO 8601 and in jiff's
//! `friendly` format.
//! example: {"at":"2026-05-01T12:00:00Z","day":"2026-05-01","start":"03:30:00","wall":"2026-05-01T03:30:00","timeout":"PT1H30M"}
//! example: {"at":"2026-05-01T12:00:00.5+02:00","day":"2026-05-01","start":"03:30","wall":"2026-05-01T03:30:00","timeout":"1h 30m","zoned":"2026-05-01T12:00:00+00:00[UTC]"}

use super::*;
use jiff::civil::{Date, DateTime, Time};
use jiff::{SignedDuration, Timestamp, Zoned};

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    at: Timestamp,
    day: Date,
    start: Time,
    wall: DateTime,
    timeout: SignedDuration,
    zoned: Option<Zoned>,
}
