//! Judges, each round's pool of candidates, and what has been said of them. All of it is as secret as gold.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use tallyard_scorer::Candidate;
use utoipa::ToSchema;

use super::db::{Conn, Tx, query};
use super::ids::{CompetitionId, RoundId, UserId};
use crate::error::Result;
use crate::secret::random_code;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, sqlx::Type, ToSchema)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "TEXT", rename_all = "lowercase")]
pub enum Judgement {
    Yes,
    No,
}

#[derive(Debug, Serialize, sqlx::FromRow, ToSchema)]
pub struct ListedJudge {
    pub id: UserId,
    pub name: String,
    /// How many candidates they have judged in this competition.
    pub judged: i64,
}

/// A candidate as one judge sees it.
#[derive(Debug, Serialize, sqlx::FromRow, ToSchema)]
pub struct JudgingItem {
    pub code: String,
    pub sentence: String,
    /// The judge's own.
    pub judgement: Option<Judgement>,
    #[serde(skip)]
    pub sentence_key: String,
}

/// A candidate with all that has been said of it.
#[derive(Debug, Serialize, sqlx::FromRow, ToSchema)]
pub struct PooledItem {
    pub code: String,
    pub sentence: String,
    /// How many judges said yes.
    pub accepted: i64,
    pub rejected: i64,
    /// An organizer's, which overrides the judges.
    pub ruling: Option<Judgement>,
    #[serde(skip)]
    pub sentence_key: String,
}

/// Taken before a person becomes a judge or joins a team, so that they cannot do both at once.
pub async fn lock_person(tx: &mut Tx, user: UserId) -> Result<()> {
    query("SELECT 1 FROM users WHERE id = $1 FOR NO KEY UPDATE").bind(user).run(tx).await
}

pub async fn is_judge(conn: &mut Conn, competition: CompetitionId, user: UserId) -> Result<bool> {
    query("SELECT 1 FROM judges WHERE competition_id = $1 AND user_id = $2")
        .bind(competition)
        .bind(user)
        .any(conn)
        .await
}

pub async fn has_taken_part(conn: &mut Conn, competition: CompetitionId, user: UserId) -> Result<bool> {
    query("SELECT 1 FROM members WHERE competition_id = $1 AND user_id = $2 LIMIT 1")
        .bind(competition)
        .bind(user)
        .any(conn)
        .await
}

pub async fn has_judged(conn: &mut Conn, competition: CompetitionId, user: UserId) -> Result<bool> {
    query(
        "SELECT 1 FROM judgements JOIN candidates USING (code) JOIN rounds ON rounds.id = round_id
         WHERE competition_id = $1 AND user_id = $2 LIMIT 1",
    )
    .bind(competition)
    .bind(user)
    .any(conn)
    .await
}

pub async fn judges(conn: &mut Conn, competition: CompetitionId) -> Result<Vec<ListedJudge>> {
    query(
        "SELECT users.id, name,
             (SELECT count(*) FROM judgements j JOIN candidates USING (code) JOIN rounds r ON r.id = round_id
              WHERE r.competition_id = $1 AND j.user_id = users.id) AS judged
         FROM judges JOIN users ON users.id = user_id
         WHERE competition_id = $1 AND deleted_at IS NULL ORDER BY name_key",
    )
    .bind(competition)
    .all(conn)
    .await
}

/// False if the person is a judge already.
pub async fn add_judge(tx: &mut Tx, competition: CompetitionId, user: UserId) -> Result<bool> {
    query("INSERT INTO judges (competition_id, user_id) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING 1")
        .bind(competition)
        .bind(user)
        .any(tx)
        .await
}

pub async fn remove_judge(tx: &mut Tx, competition: CompetitionId, user: UserId) -> Result<()> {
    query("DELETE FROM judges WHERE competition_id = $1 AND user_id = $2")
        .bind(competition)
        .bind(user)
        .run(tx)
        .await
}

