//! Generates random Rust types. Keys are drawn from a small set, so that variants often share them.

mod write_back;

use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use std::fmt::{Display, Write};
use structural_schema_tests::conformance::Mutability;

pub struct GeneratedCase {
    pub seed: u64,
    pub mode: GenerationMode,
    /// The source of `T0`, `T1` and so on, each of which may contain the earlier types, and of
    /// `Root`.
    pub type_source: String,
    pub sampler_source: String,
    pub type_count: usize,
    pub has_limits: bool,
    pub has_unroll: bool,
    pub mutability: Mutability,
}

#[derive(Clone, Copy, PartialEq)]
pub enum GenerationMode {
    /// Any serde attribute, and no `#[structural]` marker.
    Unmarked,
    Marked,
    /// Only types that the manual documents as supported, so any compile error fails the test.
    Documented,
    /// `Documented` types with size limits on their collections, inside one `immutable` field.
    Immutable,
    /// Aliases, skipped fields, conversions and types with several representations, combined with
    /// `immutable`, list keys and size limits.
    WriteBack,
}

impl GeneratedCase {
    pub fn annotate_error(&self, failure: impl Display) -> String {
        format!("seed {}: {failure:#}\n{}", self.seed, self.type_source)
    }
}

struct TypeGenerator {
    rng: StdRng,
    case: GeneratedCase,
    /// The names of the generated types that are likely to serialize as JSON objects.
    object_types: Vec<String>,
    /// The probability that an item has a `#[structural]` marker.
    marker_probability: f64,
    /// The number of structs and struct variants generated, which makes field names unique.
    field_list_count: usize,
}

/// The source of the fields of a struct or variant: their declaration, and a random initializer.
struct FieldListSource {
    declaration: String,
    sampler: String,
}

const SCALAR_TYPES: [&str; 12] = [
    "bool", "u8", "u8", "i32", "i64", "f64", "String", "String", "String", "char", "KeyEnum",
    "Duration",
];
const TRIVIAL_RULE: &str = "validation(rule = \"true\")";

pub fn generate_case(seed: u64) -> GeneratedCase {
    use GenerationMode::*;
    let mode =
        [Unmarked, Marked, Documented, Marked, Immutable, WriteBack, WriteBack][seed as usize % 7];
    let mutability = if mode == Immutable { Mutability::Immutable } else { Mutability::Mutable };
    let (type_source, sampler_source) = Default::default();
    let case = GeneratedCase {
        seed,
        mode,
        type_source,
        sampler_source,
        type_count: 0,
        has_limits: false,
        has_unroll: false,
        mutability,
    };
    let marker_probability = if matches!(mode, Marked | Documented) { 0.2 } else { 0.0 };
    let rng = StdRng::seed_from_u64(seed);
    let mut generator = TypeGenerator {
        rng,
        case,
        object_types: Vec::new(),
        marker_probability,
        field_list_count: 0,
    };
    if mode == WriteBack {
        generator.define_write_back_types();
    } else {
        (0..generator.rng.random_range(1..=4)).for_each(|_| generator.define_random_type());
    }
    let last = format!("T{}", generator.case.type_count - 1);
    let field_type = generator.wrap_in_containers(last, 0.3);
    let markers = generator.generate_markers(&field_type)
        + if mode == Immutable { "#[structural(immutable)]" } else { "" };
    generator.define_type(
        "struct TRoot",
        "",
        format!("{{ {markers} x: {field_type} }}"),
        "Self { x: rng.generate_sample() }",
    );
    generator.case.type_source += "pub type Root = TRoot;\n";
    generator.case
}

impl TypeGenerator {
    fn next_bool(&mut self, probability: f64) -> bool {
        self.rng.random_bool(probability)
    }

    fn choose_item<T: Clone>(&mut self, choices: &[T]) -> T {
        choices.choose(&mut self.rng).unwrap().clone()
    }

    fn emit_with_probability(&mut self, probability: f64, text: &str) -> String {
        if self.next_bool(probability) { text.to_owned() } else { String::new() }
    }

    /// Returns whether `mode` allows types that no structural schema can express.
    fn allows_inexpressible_types(&self) -> bool {
        matches!(self.case.mode, GenerationMode::Unmarked | GenerationMode::Marked)
    }

    fn emit_if_inexpressible_allowed(&mut self, probability: f64, text: &str) -> String {
        self.emit_with_probability(
            if self.allows_inexpressible_types() { probability } else { 0.0 },
            text,
        )
    }

