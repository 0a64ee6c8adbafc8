//! Identifies the kind of a document, and distinguishes built-in kinds from custom ones.

use super::get_group;
use super::report::truncate_name;
use crate::yaml::read::YamlNode;
use serde::Serialize;
use std::fmt::{self, Display, Formatter};

/// The groups that the API server serves itself, or that Kubernetes' tools use for their
/// configuration, without the suffix `.k8s.io`. Other groups with that suffix have CRDs.
const BUILT_IN_GROUPS: &str = "admission admissionregistration apidiscovery apiextensions \
     apiregistration apiserver audit authentication authorization certificates \
     client.authentication config coordination discovery events flowcontrol.apiserver imagepolicy \
     internal.apiserver kubeadm metrics networking node rbac.authorization resource scheduling \
     storage storagemigration";

/// The API group and the kind of a document. It displays as kubectl writes it: `Deployment.apps`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[non_exhaustive]
pub struct GroupKind {
    /// The API group, which is empty for the core group.
    pub group: String,
    /// The kind.
    pub kind: String,
}

impl GroupKind {
    /// Reads the group and the kind of `object`. Returns `None` if it lacks `apiVersion` or `kind`.
    pub(super) fn from_object(object: &YamlNode) -> Option<Self> {
        let (api_version, kind) = (object.get_string("apiVersion"), object.get_string("kind"));
        let group = if api_version.contains(['/', '.']) { get_group(object) } else { "" };
        (!api_version.is_empty() && !kind.is_empty())
            .then(|| GroupKind { group: truncate_name(group), kind: truncate_name(kind) })
    }

    /// Whether a cluster needs a CRD, or an extension API server, to serve this kind.
    pub(super) fn is_custom(&self) -> bool {
        let is_built_in = |group: &str| {
            group.ends_with(".config") || BUILT_IN_GROUPS.split(' ').any(|name| name == group)
        };
        // The group of a CRD must contain a dot.
        self.group.contains('.') && !self.group.strip_suffix(".k8s.io").is_some_and(is_built_in)
    }
}

impl Display for GroupKind {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let separator = if self.group.is_empty() { "" } else { "." };
        write!(f, "{}{separator}{}", self.kind, self.group)
    }
}
