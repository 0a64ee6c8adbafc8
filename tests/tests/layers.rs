//! Checks that each module imports only the layers that `docs/architecture.md` lists for it.

use regex::Regex;
use std::fs;
use std::path::{Path, PathBuf};

const MAX_FILES_PER_DIRECTORY: usize = 16;

// Each row names a directory or a file. It may import from itself and from the layers after the
// colon. A directory is listed after the layers inside it, and `a/*` stands for all of those.
const RUNTIME: &str = "
    const_str:
    cel:
    schema:
    metadata:
    patterns:
    shape: const_str schema
    analysis: const_str cel schema shape
    verify/error: const_str shape analysis
    macros: verify/error
    verify/variants: const_str shape analysis verify/error
    verify/fields: const_str cel shape analysis verify/error verify/variants
    verify/paths: const_str shape analysis verify/error
    verify/pattern: const_str shape verify/error
    verify/rules: const_str cel shape analysis verify/error verify/paths
    verify/markers: const_str cel schema shape analysis verify/error verify/paths verify/rules
    verify: shape analysis verify/*
    lower/model: cel schema shape
    lower/build: schema patterns shape lower/model
    lower/join: schema shape lower/model
    lower/immutable: cel schema shape lower/model lower/join
    lower/write: schema shape lower/model lower/join lower/immutable
    lower: shape lower/*
    formats:
    impls: const_str schema patterns shape analysis formats
    bridge: schema shape verify
    private: const_str cel patterns shape analysis verify verify/* bridge";

const DERIVE: &str = "
    tokens:
    errors:
    doc_lines:
    docs: doc_lines
    generics: tokens
    attrs: tokens errors docs generics
    model: docs attrs
    root: errors docs attrs model
    bounds: tokens generics model
    checks: errors generics model bounds
    from_serde: errors docs generics model bounds attrs
    expand: tokens docs generics model bounds attrs";

const CHECK: &str = "
    release:
    resource:
    diagnostics: release
    input: diagnostics
    go/pattern: release input
    go/format: release go/pattern
    go:
    cel/language: release resource go/pattern
    cel/typecheck: release diagnostics cel/language
    cel/cost: release diagnostics cel/language cel/typecheck
    cel/values: release diagnostics input go/* cel/language
    cel/library: release diagnostics go/* cel/language cel/values
    cel/interpreter: release diagnostics input go/* cel/language cel/typecheck cel/values cel/library
    cel: cel/*
    server/value: release diagnostics input go/*
    server/rules: release diagnostics input go/* cel/* server/value
    server/schema: release diagnostics input go/* server/value server/rules
    server/crd: release diagnostics input go/* server/value server/rules server/schema
    server/checker: release diagnostics input go/* server/value server/rules server/crd
    server/cluster_api: release diagnostics input server/schema
    server:
    yaml: diagnostics input go/*
    solver: release resource diagnostics input go/* cel cel/* server/* yaml
    lints: release resource diagnostics input go/* cel/* server/* solver
    upgrade: release diagnostics input server/* solver
    explorer: release diagnostics input server/* solver
    round_trip: release diagnostics input server/* solver explorer
    conversion: diagnostics server/* solver explorer round_trip
    export: release diagnostics input go/* server/* yaml
    manifests: release diagnostics input server/* yaml lints upgrade
    snapshot: release diagnostics input yaml lints upgrade manifests
    api: release diagnostics input server/* lints upgrade round_trip snapshot";

fn list_rust_files(directory: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    let (subdirectories, files): (Vec<_>, Vec<_>) = entries.partition(|path| path.is_dir());
    assert!(files.len() <= MAX_FILES_PER_DIRECTORY, "split {}", directory.display());
    let sources = files
        .into_iter()
        .filter(|path| path.extension().is_some_and(|extension| extension == "rs"));
    sources.chain(subdirectories.iter().flat_map(|directory| list_rust_files(directory))).collect()
}

/// Returns the `crate::` and `super::` paths in `source`, the code of `module`, relative to the
/// crate root and with `/` for `::`. Comments and inline tests are skipped.
fn find_imports(source: &str, module: &Path) -> Vec<PathBuf> {
    let import_regex = Regex::new(r"\b(crate|super)::((?:\w+::)*)(?:\{([^}]*)\}|(\w+))").unwrap();
    let ignored_regex = Regex::new(r"(?m)^\s*//.*|pub\(in [\w:]+\)").unwrap();
    let code = ignored_regex.replace_all(source.split("\nmod tests {").next().unwrap(), "");
    let mut imports = Vec::new();
    for captures in import_regex.captures_iter(&code) {
        let base = if &captures[1] == "super" { module.parent().unwrap() } else { Path::new("") };
        let names = captures.get(3).or(captures.get(4)).unwrap().as_str().split(',');
        for name in names.map(str::trim).filter(|name| !name.is_empty()) {
            imports.push(base.join(format!("{}{name}", &captures[2]).replace("::", "/")));
        }
    }
    imports
}

fn assert_layers(package: &str, table: &str) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(package).join("src");
    let layers: Vec<(&str, &str)> =
        table.lines().filter_map(|line| line.trim().split_once(':')).collect();
    let find_layer = |module: &Path| layers.iter().find(|(layer, _)| module.starts_with(layer));
    let mut errors = Vec::new();
    for file in list_rust_files(&root).iter().filter(|file| **file != root.join("lib.rs")) {
        let relative_path = file.strip_prefix(&root).unwrap();
        let location = format!("{package}: {}", relative_path.display());
        let module = relative_path.with_extension("");
        let module = if module.ends_with("mod") { module.parent().unwrap() } else { &module };
        let Some((own_layer, allowed_layers)) = find_layer(module) else {
            errors.push(format!("{location} is in no layer"));
            continue;
        };
        let source = fs::read_to_string(file).unwrap();
        assert!(!source.contains("super::super::"), "{location} must use `crate::`");
        for import in find_imports(&source, module) {
            let Some((imported_layer, _)) = find_layer(&import) else { continue };
            let matches_import = |pattern: &str| match pattern.strip_suffix('*') {
                Some(prefix) => imported_layer.starts_with(prefix),
                None => pattern == *imported_layer,
            };
            // A nested layer may use the items that its parent module declares.
            let is_ancestor = Path::new(own_layer).starts_with(imported_layer);
            if !is_ancestor && !allowed_layers.split_whitespace().any(matches_import) {
                errors.push(format!("{location} may not import {}", import.display()));
            }
        }
    }
    assert!(errors.is_empty(), "{errors:#?}");
}

#[test]
fn runtime_modules_import_only_allowed_layers() {
    assert_layers("runtime", RUNTIME);
}

#[test]
fn derive_modules_import_only_allowed_layers() {
    assert_layers("derive", DERIVE);
}

#[test]
fn check_modules_import_only_allowed_layers() {
    assert_layers("check", CHECK);
}
