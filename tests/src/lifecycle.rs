//! Performs a sequence of writes on one stored object.

use crate::cluster::{ApiError, ResourceClient};
use anyhow::anyhow;
use http::Method;
use serde_json::{Value, json};
use std::fmt::Display;
use std::sync::atomic::{AtomicUsize, Ordering};

#[derive(Clone, Debug)]
pub enum WriteOperation {
    Create(Value),
    Update(Value),
    /// Server-side apply with `force=true` by the named field manager.
    Apply(&'static str, Value),
    /// Server-side apply with `force=false` by the named field manager. A conflict is an error.
    ApplyUnforced(&'static str, Value),
    MergePatch(Value),
    /// A merge patch that changes only `metadata.labels`.
    Label,
    /// A `PUT` of this `spec` that also adds a finalizer, as in an operator's read-modify-write.
    WriteBack(Value),
}

pub struct ObjectLifecycle<'a> {
    resources: &'a ResourceClient<'a>,
    name: String,
    /// A description of each write performed, for `annotate_error`.
    history: Vec<String>,
}

impl<'a> ObjectLifecycle<'a> {
    pub fn new(resources: &'a ResourceClient<'a>) -> ObjectLifecycle<'a> {
        static NEXT_OBJECT_ID: AtomicUsize = AtomicUsize::new(0);
        ObjectLifecycle {
            resources,
            name: format!("lifecycle-{}", NEXT_OBJECT_ID.fetch_add(1, Ordering::Relaxed)),
            history: Vec::new(),
        }
    }

    /// Returns the stored `spec`.
    pub fn get_spec(&self) -> Value {
        self.resources.get_object(&self.name).unwrap()["spec"].take()
    }

    /// Sends `write` and returns the stored `spec`, or the server's error.
    pub fn perform_write(&mut self, write: &WriteOperation) -> Result<Value, ApiError> {
        let (cluster, path) =
            (self.resources.cluster, format!("{}/{}", self.resources.path, self.name));
        let replace_object = |spec: &Value, finalizers: Value| {
            let mut object = self.resources.get_object(&self.name).unwrap();
            (object["spec"], object["metadata"]["finalizers"]) = (spec.clone(), finalizers);
            cluster.send_json(Method::PUT, &path, &object)
        };
        let build_object = |spec| self.resources.build_object(&self.name, spec);
        let (description, response) = match write {
            WriteOperation::Create(spec) => (
                format!("create {spec}"),
                cluster.send_json(Method::POST, &self.resources.path, &build_object(spec)),
            ),
            WriteOperation::Update(spec) => {
                (format!("update {spec}"), replace_object(spec, Value::Null))
            }
            WriteOperation::Apply(manager, spec) | WriteOperation::ApplyUnforced(manager, spec) => {
                let path = format!(
                    "{path}?fieldManager={manager}&force={}",
                    matches!(write, WriteOperation::Apply(..))
                );
                (
                    format!("apply by {manager} {spec}"),
                    cluster.send_json(Method::PATCH, &path, &build_object(spec)),
                )
            }
            WriteOperation::MergePatch(spec) => {
                (format!("merge {spec}"), cluster.send_merge_patch(&path, &json!({"spec": spec})))
            }
            WriteOperation::Label => {
                let patch =
                    json!({"metadata": {"labels": {"writes": self.history.len().to_string()}}});
                ("label".to_owned(), cluster.send_merge_patch(&path, &patch))
            }
            WriteOperation::WriteBack(spec) => {
                (format!("write back {spec}"), replace_object(spec, json!(["example.com/cleanup"])))
            }
        };
        let result = response.into_result().map(|_| self.get_spec());
        self.history.push(if result.is_ok() {
            description
        } else {
            format!("{description} (rejected)")
        });
        result
    }

    /// Appends `history` to the message of `error`.
    pub fn annotate_error(&self, error: impl Display) -> anyhow::Error {
        anyhow!("{error:#}\n  after: {}", self.history.join("\n  then: "))
    }
}

/// Returns whether applying `applied` over `stored` empties a map, struct or keyed list that
/// `schema` does not mark as atomic.
///
/// The API server replaces such a value with null (kubernetes#117447), so the conformance test does
/// not require it to be preserved.
pub fn empties_granular_value(schema: &Value, stored: &Value, applied: &Value) -> bool {
    match (stored, applied) {
        (Value::Object(stored), Value::Object(applied))
            if schema["x-kubernetes-map-type"] != "atomic" =>
        {
            let get_child_schema = |key: &str| get_property_schema(schema, key);
            let has_leaf_value = applied
                .iter()
                .any(|(key, value)| contains_leaf_value(get_child_schema(key), value));
            !stored.is_empty() && !has_leaf_value
                || applied.iter().any(|(key, value)| {
                    stored.get(key).is_some_and(|stored| {
                        empties_granular_value(get_child_schema(key), stored, value)
                    })
                })
        }
        (Value::Array(stored), Value::Array(applied))
            if schema["x-kubernetes-list-type"] == "map" =>
        {
            let is_emptied = |item| {
                stored.iter().any(|stored| empties_granular_value(&schema["items"], stored, item))
            };
            !stored.is_empty() && applied.is_empty() || applied.iter().any(is_emptied)
        }
        _ => false,
    }
}

/// Whether `value` contains a leaf under `schema`. It does not if it is `{}`, an empty keyed list,
/// or a non-atomic object that contains only such values.
fn contains_leaf_value(schema: &Value, value: &Value) -> bool {
    match value {
        Value::Object(fields) if schema["x-kubernetes-map-type"] != "atomic" => fields
            .iter()
            .any(|(key, value)| contains_leaf_value(get_property_schema(schema, key), value)),
        Value::Array(items) if schema["x-kubernetes-list-type"] == "map" => !items.is_empty(),
        _ => true,
    }
}

/// Returns the schema that the object schema `schema` applies to the value of `key`.
pub(crate) fn get_property_schema<'a>(schema: &'a Value, key: &str) -> &'a Value {
    schema["properties"].get(key).unwrap_or(&schema["additionalProperties"])
}
