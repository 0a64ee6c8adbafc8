//! Conversions between `MinimalObjectMeta` and `ObjectMeta`.

use super::openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use crate::MinimalObjectMeta;

impl From<MinimalObjectMeta> for ObjectMeta {
    #[inline]
    fn from(
        MinimalObjectMeta { name, namespace, labels, annotations, finalizers }: MinimalObjectMeta,
    ) -> Self {
        ObjectMeta { name, namespace, labels, annotations, finalizers, ..ObjectMeta::default() }
    }
}

/// Drops the fields that `MinimalObjectMeta` lacks.
impl From<ObjectMeta> for MinimalObjectMeta {
    #[inline]
    fn from(
        ObjectMeta { name, namespace, labels, annotations, finalizers, .. }: ObjectMeta,
    ) -> Self {
        MinimalObjectMeta { name, namespace, labels, annotations, finalizers }
    }
}
