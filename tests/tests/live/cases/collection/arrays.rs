//! Fixed-length arrays, a nested array, a `Vec<u8>` and a `VecDeque`.
//! example: {"mac":[2,0,0,0,0,255],"peers":["a","b"],"grid":[[1,2],[3,4]],"salt":[1,2,3],"order":["x"]}

use super::*;
use std::collections::VecDeque;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    mac: [u8; 6],
    peers: [String; 2],
    grid: [[i32; 2]; 2],
    salt: Vec<u8>,
    order: VecDeque<String>,
}
