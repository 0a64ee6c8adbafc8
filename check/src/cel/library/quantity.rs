//! Resource quantities, such as `500m` and `1Gi`.

use super::{CallContext, CallResult};
use crate::cel::values::{OpaqueValue, Value, create_error};
use crate::diagnostics::violation::QuotedString;
use num_bigint::BigInt;
use std::cmp::Ordering;

/// The limit on both the digit count and the exponent, which bounds the time of exact arithmetic.
const MAX_DIGITS: usize = 1000;

/// The power of ten by which [`Quantity::amount`] exceeds the value.
const SCALE: i64 = 9;

/// Returns `digits` times ten to the power of `exponent`, rounded up if `digits` is not negative.
fn multiply_by_power_of_ten(digits: BigInt, exponent: i64) -> BigInt {
    let power = BigInt::from(10).pow(exponent.unsigned_abs() as u32);
    match exponent {
        0.. => digits * power,
        _ if digits < BigInt::ZERO => digits / power,
        _ => (digits + &power - 1) / power,
    }
}

#[derive(Clone, Debug)]
pub(super) struct Quantity {
    /// The value in units of 1e-9, which is the precision of a quantity.
    amount: BigInt,
    /// Whether Go stores it as an `i64` times a non-negative power of ten. Only then is `isInteger`
    /// true, so it is false for `1000m`.
    is_compact_integer: bool,
    /// The power of ten that Go stores separately from the digits. It affects the rounding of
    /// `asApproximateFloat`.
    exponent: i64,
    /// Whether this is the result of `add` or `sub`. The server fails if such a quantity is the
    /// right operand of `==`.
    is_sum: bool,
}

impl OpaqueValue for Quantity {
    fn get_type_name(&self) -> &'static str {
        "kubernetes.Quantity"
    }

    fn equals(&self, other: &Value) -> Option<bool> {
        other.downcast::<Self>().filter(|other| !other.is_sum).map(|other| self == other)
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        self.amount == other.amount
    }
}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.amount.partial_cmp(&other.amount)
    }
}

impl Quantity {
    fn parse_quantity(source: &str) -> Option<Quantity> {
        let unsigned = source.trim_prefix(['-', '+']);
        let (number, suffix) = unsigned.split_at(
            unsigned.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(unsigned.len()),
        );
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        if source.is_empty() || fraction.contains('.') || number.len() > MAX_DIGITS {
            return None;
        }
        let digits = whole.trim_start_matches('0').len().max(1) + fraction.len();
        let mantissa: BigInt = format!("0{whole}{fraction}").parse().ok()?;
        let shift = SCALE - fraction.len() as i64;
        // Go stores the digits unchanged if they fit in an `i64`, and otherwise uses a scale of
        // 1e-9.
        let (amount, is_compact_integer, stored_exponent);
        if let Some(power) =
            ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"].iter().position(|binary| *binary == suffix)
        {
            let limit = multiply_by_power_of_ten(i64::MAX.into(), SCALE);
            amount =
                multiply_by_power_of_ten(mantissa << (10 * (power + 1)), shift).min(limit.clone());
            is_compact_integer = fraction.is_empty() && digits + 3 * (power + 1) <= 14;
            stored_exponent = if is_compact_integer || amount == limit { 0 } else { -9 };
        } else {
            let exponent = match ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"]
                .iter()
                .position(|unit| *unit == suffix)
            {
                Some(index) => 3 * index as i64 - 9,
                None => suffix
                    .strip_prefix(['e', 'E'])?
                    .parse::<i64>()
                    .ok()?
                    .clamp(-(MAX_DIGITS as i64), MAX_DIGITS as i64),
            };
            amount = multiply_by_power_of_ten(mantissa, shift + exponent);
            is_compact_integer = digits <= 18 && exponent >= fraction.len() as i64;
            stored_exponent =
                if digits <= 18 { (exponent - fraction.len() as i64).max(-9) } else { -9 };
        }
        Some(Quantity {
            amount: if source.starts_with('-') { -amount } else { amount },
            is_compact_integer,
            exponent: stored_exponent,
            is_sum: false,
        })
    }

    fn as_integer(&self) -> Option<i64> {
        let value = multiply_by_power_of_ten(self.amount.clone(), -SCALE);
        value.try_into().ok().filter(|_| self.is_compact_integer)
    }

    fn to_approximate_float(&self) -> Option<f64> {
        let digits = multiply_by_power_of_ten(self.amount.clone(), -SCALE - self.exponent);
        let digits: f64 = digits.to_string().parse().ok()?;
        let power: f64 = format!("1e{}", self.exponent.abs()).parse().ok()?;
        Some(digits * if self.exponent < 0 { 1.0 / power } else { power })
    }

    fn add_quantity(&self, other: &Quantity) -> Quantity {
        // Adding zero preserves the representation of the other operand.
        let (is_compact_integer, exponent) =
            match (self.amount == BigInt::ZERO, other.amount == BigInt::ZERO) {
                (_, true) => (self.is_compact_integer, self.exponent),
                (true, _) => (other.is_compact_integer, other.exponent),
                _ => (
                    self.as_integer().is_some() && other.as_integer().is_some(),
                    self.exponent.min(other.exponent),
                ),
            };
        Quantity {
            amount: &self.amount + &other.amount,
            is_compact_integer,
            exponent,
            is_sum: true,
        }
    }
}

pub(super) fn call_quantity_function<'v>(
    call: CallContext,
    operands: &[Value<'v>],
) -> CallResult<'v> {
    let name = call.overload.name;
    let quantity = || operands.first()?.downcast::<Quantity>();
    Some(match (name, operands) {
        ("isQuantity", [source]) => {
            Ok(Value::Bool(Quantity::parse_quantity(source.as_str()?).is_some()))
        }
        ("quantity", [source]) => {
            let source = source.as_str()?;
            Quantity::parse_quantity(source).map(Value::from_opaque).ok_or_else(|| {
                create_error(format_args!("{} is not a quantity", QuotedString(source)))
            })
        }
        ("sign", _) => Ok(Value::Int(quantity()?.amount.cmp(&BigInt::ZERO) as i64)),
        ("isInteger", _) => Ok(Value::Bool(quantity()?.as_integer().is_some())),
        ("asInteger", _) => quantity()?
            .as_integer()
            .map(Value::Int)
            .ok_or_else(|| create_error("the quantity is not an integer")),
        ("asApproximateFloat", _) => Ok(Value::Double(quantity()?.to_approximate_float()?)),
        ("add" | "sub", [_, other]) => {
            let other = match *other {
                Value::Int(integer) => Quantity {
                    amount: multiply_by_power_of_ten(integer.into(), SCALE),
                    is_compact_integer: true,
                    exponent: 0,
                    is_sum: false,
                },
                _ => other.downcast::<Quantity>()?.clone(),
            };
            let amount = if name == "sub" { -other.amount } else { other.amount };
            Ok(Value::from_opaque(quantity()?.add_quantity(&Quantity { amount, ..other })))
        }
        _ => return None,
    })
}
