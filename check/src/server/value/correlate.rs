//! Correlates each value of an update with its old value.

use super::find_member_schema;
use serde_json::Value;
use std::collections::HashMap;
use structural_schema_types::{ListType, Schema};

/// Returns the values of the `x-kubernetes-list-map-keys` of `list` in `item`.
pub(crate) fn get_list_key<'v>(list: &Schema, item: &'v Value) -> Vec<Option<&'v Value>> {
    list.list_map_keys.iter().map(|key| item.get(key)).collect()
}

/// The items of an old list, indexed by key. It is empty unless the list type is `map`, because
/// other items cannot be correlated.
pub(crate) struct OldItemIndex<'a> {
    list: &'a Schema,
    by_key: HashMap<Vec<Option<&'a Value>>, &'a Value>,
}

impl<'a> OldItemIndex<'a> {
    pub fn new(list: &'a Schema, old: Option<&'a Value>) -> Self {
        let items = old.and_then(Value::as_array).filter(|_| list.list_type == Some(ListType::Map));
        // Reversed, so that the first of two duplicate keys takes precedence.
        let keyed = items.into_iter().flatten().rev().map(|item| (get_list_key(list, item), item));
        let is_scalar = |part: &Option<&Value>| {
            matches!(part, Some(Value::Bool(_) | Value::Number(_) | Value::String(_)))
        };
        OldItemIndex { list, by_key: keyed.filter(|(key, _)| key.iter().all(is_scalar)).collect() }
    }

    pub fn find_old_item(&self, item: &'a Value) -> Option<&'a Value> {
        if self.by_key.is_empty() {
            None
        } else {
            self.by_key.get(&get_list_key(self.list, item)).copied()
        }
    }
}

/// Whether `new` equals `old`, in which case ratcheting lets it stay invalid.
///
/// The order of a map list is ignored. A field without a schema is treated as changed.
pub(crate) fn is_unchanged(schema: &Schema, new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(fields), Value::Object(old_fields)) => {
            let is_same = |(key, field): (&String, _)| {
                find_member_schema(schema, key)
                    .zip(old.get(key))
                    .is_some_and(|((_, schema), old)| is_unchanged(schema, field, old))
            };
            fields.len() == old_fields.len() && fields.iter().all(is_same)
        }
        (Value::Array(items), Value::Array(old_items))
            if schema.list_type == Some(ListType::Map) =>
        {
            let old_index = OldItemIndex::new(schema, Some(old));
            let is_same = |item| {
                let pair = schema.items.as_ref().zip(old_index.find_old_item(item));
                pair.is_some_and(|(schema, old)| is_unchanged(schema, item, old))
            };
            items.len() == old_items.len() && items.iter().all(is_same)
        }
        _ => new == old,
    }
}
