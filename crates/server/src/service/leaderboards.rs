//! A leaderboard as one visitor may see it: sorted, paged, and as CSV.

use anyhow::Context;
use serde::{Deserialize, Serialize};
use tallyard_competition::Audience;
use tallyard_competition::rules::ranking;
use tallyard_scorer::significance::{Groups, Interval};
use tallyard_scorer::{Measure, Scores};
use utoipa::ToSchema;

use super::columns::{self, BoardColumn};
use super::significance::{self, Significance};
use super::standings::{self, Standing};
use super::visit::{GoldPart, RoundView, Visit};
use crate::clock::Time;
use crate::error::{Error, Result};
use crate::store::ids::{EntryId, SubmissionId, TeamId};
use crate::store::jobs;
use crate::store::submissions::Answers;
use crate::text::spreadsheet_cell;

pub const DEFAULT_ROWS: usize = 100;
pub const MOST_ROWS: usize = 1000;

#[derive(Clone, Debug, Default, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct BoardQuery {
    /// In a competition with tracks; the first by default.
    pub track: Option<String>,
    /// Where the subtask has several boards; the first by default.
    pub board: Option<String>,
    /// 100 by default, 1000 at most.
    pub limit: Option<usize>,
    pub offset: Option<usize>,
    /// A measure to order the rows by. Their ranks stay.
    pub sort: Option<String>,
    /// Worst first.
    #[serde(default, deserialize_with = "crate::text::flag")]
    pub reverse: bool,
    /// Wait up to a minute for the intervals and groups.
    #[serde(default, deserialize_with = "crate::text::flag")]
    pub wait: bool,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Leaderboard {
    /// Scores are hidden until the round is released, so there are no rows.
    pub hidden: bool,
    pub released: bool,
    pub track: Option<String>,
    /// Which part of the gold the scores are on.
    pub part: GoldPart,
    /// How many of the competition's uploads still wait for a re-score, and so are missing here.
    pub rescoring: i64,
    pub signature: String,
    /// The first ranks the rows, unless `board` says otherwise.
    pub measures: Vec<String>,
    /// Where the subtask defines its boards.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub board: Option<BoardLayout>,
    /// The ids of the questions whose answers are shown.
    pub questions: Vec<String>,
    /// Null while the scores are hidden, under the ladder, and where what ranks the rows is not tested.
    pub significance: Option<Significance>,
    /// How many rows there are on all pages.
    pub total: usize,
    pub rows: Vec<BoardRow>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct BoardLayout {
    pub id: String,
    pub title: String,
    pub ranked_by: String,
    /// One for each of `measures`.
    pub columns: Vec<BoardColumn>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct BoardRow {
    /// Null for a baseline, and for a team that has not entered a mandatory subtask.
    pub rank: Option<u32>,
    pub team: String,
    #[schema(value_type = HashMap<String, Option<f64>>)]
    pub scores: Scores,
    /// The 95% interval of `significance.measure`, as low and high.
    #[schema(value_type = Option<Vec<f64>>)]
    pub interval: Option<Interval>,
    /// The row is in every group from `first` to `last`. Rows that share a group cannot be told apart.
    #[schema(value_type = Option<HashMap<String, u32>>)]
    pub groups: Option<Groups>,
    /// Where the scores are on the private part: the same entry's rank on the public part.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub public_rank: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<HashMap<String, Option<f64>>>)]
    pub public_scores: Option<Scores>,
    pub team_id: TeamId,
    pub baseline: bool,
    pub entry: EntryId,
    #[serde(skip)]
    pub submission: Option<SubmissionId>,
    /// How many scored entries the team has in the round.
    pub entries: usize,
    pub submitted_at: Time,
    #[serde(default, skip_serializing_if = "Answers::is_empty")]
    #[schema(value_type = HashMap<String, String>, required = false)]
    pub answers: Answers,
}

pub async fn page(visit: &Visit, phase: &str, subtask: &str, query: &BoardQuery) -> Result<Leaderboard> {
    let view =
        visit.round(phase, subtask)?.in_track(query.track.as_deref())?.on_board(query.board.as_deref())?;
    if query.wait {
        significance::wait(visit, &view).await?;
    }
    select(visit, view, query, query.limit.unwrap_or(DEFAULT_ROWS).min(MOST_ROWS)).await
}

/// Where a row stands.
pub struct Place {
    /// Among the rows in their usual order, from 0.
    pub index: usize,
    pub rank: Option<u32>,
}

/// That of one of a team's entries, or else of its best row. `None` if there is no such row, or the visitor may
/// not see the leaderboard.
pub async fn place_of(
    visit: &Visit,
    view: &RoundView<'_>,
    team: TeamId,
    entry: Option<EntryId>,
) -> Result<Option<Place>> {
    let Some(clearance) = view.board() else { return Ok(None) };
    let standings = standings::of(visit, view, clearance).await?;
    let is_it = |row: &Standing| row.entry.team_id == team && entry.is_none_or(|entry| row.entry.id == entry);
    let found = standings.ranked.iter().enumerate().find(|(_, (_, row))| is_it(row));
    Ok(found.map(|(index, (rank, _))| Place { index, rank: *rank }))
}

/// For what takes a leaderboard whole.
#[derive(Clone, Debug, Default, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct TrackQuery {
    /// In a competition with tracks; the first by default.
    pub track: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ExportQuery {
    /// In a competition with tracks; the first by default.
    pub track: Option<String>,
    /// Where the subtask has several boards; the first by default.
    pub board: Option<String>,
    /// Wait up to a minute for the intervals and groups.
    #[serde(default, deserialize_with = "crate::text::flag")]
    pub wait: bool,
}

pub async fn export<'a>(
    visit: &'a Visit,
    phase: &str,
    subtask: &str,
    query: &ExportQuery,
) -> Result<(RoundView<'a>, Leaderboard)> {
    let view =
        visit.round(phase, subtask)?.in_track(query.track.as_deref())?.on_board(query.board.as_deref())?;
    if query.wait {
        significance::wait(visit, &view).await?;
    }
    Ok((view, select(visit, view, &BoardQuery::default(), usize::MAX).await?))
}

/// Every row with its interval and groups, for what is kept.
pub async fn whole(visit: &Visit, view: RoundView<'_>) -> Result<Leaderboard> {
    significance::wait(visit, &view).await?;
    select(visit, view, &BoardQuery::default(), usize::MAX).await
}

pub(super) fn ensure_audience(view: &RoundView<'_>) -> Result<()> {
    if view.disclosure.is_audience {
        return Ok(());
    }
    let audience =
        if view.round.leaderboard == Audience::Participants { "participants" } else { "organizers" };
    Err(Error::forbidden("leaderboard_private", format!("This leaderboard is for {audience} only.")))
}

async fn select(visit: &Visit, view: RoundView<'_>, query: &BoardQuery, limit: usize) -> Result<Leaderboard> {
    ensure_audience(&view)?;
    let shown: Vec<&Measure> = match view.layout {
        Some(board) => board.columns.iter().map(|it| &it.measure).filter(|it| view.shows(it)).collect(),
        None => view.measures().iter().collect(),
    };
    let measures: Vec<String> = shown.iter().map(|measure| measure.name.clone()).collect();
    let sort = match &query.sort {
        None => view.ranked_by(),
        Some(name) => shown.into_iter().find(|measure| measure.name == *name).ok_or_else(|| {
            Error::invalid(
                "unknown_measure",
                format!("There is no measure \"{name}\". Sort by one of: {}.", measures.join(", ")),
            )
        })?,
    };
    let public_questions = visit.definition().questions.iter().filter(|question| question.public);
    let mut board = Leaderboard {
        hidden: true,
        released: view.disclosure.is_released,
        track: view.track.map(|track| track.id.clone()),
        part: view.part(),
        rescoring: 0,
        signature: view.subtask.scorer.signature().to_owned(),
        measures,
        board: view.layout.map(|board| BoardLayout {
            id: board.id.clone(),
            title: board.title.clone(),
            ranked_by: board.ranked_by.name.clone(),
            columns: columns::shown(&view),
        }),
        questions: public_questions.map(|question| question.id.clone()).collect(),
        significance: None,
        total: 0,
        rows: Vec::new(),
    };
    let Some(clearance) = view.board() else { return Ok(board) };

    let standings = standings::of(visit, &view, clearance).await?;
    let mut order: Vec<&(Option<u32>, Standing)> = standings.ranked.iter().collect();
    if sort.name != view.ranked_by().name || query.reverse {
        order.sort_by(|left, right| {
            ranking::compare_by(sort, !query.reverse, &left.1.entry.scores.0, &right.1.entry.scores.0)
        });
    }
    let rows = order.iter().skip(query.offset.unwrap_or(0)).take(limit);
    board.rows = rows
        .map(|(rank, standing)| BoardRow {
            public_rank: standings.public_ranks.get(&standing.entry.id).copied(),
            ..row(*rank, standing, &board)
        })
        .collect();
    board.significance = significance::annotate(visit, &view, &standings, &mut board.rows);
    board.total = order.len();
    board.hidden = false;
    let competition = &visit.competition;
    board.rescoring =
        jobs::rescores_left(&mut visit.app.db.read(), competition.id, competition.live_revision).await?;
    Ok(board)
}

fn row(rank: Option<u32>, Standing { entry, entries }: &Standing, board: &Leaderboard) -> BoardRow {
    let answers =
        board.questions.iter().filter_map(|id| Some((id.clone(), entry.answers.0.get(id)?.clone())));
    let in_columns = |scores: &Scores| -> Scores {
        match board.board {
            Some(_) => board.measures.iter().map(|measure| (measure, scores.get(measure))).collect(),
            None => scores.clone(),
        }
    };
    BoardRow {
        rank,
        team: entry.team.clone(),
        scores: in_columns(&entry.scores.0),
        interval: None,
        groups: None,
        public_rank: None,
        public_scores: entry.public_scores.as_ref().map(|scores| in_columns(&scores.0)),
        team_id: entry.team_id,
        baseline: entry.is_baseline,
        entry: entry.id,
        submission: Some(entry.submission_id),
        entries: *entries,
        submitted_at: entry.received_at,
        answers: answers.collect(),
    }
}

impl Leaderboard {
    pub fn to_csv(&self) -> Result<Vec<u8>> {
        let mut csv = csv::Writer::from_writer(Vec::new());
        let tested = self.significance.as_ref().map(|Significance { measure, .. }| {
            [format!("{measure}_low"), format!("{measure}_high"), "first_group".into(), "last_group".into()]
        });
        let header = ["rank", "team"]
            .into_iter()
            .chain(self.measures.iter().map(String::as_str))
            .chain(tested.iter().flatten().map(String::as_str))
            .chain(["baseline", "entries", "submitted_at"])
            .chain(self.questions.iter().map(String::as_str));
        csv.write_record(header.map(|name| spreadsheet_cell(name).into_owned()))
            .context("cannot write CSV")?;
        for row in &self.rows {
            let mut cells = vec![blank_or(row.rank), spreadsheet_cell(&row.team).into_owned()];
            cells.extend(self.measures.iter().map(|measure| blank_or(row.scores.get(measure))));
            if tested.is_some() {
                cells.extend([
                    blank_or(row.interval.map(|interval| interval.low)),
                    blank_or(row.interval.map(|interval| interval.high)),
                    blank_or(row.groups.map(|groups| groups.first)),
                    blank_or(row.groups.map(|groups| groups.last)),
                ]);
            }
            cells.extend([
                row.baseline.to_string(),
                row.entries.to_string(),
                row.submitted_at.timestamp().to_string(),
            ]);
            cells.extend(
                self.questions
                    .iter()
                    .map(|id| blank_or(row.answers.get(id).map(|text| spreadsheet_cell(text)))),
            );
            csv.write_record(cells).context("cannot write CSV")?;
        }
        Ok(csv.into_inner().context("cannot write CSV")?)
    }
}

pub(super) fn blank_or(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}
