//! The organizers' part: progress, disagreements, and publishing what is settled.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{NewJudgement, Pool};
use crate::error::{Error, Result};
use crate::service::publishing::{self, SaveOptions, Saved};
use crate::service::visit::{Organizer, Visit};
use crate::store::judging::{self, Judgement, PooledItem};
use crate::text::{counted, spreadsheet_cell};

const MOST_JUDGES_PER_ITEM: i64 = 20;
/// How many disagreements, and how many rulings, a review lists.
const LISTED: usize = 50;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct JudgingRules {
    /// From 1 to 20.
    pub judges_per_item: i64,
}

/// Every pooled candidate is published, settled, disputed or waiting.
#[derive(Debug, Default, Serialize, ToSchema)]
pub struct PoolReview {
    pub phase: String,
    pub subtask: String,
    pub title: String,
    pub judges_per_item: i64,
    pub pooled: usize,
    /// In the live gold.
    pub published: usize,
    /// Ruled on, or judged alike by enough judges, and not yet published.
    pub settled: usize,
    pub disputed: usize,
    pub waiting: usize,
    /// The share of agreeing pairs among all pairs of judgements of one candidate. Null without any pair.
    pub agreement: Option<f64>,
    /// The first fifty disputed candidates.
    pub disputes: Vec<PooledItem>,
    /// The first fifty rulings that are not yet published.
    pub rulings: Vec<PooledItem>,
}

enum State {
    Published,
    Settled(Judgement),
    Disputed,
    Waiting,
}

fn state(pool: &Pool<'_>, item: &PooledItem, judges_per_item: i64) -> State {
    match (item.ruling, item.accepted, item.rejected) {
        _ if pool.published.covers(&item.sentence_key) => State::Published,
        (Some(ruling), ..) => State::Settled(ruling),
        _ if item.accepted + item.rejected < judges_per_item => State::Waiting,
        (_, _, 0) => State::Settled(Judgement::Yes),
        (_, 0, _) => State::Settled(Judgement::No),
        _ => State::Disputed,
    }
}

fn agreement(items: &[PooledItem]) -> Option<f64> {
    let pairs = |judges: i64| judges * (judges - 1) / 2;
    let agreeing: i64 = items.iter().map(|item| pairs(item.accepted) + pairs(item.rejected)).sum();
    let all: i64 = items.iter().map(|item| pairs(item.accepted + item.rejected)).sum();
    (all > 0).then(|| agreeing as f64 / all as f64)
}

/// One for each judged round.
pub async fn all(Organizer { visit, .. }: Organizer<'_>) -> Result<Vec<PoolReview>> {
    let mut reviews = Vec::new();
    for pool in visit.pools() {
        reviews.push(review(visit, pool).await?);
    }
    Ok(reviews)
}

async fn review(visit: &Visit, pool: Pool<'_>) -> Result<PoolReview> {
    let conn = &mut visit.app.db.read();
    let judges_per_item = judging::judges_per_item(conn, pool.id()).await?;
    let items = judging::pooled(conn, pool.id()).await?;
    let mut review = PoolReview {
        phase: pool.view.round.phase.clone(),
        subtask: pool.view.round.subtask.clone(),
        title: pool.title(visit)?,
        judges_per_item,
        pooled: items.len(),
        agreement: agreement(&items),
        ..PoolReview::default()
    };
    for item in items {
        match state(&pool, &item, judges_per_item) {
            State::Published => review.published += 1,
            State::Waiting => review.waiting += 1,
            State::Settled(_) => {
                review.settled += 1;
                review.rulings.extend(item.ruling.is_some().then_some(item));
            }
            State::Disputed => {
                review.disputed += 1;
                review.disputes.push(item);
            }
        }
    }
    review.disputes.truncate(LISTED);
    review.rulings.truncate(LISTED);
    Ok(review)
}

pub async fn set_rules(
    organizer: Organizer<'_>,
    phase: &str,
    subtask: &str,
    rules: &JudgingRules,
) -> Result<()> {
    let (pool, count) = (organizer.visit.pool(phase, subtask)?, rules.judges_per_item);
    if !(1..=MOST_JUDGES_PER_ITEM).contains(&count) {
        let detail = format!("A candidate can have 1 to {MOST_JUDGES_PER_ITEM} judges.");
        return Err(Error::invalid("invalid_number", detail));
    }
    let mut tx = organizer.visit.app.db.begin().await?;
    let action =
        format!("Asked for {} of each candidate in {}", counted(count, "judge", "judges"), pool.view.name());
    organizer.record(&mut tx, &action, "").await?;
    judging::set_judges_per_item(&mut tx, pool.id(), count).await?;
    tx.commit().await
}

/// Settles a candidate, whatever its judges have said.
pub async fn rule(
    organizer: Organizer<'_>,
    phase: &str,
    subtask: &str,
    code: &str,
    form: &NewJudgement,
) -> Result<()> {
    let pool = organizer.visit.pool(phase, subtask)?;
    let mut tx = organizer.visit.app.db.begin().await?;
    let item = pool.item(&mut tx, code, organizer.user).await?;
    pool.ensure_unpublished(&item)?;
    judging::rule(&mut tx, code, form.judgement).await?;
    let verb = if form.judgement == Judgement::Yes { "Accepted" } else { "Rejected" };
    organizer
        .record(&mut tx, &format!("{verb} a candidate in {}: {}", pool.view.name(), item.sentence), "")
        .await?;
    tx.commit().await
}

/// Adds the settled judgements to the round's gold in a new revision, and scores the entries anew.
pub async fn publish(Organizer { visit, user }: Organizer<'_>, phase: &str, subtask: &str) -> Result<Saved> {
    let pool = visit.pool(phase, subtask)?;
    let judges_per_item = judging::judges_per_item(&mut visit.app.db.read(), pool.id()).await?;
    let mut settled = Vec::new();
    for item in judging::pooled(&mut visit.app.db.read(), pool.id()).await? {
        if let State::Settled(judgement) = state(&pool, &item, judges_per_item) {
            settled.push((spreadsheet_cell(&item.sentence).into_owned(), judgement == Judgement::Yes));
        }
    }
    if settled.is_empty() {
        return Err(Error::conflict("nothing_settled", "No judgement is settled and still unpublished."));
    }
    let files =
        visit.bundle.with_gold(pool.view.round, &pool.published.extended(&settled)).ok_or_else(|| {
            let detail = "Judgements cannot be written into a workbook. Save the round's gold as CSV first.";
            Error::conflict("unwritable_gold", detail)
        })?;
    let options = SaveOptions {
        rescore: true,
        based_on: Some(visit.competition.live_revision),
        reason: format!(
            "Published {} in {}",
            counted(settled.len(), "judgement", "judgements"),
            pool.view.name()
        ),
    };
    publishing::save(&visit.app, user, Some(&visit.competition.slug), files, &options).await
}
