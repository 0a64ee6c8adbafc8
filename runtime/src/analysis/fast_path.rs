//! The fast path for summarizing common fields and variants.
//!
//! A const evaluation step takes about 0.25 µs, and `field_summary` needs about 1,000 steps for a
//! field. A field with no rule, alias, tuple or restricted map key only increments counters and
//! needs no check of its own. A test asserts that both paths give the same summary.

use super::traversal::{PendingSummary, SummaryTraversal};
use crate::const_str::is_metadata;
use crate::shape::short_summary::{Incompleteness, ShortSummary, are_summary_neutral};
use crate::shape::summary::{MAX_NODES, Summary, node_flags, subtree_flags};
use crate::shape::*;

/// The flags of a field's type that require the full check.
const FULL_CHECK_FLAGS: u32 =
    subtree_flags::ANY_RULE | subtree_flags::UNROLLED | subtree_flags::NO_SCHEMA;

/// The flags that show that a struct variant needs the full check or has a flattened field.
const UNCHECKED_VARIANT_FLAGS: u32 =
    node_flags::NEEDS_FULL_CHECK | node_flags::LEAVES_KEYS_IN_BUFFER;

/// The reason why the fast path did not add a member.
enum FastPathExit {
    Pending(PendingSummary),
    NeedsFullCheck,
}

/// Moves fields from `fields` into `summary`, until one needs the full check or a summary that is
/// not computed yet.
pub(crate) const fn add_fields(
    summary: &mut Summary,
    fields: &mut &'static [Field],
    traversal: &mut SummaryTraversal,
) -> Option<PendingSummary> {
    let mut remaining = *fields;
    let mut pending = None;
    let mut required = 0;
    let mut optional = 0;
    let mut hidden_from_cel = 0;
    while let [field, rest @ ..] = remaining {
        if field.flags & FieldFlags::UNUSUAL != 0 {
            match add_flattened_field(summary, field, traversal) {
                Ok(()) => {
                    remaining = rest;
                    continue;
                }
                Err(FastPathExit::Pending(dependency)) => pending = Some(dependency),
                Err(FastPathExit::NeedsFullCheck) => {}
            }
            break;
        }
        let mut flags = field.shape.short.flags;
        match field.shape.short {
            ShortSummary { missing: Incompleteness::Nothing, nodes: 0, .. } => {}
            // An inlined `add_nested_values`, because such fields are common and calls are slow.
            ShortSummary { missing: Incompleteness::Nothing, nodes, depth, .. } => {
                summary.flags |= flags & subtree_flags::ANY;
                summary.nodes += nodes as u32;
                if depth as u16 >= summary.depth {
                    summary.depth = depth as u16 + 1;
                }
            }
            _ => match add_nested_values(summary, field.shape, traversal) {
                Ok(nested_flags) => flags = nested_flags,
                Err(FastPathExit::Pending(dependency)) => {
                    pending = Some(dependency);
                    break;
                }
                Err(FastPathExit::NeedsFullCheck) => break,
            },
        }
        match flags & const { node_flags::OPTIONAL | node_flags::HIDDEN_FROM_CEL } {
            _ if field.flags & FieldFlags::DEFAULTED != 0 => optional += 1,
            0 => required += 1,
            node_flags::HIDDEN_FROM_CEL => hidden_from_cel += 1,
            _ => optional += 1,
        }
        remaining = rest;
    }
    *fields = remaining;
    if let keys @ 1.. = required + optional + hidden_from_cel {
        add_keys(summary, keys, optional, keys);
        summary.add_required_keys(required);
    }
    pending
}

