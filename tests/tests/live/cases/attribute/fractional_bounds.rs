//! Fractional bounds, which the server truncates when it validates an integer, and an integer in
//! the `enum_values` of an `f64`.
//! example: {"a":0.5,"b":1,"c":-1,"d":-1.5,"e":1,"f":2}
//! example: {"a":1,"b":1.25,"c":-1.25,"d":-2,"e":2.5}
//! invalid: {"a":0}
//! invalid: {"b":1.5}
//! invalid: {"b":2}
//! invalid: {"c":-1.5}
//! invalid: {"c":-2}
//! invalid: {"d":-1}
//! invalid: {"e":1.5}
//! invalid: {"f":1}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    #[structural(minimum = 0.5)]
    a: Option<f64>,
    #[structural(exclusive_maximum = 1.5)]
    b: Option<f64>,
    #[structural(exclusive_minimum = -1.5)]
    c: Option<f64>,
    #[structural(maximum = -1.5)]
    d: Option<f64>,
    #[structural(enum_values = [1, 2.5])]
    e: Option<f64>,
    #[structural(exclusive_minimum = 1.5)]
    f: Option<f64>,
}
