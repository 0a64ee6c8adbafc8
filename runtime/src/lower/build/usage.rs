//! Generates the description sentences that name the variants of a field. `kubectl explain` lists
//! the fields of all variants together.

use crate::lower::model::json_shape::{JsonForm, JsonShape, NullHandling};
use crate::lower::model::{MAX_SMALL_ENUM_VARIANTS, sort_and_dedup};
use std::collections::BTreeMap;
use structural_schema_types::variant_usage::{VariantUsage, format_alternatives};

/// Adds a sentence to each field that only some of `variants` declare or require. `tag` is `None`
/// for an untagged enum.
pub(crate) fn describe_field_usage(
    tag: Option<&str>,
    variants: &mut [(&'static str, &mut JsonShape)],
) {
    // For each key: the index of its first variant, and the variants that have it.
    let mut usages: BTreeMap<&str, (usize, VariantUsage)> = BTreeMap::new();
    for (index, (variant, json)) in variants.iter().enumerate() {
        for key in list_used_keys(json) {
            let usage = &mut usages.entry(key).or_insert((index, VariantUsage::default())).1;
            usage.declaring.push(variant);
            usage.requiring.extend(is_key_required(json, key).then_some(*variant));
        }
    }
    let sentences: BTreeMap<String, (usize, String)> = usages
        .into_iter()
        .filter_map(|(key, (index, usage))| {
            Some((key.to_owned(), (index, usage.format_sentence(tag, variants.len())?)))
        })
        .collect();
    for (index, (_, json)) in variants.iter_mut().enumerate() {
        json.for_each_object_mut(&mut |object| {
            for field in &mut object.fields {
                // The variants share one description, so only the first declaring variant gets the
                // sentence.
                let sentence =
                    sentences.get(&*field.name).filter(|(first_index, _)| *first_index == index);
                field.shape.docs.usage.extend(sentence.map(|(_, sentence)| sentence.clone()));
            }
        });
    }
}

/// Returns the sorted keys of `json`, except the content key of an adjacently tagged unit variant,
/// which accepts no value.
fn list_used_keys(json: &JsonShape) -> Vec<&str> {
    let mut keys = Vec::new();
    json.for_each_object(&mut |object| {
        let used = object
            .fields
            .iter()
            .filter(|field| !field.shape.is_never() || field.shape.null != NullHandling::Rejected);
        keys.extend(used.map(|field| &*field.name));
    });
    sort_and_dedup(keys)
}

/// Formats the sentence for `key`, which is one of the `keys` of a flattened enum. In a large enum,
/// only the first key lists all of them.
pub(crate) fn format_exactly_one_of(key: &str, keys: &[&str]) -> String {
    match keys {
        [first, ..] if key != *first && keys.len() > MAX_SMALL_ENUM_VARIANTS => {
            format!("Set exactly one of the fields listed under `{first}`.")
        }
        _ => format!("Set exactly one of {}.", format_alternatives(keys)),
    }
}

fn is_key_required(json: &JsonShape, key: &str) -> bool {
    match &json.form {
        JsonForm::Object(object) => object.always_has_field(key, &|field| field.required),
        JsonForm::Choice(choice) => {
            choice.alternatives.iter().all(|json| is_key_required(json, key))
        }
        _ => false,
    }
}
