//! The serialized names of each keyword enum. These functions are `const`, so that the compile-time
//! checks can call them.

use crate::Type;
#[cfg(feature = "schema")]
use crate::{Junctor, ListType, MapType, Reason};

macro_rules! impl_keyword_names {
    ($enum:ident { $($variant:ident = $name:literal),+ $(,)? }) => {
        impl $enum {
            /// Every name that [`from_name`](Self::from_name) accepts.
            pub const NAMES: &[&str] = &[$($name),+];

            /// Returns the serialized name.
            #[must_use]
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name),+
                }
            }

            /// Returns the value whose serialized name is `name`.
            #[must_use]
            pub const fn from_name(name: &str) -> Option<Self> {
                match find_index(name, Self::NAMES) {
                    Some(index) => Some([$(Self::$variant),+][index]),
                    None => None,
                }
            }
        }
    };
}

impl_keyword_names!(Type {
    Object = "object",
    Array = "array",
    String = "string",
    Integer = "integer",
    Number = "number",
    Boolean = "boolean",
});
#[cfg(feature = "schema")]
impl_keyword_names!(ListType { Atomic = "atomic", Set = "set", Map = "map" });
#[cfg(feature = "schema")]
impl_keyword_names!(MapType { Granular = "granular", Atomic = "atomic" });
#[cfg(feature = "schema")]
impl_keyword_names!(Junctor { AllOf = "allOf", AnyOf = "anyOf", OneOf = "oneOf" });
#[cfg(feature = "schema")]
impl_keyword_names!(Reason {
    Invalid = "FieldValueInvalid",
    Forbidden = "FieldValueForbidden",
    Required = "FieldValueRequired",
    Duplicate = "FieldValueDuplicate",
});

/// Returns the index of `name` in `names`. The byte comparison is inlined, because function calls
/// are slow in const evaluation.
pub(crate) const fn find_index(name: &str, mut names: &[&str]) -> Option<usize> {
    let (expected, mut index) = (name.as_bytes(), 0);
    while let [candidate, others @ ..] = names {
        let (mut left, mut right) = (expected, candidate.as_bytes());
        while let ([first, left_rest @ ..], [second, right_rest @ ..]) = (left, right)
            && *first == *second
        {
            (left, right) = (left_rest, right_rest);
        }
        if let ([], []) = (left, right) {
            return Some(index);
        }
        (names, index) = (others, index + 1);
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn name_matches_serialized_value() {
        macro_rules! assert_names {
            ($($enum:ident),+) => {$(
                for name in $enum::NAMES {
                    let value = $enum::from_name(name).unwrap();
                    assert_eq!((value.name(), json!(value)), (*name, json!(name)));
                    assert_eq!($enum::from_name(&name[1..]), None);
                    assert_eq!($enum::from_name(&format!("{name}s")), None);
                }
            )+};
        }
        assert_names!(Type, ListType, MapType, Reason);
    }
}
