//! `immutable` and `list_map_keys` on large enums stay within rustc's const evaluation step limit.
#![allow(dead_code, non_snake_case)]

use structural_schema::__private::{
    check_markers, check_named_type, raise_remaining, summarize_type,
};
use structural_schema::{StructuralSchema, schema_for};

/// Declares a struct `$parent` whose field has `$marker`, and an enum with the `$variant`s. The
/// derive allows `long_running_const_eval`, so the constant repeats its checks with the lint on.
macro_rules! declare_types {
    ($parent:ident($marker:meta, $field:ty), $name:ident($tagging:meta): $($variant:ident)*) => {
        #[derive(StructuralSchema)]
        #[$tagging]
        enum $name {
            $($variant { name: String, $variant: Option<u32> }),*
        }

        #[derive(StructuralSchema)]
        struct $parent {
            #[structural($marker)]
            field: $field,
        }

        #[deny(long_running_const_eval)]
        const _: () = {
            summarize_type($parent::SHAPE);
            raise_remaining(check_named_type($name::SHAPE, b"\xff\xff\xff\xffenum\0"));
            raise_remaining(check_markers($parent::SHAPE, b"\xff\xff\0\0field\0"));
        };
    };
}

declare_types!(ImmutableInternal(immutable, Internal), Internal(serde(tag = "type")):
    V0 V1 V2 V3 V4 V5 V6 V7 V8 V9 V10 V11 V12 V13 V14 V15 V16 V17 V18 V19 V20 V21 V22 V23 V24
    V25 V26 V27 V28 V29 V30 V31 V32 V33 V34 V35 V36 V37 V38 V39 V40 V41 V42 V43 V44 V45 V46 V47
    V48 V49 V50 V51 V52 V53 V54 V55 V56 V57 V58 V59
);

declare_types!(ImmutableAdjacent(immutable, Adjacent), Adjacent(serde(tag = "a", content = "b")):
    V0 V1 V2 V3 V4 V5 V6 V7 V8 V9 V10 V11 V12 V13 V14 V15 V16 V17 V18 V19 V20 V21 V22 V23 V24
    V25 V26 V27 V28 V29 V30 V31 V32 V33 V34 V35 V36 V37 V38 V39 V40 V41 V42 V43 V44 V45 V46 V47
    V48 V49 V50 V51 V52 V53 V54 V55 V56 V57 V58 V59
);

declare_types!(KeyedList(list_map_keys = ["name", "type"], Vec<Item>), Item(serde(tag = "type")):
    V0 V1 V2 V3 V4 V5 V6 V7 V8 V9 V10 V11 V12 V13 V14 V15 V16 V17 V18 V19 V20 V21 V22 V23 V24
    V25 V26 V27 V28 V29 V30 V31 V32 V33 V34 V35 V36 V37 V38 V39 V40 V41 V42 V43 V44 V45 V46 V47
    V48 V49 V50 V51 V52 V53 V54 V55 V56 V57 V58 V59 V60 V61 V62 V63 V64 V65 V66 V67 V68 V69 V70
    V71 V72 V73 V74 V75 V76 V77 V78 V79 V80 V81 V82 V83 V84 V85 V86 V87 V88 V89 V90 V91 V92 V93
    V94 V95 V96 V97 V98 V99 V100 V101 V102 V103 V104 V105 V106 V107 V108 V109 V110 V111 V112
    V113 V114 V115 V116 V117 V118 V119 V120 V121 V122 V123 V124 V125 V126 V127 V128 V129 V130
    V131 V132 V133 V134 V135 V136 V137 V138 V139 V140 V141 V142 V143 V144 V145 V146 V147 V148
    V149 V150 V151 V152 V153 V154 V155 V156 V157 V158 V159 V160 V161 V162 V163 V164 V165 V166
    V167 V168 V169 V170 V171 V172 V173 V174 V175 V176 V177 V178 V179 V180 V181 V182 V183 V184
    V185 V186 V187 V188 V189 V190 V191 V192 V193 V194 V195 V196 V197 V198 V199
);

fn main() {
    for schema in [schema_for::<ImmutableInternal>(), schema_for::<ImmutableAdjacent>()] {
        assert!(serde_json::to_string(&schema).unwrap().contains("oldSelf"));
    }
    let list = serde_json::to_value(schema_for::<KeyedList>()).unwrap();
    let keys = &list["properties"]["field"]["x-kubernetes-list-map-keys"];
    assert_eq!(*keys, serde_json::json!(["name", "type"]));
}
