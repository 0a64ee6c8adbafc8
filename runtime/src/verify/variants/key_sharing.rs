//! Checks that `oneOf` branches can distinguish the shapes that share a schema node. A branch
//! supports fewer keywords than a node.

use super::key_uses::{ArenaIndex, KeyUse, KeyUseArena, KeyUseTable, SiteLevel};
use crate::analysis::immutable;
use crate::analysis::json_members::{KeyDeclaration, may_catch_all_contain};
use crate::analysis::shape_comparison::{
    accepts_all_values_of, are_equal_with_nullability, are_schemas_equal,
};
use crate::analysis::traversal::compute_summary;
use crate::const_str::is_metadata;
use crate::shape::cursor::{ShapeCursor, UnwrappedShape};
use crate::shape::identity::compute_marker_hashes;
use crate::shape::summary::{Summary, node_flags, subtree_flags};
use crate::shape::*;
use crate::verify::error::cause::append_field_name;
use crate::verify::error::message::{ALL_INDICES, CheckResult, CompileError, format_decimal};
use crate::verify::error::message_fragments::{create_optional_keys_error, describe_rule_kind};

/// The maximum depth to which the types of two variants may differ. It keeps recursion within the
/// const evaluator's stack limit.
const MAX_LEVELS: u8 = 20;

const CONFLICT_FIX: &str =
    "Give the two different names or the same type, or put `#[structural(opaque)]` on both";

/// Loops over a list of key uses.
macro_rules! for_each_key_use {
    (for $key_use:ident in ($arena:expr, $list:expr) $body:block) => {{
        let mut link = $list;
        while let Some($key_use) = $arena.get(link) {
            link = $key_use.next;
            $body
        }
    }};
}

/// Checks that each key of one object belongs to one field, and that at most one map receives the
/// remaining keys.
pub(crate) const fn check_distinct_keys(arena: &KeyUseArena, table: &KeyUseTable) -> CheckResult {
    let mut keys = table.iter_key_lists();
    while let Some((list, first)) = keys.next(arena) {
        let Some(other) = find_other_origin(arena, list) else { continue };
        let name = first.key.name;
        if first.origin == ALL_INDICES {
            bail!(at other.site;
                "{here} has a key `{name}`, which is also the enum's tag. serde would write the \
                 key twice and fail to read it back. Rename the field with `#[serde(rename = \
                 \"...\")]`, or choose another tag",
                name
            );
        }
        let prefix = message!("{here} and ")
            .append_error(arena.describe_origin(&first))
            .with_site(other.site);
        return Err(prefix.append_error(message!(
            " both put the key `{name}` into one JSON object. serde would write the key twice, and \
             read it into only one field. Rename one with `#[serde(rename = \"...\")]`, or remove \
             `#[serde(flatten)]`",
            name
        )));
    }
    if let (Some(last), Some(other)) =
        (arena.get(table.map_values), find_other_origin(arena, table.map_values))
    {
        let prefix = message!("{here} and ")
            .append_error(arena.describe_origin(&other))
            .with_site(last.site);
        return Err(prefix.append_error(message!(
            " both receive all the remaining keys of one JSON object. serde would read each such \
             key into both, and write it twice. Remove `#[serde(flatten)]` from one"
        )));
    }
    Ok(())
}

/// Returns a use in `list` whose origin differs from that of the first use.
const fn find_other_origin(arena: &KeyUseArena, list: ArenaIndex) -> Option<KeyUse> {
    let Some(first) = arena.get(list) else { return None };
    for_each_key_use!(for key_use in (arena, first.next) {
        if key_use.origin != first.origin {
            return Some(key_use);
        }
    });
    None
}

