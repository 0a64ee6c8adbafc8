//! The CEL functions on lists and sets.

use super::{CallContext, CallResult, operators};
use crate::cel::language::signatures::OVERLOADS_BY_NAME;
use crate::cel::language::types::CelKind;
use crate::cel::values::meter::{CostMeter, WORK_PER_NEW_ITEM};
use crate::cel::values::{
    EvaluationResult, ListValue, RuntimeError, Value, create_error, replace_error,
};
use cel::common::ast::operators::ADD;
use chrono::TimeDelta;
use std::cmp::Ordering;

pub(super) fn call_list_function<'v>(call: CallContext, operands: &[Value<'v>]) -> CallResult<'v> {
    let (name, meter) = (call.overload.name, call.meter);
    let (list, arguments) = match operands {
        [Value::List(list), arguments @ ..] => (list, arguments),
        [Value::Int(count)] if name == "lists.range" => {
            let work = WORK_PER_NEW_ITEM.saturating_mul(*count.max(&0) as u64);
            return Some(meter.add_work(work).map(|()| (0..*count).map(Value::Int).collect()));
        }
        _ => return None,
    };
    Some(match (name, arguments) {
        ("isSorted", []) => is_sorted(list, meter).map(Value::Bool),
        ("min", []) => find_extremum(list, Ordering::Less, meter),
        ("max", []) => find_extremum(list, Ordering::Greater, meter),
        ("sum", []) => sum_items(list, call),
        ("indexOf", [target]) => find_index(list, 0..list.len(), target, meter),
        ("lastIndexOf", [target]) => find_index(list, (0..list.len()).rev(), target, meter),
        ("sets.contains", [Value::List(other)]) => {
            contains_all_items(list, other, meter).map(Value::Bool)
        }
        ("sets.equivalent", [Value::List(other)]) => contains_all_items(list, other, meter)
            .and_then(|is_superset| {
                Ok(Value::Bool(is_superset && contains_all_items(other, list, meter)?))
            }),
        ("sets.intersects", [Value::List(other)]) => {
            has_common_item(list, other, meter).map(Value::Bool)
        }
        ("sort", []) => sort_by_keys(list, list, meter),
        ("@sortByAssociatedKeys", [Value::List(keys)]) => sort_by_keys(list, keys, meter),
        ("distinct", []) => remove_duplicates(list, meter),
        ("reverse", []) => copy_items(list, (0..list.len()).rev(), meter),
        ("slice", [Value::Int(start), Value::Int(end)])
            if (0..=*end).contains(start) && *end <= list.len() as i64 =>
        {
            copy_items(list, *start as usize..*end as usize, meter)
        }
        ("slice", _) => Err(create_error(format_args!(
            "`slice` is out of bounds for a list of {} items",
            list.len()
        ))),
        ("flatten", []) => flatten_list(list, 1, meter).map(Value::from_iter),
        ("flatten", [Value::Int(depth @ 0..)]) => {
            flatten_list(list, *depth, meter).map(Value::from_iter)
        }
        ("flatten", _) => Err(create_error("the depth of `flatten` cannot be negative")),
        _ => return None,
    })
}

/// Implements `includes`: whether the receiver is a list that contains the argument, or another
/// value that equals the argument.
pub(super) fn call_includes<'v>(call: CallContext, operands: &[Value<'v>]) -> CallResult<'v> {
    let is_found = match operands {
        [Value::List(list), target] => list.contains(target, call.meter),
        [receiver, target] => receiver.equals(target, call.meter),
        _ => return None,
    };
    Some(crate::cel::values::replace_error(is_found, false).map(Value::Bool))
}

/// Returns the items of `list`, with an error for each item whose type has no ordering. The server
/// treats items of different types as equal.
fn iter_orderable_items<'v>(
    list: &ListValue<'v>,
    meter: &CostMeter,
) -> impl Iterator<Item = EvaluationResult<'v>> {
    (0..list.len()).map(move |index| match list.get_item(index, meter)?.into_result()? {
        item if item.is_ordered() => Ok(item),
        item => Err(create_error(format_args!(
            "values of type `{}` are not comparable",
            item.get_type_name()
        ))),
    })
}

fn is_sorted(list: &ListValue, meter: &CostMeter) -> Result<bool, RuntimeError> {
    let mut previous: Option<Value> = None;
    for item in iter_orderable_items(list, meter) {
        let item = item?;
        if previous.is_some_and(|previous| previous.compare_order(&item) == Some(Ordering::Greater))
        {
            return Ok(false);
        }
        previous = Some(item);
    }
    Ok(true)
}