    fn define_type(&mut self, header: &str, attributes: &str, body: String, sampler: &str) {
        let name = header.split(' ').nth(1).unwrap();
        _ = writeln!(
            self.case.type_source,
            "#[derive(Serialize, Deserialize, StructuralSchema, Clone, PartialEq)] \
             {attributes}\npub {header} {body}"
        );
        _ = writeln!(
            self.case.sampler_source,
            "impl RandomSample for {name} {{ fn generate_value(rng: &mut SeededRng) -> Self {{ \
             {sampler} }} }}"
        );
        self.case.type_count += 1;
    }

    fn define_random_type(&mut self) {
        let name = format!("T{}", self.case.type_count);
        let mut attributes = self
            .emit_if_inexpressible_allowed(0.15, "#[serde(deny_unknown_fields)]")
            + &self.emit_if_inexpressible_allowed(
                self.marker_probability / 2.0,
                &format!("#[structural({TRIVIAL_RULE})]"),
            );
        match self.rng.random_range(0..20) {
            0 => {
                let (inner, attributes) = (
                    self.generate_type(),
                    self.emit_with_probability(0.5, "#[serde(transparent)]"),
                );
                return self.define_type(
                    &format!("struct {name}"),
                    &attributes,
                    format!("({inner});"),
                    "Self(rng.generate_sample())",
                );
            }
            1 if self.case.type_count > 0 => return self.define_conversion(&name),
            2 if self.case.mode == GenerationMode::Marked => self.define_recursive_struct(&name),
            3 if self.case.mode == GenerationMode::Marked => self.define_one_of_struct(&name),
            1..9 => {
                attributes += &self.emit_if_inexpressible_allowed(0.05, "#[serde(tag = \"s\")]");
                attributes += &self.emit_with_probability(
                    self.marker_probability / 3.0,
                    "#[structural(preserve_unknown_fields)]",
                );
                let FieldListSource { declaration, sampler } = self.generate_fields();
                self.define_type(
                    &format!("struct {name}"),
                    &attributes,
                    declaration,
                    &format!("Self {sampler}"),
                );
            }
            _ => self.define_enum(&name, attributes),
        }
        self.object_types.push(name);
    }

    /// Defines `name` as a newtype that serde converts to, and possibly from, the previous type.
    fn define_conversion(&mut self, name: &str) {
        let wire_type = format!("T{}", self.case.type_count - 1);
        let attributes = self.emit_with_probability(
            f64::from(self.case.mode == GenerationMode::Immutable),
            "#[structural(lossless)]",
        ) + &match self.next_bool(0.6) {
            true => format!("#[serde(from = \"{wire_type}\", into = \"{wire_type}\")]"),
            false => format!("#[serde(into = \"{wire_type}\")]"),
        };
        self.define_type(
            &format!("struct {name}"),
            &attributes,
            format!("({wire_type});"),
            "Self(rng.generate_sample())",
        );
        _ = writeln!(
            self.case.sampler_source,
            "impl From<{wire_type}> for {name} {{ fn from(value: {wire_type}) -> Self {{ \
             Self(value) }} }}"
        );
        _ = writeln!(
            self.case.sampler_source,
            "impl From<{name}> for {wire_type} {{ fn from(value: {name}) -> Self {{ value.0 }} }}"
        );
    }

    fn define_recursive_struct(&mut self, name: &str) {
        self.case.has_unroll = true;
        let (value, unroll_depth) = (self.generate_type(), self.rng.random_range(1..3));
        let (next, sampler) = self.choose_item(&[
            ("Option<Box<Self>>", "(rng.next_index(2) == 0).then(|| rng.generate_sample())"),
            ("Vec<Self>", "(0..rng.next_index(2)).map(|_| rng.generate_sample()).collect()"),
        ]);
        let body = format!("{{ v: {value}, #[structural(unroll = {unroll_depth})] next: {next} }}");
        self.define_type(
            &format!("struct {name}"),
            "",
            body,
            &format!("Self {{ v: rng.generate_sample(), next: {sampler} }}"),
        );
    }

    /// Defines `name` as a struct with a one-of marker. Each sample sets exactly one of `l` and
    /// `r`.
    fn define_one_of_struct(&mut self, name: &str) {
        self.case.has_limits = true;
        let marker = self.choose_item(&["exactly_one_of", "at_most_one_of", "at_least_one_of"]);
        let attributes = format!("#[structural({marker} = [\"l\", \"r\"])]");
        let skip =
            self.emit_with_probability(0.5, "#[serde(skip_serializing_if = \"Option::is_none\")]");
        let body =
            format!("{{ {skip} l: Option<{}>, r: Option<u8> }}", self.choose_item(&SCALAR_TYPES));
        let sampler = "{ let l: Option<_> = rng.generate_sample(); Self { r: l.is_none().then(|| \
             rng.generate_sample()), l } }";
        self.define_type(&format!("struct {name}"), &attributes, body, sampler);
    }

