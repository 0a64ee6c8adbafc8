//! The sentence in a field's description that names the variants that use the field. The runtime
//! formats it, and `structural docs` parses it, because no keyword associates an optional field
//! with its variant.

const ONLY_USED: &str = "Only used ";

/// The variants of an enum that declare one field.
#[derive(Default)]
pub struct VariantUsage<'a> {
    /// The variants that have the field.
    pub declaring: Vec<&'a str>,
    /// The variants that require the field.
    pub requiring: Vec<&'a str>,
}

impl VariantUsage<'_> {
    /// Formats the sentence that names the variants that declare or require the field. Returns
    /// `None` if all `variant_count` variants declare the field, and all or none require it. `tag`
    /// is `None` for an untagged enum.
    pub fn format_sentence(&self, tag: Option<&str>, variant_count: usize) -> Option<String> {
        let VariantUsage { declaring, requiring } = self;
        let format_condition = |variants: &[&str]| match tag {
            Some(tag) => format!("when `{tag}` is {}", format_alternatives(variants)),
            None => format!("in the variant {}", format_alternatives(variants)),
        };
        Some(match (declaring.len() == variant_count, requiring.len()) {
            (true, count) if count == 0 || count == variant_count => return None,
            (true, _) => format!("Required {}.", format_condition(requiring)),
            (false, 0) => format!("{ONLY_USED}{}.", format_condition(declaring)),
            (false, count) if count == declaring.len() => {
                format!("Required {}, and otherwise not used.", format_condition(declaring))
            }
            (false, _) => format!(
                "{ONLY_USED}{}, and required for {}.",
                format_condition(declaring),
                format_alternatives(requiring)
            ),
        })
    }
}

/// Formats `names` as "`a`, `b` or `c`".
pub fn format_alternatives(names: &[&str]) -> String {
    match names {
        [earlier @ .., last] if !earlier.is_empty() => {
            format!("`{}` or `{last}`", earlier.join("`, `"))
        }
        _ => format!("`{}`", names.concat()),
    }
}

/// Returns the tag and the declaring variants, if `description` says that the field is optional in
/// some tagged variants.
pub fn parse_optional_usage(description: &str) -> Option<(&str, Vec<&str>)> {
    let (tag, rest) =
        description.rsplit_once(ONLY_USED)?.1.strip_prefix("when `")?.split_once("` is ")?;
    let parts: Vec<_> = rest.split('`').collect();
    let listed = parts
        .as_chunks::<2>()
        .0
        .iter()
        .take_while(|[separator, _]| matches!(*separator, "" | ", " | " or "));
    Some((tag, listed.map(|[_, name]| *name).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parse_optional_usage_inverts_format_sentence() {
        let usage = VariantUsage { declaring: vec!["A", "B", "C"], requiring: vec!["B"] };
        let sentence = usage.format_sentence(Some("type"), 4).unwrap();
        assert_eq!(sentence, "Only used when `type` is `A`, `B` or `C`, and required for `B`.");
        assert_eq!(parse_optional_usage(&sentence), Some(("type", usage.declaring)));
    }
}
