//! The server's estimate of the worst-case cost of one evaluation.

mod path;

use super::language::cost_model::{
    CostModel, LIST_COST, ListSource, MAP_COST, SizeRange, compute_list_cost, compute_scan_cost,
    scale_size,
};
use super::language::schema::CelSchema;
use super::language::signatures::Overload;
use super::language::syntax::{self, RECEIVER_VARIABLE};
use super::language::types::{CelKind, CelType};
use super::typecheck::TypedExpression;
use crate::diagnostics::field_pattern::PatternSegment;
use crate::release::{Feature, FeatureSet};
use cel::IdedExpr;
use cel::common::ast::{CallExpr, ComprehensionExpr, Expr, LiteralValue};
use path::{EstimatorPath, EstimatorStep, PathTarget};

pub(crate) struct CostEstimate<'s> {
    pub total: u64,
    /// The first 32 nodes whose bounds the estimate read, each with its path.
    pub bounded_nodes: Vec<(CelSchema<'s>, Vec<PatternSegment>)>,
    /// The id of the first subexpression whose cost is unbounded, because an operand has an unknown
    /// size.
    pub unbounded_id: Option<u64>,
}

/// Estimates the cost of `typed` on `root`, with a size of 1 for each of `minimized_nodes`.
pub(crate) fn estimate_cost<'s>(
    typed: &TypedExpression<'s>,
    root: CelSchema<'s>,
    features: FeatureSet<'s>,
    minimized_nodes: &[CelSchema<'s>],
) -> CostEstimate<'s> {
    let estimate = CostEstimate { total: 0, bounded_nodes: Vec::new(), unbounded_id: None };
    let mut estimator =
        CostEstimator { typed, root, features, minimized_nodes, locals: Vec::new(), estimate };
    let total = estimator.estimate_expression(&typed.tree).cost;
    CostEstimate { total, ..estimator.estimate }
}

/// The estimated cost and size of a subexpression.
#[derive(Clone, Default)]
struct SubexpressionEstimate<'e> {
    cost: u64,
    /// A size that takes precedence over the schema's.
    size: Option<SizeRange>,
    /// The size to use if neither the schema nor the type determines one.
    fallback_size: Option<SizeRange>,
    path: EstimatorPath<'e>,
    entries: Option<EntrySizes>,
}

/// The sizes of the keys and values of a list or map that the expression constructs.
#[derive(Clone, Copy)]
struct EntrySizes {
    is_list: bool,
    key: SizeRange,
    value: SizeRange,
}

fn merge_entry_sizes(first: Option<EntrySizes>, second: Option<EntrySizes>) -> Option<EntrySizes> {
    let (first, second) = first.zip(second)?;
    Some(EntrySizes {
        key: first.key.merge_range(second.key),
        value: first.value.merge_range(second.value),
        ..first
    })
}

fn sum_costs(costs: impl IntoIterator<Item = u64>) -> u64 {
    costs.into_iter().fold(0, u64::saturating_add)
}

/// Returns the cost of a `call` that constructs a list, and the server's estimate of the list's
/// size.
fn estimate_list_call(
    overload: &Overload,
    call: &CallExpr,
    operands: &[SizeRange],
) -> (u64, Option<SizeRange>) {
    let literal =
        |index: usize, default: u64| match call.args.get(index).map(|argument| &argument.expr) {
            Some(Expr::Literal(LiteralValue::Int(number))) => *number.inner().max(&0) as u64,
            _ => default,
        };
    let (first, last) = (operands[0], operands[operands.len() - 1]);
    let key_kind =
        overload.parameters.last().and_then(|keys| keys.get_parameters().first()?.to_kind());
    let (size, per_item) = match overload.cost_model {
        CostModel::NewList(ListSource::Range) => (SizeRange::from_exact(literal(0, u64::MAX)), 1.0),
        CostModel::NewList(ListSource::Slice) => {
            (SizeRange::from_exact(literal(1, first.max).wrapping_sub(literal(0, 0))), 1.0)
        }
        CostModel::NewList(ListSource::Reverse) => (first, 1.0),
        CostModel::Flatten => {
            (first, if call.args.is_empty() { 1.0 } else { literal(0, u64::MAX) as f64 })
        }
        // The server also uses the number of pairs as the size of the result.
        _ => (
            last.saturating_mul(last),
            if matches!(key_kind, Some(CelKind::String | CelKind::Bytes)) { 2.1 } else { 2.0 },
        ),
    };
    (compute_list_cost(scale_size(size.max, per_item)), Some(size))
}

