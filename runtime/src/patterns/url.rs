//! URLs, as the WHATWG URL Standard parses them. No pattern can validate the Punycode in a label
//! that starts with `xn--`.

use super::net::{IPV4, IPV6_IN_HEX, PORT_NUMBER};

/// The schemes that require a host, in either case. `(?i)` would also match the Unicode `ſ` for
/// `s`.
const NETWORK_SCHEME: &str = "(((?i:http|w)|[Ww][Ss])[Ss]|(?i:http|ftp))";
const FILE_SCHEME: &str = "(?i:file)://";
const SCHEME_CHARACTER: &str = "[a-z0-9+.-]";
const SCHEME_REST: &str = concat_pattern!(SCHEME_CHARACTER, "*");

/// Any lower-case scheme other than `file`, `ftp`, `http`, `https`, `ws` and `wss`. The first
/// alternative differs from those names at some character or extends one, and the second is a
/// proper prefix of one.
const OTHER_SCHEME: &str = alternation!(
    concat_pattern!(
        "([a-egi-vx-z]|f[a-hj-su-z0-9+.-]|fi[a-km-z0-9+.-]|fil[a-df-z0-9+.-]|",
        "(ft|htt)[a-oq-z0-9+.-]|ht?[a-su-z0-9+.-]|",
        "(http|ws?)[a-rt-z0-9+.-]|(file|ftp|https|wss)",
        SCHEME_CHARACTER,
        ")",
        SCHEME_REST,
    ),
    "f(t|il?)?|ht{0,2}|w",
);

/// The punctuation that a host may have, other than `.` and `%`. It ends with `-`, so it must end
/// its class.
const HOST_PUNCTUATION: &str = r#"!"$&-,;=_`{}~-]"#;
const LABEL_CHARACTER: &str = concat_pattern!("[0-9A-Za-z", HOST_PUNCTUATION);
/// A label that is not a decimal or hexadecimal number. A host that ends in a number must be an
/// IPv4 address.
const NON_NUMERIC_LABEL: &str = concat_pattern!(
    alternation!(
        concat_pattern!("([1-9][0-9]*|0[0-9]+)?[A-Za-z", HOST_PUNCTUATION),
        concat_pattern!("0[A-WYZa-wyz", HOST_PUNCTUATION),
        concat_pattern!("0[Xx][0-9A-Fa-f]*[G-Zg-z", HOST_PUNCTUATION),
    ),
    LABEL_CHARACTER,
    "*",
);
const LABELS: &str = concat_pattern!("(", LABEL_CHARACTER, r"*\.)*");
const DOMAIN_OR_IPV4: &str = alternation!(
    concat_pattern!(LABELS, alternation!(concat_pattern!(NON_NUMERIC_LABEL, r"\.?"), r"\.")),
    IPV4
);
/// The host under [`OTHER_SCHEME`], which the parser does not interpret.
const OPAQUE_HOST: &str = concat_pattern!("[0-9A-Za-z.%", HOST_PUNCTUATION, "+");
const IPV6_HOST: &str = concat_pattern!(r"\[", IPV6_IN_HEX, r"\]");

const USER_INFO: &str = r"([^/?#\\]*@)?";
const PORT: &str = concat_pattern!("(:", PORT_NUMBER, "?)?");

const UP_TO_PATH: &str = alternation!(
    concat_pattern!(
        alternation!(
            concat_pattern!(NETWORK_SCHEME, "://", USER_INFO, DOMAIN_OR_IPV4),
            concat_pattern!(OTHER_SCHEME, "://", USER_INFO, OPAQUE_HOST),
            concat_pattern!("(", NETWORK_SCHEME, "|", OTHER_SCHEME, ")://", USER_INFO, IPV6_HOST),
        ),
        PORT,
    ),
    concat_pattern!(FILE_SCHEME, alternation!(DOMAIN_OR_IPV4, IPV6_HOST), "?"),
);
/// A URL without a host. The parser removes tabs and line breaks, so none may hide a `//`.
const WITHOUT_HOST: &str = concat_pattern!(OTHER_SCHEME, r":(/?([^/\t\n\r].*)?|//([/?#].*)?)");

pub const URL: &str =
    anchored!(alternation!(concat_pattern!(UP_TO_PATH, "([/?#].*)?"), WITHOUT_HOST));
