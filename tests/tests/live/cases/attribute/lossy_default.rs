//! The serializer of `limit` rounds its default, so the schema must omit the default.
//! example: {}
//! example: {"limit":"2Ki"}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    #[serde(default = "get_default_limit", with = "as_kibibytes")]
    #[structural(with = String, pattern = "^[0-9]{1,6}Ki$")]
    limit: u64,
}

fn get_default_limit() -> u64 {
    100_000
}

mod as_kibibytes {
    pub fn serialize<S: serde::Serializer>(bytes: &u64, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{}Ki", bytes / 1024))
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
        let text: String = serde::Deserialize::deserialize(deserializer)?;
        text.trim_end_matches("Ki")
            .parse::<u64>()
            .map(|count| count * 1024)
            .map_err(serde::de::Error::custom)
    }
}
