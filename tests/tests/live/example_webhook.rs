//! Runs the example operator's conversion webhook on loopback, for a real API server.

#[path = "../../examples/operator/webhook.rs"]
mod webhook;

use crate::example_operator::api;
use crate::{assert_rejected_with, install_checked_crd};
use http::Method;
use k8s_openapi::ByteString;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::WebhookClientConfig;
use serde_json::{Value, json};
use std::sync::Arc;
use structural_schema_check::generate_objects;
use structural_schema_tests::cluster::{Cluster, ResourceClient};
use tokio::net::TcpListener;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::ring;

const V1_PATH: &str = "/apis/backup.example.com/v1/namespaces/default/backups";
const V2_PATH: &str = "/apis/backup.example.com/v2/namespaces/default/backups";

/// Starts the webhook on a free loopback port, and installs the `Backup` CRD with that address.
fn install_backup_crd(cluster: &Cluster) -> ResourceClient<'_> {
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let key = identity.signing_key.serialize_der().try_into().unwrap();
    #[expect(deprecated, reason = "the client uses ring too, and another provider needs a C build")]
    let provider = Arc::new(ring::default_provider());
    let tls_config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![identity.cert.der().clone()], key)
        .unwrap();
    let listener = cluster.runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    let client_config = WebhookClientConfig {
        url: Some(format!("https://{}/", listener.local_addr().unwrap())),
        ca_bundle: Some(ByteString(identity.cert.pem().into())),
        service: None,
    };
    cluster.runtime.spawn(webhook::serve_webhook(listener, Arc::new(tls_config).into()));
    let [mut crd, _] = api::build_crds();
    let conversion = crd.spec.conversion.as_mut().unwrap();
    conversion.webhook.as_mut().unwrap().client_config = Some(client_config);
    install_checked_crd(cluster, &crd)
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn webhook_preserves_objects_that_are_updated_through_other_version() {
    // The shared instance has this CRD without a webhook.
    let cluster = Cluster::start_new_instance();
    install_backup_crd(&cluster);
    let send = |method, path: &str, body: &Value| {
        cluster.send_json(method, path, body).into_result().unwrap()
    };
    for (version, path, other_path) in [("v1", V1_PATH, V2_PATH), ("v2", V2_PATH, V1_PATH)] {
        let objects = generate_objects(&api::build_backup_crd(), version).unwrap();
        assert!(objects.len() > 50, "{version} has only {} objects", objects.len());
        for (index, mut object) in objects.into_iter().enumerate() {
            let name = format!("{version}-{index}");
            object["metadata"] = json!({"name": name, "annotations": {"example.com/note": "a"}});
            let created = send(Method::POST, path, &object);
            let other_url = format!("{other_path}/{name}");
            let mut converted = cluster.send_get(&other_url).into_result().unwrap();
            converted["metadata"]["labels"] = json!({"team": "storage"});
            send(Method::PUT, &other_url, &converted);

            let returned = cluster.send_get(&format!("{path}/{name}")).into_result().unwrap();
            assert_eq!(normalize_spec(&returned), normalize_spec(&object), "{created}");
            assert_eq!(returned["metadata"]["labels"], converted["metadata"]["labels"]);
            assert_eq!(returned["metadata"]["annotations"], object["metadata"]["annotations"]);
        }
    }

    let schedule = json!({"cron": "@daily", "timeZone": "Asia/Tokyo"});
    let storage = json!({"type": "S3", "bucket": "b"});
    let object = json!({
        "apiVersion": "backup.example.com/v2", "kind": "Backup", "metadata": {"name": "zoned"},
        "spec": {
            "schedule": schedule, "selector": {}, "storage": storage, "retention": {"Days": 7},
        },
    });
    send(Method::POST, V2_PATH, &object);
    let url = format!("{V1_PATH}/zoned");
    let in_v1 = cluster.send_get(&url).into_result().unwrap();
    assert_eq!(in_v1["spec"]["schedule"], "@daily");
    assert_eq!(in_v1["spec"]["keep"], json!({"Days": 7}));
    assert_eq!(in_v1["metadata"]["annotations"]["backup.example.com/time-zone"], "Asia/Tokyo");
    let empty_schedule = cluster.send_merge_patch(&url, &json!({"spec": {"schedule": ""}}));
    assert_rejected_with(empty_schedule.into_result(), "spec.schedule");
}

/// Returns the spec of `object` as the type of its version serializes it.
fn normalize_spec(object: &Value) -> Value {
    let spec = object["spec"].clone();
    match object["apiVersion"].as_str().unwrap() {
        "backup.example.com/v1" => {
            json!(serde_json::from_value::<api::v1::BackupSpec>(spec).unwrap())
        }
        _ => json!(serde_json::from_value::<api::v2::BackupSpec>(spec).unwrap()),
    }
}
