//! Changes the versions of random CRDs on a real API server, and compares the result of `upgrade`
//! with the effect on the stored objects.

use http::Method;
use serde_json::{Value, json};
use structural_schema_check::{Change, ChangeKind, Changes, Checker, generate_objects, upgrade};
use structural_schema_tests::cluster::{CRDS_PATH, Cluster, build_crd_with_spec, wait_until};
use structural_schema_tests::rng::SeededRng;

const CASE_COUNT: usize = 60;
const MAX_OBJECTS_PER_VERSION: usize = 6;
const FIELD_NAMES: [&str; 3] = ["a", "b", "c"];
/// A root field that only the new CRD has, which shows when the server starts to use that CRD.
const MARKER_FIELD: &str = "marker";

fn generate_field(rng: &mut SeededRng) -> Value {
    rng.choose_json(&json!([
        {"type": "string"},
        {"type": "string", "maxLength": 3},
        {"type": "string", "default": "a"},
        {"type": "string", "enum": ["a", "b"]},
        {"type": "string", "nullable": true},
        {"type": "integer", "minimum": 0, "maximum": 9},
        {"type": "object", "properties": {"x": {"type": "boolean"}}},
        {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
    ]))
}

/// Adds, replaces or removes a field of `spec`, or changes which field is required.
fn mutate_spec(rng: &mut SeededRng, spec: &mut Value) {
    let name = rng.choose_item(&FIELD_NAMES);
    let fields = spec["properties"].as_object_mut().unwrap();
    match rng.next_index(6) {
        0 if fields.remove(name).is_some() => spec["required"] = json!([]),
        1 if fields.contains_key(name) => spec["required"] = json!([name]),
        2 => _ = fields.insert(name.into(), generate_field(rng)),
        _ => _ = fields.entry(name).or_insert_with(|| generate_field(rng)),
    }
}

fn get_versions_mut(crd: &mut Value) -> &mut Vec<Value> {
    crd["spec"]["versions"].as_array_mut().unwrap()
}

fn get_root_fields_mut(version: &mut Value) -> &mut Value {
    &mut version["schema"]["openAPIV3Schema"]["properties"]
}

/// Adds a version to `crd` or changes one, and sometimes makes it the storage version.
fn mutate_versions(rng: &mut SeededRng, crd: &mut Value) {
    let versions = get_versions_mut(crd);
    let mut index = rng.next_index(versions.len());
    if rng.next_bool_percent(70) {
        let mut added = versions[index].clone();
        index = versions.len();
        (added["name"], added["storage"]) = (json!(format!("v{}", index + 1)), json!(false));
        versions.push(added);
    }
    mutate_spec(rng, &mut get_root_fields_mut(&mut versions[index])["spec"]);
    if rng.next_bool_percent(50) {
        for (other_index, version) in versions.iter_mut().enumerate() {
            version["storage"] = json!(other_index == index);
        }
    }
}

struct VersionCase {
    old: Value,
    new: Value,
    changes: Changes,
}

/// An object that was created under the old CRD.
struct StoredObject<'c> {
    name: String,
    /// The version through which the object was created. `spec` is the spec that the server
    /// returned.
    version: String,
    spec: Value,
    /// The versions in which the object was already invalid under the old CRD.
    rejecting_versions: Vec<String>,
    /// The change that has this object as its example.
    change: Option<&'c Change>,
}

impl VersionCase {
    fn new(rng: &mut SeededRng) -> Self {
        let fields = json!({"a": generate_field(rng), "b": generate_field(rng)});
        let mut old = build_crd_with_spec(&json!({"type": "object", "properties": fields}));
        if rng.next_bool_percent(50) {
            mutate_versions(rng, &mut old);
        }
        let mut new = old.clone();
        mutate_versions(rng, &mut new);
        for version in get_versions_mut(&mut new) {
            get_root_fields_mut(version)[MARKER_FIELD] = json!({"type": "boolean"});
        }
        let changes = upgrade(&old, &new).unwrap();
        VersionCase { old, new, changes }
    }

    fn format_path(&self, version: &str, suffix: &str) -> String {
        let [group, plural] = [&self.old["spec"]["group"], &self.old["spec"]["names"]["plural"]]
            .map(|text| text.as_str().unwrap());
        format!("/apis/{group}/{version}/{plural}{suffix}")
    }

    fn read_object(&self, cluster: &Cluster, version: &str, name: &str) -> Value {
        cluster.send_get(&self.format_path(version, &format!("/{name}"))).into_result().unwrap()
    }

    /// Returns the versions of `crd` in which the object `name` is invalid, as the server returns
    /// it. A client applies no defaults.
    fn list_rejecting_versions(&self, cluster: &Cluster, crd: &Value, name: &str) -> Vec<String> {
        let mut undefaulted = crd.clone();
        for version in get_versions_mut(&mut undefaulted) {
            let fields =
                get_root_fields_mut(version)["spec"]["properties"].as_object_mut().unwrap();
            fields
                .values_mut()
                .for_each(|field| _ = field.as_object_mut().unwrap().remove("default"));
        }
        let checker = Checker::new(&undefaulted).unwrap();
        let is_invalid =
            |version: &String| checker.stored(&self.read_object(cluster, version, name)).is_err();
        list_version_names(crd).into_iter().filter(is_invalid).collect()
    }

