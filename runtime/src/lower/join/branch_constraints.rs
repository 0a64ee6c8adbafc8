//! Builds the branch for one variant: its constraints beyond those of the node that all variants
//! share.

use super::branch::{Branch, BranchJunctor};
use super::key_exclusions::KeyExclusions;
use super::node::JoinedNode;
use crate::lower::model::constraint::Constraint;
use crate::lower::model::error::{LoweringResult, fail_lowering, prepend_path};
use crate::lower::model::json_shape::{Choice, ChoiceKind, JsonForm, JsonShape, NullHandling};
use crate::lower::model::object::{KeyGroup, Object, Property};
use crate::lower::model::{MAX_SMALL_ENUM_VARIANTS, sort_and_dedup};
use crate::shape::{Count, JsonTypes};
use serde_json::Value;

/// The maximum number of optional keys in a key count, which needs one branch for each subset of
/// them. It prevents exponential time under `from_json_schema`. The const checks have a lower
/// limit.
const MAX_COUNTED_KEYS: usize = 12;

static ANY_JSON: JoinedNode = JoinedNode::ANY_JSON;

/// A linked list of the objects that an alternative is flattened into, innermost first.
#[derive(Clone, Copy)]
struct EnclosingObject<'a, 's> {
    object: &'s Object,
    /// The choice of `object` that the alternative belongs to.
    choice: &'s Choice,
    outer: Option<&'a EnclosingObject<'a, 's>>,
}

impl EnclosingObject<'_, '_> {
    fn has_other_map(&self) -> bool {
        let mut has_map = self.object.additional_properties.is_some();
        for other in self.object.choices.iter().filter(|choice| !std::ptr::eq(*choice, self.choice))
        {
            other.alternatives.iter().for_each(|shape| {
                shape.for_each_object(&mut |part| has_map |= part.additional_properties.is_some())
            });
        }
        has_map
    }
}

