//! A competition's saved revisions, and what making one live would change.

use std::collections::HashMap;

use serde::Serialize;
use utoipa::ToSchema;

use super::standings;
use super::visit::{Organizer, RoundView, Visit};
use super::{bundles, publishing};
use crate::error::{Fault, Result};
use crate::store::blobs::Outgoing;
use crate::store::competitions::{self, RevisionSummary};
use crate::store::entries::{self, Failure};
use crate::store::events::Event;
use crate::store::ids::TeamId;
use crate::store::jobs;

/// How many entries that would stop validating are listed for one round.
const FAILURES_LISTED: i64 = 100;

#[derive(Debug, Serialize, ToSchema)]
pub struct Preview {
    pub revision: i64,
    /// Whether every entry has been scored under the revision. Until then the rounds below are partial.
    pub complete: bool,
    /// The rounds that have entries, and whose gold, scorer or counting rule differs.
    pub rounds: Vec<RoundPreview>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct RoundPreview {
    pub phase: String,
    pub subtask: String,
    pub track: Option<String>,
    pub measure_before: String,
    pub measure_after: String,
    /// Entries that have yet to be scored under the revision.
    pub unscored: i64,
    /// Teams whose rank and primary score stay as they are.
    pub unchanged: usize,
    /// In the order of the new leaderboard.
    pub changes: Vec<TeamChange>,
    /// Entries that would no longer validate. Their submissions are given back.
    pub failed: i64,
    /// The first hundred of them.
    pub failures: Vec<Failure>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct TeamChange {
    pub team: String,
    /// Null where the team is not on the board.
    pub before: Option<Place>,
    pub after: Option<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
pub struct Place {
    pub rank: Option<u32>,
    pub score: Option<f64>,
}

/// As much of a preview as one page shows.
pub struct Glance {
    /// Uploads that wait to be scored under the revision.
    pub uploads_left: i64,
    /// The name of each leaderboard that a [`Preview`] would have.
    pub boards: Vec<String>,
    pub position: usize,
    /// The one at `position`, once no upload is left.
    pub round: Option<RoundPreview>,
}

/// Newest first.
pub async fn list(organizer: Organizer<'_>) -> Result<Vec<RevisionSummary>> {
    competitions::revisions(&mut organizer.visit.app.db.read(), organizer.visit.competition.id).await
}

/// What the check found when the revision was saved.
pub async fn warnings(organizer: Organizer<'_>, number: i64) -> Result<Vec<Fault>> {
    Ok(bundles::revision(&organizer.visit.app, organizer.visit.competition.id, number).await?.warnings.0)
}

/// The whole folder, gold included, as a file name and a zip.
pub async fn folder(organizer: Organizer<'_>, number: i64) -> Result<(String, Outgoing)> {
    let visit = organizer.visit;
    let zip = visit
        .app
        .blobs
        .stream(&bundles::revision(&visit.app, visit.competition.id, number).await?.blob)
        .await?;
    Ok((format!("{}-revision-{number}.zip", visit.competition.slug), zip))
}

/// Queues the entries that a preview still lacks, such as those that arrived after the revision was saved.
pub async fn complete_preview(organizer: Organizer<'_>, number: i64) -> Result<()> {
    let visit = organizer.visit;
    let bundle = bundles::load(&visit.app, visit.competition.id, number).await?;
    let mut tx = visit.app.db.begin().await?;
    publishing::queue_rescore(&mut tx, visit, number, &bundle, &visit.records).await?;
    visit.app.events.commit_with(tx, Event::JobQueued).await
}

pub async fn preview(organizer: Organizer<'_>, number: i64) -> Result<Preview> {
    let live = organizer.visit;
    let proposed = organizer.as_if_live(number).await?;
    let mut rounds = Vec::new();
    for (before, after) in affected(live, &proposed) {
        rounds.push(preview_round((live, before), (&proposed, after)).await?);
    }
    Ok(Preview { revision: number, complete: rounds.iter().all(|round| round.unscored == 0), rounds })
}

/// `chosen` is a position among the affected leaderboards.
pub async fn glance(organizer: Organizer<'_>, number: i64, chosen: usize) -> Result<Glance> {
    let live = organizer.visit;
    let proposed = organizer.as_if_live(number).await?;
    let uploads_left = jobs::rescores_left(&mut live.app.db.read(), live.competition.id, number).await?;
    let affected = affected(live, &proposed);
    let name = |(view, _): &(RoundView<'_>, _)| {
        let track = view.track.map(|track| format!(" ({})", track.title)).unwrap_or_default();
        Ok(format!("{}: {}{track}", live.phase(&view.round.phase)?.title, view.subtask.title))
    };
    let boards = affected.iter().map(name).collect::<Result<_>>()?;
    let position = chosen.min(affected.len().saturating_sub(1));
    let round = match affected.get(position) {
        Some(&(before, after)) if uploads_left == 0 => {
            Some(preview_round((live, before), (&proposed, after)).await?)
        }
        _ => None,
    };
    Ok(Glance { uploads_left, boards, position, round })
}

/// The rounds whose leaderboards could change, each as it is and as it would be.
fn affected<'a>(live: &'a Visit, proposed: &'a Visit) -> Vec<(RoundView<'a>, RoundView<'a>)> {
    let compare = |before: RoundView<'a>| {
        let after = same_board(proposed, &before).ok()?;
        let is_same = before.scoring.key == after.scoring.key
            && before.round.counts == after.round.counts
            && before.primary().name == after.primary().name
            && before.subtask.ranks_like(after.subtask);
        (!is_same).then_some((before, after))
    };
    live.rounds()
        .filter(|view| view.record.has_entries)
        .flat_map(RoundView::in_each_track)
        .filter_map(compare)
        .collect()
}

fn same_board<'a>(visit: &'a Visit, view: &RoundView<'_>) -> Result<RoundView<'a>> {
    visit.round(&view.round.phase, &view.round.subtask)?.in_track(Some(view.track_id()))
}

async fn preview_round(
    (live, before): (&Visit, RoundView<'_>),
    (proposed, after): (&Visit, RoundView<'_>),
) -> Result<RoundPreview> {
    let conn = &mut live.app.db.read();
    // Counted before the boards are read, so that a complete preview cannot lack an entry.
    let (unscored, failed) = entries::count_unscored_and_failed(conn, after.scoring).await?;
    let proposed = &proposed.with_fresh_records().await?;
    let after = same_board(proposed, &after)?;

    let old = places(live, &before).await?;
    let mut old_places: HashMap<TeamId, Place> = old.iter().map(|(team, _, place)| (*team, *place)).collect();
    let mut changes: Vec<TeamChange> = places(proposed, &after)
        .await?
        .into_iter()
        .map(|(id, team, place)| TeamChange { team, before: old_places.remove(&id), after: Some(place) })
        .collect();
    let dropped = old.into_iter().filter(|(id, ..)| old_places.contains_key(id));
    changes.extend(dropped.map(|(_, team, place)| TeamChange { team, before: Some(place), after: None }));
    let unchanged = changes.extract_if(.., |change| change.before == change.after).count();
    Ok(RoundPreview {
        phase: before.round.phase.clone(),
        subtask: before.round.subtask.clone(),
        track: before.track.map(|track| track.id.clone()),
        measure_before: before.ranked_by().name.clone(),
        measure_after: after.ranked_by().name.clone(),
        unscored,
        unchanged,
        changes,
        failed,
        failures: match failed {
            0 => Vec::new(),
            _ => entries::failures(conn, after.scoring, FAILURES_LISTED).await?,
        },
    })
}

async fn places(visit: &Visit, view: &RoundView<'_>) -> Result<Vec<(TeamId, String, Place)>> {
    let Some(clearance) = view.board() else { return Ok(Vec::new()) };
    let standings = standings::of(visit, view, clearance).await?;
    let place = |(rank, standing): (Option<u32>, &standings::Standing)| {
        let score = standing.entry.scores.0.get(&view.ranked_by().name);
        (standing.entry.team_id, standing.entry.team.clone(), Place { rank, score })
    };
    Ok(standings.of_teams().map(place).collect())
}
