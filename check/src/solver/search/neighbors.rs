//! Generates cheap variations of a value, for long lists and maps whose members must be distinct.

use serde_json::Value;

/// Returns variations of `value` that differ for each `serial`. In an object, it varies one of
/// `keys`, or any field if `keys` is empty.
pub(crate) fn generate_neighbors(value: &Value, keys: &[String], serial: usize) -> Vec<Value> {
    match value {
        Value::String(text) => {
            let digits =
                std::iter::successors(Some(serial), |rest| (*rest >= 26).then_some(rest / 26));
            let letters: String = digits.map(|rest| char::from(b'a' + (rest % 26) as u8)).collect();
            let suffixes = [serial.to_string(), letters];
            let appended = suffixes.iter().map(|suffix| format!("{text}{suffix}"));
            let replaced = suffixes.iter().map(|suffix| {
                format!(
                    "{}{suffix}",
                    &text[..text.floor_char_boundary(text.len().saturating_sub(suffix.len()))]
                )
            });
            appended
                .chain(replaced)
                .chain(suffixes.iter().map(|prefix| format!("{prefix}{text}")))
                .map(Value::from)
                .collect()
        }
        Value::Number(number) => match number.as_i64() {
            Some(integer) => {
                let serial = serial as i64;
                let candidates = [
                    integer.checked_add(serial),
                    integer.checked_mul(serial + 1),
                    integer.checked_sub(serial),
                ];
                candidates.into_iter().flatten().map(Value::from).collect()
            }
            None => number
                .as_f64()
                .map(|float| Value::from(float + serial as f64))
                .into_iter()
                .collect(),
        },
        Value::Object(fields) => {
            let varied =
                fields.iter().filter(|(name, _)| keys.is_empty() || keys.contains(name)).take(4);
            let replace_field = |name: &String, field: Value| {
                let mut object = value.clone();
                object[name] = field;
                object
            };
            varied
                .flat_map(|(name, field)| {
                    generate_neighbors(field, &[], serial)
                        .into_iter()
                        .map(move |field| replace_field(name, field))
                })
                .collect()
        }
        _ => Vec::new(),
    }
}
