//! Tests whether any value of a type satisfies all its limits. An inconclusive test returns true,
//! and `pattern` is ignored.

use super::json_members::{JsonMember, MemberIter, count_alternatives, find_key, get_member};
use crate::const_str;
use crate::shape::cursor::{ShapeCursor, UnwrappedShape};
use crate::shape::summary::MAX_MERGE_DEPTH;
use crate::shape::*;

#[derive(Clone, Copy)]
pub(crate) enum ExpectedValue {
    /// Any number, string, list or object.
    Any(JsonTypes),
    Only(Literal),
}

/// A value and its enclosing untagged enums, whose limits also apply to the value.
struct ValueScope<'a> {
    unwrapped: &'a UnwrappedShape,
    outer: Option<&'a ValueScope<'a>>,
}

/// Iterates over the markers of a [`ValueScope`] and its outer scopes.
macro_rules! for_each_marker {
    (for $marker:ident in ($scope:expr) $body:block) => {{
        let mut next = Some($scope);
        while let Some(scope) = next {
            next = scope.outer;
            let mut markers = scope.unwrapped.iter_markers();
            while let Some($marker) = markers.next() $body
        }
    }};
}

/// The inclusive minimum and maximum number of characters, items or keys.
#[derive(Clone, Copy)]
struct SizeRange(i64, i64);

const UNLIMITED: i64 = i64::MAX;

/// The minimum and maximum string length for each listed `format`.
const FORMAT_LENGTHS: &[(&str, SizeRange)] = &[
    ("date", SizeRange(10, 10)),
    ("date-time", SizeRange(20, UNLIMITED)),
    ("ipv4", SizeRange(7, UNLIMITED)),
    ("uuid", SizeRange(32, 36)),
];

pub(crate) const fn is_satisfiable(unwrapped: &UnwrappedShape, expected: ExpectedValue) -> bool {
    ValueScope { unwrapped, outer: None }.has_value(expected, 0)
}

pub(crate) const fn get_literal_types(literal: Literal) -> JsonTypes {
    match literal {
        Literal::Boolean(_) => JsonTypes::BOOLEAN,
        Literal::Text(_) => JsonTypes::STRING,
        Literal::Number(_) => JsonTypes::NUMBER,
    }
}

