//! Identity hashes of shapes and markers, which const code compares instead of their addresses.

use super::cursor::UnwrappedShape;
use super::*;
use crate::const_str::{hash_string, mix_hash};

/// The bit that is set in a hash that two different types can share, because they differ only in a
/// `JsonSchema` impl, which const code cannot call.
pub(crate) const AMBIGUOUS_HASH_BIT: u64 = 1 << 63;

pub(crate) const fn hash_named_type(named: &NamedType) -> u64 {
    let mut id = hash_string(named.id, named.module);
    if let Instance::Constant(arguments) = named.instance {
        for_each!(for argument in arguments {
            id = combine_hashes(id, hash_shape(argument.get()));
        });
    }
    id
}

const fn combine_hashes(id: u64, part_hash: u64) -> u64 {
    mix_hash(id, part_hash) | (id | part_hash) & AMBIGUOUS_HASH_BIT
}

/// Returns a hash of `shape` that is equal for equal Rust types.
const fn hash_shape(mut shape: &Shape) -> u64 {
    let mut id = 0;
    loop {
        (id, shape) = match shape {
            Shape::Option(inner) => (combine_hashes(id, 1), inner.get()),
            Shape::Required(inner) => (combine_hashes(id, 2), inner.get()),
            Shape::List(inner, collection) => {
                (combine_hashes(id, 3 + *collection as u64), inner.get())
            }
            Shape::Map { key, value } => (combine_hashes(id, hash_shape(key.get())), value.get()),
            Shape::Marked(inner, markers) => (hash_markers(id, markers), inner.get()),
            Shape::TupleItems(members) => {
                let members = *members;
                for_each!(for member in members {
                    id = combine_hashes(id, hash_shape(member.get()));
                });
                return id;
            }
            Shape::Named(named) => return combine_hashes(id, hash_named_type(named)),
            Shape::Integer(Integer { name, .. })
            | Shape::Float(Float { name, .. })
            | Shape::String(StringType { name, .. }) => {
                return combine_hashes(id, hash_string(0, name));
            }
            Shape::Null => return combine_hashes(id, 7),
            Shape::Boolean => return combine_hashes(id, 8),
            Shape::FromJsonSchema(_) => return AMBIGUOUS_HASH_BIT,
            // The remaining variants occur only as the body of a named type.
            _ => return combine_hashes(id, 9),
        };
    }
}

/// Folds markers into `id`. A generic type's markers may read its parameters, so they are part of
/// an instance's id.
pub const fn hash_markers(mut id: u64, markers: &[Marker]) -> u64 {
    for_each!(for marker in markers {
        id = combine_hashes(id, hash_marker(marker));
    });
    id
}

/// Hashes of a value's markers, independent of marker order and of the wrapper that has each
/// marker.
#[derive(Clone, Copy)]
pub(crate) struct MarkerHashes {
    pub limits: u64,
    pub extensions: u64,
    pub preserves_unknown_fields: bool,
}

pub(crate) const fn compute_marker_hashes(unwrapped: &UnwrappedShape) -> MarkerHashes {
    let mut hashes = MarkerHashes { limits: 0, extensions: 0, preserves_unknown_fields: false };
    hashes.extensions = unwrapped.requires_unique_items() as u64;
    let mut markers = unwrapped.iter_markers();
    while let Some(marker) = markers.next() {
        if marker.is_limit()
            || matches!(marker, Marker::Partial | Marker::Default(_) | Marker::NoNestedDefaults)
        {
            hashes.limits = hashes.limits.wrapping_add(hash_marker(marker));
        } else if marker.is_extension() {
            hashes.extensions = hashes.extensions.wrapping_add(hash_marker(marker));
        }
        hashes.preserves_unknown_fields |= matches!(marker, Marker::PreserveUnknownFields);
    }
    hashes
}

const fn hash_marker(marker: &Marker) -> u64 {
    let mut id = match *marker {
        // Every array has two `Count` markers, and hashing the attribute key is slow.
        Marker::Count(Count { upper, unit }, _) => 2 * unit as u64 + upper as u64,
        _ => hash_string(0, marker.get_key()),
    };
    match *marker {
        Marker::Bound(_, number) | Marker::MultipleOf(number) => {
            id = mix_hash(id, number.value.to_bits())
        }
        Marker::Count(_, count) | Marker::MaxBytes(count) => id = mix_hash(id, count as u64),
        Marker::ComputedPattern(Computed { source_hash, .. })
        | Marker::Default(ServerDefault::Computed(Computed { source_hash, .. }, _)) => {
            id = mix_hash(id, *source_hash)
        }
        Marker::Default(ServerDefault::Literal(value)) => id = hash_literal(id, *value),
        Marker::Pattern(text)
        | Marker::Format(text)
        | Marker::ListType(text)
        | Marker::MapType(text) => id = hash_string(id, text),
        Marker::Immutable(Some(message)) => id = hash_string(id, message),
        Marker::EnumStrings(names) | Marker::ListMapKeys(names) | Marker::Presence(_, names) => {
            for_each!(for name in names {
                id = hash_string(id, name);
            })
        }
        Marker::EnumValues(values) => for_each!(for value in values {
            id = hash_literal(id, *value);
        }),
        Marker::Discriminants(variants) => for_each!(for variant in variants {
            id = mix_hash(id, variant.value as u64);
        }),
        Marker::Items(nested) | Marker::Values(nested) => id = hash_markers(id, nested),
        Marker::Resource(Resource { name: Some(name), .. }) => {
            id = mix_hash(id, hash_shape(name.get()))
        }
        Marker::Validation(rule) => {
            let parts = &[
                Some(rule.rule),
                rule.message,
                rule.message_expression,
                rule.reason,
                rule.field_path,
            ];
            for_each!(for part_hash in parts {
                id = if let Some(text) = part_hash {
                    hash_string(id, text)
                } else {
                    mix_hash(id, 1)
                };
            });
            id = mix_hash(id, rule.optional_old_self as u64);
        }
        // The attribute key alone identifies these markers.
        Marker::Immutable(None)
        | Marker::PreserveUnknownFields
        | Marker::EmbeddedResource
        | Marker::NoNestedDefaults
        | Marker::Nullable
        | Marker::Title(_)
        | Marker::Description(_)
        | Marker::Example(_)
        | Marker::ExternalDocs(_)
        | Marker::MaxDescription(_)
        | Marker::UpstreamDocs
        | Marker::NoUpstreamMarkers
        | Marker::Partial
        | Marker::Lossless
        | Marker::Resource(_)
        | Marker::Hint(_) => {}
    }
    id
}

const fn hash_literal(id: u64, value: Literal) -> u64 {
    match value {
        Literal::Number(number) => mix_hash(id, number.value.to_bits()),
        Literal::Text(text) => hash_string(id, text),
        Literal::Boolean(value) => mix_hash(mix_hash(id, 1), value as u64),
    }
}