/// Checks the fields, items and map values that `parents` have.
pub(crate) const fn check_children(
    arena: &mut KeyUseArena,
    table: &KeyUseTable,
    parents: ArenaIndex,
    level: u8,
) -> CheckResult {
    const_try!(check_position(arena, SharedPosition { uses: table.items, key: None }, level));
    for_each_key_use!(for values in (arena, table.map_values) {
        if !values.key.cursor.unwrap_shape().is_any_json() {
            return check_typed_map(arena, table, values);
        }
    });
    let mut keys = table.iter_key_lists();
    while let Some((uses, first)) = keys.next(arena) {
        let position = SharedPosition { uses, key: Some(first.key.name) };
        if table.map_values.is_some()
            && first.origin != ALL_INDICES
            && is_in_catch_all(arena, parents, first.key.name)
        {
            const_try!(check_any_json_sibling(arena, position));
        } else if first.next.is_some() {
            const_try!(check_position(arena, position, level));
        }
    }
    Ok(())
}

const fn is_in_catch_all(arena: &KeyUseArena, parents: ArenaIndex, name: &str) -> bool {
    for_each_key_use!(for parent in (arena, parents) {
        if may_catch_all_contain(&parent.key.cursor.unwrap_shape(), DeserializeMode::Value, name, 0)
        {
            return true;
        }
    });
    false
}

/// Checks that the value schema of `map` also describes the map values and keys of the other
/// origins in `table`. A schema has `properties` or `additionalProperties`, never both, and a
/// branch cannot have `additionalProperties`.
const fn check_typed_map(arena: &KeyUseArena, table: &KeyUseTable, map: KeyUse) -> CheckResult {
    for_each_key_use!(for other in (arena, table.map_values) {
        if other.origin != map.origin
            && !are_equal_with_nullability(map.key.cursor, other.key.cursor)
        {
            let prefix = message!("{here} and ")
                .append_error(arena.describe_origin(&other))
                .with_site(map.site);
            return Err(prefix.append_error(message!(
                " have maps at the same position whose values differ in type, and a CRD has only \
                 one schema for those values. {fix}",
                fix = CONFLICT_FIX
            )));
        }
    });
    let mut keys = table.iter_key_lists();
    while let Some((list, _)) = keys.next(arena) {
        for_each_key_use!(for key_use in (arena, list) {
            if key_use.origin != map.origin {
                const_try!(check_key_shared_with_map(&key_use.key, map.key.cursor), map.site);
            }
        });
    }
    Ok(())
}

/// Rejects `key` unless `map_values`, the value type of a map in the same object, accepts its
/// values. `additionalProperties` describes the named key too.
const fn check_key_shared_with_map(key: &KeyDeclaration, map_values: ShapeCursor) -> CheckResult {
    let (values, allows_null) =
        (map_values.unwrap_shape(), compute_summary(map_values).has_flag(node_flags::NULLABLE));
    let (field, summary, name) = (key.cursor.unwrap_shape(), compute_summary(key.cursor), key.name);
    let is_equal = are_schemas_equal(&values, &field) && !(is_metadata(name) && allows_null);
    let is_narrower = summary.types.is_subset(JsonTypes::SCALAR)
        && !summary.has_flag(subtree_flags::ANY_RULE)
        && !is_metadata(name);
    if !is_equal
        && !(is_narrower
            && (summary.types.is(JsonTypes::NONE) || accepts_all_values_of(&values, &field)))
    {
        bail!(
            "{here} is a map in the same JSON object as the key `{name}`, whose type differs from \
             that of the map's values. A CRD cannot give a type to only the remaining keys of an \
             object. Use `serde_json::Value` for the map's values, move the map into a field that \
             is not flattened, or put `#[structural(opaque)]` on the map",
            name
        );
    }
    if key.flags & FieldFlags::SERVER_DEFAULT != 0 {
        bail!(
            "{here} is a map in the same JSON object as the key `{name}`, so a CRD cannot state a \
             `default` for that key. Use `#[serde(default)]` instead, or move the map into a field \
             that is not flattened",
            name
        );
    }
    if key.writes_null(&summary) && !allows_null {
        bail!(
            "{here} is a map in the same JSON object as the key `{name}`. serde may write null for \
             `{name}`, but the map's values may not be null. Add `#[serde(skip_serializing_if = \
             \"Option::is_none\")]` to `{name}`, or make the map's values `Option`s",
            name
        );
    }
    Ok(())
}

