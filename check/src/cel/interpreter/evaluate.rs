//! Evaluates the nodes of an execution plan.

use super::plan::{AccessChain, AccessMode, ExecutionPlan, LiteralElement, LoopPlan, PlanNode};
use crate::cel::language::error::EvaluationError;
use crate::cel::values::meter::{CostBudget, CostMeter, LimitError, WORK_PER_NEW_ITEM};
use crate::cel::values::{
    EvaluationResult, ListValue, MapKey, MapValue, RuntimeError, StringValue, Value, create_error,
    defer_error,
};
use crate::diagnostics::violation::QuotedString;
use crate::go::pattern::PatternCache;
use crate::input::stack::{RecursionDepth, ensure_stack};
use crate::release::{FeatureSet, Release};
use cel::common::ast::LiteralValue;
use std::collections::BTreeMap;
use std::rc::Rc;

impl ExecutionPlan {
    /// Evaluates the expression with `variables` as `self` and `oldSelf`. The outer error means
    /// that `budget` is exhausted.
    pub(crate) fn evaluate_expression<'v>(
        &'v self,
        variables: [Value<'v>; 2],
        features: FeatureSet,
        patterns: &PatternCache,
        budget: &mut CostBudget,
    ) -> Result<Result<Value<'v>, EvaluationError>, LimitError> {
        let result = ensure_stack(RecursionDepth::Evaluation(self.depth), || {
            budget.run_with_meter(features, patterns, |meter| {
                PlanEvaluator { meter, variables, locals: Vec::new() }.evaluate_node(&self.root)
            })
        });
        match result {
            Ok(value) => Ok(Ok(value)),
            Err(RuntimeError::Cel(error)) => {
                let mut converted = EvaluationError::new(&error.message);
                converted.is_parse_failure = error.is_parse_failure;
                Ok(Err(converted))
            }
            Err(RuntimeError::Panic(message)) => Ok(Err(EvaluationError::new(message))),
            Err(RuntimeError::Limit(limit_error)) => Err(limit_error),
        }
    }

    /// Evaluates an expression without variables, and returns its value if it is a string.
    pub fn evaluate_constant(&self) -> Result<Option<String>, EvaluationError> {
        let result = self.evaluate_expression(
            [Value::Null, Value::Null],
            Release::NEWEST.to_feature_set(),
            &PatternCache::default(),
            &mut CostBudget::default(),
        );
        Ok(result
            .map_err(|limit_error| EvaluationError::new(&limit_error.to_string()))??
            .as_str()
            .map(str::to_owned))
    }
}

