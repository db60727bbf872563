//! Looking at teams.

use serde::{Deserialize, Serialize};
use tallyard_competition::rules::visibility;
use utoipa::{IntoParams, ToSchema};

use super::no_such_team;
use crate::clock::Time;
use crate::error::Result;
use crate::service::quota::{self, SubtaskQuota};
use crate::service::visit::Organizer;
use crate::store::grants;
use crate::store::ids::TeamId;
use crate::store::roster::{self, ListedTeam};
use crate::store::teams::TeamStatus;
use crate::text::prose;

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct TeamQuery {
    /// Text in the team's name, or in a member's name or mail address.
    #[serde(default)]
    pub search: String,
    /// Without it, every team but baselines and those merged into others.
    #[param(inline)]
    pub status: Option<TeamStatus>,
    /// 50 by default, 200 at most.
    pub limit: Option<usize>,
    #[serde(default)]
    pub offset: usize,
}

impl TeamQuery {
    pub fn page_size(&self) -> usize {
        self.limit.unwrap_or(50).clamp(1, 200)
    }
}

/// Whether a list by this status shows a team.
pub fn is_listed(status: TeamStatus, wanted: Option<TeamStatus>) -> bool {
    wanted.map_or(!matches!(status, TeamStatus::Baseline | TeamStatus::Merged), |wanted| status == wanted)
}

#[derive(Debug, Serialize, ToSchema)]
pub struct TeamList {
    /// Newest first.
    pub teams: Vec<ListedTeam>,
    /// How many teams there are on all pages.
    pub total: usize,
    /// Every team that the search finds, whatever its status.
    #[serde(skip)]
    pub found: Vec<(TeamId, TeamStatus)>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct TeamFile {
    #[serde(flatten)]
    pub team: ListedTeam,
    pub rounds: Vec<TeamRound>,
}

/// One team's standing in one round.
#[derive(Debug, Serialize, ToSchema)]
pub struct TeamRound {
    pub phase: String,
    #[serde(flatten)]
    pub quota: SubtaskQuota,
    /// With any later deadline that the team was granted.
    pub closes: Option<Time>,
    pub extended: bool,
}

pub async fn list(Organizer { visit, .. }: Organizer<'_>, query: &TeamQuery) -> Result<TeamList> {
    let conn = &mut visit.app.db.read();
    let found =
        roster::matching(conn, visit.competition.id, &prose("The search", &query.search, 200)?).await?;
    let listed = || found.iter().filter(|(_, status)| is_listed(*status, query.status)).map(|(id, _)| *id);
    let (total, page): (usize, Vec<TeamId>) =
        (listed().count(), listed().skip(query.offset).take(query.page_size()).collect());
    Ok(TeamList { teams: roster::listed(conn, visit.competition.id, &page).await?, total, found })
}

/// A team with its quota in every round, from the function that also enforces it.
pub async fn one(Organizer { visit, .. }: Organizer<'_>, id: TeamId) -> Result<TeamFile> {
    let conn = &mut visit.app.db.read();
    let team =
        roster::listed(conn, visit.competition.id, &[id]).await?.pop().ok_or_else(|| no_such_team(id))?;
    let mut rounds = Vec::new();
    if is_listed(team.status, None) {
        let deadlines = grants::deadlines(conn, visit.competition.id).await?;
        for phase in &visit.definition().phases {
            for quota in quota::of_team(visit, &phase.id, id).await? {
                let view = visit.round(&phase.id, &quota.subtask)?;
                let granted =
                    deadlines.iter().find(|(round, team, _)| (*round, *team) == (view.record.id, id));
                let window =
                    visibility::extended(view.round.window, granted.map(|(.., closes)| closes.timestamp()));
                rounds.push(TeamRound {
                    phase: phase.id.clone(),
                    quota,
                    closes: window.closes.map(Time::from),
                    extended: window != view.round.window,
                });
            }
        }
    }
    Ok(TeamFile { team, rounds })
}
