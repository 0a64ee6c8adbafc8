//! Approximates each string format with patterns.

use structural_schema_types::name_syntax::{MAX_DOMAIN_LENGTH, MAX_LABEL_LENGTH};

pub(crate) struct FormatPatterns {
    /// Valid strings: a typical one, followed by edge cases that the server accepts.
    pub samples: &'static [&'static str],
    /// Every string that matches this pattern is valid.
    pub sufficient: &'static str,
    /// Every valid string matches this pattern.
    pub necessary: &'static str,
    /// The formats that accept every string of this format.
    pub superset_formats: &'static [&'static str],
}

pub(crate) const DOMAIN_NAME_PATTERN: &str =
    r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$";
const UUID_PATTERN: &str = "^[[:xdigit:]]{8}(-?[[:xdigit:]]{4}){3}-?[[:xdigit:]]{12}$";
const DATE_TIME_PATTERN: &str = concat!(
    r"^[12]\d{3}-(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])",
    r"T([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?(Z|[+-](0\d|1[0-2]):[0-5]\d)$",
);
const IPV4_PATTERN: &str =
    r"^((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)\.){3}(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)$";

/// Returns the pattern and the maximum length that are equivalent to the CEL format `name`, such as
/// `dns1123Label`.
pub(crate) fn find_name_syntax(name: &str) -> Option<(&'static str, usize)> {
    Some(match name {
        "dns1123Label" => ("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$", MAX_LABEL_LENGTH),
        "dns1035Label" => ("^[a-z]([-a-z0-9]*[a-z0-9])?$", MAX_LABEL_LENGTH),
        "dns1123Subdomain" => (DOMAIN_NAME_PATTERN, MAX_DOMAIN_LENGTH),
        "labelValue" => ("^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$", MAX_LABEL_LENGTH),
        _ => return None,
    })
}

