//! These tests pass the value of `UPDATE_CRDS` as an argument. `tests/files/committing.rs` sets the
//! environment variable.

use super::error::SnapshotError;
use super::read_and_sync_file;
use crate::{Release, from_yaml, to_yaml};
use serde_json::{Value, json};
use std::fs;
use std::path::PathBuf;
use tempfile::TempDir;

struct TestRepository {
    path: PathBuf,
    _directory: TempDir,
}

impl TestRepository {
    fn new() -> Self {
        let directory = TempDir::new().unwrap();
        TestRepository {
            path: directory.path().join("deploy/base/crds.yaml"),
            _directory: directory,
        }
    }

    fn with_contents(contents: impl AsRef<[u8]>) -> Self {
        let repository = TestRepository::new();
        fs::create_dir_all(repository.path.parent().unwrap()).unwrap();
        fs::write(&repository.path, contents).unwrap();
        repository
    }

    fn run_snapshot(&self, variable: &str, crds: &[Value]) -> Result<String, SnapshotError> {
        read_and_sync_file(Release::default(), &self.path, crds, &variable.parse()?)
    }

    /// Asserts that the snapshot fails with all `phrases` in its message, and does not modify the
    /// file.
    #[track_caller]
    fn assert_snapshot_fails(&self, variable: &str, crds: &[Value], phrases: &[&str]) {
        let before = fs::read(&self.path).ok();
        let message = self.run_snapshot(variable, crds).unwrap_err().to_string();
        phrases.iter().for_each(|phrase| {
            assert!(message.contains(phrase), "`{phrase}` is not in: {message}")
        });
        assert_eq!(fs::read(&self.path).ok(), before);
    }

    #[track_caller]
    fn assert_snapshot_written(&self, variable: &str, crds: &[Value]) {
        self.run_snapshot(variable, crds).unwrap_or_else(|message| panic!("{message}"));
        assert_eq!(from_yaml(fs::read(&self.path).unwrap()).unwrap(), crds);
        assert_eq!(
            fs::read_dir(self.path.parent().unwrap()).unwrap().count(),
            1,
            "a temporary file was not removed"
        );
        self.run_snapshot("", crds).unwrap();
    }
}

fn build_crd(kind: &str, fields: Value) -> Value {
    let plural = format!("{}s", kind.to_lowercase());
    let root =
        json!({"type": "object", "properties": {"spec": {"type": "object", "properties": fields}}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.example.com")},
        "spec": {
            "group": "example.com",
            "scope": "Cluster",
            "names": {"kind": kind, "plural": plural},
            "versions": [
                {
                    "name": "v1",
                    "served": true,
                    "storage": true,
                    "schema": {"openAPIV3Schema": root},
                },
            ],
        },
    })
}

fn build_string_crd(kind: &str, names: &[&str]) -> Value {
    build_crd(kind, names.iter().map(|name| (*name, json!({"type": "string"}))).collect())
}

fn create_repository(crds: &[Value]) -> TestRepository {
    TestRepository::with_contents(to_yaml(crds).unwrap())
}

#[test]
fn snapshot_creates_missing_file_and_directories_on_request() {
    let (repository, crds) = (TestRepository::new(), [build_string_crd("Backup", &["on"])]);
    repository.assert_snapshot_fails(
        "",
        &crds,
        &["crds.yaml is missing", "the CRD is new", "UPDATE_CRDS=1 cargo test"],
    );
    repository.assert_snapshot_fails("0", &crds, &["is missing"]);
    repository.assert_snapshot_fails("yes", &crds, &["must be `1`, `breaking`"]);
    repository.assert_snapshot_written("1 ", &crds);
}

#[test]
fn snapshot_ignores_formatting_and_does_not_rewrite_file() {
    let crds = [
        build_crd("Backup", json!({"keep": {"type": "integer", "minimum": 1.0}})),
        build_string_crd("Restore", &[]),
    ];
    let reversed = to_yaml(&[&crds[1], &crds[0]]).unwrap();
    let modified = format!("\u{feff}# Generated\n---\n{reversed}---\n").replace('\n', "\r\n");
    let utf16 = modified.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let list = json!({"apiVersion": "v1", "kind": "List", "items": crds}).to_string();
    for contents in [modified.into_bytes(), utf16, list.into_bytes()] {
        let repository = TestRepository::with_contents(&contents);
        repository.run_snapshot("", &crds).unwrap();
        repository.run_snapshot("1", &crds).unwrap();
        assert_eq!(fs::read(&repository.path).unwrap(), contents);
    }
}

