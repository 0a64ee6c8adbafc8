//! The API server's rules for the names in `#[kube(...)]`, which kube does not check.

use super::kube::{filter_entries, find_value};
use crate::errors::Errors;
use darling::FromMeta;
use structural_schema_types::name_syntax::*;
use structural_schema_types::server::{
    APPROVAL_ANNOTATION, MAX_ANNOTATION_BYTES, MAX_DEPRECATION_WARNING_BYTES,
};
use syn::{LitStr, Meta};

/// The keys whose value is a DNS label that starts with a letter.
const LABEL_KEYS: [&str; 5] = ["version", "plural", "singular", "shortname", "category"];

pub fn check_names(kind: &LitStr, entries: &[Meta], errors: &Errors) {
    let parse_pairs = |key| -> Vec<[LitStr; 2]> {
        filter_entries(entries, key)
            .filter_map(|pair| Vec::<LitStr>::from_meta(pair).ok()?.try_into().ok())
            .collect()
    };
    let annotations = parse_pairs("annotation");
    if let Some(group) = find_value(entries, "group") {
        let approval = annotations
            .iter()
            .rfind(|[key, _]| key.value() == APPROVAL_ANNOTATION)
            .map(|[_, approval]| approval);
        check_group(&group, approval, errors);
        if check_kind(kind, errors) {
            check_crd_name(kind, &group, entries, errors);
        }
    }
    for key in LABEL_KEYS {
        let names = filter_entries(entries, key).filter_map(|entry| LitStr::from_meta(entry).ok());
        names.for_each(|name| check_label(key, &name, errors));
    }
    check_metadata(&parse_pairs("label"), &annotations, errors);
    if let Some(warning) = find_value(entries, "deprecated") {
        check_warning(&warning, errors);
    }
}

/// Returns whether `kind` is valid. The API server appends `List` to form `listKind`, which must
/// also be a DNS label.
fn check_kind(kind: &LitStr, errors: &Errors) -> bool {
    let (text, max_length) = (kind.value(), MAX_LABEL_LENGTH - "List".len());
    let is_valid = validate_kind(&text).is_ok() && text.len() <= max_length;
    if !is_valid {
        errors.add(
            kind.span(),
            format!(
                "the API server rejects the `kind` `{text}`. Use up to {max_length} ASCII letters \
                 and digits, starting with a letter, as in `kind = \"BackupJob\"`"
            ),
        );
    }
    is_valid
}

/// Checks the length of the CRD's name, which is `plural.group`.
fn check_crd_name(kind: &LitStr, group: &LitStr, entries: &[Meta], errors: &Errors) {
    let plural = find_value::<String>(entries, "plural").unwrap_or_else(|| {
        let singular = find_value::<LitStr>(entries, "singular").unwrap_or_else(|| kind.clone());
        let plural = derive_plural(&singular.value().to_ascii_lowercase());
        if plural.len() > MAX_LABEL_LENGTH && singular.value().len() <= MAX_LABEL_LENGTH {
            errors.add(
                singular.span(),
                format!(
                    "kube makes the plural `{plural}` of this name, and the API server allows \
                     {MAX_LABEL_LENGTH} characters at most. Add a shorter `plural = \"...\"`"
                ),
            );
        }
        plural
    });
    let length = plural.len() + 1 + group.value().len();
    if length > MAX_DOMAIN_LENGTH {
        errors.add(
            group.span(),
            format!(
                "the CRD's name is `{plural}.` and this `group`, which makes {length} characters, \
                 and the API server allows {MAX_DOMAIN_LENGTH} at most. Shorten the `group`"
            ),
        );
    }
}

/// Returns the plural that kube derives from `singular` if `plural` is not set.
fn derive_plural(singular: &str) -> String {
    match singular.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'i', 'o', 'u']) => format!("{stem}ies"),
        _ if ["s", "x", "z", "ch", "sh"].iter().any(|end| singular.ends_with(end)) => {
            format!("{singular}es")
        }
        _ => format!("{singular}s"),
    }
}

