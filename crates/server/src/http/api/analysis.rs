//! The analysis of leaderboards and entries, as data and as figures, and agreement between annotation sets.

use axum::Json;
use axum::extract::{Path, Query, Request};
use axum::response::Response;
use tallyard_scorer::agreement::Agreement;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Binary;
use crate::app::App;
use crate::error::{Error, Result};
use crate::http::attachment::{SVG, attachment};
use crate::http::extract::{Managing, RoundVisit};
use crate::http::pages::analysis::figures::{self, Figures};
use crate::http::upload_form::FileForm;
use crate::service::analysis::agreement;
use crate::service::analysis::board::{self, Analysis, AnalysisQuery};
use crate::service::analysis::entry::{self, Breakdown};
use crate::service::analysis::errors::{self, EntryErrors, ErrorsQuery};
use crate::service::analysis::missed::{self, MissedItems};
use crate::service::leaderboards::TrackQuery;
use crate::service::visit::Visit;
use crate::store::ids::EntryId;

pub fn router() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(get_analysis))
        .routes(routes!(get_analysis_figure))
        .routes(routes!(list_missed_items))
        .routes(routes!(get_entry_analysis))
        .routes(routes!(get_entry_figure))
        .routes(routes!(list_entry_errors))
        .routes(routes!(measure_agreement))
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct AnnotationSets {
    /// A zip with one folder for each set, written as the subtask's gold is.
    file: Binary,
    /// Needed where the competition has several.
    subtask: Option<String>,
}

/// A leaderboard's distribution of scores, its best score over time, and ten rows in detail
#[utoipa::path(get, path = "/competitions/{slug}/phases/{phase}/analysis/{subtask}", tag = "analysis",
    params(TrackQuery, AnalysisQuery), responses((status = 200, body = Analysis)))]
async fn get_analysis(round: RoundVisit, Query(query): Query<AnalysisQuery>) -> Result<Json<Analysis>> {
    board::of(&round.visit, &round.view()?, query.offset.unwrap_or(0)).await.map(Json)
}

/// A leaderboard's figure as SVG: distribution, progress, curves, folds, corpora, labels or confusion
#[utoipa::path(get, path = "/competitions/{slug}/phases/{phase}/analysis/{subtask}/figures/{figure}", tag = "analysis",
    params(TrackQuery, AnalysisQuery), responses((status = 200, body = String, content_type = "image/svg+xml")))]
async fn get_analysis_figure(
    round: RoundVisit,
    Path((slug, phase, subtask, name)): Path<(String, String, String, String)>,
    Query(query): Query<AnalysisQuery>,
) -> Result<Response> {
    let (visit, view) = (&round.visit, round.view()?);
    let analysis = board::of(visit, &view, query.offset.unwrap_or(0)).await?;
    let figures = figures::of_board(&analysis, &view.subtask.scorer, &visit.definition().zone);
    let track = analysis.track.map(|track| format!("-{track}")).unwrap_or_default();
    download(&figures, &name, &format!("{slug}-{phase}-{subtask}{track}"))
}

/// The items that nearly all of the best systems miss; for organizers until the gold is published
#[utoipa::path(get, path = "/competitions/{slug}/phases/{phase}/analysis/{subtask}/missed", tag = "analysis",
    params(TrackQuery, AnalysisQuery), responses((status = 200, body = MissedItems)))]
async fn list_missed_items(
    round: RoundVisit,
    Query(query): Query<AnalysisQuery>,
) -> Result<Json<MissedItems>> {
    missed::of(&round.visit, &round.view()?, query.offset.unwrap_or(0)).await.map(Json)
}

/// An entry's scores by label, corpus, fold and size, and its confusion matrix
#[utoipa::path(get, path = "/competitions/{slug}/phases/{phase}/analysis/{subtask}/entries/{entry}", tag = "analysis",
    responses((status = 200, body = Breakdown)))]
async fn get_entry_analysis(
    visit: Visit,
    Path((_slug, phase, subtask, id)): Path<(String, String, String, EntryId)>,
) -> Result<Json<Breakdown>> {
    entry::of(&visit, &visit.round(&phase, &subtask)?, id).await.map(Json)
}

/// An entry's figure as SVG: curves, folds, corpora, labels, files or confusion
#[utoipa::path(get, path = "/competitions/{slug}/phases/{phase}/analysis/{subtask}/entries/{entry}/figures/{figure}",
    tag = "analysis", responses((status = 200, body = String, content_type = "image/svg+xml")))]
async fn get_entry_figure(
    visit: Visit,
    Path((slug, phase, subtask, id, name)): Path<(String, String, String, EntryId, String)>,
) -> Result<Response> {
    let view = visit.round(&phase, &subtask)?;
    let entry = entry::of(&visit, &view, id).await?;
    let errors = errors::if_shown(&visit, &view, id, &ErrorsQuery::default()).await?;
    let figures = figures::of_entry(&entry, &view.subtask.scorer, errors.as_ref());
    download(&figures, &name, &format!("{slug}-entry-{id}"))
}

/// An entry's scores by file, and its answers beside the gold's; for organizers until the gold is published
#[utoipa::path(get, path = "/competitions/{slug}/phases/{phase}/analysis/{subtask}/entries/{entry}/errors",
    tag = "analysis", params(ErrorsQuery), responses((status = 200, body = EntryErrors)))]
async fn list_entry_errors(
    visit: Visit,
    Path((_slug, phase, subtask, id)): Path<(String, String, String, EntryId)>,
    Query(query): Query<ErrorsQuery>,
) -> Result<Json<EntryErrors>> {
    errors::of(&visit, &visit.round(&phase, &subtask)?, id, &query).await.map(Json)
}

/// Pairwise F, kappa and alpha between annotation sets, and where they differ
#[utoipa::path(post, path = "/competitions/{slug}/manage/agreement", tag = "manage",
    request_body(content = AnnotationSets, content_type = "multipart/form-data"),
    responses((status = 200, body = serde_json::Value, description = "What `tallyard agree --json` prints")))]
async fn measure_agreement(Managing(visit): Managing, request: Request) -> Result<Json<Agreement>> {
    let form = FileForm::read(request, visit.app.limits().upload_bytes).await?;
    let subtask = form.fields.get("subtask").map(String::as_str);
    agreement::measure(visit.organizer()?, subtask, form.content).await.map(Json)
}

fn download(figures: &Figures, name: &str, of: &str) -> Result<Response> {
    let found = figures.iter().find(|(known, _)| *known == name);
    let (_, figure) = found.ok_or_else(|| Error::not_found(format!("figure \"{name}\" to show here")))?;
    Ok(attachment(&format!("{of}-{name}.svg"), SVG, figure.standalone()?))
}
