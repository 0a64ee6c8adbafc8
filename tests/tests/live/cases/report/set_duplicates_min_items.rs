//! Duplicates in `zones` count towards `min_items`, but serde removes them. The write-back of a
//! stored object must still be valid.
//! example: {"zones":["a","b"]}
//! invalid: {"zones":["a"]}
//! step: create {"zones":["a","b"]}
//! step: ?put {"zones":["a","a"]}
//! step: write-back

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    #[structural(min_items = 2)]
    zones: std::collections::BTreeSet<String>,
}
