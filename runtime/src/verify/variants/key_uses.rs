//! Collects the keys, items and map values that several variants or flattened fields contribute to
//! one schema node.

use super::key_sharing;
use crate::analysis::json_members::{
    JsonMember, KeyDeclaration, count_alternatives, find_key, get_member, is_tag_shared,
};
use crate::analysis::traversal::compute_summary;
use crate::const_str;
use crate::shape::cursor::{ShapeCursor, UnwrappedShape};
use crate::shape::summary::{MAX_MERGE_DEPTH, node_flags};
use crate::shape::*;
use crate::verify::error::message::{
    ALL_INDICES, CheckResult, CompileError, ErrorSite, format_decimal,
};

/// An index into the arena.
pub(crate) type ArenaIndex = Option<u16>;

/// One variant's or field's use of a key, of a list's items, or of a map's values. The uses of the
/// same child node form a linked list.
#[derive(Clone, Copy)]
pub(crate) struct KeyUse {
    pub key: KeyDeclaration,
    pub site: ErrorSite,
    /// The variant or field of the type under check that this use comes from. Uses of one origin
    /// have been checked against each other already.
    pub origin: u16,
    /// Whether the enclosing object has a rule, for which CEL must be able to read this value.
    pub needed_by_rule: bool,
    /// Whether only some objects at this position have the key, because it belongs to one variant
    /// or to a flattened `Option`.
    pub is_conditional: bool,
    pub next: ArenaIndex,
    /// The next list in the same bucket.
    pub next_key: ArenaIndex,
}

pub(crate) struct KeyUseArena<'a> {
    key_uses: &'a mut [Option<KeyUse>],
    pub length: usize,
    overflowed: bool,
    /// The struct or enum under check.
    checked_type: ShapeCursor,
}

/// The use lists of the children of one schema node.
pub(crate) struct KeyUseTable {
    buckets: [u16; BUCKETS],
    /// The indices of the non-empty buckets.
    used: [u16; BUCKETS],
    used_length: usize,
    /// Whether any key has uses of different origins.
    has_shared_key: bool,
    pub items: ArenaIndex,
    pub map_values: ArenaIndex,
}

const BUCKETS: usize = 2039;
const MAX_KEY_USES: usize = 16_384;

/// The part of an [`ErrorSite`] that the members of the next shape determine.
#[derive(Clone, Copy)]
pub(crate) enum SiteLevel {
    /// The type under check: its variants or fields are the origins.
    Origin,
    /// A variant's fields.
    Field,
    Done,
}

/// Checks a struct with flattened fields for duplicate keys, and for maps that conflict with
/// declared keys.
pub(crate) const fn check_object(
    cursor: ShapeCursor,
    tag: Option<&'static str>,
    variant: u16,
) -> CheckResult {
    run_key_sharing_check(KeySharingCheck {
        cursor,
        mode: DeserializeMode::Value,
        tag,
        variant,
        alternatives: false,
    })
}

/// Like `check_object`, for the `content` of a newtype variant, which shares its object with `tag`.
pub(crate) const fn check_newtype_variant(
    content: Ref,
    tag: &'static str,
    variant: u16,
) -> CheckResult {
    let cursor = ShapeCursor::new(content);
    if cursor.unwrap_shape().is_struct_without_flatten() && find_key(cursor, tag).is_none() {
        return Ok(());
    }
    run_key_sharing_check(KeySharingCheck {
        cursor,
        mode: DeserializeMode::RemainingKeys,
        tag: Some(tag),
        variant,
        alternatives: false,
    })
}

/// Checks that an enum's variants can share their keys.
pub(crate) const fn check_alternatives(shape: Ref) -> CheckResult {
    run_key_sharing_check(KeySharingCheck {
        cursor: ShapeCursor::new(shape),
        mode: DeserializeMode::Value,
        tag: None,
        variant: ALL_INDICES,
        alternatives: true,
    })
}

#[derive(Clone, Copy)]
struct KeySharingCheck {
    cursor: ShapeCursor,
    mode: DeserializeMode,
    tag: Option<&'static str>,
    variant: u16,
    alternatives: bool,
}

/// Runs `check`, and retries with a larger arena after each overflow. Initializing a large arena is
/// slow, and few types need one.
const fn run_key_sharing_check(check: KeySharingCheck) -> CheckResult {
    if let Some(result) = try_run_check(check, &mut [None; 48]) {
        return result;
    }
    if let Some(result) = try_run_check(check, &mut [None; 1024]) {
        return result;
    }
    match try_run_check(check, &mut [None; MAX_KEY_USES]) {
        Some(result) => result,
        None => bail!(
            "the variants and flattened fields of {here} put more than {max} fields into one JSON \
             object. Split the type, or put `#[structural(opaque)]` on some of the fields",
            max = format_decimal(MAX_KEY_USES as u64).as_str()
        ),
    }
}

