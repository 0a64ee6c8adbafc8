//! Compares the printer column lint with the tables that `kubectl get` prints.

use crate::comparison::get_server_release;
use crate::versions::add_version;
use http::Method;
use serde_json::json;
use structural_schema_tests::cluster::{Cluster, build_crd_with_spec};

/// Tests that `lints` reports a column exactly if the server leaves it empty. `spec` sets every
/// field, so a column that is empty for it is empty for every object.
#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn lints_report_exactly_the_printer_columns_that_are_empty() {
    let cluster = Cluster::get_shared_instance();
    let (text, build_format_schema) =
        (json!({"type": "string"}), |format| json!({"type": "string", "format": format}));
    let item = json!({"type": "object", "properties": {"type": text, "status": text}});
    let schema = json!({
        "type": "object",
        "properties": {
            "text": text, "count": {"type": "integer"}, "share": {"type": "number"},
            "flag": {"type": "boolean"}, "time": build_format_schema("date-time"),
            "day": build_format_schema("date"), "list": {"type": "array", "items": item},
            "map": {"type": "object", "additionalProperties": text},
            "free": {"x-kubernetes-preserve-unknown-fields": true},
        },
    });
    let time = "2020-01-01T00:00:00Z";
    let spec = json!({
        "text": time, "count": 1, "share": 1.5, "flag": true, "time": time, "day": "2020-01-01",
        "list": [{"type": "Ready", "status": "True"}], "map": {"a.b": "c"}, "free": {"a": "b"},
    });
    let paths = r#"
        .spec.txet .spec.text.a .spec.text[0] .spec.list.type .spec.list[0].type
        .spec.list[*].type .spec.list[-1:].type .spec.list[0].typo .spec.list[0 .spec.list[a]
        .spec.list[?(@.type=="Ready")].status .spec.list[?(@.type=='Ready')].status
        .spec.list[?(@.typo=="Ready")].status .spec.list[?(@.type="Ready")].status
        .spec.list[?(@.type==Ready)].status .spec.list[?(@.type=="Ready"].status
        .spec.list[?(@.type)].status .spec.map.a\.b .spec.map['a\.b'] .spec.map["a"] .spec['text']
        .spec.free.a .spec..status .spec.map.* .spec.text] .metadata.name .metadata.nmae
        .metadata.creationTimestamp .kind .status.phase"#;
    let mut columns: Vec<_> =
        paths.split_whitespace().map(|path| ("string", path.to_owned())).collect();
    for type_ in ["string", "integer", "number", "boolean", "date"] {
        columns.extend(
            ["text", "count", "share", "flag", "time", "day", "list"]
                .map(|field| (type_, format!(".spec.{field}"))),
        );
    }

    // One malformed `jsonPath` disables all columns of its version, so each column has its own
    // version.
    let mut crd = build_crd_with_spec(&schema);
    for (index, (type_, path)) in columns.iter().enumerate() {
        let version =
            if index == 0 { &mut crd["spec"]["versions"][0] } else { add_version(&mut crd) };
        version["additionalPrinterColumns"] =
            json!([{"name": "Shown", "type": type_, "jsonPath": path}]);
    }
    let resources = cluster.install_crd(&crd).unwrap();
    cluster
        .send_json(Method::POST, &resources.path, &resources.build_object("a", &spec))
        .into_result()
        .unwrap();

    let lints = get_server_release(&cluster).lints(&crd).unwrap_err();
    let mut mismatches = Vec::new();
    for (index, column) in columns.iter().enumerate() {
        let path = resources.path.replace("/v1/", &format!("/v{}/", index + 1));
        let request = http::Request::get(path)
            .header("Accept", "application/json;as=Table;v=v1;g=meta.k8s.io");
        let table = cluster.client.request::<serde_json::Value>(request.body(Vec::new()).unwrap());
        let table = cluster.runtime.block_on(table).unwrap();
        let cell = &table["rows"][0]["cells"][1];
        let is_shown = table["columnDefinitions"][1]["name"] == "Shown"
            && !cell.is_null()
            && cell != "<invalid>";
        let lint =
            lints.iter().find(|lint| lint.field.starts_with(&format!("spec.versions[{index}].")));
        if is_shown == lint.is_some() {
            mismatches.push(format!("{column:?} has the cell {cell}, but its lint is {lint:?}"));
        }
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}
