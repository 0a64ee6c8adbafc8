//! Declared wire types: `with = u8` on an enum, `serde(from)` without `into`, and `with = String`
//! on an `Option` of a type that has no schema.
//! example: {"level":5,"range":{"low":1}}
//! example: {"level":1,"range":{"low":1,"high":2},"home":"text","free":"text"}
//! invalid: {"level":2,"range":{"low":1}}
//! invalid: {"level":"Low","range":{"low":1}}
//! invalid: {"level":1,"range":{"low":1},"home":3}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    level: LogLevel,
    range: Range,
    #[structural(with = String)]
    home: Option<SchemalessString>,
    #[structural(opaque)]
    free: Option<Value>,
}

#[derive(
    serde_repr::Serialize_repr,
    serde_repr::Deserialize_repr,
    StructuralSchema,
    Clone,
    Debug,
    PartialEq,
)]
#[repr(u8)]
#[structural(with = u8)]
enum LogLevel {
    Low = 1,
    High = 5,
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
struct SchemalessString(String);

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(from = "RawRange")]
struct Range {
    low: u8,
    high: u8,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct RawRange {
    low: u8,
    high: Option<u8>,
}

impl From<RawRange> for Range {
    fn from(raw: RawRange) -> Range {
        Range { low: raw.low, high: raw.high.unwrap_or(raw.low) }
    }
}
