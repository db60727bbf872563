//! A decision tree on counts, grown by information gain. Both labels weigh the same in all.

/// A count is compared with each number below this.
const THRESHOLDS: u8 = 3;
const DEEPEST: usize = 8;
/// A leaf has at least this many examples, and one in [`MOST_LEAVES`] of them all.
const SMALLEST_LEAF: usize = 4;
const MOST_LEAVES: usize = 200;

pub(crate) enum Tree {
    Leaf(bool),
    /// The second branch is for a count above the threshold.
    Fork {
        feature: usize,
        threshold: u8,
        branches: Box<[Tree; 2]>,
    },
}

type Example = (Vec<u8>, bool);
/// How many examples are negative, and how many positive.
type Tally = [usize; 2];

impl Tree {
    /// There must be examples of both labels.
    pub fn train(examples: &[Example]) -> Self {
        let examples: Vec<&Example> = examples.iter().collect();
        let smallest_leaf = SMALLEST_LEAF.max(examples.len() / MOST_LEAVES);
        Grower { totals: tally(examples.iter().copied()), smallest_leaf }.grow(&examples, 0)
    }

    pub fn accepts(&self, counts: &[u8]) -> bool {
        match self {
            Self::Leaf(label) => *label,
            Self::Fork { feature, threshold, branches } => {
                branches[usize::from(counts[*feature] > *threshold)].accepts(counts)
            }
        }
    }
}

fn tally<'a>(examples: impl Iterator<Item = &'a Example>) -> Tally {
    let mut tally = [0, 0];
    examples.for_each(|(_, label)| tally[usize::from(*label)] += 1);
    tally
}

struct Grower {
    totals: Tally,
    smallest_leaf: usize,
}

impl Grower {
    fn grow(&self, examples: &[&Example], depth: usize) -> Tree {
        let all = tally(examples.iter().copied());
        let entropy_after = |(feature, threshold): (usize, u8)| {
            let above = tally(examples.iter().copied().filter(|(counts, _)| counts[feature] > threshold));
            let sides = [above, [all[0] - above[0], all[1] - above[1]]];
            let is_allowed = sides.iter().all(|side| side[0] + side[1] >= self.smallest_leaf);
            is_allowed.then(|| (self.entropy(sides[0]) + self.entropy(sides[1]), feature, threshold))
        };
        let features = if depth < DEEPEST { examples[0].0.len() } else { 0 };
        let tests =
            (0..features).flat_map(|feature| (0..THRESHOLDS).map(move |threshold| (feature, threshold)));
        match tests.filter_map(entropy_after).min_by(|one, other| one.0.total_cmp(&other.0)) {
            Some((entropy, feature, threshold)) if entropy < self.entropy(all) => {
                let (above, rest): (Vec<_>, Vec<_>) =
                    examples.iter().copied().partition(|(counts, _)| counts[feature] > threshold);
                let branches = Box::new([rest, above].map(|side| self.grow(&side, depth + 1)));
                Tree::Fork { feature, threshold, branches }
            }
            _ => Tree::Leaf(self.weights(all)[1] > self.weights(all)[0]),
        }
    }

    fn weights(&self, tally: Tally) -> [f64; 2] {
        [0, 1].map(|label| tally[label] as f64 / self.totals[label] as f64)
    }

    /// Of the labels, times their weight.
    fn entropy(&self, tally: Tally) -> f64 {
        let weights = self.weights(tally);
        let present = weights.into_iter().filter(|&weight| weight > 0.0);
        present.map(|weight| weight * ((weights[0] + weights[1]) / weight).ln()).sum()
    }
}
