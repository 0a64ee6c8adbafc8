//! Tests the program's paths, output and exit codes. The library's tests cover the findings.

use serde_json::{Value, json};
use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};
use tempfile::TempDir;

const CRD: &str = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: backups.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Backup, plural: backups}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              keep: {type: integer, minimum: 1}
";
const VALID_OBJECT: &str =
    "apiVersion: example.com/v1\nkind: Backup\nmetadata: {name: a}\nspec:\n  keep: 1\n";
const INVALID_OBJECT: &str =
    "apiVersion: example.com/v1\nkind: Backup\nmetadata: {name: a}\nspec:\n  keep: 0\n";
const HELM_TEMPLATE: &str = "kind: Backup\n{{- if .Values.enabled }}\nspec: {}\n";

struct TestDirectory(TempDir);

#[derive(Debug)]
struct CommandOutput {
    exit_code: i32,
    stdout: String,
    stderr: String,
}

impl TestDirectory {
    fn with_files(files: &[(&str, &str)]) -> Self {
        let directory = TempDir::new().unwrap();
        for (name, text) in files {
            let path = directory.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        TestDirectory(directory)
    }

    fn run_command(&self, arguments: &str) -> CommandOutput {
        self.run_with_stdin("", arguments)
    }

    fn run_with_stdin(&self, input: &str, arguments: &str) -> CommandOutput {
        let mut command = Command::new(env!("CARGO_BIN_EXE_structural"));
        command.args(arguments.split(' ')).current_dir(&self.0).env_remove("CLICOLOR_FORCE");
        // The output order must be deterministic with many threads, even on a machine with few
        // cores.
        command.env("RAYON_NUM_THREADS", "8");
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(
            !stdout.contains('\x1b') && !stderr.contains('\x1b'),
            "an ANSI escape was written to a pipe: {stdout:?} {stderr:?}"
        );
        CommandOutput { exit_code: output.status.code().unwrap(), stdout, stderr }
    }
}

impl CommandOutput {
    /// Asserts the `exit_code`, and that each of `phrases` is in `stdout` or `stderr`.
    #[track_caller]
    fn assert_output(&self, exit_code: i32, phrases: &[&str]) -> &Self {
        let is_printed =
            |phrase: &&str| self.stdout.contains(phrase) || self.stderr.contains(phrase);
        assert!(self.exit_code == exit_code && phrases.iter().all(is_printed), "{self:#?}");
        self
    }