#[test]
fn snapshot_lists_safe_change_and_preserves_leading_comments() {
    let header = "# Licence\n---\n# Generated\n";
    let repository = TestRepository::with_contents(
        header.to_owned() + &to_yaml(&build_string_crd("Backup", &["a"])).unwrap(),
    );
    let crds = [build_string_crd("Backup", &["a", "b"])];
    repository.assert_snapshot_fails(
        "",
        &crds,
        &["is out of date", "added:v1:spec.b", "UPDATE_CRDS=1 cargo test"],
    );
    repository.assert_snapshot_written("1", &crds);
    assert!(
        fs::read_to_string(&repository.path).unwrap().starts_with(&format!("{header}apiVersion"))
    );

    let described = build_crd(
        "Backup",
        json!({"a": {"type": "string", "description": "A."}, "b": {"type": "string"}}),
    );
    repository.assert_snapshot_fails(
        "",
        &[described],
        &["no object is affected", "properties.a.description"],
    );
}

#[test]
fn snapshot_writes_breaking_change_only_if_accepted() {
    let (old, new) =
        ([build_string_crd("Backup", &["a", "b", "c"])], [build_string_crd("Backup", &["c"])]);
    for variable in
        ["", "1", "pruned:v1:spec.a", "pruned:v1:spec", "pruned:v1:spec.a,pruned:v1:spec.bb"]
    {
        let command = "UPDATE_CRDS='pruned:v1:spec.a,pruned:v1:spec.b' cargo test";
        create_repository(&old).assert_snapshot_fails(
            variable,
            &new,
            &["\npruned:v1:spec.b: the field is gone\n", command],
        );
    }
    create_repository(&old).assert_snapshot_written("breaking", &new);
    create_repository(&old).assert_snapshot_written("pruned:v1:spec.a,pruned:v1:spec.b", &new);
    create_repository(&old)
        .assert_snapshot_written("pruned:v1:spec.b, backups.example.com/pruned:v1:spec.a", &new);
}

#[test]
fn snapshot_applies_qualified_change_name_to_one_crd() {
    let crds = |fields| ["Backup", "Restore"].map(|kind| build_string_crd(kind, fields));
    let repository = create_repository(&crds(&["a"]));
    let [backups, restores] =
        ["backups", "restores"].map(|plural| format!("{plural}.example.com/pruned:v1:spec.a"));
    repository.assert_snapshot_fails("pruned:v1:spec.a", &crds(&[]), &[&backups, &restores]);
    repository.assert_snapshot_fails(
        &backups,
        &crds(&[]),
        &[&format!("Not accepted: {restores}\n")],
    );
    repository.assert_snapshot_written(&format!("{backups},{restores}"), &crds(&[]));
}

#[test]
fn snapshot_treats_removed_crd_as_breaking() {
    let crds = [build_string_crd("Backup", &[]), build_string_crd("Restore", &[])];
    let repository = create_repository(&crds);
    repository.assert_snapshot_fails("1", &crds[..1], &["the CRD is gone"]);
    repository.assert_snapshot_fails("breaking", &[], &["was given no CRD"]);
    repository.assert_snapshot_written("removed:restores.example.com", &crds[..1]);
}

#[test]
fn snapshot_does_not_write_invalid_crd() {
    let valid = build_string_crd("Backup", &[]);
    let untyped = build_crd("Restore", json!({"a": {}}));
    let linted = build_crd("Plan", json!({"a": {"type": "string", "format": "no-such-format"}}));
    for repository in [TestRepository::new(), create_repository(std::slice::from_ref(&valid))] {
        let phrases = ["rejects the CRD `restores.example.com`", "`plans.example.com` has lints"];
        repository.assert_snapshot_fails("breaking", &[untyped.clone(), linted.clone()], &phrases);
        repository.assert_snapshot_fails(
            "breaking",
            &[valid.clone(), valid.clone()],
            &["is given twice"],
        );
    }
}

#[test]
fn snapshot_reports_breaking_change_despite_invalid_old_crd() {
    let repository = create_repository(&[
        build_crd("Backup", json!({"a": {}})),
        build_string_crd("Restore", &["b"]),
    ]);
    let crds = [build_string_crd("Backup", &["a"]), build_string_crd("Restore", &[])];
    repository.assert_snapshot_fails(
        "1",
        &crds,
        &["unproven:backups.example.com", "in the old CRD", "pruned:v1:spec.b"],
    );
    repository.assert_snapshot_written("unproven:backups.example.com,pruned:v1:spec.b", &crds);
}

#[test]
fn snapshot_does_not_overwrite_file_with_other_content() {
    let crds = [build_string_crd("Backup", &["a"]), build_string_crd("Restore", &[])];
    let [backup, restore] = crds.each_ref().map(|crd| to_yaml(crd).unwrap());
    for (contents, phrase) in [
        (
            format!("apiVersion: v1\nkind: Namespace\n---\n{backup}"),
            "crds.yaml:1: this document is not a CRD",
        ),
        (format!("{backup}{restore}"), "repeats the key"),
        (format!("# a\nspec: a: b\n{backup}"), "crds.yaml:2: invalid YAML"),
        (to_yaml(&[&crds[0], &build_string_crd("Backup", &[])]).unwrap(), "two different CRDs"),
    ] {
        TestRepository::with_contents(contents).assert_snapshot_fails(
            "breaking",
            &crds,
            &[phrase, "crds.yaml was not modified"],
        );
    }
}

