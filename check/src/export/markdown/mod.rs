//! Generates the API reference: a section for each object and union, with tables of its fields and
//! variants.

mod merged_schema;
mod phrases;
mod text;
mod unions;

use super::json_types::JsonTypes;
use crate::server::crd::{CrdDefinition, CrdSpec, CrdVersion};
use crate::server::value::branch::join_series;
use merged_schema::MergedSchema;
use phrases::Phrase;
use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use structural_schema_types::{ListType, Schema, Type, ValidationRule};
use text::{MarkdownBlocks, format_code, format_paragraph, format_prose};
use unions::UnionTable;

/// The maximum length in bytes of a path in a heading. A longer path is truncated at the start.
const MAX_PATH_BYTES: usize = 300;

/// The maximum length in bytes of a pattern inside a table. A longer pattern, such as that of a
/// date, is moved to the end of the reference.
const MAX_INLINE_PATTERN_BYTES: usize = 120;

/// The minimum number of headings for which a reference has a table of contents.
const MIN_HEADINGS_FOR_CONTENTS: usize = 10;

/// The maximum nesting depth of a section in the table of contents. `spec.ports` has depth 2.
const MAX_CONTENTS_DEPTH: usize = 2;

pub(super) fn write_reference(definition: &CrdDefinition) -> String {
    let spec = &definition.spec;
    let (mut writer, mut body) = (ReferenceWriter::default(), MarkdownBlocks::default());
    let (mut contents, mut heading_count) = (Vec::new(), 0);
    // For each distinct root section, the link to the first version that has it.
    let mut version_links = HashMap::<String, String>::new();
    for (version, root) in super::iter_served_schemas(definition) {
        writer.anchor_prefix = format!("{}-{}-{}", spec.group, version.name, spec.names.kind);
        let anchor = writer.create_anchor("");
        let title = format!("{} {}", format_prose(&spec.names.kind), format_prose(&version.name));
        body.write_heading("##", &title, &anchor);
        body.write_block(&summarize_version(spec, version));
        let link = format!("[{title}](#{anchor})");
        contents.push(format!("- {link}"));

        let schema = MergedSchema::new(root, []);
        let mut root_section = MarkdownBlocks::default();
        root_section
            .write_block(&format_paragraph(root.description.as_deref().unwrap_or_default()));
        // For other sections, the notes are in the row that links to the section.
        root_section.write_block(&collect_notes(&schema).join("<br>"));
        let mut sections = Vec::new();
        let location = SectionLocation { path: String::new(), depth: 0 };
        let tables =
            writer.format_tables(&schema, unions::find_unions(&schema), &location, &mut sections);
        root_section.write_block(&tables);
        match version_links.entry(root_section.0) {
            Entry::Occupied(entry) => {
                body.write_block(&format!("The schema is that of {}.", entry.get()))
            }
            Entry::Vacant(entry) => {
                body.write_block(entry.key());
                entry.insert(link);
            }
        }
        heading_count += 1 + sections.len();
        for ReferenceSection { location: SectionLocation { path, depth }, anchor, markdown } in
            sections
        {
            body.write_heading("###", &format_code(&path), &anchor);
            body.write_block(&markdown);
            if depth <= MAX_CONTENTS_DEPTH {
                contents.push(format!(
                    "{}- [{}](#{anchor})",
                    "  ".repeat(depth),
                    format_code(&path)
                ));
            }
        }
    }
    writer.write_long_patterns(&mut body);

    let mut page = MarkdownBlocks::default();
    page.write_block(&format!("# {}", format_prose(&spec.names.kind)));
    page.write_block(&summarize_resource(spec));
    if heading_count >= MIN_HEADINGS_FOR_CONTENTS {
        page.write_block(&contents.join("\n"));
    }
    page.write_block(&body.0);
    page.0
}

fn summarize_resource(spec: &CrdSpec) -> String {
    let scope = if spec.scope == "Namespaced" { "namespaced" } else { "cluster-wide" };
    let names = [&spec.names.plural].into_iter().chain(&spec.names.short_names).map(String::as_str);
    format!(
        "A {scope} resource in the group {}. kubectl calls it {}.",
        format_code(&spec.group),
        phrases::format_names(names, "or")
    )
}