    fn parse_json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

#[test]
fn check_walks_directories_and_continues_after_template_error() {
    let files = [
        ("d/a.YML", INVALID_OBJECT),
        ("d/b/t.yaml", HELM_TEMPLATE),
        ("d/c.json", "{}"),
        ("d/notes.txt", INVALID_OBJECT),
        ("d/z.yaml", CRD),
    ];
    let directory = TestDirectory::with_files(&files);
    let output = directory.run_command("check d");
    let lines: Vec<_> = output.assert_output(1, &["helm template"]).stdout.lines().collect();
    assert_eq!(lines[0], "d/a.YML:5: error: Backup/a: spec.keep: 0 must be at least 1");
    assert!(lines[1].starts_with("d/b/t.yaml:2: error: "), "{output:#?}");
    assert_eq!(
        lines[2..],
        ["Checked 1 CRD and 1 object, and skipped 1 other document: 2 errors, 0 warnings."]
    );
    directory.run_command("check d/z.yaml d/notes.txt").assert_output(1, &["d/notes.txt:5: error"]);
}

#[test]
fn check_preserves_order_of_files_and_documents() {
    let (many_documents, padded) = (
        format!("{INVALID_OBJECT}---\n").repeat(300),
        format!("{INVALID_OBJECT}#{}\n", " ".repeat(3 << 20)),
    );
    let contents = |number| match number {
        7 => &many_documents,
        // Together, these files exceed the size of one batch.
        50 | 51 | 52 | 150 => &padded,
        _ => INVALID_OBJECT,
    };
    let names: Vec<_> = (0..200).map(|number| format!("d/{number:03}.yaml")).collect();
    let mut files: Vec<_> =
        names.iter().enumerate().map(|(number, name)| (&**name, contents(number))).collect();
    files.push(("d/z.yaml", CRD));
    let report = TestDirectory::with_files(&files)
        .run_command("check -o json d")
        .assert_output(1, &[])
        .parse_json();

    let locations = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| json!([finding["file"], finding["line"]]));
    let expected = files.iter().flat_map(|(name, text)| {
        (1..)
            .zip(text.lines())
            .filter(|(_, line)| *line == "  keep: 0")
            .map(move |(number, _)| json!([name, number]))
    });
    assert_eq!(Vec::from_iter(locations), Vec::from_iter(expected));
}

#[test]
fn check_names_both_files_of_conflicting_crds() {
    let labelled = CRD.replace("{name: backups", "{labels: {a: b}, name: backups");
    let directory = TestDirectory::with_files(&[
        ("deploy/crd.yaml", CRD),
        ("deploy/copy.yaml", &labelled),
        ("deploy/backup.yaml", VALID_OBJECT),
        ("tests/crd.yaml", &CRD.replace("keep", "days")),
    ]);
    for paths in
        ["deploy/backup.yaml deploy/crd.yaml tests", "tests deploy/crd.yaml deploy/backup.yaml"]
    {
        let phrases = ["deploy/crd.yaml:1", "tests/crd.yaml:1", "0 errors, 1 warning."];
        directory.run_command(&format!("check {paths}")).assert_output(0, &phrases);
        directory.run_command(&format!("check --stored {paths}")).assert_output(1, &["is pruned"]);
    }
    directory.run_with_stdin(INVALID_OBJECT, "check . -").assert_output(1, &["<stdin>:5: error"]);
    directory.run_command("check . --exclude tests").assert_output(0, &["0 errors, 0 warnings."]);
    directory
        .run_with_stdin(&CRD.replace("Namespaced", "Nowhere"), "check tests deploy/backup.yaml -")
        .assert_output(1, &["spec.scope", "skipped 1 other document: 1 error"]);
    directory.run_command("docs .").assert_output(2, &["deploy/copy.yaml:1", "tests/crd.yaml:1"]);
}

/// Returns a directory `d` with a valid CRD, a valid object, and files that are not for kubectl.
fn create_repository() -> TestDirectory {
    let partial_crd = CRD.split("spec:").next().unwrap();
    let kustomization = "resources: [../crd.yaml]\npatches: [{path: a/crd.yaml}, {patch: inline}]\n\
        patchesStrategicMerge: [../backup-patch.yaml]\n";
    TestDirectory::with_files(&[
        ("d/crd.yaml", CRD),
        ("d/._crd.yaml", "\0\u{5}"),
        ("d/.editor/settings.json", "{\n// a\n\"b\" 1}"),
        ("d/.gitignore", "/build/\n*.generated.yaml\n"),
        ("d/build/a.yaml", HELM_TEMPLATE),
        ("d/chart/a.generated.yaml", HELM_TEMPLATE),
        ("d/chart/Chart.yaml", "{apiVersion: v2, name: a}"),
        ("d/chart/templates/nested/a.yaml", HELM_TEMPLATE),
        ("d/chart/templates/plain.yaml", VALID_OBJECT),
        ("d/backup-patch.yaml", INVALID_OBJECT),
        ("d/overlay/kustomization.yaml", kustomization),
        ("d/overlay/a/crd.yaml", partial_crd),
    ])
}

#[test]
fn commands_skip_and_count_non_manifest_files() {
    let directory = create_repository();
    let skipped = "2 hidden paths, 2 paths in .gitignore, 1 Helm template, 2 kustomize patch files";
    for command in ["check d", "docs d", "json-schema d --out out", "diff d d"] {
        directory.run_command(command).assert_output(0, &[skipped]);
    }
    let summary = &directory.run_command("check -o json d").parse_json()["summary"];
    assert_eq!([&summary["crds"], &summary["objects"]], [1, 1]);
    assert_eq!(
        summary["skipped_paths"],
        json!({"hidden": 2, "ignored": 2, "helm_template": 1, "kustomize_patch": 2})
    );
    directory
        .run_command("check d/crd.yaml d/overlay/a d/chart/templates")
        .assert_output(0, &["Skipped paths: 1 Helm template, 1 kustomize patch file."]);
}

#[test]
fn check_applies_gitignore_of_enclosing_directory_only_within_repository() {
    let directory = create_repository();
    directory.run_command("check d/crd.yaml d/chart").assert_output(1, &["a.generated.yaml:2"]);
    fs::create_dir(directory.0.path().join("d/.git")).unwrap();
    fs::write(directory.0.path().join(".gitignore"), "plain.yaml").unwrap();
    directory.run_command("check d/crd.yaml d/chart").assert_output(0, &["1 object"]);
}

#[test]
fn check_reads_every_file_named_on_command_line() {
    let directory = create_repository();
    for file in ["._crd.yaml", "build/a.yaml", "chart/templates/nested/a.yaml", "backup-patch.yaml"]
    {
        directory
            .run_command(&format!("check d d/{file} --exclude {file}"))
            .assert_output(1, &[&format!("d/{file}:")]);
    }
}

#[test]
fn exclude_matches_names_and_relative_paths() {
    let directory =
        TestDirectory::with_files(&[("d/crd.yaml", CRD), ("d/a/b/c.yaml", HELM_TEMPLATE)]);
    for glob in ["b", "c.yaml", "a/b", "d/a/b/", "./d/a", "**/c.*"] {
        for command in ["check d", "check ./d", "diff d d", "docs d", "json-schema d --out out"] {
            let output = directory.run_command(&format!("{command} --exclude {glob}"));
            output.assert_output(0, &["1 excluded path"]);
        }
    }
    directory.run_command("check d --exclude b/a").assert_output(1, &["c.yaml:2"]);
    directory.run_command("check d --exclude [a").assert_output(2, &["invalid --exclude"]);
}

#[test]
fn check_names_skipped_kinds_and_denies_only_missing_crds() {
    let build_object =
        |api_version: &str, kind: &str| format!("---\napiVersion: {api_version}\nkind: {kind}\n");
    let built_in = [
        ("v1", "Secret"),
        ("apps/v1", "Deployment"),
        ("rbac.authorization.k8s.io/v1", "Role"),
        ("kustomize.config.k8s.io/v1beta1", "Kustomization"),
    ];
    let directory = TestDirectory::with_files(&[
        ("crd.yaml", CRD),
        ("built-in.yaml", &built_in.map(|(group, kind)| build_object(group, kind)).concat()),
        ("route.yaml", &build_object("gateway.networking.k8s.io/v1", "HTTPRoute").repeat(2)),
    ]);
    let kinds =
        "Skipped kinds: 1 Secret, 1 Deployment.apps, 2 HTTPRoute.gateway.networking.k8s.io,";
    directory.run_command("check .").assert_output(0, &[kinds]);
    directory
        .run_command("check . --deny-missing-crds")
        .assert_output(1, &["route.yaml:2: error: HTTPRoute: apiVersion: no CRD", "2 errors"]);
    directory.run_command("check route.yaml --deny-missing-crds").assert_output(1, &["2 errors"]);
}

#[test]
fn command_does_not_panic_if_stderr_write_fails() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = Command::new(env!("CARGO_BIN_EXE_structural"));
    let status = command.args(["docs", "missing.yaml"]).stderr(writer).status().unwrap();
    assert_eq!(status.code(), Some(2));
}