    fn define_enum(&mut self, name: &str, mut attributes: String) {
        let tag = self.choose_item(&["t", "u"]);
        let (internal, adjacent) = (
            format!("tag = \"{tag}\""),
            format!("tag = \"{tag}\", content = \"{}\"", self.choose_item(&["c", "w"])),
        );
        let tagging = self.choose_item(&[
            "", "", &internal, &internal, &adjacent, &adjacent, "untagged", "untagged",
        ]);
        attributes += &format!("#[serde({tagging})]");
        let mut names = ["A", "Bb", "Cc", "Dd", "e"];
        names.shuffle(&mut self.rng);
        let count = self.rng.random_range(1..=4);
        let tagged_count = if self.allows_inexpressible_types() && self.next_bool(0.12) {
            self.rng.random_range(1..=count)
        } else {
            count
        };
        let (mut variants, mut arms) = (String::new(), String::new());
        for (index, variant) in names[..count].iter().enumerate() {
            let is_tagged = index < tagged_count && tagging != "untagged";
            let mut attributes = match is_tagged {
                true => {
                    self.emit_with_probability(0.1, &format!("#[serde(alias = \"old{variant}\")]"))
                }
                false => self
                    .emit_with_probability(f64::from(index >= tagged_count), "#[serde(untagged)]"),
            };
            // Only external tagging stores each variant's content under a separate key.
            let allows_any_content = self.allows_inexpressible_types() || tagging.is_empty();
            let body = match self.rng.random_range(0..20) {
                0..4 => {
                    attributes += &self.emit_with_probability(
                        if is_tagged && index + 1 == count { 0.4 } else { 0.0 },
                        "#[serde(other)]",
                    );
                    FieldListSource { declaration: String::new(), sampler: String::new() }
                }
                4..10 if allows_any_content => {
                    let inner = if tagging == internal {
                        self.generate_object_type()
                    } else {
                        self.generate_type()
                    };
                    FieldListSource {
                        declaration: format!("({}{inner})", self.generate_markers(&inner)),
                        sampler: "(rng.generate_sample())".into(),
                    }
                }
                10 if allows_any_content && tagging != internal => {
                    let inner = self.generate_type();
                    FieldListSource {
                        declaration: format!("({inner}, {inner})"),
                        sampler: "(rng.generate_sample(), rng.generate_sample())".into(),
                    }
                }
                _ => {
                    attributes += &self.emit_if_inexpressible_allowed(
                        self.marker_probability / 2.0,
                        &format!("#[structural({TRIVIAL_RULE})]"),
                    );
                    self.generate_fields()
                }
            };
            _ = write!(variants, "\n    {attributes} {variant}{},", body.declaration);
            _ = write!(arms, "{index} => Self::{variant}{}, ", body.sampler);
        }
        self.define_type(
            &format!("enum {name}"),
            &attributes,
            format!("{{{variants}\n}}"),
            &format!("match rng.next_index({count}) {{ {arms}_ => unreachable!() }}"),
        );
    }

    fn generate_fields(&mut self) -> FieldListSource {
        self.field_list_count += 1;
        let uses_shared_keys = self.allows_inexpressible_types() && self.next_bool(0.6);
        let mut names: Vec<String> = ["a", "b", "c", "d"]
            .iter()
            .map(|name| {
                if uses_shared_keys {
                    (*name).to_owned()
                } else {
                    format!("{name}{}", self.field_list_count)
                }
            })
            .collect();
        names.extend(
            (self.allows_inexpressible_types() && self.next_bool(0.04)).then(|| "metadata".into()),
        );
        names.shuffle(&mut self.rng);
        names.truncate(self.rng.random_range(0..=3));
        let mut fields: Vec<String> = names.iter().map(|name| self.generate_field(name)).collect();
        while self.allows_inexpressible_types()
            && self.next_bool(if self.object_types.is_empty() { 0.08 } else { 0.3 })
        {
            let name = format!("flat{}", names.len());
            let flattened_type = self.generate_object_type();
            fields.push(format!(
                "#[serde(flatten)] {name}: {}",
                if self.next_bool(0.3) {
                    format!("Option<{flattened_type}>")
                } else {
                    flattened_type
                }
            ));
            names.push(name);
        }
        let sampler =
            names.iter().map(|name| format!("{name}: rng.generate_sample(), ")).collect::<String>();
        FieldListSource {
            declaration: format!("{{ {} }}", fields.join(", ")),
            sampler: format!("{{ {sampler}}}"),
        }
    }

