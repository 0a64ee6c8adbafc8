//! Translates a pattern from Go's syntax to the syntax of the `regex` crate.
//!
//! The two differ in what they accept and in the meaning of escapes and classes, so every element
//! is parsed and rewritten.

use super::PatternError;
use super::class::{self, PatternCursor};
use crate::input::stack::{RecursionDepth, ensure_stack};
use crate::release::{Feature, FeatureSet};

const MAX_REPEAT: u32 = 1000;
const MAX_NESTING: usize = 1000;
/// Go's limit on the number of instructions in a compiled program.
const MAX_INSTRUCTIONS: u64 = (128 << 20) / 40;

pub(crate) fn translate_pattern(pattern: &str) -> Result<String, PatternError> {
    translate_for_release(pattern, None)
}

/// Like [`translate_pattern`], but accepts only the syntax of the release of `features`, if given.
pub(super) fn translate_for_release(
    pattern: &str,
    features: Option<FeatureSet>,
) -> Result<String, PatternError> {
    let mut translator =
        PatternTranslator { input: PatternCursor::new(pattern, features), output: String::new() };
    let groups = pattern.matches('(').count().min(MAX_NESTING);
    ensure_stack(RecursionDepth::Document(groups), || {
        translator.translate_group(PatternFlags::default(), 0)
    })
    .map(|(text, _)| text)
}

#[derive(Clone, Copy, Default)]
struct PatternFlags {
    ignore_case: bool,
    multi_line: bool,
    dot_matches_newline: bool,
    lazy: bool,
}

/// The measures of a subexpression that Go limits.
#[derive(Clone, Copy)]
struct ProgramSize {
    /// The maximum product of nested repetition counts.
    repeat_product: u32,
    instructions: u64,
}

const SINGLE_INSTRUCTION: ProgramSize = ProgramSize { repeat_product: 1, instructions: 1 };

/// The subexpression at `output[start..]`, to which the next repetition operator applies.
struct RepetitionOperand {
    start: usize,
    /// The number of repetition operators applied so far. Flag groups between them allow more than
    /// one.
    repetition_count: usize,
    size: ProgramSize,
}

struct PatternTranslator<'a> {
    input: PatternCursor<'a>,
    output: String,
}