impl<'s> JoinedNode<'s> {
    /// Builds the branch that accepts the non-null values of `shape`.
    pub fn build_branch(&'s self, shape: &'s JsonShape) -> LoweringResult<Branch<'s>> {
        let known_types = if self.is_untyped() { JsonTypes::ALL } else { self.types };
        self.build_shape_branch(shape, known_types, None)
    }

    /// Builds the branch with the constraints of `shape` that this node lacks. `known_types` are
    /// the JSON types that a value can have when the API server evaluates the branch.
    fn build_shape_branch(
        &'s self,
        shape: &'s JsonShape,
        known_types: JsonTypes,
        enclosing: Option<&EnclosingObject<'_, 's>>,
    ) -> LoweringResult<Branch<'s>> {
        let mut branch = Branch::default();
        for constraint in
            shape.constraints.iter().filter(|constraint| !self.constraints.contains(constraint))
        {
            branch.constraints.push(constraint.clone());
        }
        match &shape.form {
            JsonForm::Never => return Ok(Branch::build_null_test()),
            JsonForm::Choice(choice) => {
                return self.build_choice_branch(choice, known_types, enclosing);
            }
            JsonForm::Any | JsonForm::Scalar(_) => {}
            JsonForm::List(items) => {
                branch.items.extend(self.build_item_branch(items).map_err(prepend_path("*"))?)
            }
            JsonForm::Object(object) => {
                self.add_object_constraints(object, enclosing, &mut branch)?
            }
        }
        if !known_types.is_subset(shape.get_json_types()) && !implies_string(&branch) {
            branch.and(Branch::build_type_test(shape.get_json_types(), known_types));
        }
        Ok(branch)
    }

    fn build_choice_branch(
        &'s self,
        choice: &'s Choice,
        known_types: JsonTypes,
        enclosing: Option<&EnclosingObject<'_, 's>>,
    ) -> LoweringResult<Branch<'s>> {
        let alternatives = &choice.alternatives;
        if alternatives.iter().any(|shape| !shape.extensions.is_empty()) {
            return fail_lowering(
                "one alternative has a rule or a merge marker, which a branch cannot hold",
            );
        }
        // If all alternatives have the same JSON type, they share one type test.
        let types = alternatives
            .iter()
            .fold(JsonTypes::NONE, |types, shape| types.or(shape.get_json_types()));
        let is_uniform = alternatives.iter().all(|shape| shape.get_json_types() == types)
            && !types.is_untyped()
            && types != JsonTypes::INT_OR_STRING;
        let mut branch = if is_uniform {
            Branch::build_type_test(types, known_types)
        } else {
            Branch::default()
        };
        let known_types = if is_uniform { types } else { known_types };
        let branches = alternatives
            .iter()
            .map(|shape| self.build_shape_branch(shape, known_types, enclosing))
            .collect::<LoweringResult<Vec<_>>>()?;
        if let Some(tag) = &choice.tag {
            self.add_field_constraints(tag, &|| true, &mut branch)
                .map_err(prepend_path(&tag.name))?;
            branch.and(build_tagged_branch(&tag.name, alternatives, branches));
            return Ok(branch);
        }
        // A sibling flattened map may contain any key.
        let is_beside_map = std::iter::successors(enclosing, |inner| inner.outer)
            .any(|outer| outer.has_other_map());
        if choice.kind == ChoiceKind::Untagged
            && !is_beside_map
            && types.intersects(JsonTypes::OBJECT)
        {
            branch.and(self.build_untagged_branch(alternatives, branches, known_types));
            return Ok(branch);
        }

        let is_type_test_only = |(shape, branch): &(&JsonShape, &Branch)| {
            !matches!(shape.form, JsonForm::Choice(_))
                && **branch == Branch::build_type_test(shape.get_json_types(), known_types)
        };
        let covered_types = alternatives
            .iter()
            .zip(&branches)
            .filter(is_type_test_only)
            .fold(JsonTypes::NONE, |types, (shape, _)| types.or(shape.get_json_types()));
        branch.and(match choice.kind {
            _ if known_types.is_subset(covered_types) => Branch::default(),
            ChoiceKind::Exclusive => Branch::one_of(branches),
            _ => Branch::any_of(branches),
        });
        Ok(branch)
    }

    /// Builds the branch for a property value or a list item. If `shape` rejects null, the caller
    /// must add a null test.
    fn build_child_branch(&'s self, shape: &'s JsonShape) -> LoweringResult<Branch<'s>> {
        let is_on_node = self
            .common_shape
            .is_some_and(|common_shape| common_shape.is_never() == shape.is_never())
            && self.has_alternative(shape);
        if is_on_node || self.is_unchecked {
            return Ok(Branch::default());
        }
        if !shape.extensions.is_empty() && (self.is_any_json || !self.has_alternative(shape)) {
            return fail_lowering(
                "a rule or a merge marker is on a value that only a branch can describe",
            );
        }
        let branch = self.build_branch(shape)?;
        Ok(if shape.null != NullHandling::Rejected && self.nullable {
            branch.allow_null()
        } else {
            branch
        })
    }

    /// Whether null passes this node and `branch`, though `shape` rejects null.
    fn accepts_invalid_null(&self, shape: &JsonShape, branch: &Branch) -> bool {
        self.nullable
            && !self.is_unchecked
            && shape.null == NullHandling::Rejected
            && !branch.rejects_null()
    }

    /// Whether server-side apply can store a null that is pruned on the next read. A create prunes
    /// null from a non-nullable field, but apply validates first, and null passes a node without a
    /// `type`.
    fn loses_applied_null(&self) -> bool {
        self.is_untyped() && !self.nullable && self.default.is_none()
    }

    fn build_item_branch(&'s self, shape: &'s JsonShape) -> LoweringResult<Option<Branch<'s>>> {
        let node = self.items.as_deref().unwrap_or(&ANY_JSON);
        let mut branch = node.build_child_branch(shape)?;
        if node.accepts_invalid_null(shape, &branch) {
            return fail_lowering(
                "the items may be null for only some alternatives, which a branch cannot express",
            );
        }
        if let Some(null_rejecting_default @ Value::String(_)) = node.get_null_rejecting_default() {
            branch.constraints.push(Constraint::NotEnum(vec![null_rejecting_default]));
        }
        Ok((!branch.is_empty()).then_some(branch))
    }

    /// Returns a default that no branch accepts. Null passes any item schema without a `type`, but
    /// the API server replaces a null item with the default and then rejects the list.
    pub fn get_null_rejecting_default(&self) -> Option<Value> {
        self.has_null_rejecting_default.then(|| {
            if self.types.intersects(JsonTypes::BOOLEAN) {
                "(a null item)".into()
            } else {
                false.into()
            }
        })
    }

    fn add_object_constraints(
        &'s self,
        object: &'s Object,
        enclosing: Option<&EnclosingObject<'_, 's>>,
        branch: &mut Branch<'s>,
    ) -> LoweringResult<()> {
        if object.additional_properties.as_ref().is_some_and(|values| !values.is_any_json())
            && self.values.is_none()
        {
            return fail_lowering(
                "a map is where only a branch can describe it, and a branch cannot describe a \
                 map's values",
            );
        }
        for field in object.fields.iter().filter(|field| !field.is_tag) {
            self.add_field_constraints(field, &|| object.is_required(field), branch)
                .map_err(prepend_path(&field.name))?;
        }
        object.groups.iter().for_each(|group| branch.and(build_group_branch(group)));
        // A key that a flattened map may contain does not imply that the optional group is present.
        let is_group_key = |name: &&str| {
            self.values.is_none() && self.get_property(name).is_none_or(|node| !node.in_catch_all)
        };
        let absent_keys: Vec<&str> =
            object.absent_keys.iter().map(|name| &**name).filter(is_group_key).collect();
        if !absent_keys.is_empty() {
            branch.and(Branch::from_any_required_key(absent_keys).negate());
        }
        if object.denies_unknown_fields {
            branch.and(self.build_unknown_key_test(object, enclosing)?);
        }
        for choice in &object.choices {
            branch.and(self.build_choice_branch(
                choice,
                JsonTypes::OBJECT,
                Some(&EnclosingObject { object, choice, outer: enclosing }),
            )?);
        }
        Ok(())
    }

    /// Adds the constraints of `field` to `branch`. `is_required` returns true if deserialization
    /// may fail without the field.
    fn add_field_constraints(
        &'s self,
        field: &'s Property,
        is_required: &dyn Fn() -> bool,
        branch: &mut Branch<'s>,
    ) -> LoweringResult<()> {
        let (name, shape) = (&*field.name, &*field.shape);
        let node = self.get_property(name).or(self.values.as_deref()).unwrap_or(&ANY_JSON);
        if field.required && !self.is_required(name) {
            branch.required.push(name);
        }
        if field.default.is_explicit() && node.default.is_none() {
            return fail_lowering(
                "a `default` is on a key that only some variants declare. Use `#[serde(default)]` \
                 instead",
            );
        }
        if shape.null == NullHandling::Kept && !node.nullable {
            return fail_lowering("a key may be null beside a map whose values may not");
        }
        if shape.is_never() && !node.nullable && !field.required {
            branch.and(Branch::from_required_key(name).negate());
            return Ok(());
        }
        let constraints = node.build_child_branch(shape)?;
        let allows_null_test = name != "metadata" && !self.forbids_junctors;
        let needs_null_test = !shape.is_never()
            && (node.accepts_invalid_null(shape, &constraints)
                || node.loses_applied_null() && (allows_null_test || is_required()));
        if needs_null_test && self.forbids_junctors {
            return fail_lowering(
                "a value of several JSON types is at the root of a resource with a status",
            );
        }
        if name == "metadata" && (needs_null_test || !constraints.is_empty()) {
            return fail_lowering(
                "a key called `metadata` needs a branch, which the API server does not allow",
            );
        }
        if needs_null_test {
            branch.and(
                Branch {
                    properties: vec![(name, Branch::build_null_test())],
                    ..Branch::from_required_key(name)
                }
                .negate(),
            );
        }
        if !constraints.is_empty() {
            branch.properties.push((name, constraints));
        }
        Ok(())
    }

    /// Builds a branch that rejects the keys that `object` and `enclosing` do not declare, for
    /// `deny_unknown_fields` and for the single key of an externally tagged enum.
    fn build_unknown_key_test(
        &'s self,
        object: &'s Object,
        enclosing: Option<&EnclosingObject<'_, 's>>,
    ) -> LoweringResult<Branch<'s>> {
        let mut allowed = AllowedKeys::default();
        allowed.add_object(object, None);
        std::iter::successors(enclosing, |inner| inner.outer)
            .for_each(|outer| allowed.add_object(outer.object, Some(outer.choice)));
        allowed.names = sort_and_dedup(allowed.names);
        let is_allowed = |name| allowed.names.binary_search(name).is_ok();
        if self.prunes_unknown && self.property_names.iter().all(is_allowed) {
            return Ok(Branch::default());
        }
        if self.prunes_unknown && !allowed.optional.is_empty() {
            let allowlist =
                BranchJunctor::OnlyKeys { allowed: allowed.names, declared: &self.property_names };
            return Ok(Branch { junctors: vec![allowlist], ..Branch::default() });
        }
        if allowed.optional.len() > MAX_COUNTED_KEYS {
            return fail_lowering(
                "an object rejects unknown keys where the API server preserves them, and has too \
                 many optional keys to count",
            );
        }
        // No keyword rejects the unknown keys that the API server preserves, so each subset of the
        // optional keys gets its own `maxProperties`.
        let build_count_branch = |present_mask: usize| {
            let mut branch = Branch::from_constraints([Constraint::Count(
                Count::MAX_PROPERTIES,
                (allowed.required + present_mask.count_ones() as usize) as i64,
            )]);
            for (_, names) in allowed
                .optional
                .iter()
                .enumerate()
                .filter(|(index, _)| present_mask >> index & 1 == 1)
            {
                branch.and(Branch::from_any_required_key(names.iter().copied()));
            }
            branch
        };
        Ok(Branch::any_of((0..1 << allowed.optional.len()).map(build_count_branch).collect()))
    }
}