#[test]
fn check_does_not_overflow_stack_at_maximum_depth() {
    let nested = |open: &str, inner, close: &str, levels| {
        format!("{}{inner}{}", open.repeat(levels), close.repeat(levels))
    };
    let schema = nested("{type: array, items: ", "{type: integer, minimum: 1}", "}", 980);
    let crd = CRD.replace("{type: integer, minimum: 1}", &schema);
    let object = |levels| INVALID_OBJECT.replace('0', &nested("[", "0", "]", levels));
    let directory = TestDirectory::with_files(&[
        ("a.yaml", &crd),
        ("b.yaml", &object(980)),
        ("c.yaml", &object(5000)),
    ]);
    directory.run_command("check .").assert_output(
        1,
        &["0 must be at least 1", "c.yaml:5: error: the document nests more than 1000"],
    );
}

#[test]
fn check_passes_with_warnings() {
    let directory = TestDirectory::with_files(&[(
        "crd.yaml",
        &format!("{CRD}              note: {{type: string, format: no-such}}\n"),
    )]);
    directory
        .run_with_stdin(VALID_OBJECT, "check - crd.yaml")
        .assert_output(0, &["crd.yaml:20: warning: ", "1 object", "0 errors, 1 warning."]);
}

#[test]
fn check_prints_findings_as_json() {
    let directory = TestDirectory::with_files(&[("crd.yaml", CRD)]);
    let finding = json!({
        "file": "<stdin>",
        "line": 5,
        "severity": "error",
        "kind": "Backup",
        "namespace": "",
        "name": "a",
        "field": "spec.keep", "reason": "FieldValueInvalid", "message": "0 must be at least 1",
    });
    let summary = json!({
        "crds": 1, "objects": 1, "skipped": 0, "errors": 1, "warnings": 0,
        "skipped_kinds": {}, "skipped_paths": {},
    });
    let output = directory.run_with_stdin(INVALID_OBJECT, "check --output json crd.yaml -");
    assert_eq!(
        output.assert_output(1, &[]).parse_json(),
        json!({"findings": [finding], "summary": summary})
    );
    let report = directory.run_command("check -o json crd.yaml").assert_output(0, &[]).parse_json();
    assert_eq!(report["findings"], json!([]));
}

