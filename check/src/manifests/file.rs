//! Splits a file into parts that can be checked independently.

use crate::yaml::read::{DocumentSplitter, FileText, RawDocument, YamlError};
use std::fmt::{self, Debug, Formatter};
use std::iter;

/// The minimum size of a part in bytes, so that scheduling it on a thread is cheap relative to
/// checking it.
const MIN_PART_BYTES: usize = 8 << 10;

/// The text of a YAML or JSON file, for a caller that distributes the work of a
/// [`Catalog`](super::Catalog) over threads.
pub struct File<'a>(Result<FileText<'a>, YamlError>);

/// One or more whole documents of a [`File`].
pub struct Part<'a> {
    start: Result<DocumentSplitter<'a>, &'a YamlError>,
    /// The number of bytes in the file after this part.
    bytes_after: usize,
}

impl<'a> File<'a> {
    /// Decodes `bytes`. [`Catalog::check_part`](super::Catalog::check_part) reports a decode error.
    pub fn new(bytes: &'a [u8]) -> Self {
        File(FileText::decode_file(bytes))
    }

    /// Returns the parts in order. Their concatenated findings equal those of the whole file.
    pub fn parts(&self) -> impl Iterator<Item = Part<'_>> {
        let mut next = Some(self.0.as_ref().map(FileText::split_documents));
        iter::from_fn(move || {
            let start = next.take()?;
            let rest = start.clone().ok().and_then(skip_one_part);
            let bytes_after = rest.as_ref().map_or(0, DocumentSplitter::count_remaining_bytes);
            next = rest.map(Ok);
            Some(Part { start, bytes_after })
        })
    }
}

/// Advances `documents` past one part. Returns `None` if that part is the last.
fn skip_one_part(mut documents: DocumentSplitter) -> Option<DocumentSplitter> {
    let max_remaining = documents.count_remaining_bytes().checked_sub(MIN_PART_BYTES)?;
    while documents.count_remaining_bytes() > max_remaining {
        _ = documents.next()?;
    }
    (documents.count_remaining_bytes() > 0).then_some(documents)
}

impl<'a> Part<'a> {
    pub(super) fn iter_documents(
        &self,
    ) -> impl Iterator<Item = Result<RawDocument<'a>, YamlError>> {
        let (mut documents, error) = (self.start.clone().ok(), self.start.as_ref().err());
        let part_documents = iter::from_fn(move || {
            documents
                .as_mut()
                .filter(|splitter| splitter.count_remaining_bytes() > self.bytes_after)?
                .next()
        });
        error.map(|error| Err(YamlError::clone(error))).into_iter().chain(part_documents)
    }
}

impl Debug for File<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_struct("File").finish_non_exhaustive()
    }
}

impl Debug for Part<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_struct("Part").finish_non_exhaustive()
    }
}