impl ValueScope<'_> {
    const fn has_value(&self, expected: ExpectedValue, level: u8) -> bool {
        let types = match expected {
            ExpectedValue::Any(types) => types,
            ExpectedValue::Only(literal) => get_literal_types(literal),
        };
        let is_unknown = matches!(self.unwrapped.body, Shape::Any | Shape::FromJsonSchema(_));
        match (self.unwrapped.body, types) {
            _ if level == MAX_MERGE_DEPTH => true,
            (Shape::Enum(owner), _) => self.has_variant(owner, expected, level),
            (Shape::Boolean, JsonTypes::BOOLEAN)
            | (Shape::Integer(_) | Shape::Float(_), JsonTypes::NUMBER)
            | (Shape::String(_), JsonTypes::STRING) => self.has_scalar(expected),
            (_, JsonTypes::BOOLEAN | JsonTypes::NUMBER | JsonTypes::STRING) => {
                is_unknown && self.has_scalar(expected)
            }
            (Shape::List(items, collection), JsonTypes::LIST) => self.accepts_size(
                CountUnit::Items,
                SizeRange(0, self.compute_max_items(*items, *collection)),
            ),
            (_, JsonTypes::LIST) => {
                is_unknown && self.accepts_size(CountUnit::Items, SizeRange(0, UNLIMITED))
            }
            (Shape::Struct(_) | Shape::Map { .. }, _) => self.has_object(0),
            _ => is_unknown && self.has_object(0),
        }
    }

    const fn has_variant(&self, owner: &Enum, expected: ExpectedValue, level: u8) -> bool {
        for_each!(for (index, variant) in owner.variants {
            let Variant { name, content, flags } = *variant;
            let is_name = content.is_none() && matches!(owner.tagging, Tagging::External);
            let found = match (content, expected) {
                (Some(content), _) if flags & VariantFlags::UNTAGGED != 0 => ValueScope {
                    unwrapped: &ShapeCursor::new(content).unwrap_shape(),
                    outer: Some(self),
                }
                .has_value(expected, level + 1),
                _ if flags & VariantFlags::UNTAGGED != 0 => false,
                (_, ExpectedValue::Any(JsonTypes::OBJECT)) => !is_name && self.has_object(index),
                (
                    _,
                    ExpectedValue::Any(JsonTypes::STRING) | ExpectedValue::Only(Literal::Text(_)),
                ) if flags & VariantFlags::OPEN != 0 => is_name && self.has_scalar(expected),
                (_, ExpectedValue::Any(JsonTypes::STRING)) => {
                    is_name && self.accepts_literal(Literal::Text(name))
                }
                (_, ExpectedValue::Only(member @ Literal::Text(text))) => {
                    is_name && const_str::are_equal(name, text) && self.accepts_literal(member)
                }
                _ => false,
            };
            if found {
                return true;
            }
        });
        false
    }

    const fn has_scalar(&self, expected: ExpectedValue) -> bool {
        let types = match expected {
            ExpectedValue::Only(literal) => return self.accepts_literal(literal),
            ExpectedValue::Any(types) => types,
        };
        for_each_marker!(for marker in (self) {
            let (mut index, mut is_relevant) = (0, false);
            while let Some(literal) = get_enum_value(marker, index) {
                if get_literal_types(literal).is(types) {
                    if self.accepts_literal(literal) {
                        return true;
                    }
                    is_relevant = true;
                }
                index += 1;
            }
            if is_relevant {
                return false;
            }
        });
        match types {
            JsonTypes::NUMBER => self.compute_number_range().count_values() > 0,
            _ => self.accepts_size(CountUnit::Characters, SizeRange(0, UNLIMITED)),
        }
    }

    const fn accepts_literal(&self, literal: Literal) -> bool {
        for_each_marker!(for marker in (self) {
            // `Discriminants` does not constrain an enum that serializes as a string.
            let applies =
                !matches!((marker, literal), (Marker::Discriminants(_), Literal::Text(_)));
            if applies
                && get_enum_value(marker, 0).is_some()
                && !contains_enum_value(marker, literal)
            {
                return false;
            }
        });
        match literal {
            Literal::Boolean(_) => true,
            Literal::Number(number) => {
                let mut numbers = self.compute_number_range();
                numbers.apply_bound(Bound::MINIMUM, number.value);
                numbers.apply_bound(Bound::MAXIMUM, number.value);
                numbers.count_values() > 0
            }
            Literal::Text(text) => {
                let (bytes, mut length) = (text.as_bytes(), 0);
                for_each!(for byte in bytes {
                    length += (*byte & 0xc0 != 0x80) as i64;
                });
                self.accepts_size(CountUnit::Characters, SizeRange(length, length))
            }
        }
    }

    /// Whether some size in `range`, measured in `expected_unit`, satisfies the limits.
    const fn accepts_size(&self, expected_unit: CountUnit, mut range: SizeRange) -> bool {
        if let Shape::String(StringType { formats: [format], .. }) = self.unwrapped.body {
            range = range.restrict_to_format(format);
        }
        for_each_marker!(for marker in (self) {
            range = match (*marker, expected_unit) {
                (Marker::Count(Count { upper, unit }, size), _)
                    if unit as u8 == expected_unit as u8 =>
                {
                    range.intersect(if upper {
                        SizeRange(0, size)
                    } else {
                        SizeRange(size, UNLIMITED)
                    })
                }
                (Marker::Format(format), CountUnit::Characters) => range.restrict_to_format(format),
                _ => range,
            };
        });
        range.0 <= range.1
    }

    const fn compute_number_range(&self) -> NumberRange {
        let mut numbers = NumberRange::ALL;
        if let Shape::Integer(integer) = self.unwrapped.body {
            (numbers.low, numbers.high) = (integer.min as f64, integer.max as f64);
            (numbers.step, numbers.nonzero) = (1, integer.nonzero);
        }
        for_each_marker!(for marker in (self) {
            match *marker {
                Marker::Bound(bound, number) => numbers.apply_bound(bound, number.value),
                Marker::MultipleOf(Number { value, .. }) if value >= 1.0 => {
                    numbers.keep_multiples_of(value as i128)
                }
                Marker::Format(format) if const_str::are_equal(format, "int32") => {
                    numbers.apply_bound(Bound::MINIMUM, i32::MIN as f64);
                    numbers.apply_bound(Bound::MAXIMUM, i32::MAX as f64);
                }
                _ => {}
            }
        });
        numbers
    }

    /// Returns the maximum length of a list of `items`, given its uniqueness constraint.
    const fn compute_max_items(&self, items: Ref, collection: Collection) -> i64 {
        let items = self.unwrapped.get_element_cursor(items);
        let mut is_set = matches!(collection, Collection::Set | Collection::OrderedSet);
        for_each_marker!(for marker in (self) {
            match *marker {
                Marker::ListType(name) => is_set |= const_str::are_equal(name, "set"),
                Marker::ListMapKeys(keys) => return count_key_combinations(items, keys),
                _ => {}
            }
        });
        if is_set { count_distinct_values(items) } else { UNLIMITED }
    }

    const fn has_object(&self, alternative: usize) -> bool {
        let mut keys =
            count_alternative_keys(self.unwrapped, DeserializeMode::Value, alternative, 0);
        let mut implicit_keys: &[&str] = &[];
        for_each_marker!(for marker in (self) {
            match marker {
                Marker::PreserveUnknownFields => keys.1 = UNLIMITED,
                Marker::Resource(_) => implicit_keys = &["apiVersion", "kind", "metadata"],
                Marker::EmbeddedResource if implicit_keys.is_empty() => {
                    implicit_keys = &["apiVersion", "kind"]
                }
                _ => {}
            }
        });
        // The API server adds `implicit_keys` to a resource even if its type does not declare them.
        for_each!(for name in implicit_keys {
            keys = keys.saturating_add(match find_key(self.unwrapped.cursor, name) {
                Some(key) => SizeRange(!is_always_written(key.flags) as i64, 0),
                None => SizeRange(1, 1),
            });
        });
        self.accepts_size(CountUnit::Properties, keys)
    }
}

