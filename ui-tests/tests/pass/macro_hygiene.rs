//! The derive compiles with shadowed prelude names, strict lints and macro-generated types.
#![forbid(unsafe_code)]
#![deny(warnings)]
#![allow(dead_code, non_camel_case_types)]

mod facade {
    pub use structural_schema as renamed;
}

mod shadowed {
    pub struct Option;
    pub struct Result;
    pub struct Some;
    pub struct None;
    pub struct Default;
    pub struct Vec;
    pub struct Box;

    #[derive(crate::facade::renamed::StructuralSchema, serde::Serialize)]
    #[structural(crate = crate::facade::renamed)]
    pub struct String {
        #[serde(default)]
        #[structural(minimum = Self::LEAST, validation(rule = "self != 7", message = "unlucky"))]
        pub r#type: u8,
    }

    impl String {
        const LEAST: u8 = 2;
    }

    #[cfg_attr(all(), derive(structural_schema::StructuralSchema), structural(max_properties = 1))]
    pub enum Spec<'a, T = String, const N: usize = 2> {
        Borrowed(&'a str),
        Fixed(#[cfg_attr(all(), structural(items(title = "Member")))] [T; N]),
    }
}

macro_rules! limited {
    ($(#[$docs:meta])* $name:ident, $field:ident: $type:ty, $most:expr, $note:literal) => {
        $(#[$docs])*
        #[derive(structural_schema::StructuralSchema)]
        struct $name {
            #[doc = concat!("At most ", stringify!($most), ". See [`Other`].")]
            #[doc = $note]
            #[serde(default)]
            #[structural(max_length = $most)]
            $field: $type,
        }
    };
}

limited!(
    /// Made by a macro.
    Label, text: Option<String>, 60 + 3, "Really."
);

fn main() {
    let spec = structural_schema::schema_for::<shadowed::Spec>();
    let member = spec.properties["Fixed"].items.as_ref().unwrap();
    assert_eq!(
        (member.title.as_deref(), member.properties["type"].minimum),
        (Some("Member"), Some(2.0)),
    );

    let label = structural_schema::schema_for::<Label>();
    assert_eq!(label.description.as_deref(), Some("Made by a macro."));
    assert_eq!(label.properties["text"].max_length, Some(63));
    assert_eq!(
        label.properties["text"].description.as_deref(),
        Some("At most 60 + 3. See `Other`.\nReally."),
    );
}
