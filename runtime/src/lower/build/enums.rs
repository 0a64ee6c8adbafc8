//! Builds the `JsonShape` of serde's four enum representations, as a `Choice` or a `KeyGroup`.

use super::{ShapeBuilder, merge_flattened, usage};
use crate::lower::model::constraint::Constraint;
use crate::lower::model::docs::Docs;
use crate::lower::model::error::{LoweringResult, prepend_path};
use crate::lower::model::json_shape::{Choice, ChoiceKind, JsonForm, JsonShape};
use crate::lower::model::object::{Object, Property};
use crate::lower::model::rules;
use crate::shape::*;
use serde_json::Value;

/// A variant with its aliases.
struct VariantGroup {
    names: &'static [Variant],
    docs: &'static str,
}

impl VariantGroup {
    fn name(&self) -> &'static str {
        self.names[0].name
    }

    fn get_content(&self) -> Option<&'static Shape> {
        self.names[0].content.map(Ref::get)
    }

    fn has_aliases(&self) -> bool {
        self.names.len() > 1 || self.has_flag(VariantFlags::OPEN)
    }

    fn has_flag(&self, flag: u8) -> bool {
        self.names[0].flags & flag != 0
    }
}

fn group_aliases(enum_shape: &'static Enum) -> Vec<VariantGroup> {
    let mut docs = enum_shape.docs.split('\0');
    let chunks = enum_shape.variants.chunk_by(|_, next| next.flags & VariantFlags::ALIAS != 0);
    chunks.map(|names| VariantGroup { names, docs: docs.next().unwrap_or("") }).collect()
}

fn collect_names<'a>(groups: impl IntoIterator<Item = &'a VariantGroup>) -> Vec<Value> {
    groups.into_iter().flat_map(|group| group.names).map(|variant| variant.name.into()).collect()
}

/// Returns a constraint for the strings that deserialize to `group`, if there are several.
fn build_synonym_constraint(
    group: &VariantGroup,
    all_groups: &[VariantGroup],
) -> Option<Constraint> {
    match group.has_flag(VariantFlags::OTHER) {
        true => Some(Constraint::NotEnum(collect_names(
            all_groups.iter().filter(|other_group| !other_group.has_flag(VariantFlags::OTHER)),
        ))),
        false => (group.names.len() > 1).then(|| Constraint::Enum(collect_names([group]))),
    }
}

impl ShapeBuilder {
    /// Builds the string shape for `string_variants`. `key_variants` are the members of
    /// `all_groups` that serialize as an object key.
    fn build_unit_variants(
        &self,
        string_variants: &[&VariantGroup],
        key_variants: &[&VariantGroup],
        all_groups: &[VariantGroup],
    ) -> Box<JsonShape> {
        let is_open = string_variants.iter().any(|group| group.has_flag(VariantFlags::OPEN));
        let own_names = collect_names(string_variants.iter().copied());
        let (mut json, known_names) = match is_open {
            true => (
                self.build_string_excluding(collect_names(key_variants.iter().copied())),
                own_names,
            ),
            false => (self.build_string_enum(own_names), Vec::new()),
        };
        json.inferred.synonyms = string_variants
            .iter()
            .filter_map(|group| build_synonym_constraint(group, all_groups))
            .collect();
        json.inferred.has_aliases = string_variants.iter().any(|group| group.has_aliases());
        json.inferred.known_names = known_names;
        string_variants
            .iter()
            .for_each(|group| json.docs.add_variant_line(group.name(), group.docs, None));
        json
    }

    pub fn build_enum(
        &mut self,
        enum_shape: &'static Enum,
        mode: DeserializeMode,
    ) -> LoweringResult<Box<JsonShape>> {
        let groups = group_aliases(enum_shape);
        let (tagged, untagged) = groups
            .split_at(groups.partition_point(|group| !group.has_flag(VariantFlags::UNTAGGED)));
        let mode = if untagged.is_empty() { mode } else { mode.to_buffered() };
        let tagged = match enum_shape.tagging {
            _ if tagged.is_empty() => self.create_shape(JsonForm::Never),
            Tagging::External => self.build_externally_tagged(tagged, mode)?,
            Tagging::Internal { tag } => self.build_internally_tagged(tagged, tag)?,
            Tagging::Adjacent { tag, content, denies_unknown_fields, .. } => {
                self.build_adjacently_tagged(tagged, tag, content, *denies_unknown_fields, mode)?
            }
        };
        if untagged.is_empty() {
            return Ok(tagged);
        }
        let mut alternatives = vec![*tagged];
        for group in untagged {
            let mut json = match group.get_content() {
                Some(content) => self.build_shape(content, mode)?,
                None => self.create_null(),
            };
            json.docs.set_doc_comment(group.docs);
            json.docs.move_description_to_details();
            label_fields(&mut json, group.name());
            alternatives.push(*json);
        }
        usage::describe_field_usage(
            None,
            &mut untagged
                .iter()
                .map(VariantGroup::name)
                .zip(&mut alternatives[1..])
                .collect::<Vec<_>>(),
        );
        let mut json = self.build_choice(ChoiceKind::Untagged, alternatives);
        json.for_each_object_mut(&mut |object| object.consumes_keys = false);
        Ok(json)
    }

