//! Validated predictions on their way from a request to a worker of the same process.
//! This only saves reading an upload twice: a worker that finds nothing here reads the stored file.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::service::upload::inspection::Inspection;
use crate::store::blobs::BlobKey;

const KEPT: usize = 128;
const KEPT_UNPACKED_BYTES: usize = 256 * 1024 * 1024;
/// After this, another process has probably taken the job.
const KEPT_FOR: Duration = Duration::from_secs(5);

struct Parcel {
    upload: BlobKey,
    revision: i64,
    inspection: Inspection,
    left_at: Instant,
}

#[derive(Default)]
pub struct Handoff(Mutex<Vec<Parcel>>);

impl Handoff {
    /// When it is full the earlier parcels stay, since their jobs come first.
    pub fn leave(&self, upload: BlobKey, revision: i64, inspection: Inspection) {
        let mut parcels = self.parcels();
        parcels.retain(|parcel| parcel.left_at.elapsed() < KEPT_FOR);
        let bytes: usize = parcels.iter().map(|parcel| parcel.inspection.unpacked_bytes).sum();
        if parcels.len() < KEPT && bytes + inspection.unpacked_bytes <= KEPT_UNPACKED_BYTES {
            parcels.push(Parcel { upload, revision, inspection, left_at: Instant::now() });
        }
    }

    pub(super) fn take(&self, upload: &BlobKey, revision: i64) -> Option<Inspection> {
        let mut parcels = self.parcels();
        let position =
            parcels.iter().position(|parcel| parcel.upload == *upload && parcel.revision == revision)?;
        Some(parcels.swap_remove(position).inspection)
    }

    fn parcels(&self) -> MutexGuard<'_, Vec<Parcel>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
