//! The `structural diff` command.

use crate::CommandOutcome;
use crate::inputs::Inputs;
use crate::output::{
    ERROR_STYLE, OutputFormat, escape_control_characters, format_count, print_warning,
};
use crate::walk::WalkArguments;
use anyhow::{Result, ensure};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use structural_schema_check::Release;
use structural_schema_check::manifests::{Comparison, CrdSet};

/// The number of characters on a line of a command, before its continuation mark.
const COMMAND_WIDTH: usize = 98;

#[derive(clap::Args)]
pub struct DiffArguments {
    /// A file or directory with the released CRDs, or - for standard input
    old: PathBuf,
    /// A file or directory with the CRDs that replace them, or - for standard input
    new: PathBuf,
    /// Accept the change or the cause with this name, such as cause:new-bounds; may be repeated
    #[arg(long, value_name = "NAME")]
    accept: Vec<String>,
    /// List every change, instead of each cause once
    #[arg(long, short)]
    verbose: bool,
    /// The Kubernetes release to validate against
    #[arg(long, value_name = "RELEASE", default_value_t)]
    kubernetes: Release,
    #[command(flatten)]
    walk: WalkArguments,
    /// The output format of the changes
    #[arg(long, short, value_name = "FORMAT", default_value = "text")]
    output: OutputFormat,
}

pub fn run_diff(arguments: &DiffArguments, writer: &mut impl Write) -> Result<CommandOutcome> {
    ensure!(
        arguments.old != *"-" || arguments.new != *"-",
        "only one of OLD and NEW can be standard input"
    );
    let mut comparison = Comparison::new(
        arguments.kubernetes,
        &read_crds(&arguments.old, &arguments.walk)?,
        &read_crds(&arguments.new, &arguments.walk)?,
    )?;
    for name in arguments.accept.iter().filter(|name| !comparison.accept(name)) {
        print_warning(&format!("`{name}` is not the name of a cause, or of exactly one change"));
    }
    match arguments.output {
        OutputFormat::Json => {
            serde_json::to_writer_pretty(&mut *writer, &comparison).map_err(io::Error::from)?;
            writeln!(writer)?;
        }
        OutputFormat::Text => write_report(&comparison, arguments.verbose, writer)?,
    }
    Ok(if comparison.fails() { CommandOutcome::Findings } else { CommandOutcome::Passed })
}

fn write_report(comparison: &Comparison, is_verbose: bool, writer: &mut impl Write) -> Result<()> {
    if comparison.changes().next().is_some() {
        let report = if is_verbose { format!("{comparison:#}") } else { comparison.to_string() };
        writeln!(writer, "{}\n", escape_control_characters(&report, &['\n']))?;
    }
    if !comparison.fails() {
        return Ok(writeln!(writer, "No change fails.")?);
    }
    let count = format_count(comparison.failing_names().len(), "change");
    let hint = if is_verbose { "" } else { " `--verbose` lists every change." };
    let command = format_accepting_command(comparison.list_cause_names())?;
    writeln!(
        writer,
        "{ERROR_STYLE}{count} may break users.{ERROR_STYLE:#}{hint} To accept these, run:"
    )?;
    Ok(writeln!(writer, "{}", escape_control_characters(&command, &['\n']))?)
}

/// Formats this process's command line with an `--accept` for each of `names`.
fn format_accepting_command(names: Vec<String>) -> Result<String> {
    let quoter = shlex::Quoter::new().allow_nul(true);
    let mut words = Vec::new();
    for argument in std::env::args_os().skip(1) {
        words.push(quoter.quote(&argument.to_string_lossy())?.into_owned());
    }
    for name in names {
        words.push(format!("--accept {}", quoter.quote(&name)?));
    }
    let mut lines = vec!["  structural".to_owned()];
    for word in words {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < COMMAND_WIDTH => *line += &format!(" {word}"),
            _ => lines.push(format!("    {word}")),
        }
    }
    Ok(lines.join(" \\\n"))
}

fn read_crds(path: &Path, walk: &WalkArguments) -> Result<CrdSet> {
    let mut crds = CrdSet::default();
    let outcome = Inputs::with_walk_arguments(&[path.into()], walk)?
        .for_each_crd(|crd| Ok(crds.insert(crd)?))?;
    // An unread CRD would be misreported as added or removed.
    ensure!(outcome == CommandOutcome::Passed, "cannot compare without all of {}", path.display());
    Ok(crds)
}
