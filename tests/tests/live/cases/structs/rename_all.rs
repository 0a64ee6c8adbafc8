//! Every `rename_all` convention on structs, and `rename` to keys with dots, slashes and spaces.
//! example: {"s3Bucket":"b","useIpv6":true,"backup.example.com/tier":"cold","display name":"B","pascal":{"MaxAge":1},"kebab":{"max-age":2},"shout":{"MAX_AGE":3},"shoutKebab":{"MAX-AGE":4},"upper":{"MAX_AGE":5},"lower":{"max_age":6},"snake":{"max_age":7}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename = "BucketSpec", rename_all = "camelCase")]
pub struct Spec {
    s3_bucket: String,
    use_ipv6: bool,
    #[serde(rename = "backup.example.com/tier")]
    tier: String,
    #[serde(rename = "display name")]
    display_name: String,
    pascal: PascalCase,
    kebab: KebabCase,
    shout: ScreamingSnakeCase,
    shout_kebab: ScreamingKebabCase,
    upper: UpperCase,
    lower: LowerCase,
    snake: SnakeCase,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "PascalCase")]
struct PascalCase { max_age: i32 }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "kebab-case")]
struct KebabCase { max_age: i32 }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
struct ScreamingSnakeCase { max_age: i32 }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "SCREAMING-KEBAB-CASE")]
struct ScreamingKebabCase { max_age: i32 }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "UPPERCASE")]
struct UpperCase { max_age: i32 }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "lowercase")]
struct LowerCase { max_age: i32 }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "snake_case")]
struct SnakeCase { max_age: i32 }
