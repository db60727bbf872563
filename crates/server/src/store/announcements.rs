//! Organizers' announcements.

use super::db::{Conn, Tx, query};
use super::ids::{AnnouncementId, CompetitionId};
use crate::clock::Time;
use crate::error::Result;

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Stored {
    pub id: AnnouncementId,
    pub title: String,
    pub markdown: String,
    pub posted_at: Time,
    pub edited_at: Option<Time>,
}

/// Newest first, starting below `before`.
pub async fn list(
    conn: &mut Conn,
    competition: CompetitionId,
    before: AnnouncementId,
    limit: i64,
) -> Result<Vec<Stored>> {
    query("SELECT * FROM announcements WHERE competition_id = $1 AND id < $2 ORDER BY id DESC LIMIT $3")
        .bind(competition)
        .bind(before)
        .bind(limit)
        .all(conn)
        .await
}

pub async fn by_id(
    conn: &mut Conn,
    competition: CompetitionId,
    id: AnnouncementId,
) -> Result<Option<Stored>> {
    query("SELECT * FROM announcements WHERE competition_id = $1 AND id = $2")
        .bind(competition)
        .bind(id)
        .optional(conn)
        .await
}

/// When one was last posted or edited or, if none was, when the competition was created.
pub async fn last_change(conn: &mut Conn, competition: CompetitionId) -> Result<Time> {
    query(
        "SELECT coalesce((SELECT max(coalesce(edited_at, posted_at)) FROM announcements WHERE competition_id = $1), created_at)
         FROM competitions WHERE id = $1",
    )
    .bind(competition)
    .value(conn)
    .await
}

pub async fn insert(
    tx: &mut Tx,
    competition: CompetitionId,
    title: &str,
    markdown: &str,
    now: Time,
) -> Result<Stored> {
    query("INSERT INTO announcements (competition_id, title, markdown, posted_at) VALUES ($1, $2, $3, $4) RETURNING *")
        .bind(competition)
        .bind(title)
        .bind(markdown)
        .bind(now)
        .one(tx)
        .await
}

pub async fn update(
    tx: &mut Tx,
    id: AnnouncementId,
    title: &str,
    markdown: &str,
    now: Time,
) -> Result<Option<Stored>> {
    query("UPDATE announcements SET title = $2, markdown = $3, edited_at = $4 WHERE id = $1 RETURNING *")
        .bind(id)
        .bind(title)
        .bind(markdown)
        .bind(now)
        .optional(tx)
        .await
}

pub async fn delete(tx: &mut Tx, competition: CompetitionId, id: AnnouncementId) -> Result<Option<Stored>> {
    query("DELETE FROM announcements WHERE competition_id = $1 AND id = $2 RETURNING *")
        .bind(competition)
        .bind(id)
        .optional(tx)
        .await
}