struct CostEstimator<'e, 's> {
    typed: &'e TypedExpression<'s>,
    root: CelSchema<'s>,
    features: FeatureSet<'s>,
    minimized_nodes: &'e [CelSchema<'s>],
    locals: Vec<(&'e str, SubexpressionEstimate<'e>)>,
    estimate: CostEstimate<'s>,
}

impl<'e, 's> CostEstimator<'e, 's> {
    fn estimate_expression(&mut self, expr: &'e IdedExpr) -> SubexpressionEstimate<'e> {
        let subexpression = match &expr.expr {
            Expr::Literal(literal) => {
                let size = match literal {
                    LiteralValue::String(text) => text.chars().count(),
                    LiteralValue::Bytes(bytes) => bytes.inner().len(),
                    _ => 1,
                };
                SubexpressionEstimate {
                    size: Some(SizeRange::from_exact(size as u64)),
                    ..SubexpressionEstimate::default()
                }
            }
            Expr::Ident(name) => match self.locals.iter().rev().find(|(local, _)| local == name) {
                Some((_, local)) => local.clone(),
                None => SubexpressionEstimate {
                    cost: 1,
                    path: EstimatorPath::default().append_step(EstimatorStep::Field(name)),
                    ..SubexpressionEstimate::default()
                },
            },
            Expr::Select(select) if select.test => SubexpressionEstimate {
                cost: self.estimate_expression(&select.operand).cost,
                ..SubexpressionEstimate::default()
            },
            Expr::Select(select) => {
                let operand = self.estimate_expression(&select.operand);
                let has_fields = matches!(
                    self.typed.get_type(&select.operand),
                    CelType::Object(_) | CelType::Builtin(CelKind::Map, _)
                );
                let path = operand.path.append_step(EstimatorStep::Field(&select.field));
                SubexpressionEstimate {
                    cost: sum_costs([operand.cost, has_fields.into()]),
                    path,
                    ..SubexpressionEstimate::default()
                }
            }
            Expr::Call(call) => self.estimate_call(expr, call),
            Expr::List(list) => self.estimate_literal(expr, list.elements.len(), true),
            Expr::Map(map) => self.estimate_literal(expr, map.entries.len(), false),
            Expr::Comprehension(comprehension) if syntax::is_binding(comprehension) => {
                self.estimate_binding(comprehension)
            }
            Expr::Comprehension(comprehension) => self.estimate_comprehension(comprehension),
            _ => SubexpressionEstimate::default(),
        };
        if subexpression.cost >= compute_scan_cost(u64::MAX) / 2 {
            self.estimate.unbounded_id.get_or_insert(expr.id);
        }
        subexpression
    }

    /// Estimates `expr` and resolves its size immediately, before another [`EstimatorPath`] can
    /// overwrite the end of its path.
    fn estimate_with_size(&mut self, expr: &'e IdedExpr) -> SubexpressionEstimate<'e> {
        let subexpression = self.estimate_expression(expr);
        SubexpressionEstimate { size: self.resolve_size(&subexpression, expr), ..subexpression }
    }

    fn resolve_size(
        &mut self,
        subexpression: &SubexpressionEstimate<'e>,
        expr: &IdedExpr,
    ) -> Option<SizeRange> {
        fn is_scalar(type_: &CelType) -> bool {
            use CelKind::*;
            matches!(type_.to_kind(), Some(Bool | Int | Uint | Double | Duration | Timestamp))
                || type_.unwrap_optional().is_some_and(is_scalar)
        }
        let type_ = self.typed.get_type(expr);
        let has_unit_size = is_scalar(type_)
            || type_.to_kind() == Some(CelKind::Type)
                && self.features.has_feature(Feature::SizedTypes);
        let by_type = has_unit_size.then_some(SizeRange::from_exact(1));
        subexpression
            .size
            .or_else(|| self.find_schema_size(&subexpression.path, None))
            .or(by_type)
            .or(subexpression.fallback_size)
    }

    fn find_schema_size(
        &mut self,
        path: &EstimatorPath<'e>,
        last: Option<EstimatorStep<'e>>,
    ) -> Option<SizeRange> {
        let PathTarget::Node(node, segments) = path.resolve_target(last, self.root)? else {
            return Some(SizeRange::from_exact(0));
        };
        let bounded_nodes = &mut self.estimate.bounded_nodes;
        if node.get_size_bound().is_some()
            && bounded_nodes.len() < 32
            && bounded_nodes.iter().all(|(recorded, _)| *recorded != node)
        {
            bounded_nodes.push((node, segments));
        }
        Some(SizeRange::from_max(if self.minimized_nodes.contains(&node) {
            1
        } else {
            node.estimate_max_size(self.features)
        }))
    }

    fn estimate_literal(
        &mut self,
        expr: &'e IdedExpr,
        length: usize,
        is_list: bool,
    ) -> SubexpressionEstimate<'e> {
        let members: Vec<_> = syntax::get_subexpressions(expr)
            .into_iter()
            .map(|member| self.estimate_with_size(member))
            .collect();
        let sizes = members.iter().map(|member| member.size.unwrap_or(SizeRange::UNKNOWN));
        let merge_sizes = |skip, step| {
            sizes
                .clone()
                .skip(skip)
                .step_by(step)
                .reduce(SizeRange::merge_range)
                .unwrap_or(SizeRange::from_exact(0))
        };
        let (key, value) = if is_list {
            (SizeRange::from_exact(1), merge_sizes(0, 1))
        } else {
            (merge_sizes(0, 2), merge_sizes(1, 2))
        };
        SubexpressionEstimate {
            cost: sum_costs(members.iter().map(|member| member.cost).chain([if is_list {
                LIST_COST
            } else {
                MAP_COST
            }])),
            size: Some(SizeRange::from_exact(length as u64)),
            entries: Some(EntrySizes { is_list, key, value }),
            ..SubexpressionEstimate::default()
        }
    }

    fn estimate_call(
        &mut self,
        expr: &'e IdedExpr,
        call: &'e CallExpr,
    ) -> SubexpressionEstimate<'e> {
        // The receiver is the first operand, but the server estimates it last.
        let mut operands: Vec<_> =
            call.args.iter().map(|argument| self.estimate_with_size(argument)).collect();
        if let Some(receiver) = &call.target {
            operands.insert(0, self.estimate_with_size(receiver));
        }
        let mut result = SubexpressionEstimate::default();
        let overloads = self.typed.get_overloads(expr);
        let mut call_cost = u64::from(overloads.is_empty());
        for overload in overloads {
            let (cost, size) = self.estimate_overload(overload, call, &operands);
            call_cost = call_cost.max(cost);
            result.size = [result.size, size].into_iter().flatten().reduce(SizeRange::merge_range);
            match (overload.cost_model, operands.as_slice()) {
                (CostModel::Identity, [operand])
                    if self.features.has_feature(Feature::SizeThroughDyn) =>
                {
                    (result.size, result.entries) = (operand.size, operand.entries)
                }
                (CostModel::Index, [container, _]) => {
                    result.size = container.entries.map(|entries| entries.value);
                    result.path = container.path.append_step(EstimatorStep::Element);
                }
                (
                    CostModel::Conditional
                    | CostModel::Concatenation
                    | CostModel::ListConcatenation,
                    [.., first, second],
                ) => {
                    result.entries = merge_entry_sizes(first.entries, second.entries);
                }
                _ => {}
            }
            result.size = self.resolve_size(&result, expr);
        }
        result.cost =
            match (overloads.first().map(|overload| overload.cost_model), operands.as_slice()) {
                (Some(CostModel::Conditional), [condition, first, second]) => {
                    sum_costs([condition.cost, first.cost.max(second.cost)])
                }
                _ => sum_costs(operands.iter().map(|operand| operand.cost).chain([call_cost])),
            };
        result
    }

