//! Detects secrets in defaults and examples. A default function may read the environment or a file,
//! and users commit their CRDs.

use super::credentials::{
    contains_credential, is_credential_assignment, is_placeholder, split_words,
};
use crate::lower::model::constraint::Constraint;
use crate::lower::model::json_shape::JsonShape;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;
use std::cell::OnceCell;

/// The minimum length of a secret, in characters. Shorter values, such as `true` or a port, would
/// cause false positives.
const MIN_SECRET_CHARS: usize = 8;

/// The values of the environment variables that are named like a secret. They are read on first
/// use.
#[derive(Default)]
pub(crate) struct SecretDetector(OnceCell<Vec<String>>);

impl SecretDetector {
    /// Whether `default`, the default of the field `name`, contains a secret.
    pub fn detect_in_field(&self, name: &str, shape: &JsonShape, default: &Value) -> bool {
        let is_in_schema = shape.constraints.iter().any(
            |constraint| matches!(constraint, Constraint::Enum(values) if values.contains(default)),
        );
        !is_in_schema && self.detect_in_entry(name, default)
    }

    pub fn detect_in_value(&self, value: &Value) -> bool {
        match value {
            Value::Null | Value::Bool(_) => false,
            Value::Number(number) => self.contains_variable(&number.to_string()),
            Value::String(text) => match STANDARD.decode(text).map(String::from_utf8) {
                // Kubernetes writes bytes in base64. Encoded text looks random, so only the decoded
                // text is classified.
                Ok(Ok(decoded))
                    if !decoded.contains(|character: char| {
                        character.is_control() && !character.is_whitespace()
                    }) =>
                {
                    self.contains_variable(text) || self.detect_in_text(&decoded)
                }
                Ok(Ok(decoded)) if self.contains_variable(&decoded) => true,
                Ok(Err(error))
                    if self.contains_variable(&String::from_utf8_lossy(error.as_bytes())) =>
                {
                    true
                }
                _ => self.detect_in_text(text),
            },
            Value::Array(items) => {
                let bytes: Option<Vec<u8>> =
                    items.iter().map(|item| item.as_u64()?.try_into().ok()).collect();
                bytes.is_some_and(|bytes| self.detect_in_text(&String::from_utf8_lossy(&bytes)))
                    || items.iter().any(|item| self.detect_in_value(item))
            }
            Value::Object(fields) => {
                // Matches a container's `EnvVar`, which has a `name` and a `value`.
                let name = fields.get("name").and_then(Value::as_str);
                name.zip(fields.get("value"))
                    .is_some_and(|(name, value)| self.detect_in_entry(name, value))
                    || fields.iter().any(|(key, value)| {
                        self.detect_in_text(key) || self.detect_in_entry(key, value)
                    })
            }
        }
    }

    fn detect_in_entry(&self, key: &str, value: &Value) -> bool {
        value.as_str().is_some_and(|text| is_credential_assignment(key, text))
            || self.detect_in_value(value)
    }

    fn detect_in_text(&self, text: &str) -> bool {
        contains_credential(text) || self.contains_variable(text)
    }

    fn contains_variable(&self, text: &str) -> bool {
        text.len() >= MIN_SECRET_CHARS
            && self.0.get_or_init(read_environment).iter().any(|secret| text.contains(secret))
    }
}

fn read_environment() -> Vec<String> {
    let secrets =
        std::env::vars_os().filter(|(name, _)| is_secret_variable(&name.to_string_lossy()));
    // A value that came from a file often ends in a line break, which the default's function trims.
    let values = secrets.map(|(_, value)| value.to_string_lossy().trim().to_owned());
    values
        .filter(|value| value.chars().count() >= MIN_SECRET_CHARS && !is_placeholder(value))
        .collect()
}

fn is_secret_variable(name: &str) -> bool {
    const WORDS: [&str; 13] = [
        "key",
        "pass",
        "sshpass",
        "pwd",
        "cred",
        "credential",
        "private",
        "bearer",
        "auth",
        "authorization",
        "pat",
        "dsn",
        "jwt",
    ];
    /// The secret words that also match as a suffix without a separator, as in `PGPASSWORD`.
    const SUFFIXES: [&str; 9] = [
        "token",
        "password",
        "passwd",
        "passphrase",
        "secret",
        "apikey",
        "accesskey",
        "secretkey",
        "privatekey",
    ];
    /// The last words of variable names that only reference a secret, as in `TOKEN_FILE`.
    const REFERENCES: [&str; 5] = ["name", "namespace", "file", "path", "dir"];
    let is_secret_word =
        |word: &str| WORDS.contains(&word) || SUFFIXES.iter().any(|suffix| word.ends_with(suffix));
    let words = split_words(name);
    name != "PWD"
        && words.last().is_some_and(|last| !REFERENCES.contains(&last.as_str()))
        && words
            .iter()
            .any(|word| is_secret_word(word) || word.strip_suffix('s').is_some_and(is_secret_word))
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn is_secret_variable_matches_whole_words() {
        for name in [
            "GITHUB_TOKEN",
            "PGPASSWORD",
            "apiKey",
            "DB_PASS",
            "MYSQL_PWD",
            "AWS_SECRET_ACCESS_KEY",
            "GH_PAT",
            "API_KEYS",
            "KEY2",
        ] {
            assert!(is_secret_variable(name), "{name}");
        }
        for name in [
            "PATH",
            "PWD",
            "OLDPWD",
            "GIT_AUTHOR_NAME",
            "KEYCLOAK_REALM",
            "TOKENIZER",
            "BYPASS_HOST",
            "SECRET_NAME",
        ] {
            assert!(!is_secret_variable(name), "{name}");
        }
    }

    #[test]
    fn detect_in_value_finds_variable_in_any_encoding() {
        let secrets = SecretDetector(vec!["12345678".to_owned()].into());
        let values = [
            json!("https://db/12345678"),
            json!({"a": [{"12345678": 1}]}),
            json!(12345678),
            json!(b"12345678"),
            json!("YToxMjM0NTY3OA=="),
        ];
        for value in values {
            assert!(secrets.detect_in_value(&value), "{value}");
        }
        assert!(!secrets.detect_in_value(&json!({"a": ["1234567", 8, "unrelated text"]})));
    }

    #[test]
    fn detect_in_value_finds_value_under_credential_name() {
        let secrets = SecretDetector(Vec::new().into());
        assert!(secrets.detect_in_value(&json!({"adminPassword": "hunter2"})));
        assert!(secrets.detect_in_value(&json!([{"name": "API_TOKEN", "value": "abc"}])));
        assert!(!secrets.detect_in_value(
            &json!({"password": "postgres", "passwordKey": "admin-password", "tokenPath": "/a"})
        ));
        assert!(!secrets.detect_in_value(&json!(
            STANDARD.encode("Authorized use only. All activity is logged.")
        )));
    }
}
