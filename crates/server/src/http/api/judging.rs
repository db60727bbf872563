//! Judging candidates, and running the judging.

use axum::Json;
use axum::extract::{Path, Query};
use axum::http::StatusCode;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::manage::Reason;
use crate::app::App;
use crate::error::Result;
use crate::http::extract::{Judging, Managing};
use crate::service::judging::NewJudgement;
use crate::service::judging::desk::{self, Bookmark, Desk};
use crate::service::judging::judges::{self, NewJudge};
use crate::service::judging::review::{self, JudgingRules, PoolReview};
use crate::service::publishing::Saved;
use crate::store::ids::UserId;
use crate::store::judging::ListedJudge;

pub fn router() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_desks))
        .routes(routes!(next_candidate))
        .routes(routes!(judge_candidate))
        .routes(routes!(list_judges, add_judge))
        .routes(routes!(remove_judge))
        .routes(routes!(review_judging))
        .routes(routes!(set_judging_rules))
        .routes(routes!(rule_on_candidate))
        .routes(routes!(publish_judgements))
}

#[derive(Serialize, ToSchema)]
struct DeskList {
    rounds: Vec<Desk>,
}

#[derive(Serialize, ToSchema)]
struct JudgeList {
    judges: Vec<ListedJudge>,
}

#[derive(Serialize, ToSchema)]
struct PoolReviewList {
    rounds: Vec<PoolReview>,
}

/// The rounds that you judge, and how much is left in each
#[utoipa::path(get, path = "/competitions/{slug}/judging", tag = "judging",
    responses((status = 200, body = DeskList)))]
async fn list_desks(Judging(visit): Judging) -> Result<Json<DeskList>> {
    Ok(Json(DeskList { rounds: desk::all(visit.judge()?).await? }))
}

/// The next candidate for you to judge
#[utoipa::path(get, path = "/competitions/{slug}/judging/{phase}/{subtask}", tag = "judging",
    params(Bookmark), responses((status = 200, body = Desk)))]
async fn next_candidate(
    Judging(visit): Judging,
    Path((_slug, phase, subtask)): Path<(String, String, String)>,
    Query(bookmark): Query<Bookmark>,
) -> Result<Json<Desk>> {
    Ok(Json(desk::open(visit.judge()?, &phase, &subtask, &bookmark).await?))
}

/// Give or change your judgement of a candidate, by its code
#[utoipa::path(put, path = "/competitions/{slug}/judging/{phase}/{subtask}/{candidate}", tag = "judging",
    responses((status = 204)))]
async fn judge_candidate(
    Judging(visit): Judging,
    Path((_slug, phase, subtask, candidate)): Path<(String, String, String, String)>,
    Json(form): Json<NewJudgement>,
) -> Result<StatusCode> {
    desk::answer(visit.judge()?, &phase, &subtask, &candidate, &form).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// The competition's judges
#[utoipa::path(get, path = "/competitions/{slug}/manage/judges", tag = "judging",
    responses((status = 200, body = JudgeList)))]
async fn list_judges(Managing(visit): Managing) -> Result<Json<JudgeList>> {
    Ok(Json(JudgeList { judges: judges::list(visit.organizer()?).await? }))
}

/// Make a judge of someone who is in no team
#[utoipa::path(post, path = "/competitions/{slug}/manage/judges", tag = "judging", responses((status = 204)))]
async fn add_judge(Managing(visit): Managing, Json(form): Json<NewJudge>) -> Result<StatusCode> {
    judges::add(visit.organizer()?, &form).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Remove a judge. Their judgements stay
#[utoipa::path(delete, path = "/competitions/{slug}/manage/judges/{account}", tag = "judging",
    params(Reason), responses((status = 204)))]
async fn remove_judge(
    Managing(visit): Managing,
    Path((_slug, account)): Path<(String, UserId)>,
    Query(why): Query<Reason>,
) -> Result<StatusCode> {
    judges::remove(visit.organizer()?, account, &why.reason).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Progress, agreement and disagreements in each judged round
#[utoipa::path(get, path = "/competitions/{slug}/manage/judging", tag = "judging",
    responses((status = 200, body = PoolReviewList)))]
async fn review_judging(Managing(visit): Managing) -> Result<Json<PoolReviewList>> {
    Ok(Json(PoolReviewList { rounds: review::all(visit.organizer()?).await? }))
}

/// Set how many judges each candidate needs
#[utoipa::path(put, path = "/competitions/{slug}/manage/judging/{phase}/{subtask}", tag = "judging",
    responses((status = 204)))]
async fn set_judging_rules(
    Managing(visit): Managing,
    Path((_slug, phase, subtask)): Path<(String, String, String)>,
    Json(rules): Json<JudgingRules>,
) -> Result<StatusCode> {
    review::set_rules(visit.organizer()?, &phase, &subtask, &rules).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Settle a candidate, whatever its judges have said
#[utoipa::path(put, path = "/competitions/{slug}/manage/judging/{phase}/{subtask}/rulings/{candidate}",
    tag = "judging", responses((status = 204)))]
async fn rule_on_candidate(
    Managing(visit): Managing,
    Path((_slug, phase, subtask, candidate)): Path<(String, String, String, String)>,
    Json(form): Json<NewJudgement>,
) -> Result<StatusCode> {
    review::rule(visit.organizer()?, &phase, &subtask, &candidate, &form).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Add the settled judgements to the gold as a new revision, and score the entries anew
#[utoipa::path(post, path = "/competitions/{slug}/manage/judging/{phase}/{subtask}/publish", tag = "judging",
    responses((status = 200, body = Saved)))]
async fn publish_judgements(
    Managing(visit): Managing,
    Path((_slug, phase, subtask)): Path<(String, String, String)>,
) -> Result<Json<Saved>> {
    Ok(Json(review::publish(visit.organizer()?, &phase, &subtask).await?))
}
