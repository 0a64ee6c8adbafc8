//! Calls an operator or a function, and charges its cost to the meter.

use crate::cel::language::cost_model::{
    CostModel, SizeRange, compute_list_cost, compute_scan_cost,
};
use crate::cel::language::signatures::Overload;
use crate::cel::library::{self, CallContext, FunctionHandler, NamedFormat};
use crate::cel::values::meter::{CostMeter, WORK_PER_ALLOCATED_BYTE};
use crate::cel::values::{CelError, EvaluationResult, RuntimeError, Value};
use crate::release::Feature;

/// The function that a call expression resolves to.
pub(super) struct ResolvedFunction {
    /// The first overload that matches the static types of the operands.
    overload: &'static Overload,
    handler: FunctionHandler,
    cost_model: CostModel,
}

impl ResolvedFunction {
    pub fn new(overloads: &[&'static Overload], is_constant: bool) -> Self {
        let overload = overloads[0];
        // CEL computes the cost of a standard function from its overload, so an overload that is
        // resolved at run time costs 1.
        let is_standard = !overload.name.starts_with(char::is_alphabetic)
            || matches!(overload.name, "string" | "bytes");
        let cost_model = match overload.cost_model {
            _ if is_constant => CostModel::Free,
            _ if is_standard && overloads.len() > 1 => CostModel::Unit,
            cost_model => cost_model,
        };
        ResolvedFunction { overload, handler: library::find_handler(overload.name), cost_model }
    }

    /// Calls the function on `operands`, which may include a [`Value::Error`]. The server charges
    /// such a call too.
    pub fn call_function<'v>(
        &self,
        operands: &[Value<'v>],
        meter: &CostMeter,
    ) -> EvaluationResult<'v> {
        meter.add_cost(self.compute_cost(operands, meter)?)?;
        meter.add_work(self.compute_work(operands, meter)?)?;
        let call = CallContext { overload: self.overload, meter };
        let mut errors = operands.iter().filter_map(|operand| match operand {
            Value::Error(error) if !self.overload.accepts_error_operands() => Some(error),
            _ => None,
        });
        if let Some(first) = errors.next() {
            return Err(RuntimeError::Cel(errors.fold(first.clone(), CelError::merge_error)));
        }
        let mut result = (self.handler)(call, operands)
            .unwrap_or_else(|| library::call_standard_function(call, operands));
        if let Err(RuntimeError::Cel(error)) = &mut result {
            error.is_parse_failure |= self.overload.is_parser()
                && operands.iter().any(|operand| operand.get_byte_length().is_some());
        }
        let result = result?;
        match (self.cost_model, &result) {
            (CostModel::Join, _) => meter.add_cost(CostModel::Scan(2).compute_cost(
                &[SizeRange::from_exact(result.get_cost_size())],
                false,
                None,
            ))?,
            (CostModel::NewList(_), _) => meter.add_cost(result.get_cost_size())?,
            _ => {}
        }
        result.into_result()
    }