/// Adds `field` if it flattens a struct or an enum that has no markers, or an `Option` of one.
const fn add_flattened_field(
    summary: &mut Summary,
    field: &Field,
    traversal: &mut SummaryTraversal,
) -> Result<(), FastPathExit> {
    if field.flags & FieldFlags::UNUSUAL != FieldFlags::FLATTEN || summary.nodes > MAX_NODES {
        return Err(FastPathExit::NeedsFullCheck);
    }
    let (shape, option_flags) = match field.shape.get() {
        Shape::Option(inner) => (inner.get(), node_flags::OPTIONAL),
        shape => (shape, 0),
    };
    let Shape::Named(named @ NamedType { body: body @ (Shape::Struct(_) | Shape::Enum(_)), .. }) =
        shape
    else {
        return Err(FastPathExit::NeedsFullCheck);
    };
    let mut part = match named.instance {
        Instance::Composite(_) => match traversal.find_cached_summary(Some(named)) {
            Some(part) => *part,
            None => return Err(FastPathExit::Pending(PendingSummary { body, owner: Some(named) })),
        },
        Instance::Constant(_) if field.shape.is_self_contained() => traversal.summarize_body(body),
        _ => return Err(FastPathExit::NeedsFullCheck),
    };
    if part.flags & const { FULL_CHECK_FLAGS | node_flags::HAS_EXTENSIONS } != 0 {
        return Err(FastPathExit::NeedsFullCheck);
    }
    part.flags |= option_flags;
    summary.add_flattened(&part);
    traversal.pending_result = None;
    Ok(())
}

/// Like `add_fields`, for `variants`. In an enum with untagged variants, only unit variants take
/// the fast path.
pub(crate) const fn add_variants(
    summary: &mut Summary,
    owner: &Enum,
    variants: &mut &'static [Variant],
    traversal: &mut SummaryTraversal,
) -> Option<PendingSummary> {
    let has_untagged = owner.has_untagged();
    let (mut variant_count, mut key_count, mut pending) = (0, 0, None);
    while let [variant, rest @ ..] = *variants {
        if let Some(content) = variant.content {
            let content_key_count = match owner.tagging {
                _ if has_untagged => break,
                Tagging::External if !is_metadata(variant.name) => 1,
                Tagging::Adjacent { content: key, .. } if !is_metadata(key) => 1,
                Tagging::Internal { .. } if let Some(fields) = get_plain_fields(content) => {
                    fields.len() as u32
                }
                _ => break,
            };
            match add_nested_values(summary, content, traversal) {
                Ok(_) => {
                    variant_count += 1;
                    key_count += content_key_count;
                }
                Err(FastPathExit::Pending(dependency)) => {
                    pending = Some(dependency);
                    break;
                }
                Err(FastPathExit::NeedsFullCheck) => break,
            }
        } else {
            summary.add_unit_variant(owner, variant);
        }
        *variants = rest;
    }
    if variant_count > 0 {
        add_keys(summary, key_count, 0, variant_count);
        summary.types = summary.types.or(JsonTypes::OBJECT);
    }
    pending
}

/// Returns the fields of `shape` if it is a struct with no markers, no flattened field and no
/// `deny_unknown_fields`.
pub(crate) const fn get_plain_fields(shape: Ref) -> Option<&'static [Field]> {
    match *shape.get() {
        Shape::Struct(Struct { fields, flags: 0 | StructFlags::LOSSY, .. })
        | Shape::Named(&NamedType {
            body: Shape::Struct(Struct { fields, flags: 0 | StructFlags::LOSSY, .. }),
            ..
        }) => Some(fields),
        _ => None,
    }
}

/// Adds `keys` properties, of which `optional` are optional, and `nodes` child nodes to `summary`.
const fn add_keys(summary: &mut Summary, keys: u32, optional: u32, nodes: u32) {
    if summary.keys as u32 + keys > MAX_NODES {
        summary.flags |= subtree_flags::NO_SCHEMA;
        return;
    }
    summary.keys += keys as u16;
    summary.optional_keys += optional as u16;
    summary.nodes += nodes;
    if let 0 = summary.depth {
        summary.depth = 1;
    }
}

