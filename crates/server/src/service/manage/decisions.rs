//! Admitting and barring teams, one or many at a time.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{lock_team, optional_reason, required_reason};
use crate::error::{Error, Result};
use crate::service::frozen;
use crate::service::visit::Organizer;
use crate::store::ids::TeamId;
use crate::store::rounds;
use crate::store::teams::{self, TeamStatus};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    /// Admits a pending team.
    Approve,
    /// Turns a pending team away.
    Reject,
    /// Bars a team, and takes it off every leaderboard. Its entries are kept.
    Disqualify,
    /// Admits a team that was rejected or disqualified.
    Reinstate,
}

impl Decision {
    /// `None` where the decision does not apply to a team of this status.
    pub fn outcome(self, status: TeamStatus) -> Option<TeamStatus> {
        use TeamStatus::{Active, Disqualified, Pending, Rejected};
        match (self, status) {
            (Self::Approve, Pending) | (Self::Reinstate, Rejected | Disqualified) => Some(Active),
            (Self::Reject, Pending) => Some(Rejected),
            (Self::Disqualify, Pending | Active) => Some(Disqualified),
            _ => None,
        }
    }

    pub fn past(self) -> &'static str {
        match self {
            Self::Approve => "Approved",
            Self::Reject => "Rejected",
            Self::Disqualify => "Disqualified",
            Self::Reinstate => "Reinstated",
        }
    }
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Ruling {
    pub decision: Decision,
    pub teams: BTreeSet<TeamId>,
    /// Needed for all but `approve`.
    #[serde(default)]
    pub reason: String,
}

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct Ruled {
    pub changed: Vec<TeamId>,
    /// Teams to whose status the decision does not apply.
    pub skipped: Vec<TeamId>,
}

pub async fn decide(organizer: Organizer<'_>, ruling: &Ruling) -> Result<Ruled> {
    let visit = organizer.visit;
    let most = visit.app.limits().teams_per_decision;
    if !(1..=most).contains(&ruling.teams.len()) {
        return Err(Error::invalid("invalid_selection", format!("Choose 1 to {most} teams.")));
    }
    let reason = match ruling.decision {
        Decision::Approve => optional_reason(&ruling.reason)?,
        _ => required_reason(&ruling.reason)?,
    };
    let mut tx = visit.app.db.begin().await?;
    let mut ruled = Ruled::default();
    // Sorted, and touched only once every team is locked, to keep the order of locks.
    let mut board_rows = BTreeSet::new();
    for &id in &ruling.teams {
        let team = lock_team(&mut tx, visit, id).await?;
        let Some(status) = ruling.decision.outcome(team.status) else {
            ruled.skipped.push(id);
            continue;
        };
        teams::set_status(&mut tx, id, status).await?;
        organizer.record(&mut tx, &format!("{} \"{}\"", ruling.decision.past(), team.name), &reason).await?;
        let entered = rounds::entered_by(&mut tx, visit.competition.id, id).await?;
        frozen::ensure_none_among(visit, &entered)?;
        board_rows.extend(entered.into_iter().map(|round| (round, id)));
        ruled.changed.push(id);
    }
    for (round, team) in board_rows {
        rounds::touch(&mut tx, round, team).await?;
    }
    tx.commit().await?;
    Ok(ruled)
}
