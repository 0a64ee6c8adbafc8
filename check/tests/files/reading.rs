//! Tests `from_yaml`.

use serde_json::{Value, json};
use structural_schema_check::from_yaml;

/// Compares `from_yaml` with `kubectl.jsonl`, which records the output of kubectl 1.34 for each
/// file, or null if kubectl fails. A live test verifies the recording.
#[test]
fn from_yaml_matches_recorded_kubectl_output() {
    let mut mismatches = Vec::new();
    for line in include_str!("kubectl.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let result = from_yaml(case["file"].as_str().unwrap());
        // If kubectl silently alters the text, `from_yaml` rejects the file and names the cause.
        let is_match = match case["refusal"].as_str() {
            Some(cause) => result.as_ref().is_err_and(|error| error.message.contains(cause)),
            None => json!(result.as_ref().ok()) == case["objects"],
        };
        mismatches.extend(
            (!is_match).then(|| format!("{}: {}, but {result:?}", case["name"], case["objects"])),
        );
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}

#[track_caller]
fn assert_rejected(file: impl AsRef<[u8]>, line: usize, cause: &str) {
    let error = from_yaml(file).unwrap_err();
    assert!(error.line == line && error.message.contains(cause), "{error}");
}

#[test]
fn from_yaml_decodes_crlf_bom_and_utf16() {
    let text = "# Größe\r\na: |\r\n  é\r\n  😀\r\n---\r\nb: 1\r\n";
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| {
        [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(to_bytes).collect()
    };
    for file in [
        text.into(),
        format!("\u{feff}{text}").into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ] {
        assert_eq!(from_yaml(file).unwrap(), [json!({"a": "é\n😀\n"}), json!({"b": 1})]);
    }
    assert_eq!(from_yaml(b"# Gr\xf6\xdfe\na: 1\n").unwrap(), [json!({"a": 1})]);
    assert_rejected(b"a\0:\0 \x001\0", 1, "UTF-16");
}

#[test]
fn from_yaml_reports_line_of_error() {
    assert_rejected("a: 1\n---\nb: 1\nc: d: e\n", 4, "invalid YAML");
    assert_rejected("a: 1\r\n---\r\n\r\nb:\r\n  c: 1\r\n\t\r\n", 6, "tab");
    assert_rejected("{}\n{}\n{\n\"a\" 1}", 4, "invalid JSON");
    assert_rejected("{\n\"a\":\n1e400\n}", 3, "out of range");
    assert_rejected("a: 1\nb: {{ .Values.b }}\n", 2, "helm template");
    assert_rejected("{{- if .Values.enabled }}\na: 1\n", 1, "helm template");
    assert_rejected("a: 'x\u{2028}  y'\nb: c: d\n", 2, "invalid YAML");
    assert_rejected("a: 'x\u{2028}  y'\nb: |\n  \tc\n", 3, "tab");
    assert_rejected("a: 1\n--- b\n", 2, "`---`");
}

#[test]
fn from_yaml_rejects_input_above_limits() {
    let nested = |depth: usize| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    for prefix in ["a: ", "{\"a\": "] {
        let file = |depth| {
            format!("{prefix}{}{}", nested(depth), if prefix.starts_with('{') { "}" } else { "" })
        };
        assert_eq!(from_yaml(file(999)).unwrap().len(), 1);
        assert_rejected(file(1000), 1, "nests more than 1000");
        assert_rejected(file(1_000_000), 1, "nests more than 1000");
    }
    assert_rejected("- ".repeat(100_000), 1, "nests more than 1000");
    let deep_aliases =
        format!("- &a {}\n- {}*a{}\n", nested(600), "[".repeat(600), "]".repeat(600));
    assert_rejected(deep_aliases, 2, "nests more than 1000");
    assert_rejected(
        format!("- &a {}\n{}", "x".repeat(1 << 20), "- *a\n".repeat(100)),
        17,
        "aliases",
    );
    assert_rejected(vec![0; (256 << 20) + 1], 1, "larger than 256 MiB");
}
