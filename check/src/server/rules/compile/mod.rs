//! The compiled rules of a whole schema.

mod expression;
mod literals;

pub(crate) use expression::CompileOptions;
pub(crate) use expression::{
    CompiledExpression, ExpressionError, ExpressionRole, ParsedExpression, RuleCompiler,
};

use crate::cel::language::schema::CelSchema;
use std::collections::BTreeMap;
use structural_schema_types::{Schema, Step, ValidationRule};

/// The compiled rules of a node and its descendants. It mirrors the schema, without the subtrees
/// that have no rules.
#[derive(Default)]
pub(crate) struct RuleTree {
    /// One entry for each rule of the node, or none if the node has no CEL type.
    pub(crate) node_rules: Vec<CompiledRule>,
    /// Whether the server skips this node when it runs rules, because CEL cannot access it from its
    /// parent.
    pub(crate) is_skipped: bool,
    properties: BTreeMap<String, RuleTree>,
    pub(crate) items: Option<Box<RuleTree>>,
    values: Option<Box<RuleTree>>,
}

pub(crate) struct CompiledRule {
    pub condition: Result<CompiledExpression, ExpressionError>,
    /// The compiled `messageExpression`, if the rule has one and `condition` compiles.
    pub message: Option<Result<CompiledExpression, ExpressionError>>,
}

impl RuleTree {
    pub fn compile_schema(schema: &Schema, is_resource: bool, options: CompileOptions) -> RuleTree {
        Self::compile_node(
            schema,
            CelSchema::new(schema, is_resource),
            &mut RuleCompiler::new(options),
        )
        .unwrap_or_default()
    }

    fn compile_node<'s>(
        node: &'s Schema,
        cel_schema: CelSchema<'s>,
        compiler: &mut RuleCompiler<'s>,
    ) -> Option<RuleTree> {
        let mut rules = (!node.validations.is_empty()).then(|| {
            let visible = node.validations.iter().filter(|_| cel_schema.is_visible());
            RuleTree {
                node_rules: visible
                    .map(|rule| CompiledRule::compile_rule(rule, cel_schema, compiler))
                    .collect(),
                ..RuleTree::default()
            }
        });
        for (step, child) in node.children() {
            let Some(mut inner) =
                Self::compile_node(child, cel_schema.get_child_schema(step, child), compiler)
            else {
                continue;
            };
            let rules = rules.get_or_insert_default();
            match step {
                Step::Property(name) => {
                    inner.is_skipped = !cel_schema.is_property_reachable(name, child);
                    rules.properties.insert(name.to_owned(), inner);
                }
                Step::Items => rules.items = Some(Box::new(inner)),
                _ => rules.values = Some(Box::new(inner)),
            }
        }
        rules
    }

    pub fn get_child(&self, step: Step) -> Option<&RuleTree> {
        match step {
            Step::Property(name) => self.properties.get(name),
            Step::Items => self.items.as_deref(),
            _ => self.values.as_deref(),
        }
    }

    /// Whether the server runs at least one rule in this tree on some value.
    pub fn can_run(&self) -> bool {
        let mut children =
            self.properties.values().chain(self.items.as_deref()).chain(self.values.as_deref());
        !self.is_skipped && (!self.node_rules.is_empty() || children.any(RuleTree::can_run))
    }
}

impl CompiledRule {
    fn compile_rule<'s>(
        rule: &'s ValidationRule,
        cel_schema: CelSchema<'s>,
        compiler: &mut RuleCompiler<'s>,
    ) -> CompiledRule {
        let condition = compiler.compile_expression(rule, ExpressionRole::Condition, cel_schema);
        let has_message = condition.is_ok() && rule.message_expression.is_some();
        CompiledRule {
            condition,
            message: has_message
                .then(|| compiler.compile_expression(rule, ExpressionRole::Message, cel_schema)),
        }
    }
}