    /// Returns the part of the server's cost that depends only on `operands`.
    fn compute_cost(&self, operands: &[Value], meter: &CostMeter) -> Result<u64, RuntimeError> {
        let size = |index: usize| operands.get(index).map_or(0, Value::get_cost_size);
        Ok(match (self.cost_model, operands) {
            (CostModel::Unit | CostModel::Identity | CostModel::ListConcatenation, _) => 1,
            (CostModel::Free | CostModel::Join, _) => 0,
            (CostModel::Quantity, _) if !meter.features.has_feature(Feature::QuantityCost) => 1,
            (CostModel::Equality, [Value::Opaque(_), _]) => 1,
            (CostModel::Affix, _) => {
                let [receiver, argument] = [size(0), size(1)].map(compute_scan_cost);
                let is_by_argument =
                    receiver != argument && meter.features.has_feature(Feature::AffixRuntimeCost);
                if is_by_argument { argument } else { receiver }
            }
            (CostModel::GlobalMatch, _)
                if !meter.features.has_feature(Feature::GlobalMatchesCost) =>
            {
                1
            }
            (CostModel::Traversal, [subject, ..]) => sum_over_scalars(subject, meter, |scalar| {
                scalar.get_byte_length().map_or(1, |length| (length as f64 * 0.1) as u64)
            })?,
            (CostModel::Containment { of_cidr, parses }, _) => {
                let masking = if of_cidr { compute_scan_cost(size(0)) + 1 } else { 0 };
                compute_scan_cost(2 * size(0))
                    + masking
                    + if parses { compute_scan_cost(size(1)) } else { 0 }
            }
            (CostModel::Validation, [format, _]) => {
                let pattern = format.downcast().map_or(0, NamedFormat::pattern_length);
                CostModel::Match.compute_cost(
                    &[size(1), pattern].map(SizeRange::from_exact),
                    false,
                    None,
                )
            }
            (CostModel::NewList(_), _) => compute_list_cost(0),
            (CostModel::Flatten, [_, Value::Int(depth)]) => {
                compute_list_cost(size(0).saturating_mul(*depth.max(&0) as u64))
            }
            (CostModel::Flatten, _) => compute_list_cost(size(0)),
            (CostModel::Sort | CostModel::Distinct, [.., Value::List(keys)]) => {
                let is_text =
                    keys.len() > 0 && keys.get_item(0, meter)?.get_byte_length().is_some();
                compute_list_cost(
                    ((keys.len() as f64).powi(2) * if is_text { 2.1 } else { 2.0 }) as u64,
                )
            }
            (cost_model, _) => {
                cost_model.compute_cost(&[size(0), size(1)].map(SizeRange::from_exact), false, None)
            }
        })
    }

    /// Returns the actual work of the call, which may far exceed the server's cost. See
    /// [`CostMeter::add_work`].
    fn compute_work(&self, operands: &[Value], meter: &CostMeter) -> Result<u64, RuntimeError> {
        let bytes: u64 = operands.iter().filter_map(Value::get_byte_length).sum();
        let measure_output =
            |value| sum_over_scalars(value, meter, |scalar| scalar.get_byte_length().unwrap_or(16));
        let compute_allocation_work = |bytes: u64| bytes.saturating_mul(WORK_PER_ALLOCATED_BYTE);
        Ok(match (self.overload.cost_model, operands) {
            (CostModel::Traversal, [text @ Value::String(_), needle, ..]) => {
                text.get_cost_size() * needle.get_cost_size()
            }
            (CostModel::Replace, _) => {
                let sizes: Vec<_> = operands
                    .iter()
                    .map(|operand| SizeRange::from_exact(operand.get_cost_size()))
                    .collect();
                compute_allocation_work(
                    CostModel::Replace.compute_result_size(&sizes, None).map_or(0, |size| size.max),
                )
            }
            (CostModel::Concatenation, _) => compute_allocation_work(bytes),
            (CostModel::Join, [list, ..]) => compute_allocation_work(
                measure_output(list)?.saturating_add(bytes * list.get_cost_size()),
            ),
            (CostModel::Scan(_), [_, arguments]) => {
                compute_allocation_work(bytes + measure_output(arguments)?)
            }
            _ => bytes,
        })
    }
}

/// Returns the sum of `measure` over all scalars in `value`.
fn sum_over_scalars(
    value: &Value,
    meter: &CostMeter,
    measure: fn(&Value) -> u64,
) -> Result<u64, RuntimeError> {
    match value {
        Value::List(list) => list
            .collect_items(meter)?
            .iter()
            .map(|item| sum_over_scalars(item, meter, measure))
            .sum(),
        Value::Map(map) => map
            .collect_entries(meter)?
            .iter()
            .map(|(key, value)| Ok(measure(key) + sum_over_scalars(value, meter, measure)?))
            .sum(),
        scalar => Ok(measure(scalar)),
    }
}
