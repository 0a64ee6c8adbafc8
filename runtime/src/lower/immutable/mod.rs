//! The CEL rules for `immutable`: one on the value, and one on its parent, since a rule does not
//! run on a missing field.

mod comparison;
mod condition;
mod operand;

use crate::cel;
use crate::lower::join::node::JoinedNode;
use crate::lower::model::error::LoweringResult;
use crate::lower::model::json_shape::{Choice, JsonForm, JsonShape};
use crate::lower::model::object::{FieldDefault, Property};
use crate::lower::model::rules;
use crate::schema::{Reason, ValidationRule};
use crate::shape::JsonTypes;
use comparison::{OperandPair, build_tag_test, is_equality_exact};
use condition::Condition;
use condition::Condition::Constant;
use operand::Operand;

/// The declaration of a field in one variant.
struct FieldDeclaration<'s> {
    /// The field and its aliases.
    names: &'s [Property],
    /// The tagged variants that the field is in, outermost first.
    variants: Vec<&'s JsonShape>,
}

impl<'s> JoinedNode<'s> {
    /// Builds the rule that compares a value of `shape` that is present in both the old and the new
    /// object.
    pub fn build_immutability_rule(&self, shape: &'s JsonShape) -> LoweringResult<ValidationRule> {
        // Up to Kubernetes 1.33, the estimated cost of `==` on an int-or-string is that of a
        // maximum-size request.
        let uses_equality_operator = self.types != JsonTypes::INT_OR_STRING
            && (self.common_shape.is_none() || is_equality_exact(self, shape));
        let rule = match uses_equality_operator {
            true => "self == oldSelf".to_owned(),
            false => OperandPair::from_rule_variables().compare_values(self, shape)?.to_string(),
        };
        Ok(rules::create_rule(
            rule,
            shape.extensions.immutable_message.unwrap_or("is immutable").into(),
        ))
    }

    /// Builds the rules on this object for its immutable field `name`, which may be missing, null,
    /// or stored under an alias.
    pub fn build_presence_rules(&self, name: &str) -> LoweringResult<Vec<ValidationRule>> {
        if self.is_always_set(name) || !cel::is_selectable(name) {
            return Ok(Vec::new());
        }
        let mut declarations = Vec::new();
        self.alternatives.iter().for_each(|shape| {
            collect_declarations(shape, name, &mut Vec::new(), &mut declarations)
        });
        let mut rules = Vec::new();
        // Variants with the same default for the field share a rule, so that an update can switch
        // between them.
        while let Some(&FieldDeclaration { names, .. }) = declarations.first() {
            let has_same_default = |other: &mut FieldDeclaration| {
                other.names.len() == names.len()
                    && self.get_unset_value(&other.names[0]) == self.get_unset_value(&names[0])
            };
            let matching: Vec<FieldDeclaration> =
                declarations.extract_if(.., has_same_default).collect();
            rules.push(self.build_presence_rule(names, &matching)?);
        }
        Ok(rules)
    }

    fn build_presence_rule(
        &self,
        names: &'s [Property],
        declarations: &[FieldDeclaration],
    ) -> LoweringResult<ValidationRule> {
        let (pair, field) = (OperandPair::from_rule_variables(), &names[0]);
        let has_default = matches!(
            self.get_unset_value(field),
            FieldDefault::InSchema(_) | FieldDefault::SerdeOnly(_)
        );
        let is_unchanged =
            pair.branch_on_field_name(self, names, &|new, old| match (new, old) {
                (Some(new), Some(old)) if new.name == old.name => Ok(Constant(true)),
                // An `Option` may be set once.
                (_, None) if !has_default => Ok(Constant(true)),
                _ => pair.compare_field(self, field, new, old),
            })?;
        // serde ignores the key in other variants, where a merge patch may have left it.
        let build_read_test = |object: &Operand| {
            let build_variant_test = |variant: &&JsonShape| match variant.get_tag() {
                Some(tag) if !self.is_always_set(&tag.name) => {
                    object.has_field(&tag.name).and(build_tag_test(object, variant))
                }
                _ => build_tag_test(object, variant),
            };
            let build_declaration_test = |declaration: &FieldDeclaration| {
                declaration
                    .variants
                    .iter()
                    .map(build_variant_test)
                    .fold(Constant(true), Condition::and)
            };
            declarations.iter().map(build_declaration_test).fold(Constant(false), Condition::or)
        };
        let had_value = if has_default {
            Constant(true)
        } else {
            pair.old.has_any_field(names.iter().map(|field| &*field.name))
        };
        let rule = (!build_read_test(&pair.old))
            .or(build_read_test(&pair.new).build_conditional(is_unchanged, !had_value));
        let message = if has_default {
            "is immutable"
        } else {
            "is immutable, and cannot be removed once set"
        };
        let name = &field.name;
        Ok(ValidationRule {
            reason: Some(Reason::Forbidden),
            field_path: Some(if name.contains('.') {
                format!("['{name}']")
            } else {
                format!(".{name}")
            }),
            ..rules::create_rule(
                rule.to_string(),
                field.shape.extensions.immutable_message.unwrap_or(message).into(),
            )
        })
    }
}

fn collect_declarations<'s>(
    shape: &'s JsonShape,
    name: &str,
    variants: &mut Vec<&'s JsonShape>,
    declarations: &mut Vec<FieldDeclaration<'s>>,
) {
    let choices: &[Choice] = match &shape.form {
        JsonForm::Choice(choice) => std::slice::from_ref(choice),
        JsonForm::Object(object) => {
            let declared = object.iter_fields_with_aliases().filter(|names| names[0].name == name);
            declarations.extend(
                declared.map(|names| FieldDeclaration { names, variants: variants.clone() }),
            );
            &object.choices
        }
        _ => &[],
    };
    for choice in choices {
        let is_in_all =
            choice.has_only_matching_objects(&|object| object.always_has_field(name, &|_| true));
        let tests_tag =
            !is_in_all && choice.tag.as_ref().is_some_and(|tag| cel::is_selectable(&tag.name));
        for variant in &choice.alternatives {
            let depth = variants.len();
            variants.extend(tests_tag.then_some(variant));
            collect_declarations(variant, name, variants, declarations);
            variants.truncate(depth);
        }
    }
}
