//! IP addresses and CIDRs, whose functions the `cel` crate implements.

use super::standard::invoke_function;
use super::{CallContext, CallResult};
use crate::cel::values::{EvaluationResult, OpaqueValue, Value};
use crate::release::Feature;
use cel::common::value::Val;
use std::slice::from_ref;

/// An IP address or a CIDR.
#[derive(Clone)]
pub(super) struct NetworkAddress(pub Box<dyn Val>);

impl NetworkAddress {
    fn is_ip(&self) -> bool {
        self.0.get_type().name() == "net.IP"
    }
}

impl OpaqueValue for NetworkAddress {
    fn get_type_name(&self) -> &'static str {
        if self.is_ip() { "net.IP" } else { "net.CIDR" }
    }

    fn equals(&self, other: &Value) -> Option<bool> {
        other
            .downcast::<Self>()
            .filter(|other| other.is_ip() == self.is_ip())
            .map(|other| self.0.equals(&*other.0))
    }

    /// Returns the length in bytes of an IP address, or of a CIDR's prefix.
    fn get_cost_size(&self) -> u64 {
        let getter = if self.is_ip() { "family" } else { "prefixLength" };
        match invoke_function(getter, true, &[Value::from_opaque(self.clone())]) {
            Ok(Value::Int(4)) if self.is_ip() => 4,
            Ok(Value::Int(bits)) if !self.is_ip() => (bits as u64).div_ceil(8),
            _ => 16,
        }
    }
}

/// Implements `containsCIDR`. Before 1.33, it is true only for subnets with the same first address.
pub(super) fn call_contains_cidr<'v>(call: CallContext, operands: &[Value<'v>]) -> CallResult<'v> {
    let [outer, inner] = operands else { return None };
    let has_same_first_address = || -> EvaluationResult<'v> {
        let inner = if inner.as_str().is_some() {
            invoke_function("cidr", false, from_ref(inner))?
        } else {
            inner.clone()
        };
        let first =
            invoke_function("ip", true, &[invoke_function("masked", true, from_ref(outer))?])?;
        first.equals(&invoke_function("ip", true, &[inner])?, call.meter).map(Value::Bool)
    };
    Some(match invoke_function("containsCIDR", true, operands) {
        Ok(Value::Bool(true)) if !call.meter.features.has_feature(Feature::ContainsAnySubnet) => {
            has_same_first_address()
        }
        other => other,
    })
}
