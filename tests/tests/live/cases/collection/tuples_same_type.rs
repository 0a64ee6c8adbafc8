//! Tuples and tuple structs whose elements have the same type, in `mapped` through a type alias.
//! example: {"ports":[3000,4000],"rewrites":[["/a","/b"]],"colour":[1,2,3],"only":["x"],"mapped":[80,8080]}

use super::*;

type Port = u16;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    ports: (u16, u16),
    rewrites: Vec<(String, String)>,
    colour: Rgb,
    only: (String,),
    mapped: (Port, u16),
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct Rgb(u8, u8, u8);
