//! Predictions that more than one team has sent, byte for byte.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::error::Result;
use crate::service::visit::Organizer;
use crate::store::digests::{self, Sharer};

pub const PAGE: u32 = 10;
const NAMED_TEAMS: i64 = 20;

#[derive(Clone, Copy, Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct IdenticalQuery {
    #[serde(default)]
    pub offset: u32,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct IdenticalList {
    /// The most recently sent first, 10 at a time.
    pub groups: Vec<IdenticalGroup>,
    /// How many groups there are on all pages.
    pub total: i64,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct IdenticalGroup {
    pub phase: String,
    pub subtask: String,
    /// The first 20 to send the files, in order. A baseline among them explains the match.
    pub teams: Vec<Sharer>,
    /// How many more sent them.
    pub more: i64,
}

pub async fn list(Organizer { visit, .. }: Organizer<'_>, query: IdenticalQuery) -> Result<IdenticalList> {
    let conn = &mut visit.app.db.read();
    let found = digests::shared(conn, visit.competition.id, PAGE.into(), query.offset.into()).await?;
    let mut groups = Vec::new();
    for shared in &found {
        let Some(round) = visit.records.iter().find(|record| record.id == shared.round_id) else { continue };
        let teams = digests::sharers(conn, shared, NAMED_TEAMS).await?;
        let more = teams.first().map_or(0, |first| (first.total - NAMED_TEAMS).max(0));
        groups.push(IdenticalGroup {
            phase: round.phase.clone(),
            subtask: round.subtask.clone(),
            teams,
            more,
        });
    }
    Ok(IdenticalList { groups, total: found.first().map_or(0, |first| first.total) })
}
