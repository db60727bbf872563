//! Each round's ranking, derived from its entries and kept up to date by the round's version.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use moka::sync::Cache;
use tallyard_competition::rules::ladder;
use tallyard_competition::rules::ranking::{self, Contender};
use tallyard_competition::rules::visibility::Sight;
use tallyard_competition::{Counts, Round};
use tallyard_scorer::{Measure, Scores};
use tokio::sync::Mutex;

use super::analysis::progress::{self, Waypoint};
use super::visit::{RoundView, Visit};
use crate::clock::Time;
use crate::error::Result;
use crate::store::ids::{EntryId, RoundId, TeamId};
use crate::store::results::{self, Candidate, Clearance};
use crate::store::{entries, rounds};

type Slot = Arc<Mutex<Arc<Standings>>>;

/// By round, track, revision and sight: a revision can change the rules as well as the gold.
pub struct Boards(Cache<(RoundId, String, i64, Sight), Slot>);

impl Default for Boards {
    fn default() -> Self {
        Self(Cache::builder().time_to_idle(Duration::from_hours(1)).build())
    }
}

#[derive(Default)]
pub struct Standings {
    version: i64,
    /// The sum of the versions of the mandatory rounds that the ranks depend on.
    prerequisites_version: i64,
    teams: HashMap<TeamId, Standing>,
    /// Best first.
    pub ranked: Vec<(Option<u32>, Standing)>,
    /// Where the ranking is on a private part, the rank of the same entries on the public part.
    pub public_ranks: HashMap<TeamId, u32>,
    /// Under the ladder, the only entries whose scores are shown.
    steps: HashMap<TeamId, Arc<[Candidate]>>,
    /// What the best score over time is made of.
    pub(super) trails: HashMap<TeamId, Arc<[Waypoint]>>,
}

/// The entry that counts for a team.
#[derive(Clone)]
pub struct Standing {
    pub entry: Arc<Candidate>,
    /// How many scored entries the team has in the round.
    pub entries: usize,
}

impl Standings {
    /// `unscored` is the team's first entry without a result. The ladder stops there, so that the order in
    /// which workers finish cannot show a score and then take it back.
    fn add_team(
        &mut self,
        view: &RoundView<'_>,
        sight: Sight,
        team: TeamId,
        mut all: Vec<Candidate>,
        unscored: Option<EntryId>,
    ) {
        let entries = all.iter().filter(|entry| !entry.is_withdrawn).count();
        let mut rule = view.round.counts;
        // A baseline's scores tell no team of its own entries, so they need no ladder.
        if sight == Sight::Ladder && !all.iter().any(|entry| entry.is_baseline) {
            all.sort_unstable_by_key(|entry| entry.id);
            let settled = all.iter().take_while(|entry| unscored.is_none_or(|first| entry.id < first));
            all = ladder::steps(view.primary(), view.round.ladder_margin, settled)
                .into_iter()
                .cloned()
                .collect();
            self.steps.insert(team, all.as_slice().into());
            rule = Counts::Best;
        }
        self.trails.insert(team, progress::trail(view.primary(), rule, &all));
        if let Some(entry) =
            ranking::counting(rule, view.primary(), all.into_iter().filter(|entry| !entry.is_withdrawn))
        {
            self.teams.insert(team, Standing { entry: Arc::new(entry), entries });
        }
    }

    /// `required` holds, for each mandatory subtask, the teams that have entered it.
    fn rank(&mut self, primary: &Measure, required: &[HashSet<TeamId>]) {
        let is_ranked = |entry: &Candidate| {
            !entry.is_baseline && required.iter().all(|teams| teams.contains(&entry.team_id))
        };
        let entries = || self.teams.values().map(|standing| &*standing.entry);
        let ranked = ranking::rank(primary, entries(), is_ranked).into_iter();
        self.ranked = ranked.map(|(rank, entry)| (rank, self.teams[&entry.team_id].clone())).collect();
        let public: Vec<OnPublicPart<'_>> =
            entries().filter(|entry| entry.public_scores.is_some()).map(OnPublicPart).collect();
        let ranked = ranking::rank(primary, &public, |entry| is_ranked(entry.0)).into_iter();
        self.public_ranks = ranked.filter_map(|(rank, entry)| Some((entry.0.team_id, rank?))).collect();
    }
}

