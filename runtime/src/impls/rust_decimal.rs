use crate::shape::{Instance, NamedType, Shape};
use rust_decimal::Decimal;

/// The pattern for a `Decimal`. The parser rounds a fraction that does not fit the 96-bit mantissa,
/// so the maximum integer is accepted only without a fraction.
const DECIMAL: &str = anchored!(
    "[+-]?",
    alternation!(
        concat_pattern!(numbers_up_to!((1u128 << 96) - 2), r"(\.[0-9]{1,28})?"),
        "79228162514264337593543950335"
    )
);

/// Fails if rust_decimal's feature `serde-float` is enabled. Any crate in the build can enable it,
/// and const code cannot detect it.
fn verify_written_as_string() -> Result<(), String> {
    match serde_json::to_value(Decimal::ONE) {
        Ok(serde_json::Value::String(_)) => Ok(()),
        _ => Err(
            "`Decimal` is written as a number, because rust_decimal's feature `serde-float` is \
                  on. Turn that feature off, or add `#[structural(with = f64)]` to the field"
                .to_owned(),
        ),
    }
}

impl_shapes! {
    Decimal => Shape::Named(&NamedType {
        name: "Decimal",
        docs: "",
        id: 0,
        module: module_path!(),
        instance: Instance::Wrapper,
        verify_deserialize: verify_written_as_string,
        body: string_shape!("Decimal", Several, pattern: DECIMAL, max_length: 31),
    });
}