/// Returns the value at `index` in the enum values of `marker`.
pub(crate) const fn get_enum_value(marker: &Marker, index: usize) -> Option<Literal> {
    match *marker {
        Marker::EnumValues(values) if index < values.len() => Some(values[index]),
        Marker::EnumStrings(names) if index < names.len() => Some(Literal::Text(names[index])),
        Marker::Discriminants(variants) if index < variants.len() => {
            let value = variants[index].value;
            Some(Literal::Number(Number::new(value as f64, value as i128, 8)))
        }
        _ => None,
    }
}

const fn contains_enum_value(marker: &Marker, expected: Literal) -> bool {
    let mut index = 0;
    while let Some(literal) = get_enum_value(marker, index) {
        match (literal, expected) {
            (Literal::Text(left), Literal::Text(right)) if const_str::are_equal(left, right) => {
                return true;
            }
            (Literal::Number(left), Literal::Number(right)) if left.value == right.value => {
                return true;
            }
            (Literal::Boolean(left), Literal::Boolean(right)) if left == right => return true,
            _ => index += 1,
        }
    }
    false
}

/// Returns an upper bound on the number of distinct serialized values of the type at `cursor`.
const fn count_distinct_values(cursor: ShapeCursor) -> i64 {
    let unwrapped = cursor.unwrap_shape();
    let scope = ValueScope { unwrapped: &unwrapped, outer: None };
    let mut count = match unwrapped.body {
        Shape::Null => 1,
        Shape::Boolean => 2,
        Shape::Integer(_) | Shape::Float(_) => scope.compute_number_range().count_values(),
        Shape::Enum(owner) => {
            let mut count = 0i64;
            for_each!(for variant in owner.variants {
                count = count.saturating_add(match *variant {
                    Variant { content: None, flags: VariantFlags::ALIAS, .. } => 0,
                    Variant { content: None, flags, .. } if flags & VariantFlags::OPEN == 0 => 1,
                    _ => UNLIMITED,
                });
            });
            count
        }
        _ => UNLIMITED,
    };
    for_each_marker!(for marker in (&scope) {
        let mut length = 0;
        while get_enum_value(marker, length).is_some() {
            length += 1;
        }
        if length > 0 && (length as i64) < count {
            count = length as i64;
        }
    });
    count.saturating_add(unwrapped.in_option as i64)
}

/// Returns an upper bound on the number of distinct value combinations of `keys` in `items`.
const fn count_key_combinations(items: ShapeCursor, keys: &[&str]) -> i64 {
    let mut count = 1i64;
    for_each!(for name in keys {
        let mut members = MemberIter::new(&items.unwrap_shape());
        let (Some(key), None) = (members.next_key(name), members.next_key(name)) else {
            return UNLIMITED;
        };
        count = count.saturating_mul(count_distinct_values(key.cursor));
    });
    count
}

