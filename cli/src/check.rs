//! The `structural check` command.

use crate::CommandOutcome;
use crate::batch::{self, iter_batches};
use crate::inputs::Inputs;
use crate::output::{
    EMPHASIS_STYLE, ERROR_STYLE, OutputFormat, WARNING_STYLE, escape_control_characters,
    format_count, print_error,
};
use crate::walk::{SkippedPaths, WalkArguments};
use anyhow::{Result, ensure};
use serde::{Serialize, Serializer};
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;
use structural_schema_check::Release;
use structural_schema_check::manifests::{
    Catalog, Counts, Finding, GroupKind, Objects, Report, Severity,
};

#[derive(clap::Args)]
pub struct CheckArguments {
    /// Files and directories with CRDs and custom objects, or - for standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// The Kubernetes release to validate against
    #[arg(long, value_name = "RELEASE", default_value_t)]
    kubernetes: Release,
    /// Audit the output of `kubectl get -o yaml`, status included
    #[arg(long)]
    stored: bool,
    /// Fail on a custom object whose CRD is not among the paths
    #[arg(long)]
    deny_missing_crds: bool,
    #[command(flatten)]
    walk: WalkArguments,
    /// The output format of the findings
    #[arg(long, short, value_name = "FORMAT", default_value = "text")]
    output: OutputFormat,
}

pub fn run_check(arguments: &CheckArguments, writer: &mut impl Write) -> Result<CommandOutcome> {
    let inputs = Inputs::with_walk_arguments(&arguments.paths, &arguments.walk)?;
    let objects = if arguments.stored { Objects::Stored } else { Objects::Applied };
    let mut catalog = Catalog::new(arguments.kubernetes, objects);
    if arguments.deny_missing_crds {
        catalog.deny_missing_crds();
    }
    batch::start_threads()?;
    let mut printer = FindingPrinter::start_output(writer, arguments.output)?;
    let mut only_batch = None;
    for (index, batch) in iter_batches(&inputs).enumerate() {
        // The second pass reports read errors.
        for (name, parts) in batch.map_parts(|part| catalog.check_crds(part)).into_iter().flatten()
        {
            parts.into_iter().try_for_each(|crds| {
                printer.print_report(name, catalog.insert_crds(crds.with_file_name(name)))
            })?;
        }
        only_batch = (index == 0).then_some(batch);
    }
    // Most inputs fit in one batch, which the second pass reuses.
    let reread_batches = only_batch.is_none().then(|| iter_batches(&inputs)).into_iter().flatten();
    let mut is_complete = true;
    for batch in only_batch.into_iter().chain(reread_batches) {
        batch
            .skip_reasons
            .iter()
            .for_each(|reason| printer.summary.skipped_paths.add_path(*reason));
        for file in batch.map_parts(|part| catalog.check_part(part)) {
            match file {
                Ok((name, parts)) => {
                    parts.into_iter().try_for_each(|report| printer.print_report(name, report))?
                }
                Err(error) => {
                    is_complete = false;
                    print_error(error);
                }
            }
        }
    }
    // The process is about to exit, so skip the single-threaded deallocation of all schemas.
    std::mem::forget(catalog);
    let Summary { counts, errors, .. } = printer.print_summary()?;
    if !is_complete {
        return Ok(CommandOutcome::Incomplete);
    }
    let advice = "an object is checked only if its CRD is among the paths";
    if errors > 0 && (counts.crds + counts.objects > 0 || arguments.deny_missing_crds) {
        return Ok(CommandOutcome::Findings);
    }
    ensure!(counts.crds + counts.objects > 0, "found nothing to check in {inputs}; {advice}");
    // `kubectl get` prints an empty list even when it fails.
    ensure!(
        counts.objects > 0 || !arguments.stored,
        "found no stored object in {inputs}; {advice}"
    );
    Ok(CommandOutcome::Passed)
}