/// Adds the descendant nodes of `member` to `summary`, and returns the flags of `member`.
const fn add_nested_values(
    summary: &mut Summary,
    member: Ref,
    traversal: &mut SummaryTraversal,
) -> Result<u32, FastPathExit> {
    let ShortSummary { mut flags, nodes, depth, missing } = member.short;
    let (mut nodes, mut depth) = (nodes as u32, depth as u16);
    match missing {
        Incompleteness::Nothing => {}
        Incompleteness::Type | Incompleteness::Items if summary.nodes <= MAX_NODES => {
            let mut body = member.get();
            let mut owner = None;
            loop {
                body = match *body {
                    Shape::Struct(_) | Shape::Enum(_) => break,
                    Shape::Named(named @ NamedType { instance: Instance::Composite(_), .. }) => {
                        owner = Some(named);
                        &named.body
                    }
                    Shape::Option(inner)
                    | Shape::List(inner, _)
                    | Shape::Map { value: inner, .. } => inner.get(),
                    Shape::Marked(inner, markers) if are_summary_neutral(inner, markers) => {
                        inner.get()
                    }
                    _ => return Err(FastPathExit::NeedsFullCheck),
                };
            }
            let Some(inner) = traversal.find_cached_summary(owner) else {
                return Err(FastPathExit::Pending(PendingSummary { body, owner }));
            };
            // The fields of a struct variant are checked with their enum.
            if inner.flags & FULL_CHECK_FLAGS != 0
                || inner.flags & UNCHECKED_VARIANT_FLAGS != 0 && owner.is_none()
            {
                return Err(FastPathExit::NeedsFullCheck);
            }
            if matches!(missing, Incompleteness::Items if inner.flags & node_flags::NULLABLE == 0) {
                flags |= subtree_flags::NON_NULL_ITEMS;
            }
            flags |= inner.flags & const { subtree_flags::ANY | node_flags::HIDDEN_FROM_CEL };
            nodes += inner.nodes - 1;
            depth += inner.depth;
            traversal.pending_result = None;
        }
        _ => return Err(FastPathExit::NeedsFullCheck),
    }
    summary.flags |= flags & subtree_flags::ANY;
    summary.nodes += nodes;
    if depth >= summary.depth {
        summary.depth = depth + 1;
    }
    Ok(flags)
}

#[cfg(test)]
#[allow(dead_code, reason = "the types are only described")]
mod tests {
    use super::*;
    use crate::StructuralSchema;
    use crate::analysis::traversal::compute_summary;
    use crate::shape::cursor::ShapeCursor;
    use std::collections::BTreeMap;

    #[derive(StructuralSchema)]
    #[structural(crate = crate, title = "Inner")]
    struct Inner {
        wide: u128,
        metadata: Vec<u8>,
    }

    #[derive(StructuralSchema)]
    #[structural(crate = crate)]
    #[serde(untagged)]
    enum Untagged {
        Flag(bool),
        Text(String),
        Nothing,
    }

    #[derive(StructuralSchema)]
    #[structural(crate = crate)]
    struct Pair<T> {
        #[structural(max_length = 3)]
        first: String,
        second: T,
    }

    #[derive(StructuralSchema)]
    #[structural(crate = crate)]
    enum Mixed {
        Name,
        Numbers(Vec<u8>),
        Fields { labels: BTreeMap<String, String> },
    }

    #[derive(StructuralSchema)]
    #[structural(crate = crate)]
    enum Names {
        Only,
    }

    #[derive(StructuralSchema)]
    #[structural(crate = crate)]
    struct Empty {}

    #[derive(StructuralSchema)]
    #[structural(crate = crate)]
    struct Nested {
        inner: Option<Inner>,
        variants: Vec<Untagged>,
    }

    /// Asserts that the fast path and the full check give the same summary for `field`. Returns
    /// false, without comparing, if `field` needs the full check.
    fn assert_field_summaries_equal(field: Field, label: &str) -> bool {
        let field: &Field = Box::leak(Box::new(field));
        let (mut fast_summary, mut full_summary) = (Summary::EMPTY, Summary::EMPTY);
        let mut remaining = std::slice::from_ref(field);
        add_fields(&mut fast_summary, &mut remaining, &mut { SummaryTraversal::UNRESTRICTED });
        if remaining.is_empty() {
            full_summary.add_field(field, &compute_summary(ShapeCursor::new(field.shape)));
            assert_eq!(fast_summary, full_summary, "a field of {label}");
        }
        remaining.is_empty()
    }

