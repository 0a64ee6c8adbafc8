//! Defaults and markers that the upstream OpenAPI definitions omit.

/// The types whose schemas are defined manually in `runtime/src/impls/k8s/overlay.rs`.
pub const HAND_WRITTEN_TYPES: [&str; 6] =
    ["IntOrString", "MicroTime", "Patch", "Quantity", "Time", "WatchEvent"];

/// The defaults in a server's `/openapi/v3`, other than Go zero values, as (types, field, value).
/// `schema_for_matches_markers_and_defaults_of_server_openapi` verifies them.
const DEFAULTS: [(&[&str], &str, &str); 12] = [
    (&["AzureDiskVolumeSource"], "cachingMode", r#"Text("ReadWrite")"#),
    (&["AzureDiskVolumeSource"], "fsType", r#"Text("ext4")"#),
    (&["AzureDiskVolumeSource"], "kind", r#"Text("Shared")"#),
    (&["ContainerPort", "ServicePort"], "protocol", r#"Text("TCP")"#),
    (&["DeviceToleration"], "operator", r#"Text("Equal")"#),
    (&["ISCSIPersistentVolumeSource", "ISCSIVolumeSource"], "iscsiInterface", r#"Text("default")"#),
    (&["RBDPersistentVolumeSource", "RBDVolumeSource"], "keyring", r#"Text("/etc/ceph/keyring")"#),
    (&["RBDPersistentVolumeSource", "RBDVolumeSource"], "pool", r#"Text("rbd")"#),
    (&["RBDPersistentVolumeSource", "RBDVolumeSource"], "user", r#"Text("admin")"#),
    (&["ReplicationControllerSpec"], "replicas", "ONE"),
    (&["ScaleIOPersistentVolumeSource", "ScaleIOVolumeSource"], "fsType", r#"Text("xfs")"#),
    (
        &["ScaleIOPersistentVolumeSource", "ScaleIOVolumeSource"],
        "storageMode",
        r#"Text("ThinProvisioned")"#,
    ),
];

pub fn get_default_marker(owner: &str, key: &str) -> Option<String> {
    // Upstream defaults `name`, the list key of `imagePullSecrets`, to "". A list with any other
    // optional key remains atomic.
    if (owner, key) == ("LocalObjectReference", "name") {
        return Some(r#"set_key_default(&Text(""))"#.into());
    }
    let (.., value) =
        DEFAULTS.iter().find(|(owners, name, _)| owners.contains(&owner) && *name == key)?;
    Some(format!("set_default(&{value})"))
}

pub fn get_type_marker(path: &str) -> Option<&'static str> {
    match path.strip_prefix("apimachinery::pkg::apis::meta::v1::")? {
        "ObjectMeta" => Some(r#"set_title("ObjectMeta")"#),
        "Condition" => Some(r#"set_item_keys(&["type"])"#),
        _ => None,
    }
}
