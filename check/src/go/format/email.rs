//! The subset of RFC 5322's address grammar that Go's `net/mail` accepts.

pub(super) fn is_address(text: &str) -> bool {
    parse_address(text, true).and_then(skip_comments).is_some_and(str::is_empty)
}

/// Like [`is_address`], but rejects a bracketed IP address as the domain.
pub(super) fn is_address_with_domain_name(text: &str) -> bool {
    // `[` and `]` are both literals in quotes and comments. Elsewhere only `[` can begin a domain
    // literal.
    is_address(&text.replace('[', "]"))
}

// Parses an address at the start of `text`. Like the functions below, it returns the remaining
// input.

fn parse_address(text: &str, may_be_group: bool) -> Option<&str> {
    let text = skip_space(text);
    if let Some(rest) = parse_addr_spec(text) {
        return Some(rest);
    }
    let rest = if text.starts_with('<') { text } else { skip_comments(parse_display_name(text)?)? };
    match rest.strip_prefix(':') {
        // A group is valid if it has exactly one member.
        Some(member) if may_be_group => {
            skip_comments(parse_address(member, false)?)?.strip_prefix(';')
        }
        _ => parse_addr_spec(rest.strip_prefix('<')?)?.strip_prefix('>'),
    }
}

fn parse_addr_spec(text: &str) -> Option<&str> {
    let text = skip_space(text);
    let rest = if text.starts_with("\"\"") {
        None
    } else {
        parse_quoted_string(text).or_else(|| parse_dot_atom(text))
    }?;
    let domain = skip_space(rest.strip_prefix('@')?);
    match domain.strip_prefix('[') {
        Some(literal) => literal
            .split_once(']')
            .filter(|(ip, _)| ip.parse::<std::net::IpAddr>().is_ok())
            .map(|split| split.1),
        None => parse_dot_atom(domain),
    }
}

fn parse_display_name(text: &str) -> Option<&str> {
    let word = |text| parse_quoted_string(text).or_else(|| parse_atom(text).map(|(_, rest)| rest));
    let mut rest = word(text)?;
    while let Some(next) = word(skip_comments(rest)?) {
        rest = next;
    }
    Some(rest)
}

fn parse_atom(text: &str) -> Option<(&str, &str)> {
    let end = text.find(|c| !is_visible(c) || "()<>[]:;@\\,\"".contains(c)).unwrap_or(text.len());
    (end > 0).then(|| text.split_at(end))
}

fn parse_dot_atom(text: &str) -> Option<&str> {
    parse_atom(text).filter(|(atom, _)| !atom.split('.').any(str::is_empty)).map(|(_, rest)| rest)
}

fn parse_quoted_string(text: &str) -> Option<&str> {
    let mut chars = text.strip_prefix('"')?.chars();
    loop {
        let c = match chars.next()? {
            '"' => return Some(chars.as_str()),
            '\\' => chars.next()?,
            c => c,
        };
        if !is_visible(c) && c != ' ' && c != '\t' {
            return None;
        }
    }
}

fn skip_comments(mut text: &str) -> Option<&str> {
    while let Some(comment) = skip_space(text).strip_prefix('(') {
        let (mut chars, mut depth) = (comment.chars(), 1);
        while depth > 0 {
            match chars.next()? {
                '\\' => _ = chars.next(),
                '(' => depth += 1,
                ')' => depth -= 1,
                _ => {}
            }
        }
        text = chars.as_str();
    }
    Some(skip_space(text))
}

fn skip_space(text: &str) -> &str {
    text.trim_start_matches([' ', '\t'])
}

fn is_visible(c: char) -> bool {
    c.is_ascii_graphic() || !c.is_ascii()
}
