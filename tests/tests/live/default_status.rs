//! Tests `#[structural(resource(default_status))]`.

use crate::install_checked_crd;
use http::Method;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use kube::{CustomResource, CustomResourceExt};
use serde::{Deserialize, Serialize};
use serde_json::json;
use structural_schema::StructuralSchema;
use structural_schema_tests::cluster::Cluster;

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(
    group = "status.example.com",
    version = "v1",
    kind = "Route",
    status = "RouteStatus",
    schema = "manual"
)]
#[structural(resource(default_status))]
struct RouteSpec {}

#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
struct RouteStatus {
    observed_generation: i64,
    address: Option<String>,
    conditions: Vec<Condition>,
}

impl Default for RouteStatus {
    fn default() -> RouteStatus {
        let pending = Condition {
            type_: "Ready".into(),
            status: "Unknown".into(),
            reason: "Pending".into(),
            message: "Waiting for the controller".into(),
            last_transition_time: Time(jiff::Timestamp::UNIX_EPOCH),
            observed_generation: None,
        };
        RouteStatus { observed_generation: -1, address: None, conditions: vec![pending] }
    }
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn server_returns_default_status_until_status_is_patched() {
    let cluster = Cluster::get_shared_instance();
    let routes = install_checked_crd(&cluster, &Route::crd());
    let get_status =
        || serde_json::from_value::<Route>(routes.get_object("new").unwrap()).unwrap().status;
    routes.apply_spec("new", "user", &json!({})).unwrap();
    assert_eq!(get_status(), Some(RouteStatus::default()));

    let mut ready = RouteStatus {
        observed_generation: 1,
        address: Some("10.0.0.1".into()),
        ..RouteStatus::default()
    };
    ready.conditions[0].status = "True".into();
    let patch = json!({"apiVersion": routes.api_version, "kind": routes.kind, "status": ready});
    let path = format!("{}/new/status?fieldManager=controller&force=true", routes.path);
    cluster.send_json(Method::PATCH, &path, &patch).into_result().unwrap();
    assert_eq!(get_status(), Some(ready));
}
