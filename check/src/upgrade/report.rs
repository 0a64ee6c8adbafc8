//! Formats changes for a review: grouped by cause, or one by one.

use super::cause::Cause;
use super::change::{Change, ChangeKind, Changes};
use super::names::{AmbiguousNames, MAX_NAME_BYTES};
use crate::solver::ObjectExcerpt;
use std::collections::{HashMap, HashSet};
use std::fmt::{self, Debug, Display, Formatter};
use textwrap::{Options, WordSplitter};

/// The number of characters at which a report wraps its lines.
pub(crate) const LINE_WIDTH: usize = 100;
/// The number of characters above which an example shows only the path to its field.
const MAX_EXAMPLE_LENGTH: usize = 180;
/// The maximum number of safe changes that a report lists: first if it has failing changes, and
/// second if it has none.
const MAX_SAFE_CHANGES: [usize; 2] = [4, 20];

const STORED_OBJECTS_HINT: &str = "\
Before you apply the new CRD, find the stored objects that it rejects or prunes:
  kubectl get KIND --all-namespaces -o yaml | structural check --stored NEW_CRD_FILE -";

/// The changes to several CRDs, as a report.
pub(crate) struct ChangeReport<'a> {
    /// Each change with the name of its CRD, which is empty for a single unnamed CRD.
    changes: Vec<(&'a str, &'a Change)>,
    ambiguous_names: AmbiguousNames,
    /// Whether the advice may mention serde's attributes.
    pub is_from_serde: bool,
}

/// The failing changes that have one cause.
struct CauseGroup<'a> {
    /// The name that accepts the group.
    name: String,
    parts: Vec<(&'a str, &'a Change)>,
}

impl<'a> ChangeReport<'a> {
    pub fn new(crds: &[(&'a str, &'a Changes)]) -> Self {
        let changes = crds.iter().flat_map(|(crd, changes)| changes.iter().map(|one| (*crd, one)));
        ChangeReport {
            changes: changes.collect(),
            ambiguous_names: AmbiguousNames::new(crds.iter().map(|(_, changes)| *changes)),
            is_from_serde: false,
        }
    }

    /// Returns the name of each cause of a failing change, in the order of the report.
    #[cfg_attr(not(feature = "yaml"), expect(dead_code, reason = "only `Comparison` calls it"))]
    pub fn list_cause_names(&self) -> Vec<String> {
        self.group_by_cause().into_iter().map(|group| group.name).collect()
    }

    /// Returns the name of each failing change.
    #[cfg_attr(not(feature = "yaml"), expect(dead_code, reason = "only `Comparison` calls it"))]
    pub fn list_failing_names(&self) -> Vec<String> {
        self.iter_changes(true).map(|(crd, change)| self.qualify_name(crd, change)).collect()
    }

    fn qualify_name(&self, crd: &str, change: &Change) -> String {
        self.ambiguous_names.qualify_name(crd, change.name())
    }

    fn iter_changes(&self, is_failing: bool) -> impl Iterator<Item = (&'a str, &'a Change)> {
        self.changes.iter().copied().filter(move |(_, change)| change.fails() == is_failing)
    }

