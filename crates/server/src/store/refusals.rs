//! Why uploads were refused, so that organizers can see where participants struggle.

use super::db::{Tx, query};
use super::ids::{CompetitionId, UserId};
use crate::clock::Time;
use crate::error::{Refusal, Result};

pub async fn record(
    tx: &mut Tx,
    competition: CompetitionId,
    user: UserId,
    refusal: &Refusal,
    now: Time,
) -> Result<()> {
    let first_cause = refusal.problems.first().map_or(&refusal.detail, |problem| &problem.message);
    query("INSERT INTO refusals (competition_id, user_id, code, message, created_at) VALUES ($1, $2, $3, $4, $5)")
        .bind(competition)
        .bind(user)
        .bind(refusal.code)
        .bind(first_cause.replace('\0', ""))
        .bind(now)
        .run(tx)
        .await
}
