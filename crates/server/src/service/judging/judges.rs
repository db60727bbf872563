//! Who judges. Nobody both judges and takes part.

use serde::Deserialize;
use utoipa::ToSchema;

use crate::error::{Error, Result};
use crate::service::manage::{named_account, optional_reason};
use crate::service::visit::{Organizer, Visit};
use crate::store::db::Tx;
use crate::store::ids::UserId;
use crate::store::judging::{self, ListedJudge};

#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewJudge {
    /// The name of an existing account.
    pub name: String,
    #[serde(default)]
    pub reason: String,
}

pub async fn list(Organizer { visit, .. }: Organizer<'_>) -> Result<Vec<ListedJudge>> {
    judging::judges(&mut visit.app.db.read(), visit.competition.id).await
}

pub async fn add(organizer: Organizer<'_>, form: &NewJudge) -> Result<()> {
    let (visit, reason) = (organizer.visit, optional_reason(&form.reason)?);
    let mut tx = visit.app.db.begin().await?;
    let user = named_account(&mut tx, &form.name).await?;
    judging::lock_person(&mut tx, user.id).await?;
    if judging::has_taken_part(&mut tx, visit.competition.id, user.id).await? {
        let detail = format!("{} is or has been in a team here, and so cannot judge.", user.name);
        return Err(Error::conflict("takes_part", detail));
    }
    if !judging::add_judge(&mut tx, visit.competition.id, user.id).await? {
        return Err(Error::conflict("already_judge", format!("{} is already a judge.", user.name)));
    }
    organizer.record(&mut tx, &format!("Made {} a judge", user.name), &reason).await?;
    tx.commit().await
}

/// The judgements that they have given stay.
pub async fn remove(organizer: Organizer<'_>, user: UserId, reason: &str) -> Result<()> {
    let (visit, reason) = (organizer.visit, optional_reason(reason)?);
    let mut tx = visit.app.db.begin().await?;
    let all = judging::judges(&mut tx, visit.competition.id).await?;
    let leaving = all.iter().find(|judge| judge.id == user).ok_or_else(|| Error::not_found("such judge"))?;
    judging::remove_judge(&mut tx, visit.competition.id, user).await?;
    organizer.record(&mut tx, &format!("Removed the judge {}", leaving.name), &reason).await?;
    tx.commit().await
}

/// For someone who is about to enter a team. A former judge still knows part of the gold.
pub(in crate::service) async fn ensure_never_judged(tx: &mut Tx, visit: &Visit, user: UserId) -> Result<()> {
    let competition = visit.competition.id;
    judging::lock_person(tx, user).await?;
    if judging::is_judge(tx, competition, user).await? || judging::has_judged(tx, competition, user).await? {
        return Err(Error::conflict(
            "is_judge",
            "A judge of this competition cannot be in one of its teams.",
        ));
    }
    Ok(())
}
