//! Converts a type-checked expression to the steps of the server's evaluator, with variables
//! resolved to slots.

use super::call::ResolvedFunction;
use crate::cel::language::cost_model::{LIST_COST, MAP_COST};
use crate::cel::language::syntax::{self, MAP_INSERT, RECEIVER_VARIABLE, is_binding, is_constant};
use crate::cel::typecheck::TypedExpression;
use cel::IdedExpr;
use cel::common::ast::operators::*;
use cel::common::ast::{CallExpr, ComprehensionExpr, Expr, LiteralValue};

/// An expression that is ready to evaluate.
pub(crate) struct ExecutionPlan {
    pub(super) root: PlanNode,
    /// The depth of the syntax tree.
    pub(super) depth: usize,
}

pub(super) enum PlanNode {
    Literal(LiteralValue),
    TypeName(String),
    /// A variable, by the index of its slot. `self` and `oldSelf` have the first two, and each
    /// macro adds its own.
    Variable(usize),
    Access(Box<AccessChain>),
    And(Box<[PlanNode; 2]>),
    Or(Box<[PlanNode; 2]>),
    /// The condition and the two branches.
    Conditional(Box<[PlanNode; 3]>),
    /// `or` on an optional, or `orValue` if `unwraps` is set.
    OrElse {
        operands: Box<[PlanNode; 2]>,
        unwraps: bool,
    },
    /// `x in [...]` with a list of literals, which the server converts to a set with zero lookup
    /// cost.
    InLiterals(Box<PlanNode>, Vec<LiteralValue>),
    Call(ResolvedFunction, Vec<PlanNode>),
    List {
        items: Vec<LiteralElement>,
        cost: u64,
    },
    Map {
        entries: Vec<(PlanNode, LiteralElement)>,
        cost: u64,
    },
    Loop(Box<LoopPlan>),
    /// A macro step that appends its operands in place to the list or map in a slot.
    Accumulate(usize, Vec<PlanNode>),
    /// Evaluates `nodes[1]` with the value of `nodes[0]` bound to a new slot.
    Bind {
        nodes: Box<[PlanNode; 2]>,
        is_receiver: bool,
    },
}

/// A list item or map value in a literal. If `is_optional`, an empty optional is omitted.
pub(super) struct LiteralElement {
    pub node: PlanNode,
    pub is_optional: bool,
}

/// A value and the chain of fields or indices selected from it, which the server evaluates as one
/// attribute.
pub(super) struct AccessChain {
    pub start: PlanNode,
    pub selections: Vec<AccessStep>,
    /// The base cost, in addition to 1 for each selection.
    pub cost: u64,
    pub mode: AccessMode,
}

pub(super) struct AccessStep {
    pub key: PlanNode,
    pub is_optional: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum AccessMode {
    Value,
    /// The argument of `has(...)`.
    PresenceTest,
    /// `has(...)` as a branch of `?:`. After a `.?`, the server wraps its result in an optional, so
    /// it is never true.
    PresenceTestInBranch,
}

/// An expanded macro such as `all`. Its slots are the accumulator, followed by one or two iteration
/// variables.
pub(super) struct LoopPlan {
    pub range: PlanNode,
    pub has_two_variables: bool,
    pub start: PlanNode,
    pub condition: PlanNode,
    pub step: PlanNode,
    pub result: PlanNode,
}

impl ExecutionPlan {
    pub fn new(expr: &IdedExpr, typed: &TypedExpression) -> Self {
        let root = PlanBuilder { typed, slots: vec!["self", "oldSelf"] }.plan_expression(expr);
        ExecutionPlan { root, depth: syntax::compute_depth(expr) }
    }
}

struct PlanBuilder<'e> {
    typed: &'e TypedExpression<'e>,
    slots: Vec<&'e str>,
}

impl<'e> PlanBuilder<'e> {
    fn find_slot(&self, name: &str) -> Option<usize> {
        self.slots.iter().rposition(|slot_name| *slot_name == name)
    }

    fn plan_expression(&mut self, expr: &'e IdedExpr) -> PlanNode {
        // The server constructs a constant once, at compile time.
        let unless_constant = |cost| if is_constant(expr) { 0 } else { cost };
        match &expr.expr {
            Expr::Literal(literal) => PlanNode::Literal(literal.clone()),
            Expr::Ident(name) => match self.find_slot(name) {
                Some(slot) if name == RECEIVER_VARIABLE => PlanNode::Variable(slot),
                Some(slot) => PlanNode::Access(create_access_chain(PlanNode::Variable(slot))),
                None => PlanNode::TypeName(name.clone()),
            },
            Expr::Select(select) => {
                let key = PlanNode::Literal(LiteralValue::String(select.field.clone().into()));
                let mut access =
                    self.plan_selection(&select.operand, AccessStep { key, is_optional: false });
                if select.test {
                    (access.cost, access.mode) = (0, AccessMode::PresenceTest);
                }
                PlanNode::Access(access)
            }
            Expr::Call(call) => self.plan_call(expr, call),
            Expr::List(list) => {
                let member = |(index, item)| {
                    self.plan_element(item, list.optional_indices.binary_search(&index).is_ok())
                };
                let items = list.elements.iter().enumerate().map(member).collect();
                PlanNode::List { items, cost: unless_constant(LIST_COST) }
            }
            Expr::Map(map) => {
                let entries = syntax::iter_entries(map).map(|entry| {
                    (
                        self.plan_expression(&entry.key),
                        self.plan_element(&entry.value, entry.optional),
                    )
                });
                PlanNode::Map { entries: entries.collect(), cost: unless_constant(MAP_COST) }
            }
            Expr::Comprehension(comprehension) => self.plan_comprehension(comprehension),
            _ => unreachable!("the type checker rejects all other expressions"),
        }
    }

