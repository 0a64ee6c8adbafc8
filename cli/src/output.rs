//! Output formats and terminal colors.

use anstream::AutoStream;
use anstyle::{AnsiColor, Style};
use clap::ValueEnum;
use std::fmt::{self, Display, Write as _};
use std::io::{self, BufWriter, Write};

pub const ERROR_STYLE: Style = AnsiColor::Red.on_default().bold();
pub const WARNING_STYLE: Style = AnsiColor::Yellow.on_default().bold();
pub const EMPHASIS_STYLE: Style = Style::new().bold();

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum OutputFormat {
    Text,
    Json,
}

/// Returns buffered standard output, which strips colors unless it is a terminal.
pub fn open_stdout() -> impl Write {
    BufWriter::new(AutoStream::auto(io::stdout().lock()))
}

pub fn print_error(error: &anyhow::Error) {
    print_diagnostic(
        ERROR_STYLE,
        "error",
        escape_control_characters(&format!("{error:#}"), &['\n']),
    );
}

pub fn print_warning(message: &str) {
    print_diagnostic(WARNING_STYLE, "warning", escape_control_characters(message, &[]));
}

pub fn print_note(message: &str) {
    print_diagnostic(EMPHASIS_STYLE, "note", escape_control_characters(message, &[]));
}

/// Writes `label` in `style`, followed by `message`, to standard error. A write error is ignored:
/// it cannot be reported anywhere, and does not change the exit code.
fn print_diagnostic(style: Style, label: &str, message: impl Display) {
    _ = writeln!(anstream::stderr(), "{style}{label}{style:#}: {message}");
}

/// Whether `error` is a broken pipe, as when `head` exits early, which needs no message.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// Escapes the control characters in `text`, except those in `allowed`, to prevent terminal escape
/// injection.
pub fn escape_control_characters(text: &str, allowed: &[char]) -> impl Display {
    fmt::from_fn(move |f| {
        text.chars().try_for_each(|c| match c.is_control() && !allowed.contains(&c) {
            true => c.escape_default().fmt(f),
            false => f.write_char(c),
        })
    })
}

/// Formats `count` with `noun` in the singular or plural, such as "1 error" or "2 errors".
pub fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
