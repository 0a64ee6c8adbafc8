//! With `allow_unknown_variants`, an enum with a `serde(other)` variant accepts any name.
//! example: {"arch":"Amd64","sink":{"type":"Stdout"}}
//! example: {"arch":"Riscv64","sink":{"type":"Future"}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec { arch: Arch, sink: LogSink }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[structural(allow_unknown_variants)]
enum Arch { Amd64, #[serde(other)] Unknown }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(tag = "type")]
#[structural(allow_unknown_variants)]
enum LogSink { Stdout, File { path: String }, #[serde(other)] Unsupported }
