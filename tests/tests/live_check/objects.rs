//! Compares the checker's and the server's validation and stored values for random objects.

use crate::comparison::{ComparisonCounts, get_case_count, get_server_release};
use crate::schema_generator::{generate_schema, generate_value, mutate_schema};
use http::Method;
use serde_json::{Value, json};
use std::time::{Duration, Instant};
use structural_schema_check::{Checker, Violations};
use structural_schema_tests::cluster::{
    ApiResponse, CRDS_PATH, Cluster, build_crd_with_root, wait_until,
};
use structural_schema_tests::rng::SeededRng;

const SCHEMAS_PER_CRD: usize = 40;
const VALUES_PER_SCHEMA: usize = 8;

/// A CRD with one field for each of `schemas`, because installing a CRD is slow.
///
/// Its version `permissive` has no validation, so that a test can store an invalid old object.
pub struct SchemaBatch<'a> {
    cluster: &'a Cluster,
    crd: Value,
    checker: Checker,
    pub schemas: Vec<Value>,
    installed_at: Instant,
}

fn build_root_schema(schemas: &[Value]) -> Value {
    let wrap_schema = |schema| json!({"type": "object", "properties": {"v": schema}});
    let fields: Value = schemas
        .iter()
        .enumerate()
        .map(|(index, schema)| (format!("s{index}"), wrap_schema(schema)))
        .collect();
    json!({"type": "object", "properties": fields})
}

impl<'a> SchemaBatch<'a> {
    /// Installs batches with `schema_count` schemas in total from `generate_candidate`. Skips
    /// schemas that the checker rejects, or whose rules cost 2,000,000 or more.
    pub fn install_batches(
        cluster: &'a Cluster,
        schema_count: usize,
        generate_candidate: impl FnMut() -> Value,
    ) -> Vec<Self> {
        let release = get_server_release(cluster);
        let is_valid = |schema: &Value| {
            let costs = release
                .rule_costs(&build_crd_with_root(&build_root_schema(std::slice::from_ref(schema))));
            costs.is_ok_and(|costs| costs.iter().map(|rule| rule.cost as f64).sum::<f64>() < 2e6)
        };
        let schemas: Vec<_> = std::iter::repeat_with(generate_candidate)
            .filter(is_valid)
            .take(schema_count)
            .collect();
        schemas
            .chunks(SCHEMAS_PER_CRD)
            .map(|schemas| SchemaBatch::install_batch(cluster, schemas))
            .collect()
    }

    fn install_batch(cluster: &'a Cluster, schemas: &[Value]) -> Self {
        let mut crd = build_crd_with_root(&build_root_schema(schemas));
        let permissive_schema = json!({
            "openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
        });
        let permissive_version = json!({
            "name": "permissive", "served": true, "storage": false, "schema": permissive_schema,
        });
        crd["spec"]["versions"].as_array_mut().unwrap().push(permissive_version);
        cluster.send_json(Method::POST, CRDS_PATH, &crd).into_result().unwrap();
        SchemaBatch {
            cluster,
            checker: get_server_release(cluster).checker(&crd).unwrap(),
            crd,
            schemas: schemas.to_vec(),
            installed_at: Instant::now(),
        }
    }

    /// Waits until the CRD is served, and past the 5 seconds after `installed_at` in which the
    /// server delays each create request.
    pub fn wait_until_served(&self) {
        assert!(wait_until(|| self.cluster.send_get(&self.format_url("v1", "")).code == 200));
        std::thread::sleep(Duration::from_secs(6).saturating_sub(self.installed_at.elapsed()));
    }

    fn format_api_version(&self, version: &str) -> String {
        format!("{}/{version}", self.crd["spec"]["group"].as_str().unwrap())
    }

    fn format_url(&self, version: &str, suffix: &str) -> String {
        format!(
            "/apis/{}/{}{suffix}",
            self.format_api_version(version),
            self.crd["spec"]["names"]["plural"].as_str().unwrap()
        )
    }

    fn build_object(&self, version: &str, index: usize, value: &Value) -> Value {
        let kind = &self.crd["spec"]["names"]["kind"];
        json!({
            "apiVersion": self.format_api_version(version), "kind": kind, "metadata": {"name": "a"},
            format!("s{index}"): {"v": value},
        })
    }

