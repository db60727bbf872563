//! Which predictions more than one team has sent. Writers need the round locked.

use super::db::{Conn, Tx, query};
use super::ids::{CompetitionId, EntryId, RoundId, SubmissionId, TeamId};
use crate::clock::Time;
use crate::error::Result;

/// Takes note of an entry's files, unless it is a baseline's. Doing so again changes nothing.
pub async fn note(tx: &mut Tx, entry: EntryId) -> Result<()> {
    query(
        "INSERT INTO digests (round_id, digest, team_id, last_sent_at)
         SELECT round_id, digest, team_id, received_at FROM entries e JOIN teams ON teams.id = team_id
         WHERE e.id = $1 AND status <> 'baseline'
         ON CONFLICT (round_id, digest) DO UPDATE SET is_shared = digests.is_shared OR digests.team_id <> excluded.team_id,
             last_sent_at = CASE WHEN excluded.last_sent_at > digests.last_sent_at THEN excluded.last_sent_at
                                 ELSE digests.last_sent_at END",
    )
    .bind(entry)
    .run(tx)
    .await
}

/// After a merge into `team`: what only the two halves had in common is no longer shared.
pub async fn review(tx: &mut Tx, round: RoundId, team: TeamId) -> Result<()> {
    query(
        "UPDATE digests SET team_id = $2, is_shared = EXISTS (
             SELECT 1 FROM entries e JOIN teams ON teams.id = e.team_id
             WHERE e.round_id = $1 AND e.digest = digests.digest AND e.team_id <> $2 AND status <> 'baseline')
         WHERE round_id = $1 AND digest IN (SELECT digest FROM entries WHERE round_id = $1 AND team_id = $2)",
    )
    .bind(round)
    .bind(team)
    .run(tx)
    .await
}

/// Files that more than one team has sent to a round.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct SharedDigest {
    pub round_id: RoundId,
    pub digest: String,
    /// How many such digests there are on all pages.
    pub total: i64,
}

/// The most recently sent first.
pub async fn shared(
    conn: &mut Conn,
    competition: CompetitionId,
    limit: i64,
    offset: i64,
) -> Result<Vec<SharedDigest>> {
    query(
        "SELECT round_id, digest, (SELECT count(*) FROM rounds JOIN digests ON round_id = id
                                   WHERE competition_id = $1 AND is_shared) AS total
         FROM rounds JOIN digests ON round_id = id WHERE competition_id = $1 AND is_shared
         ORDER BY last_sent_at DESC, round_id, digest LIMIT $2 OFFSET $3",
    )
    .bind(competition)
    .bind(limit)
    .bind(offset)
    .all(conn)
    .await
}

/// A team that sent some files, and the first upload in which it did.
#[derive(Clone, Debug, serde::Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct Sharer {
    pub team_id: TeamId,
    pub team: String,
    pub baseline: bool,
    pub submission: SubmissionId,
    pub received_at: Time,
    #[serde(skip)]
    pub total: i64,
}

/// The first senders of a digest, in order.
pub async fn sharers(conn: &mut Conn, shared: &SharedDigest, limit: i64) -> Result<Vec<Sharer>> {
    query(
        "SELECT team_id, name AS team, status = 'baseline' AS baseline, received_at, total,
             (SELECT min(submission_id) FROM entries e
              WHERE round_id = $1 AND digest = $2 AND e.team_id = earliest.team_id) AS submission
         FROM (SELECT team_id, min(received_at) AS received_at, count(*) OVER () AS total FROM entries
               WHERE round_id = $1 AND digest = $2 GROUP BY team_id ORDER BY 2, 1 LIMIT $3) earliest
         JOIN teams ON id = team_id ORDER BY received_at, team_id",
    )
    .bind(shared.round_id)
    .bind(shared.digest.as_str())
    .bind(limit)
    .all(conn)
    .await
}
