//! Converts a `Schema` to the JSON object that schemars uses.

use crate::StructuralSchema;
use crate::schema::Schema;
use serde_json::{Map, Value};
use std::mem::take;

pub fn generate_root_json<T: StructuralSchema>() -> Map<String, Value> {
    to_json_object(&crate::lower_or_panic(T::SHAPE, true))
}

/// Returns the schema of `T` in a form whose meaning kube's `StructuralSchemaRewriter` preserves.
pub fn generate_nested_json<T: StructuralSchema + ?Sized>() -> Map<String, Value> {
    const { crate::verify::check_root(T::SHAPE) };
    protect_from_rewriter(crate::lower_or_panic(T::SHAPE, false))
}

fn protect_from_rewriter(mut schema: Schema) -> Map<String, Value> {
    wrap_branches_in_all_of(&mut schema);
    prepare_for_option(&mut schema);
    let mut json = to_json_object(&schema);
    set_explicit_nullability(&mut json);
    if !schema.nullable {
        json.remove("nullable");
    }
    json
}

/// Nests the `enum` and the junctors of `schema`, so that an `Option` of it keeps its constraints
/// and accepts null. For an `Option`, schemars adds null to a schema's `type` and `enum`. If the
/// schema has an `allOf`, `anyOf` or `oneOf`, schemars instead wraps the schema in an `anyOf` with
/// null. kube undoes that wrapping only if the schema has no `nullable`.
fn prepare_for_option(schema: &mut Schema) {
    let Schema { enum_, all_of, any_of, one_of, .. } = schema;
    let (enum_, all_of, any_of, one_of) = (take(enum_), take(all_of), take(any_of), take(one_of));
    let constraints =
        Schema { enum_, all_of, any_of, one_of, not: schema.not.take(), ..Schema::default() };
    // Without a `type`, only the wrapping makes an `Option` of this schema nullable.
    if constraints == Schema::default() && (schema.type_.is_some() || schema.nullable) {
        return;
    }
    if schema.nullable {
        schema.not =
            Some(Box::new(Schema { not: Some(Box::new(constraints)), ..Schema::default() }));
    } else {
        schema.any_of = vec![Schema { all_of: vec![constraints], ..Schema::default() }];
    }
}

fn to_json_object(schema: &Schema) -> Map<String, Value> {
    match serde_json::to_value(schema) {
        Ok(Value::Object(keywords)) => keywords,
        _ => unreachable!("a schema is a JSON object"),
    }
}

/// Wraps each `oneOf` and `anyOf` branch of `schema` in an `allOf`, recursively. kube's rewriter
/// moves properties and enums out of those branches, but does not traverse an `allOf`.
fn wrap_branches_in_all_of(schema: &mut Schema) {
    for branch in schema.one_of.iter_mut().chain(&mut schema.any_of) {
        *branch = Schema { all_of: vec![take(branch)], ..Schema::default() };
    }
    schema.nested_mut().for_each(wrap_branches_in_all_of);
}

/// Sets `nullable: false` on each int-or-string schema in `node` that has no `nullable`. Otherwise
/// kube would make such a property nullable if it is optional.
fn set_explicit_nullability(node: &mut Map<String, Value>) {
    for (keyword, value) in node.iter_mut() {
        match (keyword.as_str(), value) {
            ("items" | "additionalProperties", Value::Object(child)) => {
                set_explicit_nullability(child)
            }
            ("properties", Value::Object(children)) => children
                .values_mut()
                .filter_map(Value::as_object_mut)
                .for_each(set_explicit_nullability),
            _ => {}
        }
    }
    if node.contains_key("x-kubernetes-int-or-string") {
        node.entry("nullable").or_insert(false.into());
    }
}
