//! The formats for IP addresses, CIDRs, MAC addresses and hostnames.

use super::matches_pattern;
use std::net::{IpAddr, Ipv6Addr};

/// Parses `text` like older Go versions, which allow leading zeros in each component.
fn parse_lenient_address(text: &str) -> Option<IpAddr> {
    let parts = text.split_inclusive([':', '.']).map(|part| {
        let digits = part.trim_end_matches([':', '.']).len();
        let zeros = part.len() - part.trim_start_matches('0').len();
        &part[zeros.min(digits.saturating_sub(1))..]
    });
    parts.collect::<String>().parse().ok()
}

pub(super) fn is_ipv4(text: &str) -> bool {
    text.contains('.') && parse_lenient_address(text).is_some()
}

pub(super) fn is_ipv6(text: &str) -> bool {
    text.parse::<Ipv6Addr>().is_ok()
}

pub(super) fn is_cidr(text: &str) -> bool {
    let Some((address, bits)) = text.split_once('/') else { return false };
    let Some(address) = parse_lenient_address(address) else { return false };
    !bits.starts_with('+')
        && bits.parse::<u8>().is_ok_and(|bits| bits <= if address.is_ipv4() { 32 } else { 128 })
}

pub(super) fn is_mac(text: &str) -> bool {
    [(':', 2), ('-', 2), ('.', 4)].into_iter().any(|(separator, width)| {
        let is_group = |group: &str| {
            group.len() == width && group.bytes().all(|byte| byte.is_ascii_hexdigit())
        };
        text.split(separator).all(is_group)
            && [6, 8, 20].contains(&(text.split(separator).count() * width / 2))
    })
}

pub(super) fn is_hostname(text: &str) -> bool {
    if text.len() > 255 || text.split('.').any(|label| label.len() > 63) {
        return false;
    }
    let is_word = |word: &str| matches_pattern(r"^[0-9\pS\pL]*$", word);
    match text.rsplit_once('.') {
        None => {
            let (first, rest) = text.split_at(text.ceil_char_boundary(1));
            !first.is_empty() && is_word(first) && is_word(rest.trim_prefix('-'))
        }
        Some((labels, last)) => {
            let is_label = |label: &str| {
                !label.is_empty()
                    && !label.starts_with('-')
                    && !label.ends_with('-')
                    && label.split('-').all(is_word)
            };
            labels.split('.').all(is_label) && matches_pattern(r"^\pL\pL+$", last)
        }
    }
}
