//! Parses URLs like Go's `net/url`. The `url` crate implements the WHATWG standard, which accepts
//! and normalizes different inputs.

use std::net::Ipv6Addr;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Url {
    pub scheme: String,
    pub user: Option<String>,
    /// The host, including the port.
    pub host: String,
    /// The path, still percent-encoded.
    pub path: String,
    /// The text after the scheme, if it does not begin with a slash.
    pub opaque: String,
    pub query: Option<String>,
    pub fragment: String,
}

impl Url {
    /// Parses an absolute URL or path, treating `#` as a literal character.
    pub fn parse_request(text: &str) -> Option<Url> {
        Self::parse_url(text, true)
    }

    /// Parses an absolute URL or path with an optional fragment.
    pub fn parse_with_fragment(text: &str) -> Option<Url> {
        Self::parse_request(text)?;
        let (text, fragment) = text.split_once('#').unwrap_or((text, ""));
        percent_decode(fragment)?;
        Some(Url { fragment: fragment.into(), ..Self::parse_url(text, false)? })
    }

    fn parse_url(text: &str, is_request: bool) -> Option<Url> {
        if text.contains(|c: char| c.is_ascii_control()) {
            return None;
        }
        let is_scheme = |name: &str| {
            name.starts_with(|c: char| c.is_ascii_alphabetic())
                && name.chars().all(|c| is_alphanumeric_or(c, "+-."))
        };
        let (scheme, rest) =
            text.split_once(':').filter(|(scheme, _)| is_scheme(scheme)).unwrap_or(("", text));
        let (mut rest, query) =
            rest.split_once('?').map_or((rest, None), |(rest, query)| (rest, Some(query.into())));
        let mut url = Url { scheme: scheme.to_ascii_lowercase(), query, ..Url::default() };
        if !rest.starts_with('/') && text != "*" {
            return (!scheme.is_empty()).then(|| Url { opaque: rest.into(), ..url });
        }
        let has_authority = !scheme.is_empty() || !is_request && !rest.starts_with("///");
        if let Some(tail) = rest.strip_prefix("//").filter(|_| has_authority) {
            let authority;
            (authority, rest) = tail.split_at(tail.find('/').unwrap_or(tail.len()));
            let (user, host) = authority
                .rsplit_once('@')
                .map_or((None, authority), |(user, host)| (Some(user), host));
            if let Some(user) = user {
                percent_decode(user).filter(|_| {
                    user.chars().all(|c| is_alphanumeric_or(c, "-._:~!$&'()*+,;=%@"))
                })?;
            }
            url.user = user.map(str::to_owned);
            url.host = parse_host(host)?;
        }
        percent_decode(rest)?;
        Some(Url { path: rest.into(), ..url })
    }
}

pub(crate) fn is_alphanumeric_or(c: char, symbols: &str) -> bool {
    c.is_ascii_alphanumeric() || symbols.contains(c)
}

fn parse_host(host: &str) -> Option<String> {
    let is_port = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let is_allowed = |c: char| !c.is_ascii() || is_alphanumeric_or(c, "-._~!$&'()*+,;=:[]<>\"%");
    let mut zone = "";
    if let Some((_, bracketed)) = host.rsplit_once('[') {
        let (inside, port) = bracketed.rsplit_once(']')?;
        let address;
        (address, zone) = inside.split_at(inside.find("%25").unwrap_or(inside.len()));
        address.parse::<Ipv6Addr>().ok()?;
        if zone == "%25" || !(port.is_empty() || port.strip_prefix(':').is_some_and(is_port)) {
            return None;
        }
    } else if host.rsplit_once(':').is_some_and(|(_, port)| !is_port(port)) {
        return None;
    }
    // Outside an IPv6 zone, only `%` and non-ASCII bytes may be percent-encoded.
    let escapes_ascii = |escape: &str| escape < "8" && !escape.starts_with("25");
    if !host.chars().all(is_allowed)
        || zone.is_empty() && host.split('%').skip(1).any(escapes_ascii)
    {
        return None;
    }
    Some(String::from_utf8_lossy_owned(percent_decode(host)?))
}

/// Decodes the percent-encoding in `text`. Returns `None` if it is malformed.
pub(crate) fn percent_decode(text: &str) -> Option<Vec<u8>> {
    let mut parts = text.split('%');
    let mut bytes = parts.next()?.as_bytes().to_vec();
    for part in parts {
        let (code, rest) = part.split_at_checked(2).filter(|(code, _)| !code.starts_with('+'))?;
        bytes.push(u8::from_str_radix(code, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    Some(bytes)
}
