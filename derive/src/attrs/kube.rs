//! Parses the keys of `#[kube(...)]` that affect the schema or that the API server may reject.
//! Other keys are ignored, because kube validates them.

use super::kube_names;
use crate::errors::Errors;
use darling::FromMeta;
use darling::ast::NestedMeta;
use proc_macro2::Span;
use structural_schema_types::server::{COLUMN_FORMATS, COLUMN_TYPES, MAX_SELECTABLE_FIELDS};
use syn::spanned::Spanned;
use syn::{Attribute, LitStr, Meta, Path, parse_quote};

pub struct KubeAttrs {
    pub kind: LitStr,
    pub root: Option<LitStr>,
    pub status: Option<Path>,
    pub no_spec: Option<Span>,
    pub doc: Option<String>,
    pub schema: SchemaMode,
    pub kube_core: Path,
    pub schemars: Path,
    pub paths: Vec<KubePath>,
    pub has_validation: bool,
}

#[derive(Clone, Copy, PartialEq, FromMeta)]
pub enum SchemaMode {
    Derived,
    Manual,
    Disabled,
}

pub struct KubePath {
    pub purpose: PathUse,
    pub path: String,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum PathUse {
    Column,
    Replicas,
    LabelSelector,
    Selectable,
}

impl KubeAttrs {
    /// Parses the `#[kube(...)]` entries of `attributes`. Returns `None` if they have no valid
    /// `kind`.
    pub fn parse(attributes: &[Attribute], errors: &Errors) -> Option<KubeAttrs> {
        let entries: Vec<Meta> = attributes
            .iter()
            .filter(|attribute| attribute.path().is_ident("kube"))
            .flat_map(|attribute| parse_entries(&attribute.meta))
            .collect();
        let crates =
            filter_entries(&entries, "crates").next().map(parse_entries).unwrap_or_default();
        let mut kube = KubeAttrs {
            kind: find_value(&entries, "kind")?,
            root: find_value(&entries, "root"),
            status: find_value(&entries, "status"),
            no_spec: filter_entries(&entries, "no_spec")
                .find(|entry| bool::from_meta(entry).unwrap_or(false))
                .map(Spanned::span),
            doc: find_value(&entries, "doc"),
            schema: find_value(&entries, "schema").unwrap_or(SchemaMode::Derived),
            kube_core: find_value(&crates, "kube_core")
                .unwrap_or_else(|| parse_quote!(::kube::core)),
            schemars: find_value(&crates, "schemars").unwrap_or_else(|| parse_quote!(::schemars)),
            paths: Vec::new(),
            has_validation: filter_entries(&entries, "validation").next().is_some(),
        };
        if kube.schema == SchemaMode::Manual {
            kube_names::check_names(&kube.kind, &entries, errors);
            filter_entries(&entries, "printcolumn")
                .for_each(|column| kube.add_column(column, errors));
            filter_entries(&entries, "scale").for_each(|scale| kube.add_scale(scale, errors));
            filter_entries(&entries, "selectable")
                .for_each(|field| kube.add_selectable(field, errors));
        }
        Some(kube)
    }

    fn add_column(&mut self, column: &Meta, errors: &Errors) {
        for (keys, allowed) in
            [(["type_", "type"], COLUMN_TYPES), (["format", "format"], COLUMN_FORMATS)]
        {
            if let Some((setting, span)) = find_setting(column, keys)
                .filter(|(setting, _)| !allowed.contains(&setting.as_str()))
            {
                errors.add(
                    span,
                    format!(
                        "the API server rejects a `printcolumn` with the {} `{setting}`. Use one \
                         of: {}",
                        keys[1],
                        allowed.join(", ")
                    ),
                );
            }
        }
        if let Some((_, span)) =
            find_setting(column, ["name", "name"]).filter(|(name, _)| name.is_empty())
        {
            errors.add(
                span,
                "the API server rejects a `printcolumn` with an empty name. Give it a heading",
            );
        }
        self.add_path(
            PathUse::Column,
            find_setting(column, ["json_path", "jsonPath"]),
            &["."],
            errors,
        );
    }

    fn add_scale(&mut self, scale: &Meta, errors: &Errors) {
        if self.status.is_none() {
            return errors.add(
                scale.path().span(),
                "kube omits `scale` from a CRD that has no status. Add `status = \"...\"`",
            );
        }
        for (purpose, keys, prefixes) in [
            (PathUse::Replicas, ["spec_replicas_path", "specReplicasPath"], &[".spec."][..]),
            (PathUse::Replicas, ["status_replicas_path", "statusReplicasPath"], &[".status."]),
            (
                PathUse::LabelSelector,
                ["label_selector_path", "labelSelectorPath"],
                &[".spec.", ".status."],
            ),
        ] {
            self.add_path(purpose, find_setting(scale, keys), prefixes, errors);
        }
    }

    fn add_selectable(&mut self, field: &Meta, errors: &Errors) {
        let Ok(path) = LitStr::from_meta(field) else { return };
        let earlier = || self.paths.iter().filter(|earlier| earlier.purpose == PathUse::Selectable);
        if earlier().any(|earlier| earlier.path == path.value()) {
            errors.add(
                path.span(),
                "the API server rejects a `selectable` path that is given twice. Remove one",
            );
        } else if earlier().count() == MAX_SELECTABLE_FIELDS {
            errors.add(
                path.span(),
                format!(
                    "the API server allows {MAX_SELECTABLE_FIELDS} `selectable` paths at most. \
                     Remove one"
                ),
            );
        }
        self.add_path(PathUse::Selectable, Some((path.value(), path.span())), &["."], errors);
    }

    fn add_path(
        &mut self,
        purpose: PathUse,
        setting: Option<(String, Span)>,
        prefixes: &[&str],
        errors: &Errors,
    ) {
        match setting {
            Some((path, span)) if prefixes.iter().any(|prefix| path.starts_with(prefix)) => {
                self.paths.push(KubePath { purpose, path, span })
            }
            Some((path, span)) => errors.add(
                span,
                format!(
                    "the API server rejects the path `{path}`. Start it with `{}`",
                    prefixes.join("` or `")
                ),
            ),
            None => {}
        }
    }
}

fn parse_entries(meta: &Meta) -> Vec<Meta> {
    let entries = meta
        .require_list()
        .and_then(|list| NestedMeta::parse_meta_list(list.tokens.clone()))
        .unwrap_or_default();
    entries
        .into_iter()
        .filter_map(|entry| if let NestedMeta::Meta(meta) = entry { Some(meta) } else { None })
        .collect()
}

pub(super) fn filter_entries<'a>(
    entries: &'a [Meta],
    key: &'a str,
) -> impl Iterator<Item = &'a Meta> {
    entries.iter().filter(move |entry| entry.path().is_ident(key))
}

pub(super) fn find_value<T: FromMeta>(entries: &[Meta], key: &str) -> Option<T> {
    T::from_meta(filter_entries(entries, key).next()?).ok()
}

/// Finds a setting in `entry`, which is a `printcolumn` or a `scale`. `keys` has the setting's name
/// in kube's list syntax and in its JSON string syntax.
fn find_setting(entry: &Meta, keys: [&str; 2]) -> Option<(String, Span)> {
    match LitStr::from_meta(entry) {
        Ok(json) => {
            let settings: serde_json::Value = serde_json::from_str(&json.value()).ok()?;
            Some((settings[keys[1]].as_str()?.to_owned(), json.span()))
        }
        Err(_) => find_value::<LitStr>(&parse_entries(entry), keys[0])
            .map(|text| (text.value(), text.span())),
    }
}