fn find_extremum<'v>(
    list: &ListValue<'v>,
    ordering: Ordering,
    meter: &CostMeter,
) -> EvaluationResult<'v> {
    let mut items = iter_orderable_items(list, meter);
    let first =
        items.next().ok_or_else(|| create_error("an empty list has no minimum or maximum"))??;
    items.try_fold(first, |best_value, item| {
        item.map(
            |item| {
                if item.compare_order(&best_value) == Some(ordering) { item } else { best_value }
            },
        )
    })
}

fn sum_items<'v>(list: &ListValue<'v>, call: CallContext) -> EvaluationResult<'v> {
    let mut items = list.collect_items(call.meter)?.into_iter().map(Value::into_result);
    // A `dyn` list may contain a type other than the overload's, so the overload's zero value is
    // used only for an empty list.
    let first = items.next().transpose()?.unwrap_or(match call.overload.result.to_kind() {
        Some(CelKind::Uint) => Value::Uint(0),
        Some(CelKind::Double) => Value::Double(0.0),
        Some(CelKind::Duration) => Value::Duration(TimeDelta::zero()),
        _ => Value::Int(0),
    });
    let create_type_error = || create_error("the items cannot be added");
    if !matches!(first, Value::Int(_) | Value::Uint(_) | Value::Double(_) | Value::Duration(_)) {
        return Err(create_type_error());
    }
    let addition = CallContext { overload: OVERLOADS_BY_NAME[ADD][0], ..call };
    items.try_fold(first, |total, item| {
        operators::call_arithmetic(addition, &[total, item?]).ok_or_else(create_type_error)?
    })
}

fn find_index<'v>(
    list: &ListValue<'v>,
    indices: impl Iterator<Item = usize>,
    target: &Value<'v>,
    meter: &CostMeter,
) -> EvaluationResult<'v> {
    for index in indices {
        if replace_error(list.get_item(index, meter)?.equals_as_member(target, meter), false)? {
            return Ok(Value::Int(index as i64));
        }
    }
    Ok(Value::Int(-1))
}

fn contains_all_items<'v>(
    list: &ListValue<'v>,
    other: &ListValue<'v>,
    meter: &CostMeter,
) -> Result<bool, RuntimeError> {
    for item in other.collect_items(meter)? {
        if !list.contains(&item, meter)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn has_common_item<'v>(
    list: &ListValue<'v>,
    other: &ListValue<'v>,
    meter: &CostMeter,
) -> Result<bool, RuntimeError> {
    for item in list.collect_items(meter)? {
        if replace_error(other.contains(&item, meter), false)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn copy_items<'v>(
    list: &ListValue<'v>,
    indices: impl Iterator<Item = usize>,
    meter: &CostMeter,
) -> EvaluationResult<'v> {
    indices
        .map(|index| meter.add_work(WORK_PER_NEW_ITEM).and_then(|()| list.get_item(index, meter)))
        .collect()
}

/// Returns the items of `list`, sorted by the corresponding `keys`.
fn sort_by_keys<'v>(
    list: &ListValue<'v>,
    keys: &ListValue<'v>,
    meter: &CostMeter,
) -> EvaluationResult<'v> {
    let keys = iter_orderable_items(keys, meter).collect::<Result<Vec<_>, _>>()?;
    if keys.len() != list.len()
        || keys.iter().any(|key| key.get_type_name() != keys[0].get_type_name())
    {
        return Err(create_error("a list can only be sorted by values of one type"));
    }
    let mut indices: Vec<_> = (0..keys.len()).collect();
    indices.sort_by(|&first, &second| match (&keys[first], &keys[second]) {
        (Value::Double(first), Value::Double(second)) => first.total_cmp(second),
        (first, second) => first.compare_order(second).unwrap_or(Ordering::Equal),
    });
    copy_items(list, indices.into_iter(), meter)
}

fn remove_duplicates<'v>(list: &ListValue<'v>, meter: &CostMeter) -> EvaluationResult<'v> {
    let mut unique: Vec<Value> = Vec::new();
    'items: for item in list.collect_items(meter)? {
        for previous in &unique {
            if replace_error(item.equals_as_member(previous, meter), false)? {
                continue 'items;
            }
        }
        unique.push(item);
    }
    Ok(Value::from_iter(unique))
}

fn flatten_list<'v>(
    list: &ListValue<'v>,
    depth: i64,
    meter: &CostMeter,
) -> Result<Vec<Value<'v>>, RuntimeError> {
    meter.add_work(WORK_PER_NEW_ITEM * list.len() as u64)?;
    let mut flattened = Vec::new();
    for item in list.collect_items(meter)? {
        match item {
            Value::List(inner) if depth > 0 => {
                flattened.extend(flatten_list(&inner, depth - 1, meter)?)
            }
            other => flattened.push(other),
        }
    }
    Ok(flattened)
}
