//! Each round's ranking, derived from its entries and kept up to date by the round's version.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use moka::sync::Cache;
use tallyard_competition::Counts;
use tallyard_competition::rules::ranking::{self, Contender};
use tallyard_scorer::{Measure, Scores};
use tokio::sync::Mutex;

use super::visit::{RoundView, Visit};
use crate::clock::Time;
use crate::error::Result;
use crate::store::ids::{EntryId, RoundId, TeamId};
use crate::store::results::{self, Candidate, Clearance};
use crate::store::rounds;

/// By round and revision, since a revision can change the rules as well as the gold.
pub struct Boards(Cache<(RoundId, i64), Arc<Mutex<Arc<Standings>>>>);

impl Default for Boards {
    fn default() -> Self {
        Self(Cache::builder().time_to_idle(Duration::from_hours(1)).build())
    }
}

#[derive(Default)]
pub struct Standings {
    version: i64,
    teams: HashMap<TeamId, Standing>,
    /// Best first.
    pub ranked: Vec<(Option<u32>, Standing)>,
}

/// The entry that counts for a team.
#[derive(Clone)]
pub struct Standing {
    pub entry: Arc<Candidate>,
    /// How many scored entries the team has in the round.
    pub entries: usize,
}

impl Standings {
    pub fn counting_entry(&self, team: TeamId) -> Option<EntryId> {
        self.teams.get(&team).map(|standing| standing.entry.id)
    }

    /// Ranks `teams`, with the rows of the teams that have `candidates` worked out anew.
    fn with(
        version: i64,
        mut teams: HashMap<TeamId, Standing>,
        candidates: Vec<Candidate>,
        rule: Counts,
        primary: &Measure,
    ) -> Self {
        let mut by_team: HashMap<TeamId, Vec<Candidate>> = HashMap::new();
        for candidate in candidates {
            by_team.entry(candidate.team_id).or_default().push(candidate);
        }
        for (team, candidates) in by_team {
            let entries = candidates.len();
            if let Some(entry) = ranking::counting(rule, primary, candidates) {
                teams.insert(team, Standing { entry: Arc::new(entry), entries });
            }
        }
        let ranked = ranking::rank(primary, teams.values().map(|standing| &*standing.entry))
            .into_iter()
            .map(|(rank, entry)| (rank, teams[&entry.team_id].clone()))
            .collect();
        Self { version, teams, ranked }
    }
}

/// At least as fresh as the visit. Only teams that changed since the last call are read again.
pub(super) async fn of(
    visit: &Visit,
    view: &RoundView<'_>,
    clearance: Clearance<'_>,
) -> Result<Arc<Standings>> {
    let round = view.record;
    let slot = visit.app.boards.0.get_with((round.id, visit.competition.live_revision), Arc::default);
    let mut cached = slot.lock().await;
    if cached.version < round.version {
        let conn = &mut visit.app.db.read();
        let changed = rounds::teams_changed_since(conn, round.id, cached.version).await?;
        let candidates = results::candidates_since(conn, clearance, cached.version).await?;
        let mut teams = cached.teams.clone();
        for team in changed {
            teams.remove(&team);
        }
        *cached =
            Arc::new(Standings::with(round.version, teams, candidates, view.round.counts, view.primary()));
    }
    Ok(cached.clone())
}

impl Contender for Candidate {
    fn scores(&self) -> &Scores {
        &self.scores.0
    }

    fn arrival(&self) -> (Timestamp, i64) {
        (self.received_at.timestamp(), self.id.0)
    }

    fn chosen(&self) -> Option<Timestamp> {
        self.chosen_at.map(Time::timestamp)
    }

    fn is_baseline(&self) -> bool {
        self.is_baseline
    }
}