/// A key, or the items of a list, that several variants have.
#[derive(Clone, Copy)]
struct SharedPosition {
    uses: ArenaIndex,
    /// The name of the key, or `None` for the items of a list.
    key: Option<&'static str>,
}

impl SharedPosition {
    /// Formats the start of a message, as in "`value` is an integer in `A::B.value` and a boolean
    /// in the variant `C`".
    const fn describe_conflict(self, arena: &KeyUseArena, own_use: &KeyUse) -> CompileError {
        let subject_phrase = if let Some(name) = self.key {
            message!("`{name}`", name)
        } else {
            message!("each item of a list")
        };
        let (own_types, mut other) = (compute_summary(own_use.key.cursor).types, None);
        for_each_key_use!(for key_use in (arena, self.uses) {
            let is_different = !compute_summary(key_use.key.cursor).types.is(own_types);
            if key_use.origin != own_use.origin && (other.is_none() || is_different) {
                other = Some(key_use);
            }
        });
        let Some(other) = other else {
            return subject_phrase
                .append_error(message!(
                    " is a field of {here}, and may also be a key of a flattened map"
                ))
                .with_site(own_use.site);
        };
        let comparison = match compute_summary(other.key.cursor).types {
            other_types if other_types.is(own_types) => {
                message!(" has one schema in {here} and another in ")
            }
            other_types => {
                message!(
                    " is {own_types} in {here} and {other_types} in ",
                    own_types = own_types.describe(),
                    other_types = other_types.describe()
                )
            }
        };
        subject_phrase
            .append_error(comparison)
            .append_error(arena.describe_origin(&other))
            .with_site(own_use.site)
    }

    const fn is_metadata(self) -> bool {
        matches!(self.key, Some(name) if is_metadata(name))
    }
}

const fn check_position(
    arena: &mut KeyUseArena,
    position: SharedPosition,
    level: u8,
) -> CheckResult {
    let Some(conflicting) = find_other_origin(arena, position.uses) else { return Ok(()) };
    // A value that is always null has no type, so it conflicts with no other use.
    let mut first: Option<UnwrappedShape> = None;
    let (mut all_equal, mut nullable_count, mut count) = (true, 0, 0);
    for_each_key_use!(for key_use in (arena, position.uses) {
        let unwrapped = key_use.key.cursor.unwrap_shape();
        match (&first, unwrapped.body) {
            (_, Shape::Null) => {}
            (None, _) => first = Some(unwrapped),
            (Some(first), _) => all_equal = all_equal && are_schemas_equal(first, &unwrapped),
        }
        (nullable_count, count) = (nullable_count + is_nullable(&unwrapped) as usize, count + 1);
    });
    let nullability_differs = nullable_count != 0 && nullable_count != count;
    if nullability_differs && position.key.is_none() {
        return Err(position.describe_conflict(arena, &conflicting).append_error(message!(
            ". Only one of them allows null, and a CRD cannot allow null items for one variant \
             only. {fix}",
            fix = CONFLICT_FIX
        )));
    }
    if (nullability_differs || !all_equal) && position.is_metadata() {
        return Err(create_metadata_error(arena, position, &conflicting));
    }
    if all_equal { Ok(()) } else { check_differing_types(arena, position, &conflicting, level) }
}

