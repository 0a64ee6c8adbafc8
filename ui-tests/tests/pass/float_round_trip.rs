//! This program does not link the checker, so only the runtime crate can turn on serde_json's
//! `float_roundtrip`.

use structural_schema as _;

fn main() {
    for divisor in 1..1000 {
        let number = 1.0 / f64::from(divisor);
        assert_eq!(
            serde_json::from_str::<f64>(&serde_json::to_string(&number).unwrap()).unwrap(),
            number,
        );
    }
}
