//! `semver::VersionReq`, which serializes as a string.
//! example: {"upgradeTo":">=1.2, <2"}
//! example: {"upgradeTo":"*"}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Spec {
    upgrade_to: semver::VersionReq,
}
