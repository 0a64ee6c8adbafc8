//! The CEL functions on URLs.

use super::{CallContext, CallResult};
use crate::cel::values::{MapKey, MapValue, OpaqueValue, StringValue, Value, create_error};
use crate::diagnostics::violation::QuotedString;
use crate::go::format::url::{Url, is_alphanumeric_or, percent_decode};
use std::collections::BTreeMap;
use std::rc::Rc;

impl OpaqueValue for Url {
    fn get_type_name(&self) -> &'static str {
        "kubernetes.URL"
    }

    fn equals(&self, other: &Value) -> Option<bool> {
        Some(self == other.downcast::<Self>()?)
    }
}

pub(super) fn call_url_function<'v>(call: CallContext, operands: &[Value<'v>]) -> CallResult<'v> {
    let name = call.overload.name;
    let [operand] = operands else { return None };
    let url = || operand.downcast::<Url>();
    Some(match name {
        "isURL" => Ok(Value::Bool(Url::parse_request(operand.as_str()?).is_some())),
        "url" => {
            let source = operand.as_str()?;
            Url::parse_with_fragment(source).map(Value::from_opaque).ok_or_else(|| {
                create_error(format_args!(
                    "{} is not an absolute URL or path",
                    QuotedString(source)
                ))
            })
        }
        "getScheme" => Ok(Value::from_string(&*url()?.scheme)),
        "getHost" => Ok(Value::from_string(&*url()?.host)),
        "getHostname" => Ok(Value::from_string(split_host_and_port(url()?).0)),
        "getPort" => Ok(Value::from_string(split_host_and_port(url()?).1)),
        "getEscapedPath" => Ok(Value::from_string(escape_path(&url()?.path))),
        "getQuery" => Ok(parse_query(url()?.query.as_deref().unwrap_or_default())),
        _ => return None,
    })
}

fn split_host_and_port(url: &Url) -> (&str, &str) {
    let split = url
        .host
        .rsplit_once(':')
        .filter(|(_, port)| port.bytes().all(|byte| byte.is_ascii_digit()));
    let (host, port) = split.unwrap_or((&url.host, ""));
    (host.strip_circumfix('[', ']').unwrap_or(host), port)
}

/// Returns `path` unchanged if it is validly encoded, and otherwise decodes and re-encodes it.
fn escape_path(path: &str) -> String {
    const UNRESERVED: &str = "-_.~$&+,/:;=@";
    if path.chars().all(|c| is_alphanumeric_or(c, UNRESERVED) || "!'()*[]%".contains(c)) {
        return path.to_owned();
    }
    let escape = |byte: u8| {
        if is_alphanumeric_or(byte.into(), UNRESERVED) {
            char::from(byte).into()
        } else {
            format!("%{byte:02X}")
        }
    };
    percent_decode(path).into_iter().flatten().map(escape).collect()
}

fn parse_query<'v>(query: &str) -> Value<'v> {
    let decode =
        |text: &str| Some(String::from_utf8_lossy_owned(percent_decode(&text.replace('+', " "))?));
    let mut values = BTreeMap::<_, Vec<_>>::new();
    for pair in query.split('&').filter(|pair| !pair.is_empty() && !pair.contains(';')) {
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        if let Some((key, value)) = decode(key).zip(decode(value)) {
            values.entry(key).or_default().push(Value::from_string(value));
        }
    }
    let entries = values.into_iter().map(|(key, values)| {
        (MapKey::Text(StringValue::Shared(key.into())), Value::from_iter(values))
    });
    Value::Map(MapValue::Constructed(Rc::new(entries.collect())))
}
