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

/// Indices of 12 bits that are taken from one 64-bit number. The spare bits keep them unbiased.
const INDICES_PER_NUMBER: usize = 4;

/// What the resamples of a batch do with one bundle. Each has a byte, whose lowest bit is the swap and whose
/// other bits are the bootstrap's count.
#[derive(Clone, Copy)]
pub(super) struct Draw([u8; BATCH]);

impl Draw {
    const LOWEST_BITS: u128 = u128::from_le_bytes([1; BATCH]);

    /// A byte for each resample: 1 if the two systems trade their answers, else 0.
    #[inline]
    pub fn swapped(self) -> u128 {
        u128::from_le_bytes(self.0) & Self::LOWEST_BITS
    }

    /// A byte for each resample: how often the bootstrap picked the bundle.
    #[inline]
    pub fn picked(self) -> u128 {
        (u128::from_le_bytes(self.0) & !Self::LOWEST_BITS) >> 1
    }

    /// One byte of [`picked`](Self::picked).
    #[inline]
    pub fn picked_by(&self, sample: usize) -> u8 {
        self.0[sample] >> 1
    }
}

pub(super) struct Draws {
    /// Bundle by bundle.
    units: Vec<usize>,
    /// By batch, then by bundle.
    draws: Vec<Draw>,
}

impl Draws {
    pub fn new(mut units: Vec<usize>) -> Self {
        let mut random = Pcg64Mcg::seed_from_u64(SEED);
        let bundles = units.len().min(MOST_BUNDLES);
        if bundles < units.len() {
            for last in (1..units.len()).rev() {
                units.swap(last, take_index(&mut random.next_u64(), last + 1));
            }
        }
        let mut draws = Vec::with_capacity(SAMPLES / BATCH * bundles);
        for _ in 0..SAMPLES / BATCH {
            let start = draws.len();
            draws.extend((0..bundles).map(|_| swaps(&mut random)));
            pick(&mut draws[start..], &mut random);
        }
        Self { units, draws }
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

    /// The first `samples` resamples. A batch has one entry for each bundle.
    pub fn batches(&self, samples: usize) -> impl Iterator<Item = &[Draw]> {
        self.draws.chunks(self.bundle_count()).take(samples / BATCH)
    }
}

fn swaps(random: &mut Pcg64Mcg) -> Draw {
    let bits = u128::from(random.next_u64());
    Draw(((bits | (bits >> 1) << 64) & Draw::LOWEST_BITS).to_le_bytes())
}

/// Each resample picks as many bundles as there are, with replacement.
fn pick(batch: &mut [Draw], random: &mut Pcg64Mcg) {
    for _ in 0..batch.len() {
        for group in 0..BATCH / INDICES_PER_NUMBER {
            let mut number = random.next_u64();
            for offset in 0..INDICES_PER_NUMBER {
                let bundle = take_index(&mut number, batch.len());
                batch[bundle].0[group * INDICES_PER_NUMBER + offset] += 2;
            }
        }
    }
}

/// Reads `number` as a fraction, and scales it. The whole part is the index, and the rest stays for the next.
#[inline]
fn take_index(number: &mut u64, bound: usize) -> usize {
    let scaled = u128::from(*number) * bound as u128;
    *number = scaled as u64;
    (scaled >> 64) as usize
}
