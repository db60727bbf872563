//! Validated predictions on their way from a request to a worker of the same process.
//! This only saves reading an upload twice: a worker that finds nothing here reads the stored file.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::service::upload::inspection::Inspection;
use crate::store::blobs::BlobKey;

const KEPT: usize = 16;

type Parcel = ((BlobKey, i64), Inspection);

#[derive(Default)]
pub struct Handoff(Mutex<VecDeque<Parcel>>);

impl Handoff {
    pub fn leave(&self, upload: BlobKey, revision: i64, inspection: Inspection) {
        let mut parcels = self.parcels();
        if parcels.len() == KEPT {
            parcels.pop_front();
        }
        parcels.push_back(((upload, revision), inspection));
    }

    pub(super) fn take(&self, upload: &BlobKey, revision: i64) -> Option<Inspection> {
        let mut parcels = self.parcels();
        let position =
            parcels.iter().position(|((blob, number), _)| blob == upload && *number == revision)?;
        parcels.remove(position).map(|(_, inspection)| inspection)
    }

    fn parcels(&self) -> MutexGuard<'_, VecDeque<Parcel>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
