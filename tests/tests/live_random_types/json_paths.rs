//! Tests that the checker accepts each JSON path that the derive allows in `#[kube(...)]`.

use crate::batch::CompiledBatch;
use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use structural_schema_check::Checker;
use structural_schema_tests::cluster::{build_crd_with_spec, build_object_for_crd};

/// Checks the path of each key in `samples` as a selectable field and as a label selector. Returns
/// the number of uses that the derive allows.
pub fn check_paths(
    batch: &mut CompiledBatch,
    seed: u64,
    schema: &Value,
    samples: &[Value],
) -> Result<usize> {
    let mut paths = BTreeSet::new();
    samples.iter().for_each(|sample| collect_paths(sample, ".spec", &mut paths));
    let mut allowed_count = 0;
    for path in paths {
        let mut is_path_allowed =
            |purpose| batch.query_probe(seed, purpose, &[&json!(path)]).is_ok();
        if is_path_allowed("selectable") {
            allowed_count += 1;
            let crd = build_crd_with_version_field(
                schema,
                "selectableFields",
                json!([{"jsonPath": path}]),
            );
            structural_schema_check::crd(&crd).with_context(|| format!("selectable `{path}`"))?;
        }
        if is_path_allowed("selector") {
            allowed_count += 1;
            let scale = json!({
                "specReplicasPath": ".spec.-", "statusReplicasPath": ".status.-",
                "labelSelectorPath": path,
            });
            let crd = build_crd_with_version_field(schema, "subresources", json!({"scale": scale}));
            let checker = Checker::new(&crd)?;
            // A sample may violate an unrelated constraint, so only violations at `path` count.
            let mut rejections = samples.iter().filter_map(|sample| {
                checker.object(&build_object_for_crd(&crd, sample), None).err()
            });
            if let Some(violations) = rejections
                .find(|violations| violations.iter().any(|violation| violation.field == path))
            {
                bail!("scale `{path}`: {violations}");
            }
        }
    }
    Ok(allowed_count)
}

fn collect_paths(value: &Value, path: &str, paths: &mut BTreeSet<String>) {
    for (key, field) in value.as_object().into_iter().flatten() {
        let path = format!("{path}.{key}");
        collect_paths(field, &path, paths);
        paths.insert(path);
    }
}

fn build_crd_with_version_field(schema: &Value, key: &str, value: Value) -> Value {
    let mut crd = build_crd_with_spec(schema);
    crd["spec"]["versions"][0][key] = value;
    crd
}
