//! Each round's ranking, derived from its entries and kept up to date by the round's version.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use moka::sync::Cache;
use tallyard_competition::rules::columns::{self, Row};
use tallyard_competition::rules::ladder;
use tallyard_competition::rules::ranking::{self, Contender};
use tallyard_competition::rules::visibility::Sight;
use tallyard_competition::{Counts, Round};
use tallyard_scorer::Scores;
use tokio::sync::Mutex;

use super::analysis::progress::{self, Waypoint};
use super::visit::{RoundView, Visit};
use crate::clock::Time;
use crate::error::Result;
use crate::store::ids::{EntryId, RoundId, TeamId};
use crate::store::results::{self, Candidate, Clearance};
use crate::store::{entries, rounds};

type Slot = Arc<Mutex<Arc<Standings>>>;

pub struct Boards(Cache<Key, Slot>);

#[derive(PartialEq, Eq, Hash)]
struct Key {
    round: RoundId,
    track: String,
    board: String,
    /// It can change the rules as well as the gold.
    revision: i64,
    sight: Sight,
    conceals: bool,
}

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
    /// Each team's rows by entry. Only these have the hidden columns, and they never leave this module.
    teams: HashMap<TeamId, Arc<[Standing]>>,
    /// Best first.
    pub ranked: Vec<(Option<u32>, Standing)>,
    /// Where the ranking is on a private part, the rank of the same entries on the public part.
    pub public_ranks: HashMap<EntryId, u32>,
    /// Under the ladder, the only entries whose scores are shown.
    steps: HashMap<TeamId, Arc<[Candidate]>>,
    /// What the best score over time is made of.
    pub(super) trails: HashMap<TeamId, Arc<[Waypoint]>>,
}

/// An entry that counts for its team.
#[derive(Clone)]
pub struct Standing {
    pub entry: Arc<Candidate>,
    /// How many scored entries the team has in the round.
    pub entries: usize,
}

impl Standings {
    /// Each team's best row, with its rank among those rows.
    pub fn of_teams(&self) -> impl Iterator<Item = (Option<u32>, &Standing)> + Clone {
        let (mut seen, mut ranked, mut shared) = (HashSet::new(), 0, (0, 0));
        let best = self.ranked.iter().filter(move |(_, row)| seen.insert(row.entry.team_id));
        best.map(move |(rank, row)| {
            let among_teams = rank.map(|rank| {
                ranked += 1;
                if shared.0 != rank {
                    shared = (rank, ranked);
                }
                shared.1
            });
            (among_teams, row)
        })
    }

    /// Whether the entry stands for its team.
    pub fn counts(&self, team: TeamId, entry: EntryId) -> bool {
        let rows = self.teams.get(&team);
        rows.is_some_and(|rows| rows.binary_search_by_key(&entry, |row| row.entry.id).is_ok())
    }

    /// `teams` are in order, and have changed since the round's `version`.
    async fn read_teams(
        &mut self,
        visit: &Visit,
        view: &RoundView<'_>,
        clearance: Clearance<'_>,
        teams: &[TeamId],
        version: i64,
    ) -> Result<()> {
        let read = |teams| histories(visit, view, clearance, teams, version);
        let batches: Vec<_> = teams.chunks(visit.app.limits().teams_per_read).map(read).collect();
        // The database finds one batch while the last is parsed.
        let mut batches = stream::iter(batches).buffer_unordered(2);
        while let Some(batch) = batches.try_next().await? {
            batch.into_iter().for_each(|(team, history)| self.set_team(view, clearance, team, history));
        }
        Ok(())
    }

    fn set_team(&mut self, view: &RoundView<'_>, clearance: Clearance<'_>, team: TeamId, history: History) {
        let History { candidates: mut all, unscored } = history;
        self.steps.remove(&team);
        let entries = all.iter().filter(|entry| !entry.is_withdrawn).count();
        let mut rule = view.round.counts;
        all.sort_unstable_by_key(|entry| entry.id);
        // A baseline's scores tell no team of its own entries, so they need no ladder.
        if clearance.pass.sight() == Sight::Ladder && !all.iter().any(|entry| entry.is_baseline) {
            // A ladder for each board would show more entries than one does.
            let measure = &view.subtask.boards.first().map_or(view.basis(), |board| &board.basis[..])[0];
            let settled = all.iter().take_while(|entry| unscored.is_none_or(|first| entry.id < first));
            all = ladder::steps(measure, view.round.ladder_margin, settled).into_iter().cloned().collect();
            let mut shown = all.clone();
            shown.iter_mut().for_each(|entry| clearance.conceal(entry));
            self.steps.insert(team, shown.into());
            rule = Counts::Best;
        }
        if view.shows(&view.basis()[0]) {
            self.trails.insert(team, progress::trail(view.primary(), rule, &all));
        }
        let counting =
            ranking::counting(rule, view.basis(), all.into_iter().filter(|entry| !entry.is_withdrawn));
        let rows = counting.into_iter().map(|entry| Standing { entry: Arc::new(entry), entries });
        self.teams.insert(team, rows.collect());
    }

