//! Builds `operator.rs` as a separate package with each supported release of kube.

use serde_json::{Value, json};
use std::path::Path;
use std::process::Output;
use structural_schema_tests::cluster::Cluster;
use structural_schema_tests::scratch_package::ScratchPackage;

/// A version of kube, the k8s-openapi version it requires, and the matching `structural-schema`
/// feature.
struct DependencyVersions {
    kube: &'static str,
    openapi: &'static str,
    feature: &'static str,
}

const SUPPORTED_VERSIONS: [DependencyVersions; 3] = [
    DependencyVersions { kube: "3", openapi: "0.27", feature: "k8s-docs-0_27" },
    DependencyVersions { kube: "4", openapi: "0.28", feature: "k8s-docs-0_28" },
    DependencyVersions { kube: "5", openapi: "0.29", feature: "k8s-docs" },
];

/// Writes a package for `operator.rs`. `kubernetes_feature` is a feature of k8s-openapi, such as
/// `earliest`.
fn write_package(
    DependencyVersions { kube, openapi, feature }: &DependencyVersions,
    kubernetes_feature: &str,
) -> ScratchPackage {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("kube-versions");
    let manifest = format!(
        r#"[package]
        name = "operator"
        edition = "2024"
        [workspace]
        [profile.dev]
        debug = false
        incremental = false
        [dependencies]
        k8s-openapi = {{ version = "{openapi}", features = ["{kubernetes_feature}"] }}
        kube = {{ version = "{kube}", default-features = false, features = ["derive"] }}
        schemars = "1"
        serde = {{ version = "1", features = ["derive"] }}
        serde_json = "1"
        structural-schema = {{ path = 'RUNTIME', features = ["kube", "{feature}"] }}"#
    );
    let package = ScratchPackage::new(directory, &manifest);
    let source = include_str!("operator.rs").replace("GROUP", &format!("kube{kube}.example.com"));
    package.write_source("main.rs", &source);
    package
}

fn run_cargo(package: &ScratchPackage, arguments: &[&str]) -> String {
    let Output { status, stdout, stderr } = package.run_cargo(arguments);
    assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

/// Builds and runs `operator.rs` with each kube release. It uses `earliest` with the oldest
/// k8s-openapi and `latest` with the others, which covers the first and last Kubernetes versions of
/// the generated type table.
#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn each_kube_release_builds_one_k8s_openapi_and_generates_valid_crd() {
    let cluster = Cluster::get_shared_instance();
    for (versions, kubernetes_feature) in
        SUPPORTED_VERSIONS.iter().zip(["earliest", "latest", "latest"])
    {
        let package = write_package(versions, kubernetes_feature);
        let tree = run_cargo(&package, &["tree", "--prefix=none"]);
        let mut openapi_versions =
            tree.lines().filter_map(|line| line.strip_prefix("k8s-openapi v"));
        assert!(openapi_versions.all(|version| version.starts_with(versions.openapi)), "{tree}");

        let output: Value = serde_json::from_str(&run_cargo(&package, &["run"])).unwrap();
        let root = &output["crd"]["spec"]["versions"][0]["schema"]["openAPIV3Schema"];
        assert_eq!(*root, output["schema"], "kube {} changed the schema", versions.kube);
        let condition = &root["properties"]["spec"]["properties"]["last_condition"];
        assert!(condition["properties"]["reason"]["description"].is_string(), "{condition}");

        let backups = cluster.install_crd(&output["crd"]).unwrap();
        assert_eq!(backups.dry_run_create(&output["spec"]).unwrap()["keep"], json!({"Days": 7}));
        backups
            .dry_run_create(&json!({"keep": "Forever", "store": {"type": "Bucket"}}))
            .unwrap_err();
    }
}
