//! What one person has left in the competitions.

use serde::Serialize;
use utoipa::ToSchema;

use super::competitions::Competition;
use super::db::{Conn, Tx, query};
use super::ids::{SubmissionId, UserId};
use super::json::JsonText;
use super::submissions::Answers;
use crate::clock::Time;
use crate::error::Result;

#[derive(Serialize, sqlx::FromRow, ToSchema)]
pub struct Membership {
    pub competition: String,
    pub team: String,
    pub joined_at: Time,
    pub left_at: Option<Time>,
}

#[derive(sqlx::FromRow)]
pub struct Sent {
    pub id: SubmissionId,
    pub competition: String,
    pub phase: String,
    pub file_name: String,
    pub description: String,
    pub answers: JsonText<Answers>,
    pub received_at: Time,
}

#[derive(Serialize, sqlx::FromRow, ToSchema)]
pub struct RefusedUpload {
    pub competition: String,
    pub message: String,
    pub created_at: Time,
}

pub async fn memberships(conn: &mut Conn, user: UserId) -> Result<Vec<Membership>> {
    query(
        "SELECT slug AS competition, t.name AS team, joined_at, left_at FROM members m
         JOIN competitions c ON c.id = m.competition_id JOIN teams t ON t.id = m.team_id
         WHERE m.user_id = $1 ORDER BY m.id",
    )
    .bind(user)
    .all(conn)
    .await
}

pub async fn uploads(conn: &mut Conn, user: UserId) -> Result<Vec<Sent>> {
    query(
        "SELECT s.id, slug AS competition, phase, file_name, description, answers, received_at
         FROM submissions s JOIN competitions c ON c.id = s.competition_id WHERE s.user_id = $1 ORDER BY s.id",
    )
    .bind(user)
    .all(conn)
    .await
}

pub async fn refused_uploads(conn: &mut Conn, user: UserId) -> Result<Vec<RefusedUpload>> {
    query(
        "SELECT slug AS competition, message, r.created_at
         FROM refusals r JOIN competitions c ON c.id = r.competition_id WHERE r.user_id = $1 ORDER BY r.id",
    )
    .bind(user)
    .all(conn)
    .await
}

pub async fn organized(conn: &mut Conn, user: UserId) -> Result<Vec<Competition>> {
    query("SELECT c.* FROM organizers JOIN competitions c ON c.id = competition_id WHERE user_id = $1 ORDER BY c.id")
        .bind(user)
        .all(conn)
        .await
}

/// The slugs of the competitions that have no other organizer.
pub async fn organized_alone(conn: &mut Conn, user: UserId) -> Result<Vec<String>> {
    query(
        "SELECT slug FROM organizers own JOIN competitions c ON c.id = own.competition_id
         WHERE own.user_id = $1
             AND NOT EXISTS (SELECT 1 FROM organizers WHERE competition_id = c.id AND user_id <> $1)
         ORDER BY slug",
    )
    .bind(user)
    .column(conn)
    .await
}

pub async fn stop_organizing(tx: &mut Tx, user: UserId) -> Result<()> {
    query("DELETE FROM organizers WHERE user_id = $1").bind(user).run(tx).await
}
