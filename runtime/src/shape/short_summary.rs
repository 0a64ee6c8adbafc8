//! A partial summary for the fast paths, computed without reading any type's static.

use super::summary::{MAX_NODES, node_flags, subtree_flags};
use super::{
    Collection, Count, Enum, Field, FieldFlags, Instance, Marker, NamedType, Ref, Shape,
    StringType, Struct, StructFlags, Tagging, Variant, VariantFlags, simple_limits,
};
use crate::const_str::is_metadata;

/// A shape's contribution to the summary of the enclosing struct or enum. It is stored in the
/// [`Ref`], so rustc computes it once for each Rust type rather than for each field.
#[derive(Clone, Copy)]
pub(crate) struct ShortSummary {
    pub flags: u32,
    /// The number of descendant nodes.
    pub nodes: u16,
    pub depth: u8,
    pub missing: Incompleteness,
}

/// The part of a shape that its short summary does not cover.
#[derive(Clone, Copy)]
pub(crate) enum Incompleteness {
    /// The summary is complete: the shape consists of scalars, containers and types without a
    /// static. Only its outermost markers may need a check, if [`node_flags::UNCHECKED_MARKERS`] is
    /// set.
    Nothing,
    /// A struct or an enum, optionally nested in `Option`s, lists and maps.
    Type,
    /// A struct or an enum that is directly the item type of a list.
    Items,
    /// The shape needs the full check.
    Everything,
}

impl ShortSummary {
    pub const TYPE: ShortSummary =
        ShortSummary { missing: Incompleteness::Type, ..ShortSummary::SCALAR };
    const SCALAR: ShortSummary =
        ShortSummary { flags: 0, nodes: 0, depth: 0, missing: Incompleteness::Nothing };
    const UNKNOWN: ShortSummary = ShortSummary {
        flags: node_flags::UNCHECKED_MARKERS,
        missing: Incompleteness::Everything,
        ..ShortSummary::SCALAR
    };

    /// Computes the short summary of `shape`. Must not read a static, or rustc would report a
    /// recursive type as a query cycle.
    pub const fn from_shape(shape: &Shape) -> ShortSummary {
        match *shape {
            Shape::Option(Ref { short, .. }) => {
                ShortSummary { flags: short.flags | node_flags::OPTIONAL, ..short }
            }
            Shape::Marked(inner, markers) => match inner.short {
                ShortSummary { missing: Incompleteness::Everything, .. } => inner.short,
                // `are_limits_satisfiable` stops at the first list or map, so in these two cases it
                // reads no static.
                ShortSummary { missing: Incompleteness::Nothing, .. }
                | ShortSummary { depth: 1.., .. }
                    if simple_limits::are_limits_satisfiable(inner.get(), markers) =>
                {
                    inner.short
                }
                short if are_summary_neutral(inner, markers) => {
                    ShortSummary { flags: short.flags | node_flags::UNCHECKED_MARKERS, ..short }
                }
                _ => ShortSummary::UNKNOWN,
            },
            Shape::List(Ref { short, .. }, _) => match short {
                _ if short.flags & node_flags::OPTIONAL != 0 => short.wrap_in_container(0),
                ShortSummary { missing: Incompleteness::Type, depth: 0, .. } => {
                    ShortSummary { missing: Incompleteness::Items, ..short.wrap_in_container(0) }
                }
                _ => short.wrap_in_container(subtree_flags::NON_NULL_ITEMS),
            },
            Shape::Map {
                key: key @ Ref { short: ShortSummary { missing: Incompleteness::Nothing, .. }, .. },
                value,
            } if let Shape::String(StringType { pattern: None, .. }) = key.get() => {
                value.short.wrap_in_container(subtree_flags::TYPED_MAP)
            }
            Shape::Struct(Struct { fields, flags: 0 | StructFlags::LOSSY, .. }) => {
                ShortSummary::from_fields(fields)
            }
            Shape::Enum(Enum { variants, tagging: Tagging::External, .. }) => {
                ShortSummary::from_variants(variants)
            }
            Shape::Struct(_) | Shape::Enum(_) => ShortSummary::TYPE,
            // An `Instance::Constant` has no summary static, so it is either summarized here or
            // needs the full check.
            Shape::Named(NamedType {
                instance: Instance::Constant(_),
                body: body @ (Shape::Struct(_) | Shape::Enum(_)),
                ..
            }) if let short @ ShortSummary { missing: Incompleteness::Nothing, .. } =
                ShortSummary::from_shape(body) =>
            {
                short
            }
            Shape::Integer(integer) if integer.is_wide() => ShortSummary::UNKNOWN,
            Shape::String(_) | Shape::Boolean | Shape::Float(_) | Shape::Integer(_) => {
                ShortSummary::SCALAR
            }
            _ => ShortSummary::UNKNOWN,
        }
    }

