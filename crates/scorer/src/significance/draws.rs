//! The random choices, made once for all systems.
//!
//! Only the generator's raw output is used, which its specification fixes. A library's way of drawing from a
//! range may change between versions.

use std::ops::Range;

use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};

use super::SAMPLES;

pub(super) const SEED: u64 = 12_345;

/// Resamples are summed this many at a time, side by side in wide integers.
pub(super) const BATCH: usize = 16;

/// More units than this are dealt at random into this many bundles, which are resampled whole. That bounds
/// time and memory with no fewer resamples, and moves an interval's width by about 1%.
const MOST_BUNDLES: usize = 4_096;

/// A bundle's weight in each resample of a batch, in a byte each.
pub(super) type Weights = u128;

/// The chance that a resample would pick a bundle more often is below 1 in 10¹³.
const MOST_PICKS: u8 = 15;

/// So many [`Weights`] can be added before a byte could overflow.
pub(super) const ADDABLE: usize = (u8::MAX / MOST_PICKS) as usize;

/// For each byte, its bits as weights.
static SPREAD: [u64; 256] = {
    let mut spread = [0; 256];
    let mut byte = 1;
    while byte < 256 {
        spread[byte] = spread[byte >> 1] << 8 | (byte & 1) as u64;
        byte += 1;
    }
    spread
};

#[derive(Clone, Copy)]
pub(super) struct Batch<'a> {
    /// For each bundle, a bit for each resample.
    swaps: &'a [[u8; 2]],
    /// How often the first resample picks each bundle, and then the first counts again. Each later resample
    /// starts one place further on.
    picks: &'a [u8],
}

impl Batch<'_> {
    /// 1 where the two systems trade their answers, else 0.
    #[inline]
    pub fn swapped(self, bundle: usize) -> Weights {
        let [low, high] = self.swaps[bundle];
        u128::from(SPREAD[usize::from(low)]) | u128::from(SPREAD[usize::from(high)]) << 64
    }

    /// How often the bootstrap picks the bundle.
    #[inline]
    pub fn picked(self, bundle: usize) -> Weights {
        u128::from_le_bytes(self.picks[bundle..bundle + BATCH].try_into().expect("a byte for each resample"))
    }

    /// One weight of [`picked`](Self::picked).
    #[inline]
    pub fn picked_by(self, sample: usize, bundle: usize) -> u8 {
        self.picks[bundle + sample]
    }
}

pub(super) struct Draws {
    /// Bundle by bundle, in random order.
    units: Vec<usize>,
    /// Both by batch, as in [`Batch`].
    swaps: Vec<[u8; 2]>,
    picks: Vec<u8>,
}

impl Draws {
    pub fn new(mut units: Vec<usize>) -> Self {
        let mut random = Pcg64Mcg::seed_from_u64(SEED);
        // Neighbours in a file are alike, which would make the rotations of one draw alike.
        for last in (1..units.len()).rev() {
            units.swap(last, index_below(last + 1, &mut random));
        }
        let bundles = units.len().min(MOST_BUNDLES);
        let mut swaps = vec![[0; 2]; SAMPLES / BATCH * bundles];
        random.fill_bytes(swaps.as_flattened_mut());

        let mut picks = vec![0; SAMPLES / BATCH * (bundles + BATCH)];
        for counts in picks.chunks_mut(bundles + BATCH).filter(|_| bundles > 0) {
            for _ in 0..bundles {
                let count = &mut counts[index_below(bundles, &mut random)];
                *count = MOST_PICKS.min(*count + 1);
            }
            (0..BATCH).for_each(|again| counts[bundles + again] = counts[again]);
        }
        Self { units, swaps, picks }
    }

    pub fn units(&self) -> &[usize] {
        &self.units
    }

    pub fn bundle_count(&self) -> usize {
        self.units.len().min(MOST_BUNDLES)
    }

    /// Where each bundle lies in [`units`](Self::units).
    pub fn bundles(&self) -> impl Iterator<Item = Range<usize>> {
        let start = |bundle| (bundle as u64 * self.units.len() as u64 / self.bundle_count() as u64) as usize;
        (0..self.bundle_count()).map(move |bundle| start(bundle)..start(bundle + 1))
    }

    /// The first `samples` resamples.
    pub fn batches(&self, samples: usize) -> impl Iterator<Item = Batch<'_>> {
        let batches =
            self.swaps.chunks(self.bundle_count()).zip(self.picks.chunks(self.bundle_count() + BATCH));
        batches.map(|(swaps, picks)| Batch { swaps, picks }).take(samples / BATCH)
    }
}

/// Reads the next number as a fraction, and scales it.
#[inline]
fn index_below(bound: usize, random: &mut Pcg64Mcg) -> usize {
    ((u128::from(random.next_u64()) * bound as u128) >> 64) as usize
}