    /// Returns the cost of `overload` excluding its `operands`, and the size of its result.
    fn estimate_overload(
        &mut self,
        overload: &Overload,
        call: &CallExpr,
        operands: &[SubexpressionEstimate<'e>],
    ) -> (u64, Option<SizeRange>) {
        let cost_model = overload.cost_model;
        let types: Vec<_> =
            syntax::iter_operands(call).map(|operand| self.typed.get_type(operand)).collect();
        let sizes: Vec<_> =
            operands.iter().map(|operand| operand.size.unwrap_or(SizeRange::UNKNOWN)).collect();
        let item_type = types.first().and_then(|list| list.get_parameters().first());
        let needs_item = match cost_model {
            CostModel::Traversal => {
                matches!(
                    item_type.and_then(CelType::to_kind),
                    Some(CelKind::String | CelKind::Bytes)
                )
            }
            _ => cost_model == CostModel::Join && item_type.is_some(),
        };
        let item = needs_item.then(|| {
            self.find_schema_size(&operands[0].path, Some(EstimatorStep::Element))
                .unwrap_or(SizeRange::UNKNOWN)
        });
        let (cost, size) = (
            cost_model.compute_cost(
                &sizes,
                item_type.is_some() || overload.name == "includes",
                item,
            ),
            cost_model.compute_result_size(&sizes, item),
        );
        match (cost_model, call.args.get(1).map(|second| &second.expr)) {
            (CostModel::GlobalMatch, _)
                if !self.features.has_feature(Feature::GlobalMatchesCost) =>
            {
                (1, None)
            }
            (CostModel::UrlPart { .. }, _)
                if !self.features.has_feature(Feature::SizedUrlParts) =>
            {
                (cost, None)
            }
            (CostModel::Quantity, _) if !self.features.has_feature(Feature::QuantityCost) => {
                (1, None)
            }
            (
                CostModel::NewList(_) | CostModel::Flatten | CostModel::Sort | CostModel::Distinct,
                _,
            ) => estimate_list_call(overload, call, &sizes),
            (CostModel::Equality, _) if types[0] == types[1] => match types[0].to_kind() {
                Some(CelKind::Ip | CelKind::Cidr | CelKind::Quantity | CelKind::Url)
                    if !self.features.has_feature(Feature::CheapEquality) =>
                {
                    (cost, None)
                }
                Some(CelKind::Ip | CelKind::Cidr | CelKind::Quantity | CelKind::Semver) => {
                    (1, None)
                }
                Some(CelKind::Format) => (compute_scan_cost(64), None),
                Some(CelKind::Url) => {
                    (compute_scan_cost(operands[1].size.map_or(1, |size| size.max)), None)
                }
                _ => (cost, None),
            },
            (CostModel::Split, Some(Expr::Literal(LiteralValue::Int(limit)))) => {
                (cost, Some(SizeRange::from_max(*limit.inner() as u64)))
            }
            (CostModel::Rewrite, _)
                if overload.name == "url" && !self.features.has_feature(Feature::CheapEquality) =>
            {
                (cost, None)
            }
            (CostModel::Rewrite, _) if overload.name == "string" => {
                (cost, size.map(|size| SizeRange { min: size.min / 4, ..size }))
            }
            _ => (cost, size),
        }
    }

    /// Estimates the initial value of the accumulator of `comprehension`, and declares the
    /// accumulator.
    fn declare_accumulator(
        &mut self,
        comprehension: &'e ComprehensionExpr,
    ) -> SubexpressionEstimate<'e> {
        let start = self.estimate_with_size(&comprehension.accu_init);
        self.locals.push((
            &comprehension.accu_var,
            SubexpressionEstimate {
                cost: 1,
                size: None,
                fallback_size: start.size,
                ..start.clone()
            },
        ));
        start
    }