    fn group_by_cause(&self) -> Vec<CauseGroup<'a>> {
        let (mut groups, mut indices) = (Vec::<CauseGroup>::new(), HashMap::new());
        for (crd, part) in self
            .iter_changes(true)
            .flat_map(|(crd, change)| change.iter_parts().map(move |part| (crd, part)))
        {
            let name = self.ambiguous_names.qualify_name(crd, part.format_cause_name());
            let index = *indices.entry(name.clone()).or_insert(groups.len());
            if index == groups.len() {
                groups.push(CauseGroup { name, parts: Vec::new() });
            }
            groups[index].parts.push((crd, part));
        }
        let merged_names: HashSet<_> = self
            .iter_changes(true)
            .filter(|(_, change)| change.iter_parts().count() > 1)
            .map(|(crd, change)| self.qualify_name(crd, change))
            .collect();
        for group in &mut groups {
            // For a group of one change, prefer the change's own name, which is more specific,
            // unless it would accept another cause too.
            if let [(crd, part)] = group.parts[..]
                && let name = self.qualify_name(crd, part)
                && part.name().len() <= MAX_NAME_BYTES
                && !merged_names.contains(&name)
            {
                group.name = name;
            }
        }
        groups.sort_by_cached_key(|group| group.parts.iter().map(|part| part.1.get_rank()).min());
        groups
    }

    fn format_heading(&self) -> String {
        let counts = match (self.changes.len(), self.iter_changes(true).count()) {
            (0, _) => return "no changes".into(),
            (1, 0) => "1 change, which is safe".into(),
            (1, _) => "1 change, which fails".into(),
            (total, 0) => format!("{total} changes, all safe"),
            (total, 1) => format!("{total} changes, of which 1 fails"),
            (total, failing) => format!("{total} changes, of which {failing} fail"),
        };
        match self.list_crds()[..] {
            [""] => counts,
            [crd] => format!("{crd}: {counts}"),
            ref crds => format!("{} CRDs: {counts}", crds.len()),
        }
    }

    fn list_crds(&self) -> Vec<&'a str> {
        list_distinct(self.changes.iter().map(|(crd, _)| *crd))
    }

    fn get_advice<'c>(&self, change: &'c Change) -> &'c str {
        change.serde_advice.as_ref().filter(|_| self.is_from_serde).unwrap_or(&change.advice)
    }

    fn write_group(&self, group: &CauseGroup, names_crds: bool, lines: &mut WrappedLines) {
        let parts = || group.parts.iter().map(|(_, part)| *part);
        let shown = parts().min_by_key(|part| (part.get_rank(), part.path.0.len()));
        let shown = shown.expect("a group has a change");
        lines.add_wrapped("", format!("{}: {}", group.name, group.format_title()));
        let fields = list_distinct(parts().map(|part| match &part.cause {
            Cause::FreeFormTyped(root) => root.to_string(),
            _ => part.field.clone(),
        }));
        let versions = list_distinct(parts().map(|part| &part.version));
        let crds = list_distinct(group.parts.iter().map(|(crd, _)| crd).filter(|_| names_crds));
        let is_named_by_change = group.name.ends_with(&shown.name());
        let scope = [
            format_first_items("at", &fields, 110).filter(|_| !is_named_by_change),
            format_first_items("in", &versions, 60).filter(|_| !is_named_by_change),
            format_first_items("of", &crds, 40),
        ];
        let scope: Vec<_> = scope.into_iter().flatten().collect();
        if !scope.is_empty() {
            let count = group.count_changes();
            let noun = if count == 1 { "change" } else { "changes" };
            lines.add_wrapped("  ", format!("{count} {noun} {}.", scope.join(", ")));
        }
        lines.add_wrapped("  ", shown.describe_impact().to_owned() + " " + self.get_advice(shown));
        let detail = match group.format_title() == shown.own_message {
            true if fields.len() == 1 => String::new(),
            true => format!(" for {}", shown.field),
            false => format!(" for {} ({})", shown.field, shown.own_message),
        };
        for (label, object) in shown.iter_examples() {
            let excerpt = ObjectExcerpt(object).format_inline(&shown.path, MAX_EXAMPLE_LENGTH);
            let detail = if shown.previous.as_ref() == Some(object) { "" } else { &detail };
            lines.add_wrapped("  ", format!("{label}{detail}: {excerpt}"));
        }
    }

    fn write_change(&self, name: &str, change: &Change, lines: &mut WrappedLines) {
        lines.add_wrapped("", format!("{name}: {}", change.message));
        if change.fails() {
            lines.add_wrapped("  ", change.describe_impact());
            for (label, object) in change.iter_examples() {
                lines.add_wrapped("  ", format!("{label}:"));
                lines.add_wrapped("    ", ObjectExcerpt(object));
            }
            lines.add_wrapped("  ", self.get_advice(change));
        }
    }
}

/// `{:#}` prints every change, and otherwise each cause is printed once.
impl Display for ChangeReport<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (mut lines, groups) = (WrappedLines::default(), self.group_by_cause());
        let names_crds = self.list_crds().len() > 1;
        let format_name = |crd, change: &Change| match names_crds && change.subject != crd {
            true => format!("{crd}/{}", change.name()),
            false => change.name(),
        };
        lines.add_wrapped("", self.format_heading());
        for group in groups.iter().filter(|_| groups.len() > 1 || f.alternate()) {
            let summary =
                format!("{:>5}  {}: {}", group.count_changes(), group.name, group.format_title());
            lines.add_truncated(&summary);
        }
        if f.alternate() {
            for (crd, change) in self.iter_changes(true) {
                lines.add_blank();
                self.write_change(&format_name(crd, change), change, &mut lines);
            }
        } else {
            for group in &groups {
                lines.add_blank();
                self.write_group(group, names_crds, &mut lines);
            }
        }
        let affects_objects = |(_, change): (_, &Change)| change.example.is_some();
        if self.iter_changes(true).any(affects_objects) {
            lines.add_blank();
            lines.add_wrapped("", STORED_OBJECTS_HINT);
        }
        let mut safe_changes: Vec<_> = self.iter_changes(false).collect();
        safe_changes.sort_by_key(|(_, change)| change.get_rank());
        let limit = MAX_SAFE_CHANGES[usize::from(groups.is_empty())];
        let limit =
            if f.alternate() || safe_changes.len() == limit + 1 { usize::MAX } else { limit };
        if !safe_changes.is_empty() {
            lines.add_blank();
        }
        for (crd, change) in safe_changes.iter().take(limit) {
            self.write_change(&format_name(crd, change), change, &mut lines);
        }
        if let Some(count @ 1..) = safe_changes.len().checked_sub(limit) {
            lines.add_wrapped("", format!("... and {count} more safe changes"));
        }
        f.write_str(&lines.0.join("\n"))
    }
}

impl CauseGroup<'_> {
    fn count_changes(&self) -> usize {
        list_distinct(self.parts.iter().map(|(crd, part)| (crd, part.name()))).len()
    }

    fn format_title(&self) -> String {
        let first = self.parts[0].1;
        let general = first.cause.describe_general().filter(|_| self.parts.len() > 1);
        general.map_or_else(|| first.own_message.clone(), |(_, title)| title)
    }
}

