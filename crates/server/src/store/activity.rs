//! Counts over all of a competition's uploads, each answered from an index alone.

use super::db::{Conn, query};
use super::ids::CompetitionId;
use crate::clock::Time;
use crate::error::Result;

/// The times of the first and the last upload, accepted or refused.
pub async fn span(conn: &mut Conn, competition: CompetitionId) -> Result<Option<(Time, Time)>> {
    let (first, last): (Option<Time>, Option<Time>) = query(
        "SELECT min(moment), max(moment) FROM (
             SELECT min(received_at) AS moment FROM submissions WHERE competition_id = $1
             UNION ALL SELECT max(received_at) FROM submissions WHERE competition_id = $1
             UNION ALL SELECT min(created_at) FROM refusals WHERE competition_id = $1
             UNION ALL SELECT max(created_at) FROM refusals WHERE competition_id = $1) ends",
    )
    .bind(competition)
    .one(conn)
    .await?;
    Ok(first.zip(last))
}

#[derive(Clone, Copy, Debug, sqlx::FromRow)]
pub struct DayCount {
    /// Any moment of the day.
    pub moment: Time,
    pub accepted: i64,
    pub refused: i64,
}

/// Uploads by local day, over a stretch in which clocks stay `offset_seconds` ahead of UTC. A day
/// can have one row for its accepted uploads and another for its refused ones.
pub async fn by_day(
    conn: &mut Conn,
    competition: CompetitionId,
    (from, until): (Time, Time),
    offset_seconds: i32,
) -> Result<Vec<DayCount>> {
    query(
        "SELECT min(received_at) AS moment, count(*) AS accepted, CAST(0 AS BIGINT) AS refused FROM submissions
         WHERE competition_id = $1 AND received_at >= $2 AND received_at < $3 GROUP BY (received_at + $4) / 86400000000
         UNION ALL
         SELECT min(created_at), 0, count(*) FROM refusals
         WHERE competition_id = $1 AND created_at >= $2 AND created_at < $3 GROUP BY (created_at + $4) / 86400000000",
    )
    .bind(competition)
    .bind(from)
    .bind(until)
    .bind(i64::from(offset_seconds) * 1_000_000)
    .all(conn)
    .await
}