pub async fn judges_per_item(conn: &mut Conn, round: RoundId) -> Result<i64> {
    query("SELECT judges_per_item FROM rounds WHERE id = $1").bind(round).value(conn).await
}

pub async fn set_judges_per_item(tx: &mut Tx, round: RoundId, count: i64) -> Result<()> {
    query("UPDATE rounds SET judges_per_item = $2 WHERE id = $1").bind(round).bind(count).run(tx).await
}

/// Adds the sentences that the pool lacks. The round must be locked.
pub async fn pool(tx: &mut Tx, round: RoundId, candidates: &[Candidate]) -> Result<()> {
    if candidates.is_empty() {
        return Ok(());
    }
    let known: Vec<String> =
        query("SELECT sentence_key FROM candidates WHERE round_id = $1").bind(round).column(tx).await?;
    let known: HashSet<String> = known.into_iter().collect();
    for Candidate { text, key } in candidates {
        if !known.contains(key) {
            query("INSERT INTO candidates (code, round_id, sentence, sentence_key) VALUES ($1, $2, $3, $4)")
                .bind(random_code())
                .bind(round)
                .bind(text.as_str())
                .bind(key.as_str())
                .run(tx)
                .await?;
        }
    }
    Ok(())
}

/// The code and key of each candidate that needs another judge, and that this one has not judged.
pub async fn awaiting(conn: &mut Conn, round: RoundId, judge: UserId) -> Result<Vec<(String, String)>> {
    query(
        "SELECT code, sentence_key FROM candidates c JOIN rounds ON rounds.id = round_id
         WHERE round_id = $1 AND ruling IS NULL
             AND NOT EXISTS (SELECT 1 FROM judgements j WHERE j.code = c.code AND user_id = $2)
             AND (SELECT count(*) FROM judgements j WHERE j.code = c.code) < judges_per_item",
    )
    .bind(round)
    .bind(judge)
    .all(conn)
    .await
}

pub async fn item(conn: &mut Conn, round: RoundId, code: &str, judge: UserId) -> Result<Option<JudgingItem>> {
    query(
        "SELECT c.code, sentence, sentence_key, judgement FROM candidates c
         LEFT JOIN judgements j ON j.code = c.code AND user_id = $3 WHERE round_id = $1 AND c.code = $2",
    )
    .bind(round)
    .bind(code)
    .bind(judge)
    .optional(conn)
    .await
}

/// The codes of the candidates that a judge has judged, from the first.
pub async fn judged_by(conn: &mut Conn, round: RoundId, judge: UserId) -> Result<Vec<String>> {
    query("SELECT code FROM judgements JOIN candidates USING (code) WHERE round_id = $1 AND user_id = $2 ORDER BY id")
        .bind(round)
        .bind(judge)
        .column(conn)
        .await
}

/// Replaces the judge's earlier judgement of the candidate.
pub async fn record(tx: &mut Tx, code: &str, judge: UserId, judgement: Judgement) -> Result<()> {
    query(
        "INSERT INTO judgements (code, user_id, judgement) VALUES ($1, $2, $3)
         ON CONFLICT (code, user_id) DO UPDATE SET judgement = $3",
    )
    .bind(code)
    .bind(judge)
    .bind(judgement)
    .run(tx)
    .await
}

pub async fn rule(tx: &mut Tx, code: &str, ruling: Judgement) -> Result<()> {
    query("UPDATE candidates SET ruling = $2 WHERE code = $1").bind(code).bind(ruling).run(tx).await
}

/// The whole pool, in the order in which judges see it.
pub async fn pooled(conn: &mut Conn, round: RoundId) -> Result<Vec<PooledItem>> {
    query(
        "SELECT code, sentence, sentence_key, ruling,
             (SELECT count(*) FROM judgements j WHERE j.code = c.code AND judgement = 'yes') AS accepted,
             (SELECT count(*) FROM judgements j WHERE j.code = c.code AND judgement = 'no') AS rejected
         FROM candidates c WHERE round_id = $1 ORDER BY code",
    )
    .bind(round)
    .all(conn)
    .await
}
