//! Parses k8s-openapi's generated source, the only record of the JSON that its serde impls produce.

use anyhow::{Context, Result, ensure};
use regex::Regex;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;
use walkdir::WalkDir;

#[derive(PartialEq)]
pub struct TypeDefinition {
    /// The OpenAPI definition name, such as `io.k8s.api.core.v1.Pod`.
    pub id: String,
    pub module: String,
    pub name: String,
    pub is_generic: bool,
    pub kind: DefinitionKind,
    /// The paths of the types that its fields reference.
    pub references: Vec<String>,
}

#[derive(PartialEq)]
pub enum DefinitionKind {
    Struct(Vec<FieldDefinition>),
    /// A newtype of `serde_json::Value`.
    Json,
    Other,
}

#[derive(PartialEq)]
pub struct FieldDefinition {
    pub key: String,
    /// The field's type without the outer `Option`, with paths relative to the crate root.
    pub ty: String,
    pub is_optional: bool,
    pub constant: Option<String>,
}

impl TypeDefinition {
    pub fn get_path(&self) -> String {
        format!("{}::{}", self.module, self.name)
    }
}

/// Parses the `source` directory into the type definitions of each minor version, keyed by path.
pub fn parse_releases(source: &Path) -> Result<BTreeMap<u32, BTreeMap<String, TypeDefinition>>> {
    let mut releases: BTreeMap<u32, BTreeMap<String, TypeDefinition>> = BTreeMap::new();
    for file in WalkDir::new(source).min_depth(3) {
        let file = file?;
        if !file.file_type().is_file() || file.file_name() == "mod.rs" {
            continue;
        }
        let path_components: Vec<_> =
            file.path().strip_prefix(source)?.iter().map(|part| part.to_string_lossy()).collect();
        let minor = path_components[0].trim_start_matches("v1_").parse()?;
        let definition = parse_definition(
            path_components[1..path_components.len() - 1].join("::"),
            &std::fs::read_to_string(file.path())?,
        )
        .with_context(|| format!("cannot read {}", file.path().display()))?;
        releases.entry(minor).or_default().insert(definition.get_path(), definition);
    }
    Ok(releases)
}

macro_rules! collect_captures {
    ($pattern:literal, $text:expr) => {{
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new($pattern).unwrap());
        PATTERN.captures_iter($text).map(|captures| captures[1].to_owned()).collect::<Vec<String>>()
    }};
}

fn parse_definition(module: String, text: &str) -> Result<TypeDefinition> {
    let declaration =
        collect_captures!(r"(?m)^(pub (?:struct|enum) .*(?:;|\{(?:\n .*|\n)*\n\}))$", text)
            .into_iter()
            .next()
            .context("no `pub struct` or `pub enum` declaration")?;
    let declaration: String = declaration
        .lines()
        .filter(|line| !line.trim_start().starts_with("///"))
        .map(|line| format!("{line}\n"))
        .collect();
    let kind = match declaration.lines().next().unwrap_or_default() {
        first if first.ends_with("(pub crate::serde_json::Value);") => DefinitionKind::Json,
        first if first.starts_with("pub struct") && first.ends_with('{') => {
            DefinitionKind::Struct(parse_fields(&declaration, text)?)
        }
        _ => DefinitionKind::Other,
    };
    Ok(TypeDefinition {
        id: collect_captures!(r"^// Generated from definition (\S+)", text)
            .pop()
            .context("no `Generated from definition` comment")?,
        module,
        name: collect_captures!(r"^pub \w+ (\w+)", &declaration).remove(0),
        is_generic: declaration.contains("<T>"),
        kind,
        references: collect_captures!(r"crate::([\w:]+)", &declaration),
    })
}

fn parse_fields(declaration: &str, text: &str) -> Result<Vec<FieldDefinition>> {
    let mut keys = collect_captures!(r#"serialize_field\(&mut state, "([^"]+)""#, text).into_iter();
    let constants =
        collect_captures!(r#"const (?:API_VERSION|KIND): &'static str = "([^"]+)""#, text);
    let mut fields: Vec<FieldDefinition> = constants
        .into_iter()
        .zip(&mut keys)
        .map(|(value, key)| FieldDefinition {
            key,
            ty: "String".into(),
            is_optional: true,
            constant: Some(value),
        })
        .collect();
    let types = collect_captures!(r"(?m)^    pub \w+: (.*),$", declaration);
    ensure!(
        types.len() == keys.len(),
        "the struct declares {} fields but serializes {}",
        types.len(),
        keys.len()
    );
    for (key, ty) in keys.zip(types) {
        let ty = ["crate::", "std::string::", "std::vec::", "std::collections::", "std::boxed::"]
            .iter()
            .fold(ty, |ty, path| ty.replace(path, ""));
        let inner = ty.strip_prefix("Option<").and_then(|inner| inner.strip_suffix('>'));
        // A resource's `metadata` field is optional in JSON, although its type is not an `Option`.
        let is_optional = inner.is_some() || key == "metadata";
        fields.push(FieldDefinition {
            key,
            ty: inner.unwrap_or(&ty).to_owned(),
            is_optional,
            constant: None,
        });
    }
    Ok(fields)
}
