//! Processes files in parallel, in batches that bound memory use.

use crate::inputs::{FileContents, FileSource, InputEntry, Inputs};
use crate::walk::SkipReason;
use anyhow::{Context, Error, Result};
use rayon::prelude::*;
use structural_schema_check::manifests::{File, Part};

/// The size limit of a batch in bytes. A batch ends with the file that makes its total size exceed
/// this limit.
const BATCH_BYTES: u64 = 8 << 20;
/// The number of bytes added to the size of each file, so that empty files also fill a batch.
const BYTES_PER_FILE: u64 = 256;
/// The stack size of each worker thread in bytes. It avoids most of the library's stack growth, and
/// suffices to drop deeply nested values.
const THREAD_STACK_BYTES: usize = 32 << 20;

pub fn start_threads() -> Result<()> {
    rayon::ThreadPoolBuilder::new()
        .stack_size(THREAD_STACK_BYTES)
        .build_global()
        .context("cannot start threads")
}

/// Consecutive input files.
pub struct Batch<'a> {
    files: Vec<Result<FileContents<'a>>>,
    /// One entry for each path that was skipped between `files`.
    pub skip_reasons: Vec<SkipReason>,
}

pub fn iter_batches(inputs: &Inputs) -> impl Iterator<Item = Batch<'_>> {
    let mut entries = inputs.iter_entries();
    std::iter::from_fn(move || {
        let (mut sources, mut skip_reasons, mut bytes) = (Vec::new(), Vec::new(), 0);
        while bytes < BATCH_BYTES
            && let Some(entry) = entries.next()
        {
            bytes += BYTES_PER_FILE;
            match entry {
                InputEntry::Source(source) => {
                    bytes += source.as_ref().map_or(0, FileSource::get_size);
                    sources.push(source);
                }
                InputEntry::Skipped(reason) => skip_reasons.push(reason),
            }
        }
        let files = sources.into_par_iter().map(|source| source?.read_contents()).collect();
        (bytes > 0).then_some(Batch { files, skip_reasons })
    })
}

impl Batch<'_> {
    /// Returns, for each file in order, its name and the result of `callback` for each part, or its
    /// read error.
    pub fn map_parts<T: Send>(
        &self,
        callback: impl Fn(&Part) -> T + Sync,
    ) -> Vec<Result<(&str, Vec<T>), &Error>> {
        let process_file = |bytes| {
            let file = File::new(bytes);
            let parts: Vec<_> = file.parts().collect();
            parts.par_iter().with_max_len(1).map(&callback).collect()
        };
        // One CRD may take as long as a thousand objects, so every file must be available for work
        // stealing.
        let files = self.files.par_iter().with_max_len(1);
        files
            .map(|file| file.as_ref().map(|file| (&*file.name, process_file(&file.bytes))))
            .collect()
    }
}
