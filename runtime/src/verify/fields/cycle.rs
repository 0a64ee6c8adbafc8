//! Reports why a type has no summary: it is recursive or too large.

use crate::analysis::id_set::IdSet;
use crate::analysis::traversal::compute_summary;
use crate::const_str;
use crate::shape::cursor::ShapeCursor;
use crate::shape::identity::hash_named_type;
use crate::shape::summary::{MAX_DEPTH, MAX_NODES, subtree_flags};
use crate::shape::*;
use crate::verify::error::message::{CheckResult, CompileError, ErrorSite, format_decimal};

#[derive(Clone, Copy)]
struct SearchFrame {
    shape: &'static Shape,
    /// The index of the next child to visit.
    next_child: usize,
}

/// Returns the error for a `shape` that is recursive or too large, or `Ok` if another type reports
/// that error. A cycle is reported by its type with the greatest id, and an oversized schema by the
/// innermost oversized type.
pub(crate) const fn report_missing_schema(shape: Ref) -> CheckResult {
    let (own_id, own_module) =
        if let Shape::Named(named) = shape.get() { (named.id, named.module) } else { (0, "") };
    let mut path = [SearchFrame { shape: shape.get(), next_child: 0 }; MAX_DEPTH as usize * 4];
    let (mut depth, mut visited, mut is_reported_elsewhere) = (0, IdSet::<2048>::new(), false);
    loop {
        let SearchFrame { shape, next_child } = path[depth];
        path[depth].next_child += 1;
        let child = match get_child(shape, next_child) {
            Some(Some(child)) => child,
            Some(None) => continue,
            None if depth == 0 => break,
            None => {
                depth -= 1;
                continue;
            }
        };
        if let Shape::Named(named) = child.get() {
            let is_constant = matches!(named.instance, Instance::Constant(_));
            if named.id == own_id && const_str::are_equal(named.module, own_module) && !is_constant
            {
                return Err(describe_cycle(path.split_at(depth + 1).0, named.name));
            }
            if visited.is_full()
                || !visited.insert(hash_named_type(named))
                || !is_constant
                    && !compute_summary(ShapeCursor::new(child)).has_flag(subtree_flags::NO_SCHEMA)
            {
                continue;
            }
            if named.id >= NamedType::FROM_TABLE {
                return Err(create_recursive_upstream_error(named)
                    .with_site(get_path_site(path.split_at(depth + 1).0)));
            }
            is_reported_elsewhere |= !is_constant;
            if !is_constant && named.id > own_id {
                continue;
            }
        }
        if depth + 1 < path.len() {
            depth += 1;
            path[depth] = SearchFrame { shape: child.get(), next_child: 0 };
        }
    }
    if is_reported_elsewhere {
        return Ok(());
    }
    bail!(
        "the schema of {here} would describe more than {nodes} values, or nest deeper than {depth} \
         levels. A CRD has no references, so a type is inlined at every use, and the API server \
         stores 1.5 MiB at most. Put `#[structural(opaque)]` on the largest or most repeated \
         fields, or lower an `unroll`",
        nodes = format_decimal(MAX_NODES as u64).as_str(),
        depth = format_decimal(MAX_DEPTH as u64).as_str()
    )
}

/// Returns the child of `shape` at `index`: `None` past the last child, and `Some(None)` for a unit
/// variant.
const fn get_child(shape: &'static Shape, index: usize) -> Option<Option<Ref>> {
    match (shape, index) {
        (Shape::Named(named), _) => get_child(&named.body, index),
        (Shape::Struct(Struct { fields, .. }), _) if index < fields.len() => {
            Some(Some(fields[index].shape))
        }
        (Shape::Enum(Enum { variants, .. }), _) if index < variants.len() => {
            Some(variants[index].content)
        }
        (
            Shape::Option(inner)
            | Shape::Required(inner)
            | Shape::List(inner, _)
            | Shape::Map { value: inner, .. }
            | Shape::Marked(inner, _)
            | Shape::TupleItems([inner, ..])
            | Shape::Converted { read: inner, .. },
            0,
        ) => Some(Some(*inner)),
        _ => None,
    }
}

const fn describe_cycle(path: &[SearchFrame], name: &str) -> CompileError {
    let mut error = message!("`{name}` contains itself: ", name);
    let mut type_count = 0;
    for_each!(for frame in path {
        let (mut shape, index) = (frame.shape, frame.next_child - 1);
        if let Shape::Named(named) = shape {
            error = error.append_text(&[if type_count == 0 { "" } else { " -> " }, named.name]);
            (shape, type_count) = (&named.body, type_count + 1);
        }
        match shape {
            Shape::Struct(struct_shape) => {
                error = error.append_text(&[".", struct_shape.fields[index].name])
            }
            Shape::Enum(owner) => error = error.append_text(&["::", owner.variants[index].name]),
            _ => {}
        }
    });
    let advice = ". A CRD schema cannot be recursive. Put `#[structural(unroll = N)]` on a field \
         of this cycle to check N levels and store deeper levels unchecked, or \
         `#[structural(opaque)]` to check none";
    error.append_text(&[" -> ", name, advice]).with_site(get_path_site(path))
}

/// Returns the variant and field of the first type on `path` through which the path continues.
const fn get_path_site(path: &[SearchFrame]) -> ErrorSite {
    let mut site = ErrorSite::TYPE;
    for_each!(for (depth, frame) in path {
        let body = match frame.shape {
            Shape::Named(_) if depth > 0 => break,
            Shape::Named(named) => &named.body,
            shape => shape,
        };
        match body {
            Shape::Struct(_) => site.field = frame.next_child as u16 - 1,
            Shape::Enum(_) => site.variant = frame.next_child as u16 - 1,
            _ => {}
        }
    });
    site
}

pub(crate) const fn create_recursive_upstream_error(named: &NamedType) -> CompileError {
    message!(
        "{here} contains Kubernetes' `{name}`, which is or contains a recursive type, and a CRD \
         schema cannot be recursive. Put `#[structural(opaque)]` on the field to store its value \
         unchecked",
        name = named.name
    )
}