fn check_metadata(labels: &[[LitStr; 2]], annotations: &[[LitStr; 2]], errors: &Errors) {
    const NAME: &str =
        "up to 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end";
    let check_key = |attribute: &str, key: &LitStr, normalized_key: String| {
        if validate_qualified_name(&normalized_key).is_err() {
            let cause = format!("the API server rejects the `{attribute}` key `{}`", key.value());
            errors.add(
                key.span(),
                format!("{cause}. Use {NAME}, after an optional prefix such as `example.com/`"),
            );
        }
    };
    for [key, value] in labels {
        check_key("label", key, key.value());
        let text = value.value();
        if validate_label_value(&text).is_err() {
            let cause = format!("the API server rejects the `label` value `{text}`");
            errors
                .add(value.span(), format!("{cause}. Use {NAME}, or make it an `annotation(...)`"));
        }
    }
    annotations
        .iter()
        .for_each(|[key, _]| check_key("annotation", key, key.value().to_lowercase()));
    let size: usize = annotations.iter().flatten().map(|text| text.value().len()).sum();
    if size > MAX_ANNOTATION_BYTES {
        let cause = format!(
            "the annotations have {size} bytes, and the API server allows {MAX_ANNOTATION_BYTES}"
        );
        errors.add(annotations[0][0].span(), format!("{cause}. Shorten them"));
    }
}

fn check_warning(warning: &LitStr, errors: &Errors) {
    let text = warning.value();
    let is_unprintable =
        |character: char| character.is_control() || character.is_whitespace() && character != ' ';
    if text.is_empty()
        || text.len() > MAX_DEPRECATION_WARNING_BYTES
        || text.contains(is_unprintable)
    {
        errors.add(
            warning.span(),
            format!(
                "the API server rejects this `deprecated` warning. Write one line of 1 to \
                 {MAX_DEPRECATION_WARNING_BYTES} bytes, or a bare `deprecated` for the standard \
                 warning"
            ),
        );
    }
}

fn check_label(key: &str, name: &LitStr, errors: &Errors) {
    let text = name.value();
    if validate_dns1035_label(&text).is_err() {
        errors.add(
            name.span(),
            format!(
                "the API server rejects the `{key}` `{text}`. Use up to 63 lower-case letters, \
                 digits and inner dashes, starting with a letter"
            ),
        );
    }
}

fn check_group(group: &LitStr, approval: Option<&LitStr>, errors: &Errors) {
    let text = group.value();
    let is_in_domain = |domain| format!(".{text}").ends_with(domain);
    if !text.contains('.') || validate_dns1123_subdomain(&text).is_err() {
        errors.add(
            group.span(),
            format!(
                "the API server rejects the `group` `{text}`. Use a domain in lower case with at \
                 least one dot, such as `example.com`"
            ),
        );
    } else if [".k8s.io", ".kubernetes.io"].into_iter().any(is_in_domain) {
        check_approval(group, approval, errors);
    }
}

fn check_approval(group: &LitStr, approval: Option<&LitStr>, errors: &Errors) {
    let text = group.value();
    if let Some(approval) = approval {
        let reason = approval.value();
        if !reason.starts_with("unapproved") && !is_url(&reason) {
            errors.add(
                approval.span(),
                format!(
                    "the API server rejects `{reason}` as the approval of the `group` `{text}`. \
                     Give the approval's URL, or a reason such as `\"unapproved, experimental\"`"
                ),
            );
        }
    } else {
        errors.add(
            group.span(),
            format!(
                "the API server keeps the `group` `{text}` for Kubernetes' own APIs. Use a domain \
                 of yours, or add `annotation(\"{APPROVAL_ANNOTATION}\", \"...\")` with the \
                 approval's URL or a reason that begins with `unapproved`"
            ),
        );
    }
}

/// Whether `text` is a URL with a scheme and a host.
fn is_url(text: &str) -> bool {
    let has_only = |text: &str, punctuation: &str| {
        text.chars().all(|character| character.is_alphanumeric() || punctuation.contains(character))
    };
    let Some((scheme, rest)) = text.split_once("://") else { return false };
    let before_query = rest.split('?').next().unwrap_or_default();
    let host = before_query
        .split('/')
        .next()
        .and_then(|authority| authority.rsplit('@').next())
        .unwrap_or_default();
    let port = host.rsplit_once(':').filter(|_| !host.ends_with(']')).map_or("", |(_, port)| port);
    let is_escape = |code: &str| code.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    scheme.starts_with(|first: char| first.is_ascii_alphabetic())
        && has_only(scheme, "+-.")
        && !host.is_empty()
        && has_only(host, "-._~!$&'()*+,;=:[]%")
        && port.bytes().all(|byte| byte.is_ascii_digit())
        && before_query.split('%').skip(1).all(is_escape)
        && !text.contains(|character: char| character.is_ascii_control())
}
