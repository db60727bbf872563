//! Links that admit a new team, whatever the rule of registration.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::optional_reason;
use crate::error::{Error, Result};
use crate::service::visit::{Organizer, Visit};
use crate::store::invitations::{self, Invitation};
use crate::text::{Name, counted};

#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewInvitation {
    /// Whom it is for. Only organizers see this.
    pub label: String,
    /// How many teams it admits. Without it, any number.
    pub uses: Option<u32>,
    #[serde(default)]
    pub reason: String,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct InvitationLink {
    pub link: String,
    #[serde(flatten)]
    pub invitation: Invitation,
}

fn linked(visit: &Visit, invitation: Invitation) -> InvitationLink {
    let (site, slug) = (&visit.app.settings.public_url, &visit.competition.slug);
    InvitationLink { link: format!("{site}/c/{slug}/team?invitation={}", invitation.code), invitation }
}

pub async fn list(Organizer { visit, .. }: Organizer<'_>) -> Result<Vec<InvitationLink>> {
    let found = invitations::list(&mut visit.app.db.read(), visit.competition.id).await?;
    Ok(found.into_iter().map(|invitation| linked(visit, invitation)).collect())
}

pub async fn create(organizer: Organizer<'_>, form: &NewInvitation) -> Result<InvitationLink> {
    let visit = organizer.visit;
    let (label, reason) =
        (Name::parse("An invitation's label", &form.label)?, optional_reason(&form.reason)?);
    let teams = match form.uses {
        Some(0) => return Err(Error::invalid("invalid_uses", "An invitation needs at least one use.")),
        Some(uses) => counted(uses, "team", "teams"),
        None => "any number of teams".to_owned(),
    };
    let mut tx = visit.app.db.begin().await?;
    let invitation =
        invitations::insert(&mut tx, visit.competition.id, &label, form.uses.map(i64::from), visit.now)
            .await?;
    organizer
        .record(&mut tx, &format!("Created the invitation \"{}\" for {teams}", invitation.label), &reason)
        .await?;
    tx.commit().await?;
    Ok(linked(visit, invitation))
}

/// The teams that the link has admitted stay.
pub async fn withdraw(organizer: Organizer<'_>, code: &str, reason: &str) -> Result<()> {
    let (visit, reason) = (organizer.visit, optional_reason(reason)?);
    let mut tx = visit.app.db.begin().await?;
    let invitation = invitations::delete(&mut tx, visit.competition.id, code)
        .await?
        .ok_or_else(|| Error::not_found("such invitation"))?;
    organizer.record(&mut tx, &format!("Withdrew the invitation \"{}\"", invitation.label), &reason).await?;
    tx.commit().await
}
