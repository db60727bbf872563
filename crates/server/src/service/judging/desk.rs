//! A judge's work. It shows sentences and the judge's own answers, and nothing of teams or other judges.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Judge, NewJudgement, Pool};
use crate::error::Result;
use crate::store::judging::{self, JudgingItem};

#[derive(Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Bookmark {
    /// The code of the candidate that was just judged or skipped.
    pub after: Option<String>,
    /// The code of a candidate to see again.
    pub item: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Desk {
    pub phase: String,
    pub subtask: String,
    pub title: String,
    pub question: String,
    /// How many candidates wait for this judge.
    pub left: usize,
    pub judged: usize,
    /// Null when nothing is left.
    pub item: Option<JudgingItem>,
    /// The code of the candidate before this one.
    pub back: Option<String>,
}

/// One for each judged round.
pub async fn all(judge: Judge<'_>) -> Result<Vec<Desk>> {
    let mut desks = Vec::new();
    for pool in judge.visit.pools() {
        desks.push(desk(judge, pool, &Bookmark::default()).await?);
    }
    Ok(desks)
}

pub async fn open(judge: Judge<'_>, phase: &str, subtask: &str, bookmark: &Bookmark) -> Result<Desk> {
    desk(judge, judge.visit.pool(phase, subtask)?, bookmark).await
}

async fn desk(Judge { visit, user }: Judge<'_>, pool: Pool<'_>, bookmark: &Bookmark) -> Result<Desk> {
    let conn = &mut visit.app.db.read();
    let mut awaiting = judging::awaiting(conn, pool.id(), user.id).await?;
    awaiting.retain(|(_, key)| !pool.published.covers(key));
    let judged = judging::judged_by(conn, pool.id(), user.id).await?;
    // Codes are random, so their order tells nothing. Skipped candidates come round again after the last.
    let after = bookmark.after.as_deref().unwrap_or_default();
    let next = awaiting.iter().map(|(code, _)| code.as_str()).min_by_key(|code| (*code <= after, *code));
    let code = bookmark.item.as_deref().or(next);
    let earlier = judged.iter().take_while(|judged| Some(judged.as_str()) != code).last();
    let item = match code {
        Some(code) => Some(pool.item(conn, code, user).await?),
        None => None,
    };
    Ok(Desk {
        phase: pool.view.round.phase.clone(),
        subtask: pool.view.round.subtask.clone(),
        title: pool.title(visit)?,
        question: pool.published.question().to_owned(),
        left: awaiting.len(),
        judged: judged.len(),
        item,
        back: bookmark.after.as_ref().or(earlier).cloned(),
    })
}

/// Gives or changes the judge's answer.
pub async fn answer(
    Judge { visit, user }: Judge<'_>,
    phase: &str,
    subtask: &str,
    code: &str,
    form: &NewJudgement,
) -> Result<()> {
    let pool = visit.pool(phase, subtask)?;
    let mut tx = visit.app.db.begin().await?;
    pool.ensure_unpublished(&pool.item(&mut tx, code, user).await?)?;
    judging::record(&mut tx, code, user.id, form.judgement).await?;
    tx.commit().await
}