    fn plan_element(&mut self, expr: &'e IdedExpr, is_optional: bool) -> LiteralElement {
        LiteralElement { node: self.plan_expression(expr), is_optional }
    }

    fn plan_selection(&mut self, operand: &'e IdedExpr, selection: AccessStep) -> Box<AccessChain> {
        let mut access = match self.plan_expression(operand) {
            PlanNode::Access(access) if access.mode == AccessMode::Value => access,
            other => create_access_chain(other),
        };
        access.selections.push(selection);
        access
    }

    /// Plans `expr` as a conditional's branch or an index, where reading a variable costs nothing.
    fn plan_nested_expression(&mut self, expr: &'e IdedExpr) -> PlanNode {
        let mut node = self.plan_expression(expr);
        if let PlanNode::Access(access) = &mut node {
            access.cost = 0;
            if access.mode == AccessMode::PresenceTest {
                access.mode = AccessMode::PresenceTestInBranch;
            }
        }
        node
    }

    fn plan_call(&mut self, expr: &'e IdedExpr, call: &'e CallExpr) -> PlanNode {
        let operands: Vec<_> = syntax::iter_operands(call).collect();
        match (call.func_name.as_str(), operands.as_slice()) {
            (LOGICAL_AND, [left, right]) => {
                PlanNode::And(Box::new([self.plan_expression(left), self.plan_expression(right)]))
            }
            (LOGICAL_OR, [left, right]) => {
                PlanNode::Or(Box::new([self.plan_expression(left), self.plan_expression(right)]))
            }
            (CONDITIONAL, [condition, first, second]) => PlanNode::Conditional(Box::new([
                self.plan_expression(condition),
                self.plan_nested_expression(first),
                self.plan_nested_expression(second),
            ])),
            (name @ (INDEX | OPT_INDEX | OPT_SELECT), [operand, key]) => {
                let selection = AccessStep {
                    key: self.plan_nested_expression(key),
                    is_optional: name != INDEX,
                };
                PlanNode::Access(self.plan_selection(operand, selection))
            }
            (name @ ("or" | "orValue"), [optional, other]) => PlanNode::OrElse {
                operands: Box::new([self.plan_expression(optional), self.plan_expression(other)]),
                unwraps: name == "orValue",
            },
            (IN, [target, list]) if let Some(literals) = collect_scalar_literals(list) => {
                match literals.is_empty() {
                    // The server does not evaluate `target` for an empty list.
                    true => PlanNode::Literal(LiteralValue::Boolean(false.into())),
                    false => PlanNode::InLiterals(Box::new(self.plan_expression(target)), literals),
                }
            }
            (ADD | MAP_INSERT, [first, added @ ..])
                if let Some(slot) = self.find_accumulator_slot(first, added) =>
            {
                PlanNode::Accumulate(
                    slot,
                    added.iter().map(|operand| self.plan_expression(operand)).collect(),
                )
            }
            _ => {
                let function =
                    ResolvedFunction::new(self.typed.get_overloads(expr), is_constant(expr));
                PlanNode::Call(
                    function,
                    operands.into_iter().map(|operand| self.plan_expression(operand)).collect(),
                )
            }
        }
    }

    /// Returns the slot of `expr`, if it is a list or map accumulator to which `added` is appended.
    fn find_accumulator_slot(&self, expr: &IdedExpr, added: &[&IdedExpr]) -> Option<usize> {
        let is_counter = matches!(added, [IdedExpr { expr: Expr::Literal(_), .. }]);
        match &expr.expr {
            Expr::Ident(name) if name == syntax::ACCUMULATOR_VARIABLE && !is_counter => {
                self.find_slot(name)
            }
            _ => None,
        }
    }

    fn plan_comprehension(&mut self, comprehension: &'e ComprehensionExpr) -> PlanNode {
        let (range, start, outer) = (
            self.plan_expression(&comprehension.iter_range),
            self.plan_expression(&comprehension.accu_init),
            self.slots.len(),
        );
        self.slots.push(&comprehension.accu_var);
        let result = self.plan_expression(&comprehension.result);
        let node = if is_binding(comprehension) {
            PlanNode::Bind {
                nodes: Box::new([start, result]),
                is_receiver: comprehension.accu_var == RECEIVER_VARIABLE,
            }
        } else {
            self.slots.push(&comprehension.iter_var);
            self.slots.extend(comprehension.iter_var2.as_deref());
            let (condition, step) = (
                self.plan_expression(&comprehension.loop_cond),
                self.plan_expression(&comprehension.loop_step),
            );
            PlanNode::Loop(Box::new(LoopPlan {
                range,
                has_two_variables: comprehension.iter_var2.is_some(),
                start,
                condition,
                step,
                result,
            }))
        };
        self.slots.truncate(outer);
        node
    }
}

fn create_access_chain(start: PlanNode) -> Box<AccessChain> {
    let cost = u64::from(!matches!(start, PlanNode::Conditional(_)));
    Box::new(AccessChain { start, selections: Vec::new(), cost, mode: AccessMode::Value })
}

fn collect_scalar_literals(list: &IdedExpr) -> Option<Vec<LiteralValue>> {
    let Expr::List(list) = &list.expr else { return None };
    let scalar = |item: &IdedExpr| match &item.expr {
        Expr::Literal(LiteralValue::Null | LiteralValue::Bytes(_)) => None,
        Expr::Literal(literal) => Some(literal.clone()),
        _ => None,
    };
    list.elements.iter().map(scalar).collect()
}
