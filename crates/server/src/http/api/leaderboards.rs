//! Leaderboards, comparisons, and what a task's paper needs.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::{Path, Query};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use utoipa::openapi::{self, Content, RefOr, ResponseBuilder};
use utoipa::{IntoResponses, PartialSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;
use crate::error::Result;
use crate::http::attachment::{CSV, SVG, attachment};
use crate::service::leaderboards::{self, BoardQuery, ExportQuery, Leaderboard, TrackQuery};
use crate::service::overall::{self, OverallBoard};
use crate::service::paper::participation::{self, Participation};
use crate::service::paper::{self, Notation, figure};
use crate::service::significance::comparison::{self, Comparison, PairQuery};
use crate::service::visit::Visit;

pub fn router() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(get_leaderboard))
        .routes(routes!(get_leaderboard_table))
        .routes(routes!(get_leaderboard_figure))
        .routes(routes!(compare_entries))
        .routes(routes!(get_overall))
        .routes(routes!(get_overall_table))
        .routes(routes!(get_participation))
        .routes(routes!(get_participation_table))
}

/// One page of a subtask's leaderboard
#[utoipa::path(get, path = "/competitions/{slug}/phases/{phase}/leaderboards/{subtask}", tag = "leaderboards",
    params(BoardQuery), responses((status = 200, body = Leaderboard)))]
async fn get_leaderboard(
    visit: Visit,
    Path((_slug, phase, subtask)): Path<(String, String, String)>,
    Query(query): Query<BoardQuery>,
) -> Result<Json<Leaderboard>> {
    leaderboards::page(&visit, &phase, &subtask, &query).await.map(Json)
}

/// The whole leaderboard as csv, latex or markdown
#[utoipa::path(
    get,
    path = "/competitions/{slug}/phases/{phase}/leaderboards/{subtask}/{notation}",
    tag = "leaderboards",
    params(ExportQuery),
    responses(TableFile)
)]
async fn get_leaderboard_table(
    visit: Visit,
    Path((slug, phase, subtask, notation)): Path<(String, String, String, Notation)>,
    Query(query): Query<ExportQuery>,
) -> Result<Response> {
    let (view, board) = leaderboards::export(&visit, &phase, &subtask, &query).await?;
    let table = paper::board_table(&visit, &view, &board, notation)?;
    let of_board = view.layout.map(|board| format!("-{}", board.id)).unwrap_or_default();
    Ok(table_file(&format!("{slug}-{phase}-{subtask}{of_board}"), notation, table))
}

/// A figure of the scores with their intervals
#[utoipa::path(get, path = "/competitions/{slug}/phases/{phase}/leaderboards/{subtask}/figure", tag = "leaderboards",
    params(ExportQuery), responses((status = 200, body = String, content_type = "image/svg+xml")))]
async fn get_leaderboard_figure(
    visit: Visit,
    Path((_slug, phase, subtask)): Path<(String, String, String)>,
    Query(query): Query<ExportQuery>,
) -> Result<Response> {
    let (view, board) = leaderboards::export(&visit, &phase, &subtask, &query).await?;
    Ok(([(header::CONTENT_TYPE, SVG)], figure::scores(&visit, &view, &board)?).into_response())
}

/// Test the difference between two entries
#[utoipa::path(get, path = "/competitions/{slug}/phases/{phase}/leaderboards/{subtask}/compare", tag = "leaderboards",
    params(PairQuery), responses((status = 200, body = Comparison)))]
async fn compare_entries(
    visit: Visit,
    Path((_slug, phase, subtask)): Path<(String, String, String)>,
    Query(query): Query<PairQuery>,
) -> Result<Json<Comparison>> {
    let view =
        visit.round(&phase, &subtask)?.in_track(query.track.as_deref())?.on_board(query.board.as_deref())?;
    comparison::compare(&visit, &view, &query).await.map(Json)
}

/// The leaderboard across a phase's subtasks
#[utoipa::path(get, path = "/competitions/{slug}/phases/{phase}/overall", tag = "leaderboards",
    params(TrackQuery), responses((status = 200, body = OverallBoard)))]
async fn get_overall(
    visit: Visit,
    Path((_slug, phase)): Path<(String, String)>,
    Query(query): Query<TrackQuery>,
) -> Result<Json<OverallBoard>> {
    overall::board(&visit, &phase, query.track.as_deref()).await.map(Json)
}

/// The overall leaderboard as csv, latex or markdown
#[utoipa::path(
    get,
    path = "/competitions/{slug}/phases/{phase}/overall/{notation}",
    tag = "leaderboards",
    params(TrackQuery),
    responses(TableFile)
)]
async fn get_overall_table(
    visit: Visit,
    Path((slug, phase, notation)): Path<(String, String, Notation)>,
    Query(query): Query<TrackQuery>,
) -> Result<Response> {
    let board = overall::board(&visit, &phase, query.track.as_deref()).await?;
    let table = paper::overall_table(&visit, &phase, &board, notation)?;
    Ok(table_file(&format!("{slug}-{phase}-overall"), notation, table))
}

/// How many teams and entries a phase's leaderboards have
#[utoipa::path(get, path = "/competitions/{slug}/phases/{phase}/participation", tag = "leaderboards",
    responses((status = 200, body = Participation)))]
async fn get_participation(
    visit: Visit,
    Path((_slug, phase)): Path<(String, String)>,
) -> Result<Json<Participation>> {
    participation::of_phase(&visit, &phase).await.map(Json)
}

/// The counts of teams and entries as csv, latex or markdown
#[utoipa::path(
    get,
    path = "/competitions/{slug}/phases/{phase}/participation/{notation}",
    tag = "leaderboards",
    responses(TableFile)
)]
async fn get_participation_table(
    visit: Visit,
    Path((slug, phase, notation)): Path<(String, String, Notation)>,
) -> Result<Response> {
    let table = participation::table(&visit, &phase, notation).await?;
    Ok(table_file(&format!("{slug}-{phase}-participation"), notation, table))
}

/// What [`table_file`] answers, for the OpenAPI document.
struct TableFile;

impl IntoResponses for TableFile {
    fn responses() -> BTreeMap<String, RefOr<openapi::Response>> {
        let text = Content::new(Some(String::schema()));
        let response = ["text/csv", "text/x-tex", "text/markdown"].into_iter().fold(
            ResponseBuilder::new().description("The table, in the notation asked for"),
            |response, media| response.content(media, text.clone()),
        );
        BTreeMap::from([("200".to_owned(), response.build().into())])
    }
}

fn table_file(name: &str, notation: Notation, table: Vec<u8>) -> Response {
    let (extension, content_type) = match notation {
        Notation::Csv => ("csv", CSV),
        Notation::Latex => ("tex", "text/x-tex; charset=utf-8"),
        Notation::Markdown => ("md", "text/markdown; charset=utf-8"),
    };
    attachment(&format!("{name}.{extension}"), content_type, table)
}
