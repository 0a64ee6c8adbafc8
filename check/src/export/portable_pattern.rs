//! Rewrites a Go pattern in the syntax that JavaScript, Go, Python and Rust interpret identically.
//!
//! Editors run patterns in JavaScript, which lacks `(?i)`, `\z` and `[[:alpha:]]`, and defines `\s`
//! and `.` differently.

use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, ClassUnicode, Hir, HirKind, Look};

/// The maximum ratio of output to input length. `\pL` alone expands to over 4,000 bytes, too long
/// for an editor's message.
const MAX_GROWTH_FACTOR: usize = 40;

/// Returns the portable form of `pattern`, or `None` if it has none.
pub(super) fn rewrite_pattern(pattern: &str) -> Option<String> {
    let parsed = ParserBuilder::new()
        .build()
        .parse(&crate::go::pattern::translate_pattern(pattern).ok()?)
        .ok()?;
    let mut portable = String::new();
    write_expression(&parsed, &mut portable)?;
    (portable.len() <= MAX_GROWTH_FACTOR * pattern.len()).then_some(portable)
}

fn write_expression(hir: &Hir, output: &mut String) -> Option<()> {
    match hir.kind() {
        HirKind::Empty => {}
        HirKind::Literal(literal) => str::from_utf8(&literal.0)
            .ok()?
            .chars()
            .for_each(|c| push_escaped_char(c, r"$()*+.?[\]^{|}", output)),
        HirKind::Class(Class::Unicode(class)) => write_class(class, output),
        HirKind::Class(Class::Bytes(class)) => write_class(&class.to_unicode_class()?, output),
        HirKind::Look(Look::Start) => output.push('^'),
        HirKind::Look(Look::End) => output.push('$'),
        HirKind::Look(_) => return None,
        HirKind::Capture(group) => write_expression(&group.sub, output)?,
        HirKind::Concat(parts) => {
            parts.iter().try_for_each(|part| write_expression(part, output))?
        }
        HirKind::Alternation(branches) => {
            for (index, branch) in branches.iter().enumerate() {
                output.push(if index == 0 { '(' } else { '|' });
                write_expression(branch, output)?;
            }
            output.push(')');
        }
        HirKind::Repetition(repetition) => {
            let is_one_operand = match repetition.sub.kind() {
                HirKind::Literal(literal) => literal.0.len() == 1,
                kind => matches!(kind, HirKind::Class(_) | HirKind::Alternation(_)),
            };
            output.push_str(if is_one_operand { "" } else { "(" });
            write_expression(&repetition.sub, output)?;
            output.push_str(if is_one_operand { "" } else { ")" });
            output.push_str(&match (repetition.min, repetition.max) {
                (0, None) => "*".into(),
                (1, None) => "+".into(),
                (0, Some(1)) => "?".into(),
                (min, None) => format!("{{{min},}}"),
                (min, Some(max)) if min == max => format!("{{{min}}}"),
                (min, Some(max)) => format!("{{{min},{max}}}"),
            });
        }
    }
    Some(())
}

fn write_class(class: &ClassUnicode, output: &mut String) {
    let mut listed = class.clone();
    let is_negated = class.ranges().last().is_some_and(|range| range.end() == char::MAX);
    if is_negated {
        listed.negate();
    }
    if listed.ranges().is_empty() {
        return output.push_str(if is_negated { r"[\s\S]" } else { r"[^\s\S]" });
    }
    output.push_str(if is_negated { "[^" } else { "[" });
    for range in listed.ranges() {
        push_escaped_char(range.start(), r"-[\]^", output);
        if range.end() > range.start() {
            output.push('-');
            push_escaped_char(range.end(), r"-[\]^", output);
        }
    }
    output.push(']');
}

fn push_escaped_char(c: char, special: &str, output: &mut String) {
    match c {
        '\t' | '\n' | '\r' => output.extend(c.escape_default()),
        _ if c.is_ascii_control() => output.push_str(&format!(r"\x{:02x}", u32::from(c))),
        _ if special.contains(c) => output.extend(['\\', c]),
        _ => output.push(c),
    }
}

#[cfg(test)]
mod tests {
    use super::rewrite_pattern;

    #[test]
    fn rewrite_pattern_expands_go_specific_syntax() {
        for (go_pattern, portable) in [
            (r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?$", r"^[0-9a-z]([\-0-9a-z]*[0-9a-z])?$"),
            (r"\A(?i)on\z", "^[Oo][Nn]$"),
            (r"^[[:digit:]]{2,}\Q.*\E(?P<name>ab|c)+?$", r"^[0-9]{2,}\.\*(ab|c)+$"),
            (r"\S.(?s).é{3}", r"[^\t-\n\x0c-\r ][^\n][\s\S](é){3}"),
        ] {
            assert_eq!(rewrite_pattern(go_pattern).unwrap(), portable);
        }
        assert_eq!([r"\pL", r"(?m)^a", r"a\b"].map(rewrite_pattern), [None, None, None]);
    }
}
