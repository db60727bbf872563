//! Co-organizers.

use serde::Deserialize;
use utoipa::ToSchema;

use super::{named_account, optional_reason};
use crate::error::{Error, Result};
use crate::service::visit::Organizer;
use crate::store::ids::UserId;
use crate::store::roster::Person;
use crate::store::{competitions, organizers, teams};

#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewOrganizer {
    /// The name of an existing account.
    pub name: String,
    #[serde(default)]
    pub reason: String,
}

pub async fn list(Organizer { visit, .. }: Organizer<'_>) -> Result<Vec<Person>> {
    organizers::list(&mut visit.app.db.read(), visit.competition.id).await
}

pub async fn add(organizer: Organizer<'_>, form: &NewOrganizer) -> Result<Person> {
    let (visit, reason) = (organizer.visit, optional_reason(&form.reason)?);
    let competition = visit.competition.id;
    let mut tx = visit.app.db.begin().await?;
    competitions::lock(&mut tx, competition).await?;
    let user = named_account(&mut tx, &form.name).await?;
    if competitions::is_organizer(&mut tx, competition, user.id).await? {
        return Err(Error::conflict("already_organizer", format!("{} is already an organizer.", user.name)));
    }
    if let Some(team) = teams::of_user(&mut tx, competition, user.id).await? {
        let detail = format!(
            "{} is in the team \"{}\", and organizers see the gold. They must leave the team first.",
            user.name, team.name
        );
        return Err(Error::conflict("takes_part", detail));
    }
    competitions::add_organizer(&mut tx, competition, user.id).await?;
    organizer.record(&mut tx, &format!("Made {} an organizer", user.name), &reason).await?;
    tx.commit().await?;
    Ok(Person { id: user.id, name: user.name, email: user.email })
}

pub async fn remove(organizer: Organizer<'_>, user: UserId, reason: &str) -> Result<()> {
    let (visit, reason) = (organizer.visit, optional_reason(reason)?);
    let mut tx = visit.app.db.begin().await?;
    // Or two organizers could each remove the other.
    competitions::lock(&mut tx, visit.competition.id).await?;
    let all = organizers::list(&mut tx, visit.competition.id).await?;
    let leaving =
        all.iter().find(|person| person.id == user).ok_or_else(|| Error::not_found("such organizer"))?;
    if all.len() == 1 {
        return Err(Error::conflict(
            "last_organizer",
            "A competition needs an organizer. Add another one first.",
        ));
    }
    organizers::remove(&mut tx, visit.competition.id, user).await?;
    organizer.record(&mut tx, &format!("Removed the organizer {}", leaving.name), &reason).await?;
    tx.commit().await
}
