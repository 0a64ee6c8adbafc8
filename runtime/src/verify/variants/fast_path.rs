//! The fast path for the keys of tagged enums and of structs with flattened fields. It needs about
//! a twentieth of the steps of `key_uses`. A test asserts that it accepts nothing that the full
//! check rejects.

use crate::analysis::fast_path::get_plain_fields;
use crate::analysis::json_members::TAG;
use crate::analysis::shape_comparison::are_schemas_equal;
use crate::const_str;
use crate::shape::cursor::ShapeCursor;
use crate::shape::short_summary::{Incompleteness, ShortSummary};
use crate::shape::summary::{Summary, node_flags};
use crate::shape::*;

/// The number of home slots in a `KeyTable`. It is prime, so that every term of the hash affects
/// the slot.
const SLOT_COUNT: usize = 251;
/// The maximum number of probes for one key. The hash reads only three bytes of a name, so a key
/// that needs more probes gets the full check.
const MAX_PROBES: usize = 6;
/// The field flags that require the full check.
const FULL_CHECK_FLAGS: u16 = FieldFlags::UNUSUAL | FieldFlags::SERVER_DEFAULT;

/// Whether the variants or flattened fields of `body` can share one object. `summary` is that of
/// `body`, and must have passed the fast path. False means that the full check must decide.
pub(crate) const fn are_keys_conflict_free(body: &Shape, summary: &Summary) -> bool {
    match body {
        Shape::Marked(inner, _) => are_keys_conflict_free(inner.get(), summary),
        Shape::Struct(Struct { flags, .. }) if *flags & StructFlags::FLATTENS == 0 => true,
        Shape::Struct(struct_shape) => {
            summary.flags & node_flags::DENIES_UNKNOWN_FIELDS == 0
                && are_flattened_keys_distinct(struct_shape.fields)
        }
        Shape::Enum(Enum { tagging: Tagging::External, .. }) => true,
        Shape::Enum(owner) => are_variant_keys_compatible(owner),
        _ => false,
    }
}

const fn are_variant_keys_compatible(owner: &Enum) -> bool {
    let mut table = KeyTable { slots: [None; _], origin: 0, are_origins_exclusive: true };
    if let Tagging::Internal { tag } = owner.tagging {
        table.insert_key(tag, TAG);
    }
    for_each!(for variant in owner.variants {
        table.origin += 1;
        if let Some(content) = variant.content
            && !table.insert_content(content)
        {
            return false;
        }
    });
    true
}

const fn are_flattened_keys_distinct(fields: &[Field]) -> bool {
    let mut table = KeyTable { slots: [None; _], origin: 0, are_origins_exclusive: false };
    for_each!(for field in fields {
        table.origin += 1;
        let is_inserted = match field.flags & FULL_CHECK_FLAGS {
            0 => table.insert_key(field.name, field.shape),
            FieldFlags::FLATTEN => table.insert_flattened(field.shape),
            _ => false,
        };
        if !is_inserted {
            return false;
        }
    });
    true
}

/// The first declaration of each key. Each `insert_*` method returns false if the full check must
/// decide.
struct KeyTable {
    slots: [Option<KeyEntry>; SLOT_COUNT + MAX_PROBES],
    /// The number of the variant or field whose keys are being inserted. An enum's tag has 0.
    origin: u32,
    /// Whether the origins are variants, which may declare the same key.
    are_origins_exclusive: bool,
}

#[derive(Clone, Copy)]
struct KeyEntry {
    name: &'static str,
    shape: Ref,
    origin: u32,
}

impl KeyTable {
    const fn insert_flattened(&mut self, shape: Ref) -> bool {
        let owner = match shape.get() {
            Shape::Option(inner) => return self.insert_flattened(*inner),
            Shape::Named(NamedType { body: Shape::Enum(owner), .. }) if !owner.has_untagged() => {
                owner
            }
            _ => return self.insert_content(shape),
        };
        for_each!(for variant in owner.variants {
            let is_inserted = match (owner.tagging, variant.content) {
                (Tagging::External, _) => self.insert_key(variant.name, shape),
                (Tagging::Internal { .. }, Some(content)) => self.insert_content(content),
                _ => true,
            };
            if !is_inserted {
                return false;
            }
        });
        match owner.tagging {
            Tagging::External => true,
            Tagging::Internal { tag } => self.insert_key(tag, TAG),
            Tagging::Adjacent { tag, content, .. } => {
                self.insert_key(tag, TAG) && self.insert_key(content, shape)
            }
        }
    }

    const fn insert_content(&mut self, content: Ref) -> bool {
        let Some(fields) = get_plain_fields(content) else { return false };
        for_each!(for field in fields {
            if field.flags & FULL_CHECK_FLAGS != 0 || !self.insert_key(field.name, field.shape) {
                return false;
            }
        });
        true
    }

    const fn insert_key(&mut self, name: &'static str, shape: Ref) -> bool {
        let home_slot = match *name.as_bytes() {
            [first, .., second_last, last] => {
                ((first as usize) << 14 ^ (second_last as usize) << 7 ^ last as usize) % SLOT_COUNT
            }
            [.., last] => last as usize,
            [] => 0,
        };
        let mut slot = home_slot;
        while let Some(entry) = self.slots[slot] {
            if const_str::are_equal(entry.name, name) {
                return entry.origin == self.origin
                    || self.are_origins_exclusive
                        && entry.origin != 0
                        && are_shapes_compatible(entry.shape, shape);
            }
            slot += 1;
            if slot == home_slot + MAX_PROBES {
                return false;
            }
        }
        self.slots[slot] = Some(KeyEntry { name, shape, origin: self.origin });
        true
    }
}

/// Whether two variants can declare one key with the shapes `left` and `right`. Branches can
/// distinguish any two values that have no children and no extensions.
const fn are_shapes_compatible(left: Ref, right: Ref) -> bool {
    matches!(
        (left.short, right.short),
        (
            ShortSummary { missing: Incompleteness::Nothing, nodes: 0, .. },
            ShortSummary { missing: Incompleteness::Nothing, nodes: 0, .. }
        )
    ) || are_schemas_equal(
        &ShapeCursor::new(left).unwrap_shape(),
        &ShapeCursor::new(right).unwrap_shape(),
    )
}
