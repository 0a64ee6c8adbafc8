//! The standard library's addresses.

use crate::patterns::net::{IP, IPV4, IPV6, MAX_IP_LENGTH, PORT_NUMBER};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};

const IPV6_HOST: &str = concat_pattern!(r"\[", IPV6, "(%", numbers_up_to!(u32::MAX), r")?\]");
const PORT: &str = concat_pattern!(":", PORT_NUMBER);

impl_shapes! {
    IpAddr => string_shape!("IpAddr", Several, pattern: anchored!(IP), max_length: MAX_IP_LENGTH);
    Ipv4Addr => string_shape!(
        "Ipv4Addr",
        Single,
        formats: ["ipv4"],
        pattern: anchored!(IPV4),
        max_length: 15
    );
    Ipv6Addr => string_shape!(
        "Ipv6Addr",
        Several,
        formats: ["ipv6"],
        pattern: anchored!(IPV6),
        max_length: MAX_IP_LENGTH
    );
    SocketAddr => string_shape!(
        "SocketAddr",
        Several,
        pattern: anchored!(alternation!(IPV4, IPV6_HOST), PORT),
        max_length: 64
    );
    SocketAddrV4 =>
        string_shape!("SocketAddrV4", Single, pattern: anchored!(IPV4, PORT), max_length: 21);
    SocketAddrV6 =>
        string_shape!("SocketAddrV6", Several, pattern: anchored!(IPV6_HOST, PORT), max_length: 64);
}