struct PlanEvaluator<'m, 'v> {
    meter: &'m CostMeter<'m>,
    /// The slots of `self` and `oldSelf`. Most rules use no others, and so allocate nothing.
    variables: [Value<'v>; 2],
    locals: Vec<Value<'v>>,
}

impl<'v> PlanEvaluator<'_, 'v> {
    fn get_slot_mut(&mut self, slot: usize) -> &mut Value<'v> {
        if slot < 2 { &mut self.variables[slot] } else { &mut self.locals[slot - 2] }
    }

    fn evaluate_node(&mut self, node: &'v PlanNode) -> EvaluationResult<'v> {
        match node {
            PlanNode::Literal(literal) => Ok(convert_literal(literal)),
            PlanNode::TypeName(name) => Ok(Value::Type(name)),
            PlanNode::Variable(slot) => self.get_slot_mut(*slot).clone().into_result(),
            PlanNode::Access(access) => self.evaluate_access(access),
            PlanNode::And(operands) => self.evaluate_logical_operator(operands, false),
            PlanNode::Or(operands) => self.evaluate_logical_operator(operands, true),
            PlanNode::Conditional(nodes) => self.evaluate_conditional(nodes),
            PlanNode::OrElse { operands, unwraps } => self.evaluate_or_else(operands, *unwraps),
            PlanNode::InLiterals(target, literals) => self.evaluate_in_literals(target, literals),
            PlanNode::Call(function, operands) => match operands.as_slice() {
                [only] => {
                    function.call_function(&[defer_error(self.evaluate_node(only))?], self.meter)
                }
                // Go evaluates both operands even if the first fails. With more operands it stops
                // at the first error.
                [left, right] => function.call_function(
                    &[
                        defer_error(self.evaluate_node(left))?,
                        defer_error(self.evaluate_node(right))?,
                    ],
                    self.meter,
                ),
                _ => function.call_function(&self.evaluate_nodes(operands)?, self.meter),
            },
            PlanNode::List { items, cost } => self.evaluate_list(items, *cost),
            PlanNode::Map { entries, cost } => self.evaluate_map(entries, *cost),
            PlanNode::Loop(comprehension) => self.evaluate_comprehension(comprehension),
            PlanNode::Accumulate(slot, operands) => self.evaluate_accumulation(*slot, operands),
            PlanNode::Bind { nodes, is_receiver } => self.evaluate_binding(nodes, *is_receiver),
        }
    }

    fn evaluate_nodes(&mut self, nodes: &'v [PlanNode]) -> Result<Vec<Value<'v>>, RuntimeError> {
        nodes.iter().map(|node| self.evaluate_node(node)).collect()
    }

    fn evaluate_condition(&mut self, node: &'v PlanNode) -> Result<bool, RuntimeError> {
        match self.evaluate_node(node)? {
            Value::Bool(is_true) => Ok(is_true),
            other => Err(create_error(format_args!(
                "expected `bool`, found `{}`",
                other.get_type_name()
            ))),
        }
    }

    fn evaluate_conditional(
        &mut self,
        [condition, first, second]: &'v [PlanNode; 3],
    ) -> EvaluationResult<'v> {
        if self.evaluate_condition(condition)? {
            self.evaluate_node(first)
        } else {
            self.evaluate_node(second)
        }
    }

    /// Evaluates `||` if `short_circuit_value` is true, and otherwise `&&`. An operand equal to it
    /// suppresses an error in the other.
    fn evaluate_logical_operator(
        &mut self,
        [left, right]: &'v [PlanNode; 2],
        short_circuit_value: bool,
    ) -> EvaluationResult<'v> {
        let result = match self.evaluate_condition(left) {
            Ok(left) if left != short_circuit_value => self.evaluate_condition(right),
            Err(RuntimeError::Cel(message)) => match self.evaluate_condition(right) {
                Ok(right) if right != short_circuit_value => Err(RuntimeError::Cel(message)),
                Err(RuntimeError::Cel(other)) => {
                    Err(RuntimeError::Cel(message.merge_error(&other)))
                }
                result => result,
            },
            result => result,
        };
        result.map(Value::Bool)
    }

    fn evaluate_or_else(
        &mut self,
        [optional, other]: &'v [PlanNode; 2],
        unwraps: bool,
    ) -> EvaluationResult<'v> {
        match self.evaluate_node(optional)? {
            Value::Optional(Some(value)) if unwraps => Rc::unwrap_or_clone(value).into_result(),
            Value::Optional(None) => self.evaluate_node(other),
            // The server returns a non-optional value unchanged.
            present => Ok(present),
        }
    }

    fn evaluate_in_literals(
        &mut self,
        target: &'v PlanNode,
        literals: &'v [LiteralValue],
    ) -> EvaluationResult<'v> {
        let target = self.evaluate_node(target)?;
        self.meter.add_work(literals.len() as u64)?;
        Ok(Value::Bool(literals.iter().any(|literal| {
            convert_literal(literal).compare_order(&target).is_some_and(|order| order.is_eq())
        })))
    }

    fn evaluate_access(&mut self, access: &'v AccessChain) -> EvaluationResult<'v> {
        self.meter.add_cost(access.cost)?;
        let (mut value, mut is_optional) = (self.evaluate_node(&access.start)?, false);
        let get_absent_value = || {
            if access.mode == AccessMode::PresenceTest {
                Value::Bool(false)
            } else {
                Value::Optional(None)
            }
        };
        if let (Value::Optional(optional), [_, ..]) = (&value, access.selections.as_slice()) {
            let Some(inner) = optional else { return Ok(get_absent_value()) };
            (value, is_optional) = (Value::clone(inner), true);
        }
        for (index, selection) in access.selections.iter().enumerate() {
            is_optional |= selection.is_optional;
            let is_test = access.mode != AccessMode::Value && index + 1 == access.selections.len();
            let key = defer_error(self.evaluate_node(&selection.key))?;
            let selected = self.select_member(&value, &key);
            // An optional selection costs nothing if the key is absent.
            if !is_optional || matches!(selected, Ok(Some(_))) {
                self.meter.add_cost(1)?;
            }
            value = match selected? {
                None if is_optional => return Ok(get_absent_value()),
                selected if is_test => Value::Bool(selected.is_some()),
                Some(selected) => selected,
                None => return Err(create_lookup_error(&value, &key)),
            };
        }
        Ok(if is_optional && access.mode != AccessMode::PresenceTest {
            Value::from_option(Some(value))
        } else {
            value
        })
    }

    /// Returns the field, map value or list item of `container` at `key`, or `None` if it is absent
    /// or `container` is a scalar.
    fn select_member(
        &self,
        container: &Value<'v>,
        key: &Value<'v>,
    ) -> Result<Option<Value<'v>>, RuntimeError> {
        use Value::{Bool, Double, Int, Uint};
        let create_index_error =
            || create_error(format_args!("invalid index type `{}`", key.get_type_name()));
        let selected = match (container, key) {
            (_, Value::Error(message)) => return Err(RuntimeError::Cel(message.clone())),
            (Value::Map(map), Value::String(_) | Int(_) | Uint(_) | Double(_) | Bool(_)) => {
                map.get_value(key, self.meter)?
            }
            (Value::List(list), _) => {
                let index = MapKey::new(key)
                    .and_then(|key| key.to_integer())
                    .ok_or_else(create_index_error)?;
                match usize::try_from(index).ok().filter(|index| *index < list.len()) {
                    Some(_) if list.get_schema().is_some() && !matches!(key, Int(_)) => {
                        return Err(create_index_error());
                    }
                    index => index.map(|index| list.get_item(index, self.meter)).transpose()?,
                }
            }
            (_, Value::String(_) | Int(_) | Uint(_) | Double(_) | Bool(_)) => None,
            _ => return Err(create_index_error()),
        };
        selected.map(Value::into_result).transpose()
    }

    fn evaluate_element(
        &mut self,
        member: &'v LiteralElement,
    ) -> Result<Option<Value<'v>>, RuntimeError> {
        self.meter.add_work(WORK_PER_NEW_ITEM)?;
        match self.evaluate_node(&member.node)? {
            value if !member.is_optional => Ok(Some(value)),
            Value::Optional(value) => Ok(value.map(Rc::unwrap_or_clone)),
            other => Err(create_error(format_args!(
                "`?` expects an optional, found `{}`",
                other.get_type_name()
            ))),
        }
    }

    fn evaluate_list(&mut self, items: &'v [LiteralElement], cost: u64) -> EvaluationResult<'v> {
        self.meter.add_cost(cost)?;
        items.iter().filter_map(|item| self.evaluate_element(item).transpose()).collect()
    }

    fn evaluate_map(
        &mut self,
        entries: &'v [(PlanNode, LiteralElement)],
        cost: u64,
    ) -> EvaluationResult<'v> {
        self.meter.add_cost(cost)?;
        let mut map = BTreeMap::new();
        for (key, value) in entries {
            let key = self.evaluate_node(key)?;
            match self.evaluate_element(value)? {
                Some(value) => map.insert(to_map_key(&key)?, value),
                None => map.remove(&to_map_key(&key)?),
            };
        }
        Ok(Value::Map(MapValue::Constructed(Rc::new(map))))
    }

    fn evaluate_binding(
        &mut self,
        [bound, body]: &'v [PlanNode; 2],
        is_receiver: bool,
    ) -> EvaluationResult<'v> {
        let before = self.meter.cost();
        let value = defer_error(self.evaluate_node(bound))?;
        // The server evaluates the receiver of `optMap` a second time if it has a value.
        if is_receiver && matches!(value, Value::Optional(Some(_))) {
            self.meter.add_cost(self.meter.cost() - before)?;
        }
        self.locals.push(value);
        let result = self.evaluate_node(body);
        self.locals.pop();
        result
    }

    fn evaluate_comprehension(&mut self, comprehension: &'v LoopPlan) -> EvaluationResult<'v> {
        let (range, accumulator) = (self.evaluate_node(&comprehension.range)?, self.locals.len());
        let start = self.evaluate_node(&comprehension.start)?;
        self.locals.push(start);
        let result = self.run_iterations(comprehension, &range, accumulator).and_then(|()| {
            self.locals.truncate(accumulator + 1);
            self.evaluate_node(&comprehension.result)
        });
        self.locals.truncate(accumulator);
        result
    }

    fn run_iterations(
        &mut self,
        comprehension: &'v LoopPlan,
        range: &Value<'v>,
        accumulator: usize,
    ) -> Result<(), RuntimeError> {
        let meter = self.meter;
        // Returns whether the loop continues.
        let mut run_iteration = |variables: &[Value<'v>]| -> Result<bool, RuntimeError> {
            self.locals.truncate(accumulator + 1);
            self.locals.extend_from_slice(variables);
            let should_continue = self.evaluate_condition(&comprehension.condition)?;
            if should_continue {
                self.locals[accumulator] = defer_error(self.evaluate_node(&comprehension.step))?;
            }
            Ok(should_continue)
        };
        match range {
            Value::List(list) => {
                for index in 0..list.len() {
                    let variables = [Value::Int(index as i64), list.get_item(index, meter)?];
                    if !run_iteration(&variables[usize::from(!comprehension.has_two_variables)..])?
                    {
                        break;
                    }
                }
            }
            Value::Map(map) => {
                for (key, value) in map.collect_entries(meter)? {
                    if !run_iteration(
                        &[key, value][..1 + usize::from(comprehension.has_two_variables)],
                    )? {
                        break;
                    }
                }
            }
            other => {
                return Err(create_error(format_args!(
                    "cannot iterate over a `{}`",
                    other.get_type_name()
                )));
            }
        }
        Ok(())
    }

    fn evaluate_accumulation(
        &mut self,
        slot: usize,
        operands: &'v [PlanNode],
    ) -> EvaluationResult<'v> {
        // The server charges 1 for reading the accumulator and 1 for the call.
        self.meter.add_cost(2)?;
        let (added, meter) = (self.evaluate_nodes(operands)?, self.meter);
        let mut accumulator =
            std::mem::replace(self.get_slot_mut(slot), Value::Null).into_result()?;
        match (&mut accumulator, added.as_slice()) {
            (Value::List(ListValue::Constructed(items)), [Value::List(added)]) => {
                Rc::make_mut(items).extend(added.collect_items(meter)?)
            }
            (Value::Map(MapValue::Constructed(map)), [key, value]) => {
                insert_unique_entry(map, key, value.clone(), meter)?
            }
            (Value::Map(MapValue::Constructed(map)), [Value::Map(added)]) => {
                added
                    .collect_entries(meter)?
                    .into_iter()
                    .try_for_each(|(key, value)| insert_unique_entry(map, &key, value, meter))?;
            }
            _ => return Err(create_error("`transformMapEntry` expects a map for each entry")),
        }
        Ok(accumulator)
    }
}

