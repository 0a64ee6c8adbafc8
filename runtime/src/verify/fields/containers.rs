//! Checks the lists, maps and tuples in a field's type.

use super::instances::InstanceQueue;
use crate::analysis::field_summary::{ContainerError, ContainerLevel};
use crate::analysis::shape_comparison::{
    accepts_all_values_of, are_equal_with_nullability, are_interchangeable,
};
use crate::analysis::traversal::compute_summary;
use crate::shape::cursor::ShapeCursor;
use crate::shape::map_keys::{MapKeys, classify_map_keys};
use crate::shape::summary::subtree_flags;
use crate::shape::*;
use crate::verify::error::cause::{
    append_field_name, describe_generated_rule, format_field_name, get_innermost_element,
};
use crate::verify::error::message::{CheckResult, CompileError, ErrorSite};
use crate::verify::error::message_fragments::format_type_name;

/// Checks the tuples, map keys and conversions in `shape`, down to the first type that has checks
/// of its own.
pub(crate) const fn check_containers(
    mut shape: Ref,
    site: ErrorSite,
    instances: &mut InstanceQueue,
) -> CheckResult {
    let outermost = ShapeCursor::new(shape);
    while !shape.is_self_contained() {
        shape = match shape.get() {
            Shape::Marked(inner, [Marker::Hint(Hint::Declared)]) => {
                const_try!(check_converted_content(outermost, *inner));
                *inner
            }
            Shape::Option(inner)
            | Shape::List(inner, _)
            | Shape::Marked(inner, _)
            | Shape::Required(inner)
            | Shape::Unrolled { inner, .. } => *inner,
            Shape::Named(named @ NamedType { instance: Instance::Constant(_), .. }) => {
                return instances.add_instance(shape, named, site);
            }
            Shape::Map { key, value } => {
                const_try!(check_key(*key));
                *value
            }
            Shape::TupleItems([first, others @ ..]) => {
                const_try!(check_tuple(*first, others));
                *first
            }
            Shape::Converted { read, written } => {
                const_try!(check_conversion(*read, *written));
                *read
            }
            _ => break,
        };
    }
    Ok(())
}

/// Rejects a conversion at `outermost` if `content`, the type that serde deserializes, contains an
/// `immutable` value, which the conversion may alter.
const fn check_converted_content(outermost: ShapeCursor, content: Ref) -> CheckResult {
    if compute_summary(ShapeCursor::new(content)).has_flag(subtree_flags::IMMUTABLE)
        && outermost.unwrap_shape().is_converted()
    {
        let error = message!(
            "{here} is converted by `from`, `try_from`, `into` or `with`, and contains an \
             `immutable` value"
        );
        let prefix = append_field_name(error, content, subtree_flags::IMMUTABLE);
        return Err(prefix.append_error(message!(
            ". serde may write back other JSON than it read, and a CEL rule would treat that as a \
             change. If the conversion never alters the JSON, add `#[structural(lossless)]` to \
             {here}"
        )));
    }
    Ok(())
}

/// Rejects a tuple unless the schema of its `first` member is also valid for each of `others`. A
/// tuple is a JSON list, and a CRD has one schema for all the items of a list.
const fn check_tuple(first: Ref, others: &[Ref]) -> CheckResult {
    for_each!(for other in others {
        if !are_equal_with_nullability(ShapeCursor::new(first), ShapeCursor::new(*other)) {
            bail!(
                "{here} contains a tuple whose members have different schemas. serde writes a \
                 tuple as a list, and a CRD has one schema for all the items of a list. Use a \
                 struct with named fields, or leave the tuple unchecked with \
                 `#[structural(opaque)]`"
            );
        }
        if !are_interchangeable(ShapeCursor::new(first), ShapeCursor::new(*other)) {
            bail!(
                "{here} contains a tuple whose first member has a `#[serde(default)]` or a set \
                 inside. A CRD has one schema for all the items of a list, so that default or set \
                 would apply to the other members too. Use a struct with named fields, or give \
                 every member the same type"
            );
        }
    });
    Ok(())
}

/// Rejects a conversion unless `read` accepts every value of `written`. The schema is that of
/// `read`, the type that serde deserializes.
const fn check_conversion(read: Ref, written: Ref) -> CheckResult {
    let (read, written) =
        (ShapeCursor::new(read).unwrap_shape(), ShapeCursor::new(written).unwrap_shape());
    if !accepts_all_values_of(&read, &written) || written.in_option && !read.in_option {
        bail!(
            "serde deserializes {here} as one type and serializes it as another, and may fail to \
             read what it wrote. Name the same type in both `from` (or `try_from`) and `into`, or \
             name a type with the right JSON in `#[structural(with = ...)]`"
        );
    }
    Ok(())
}

