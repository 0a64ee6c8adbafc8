//! The conversions between the versions of `Backup`.

use super::{v1, v2};
use kube::ResourceExt;

/// Carries `spec.schedule.timeZone` while an object is in `v1`, which has no such field.
const TIME_ZONE_ANNOTATION: &str = "backup.example.com/time-zone";

impl From<v1::Backup> for v2::Backup {
    fn from(mut backup: v1::Backup) -> Self {
        let time_zone = backup.annotations_mut().remove(TIME_ZONE_ANNOTATION);
        let v1::BackupSpec { schedule, selector, storage, keep } = backup.spec;
        let schedule = v2::Schedule { cron: schedule, time_zone };
        let spec = v2::BackupSpec { schedule, selector, storage, retention: keep };
        v2::Backup { metadata: backup.metadata, spec, status: backup.status }
    }
}

impl From<v2::Backup> for v1::Backup {
    fn from(mut backup: v2::Backup) -> Self {
        match backup.spec.schedule.time_zone.take() {
            Some(name) => backup.annotations_mut().insert(TIME_ZONE_ANNOTATION.into(), name),
            None => backup.annotations_mut().remove(TIME_ZONE_ANNOTATION),
        };
        let v2::BackupSpec { schedule, selector, storage, retention } = backup.spec;
        let spec = v1::BackupSpec { schedule: schedule.cron, selector, storage, keep: retention };
        v1::Backup { metadata: backup.metadata, spec, status: backup.status }
    }
}