/// The keys that an object may have. Each field or `KeyGroup` is one slot, which contributes at
/// most one key.
#[derive(Default)]
struct AllowedKeys<'s> {
    names: Vec<&'s str>,
    required: usize,
    optional: Vec<Vec<&'s str>>,
}

impl<'s> AllowedKeys<'s> {
    fn add_object(&mut self, object: &'s Object, except: Option<&Choice>) {
        let grouped = sort_and_dedup(
            object.groups.iter().flat_map(|group| &group.names).map(|name| &**name).collect(),
        );
        for group in &object.groups {
            self.add_slot(group.names.iter().map(|name| &**name).collect(), group.required);
        }
        for field in
            object.fields.iter().filter(|field| grouped.binary_search(&&*field.name).is_err())
        {
            self.add_slot(vec![&field.name], field.required);
        }
        let mut flattened: Vec<&str> = Vec::new();
        for choice in object
            .choices
            .iter()
            .filter(|choice| !except.is_some_and(|except| std::ptr::eq(*choice, except)))
        {
            for shape in &choice.alternatives {
                shape.for_each_object(&mut |part| flattened.extend(part.iter_names()));
            }
        }
        sort_and_dedup(flattened).into_iter().for_each(|name| self.add_slot(vec![name], false));
    }

    fn add_slot(&mut self, names: Vec<&'s str>, required: bool) {
        self.names.extend(&names);
        if required { self.required += 1 } else { self.optional.push(names) }
    }
}

