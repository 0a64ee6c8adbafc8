//! Generates random types whose serialized JSON may differ from the JSON they deserialize.

use super::TypeGenerator;
use structural_schema_tests::conformance::{IMMUTABLE_PREFIX, Mutability};

const SCALAR_TYPES: [&str; 8] = [
    "String",
    "u8",
    "LosslessString",
    "String",
    "LowercasedString",
    "IpAddr",
    "AliasedEnum",
    "LosslessString",
];

impl TypeGenerator {
    /// Defines a struct with one constraint, and up to two wrapper types that contain it.
    pub(super) fn define_write_back_types(&mut self) {
        (self.case.has_limits, self.case.mutability) = (true, Mutability::PartlyImmutable);
        let scalar = self.choose_item(&SCALAR_TYPES);
        match self.choose_item(&[0, 0, 0, 1, 2, 3, 4]) {
            0 => {
                let skip = self.choose_item(&[
                    "",
                    "",
                    "",
                    "#[serde(skip_serializing)]",
                    "#[serde(skip_deserializing)]",
                    "#[serde(alias = \"old_b\")]",
                ]);
                self.define_struct(
                    "",
                    &format!("a: {scalar}, {skip} b: Option<u8>"),
                    "a: rng.generate_sample(), b: rng.generate_sample()",
                );
                let field_type = self.choose_item(&[scalar, "T0", "Option<T0>"]);
                let field =
                    format!("#[structural(immutable)] {IMMUTABLE_PREFIX}: {field_type}, c: u8");
                self.define_struct(
                    "",
                    &field,
                    &format!("{IMMUTABLE_PREFIX}: rng.generate_sample(), c: rng.generate_sample()"),
                );
            }
            1 => {
                self.define_struct("", &format!("id: {scalar}"), "id: rng.generate_sample()");
                let items = "generate_distinct_pair::<_, Vec<_>>(rng).into_iter().map(|id| T0 { id \
                     }).collect()";
                self.define_struct(
                    "",
                    "#[structural(list_map_keys = [\"id\"])] a: Vec<T0>",
                    &format!("a: {items}"),
                );
            }
            2 => {
                let (marker, collection) = self
                    .choose_item(&[("min_items = 2", "BTreeSet"), ("list_type = \"set\"", "Vec")]);
                self.define_struct(
                    "",
                    &format!("#[structural({marker})] a: {collection}<{scalar}>"),
                    "a: generate_distinct_pair(rng)",
                );
            }
            3 => {
                let entries = "generate_distinct_pair::<_, Vec<_>>(rng).into_iter()\
                    .map(|key| (key, true)).collect()";
                let field = format!(
                    "#[structural(min_properties = 2, max_properties = 4)] a: BTreeMap<{scalar}, \
                     bool>"
                );
                self.define_struct("", &field, &format!("a: {entries}"));
            }
            _ => {
                let marker = self.choose_item(&[
                    "exactly_one_of = [\"a\", \"b\"]",
                    "at_least_one_of = [\"a\", \"b\"]",
                    "min_properties = 1",
                ]);
                let omitted = self.choose_item(&[
                    "#[serde(default, skip_serializing_if = \"Vec::is_empty\")] a: Vec<u8>",
                    "#[serde(skip_serializing)] a: Option<u8>",
                ]);
                let fields = format!(
                    "{omitted}, #[serde(skip_serializing_if = \"Option::is_none\")] b: \
                     Option<{scalar}>"
                );
                self.define_struct(
                    &format!("#[structural({marker})]"),
                    &fields,
                    "a: Default::default(), b: Some(rng.generate_sample())",
                );
            }
        }
        for _ in 0..self.choose_item(&[0, 1, 2]) {
            let (name, inner) =
                (format!("T{}", self.case.type_count), format!("T{}", self.case.type_count - 1));
            let has_alias = self.next_bool(0.3);
            match self.choose_item(&[0, 1, 2]) {
                0 => {
                    let alias = if has_alias { "#[serde(alias = \"old_d\")]" } else { "" };
                    self.define_struct(
                        "",
                        &format!("{alias} d: {inner}"),
                        "d: rng.generate_sample()",
                    );
                }
                1 => {
                    let alias = if has_alias { "#[serde(alias = \"oldV\")]" } else { "" };
                    self.define_type(
                        &format!("enum {name}"),
                        "",
                        format!("{{ {alias} V({inner}) }}"),
                        "Self::V(rng.generate_sample())",
                    );
                }
                _ => self.define_conversion(&name),
            }
        }
    }

    fn define_struct(&mut self, attributes: &str, fields: &str, sampler_source: &str) {
        let header = format!("struct T{}", self.case.type_count);
        self.define_type(
            &header,
            attributes,
            format!("{{ {fields} }}"),
            &format!("Self {{ {sampler_source} }}"),
        );
    }
}
