//! Pattern tests for rust_decimal and bigdecimal.

use crate::pattern_test::{PatternTest, generate_number};
use bigdecimal::BigDecimal;
use rand::RngExt;
use rust_decimal::Decimal;

const INVALID_DECIMALS: &[&str] = &["", "1,5", "1.2.3", "NaN", "0x10", " 1", "--1"];

pub fn build_decimal_tests() -> Vec<PatternTest> {
    vec![
        PatternTest::new([Decimal::MIN, Decimal::MAX, Decimal::new(1, 28)], |rng| {
            let mantissa = rng.random::<i128>() >> rng.random_range(32..128);
            Decimal::from_i128_with_scale(mantissa, rng.random_range(0..=28))
        })
        .expect_accepted(&[
            "0",
            "+1.50",
            "79228162514264337593543950334.9",
            "7922816251426433759354395033.59",
        ])
        .expect_rejected(INVALID_DECIMALS)
        .expect_rejected(&["79228162514264337593543950336", "79228162514264337593543950335.5"]),
        PatternTest::new(
            [BigDecimal::from(0), BigDecimal::new(u128::MAX.into(), -1_000_000)],
            |rng| {
                let scale = generate_number(rng, 1 << 40) as i64;
                BigDecimal::new(
                    rng.random::<i128>().into(),
                    if rng.random() { scale } else { -scale },
                )
            },
        )
        .expect_accepted(&["007", "-1.5e-3", "1E+30"])
        .expect_rejected(INVALID_DECIMALS)
        .expect_rejected(&["1e9223372036854775809"]),
    ]
}
