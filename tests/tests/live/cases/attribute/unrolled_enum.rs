//! Recursive enums whose variants share the recursive key. Values below the `unroll` depth are
//! preserved without validation.
//! example: {"when":{"op":"All","of":[{"op":"Any","of":[{"op":"All","of":[{"op":"Is","name":"deep"}]}]}]}}
//! example: {"when":{"op":"Is","name":"a"},"term":{"t":"Not","c":{"t":"List","c":[{"t":"Not","c":{"t":"Tags","c":{"tags":["a"]}}}]}}}
//! invalid: {"when":{"op":"All","of":[{"op":"Any","of":[{"op":"Is"}]}]}}
//! invalid: {"when":{"op":"Is","name":"a"},"term":{"t":"Not","c":{"t":"Nope"}}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    when: Expression,
    term: Option<AdjacentExpression>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(tag = "op")]
enum Expression {
    All {
        #[structural(unroll = 2, max_items = 4)]
        of: Vec<Expression>,
    },
    Any {
        #[structural(unroll = 2)]
        of: Vec<Expression>,
    },
    Is { name: String },
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(tag = "t", content = "c")]
enum AdjacentExpression {
    #[structural(unroll = 1)]
    Not(Box<AdjacentExpression>),
    List(#[structural(unroll = 1)] Vec<AdjacentExpression>),
    Tags { tags: Vec<String> },
}
