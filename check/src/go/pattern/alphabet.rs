//! Shrinks the Unicode classes of a pattern, by merging the code points that it cannot distinguish.
//!
//! The engine compiles a class to an automaton over UTF-8, once for each repetition. For
//! `\p{L}{1,256}` that takes megabytes. After all non-ASCII letters are mapped to one code point,
//! in the pattern and in the text, it takes kilobytes.

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Repetition};
use std::borrow::Cow;
use std::collections::btree_map::{BTreeMap, Entry};

/// The first code point that is mapped. ASCII is unchanged, so assertions such as `\b` still hold.
const FIRST_MAPPED: char = '\u{80}';
/// The maximum number of non-ASCII ranges in a small class. A pattern with only small classes is
/// left unchanged.
const MAX_RANGES_IN_SMALL_CLASS: usize = 4;

/// A set of a pattern's classes, with one bit for each.
type ClassSet = u64;

/// Maps each non-ASCII code point to a representative of those that are in the same classes.
pub(super) struct Alphabet {
    /// The first code point of each interval, in ascending order, with its representative.
    intervals: Vec<(u32, char)>,
}

/// The distinct non-ASCII parts of a pattern's classes and literals.
struct ClassTable {
    classes: Vec<ClassUnicode>,
    /// The representative of the code points that are in exactly these classes.
    representatives: BTreeMap<ClassSet, char>,
}

impl Alphabet {
    /// Returns the alphabet of `pattern`, and `pattern` rewritten to match mapped text. Returns
    /// `None` if it has no large class, or more distinct ones than fit in a [`ClassSet`].
    pub fn compress_pattern(pattern: &Hir) -> Option<(Alphabet, Hir)> {
        let mut table = ClassTable { classes: Vec::new(), representatives: BTreeMap::new() };
        table.collect_classes(pattern)?;
        table.classes.iter().find(|class| class.ranges().len() > MAX_RANGES_IN_SMALL_CLASS)?;
        let alphabet = table.partition_code_points()?;
        Some((alphabet, table.rewrite_pattern(pattern)))
    }

    /// Returns the heap size in bytes.
    pub fn measure_size(&self) -> usize {
        size_of_val(&self.intervals[..])
    }

    /// Maps each character of `text` to one character.
    pub fn map_text<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if text.is_ascii() {
            return text.into();
        }
        let map_character = |c: char| {
            let count = self.intervals.partition_point(|(start, _)| *start <= u32::from(c));
            count.checked_sub(1).map_or(c, |index| self.intervals[index].1)
        };
        text.chars().map(map_character).collect()
    }
}

fn create_class(start: char, end: char) -> ClassUnicode {
    ClassUnicode::new([ClassUnicodeRange::new(start, end)])
}

fn intersect_range(class: &ClassUnicode, start: char, end: char) -> ClassUnicode {
    let mut intersection = create_class(start, end);
    intersection.intersect(class);
    intersection
}

/// Returns the classes that `pattern` matches in sequence, if it is a Unicode class or a literal.
fn list_leaf_classes(pattern: &Hir) -> Option<Vec<ClassUnicode>> {
    match pattern.kind() {
        HirKind::Class(Class::Unicode(class)) => Some(vec![class.clone()]),
        HirKind::Literal(literal) if !literal.0.is_ascii() => {
            Some(str::from_utf8(&literal.0).ok()?.chars().map(|c| create_class(c, c)).collect())
        }
        _ => None,
    }
}

impl ClassTable {
    /// Adds the classes of `pattern`. Returns `None` if they do not fit in a [`ClassSet`].
    fn collect_classes(&mut self, pattern: &Hir) -> Option<()> {
        for class in list_leaf_classes(pattern).into_iter().flatten() {
            let non_ascii = intersect_range(&class, FIRST_MAPPED, char::MAX);
            if !non_ascii.ranges().is_empty() && !self.classes.contains(&non_ascii) {
                if self.classes.len() == ClassSet::BITS as usize {
                    return None;
                }
                self.classes.push(non_ascii);
            }
        }
        pattern.kind().subs().iter().try_for_each(|part| self.collect_classes(part))
    }

    /// Assigns one representative to each combination of classes that contains a code point.
    fn partition_code_points(&mut self) -> Option<Alphabet> {
        // Each range toggles the bit of its class at its start, and again after its end.
        let mut toggles = vec![(u32::from(FIRST_MAPPED), 0)];
        for (index, class) in self.classes.iter().enumerate() {
            for range in class.ranges() {
                let bounds = [u32::from(range.start()), u32::from(range.end()) + 1];
                toggles.extend(bounds.map(|bound| (bound, 1 << index)));
            }
        }
        toggles.sort_unstable();
        let (mut intervals, mut members, mut unused) = (Vec::new(), 0, FIRST_MAPPED..=char::MAX);
        for group in toggles.chunk_by(|left, right| left.0 == right.0) {
            members = group.iter().fold(members, |members, (_, bit)| members ^ bit);
            let representative = match self.representatives.entry(members) {
                Entry::Occupied(entry) => *entry.get(),
                Entry::Vacant(entry) => *entry.insert(unused.next()?),
            };
            intervals.push((group[0].0, representative));
        }
        Some(Alphabet { intervals })
    }

    fn rewrite_class(&self, class: &ClassUnicode) -> Hir {
        let non_ascii = intersect_range(class, FIRST_MAPPED, char::MAX);
        let bit =
            self.classes.iter().position(|other| *other == non_ascii).map_or(0, |index| 1 << index);
        let members = self.representatives.iter().filter(|(members, _)| *members & bit != 0);
        let mut rewritten = ClassUnicode::new(members.map(|(_, c)| ClassUnicodeRange::new(*c, *c)));
        rewritten.union(&intersect_range(class, '\0', '\x7f'));
        Hir::class(Class::Unicode(rewritten))
    }

    fn rewrite_pattern(&self, pattern: &Hir) -> Hir {
        if let Some(classes) = list_leaf_classes(pattern) {
            return Hir::concat(classes.iter().map(|class| self.rewrite_class(class)).collect());
        }
        let parts = pattern.kind().subs().iter().map(|part| self.rewrite_pattern(part));
        match pattern.kind() {
            HirKind::Repetition(repetition) => Hir::repetition(Repetition {
                sub: Box::new(Hir::concat(parts.collect())),
                ..*repetition
            }),
            HirKind::Alternation(_) => Hir::alternation(parts.collect()),
            HirKind::Concat(_) | HirKind::Capture(_) => Hir::concat(parts.collect()),
            _ => pattern.clone(),
        }
    }
}
