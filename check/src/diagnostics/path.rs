//! Paths into a document: the public [`FieldPath`], and [`LazyPath`], which allocates only when a
//! violation is reported.

use std::fmt::{self, Display, Formatter};
use std::ops::Deref;
use structural_schema_types::{Schema, Step};

/// The path from the root of a document to a value. It dereferences to a slice of its steps.
///
/// It displays as `spec.rules[0].headers[accept]`. The root path has no steps and displays as an
/// empty string.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldPath(Vec<PathStep>);

/// One step of a [`FieldPath`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PathStep {
    /// A field of an object, by its JSON name, which may contain dots.
    Field(String),
    /// An item of a list, by its index.
    Index(usize),
    /// A value of a map, by a key that the schema allows through `additionalProperties`.
    Key(String),
}

impl FieldPath {
    /// Formats the path with `[*]` for each index and map key, such as `spec.rules[*].path`.
    pub fn with_wildcards(&self) -> String {
        fmt::from_fn(|f| self.write_steps(true, f)).to_string()
    }

    fn write_steps(&self, uses_wildcards: bool, f: &mut Formatter<'_>) -> fmt::Result {
        self.iter().enumerate().try_for_each(|(position, step)| match step {
            PathStep::Field(name) => write!(f, "{}{name}", if position == 0 { "" } else { "." }),
            _ if uses_wildcards => f.write_str("[*]"),
            PathStep::Index(index) => write!(f, "[{index}]"),
            PathStep::Key(key) => write!(f, "[{key}]"),
        })
    }
}

impl Display for FieldPath {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_steps(false, f)
    }
}

impl Deref for FieldPath {
    type Target = [PathStep];

    fn deref(&self) -> &[PathStep] {
        &self.0
    }
}

impl FromIterator<PathStep> for FieldPath {
    fn from_iter<I: IntoIterator<Item = PathStep>>(steps: I) -> Self {
        FieldPath(steps.into_iter().collect())
    }
}

/// The location of a violation. It displays as the field path that the server reports.
pub(crate) trait Location: Display {
    /// Returns the path in the document.
    fn to_field_path(&self) -> FieldPath;
}

impl<L: Location + ?Sized> Location for &L {
    fn to_field_path(&self) -> FieldPath {
        (**self).to_field_path()
    }
}

/// A literal path of field names and indices, such as `spec.versions[0].name`.
impl Location for str {
    fn to_field_path(&self) -> FieldPath {
        let step = |part: &str| match part.strip_suffix(']').and_then(|index| index.parse().ok()) {
            Some(index) => PathStep::Index(index),
            None => PathStep::Field(part.to_owned()),
        };
        self.split(['.', '[']).filter(|part| !part.is_empty()).map(step).collect()
    }
}

impl Location for FieldPath {
    fn to_field_path(&self) -> FieldPath {
        self.clone()
    }
}

/// A document `location` that the server reports under a different path, `server_field`.
///
/// For example, the server reports `spec.versions[0].name` as `spec.version`.
pub(crate) struct AliasedLocation<N, L> {
    pub server_field: N,
    pub location: L,
}

impl<N: Display, L> Display for AliasedLocation<N, L> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.server_field.fmt(f)
    }
}

impl<N: Display, L: Location> Location for AliasedLocation<N, L> {
    fn to_field_path(&self) -> FieldPath {
        self.location.to_field_path()
    }
}

