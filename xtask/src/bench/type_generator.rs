//! Generates a tree of types with the mix of features that a typical operator API has.

use std::fmt::Write;

/// Returns the source of `type_count` types, with placeholders for
/// `DeriveVariant::instantiate_source`.
pub fn generate_types(type_count: usize) -> String {
    let mut source =
        String::from("pub type Root = Type0;\nfn get_default_replicas() -> u32 { 3 }\n");
    for index in 0..type_count {
        let children: Vec<usize> =
            (3 * index + 1..=3 * index + 3).filter(|child| *child < type_count).collect();
        _ = writeln!(
            source,
            "/// Settings of part {index} of the workload.\n#[derive(Serialize, Deserialize, \
             Schema, Clone, Debug)]"
        );
        source += &if is_enum(index) {
            generate_enum(index, &children)
        } else {
            generate_struct(index, &children)
        };
    }
    source
}

fn is_enum(index: usize) -> bool {
    index % 5 == 4
}

fn generate_struct(index: usize, children: &[usize]) -> String {
    let mut fields = format!(
        r#"/// The name that other parts refer to it by.
#[limit(max_length = 63)] pub name_{index}: String,
/// How many copies run.
#[serde(default = "get_default_replicas")] pub replicas_{index}: u32,
#[serde(default)] pub paused_{index}: bool,
/// Where it may be scheduled.
#[serde(default, skip_serializing_if = "Option::is_none")] pub zones_{index}: Option<Vec<String>>,
pub labels_{index}: Option<std::collections::BTreeMap<String, String>>,
"#
    );
    for (position, child) in children.iter().enumerate() {
        _ = match position {
            0 if child % 7 == 0 && !is_enum(*child) => {
                writeln!(fields, "#[serde(flatten)] pub part_{child}: Type{child},")
            }
            0 => writeln!(fields, "pub part_{child}: Box<Type{child}>,"),
            1 => writeln!(
                fields,
                "/// An optional part.\npub part_{child}: Option<Box<Type{child}>>,"
            ),
            _ => writeln!(fields, "pub parts_{child}: Vec<Type{child}>,"),
        };
    }
    format!("#[serde(rename_all = \"camelCase\")]\npub struct Type{index} {{\n{fields}}}\n")
}

/// Generates an externally tagged enum with no unit variant, because kube panics on other enums
/// with data.
fn generate_enum(index: usize, children: &[usize]) -> String {
    let variants: String =
        children.iter().map(|child| format!("Part{child}(Box<Type{child}>),\n")).collect();
    format!(
        "#[serde(rename_all = \"camelCase\")]\npub enum Type{index} {{\n/// Literal \
         text.\nInline(String),\n/// One key of a Secret.\nSecret {{ name: String, key: \
         Option<String> }},\n{variants}}}\n"
    )
}

#[test]
fn generate_types_declares_every_struct_field() {
    let source = generate_types(1);
    let fields = source.lines().filter(|line| !line.starts_with("///") && line.contains("_0: "));
    assert_eq!(fields.count(), 5, "{source}");
}
