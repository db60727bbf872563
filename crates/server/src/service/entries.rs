//! A team's choices about its entries, which freeze when the round closes.

use tallyard_competition::Counts;

use super::submissions::Opened;
use super::visit::{RoundView, ensure_admitted};
use crate::error::{Error, Result};
use crate::store::db::Tx;
use crate::store::entries::{self, Entry};
use crate::store::teams::{self, TeamStatus};
use crate::store::{results, rounds};

/// Makes this upload's entry the one that counts for a subtask, or one of those that do.
pub async fn choose(opened: &Opened, subtask: &str) -> Result<()> {
    let (mut tx, view, entry) = begin_change(opened, subtask).await?;
    ensure_choosable(&view)?;
    if entry.withdrawn_at.is_some() || results::is_failed(&mut tx, entry.id, view.scoring.key).await? {
        return Err(Error::conflict("not_choosable", "An entry that failed or was withdrawn cannot count."));
    }
    match view.round.counts {
        Counts::ChosenMany => entries::set_chosen(&mut tx, entry.id, Some(opened.visit.now)).await?,
        _ => entries::choose(&mut tx, &entry, opened.visit.now).await?,
    }
    finish_change(tx, &entry).await
}

/// Takes a choice back. The entry can be chosen again.
pub async fn unchoose(opened: &Opened, subtask: &str) -> Result<()> {
    let (mut tx, view, entry) = begin_change(opened, subtask).await?;
    ensure_choosable(&view)?;
    entries::set_chosen(&mut tx, entry.id, None).await?;
    finish_change(tx, &entry).await
}

fn ensure_choosable(view: &RoundView<'_>) -> Result<()> {
    if view.round.counts.is_by_choice() {
        return Ok(());
    }
    Err(Error::conflict("not_choosable", "In this round a rule, not the team, picks the entry that counts."))
}

/// Takes an entry off the leaderboard for good. Its submission is not given back.
pub async fn withdraw(opened: &Opened, subtask: &str) -> Result<()> {
    let (mut tx, _, entry) = begin_change(opened, subtask).await?;
    entries::withdraw(&mut tx, entry.id, opened.visit.now).await?;
    finish_change(tx, &entry).await
}

async fn begin_change<'a>(opened: &'a Opened, subtask: &str) -> Result<(Tx, RoundView<'a>, Entry)> {
    let Opened { visit, submission } = opened;
    let view = visit.round(&submission.phase, subtask)?;
    let mut tx = visit.app.db.begin().await?;
    let team = teams::lock(&mut tx, submission.team_id).await?;
    ensure_admitted(&team)?;
    if team.status != TeamStatus::Baseline {
        if !visit.is_member_of(team.id) {
            return Err(Error::forbidden(
                "not_your_entry",
                "Only a team's own members choose or withdraw its entries.",
            ));
        }
        if let Some(closes) = view.window.closes.filter(|&closes| closes <= visit.now.timestamp()) {
            let detail =
                format!("Choices and withdrawals froze when the round closed, at {}.", visit.format(closes));
            return Err(Error::forbidden("round_closed", detail));
        }
    }
    super::frozen::ensure_none_among(visit, &[view.record.id])?;
    let part = entries::parts(&mut tx, view.scoring, (submission.id, submission.id), None).await?.pop();
    let part = part.ok_or_else(|| {
        Error::not_found(format!("entry for \"{subtask}\" in submission {}", submission.id))
    })?;
    Ok((tx, view, part.entry))
}

async fn finish_change(mut tx: Tx, entry: &Entry) -> Result<()> {
    rounds::touch(&mut tx, entry.round_id, entry.team_id).await?;
    tx.commit().await
}