/// Returns the range of the number of keys that serde serializes for `alternative` of `unwrapped`.
/// A key with a null value counts.
const fn count_alternative_keys(
    unwrapped: &UnwrappedShape,
    mode: DeserializeMode,
    alternative: usize,
    level: u8,
) -> SizeRange {
    match unwrapped.body {
        Shape::Map { key, .. } => {
            return SizeRange(0, count_distinct_values(ShapeCursor::new(*key)));
        }
        Shape::FromJsonSchema(_) => return SizeRange(0, UNLIMITED),
        _ => {}
    }
    let (mut keys, mut index) = (SizeRange(0, 0), 0);
    while let Some(member) = get_member(unwrapped, mode, alternative, index) {
        index += 1;
        keys = keys.saturating_add(match member {
            JsonMember::Key(key) if key.flags & FieldFlags::ALIAS != 0 => continue,
            JsonMember::Key(key) => SizeRange(is_always_written(key.flags) as i64, 1),
            JsonMember::Merged(cursor, mode) if level < MAX_MERGE_DEPTH => {
                count_flattened_keys(&cursor.unwrap_shape(), mode, level + 1)
            }
            JsonMember::Merged(..) | JsonMember::AdditionalProperties(_) => SizeRange(0, UNLIMITED),
            _ => continue,
        });
    }
    keys
}

const fn count_flattened_keys(
    unwrapped: &UnwrappedShape,
    mode: DeserializeMode,
    level: u8,
) -> SizeRange {
    let (mut keys, mut alternative) =
        (SizeRange(if unwrapped.in_option { 0 } else { UNLIMITED }, 0), 0);
    while alternative < count_alternatives(unwrapped) {
        let SizeRange(min, max) = count_alternative_keys(unwrapped, mode, alternative, level);
        keys = SizeRange(
            if min < keys.0 { min } else { keys.0 },
            if max > keys.1 { max } else { keys.1 },
        );
        alternative += 1;
    }
    keys
}

const fn is_always_written(flags: u16) -> bool {
    flags & (FieldFlags::MAY_SKIP_SERIALIZING | FieldFlags::SKIPS_NONE) == 0
}

impl SizeRange {
    const fn saturating_add(self, other: SizeRange) -> SizeRange {
        SizeRange(self.0.saturating_add(other.0), self.1.saturating_add(other.1))
    }

    const fn intersect(self, other: SizeRange) -> SizeRange {
        SizeRange(
            if self.0 > other.0 { self.0 } else { other.0 },
            if self.1 < other.1 { self.1 } else { other.1 },
        )
    }

    const fn restrict_to_format(self, format: &str) -> SizeRange {
        if let Some(lengths) = const_str::find_by_name(format, FORMAT_LENGTHS) {
            self.intersect(lengths)
        } else {
            self
        }
    }
}

/// The numbers between two bounds that are multiples of a step.
struct NumberRange {
    low: f64,
    high: f64,
    excludes_low: bool,
    excludes_high: bool,
    /// The number that every value is a multiple of, or zero if fractions are allowed.
    step: i128,
    nonzero: bool,
}

impl NumberRange {
    /// The magnitude to which the bounds are clamped. It exceeds every bound that the API server
    /// accepts, without overflowing `i128` arithmetic.
    const MAX_MAGNITUDE: i128 = 1 << 100;
    const ALL: NumberRange = NumberRange {
        low: f64::MIN,
        high: f64::MAX,
        excludes_low: false,
        excludes_high: false,
        step: 0,
        nonzero: false,
    };

    const fn apply_bound(&mut self, Bound { upper, exclusive }: Bound, value: f64) {
        if upper && (value < self.high || value == self.high && exclusive) {
            (self.high, self.excludes_high) = (value, exclusive);
        } else if !upper && (value > self.low || value == self.low && exclusive) {
            (self.low, self.excludes_low) = (value, exclusive);
        }
    }

    const fn keep_multiples_of(&mut self, factor: i128) {
        let step = if self.step == 0 { 1 } else { self.step };
        let (mut divisor, mut rest) = (step, factor);
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        self.step = (step / divisor).saturating_mul(factor);
    }

    const fn count_values(&self) -> i64 {
        if self.step == 0 {
            let is_single = self.low == self.high && !self.excludes_low && !self.excludes_high;
            return if self.low < self.high { UNLIMITED } else { is_single as i64 };
        }
        let (low, high) =
            (self.low.max(-Self::MAX_MAGNITUDE as f64), self.high.min(Self::MAX_MAGNITUDE as f64));
        if low > high {
            return 0;
        }
        let min = if self.excludes_low { low.floor() as i128 + 1 } else { low.ceil() as i128 };
        let max = if self.excludes_high { high.ceil() as i128 - 1 } else { high.floor() as i128 };
        let multiples = max.div_euclid(self.step) - (min - 1).div_euclid(self.step);
        match multiples - (self.nonzero && min <= 0 && max >= 0) as i128 {
            count if count > UNLIMITED as i128 => UNLIMITED,
            count => count as i64,
        }
    }
}