#[derive(Default, Serialize)]
struct Summary {
    #[serde(flatten)]
    counts: Counts,
    errors: usize,
    warnings: usize,
    #[serde(serialize_with = "serialize_kind_counts")]
    skipped_kinds: BTreeMap<GroupKind, usize>,
    skipped_paths: SkippedPaths,
}

fn serialize_kind_counts<S: Serializer>(
    counts: &BTreeMap<GroupKind, usize>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(counts.iter().map(|(kind, count)| (kind.to_string(), count)))
}

#[derive(Serialize)]
struct FindingInFile<'a> {
    file: &'a str,
    #[serde(flatten)]
    finding: &'a Finding,
}

/// Prints each finding immediately, so that none stays in memory.
struct FindingPrinter<'a, W> {
    writer: &'a mut W,
    format: OutputFormat,
    summary: Summary,
}

impl<'a, W: Write> FindingPrinter<'a, W> {
    fn start_output(writer: &'a mut W, format: OutputFormat) -> io::Result<Self> {
        if format == OutputFormat::Json {
            write!(writer, "{{\"findings\":[")?;
        }
        Ok(FindingPrinter { writer, format, summary: Summary::default() })
    }

    fn print_report(&mut self, file: &str, report: Report) -> io::Result<()> {
        self.summary.counts += report.counts;
        for (kind, count) in report.skipped_kinds {
            *self.summary.skipped_kinds.entry(kind).or_default() += count;
        }
        for finding in &report.findings {
            let is_first = self.summary.errors + self.summary.warnings == 0;
            let (count, label, style) = match finding.severity {
                Severity::Error => (&mut self.summary.errors, "error", ERROR_STYLE),
                Severity::Warning => (&mut self.summary.warnings, "warning", WARNING_STYLE),
            };
            *count += 1;
            match self.format {
                OutputFormat::Text => {
                    write!(
                        self.writer,
                        "{EMPHASIS_STYLE}{}:{}{EMPHASIS_STYLE:#}: ",
                        escape_control_characters(file, &[]),
                        finding.line
                    )?;
                    // A message may end in a multi-line example. Indent it, so that only findings
                    // start in column 0.
                    let text = finding.to_string().replace('\n', "\n    ");
                    writeln!(
                        self.writer,
                        "{style}{label}{style:#}: {}",
                        escape_control_characters(&text, &['\n'])
                    )?;
                }
                OutputFormat::Json => {
                    writeln!(self.writer, "{}", if is_first { "" } else { "," })?;
                    serde_json::to_writer(&mut *self.writer, &FindingInFile { file, finding })?;
                }
            }
        }
        Ok(())
    }

    fn print_summary(self) -> io::Result<Summary> {
        let Summary { counts, errors, warnings, skipped_kinds, skipped_paths } = &self.summary;
        if self.format == OutputFormat::Text && !skipped_paths.is_empty() {
            writeln!(self.writer, "Skipped paths: {skipped_paths}.")?;
        }
        if self.format == OutputFormat::Text && !skipped_kinds.is_empty() {
            let kinds = skipped_kinds.iter().map(|(kind, count)| format!("{count} {kind}"));
            let kinds = kinds.collect::<Vec<_>>().join(", ");
            writeln!(self.writer, "Skipped kinds: {}.", escape_control_characters(&kinds, &[]))?;
        }
        match self.format {
            OutputFormat::Text => writeln!(
                self.writer,
                "Checked {} and {}, and skipped {}: {}, {}.",
                format_count(counts.crds, "CRD"),
                format_count(counts.objects, "object"),
                format_count(counts.skipped, "other document"),
                format_count(*errors, "error"),
                format_count(*warnings, "warning"),
            )?,
            OutputFormat::Json => writeln!(
                self.writer,
                "\n],\"summary\":{}}}",
                serde_json::to_string(&self.summary)?
            )?,
        }
        Ok(self.summary)
    }
}
