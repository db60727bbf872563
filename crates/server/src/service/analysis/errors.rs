//! One entry beside the gold: its scores by file, and its answers marked unit by unit.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tallyard_scorer::{Explanation, Outcome, Prediction, Scorer, Unit};
use utoipa::{IntoParams, ToSchema};

use super::workshop::{self, Reread};
use super::{entry, gold_clearance};
use crate::error::{Error, Result};
use crate::service::visit::{RoundView, Visit};
use crate::store::ids::EntryId;

pub const UNITS_PER_PAGE: usize = 20;

#[derive(Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ErrorsQuery {
    /// Also the units without errors.
    #[serde(default, deserialize_with = "crate::text::flag")]
    pub all: bool,
    /// Only this file's units.
    pub file: Option<String>,
    /// How many units to skip.
    pub offset: Option<usize>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct EntryErrors {
    /// What each file's `score` is.
    pub measure: String,
    /// Worst first.
    pub files: Vec<FileScore>,
    /// How many units there are on all pages.
    pub total: usize,
    /// Twenty of them, in the order of the gold.
    pub units: Vec<MarkedUnit>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct FileScore {
    pub file: String,
    pub score: Option<f64>,
    pub units: usize,
    pub units_with_errors: usize,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct MarkedUnit {
    pub file: String,
    pub id: String,
    /// The `text`, and `items` that each have a `mark`, a `gold` and a `predicted` answer.
    #[schema(value_type = Object)]
    pub explanation: Explanation,
}

pub(super) struct Examined {
    prediction: Prediction,
    outcomes: Vec<(usize, Outcome)>,
    files: Vec<FileScore>,
}

impl MarkedUnit {
    pub(super) fn new(unit: &Unit, explanation: Explanation) -> Self {
        Self { file: unit.file.clone(), id: unit.id.clone(), explanation }
    }
}

/// Whether [`of`] is open to this visitor for the entries that they may see.
pub fn are_shown(visit: &Visit, view: &RoundView<'_>) -> bool {
    gold_clearance(visit, view, view.own_scores().or(view.board())).is_ok()
}

pub async fn if_shown(
    visit: &Visit,
    view: &RoundView<'_>,
    id: EntryId,
    query: &ErrorsQuery,
) -> Result<Option<EntryErrors>> {
    if are_shown(visit, view) { of(visit, view, id, query).await.map(Some) } else { Ok(None) }
}

pub async fn of(
    visit: &Visit,
    view: &RoundView<'_>,
    id: EntryId,
    query: &ErrorsQuery,
) -> Result<EntryErrors> {
    gold_clearance(visit, view, view.own_scores().or(view.board()))?;
    let (_, scores) = entry::open(visit, view, id).await?;
    let clearance = gold_clearance(visit, view, Some(scores))?;
    let (scorer, gold) = (&view.subtask.scorer, visit.bundle.gold(view.round));
    let examine = {
        let (scorer, gold) = (scorer.clone(), gold.clone());
        move |reread: Reread| {
            let files = by_file(&scorer, gold.units(), &reread);
            Arc::new(Examined { prediction: reread.prediction, outcomes: reread.outcomes, files })
        }
    };
    let slot = visit.app.workshop.examined.slot(clearance, vec![id]);
    let examined = slot.get_or_try_init(|| workshop::reread(visit, view, clearance, id, examine)).await?;

    let file = query.file.as_deref().filter(|file| !file.is_empty());
    if let Some(file) = file.filter(|file| examined.files.iter().all(|known| known.file != *file)) {
        return Err(Error::not_found(format!("file \"{file}\" in this gold")));
    }
    let units = gold.units();
    let listed = examined.outcomes.iter().filter(|&&(unit, outcome)| {
        (query.all || outcome.has_errors()) && file.is_none_or(|file| units[unit].file == file)
    });
    let page = listed.clone().skip(query.offset.unwrap_or(0)).take(UNITS_PER_PAGE);
    Ok(EntryErrors {
        measure: measure_of_files(scorer).to_owned(),
        files: examined.files.clone(),
        total: listed.count(),
        units: page
            .map(|&(unit, _)| MarkedUnit::new(&units[unit], examined.prediction.explain(unit)))
            .collect(),
    })
}

/// A mean over folds, or the area under a curve, says nothing of one file. Nor does a mean over labels, most
/// of which the file lacks.
fn measure_of_files(scorer: &Scorer) -> &str {
    let plain = scorer.sizes().map(|sizes| &sizes.measure).or(scorer.folds().map(|folds| &folds.pooled));
    let plain = plain.unwrap_or(&scorer.splittable_measure().name).as_str();
    let has_micro = scorer.measures().iter().any(|measure| measure.name == "micro_f1");
    if plain == "macro_f1" && has_micro { "micro_f1" } else { plain }
}

fn by_file(scorer: &Scorer, units: &[Unit], Reread { statistics, outcomes, .. }: &Reread) -> Vec<FileScore> {
    let mut members: BTreeMap<&str, Vec<(usize, Outcome)>> = BTreeMap::new();
    for &(unit, outcome) in outcomes {
        members.entry(&units[unit].file).or_default().push((unit, outcome));
    }
    let measure = measure_of_files(scorer);
    let formula = scorer.formula(measure, statistics.columns());
    let score = |members: &[(usize, Outcome)]| match &formula {
        Some(formula) => {
            let mut totals = vec![0.0; statistics.columns().len()];
            let cells = members.iter().flat_map(|&(unit, _)| statistics.unit(unit));
            cells.for_each(|(column, value)| totals[column] += value);
            formula(&totals).filter(|score| score.is_finite())
        }
        None => {
            let mut weights = vec![0.0; units.len()];
            members.iter().for_each(|&(unit, _)| weights[unit] = 1.0);
            scorer.report(statistics, Some(&weights)).scores.get(measure)
        }
    };
    let mut files: Vec<FileScore> = members
        .into_iter()
        .map(|(file, members)| FileScore {
            file: file.to_owned(),
            score: score(&members),
            units: members.len(),
            units_with_errors: members.iter().filter(|(_, outcome)| outcome.has_errors()).count(),
        })
        .collect();
    let is_error_rate =
        scorer.measures().iter().any(|known| known.name == measure && !known.higher_is_better);
    // A file with nothing to find can score 0 without an error.
    let merit = |file: &FileScore| match file.score.filter(|_| file.units_with_errors > 0) {
        Some(score) if is_error_rate => -score,
        Some(score) => score,
        None => f64::INFINITY,
    };
    files.sort_by(|one, other| merit(one).total_cmp(&merit(other)));
    files
}
