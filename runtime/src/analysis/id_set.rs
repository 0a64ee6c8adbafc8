//! A hash set for const code.

/// A fixed-capacity, open-addressing set of hashes.
pub(crate) struct IdSet<const SLOTS: usize> {
    slots: [u64; SLOTS],
    length: usize,
}

impl<const SLOTS: usize> IdSet<SLOTS> {
    pub const fn new() -> Self {
        IdSet { slots: [0; SLOTS], length: 0 }
    }

    pub const fn is_full(&self) -> bool {
        self.length >= SLOTS / 4 * 3
    }

    pub const fn contains(&self, id: u64) -> bool {
        self.length > 0 && self.slots[self.find_slot(id)] != 0
    }

    /// Inserts `id` unless the set is full, and returns whether `id` was absent.
    pub const fn insert(&mut self, id: u64) -> bool {
        let index = self.find_slot(id);
        let is_absent = self.slots[index] == 0;
        if is_absent && !self.is_full() {
            self.slots[index] = id | 1;
            self.length += 1;
        }
        is_absent
    }

    /// Returns the index of the slot that has `id`, or of the empty slot for it.
    const fn find_slot(&self, id: u64) -> usize {
        let mut index = (id >> 1) as usize % SLOTS;
        while self.slots[index] != 0 && self.slots[index] != id | 1 {
            index = (index + 1) % SLOTS;
        }
        index
    }
}
