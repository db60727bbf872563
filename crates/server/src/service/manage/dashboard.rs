//! The state of a campaign at a glance.

use serde::Serialize;
use utoipa::ToSchema;

use super::activity::{self, Activity};
use super::identical::{self, IdenticalList, IdenticalQuery};
use crate::error::Result;
use crate::service::analysis::distribution::{self, Saturation};
use crate::service::visit::Organizer;
use crate::store::jobs::{self, Backlog};
use crate::store::refusals::{self, CommonError};
use crate::store::roster;
use crate::store::teams::TeamStatus;

#[derive(Debug, Serialize, ToSchema)]
pub struct Dashboard {
    pub active_teams: i64,
    pub pending_teams: i64,
    pub queue: Queue,
    pub activity: Activity,
    /// The commonest among the latest 2,000, each counted by its upload's first problem.
    pub validation_errors: Vec<CommonError>,
    pub identical: IdenticalList,
    pub saturated: Vec<Saturation>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Queue {
    #[serde(flatten)]
    pub backlog: Backlog,
    /// The oldest job has waited too long.
    pub stalled: bool,
}

pub async fn dashboard(organizer: Organizer<'_>) -> Result<Dashboard> {
    let visit = organizer.visit;
    let (competition, limits) = (visit.competition.id, visit.app.limits());
    let rest = async {
        let conn = &mut visit.app.db.read();
        Ok((
            activity::over_time(organizer).await?,
            roster::count_by_status(conn, competition).await?,
            jobs::backlog(conn, Some(competition)).await?,
            refusals::commonest(conn, competition, limits.refusals_grouped, 8).await?,
        ))
    };
    let (identical, (activity, teams, backlog, validation_errors)) =
        tokio::try_join!(identical::list(organizer, IdenticalQuery::default()), rest)?;
    let count = |wanted| teams.iter().find(|(status, _)| *status == wanted).map_or(0, |(_, count)| *count);
    let stalled = backlog.oldest.is_some_and(|oldest| oldest.until(visit.now) >= limits.queue_alert);
    Ok(Dashboard {
        active_teams: count(TeamStatus::Active),
        pending_teams: count(TeamStatus::Pending),
        queue: Queue { backlog, stalled },
        activity,
        validation_errors,
        identical,
        saturated: distribution::saturated_boards(organizer).await?,
    })
}
