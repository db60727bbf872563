//! The people who run a competition.

use super::db::{Conn, Tx, query};
use super::ids::{CompetitionId, UserId};
use super::roster::Person;
use crate::error::Result;

pub async fn list(conn: &mut Conn, competition: CompetitionId) -> Result<Vec<Person>> {
    query(
        "SELECT id, name, email FROM organizers JOIN users ON id = user_id
         WHERE competition_id = $1 AND deleted_at IS NULL ORDER BY name_key",
    )
    .bind(competition)
    .all(conn)
    .await
}

pub async fn remove(tx: &mut Tx, competition: CompetitionId, user: UserId) -> Result<()> {
    query("DELETE FROM organizers WHERE competition_id = $1 AND user_id = $2")
        .bind(competition)
        .bind(user)
        .run(tx)
        .await
}
