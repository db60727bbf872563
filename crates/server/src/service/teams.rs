//! Founding, joining and leaving teams.

use serde::{Deserialize, Serialize};
use tallyard_competition::{Definition, Feedback, Registration};
use utoipa::ToSchema;

use super::throttle::Throttle;
use super::visit::Visit;
use crate::error::{Error, Result};
use crate::store::db::Tx;
use crate::store::ids::TeamId;
use crate::store::teams::{self, Team, TeamStatus};
use crate::store::users::User;
use crate::store::{audit, entries, invitations};
use crate::text::Name;

#[derive(Debug, Default, Deserialize, ToSchema)]
pub struct NewTeam {
    pub name: String,
    /// Must be true where the competition has terms.
    #[serde(default, deserialize_with = "crate::text::flag")]
    pub accept_terms: bool,
    /// The code of an organizer's invitation link.
    #[serde(default)]
    pub invitation: String,
}

#[derive(Debug, Deserialize, ToSchema)]
pub struct Joining {
    /// From the team's invitation link.
    pub code: String,
    #[serde(default, deserialize_with = "crate::text::flag")]
    pub accept_terms: bool,
}

/// A team as its members see it.
#[derive(Debug, Serialize, ToSchema)]
pub struct TeamDetails {
    pub id: TeamId,
    pub name: String,
    pub status: TeamStatus,
    pub members: Vec<String>,
    /// Whoever has this can join the team.
    pub invite_code: String,
}

pub async fn own(visit: &Visit) -> Result<TeamDetails> {
    details(visit, visit.own_team()?.clone()).await
}

async fn details(visit: &Visit, Team { id, name, status, invite_code }: Team) -> Result<TeamDetails> {
    let members = teams::member_names(&mut visit.app.db.read(), id).await?;
    Ok(TeamDetails { id, name, status, members, invite_code })
}

pub async fn found(visit: &Visit, form: &NewTeam) -> Result<TeamDetails> {
    let user = ensure_may_enter(visit, form.accept_terms)?;
    let name = Name::parse("A team's name", &form.name)?;
    let mut tx = visit.app.db.begin().await?;
    let status = first_status(visit, &mut tx, user, form.invitation.trim()).await?;
    let team =
        teams::insert(&mut tx, visit.competition.id, &name, status, visit.now).await?.ok_or_else(|| {
            let detail = format!(
                "There is already a team \"{}\". To join it, ask a member for its link.",
                name.as_str()
            );
            Error::conflict("name_taken", detail)
        })?;
    enter(visit, tx, user, team, "Founded").await
}

/// The name of the team that an invitation link leads to.
pub async fn invited_to(visit: &Visit, code: &str) -> Result<String> {
    Ok(with_invite_code(visit, code).await?.name)
}

pub async fn join(visit: &Visit, form: &Joining) -> Result<TeamDetails> {
    let user = ensure_may_enter(visit, form.accept_terms)?;
    let team = with_invite_code(visit, &form.code).await?;
    // The member who shared the link vouches for an address that is not confirmed.
    check_mail_domain(visit.definition(), user)?;
    let mut tx = visit.app.db.begin().await?;
    let team = teams::lock(&mut tx, team.id).await?;
    if team.status == TeamStatus::Merged {
        return Err(Error::conflict("team_merged", "This team has just been merged into another."));
    }
    let size = teams::member_names(&mut tx, team.id).await?.len();
    if let Some(most) = visit.definition().max_team_size.filter(|&most| size >= most as usize) {
        return Err(Error::conflict(
            "team_full",
            format!("The team is full: the most members it may have is {most}."),
        ));
    }
    enter(visit, tx, user, team, "Joined").await
}

/// The team keeps its entries, and the person keeps their charges.
pub async fn leave(visit: &Visit) -> Result<()> {
    let (user, team) = (visit.user()?, visit.own_team()?);
    let mut tx = visit.app.db.begin().await?;
    let team = teams::lock(&mut tx, team.id).await?;
    for view in visit.rounds().filter(|view| view.round.feedback == Feedback::Ladder) {
        let is_running = view.window.contains(visit.now.timestamp()) && !view.disclosure.is_released;
        // A new team would start a new ladder, and so see scores that this one hides.
        if is_running && !entries::charges(&mut tx, view.scoring, team.id).await?.is_empty() {
            let detail = "You cannot leave while your team has entries in an open round with a ladder.";
            return Err(Error::forbidden("ladder_running", detail));
        }
    }
    super::active::ensure_no_open_run(&mut tx, visit, team.id).await?;
    if matches!(team.status, TeamStatus::Rejected | TeamStatus::Disqualified) {
        // Or leaving and founding another team would undo the organizers' decision.
        return Err(Error::forbidden(
            "team_barred",
            "You cannot leave a team that the organizers have barred.",
        ));
    }
    teams::remove_member(&mut tx, team.id, user.id, visit.now).await?;
    tx.commit().await
}

