//! Making a saved revision the live one, without harm to the entries that there are.
//!
//! A revision that changes the gold or scorer of scored entries is kept but not made live: its entries are
//! scored in the background, so that the organizer sees the effect before confirming.

use tallyard_competition::{Bundle, Quota};
use tallyard_scorer::{Problem, Problems};

use super::{SaveOptions, extensions, stale};
use crate::app::App;
use crate::error::{Error, Kind, Refusal, Result};
use crate::service::manage::optional_reason;
use crate::service::visit::{Organizer, Visit};
use crate::service::{frozen, release};
use crate::store::db::Tx;
use crate::store::entries::Scoring;
use crate::store::events::Event;
use crate::store::ids::CompetitionId;
use crate::store::rounds::{self, RoundRecord};
use crate::store::{competitions, jobs, results, submissions};

pub(super) async fn go_live(
    organizer: Organizer<'_>,
    number: i64,
    bundle: &Bundle,
    options: &SaveOptions,
) -> Result<()> {
    let Visit { app, competition, .. } = organizer.visit;
    let reason = optional_reason(&options.reason)?;
    frozen::ensure_kept_by(organizer.visit, bundle)?;
    release::ensure_not_undone_by(organizer.visit, bundle)?;
    let mut may_wait = true;
    loop {
        let mut tx = app.db.begin().await?;
        if competitions::lock(&mut tx, competition.id).await? != competition.live_revision {
            return Err(stale());
        }
        let records = rounds::of_competition(&mut tx, competition.id, None).await?;
        // A deadline or a release that came meanwhile has not been checked against this revision.
        if extensions(&records) != extensions(&organizer.visit.records)
            || release::releases(&records) != release::releases(&organizer.visit.records)
        {
            return Err(stale());
        }
        ensure_no_orphans(bundle, &records)?;
        ensure_tracks_stay(bundle, &submissions::tracks(&mut tx, competition.id).await?)?;
        let rescored = queue_rescore(&mut tx, organizer.visit, number, bundle, &records).await?;
        if !rescored.is_empty() && (!options.rescore || may_wait) {
            app.events.commit_with(tx, Event::JobQueued).await?;
            if !options.rescore {
                return Err(rescore_needed(number, &rescored));
            }
            // Scoring first lets every leaderboard change from one complete state to the next.
            wait_for_rescore(app, competition.id, number).await?;
            may_wait = false;
            continue;
        }
        for record in records.iter().filter(|record| record.has_entries) {
            if board_rules(&organizer.visit.bundle, record) != board_rules(bundle, record) {
                rounds::mark_rules_changed(&mut tx, record.id, app.now()).await?;
            }
        }
        competitions::activate(&mut tx, competition.id, number, app.now()).await?;
        let effect =
            if rescored.is_empty() { String::new() } else { format!(", re-scoring {}", rescored.join(", ")) };
        organizer.record(&mut tx, &format!("Made revision {number} live{effect}"), &reason).await?;
        app.events.commit_with(tx, Event::JobQueued).await?;
        app.bundles.forget(competition.id, competition.live_revision);
        tracing::info!(competition = competition.slug, revision = number, "a revision went live");
        return Ok(());
    }
}

/// Queues the entries whose gold or scorer differs in `bundle` from the live one, and names their rounds.
pub(in crate::service) async fn queue_rescore(
    tx: &mut Tx,
    visit: &Visit,
    revision: i64,
    bundle: &Bundle,
    records: &[RoundRecord],
) -> Result<Vec<String>> {
    let mut rescored = Vec::new();
    for record in records.iter().filter(|record| record.has_entries) {
        let Some(key) = scoring_key(bundle, record) else { continue };
        if scoring_key(&visit.bundle, record) != Some(key) {
            let scoring = Scoring { round: record.id, key };
            let round = bundle.definition.round(&record.phase, &record.subtask);
            if round.is_some_and(|round| round.quota != Quota::default()) {
                results::keep_replaced_failures(tx, scoring, visit.app.now()).await?;
            }
            let lane = bundle.definition.subtask(&record.subtask).map(jobs::Lane::of).unwrap_or_default();
            jobs::enqueue_unscored(tx, visit.competition.id, revision, scoring, lane, visit.app.now())
                .await?;
            rescored.push(format!("{}/{}", record.phase, record.subtask));
        }
    }
    Ok(rescored)
}

fn scoring_key<'a>(bundle: &'a Bundle, record: &RoundRecord) -> Option<&'a str> {
    bundle.definition.round(&record.phase, &record.subtask).map(|round| bundle.scoring_key(round))
}

/// All that decides which scores a round's leaderboard shows, and to whom.
fn board_rules<'a>(bundle: &'a Bundle, record: &RoundRecord) -> Option<impl PartialEq + use<'a>> {
    let round = bundle.definition.round(&record.phase, &record.subtask)?;
    let first = bundle.subtask(round).boards.first().map(|board| (&board.basis, round.hides_columns));
    Some((
        bundle.scoring_key(round),
        round.feedback,
        round.ladder_margin,
        round.counts,
        round.leaderboard,
        first,
    ))
}

async fn wait_for_rescore(app: &App, competition: CompetitionId, revision: i64) -> Result<()> {
    let finished = async {
        while jobs::rescores_left(&mut app.db.read(), competition, revision).await? > 0 {
            tokio::time::sleep(std::time::Duration::from_millis(25)).await;
        }
        Ok(())
    };
    tokio::time::timeout(app.limits().longest_wait, finished).await.unwrap_or(Ok(()))
}

fn rescore_needed(revision: i64, rounds: &[String]) -> Error {
    let detail = format!(
        "This changes the gold or scorer of entries in {}. It is saved as revision {revision}, and is not live. \
         Look at its preview, then confirm the re-score.",
        rounds.join(", ")
    );
    Refusal { revision: Some(revision), ..Refusal::new(Kind::Conflict, "rescore_needed", detail) }.into()
}

pub(super) fn ensure_no_orphans(bundle: &Bundle, records: &[RoundRecord]) -> Result<()> {
    let orphans: Problems = records
        .iter()
        .filter(|record| record.has_entries && scoring_key(bundle, record).is_none())
        .map(|record| {
            Problem::new(format!("phase \"{}\" has entries for subtask \"{}\"", record.phase, record.subtask))
        })
        .collect();
    if orphans.is_empty() {
        return Ok(());
    }
    let detail = "A round that has entries cannot be removed, nor its ids changed. Its titles can.";
    Err(Refusal::new(Kind::Conflict, "would_orphan_entries", detail).with_problems(&orphans).into())
}

/// `used` are the tracks that have uploads, where an empty id stands for uploads without a track.
fn ensure_tracks_stay(bundle: &Bundle, used: &[String]) -> Result<()> {
    let tracks = &bundle.definition.tracks;
    let detail = match used.iter().find(|id| tracks.iter().all(|track| track.id != **id)) {
        Some(id) if !id.is_empty() => {
            format!("The track \"{id}\" has entries, so it cannot be removed, nor its id changed.")
        }
        Some(_) if !tracks.is_empty() => {
            "Tracks cannot be added once there are entries, which would belong to none.".to_owned()
        }
        _ => return Ok(()),
    };
    Err(Error::conflict("would_orphan_entries", detail))
}
