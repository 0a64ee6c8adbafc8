//! The `structural docs` and `structural json-schema` commands.

use crate::CommandOutcome;
use crate::inputs::Inputs;
use crate::walk::WalkArguments;
use anyhow::{Context, Result, bail};
use std::collections::HashMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use structural_schema_check::{to_json_schemas, to_markdown};

#[derive(clap::Args)]
pub struct DocsArguments {
    /// Files and directories with CRDs, or - for standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    walk: WalkArguments,
}

pub fn run_docs(arguments: &DocsArguments, writer: &mut impl Write) -> Result<CommandOutcome> {
    let mut references = Vec::new();
    let inputs = Inputs::with_walk_arguments(&arguments.paths, &arguments.walk)?;
    let outcome = inputs.for_each_crd(|crd| {
        let markdown = to_markdown(&crd).context("the CRD is invalid")?;
        // These names of a valid CRD are DNS names, which need no escaping.
        let [name, group, kind] = ["/metadata/name", "/spec/group", "/spec/names/kind"]
            .map(|pointer| crd.pointer(pointer).and_then(|name| name.as_str()).unwrap_or_default());
        references.push(CrdReference {
            link: format!("[{kind}](#{name}) in `{group}`"),
            anchor: name.to_owned(),
            markdown,
        });
        Ok(())
    })?;
    if let [reference] = &references[..] {
        write!(writer, "{}", reference.markdown)?;
        return Ok(outcome);
    }
    references.iter().try_for_each(|reference| writeln!(writer, "- {}", reference.link))?;
    for CrdReference { anchor, markdown, .. } in references {
        write!(writer, "\n<a id=\"{anchor}\"></a>\n\n{markdown}")?;
    }
    Ok(outcome)
}

/// The reference of one CRD, with its entry in the table of contents.
struct CrdReference {
    link: String,
    anchor: String,
    markdown: String,
}

#[derive(clap::Args)]
pub struct JsonSchemaArguments {
    /// Files and directories with CRDs, or - for standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    walk: WalkArguments,
    /// The output directory. Its files are named <group>/<kind>_<version>.json
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn run_json_schema(
    arguments: &JsonSchemaArguments,
    writer: &mut impl Write,
) -> Result<CommandOutcome> {
    let mut kinds_by_path = HashMap::new();
    Inputs::with_walk_arguments(&arguments.paths, &arguments.walk)?.for_each_crd(|crd| {
        for version in to_json_schemas(&crd).context("the CRD is invalid")? {
            let (path, text) =
                (arguments.out.join(&version.path), format!("{:#}\n", version.schema));
            let kind = &crd["spec"]["names"]["kind"];
            if let Some(other) = kinds_by_path.get(&path) {
                bail!(
                    "the schema of {kind} would overwrite that of {other} in {}; write it to \
                     another directory",
                    path.display()
                );
            }
            kinds_by_path.insert(path.clone(), kind.clone());
            write_file(&path, &text).with_context(|| format!("cannot write {}", path.display()))?;
            writeln!(writer, "{}", path.display())?;
        }
        Ok(())
    })
}

fn write_file(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, text)
}