#[test]
fn check_exits_with_2_on_missing_or_empty_input() {
    let directory = TestDirectory::with_files(&[
        ("crd.yaml", CRD),
        ("bad.yaml", INVALID_OBJECT),
        ("empty/README.md", ""),
    ]);
    directory.run_command("check empty").assert_output(2, &["nothing to check"]);
    directory.run_command("check bad.yaml").assert_output(2, &["nothing to check", "skipped 1"]);
    directory
        .run_command("check crd.yaml gone.yaml bad.yaml")
        .assert_output(2, &["cannot read gone.yaml", "bad.yaml:5"]);
    directory.run_command("check crd.yaml -").assert_output(2, &["<stdin> is empty"]);
    directory.run_command("check --kubernetes 1.2 crd.yaml").assert_output(2, &["1.29"]);
    directory
        .run_with_stdin("apiVersion: v1\nkind: List\nitems: []\n", "check --stored crd.yaml -")
        .assert_output(2, &["no stored object"]);
}

#[test]
fn check_applies_kubernetes_and_stored_options() {
    let rule = r#"{type: string, maxLength: 9, x-kubernetes-validations: [{rule: "isIP(self)"}]}"#;
    let directory = TestDirectory::with_files(&[
        ("crd.yaml", CRD),
        ("ip.yaml", &CRD.replace("{type: integer, minimum: 1}", rule)),
    ]);
    directory.run_command("check ip.yaml").assert_output(0, &[]);
    directory
        .run_command("check --kubernetes 1.29 ip.yaml")
        .assert_output(1, &["ip.yaml:19: error"]);
    directory.run_with_stdin(VALID_OBJECT, "check --stored crd.yaml -").assert_output(0, &[]);
    directory
        .run_with_stdin(&VALID_OBJECT.replace("keep", "days"), "check --stored crd.yaml -")
        .assert_output(1, &["spec.days", "is pruned"]);
}

