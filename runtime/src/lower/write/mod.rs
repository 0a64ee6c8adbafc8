//! Writes a joined node as a `Schema`.

mod branch;
mod constraint;
mod description;
mod nodes;
pub(crate) mod root;

use crate::lower::join::node::JoinedNode;
use crate::lower::model::constraint::Constraint;
use crate::lower::model::error::{LoweringResult, fail_lowering, prepend_path};
use crate::lower::model::json_shape::{Extensions, JsonForm, JsonShape};
use crate::lower::model::{remove_duplicates, sort_and_dedup};
use crate::schema::{Schema, Type};
use crate::shape::{JsonTypes, StringEquivalence};

impl<'s> JoinedNode<'s> {
    /// Writes this node and its descendants to `node`. `runs_rules` is false beneath an untyped
    /// node, where a CEL rule is an error.
    pub fn render_schema(&self, node: &mut Schema, runs_rules: bool) -> LoweringResult<()> {
        let runs_rules = runs_rules && !self.is_untyped();
        self.render_own_keywords(node);
        self.render_branches(node)?;
        self.render_description(node);
        self.render_extensions(node)?;
        self.render_immutability_rules(node)?;
        if !node.validations.is_empty() && !runs_rules {
            return fail_lowering(
                "a CEL rule is on or beneath a node without a single type, where the API server \
                 would not run it",
            );
        }
        if let Some(items) = &self.items {
            items
                .render_schema(nodes::get_or_insert_child(&mut node.items), runs_rules)
                .map_err(prepend_path("*"))?;
        }
        if let Some(values) = &self.values {
            values
                .render_schema(nodes::insert_map_values(node), runs_rules)
                .map_err(prepend_path("*"))?;
        }
        for (name, child) in &self.properties {
            child
                .render_schema(nodes::get_or_insert_property(node, name), runs_rules)
                .map_err(prepend_path(name))?;
        }
        Ok(())
    }

