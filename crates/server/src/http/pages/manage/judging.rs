//! Judges, their progress and their disagreements.

use askama::Template;
use axum::extract::Path;
use axum::response::Response;
use axum::routing::{get, post};

use super::{Reason, at};
use crate::error::Result;
use crate::http::extract::Managing;
use crate::http::pages::form::Posted;
use crate::http::pages::frame::Frame;
use crate::http::routes::Routes;
use crate::service::judging::NewJudgement;
use crate::service::judging::judges::{self, NewJudge};
use crate::service::judging::review::{self, JudgingRules, PoolReview};
use crate::service::visit::Visit;
use crate::store::ids::UserId;
use crate::store::judging::{Judgement, ListedJudge};

pub fn routes() -> Routes {
    Routes::default()
        .add("/c/{slug}/manage/judging", get(show).post(add_judge))
        .add("/c/{slug}/manage/judges/{account}/remove", post(remove_judge))
        .add("/c/{slug}/manage/judging/{phase}/{subtask}", post(set_rules))
        .add("/c/{slug}/manage/judging/{phase}/{subtask}/rulings/{candidate}", post(rule))
        .add("/c/{slug}/manage/judging/{phase}/{subtask}/publish", post(publish))
}

#[derive(Template)]
#[template(path = "manage/judging.html")]
struct JudgingPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    reviews: Vec<PoolReview>,
    judges: Vec<ListedJudge>,
}

async fn show(frame: Frame, Managing(visit): Managing) -> Result<Response> {
    let (reviews, judges) = (review::all(visit.organizer()?).await?, judges::list(visit.organizer()?).await?);
    frame.render(JudgingPage { frame: &frame, visit: &visit, reviews, judges })
}

async fn add_judge(
    frame: Frame,
    Managing(visit): Managing,
    Posted(form, typed): Posted<NewJudge>,
) -> Result<Response> {
    match judges::add(visit.organizer()?, &form).await {
        Ok(()) => Ok(frame.done(&at(&visit, "judging"), "The judge is added.")),
        Err(error) => show(frame.refused("add", typed, error)?, Managing(visit)).await,
    }
}

async fn remove_judge(
    frame: Frame,
    Managing(visit): Managing,
    Path((_, user)): Path<(String, UserId)>,
    Posted(why, _): Posted<Reason>,
) -> Result<Response> {
    let outcome = judges::remove(visit.organizer()?, user, &why.reason).await;
    frame.after(outcome, &at(&visit, "judging"), "The judge is removed. Their judgements stay.")
}

async fn set_rules(
    frame: Frame,
    Managing(visit): Managing,
    Path((_, phase, subtask)): Path<(String, String, String)>,
    Posted(rules, _): Posted<JudgingRules>,
) -> Result<Response> {
    let outcome = review::set_rules(visit.organizer()?, &phase, &subtask, &rules).await;
    frame.after(outcome, &at(&visit, "judging"), "The number of judges is saved.")
}

async fn rule(
    frame: Frame,
    Managing(visit): Managing,
    Path((_, phase, subtask, code)): Path<(String, String, String, String)>,
    Posted(form, _): Posted<NewJudgement>,
) -> Result<Response> {
    let outcome = review::rule(visit.organizer()?, &phase, &subtask, &code, &form).await;
    frame.after(outcome, &at(&visit, "judging"), "The candidate is settled.")
}

async fn publish(
    frame: Frame,
    Managing(visit): Managing,
    Path((_, phase, subtask)): Path<(String, String, String)>,
) -> Result<Response> {
    let outcome = review::publish(visit.organizer()?, &phase, &subtask).await;
    frame.after(outcome, &at(&visit, "judging"), "The judgements are published, as a new revision.")
}
