//! `char` fields, including multi-byte characters.
//! example: {"delimiter":","}
//! example: {"delimiter":"§","quote":"🙂"}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    delimiter: char,
    quote: Option<char>,
}