    fn iter_non_null_alternatives(&self) -> impl Iterator<Item = &'s JsonShape> {
        self.alternatives.iter().copied().filter(|shape| !shape.is_never())
    }

    fn render_own_keywords(&self, node: &mut Schema) {
        node.type_ = match self.types {
            JsonTypes::BOOLEAN => Some(Type::Boolean),
            JsonTypes::INTEGER => Some(Type::Integer),
            JsonTypes::NUMBER => Some(Type::Number),
            JsonTypes::STRING => Some(Type::String),
            JsonTypes::LIST => Some(Type::Array),
            // A value that is always null still needs a `type`. Its branch rejects every value of
            // that type.
            JsonTypes::OBJECT | JsonTypes::NONE => Some(Type::Object),
            _ => None,
        };
        node.int_or_string = self.types == JsonTypes::INT_OR_STRING;
        node.nullable = self.nullable;
        node.preserve_unknown_fields = self.preserves_unknown;
        node.default = self.default.cloned().or_else(|| self.get_null_rejecting_default());
        // A field with an explicit default is omitted from `required`, because client-side
        // validators do not apply defaults.
        let is_filled_in = |name: &&str| {
            self.get_property(name).is_some_and(|property| property.has_explicit_default)
        };
        node.required = self
            .required
            .iter()
            .copied()
            .filter(|name| !is_filled_in(name))
            .map(String::from)
            .collect();
        if matches!(self.types, JsonTypes::INTEGER | JsonTypes::NUMBER) {
            node.format =
                self.find_common_value(|shape| shape.inferred.number_format).map(String::from);
        }
        self.constraints.iter().for_each(|constraint| constraint.write_keywords(node));
        // The API server accepts a list for a string that has a `format`. No list satisfies both
        // `minItems: 1` and `maxItems: 0`, and neither applies to a string.
        if self.types == JsonTypes::STRING && node.format.is_some() {
            (node.min_items, node.max_items) = (Some(1), Some(0));
        }
    }

    fn render_branches(&self, node: &mut Schema) -> LoweringResult<()> {
        // `render_own_keywords` has written the type and all constraints of a scalar.
        if let Some(common_shape) = self
            .common_shape
            .filter(|common_shape| !matches!(common_shape.form, JsonForm::Scalar(_)))
        {
            self.build_branch(common_shape)?.write_on_node(node);
        }
        Ok(())
    }

    fn render_description(&self, node: &mut Schema) {
        let values = node.enum_.is_empty().then(|| self.format_enum_values()).flatten();
        description::write_docs(
            &self.alternatives,
            &Vec::from_iter(values.into_iter().chain(self.format_remarks())),
            node,
        );
    }

    fn find_common_value<T: PartialEq>(
        &self,
        get_value: impl Fn(&JsonShape) -> Option<T>,
    ) -> Option<T> {
        let mut inferred = self.iter_non_null_alternatives().map(get_value);
        inferred
            .next()
            .flatten()
            .filter(|first| inferred.all(|other| other.as_ref() == Some(first)))
    }

    /// Formats the description sentence that lists the enum values, or returns `None` if no value
    /// lacks a variant line. `kubectl explain` shows an `enum` only if it is on the node itself.
    fn format_enum_values(&self) -> Option<String> {
        let (mut values, mut accepts_other_strings, mut accepts_other_types) =
            (Vec::new(), false, false);
        for shape in self.iter_non_null_alternatives() {
            shape.for_each_leaf(&mut |leaf| {
                let listed_values = leaf.constraints.iter().find_map(|constraint| {
                    if let Constraint::Enum(members) = constraint { Some(members) } else { None }
                });
                accepts_other_strings |=
                    listed_values.is_none() && leaf.get_json_types().intersects(JsonTypes::STRING);
                accepts_other_types |= listed_values.is_none();
                for value in listed_values.unwrap_or(&leaf.inferred.known_names) {
                    let text = value.as_str().map_or_else(|| value.to_string(), String::from);
                    values.push(format!("`{text}`"));
                }
            });
        }
        remove_duplicates(&mut values, String::clone);
        let lines = self.alternatives.iter().flat_map(|shape| shape.docs.iter_variant_lines());
        let lines = sort_and_dedup(lines.collect());
        let has_line = |value: &String| {
            let next_line = lines.get(lines.partition_point(|line| *line < value.as_str()));
            next_line.is_some_and(|line| line.starts_with(value))
        };
        if values.iter().all(has_line) {
            return None;
        }
        let heading = match (accepts_other_strings, accepts_other_types) {
            (true, _) => "Known values",
            (_, true) if self.types.intersects(JsonTypes::STRING) => "As a string, one of",
            (_, true) => "Known values",
            _ => "Possible values",
        };
        Some(format!("{heading}: {}.", values.join(", ")))
    }

    fn format_remarks(&self) -> Vec<String> {
        let mut remarks: Vec<String> = (self.omitted_defaults.iter())
            .map(|(variant, value)| match *variant {
                "" => format!("Defaults to {value}."),
                _ => format!("Defaults to {value} for `{variant}`."),
            })
            .collect();
        remarks.dedup();
        if self.has_null_rejecting_default {
            remarks.push(
                "An item may not be null. The default is no valid item: it is only there to get a \
                 null refused."
                    .into(),
            );
        }
        remarks
    }

    fn get_extensions(&self) -> Option<&Extensions> {
        self.iter_non_null_alternatives()
            .next()
            .or(self.common_shape)
            .filter(|_| !self.is_unchecked)
            .map(|shape| &shape.extensions)
    }

    /// Returns the greatest `maxLength` of the alternatives, if each has a limit.
    fn compute_max_length(&self) -> Option<i64> {
        let mut longest = Some(0);
        for shape in self.iter_non_null_alternatives() {
            shape.for_each_leaf(&mut |leaf| {
                let leaf_length =
                    leaf.constraints.iter().filter_map(Constraint::get_max_length).min();
                longest =
                    longest.zip(leaf_length).map(|(longest, leaf_length)| leaf_length.max(longest));
            });
        }
        longest
    }

    fn render_extensions(&self, node: &mut Schema) -> LoweringResult<()> {
        let Some(extensions) = self.get_extensions() else { return Ok(()) };
        if self.common_shape.is_none()
            && !self
                .iter_non_null_alternatives()
                .all(|shape| shape.extensions.is_equivalent(extensions))
        {
            return fail_lowering(
                "alternatives differ in a rule or a merge marker, which a branch cannot hold",
            );
        }
        if let Some(merge) = self.list {
            node.list_type = Some(merge.list_type);
            node.list_map_keys = merge.keys.iter().map(|key| key.to_string()).collect();
        }
        node.map_type = self.map_type;
        node.embedded_resource = extensions.embedded && self.types == JsonTypes::OBJECT;
        node.validations.extend_from_slice(&extensions.rules);
        Ok(())
    }

    fn render_immutability_rules(&self, node: &mut Schema) -> LoweringResult<()> {
        let Some(extensions) = self.get_extensions() else { return Ok(()) };
        if let Some((position, shape)) =
            extensions.immutable.zip(self.iter_non_null_alternatives().next().or(self.common_shape))
        {
            node.validations.insert(position, self.build_immutability_rule(shape)?);
            // The cost estimate of a comparison depends on the string's length, and ignores an
            // `enum` inside a junctor.
            if self.types == JsonTypes::STRING && node.enum_.is_empty() && node.max_length.is_none()
            {
                node.max_length = self.compute_max_length();
            }
        }
        if self.is_immutable
            && self
                .common_shape
                .is_some_and(|shape| shape.get_string_equivalence() == StringEquivalence::Uuid)
        {
            node.max_length =
                Some(node.max_length.unwrap_or(i64::MAX).min(StringEquivalence::LONGEST_UUID));
        }
        for (name, child) in &self.properties {
            if child.get_extensions().is_some_and(|extensions| extensions.immutable.is_some()) {
                node.validations
                    .extend(self.build_presence_rules(name).map_err(prepend_path(name))?);
            }
        }
        Ok(())
    }
}
