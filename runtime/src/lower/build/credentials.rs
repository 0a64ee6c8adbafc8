//! Detects a credential from its text, regardless of its source. A false positive only omits a
//! default from the schema.

/// The prefixes that token issuers use, in a word of at least [`MIN_TOKEN_LENGTH`] characters.
const TOKEN_PREFIXES: [&str; 20] = [
    "eyJ",
    "ghp_",
    "gho_",
    "ghs_",
    "ghu_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "xoxp-",
    "xapp-",
    "sk-",
    "sk_live_",
    "hvs.",
    "hf_",
    "npm_",
    "AKIA",
    "ASIA",
    "AIza",
    "AGE-SECRET-KEY-",
];
const MIN_TOKEN_LENGTH: usize = 16;
const DIGEST_PREFIXES: [&str; 4] = ["sha256:", "sha384:", "sha512:", "sha256-"];

/// Values that tutorials and CI jobs use as passwords, and that are also ordinary defaults.
const PLACEHOLDERS: [&str; 24] = [
    "admin",
    "administrator",
    "changeit",
    "changeme",
    "database",
    "default",
    "development",
    "disabled",
    "example",
    "false",
    "guest",
    "keycloak",
    "kubernetes",
    "localhost",
    "minioadmin",
    "none",
    "password",
    "postgres",
    "postgresql",
    "production",
    "rabbitmq",
    "secret",
    "token",
    "true",
];

pub(super) fn is_placeholder(text: &str) -> bool {
    PLACEHOLDERS.iter().any(|placeholder| text.eq_ignore_ascii_case(placeholder))
}

/// Splits `name`, in any case convention, into lower-case words without digits.
pub(super) fn split_words(name: &str) -> Vec<String> {
    let is_same_word = |left: &u8, right: &u8| {
        left.is_ascii_alphabetic()
            && right.is_ascii_alphabetic()
            && !(left.is_ascii_lowercase() && right.is_ascii_uppercase())
    };
    let words = name.as_bytes().chunk_by(is_same_word).filter(|word| word[0].is_ascii_alphabetic());
    words.map(|word| String::from_utf8_lossy(word).to_ascii_lowercase()).collect()
}

/// Whether `name` denotes a credential, rather than a reference such as `secretName`, and `value`
/// is not a path, placeholder or template.
pub(super) fn is_credential_assignment(name: &str, value: &str) -> bool {
    const SUFFIXES: [&str; 8] = [
        "password",
        "passwd",
        "passphrase",
        "pwd",
        "token",
        "apikey",
        "clientsecret",
        "accountkey",
    ];
    let is_path = value.starts_with('/');
    !value.is_empty() && !is_path && !is_placeholder(value) && !is_template(value) && {
        let name = split_words(name).concat();
        SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
    }
}

pub(super) fn contains_credential(text: &str) -> bool {
    let is_separator =
        |character: char| character.is_whitespace() || matches!(character, ';' | '&' | '?' | ',');
    text.contains("PRIVATE KEY")
        || ["Bearer ", "Basic "].iter().any(|scheme| {
            text.strip_prefix(scheme)
                .is_some_and(|value| !value.contains(' ') && !is_template(value))
        })
        || text.split_whitespace().any(has_url_password)
        || text.split(is_separator).any(|word| {
            word.split_once('=').is_some_and(|(name, value)| is_credential_assignment(name, value))
                || contains_token(word)
        })
}

fn is_template(text: &str) -> bool {
    ["${", "$(", "{{"].iter().any(|opening| text.starts_with(opening))
}

/// Whether `word` is like `scheme://user:password@host`, or like Go's `user:password@tcp(host)`.
fn has_url_password(word: &str) -> bool {
    let Some((prefix, host)) = word.rsplit_once('@') else { return false };
    let user_info = match prefix.split_once("://") {
        _ if DIGEST_PREFIXES.iter().any(|digest| host.starts_with(digest)) => return false,
        Some((_, user_info)) => user_info,
        None if host.starts_with("tcp(") || host.starts_with("unix(") => prefix,
        None => return false,
    };
    user_info.split_once(':').is_some_and(|(user, password)| {
        let is_port = password.split_once('/').is_some_and(|(port, _)| port.parse::<u16>().is_ok());
        !user.contains('/') && !is_port && !password.is_empty() && !is_template(password)
    })
}

fn contains_token(word: &str) -> bool {
    // Strips a digest, which looks random but is public.
    let word =
        DIGEST_PREFIXES.iter().fold(word, |word, prefix| word.split(prefix).next().unwrap_or(word));
    let has_issuer_prefix = |part: &str| {
        part.len() >= MIN_TOKEN_LENGTH
            && TOKEN_PREFIXES.iter().any(|prefix| part.starts_with(prefix))
    };
    let is_base64 =
        word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=_-".contains(&byte))
            && word.contains(|character: char| character.is_ascii_uppercase());
    word.split(['/', ':', '=', '"', '@']).any(has_issuer_prefix)
        || is_base64 && is_random_text(word)
        || word.split(|character: char| !character.is_ascii_alphanumeric()).any(is_random_text)
}

/// Whether `text` looks random. In random text, about 40% of adjacent character pairs switch
/// between letter and digit, or from lower to upper case. Identifiers switch far less often.
fn is_random_text(text: &str) -> bool {
    let (mut digit_changes, mut case_changes) = (0, 0);
    for [left, right] in text.as_bytes().array_windows() {
        let are_alphanumeric = left.is_ascii_alphanumeric() && right.is_ascii_alphanumeric();
        digit_changes +=
            usize::from(are_alphanumeric && left.is_ascii_digit() != right.is_ascii_digit());
        case_changes += usize::from(left.is_ascii_lowercase() && right.is_ascii_uppercase());
    }
    text.len() >= MIN_TOKEN_LENGTH
        && digit_changes >= 2
        && (digit_changes + case_changes) * 5 >= text.len()
}

#[cfg(test)]
mod tests {
    use super::contains_credential;

    #[test]
    fn contains_credential_finds_passwords_keys_and_tokens() {
        for text in [
            "postgres://app:hunter2@db:5432/app",
            "redis://:pa/ss@cache",
            "app:hunter2@tcp(db:3306)/app",
            "host=db password=hunter2",
            "Server=db;Pwd=hunter2;",
            "https://example.com/hook?access_token=abc",
            "-----BEGIN EC PRIVATE KEY-----",
            "Bearer abc",
            "eyJhbGciOiJub25lIn0.e30.",
            "https://ghp_aaaaaaaaaaaaaaaaaaaa@example.com/repository",
            "9f86d081884c7d659a2feaa0c55ad015",
            "abcdef.0a1b2c3d4e5f6g7h",
            "kQ3v/Xr8mWz+Lp2TnB/4yHsJd6Fc",
        ] {
            assert!(contains_credential(text), "{text}");
        }
    }

    #[test]
    fn contains_credential_ignores_ordinary_defaults() {
        for text in [
            "postgres://app@db:5432/app",
            "postgres://app:${PASSWORD}@db",
            "https://example.com:8443/users/a@example.com",
            "oci://nginx:1.29@sha256:\
             9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
            "67e55044-10b1-426f-9247-bb680e5fe0c8",
            "/var/run/secrets/kubernetes.io/serviceaccount/token",
            "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
            "RequiredDuringSchedulingIgnoredDuringExecution",
            "k8s-s3-ec2-route53-v1beta1",
            "Basic authentication is off",
            "2026-05-01T12:00:00Z",
        ] {
            assert!(!contains_credential(text), "{text}");
        }
    }
}
