//! The best score over time, made only of scores that the visitor could have read on the leaderboard.

use std::sync::Arc;

use serde::Serialize;
use tallyard_competition::rules::ranking::{Contender, Merit};
use tallyard_competition::rules::visibility::{Sight, Viewer};
use tallyard_competition::{Counts, Feedback};
use tallyard_scorer::Measure;
use utoipa::ToSchema;

use crate::clock::Time;
use crate::service::standings::Standings;
use crate::service::visit::{RoundView, Visit};
use crate::store::ids::EntryId;
use crate::store::results::Candidate;

/// Of more, the latest are kept.
const MOST_MILESTONES: usize = 200;

/// An entry that was better than all before it.
#[derive(Debug, Serialize, ToSchema)]
pub struct Milestone {
    pub at: Time,
    pub score: f64,
    /// Null for another team's entry that no longer counts.
    pub team: Option<String>,
}

/// What the standings keep of each entry that has not been withdrawn.
pub struct Waypoint {
    entry: EntryId,
    at: Time,
    score: f64,
    merit: Merit,
    /// Whether it is known to have stood for its team when it arrived.
    once_counted: bool,
}

/// `entries` are one team's. Withdrawn ones leave no waypoint, but did keep others off the leaderboard.
pub fn trail(primary: &Measure, rule: Counts, entries: &[Candidate]) -> Arc<[Waypoint]> {
    let mut entries: Vec<&Candidate> = entries.iter().filter(|entry| !entry.is_baseline).collect();
    entries.sort_unstable_by_key(|entry| entry.arrival());
    let mut best: Option<Merit> = None;
    let waypoint = |entry: &Candidate| {
        let (score, merit) = (entry.scores().get(&primary.name)?, Merit::of(entry.scores(), primary)?);
        let selection = Merit::of(entry.selection_scores(), primary);
        let once_counted = match rule {
            Counts::Last | Counts::All => true,
            Counts::Best => selection > best,
            // Earlier choices are not recorded.
            Counts::Chosen | Counts::ChosenMany => false,
        };
        best = best.max(selection);
        (!entry.is_withdrawn).then_some(Waypoint {
            entry: entry.id,
            at: entry.received_at,
            score,
            merit,
            once_counted,
        })
    };
    entries.into_iter().filter_map(waypoint).collect()
}

pub(super) fn of(visit: &Visit, view: &RoundView<'_>, sight: Sight, standings: &Standings) -> Vec<Milestone> {
    let is_organizer = visit.viewer() == Viewer::Organizer;
    // Scores that came out with the release were only ever shown for the entries that count.
    let was_live = sight != Sight::Official || view.round.feedback == Feedback::Full;
    let own_team = visit.team.as_ref().map(|team| team.id);
    let mut seen: Vec<(&Waypoint, Option<&String>)> = Vec::new();
    for (_, standing) in standings.of_teams() {
        let counting = &standing.entry;
        for waypoint in standings.trails.get(&counting.team_id).into_iter().flat_map(|trail| trail.iter()) {
            let is_named = is_organizer || standings.counts(counting.team_id, waypoint.entry);
            let came_under_these_rules =
                view.record.rules_changed_at.is_none_or(|changed| waypoint.at > changed);
            if is_named || (was_live && came_under_these_rules && waypoint.once_counted) {
                let is_own = own_team == Some(counting.team_id);
                seen.push((waypoint, (is_named || is_own).then_some(&counting.team)));
            }
        }
    }
    seen.sort_unstable_by_key(|(waypoint, _)| (waypoint.at, waypoint.entry));
    seen.dedup_by(|(later, _), (record, _)| later.merit <= record.merit);
    let latest = seen.iter().skip(seen.len().saturating_sub(MOST_MILESTONES));
    latest
        .map(|&(waypoint, team)| Milestone { at: waypoint.at, score: waypoint.score, team: team.cloned() })
        .collect()
}
