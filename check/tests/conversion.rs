//! Tests that `verify_conversion` finds injected defects, and tests `generate_objects`.

mod support;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::cell::Cell;
use std::collections::{BTreeSet, HashSet};
use structural_schema_check::{
    Checker, Reason, Release, RoundTrip, Violations, generate_objects, verify_conversion,
};
use support::{add_version, build_crd_with_spec, build_single_cause, list_causes, set_field};

/// Edits an object while it is converted.
type EditFn = fn(&mut Value) -> Result<(), String>;

const NO_EDIT: EditFn = |_| Ok(());

thread_local! {
    /// The edits of the conversions from `v1` to `v2`, and from `v2` to `v1`.
    static EDITS: Cell<[EditFn; 2]> = const { Cell::new([NO_EDIT; 2]) };
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Thing<const VERSION: u8, Spec> {
    #[serde(skip_deserializing, default = "format_api_version::<VERSION>")]
    api_version: String,
    kind: String,
    metadata: Value,
    spec: Spec,
}

fn format_api_version<const VERSION: u8>() -> String {
    format!("example.com/v{VERSION}")
}

fn convert_thing<T: DeserializeOwned>(thing: impl Serialize, index: usize) -> Result<T, String> {
    let mut object = json!(thing);
    EDITS.get()[index](&mut object)?;
    serde_json::from_value(object).map_err(|error| error.to_string())
}

impl<Spec: Serialize + DeserializeOwned> TryFrom<Thing<1, Spec>> for Thing<2, Spec> {
    type Error = String;

    fn try_from(thing: Thing<1, Spec>) -> Result<Self, String> {
        convert_thing(thing, 0)
    }
}

impl<Spec: Serialize + DeserializeOwned> TryFrom<Thing<2, Spec>> for Thing<1, Spec> {
    type Error = String;

    fn try_from(thing: Thing<2, Spec>) -> Result<Self, String> {
        convert_thing(thing, 1)
    }
}

fn build_object_schema(properties: Value) -> Value {
    json!({"type": "object", "properties": properties})
}

/// Builds a namespaced CRD whose two versions require a spec with these properties.
fn build_crd(v1_properties: &Value, v2_properties: &Value) -> Value {
    let mut crd = build_crd_with_spec(build_object_schema(v1_properties.clone()));
    add_version(&mut crd, build_object_schema(v2_properties.clone()));
    crd["spec"]["scope"] = json!("Namespaced");
    for version in crd["spec"]["versions"].as_array_mut().unwrap() {
        version["schema"]["openAPIV3Schema"]["required"] = json!(["spec"]);
    }
    crd
}

fn build_properties() -> Value {
    json!({
        "note": {"type": "string", "maxLength": 20},
        "replicas": {"type": "integer", "minimum": 0, "maximum": 100},
        "mode": {"type": "string", "enum": ["Fast", "Safe", "Legacy"]},
        "args": {"type": "array", "items": {"type": "string"}},
    })
}

fn build_symmetric_crd() -> Value {
    build_crd(&build_properties(), &build_properties())
}

fn run_conversion_test<Spec: Serialize + DeserializeOwned>(
    options: RoundTrip,
    crd: &Value,
    edits: [EditFn; 2],
) -> Result<(), Violations> {
    EDITS.set(edits);
    options.verify_conversion::<Thing<1, Spec>, Thing<2, Spec>>(crd)
}

fn run_conversion(crd: &Value, edits: [EditFn; 2]) -> Result<(), Violations> {
    run_conversion_test::<Value>(RoundTrip::default(), crd, edits)
}

fn remove_key(object: &mut Value, name: &str) -> Option<Value> {
    object.as_object_mut()?.remove(name)
}

/// Asserts that the violations of `result` are at exactly `fields`, and that one contains `text`.
#[track_caller]
fn assert_violations(result: Result<(), Violations>, fields: &[&str], text: &str) {
    let violations = result.expect_err(text);
    let actual: BTreeSet<_> = violations.iter().map(|violation| &*violation.field).collect();
    assert_eq!(actual, fields.iter().copied().collect(), "{violations}");
    assert!(violations.iter().any(|violation| violation.message.contains(text)), "{violations}");
}

const DROP_NOTE: EditFn = |object| {
    remove_key(&mut object["spec"], "note");
    Ok(())
};

#[test]
fn verify_conversion_reports_dropped_field_with_smallest_object() {
    let crd = build_symmetric_crd();
    run_conversion(&crd, [NO_EDIT; 2]).unwrap();
    Release::V1_29.verify_conversion::<Thing<1, Value>, Thing<2, Value>>(&crd).unwrap();
    assert_eq!(
        run_conversion(&crd, [DROP_NOTE, NO_EDIT]).unwrap_err().to_string(),
        "2 violations
- spec.note: Invalid: the conversion from `v1` to `v2` and back loses this field
  spec:
    note: a
- spec.note: Invalid: the conversion from `v2` to `v1` and back loses this field
  spec:
    note: a"
    );
}

#[test]
fn verify_conversion_reports_field_that_other_version_rejects_or_prunes() {
    let mut properties = build_properties();
    properties["replicas"]["maximum"] = json!(99);
    let result = run_conversion(&build_crd(&build_properties(), &properties), [NO_EDIT; 2]);
    assert_violations(result, &["spec.replicas"], "`v2` rejects: 100 must be at most 99");

    let mut properties = build_properties();
    remove_key(&mut properties, "mode");
    let result = run_conversion(&build_crd(&properties, &build_properties()), [NO_EDIT; 2]);
    assert_violations(result, &["spec.mode"], "`v1` prunes it");
}

#[test]
fn verify_conversion_reports_default_that_only_other_version_has() {
    let mut properties = build_properties();
    properties["replicas"]["default"] = json!(3);
    let result = run_conversion(&build_crd(&build_properties(), &properties), [NO_EDIT; 2]);
    assert_violations(result, &["spec.replicas"], "changes nothing to 3");
}

#[test]
fn verify_conversion_reports_lost_variant() {
    let replace: EditFn = |object| {
        if object["spec"]["mode"] == "Legacy" {
            object["spec"]["mode"] = json!("Safe");
        }
        Ok(())
    };
    let refuse: EditFn = |object| match object["spec"]["mode"] == "Legacy" {
        true => Err("no legacy mode".into()),
        false => Ok(()),
    };
    let panic: EditFn = |object| {
        assert!(object["spec"]["mode"] != "Legacy", "not written yet");
        Ok(())
    };
    for (edit, text) in [
        (replace, r#"changes "Legacy" to "Safe""#),
        (refuse, "from `v1` to `v2` fails: no legacy mode\nspec:\n  mode: Legacy"),
        (panic, "it panics: not written yet"),
    ] {
        let result = run_conversion(&build_symmetric_crd(), [edit, NO_EDIT]);
        assert_violations(result, &["spec.mode"], text);
    }
}

#[test]
fn verify_conversion_reports_lost_metadata() {
    let keep_only_name: EditFn = |object| {
        object["metadata"] = json!({"name": object["metadata"]["name"]});
        Ok(())
    };
    assert_violations(
        run_conversion(&build_symmetric_crd(), [NO_EDIT, keep_only_name]),
        &["metadata.annotations", "metadata.labels", "metadata.namespace", "metadata.uid"],
        "changes the entry `example.com/label` from \"a\" to nothing\nmetadata:",
    );
    let rename: EditFn = |object| {
        object["metadata"]["name"] = json!("other");
        Ok(())
    };
    let result = run_conversion(&build_symmetric_crd(), [rename, NO_EDIT]);
    assert_violations(result, &["metadata.name"], "so the server fails the request");
    let add_label: EditFn = |object| {
        object["metadata"]["labels"]["converted"] = json!("true");
        Ok(())
    };
    let result = run_conversion(&build_symmetric_crd(), [add_label, NO_EDIT]);
    assert_violations(result, &["metadata.labels"], "`converted` from nothing to \"true\"");
}

#[test]
fn verify_conversion_allows_annotation_that_carries_field() {
    let mut properties = build_properties();
    remove_key(&mut properties, "note");
    let crd = build_crd(&properties, &build_properties());
    let restore: EditFn = |object| {
        if let Some(note) = object["metadata"]["annotations"].get("note").cloned() {
            object["spec"]["note"] = note;
        }
        Ok(())
    };
    let insert: EditFn = |object| {
        if let Some(note) = remove_key(&mut object["spec"], "note") {
            object["metadata"]["annotations"]["note"] = note;
        }
        Ok(())
    };
    run_conversion(&crd, [restore, insert]).unwrap();

    let overwrite: EditFn = |object| {
        if let Some(note) = remove_key(&mut object["spec"], "note") {
            object["metadata"]["annotations"] = json!({"note": note});
        }
        Ok(())
    };
    let result = run_conversion(&crd, [restore, overwrite]);
    assert_violations(result, &["metadata.annotations"], "`example.com/annotation`");
    let insert_if_annotated: EditFn = |object| {
        let note = remove_key(&mut object["spec"], "note");
        if let Some((annotations, note)) = object["metadata"].get_mut("annotations").zip(note) {
            annotations["note"] = note;
        }
        Ok(())
    };
    let result = run_conversion(&crd, [restore, insert_if_annotated]);
    assert_violations(result, &["spec.note"], "loses this field");
}

#[test]
fn verify_conversion_reports_reordering_only_of_ordered_lists() {
    let sort: EditFn = |object| {
        if let Some(Value::Array(args)) = object["spec"].get_mut("args") {
            args.sort_by_key(Value::to_string);
        }
        Ok(())
    };
    let result = run_conversion(&build_symmetric_crd(), [sort, NO_EDIT]);
    assert_violations(result, &["spec.args"], "reorders this list");

    let args = build_properties()["args"].take();
    let set = json!({"args": set_field(args.clone(), "x-kubernetes-list-type", json!("set"))});
    run_conversion(&build_crd(&set, &set), [sort, NO_EDIT]).unwrap();

    #[derive(Serialize, Deserialize)]
    struct HashedSpec {
        args: Option<HashSet<String>>,
    }
    let list = json!({"args": args});
    run_conversion_test::<HashedSpec>(RoundTrip::default(), &build_crd(&list, &list), [NO_EDIT; 2])
        .unwrap();
}

#[test]
fn verify_conversion_reports_field_that_type_lacks() {
    #[derive(Serialize, Deserialize)]
    struct PartialSpec {
        #[serde(alias = "note")]
        comment: Option<String>,
    }
    let text = json!({"type": "string"});
    let mut properties = json!({"comment": text, "note": text});
    let run = |properties: &Value| {
        let mut crd = build_crd(properties, properties);
        for version in crd["spec"]["versions"].as_array_mut().unwrap() {
            let spec = &mut version["schema"]["openAPIV3Schema"]["properties"]["spec"];
            spec["not"] = json!({"required": ["comment", "note"]});
        }
        run_conversion_test::<PartialSpec>(RoundTrip::default(), &crd, [NO_EDIT; 2])
    };
    run(&properties).unwrap();
    properties["limits"] = build_object_schema(json!({"cpu": text}));
    assert_violations(run(&properties), &["spec.limits"], "the type of `v1` ignores this field");
}

#[test]
fn verify_conversion_allows_loss_of_exempt_field() {
    let crd = build_symmetric_crd();
    let run = |field, value: Value, crd| {
        let options = RoundTrip::default().exempt(field, value);
        run_conversion_test::<Value>(options, crd, [DROP_NOTE, NO_EDIT])
    };
    run("spec.note", json!("a"), &crd).unwrap();
    run("spec.note", Value::Null, &crd).unwrap();
    assert_violations(run("spec.mode", json!("Fast"), &crd), &["spec.note"], "loses");
    assert_violations(run("spec.noet", json!("a"), &crd), &["spec.noet"], "mean `spec.note`?");
    assert_violations(run("spec.note", json!(1), &crd), &["spec.note"], "rejects the value");

    let mut properties = build_properties();
    remove_key(&mut properties, "note");
    let only_in_v1 = build_crd(&build_properties(), &properties);
    run("spec.note", json!("a"), &only_in_v1).unwrap();
}

#[test]
fn verify_conversion_rejects_types_without_two_versions() {
    let crd = build_symmetric_crd();
    let assert_error = |result, text| assert_violations(result, &["spec.versions"], text);
    assert_error(
        verify_conversion::<Thing<1, Value>, Thing<1, Value>>(&crd),
        "are both types of the version `v1`",
    );
    assert_error(
        verify_conversion::<Thing<3, Value>, Thing<3, Value>>(&crd),
        r#""example.com/v3", but the CRD has ["example.com/v1", "example.com/v2"]"#,
    );
    assert_error(verify_conversion::<Value, Value>(&crd), "its version is ambiguous");
    assert_error(verify_conversion::<Thing<1, u8>, Thing<2, u8>>(&crd), "expected u8");

    #[derive(Serialize, Deserialize)]
    struct OnlySpec {
        note: Option<String>,
    }
    assert_error(verify_conversion::<OnlySpec, OnlySpec>(&crd), "serializes no `apiVersion`");
}

#[test]
fn verify_conversion_supports_unserved_version() {
    let mut crd = build_symmetric_crd();
    crd["spec"]["versions"][1]["served"] = json!(false);
    assert_violations(run_conversion(&crd, [DROP_NOTE, NO_EDIT]), &["spec.note"], "loses");
}

#[test]
fn generate_objects_returns_distinct_valid_objects_that_reach_each_bound() {
    let crd = build_crd(&json!({}), &build_properties());
    let objects = generate_objects(&crd, "v2").unwrap();
    assert_eq!(Release::default().generate_objects(&crd, "v2").unwrap(), objects);
    assert_eq!(objects.iter().collect::<HashSet<_>>().len(), objects.len());
    let checker = Checker::new(&crd).unwrap();
    for object in &objects {
        assert_eq!(object["apiVersion"], "example.com/v2");
        assert_eq!(checker.stored(object).as_ref(), Ok(object));
    }
    let expected_values = json!([
        ["replicas", 0],
        ["replicas", 100],
        ["mode", "Fast"],
        ["mode", "Safe"],
        ["mode", "Legacy"],
        ["note", ""],
        ["note", "é".repeat(20)],
        ["args", []],
    ]);
    for expected in expected_values.as_array().unwrap() {
        let name = expected[0].as_str().unwrap();
        assert!(objects.iter().any(|object| object["spec"][name] == expected[1]), "{expected}");
    }
}

#[test]
fn generate_objects_rejects_unknown_version_and_unreachable_field() {
    let result = generate_objects(&build_symmetric_crd(), "v3").map(drop);
    assert_violations(result, &["spec.versions"], r#"no version "v3", only ["v1", "v2"]"#);

    let rule = "self.split('').all(c, self.indexOf(c) == self.lastIndexOf(c)) && \
                self.lowerAscii().substring(1) == 'magic'.substring(1) + 'z'";
    let secret =
        json!({"type": "string", "maxLength": 9, "x-kubernetes-validations": [{"rule": rule}]});
    let crd = build_crd(&json!({"secret": secret}), &json!({}));
    assert_eq!(
        list_causes(generate_objects(&crd, "v1")),
        build_single_cause("spec.secret", Reason::InternalError)
    );
    RoundTrip::default().exempt("spec.secret", "magicz").generate_objects(&crd, "v1").unwrap();
}

/// Builds `count` required objects, each with 30 integer fields that have distinct maximums.
fn build_wide_crd(count: usize) -> Value {
    let build_group = |group_index: usize| {
        let fields = (0..30).map(|index| {
            let maximum = 2 + group_index * 30 + index;
            (format!("f{index}"), json!({"type": "integer", "minimum": 0, "maximum": maximum}))
        });
        (format!("g{group_index}"), build_object_schema(fields.collect()))
    };
    let groups: Value = (0..count).map(build_group).collect();
    let names: Vec<_> = groups.as_object().unwrap().keys().cloned().collect();
    let mut crd = build_crd(&groups, &groups);
    for version in crd["spec"]["versions"].as_array_mut().unwrap() {
        version["schema"]["openAPIV3Schema"]["properties"]["spec"]["required"] = json!(names);
    }
    crd
}

#[test]
fn generate_objects_covers_every_field_with_linear_output() {
    let [small, large] =
        [3, 30].map(|count| generate_objects(&build_wide_crd(count), "v1").unwrap());
    let [small_size, large_size] = [&small, &large].map(|objects| json!(objects).to_string().len());
    assert!(large_size < 11 * small_size, "{small_size} and {large_size} bytes");
    let mut reached = BTreeSet::new();
    for group in large.iter().flat_map(|object| object["spec"].as_object().unwrap()) {
        let fields = group.1.as_object().unwrap().iter();
        reached.extend(fields.map(|(name, value)| (group.0, name, value.as_u64())));
    }
    for (group_index, index) in (0..30).flat_map(|group| (0..30).map(move |index| (group, index))) {
        let (group, name) = (format!("g{group_index}"), format!("f{index}"));
        assert!(reached.contains(&(&group, &name, Some(2 + group_index * 30 + index))));
    }
}

#[test]
fn verify_conversion_locates_failure_in_object_that_varies_several_fields() {
    let clamp: EditFn = |object| {
        if object["spec"]["g3"]["f7"] == 99 {
            object["spec"]["g3"]["f7"] = json!(98);
        }
        Ok(())
    };
    let violations = run_conversion(&build_wide_crd(5), [clamp, NO_EDIT]).unwrap_err();
    assert_eq!(violations[0].field, "spec.g3.f7");
    let expected = "99 to 98\nspec:\n  g0: {}\n  g1: {}\n  g2: {}\n  g3:\n    f7: 99\n  g4: {}";
    assert!(violations[0].message.ends_with(expected), "{violations}");

    let refuse_pair: EditFn = |object| {
        let is_filled = |name: &&str| object["spec"][name] != json!({});
        if ["g0", "g1"].iter().all(is_filled) { Err("two groups".into()) } else { Ok(()) }
    };
    let result = run_conversion(&build_wide_crd(5), [refuse_pair, NO_EDIT]);
    assert_violations(result, &["spec"], "two groups");
}