/// At least as fresh as the visit. Only teams that changed since the last call are read again.
pub(super) async fn of(
    visit: &Visit,
    view: &RoundView<'_>,
    clearance: Clearance<'_>,
) -> Result<Arc<Standings>> {
    let (round, sight) = (view.record, clearance.pass.sight());
    let slot = visit.app.boards.0.get_with(
        (round.id, view.track_id().to_owned(), visit.competition.live_revision, sight),
        Arc::default,
    );
    let mut cached = slot.lock().await;
    let prerequisites = prerequisites(visit, view)?;
    let prerequisites_version = prerequisites.iter().flatten().map(|view| view.record.version).sum();
    if cached.version >= round.version && cached.prerequisites_version >= prerequisites_version {
        return Ok(cached.clone());
    }
    let conn = &mut visit.app.db.read();
    let mut fresh = Standings {
        version: round.version.max(cached.version),
        prerequisites_version,
        teams: cached.teams.clone(),
        steps: cached.steps.clone(),
        trails: cached.trails.clone(),
        ..Standings::default()
    };
    let changed = rounds::teams_changed_since(conn, round.id, cached.version).await?;
    let mut unscored = HashMap::new();
    if sight == Sight::Ladder {
        unscored.extend(entries::first_unscored_since(conn, view.scoring, cached.version).await?);
    }
    // A team that changes between these reads is left for the next call, which its new version brings about.
    let mut by_team: HashMap<TeamId, Vec<Candidate>> =
        changed.into_iter().map(|team| (team, Vec::new())).collect();
    for candidate in results::candidates_since(conn, clearance, view.track_id(), cached.version).await? {
        by_team.entry(candidate.team_id).and_modify(|candidates| candidates.push(candidate));
    }
    for (team, candidates) in by_team {
        fresh.teams.remove(&team);
        fresh.steps.remove(&team);
        fresh.add_team(view, sight, team, candidates, unscored.get(&team).copied());
    }
    let mut required = vec![HashSet::new(); prerequisites.len()];
    for (teams, rounds) in required.iter_mut().zip(&prerequisites) {
        for mandatory in rounds {
            teams.extend(entries::teams_entered(conn, mandatory.scoring).await?);
        }
    }
    fresh.rank(view.primary(), &required);
    *cached = Arc::new(fresh);
    Ok(cached.clone())
}

fn prerequisites<'a>(visit: &'a Visit, view: &RoundView<'_>) -> Result<Vec<Vec<RoundView<'a>>>> {
    let views = |rounds: Vec<&Round>| {
        rounds.into_iter().map(|round| visit.round(&round.phase, &round.subtask)).collect()
    };
    visit.definition().prerequisites(view.round).into_iter().map(views).collect()
}

/// A round's standings in every track, for asking about single entries.
pub struct AllTracks(Vec<Arc<Standings>>);

impl AllTracks {
    pub(super) async fn of(visit: &Visit, view: &RoundView<'_>, clearance: Clearance<'_>) -> Result<Self> {
        let mut all = Vec::new();
        for view in view.in_each_track().collect::<Vec<_>>() {
            all.push(of(visit, &view, clearance).await?);
        }
        Ok(Self(all))
    }

    /// Whether the entry stands for its team.
    pub fn counts(&self, team: TeamId, entry: EntryId) -> bool {
        self.0.iter().filter_map(|board| board.teams.get(&team)).any(|standing| standing.entry.id == entry)
    }

    /// An entry's scores, if it is a step of the ladder.
    pub fn step(&self, team: TeamId, entry: EntryId) -> Option<&Scores> {
        let mut steps =
            self.0.iter().filter_map(|board| board.steps.get(&team)).flat_map(|steps| steps.iter());
        steps.find(|step| step.id == entry).map(Candidate::scores)
    }
}

impl Contender for Candidate {
    fn scores(&self) -> &Scores {
        &self.scores.0
    }

    fn selection_scores(&self) -> &Scores {
        &self.public_scores.as_ref().unwrap_or(&self.scores).0
    }

    fn arrival(&self) -> (Timestamp, i64) {
        (self.received_at.timestamp(), self.id.0)
    }

    fn chosen(&self) -> Option<Timestamp> {
        self.chosen_at.map(Time::timestamp)
    }
}

struct OnPublicPart<'a>(&'a Candidate);

impl Contender for OnPublicPart<'_> {
    fn scores(&self) -> &Scores {
        self.0.selection_scores()
    }

    fn arrival(&self) -> (Timestamp, i64) {
        self.0.arrival()
    }

    fn chosen(&self) -> Option<Timestamp> {
        self.0.chosen()
    }
}
