//! Groups the keys of one or more objects by name, in linear time.

use crate::analysis::json_members::{JsonMember, MemberIter};
use crate::const_str::{are_equal, hash_string};
use crate::shape::cursor::{ShapeCursor, UnwrappedShape};

/// The capacity of a `GroupArena`, in entries. It exceeds `MAX_VALUES`, so that the arena overflows
/// only for a value that is too large anyway.
pub(super) const ARENA_CAPACITY: usize = 2048;
const BUCKET_COUNT: usize = 1021;

/// The index of the first entry of a linked list in a [`GroupArena`].
pub(super) type ListHead = Option<u16>;

/// Linked lists of values that share a schema node, and linked lists of the keys of those values.
pub(super) struct GroupArena {
    values: [Option<(ShapeCursor, ListHead)>; ARENA_CAPACITY],
    value_count: usize,
    groups: [Option<KeyGroup>; ARENA_CAPACITY],
    group_count: usize,
    /// Whether the arena's capacity was exceeded, which leaves the lists incomplete.
    pub has_overflowed: bool,
}

/// All declarations of the key `name`.
#[derive(Clone, Copy)]
pub(super) struct KeyGroup {
    pub name: &'static str,
    pub values: ListHead,
    pub has_several_values: bool,
    next_in_bucket: ListHead,
    next: ListHead,
}

impl GroupArena {
    pub const fn new() -> GroupArena {
        GroupArena {
            values: [None; _],
            value_count: 0,
            groups: [None; _],
            group_count: 0,
            has_overflowed: false,
        }
    }

    /// Returns the list that has `cursor` before the values of `tail`.
    pub const fn prepend_value(&mut self, cursor: ShapeCursor, tail: ListHead) -> ListHead {
        if self.value_count == ARENA_CAPACITY {
            self.has_overflowed = true;
            return None;
        }
        self.values[self.value_count] = Some((cursor, tail));
        self.value_count += 1;
        Some(self.value_count as u16 - 1)
    }

    /// Removes the first value from `list`, and returns it.
    pub const fn pop_value(&self, list: &mut ListHead) -> Option<UnwrappedShape> {
        let Some(index) = *list else { return None };
        let (cursor, tail) = self.values[index as usize].unwrap();
        *list = tail;
        Some(cursor.unwrap_shape())
    }

    /// Removes the first group from `list`, and returns it.
    pub const fn pop_group(&self, list: &mut ListHead) -> Option<KeyGroup> {
        let Some(index) = *list else { return None };
        let group = self.groups[index as usize].unwrap();
        *list = group.next;
        Some(group)
    }

    /// Returns a list with one group for each key that any value in `objects` declares.
    pub const fn group_keys(&mut self, mut objects: ListHead) -> ListHead {
        let mut buckets = [None; BUCKET_COUNT];
        let mut groups = None;
        while let Some(object) = self.pop_value(&mut objects) {
            let mut members = MemberIter::new(&object);
            while let Some(member) = members.next_member() {
                let JsonMember::Key(key) = member else { continue };
                let bucket = &mut buckets[hash_string(0, key.name) as usize % BUCKET_COUNT];
                let (index, mut group) = match self.find_group(*bucket, key.name) {
                    Some((index, group)) => (index, KeyGroup { has_several_values: true, ..group }),
                    None => {
                        let group = KeyGroup {
                            name: key.name,
                            values: None,
                            has_several_values: false,
                            next_in_bucket: *bucket,
                            next: groups,
                        };
                        groups = Some(self.group_count as u16);
                        *bucket = groups;
                        self.group_count += 1;
                        (self.group_count - 1, group)
                    }
                };
                group.values = self.prepend_value(key.cursor, group.values);
                if self.has_overflowed {
                    return None;
                }
                self.groups[index] = Some(group);
            }
        }
        groups
    }

    const fn find_group(&self, mut bucket: ListHead, name: &str) -> Option<(usize, KeyGroup)> {
        while let Some(index) = bucket {
            let group = self.groups[index as usize].unwrap();
            if are_equal(group.name, name) {
                return Some((index as usize, group));
            }
            bucket = group.next_in_bucket;
        }
        None
    }
}