const fn try_run_check(
    check: KeySharingCheck,
    key_uses: &mut [Option<KeyUse>],
) -> Option<CheckResult> {
    let mut arena =
        KeyUseArena { key_uses, length: 0, overflowed: false, checked_type: check.cursor };
    let result = arena.run_check(check);
    if arena.overflowed { None } else { Some(result) }
}

impl KeyUseArena<'_> {
    const fn run_check(&mut self, check: KeySharingCheck) -> CheckResult {
        let site = ErrorSite { variant: check.variant, field: ALL_INDICES };
        let key = KeyDeclaration { name: "", cursor: check.cursor, flags: 0 };
        let root_use = KeyUse {
            key,
            site,
            origin: 0,
            needed_by_rule: false,
            is_conditional: false,
            next: None,
            next_key: None,
        };
        let (root_list, mut table) = (self.push(root_use), KeyUseTable::new());
        if let Some(tag) = check.tag {
            let key = KeyDeclaration {
                name: tag,
                cursor: ShapeCursor::new(crate::analysis::json_members::TAG),
                flags: 0,
            };
            self.insert_key_use(&mut table, KeyUse { key, origin: ALL_INDICES, ..root_use });
        }
        let site_level = if matches!(check.mode, DeserializeMode::Value) {
            SiteLevel::Origin
        } else {
            SiteLevel::Done
        };
        const_try!(self.collect_key_uses(
            &mut table,
            &check.cursor.unwrap_shape(),
            check.mode,
            root_use,
            site_level,
            0
        ));
        if let KeyUseTable { has_shared_key: false, items: None, map_values: None, .. } = table {
            return Ok(());
        }
        if !check.alternatives {
            const_try!(key_sharing::check_distinct_keys(self, &table));
        }
        key_sharing::check_children(self, &table, root_list, 0)
    }

    /// Names the variant or field that `key_use` comes from, for a message.
    pub const fn describe_origin(&self, key_use: &KeyUse) -> CompileError {
        let origin = key_use.origin as usize;
        match self.checked_type.unwrap_shape().body {
            _ if key_use.origin == ALL_INDICES => message!("the enum's tag"),
            Shape::Enum(Enum { variants, .. }) => {
                message!("the variant `{name}`", name = variants[origin].name)
            }
            Shape::Struct(Struct { fields, .. }) => {
                message!("the field `{name}`", name = fields[origin].name)
            }
            _ => message!("the variant's content"),
        }
    }

    pub const fn get(&self, link: ArenaIndex) -> Option<KeyUse> {
        match link {
            Some(index) => self.key_uses[index as usize],
            None => None,
        }
    }

    const fn push(&mut self, key_use: KeyUse) -> ArenaIndex {
        if self.length == self.key_uses.len() {
            self.overflowed = true;
            return None;
        }
        self.key_uses[self.length] = Some(key_use);
        self.length += 1;
        Some(self.length as u16 - 1)
    }

    /// Adds the uses in `unwrapped`, which take their site from `parent_use`.
    pub const fn collect_key_uses(
        &mut self,
        table: &mut KeyUseTable,
        unwrapped: &UnwrappedShape,
        mode: DeserializeMode,
        mut parent_use: KeyUse,
        site_level: SiteLevel,
        level: u8,
    ) -> CheckResult {
        if level > MAX_MERGE_DEPTH {
            bail!(at parent_use.site;
                "{here} nests flattened fields and untagged or internally tagged enums more than \
                 {max} deep in one JSON object. Remove a `#[serde(flatten)]`, or put \
                 `#[structural(opaque)]` on one of those fields",
                max = format_decimal(MAX_MERGE_DEPTH as u64).as_str()
            );
        }
        let (mut alternative, mut index, count) = (0, 0, count_alternatives(unwrapped));
        parent_use.is_conditional |= count > 1 || unwrapped.in_option && level > 0;
        // If all variants share a tag, only the first variant's use of it is collected.
        let shares_tag = is_tag_shared(unwrapped.body);
        while alternative < count && !self.overflowed {
            let Some(member) = get_member(unwrapped, mode, alternative, index) else {
                (alternative, index) = (alternative + 1, shares_tag as usize);
                continue;
            };
            let mut inner_level = SiteLevel::Done;
            match (site_level, unwrapped.body) {
                (SiteLevel::Origin, Shape::Enum(_)) => {
                    (parent_use.site.variant, parent_use.origin, inner_level) =
                        (alternative as u16, alternative as u16, SiteLevel::Field);
                }
                (SiteLevel::Origin, _) => {
                    (parent_use.site.field, parent_use.origin) = (index as u16, index as u16)
                }
                (SiteLevel::Field, Shape::Struct(_)) if unwrapped.owner.is_none() => {
                    parent_use.site.field = index as u16
                }
                _ => {}
            }
            index += 1;
            match member {
                JsonMember::Key(key)
                    if parent_use.is_conditional && key.flags & FieldFlags::SERVER_DEFAULT != 0 =>
                {
                    bail!(at parent_use.site;
                        "{here} has the key `{name}` with a `default`, but only some variants have \
                         that key, or a flattened `Option` does. The API server would fill it in \
                         for every object. Use `#[serde(default)]` instead, or move the field out \
                         of the enum or the `Option`",
                        name = key.name
                    )
                }
                JsonMember::Key(key) => self.insert_key_use(table, KeyUse { key, ..parent_use }),
                JsonMember::Items(cursor) => {
                    table.items = self.push(KeyUse {
                        key: KeyDeclaration { cursor, ..parent_use.key },
                        next: table.items,
                        ..parent_use
                    })
                }
                JsonMember::AdditionalProperties(cursor) => {
                    table.map_values = self.push(KeyUse {
                        key: KeyDeclaration { cursor, ..parent_use.key },
                        next: table.map_values,
                        ..parent_use
                    })
                }
                JsonMember::Merged(cursor, mode) => {
                    let part = cursor.unwrap_shape();
                    let may_have_extensions = part.marked
                        || part.owner.is_some() && !cursor.shape.is_self_contained()
                        || matches!(part.body, Shape::Struct(Struct { flags, .. })
                            if *flags & StructFlags::FLATTENS != 0);
                    let needed_by_rule = parent_use.needed_by_rule
                        || may_have_extensions
                            && compute_summary(cursor).has_flag(node_flags::HAS_EXTENSIONS);
                    const_try!(self.collect_key_uses(
                        table,
                        &part,
                        mode,
                        KeyUse { needed_by_rule, ..parent_use },
                        inner_level,
                        level + 1
                    ));
                }
                JsonMember::Scalar | JsonMember::Nothing => {}
            }
        }
        Ok(())
    }

    /// Adds a use to the list for its key. A list's first use stays first, and is the one in the
    /// bucket.
    const fn insert_key_use(&mut self, table: &mut KeyUseTable, key_use: KeyUse) {
        let bucket = const_str::hash_bytes(0, key_use.key.name) as usize % BUCKETS;
        let first_in_bucket = table.buckets[bucket].checked_sub(1);
        let mut link = first_in_bucket;
        while let (Some(index), Some(first)) = (link, self.get(link)) {
            if const_str::are_equal(first.key.name, key_use.key.name) {
                let next = self.push(KeyUse { next: first.next, next_key: None, ..key_use });
                self.key_uses[index as usize] = Some(KeyUse { next, ..first });
                table.has_shared_key |= key_use.origin != first.origin;
                return;
            }
            link = first.next_key;
        }
        if let Some(index) = self.push(KeyUse { next: None, next_key: first_in_bucket, ..key_use })
        {
            if first_in_bucket.is_none() {
                table.used[table.used_length] = bucket as u16;
                table.used_length += 1;
            }
            table.buckets[bucket] = index + 1;
        }
    }
}

impl KeyUseTable {
    pub const fn new() -> KeyUseTable {
        KeyUseTable {
            buckets: [0; _],
            used: [0; _],
            used_length: 0,
            has_shared_key: false,
            items: None,
            map_values: None,
        }
    }

    pub const fn iter_key_lists(&self) -> KeyLists<'_> {
        KeyLists { table: self, bucket: 0, link: None }
    }
}

/// Iterates over the use list of each key in a [`KeyUseTable`].
pub(crate) struct KeyLists<'a> {
    table: &'a KeyUseTable,
    bucket: usize,
    link: ArenaIndex,
}

impl KeyLists<'_> {
    pub const fn next(&mut self, arena: &KeyUseArena) -> Option<(ArenaIndex, KeyUse)> {
        if self.link.is_none() && self.bucket < self.table.used_length {
            self.link = self.table.buckets[self.table.used[self.bucket] as usize].checked_sub(1);
            self.bucket += 1;
        }
        let list = self.link;
        let Some(first) = arena.get(list) else { return None };
        self.link = first.next_key;
        Some((list, first))
    }
}
