//! Joins all shapes at one position into one node. The API server uses only that node, not its
//! branches, for pruning and defaulting.

use crate::lower::model::constraint::Constraint;
use crate::lower::model::error::{LoweringResult, fail_lowering, prepend_path};
use crate::lower::model::json_shape::{CowStr, JsonForm, JsonShape, ListMerge, NullHandling};
use crate::lower::model::object::{FieldDefault, Object, Property, is_empty_value};
use crate::lower::model::sort_and_dedup;
use crate::schema::{ListType, MapType};
use crate::shape::JsonTypes;
use serde_json::Value;
use std::borrow::Cow;

pub(crate) struct JoinedNode<'s> {
    pub alternatives: Vec<&'s JsonShape>,
    /// The sorted addresses of `alternatives`.
    addresses: Vec<usize>,
    /// The schema of the alternatives, if they all have the same one. It is then emitted once on
    /// the node and omitted from the branches.
    pub common_shape: Option<&'s JsonShape>,
    pub types: JsonTypes,
    /// Whether an alternative accepts any JSON, so that the node declares no type or properties.
    pub is_any_json: bool,
    /// Whether the node accepts any JSON because a flattened map may also contain its key.
    pub in_catch_all: bool,
    /// Whether `unroll` truncated one of the alternatives, so that no branch constrains the value.
    pub is_unchecked: bool,
    pub nullable: bool,
    pub preserves_unknown: bool,
    /// Whether the API server prunes the undeclared keys of this node.
    pub prunes_unknown: bool,
    pub constraints: Cow<'s, [Constraint]>,
    /// The names of the required properties, sorted like `properties`.
    pub required: Vec<&'s str>,
    pub properties: Vec<(&'s str, JoinedNode<'s>)>,
    /// The names in `properties`.
    pub property_names: Vec<&'s str>,
    pub items: Option<Box<JoinedNode<'s>>>,
    pub values: Option<Box<JoinedNode<'s>>>,
    pub list: Option<&'s ListMerge>,
    pub map_type: Option<MapType>,
    pub default: Option<&'s Value>,
    /// Whether `default` comes from an attribute, so that it must stay in the schema.
    pub has_explicit_default: bool,
    /// Whether serde reads an empty list when this field is missing.
    pub reads_missing_as_empty: bool,
    /// Whether this node or an ancestor has `immutable`.
    pub is_immutable: bool,
    /// Whether a path of the scale subresource leads through this node.
    pub is_on_scale_path: bool,
    /// Whether this is the root of a resource with a status, where the API server allows no
    /// junctor.
    pub forbids_junctors: bool,
    /// Defaults that cannot go into the schema, each with the name of its variant. The description
    /// mentions them.
    pub omitted_defaults: Vec<(&'s str, &'s Value)>,
    /// Whether this is an untyped list item, which needs an invalid default to reject null.
    pub has_null_rejecting_default: bool,
}

/// The state that a node inherits from its parent.
#[derive(Clone, Copy, Default)]
struct JoinContext<'s> {
    /// Whether a flattened map may store any value at this position.
    in_catch_all: bool,
    /// Whether the node is the item of a list that preserves unknown fields, which the item
    /// inherits.
    is_unpruned: bool,
    /// The list map keys, if the node is the item of a keyed list.
    keys: &'s [CowStr],
    immutable: bool,
}

