//! The reasons why no CEL rule can test whether two stored values deserialize to equal values.

#[derive(Clone, Copy)]
pub(crate) struct ComparisonError {
    pub kind: ComparisonErrorKind,
    /// The innermost type and field that cause the error. Both are empty if the cause is the
    /// immutable value itself.
    pub owner: &'static str,
    pub field: &'static str,
}

#[derive(Clone, Copy)]
pub(crate) enum ComparisonErrorKind {
    FreeForm,
    Resource,
    Partial,
    Converted,
    Skipped,
    SinglePrecision,
    /// A string type with several representations, by type name.
    NonCanonicalString(&'static str),
    NonCanonicalKeys,
    ParsedFormat(&'static str),
    UnboundedList,
    UnboundedSet,
    UnboundedOrder,
    UnboundedMap,
    Untyped,
    Untagged,
    SharedKey,
    NullKey,
    UnselectableName,
    FlattenedMap,
    HiddenDefault,
    TooLarge,
}

impl ComparisonError {
    pub(crate) const fn new(kind: ComparisonErrorKind) -> ComparisonError {
        ComparisonError { kind, owner: "", field: "" }
    }

    /// Sets `owner` and `field` where they are still empty. The fields of a struct variant have no
    /// owner type of their own.
    pub const fn with_location(self, owner: &'static str, field: &'static str) -> ComparisonError {
        match (self.owner.is_empty(), self.field.is_empty()) {
            _ if matches!(self.kind, ComparisonErrorKind::TooLarge) => self,
            (true, true) => ComparisonError { owner, field, ..self },
            (true, false) => ComparisonError { owner, ..self },
            _ => self,
        }
    }
}