    /// Creates generated objects if the change is safe, and otherwise the examples of the changes
    /// between versions.
    fn create_objects(&self, cluster: &Cluster) -> Vec<StoredObject<'_>> {
        let mut requests = Vec::new();
        for version in list_version_names(&self.old).into_iter().filter(|_| !self.changes.fails()) {
            let objects = generate_objects(&self.old, &version).unwrap();
            let stride = objects.len().div_ceil(MAX_OBJECTS_PER_VERSION);
            requests.extend(
                objects.into_iter().step_by(stride).map(|one| (version.clone(), one, None)),
            );
        }
        for change in self.changes.iter().filter(|one| one.fails() && one.other_version.is_some()) {
            let example = change.example.clone().unwrap_or_else(|| panic!("{change}"));
            requests.push((change.version.clone(), example, Some(change)));
        }
        let create = |(index, (version, mut object, change)): (_, (String, Value, _))| {
            let name = format!("object{index}");
            object["metadata"] = json!({"name": name});
            let response =
                cluster.send_json(Method::POST, &self.format_path(&version, ""), &object);
            let spec = response.into_result().unwrap()["spec"].take();
            let rejecting_versions = self.list_rejecting_versions(cluster, &self.old, &name);
            StoredObject { name, version, spec, rejecting_versions, change }
        };
        requests.into_iter().enumerate().map(create).collect()
    }

    fn install_new_crd(&self, cluster: &Cluster) {
        let path = format!("{CRDS_PATH}/{}", self.old["metadata"]["name"].as_str().unwrap());
        cluster.send_merge_patch(&path, &json!({"spec": self.new["spec"]})).into_result().unwrap();
        for version in list_version_names(&self.new) {
            let mut probe = generate_objects(&self.new, &version).unwrap().swap_remove(0);
            (probe[MARKER_FIELD], probe["metadata"]) = (json!(true), json!({"name": "probe"}));
            let path = self.format_path(&version, "?dryRun=All");
            assert!(wait_until(|| cluster.send_json(Method::POST, &path, &probe).body
                [MARKER_FIELD]
                == true));
        }
    }

    /// Whether `object` loses a value when a client of each of `versions` sets a label.
    fn loses_value(&self, cluster: &Cluster, object: &StoredObject, versions: &[String]) -> bool {
        versions.iter().any(|version| {
            let before = self.read_object(cluster, version, &object.name);
            let path = self.format_path(version, &format!("/{}", object.name));
            let patch = json!({"metadata": {"labels": {"version": version}}});
            // If the server rejects the patch, the client has still received `before`.
            let is_written = cluster.send_merge_patch(&path, &patch).is_success();
            let after = self.read_object(cluster, &object.version, &object.name);
            !contains_values(
                if is_written { &after["spec"] } else { &before["spec"] },
                &object.spec,
            )
        })
    }

    fn verify_object(&self, cluster: &Cluster, object: &StoredObject) {
        let context = format!("{}\n{}\n{}\n{:#}", self.old, self.new, object.spec, self.changes);
        let rejecting_versions = self.list_rejecting_versions(cluster, &self.new, &object.name);
        let Some(change) = object.change else {
            let is_known = |version| object.rejecting_versions.contains(version);
            assert!(rejecting_versions.iter().all(is_known), "{rejecting_versions:?}\n{context}");
            let old_names = list_version_names(&self.old);
            let mut writers = list_version_names(&self.new);
            writers.retain(|version| !old_names.contains(version) || *version == object.version);
            return assert!(!self.loses_value(cluster, object, &writers), "{context}");
        };
        let other_version = change.other_version.clone().unwrap();
        let is_confirmed = match change.kind {
            ChangeKind::Refused => rejecting_versions.contains(&other_version),
            _ => self.loses_value(cluster, object, &[other_version]),
        };
        assert!(is_confirmed, "the server does not confirm {change}\n{context}");
    }
}

fn list_version_names(crd: &Value) -> Vec<String> {
    let versions = crd["spec"]["versions"].as_array().unwrap();
    versions.iter().map(|version| version["name"].as_str().unwrap().into()).collect()
}

/// Whether `actual` has every value of `expected`.
fn contains_values(actual: &Value, expected: &Value) -> bool {
    expected.as_object().map_or(actual == expected, |fields| {
        fields
            .iter()
            .all(|(name, value)| actual.get(name).is_some_and(|one| contains_values(one, value)))
    })
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn upgrade_predicts_effect_of_version_changes_on_stored_objects() {
    let (cluster, mut rng) = (Cluster::get_shared_instance(), SeededRng::from_env());
    let cases: Vec<_> = (0..CASE_COUNT).map(|_| VersionCase::new(&mut rng)).collect();
    // The server delays creates for five seconds after it establishes a CRD, so install all CRDs
    // before creating any object.
    cases.iter().for_each(|case| _ = cluster.install_crd(&case.old).unwrap());
    let objects: Vec<_> = cases.iter().map(|case| case.create_objects(&cluster)).collect();
    for (case, objects) in cases.iter().zip(&objects) {
        case.install_new_crd(&cluster);
        objects.iter().for_each(|object| case.verify_object(&cluster, object));
    }
    let safe_count = cases.iter().filter(|case| !case.changes.fails()).count();
    let example_count = objects.iter().flatten().filter(|object| object.change.is_some()).count();
    println!(
        "{safe_count} of {CASE_COUNT} changes were safe; {example_count} examples were confirmed"
    );
    assert!(safe_count >= CASE_COUNT / 4 && example_count >= CASE_COUNT / 10);
}
