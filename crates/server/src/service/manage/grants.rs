//! Extra slots and later deadlines for one team.

use jiff::Timestamp;
use serde::Deserialize;
use tallyard_competition::rules::visibility::{self, Viewer};
use tallyard_competition::{Extension, Feedback, PublishGold, Quota, check};
use utoipa::ToSchema;

use super::teams::is_listed;
use super::{lock_team, required_reason};
use crate::clock::Time;
use crate::error::{Error, Kind, Refusal, Result};
use crate::service::frozen;
use crate::service::visit::{Organizer, RoundView, Visit};
use crate::service::{publishing, quota, release};
use crate::store::db::Tx;
use crate::store::ids::TeamId;
use crate::store::rounds::{self, RoundRecord};
use crate::store::teams::Team;
use crate::store::{competitions, grants};
use crate::text::counted;

const MOST_SLOTS: u32 = 1000;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SlotGrant {
    pub phase: String,
    /// Without it, each subtask of the phase that has a quota.
    pub subtask: Option<String>,
    pub slots: u32,
    #[serde(default)]
    pub reason: String,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SlotRevocation {
    pub phase: String,
    /// Without it, each subtask of the phase.
    pub subtask: Option<String>,
    #[serde(default)]
    pub reason: String,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DeadlineGrant {
    pub phase: String,
    /// Without it, each subtask of the phase that would close earlier.
    pub subtask: Option<String>,
    /// Read like `closes` in competition.toml: in the competition's zone, and a bare date is that day's end.
    pub closes: String,
    #[serde(default)]
    pub reason: String,
}

pub async fn grant_slots(organizer: Organizer<'_>, team: TeamId, grant: &SlotGrant) -> Result<()> {
    let (visit, reason) = (organizer.visit, required_reason(&grant.reason)?);
    if !(1..=MOST_SLOTS).contains(&grant.slots) {
        return Err(Error::invalid("invalid_slots", format!("Grant 1 to {MOST_SLOTS} slots.")));
    }
    let mut views = visit.rounds_named(&grant.phase, grant.subtask.as_deref())?;
    views.retain(|view| view.round.quota != Quota::default());
    if views.is_empty() {
        return Err(Error::conflict("no_quota", "There is no quota here, so the team needs no extra slots."));
    }
    let mut tx = visit.app.db.begin().await?;
    let team = lock_grantee(&mut tx, visit, team).await?;
    for view in &views {
        grants::insert(&mut tx, view.record.id, team.id, grant.slots, None, visit.now).await?;
    }
    let slots = counted(grant.slots, "extra slot", "extra slots");
    organizer
        .record(&mut tx, &format!("Granted \"{}\" {slots} in {}", team.name, named(&views)), &reason)
        .await?;
    tx.commit().await
}

/// Takes back the extra slots that the team has not used.
pub async fn revoke_slots(organizer: Organizer<'_>, team: TeamId, revocation: &SlotRevocation) -> Result<()> {
    let reason = required_reason(&revocation.reason)?;
    let views = organizer.visit.rounds_named(&revocation.phase, revocation.subtask.as_deref())?;
    let mut tx = organizer.visit.app.db.begin().await?;
    let team = lock_grantee(&mut tx, organizer.visit, team).await?;
    let mut taken = Vec::new();
    for view in &views {
        let unused = quota::standing(&mut tx, organizer.visit, view, team.id).await?.0.extra_left;
        if unused > 0 {
            grants::take_back(&mut tx, view.record.id, team.id, unused).await?;
            taken.push(format!("{} in {}", counted(unused, "extra slot", "extra slots"), view.name()));
        }
    }
    if taken.is_empty() {
        return Err(Error::conflict("no_extra_slots", "The team has no unused extra slots here."));
    }
    organizer
        .record(&mut tx, &format!("Took back from \"{}\" {}", team.name, taken.join(", ")), &reason)
        .await?;
    tx.commit().await
}

pub async fn grant_deadline(organizer: Organizer<'_>, team: TeamId, grant: &DeadlineGrant) -> Result<()> {
    let (visit, reason) = (organizer.visit, required_reason(&grant.reason)?);
    let closes = visit.definition().zone.parse_deadline(&grant.closes).map_err(|cause| {
        Error::invalid("invalid_deadline", format!("The deadline cannot be read: {cause}."))
    })?;
    let shown = visit.format(closes);
    if closes <= visit.now.timestamp() {
        return Err(Error::invalid("invalid_deadline", format!("{shown} has already passed.")));
    }
    let mut views = visit.rounds_named(&grant.phase, grant.subtask.as_deref())?;
    let records = rounds::of_competition(&mut visit.app.db.read(), visit.competition.id, Some(team)).await?;
    views.retain(|view| {
        let granted = record_of(&records, view).own_extension.map(Time::timestamp);
        visibility::extended(view.round.window, granted).closes.is_some_and(|present| present < closes)
    });
    if views.is_empty() {
        return Err(Error::invalid(
            "invalid_deadline",
            format!("The team may already submit until {shown}."),
        ));
    }
    ensure_nothing_is_out(visit, &views, &records)?;
    frozen::ensure_none_among(visit, &views.iter().map(|view| view.record.id).collect::<Vec<_>>())?;
    ensure_no_release_exposes(visit, &views, &records).await?;
    ensure_no_leak(visit, &views, closes).await?;

    let mut tx = visit.app.db.begin().await?;
    // A release or a save is then either seen here, or comes after the grant.
    let live_revision = competitions::hold(&mut tx, visit.competition.id).await?;
    let team = lock_grantee(&mut tx, visit, team).await?;
    let present = rounds::of_competition(&mut tx, visit.competition.id, None).await?;
    if live_revision != visit.competition.live_revision
        || release::releases(&present) != release::releases(&records)
    {
        return Err(release::overtaken());
    }
    ensure_nothing_is_out(visit, &views, &present)?;
    for view in &views {
        grants::insert(&mut tx, view.record.id, team.id, 0, Some(closes.into()), visit.now).await?;
        rounds::touch(&mut tx, view.record.id, team.id).await?;
    }
    organizer
        .record(&mut tx, &format!("Granted \"{}\" until {shown} in {}", team.name, named(&views)), &reason)
        .await?;
    tx.commit().await
}

/// `check` reasons from the definition's dates alone. What has been shown by now is looked at here.
fn ensure_nothing_is_out(visit: &Visit, extended: &[RoundView<'_>], records: &[RoundRecord]) -> Result<()> {
    let now = visit.app.now().timestamp();
    for view in extended {
        let shown =
            visibility::disclose(view.round, record_of(records, view).facts(), Viewer::Participant, now);
        let round = view.name();
        let (code, state) = if shown.is_released {
            ("already_released", format!("scores of {round} have been released"))
        } else if shown.gold && view.round.publish_gold != PublishGold::Always {
            ("gold_published", format!("gold of {round} has been published"))
        } else {
            continue;
        };
        return Err(Error::conflict(code, format!("The {state}, so a later deadline would be unfair.")));
    }
    Ok(())
}

async fn ensure_no_release_exposes(
    visit: &Visit,
    extended: &[RoundView<'_>],
    records: &[RoundRecord],
) -> Result<()> {
    let shown = release::released_by_hand(&visit.bundle, records);
    let blind = extended.iter().map(|view| view.round).filter(|round| round.feedback != Feedback::Full);
    let exposure = release::exposure(&visit.app, &visit.bundle, shown, blind.cloned().collect()).await?;
    let Some([shown, blind]) = exposure else { return Ok(()) };
    let detail = format!(
        "The scores of {shown} have been released, and {blind} has the same gold, so a later deadline would be unfair."
    );
    Err(Error::conflict("already_released", detail))
}

async fn ensure_no_leak(visit: &Visit, views: &[RoundView<'_>], closes: Timestamp) -> Result<()> {
    let mut extensions = publishing::extensions(&visit.records);
    extensions.extend(views.iter().map(|view| Extension {
        phase: view.round.phase.clone(),
        subtask: view.round.subtask.clone(),
        closes,
    }));
    let bundle = visit.bundle.clone();
    let errors = visit.app.compute(move || check(&bundle, &extensions).errors).await?;
    if errors.is_empty() {
        return Ok(());
    }
    let detail = "The deadline was not granted: the team could learn answers or scores before it.";
    Err(Refusal::new(Kind::Invalid, "deadline_leaks", detail).with_problems(&errors).into())
}

async fn lock_grantee(tx: &mut Tx, visit: &Visit, id: TeamId) -> Result<Team> {
    let team = lock_team(tx, visit, id).await?;
    if !is_listed(team.status, None) {
        return Err(Error::conflict(
            "not_a_team",
            "A baseline or a merged team has no quota and no deadline.",
        ));
    }
    Ok(team)
}

/// The round's record among ones read later than the visit's.
fn record_of<'a>(records: &'a [RoundRecord], view: &RoundView<'a>) -> &'a RoundRecord {
    records.iter().find(|record| record.id == view.record.id).unwrap_or(view.record)
}

fn named(views: &[RoundView<'_>]) -> String {
    views.iter().map(RoundView::name).collect::<Vec<_>>().join(", ")
}
