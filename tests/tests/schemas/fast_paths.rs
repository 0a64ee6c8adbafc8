//! Tests that the derive's fast paths for scalar type names and literal limits do not affect
//! schemas.

use crate::derive_checked_schema;
use structural_schema::StructuralSchema;

macro_rules! define_struct_with_limits {
    ($name:ident, $min:tt, $max:tt) => {
        #[derive(StructuralSchema)]
        struct $name {
            #[structural(min_length = $min)]
            long: String,
            #[structural(max_length = $max)]
            short: Option<String>,
            #[structural(min_items = $min, max_items = $max)]
            some: Vec<bool>,
            #[structural(minimum = $min)]
            large: u8,
            #[structural(minimum = $min, maximum = $max)]
            between: Option<i64>,
        }
    };
}

const MIN_LIMIT: u8 = 2;
const MAX_LIMIT: u8 = 9;

define_struct_with_limits!(LiteralLimits, 2, 9);
define_struct_with_limits!(ConstantLimits, MIN_LIMIT, MAX_LIMIT);

#[test]
fn derive_emits_equal_schemas_for_literal_and_constant_limits() {
    let schema = derive_checked_schema::<LiteralLimits>();
    assert_eq!(schema, derive_checked_schema::<ConstantLimits>());
    assert_eq!(
        (schema.properties["some"].min_items, schema.properties["between"].maximum),
        (Some(2), Some(9.0))
    );
}

mod shadowed_scalar_name {
    use structural_schema::StructuralSchema;

    #[derive(StructuralSchema)]
    pub struct String {
        #[structural(unroll = 1)]
        pub next: Option<Box<LinkedNode>>,
    }

    #[derive(StructuralSchema)]
    pub struct LinkedNode {
        pub target: String,
    }
}

mod unique_type_name {
    use structural_schema::StructuralSchema;

    #[derive(StructuralSchema)]
    pub struct Node {
        #[structural(unroll = 1)]
        pub next: Option<Box<LinkedNode>>,
    }

    #[derive(StructuralSchema)]
    pub struct LinkedNode {
        pub target: Node,
    }
}

#[test]
fn derive_unrolls_recursive_struct_named_string() {
    assert_eq!(
        derive_checked_schema::<shadowed_scalar_name::LinkedNode>(),
        derive_checked_schema::<unique_type_name::LinkedNode>()
    );
}
