//! Making one team of two.

use serde::Deserialize;
use tallyard_competition::Counts;
use utoipa::ToSchema;

use super::{lock_team, required_reason};
use crate::error::{Error, Result};
use crate::service::visit::Organizer;
use crate::service::{active, frozen};
use crate::store::ids::TeamId;
use crate::store::teams::{self, TeamStatus};
use crate::store::{digests, merges, rounds};
use crate::text::Name;

#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Merge {
    /// The name of the team that remains.
    pub into: String,
    #[serde(default)]
    pub reason: String,
}

/// Moves a team's members, uploads, charges and grants to another, whose id is returned.
pub async fn merge(organizer: Organizer<'_>, from: TeamId, form: &Merge) -> Result<TeamId> {
    let visit = organizer.visit;
    let (name, reason) = (Name::parse("A team's name", &form.into)?, required_reason(&form.reason)?);
    let mut tx = visit.app.db.begin().await?;
    let into = teams::named(&mut tx, visit.competition.id, &name)
        .await?
        .ok_or_else(|| Error::invalid("unknown_team", format!("There is no team \"{}\".", name.as_str())))?
        .id;
    if from == into {
        return Err(Error::invalid("same_team", "A team cannot be merged into itself."));
    }
    let lower = lock_team(&mut tx, visit, from.min(into)).await?;
    let higher = lock_team(&mut tx, visit, from.max(into)).await?;
    let (source, target) = if from < into { (lower, higher) } else { (higher, lower) };
    // A merge must not undo a decision to bar a team, nor take an admitted team off the leaderboard.
    if !matches!(source.status, TeamStatus::Active | TeamStatus::Pending)
        || target.status != TeamStatus::Active
    {
        return Err(Error::conflict(
            "not_mergeable",
            "Only an active or pending team can be merged, and only into an active one.",
        ));
    }
    for team in [from, into] {
        active::ensure_no_open_run(&mut tx, visit, team).await?;
    }
    let entered = rounds::entered_by(&mut tx, visit.competition.id, from).await?;
    frozen::ensure_none_among(visit, &entered)?;
    for round in entered {
        merges::move_entries(&mut tx, round, from, into).await?;
        if !visit.rounds().any(|view| view.record.id == round && view.round.counts == Counts::ChosenMany) {
            merges::keep_latest_choice(&mut tx, round, into).await?;
        }
        rounds::touch(&mut tx, round, from).await?;
        rounds::touch(&mut tx, round, into).await?;
        digests::review(&mut tx, round, into).await?;
    }
    merges::absorb(&mut tx, from, into, visit.now).await?;
    organizer
        .record(&mut tx, &format!("Merged \"{}\" into \"{}\"", source.name, target.name), &reason)
        .await?;
    tx.commit().await?;
    Ok(into)
}
