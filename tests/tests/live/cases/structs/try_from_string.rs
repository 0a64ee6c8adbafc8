//! A struct with `try_from = "String"`, whose parser rejects strings that the derived schema
//! accepts.
//! gap: image has no tag
//! example: {"image":"registry.example/app:1.2"}
//! example: {"image":"app:1","sidecars":["proxy:2"]}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    image: Image,
    #[serde(default)]
    sidecars: Vec<Image>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(try_from = "String", into = "String")]
struct Image {
    repository: String,
    tag: String,
}

impl TryFrom<String> for Image {
    type Error = &'static str;
    fn try_from(reference: String) -> Result<Self, Self::Error> {
        let (repository, tag) = reference.rsplit_once(':').ok_or("image has no tag")?;
        Ok(Image { repository: repository.into(), tag: tag.into() })
    }
}

impl From<Image> for String {
    fn from(image: Image) -> String { format!("{}:{}", image.repository, image.tag) }
}