/// Rejects the map key type `key` if it does not serialize to a string, or has a marker that a key
/// rule cannot express. The keys of a JSON object are strings, and only a CEL rule can limit them.
const fn check_key(key: Ref) -> CheckResult {
    match classify_map_keys(key) {
        MapKeys::NotStrings => Err(message!("{here} contains a map whose key type")
            .append_error(format_type_name(&ShapeCursor::new(key).unwrap_shape()))
            .append_error(message!(
                " does not serialize to a string. Use strings, integers or an enum of unit \
                 variants as keys, or use a `Vec` of structs with `#[structural(list_map_keys = \
                 [...])]`"
            ))),
        MapKeys::Unsupported(marker) => bail!(
            "{here} contains a map whose key type has `{key}`, which a CRD cannot apply to keys. \
             Use `pattern`, `min_length` or `max_length` on the key type, or leave the keys \
             unchecked with `#[structural(with = BTreeMap<String, ...>)]`",
            key = marker.get_key()
        ),
        _ => Ok(()),
    }
}

/// Formats the `container_error` that `analysis` found in the field at `cursor`.
pub(crate) const fn report_container_error(
    container_error: Option<ContainerError>,
    cursor: ShapeCursor,
) -> CheckResult {
    match container_error {
        None => Ok(()),
        Some(ContainerError::Uncorrelated(level)) => {
            let error = message!(
                "{here} has `immutable` or a rule on `oldSelf` inside the items of a list"
            );
            let error = append_field_name(
                error,
                get_innermost_element(cursor),
                subtree_flags::TRANSITION,
            )
            .append_error(message!(
                ". The API server only finds an item's old value if the list has keys. Name the \
                 fields that identify an item with "
            ));
            Err(append_attribute(error, cursor, level, "list_map_keys = [...]")
                .append_text(&[", or put the rule on the whole list"]))
        }
        Some(ContainerError::Unbounded(level)) => {
            let (container, limit) = if level.is_map {
                ("map", "max_properties = N")
            } else {
                ("list", "max_items = N")
            };
            let error = create_budget_error(cursor).append_error(message!(
                " Its cost grows with the size of a {container} in {here}, and that {container} \
                 has no maximum size. Add ",
                container
            ));
            Err(append_attribute(error, cursor, level, limit).append_error(message!(" to {here}")))
        }
        Some(ContainerError::OverBudget) => Err(create_budget_error(cursor).append_error(message!(
            " Lower `max_items` or `max_properties` on {here}, or limit the value that the rule is \
             on: a map with `#[structural(max_properties = N)]`, a list with `max_items`, a string \
             with `max_length`"
        ))),
        Some(ContainerError::AliasedKeys) => bail!(
            "{here} contains a map whose key type has an alias and whose values contain an \
             `immutable` value, which an update could change by switching to the other name. Put \
             `immutable` on the map as a whole, or remove `#[serde(alias)]` from the key type"
        ),
        Some(ContainerError::MapHiddenFromCel) => bail!(
            "{here} contains a map whose keys need a CEL rule, but CEL cannot read a map whose \
             values have several JSON types. Use `String` keys, or wrap the values in a struct"
        ),
    }
}

const fn create_budget_error(cursor: ShapeCursor) -> CompileError {
    let field = if let Some(field) = format_field_name(cursor.shape, subtree_flags::ANY_RULE) {
        field
    } else {
        message!("{here}")
    };
    message!("{rule} on ", rule = describe_generated_rule(cursor.shape))
        .append_error(field)
        .append_text(&[" becomes a CEL rule that the API server would reject as too expensive."])
}

/// Appends `attribute` for the container at `level` to `error`, nested in `items(...)` and
/// `values(...)` as needed.
const fn append_attribute(
    mut error: CompileError,
    mut cursor: ShapeCursor,
    level: ContainerLevel,
    attribute: &str,
) -> CompileError {
    error = error.append_text(&["`#[structural("]);
    let mut open_count = 0;
    while open_count < level.depth {
        let (prefix, inner) = match cursor.unwrap_shape().body {
            Shape::List(items, _) => ("items(", items),
            Shape::Map { value, .. } => ("values(", value),
            _ => break,
        };
        (error, cursor, open_count) =
            (error.append_text(&[prefix]), ShapeCursor::new(*inner), open_count + 1);
    }
    error = error.append_text(&[attribute]);
    while open_count > 0 {
        (error, open_count) = (error.append_text(&[")"]), open_count - 1);
    }
    error.append_text(&[")]`"])
}
