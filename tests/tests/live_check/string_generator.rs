//! Generates regex patterns, and valid and slightly invalid strings for each `format`.

use structural_schema_tests::rng::SeededRng;

#[rustfmt::skip]
pub const FORMATS: &[(&str, &[&str])] = &[
    ("date", &["2024-02-29", "0001-12-31"]),
    ("date-time", &["2024-02-29T23:59:59Z", "2024-01-01t10:00:00.5+05:30"]),
    ("datetime", &["2024-02-29T23:59:59-01:00"]),
    ("duration", &["1h30m", "-1.5s", "3 days", "0", "2wk 5µs", ".5ms", "9223372036854775807ns"]),
    ("byte", &["YQ==", "YWI=", "ab+/"]),
    ("uuid", &["123e4567-e89b-12d3-a456-426614174000"]),
    ("uuid3", &["123e4567-e89b-32d3-a456-426614174000"]),
    ("uuid4", &["123E4567e89b42d3A456426614174000"]),
    ("uuid5", &["123e4567-e89b-52d3-8456-426614174000"]),
    ("ipv4", &["1.2.3.4", "010.0.0.255", "::ffff:1.2.3.4", "00001::1.02.3.4"]),
    ("ipv6", &["::1", "1:2:3:4:5:6:7:8", "fe80::0001", "::1.2.3.4", "1:2:3:4:5:6:7::"]),
    ("cidr", &["10.0.0.1/8", "1.2.3.04/032", "::/128", "::ffff:1.2.3.4/100"]),
    ("mac", &["00:11:22:33:44:55", "00-11-22-33-44-55-66-77", "0011.2233.44aa", "001122334455"]),
    ("uri", &[
        "https://u:p@a.b:80/c%20d?e=f#g", "/a", "urn:a", "http://[::1]:80/", "a://[fe80::1%25e]",
        "*", "//a", "a://%c3",
    ]),
    ("email", &["a@b.c", "A B <a.b@c>", "\"a b\"@c (d)", "g: a@b;", "a@[1.2.3.4]", "A (c) <a@b>"]),
    ("hostname", &["a.example.com", "a-b", "ab", "é€.a-b.cd", "1.ab"]),
    ("bsonobjectid", &["507f1f77bcf86cd799439011"]),
    ("isbn", &["0-8044-2957-X", "978-3-16-148410-0"]),
    ("isbn10", &["3836221195"]),
    ("isbn13", &["978 3836221191"]),
    ("creditcard", &[
        "4111 1111 1111 1111", "378282246310005", "6011111111111117", "3530111333300000",
        "5555555555554444",
    ]),
    ("ssn", &["123-45-6789", "123 45 6789"]),
    ("hexcolor", &["#fff", "A0b1c2"]),
    ("rgbcolor", &["rgb(0,10,255)", "rgb( 1 , 2 , 3 )"]),
    ("password", &["a"]),
    ("k8s-short-name", &["a-b"]),
    ("k8s-long-name", &["a.b"]),
    ("int64", &["1"]),
    ("unknown", &["a"]),
];

#[rustfmt::skip]
const PATTERN_PARTS: &[&str] = &[
    "a", "b", "A", "1", "é", ".", "^", "$", "|", "*", "+", "?", "*?", "{2}", "{1,}", "{0,2}",
    "{,2}", "{01}", "{40}",
    "{1001}", "{", "}", "(", ")", "(a)", "(?:a|b)", "(a{30})", "(?i)", "(?s:.)", "(?m)", "(?-i)",
    "(?U)", "(?x)", "(?)",
    "(?P<n>a)", "(?<n>b)", "(?=a)", "[", "]", "[^", "[a-c]", "[^a]", "[]a]", "[a-]", "[\\d-a]",
    "[a-\\d]", "[[:alpha:]]",
    "[[:^digit:]]", "[:x:]", "-", "&&", "~~", " ", "#", "\\d", "\\W", "\\s", "\\b", "\\B", "\\A",
    "\\z", "\\Z", "\\pL",
    "\\PL", "\\p{Lu}", "\\p{^Ll}", "\\p{Latin}", "\\p{latin}", "\\p{Latn}", "\\p{Letter}",
    "\\p{Any}", "\\p{ASCII}",
    "\\p{Old_Italic}", "\\p{SignWriting}", "\\p{Cs}", "\\p{LC}", "\\p{Cased_Letter}", "\\p{punct}",
    "\\p{Alpha}", "\\Q", "\\E",
    "\\Q.\\E", "\\x41", "\\x{e9}", "\\x{D800}", "\\101", "\\0", "\\1", "\\8", "\\n", "\\-", "\\_",
    "\\<", "\\e", "\\C", "\\",
];

pub fn generate_pattern(rng: &mut SeededRng) -> String {
    (0..=rng.next_index(4)).map(|_| rng.choose_item(PATTERN_PARTS)).collect()
}

pub fn generate_string(rng: &mut SeededRng, format: Option<&str>) -> String {
    let Some((_, samples)) = FORMATS.iter().find(|(name, _)| Some(*name) == format) else {
        return (0..rng.next_index(4))
            .map(|_| rng.choose_item(&["a", "a", "b", "A", "1", "é", "-", " ", "\n", "]"]))
            .collect();
    };
    let sample = rng.choose_item(samples).to_owned();
    (0..rng.next_index(3))
        .fold(sample, |text, _| rng.mutate_string(&text, "0019afAxTZ.:-/+=%@ \"<>()[]#?,;_é\n"))
}
