//! Running a campaign. Every use case takes an [`Organizer`](super::visit::Organizer), and every act is
//! written to the audit log in its own transaction.

pub mod activity;
pub mod audit;
pub mod dashboard;
pub mod decisions;
pub mod export;
pub mod grants;
pub mod identical;
pub mod invitations;
pub mod merge;
pub mod organizers;
pub mod refunds;
pub mod teams;

use super::visit::Visit;
use crate::error::{Error, Result};
use crate::store::db::Tx;
use crate::store::ids::TeamId;
use crate::store::teams::Team;
use crate::store::users::{self, User};
use crate::text::{Name, prose};

pub(super) fn optional_reason(typed: &str) -> Result<String> {
    prose("The reason", typed, 1000)
}

pub(super) async fn named_account(tx: &mut Tx, typed: &str) -> Result<User> {
    let name = Name::parse("An account's name", typed)?;
    users::named(tx, &name).await?.ok_or_else(|| {
        let detail = format!("There is no account \"{}\". Ask them to sign up first.", name.as_str());
        Error::invalid("unknown_user", detail)
    })
}

/// For acts that favour one team or harm it.
fn required_reason(typed: &str) -> Result<String> {
    Some(optional_reason(typed)?).filter(|reason| !reason.is_empty()).ok_or_else(|| {
        Error::invalid(
            "reason_needed",
            "Give a reason. It goes into the audit log, which only organizers see.",
        )
    })
}

fn no_such_team(id: TeamId) -> Error {
    Error::not_found(format!("team {id} in this competition"))
}

/// Locks a team, which must be of this competition.
async fn lock_team(tx: &mut Tx, visit: &Visit, id: TeamId) -> Result<Team> {
    use crate::store::teams;
    teams::by_id(tx, visit.competition.id, id).await?.ok_or_else(|| no_such_team(id))?;
    teams::lock(tx, id).await
}
