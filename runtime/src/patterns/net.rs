//! Patterns for IP addresses and ports.

use super::builder::HEX_DIGIT;

const OCTET: &str = "(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])";
pub const IPV4: &str = concat_pattern!("(", OCTET, r"\.){3}", OCTET);

const GROUP: &str = concat_pattern!(HEX_DIGIT, "{1,4}");
const GROUP_COLON: &str = concat_pattern!("(", GROUP, ":)");
const COLON_GROUP: &str = concat_pattern!("(:", GROUP, ")");

/// Eight groups, or at most seven around a `::`.
pub const IPV6_IN_HEX: &str = alternation!(
    concat_pattern!(GROUP_COLON, "{7}", GROUP),
    concat_pattern!("(:|", GROUP_COLON, "{1,7}):"),
    concat_pattern!(":", COLON_GROUP, "{1,7}"),
    concat_pattern!(GROUP_COLON, COLON_GROUP, "{1,6}"),
    concat_pattern!(GROUP_COLON, "{2}", COLON_GROUP, "{1,5}"),
    concat_pattern!(GROUP_COLON, "{3}", COLON_GROUP, "{1,4}"),
    concat_pattern!(GROUP_COLON, "{4}", COLON_GROUP, "{1,3}"),
    concat_pattern!(GROUP_COLON, "{5}", COLON_GROUP, "{1,2}"),
    concat_pattern!(GROUP_COLON, "{6}", COLON_GROUP),
);

/// The start of an IPv6 address that ends in an IPv4 one, such as `::ffff:` or `64:ff9b::`.
const BEFORE_IPV4: &str = alternation!(
    concat_pattern!(GROUP_COLON, "{6}"),
    concat_pattern!("(:|", GROUP_COLON, "{1,2}):", GROUP_COLON, "{0,3}")
);

pub const IPV6: &str = alternation!(IPV6_IN_HEX, concat_pattern!(BEFORE_IPV4, IPV4));

pub const IP: &str = alternation!(concat_pattern!(BEFORE_IPV4, "?", IPV4), IPV6_IN_HEX);
pub const PORT_NUMBER: &str = numbers_up_to!(u16::MAX);

/// The length in characters of an IPv6 address with all digits and an IPv4 suffix.
pub const MAX_IP_LENGTH: u16 = 45;
