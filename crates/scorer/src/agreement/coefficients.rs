//! Agreement beyond chance, on nominal categories.

use foldhash::HashMap;

use crate::fractions::ratio;

/// An item's label. To give it none is a category too.
pub(super) type Category<'a> = Option<&'a str>;

/// Cohen's kappa (1960) of two annotators.
#[derive(Default)]
pub(super) struct Kappa<'a> {
    pub items: u64,
    agreed: u64,
    uses: HashMap<Category<'a>, [u64; 2]>,
}

impl<'a> Kappa<'a> {
    pub fn add(&mut self, one: Category<'a>, other: Category<'a>, items: u64) {
        self.items += items;
        self.agreed += items * u64::from(one == other);
        self.uses.entry(one).or_default()[0] += items;
        self.uses.entry(other).or_default()[1] += items;
    }

    pub fn value(&self) -> Option<f64> {
        let by_chance = self.uses.values().map(|[one, other]| one * other).sum::<u64>() as f64;
        ratio((self.items * self.agreed) as f64 - by_chance, self.items.pow(2) as f64 - by_chance)
    }
}

/// Krippendorff's alpha, for any number of annotators of each item.
#[derive(Default)]
pub(super) struct Alpha<'a> {
    pub items: u64,
    disagreement: f64,
    uses: HashMap<Category<'a>, u64>,
}

impl<'a> Alpha<'a> {
    /// The categories that each of so many items was given. One alone tells nothing.
    pub fn add(&mut self, given: &mut [Category<'a>], items: u64) {
        if given.len() < 2 {
            return;
        }
        given.sort_unstable();
        let alike: usize = given.chunk_by(PartialEq::eq).map(|run| run.len().pow(2)).sum();
        self.items += items;
        self.disagreement += items as f64 * (given.len().pow(2) - alike) as f64 / (given.len() - 1) as f64;
        given.iter().for_each(|&category| *self.uses.entry(category).or_default() += items);
    }

    pub fn value(&self) -> Option<f64> {
        let count: u64 = self.uses.values().sum();
        let unlike = count.pow(2) - self.uses.values().map(|uses| uses.pow(2)).sum::<u64>();
        ratio(self.disagreement * (count as f64 - 1.0), unlike as f64).map(|share| 1.0 - share)
    }
}
