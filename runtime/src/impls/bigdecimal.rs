// The exponent has at most 18 digits, because more may overflow the scale, which is an `i64`.
const DECIMAL: &str = r"^[+-]?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]{1,18})?$";

impl_shapes! {
    bigdecimal::BigDecimal => string_shape!("BigDecimal", Several, pattern: DECIMAL);
}
