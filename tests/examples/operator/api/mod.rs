//! The operator's resources. `Backup` has two versions, and `Restore` has one.

mod conversion;
pub mod v1;
pub mod v2;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceConversion, CustomResourceDefinition, ServiceReference, WebhookClientConfig,
    WebhookConversion,
};
use kube::CustomResourceExt;
use kube::core::crd::merge_crds;

pub fn build_crds() -> [CustomResourceDefinition; 2] {
    [build_backup_crd(), v1::Restore::crd()]
}

/// Builds the CRD that stores `v2`, and that converts through the operator's service.
pub fn build_backup_crd() -> CustomResourceDefinition {
    let service = ServiceReference {
        namespace: "backup-system".into(),
        name: "backup-operator".into(),
        ..Default::default()
    };
    // The deployment injects `caBundle`, for example with cert-manager.
    let client_config = WebhookClientConfig { service: Some(service), ..Default::default() };
    let mut crd = merge_crds(vec![v1::Backup::crd(), v2::Backup::crd()], "v2")
        .expect("both versions have the same group, kind and scope");
    crd.spec.conversion = Some(CustomResourceConversion {
        strategy: "Webhook".into(),
        webhook: Some(WebhookConversion {
            client_config: Some(client_config),
            conversion_review_versions: vec!["v1".into()],
        }),
    });
    crd
}