#[test]
fn snapshot_prints_command_that_accepts_all_causes() {
    let names: Vec<_> = (0..9).map(|index| format!("removedField{index}")).collect();
    let mut fields: Value = names.iter().map(|name| (name, json!({"type": "string"}))).collect();
    let mut new_fields = json!({});
    for name in ["a", "b"] {
        fields[name] = json!({"type": "integer"});
        new_fields[name] = json!({"type": "integer", "minimum": 0});
    }
    let (repository, crds) =
        (create_repository(&[build_crd("Backup", fields)]), [build_crd("Backup", new_fields)]);
    let message = repository.run_snapshot("", &crds).unwrap_err().to_string();
    assert!(message.lines().skip(1).all(|line| line.len() <= 100), "{message}");
    assert!(!message.contains("refused:v1:spec.b"), "{message}");
    repository.assert_snapshot_fails("verbose", &crds, &["refused:v1:spec.b"]);
    repository.assert_snapshot_fails("cause:new-bounds", &crds, &["Not accepted: pruned:v1"]);
    let (_, command) = message.rsplit_once("UPDATE_CRDS='").unwrap();
    repository.assert_snapshot_written(command.strip_suffix("' cargo test").unwrap(), &crds);
}

#[test]
fn snapshot_report_suggests_serde_alias() {
    create_repository(&[build_string_crd("Backup", &["Keep"])]).assert_snapshot_fails(
        "",
        &[build_string_crd("Backup", &["keep"])],
        &["#[serde(alias = \"Keep\")]"],
    );
}

/// Returns `first` with the version of `second` as `v2`, which becomes the storage version.
fn merge_versions(mut first: Value, mut second: Value) -> [Value; 1] {
    let mut version = second["spec"]["versions"][0].take();
    version["name"] = json!("v2");
    first["spec"]["versions"][0]["storage"] = json!(false);
    first["spec"]["versions"].as_array_mut().unwrap().push(version);
    [first]
}

#[test]
fn snapshot_writes_incompatible_versions_only_if_accepted() {
    let first = build_string_crd("Backup", &["a"]);
    for (second, name) in [
        (build_string_crd("Backup", &[]), "pruned:v1:spec.a:via-v2"),
        (build_crd("Backup", json!({"a": {"type": "integer"}})), "refused:v1:spec.a:via-v2"),
    ] {
        let crds = merge_versions(first.clone(), second);
        for repository in [TestRepository::new(), create_repository(std::slice::from_ref(&first))] {
            repository.assert_snapshot_fails("1", &crds, &[name]);
            repository.assert_snapshot_written(name, &crds);
        }
    }
    let extended = merge_versions(first, build_string_crd("Backup", &["a", "b"]));
    TestRepository::new().assert_snapshot_written("1", &extended);
}

#[test]
fn snapshot_rejects_new_field_that_storage_version_prunes() {
    let build_versions = |first_fields| {
        merge_versions(build_string_crd("Backup", first_fields), build_string_crd("Backup", &[]))
    };
    create_repository(&build_versions(&["a"])).assert_snapshot_fails(
        "breaking",
        &build_versions(&["a", "b"]),
        &["has lints", "`spec.b`"],
    );
}

#[test]
fn snapshot_warns_of_crd_too_large_for_client_side_apply() {
    let described = |length| {
        [build_crd("Backup", json!({"a": {"type": "string", "description": "a".repeat(length)}}))]
    };
    let repository = TestRepository::new();
    assert_eq!(repository.run_snapshot("1", &described(200_000)).unwrap(), "");
    let warnings = repository.run_snapshot("1", &described(300_000)).unwrap();
    assert!(warnings.contains("`backups.example.com` is too large"), "{warnings}");
    assert!(warnings.contains("--server-side"), "{warnings}");
    assert_eq!(repository.run_snapshot("", &described(300_000)).unwrap(), "");
}

#[cfg(unix)]
#[test]
fn snapshot_update_preserves_symlink_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let chart = create_repository(&[build_string_crd("Backup", &[])]);
    fs::set_permissions(&chart.path, fs::Permissions::from_mode(0o640)).unwrap();
    let repository = TestRepository::with_contents("");
    fs::remove_file(&repository.path).unwrap();
    symlink(&chart.path, &repository.path).unwrap();
    repository.assert_snapshot_written("1", &[build_string_crd("Backup", &["a"])]);
    assert!(repository.path.is_symlink());
    assert_eq!(fs::metadata(&chart.path).unwrap().permissions().mode() & 0o777, 0o640);
}
