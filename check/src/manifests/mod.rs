//! Checks manifest files, and reports each finding with its line. The `structural` program is built
//! on this module.
//!
//! ```
//! use structural_schema_check::Release;
//! use structural_schema_check::manifests::{Catalog, Objects};
//!
//! let crd = "
//! apiVersion: apiextensions.k8s.io/v1
//! kind: CustomResourceDefinition
//! metadata: {name: backups.example.com}
//! spec:
//!   group: example.com
//!   scope: Namespaced
//!   names: {kind: Backup, plural: backups}
//!   versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
//! ";
//! let mut catalog = Catalog::new(Release::default(), Objects::Applied);
//! assert_eq!(catalog.add_crds(crd.as_bytes()).findings, []);
//!
//! let object = b"apiVersion: example.com/v1\nkind: Backup\nmetadata: {name: a}\nspce: {}\n";
//! let report = catalog.check_objects(object);
//! assert_eq!((report.findings[0].line, &*report.findings[0].field), (4, "spce"));
//! ```

pub(crate) mod apply_size;
mod catalog;
pub(crate) mod comparison;
mod file;
mod group_kind;
mod object_checks;
mod report;

pub use crate::yaml::read::MAX_FILE_BYTES;
pub use catalog::{Catalog, CheckedCrds, Objects};
pub use comparison::{Comparison, CrdSet, InvalidCrd, RepeatedName};
pub use file::{File, Part};
pub use group_kind::GroupKind;
pub use report::{Counts, Finding, Report, Severity};

use crate::yaml::read::{FileText, YamlError, YamlNode};
use serde_json::Value;

const CRD_GROUP: &str = "apiextensions.k8s.io";
const CRD_KIND: &str = "CustomResourceDefinition";

/// A CRD that was found in a file. It may be invalid.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FoundCrd {
    /// The line at which the CRD starts.
    pub line: usize,
    /// The CRD, as kubectl would send it.
    pub crd: Value,
    /// The parts of the CRD's document that kubectl silently ignores, such as a duplicate key.
    pub warnings: Vec<YamlError>,
}

/// Returns the CRDs among the documents of the YAML or JSON `file`.
///
/// It fails at the first document that cannot be parsed, and for a CRD that kubectl would corrupt
/// because `file` is not UTF-8.
pub fn find_crds(file: &[u8]) -> Result<Vec<FoundCrd>, YamlError> {
    let (text, mut crds) = (FileText::decode_file(file)?, Vec::new());
    for raw_document in text.split_documents() {
        let raw_document = raw_document?;
        let mut document = raw_document.parse_document()?;
        for node in document.objects.iter().filter(|node| is_crd(node)) {
            document.encoding_error.clone().map_or(Ok(()), Err)?;
            let warnings = std::mem::take(&mut document.warnings);
            crds.push(FoundCrd { line: node.line, crd: document.to_json(node), warnings });
        }
    }
    Ok(crds)
}

/// Returns the group in the `apiVersion` of `object`.
fn get_group<'n>(object: &'n YamlNode) -> &'n str {
    object.get_string("apiVersion").split('/').next().unwrap_or_default()
}

pub(crate) fn is_crd(object: &YamlNode) -> bool {
    object.get_string("kind") == CRD_KIND && get_group(object) == CRD_GROUP
}
