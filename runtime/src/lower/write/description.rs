//! Writes the description, title and example of a node.

use crate::Schema;
use crate::lower::model::docs::{Description, Docs, format_bullet, format_deprecation};
use crate::lower::model::json_shape::JsonShape;
use crate::lower::model::{remove_duplicates, sort_and_dedup};

/// Writes the docs of the `alternatives` that share a node to `schema`, followed by the generated
/// `remarks`.
pub(crate) fn write_docs(alternatives: &[&JsonShape], remarks: &[String], schema: &mut Schema) {
    let docs = || alternatives.iter().map(|shape| &shape.docs);
    if let Some(extras) = docs().find_map(|docs| docs.extras.as_deref()) {
        let mut titles = alternatives
            .iter()
            .filter(|shape| !shape.is_never())
            .map(|shape| shape.docs.extras.as_ref().and_then(|extras| extras.title.as_ref()));
        schema.title = extras
            .title
            .as_ref()
            .filter(|title| titles.all(|other| other == Some(title)))
            .map(|title| title.to_string());
        schema.example = docs().find_map(|docs| docs.extras.as_ref()?.example.clone());
        schema.external_docs = docs().find_map(|docs| docs.extras.as_ref()?.external_docs.clone());
    }
    let max_length = docs().filter_map(|docs| docs.max_length).min();
    let is_undocumented = |docs: &Docs| {
        docs.description == Description::None
            && docs.details.is_empty()
            && docs.usage.is_empty()
            && docs.deprecation.is_none()
    };
    if max_length == Some(0) || remarks.is_empty() && docs().all(is_undocumented) {
        return;
    }
    let documented = || docs().filter(|docs| docs.description != Description::None);
    let mut lines: Vec<String> = Vec::new();
    let mut text = match documented().next() {
        Some(first) if documented().all(|docs| docs.description == first.description) => {
            first.description.to_text()
        }
        _ => {
            let format_labelled = |docs: &Docs| {
                format_bullet(
                    Some(docs.variant).filter(|name| !name.is_empty()),
                    &docs.description.to_text(),
                )
            };
            lines.extend(documented().map(format_labelled));
            String::new()
        }
    };
    let mut details: Vec<_> = docs().flat_map(|docs| &docs.details).cloned().collect();
    remove_duplicates(&mut details, String::clone);
    let labelled_lines = sort_and_dedup(lines.iter().map(String::as_str).collect());
    details.retain(|detail| labelled_lines.binary_search(&detail.as_str()).is_err());
    lines.append(&mut details);
    add_paragraph(&mut text, &lines, "\n");
    let mut sentences = docs().flat_map(|docs| &docs.usage).chain(remarks).cloned().collect();
    remove_duplicates(&mut sentences, String::clone);
    add_paragraph(&mut text, &sentences, " ");
    let is_deprecated_in_all = docs().all(|docs| docs.deprecation.is_some());
    let mut deprecations: Vec<String> = docs()
        .filter_map(|docs| {
            Some(format_deprecation(
                docs.deprecation?,
                if is_deprecated_in_all { "" } else { docs.variant },
            ))
        })
        .collect();
    deprecations.dedup();
    add_paragraph(&mut text, &deprecations, "\n");
    truncate_description(&mut text, max_length);
    schema.description = (!text.is_empty()).then_some(text);
}

fn add_paragraph(text: &mut String, parts: &[String], separator: &str) {
    let mut prefix = if text.is_empty() { "" } else { "\n\n" };
    for part in parts {
        text.extend([prefix, part]);
        prefix = separator;
    }
}

/// Truncates `text` to `max_length` characters, at the last sentence boundary, or else at the last
/// word boundary.
fn truncate_description(text: &mut String, max_length: Option<usize>) {
    let Some((limit, next)) = max_length.and_then(|length| text.char_indices().nth(length)) else {
        return;
    };
    let window = &text[..limit + next.len_utf8()];
    let mut boundaries = window.rmatch_indices(char::is_whitespace).map(|(position, _)| position);
    let sentence =
        boundaries.clone().find(|&boundary| window[..boundary].ends_with(['.', '!', '?']));
    let end = sentence.or(boundaries.next()).unwrap_or(limit);
    text.truncate(text[..end].trim_end().len());
}
