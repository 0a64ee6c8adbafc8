//! The API server's rules for the root of a custom resource.

use super::{ShapeBuilder, defaults};
use crate::lower::model::error::{LoweringResult, fail_lowering, prepend_path};
use crate::lower::model::json_shape::{JsonForm, JsonShape};
use crate::lower::model::object::{FieldDefault, Object, Property};
use crate::shape::{DeserializeMode, JsonTypes, Resource};
use serde_json::Value;
use structural_schema_types::server::RESOURCE_FIELDS;

pub(crate) fn prepare_root(
    builder: &mut ShapeBuilder,
    root: &mut JsonShape,
    resource: &'static Resource,
) -> LoweringResult<()> {
    root.extensions.embedded = false;
    let mut has_catch_all = false;
    root.for_each_object(&mut |object| has_catch_all |= object.additional_properties.is_some());
    if resource.generated && has_catch_all {
        return fail_lowering(
            "a flattened map would hold `apiVersion` and `kind`, which kube writes too. Remove \
             `no_spec`",
        );
    }
    drop_type_defaults(root);
    let mut result = Ok(());
    root.for_each_object_mut(&mut |object| {
        for field in object.fields.iter_mut().filter(|field| field.name == "metadata") {
            match build_standard_key(builder, "metadata", resource) {
                Ok(metadata) => *field = metadata,
                Err(error) => result = Err(error),
            }
        }
    });
    if let Some(default) = resource.default_status {
        set_status_default(builder, root, default).map_err(prepend_path("status"))?;
    }
    if resource.name.is_some() {
        declare_standard_keys(builder, root, resource)?;
    }
    result
}

fn set_status_default(
    builder: &ShapeBuilder,
    root: &mut JsonShape,
    default: fn() -> Option<Value>,
) -> LoweringResult<()> {
    let JsonForm::Object(object) = &mut root.form else { return Ok(()) };
    let Some(status) = object.fields.iter_mut().rfind(|field| field.name == "status") else {
        return Ok(());
    };
    let [Some(first), Some(second)] = [default(), default()].map(|mut value| {
        // `default_status` is explicit, so it may contain values that an inferred default may not,
        // such as a condition's timestamp.
        defaults::normalize_default(&status.shape, value.as_mut()?);
        builder.sanitize_example(value?)
    }) else {
        return fail_lowering("the `Default` for `default_status` is null, or holds a credential");
    };
    if first != second {
        return fail_lowering(
            "the `Default` for `default_status` differs between two calls. Use fixed values in it",
        );
    }
    status.default = FieldDefault::Explicit(first);
    Ok(())
}

/// Removes the defaults of `apiVersion` and `kind` from `resource`. The API server rejects such a
/// default at a root, and in an embedded resource unless the default names a type.
pub(crate) fn drop_type_defaults(resource: &mut JsonShape) {
    resource.for_each_object_mut(&mut |object| {
        for field in
            object.fields.iter_mut().filter(|field| matches!(&*field.name, "apiVersion" | "kind"))
        {
            field.default = FieldDefault::None;
        }
    });
}

/// Marks `root` as an embedded resource with a required `metadata`. kube's root does not
/// deserialize without it, and the API server supplies it only at the top level.
pub(crate) fn embed_generated_root(
    builder: &mut ShapeBuilder,
    root: &mut JsonShape,
    resource: &Resource,
) -> LoweringResult<()> {
    root.extensions.embedded = true;
    if let JsonForm::Object(object) = &mut root.form {
        object.fields.push_mut(build_standard_key(builder, "metadata", resource)?).required = true;
    }
    Ok(())
}

/// Declares `apiVersion`, `kind` and `metadata` on `root`. The CEL cost estimator uses the limits
/// on `metadata.name` only if all three are declared.
fn declare_standard_keys(
    builder: &mut ShapeBuilder,
    root: &mut JsonShape,
    resource: &Resource,
) -> LoweringResult<()> {
    match &mut root.form {
        JsonForm::Choice(choice) => {
            for alternative in &mut choice.alternatives {
                declare_standard_keys(builder, alternative, resource)?;
            }
        }
        JsonForm::Object(object) => {
            for (name, _) in RESOURCE_FIELDS {
                if !object.declares_key(name) {
                    object.fields.push(build_standard_key(builder, name, resource)?);
                }
            }
        }
        _ => {}
    }
    Ok(())
}

/// Builds the root property `key`. For `metadata`, the API server allows only its type and limits
/// on `name` and `generateName`.
fn build_standard_key(
    builder: &mut ShapeBuilder,
    key: &'static str,
    resource: &Resource,
) -> LoweringResult<Property> {
    let string = builder.create_shape(JsonForm::Scalar(JsonTypes::STRING));
    if key != "metadata" {
        return Ok(Property::new(key, string, false));
    }
    let mut metadata = Object::default();
    if let Some(name) = resource.name {
        metadata.fields.push(Property::new(
            "name",
            builder.build_shape(name.get(), DeserializeMode::Value)?,
            false,
        ));
        metadata.fields.push(Property::new("generateName", string, false));
    }
    Ok(Property::new(key, builder.create_object(metadata), false))
}