fn summarize_version(spec: &CrdSpec, version: &CrdVersion) -> String {
    let api_version = format_code(&format!("apiVersion: {}/{}", spec.group, version.name));
    let mut summary = format!(
        "Objects have {api_version} and {}.",
        format_code(&format!("kind: {}", spec.names.kind))
    );
    if version.storage && spec.versions.len() > 1 {
        summary += " They are stored in this version.";
    }
    if version.deprecated {
        summary += " **This version is deprecated.**";
        summary.extend(
            version.deprecation_warning.iter().map(|warning| format!(" {}", format_prose(warning))),
        );
    }
    summary
}

struct SectionLocation {
    /// The field path of the section, which is empty for the root.
    path: String,
    /// The number of enclosing sections, including the root's.
    depth: usize,
}

struct ReferenceSection {
    location: SectionLocation,
    anchor: String,
    /// The content below the heading.
    markdown: String,
}

/// The type and the notes of a field in a table row.
struct FieldEntry {
    type_: String,
    /// Whether `type_` lists several types at any level, and so needs parentheses inside another
    /// type.
    has_alternatives: bool,
    has_link: bool,
    is_described_in_section: bool,
    notes: Vec<String>,
}

#[derive(Default)]
struct ReferenceWriter {
    anchor_prefix: String,
    /// The number of uses of each anchor name.
    anchor_counts: HashMap<String, usize>,
    /// The anchor and the description of each written section, by the Markdown of its tables. The
    /// tables link to nested sections, so equal tables mean equal types.
    sections_by_tables: HashMap<String, (String, Option<String>)>,
    /// The patterns listed at the end, each with its number and its anchor.
    patterns: HashMap<String, (usize, String)>,
}

impl ReferenceWriter {
    /// Formats the tables of the variants and fields of `schema`, and appends the sections that
    /// they link to, and that are not yet written, to `nested`.
    fn format_tables(
        &mut self,
        schema: &MergedSchema,
        unions: Vec<UnionTable>,
        SectionLocation { path, depth }: &SectionLocation,
        nested: &mut Vec<ReferenceSection>,
    ) -> String {
        let mut tables = MarkdownBlocks::default();
        for UnionTable { introduction, variants } in unions {
            tables.write_block(&introduction);
            let describe_requirements = |requirements: &[Phrase]| {
                build_sentence(requirements).unwrap_or_else(|| "Nothing more.".into())
            };
            let rows = variants
                .into_iter()
                .map(|variant| [variant.name, describe_requirements(&variant.requirements)]);
            tables.write_table(["Variant", "What it needs"], rows.collect());
        }
        let required: HashSet<_> =
            schema.parts.iter().flat_map(|part| &part.required).map(String::as_str).collect();
        let mut rows = Vec::new();
        for (name, field) in schema.collect_fields() {
            let node = field.node;
            let description =
                node.description.as_deref().or(node.title.as_deref()).map(format_prose);
            let path = join_path(path, if *depth == 0 { "" } else { "." }, name);
            let location = SectionLocation { path, depth: depth + 1 };
            let FieldEntry { type_, notes, .. } = self.describe_value(field, location, nested);
            // The version summary already states `apiVersion` and `kind`.
            if *depth == 0 && matches!(name, "apiVersion" | "kind") && notes.is_empty() {
                continue;
            }
            rows.push([
                format_code(name),
                type_,
                if required.contains(name) && node.default.is_none() { "yes" } else { "" }.into(),
                node.default.as_ref().map_or_default(text::format_value),
                description.into_iter().chain(notes).collect::<Vec<_>>().join("<br>"),
            ]);
        }
        tables.write_table(["Field", "Type", "Required", "Default", "Description"], rows);
        tables.0
    }

