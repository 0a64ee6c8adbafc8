//! String operations that the standard library lacks in const code.

pub(crate) const fn are_equal(left: &str, right: &str) -> bool {
    are_bytes_equal(left.as_bytes(), right.as_bytes())
}

pub(crate) const fn are_bytes_equal(left: &[u8], right: &[u8]) -> bool {
    let mut index = left.len();
    if index != right.len() {
        return false;
    }
    // Compares from the end, because different names often share a prefix. Indexing takes half the
    // steps of a slice pattern.
    while index > 0 {
        index -= 1;
        if left[index] != right[index] {
            return false;
        }
    }
    true
}

pub(crate) const fn is_metadata(key: &str) -> bool {
    matches!(key.as_bytes(), b"metadata")
}

pub(crate) const fn find_by_name<T: Copy>(name: &str, table: &[(&str, T)]) -> Option<T> {
    for_each!(for entry in table {
        if are_equal(name, entry.0) {
            return Some(entry.1);
        }
    });
    None
}

pub(crate) const fn is_in_list(name: &str, names: &[&str]) -> bool {
    for_each!(for candidate in names {
        if are_equal(name, candidate) {
            return true;
        }
    });
    false
}

#[inline(never)]
pub(crate) const fn hash_string(seed: u64, text: &str) -> u64 {
    // The length distinguishes `["ab", "c"]` from `["a", "bc"]`.
    mix_hash(hash_bytes(seed, text), text.len() as u64)
}

/// Folds `text` into `seed`. It avoids a call for each byte, because calls are slow in const
/// evaluation.
pub(crate) const fn hash_bytes(seed: u64, text: &str) -> u64 {
    let mut state = seed as u128;
    let mut bytes = text.as_bytes();
    while let [first, second, third, fourth, rest @ ..] = bytes {
        let word = (*first as u128) << 24
            | (*second as u128) << 16
            | (*third as u128) << 8
            | *fourth as u128;
        state = (state * FACTOR + word) % MODULUS;
        bytes = rest;
    }
    for_each!(for byte in bytes {
        state = (state * FACTOR + *byte as u128) % MODULUS;
    });
    state as u64
}

/// Folds `value` into `seed`, and clears the top three bits. Unordered hashes are summed, so this
/// must be nonlinear: otherwise the inputs 1 and 10 would give the same sum as 2 and 9.
pub const fn mix_hash(seed: u64, value: u64) -> u64 {
    let mut state = ((seed as u128 + 1) * FACTOR + value as u128) as u64;
    state = ((state ^ state >> 30) as u128 * 0xbf58_476d_1ce4_e5b9) as u64;
    state = ((state ^ state >> 27) as u128 * 0x94d0_49bb_1331_11eb) as u64;
    (state ^ state >> 31) >> 3
}

const FACTOR: u128 = 0x1e37_79b9_7f4a_7c15;
/// The Mersenne prime 2^61 - 1.
const MODULUS: u128 = (1 << 61) - 1;

pub(crate) const fn has_line_break(text: &str) -> bool {
    let bytes = text.as_bytes();
    for_each!(for byte in bytes {
        if matches!(*byte, b'\n' | b'\r') {
            return true;
        }
    });
    false
}

/// Splits `text` before the first of `delimiters`, which are ASCII, or at its end if none occurs.
pub(crate) const fn split_at_delimiter<'first>(
    text: &'first str,
    delimiters: &[u8],
) -> (&'first str, &'first str) {
    let bytes = text.as_bytes();
    for_each!(for (index, byte) in bytes {
        for_each!(for delimiter in delimiters {
            if *byte == *delimiter {
                return text.split_at(index);
            }
        });
    });
    (text, "")
}

/// Converts `bytes` to a string. Panics if `bytes` is not UTF-8.
pub(crate) const fn to_str(bytes: &[u8]) -> &str {
    match str::from_utf8(bytes) {
        Ok(text) => text,
        Err(_) => panic!("`bytes` is not UTF-8"),
    }
}

/// Returns the edit distance between `left` and `right`, ignoring case and punctuation. Reads at
/// most 63 letters and digits of `left`.
pub(crate) const fn compute_name_distance(left: &str, right: &str) -> usize {
    let (left, right) = (left.as_bytes(), right.as_bytes());
    let (mut letters, mut row, mut length) = ([0; 63], [0; 64], 0);
    for_each!(for byte in left {
        if !byte.is_ascii_punctuation() && length < letters.len() {
            letters[length] = byte.to_ascii_lowercase();
            length += 1;
            row[length] = length;
        }
    });
    for_each!(for byte in right {
        if byte.is_ascii_punctuation() {
            continue;
        }
        let (letter, mut diagonal, mut index) = (byte.to_ascii_lowercase(), row[0], 0);
        row[0] += 1;
        while index < length {
            let substituted = diagonal + (letters[index] != letter) as usize;
            diagonal = row[index + 1];
            let inserted = 1 + if row[index] < diagonal { row[index] } else { diagonal };
            index += 1;
            row[index] = if substituted < inserted { substituted } else { inserted };
        }
    });
    row[length]
}
