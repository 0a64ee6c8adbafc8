//! An adjacently tagged enum with `deny_unknown_fields` and more than 16 variants.
//! example: {"x":{"type":"V3","value":{"a3":"a","b1":true}}}
//! example: {"x":{"type":"V15","value":{"a15":"a"}}}
//! example: {"x":{"type":"Unit"}}
//! invalid: {"x":{"type":"V3","value":{"a3":"a","b2":true}}}
//! invalid: {"x":{"type":"V3","value":{"a3":"a","a4":"a"}}}
//! blames: spec.x.value.a3 {"x":{"type":"V3","value":{"a4":"a"}}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    x: LargeEnum,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(tag = "type", content = "value", deny_unknown_fields)]
enum LargeEnum {
    V0 { a0: String, b0: Option<bool> },
    V1 { a1: String, b0: Option<bool> },
    V2 { a2: String, b1: Option<bool> },
    V3 { a3: String, b1: Option<bool> },
    V4 { a4: String, b2: Option<bool> },
    V5 { a5: String, b2: Option<bool> },
    V6 { a6: String, b3: Option<bool> },
    V7 { a7: String, b3: Option<bool> },
    V8 { a8: String, b4: Option<bool> },
    V9 { a9: String, b4: Option<bool> },
    V10 { a10: String, b5: Option<bool> },
    V11 { a11: String, b5: Option<bool> },
    V12 { a12: String, b6: Option<bool> },
    V13 { a13: String, b6: Option<bool> },
    V14 { a14: String, b7: Option<bool> },
    V15 { a15: String, b7: Option<bool> },
    Unit,
}