    fn generate_field(&mut self, name: &str) -> String {
        let ty = self.generate_type();
        let default = format!(
            "#[serde(default = \"generate_default::<_, {}>\")]",
            self.rng.random_range(0..3)
        );
        let mut attributes = self.emit_with_probability(0.2, &default)
            + &self.emit_with_probability(0.07, &format!("#[serde(alias = \"old_{name}\")]"));
        if ty.starts_with("Option") {
            attributes += &self
                .emit_with_probability(0.5, "#[serde(skip_serializing_if = \"Option::is_none\")]");
        } else if ty.starts_with("Vec") {
            attributes += &self
                .emit_with_probability(0.3, "#[serde(skip_serializing_if = \"Vec::is_empty\")]");
        }
        format!("{attributes}{} {name}: {ty}", self.generate_markers(&ty))
    }

    /// Generates markers for a field of type `ty`, which every sample satisfies.
    fn generate_markers(&mut self, ty: &str) -> String {
        let base_type = ty.trim_start_matches("Option<").split(['<', '>']).next().unwrap();
        if self.case.mode == GenerationMode::Immutable {
            let limit = match base_type {
                "Vec" | "BTreeSet" => "#[structural(max_items = 3)]",
                "BTreeMap" => "#[structural(max_properties = 3)]",
                _ => "",
            };
            self.case.has_limits |= !limit.is_empty();
            return limit.into();
        }
        if !self.next_bool(self.marker_probability) {
            return String::new();
        }
        let mut applicable_markers = match base_type {
            "String" => vec!["max_length = 4", "pattern = \"^[A-Za-z]*$\"", "min_length = 0"],
            "u8" => vec!["maximum = 200", "enum_values = [0, 65, 200]", "multiple_of = 5"],
            "f64" => vec!["minimum = -0.5", "maximum = 2e9"],
            "Vec" => vec!["max_items = 2"],
            "BTreeMap" => vec!["max_properties = 2"],
            _ => vec![],
        };
        if self.allows_inexpressible_types() {
            applicable_markers.extend(["immutable", TRIVIAL_RULE]);
            applicable_markers.extend((base_type == "Vec").then_some("list_type = \"atomic\""));
            applicable_markers.extend((base_type == "BTreeMap").then_some("map_type = \"atomic\""));
        }
        let count = self.rng.random_range(1..=3);
        let selected_markers: Vec<&str> =
            applicable_markers.sample(&mut self.rng, count).copied().collect();
        if selected_markers.contains(&"immutable") {
            self.case.mutability = Mutability::PartlyImmutable;
        }
        self.case.has_limits = true;
        selected_markers.iter().map(|marker| format!("#[structural({marker})]")).collect()
    }

    fn generate_object_type(&mut self) -> String {
        match self.rng.random_range(0..14) {
            0 | 1 => "BTreeMap<String, Value>".into(),
            2 => format!(
                "BTreeMap<{}, {}>",
                self.choose_item(&["String", "String", "KeyEnum"]),
                self.choose_item(&["String", "Option<String>", "i64"])
            ),
            3 => self.choose_item(&["Value", "()", "Duration", "KeyEnum"]).into(),
            _ if self.object_types.is_empty() => format!("Pair<{}>", self.generate_type()),
            _ => self.object_types.choose(&mut self.rng).unwrap().clone(),
        }
    }

    fn generate_type(&mut self) -> String {
        let base_type = match self.rng.random_range(0..100) {
            0..45 if self.case.type_count > 0 => format!(
                "T{}",
                self.case.type_count
                    - 1
                    - self
                        .rng
                        .random_range(0..self.case.type_count)
                        .min(self.rng.random_range(0..2))
            ),
            45..49 if self.case.mode != GenerationMode::Immutable => "Value".into(),
            49 if self.allows_inexpressible_types() => self.choose_item(&["()", "u128"]).into(),
            50..56 => format!(
                "BTreeSet<{}>",
                self.choose_item(&["String", "u8", "KeyEnum", "Option<u8>"])
            ),
            56..59 if self.allows_inexpressible_types() => {
                self.case.has_limits = true;
                "KeyedList".into()
            }
            _ => self.choose_item(&SCALAR_TYPES).into(),
        };
        self.wrap_in_containers(base_type, 0.4)
    }

    fn wrap_in_containers(&mut self, mut ty: String, probability: f64) -> String {
        while self.next_bool(probability) {
            ty = match self.rng.random_range(0..40) {
                0..16 => format!("Option<{ty}>"),
                16..27 => format!("Vec<{ty}>"),
                27..31 => format!("BTreeMap<String, {ty}>"),
                31 if self.allows_inexpressible_types() => format!("BTreeMap<u8, {ty}>"),
                32 => format!("BTreeMap<KeyEnum, {ty}>"),
                33 => format!("[{ty}; 2]"),
                34 => format!("({ty}, {ty})"),
                35 => format!("Box<{ty}>"),
                36 | 37 => format!("Pair<{ty}>"),
                _ if self.allows_inexpressible_types() => format!("OneOrMany<{ty}>"),
                _ => ty,
            };
        }
        ty
    }
}