const fn check_differing_types(
    arena: &mut KeyUseArena,
    position: SharedPosition,
    conflicting: &KeyUse,
    level: u8,
) -> CheckResult {
    let mut combined = Summary::EMPTY;
    for_each_key_use!(for key_use in (arena, position.uses) {
        let summary = compute_summary(key_use.key.cursor);
        (combined.flags, combined.types) =
            (combined.flags | summary.flags, combined.types.or(summary.types));
    });
    if combined.has_flag(node_flags::ANY_JSON) {
        return check_any_json_sibling(arena, position);
    }
    if combined.has_flag(node_flags::FROM_JSON_SCHEMA) {
        return Err(position.describe_conflict(arena, conflicting).append_error(message!(
            ". One of them has `from_json_schema`, so the two cannot be compared while compiling. \
             {fix}",
            fix = CONFLICT_FIX
        )));
    }
    const_try!(check_each_use(arena, position, &combined));
    if combined.types.is_subset(JsonTypes::SCALAR) {
        return Ok(());
    }
    if level == MAX_LEVELS {
        return Err(position.describe_conflict(arena, conflicting).append_error(message!(
            ". The two types differ for more than {max} levels. {fix}",
            max = format_decimal(MAX_LEVELS as u64).as_str(),
            fix = CONFLICT_FIX
        )));
    }
    let (length_before, mut table) = (arena.length, KeyUseTable::new());
    for_each_key_use!(for key_use in (arena, position.uses) {
        let value = key_use.key.cursor.unwrap_shape();
        let needed_by_rule = combined.has_flag(node_flags::HAS_EXTENSIONS)
            || key_use.needed_by_rule && matches!(value.body, Shape::List(..));
        let parent_use = KeyUse { needed_by_rule, is_conditional: true, ..key_use };
        const_try!(arena.collect_key_uses(
            &mut table,
            &value,
            DeserializeMode::Value,
            parent_use,
            SiteLevel::Done,
            0
        ));
    });
    const_try!(check_children(arena, &table, position.uses, level + 1));
    arena.length = length_before;
    Ok(())
}

const fn is_nullable(value: &UnwrappedShape) -> bool {
    value.in_option
        || matches!(value.body, Shape::Null | Shape::Any | Shape::Enum(_))
            && compute_summary(value.cursor).has_flag(node_flags::NULLABLE)
}

/// Rejects a use at `position` whose rules, extensions or key count the shared node cannot express.
/// `combined` has the flags and JSON types of all the uses together.
const fn check_each_use(
    arena: &KeyUseArena,
    position: SharedPosition,
    combined: &Summary,
) -> CheckResult {
    let mut shared_extensions = None;
    for_each_key_use!(for key_use in (arena, position.uses) {
        let value = key_use.key.cursor.unwrap_shape();
        if matches!(value.body, Shape::Null) {
            continue;
        }
        if combined.types.is_untyped() && key_use.needed_by_rule {
            return Err(create_hidden_from_rule_error(arena, position, &key_use));
        }
        if !combined.has_flag(
            node_flags::HAS_EXTENSIONS
                | subtree_flags::ANY_RULE
                | node_flags::TOO_MANY_OPTIONAL_KEYS,
        ) {
            continue;
        }
        let summary = compute_summary(key_use.key.cursor);
        const_try!(check_rules_remain_evaluable(arena, position, &key_use, &summary, combined));
        if summary.has_flag(node_flags::TOO_MANY_OPTIONAL_KEYS)
            && (combined.types.is_untyped()
                || combined.has_flag(node_flags::PRESERVES_UNKNOWN_FIELDS))
        {
            return Err(create_optional_keys_error().with_site(key_use.site));
        }
        // A branch cannot have `x-kubernetes-*` keywords, so all variants must have the same.
        let extensions = compute_marker_hashes(&value).extensions;
        let is_inherited = summary.has_flag(node_flags::INHERITS_EXTENSIONS)
            || summary.has_flag(node_flags::HAS_EXTENSIONS) && extensions == 0;
        let differs = matches!(shared_extensions, Some(shared) if shared != extensions);
        if is_inherited || differs || combined.types.is_untyped() && extensions != 0 {
            return Err(create_extension_error(arena, position, &key_use));
        }
        shared_extensions = Some(extensions);
    });
    Ok(())
}