impl FormatPatterns {
    /// Returns the patterns for `name`, a format that the server enforces, without hyphens.
    pub fn from_name(name: &str) -> FormatPatterns {
        let format = |samples, sufficient| FormatPatterns {
            samples,
            sufficient,
            necessary: "(?s).",
            superset_formats: &[],
        };
        let with_necessary = |necessary, format| FormatPatterns { necessary, ..format };
        let create_exact =
            |samples, pattern| FormatPatterns { necessary: pattern, ..format(samples, pattern) };
        let uuid = |samples, sufficient| FormatPatterns {
            necessary: UUID_PATTERN,
            superset_formats: &["uuid"],
            ..format(samples, sufficient)
        };
        match name {
            "bsonobjectid" => create_exact(&["507f1f77bcf86cd799439011"], "^[[:xdigit:]]{24}$"),
            "byte" => format(&["YQ==", "YWE=", "+/+/", "YR=="], "^([A-Za-z0-9+/]{4})+$"),
            "cidr" => with_necessary(
                "/",
                format(
                    &[
                        "10.0.0.0/8",
                        "2001:db8::/32",
                        "0.0.0.0/0",
                        "::/0",
                        "10.0.0.1/32",
                        "010.0.0.0/08",
                    ],
                    r"^10\.\d\.\d\.[1-9]?\d/([12]?\d|3[0-2])$",
                ),
            ),
            "creditcard" => {
                format(&["4111111111111111", "4111 1111 1111 1111"], "^4111-*111111111111$")
            }
            "date" => FormatPatterns {
                necessary: r"^\d{4}-\d\d-\d\d$",
                ..format(
                    &["2020-01-01", "0000-01-01", "9999-12-31", "2020-02-29"],
                    r"^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])$",
                )
            },
            "datetime" => with_necessary(
                r"^\d{4}-\d\d-\d\d[Tt]",
                format(
                    &[
                        "2020-01-01T00:00:00Z",
                        "2020-02-29T23:59:59.123456789+05:30",
                        "2020-01-01t00:00:00z",
                        "0000-01-01T00:00:00Z",
                        "9999-12-31T23:59:59Z",
                        "2020-01-01T00:00:00+99:99",
                    ],
                    DATE_TIME_PATTERN,
                ),
            ),
            "duration" => format(
                &["1s", "1h30m", "1.5h", "0", "-1s", "1d", "2 weeks"],
                r"^([1-9]\d{0,2}(h|m|s|ms)){1,9}$",
            ),
            "email" => with_necessary(
                "@",
                format(
                    &["a@example.com", "A <a@example.com>", "a@b"],
                    r"^[a-z0-9]+@[a-z]+(\.[a-z]+)*$",
                ),
            ),
            "hexcolor" => create_exact(&["#ffffff", "FFF"], "^#?([[:xdigit:]]{3}){1,2}$"),
            "hostname" => format(
                &["example.com", "a", "EXAMPLE.com", "é.com"],
                r"^[a-z]{1,63}(\.[a-z]{2,62}){0,3}$",
            ),
            "ipv4" => with_necessary(
                r"\.",
                format(
                    &["10.0.0.1", "0.0.0.0", "255.255.255.255", "010.0.0.1", "::ffff:10.0.0.1"],
                    IPV4_PATTERN,
                ),
            ),
            "ipv6" => with_necessary(
                ":",
                format(
                    &[
                        "2001:db8::1",
                        "::",
                        "::ffff:10.0.0.1",
                        "FFFF:ffff:ffff:ffff:ffff:ffff:ffff:ffff",
                    ],
                    "^([[:xdigit:]]{1,4}:){7}[[:xdigit:]]{1,4}$",
                ),
            ),
            "isbn" => format(&["0306406152", "9780306406157"], "^0-*306406152$"),
            "isbn10" => FormatPatterns {
                superset_formats: &["isbn"],
                ..format(&["0306406152"], "^0-*306406152$")
            },
            "isbn13" => FormatPatterns {
                superset_formats: &["isbn"],
                ..format(&["9780306406157"], "^978-*0306406157$")
            },
            "k8slongname" => FormatPatterns {
                necessary: DOMAIN_NAME_PATTERN,
                ..format(&["example.com", "1"], r"^[a-z0-9]{1,63}(\.[a-z0-9]{1,62}){0,3}$")
            },
            "k8sshortname" => FormatPatterns {
                superset_formats: &["k8slongname"],
                ..create_exact(&["a", "1-a"], "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$")
            },
            "mac" => format(
                &["00:00:5e:00:53:01", "0000.5e00.5301"],
                "^([[:xdigit:]]{2}:){5}[[:xdigit:]]{2}$",
            ),
            "rgbcolor" => format(&["rgb(0,0,0)", "rgb(255, 255, 255)"], r"^rgb\(\d, *\d, *\d\)$"),
            "ssn" => create_exact(&["000-00-0000"], r"^\d{3}[- ]\d{2}[- ]\d{4}$"),
            "uri" => format(
                &["https://example.com", "/a", "a:b", "https://a:99999/?b#c"],
                r"^[a-z]+://[a-z0-9]+(\.[a-z0-9]+)*(/[-a-zA-Z0-9._]*)*$",
            ),
            "uuid" => create_exact(
                &["123e4567-e89b-42d3-a456-426614174000", "123E4567E89B02D30456426614174000"],
                UUID_PATTERN,
            ),
            "uuid3" => {
                uuid(&["123e4567-e89b-32d3-a456-426614174000"], "^[0-9a-f]{12}3[0-9a-f]{19}$")
            }
            "uuid4" => uuid(
                &["123e4567-e89b-42d3-a456-426614174000"],
                "^[0-9a-f]{12}4[0-9a-f]{3}8[0-9a-f]{15}$",
            ),
            "uuid5" => uuid(
                &["123e4567-e89b-52d3-a456-426614174000"],
                "^[0-9a-f]{12}5[0-9a-f]{3}8[0-9a-f]{15}$",
            ),
            _ => FormatPatterns { necessary: "", ..format(&["a"], "$a") },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{FormatPatterns, find_name_syntax};
    use crate::go::{format, pattern};
    use crate::release::Release;
    use crate::solver::strings::generate_samples;
    use structural_schema_types::name_syntax;
    use structural_schema_types::server::STRING_FORMATS;

    #[test]
    fn find_name_syntax_agrees_with_name_validators() {
        let validators: [(_, fn(&str) -> _); 4] = [
            ("dns1123Label", name_syntax::validate_dns1123_label),
            ("dns1035Label", name_syntax::validate_dns1035_label),
            ("dns1123Subdomain", name_syntax::validate_dns1123_subdomain),
            ("labelValue", name_syntax::validate_label_value),
        ];
        let extend = |texts: &Vec<String>| {
            let longer =
                texts.iter().flat_map(|text| "aA1-._é".chars().map(move |c| format!("{text}{c}")));
            Some(longer.collect())
        };
        let short_texts =
            std::iter::successors(Some(vec![String::new()]), extend).take(5).flatten();
        let texts: Vec<_> = short_texts.chain([63, 64, 253, 254].map(|n| "a".repeat(n))).collect();
        for (name, validate) in validators {
            let (source, max_length) = find_name_syntax(name).unwrap();
            let regex = pattern::compile_regex(source).unwrap();
            for text in &texts {
                let is_match = regex.is_match(text) && text.len() <= max_length;
                assert_eq!(is_match, validate(text).is_ok(), "{name}: {text:?}");
            }
        }
    }

    #[test]
    fn format_patterns_agree_with_format_validators() {
        let names = STRING_FORMATS.iter().chain(&["k8s-short-name", "k8s-long-name"]);
        for name in names.map(|name| name.replace('-', "")).filter(|name| name != "password") {
            let patterns = FormatPatterns::from_name(&name);
            let matching = generate_samples(patterns.sufficient);
            assert!(!matching.is_empty(), "{name}");
            for text in patterns.samples.iter().copied().chain(matching.iter().map(String::as_str))
            {
                for name in patterns.superset_formats.iter().copied().chain([name.as_str()]) {
                    assert!(
                        format::find_object_validator(name, Release::NEWEST.to_feature_set())
                            .unwrap()(text),
                        "{name} rejects {text:?}"
                    );
                }
                assert!(
                    pattern::compile_regex(patterns.necessary).unwrap().is_match(text),
                    "{name}: {text:?}"
                );
            }
        }
    }
}
