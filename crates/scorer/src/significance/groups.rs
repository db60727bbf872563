//! Groups of systems that cannot be told apart.

use std::fmt;

use serde::{Deserialize, Serialize};

const FALSE_DISCOVERY_RATE: f64 = 0.05;

/// The rule, for the readers of a board.
pub const GROUPS_EXPLAINED: &str = "Systems that share a group number cannot be told apart: their differences \
                                    could be chance, given how many pairs were compared.";

/// The groups that one system is in: all from `first` to `last`. The best group is 1. Groups overlap, because
/// a system can be too close to call against two others that differ. It is displayed as `2` or `2–4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Groups {
    pub first: usize,
    pub last: usize,
}

impl Groups {
    pub fn shares_one_with(self, other: Self) -> bool {
        self.first <= other.last && other.first <= self.last
    }
}

impl fmt::Display for Groups {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { first, last } = self;
        if first == last { write!(out, "{first}") } else { write!(out, "{first}–{last}") }
    }
}

/// Each system's groups. A group is a longest run of neighbours in which no two differ significantly.
///
/// The systems are numbered from 0, best first. `p_value(better, worse)` is called once for each pair.
pub fn groups(count: usize, mut p_value: impl FnMut(usize, usize) -> f64) -> Vec<Groups> {
    let above: Vec<Vec<f64>> =
        (0..count).map(|worse| (0..worse).map(|better| p_value(better, worse)).collect()).collect();
    let cutoff = benjamini_hochberg(above.concat());

    let mut groups: Vec<Groups> = Vec::with_capacity(count);
    let (mut group, mut start) = (1, 0);
    for p_values in &above {
        if let Some(offset) = p_values[start..].iter().rposition(|&p_value| p_value <= cutoff) {
            (group, start) = (group + 1, start + offset + 1);
            groups[start..].iter_mut().for_each(|groups| groups.last = group);
        }
        groups.push(Groups { first: group, last: group });
    }
    groups
}

/// The largest p-value that is significant, or 0 if none is.
fn benjamini_hochberg(mut p_values: Vec<f64>) -> f64 {
    p_values.sort_unstable_by(f64::total_cmp);
    let step = FALSE_DISCOVERY_RATE / p_values.len() as f64;
    let passes = |&(rank, &p_value): &(usize, &f64)| p_value <= (rank + 1) as f64 * step;
    p_values.iter().enumerate().rfind(passes).map_or(0.0, |(_, &p_value)| p_value)
}
