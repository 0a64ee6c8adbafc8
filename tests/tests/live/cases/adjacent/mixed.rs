//! An adjacently tagged enum with unit, newtype, tuple and struct variants, so that `with` has
//! several JSON types.
//! example: {"trigger":{"on":"Manual"}}
//! example: {"trigger":{"on":"Cron","with":"0 3 * * *"}}
//! example: {"trigger":{"on":"Every","with":600}}
//! example: {"trigger":{"on":"Hours","with":[1,5]}}
//! example: {"trigger":{"on":"Change","with":{"resource":"secrets"}}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    trigger: Trigger,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(tag = "on", content = "with")]
enum Trigger {
    Manual,
    Cron(String),
    Every(u32),
    Hours(u8, u8),
    Change { resource: String },
}
