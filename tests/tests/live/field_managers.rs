//! Tests a change of enum variant when another field manager owns the old variant's fields.

use crate::{assert_rejected_with, install_crd_for_spec};
use serde::Serialize;
use serde_json::json;
use structural_schema::StructuralSchema;
use structural_schema_tests::cluster::Cluster;

#[derive(StructuralSchema, Serialize, Clone, Copy)]
#[serde(tag = "type", content = "value")]
enum Retention {
    Forever,
    Days(u16),
}

#[derive(StructuralSchema, Serialize)]
struct GranularSpec {
    retention: Retention,
}

#[derive(StructuralSchema, Serialize)]
struct AtomicSpec {
    #[structural(map_type = "atomic")]
    retention: Retention,
}

/// The field manager `user`, followed by the query parameter that `--force-conflicts` sends.
const FORCED_MANAGER: &str = "user&force=true";

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn apply_that_leaves_stale_variant_content_is_rejected_unless_atomic() {
    let cluster = Cluster::get_shared_instance();
    let [forever, days] =
        [Retention::Forever, Retention::Days(7)].map(|retention| json!({"retention": retention}));
    let [granular, atomic] = [
        install_crd_for_spec::<GranularSpec>(&cluster),
        install_crd_for_spec::<AtomicSpec>(&cluster),
    ];
    for resources in [&granular, &atomic] {
        resources.apply_spec("one", "operator", &days).unwrap();
    }

    assert_rejected_with(granular.apply_spec("one", FORCED_MANAGER, &forever), "retention");
    assert_eq!(granular.get_object("one").unwrap()["spec"], days);
    assert_eq!(granular.update_spec("one", &forever).unwrap(), forever);

    assert_eq!(atomic.apply_spec("one", FORCED_MANAGER, &forever).unwrap(), forever);
}
