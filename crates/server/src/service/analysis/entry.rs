//! One entry's scores, broken down.

use serde::Serialize;
use tallyard_scorer::{ColumnKind, Confusion, Scores, Table};
use utoipa::ToSchema;

use crate::error::{Error, Result};
use crate::service::standings::{self, AllTracks};
use crate::service::visit::{RoundView, Visit};
use crate::store::ids::EntryId;
use crate::store::results::{self, Candidate, Clearance, Details};
use crate::store::{entries, submissions};

#[derive(Debug, Serialize, ToSchema)]
pub struct Breakdown {
    pub entry: EntryId,
    pub team: String,
    /// Null unless the entry is ranked on a leaderboard that you may see.
    pub rank: Option<u32>,
    pub baseline: bool,
    /// With those by corpus, fold and training size, such as `f1@news`, `f1@fold1` and `f1@50`.
    #[schema(value_type = HashMap<String, Option<f64>>)]
    pub scores: Scores,
    /// Empty where the kind has no labels or slots, and under the ladder.
    pub labels: Vec<LabelScores>,
    /// `labels`, and `counts[gold][predicted]`.
    #[schema(value_type = Option<Object>)]
    pub confusion: Option<Confusion>,
    /// For a single entry of active learning: each size and score of the team's curve on the fixed subsets.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<Vec<f64>>>)]
    pub fixed_curve: Option<Vec<(u64, Option<f64>)>>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct LabelScores {
    pub label: String,
    pub precision: Option<f64>,
    pub recall: Option<f64>,
    pub f1: Option<f64>,
}

impl Breakdown {
    pub(super) fn of_row(rank: Option<u32>, entry: &Candidate) -> Self {
        Self {
            entry: entry.id,
            team: entry.team.clone(),
            rank,
            baseline: entry.is_baseline,
            scores: entry.scores.0.clone(),
            labels: Vec::new(),
            confusion: None,
            fixed_curve: None,
        }
    }

    pub(super) fn with(self, details: Option<Details>) -> Self {
        let Some(Details { report, .. }) = details else { return self };
        let labels = report.0.tables.iter().find_map(by_label).unwrap_or_default();
        Self { labels, confusion: report.0.confusion, ..self }
    }
}

/// A table by label or slot has counts beside its fractions, under plain headings or under MUC's.
fn by_label(table: &Table) -> Option<Vec<LabelScores>> {
    table.columns.iter().find(|column| column.kind == ColumnKind::Count)?;
    let find =
        |names: [&str; 2]| table.columns.iter().position(|column| names.contains(&column.name.as_str()));
    let (precision, recall, f1) =
        (find(["precision", "PRE"])?, find(["recall", "REC"])?, find(["f1", "P&R"])?);
    let rows = table.rows.iter().map(|row| LabelScores {
        label: row.label.clone(),
        precision: row.values[precision],
        recall: row.values[recall],
        f1: row.values[f1],
    });
    Some(rows.collect())
}

pub async fn of(visit: &Visit, view: &RoundView<'_>, id: EntryId) -> Result<Breakdown> {
    if !results::exists(&mut visit.app.db.read(), id, view.scoring.key).await? {
        return Err(not_shown(id));
    }
    // Read after the result, so that an entry that was scored since the visit began has its rank.
    let visit = &visit.with_fresh_records().await?;
    let view = &visit.round(&view.round.phase, &view.round.subtask)?;
    let (breakdown, _) = open(visit, view, id).await?;
    Ok(Breakdown { fixed_curve: fixed_curve(visit, view, id).await?, ..breakdown })
}

fn not_shown(id: EntryId) -> Error {
    Error::not_found(format!("entry {id} here whose scores you may see"))
}

/// The curve with which the entry's team stands on the board that its active learning is compared with.
async fn fixed_curve(
    visit: &Visit,
    view: &RoundView<'_>,
    id: EntryId,
) -> Result<Option<Vec<(u64, Option<f64>)>>> {
    let Some(against) = view.round.active.as_ref().and_then(|active| active.against.as_deref()) else {
        return Ok(None);
    };
    let Some(entry) = entries::by_id(&mut visit.app.db.read(), id).await? else { return Ok(None) };
    let fixed = visit.round(&view.round.phase, against)?.in_track(Some(&entry.track))?;
    let (Some(clearance), Some(sizes)) = (fixed.board(), fixed.subtask.scorer.sizes()) else {
        return Ok(None);
    };
    let standings = standings::of(visit, &fixed, clearance).await?;
    let row = standings.ranked.iter().find(|(_, standing)| standing.entry.team_id == entry.team_id);
    Ok(row.map(|(_, standing)| {
        sizes.each.iter().map(|(size, measure)| (*size, standing.entry.scores.0.get(measure))).collect()
    }))
}

/// An entry on a leaderboard that the visitor may see, one of their own team or, for an organizer, any.
/// All others, and those whose scores are hidden, are answered like one that does not exist.
pub(super) async fn open<'a>(
    visit: &Visit,
    view: &RoundView<'a>,
    id: EntryId,
) -> Result<(Breakdown, Clearance<'a>)> {
    let missing = || not_shown(id);
    let conn = &mut visit.app.db.read();
    let entry = entries::by_id(conn, id).await?;
    let entry = entry.filter(|entry| entry.round_id == view.record.id).ok_or_else(missing)?;
    if let (Some(clearance), Ok(board)) = (view.board(), view.in_track(Some(&entry.track))) {
        let standings = standings::of(visit, &board, clearance).await?;
        let row = standings.ranked.iter().find(|(_, standing)| standing.entry.id == id);
        if let Some((rank, standing)) = row {
            let details = results::details(conn, clearance, id).await?;
            return Ok((Breakdown::of_row(*rank, &standing.entry).with(details), clearance));
        }
    }
    let is_own = visit.is_member_of(entry.team_id);
    let clearance = view.own_scores().filter(|_| is_own || visit.organizer().is_ok()).ok_or_else(missing)?;
    let details = results::details(conn, clearance, id).await?;
    let scores = match &details {
        Some(details) => Some(details.report.0.scores.clone()),
        None => {
            AllTracks::of(visit, view, clearance, Some(entry.team_id)).await?.step(entry.team_id, id).cloned()
        }
    };
    let upload = submissions::by_id(conn, entry.submission_id).await?.ok_or_else(missing)?;
    let breakdown = Breakdown {
        entry: id,
        team: upload.team,
        rank: None,
        baseline: upload.is_baseline,
        scores: scores.ok_or_else(missing)?,
        labels: Vec::new(),
        confusion: None,
        fixed_curve: None,
    };
    Ok((breakdown.with(details), clearance))
}