    /// Asserts that the fast path and the full check give the same summary for a variant with
    /// `content` and `tagging`. Returns false, without comparing, if the variant needs the full
    /// check.
    fn assert_variant_summaries_equal(
        content: Ref,
        tagging: &'static Tagging,
        label: &str,
    ) -> bool {
        let variants = &*vec![Variant { name: "Key", content: Some(content), flags: 0 }].leak();
        let owner = Enum { variants, docs: "", tagging };
        let (mut fast_summary, mut full_summary) = (Summary::EMPTY, Summary::EMPTY);
        let mut remaining = variants;
        let traversal = &mut { SummaryTraversal::UNRESTRICTED };
        add_variants(&mut fast_summary, &owner, &mut remaining, traversal);
        if remaining.is_empty() {
            full_summary.add_variant(
                &owner,
                &variants[0],
                &compute_summary(ShapeCursor::new(content)),
            );
            fast_summary.finish_enum(&owner);
            full_summary.finish_enum(&owner);
            assert_eq!(fast_summary, full_summary, "a variant of {label}");
        }
        remaining.is_empty()
    }

    fn assert_summaries_equal<T: StructuralSchema>(flags: u16) {
        const ADJACENT: Tagging = Tagging::Adjacent {
            tag: "a",
            content: "b",
            denies_unknown_fields: false,
            buffered: false,
        };
        let label = std::any::type_name::<T>();
        assert!(assert_field_summaries_equal(Field { name: "key", shape: T::SHAPE, flags }, label));
        assert!(assert_variant_summaries_equal(T::SHAPE, &Tagging::External, label));
        assert!(assert_variant_summaries_equal(T::SHAPE, &ADJACENT, label));
    }

    #[test]
    fn fast_path_matches_full_summary_for_merged_objects() {
        let cases = [
            ("Empty", Empty::SHAPE, true, true),
            ("Pair<u8>", <Pair<u8>>::SHAPE, true, true),
            ("Nested", Nested::SHAPE, true, true),
            ("Option<Nested>", <Option<Nested>>::SHAPE, true, false),
            ("Mixed", Mixed::SHAPE, true, false),
            ("Untagged", Untagged::SHAPE, true, false),
            ("Inner", Inner::SHAPE, false, false),
            ("Pair<Inner>", <Pair<Inner>>::SHAPE, false, false),
            ("a map", <BTreeMap<String, u8>>::SHAPE, false, false),
        ];
        for (label, shape, is_fast_when_flattened, is_fast_as_variant) in cases {
            let field = Field { name: "key", shape, flags: FieldFlags::FLATTEN };
            assert_eq!(
                assert_field_summaries_equal(field, label),
                is_fast_when_flattened,
                "{label}"
            );
            let is_fast =
                assert_variant_summaries_equal(shape, &Tagging::Internal { tag: "type" }, label);
            assert_eq!(is_fast, is_fast_as_variant, "{label}");
        }
    }

    macro_rules! compare_wrapped {
        ($type:ty) => {
            assert_summaries_equal::<$type>(0);
            assert_summaries_equal::<$type>(FieldFlags::DEFAULTED);
        };
        ($type:ty, $level:tt $($levels:tt)*) => {
            compare_wrapped!($type);
            compare_wrapped!(Option<$type> $(, $levels)*);
            compare_wrapped!(Vec<$type> $(, $levels)*);
            compare_wrapped!([$type; 2] $(, $levels)*);
            compare_wrapped!(BTreeMap<String, $type> $(, $levels)*);
        };
    }

    #[test]
    fn fast_path_matches_full_summary() {
        compare_wrapped!(u64, 1 2);
        compare_wrapped!(char, 1 2);
        compare_wrapped!(Inner, 1 2);
        compare_wrapped!(Untagged, 1 2);
        compare_wrapped!(Mixed, 1 2);
        compare_wrapped!(Names, 1);
        compare_wrapped!(Empty, 1);
        compare_wrapped!(Pair<Mixed>, 1);
        compare_wrapped!(Pair<Option<Vec<Pair<Names>>>>, 1);
    }
}