impl Change {
    /// Returns the key by which a report sorts changes, with data loss first.
    fn get_rank(&self) -> u8 {
        match (self.kind, &self.cause) {
            (ChangeKind::Pruned, Cause::Individual) => 0,
            (ChangeKind::Pruned, Cause::FreeFormTyped(_)) => 1,
            (ChangeKind::Pruned, _) => 2,
            (ChangeKind::Removed, _) => 3,
            (ChangeKind::Default, _) | (_, Cause::NullDefaulted) => 4,
            (ChangeKind::Refused, _) => 5,
            (ChangeKind::Merging, _) => 6,
            (ChangeKind::Unproven, _) => 7,
            (ChangeKind::Note, _) => 8,
            (ChangeKind::Added | ChangeKind::Loosened, _) => 9,
        }
    }

    fn describe_impact(&self) -> &'static str {
        match (self.kind, &self.cause) {
            (ChangeKind::Refused, _) if self.other_version.is_some() => {
                "Clients of that version receive stored objects that it rejects."
            }
            (ChangeKind::Pruned, _) if self.other_version.is_some() => {
                "Any write through that version, even of a label, erases the value."
            }
            (ChangeKind::Pruned, Cause::NullNotStored) => {
                "Stored nulls are dropped, and server-side apply now rejects manifests with one."
            }
            (_, Cause::NullDefaulted) => "Stored and applied nulls are read as the default.",
            (ChangeKind::Refused, _) if self.previous.is_some() => {
                "An update that was allowed is now refused."
            }
            (ChangeKind::Refused, _) => {
                "The new CRD rejects such a value, which can block updates of a stored object."
            }
            (ChangeKind::Pruned, _) => {
                "Stored objects lose this value, and manifests that set it are refused or ignored."
            }
            (ChangeKind::Default, _) => "Objects that omit the field change their meaning.",
            (ChangeKind::Merging, _) => {
                "Under server-side apply, managers may conflict or remove each other's values."
            }
            (ChangeKind::Removed, _) => "Clients and scripts that use it stop working.",
            (ChangeKind::Unproven, _) => {
                "The change could not be proved safe, and no object was found that it breaks."
            }
            (ChangeKind::Added | ChangeKind::Loosened | ChangeKind::Note, _) => "",
        }
    }

    fn iter_examples(&self) -> impl Iterator<Item = (&'static str, &serde_json::Value)> {
        let label = if self.previous.is_some() { "Updated" } else { "Example" };
        let examples = [("Stored", &self.previous), (label, &self.example)].into_iter();
        examples.filter_map(|(label, object)| Some((label, object.as_ref()?)))
    }
}

/// Lines of at most [`LINE_WIDTH`] characters.
#[derive(Default)]
pub(crate) struct WrappedLines(pub Vec<String>);

impl WrappedLines {
    fn add_blank(&mut self) {
        self.0.push(String::new());
    }

    /// Adds each line of `text` after `indent`. A continuation line is indented further.
    pub fn add_wrapped(&mut self, indent: &str, text: impl Display) {
        let continuation = format!("{indent}  ");
        let options = Options::new(LINE_WIDTH)
            .word_splitter(WordSplitter::NoHyphenation)
            .initial_indent(indent)
            .subsequent_indent(&continuation);
        for line in text.to_string().lines() {
            self.0.extend(textwrap::wrap(line, &options).into_iter().map(String::from));
        }
    }

    fn add_truncated(&mut self, text: &str) {
        let is_whole = text.chars().count() <= LINE_WIDTH && !text.contains('\n');
        let start = text.chars().take_while(|c| *c != '\n').take(LINE_WIDTH - 3);
        self.0.push(if is_whole { text.into() } else { start.chain("...".chars()).collect() });
    }
}

fn list_distinct<T: Clone + Eq + std::hash::Hash>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    items.filter(|item| seen.insert(item.clone())).collect()
}

/// Formats `preposition` followed by as many of the non-empty `items` as fit in `max_bytes`, but at
/// least one. Returns `None` if all `items` are empty.
fn format_first_items(
    preposition: &str,
    items: &[impl AsRef<str>],
    max_bytes: usize,
) -> Option<String> {
    let items: Vec<_> = items.iter().map(AsRef::as_ref).filter(|item| !item.is_empty()).collect();
    let mut text = items.first()?.to_string();
    for (index, item) in items.iter().enumerate().skip(1) {
        if text.len() + item.len() > max_bytes {
            return Some(format!("{preposition} {text} and {} more", items.len() - index));
        }
        text = format!("{text}, {item}");
    }
    Some(format!("{preposition} {text}"))
}

impl Display for ChangeKind {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl Display for Change {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut lines = WrappedLines::default();
        ChangeReport::new(&[]).write_change(&self.name(), self, &mut lines);
        f.write_str(&lines.0.join("\n"))
    }
}

impl Display for Changes {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        ChangeReport::new(&[("", self)]).fmt(f)
    }
}

impl Debug for Changes {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}