    /// Stores `value` for `schemas[index]` without validation, and returns the object in `v1`.
    fn store_value(&self, index: usize, value: &Value) -> Option<Value> {
        let object = self.build_object("permissive", index, value);
        let response =
            self.cluster.send_json(Method::POST, &self.format_url("permissive", ""), &object);
        response.is_success().then(|| self.cluster.send_get(&self.format_url("v1", "/a")).body)
    }

    fn delete_object(&self) {
        let url = self.format_url("v1", "/a");
        self.cluster.send_json(Method::DELETE, &url, &json!({})).into_result().unwrap();
    }

    /// Merges `patch` into the value `old` of `schemas[index]` on the server and in the checker,
    /// and records the result in `counts`. Does nothing if the server cannot store `old`.
    pub fn compare_merge_patch(
        &self,
        index: usize,
        patch: &Value,
        old: &Value,
        counts: &mut ComparisonCounts,
    ) {
        let Some(stored) = self.store_value(index, old) else { return };
        let field = format!("s{index}");
        let case = json!({"schema": self.schemas[index], "patch": patch, "old": stored[&field]});
        let patch = json!({&field: {"v": patch}});
        let response =
            self.cluster.send_merge_patch(&self.format_url("v1", "/a?dryRun=All"), &patch);
        self.delete_object();
        let verdict = self.checker.merge_patch(&patch, &stored);
        counts.compare_stored_fields(&case, &response, &verdict, &[&field]);
    }

    /// Validates `new` against `schemas[index]` on the server and in the checker, and records the
    /// result in `counts`. The request is an update if the server can store `old`, and otherwise a
    /// create.
    pub fn compare_value(
        &self,
        index: usize,
        new: &Value,
        old: Option<&Value>,
        counts: &mut ComparisonCounts,
    ) -> (ApiResponse, Option<Violations>) {
        let stored = old.and_then(|old| self.store_value(index, old));
        let mut object = self.build_object("v1", index, new);
        let response = if let Some(stored) = &stored {
            object["metadata"]["resourceVersion"] = stored["metadata"]["resourceVersion"].clone();
            let response = self.cluster.send_json(
                Method::PUT,
                &self.format_url("v1", "/a?dryRun=All"),
                &object,
            );
            self.delete_object();
            response
        } else {
            self.cluster.send_json(Method::POST, &self.format_url("v1", "?dryRun=All"), &object)
        };
        let verdict = self.checker.object(&object, stored.as_ref());
        let field = format!("s{index}");
        let case = json!({
            "schema": self.schemas[index], "value": new,
            "old": stored.as_ref().map(|stored| &stored[&field]),
        });
        counts.compare_stored_fields(&case, &response, &verdict, &[&field]);
        (response, verdict.err())
    }
}

/// Returns `old` with each subtree replaced by that of `other` with a probability of 20%, and some
/// arrays reversed.
pub fn merge_random_subtrees(rng: &mut SeededRng, old: &Value, other: &Value) -> Value {
    match old {
        _ if rng.next_bool_percent(20) => other.clone(),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, field)| (key.clone(), merge_random_subtrees(rng, field, &other[key])))
            .collect(),
        Value::Array(items) if rng.next_bool_percent(30) => items.iter().rev().cloned().collect(),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .map(|(index, item)| merge_random_subtrees(rng, item, &other[index]))
            .collect(),
        _ => old.clone(),
    }
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn checker_matches_server_verdict_on_random_objects() {
    let (cluster, mut rng, mut counts) =
        (Cluster::get_shared_instance(), SeededRng::from_env(), ComparisonCounts::default());
    let batches =
        SchemaBatch::install_batches(&cluster, get_case_count(1600) / VALUES_PER_SCHEMA, || {
            let depth = rng.next_index(4);
            let mut schema = generate_schema(&mut rng, depth);
            (0..rng.next_index(3)).for_each(|_| mutate_schema(&mut rng, &mut schema));
            schema
        });
    for batch in batches {
        batch.wait_until_served();
        for (index, schema) in batch.schemas.iter().enumerate() {
            for _ in 0..VALUES_PER_SCHEMA {
                let (generated, old) = (
                    generate_value(&mut rng, schema),
                    rng.next_bool_percent(25).then(|| generate_value(&mut rng, schema)),
                );
                let new = old.as_ref().map_or(generated.clone(), |old| {
                    merge_random_subtrees(&mut rng, old, &generated)
                });
                batch.compare_value(index, &new, old.as_ref(), &mut counts);
            }
        }
    }
    counts.assert_agreement("objects");
}
