//! Tests integer bounds. From Kubernetes 1.36, an integer schema rejects every value if `minimum`
//! or `maximum` is fractional or outside the range of its `format`.

use crate::derive_schema_json;
use schemars::JsonSchema;
use serde_json::json;
use structural_schema::StructuralSchema;

#[test]
fn schema_for_emits_integer_bounds_within_format_range() {
    #[derive(JsonSchema)]
    struct SchemarsInteger(#[schemars(range(min = -0.5, max = 9.5))] i8);
    #[derive(StructuralSchema)]
    struct Spec {
        #[structural(minimum = i64::MIN)]
        any: i64,
        #[structural(exclusive_minimum = i64::MIN)]
        negatable: i64,
        #[structural(multiple_of = 4_294_967_296)]
        zero: u8,
        #[structural(from_json_schema)]
        digit: SchemarsInteger,
    }
    let expected = json!({
        "any": {"type": "integer", "format": "int64"},
        "negatable": {"type": "integer", "format": "int64", "not": {"enum": [i64::MIN]}},
        "zero": {
            "type": "integer", "format": "int64", "minimum": 0, "maximum": 255,
            "multipleOf": 4_294_967_296_i64,
        },
        "digit": {"type": "integer", "format": "int32", "minimum": 0, "maximum": 9},
    });
    assert_eq!(derive_schema_json::<Spec>()["properties"], expected);
}
