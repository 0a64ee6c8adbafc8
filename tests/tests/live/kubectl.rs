//! Tests the output of `kubectl explain` and `kubectl apply` for derived CRDs.
#![allow(deprecated, reason = "serde's derives use the deprecated members")]

use crate::example_operator::api::v1::{Backup, Restore};
use crate::install_checked_crd;
use kube::{CustomResource, CustomResourceExt};
use serde::{Deserialize, Serialize};
use structural_schema::StructuralSchema;
use structural_schema_tests::cluster::{Cluster, wait_until};

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(group = "kubectl.example.com", version = "v1", kind = "Archive", schema = "manual")]
struct ArchiveSpec {
    /// The compression level.
    level: Option<CompressionLevel>,
    keep: Retention,
    store: StorageBackend,
    #[deprecated(since = "0.2.0", note = "Use `keep`.")]
    days: Option<u16>,
    #[serde(default)]
    #[structural(example = RetryPolicy::default())]
    retry: RetryPolicy,
}

#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug)]
enum CompressionLevel {
    Fast,
    Best,
}

#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug)]
enum Retention {
    /// Retains archives indefinitely.
    Forever,
    UntilFull,
    Days(u16),
}

#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[serde(tag = "type")]
enum StorageBackend {
    S3 {
        bucket: String,
        region: Option<String>,
    },
    Gcs {
        bucket: String,
    },
    #[deprecated = "Tapes are no longer written."]
    Tape,
}

/// serde serializes the default with `pause: null`, which `kubectl apply` would remove.
#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug, Default)]
struct RetryPolicy {
    times: u8,
    pause: Option<u8>,
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn kubectl_explain_shows_values_variants_and_deprecations() {
    let cluster = Cluster::get_shared_instance();
    install_checked_crd(&cluster, &Archive::crd());
    assert!(wait_until(|| cluster
        .run_kubectl(&["explain", "archives.spec"])
        .is_ok_and(|text| text.contains("level"))));
    // `kubectl explain` prints `enum` values in 1.30 and later.
    let expected_tag_text = if cluster.get_minor_version() >= 30 {
        "ENUM: S3 Gcs Tape"
    } else {
        "FIELD: type <string>"
    };
    for (field, expected_texts) in [
        (
            "level",
            ["FIELD: level <string>", "The compression level. Possible values: `Fast`, `Best`."]
                .as_slice(),
        ),
        (
            "keep",
            &[
                "- `Forever`: Retains archives indefinitely. As a string, one of: `Forever`, \
                 `UntilFull`.",
                "Days <integer>",
            ],
        ),
        ("days", &["Deprecated: Use `keep`."]),
        ("store.bucket", &["Required when `type` is `S3` or `Gcs`, and otherwise not used."]),
        ("store.region", &["Only used when `type` is `S3`."]),
        ("store.type", &[expected_tag_text, "- `Tape`: Deprecated: Tapes are no longer written."]),
    ] {
        let text = cluster.run_kubectl(&["explain", &format!("archives.spec.{field}")]).unwrap();
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        expected_texts.iter().for_each(|expected_text| {
            assert!(text.contains(expected_text), "expected `{expected_text}` in: {text}")
        });
    }
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn second_kubectl_apply_reports_crd_unchanged() {
    // Uses an isolated cluster, because other tests install the same CRDs.
    let (cluster, temp_directory) = (Cluster::start_new_instance(), tempfile::tempdir().unwrap());
    for crd in [Backup::crd(), Restore::crd(), Archive::crd()] {
        let file = temp_directory.path().join("crd.json");
        std::fs::write(&file, serde_json::to_string(&crd).unwrap()).unwrap();
        let apply_file = || cluster.run_kubectl(&["apply", "-f", file.to_str().unwrap()]).unwrap();
        assert!(apply_file().ends_with(" created\n"));
        let second_output = apply_file();
        assert!(second_output.ends_with(" unchanged\n"), "{second_output}");
    }
}
