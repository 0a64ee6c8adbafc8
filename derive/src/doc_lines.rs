//! Joins the lines of each doc comment before syn parses the type.
//!
//! cargo builds a proc macro unoptimized, and on a well-documented type syn then spends most of its
//! time unescaping doc comments. The derive only forwards their text, so the text can stay escaped.

use proc_macro::{Delimiter, Group, Ident, Literal, Punct, Spacing, Span, TokenStream, TokenTree};

/// The name of the attribute that replaces the joined lines, as in `#[__doc_lines("...")]`.
pub const ATTRIBUTE: &str = "__doc_lines";

pub fn join_doc_lines(tokens: TokenStream) -> TokenStream {
    let (mut output, mut lines) = (Vec::new(), Vec::new());
    let mut tokens = tokens.into_iter();
    while let Some(token) = tokens.next() {
        let attribute = if matches!(&token, TokenTree::Punct(punct) if *punct == '#') {
            tokens.next()
        } else {
            None
        };
        if let Some(TokenTree::Group(attribute)) = &attribute
            && let Some(line) = extract_single_line(attribute)
        {
            lines.push(line);
            continue;
        }
        if !lines.is_empty() {
            output.extend(create_joined_attribute(&std::mem::take(&mut lines).join("\n")));
        }
        output.push(match token {
            TokenTree::Group(body) if body.delimiter() == Delimiter::Brace => {
                let mut joined = Group::new(Delimiter::Brace, join_doc_lines(body.stream()));
                joined.set_span(body.span());
                joined.into()
            }
            other => other,
        });
        if let Some(attribute) = attribute {
            output.push(attribute);
        }
    }
    output.into_iter().collect()
}

/// Creates a string literal whose source text between the quotes is `escaped`.
pub fn create_string_literal(escaped: &str) -> TokenStream {
    TokenTree::from(
        format!("\"{escaped}\"").parse::<Literal>().expect("the text comes from string literals"),
    )
    .into()
}

/// Returns the escaped text of `attribute`, if it is `[doc = "..."]` and cannot contain a line
/// break or a control character.
fn extract_single_line(attribute: &Group) -> Option<String> {
    let mut tokens = attribute.stream().into_iter();
    let (TokenTree::Ident(name), TokenTree::Literal(text)) = (tokens.next()?, tokens.nth(1)?)
    else {
        return None;
    };
    if name.to_string() != "doc" || tokens.next().is_some() {
        return None;
    }
    let text = text.to_string();
    let line = text.strip_prefix('"')?.strip_suffix('"')?;
    let has_only_quotes_escaped =
        line.split('\\').skip(1).all(|escaped| escaped.starts_with(['"', '\'']));
    (has_only_quotes_escaped
        && !line.contains('\n')
        && !line.contains('\0')
        && !line.contains('\u{1}'))
    .then(|| line.into())
}

fn create_joined_attribute(lines: &str) -> [TokenTree; 2] {
    let name = TokenTree::from(Ident::new(ATTRIBUTE, Span::call_site()));
    let content = [name, Group::new(Delimiter::Parenthesis, create_string_literal(lines)).into()];
    [
        Punct::new('#', Spacing::Alone).into(),
        Group::new(Delimiter::Bracket, content.into_iter().collect()).into(),
    ]
}