    /// Builds a choice of `alternatives`, or a simpler equivalent shape.
    pub fn build_choice(
        &self,
        kind: ChoiceKind,
        mut alternatives: Vec<JsonShape>,
    ) -> Box<JsonShape> {
        let mut json = self.create_shape(JsonForm::Never);
        for alternative in &mut alternatives {
            json.null = json.null.max(std::mem::take(&mut alternative.null));
            json.preserves_unknown |= std::mem::take(&mut alternative.preserves_unknown);
            json.docs.append_details(std::mem::take(&mut alternative.docs));
        }
        alternatives.retain(|alternative| !alternative.is_never());
        let unmerged_count = alternatives.len();
        alternatives.dedup_by(merge_string_enums);
        if alternatives.len() < unmerged_count {
            let constraints = alternatives.iter_mut().flat_map(|shape| &mut shape.constraints);
            constraints.for_each(Constraint::remove_duplicate_members);
        }
        let mut simplified = if alternatives.iter().any(|alternative| alternative.is_truncated) {
            self.create_unchecked(
                alternatives
                    .iter()
                    .all(|alternative| alternative.get_json_types() == JsonTypes::OBJECT),
            )
        } else if alternatives.iter().any(JsonShape::is_any_json) {
            self.create_shape(JsonForm::Any)
        } else if alternatives.len() > 1 {
            self.create_shape(JsonForm::Choice(Choice { kind, alternatives, tag: None }))
        } else {
            Box::new(alternatives.pop().unwrap_or_default())
        };
        simplified.null = simplified.null.max(json.null);
        (simplified.docs, simplified.preserves_unknown, simplified.optional) =
            (json.docs, json.preserves_unknown, false);
        simplified
    }

    fn build_externally_tagged(
        &mut self,
        groups: &[VariantGroup],
        mode: DeserializeMode,
    ) -> LoweringResult<Box<JsonShape>> {
        let is_string =
            |group: &&VariantGroup| mode == DeserializeMode::Value && group.get_content().is_none();
        let (string_variants, key_variants): (Vec<&VariantGroup>, Vec<&VariantGroup>) =
            groups.iter().partition(is_string);
        let mut alternatives = Vec::new();
        if !string_variants.is_empty() {
            alternatives.push(*self.build_unit_variants(&string_variants, &key_variants, groups));
        }
        if !key_variants.is_empty() {
            let mut object = Object {
                denies_unknown_fields: mode != DeserializeMode::Flatten,
                consumes_keys: true,
                ..Object::default()
            };
            let key_names: Vec<&str> = key_variants.iter().map(|group| group.name()).collect();
            for group in key_variants {
                for Variant { name: key, flags, .. } in group.names {
                    let mut json = match group.get_content() {
                        Some(content) => self
                            .build_shape(content, DeserializeMode::Value)
                            .map_err(prepend_path(group.name()))?,
                        None => self.create_null(),
                    };
                    match flags & VariantFlags::ALIAS {
                        0 => json.docs.set_doc_comment(group.docs),
                        _ => json.docs.describe_alias(group.name()),
                    }
                    // The keys of a flattened enum are listed among the parent's other properties,
                    // so the description groups them.
                    if mode == DeserializeMode::Flatten && key_names.len() > 1 {
                        json.docs.usage.push(usage::format_exactly_one_of(key, &key_names));
                    }
                    object.fields.push(Property::new(*key, json, false));
                }
            }
            object.group_last_fields(object.fields.len(), true);
            alternatives.push(*self.create_object(object));
        }
        Ok(self.build_choice(ChoiceKind::Exclusive, alternatives))
    }

    fn build_internally_tagged(
        &mut self,
        groups: &[VariantGroup],
        tag: &'static str,
    ) -> LoweringResult<Box<JsonShape>> {
        let (mut alternatives, mut rules) = (Vec::new(), Vec::new());
        for group in groups {
            let mut parent = self.create_shape(JsonForm::Never);
            let content = group
                .get_content()
                .map(|content| self.build_shape(content, DeserializeMode::RemainingKeys))
                .transpose()?;
            let tag_field = self.build_tag_property(
                tag,
                group,
                groups,
                content.as_ref().map(|content| &content.docs),
            );
            let mut object = Object { fields: vec![tag_field], ..Object::default() };
            if let Some(mut content) = content {
                label_fields(&mut content, group.name());
                merge_flattened(&mut parent, &mut object, content)?;
            }
            let own_rules = std::mem::take(&mut parent.extensions.rules);
            rules.extend(rules::guard_variant_rules(own_rules, tag, group.names));
            parent.form = JsonForm::Object(object);
            alternatives.push(*parent);
        }
        let mut json = self.build_tagged_choice(tag, groups, alternatives);
        if !json.is_truncated {
            json.extensions.rules = rules;
        }
        Ok(json)
    }