    /// `required` holds, for each mandatory subtask, the teams that have entered it.
    fn rank(&mut self, view: &RoundView<'_>, clearance: Clearance<'_>, required: &[HashSet<TeamId>]) {
        let is_ranked = |entry: &Candidate| {
            !entry.is_baseline && required.iter().all(|teams| teams.contains(&entry.team_id))
        };
        let mut rows: Vec<Standing> = self.teams.values().flat_map(|rows| rows.iter().cloned()).collect();
        if let Some(board) = view.layout.filter(|board| board.columns.iter().any(|it| it.computed.is_some()))
        {
            let (mut official, mut public) = (Vec::new(), Vec::new());
            for entry in rows.iter_mut().map(|row| Arc::make_mut(&mut row.entry)) {
                let is_ranked = is_ranked(entry);
                official.push(Row { scores: &mut entry.scores.0, is_ranked });
                public.extend(entry.public_scores.as_mut().map(|it| Row { scores: &mut it.0, is_ranked }));
            }
            columns::compute(board, official);
            columns::compute(board, public);
        }
        let ranked = ranking::rank(view.ranked_by(), &rows, |row| is_ranked(&row.entry)).into_iter();
        self.ranked = ranked.map(|(rank, row)| (rank, row.clone())).collect();
        let entries = rows.iter().map(|row| &*row.entry);
        let public: Vec<OnPublicPart<'_>> =
            entries.filter(|entry| entry.public_scores.is_some()).map(OnPublicPart).collect();
        let ranked = ranking::rank(view.ranked_by(), &public, |entry| is_ranked(entry.0)).into_iter();
        self.public_ranks = ranked.filter_map(|(rank, entry)| Some((entry.0.id, rank?))).collect();
        if clearance.pass.conceals() {
            self.ranked.iter_mut().for_each(|(_, row)| clearance.conceal(Arc::make_mut(&mut row.entry)));
        }
    }
}

/// At least as fresh as the visit. Only teams that changed since the last call are read again.
pub(super) async fn of(
    visit: &Visit,
    view: &RoundView<'_>,
    clearance: Clearance<'_>,
) -> Result<Arc<Standings>> {
    let round = view.record;
    let key = Key {
        round: round.id,
        track: view.track_id().to_owned(),
        board: view.board_id().to_owned(),
        revision: visit.competition.live_revision,
        sight: clearance.pass.sight(),
        conceals: clearance.pass.conceals(),
    };
    let slot = visit.app.boards.0.get_with(key, Arc::default);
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
    fresh.read_teams(visit, view, clearance, &changed, cached.version).await?;
    let mut required = vec![HashSet::new(); prerequisites.len()];
    for (teams, rounds) in required.iter_mut().zip(&prerequisites) {
        for mandatory in rounds {
            teams.extend(entries::teams_entered(conn, mandatory.scoring).await?);
        }
    }
    fresh.rank(view, clearance, &required);
    *cached = Arc::new(fresh);
    Ok(cached.clone())
}

/// What a team's rows are made from.
#[derive(Default)]
struct History {
    candidates: Vec<Candidate>,
    /// Its first entry without a result. The ladder stops there, so that the order in which workers finish cannot
    /// show a score and then take it back.
    unscored: Option<EntryId>,
}

/// Another team that changes meanwhile is left for the next call, which its new version brings about.
async fn histories(
    visit: &Visit,
    view: &RoundView<'_>,
    clearance: Clearance<'_>,
    teams: &[TeamId],
    version: i64,
) -> Result<HashMap<TeamId, History>> {
    let mut by_team: HashMap<_, _> = teams.iter().map(|&team| (team, History::default())).collect();
    let (conn, range) = (&mut visit.app.db.read(), (teams[0], teams[teams.len() - 1]));
    if clearance.pass.sight() == Sight::Ladder {
        for (team, entry) in entries::first_unscored_since(conn, view.scoring, range, version).await? {
            by_team.entry(team).and_modify(|history| history.unscored = Some(entry));
        }
    }
    for candidate in results::candidates_since(conn, clearance, view.track_id(), range, version).await? {
        by_team.entry(candidate.team_id).and_modify(|history| history.candidates.push(candidate));
    }
    Ok(by_team)
}

fn prerequisites<'a>(visit: &'a Visit, view: &RoundView<'_>) -> Result<Vec<Vec<RoundView<'a>>>> {
    let views = |rounds: Vec<&Round>| {
        rounds.into_iter().map(|round| visit.round(&round.phase, &round.subtask)).collect()
    };
    visit.definition().prerequisites(view.round).into_iter().map(views).collect()
}

/// A round's standings in every track and on every board, for asking about single entries.
pub struct AllTracks(Vec<Arc<Standings>>);

impl AllTracks {
    /// `only` names the one team that will be asked about. What counts for it depends on no other, so its upload
    /// never waits for a whole board.
    pub(super) async fn of(
        visit: &Visit,
        view: &RoundView<'_>,
        clearance: Clearance<'_>,
        only: Option<TeamId>,
    ) -> Result<Self> {
        let mut all = Vec::new();
        for view in view.in_each_track().flat_map(RoundView::on_each_board).collect::<Vec<_>>() {
            all.push(match only {
                None => of(visit, &view, clearance).await?,
                Some(team) => {
                    let mut alone = Standings::default();
                    alone.read_teams(visit, &view, clearance, &[team], 0).await?;
                    Arc::new(alone)
                }
            });
        }
        Ok(Self(all))
    }

    /// Whether the entry stands for its team.
    pub fn counts(&self, team: TeamId, entry: EntryId) -> bool {
        self.0.iter().any(|board| board.counts(team, entry))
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

impl Contender for Standing {
    fn scores(&self) -> &Scores {
        self.entry.scores()
    }

    fn arrival(&self) -> (Timestamp, i64) {
        self.entry.arrival()
    }

    fn chosen(&self) -> Option<Timestamp> {
        self.entry.chosen()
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
