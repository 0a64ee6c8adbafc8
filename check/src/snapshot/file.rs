//! Reads and writes the committed file. This is the crate's only file access.

use crate::input;
use crate::manifests::{CrdSet, MAX_FILE_BYTES, is_crd};
use crate::yaml::read::{FileText, YamlError};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

pub(super) fn read_file_if_present(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    match File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
    {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(|_| Some(bytes)),
    }
}

/// Parses the CRDs in `file`. Fails if it has any other content, which an update would discard.
pub(super) fn parse_committed_crds(file: &[u8]) -> Result<CrdSet, YamlError> {
    let (text, mut crds) = (FileText::decode_file(file)?, CrdSet::default());
    for raw_document in text.split_documents() {
        let raw_document = raw_document?;
        let document = raw_document.parse_document()?;
        document.require_lossless_parse()?;
        for object in &document.objects {
            if !is_crd(object) {
                return Err(YamlError::new(
                    object.line,
                    "this document is not a CRD, and an update would discard it",
                ));
            }
            let crd = document.run_with_stack(|| input::to_stored_form(document.to_json(object)));
            crds.insert(crd)
                .map_err(|duplicate_error| YamlError::new(object.line, duplicate_error))?;
        }
    }
    Ok(crds)
}

/// Returns the comments at the top of `file`, such as a license header, which an update preserves.
pub(super) fn extract_leading_comments(file: &[u8]) -> String {
    let text = encoding_rs::UTF_8.decode(file).0;
    let is_preamble = |line: &&str| line.starts_with('#') || matches!(line.trim_end(), "" | "---");
    text.lines().take_while(is_preamble).flat_map(|line| [line.trim_end(), "\n"]).collect()
}

/// Replaces the file at `path` with `text` atomically, even if the process is killed.
pub(super) fn write_file_atomically(path: &Path, text: &str) -> io::Result<()> {
    // Resolve symbolic links, because renaming over a link would replace the link.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let directory = path.parent().ok_or(ErrorKind::IsADirectory)?;
    fs::create_dir_all(directory)?;
    // `tempfile`'s default would create the file with mode 0600.
    let mut temporary_file = tempfile::Builder::new()
        .make_in(directory, |temporary_file| File::create_new(temporary_file))?;
    temporary_file.write_all(text.as_bytes())?;
    if let Ok(replaced) = fs::metadata(&path) {
        temporary_file.as_file().set_permissions(replaced.permissions())?;
    }
    temporary_file.as_file().sync_all()?;
    temporary_file.persist(path).map(drop).map_err(|error| error.error)
}