/// Builds a branch that applies each of `branches` only if `tag` selects its entry in `variants`.
///
/// When a `oneOf` fails, the API server reports the closest branch regardless of the tag, and so
/// may report a valid tag as invalid. In an implication, only the selected variant's constraints
/// can fail.
fn build_tagged_branch<'s>(
    tag: &'s str,
    variants: &'s [JsonShape],
    branches: Vec<Branch<'s>>,
) -> Branch<'s> {
    let get_tag_constraints =
        |index: usize| variants[index].get_tag().map(|tag| &tag.shape.constraints[..]);
    let get_names = |index| match get_tag_constraints(index) {
        Some([Constraint::Enum(names)]) => &names[..],
        _ => &[],
    };
    let build_tag_test = |constraints: &[Constraint]| Branch {
        properties: vec![(tag, Branch::from_constraints(constraints))],
        ..Branch::from_required_key(tag)
    };
    let mut combined = Branch::default();
    let mut exclusions = KeyExclusions::default();
    for (index, mut branch) in branches.into_iter().enumerate() {
        if variants.len() > MAX_SMALL_ENUM_VARIANTS && !get_names(index).is_empty() {
            exclusions.extract_allowlists(index, &mut branch);
        }
        combined.append(match get_tag_constraints(index) {
            Some(constraints) => branch.into_implication(build_tag_test(constraints)),
            None => branch,
        });
    }
    combined.append(exclusions.into_branch(&|indices| {
        let names = indices.iter().flat_map(|index| get_names(*index)).cloned().collect();
        build_tag_test(&[Constraint::Enum(names)])
    }));
    combined
}

fn build_group_branch(group: &KeyGroup) -> Branch<'_> {
    let names = || group.names.iter().map(|name| &**name);
    let mut branches: Vec<Branch> = names().map(Branch::from_required_key).collect();
    match (group.required, branches.len()) {
        (true, _) => {}
        (false, 2) => return Branch { required: names().collect(), ..Branch::default() }.negate(),
        (false, _) => branches.push(Branch::from_any_required_key(names()).negate()),
    }
    Branch::one_of(branches)
}

/// Whether `branch` has an `enum` that only strings satisfy. One-character members are excluded,
/// because the API server matches the number 65 against "A".
fn implies_string(branch: &Branch) -> bool {
    let is_not_single_character =
        |member: &Value| member.as_str().is_some_and(|text| text.chars().count() != 1);
    branch.constraints.iter().any(|constraint| match constraint {
        Constraint::Enum(members) => members.iter().all(is_not_single_character),
        _ => false,
    })
}
