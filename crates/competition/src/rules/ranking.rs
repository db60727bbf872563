//! Which of a team's entries counts, and the order of a leaderboard.

use std::cmp::{Ordering, Reverse};

use jiff::Timestamp;
use tallyard_scorer::{Measure, Scores};

use crate::Counts;

/// How good a score is: greater is better, whichever way the measure runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Merit(i64);

impl Merit {
    /// The same fraction reached by two routes can differ in its last bits, which must not break a tie.
    const NOISE_BITS: u32 = 10;

    /// `None` for a missing or non-finite score, which is never ranked or chosen.
    pub fn of(scores: &Scores, measure: &Measure) -> Option<Self> {
        let score = scores.get(&measure.name).filter(|score| score.is_finite())?;
        let size =
            ((score.abs().to_bits() + (1 << (Self::NOISE_BITS - 1))) >> Self::NOISE_BITS).cast_signed();
        Some(Self(if (score > 0.0) == measure.higher_is_better { size } else { -size }))
    }
}

/// A scored entry that has not been withdrawn.
pub trait Contender {
    fn scores(&self) -> &Scores;
    /// What `best` goes by: the scores on the public part, where there is one.
    fn selection_scores(&self) -> &Scores {
        self.scores()
    }
    /// The time of receipt, then any number that orders entries of the same instant.
    fn arrival(&self) -> (Timestamp, i64);
    /// When its team last picked it.
    fn chosen(&self) -> Option<Timestamp>;
}

/// The entries that stand for a team, out of those with a score in any measure of `basis`. `best` goes by the
/// first of these measures. A team that may choose, and has not, stands by its last.
pub fn counting<C: Contender>(
    rule: Counts,
    basis: &[Measure],
    entries: impl IntoIterator<Item = C>,
) -> Vec<C> {
    let is_rankable = |entry: &C| basis.iter().any(|measure| Merit::of(entry.scores(), measure).is_some());
    let rankable = entries.into_iter().filter(is_rankable);
    let one = match rule {
        Counts::All => return rankable.collect(),
        Counts::ChosenMany => {
            let (chosen, others): (Vec<C>, Vec<C>) = rankable.partition(|entry| entry.chosen().is_some());
            if !chosen.is_empty() {
                return chosen;
            }
            others.into_iter().max_by_key(C::arrival)
        }
        Counts::Last => rankable.max_by_key(C::arrival),
        Counts::Best => rankable
            .max_by_key(|entry| (Merit::of(entry.selection_scores(), &basis[0]), Reverse(entry.arrival()))),
        Counts::Chosen => rankable.max_by_key(|entry| (entry.chosen(), entry.arrival())),
    };
    Vec::from_iter(one)
}

/// Orders counting entries, best first, with their ranks. Equal scores share a rank, earlier first.
/// Those that are not ranked, such as baselines, stand where their score puts them.
pub fn rank<'a, C: Contender>(
    primary: &Measure,
    entries: impl IntoIterator<Item = &'a C>,
    is_ranked: impl Fn(&C) -> bool,
) -> Vec<(Option<u32>, &'a C)> {
    let mut order: Vec<(Merit, &C)> =
        entries.into_iter().filter_map(|entry| Some((Merit::of(entry.scores(), primary)?, entry))).collect();
    order.sort_by_cached_key(|(merit, entry)| (Reverse(*merit), entry.arrival()));

    let mut teams_seen = 0;
    let mut current: Option<(Merit, u32)> = None;
    order
        .into_iter()
        .map(|(merit, entry)| {
            if !is_ranked(entry) {
                return (None, entry);
            }
            teams_seen += 1;
            let rank = current.filter(|(shared, _)| *shared == merit).map_or(teams_seen, |(_, rank)| rank);
            current = Some((merit, rank));
            (Some(rank), entry)
        })
        .collect()
}

/// Orders two rows by any measure. A row without that score goes last in either direction.
pub fn compare_by(measure: &Measure, best_first: bool, left: &Scores, right: &Scores) -> Ordering {
    match (Merit::of(left, measure), Merit::of(right, measure)) {
        (Some(left), Some(right)) if best_first => right.cmp(&left),
        (Some(left), Some(right)) => left.cmp(&right),
        (left, right) => right.is_some().cmp(&left.is_some()),
    }
}