    fn build_adjacently_tagged(
        &mut self,
        groups: &[VariantGroup],
        tag: &'static str,
        key: &'static str,
        denies_unknown_fields: bool,
        mode: DeserializeMode,
    ) -> LoweringResult<Box<JsonShape>> {
        let mut alternatives = Vec::new();
        for group in groups {
            let content = match group.get_content() {
                Some(content) => {
                    let mut json = self
                        .build_shape(content, DeserializeMode::Value)
                        .map_err(prepend_path(key))?;
                    label_fields(&mut json, group.name());
                    json.docs.variant = group.name();
                    let required = !json.optional;
                    Property { is_content: true, ..Property::new(key, json, required) }
                }
                None => Property::new(key, self.create_shape(JsonForm::Never), false),
            };
            let fields = vec![self.build_tag_property(tag, group, groups, None), content];
            let denies_unknown_fields = denies_unknown_fields && mode != DeserializeMode::Flatten;
            alternatives.push(*self.create_object(Object {
                fields,
                denies_unknown_fields,
                consumes_keys: true,
                ..Object::default()
            }));
        }
        let contents = alternatives.iter_mut().filter_map(|variant| match &mut variant.form {
            JsonForm::Object(object) => Some(&mut *object.fields[1].shape),
            _ => None,
        });
        usage::describe_field_usage(
            Some(tag),
            &mut groups.iter().map(VariantGroup::name).zip(contents).collect::<Vec<_>>(),
        );
        Ok(self.build_tagged_choice(tag, groups, alternatives))
    }

    /// Builds a choice of `variants`, each of which is an object whose first field is `tag`.
    fn build_tagged_choice(
        &self,
        tag: &'static str,
        groups: &[VariantGroup],
        mut variants: Vec<JsonShape>,
    ) -> Box<JsonShape> {
        usage::describe_field_usage(
            Some(tag),
            &mut groups.iter().map(VariantGroup::name).zip(&mut variants).collect::<Vec<_>>(),
        );
        let mut json = self.build_choice(ChoiceKind::Tagged(tag), variants);
        if let JsonForm::Choice(choice) = &mut json.form {
            let is_open = groups.iter().any(|group| group.has_flag(VariantFlags::OPEN));
            let tag_shape = if is_open {
                self.build_string_excluding(Vec::new())
            } else {
                self.build_string_enum(collect_names(groups))
            };
            choice.tag = Some(Box::new(Property::new(tag, tag_shape, true)));
            for variant in &mut choice.alternatives {
                if let JsonForm::Object(object) = &mut variant.form {
                    object.fields[0].is_tag = true;
                }
            }
        }
        json
    }

    fn build_tag_property(
        &self,
        tag: &'static str,
        group: &VariantGroup,
        all_groups: &[VariantGroup],
        content: Option<&Docs>,
    ) -> Property {
        let mut json = match group.has_flag(VariantFlags::OPEN) {
            true => self.build_string_excluding(collect_names(
                all_groups.iter().filter(|other_group| !other_group.has_flag(VariantFlags::OTHER)),
            )),
            false => self.build_string_enum(collect_names([group])),
        };
        json.inferred.has_aliases = group.has_aliases();
        json.inferred.synonyms.extend(build_synonym_constraint(group, all_groups));
        json.docs.add_variant_line(group.name(), group.docs, content);
        Property::new(tag, json, true)
    }

    fn build_string_enum(&self, names: Vec<Value>) -> Box<JsonShape> {
        let mut json = self.create_shape(JsonForm::Scalar(JsonTypes::STRING));
        json.constraints.push(Constraint::Enum(names));
        json
    }

    fn build_string_excluding(&self, names: Vec<Value>) -> Box<JsonShape> {
        let mut json = self.create_shape(JsonForm::Scalar(JsonTypes::STRING));
        json.constraints.extend((!names.is_empty()).then_some(Constraint::NotEnum(names)));
        json
    }
}

/// Appends the `enum` values of `later` to those of `earlier`, if both are plain string enums.
/// Returns whether it did.
fn merge_string_enums(later: &mut JsonShape, earlier: &mut JsonShape) -> bool {
    let is_string_enum = |json: &JsonShape| {
        json.get_json_types() == JsonTypes::STRING
            && json.extensions.is_empty()
            && matches!(json.constraints[..], [Constraint::Enum(_)])
    };
    is_string_enum(later)
        && is_string_enum(earlier)
        && earlier.constraints[0].widen_to_include(&later.constraints)
}

/// Labels the fields of `content` with `variant`, so that the description of a shared field can
/// name each variant.
fn label_fields(content: &mut JsonShape, variant: &'static str) {
    content.for_each_object_mut(&mut |object| {
        for field in object.fields.iter_mut().filter(|field| field.shape.docs.variant.is_empty()) {
            field.shape.docs.variant = variant;
        }
    });
}
