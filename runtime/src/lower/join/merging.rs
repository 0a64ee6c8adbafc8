//! Chooses how server-side apply merges each node, so that an applied value reads back as it was
//! sent.
//!
//! Apply merges an object by key and a set by item, with two defects. It removes such a node, or
//! sets it to null, when its manager empties it. It also never removes a default that the API
//! server inserted, because no manager owns it. An atomic node has neither defect, but two managers
//! cannot share it, so it is chosen only where the value would otherwise deserialize differently.

use super::node::JoinedNode;
use crate::lower::model::constraint::Constraint;
use crate::lower::model::json_shape::{JsonShape, NullHandling};
use crate::lower::model::object::is_empty_value;
use crate::schema::{ListType, MapType};
use crate::shape::{Count, JsonTypes};
use serde_json::{Map, Value};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum NodePosition {
    ResourceRoot,
    /// A root's `spec` or `status`, or the top level of a schema that may become one. Several field
    /// managers write to it.
    Section,
    Nested,
}

impl<'s> JoinedNode<'s> {
    pub fn choose_merge_strategy(&mut self, position: NodePosition) {
        if self.is_atomic_object() {
            return;
        }
        if let Some(items) = self
            .items
            .as_mut()
            .filter(|_| self.list.is_some_and(|merge| merge.list_type == ListType::Map))
        {
            items.choose_merge_strategy(NodePosition::Nested);
        }
        if let Some(values) = &mut self.values {
            values.choose_merge_strategy(NodePosition::Nested);
        }
        // Apply removes an object that contains only empty sets.
        let may_be_dropped = position == NodePosition::Nested
            && self.has_matching_alternative(JsonShape::may_write_only_sets);
        for (_, child) in &mut self.properties {
            child.reads_missing_as_empty &= !may_be_dropped;
            child.choose_merge_strategy(if position == NodePosition::ResourceRoot {
                NodePosition::Section
            } else {
                NodePosition::Nested
            });
        }
        if self.is_inferred_set() && !self.keeps_set_type() {
            self.list = None;
        }
        if self.loses_applied_empty_object() {
            self.try_make_atomic(position);
        }
        if self.types.intersects(JsonTypes::OBJECT) && self.nullable {
            self.preserve_option_state(position);
        }
        // Apply sets an emptied object to null, and the API server then replaces the null with the
        // default.
        let replaces_empty = self.is_untyped()
            && !self.nullable
            && self.has_matching_alternative(JsonShape::reads_empty_object);
        if self.default.is_some_and(|default| {
            replaces_empty && *default != Value::Object(Default::default())
                || !self.is_unaffected_by_apply(default)
        }) && !self.try_make_atomic_unless_upstream(position)
        {
            self.omit_default_from_schema();
        }
    }

    /// Sets `is_on_scale_path` on each node along `path`, which has the form `.spec.replicas`.
    pub fn mark_scale_path(&mut self, path: &str) {
        let mut node = self;
        for key in path.split('.').skip(1) {
            let declared =
                node.properties.iter_mut().find(|(name, _)| *name == key).map(|(_, child)| child);
            let Some(child) = declared.or(node.values.as_deref_mut()) else { return };
            child.is_on_scale_path = true;
            node = child;
        }
    }

    /// Removes each default that a later merge patch would merge into. Client-side `kubectl apply`
    /// and Helm 3 send such a patch, which ignores `atomic`. It replaces a list as a whole, so
    /// defaults inside items stay.
    pub fn remove_mergeable_defaults(&mut self) {
        for child in
            self.properties.iter_mut().map(|(_, child)| child).chain(self.values.as_deref_mut())
        {
            child.remove_mergeable_defaults();
        }
        if self.default.is_some_and(|default| !self.is_unaffected_by_merge_patch(default)) {
            self.omit_default_from_schema();
        }
    }

    fn is_unaffected_by_merge_patch(&self, default: &Value) -> bool {
        default.as_object().is_none_or(|fields| {
            self.are_default_fields_redundant(fields, JoinedNode::is_unaffected_by_merge_patch)
        })
    }

    /// Whether each field of `default` is required, and so always overwritten, or equals the
    /// property's own default. `is_unaffected` checks the nested values.
    fn are_default_fields_redundant(
        &self,
        default: &Map<String, Value>,
        is_unaffected: fn(&Self, &Value) -> bool,
    ) -> bool {
        default.iter().all(|(name, value)| {
            self.get_property(name).is_some_and(|child| {
                (self.is_required(name) || child.default == Some(value))
                    && is_unaffected(child, value)
            })
        })
    }

    /// Whether a Rust set gets the list type `set`, rather than being atomic.
    fn keeps_set_type(&self) -> bool {
        let counts_duplicates = self
            .constraints
            .iter()
            .any(|constraint| matches!(constraint, Constraint::Count(Count::MIN_ITEMS, 2..)));
        // Apply would store both the manifest's encoding of an item and the encoding that the
        // operator wrote back.
        let has_single_encoding =
            self.items.as_ref().is_some_and(|items| items.is_written_back_verbatim());
        self.is_immutable || counts_duplicates || self.reads_missing_as_empty && has_single_encoding
    }

