use semver::{Comparator, Version, VersionReq};

const NUMBER: &str = numbers_up_to!(u64::MAX);

/// A pre-release identifier. A numeric identifier has no leading zero.
const PRERELEASE_PART: &str = "(0|[1-9][0-9]*|[0-9]*[A-Za-z-][0-9A-Za-z-]*)";
const BUILD_PART: &str = "[0-9A-Za-z-]+";
const PRERELEASE: &str = concat_pattern!("(-", PRERELEASE_PART, r"(\.", PRERELEASE_PART, ")*)?");
const BUILD: &str = concat_pattern!(r"(\+", BUILD_PART, r"(\.", BUILD_PART, ")*)?");
const PATCH: &str = concat_pattern!(NUMBER, PRERELEASE, BUILD);

const WILDCARD: &str = "[*xX]";
/// The part of a comparator after the major version and its dot. No number may follow a wildcard.
const FROM_MINOR: &str = alternation!(
    concat_pattern!(WILDCARD, r"(\.", WILDCARD, ")?"),
    concat_pattern!(NUMBER, r"(\.", alternation!(WILDCARD, PATCH), ")?")
);
const COMPARATOR: &str =
    concat_pattern!(" *(([<>]=?|[=~^]) *)?", NUMBER, r"(\.", FROM_MINOR, ")? *");

/// A version requirement. semver parses at most 32 comparators.
const REQUIREMENT: &str = alternation!(
    concat_pattern!(" *", WILDCARD, " *"),
    concat_pattern!(COMPARATOR, "(,", COMPARATOR, "){0,31}")
);

impl_shapes! {
    Version => string_shape!("Version", Single, pattern: anchored!("(", NUMBER, r"\.){2}", PATCH));
    VersionReq => string_shape!("VersionReq", Several, pattern: anchored!(REQUIREMENT));
    Comparator => string_shape!("Comparator", Several, pattern: anchored!(COMPARATOR));
}
