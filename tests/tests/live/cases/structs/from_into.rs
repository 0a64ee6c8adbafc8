//! `TimeWindow` serializes and deserializes as `TimeWindowWire`, through `from` and `into`.
//! example: {"window":{"startHour":2,"hours":3}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    window: TimeWindow,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(from = "TimeWindowWire", into = "TimeWindowWire")]
struct TimeWindow {
    start: i64,
    end: i64,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
struct TimeWindowWire {
    start_hour: i32,
    hours: i32,
}

impl From<TimeWindowWire> for TimeWindow {
    fn from(wire: TimeWindowWire) -> Self {
        TimeWindow {
            start: wire.start_hour as i64,
            end: wire.start_hour as i64 + wire.hours as i64,
        }
    }
}

impl From<TimeWindow> for TimeWindowWire {
    fn from(window: TimeWindow) -> Self {
        TimeWindowWire {
            start_hour: window.start as i32,
            hours: (window.end - window.start) as i32,
        }
    }
}
