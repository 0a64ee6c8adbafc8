//! chrono's `DateTime`, `NaiveDate`, `NaiveTime` and `NaiveDateTime`. The naive types do not
//! serialize as RFC 3339 date-times.
//! example: {"expires":"2026-05-01T12:00:00Z","local":"2026-05-01T12:00:00.5+02:00","day":"2026-05-01","at":"03:30:00","wall":"2026-05-01T03:30:00"}
//! example: {"expires":"2026-05-01T12:00:00+00:00","local":"2026-05-01T12:00:00Z","day":"2024-02-29","at":"23:59:59.250","wall":"2026-05-01T03:30:00.125","paused":"2026-06-01T00:00:00Z"}

use super::*;
use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Utc};

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    expires: DateTime<Utc>,
    local: DateTime<FixedOffset>,
    day: NaiveDate,
    at: NaiveTime,
    wall: NaiveDateTime,
    paused: Option<DateTime<Utc>>,
}