impl<'s> JoinedNode<'s> {
    /// A node that accepts any JSON. It also represents the descendants of such a node.
    pub const ANY_JSON: JoinedNode<'static> = JoinedNode {
        alternatives: Vec::new(),
        addresses: Vec::new(),
        common_shape: None,
        types: JsonTypes::ALL,
        is_any_json: true,
        in_catch_all: false,
        is_unchecked: false,
        nullable: true,
        preserves_unknown: true,
        prunes_unknown: false,
        constraints: Cow::Borrowed(&[]),
        required: Vec::new(),
        properties: Vec::new(),
        property_names: Vec::new(),
        items: None,
        values: None,
        list: None,
        map_type: None,
        default: None,
        has_explicit_default: false,
        reads_missing_as_empty: false,
        is_immutable: false,
        is_on_scale_path: false,
        forbids_junctors: false,
        omitted_defaults: Vec::new(),
        has_null_rejecting_default: false,
    };

    pub fn from_shape(shape: &'s JsonShape) -> LoweringResult<JoinedNode<'s>> {
        JoinedNode::join_shapes(vec![shape], JoinContext::default())
    }

    pub fn is_untyped(&self) -> bool {
        self.types.is_untyped()
    }

    pub fn get_property(&self, name: &str) -> Option<&JoinedNode<'s>> {
        self.property_names.binary_search(&name).ok().map(|index| &self.properties[index].1)
    }

    /// Whether `shape` itself, not only an equal shape, is one of `alternatives`.
    pub fn has_alternative(&self, shape: &JsonShape) -> bool {
        self.addresses.binary_search(&get_address(shape)).is_ok()
    }

    pub fn is_required(&self, name: &str) -> bool {
        self.required.binary_search(&name).is_ok()
    }

    fn join_shapes(
        alternatives: Vec<&'s JsonShape>,
        context: JoinContext<'s>,
    ) -> LoweringResult<JoinedNode<'s>> {
        let mut addresses: Vec<_> = alternatives.iter().copied().map(get_address).collect();
        addresses.sort_unstable();
        // Junctors do not apply to null, so alternatives that are always null are ignored in the
        // comparison.
        let mut non_null = alternatives.iter().copied().filter(|shape| !shape.is_never());
        let first = non_null.next().unwrap_or(alternatives[0]);
        let common_shape = non_null
            .all(|shape| shape.is_equal_ignoring_null(first))
            .then_some(first)
            .filter(|shape| !context.in_catch_all || shape.is_any_json());
        let is_unchecked =
            common_shape.is_none() && alternatives.iter().any(|shape| shape.is_truncated);
        if context.in_catch_all
            || is_unchecked
            || alternatives.iter().any(|shape| shape.is_any_json())
        {
            return Ok(JoinedNode {
                alternatives,
                addresses,
                common_shape,
                in_catch_all: context.in_catch_all,
                is_unchecked,
                ..JoinedNode::ANY_JSON
            });
        }

        let mut collected_leaves = Vec::new();
        let leaves = if alternatives.len() == 1
            && !matches!(first.form, JsonForm::Choice(_) | JsonForm::Never)
        {
            std::slice::from_ref(&first)
        } else {
            for shape in &alternatives {
                shape.for_each_leaf(&mut |leaf| {
                    collected_leaves.extend((!leaf.is_never()).then_some(leaf))
                });
            }
            &collected_leaves
        };
        let types =
            leaves.iter().fold(JsonTypes::NONE, |types, leaf| types.or(leaf.get_json_types()));
        let constraints = join_constraints(leaves, types);
        let nullable = match alternatives.iter().map(|shape| shape.null).max() {
            // A nullable node needs its `enum` inside an `anyOf`. If null is equivalent to a
            // missing field, the plain `enum` is preferred.
            Some(NullHandling::Tolerated) => {
                !constraints.iter().any(|constraint| matches!(constraint, Constraint::Enum(_)))
            }
            null => null > Some(NullHandling::Rejected),
        };
        let preserves_unknown =
            types.is_untyped() || alternatives.iter().any(|shape| shape.preserves_unknown);
        let prunes_unknown = !preserves_unknown && !context.is_unpruned;
        let is_atomic =
            alternatives.iter().all(|shape| shape.is_never() || shape.inferred.is_atomic);
        let mut joined = JoinedNode {
            map_type: first
                .extensions
                .map_type
                .or(is_atomic.then_some(MapType::Atomic))
                .filter(|_| types == JsonTypes::OBJECT),
            is_immutable: context.immutable || first.extensions.immutable.is_some(),
            alternatives,
            addresses,
            common_shape,
            types,
            is_any_json: false,
            nullable,
            preserves_unknown,
            prunes_unknown,
            constraints,
            ..JoinedNode::ANY_JSON
        };
        if types.intersects(JsonTypes::LIST) {
            joined.join_lists(leaves, first).map_err(prepend_path("*"))?;
        }
        if types.intersects(JsonTypes::OBJECT) {
            joined.join_objects(leaves, context.keys)?;
        }
        Ok(joined)
    }

    /// Returns the context that the children of this node inherit.
    fn get_child_context(&self) -> JoinContext<'s> {
        JoinContext { immutable: self.is_immutable, ..JoinContext::default() }
    }

    fn join_lists(&mut self, leaves: &[&'s JsonShape], first: &'s JsonShape) -> LoweringResult<()> {
        let item_shapes = leaves.iter().filter_map(|leaf| {
            if let JsonForm::List(items) = &leaf.form { Some(&**items) } else { None }
        });
        let inferred = leaves[0].inferred.list.as_ref().filter(|merge| {
            self.types == JsonTypes::LIST
                && leaves.iter().all(|leaf| leaf.inferred.list.as_ref() == Some(merge))
        });
        let declared = first.extensions.list.as_ref();
        let keys = declared.or(inferred).map_or(&[][..], |merge| &merge.keys);
        let context =
            JoinContext { is_unpruned: !self.prunes_unknown, keys, ..self.get_child_context() };
        let mut items = JoinedNode::join_shapes(item_shapes.collect(), context)?;
        if items.is_untyped() && !items.nullable {
            (items.has_null_rejecting_default, items.common_shape) = (true, None);
        }
        if declared.is_some() {
            // A list key without a schema default becomes required. serde always serializes such a
            // key.
            let keys_without_default = keys
                .iter()
                .map(|key| &**key)
                .filter(|key| items.get_property(key).is_some_and(|key| key.default.is_none()));
            items.required = sort_and_dedup(
                keys_without_default.chain(items.required.iter().copied()).collect(),
            );
        }
        self.list = declared.or(inferred).filter(|merge| items.can_merge_by(merge));
        if declared.is_some() && self.list.is_none() && !items.is_unchecked {
            return fail_lowering(
                "the items are invalid for the list type: they or their keys may be null or \
                 missing, or are not scalars",
            );
        }
        self.items = Some(Box::new(items));
        Ok(())
    }

    fn can_merge_by(&self, merge: &ListMerge) -> bool {
        let is_scalar = |node: &JoinedNode| {
            !node.nullable
                && node.types != JsonTypes::NONE
                && node.types.is_subset(JsonTypes::SCALAR)
        };
        let is_key = |name: &CowStr| {
            self.get_property(name).is_some_and(|key| {
                is_scalar(key) && (key.default.is_some() || self.is_required(name))
            })
        };
        match merge.list_type {
            ListType::Atomic => true,
            ListType::Set => is_scalar(self),
            ListType::Map => {
                self.types == JsonTypes::OBJECT && !self.nullable && merge.keys.iter().all(is_key)
            }
        }
    }

    fn join_objects(&mut self, leaves: &[&'s JsonShape], keys: &[CowStr]) -> LoweringResult<()> {
        let objects: Vec<&Object> = leaves
            .iter()
            .filter_map(
                |leaf| if let JsonForm::Object(object) = &leaf.form { Some(object) } else { None },
            )
            .collect();
        let (mut fields, mut map_values): (Vec<&Property>, Vec<&JsonShape>) =
            (Vec::new(), Vec::new());
        for object in &objects {
            object.for_each_part(&mut |part| {
                fields.extend(&part.fields);
                map_values.extend(part.additional_properties.as_deref());
            });
        }
        fields.sort_by_key(|field| &*field.name);
        let is_single_object = matches!(objects[..], [only] if only.choices.is_empty());
        let holds_in_all_variants =
            |alternatives: &[&Property], predicate: &dyn Fn(&Property) -> bool| {
                alternatives.iter().all(|field| predicate(field))
                    && (is_single_object
                        || alternatives.len() >= objects.len()
                            && objects.iter().all(|object| {
                                object.always_has_field(&alternatives[0].name, predicate)
                            }))
            };
        let is_typed_map =
            map_values.iter().any(|additional_properties| !additional_properties.is_any_json());
        if is_typed_map {
            self.join_values(&map_values, &fields).map_err(prepend_path("*"))?;
        }
        self.properties.reserve_exact(fields.len());
        self.prunes_unknown &= map_values.is_empty();
        self.preserves_unknown |= !map_values.is_empty() && !is_typed_map;
        for alternatives in fields.chunk_by(|left, right| left.name == right.name) {
            let name = &*alternatives[0].name;
            let is_key = keys.iter().any(|key| key == name);
            if !self.is_untyped()
                && holds_in_all_variants(alternatives, &|field| {
                    field.required || is_key && field.is_required_as_key
                })
            {
                self.required.push(name);
            }
            if is_typed_map {
                continue;
            }
            let in_catch_all = !map_values.is_empty()
                && !is_single_object
                && objects.iter().any(|object| object.may_catch_all_contain(name));
            let shapes = alternatives.iter().map(|field| &*field.shape).collect();
            let mut child = JoinedNode::join_shapes(
                shapes,
                JoinContext { in_catch_all, ..self.get_child_context() },
            )
            .map_err(prepend_path(name))?;
            // The API server applies a default regardless of the variant, so all alternatives must
            // have the same one.
            child.default = match &alternatives[0].default {
                FieldDefault::InSchema(value) | FieldDefault::Explicit(value) => Some(value),
                FieldDefault::SerdeOnly(value) if is_key && !alternatives[0].is_required_as_key => {
                    Some(value)
                }
                _ => None,
            }
            .filter(|_| {
                holds_in_all_variants(alternatives, &|field| {
                    field.default == alternatives[0].default
                })
            });
            child.has_explicit_default = alternatives[0].default.is_explicit();
            child.reads_missing_as_empty = alternatives.iter().all(|field| {
                matches!(
                    &field.default,
                    FieldDefault::InSchema(value) | FieldDefault::SerdeOnly(value)
                        if value.as_array().is_some_and(Vec::is_empty)
                )
            });
            if child.default.is_none() {
                child
                    .omitted_defaults
                    .extend(alternatives.iter().filter_map(|field| get_omitted_default(field)));
            }
            self.properties.push((name, child));
            self.property_names.push(name);
        }
        Ok(())
    }

    /// Joins `map_values` into `self.values`. A node with `additionalProperties` has no
    /// `properties`, so the result also covers the named `fields`.
    fn join_values(
        &mut self,
        map_values: &[&'s JsonShape],
        fields: &[&'s Property],
    ) -> LoweringResult<()> {
        let matching_fields = fields
            .iter()
            .map(|field| &*field.shape)
            .filter(|shape| shape.is_equal_ignoring_null(map_values[0]));
        let mut values = JoinedNode::join_shapes(
            map_values.iter().copied().chain(matching_fields).collect(),
            self.get_child_context(),
        )?;
        if !values.is_unchecked
            && !map_values
                .iter()
                .all(|additional_properties| additional_properties.is_equivalent(map_values[0]))
        {
            return fail_lowering(
                "alternatives hold maps of different values, which a branch cannot describe",
            );
        }
        values.nullable = values.is_any_json || map_values[0].null == NullHandling::Kept;
        self.values = Some(Box::new(values));
        Ok(())
    }
}

fn get_address(shape: &JsonShape) -> usize {
    std::ptr::from_ref(shape).addr()
}

fn get_omitted_default(field: &Property) -> Option<(&str, &Value)> {
    match &field.default {
        FieldDefault::InSchema(value) | FieldDefault::SerdeOnly(value)
            if field.shape.inferred.default.is_none() && !is_empty_value(value) =>
        {
            Some((field.shape.docs.variant, value))
        }
        _ => None,
    }
}

/// Returns the tightest constraints that all `leaves` satisfy. A node without a `type` gets none,
/// so that each of its branches is complete.
fn join_constraints<'s>(leaves: &[&'s JsonShape], types: JsonTypes) -> Cow<'s, [Constraint]> {
    match leaves {
        [only] => return Cow::Borrowed(&only.constraints),
        _ if types.is_untyped() => return Cow::Borrowed(&[]),
        _ => {}
    }
    let mut joined = Vec::new();
    for (index, leaf) in leaves.iter().enumerate() {
        for constraint in &leaf.constraints {
            let is_relevant =
                |leaf: &&&JsonShape| leaf.get_json_types().intersects(constraint.get_json_types());
            let is_first = !leaves[..index].iter().any(|leaf| is_relevant(&leaf));
            // `enum` and `format` would also apply to the other type of an int-or-string.
            let is_safe = types != JsonTypes::INT_OR_STRING
                || constraint.get_json_types() != JsonTypes::ALL
                    && !matches!(constraint, Constraint::Formats(_));
            if is_first && is_safe {
                let mut constraint = constraint.clone();
                if leaves[index + 1..]
                    .iter()
                    .filter(is_relevant)
                    .all(|leaf| constraint.widen_to_include(&leaf.constraints))
                {
                    constraint.remove_duplicate_members();
                    joined.push(constraint);
                }
            }
        }
    }
    Cow::Owned(joined)
}
