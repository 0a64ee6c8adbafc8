//! Grows the stack for recursion, in proportion to the nesting depth of the input.
//!
//! The frame sizes are those of an unoptimized build. `tests/limits.rs` verifies them with the
//! deepest inputs.

/// The stack size in bytes that a check needs at nesting depth 0.
const BASE_BYTES: usize = 256 << 10;

/// A kind of recursive traversal, with its number of levels.
#[derive(Clone, Copy)]
pub(crate) enum RecursionDepth {
    /// The nesting depth of lists and objects in a document that is serialized and parsed.
    Serialization(usize),
    /// The nesting depth of lists and objects in a document that is checked.
    Document(usize),
    /// The nesting depth of groups in a regular expression that is compiled.
    Pattern(usize),
    /// An upper bound on the parser's recursion depth for the source of a CEL expression.
    Parsing(usize),
    /// The depth of the syntax tree of a CEL expression that is compiled.
    Compilation(usize),
    /// The depth of the syntax tree of a CEL expression that is evaluated.
    Evaluation(usize),
}

/// Runs `callback` on the current stack if the remaining space suffices for `depth`, and otherwise
/// on a new stack.
pub(crate) fn ensure_stack<T>(depth: RecursionDepth, callback: impl FnOnce() -> T) -> T {
    let bytes = BASE_BYTES
        + match depth {
            RecursionDepth::Serialization(levels) | RecursionDepth::Evaluation(levels) => {
                levels * (16 << 10)
            }
            RecursionDepth::Document(levels) | RecursionDepth::Pattern(levels) => {
                levels * (32 << 10)
            }
            RecursionDepth::Parsing(levels) => levels * (256 << 10),
            RecursionDepth::Compilation(levels) => levels * (64 << 10),
        };
    // The extra 2 MiB let nested calls run without allocating another stack.
    stacker::maybe_grow(bytes, bytes + (2 << 20), callback)
}