    /// Whether apply would store null for a `{}` that is a variant, or that is nested in free-form
    /// JSON.
    fn loses_applied_empty_object(&self) -> bool {
        let is_free_form_map = |shape: &JsonShape| {
            shape.inferred.is_map
                && shape.has_matching_object(&|map| {
                    map.additional_properties.as_ref().is_some_and(|values| values.is_any_json())
                })
        };
        // A write-back that changes an atomic value takes ownership of all of it, so the user's
        // next apply conflicts.
        self.has_matching_alternative(is_free_form_map)
            || self.has_matching_alternative(JsonShape::has_empty_variant)
                && self.is_written_back_verbatim()
    }

    fn is_written_back_verbatim(&self) -> bool {
        self.alternatives.iter().all(|shape| shape.is_written_back_verbatim())
    }

    fn preserve_option_state(&mut self, position: NodePosition) {
        let is_struct = self.types == JsonTypes::OBJECT
            && !self.has_matching_alternative(|shape| shape.inferred.is_map);
        if !self.distinguishes_null_from_missing() {
            // Without `nullable`, emptying the struct is rejected rather than deserialized as
            // `None`. A status is exempt, because a controller must be able to empty it.
            self.nullable = !(is_struct
                && position == NodePosition::Nested
                && self.has_matching_alternative(JsonShape::reads_empty_object));
            return;
        }
        // Applying null would not remove the nested defaults, so the object would remain.
        let has_nested_default = self.properties.iter().any(|(_, child)| child.default.is_some());
        let may_be_emptied =
            is_struct && self.has_matching_alternative(JsonShape::may_write_empty_object);
        if may_be_emptied && !self.try_make_atomic(position)
            || has_nested_default && !self.try_make_atomic_unless_upstream(position)
        {
            self.properties.iter_mut().for_each(|(_, child)| child.omit_default_from_schema());
        }
    }

    /// Whether every value deserializes the same after apply has merged it into `default`.
    fn is_unaffected_by_apply(&self, default: &Value) -> bool {
        match default {
            Value::Array(items) => {
                items.is_empty()
                    || self.list.is_none_or(|merge| merge.list_type == ListType::Atomic)
            }
            Value::Object(fields) if !fields.is_empty() && !self.is_atomic_object() => {
                !self.distinguishes_null_from_missing()
                    && self.are_default_fields_redundant(fields, JoinedNode::is_unaffected_by_apply)
            }
            _ => true,
        }
    }

    /// Like `try_make_atomic`, but keeps the merge strategy of a Kubernetes type.
    fn try_make_atomic_unless_upstream(&mut self, position: NodePosition) -> bool {
        self.is_atomic_object()
            || !self.has_matching_alternative(|shape| shape.inferred.is_upstream)
                && self.try_make_atomic(position)
    }

    fn try_make_atomic(&mut self, position: NodePosition) -> bool {
        let is_allowed = self.types == JsonTypes::OBJECT
            && position == NodePosition::Nested
            && !self.is_on_scale_path
            && !self.requires_granular_merge();
        if is_allowed {
            self.map_type = Some(MapType::Atomic);
        }
        self.is_atomic_object()
    }

    /// Whether this node or a descendant is a keyed list, or has an explicit `set` or `granular`
    /// marker.
    fn requires_granular_merge(&self) -> bool {
        match (self.list.map(|merge| merge.list_type), self.map_type) {
            (Some(ListType::Map), _) | (_, Some(MapType::Granular)) => true,
            (Some(ListType::Set), _) => {
                self.has_matching_alternative(|shape| shape.extensions.list.is_some())
            }
            (_, Some(MapType::Atomic)) => false,
            _ => self
                .properties
                .iter()
                .map(|property| &property.1)
                .chain(self.values.as_deref())
                .any(JoinedNode::requires_granular_merge),
        }
    }

    fn omit_default_from_schema(&mut self) {
        if self.has_explicit_default {
            return;
        }
        let is_serde_default =
            !self.has_matching_alternative(|shape| shape.inferred.default.is_some());
        if let Some(default) =
            self.default.take().filter(|default| is_serde_default && !is_empty_value(default))
        {
            self.omitted_defaults.push(("", default));
        }
    }

    fn is_atomic_object(&self) -> bool {
        self.map_type == Some(MapType::Atomic)
    }

    fn is_inferred_set(&self) -> bool {
        self.list.is_some()
            && self.has_matching_alternative(|shape| {
                shape.inferred.is_set && shape.extensions.list.is_none()
            })
    }

    /// Whether null deserializes differently from a missing field.
    fn distinguishes_null_from_missing(&self) -> bool {
        self.has_matching_alternative(|shape| shape.null > NullHandling::Tolerated)
    }

    fn has_matching_alternative(&self, predicate: impl Fn(&JsonShape) -> bool) -> bool {
        self.alternatives.iter().any(|shape| predicate(shape))
    }
}
