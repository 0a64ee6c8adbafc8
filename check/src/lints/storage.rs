//! Lints for fields of a served version that the storage version prunes, if there is no conversion
//! webhook.

use crate::diagnostics::path::{FieldPath, LazyPath, PathStep};
use crate::diagnostics::violation::{ViolationKind, ViolationReport};
use crate::server::crd::CrdDefinition;
use structural_schema_types::server::is_resource_field;
use structural_schema_types::{Schema, Step};

pub(super) fn lint_storage_pruning(definition: &CrdDefinition, report: &mut ViolationReport) {
    let versions = &definition.spec.versions;
    let storage =
        definition.get_storage_schema().zip(versions.iter().find(|version| version.storage));
    let Some((storage, storage_version)) = storage.filter(|_| definition.schemas.len() > 1) else {
        return;
    };
    for (index, version) in
        versions.iter().enumerate().filter(|(_, version)| version.served && !version.storage)
    {
        if let Some(served) = definition.get_schema(index) {
            let version_names = [version.name.as_str(), storage_version.name.as_str()];
            let pair = SchemaPair {
                served: &served.root,
                stored: Some(&storage.root),
                is_preserved: false,
            };
            StorageComparison { version_names, steps: Vec::new(), report }
                .compare_schemas(pair, &LazyPath::from_location(&served.location));
        }
    }
}

/// The schemas of one value in the served version and in the storage version.
#[derive(Clone, Copy)]
struct SchemaPair<'s> {
    served: &'s Schema,
    /// The schema in the storage version. If `None`, the server prunes all fields of an object.
    stored: Option<&'s Schema>,
    /// Whether the value is an item of a list that preserves unknown fields in the storage version.
    is_preserved: bool,
}

#[derive(Clone, Copy)]
enum LostPart {
    Value,
    UndeclaredFields,
}

struct StorageComparison<'a> {
    /// The names of the served version and the storage version.
    version_names: [&'a str; 2],
    /// The path of the current value from the object's root.
    steps: Vec<PathStep>,
    report: &'a mut ViolationReport,
}

impl StorageComparison<'_> {
    fn compare_schemas(
        &mut self,
        SchemaPair { served, stored, is_preserved }: SchemaPair,
        path: &LazyPath,
    ) {
        let is_preserved =
            is_preserved || stored.is_some_and(|stored| stored.preserve_unknown_fields);
        let is_map = stored.is_some_and(|stored| stored.additional_properties.is_some());
        let is_resource =
            self.steps.is_empty() || stored.is_some_and(|stored| stored.embedded_resource);
        let is_scalar = stored.is_some_and(|schema| {
            schema.int_or_string || schema.type_.is_some() && schema.type_ != served.type_
        });
        if served.preserve_unknown_fields
            && served.items.is_none()
            && !is_preserved
            && !is_map
            && !is_scalar
        {
            self.report_loss(
                LostPart::UndeclaredFields,
                &path.join_field("x-kubernetes-preserve-unknown-fields"),
            );
        }
        for (step, child) in served.children() {
            let values = stored.and_then(Schema::values);
            let (value_step, stored_child) = match step {
                Step::Property(name) if is_resource && is_resource_field(name) => continue,
                Step::Property(name) => (
                    PathStep::Field(name.into()),
                    stored.and_then(|schema| schema.properties.get(name)).or(values),
                ),
                Step::Items => {
                    (PathStep::Index(0), stored.and_then(|stored| stored.items.as_deref()))
                }
                _ => (PathStep::Key(String::new()), values),
            };
            self.steps.push(value_step);
            if step == Step::Items || stored_child.is_some() || is_map {
                let is_preserved = is_preserved && step == Step::Items;
                self.compare_schemas(
                    SchemaPair { served: child, stored: stored_child, is_preserved },
                    &path.join(step),
                );
            } else if !is_preserved {
                self.report_loss(LostPart::Value, &path.join(step));
            }
            self.steps.pop();
        }
    }

    fn report_loss(&mut self, part: LostPart, path: &LazyPath) {
        let ([served, storage], field) =
            (self.version_names, FieldPath::from_iter(self.steps.iter().cloned()));
        let (prefix, suffix) = match part {
            LostPart::Value => ("", ""),
            LostPart::UndeclaredFields => ("the undeclared fields of ", "[*]"),
        };
        let kind = ViolationKind::StoragePruning {
            version: served.into(),
            field: field.with_wildcards() + suffix,
        };
        let field = if field.is_empty() {
            "the root".to_owned()
        } else {
            format!("`{}`", field.with_wildcards())
        };
        let message = format_args!(
            "a write to {served} silently loses {prefix}{field}, which the storage version \
             {storage} prunes; declare the same there, or add a conversion webhook"
        );
        let index = self.report.violations().len();
        self.report.add_invalid(path, message);
        self.report.set_kind(index..index + 1, kind);
    }
}