/// Makes the old invitation link useless.
pub async fn renew_invitation(visit: &Visit) -> Result<TeamDetails> {
    let team = visit.own_team()?.id;
    let mut tx = visit.app.db.begin().await?;
    teams::renew_invite_code(&mut tx, team).await?;
    tx.commit().await?;
    own(&visit.again().await?).await
}

async fn with_invite_code(visit: &Visit, code: &str) -> Result<Team> {
    let team = teams::with_invite_code(&mut visit.app.db.read(), visit.competition.id, code.trim()).await?;
    team.ok_or_else(|| Error::not_found("team with this invitation link; ask a member for the current one"))
}

fn ensure_may_enter(visit: &Visit, accept_terms: bool) -> Result<&User> {
    let user = visit.user()?;
    if visit.team.is_some() {
        return Err(already_in_team());
    }
    if visit.terms().is_some() && !accept_terms {
        return Err(Error::invalid(
            "terms_not_accepted",
            "To take part you must accept the competition's terms.",
        ));
    }
    Ok(user)
}

fn already_in_team() -> Error {
    Error::conflict("already_in_team", "You already have a team in this competition. Leave it first.")
}

async fn enter(visit: &Visit, mut tx: Tx, user: &User, team: Team, verb: &str) -> Result<TeamDetails> {
    Throttle::new("changes of team", user.id, visit.app.limits().team_changes)
        .spend(&mut tx, visit.now)
        .await?;
    super::judging::judges::ensure_never_judged(&mut tx, visit, user.id).await?;
    if !teams::add_member(&mut tx, team.id, user.id, visit.now).await? {
        return Err(already_in_team());
    }
    // Organizers test with a team, but they have the gold, so their colleagues must be able to tell.
    if visit.organizer().is_ok() {
        let action = format!("{verb} the team \"{}\" as an organizer", team.name);
        audit::record(&mut tx, visit.competition.id, user.id, &action, "", visit.now).await?;
    }
    tx.commit().await?;
    details(visit, team).await
}

async fn first_status(visit: &Visit, tx: &mut Tx, user: &User, invitation: &str) -> Result<TeamStatus> {
    if visit.organizer().is_ok() {
        return Ok(TeamStatus::Active);
    }
    if !invitation.is_empty() {
        return match invitations::redeem(tx, visit.competition.id, invitation).await? {
            true => Ok(TeamStatus::Active),
            false => {
                Err(Error::forbidden("invalid_invitation", "This invitation has been used up or withdrawn."))
            }
        };
    }
    let vouched_for = check_mail_domain(visit.definition(), user)?;
    match visit.definition().registration {
        Registration::Open if vouched_for => Ok(TeamStatus::Active),
        Registration::Open | Registration::Approval => Ok(TeamStatus::Pending),
        Registration::Invitation => Err(Error::forbidden(
            "invitation_needed",
            "New teams need an invitation link from the organizers.",
        )),
    }
}

/// Refuses an address that the domain lists rule out. False if it fits the allowed list but is only a claim.
fn check_mail_domain(definition: &Definition, user: &User) -> Result<bool> {
    let domain = user.email.as_deref().and_then(|email| email.rsplit_once('@')).map(|(_, domain)| domain);
    let is_in = |listed: &[String]| {
        domain
            .is_some_and(|own| listed.iter().any(|other| own == other || own.ends_with(&format!(".{other}"))))
    };
    let allowed = &definition.allowed_domains;
    if is_in(&definition.blocked_domains) {
        return Err(Error::forbidden(
            "mail_domain",
            "This competition does not admit addresses from your mail domain.",
        ));
    }
    if !allowed.is_empty() && !is_in(allowed) {
        let detail = format!("Your account needs a mail address at {}.", allowed.join(" or "));
        return Err(Error::forbidden("mail_domain", detail));
    }
    Ok(allowed.is_empty() || user.email_verified)
}