impl PatternTranslator<'_> {
    /// Translates the input up to the parenthesis that closes the group at `depth`.
    fn translate_group(
        &mut self,
        mut flags: PatternFlags,
        depth: usize,
    ) -> Result<(String, ProgramSize), PatternError> {
        if depth >= MAX_NESTING {
            return Err(PatternError::NestingTooDeep { limit: MAX_NESTING });
        }
        let outer = std::mem::take(&mut self.output);
        let mut total = ProgramSize { repeat_product: 1, instructions: 0 };
        let mut last: Option<RepetitionOperand> = None;
        let mut just_repeated = false;
        loop {
            let repetition = self.parse_repetition()?;
            if let Some((min, max)) = repetition {
                let operand = last.as_mut().ok_or(PatternError::MissingRepetitionOperand)?;
                operand.repetition_count += 1;
                if just_repeated || operand.repetition_count > MAX_NESTING {
                    return Err(PatternError::NestedRepetition);
                }
                total.instructions -= operand.size.instructions;
                self.apply_repetition(operand, min, max, flags)?;
                total.instructions += operand.size.instructions;
            } else if self.input.consume_prefix(r"\Q") {
                let (quoted, rest) =
                    self.input.rest.split_once(r"\E").unwrap_or((self.input.rest, ""));
                self.input.rest = rest;
                for c in quoted.chars() {
                    let operand = self.push_operand(
                        &apply_case_flag(class::escape_code_point(c.into()), flags),
                        SINGLE_INSTRUCTION,
                    );
                    total.replace_last_operand(&mut last, Some(operand));
                }
            } else if self.input.consume_prefix("|") {
                self.output.push('|');
                total.replace_last_operand(&mut last, None);
            } else if self.input.rest.is_empty() || self.input.rest.starts_with(')') {
                return match (self.input.consume_prefix(")"), depth) {
                    (true, 0) => Err(PatternError::UnopenedGroup),
                    (false, 1..) => Err(PatternError::UnclosedGroup),
                    _ => {
                        total.replace_last_operand(&mut last, None);
                        Ok((std::mem::replace(&mut self.output, outer), total))
                    }
                };
            } else if let Some((text, size)) = self.translate_atom(&mut flags, depth)? {
                let operand = self.push_operand(&text, size);
                total.replace_last_operand(&mut last, Some(operand));
            }
            just_repeated = repetition.is_some();
            if total.instructions > MAX_INSTRUCTIONS {
                return Err(PatternError::ProgramTooLarge);
            }
        }
    }

    fn push_operand(&mut self, text: &str, size: ProgramSize) -> RepetitionOperand {
        let start = self.output.len();
        self.output.push_str(text);
        RepetitionOperand { start, repetition_count: 0, size }
    }

    /// Translates one repeatable element. Returns `None` for a group that only sets `flags`.
    fn translate_atom(
        &mut self,
        flags: &mut PatternFlags,
        depth: usize,
    ) -> Result<Option<(String, ProgramSize)>, PatternError> {
        if self.input.consume_prefix("(") {
            let mut inner = *flags;
            if !self.parse_group_header(&mut inner)? {
                *flags = inner;
                return Ok(None);
            }
            let (text, size) = self.translate_group(inner, depth + 1)?;
            return Ok(Some((format!("(?:{text})"), size)));
        }
        let metacharacters = [
            (".", if flags.dot_matches_newline { "(?s:.)" } else { "." }),
            ("^", if flags.multi_line { "(?m:^)" } else { "^" }),
            ("$", if flags.multi_line { "(?m:$)" } else { "$" }),
            (r"\A", r"\A"),
            (r"\z", r"\z"),
            (r"\b", r"(?-u:\b)"),
            (r"\B", r"(?-u:\B)"),
        ];
        let text = match metacharacters
            .into_iter()
            .find(|(source, _)| self.input.consume_prefix(source))
        {
            Some((_, text)) => text.to_owned(),
            None => apply_case_flag(self.input.parse_character_set()?, *flags),
        };
        Ok(Some((text, SINGLE_INSTRUCTION)))
    }

    /// Parses the name or the flags after `(`. Returns whether the group has a body.
    fn parse_group_header(&mut self, flags: &mut PatternFlags) -> Result<bool, PatternError> {
        if ["?=", "?!", "?<=", "?<!"].iter().any(|start| self.input.rest.starts_with(start)) {
            return Err(PatternError::LookAround);
        }
        if self.input.rest.starts_with("?<")
            && self
                .input
                .features
                .is_some_and(|features| !features.has_feature(Feature::ShortGroupNames))
        {
            return Err(PatternError::ShortGroupName);
        }
        if self.input.consume_prefix("?P<") || self.input.consume_prefix("?<") {
            let name = self.input.take_while(|c| c.is_ascii_alphanumeric() || c == '_');
            return if !name.is_empty() && self.input.consume_prefix(">") {
                Ok(true)
            } else {
                Err(PatternError::InvalidGroupName)
            };
        }
        if !self.input.consume_prefix("?") {
            return Ok(true);
        }
        let (mut is_enabling, mut is_complete) = (true, true);
        loop {
            let flag = match self.input.next_char() {
                Some('i') => &mut flags.ignore_case,
                Some('m') => &mut flags.multi_line,
                Some('s') => &mut flags.dot_matches_newline,
                Some('U') => &mut flags.lazy,
                Some('-') if is_enabling => {
                    (is_enabling, is_complete) = (false, false);
                    continue;
                }
                Some(end @ (':' | ')')) if is_complete => return Ok(end == ':'),
                _ => return Err(PatternError::InvalidFlag),
            };
            (*flag, is_complete) = (is_enabling, true);
        }
    }

    /// Parses the minimum and maximum count of a repetition operator. Any other brace is a literal.
    fn parse_repetition(&mut self) -> Result<Option<(u32, Option<u32>)>, PatternError> {
        fn parse_count(input: &mut PatternCursor) -> Option<u32> {
            let digits = input.take_while(|c| c.is_ascii_digit());
            (digits == "0" || digits.starts_with(|c| c != '0'))
                .then(|| digits.parse().unwrap_or(u32::MAX))
        }
        fn parse_count_range(input: &mut PatternCursor) -> Option<(u32, Option<u32>)> {
            let min = parse_count(input)?;
            if input.consume_prefix(",}") {
                return Some((min, None));
            }
            let max = if input.consume_prefix(",") { parse_count(input)? } else { min };
            input.consume_prefix("}").then_some((min, Some(max)))
        }
        let mut lookahead = self.input;
        let counts = match lookahead.next_char() {
            Some('*') => Some((0, None)),
            Some('+') => Some((1, None)),
            Some('?') => Some((0, Some(1))),
            Some('{') => parse_count_range(&mut lookahead),
            _ => None,
        };
        if let Some((min, max)) = counts {
            self.input = lookahead;
            if max.is_some_and(|max| max < min) {
                return Err(PatternError::ReversedRepetition);
            }
        }
        Ok(counts)
    }

    fn apply_repetition(
        &mut self,
        operand: &mut RepetitionOperand,
        min: u32,
        max: Option<u32>,
        flags: PatternFlags,
    ) -> Result<(), PatternError> {
        let count = max.unwrap_or(min).max(1);
        let size = &mut operand.size;
        size.repeat_product =
            if max == Some(0) { 1 } else { size.repeat_product.saturating_mul(count) };
        if size.repeat_product > MAX_REPEAT {
            return Err(PatternError::RepetitionTooLarge { limit: MAX_REPEAT });
        }
        size.instructions =
            size.instructions * u64::from(count) + u64::from(max.map_or(1, |max| max - min));
        let lazy = if self.input.consume_prefix("?") != flags.lazy { "?" } else { "" };
        let max = max.map_or_default(|max| max.to_string());
        self.output.insert_str(operand.start, "(?:");
        self.output.push_str(&format!("){{{min},{max}}}{lazy}"));
        Ok(())
    }
}

impl ProgramSize {
    /// Replaces `last` with `next`, and includes the final repetition count of `last` in this
    /// total.
    fn replace_last_operand(
        &mut self,
        last: &mut Option<RepetitionOperand>,
        next: Option<RepetitionOperand>,
    ) {
        self.instructions += next.as_ref().map_or(0, |next| next.size.instructions);
        if let Some(finished) = std::mem::replace(last, next) {
            self.repeat_product = self.repeat_product.max(finished.size.repeat_product);
        }
    }
}

fn apply_case_flag(text: String, flags: PatternFlags) -> String {
    if flags.ignore_case { format!("(?i:{text})") } else { text }
}
