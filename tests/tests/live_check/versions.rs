//! Adds API versions to a CRD.

use serde_json::{Value, json};

/// Appends a non-storage copy of the first version of `crd`, named `v2`, `v3` and so on, and
/// returns the copy.
pub fn add_version(crd: &mut Value) -> &mut Value {
    let versions = crd["spec"]["versions"].as_array_mut().unwrap();
    let mut version = versions[0].clone();
    version["name"] = json!(format!("v{}", versions.len() + 1));
    version["storage"] = json!(false);
    versions.push_mut(version)
}
