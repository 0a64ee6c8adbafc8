//! Tests the example operator's CRDs through kube's typed `Api`.

#[path = "../../examples/operator/api/mod.rs"]
pub mod api;

use crate::{assert_rejected_with, install_checked_crd};
use api::v1::*;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use kube::{Api, CustomResourceExt};
use serde_json::json;
use structural_schema_tests::cluster::Cluster;

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn server_stores_each_variant_and_rejects_invalid_variants() {
    let cluster = Cluster::get_shared_instance();
    let (backups, restores) = (
        install_checked_crd(&cluster, &Backup::crd()),
        install_checked_crd(&cluster, &Restore::crd()),
    );
    let size = Quantity("10Gi".into());
    let variants = [
        (
            Storage::S3 { bucket: "b".into(), region: None },
            Retention::Forever,
            Target::Claim("c".into()),
            RustEnum::Something,
        ),
        (
            Storage::Volume { size: size.clone() },
            Retention::Days(7),
            Target::NewClaim { name: "n".into(), size },
            RustEnum::SomethingElse("x".into()),
        ),
    ];
    for (index, (storage, keep, target, hint)) in variants.into_iter().enumerate() {
        let name = format!("object-{index}");
        let backup = Backup::new(
            &name,
            BackupSpec { schedule: "@daily".into(), selector: Default::default(), storage, keep },
        );
        let restore =
            Restore::new(&name, RestoreSpec { backup: name.clone(), target, hint: Some(hint) });
        cluster.runtime.block_on(async {
            let api = Api::default_namespaced(cluster.client.clone());
            api.create(&Default::default(), &backup).await.unwrap();
            assert_eq!(api.get(&name).await.unwrap().spec, backup.spec);
            let api = Api::default_namespaced(cluster.client.clone());
            api.create(&Default::default(), &restore).await.unwrap();
            assert_eq!(api.get(&name).await.unwrap().spec, restore.spec);
        });
    }

    let create_backup = |storage, keep| {
        backups.dry_run_create(
            &json!({"schedule": "@daily", "selector": {}, "storage": storage, "keep": keep}),
        )
    };
    let s3 = json!({"type": "S3", "bucket": "b"});
    assert_rejected_with(
        create_backup(json!({"type": "S3"}), json!("Forever")),
        "spec.storage.bucket: Required value",
    );
    assert_rejected_with(
        create_backup(json!({"type": "Volume"}), json!("Forever")),
        "spec.storage.size: Required value",
    );
    assert_rejected_with(
        create_backup(json!({"type": "Tape"}), json!("Forever")),
        r#"supported values: "S3", "Volume""#,
    );
    assert_rejected_with(
        create_backup(s3.clone(), json!("Never")),
        r#"supported values: "Forever""#,
    );
    assert_rejected_with(
        create_backup(s3.clone(), json!({"Days": 0})),
        "greater than or equal to 1",
    );
    let long_name = backups.apply_spec(
        &"n".repeat(53),
        "test",
        &json!({"schedule": "@daily", "selector": {}, "storage": s3}),
    );
    assert_rejected_with(long_name, "metadata.name: Too long");

    assert_rejected_with(restores.dry_run_create(&json!({"backup": "b"})), "Found none valid");
    assert_rejected_with(
        restores.dry_run_create(
            &json!({"backup": "b", "claim": "c", "newClaim": {"name": "n", "size": 1}}),
        ),
        "Found 2 valid",
    );
    for hint in [
        json!("Other"),
        json!({}),
        json!({"SomethingElse": 1}),
        json!({"SomethingElse": "a", "more": 1}),
        json!(["Something"]),
        json!(1),
    ] {
        assert_rejected_with(
            restores.dry_run_create(&json!({"backup": "b", "claim": "c", "hint": hint})),
            "spec.hint",
        );
    }
}