/// Rejects `own_use` if CEL cannot evaluate its rules on the node that the variants share at
/// `position`. CEL evaluates a rule with that node's type, which `combined` describes.
const fn check_rules_remain_evaluable(
    arena: &KeyUseArena,
    position: SharedPosition,
    own_use: &KeyUse,
    summary: &Summary,
    combined: &Summary,
) -> CheckResult {
    if combined.types.is_untyped() && summary.has_flag(subtree_flags::ANY_RULE) {
        let error = position
            .describe_conflict(arena, own_use)
            .append_text(&[". The first contains ", describe_rule_kind(summary)]);
        let prefix = append_field_name(error, own_use.key.cursor.shape, subtree_flags::ANY_RULE);
        return Err(prefix.append_error(message!(
            ", and the API server never runs a rule inside a value that has two JSON types. {fix}",
            fix = CONFLICT_FIX
        )));
    }
    if summary.has_flag(node_flags::IMMUTABLE)
        && !immutable::is_directly_comparable_scalar(&own_use.key.cursor.unwrap_shape())
    {
        return Err(position.describe_conflict(arena, own_use).append_error(message!(
            ". `immutable` becomes one CEL rule, which cannot compare both. Give the two different \
             names or the same type"
        )));
    }
    Ok(())
}

const fn create_metadata_error(
    arena: &KeyUseArena,
    position: SharedPosition,
    own_use: &KeyUse,
) -> CompileError {
    position.describe_conflict(arena, own_use).append_error(message!(
        ". The API server does not allow a key called `metadata` in a `oneOf`. Rename the field, \
         give it the same type in every variant, or put `#[structural(opaque)]` on each"
    ))
}

const fn create_extension_error(
    arena: &KeyUseArena,
    position: SharedPosition,
    fallback: &KeyUse,
) -> CompileError {
    let (mut cause, mut attribute) = (*fallback, message!("a CEL rule"));
    for_each_key_use!(for key_use in (arena, position.uses) {
        if let Some(marker) = key_use.key.cursor.unwrap_shape().find_extension() {
            (cause, attribute) = (key_use, message!("`{key}`", key = marker.get_key()));
        }
    });
    position
        .describe_conflict(arena, &cause)
        .append_text(&[". The first has "])
        .append_error(attribute)
        .append_error(message!(
            ", which a CRD cannot apply to one variant only. Give the two the same attributes or \
             different names, or put a `validation` on the enum that tests the tag"
        ))
}

const fn create_hidden_from_rule_error(
    arena: &KeyUseArena,
    position: SharedPosition,
    own_use: &KeyUse,
) -> CompileError {
    position.describe_conflict(arena, own_use).append_error(message!(
        ". The object around this value has a CEL rule, and CEL cannot read a value that has two \
         types. {fix}",
        fix = CONFLICT_FIX
    ))
}

/// Rejects each use at `position` that a branch cannot describe, given that one variant accepts any
/// JSON there. The shared node can then declare nothing.
const fn check_any_json_sibling(arena: &KeyUseArena, position: SharedPosition) -> CheckResult {
    for_each_key_use!(for key_use in (arena, position.uses) {
        let summary = compute_summary(key_use.key.cursor);
        if summary.has_flag(node_flags::ANY_JSON) {
            continue;
        }
        if key_use.needed_by_rule {
            return Err(create_hidden_from_rule_error(arena, position, &key_use));
        }
        if position.is_metadata() {
            return Err(create_metadata_error(arena, position, &key_use));
        }
        let unsupported_in_branch = &[
            (subtree_flags::ANY_RULE, describe_rule_kind(&summary)),
            (subtree_flags::TYPED_MAP, "a map"),
            (subtree_flags::NON_NULL_ITEMS, "a list whose items may not be null"),
            (subtree_flags::METADATA_KEY, "a key called `metadata`"),
            (subtree_flags::MERGE_MARKER, "a `list_type`, `map_type` or `embedded_resource`"),
            (
                subtree_flags::TOO_MANY_OPTIONAL_KEYS,
                "a struct that rejects unknown keys and has many optional fields",
            ),
        ];
        for_each!(for cause in unsupported_in_branch {
            if summary.has_flag(cause.0) {
                let error = position
                    .describe_conflict(arena, &key_use)
                    .append_text(&[". The first contains ", cause.1]);
                return Err(append_field_name(error, key_use.key.cursor.shape, cause.0)
                    .append_error(message!(
                        ", which a CRD cannot describe where any JSON is allowed too. Move the \
                         free-form JSON to a field with another name, or put \
                         `#[structural(opaque)]` here"
                    )));
            }
        });
    });
    Ok(())
}
