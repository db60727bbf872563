//! The lists of teams and of baselines, and decisions about many teams at once.

use std::collections::BTreeSet;

use askama::Template;
use axum::extract::Query;
use axum::response::Response;
use axum::routing::get;
use serde::Deserialize;

use crate::error::Result;
use crate::http::extract::Managing;
use crate::http::pages::form::Posted;
use crate::http::pages::frame::Frame;
use crate::http::pages::link::Link;
use crate::http::pages::pager::Pager;
use crate::http::routes::Routes;
use crate::service::manage::decisions::{self, Decision, Ruled, Ruling};
use crate::service::manage::teams::{self, TeamList, TeamQuery, is_listed};
use crate::service::visit::Visit;
use crate::store::ids::TeamId;
use crate::store::teams::TeamStatus;
use crate::text::counted;

pub fn routes() -> Routes {
    Routes::default()
        .add("/c/{slug}/manage/teams", get(show).post(decide))
        .add("/c/{slug}/manage/baselines", get(show_baselines))
}

const FILTERS: [(Option<TeamStatus>, &str, &str); 6] = [
    (None, "", "All"),
    (Some(TeamStatus::Pending), "pending", "Waiting"),
    (Some(TeamStatus::Active), "active", "Admitted"),
    (Some(TeamStatus::Rejected), "rejected", "Not admitted"),
    (Some(TeamStatus::Disqualified), "disqualified", "Disqualified"),
    (Some(TeamStatus::Merged), "merged", "Merged"),
];

#[derive(Template)]
#[template(path = "manage/teams.html")]
struct TeamsPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    list: &'a TeamList,
    search: &'a str,
    filters: Vec<Link>,
    /// The ids of the teams on all pages. A team that arrives after the organizer has looked is not among them.
    everyone: String,
    choices: Vec<Choice>,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "manage/baselines.html")]
struct BaselinesPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    list: TeamList,
    pager: Pager,
}

/// A button for a decision.
pub(super) struct Choice {
    pub value: &'static str,
    pub text: &'static str,
    pub class: &'static str,
}

/// The decisions that apply to any team of these statuses.
pub(super) fn choices(statuses: &[TeamStatus]) -> Vec<Choice> {
    let all = [
        (Decision::Approve, "approve", "Approve", "primary"),
        (Decision::Reinstate, "reinstate", "Reinstate", ""),
        (Decision::Reject, "reject", "Reject", "danger"),
        (Decision::Disqualify, "disqualify", "Disqualify", "danger"),
    ];
    all.into_iter()
        .filter(|(decision, ..)| statuses.iter().any(|status| decision.outcome(*status).is_some()))
        .map(|(_, value, text, class)| Choice { value, text, class })
        .collect()
}

pub(super) fn summary(decision: Decision, ruled: &Ruled) -> String {
    let changed = format!("{} {}.", decision.past(), counted(ruled.changed.len(), "team", "teams"));
    match ruled.skipped.len() {
        0 => changed,
        skipped => format!(
            "{changed} Skipped {}, to whose status this does not apply.",
            counted(skipped, "team", "teams")
        ),
    }
}

async fn show(frame: Frame, Managing(visit): Managing, Query(query): Query<TeamQuery>) -> Result<Response> {
    let list = teams::list(visit.organizer()?, &query).await?;
    let with_status = |wanted| list.found.iter().filter(move |(_, status)| is_listed(*status, wanted));
    let filters = FILTERS.into_iter().filter_map(|(status, value, text)| {
        let (count, is_current) = (with_status(status).count(), status == query.status);
        let address = frame.with_query(&[("status", value), ("offset", "")]);
        (count > 0 || is_current || status.is_none())
            .then(|| Link::new(address, &format!("{text} ({count})"), is_current))
    });
    let (ids, statuses): (Vec<String>, Vec<TeamStatus>) =
        with_status(query.status).map(|(id, status)| (id.to_string(), *status)).unzip();
    frame.render(TeamsPage {
        frame: &frame,
        visit: &visit,
        list: &list,
        search: &query.search,
        filters: filters.collect(),
        everyone: ids.join(" "),
        choices: choices(&statuses),
        pager: Pager::by_offset(&frame, query.offset, query.page_size(), list.total),
    })
}

#[derive(Deserialize)]
struct DecisionForm {
    decision: Decision,
    /// Each holds one id, or several with spaces between.
    #[serde(default)]
    teams: Vec<String>,
    #[serde(default)]
    reason: String,
}

async fn decide(
    frame: Frame,
    Managing(visit): Managing,
    Query(query): Query<TeamQuery>,
    Posted(form, typed): Posted<DecisionForm>,
) -> Result<Response> {
    let ids = form.teams.iter().flat_map(|ids| ids.split(' '));
    let teams: BTreeSet<TeamId> = ids.filter_map(|id| id.parse().ok().map(TeamId)).collect();
    let ruling = Ruling { decision: form.decision, teams, reason: form.reason };
    match decisions::decide(visit.organizer()?, &ruling).await {
        Ok(ruled) => Ok(frame.done(&frame.with_query(&[("offset", "")]), &summary(ruling.decision, &ruled))),
        Err(error) => show(frame.refused("decide", typed, error)?, Managing(visit), Query(query)).await,
    }
}

async fn show_baselines(
    frame: Frame,
    Managing(visit): Managing,
    Query(query): Query<TeamQuery>,
) -> Result<Response> {
    let query = TeamQuery { status: Some(TeamStatus::Baseline), ..query };
    let list = teams::list(visit.organizer()?, &query).await?;
    let pager = Pager::by_offset(&frame, query.offset, query.page_size(), list.total);
    frame.render(BaselinesPage { frame: &frame, visit: &visit, list, pager })
}
