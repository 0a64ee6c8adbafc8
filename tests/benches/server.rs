//! Benchmarks the checker against a server dry run, on the CRDs in the directory `CHECK_CRDS`, or
//! on a synthetic CRD if that is unset. Run it with `cargo xtask bench server`.

use serde_json::{Value, json};
use std::fs;
use std::time::Duration;
use structural_schema_tests::cel_generator::generate_self_schema;
use structural_schema_tests::cluster::{Cluster, build_crd_with_spec};
use structural_schema_tests::rng::SeededRng;
use structural_schema_tests::timing::{compute_median, measure_duration};

fn load_crds() -> Vec<Value> {
    let Some(crd_directory) = std::env::var_os("CHECK_CRDS") else {
        let mut spec = generate_self_schema(&mut SeededRng::from_env(), 100);
        spec["x-kubernetes-validations"] = json!([{"rule": "self.ls.all(x, x != self.s)"}]);
        return vec![build_crd_with_spec(&spec)];
    };
    let mut paths: Vec<_> =
        fs::read_dir(crd_directory).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "yaml"));
    paths.sort();
    paths
        .iter()
        .map(|path| serde_saphyr::from_str(&fs::read_to_string(path).unwrap()).unwrap())
        .collect()
}

fn measure_median_duration(mut operation: impl FnMut()) -> Duration {
    compute_median([(); 15].map(|()| measure_duration(&mut operation)))
}

fn main() {
    let cluster = Cluster::get_shared_instance();
    for crd in load_crds() {
        let server_duration =
            measure_median_duration(|| drop(cluster.dry_run_crd(&crd).into_result().unwrap()));
        let checker_duration =
            measure_median_duration(|| structural_schema_check::crd(&crd).unwrap());
        let (name, ratio) =
            (&crd["metadata"]["name"], server_duration.div_duration_f64(checker_duration));
        let expression_count = structural_schema_check::rule_costs(&crd).unwrap().len();
        println!(
            "{name}, {expression_count} expressions: server {server_duration:.1?}, checker \
             {checker_duration:.2?}, {ratio:.1} times faster"
        );
    }
}
