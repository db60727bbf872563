//! Why uploads were refused, so that organizers can see where participants struggle.

use super::db::{Conn, Tx, query};
use super::ids::{CompetitionId, UserId};
use crate::clock::Time;
use crate::error::{Kind, Refusal, Result};
use crate::text::without_particulars;

/// Refusals whose messages differ only in numbers and quoted text.
#[derive(Clone, Debug, serde::Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct CommonError {
    /// The latest of the messages.
    pub example: String,
    pub uploads: i64,
    pub people: i64,
    pub last_seen: Time,
}

pub async fn record(
    tx: &mut Tx,
    competition: CompetitionId,
    user: UserId,
    refusal: &Refusal,
    now: Time,
) -> Result<()> {
    let first_cause = refusal.problems.first().map_or(&refusal.detail, |problem| &problem.message);
    let message = first_cause.replace('\0', "");
    let pattern =
        matches!(refusal.kind, Kind::Invalid | Kind::TooLarge).then(|| without_particulars(&message));
    query("INSERT INTO refusals (competition_id, user_id, code, message, pattern, created_at) VALUES ($1, $2, $3, $4, $5, $6)")
        .bind(competition)
        .bind(user)
        .bind(refusal.code)
        .bind(message)
.bind(pattern)
        .bind(now)
        .run(tx)
        .await
}

/// The largest groups among the `latest` validation errors.
pub async fn commonest(
    conn: &mut Conn,
    competition: CompetitionId,
    latest: i64,
    limit: i64,
) -> Result<Vec<CommonError>> {
    query(
        "SELECT message AS example, uploads, people, created_at AS last_seen
         FROM (SELECT count(*) AS uploads, count(DISTINCT user_id) AS people, max(id) AS last_id
               FROM (SELECT id, user_id, pattern FROM refusals WHERE competition_id = $1 AND pattern IS NOT NULL
                     ORDER BY id DESC LIMIT $2) latest
               GROUP BY pattern ORDER BY uploads DESC, last_id DESC LIMIT $3) largest
         JOIN refusals ON id = last_id ORDER BY uploads DESC, last_id DESC",
    )
    .bind(competition)
    .bind(latest)
    .bind(limit)
    .all(conn)
    .await
}