    /// Returns the anchor of the section for `schema`, and whether that section has the description
    /// of `schema`. It appends the section to `nested`, unless an equal one is already written.
    fn find_or_add_section(
        &mut self,
        schema: &MergedSchema,
        unions: Vec<UnionTable>,
        location: SectionLocation,
        nested: &mut Vec<ReferenceSection>,
    ) -> (String, bool) {
        let (section_index, description) = (nested.len(), &schema.node.description);
        let tables = self.format_tables(schema, unions, &location, nested);
        if let Some((anchor, written_description)) = self.sections_by_tables.get(&tables) {
            return (anchor.clone(), written_description == description);
        }
        let (anchor, mut markdown) =
            (self.create_anchor(&location.path), MarkdownBlocks::default());
        markdown.write_block(&format_paragraph(description.as_deref().unwrap_or_default()));
        markdown.write_block(&tables);
        self.sections_by_tables.insert(tables, (anchor.clone(), description.clone()));
        let section = ReferenceSection { location, anchor: anchor.clone(), markdown: markdown.0 };
        nested.insert(section_index, section);
        (anchor, true)
    }

    /// Describes `schema` with its items or map values, and appends the sections that they need to
    /// `nested`.
    fn describe_value<'a>(
        &mut self,
        schema: MergedSchema<'a>,
        location: SectionLocation,
        nested: &mut Vec<ReferenceSection>,
    ) -> FieldEntry {
        let (node, mut notes, unions) =
            (schema.node, collect_notes(&schema), unions::find_unions(&schema));
        if let Some((pattern, limits)) = node.pattern.as_ref().zip(notes.first_mut()) {
            self.link_long_pattern(pattern, limits);
        }
        let section = (!node.properties.is_empty() || !unions.is_empty()).then(|| {
            let location = SectionLocation { path: location.path.clone(), ..location };
            self.find_or_add_section(&schema, unions, location, nested)
        });
        let mut has_inner_link = false;
        let mut container = |inner: Option<MergedSchema<'a>>, noun, label| {
            let description = inner.as_ref()?.node.description.as_deref();
            let location =
                SectionLocation { path: join_path(&location.path, "", "[*]"), ..location };
            let entry = self.describe_value(inner?, location, nested);
            has_inner_link |= entry.has_link;
            let description =
                description.filter(|_| !entry.is_described_in_section).map(format_prose);
            notes.extend(
                description
                    .into_iter()
                    .chain(entry.notes)
                    .map(|note| format!("Each {label}: {note}")),
            );
            let type_ = if entry.has_alternatives {
                format!("{noun} of ({})", entry.type_)
            } else {
                format!("{noun} of {}", entry.type_)
            };
            Some((type_, entry.has_alternatives))
        };
        let (mut list, mut map) = (
            container(schema.get_items(), "list", "item"),
            container(schema.get_values(), "map", "value"),
        );
        let describe_type = |type_| match (type_, &node.format) {
            (Type::Array, _) => list.take().unwrap_or_else(|| ("list".into(), false)),
            (Type::Object, _) => map.take().unwrap_or_else(|| ("object".into(), false)),
            (_, Some(format)) => (format!("{} ({})", type_.name(), format_prose(format)), false),
            _ => (type_.name().into(), false),
        };
        let accepts_null =
            node.nullable && node.enum_.is_empty() || schema.types == JsonTypes::NONE;
        let (names, nested_alternatives): (Vec<String>, Vec<_>) = match schema.types {
            JsonTypes::ALL => (vec!["any".into()], Vec::new()),
            types => types
                .to_keywords()
                .map(describe_type)
                .chain(accepts_null.then(|| ("null".into(), false)))
                .unzip(),
        };
        let has_alternatives = names.len() > 1 || nested_alternatives.contains(&true);
        let mut type_ = join_series(names, "or");
        if let Some((anchor, _)) = &section {
            // Markdown links cannot be nested.
            type_ = match has_inner_link {
                false => format!("[{type_}](#{anchor})"),
                true => format!("{type_} ([more](#{anchor}))"),
            };
        }
        FieldEntry {
            type_,
            has_alternatives,
            has_link: has_inner_link || section.is_some(),
            is_described_in_section: section.is_some_and(|(_, is_described)| is_described),
            notes,
        }
    }

    /// Replaces a long `pattern` in `sentence` with a link to the end of the reference.
    fn link_long_pattern(&mut self, pattern: &str, sentence: &mut String) {
        let code_span = format_code(pattern);
        if pattern.len() <= MAX_INLINE_PATTERN_BYTES || !sentence.contains(&code_span) {
            return;
        }
        let (number, anchor) = self.patterns.get(pattern).cloned().unwrap_or_else(|| {
            let number = self.patterns.len() + 1;
            (number, self.create_anchor(&format!("pattern {number}")))
        });
        *sentence = sentence.replace(&code_span, &format!("[pattern {number}](#{anchor})"));
        self.patterns.insert(pattern.into(), (number, anchor));
    }

    fn write_long_patterns(&mut self, body: &mut MarkdownBlocks) {
        let mut patterns = Vec::from_iter(std::mem::take(&mut self.patterns));
        patterns.sort_by_key(|(_, (number, _))| *number);
        if !patterns.is_empty() {
            body.write_block("## Patterns");
        }
        let row = |(pattern, (number, anchor)): (String, _)| {
            [format!("<a id=\"{anchor}\"></a>{number}"), format_code(&pattern)]
        };
        body.write_table(["Number", "Pattern"], patterns.into_iter().map(row).collect());
    }

    fn create_anchor(&mut self, path: &str) -> String {
        let name = format!("{}-{path}", self.anchor_prefix).to_ascii_lowercase();
        let name = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let name = name.collect::<Vec<_>>().join("-");
        let count =
            self.anchor_counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count == 1 { name } else { format!("{name}--{count}") }
    }
}

