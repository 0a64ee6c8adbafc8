//! A unit enum with a `serde(other)` variant accepts only the declared variant names.
//! example: {"arch":"amd64"}
//! example: {"arch":"arm64"}
//! example: {"arch":"unknown"}
//! invalid: {"arch":"riscv64"}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    arch: Arch,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Arch {
    Amd64,
    Arm64,
    #[serde(other)]
    Unknown,
}
