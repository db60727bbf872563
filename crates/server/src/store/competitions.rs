//! Competitions, their saved revisions and their organizers.

use std::borrow::Borrow;

use super::blobs::BlobKey;
use super::db::{Conn, Tx, query};
use super::ids::{CompetitionId, RoundId, UserId};
use super::json::JsonText;
use crate::clock::Time;
use crate::error::{Fault, Result};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Competition {
    pub id: CompetitionId,
    pub slug: String,
    pub live_revision: i64,
}

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Revision {
    pub number: i64,
    pub blob: BlobKey,
    pub digest: String,
    pub warnings: JsonText<Vec<Fault>>,
    pub source: String,
    pub based_on: Option<i64>,
    pub activated_at: Option<Time>,
}

#[derive(Clone, Debug, serde::Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct RevisionSummary {
    pub number: i64,
    pub author: String,
    pub created_at: Time,
    /// The revision that was live when this one was saved.
    pub based_on: Option<i64>,
    /// When it last went live; null if it never has.
    pub activated_at: Option<Time>,
}

impl RevisionSummary {
    /// Whether it was saved over the live revision, and waits for its re-score to be confirmed.
    pub fn is_waiting(&self, live: impl Borrow<i64>) -> bool {
        self.activated_at.is_none() && self.based_on == Some(*live.borrow())
    }
}

pub struct NewRevision<'a> {
    pub blob: &'a BlobKey,
    pub digest: &'a str,
    pub source: &'a str,
    pub warnings: &'a [Fault],
    pub author: UserId,
    pub based_on: Option<i64>,
}

/// A competition, and one person's part in it.
#[derive(sqlx::FromRow)]
pub struct Listed {
    pub id: CompetitionId,
    pub live_revision: i64,
    pub teams: i64,
    pub organizes: bool,
    pub takes_part: bool,
}

pub async fn by_slug(conn: &mut Conn, slug: &str) -> Result<Option<Competition>> {
    query("SELECT * FROM competitions WHERE slug = $1").bind(slug).optional(conn).await
}

pub async fn slug_of(conn: &mut Conn, id: CompetitionId) -> Result<Option<String>> {
    Ok(query("SELECT slug FROM competitions WHERE id = $1").bind(id).column(conn).await?.pop())
}

pub async fn slug_of_round(conn: &mut Conn, round: RoundId) -> Result<Option<String>> {
    let select =
        query("SELECT slug FROM rounds r JOIN competitions c ON c.id = competition_id WHERE r.id = $1");
    Ok(select.bind(round).column(conn).await?.pop())
}

/// The live revision, which cannot change until the transaction ends.
pub async fn hold(tx: &mut Tx, id: CompetitionId) -> Result<i64> {
    query("SELECT live_revision FROM competitions WHERE id = $1 FOR SHARE").bind(id).value(tx).await
}

/// The live revision, with every admission and every other change held off until the transaction ends.
pub async fn lock(tx: &mut Tx, id: CompetitionId) -> Result<i64> {
    query("SELECT live_revision FROM competitions WHERE id = $1 FOR NO KEY UPDATE").bind(id).value(tx).await
}

pub async fn list(conn: &mut Conn, user: Option<UserId>) -> Result<Vec<Listed>> {
    query(
        "SELECT id, live_revision,
             (SELECT count(*) FROM teams WHERE competition_id = c.id AND status = 'active') AS teams,
             EXISTS (SELECT 1 FROM organizers WHERE competition_id = c.id AND user_id = $1) AS organizes,
             EXISTS (SELECT 1 FROM members WHERE competition_id = c.id AND user_id = $1 AND left_at IS NULL)
                 AS takes_part
         FROM competitions c ORDER BY c.id DESC",
    )
    .bind(user)
    .all(conn)
    .await
}

/// `None` if the slug is taken.
pub async fn insert(tx: &mut Tx, slug: &str, now: Time) -> Result<Option<Competition>> {
    query(
        "INSERT INTO competitions (slug, live_revision, created_at) VALUES ($1, 1, $2)
         ON CONFLICT DO NOTHING RETURNING *",
    )
    .bind(slug)
    .bind(now)
    .optional(tx)
    .await
}

pub async fn revision(conn: &mut Conn, competition: CompetitionId, number: i64) -> Result<Option<Revision>> {
    query("SELECT * FROM revisions WHERE competition_id = $1 AND number = $2")
        .bind(competition)
        .bind(number)
        .optional(conn)
        .await
}

/// Newest first.
pub async fn revisions(conn: &mut Conn, competition: CompetitionId) -> Result<Vec<RevisionSummary>> {
    query(
        "SELECT number, name AS author, r.created_at, based_on, activated_at
         FROM revisions r JOIN users ON users.id = author_id WHERE competition_id = $1 ORDER BY number DESC",
    )
    .bind(competition)
    .all(conn)
    .await
}

/// The revision with this content that is live, or was saved over the live one and waits.
pub async fn revision_with_digest(
    conn: &mut Conn,
    competition: &Competition,
    digest: &str,
) -> Result<Option<Revision>> {
    query(
        "SELECT * FROM revisions WHERE competition_id = $1 AND digest = $3
             AND (number = $2 OR (based_on = $2 AND activated_at IS NULL))
         ORDER BY number LIMIT 1",
    )
    .bind(competition.id)
    .bind(competition.live_revision)
    .bind(digest)
    .optional(conn)
    .await
}

/// Needs the competition locked. Returns the new revision's number.
pub async fn add_revision(
    tx: &mut Tx,
    competition: CompetitionId,
    revision: NewRevision<'_>,
    now: Time,
) -> Result<i64> {
    query(
        "INSERT INTO revisions
             (competition_id, number, blob, digest, source, author_id, based_on, created_at, warnings)
         SELECT $1, coalesce(max(number), 0) + 1, $2, $3, $4, $5, $6, $7, $8 FROM revisions WHERE competition_id = $1
         RETURNING number",
    )
    .bind(competition)
    .bind(revision.blob)
    .bind(revision.digest)
    .bind(revision.source)
    .bind(revision.author)
    .bind(revision.based_on)
    .bind(now)
    .bind(JsonText(revision.warnings.to_vec()))
    .value(tx)
    .await
}

pub async fn activate(tx: &mut Tx, competition: CompetitionId, number: i64, now: Time) -> Result<()> {
    query("UPDATE competitions SET live_revision = $2 WHERE id = $1")
        .bind(competition)
        .bind(number)
        .run(tx)
        .await?;
    query("UPDATE revisions SET activated_at = $3 WHERE competition_id = $1 AND number = $2")
        .bind(competition)
        .bind(number)
        .bind(now)
        .run(tx)
        .await
}

pub async fn is_organizer(conn: &mut Conn, competition: CompetitionId, user: UserId) -> Result<bool> {
    query("SELECT 1 FROM organizers WHERE competition_id = $1 AND user_id = $2")
        .bind(competition)
        .bind(user)
        .any(conn)
        .await
}

pub async fn add_organizer(tx: &mut Tx, competition: CompetitionId, user: UserId) -> Result<()> {
    query("INSERT INTO organizers (competition_id, user_id) VALUES ($1, $2) ON CONFLICT DO NOTHING")
        .bind(competition)
        .bind(user)
        .run(tx)
        .await
}
