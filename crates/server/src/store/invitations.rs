//! Organizers' links that admit a new team.

use super::db::{Tx, query};
use super::ids::CompetitionId;
use crate::error::Result;

/// Spends one use of a link. False if it is unknown or used up.
pub async fn redeem(tx: &mut Tx, competition: CompetitionId, code: &str) -> Result<bool> {
    query(
        "UPDATE invitations SET uses_left = uses_left - 1
         WHERE competition_id = $1 AND code = $2 AND (uses_left IS NULL OR uses_left > 0) RETURNING code",
    )
    .bind(competition)
    .bind(code)
    .any(tx)
    .await
}