fn join_path(path: &str, separator: &str, step: &str) -> String {
    let path = [path, separator, step].concat();
    match path.len().checked_sub(MAX_PATH_BYTES) {
        Some(excess @ 1..) => format!("…{}", &path[path.ceil_char_boundary(excess)..]),
        _ => path,
    }
}

/// Returns one line for the limits of `schema` and one for each rule, excluding those of its
/// unions, fields and items.
fn collect_notes(schema: &MergedSchema) -> Vec<String> {
    let node = schema.node;
    let mut phrases: Vec<_> =
        schema.parts.iter().flat_map(|part| phrases::describe_limits(part, schema.types)).collect();
    phrases.extend(
        schema
            .parts
            .iter()
            .flat_map(|part| &part.not)
            .flat_map(|not| schema.to_subject().describe_negation(not)),
    );
    let undeclared = schema
        .parts
        .iter()
        .flat_map(|part| &part.required)
        .filter(|name| !node.properties.contains_key(*name));
    let undeclared = undeclared.map(|name| format!("has {}", format_code(name)));
    phrases.extend(
        undeclared
            .chain(describe_kubernetes_keywords(node, schema.types))
            .map(Phrase::from_predicate),
    );
    let example =
        node.example.as_ref().map(|example| format!("Example: {}", text::format_value(example)));
    build_sentence(&phrases)
        .into_iter()
        .chain(node.validations.iter().map(describe_rule))
        .chain(example)
        .collect()
}

fn describe_kubernetes_keywords(node: &Schema, types: JsonTypes) -> impl Iterator<Item = String> {
    let keys = node.list_map_keys.iter().map(String::as_str);
    let uniqueness = match node.list_type {
        Some(ListType::Set) => Some("has no item twice".into()),
        Some(ListType::Map) => {
            Some(format!("has one item for each {}", phrases::format_names(keys, "and")))
        }
        Some(ListType::Atomic) | None => None,
    };
    let preserves_unknown = node.preserve_unknown_fields && types == JsonTypes::OBJECT;
    uniqueness
        .into_iter()
        .chain(
            node.embedded_resource
                .then(|| "is a Kubernetes object, with `apiVersion` and `kind`".into()),
        )
        .chain(preserves_unknown.then(|| "keeps fields that are not listed".into()))
}

fn describe_rule(rule: &ValidationRule) -> String {
    let one_line = || rule.rule.split_whitespace().collect::<Vec<_>>().join(" ");
    let field = rule
        .field_path
        .as_deref()
        .map(|path| format!(" for {}", format_code(path.trim_prefix('.'))));
    format!(
        "Rule{}: {}",
        field.unwrap_or_default(),
        rule.message.as_deref().map_or_else(|| format_code(&one_line()), format_prose)
    )
}

fn build_sentence(phrases: &[Phrase]) -> Option<String> {
    let mut sentence = phrases::join_phrases(phrases, "; ") + ".";
    sentence.get_mut(..1)?.make_ascii_uppercase();
    (!phrases.is_empty()).then_some(sentence)
}
