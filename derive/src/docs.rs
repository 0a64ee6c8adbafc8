//! Concatenates doc comments into one string constant, which the runtime converts to descriptions.

use crate::doc_lines;
use darling::FromMeta;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, Expr, Lit, Meta};

/// Doc comment text, escaped as in a string literal.
#[derive(Clone, Default)]
pub struct Docs {
    /// Pairs of literal text and a following macro call, such as `include_str!`. They precede
    /// `text`.
    computed: Vec<(String, Expr)>,
    text: String,
}

impl Docs {
    pub fn from_attributes(attributes: &[Attribute]) -> Docs {
        let mut docs = Docs::default();
        for attribute in attributes {
            match &attribute.meta {
                Meta::List(lines) if lines.path.is_ident(doc_lines::ATTRIBUTE) => {
                    let quoted = lines.tokens.to_string();
                    let lines = &quoted[1..quoted.len() - 1];
                    let lines =
                        if docs.is_empty() { lines.trim_start_matches('\n') } else { lines };
                    docs.start_line();
                    docs.text.push_str(lines);
                }
                Meta::NameValue(doc) if doc.path.is_ident("doc") => {
                    docs.start_line();
                    match as_string_literal(&doc.value) {
                        Some(line) => docs.push_text(&line),
                        None => {
                            docs.computed.push((std::mem::take(&mut docs.text), doc.value.clone()))
                        }
                    }
                }
                _ => {}
            }
        }
        docs
    }

    fn start_line(&mut self) {
        if !self.is_empty() {
            self.text.push('\n');
        }
    }

    pub fn from_text(text: &str) -> Docs {
        let mut docs = Docs::default();
        docs.push_text(text);
        docs
    }

    /// If `attributes` has `#[deprecated]`, appends the runtime's `DEPRECATION` character and the
    /// note.
    pub fn with_deprecation(mut self, attributes: &[Attribute]) -> Docs {
        #[derive(FromMeta)]
        #[darling(allow_unknown_fields)]
        struct Deprecated {
            note: String,
        }
        if let Some(attribute) =
            attributes.iter().find(|attribute| attribute.path().is_ident("deprecated"))
        {
            let note = String::from_meta(&attribute.meta).or_else(|_| {
                Deprecated::from_meta(&attribute.meta).map(|deprecated| deprecated.note)
            });
            self.text.push('\u{1}');
            self.push_text(&note.unwrap_or_default());
        }
        self
    }

    /// Concatenates the docs of `members`, each terminated by a NUL. One string adds far less to a
    /// binary than one per member.
    pub fn join_members<'a>(members: impl IntoIterator<Item = &'a Docs>) -> Docs {
        let mut joined = Docs::default();
        for member in members {
            for (text, call) in &member.computed {
                joined.computed.push((std::mem::take(&mut joined.text) + text, call.clone()));
            }
            joined.text.extend([&member.text, "\0"]);
        }
        joined
    }

    /// Appends a mapping from `rust_name` to `serialized_name` after the joined field docs. The
    /// runtime uses it to suggest the serialized name in a rule error.
    pub fn add_renamed_field(&mut self, rust_name: &str, serialized_name: &str) {
        self.push_text(rust_name);
        self.text.push('\u{1}');
        self.push_text(serialized_name);
        self.text.push('\0');
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && self.computed.is_empty()
    }

    fn push_text(&mut self, text: &str) {
        // Each line of a block comment may start with `*`.
        let is_starred = text.contains('\n')
            && text
                .lines()
                .skip(1)
                .all(|line| line.trim().is_empty() || line.trim_start().starts_with('*'));
        let unstarred = || {
            text.lines()
                .map(|line| line.trim_start().strip_prefix('*').unwrap_or(line))
                .collect::<Vec<_>>()
                .join("\n")
        };
        let text = if is_starred { unstarred() } else { text.to_owned() };
        self.text.extend(text.replace(['\0', '\u{1}'], "").escape_default());
    }
}

impl ToTokens for Docs {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let to_literal = |text: &str| TokenStream::from(doc_lines::create_string_literal(text));
        let end = to_literal(self.text.trim_end_matches('\0'));
        if self.computed.is_empty() {
            return end.to_tokens(tokens);
        }
        let parts = self.computed.iter().map(|(text, call)| {
            let text = to_literal(text);
            quote!(#text, #call,)
        });
        tokens.extend(quote!(__s::concat!(#(#parts)* #end)));
    }
}

pub fn as_literal(expression: &Expr) -> Option<&Lit> {
    match expression {
        Expr::Lit(literal) => Some(&literal.lit),
        Expr::Group(group) => as_literal(&group.expr),
        _ => None,
    }
}

pub fn as_string_literal(expression: &Expr) -> Option<String> {
    if let Some(Lit::Str(text)) = as_literal(expression) { Some(text.value()) } else { None }
}
