//! Finds the nodes of a schema that describe object metadata.

use crate::{Schema, Step, cel};

/// A node of a schema that describes object metadata.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EmbeddedMetadata {
    /// The node's JSONPath, such as `.spec.templates[*].metadata`, with `.*` for a map's values and
    /// `['a.b']` for a key with special characters.
    pub path: String,
    /// The metadata type, which determines the node's fields.
    pub kind: MetadataKind,
}

/// The metadata type that a schema's `title` identifies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MetadataKind {
    /// All of Kubernetes' `ObjectMeta`.
    ObjectMeta,
    /// The five fields of `structural_schema::MinimalObjectMeta`.
    MinimalObjectMeta,
}

impl Schema {
    /// Returns every node titled `ObjectMeta` or `MinimalObjectMeta`, in the order of their keys.
    /// Flattened metadata has no node.
    #[must_use]
    pub fn embedded_metadata(&self) -> Vec<EmbeddedMetadata> {
        let mut results = Vec::new();
        self.find_metadata(&mut String::new(), &mut results);
        results
    }

    fn find_metadata(&self, path: &mut String, results: &mut Vec<EmbeddedMetadata>) {
        match self.title.as_deref() {
            Some("ObjectMeta") => results
                .push(EmbeddedMetadata { path: path.clone(), kind: MetadataKind::ObjectMeta }),
            Some("MinimalObjectMeta") => results.push(EmbeddedMetadata {
                path: path.clone(),
                kind: MetadataKind::MinimalObjectMeta,
            }),
            _ => {}
        }
        for (step, child) in self.children() {
            let parent_length = path.len();
            path.push_str(&format_path_step(step));
            child.find_metadata(path, results);
            path.truncate(parent_length);
        }
    }
}

fn format_path_step(step: Step) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || matches!(character, '_' | '-');
    match step {
        Step::Property(name) if !name.is_empty() && name.chars().all(is_plain) => {
            format!(".{name}")
        }
        Step::Property(name) => format!("[{}]", cel::quote_string(name)),
        Step::Items => "[*]".into(),
        _ => ".*".into(),
    }
}