fn convert_literal(literal: &LiteralValue) -> Value<'_> {
    match literal {
        LiteralValue::Null => Value::Null,
        LiteralValue::Boolean(flag) => Value::Bool(*flag.inner()),
        LiteralValue::Int(number) => Value::Int(*number.inner()),
        LiteralValue::UInt(number) => Value::Uint(*number.inner()),
        LiteralValue::Double(number) => Value::Double(*number.inner()),
        LiteralValue::String(text) => Value::String(StringValue::Borrowed(text.inner())),
        LiteralValue::Bytes(bytes) => Value::Bytes(bytes.inner().into()),
    }
}

fn to_map_key<'v>(key: &Value<'v>) -> Result<MapKey<'v>, RuntimeError> {
    match MapKey::new(key) {
        Some(MapKey::Bytes(_)) => {
            Err(RuntimeError::Panic("the server cannot build a map with `bytes` as keys"))
        }
        scalar => scalar.ok_or_else(|| {
            create_error(format_args!("invalid map key type `{}`", key.get_type_name()))
        }),
    }
}

fn insert_unique_entry<'v>(
    map: &mut Rc<BTreeMap<MapKey<'v>, Value<'v>>>,
    key: &Value<'v>,
    value: Value<'v>,
    meter: &CostMeter,
) -> Result<(), RuntimeError> {
    meter.add_work(WORK_PER_NEW_ITEM)?;
    Rc::make_mut(map)
        .insert(to_map_key(key)?, value)
        .map_or(Ok(()), |_| Err(create_error("a macro produced a duplicate map key")))
}

fn create_lookup_error(container: &Value, key: &Value) -> RuntimeError {
    match (container, key) {
        (Value::List(list), Value::Int(index)) => create_error(format_args!(
            "index {index} is out of bounds for a list of {} items",
            list.len()
        )),
        (_, Value::String(name)) => {
            create_error(format_args!("no such key: {}", QuotedString(name)))
        }
        _ => create_error("no such key or index"),
    }
}