#[test]
fn check_escapes_terminal_control_characters() {
    let object = VALID_OBJECT.replace("keep", r#""\e[2J""#);
    TestDirectory::with_files(&[("crd.yaml", CRD)])
        .run_with_stdin(&object, "check crd.yaml -")
        .assert_output(1, &[r"spec.\u{1b}[2J"]);
}

#[test]
fn diff_fails_for_unaccepted_breaking_change() {
    let other = CRD.replace("ackup", "asket");
    let directory = TestDirectory::with_files(&[
        ("old.yaml", CRD),
        ("new/a.yaml", &other),
        ("new/b.yaml", &CRD.replace("keep", "days")),
    ]);
    directory.run_command("diff old.yaml old.yaml").assert_output(0, &["No change fails."]);
    directory.run_command("diff old.yaml new").assert_output(
        1,
        &["\n  structural diff old.yaml new --accept pruned:v1:spec.keep\n", "the CRD is new"],
    );
    directory.run_command("diff old.yaml new --accept pruned:v1:spec.keep").assert_output(0, &[]);
    directory
        .run_command("diff old.yaml new --accept pruned:v1:spec")
        .assert_output(1, &["is not the name"]);
    directory.run_command("diff new new/b.yaml").assert_output(1, &["removed:baskets.example.com"]);

    let changes = directory
        .run_with_stdin(CRD, "diff -o json - new/b.yaml")
        .assert_output(1, &[])
        .parse_json();
    let first =
        ["crd", "name", "kind", "version", "field"].map(|key| changes[0][key].as_str().unwrap());
    assert_eq!(first, ["backups.example.com", "pruned:v1:spec.keep", "pruned", "v1", "spec.keep"]);
    assert!(changes[0]["example"]["spec"]["keep"].is_i64(), "{changes}");
}

#[test]
fn diff_groups_changes_of_all_crds_by_cause() {
    let old = format!("{CRD}---\n{}", CRD.replace("ackup", "asket"));
    let new = old.replace("type: integer", "type: integer, maximum: 9");
    let directory = TestDirectory::with_files(&[("old.yaml", &old), ("new.yaml", &new)]);
    let run_diff =
        |options: &str| directory.run_command(&format!("diff old.yaml new.yaml{options}"));
    run_diff("")
        .assert_output(1, &["2 changes at spec.keep", "new.yaml --accept cause:new-bounds\n"]);
    run_diff(" --verbose").assert_output(1, &["baskets.example.com/refused:v1:spec.keep"]);
    run_diff(" --accept cause:new-bounds").assert_output(0, &["No change fails."]);
    run_diff(" --accept backups.example.com/cause:new-bounds").assert_output(1, &["1 change"]);
}

#[test]
fn diff_exits_with_2_if_either_side_is_incomplete() {
    let invalid = CRD.replace("type: integer, ", "");
    let directory = TestDirectory::with_files(&[
        ("a/crd.yaml", CRD),
        ("a/t.yaml", HELM_TEMPLATE),
        ("good.yaml", VALID_OBJECT),
        ("invalid.yaml", &invalid),
    ]);
    directory.run_command("diff a a/crd.yaml").assert_output(2, &["a/t.yaml:2"]);
    directory
        .run_command("diff a/crd.yaml good.yaml")
        .assert_output(2, &["found no CustomResourceDefinition in good.yaml"]);
    directory.run_command("diff a/crd.yaml invalid.yaml").assert_output(2, &["in the new CRD"]);
    directory.run_command("diff - -").assert_output(2, &["only one"]);
}

#[test]
fn docs_deduplicates_crds_and_continues_after_error() {
    let directory = TestDirectory::with_files(&[
        ("a.yaml", HELM_TEMPLATE),
        ("b.yaml", CRD),
        ("c.yaml", CRD),
        ("d.yaml", &CRD.replace("keep", "days")),
    ]);
    let single_output = directory.run_command("docs b.yaml");
    single_output.assert_output(0, &["# Backup\n", "| `keep` | integer |  |  | Is at least 1. |"]);
    assert_eq!(
        directory.run_command("docs b.yaml c.yaml").assert_output(0, &[]).stdout,
        single_output.stdout
    );
    assert_eq!(
        directory
            .run_command("docs .")
            .assert_output(2, &["a.yaml:2", "d.yaml:1: two different CRDs"])
            .stdout,
        single_output.stdout
    );
    directory
        .run_with_stdin(&format!("{CRD}{CRD}"), "docs -")
        .assert_output(0, &["warning: <stdin>:1: ", "is a `---` missing"]);
}

#[test]
fn json_schema_writes_one_file_per_version() {
    let directory = TestDirectory::with_files(&[("crd.yaml", CRD)]);
    directory.run_command("json-schema crd.yaml --out a/b").assert_output(0, &["backup_v1.json"]);
    let file = fs::read(directory.0.path().join("a/b/example.com/backup_v1.json")).unwrap();
    let schema: Value = serde_json::from_slice(&file).unwrap();
    assert_eq!(schema["properties"]["spec"]["properties"]["keep"]["minimum"], 1);
    directory
        .run_command("json-schema crd.yaml --out crd.yaml")
        .assert_output(2, &["cannot write"]);
}

#[test]
fn json_schema_does_not_overwrite_schema_of_kind_that_differs_in_case() {
    let other =
        CRD.replace("Backup", "BackUp").replace("backups", "others").replace("keep", "days");
    let directory = TestDirectory::with_files(&[("a.yaml", CRD), ("b.yaml", &other)]);
    directory.run_command("json-schema a.yaml b.yaml --out out").assert_output(
        2,
        &[r#"b.yaml:1: the schema of "BackUp" would overwrite that of "Backup""#],
    );
    let schema = fs::read_to_string(directory.0.path().join("out/example.com/backup_v1.json"));
    assert!(schema.unwrap().contains("keep"));
}

#[test]
fn docs_prints_kind_index_first_for_multiple_crds() {
    let directory =
        TestDirectory::with_files(&[("a.yaml", CRD), ("b.yaml", &CRD.replace("ackup", "asket"))]);
    let start = "- [Backup](#backups.example.com) in `example.com`\n\
        - [Basket](#baskets.example.com) in `example.com`\n\n\
        <a id=\"backups.example.com\"></a>\n\n# Backup\n";
    let output = directory.run_command("docs .");
    assert!(output.stdout.starts_with(start), "{output:#?}");
}