    fn estimate_binding(
        &mut self,
        comprehension: &'e ComprehensionExpr,
    ) -> SubexpressionEstimate<'e> {
        let setup_cost = if comprehension.accu_var == RECEIVER_VARIABLE {
            // The server charges the receiver's cost at each use.
            let receiver = self.estimate_with_size(&comprehension.accu_init);
            self.locals.push((RECEIVER_VARIABLE, receiver));
            0
        } else {
            sum_costs([LIST_COST, self.declare_accumulator(comprehension).cost])
        };
        let result = self.estimate_with_size(&comprehension.result);
        self.locals.pop();
        SubexpressionEstimate {
            cost: sum_costs([setup_cost, result.cost]),
            size: result.size,
            entries: result.entries,
            ..SubexpressionEstimate::default()
        }
    }

    fn estimate_comprehension(
        &mut self,
        comprehension: &'e ComprehensionExpr,
    ) -> SubexpressionEstimate<'e> {
        let range = self.estimate_expression(&comprehension.iter_range);
        let outer = self.locals.len();
        let start = self.declare_accumulator(comprehension);
        let is_typed_list =
            self.typed.get_type(&comprehension.iter_range).to_kind() == Some(CelKind::List);
        let is_list = range.entries.map_or(is_typed_list, |entries| entries.is_list);
        let variable = |step| {
            let size = range.entries.map(|entries| {
                if matches!(step, EstimatorStep::Element) { entries.value } else { entries.key }
            });
            SubexpressionEstimate {
                cost: 1,
                fallback_size: size,
                path: range.path.append_step(step),
                ..SubexpressionEstimate::default()
            }
        };
        let first = match (is_list, &comprehension.iter_var2) {
            (false, _) => EstimatorStep::Key,
            (true, Some(_)) => EstimatorStep::Index,
            (true, None) => EstimatorStep::Element,
        };
        self.locals.push((&comprehension.iter_var, variable(first)));
        self.locals.extend(
            comprehension.iter_var2.as_deref().map(|name| (name, variable(EstimatorStep::Element))),
        );
        let (condition, step) = (
            self.estimate_expression(&comprehension.loop_cond),
            self.estimate_expression(&comprehension.loop_step),
        );
        self.locals.truncate(outer + 1);
        let result = self.estimate_expression(&comprehension.result);
        self.locals.truncate(outer);

        let count =
            self.resolve_size(&range, &comprehension.iter_range).unwrap_or(SizeRange::UNKNOWN);
        let cost = sum_costs([
            range.cost,
            start.cost,
            result.cost,
            count.max.saturating_mul(sum_costs([condition.cost, step.cost])),
        ]);
        match comprehension.accu_init.expr {
            Expr::Literal(_) => {
                SubexpressionEstimate { cost, size: start.size, ..SubexpressionEstimate::default() }
            }
            _ if !self.features.has_feature(Feature::SizedMacroResults) => {
                SubexpressionEstimate { cost, ..SubexpressionEstimate::default() }
            }
            _ => SubexpressionEstimate {
                cost,
                size: Some(count),
                entries: step.entries,
                ..SubexpressionEstimate::default()
            },
        }
    }
}
