//! Pattern tests for IP addresses, socket addresses and networks.

use crate::pattern_test::{PatternTest, generate_number};
use ipnet::{IpNet, Ipv4Net, Ipv6Net};
use rand::RngExt;
use rand::rngs::StdRng;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};

const MAX_IPV6: Ipv6Addr = Ipv6Addr::from_bits(u128::MAX);
const MAPPED_IPV6: Ipv6Addr = Ipv4Addr::BROADCAST.to_ipv6_mapped();
const NONCANONICAL_IPV6: &[&str] = &[
    "2001:DB8::1",
    "2001:0db8:0:0:0:0:0:0001",
    "64:ff9b::192.0.2.1",
    "::192.0.2.1",
    "0:0:0:0:0:ffff:192.0.2.1",
];

pub fn build_address_tests() -> Vec<PatternTest> {
    let max_socket_v4 = SocketAddrV4::new(Ipv4Addr::BROADCAST, u16::MAX);
    let max_socket_v6 = SocketAddrV6::new(MAX_IPV6, u16::MAX, 0, u32::MAX);
    vec![
        PatternTest::new([Ipv4Addr::UNSPECIFIED, Ipv4Addr::BROADCAST], generate_ipv4)
            .expect_rejected(&["192.168.001.010", "::ffff:1.2.3.4"])
            .compare_with_parser((0..300).map(|octet| format!("{octet}.0.0.{octet}"))),
        PatternTest::new([Ipv6Addr::UNSPECIFIED, MAX_IPV6, MAPPED_IPV6], generate_ipv6)
            .expect_accepted(NONCANONICAL_IPV6)
            .expect_rejected(&["1.2.3.4", "::00001", "fe80::1%1", "1::2::3"])
            .compare_with_parser(generate_ipv6_group_counts()),
        PatternTest::new(
            [Ipv4Addr::BROADCAST.into(), MAX_IPV6.into(), IpAddr::V6(MAPPED_IPV6)],
            |rng| {
                if rng.random() { generate_ipv4(rng).into() } else { generate_ipv6(rng).into() }
            },
        )
        .expect_accepted(NONCANONICAL_IPV6)
        .expect_rejected(&["192.168.001.010", "10.0.0.0/8", ""])
        .compare_with_parser(generate_ipv6_group_counts()),
        PatternTest::new([max_socket_v4], generate_socket_v4)
            .compare_with_parser((0..70_000).map(|port| format!("0.0.0.0:{port}"))),
        PatternTest::new([max_socket_v6], generate_socket_v6).expect_rejected(&[
            "[::1%4294967296]:1",
            "[::1%eth0]:1",
            "::1:80",
        ]),
        PatternTest::new([SocketAddr::V4(max_socket_v4), max_socket_v6.into()], |rng| {
            if rng.random() {
                generate_socket_v4(rng).into()
            } else {
                generate_socket_v6(rng).into()
            }
        })
        .expect_rejected(&["0.0.0.0:65536", "1.2.3:80", "[1.2.3.4]:80", "localhost:80"]),
        PatternTest::new([Ipv4Net::default()], generate_network_v4)
            .compare_with_parser((0..200).map(|length| format!("10.0.0.1/{length}"))),
        PatternTest::new([Ipv6Net::default(), MAPPED_IPV6.into()], generate_network_v6)
            .compare_with_parser((0..200).map(|length| format!("fd00::/{length}")))
            .compare_with_parser(generate_ipv6_group_counts().map(|address| address + "/64")),
        PatternTest::new(
            [IpNet::V4(Ipv4Addr::BROADCAST.into()), IpNet::V6(MAX_IPV6.into())],
            |rng| {
                if rng.random() {
                    generate_network_v4(rng).into()
                } else {
                    generate_network_v6(rng).into()
                }
            },
        )
        .expect_accepted(&["FD00::/8"])
        .expect_rejected(&["10.0.0.0/33", "010.0.0.0/8", "::/129", "10.0.0.0"]),
    ]
}

/// Generates IPv6 strings with 0 to 9 groups on each side of `::`, and with 0 to 9 groups and no
/// `::`.
fn generate_ipv6_group_counts() -> impl Iterator<Item = String> {
    let join_groups = |count| vec!["1"; count].join(":");
    let compressed = (0..10).flat_map(move |left| {
        (0..10).map(move |right| join_groups(left) + "::" + &join_groups(right))
    });
    compressed.chain((0..10).map(join_groups))
}

fn generate_ipv4(rng: &mut StdRng) -> Ipv4Addr {
    Ipv4Addr::from_bits(rng.random())
}

fn generate_ipv6(rng: &mut StdRng) -> Ipv6Addr {
    if rng.random_ratio(1, 10) {
        return generate_ipv4(rng).to_ipv6_mapped();
    }
    [(); 8].map(|()| if rng.random() { 0 } else { generate_number(rng, 0xffff) as u16 }).into()
}

fn generate_socket_v4(rng: &mut StdRng) -> SocketAddrV4 {
    SocketAddrV4::new(generate_ipv4(rng), generate_number(rng, 0xffff) as u16)
}

fn generate_socket_v6(rng: &mut StdRng) -> SocketAddrV6 {
    SocketAddrV6::new(
        generate_ipv6(rng),
        generate_number(rng, 0xffff) as u16,
        0,
        generate_number(rng, u32::MAX.into()) as u32,
    )
}

fn generate_network_v4(rng: &mut StdRng) -> Ipv4Net {
    Ipv4Net::new(generate_ipv4(rng), rng.random_range(0..=32)).unwrap()
}

fn generate_network_v6(rng: &mut StdRng) -> Ipv6Net {
    Ipv6Net::new(generate_ipv6(rng), rng.random_range(0..=128)).unwrap()
}
