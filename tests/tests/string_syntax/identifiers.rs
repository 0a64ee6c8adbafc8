//! Pattern tests for versions, UUIDs, byte strings, quantities and URLs.

use crate::pattern_test::{PatternTest, generate_number};
use k8s_openapi::ByteString;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use semver::{Comparator, Op, Version, VersionReq};
use uuid::{NonNilUuid, Uuid};

const VALID_UUIDS: &[&str] =
    &["6F1C2A9E-3B4D-4E5F-8A7B-9C0D1E2F3A4B", "6f1c2a9e3b4d4e5f8a7b9c0d1e2f3a4b"];
const VALID_COMPARATORS: &[&str] =
    &["^1.2", "1", ">= 1.2.3-rc.1+build", "~0.1", "1.x", "1.*.*", " =1.2.X "];
const INVALID_COMPARATORS: &[&str] =
    &["", "v1", "1.*.3", "1.2-rc", "01", "==1", "18446744073709551616"];

const VALID_URLS: &[&str] = &[
    "HTTPS://Example.com",
    "http://a:@10.0.0.1:/",
    "s3://Bucket:0",
    "file:///a",
    "mailto:a@b",
    "ws://[::A]:65535",
    "http://0xg",
];
const INVALID_URLS: &[&str] = &[
    "/path",
    "https://",
    "https:",
    "http://a:80800",
    "http://${HOST}:${PORT}/",
    "http://a b",
    "http://a.256",
    "file://a:1",
    "a://:1",
];

pub fn build_identifier_tests() -> Vec<PatternTest> {
    let boundary_uuids = [Uuid::nil(), Uuid::max()];
    let single_digit_uuids =
        (0..32).map(|digit| NonNilUuid::new(Uuid::from_u128(1 << (4 * digit))).unwrap());
    let join_comparators = |count| vec![">1"; count].join(", ");
    vec![
        PatternTest::new(
            [Version::new(0, 0, 0), Version::new(u64::MAX, u64::MAX, u64::MAX)],
            generate_version,
        )
        .expect_rejected(&["1.2", "1.2.3-01", "1.2.3-a..b", "18446744073709551616.0.0"]),
        PatternTest::new([], generate_comparator)
            .expect_accepted(VALID_COMPARATORS)
            .expect_rejected(INVALID_COMPARATORS)
            .expect_rejected(&["*"]),
        PatternTest::new([VersionReq::STAR], |rng| {
            (0..generate_number(rng, 4)).map(|_| generate_comparator(rng)).collect()
        })
        .expect_accepted(VALID_COMPARATORS)
        .expect_accepted(&[">=1.2,<2", "x", &join_comparators(32)])
        .expect_rejected(INVALID_COMPARATORS)
        .expect_rejected(&[">=1 <2", "1 || 2", "*, 1", "1,", &join_comparators(33)]),
        PatternTest::new(boundary_uuids, generate_uuid)
            .expect_accepted(VALID_UUIDS)
            .expect_rejected(&["6f1c2a9e-3b4d4e5f8a7b9c0d1e2f3a4b"]),
        PatternTest::new(single_digit_uuids, |rng| NonNilUuid::new(generate_uuid(rng)).unwrap())
            .expect_accepted(VALID_UUIDS)
            .expect_rejected(&[&Uuid::nil().to_string(), &"0".repeat(32)]),
        PatternTest::new(boundary_uuids.map(Uuid::hyphenated), |rng| {
            generate_uuid(rng).hyphenated()
        }),
        PatternTest::new(boundary_uuids.map(Uuid::simple), |rng| generate_uuid(rng).simple()),
        PatternTest::new(boundary_uuids.map(Uuid::braced), |rng| generate_uuid(rng).braced()),
        PatternTest::new(boundary_uuids.map(Uuid::urn), |rng| generate_uuid(rng).urn()),
        PatternTest::new([ByteString(vec![])], |rng| {
            ByteString((0..generate_number(rng, 16)).map(|_| rng.random()).collect())
        })
        .expect_rejected(&["YQ", "YR==", "_w=="]),
        // `Quantity` deserializes any string, so the samples follow the Kubernetes quantity
        // grammar.
        PatternTest::new([], |rng| {
            Quantity(format!(
                "{}{}",
                generate_number(rng, u64::MAX),
                ["", "m", "Gi", ".5k", "e-3"].choose(rng).unwrap()
            ))
        })
        .expect_rejected(&["1GB", "1 Gi", ""]),
        PatternTest::new([], generate_url)
            .expect_accepted(VALID_URLS)
            .expect_rejected(INVALID_URLS),
    ]
}

/// Parses random concatenations of URL parts until one is valid.
fn generate_url(rng: &mut StdRng) -> url::Url {
    const PARTS: [&[&str]; 7] = [
        &[
            "http", "https", "ws", "wss", "ftp", "file", "s3", "h", "htt", "httpx", "ftps", "fil",
            "filer", "w", "wss2", "a+b",
        ],
        &["://", "://", "://", ":", ":/", ":///"],
        &["", "", "user@", "u:p\\é@", ":p@"],
        &[
            "",
            "a",
            "Bücher",
            "1.",
            "0x",
            "a_b.",
            "${x}",
            ".",
            "a%20",
            "[::ffff:1.2.3.4]",
            "[1:0:0:2::]",
            "'\"`",
        ],
        &["", "", "example.com", "1", "0xf", "0xg", "1e", "."],
        &["", "", ":0", ":443", ":65535"],
        &["", "/", "/.//a b", "?q=#f", "\\a", "#\n"],
    ];
    std::iter::repeat_with(|| PARTS.map(|choices| *choices.choose(rng).unwrap()).concat())
        .find_map(|text| text.parse().ok())
        .unwrap()
}

fn generate_uuid(rng: &mut StdRng) -> Uuid {
    Uuid::from_u128(rng.random::<u128>() >> rng.random_range(0..128) | 1)
}

fn generate_version(rng: &mut StdRng) -> Version {
    let [major, minor, patch] = [(); 3].map(|()| generate_number(rng, u64::MAX));
    let pre = ["", "0", "rc.10", "00a.-", "99999999999999999999999"]
        .choose(rng)
        .unwrap()
        .parse()
        .unwrap();
    let build = ["", "007", "git-1.A"].choose(rng).unwrap().parse().unwrap();
    Version { major, minor, patch, pre, build }
}

fn generate_comparator(rng: &mut StdRng) -> Comparator {
    let operators = [
        Op::Exact,
        Op::Greater,
        Op::GreaterEq,
        Op::Less,
        Op::LessEq,
        Op::Tilde,
        Op::Caret,
        Op::Wildcard,
    ];
    let Version { major, minor, patch, pre, .. } = generate_version(rng);
    let [minor, patch] = [minor, patch].map(|number| rng.random_ratio(2, 3).then_some(number));
    Comparator { op: *operators.choose(rng).unwrap(), major, minor, patch, pre }
}
