//! The `structural` program: argument parsing, file access and exit codes on top of
//! `structural-schema-check`.

mod batch;
mod check;
mod diff;
mod export;
mod inputs;
mod output;
mod walk;

use clap::Parser;
use std::io::Write;
use std::process::ExitCode;

/// The global allocator. With the system allocator, allocating and freeing JSON values takes a
/// fifth of a check's time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Checks, compares and documents Kubernetes CRDs and custom objects, without a cluster.
#[derive(Parser)]
#[command(name = "structural", version, after_help = AFTER_HELP)]
enum Command {
    /// Validate each CRD, and each custom object against its CRD, as strictly as kubectl does
    Check(check::CheckArguments),
    /// Report the breaking changes from the old CRDs to the new ones
    Diff(diff::DiffArguments),
    /// Print an API reference in Markdown
    Docs(export::DocsArguments),
    /// Write a JSON Schema for each served version, for editors
    JsonSchema(export::JsonSchemaArguments),
}

const AFTER_HELP: &str = "\
A path is a file, a directory, or - for standard input.
A directory is searched for .yaml, .yml and .json files, except hidden files, those in
.gitignore, Helm templates and kustomize patches.

The exit code is 0 on success, 1 for findings, and 2 if the command could not complete.";

/// The result of a command. Its discriminant is the exit code.
#[derive(Clone, Copy, PartialEq)]
enum CommandOutcome {
    Passed = 0,
    Findings = 1,
    Incomplete = 2,
}

fn main() -> ExitCode {
    let command = Command::parse();
    let mut writer = output::open_stdout();
    let outcome = match command {
        Command::Check(arguments) => check::run_check(&arguments, &mut writer),
        Command::Diff(arguments) => diff::run_diff(&arguments, &mut writer),
        Command::Docs(arguments) => export::run_docs(&arguments, &mut writer),
        Command::JsonSchema(arguments) => export::run_json_schema(&arguments, &mut writer),
    };
    let flushed = writer.flush();
    let outcome =
        outcome.and_then(|outcome| Ok(flushed.map(|()| outcome)?)).unwrap_or_else(|error| {
            if !output::is_closed_pipe(&error) {
                output::print_error(&error);
            }
            CommandOutcome::Incomplete
        });
    ExitCode::from(outcome as u8)
}
