//! One ranking across the subtasks of a phase.

use std::collections::BTreeMap;

use jiff::Timestamp;
use tallyard_scorer::{Measure, Scores};

use super::ranking::{self, Contender};

/// How a phase's leaderboards are combined.
#[derive(Clone, Debug, PartialEq)]
pub enum Overall {
    /// Of the primary scores, with weights by subtask. A subtask without one weighs 1.
    Mean(BTreeMap<String, f64>),
    MeanRank,
}

/// One subtask's leaderboard.
pub struct Board<'a, Team> {
    pub subtask: &'a str,
    pub primary: &'a Measure,
    pub rows: Vec<(Team, Placing)>,
}

/// A team's row on one leaderboard.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placing {
    pub score: f64,
    pub rank: Option<u32>,
    /// See [`Contender::arrival`].
    pub arrival: (Timestamp, i64),
}

/// A team's row on the overall leaderboard.
#[derive(Clone, Debug, PartialEq)]
pub struct Total<Team> {
    pub team: Team,
    /// `None` if one of the team's rows has none.
    pub rank: Option<u32>,
    pub value: f64,
    /// One for each board.
    pub placings: Vec<Option<Placing>>,
}

impl Overall {
    /// What the combined value is called.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Mean(weights) if weights.is_empty() => "mean",
            Self::Mean(_) => "weighted_mean",
            Self::MeanRank => "mean_rank",
        }
    }

    pub fn weight(&self, subtask: &str) -> f64 {
        match self {
            Self::Mean(weights) => weights.get(subtask).copied().unwrap_or(1.0),
            Self::MeanRank => 1.0,
        }
    }

    /// The rule, for the readers of the board.
    pub fn explained(&self) -> &'static str {
        match self {
            Self::Mean(_) => {
                "Teams are ranked by the mean of their scores. A missing subtask counts as 0, or as the lowest \
                 score on its leaderboard if that is negative."
            }
            Self::MeanRank => {
                "Teams are ranked by the mean of their ranks, lowest first. In a missing subtask a team ranks \
                 behind every team that is ranked there."
            }
        }
    }

    /// Best first. Equal values share a rank, and the team whose last entry came earlier stands first.
    pub fn combine<Team: Copy + Ord>(&self, boards: &[Board<'_, Team>]) -> Vec<Total<Team>> {
        let Some(first) = boards.first() else { return Vec::new() };
        let mut by_team: BTreeMap<Team, Vec<Option<Placing>>> = BTreeMap::new();
        for (position, board) in boards.iter().enumerate() {
            for &(team, placing) in board.rows.iter().filter(|(_, placing)| self.value(placing).is_some()) {
                by_team.entry(team).or_insert_with(|| vec![None; boards.len()])[position] = Some(placing);
            }
        }
        let terms: Vec<(f64, f64)> =
            boards.iter().map(|board| (self.weight(board.subtask), self.when_missing(board))).collect();
        let whole_weight: f64 = terms.iter().map(|(weight, _)| weight).sum();
        let summed = |(team, placings): (Team, Vec<Option<Placing>>)| {
            let weighted = placings.iter().zip(&terms).map(|(placing, &(weight, when_missing))| {
                weight * placing.as_ref().and_then(|placing| self.value(placing)).unwrap_or(when_missing)
            });
            let value = weighted.sum::<f64>() / whole_weight;
            let scores = Scores::from_iter([(self.name(), Some(value))]);
            Summed { total: Total { team, rank: None, value, placings }, scores }
        };
        let sums: Vec<Summed<Team>> = by_team.into_iter().map(summed).collect();
        let measure = Measure {
            name: self.name().to_owned(),
            higher_is_better: *self != Self::MeanRank,
            ..first.primary.clone()
        };
        let is_ranked = |sum: &Summed<Team>| sum.total.placings.iter().flatten().all(|it| it.rank.is_some());
        let ranked = ranking::rank(&measure, &sums, is_ranked).into_iter();
        ranked.map(|(rank, sum)| Total { rank, ..sum.total.clone() }).collect()
    }

    fn value(&self, placing: &Placing) -> Option<f64> {
        match self {
            Self::Mean(_) => Some(placing.score),
            Self::MeanRank => placing.rank.map(f64::from),
        }
    }

    /// Leaving a subtask out must never be better than entering it.
    fn when_missing<Team>(&self, board: &Board<'_, Team>) -> f64 {
        let values = board.rows.iter().filter_map(|(_, placing)| self.value(placing));
        match self {
            Self::Mean(_) => values.fold(0.0, f64::min),
            Self::MeanRank => (values.count() + 1) as f64,
        }
    }
}

struct Summed<Team> {
    total: Total<Team>,
    scores: Scores,
}

impl<Team> Contender for Summed<Team> {
    fn scores(&self) -> &Scores {
        &self.scores
    }

    fn arrival(&self) -> (Timestamp, i64) {
        self.total.placings.iter().flatten().map(|placing| placing.arrival).max().unwrap_or_default()
    }

    fn chosen(&self) -> Option<Timestamp> {
        None
    }
}
