//! The documentation keywords of a schema: descriptions, titles and examples.

use super::json_shape::CowStr;
use super::rustdoc;
use crate::schema::ExternalDocs;
use serde_json::Value;

/// The character that precedes the note of `#[deprecated]` in the docs that the derive emits for a
/// member.
const DEPRECATION: char = '\u{1}';

#[derive(Default)]
pub(crate) struct Docs {
    pub description: Description,
    /// One line per variant. These are kept when a field's doc comment replaces its type's.
    pub details: Vec<String>,
    /// The note of `#[deprecated]`, which may be empty.
    pub deprecation: Option<&'static str>,
    /// Sentences that name the variants that declare or require the field.
    pub usage: Vec<String>,
    pub extras: Option<Box<DocKeywords>>,
    pub max_length: Option<usize>,
    /// The variant that declares the field, or an empty string.
    pub variant: &'static str,
    /// The field name that this key is an alias of, or an empty string.
    pub alias_of: &'static str,
}

/// The text of a description. A doc comment is converted lazily, because a field's doc comment
/// often replaces its type's.
#[derive(Default, PartialEq)]
pub(crate) enum Description {
    #[default]
    None,
    Rustdoc(&'static str),
    Plain(CowStr),
}

#[derive(Default)]
pub(crate) struct DocKeywords {
    pub title: Option<CowStr>,
    pub example: Option<Value>,
    pub external_docs: Option<ExternalDocs>,
}

impl Description {
    pub fn to_text(&self) -> String {
        match self {
            Description::None => String::new(),
            Description::Rustdoc(docs) => rustdoc::to_plain_text(docs),
            Description::Plain(text) => text.to_string(),
        }
    }
}

impl Docs {
    pub fn with_max_length(max_length: Option<usize>) -> Docs {
        Docs { max_length, ..Docs::default() }
    }

    pub fn set_doc_comment(&mut self, docs: &'static str) {
        let (docs, deprecation) = split_deprecation(docs);
        self.deprecation = deprecation.or(self.deprecation);
        if !docs.is_empty() {
            self.description = Description::Rustdoc(docs);
        }
    }

    pub fn set_description(&mut self, text: CowStr) {
        self.description = Description::Plain(text);
    }

    pub fn describe_alias(&mut self, name: &'static str) {
        self.set_description(format!("Another name for `{name}`.").into());
        self.details.clear();
        self.alias_of = name;
    }

    pub fn extras_mut(&mut self) -> &mut DocKeywords {
        self.extras.get_or_insert_default()
    }

    /// Adds a line for the variant whose serialized name is `name`. If `docs` is empty, uses the
    /// description of `content`.
    pub fn add_variant_line(&mut self, name: &str, docs: &'static str, content: Option<&Docs>) {
        let (docs, deprecation) = split_deprecation(docs);
        let text = match content {
            Some(content) if docs.is_empty() => content.description.to_text(),
            _ => rustdoc::to_plain_text(docs),
        };
        self.add_detail(Some(name), text, deprecation);
    }

    /// Moves the description of an untagged variant to the first line of `details`.
    pub fn move_description_to_details(&mut self) {
        let (description, nested) =
            (std::mem::take(&mut self.description), std::mem::take(&mut self.details));
        let deprecation = self.deprecation.take();
        self.add_detail(None, description.to_text(), deprecation);
        self.details.extend(nested);
    }

    pub fn append_details(&mut self, other: Docs) {
        self.details.extend(other.details);
    }

    fn add_detail(&mut self, name: Option<&str>, mut text: String, deprecation: Option<&str>) {
        if let Some(note) = deprecation {
            text.extend([if text.is_empty() { "" } else { " " }, &format_deprecation(note, "")]);
        }
        if !text.is_empty() {
            self.details.push(format_bullet(name, &text));
        }
    }

    /// Iterates over `details` without their bullets.
    pub fn iter_variant_lines(&self) -> impl Iterator<Item = &str> {
        self.details.iter().filter_map(|line| line.strip_prefix("- "))
    }
}

fn split_deprecation(docs: &'static str) -> (&'static str, Option<&'static str>) {
    docs.split_once(DEPRECATION).map_or((docs, None), |(docs, note)| (docs, Some(note)))
}

/// Formats `note` in the style of Kubernetes' API docs. `variant` is empty unless other variants
/// also declare the field.
pub(crate) fn format_deprecation(note: &str, variant: &str) -> String {
    let prefix = if variant.is_empty() {
        "Deprecated".to_owned()
    } else {
        format!("Deprecated for `{variant}`")
    };
    if note.trim().is_empty() {
        prefix + "."
    } else {
        format!("{prefix}: {}", rustdoc::to_plain_text(note))
    }
}

pub(crate) fn format_bullet(name: Option<&str>, text: &str) -> String {
    let mut bullet = name.map_or_else(|| "- ".to_owned(), |name| format!("- `{name}`: "));
    for (index, line) in text.split_inclusive('\n').enumerate() {
        bullet.extend([if index == 0 || line == "\n" { "" } else { "  " }, line]);
    }
    bullet
}