#[derive(Clone, Copy)]
pub(crate) enum PathSegment<'a> {
    /// A field, displayed as `.name`.
    Field(&'a str),
    /// A map key, displayed as `[key]`.
    Key(&'a str),
    /// A map key that the server displays as `.key`.
    DottedKey(&'a str),
    /// A list index, displayed as `[0]`.
    Index(usize),
    /// A step within a schema, such as `.properties[name]`.
    Schema(Step<'a>),
    /// All steps of another location, displayed after a dot.
    Nested(&'a dyn Location),
}

impl<'a> From<Step<'a>> for PathSegment<'a> {
    fn from(step: Step<'a>) -> Self {
        PathSegment::Schema(step)
    }
}

/// A path in the server's notation, stored as a linked list of borrowed segments on the stack.
#[derive(Clone, Copy)]
pub(crate) struct LazyPath<'a>(Option<(&'a LazyPath<'a>, PathSegment<'a>)>);

impl<'a> LazyPath<'a> {
    pub const ROOT: LazyPath<'static> = LazyPath(None);

    /// Creates the path of the root's field `name`.
    pub fn new(name: &'a str) -> Self {
        LazyPath::ROOT.join_field(name)
    }

    /// Creates a path with the steps of `location`.
    pub fn from_location(location: &'a dyn Location) -> Self {
        LazyPath::ROOT.join_location(location)
    }

    pub fn join(&'a self, segment: impl Into<PathSegment<'a>>) -> Self {
        LazyPath(Some((self, segment.into())))
    }

    pub fn join_location(&'a self, steps: &'a dyn Location) -> Self {
        LazyPath(Some((self, PathSegment::Nested(steps))))
    }

    pub fn join_field(&'a self, name: &'a str) -> Self {
        LazyPath(Some((self, PathSegment::Field(name))))
    }

    pub fn join_key(&'a self, key: &'a str) -> Self {
        LazyPath(Some((self, PathSegment::Key(key))))
    }

    pub fn join_index(&'a self, index: usize) -> Self {
        LazyPath(Some((self, PathSegment::Index(index))))
    }

    pub fn join_property(&'a self, name: &'a str) -> Self {
        self.join(Step::Property(name))
    }

    pub fn ends_in_branch(&self) -> bool {
        matches!(self.0, Some((_, PathSegment::Schema(Step::Branch(..)))))
    }

    pub fn is_root(&self) -> bool {
        self.0.is_none()
    }
}

impl Display for LazyPath<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Some((parent, segment)) = self.0 else { return Ok(()) };
        let dot = if parent.is_root() { "" } else { "." };
        parent.fmt(f)?;
        match segment {
            PathSegment::Field(name) | PathSegment::DottedKey(name) => write!(f, "{dot}{name}"),
            PathSegment::Key(key) => write!(f, "[{key}]"),
            PathSegment::Index(index) => write!(f, "[{index}]"),
            PathSegment::Schema(step) => write!(f, "{dot}{step}"),
            PathSegment::Nested(steps) => write!(f, "{dot}{steps}"),
        }
    }
}

impl Location for LazyPath<'_> {
    fn to_field_path(&self) -> FieldPath {
        let Some((parent, segment)) = self.0 else { return FieldPath::default() };
        let FieldPath(mut steps) = parent.to_field_path();
        let field = |name: &str| PathStep::Field(name.to_owned());
        match segment {
            PathSegment::Field(name) => steps.push(field(name)),
            PathSegment::Key(key) | PathSegment::DottedKey(key) => {
                steps.push(PathStep::Key(key.to_owned()))
            }
            PathSegment::Index(index) => steps.push(PathStep::Index(index)),
            PathSegment::Schema(Step::Property(name)) => {
                steps.extend([field("properties"), PathStep::Key(name.into())])
            }
            PathSegment::Schema(Step::Branch(junctor, index)) => {
                steps.extend([field(junctor.name()), PathStep::Index(index)])
            }
            PathSegment::Schema(keyword) => steps.push(PathStep::Field(keyword.to_string())),
            PathSegment::Nested(location) => steps.extend(location.to_field_path().0),
        }
        FieldPath(steps)
    }
}

/// Calls `visit` on `schema` and its descendants, except those inside `allOf`, `anyOf`, `oneOf` and
/// `not`.
pub(crate) fn for_each_node(
    schema: &Schema,
    path: &LazyPath,
    visit: &mut impl FnMut(&Schema, &LazyPath),
) {
    visit(schema, path);
    schema.children().for_each(|(step, child)| for_each_node(child, &path.join(step), visit));
}