    const fn from_fields(fields: &[Field]) -> ShortSummary {
        let (mut totals, mut nodes) = (ShortSummary::SCALAR, 0);
        for_each!(for field in fields {
            match *field {
                Field { flags, .. } if flags & FieldFlags::UNUSUAL != 0 => {
                    return ShortSummary::TYPE;
                }
                Field {
                    shape:
                        Ref {
                            short: short @ ShortSummary { missing: Incompleteness::Nothing, .. }, ..
                        },
                    ..
                } => {
                    totals.flags |= short.flags;
                    nodes += short.nodes as usize;
                    if short.depth > totals.depth {
                        totals.depth = short.depth;
                    }
                }
                _ => return ShortSummary::TYPE,
            }
        });
        totals.as_object(fields.len(), nodes)
    }

    const fn from_variants(variants: &[Variant]) -> ShortSummary {
        let (mut totals, mut keys, mut nodes) = (ShortSummary::SCALAR, 0, 0);
        for_each!(for variant in variants {
            match *variant {
                Variant { flags, .. } if flags & VariantFlags::UNTAGGED != 0 => {
                    return ShortSummary::TYPE;
                }
                Variant { content: None, .. } => {}
                Variant {
                    name,
                    content:
                        Some(Ref {
                            short: short @ ShortSummary { missing: Incompleteness::Nothing, .. },
                            ..
                        }),
                    ..
                } if !is_metadata(name) => {
                    totals.flags |= short.flags;
                    (keys, nodes) = (keys + 1, nodes + short.nodes as usize);
                    if short.depth > totals.depth {
                        totals.depth = short.depth;
                    }
                }
                _ => return ShortSummary::TYPE,
            }
        });
        let mut summary = totals.as_object(keys, nodes);
        match variants.len() {
            count if count > MAX_NODES as usize => return ShortSummary::TYPE,
            // Some variants are strings, and others are objects.
            count if 0 < keys && keys < count => summary.flags |= node_flags::HIDDEN_FROM_CEL,
            _ => {}
        }
        summary
    }

    /// Returns the summary of an object with `keys` properties and `nodes` further descendants. The
    /// flags and the depth are those of `self`.
    const fn as_object(self, keys: usize, nodes: usize) -> ShortSummary {
        const NODE_LIMIT: usize = MAX_NODES as usize;
        match (keys + nodes, self.depth) {
            (0, _) => ShortSummary::SCALAR,
            (NODE_LIMIT.., _) | (_, u8::MAX) => ShortSummary::TYPE,
            _ if self.flags & node_flags::UNCHECKED_MARKERS != 0 => ShortSummary::TYPE,
            (nodes, _) => ShortSummary {
                flags: self.flags & subtree_flags::ANY,
                nodes: nodes as u16,
                depth: self.depth + 1,
                ..self
            },
        }
    }

    /// Returns the summary of a list or map of `self`, with `flags` added. An item type can only
    /// have the library's own markers, which need no check.
    const fn wrap_in_container(self, flags: u32) -> ShortSummary {
        match self {
            ShortSummary { missing: Incompleteness::Everything, .. }
            | ShortSummary { depth: u8::MAX, .. } => ShortSummary::UNKNOWN,
            _ => ShortSummary {
                flags: self.flags & const { subtree_flags::ANY | node_flags::HIDDEN_FROM_CEL }
                    | flags,
                nodes: self.nodes + 1,
                depth: self.depth + 1,
                missing: self.missing,
            },
        }
    }
}

/// Whether `markers` change nothing in the summary of `inner`.
pub(crate) const fn are_summary_neutral(inner: Ref, markers: &[Marker]) -> bool {
    for_each!(for marker in markers {
        match marker {
            // On a set, `min_items >= 2` implies a list type. Testing `depth` first avoids reading
            // a static.
            Marker::Count(Count::MIN_ITEMS, 2..)
                if inner.short.depth == 0
                    || !matches!(
                        inner.get(),
                        Shape::List(_, Collection::Sequence | Collection::Fixed)
                    ) =>
            {
                return false;
            }
            Marker::Bound(..)
            | Marker::Count(..)
            | Marker::Pattern(_)
            | Marker::Hint(_)
            | Marker::Title(_)
            | Marker::Description(_) => {}
            _ => return false,
        }
    });
    true
}
