use crate::patterns::uuid::{HYPHENATED, SIMPLE, UUID};
use uuid::fmt::{Braced, Hyphenated, Simple, Urn};
use uuid::{NonNilUuid, Uuid};

// RE2 has no negation, so the non-nil pattern enumerates the positions of the first nonzero digit.
// It uses `(?i)` and lower-case classes to stay short.
const DIGIT: &str = "[0-9a-f]";
const NONZERO: &str = "[1-9a-f]";
const NONZERO_2: &str =
    alternation!(concat_pattern!(NONZERO, DIGIT), concat_pattern!("0", NONZERO));
const NONZERO_4: &str =
    alternation!(concat_pattern!(NONZERO_2, DIGIT, "{2}"), concat_pattern!("00", NONZERO_2));
const NONZERO_8: &str =
    alternation!(concat_pattern!(NONZERO_4, DIGIT, "{4}"), concat_pattern!("0{4}", NONZERO_4));
const NONZERO_12: &str =
    alternation!(concat_pattern!(NONZERO_8, DIGIT, "{4}"), concat_pattern!("0{8}", NONZERO_4));
const NONZERO_FIRST_GROUPS: &str = alternation!(
    concat_pattern!(NONZERO_8, "(-", DIGIT, "{4}){3}"),
    concat_pattern!("0{8}-", NONZERO_4, "(-", DIGIT, "{4}){2}"),
    concat_pattern!("0{8}-0{4}-", NONZERO_4, "-", DIGIT, "{4}"),
    concat_pattern!("0{8}(-0{4}){2}-", NONZERO_4),
);
const NON_NIL: &str = alternation!(
    concat_pattern!(NONZERO_FIRST_GROUPS, "-", DIGIT, "{12}"),
    concat_pattern!("0{8}(-0{4}){3}-", NONZERO_12),
    // The form without hyphens is never serialized, so it may require a nonzero version digit,
    // which every standard UUID has.
    concat_pattern!(DIGIT, "{12}", NONZERO, DIGIT, "{19}"),
);

impl_shapes! {
    Uuid => string_shape!("Uuid", Uuid, formats: ["uuid"], pattern: UUID, max_length: 36);
    NonNilUuid => string_shape!(
        "NonNilUuid",
        Uuid,
        formats: ["uuid"],
        pattern: anchored!("(?i)", NON_NIL),
        max_length: 36
    );
    Hyphenated => string_shape!(
        "Hyphenated",
        Uuid,
        formats: ["uuid"],
        pattern: anchored!(HYPHENATED),
        max_length: 36
    );
    Simple => string_shape!("Simple", Uuid, pattern: anchored!(SIMPLE), max_length: 32);
    Braced =>
        string_shape!("Braced", Uuid, pattern: anchored!(r"\{", HYPHENATED, r"\}"), max_length: 38);
    Urn => string_shape!("Urn", Uuid, pattern: anchored!("urn:uuid:", HYPHENATED), max_length: 45);
}
