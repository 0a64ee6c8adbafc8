//! Builds patterns out of named parts, at compile time.

/// Concatenates string constants, as `concat!` does for literals.
macro_rules! concat_pattern {
    ($($part:expr),+ $(,)?) => {{
        const PARTS: &[&str] = &[$($part),+];
        const LENGTH: usize = crate::patterns::builder::sum_lengths(PARTS);
        const JOINED: &crate::patterns::builder::PatternBuffer<LENGTH> =
            &crate::patterns::builder::PatternBuffer::from_parts(PARTS);
        JOINED.as_str()
    }};
}

/// Concatenates the parts between `^` and `$`.
macro_rules! anchored {
    ($($part:expr),+ $(,)?) => { concat_pattern!("^", $($part),+, "$") };
}

/// Joins the parts with `|`, in parentheses.
macro_rules! alternation {
    ($first:expr $(, $other:expr)+ $(,)?) => { concat_pattern!("(", $first, $("|", $other,)+ ")") };
}

/// Matches the integers from 0 to `$max`, without leading zeros.
macro_rules! numbers_up_to {
    ($max:expr) => {{
        const NUMBERS: &crate::patterns::builder::PatternBuffer<1024> =
            &crate::patterns::builder::PatternBuffer::from_max_number($max as u128);
        NUMBERS.as_str()
    }};
}

pub const HEX_DIGIT: &str = "[0-9A-Fa-f]";

pub const fn sum_lengths(parts: &[&str]) -> usize {
    match parts {
        [] => 0,
        [first, rest @ ..] => first.len() + sum_lengths(rest),
    }
}

/// A fixed-capacity string buffer for const evaluation.
pub struct PatternBuffer<const CAPACITY: usize> {
    bytes: [u8; CAPACITY],
    length: usize,
}

impl<const CAPACITY: usize> PatternBuffer<CAPACITY> {
    pub const fn from_parts(mut parts: &[&str]) -> Self {
        let mut buffer = PatternBuffer { bytes: [0; CAPACITY], length: 0 };
        while let [first, rest @ ..] = parts {
            buffer.push(first);
            parts = rest;
        }
        buffer
    }

    /// Builds the pattern for the integers from 0 to `max`: those with fewer digits than `max`,
    /// then those with as many. For 128, it is `(0|[1-9][0-9]?|1([0-1][0-9]|2[0-8]))`.
    pub const fn from_max_number(max: u128) -> Self {
        assert!(max >= 10, "`max` must have at least two digits");
        let trailing_digits = max.ilog10();
        let mut buffer = Self::from_parts(&["("]);
        match trailing_digits {
            1 => buffer.push("[0-9]"),
            2 => buffer.push("0|[1-9][0-9]?"),
            _ => buffer.push("0|[1-9][0-9]{0,").push_number(trailing_digits as u128 - 1).push("}"),
        };
        buffer.push("|").push_at_most(max, 1, trailing_digits).push(")");
        buffer
    }

    pub const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.length).0) {
            Ok(text) => text,
            Err(_) => unreachable!(),
        }
    }

    /// Appends the pattern for a number of at most `max` that has a first digit of at least
    /// `min_digit`, and `trailing_digits` more digits. Either the first digit is below that of
    /// `max` and the others are unconstrained, or it is equal and the others are bounded
    /// recursively.
    const fn push_at_most(
        &mut self,
        max: u128,
        min_digit: u128,
        trailing_digits: u32,
    ) -> &mut Self {
        let (first, rest) = (max / 10u128.pow(trailing_digits), max % 10u128.pow(trailing_digits));
        if trailing_digits == 0 {
            return self.push_digit_between(min_digit, first);
        }
        if first == min_digit {
            return self.push_number(first).push_at_most(rest, 0, trailing_digits - 1);
        }
        self.push("(").push_digit_between(min_digit, first - 1).push("[0-9]");
        if trailing_digits > 1 {
            self.push("{").push_number(trailing_digits as u128).push("}");
        }
        self.push("|").push_number(first).push_at_most(rest, 0, trailing_digits - 1).push(")")
    }

    const fn push_digit_between(&mut self, min_digit: u128, max_digit: u128) -> &mut Self {
        if min_digit == max_digit {
            return self.push_number(min_digit);
        }
        self.push("[").push_number(min_digit).push("-").push_number(max_digit).push("]")
    }

    const fn push_number(&mut self, number: u128) -> &mut Self {
        if number >= 10 {
            self.push_number(number / 10);
        }
        self.bytes[self.length] = b'0' + (number % 10) as u8;
        self.length += 1;
        self
    }

    const fn push(&mut self, text: &str) -> &mut Self {
        let unused = self.bytes.split_at_mut(self.length).1;
        unused.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
        self.length += text.len();
        self
    }
}
