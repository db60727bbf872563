//! The measures of spans: MUC's under the primary criterion, each criterion's own, averages and IoU.

use super::CRITERIA;
use crate::fractions::{Hits, ratio};
use crate::tallies::{self, TallyColumns};
use crate::{Columns, Formula, Measure, Report};

/// The columns of the character measures.
pub(super) const UNITS: &str = "units";
pub(super) const IOU: &str = "iou";
pub(super) const INTERSECTION: &str = "intersection";
pub(super) const UNION: &str = "union";

type Fraction = fn(Hits) -> f64;

const FRACTIONS: [(&str, Fraction); 3] =
    [("f1", Hits::f1), ("precision", Hits::precision), ("recall", Hits::recall)];

pub(super) fn all() -> Vec<Measure> {
    const PEERS: &str = "conlleval, seqeval, nervaluate (strict) and brateval, with exact matching";
    let mut measures = tallies::measures();
    for measure in measures.iter_mut().filter(|it| FRACTIONS.iter().any(|(name, _)| *name == it.name)) {
        measure.agrees_with = Some(PEERS.to_owned());
    }
    for criterion in CRITERIA {
        measures.extend(FRACTIONS.map(|(name, _)| {
            Measure::new(
                format!("{criterion}_{name}"),
                format!("`{name}` as with `match = \"{criterion}\"`"),
                "0",
            )
        }));
    }
    measures.extend([
        Measure::new("macro_f1", "The mean `f1` of the labels that the gold or the prediction uses", "0")
            .agrees_with("seqeval"),
        Measure::new("weighted_f1", "The mean `f1` of the labels, weighted by their POS", "0").agrees_with("seqeval"),
        Measure::new(
            "iou",
            "The mean over units of: characters that both sides give a label / characters that either gives it",
            "A unit in which neither side marks anything scores 1",
        ),
        Measure::new("micro_iou", "The same fraction, with the characters of all units pooled", "0"),
    ]);
    measures
}

pub(super) fn formula(measure: &str, columns: &Columns) -> Option<Formula> {
    let quotient = |numerator, denominator| -> Formula {
        let (numerator, denominator) = (columns.find("", numerator), columns.find("", denominator));
        Box::new(move |totals| Some(ratio(numerator.of(totals), denominator.of(totals)).unwrap_or(0.0)))
    };
    match measure.split_once('_') {
        Some(("micro", "iou")) => Some(quotient(INTERSECTION, UNION)),
        Some(("macro", "f1")) => Some(mean_f1(columns, |hits| f64::from(hits.gold + hits.predicted > 0.0))),
        Some(("weighted", "f1")) => Some(mean_f1(columns, |hits| hits.gold)),
        Some((criterion, name)) => {
            let (_, fraction) = FRACTIONS.into_iter().find(|&(known, _)| known == name)?;
            let tallies = TallyColumns::find(columns, "", criterion);
            Some(Box::new(move |totals| Some(fraction(tallies.of(totals).hits()))))
        }
        None if measure == "iou" => Some(quotient(IOU, UNITS)),
        None => tallies::formula(measure, columns),
    }
}

fn mean_f1(columns: &Columns, weight: fn(Hits) -> f64) -> Formula {
    let labels: Vec<_> = tallies::slots(columns).map(|(_, label)| label).collect();
    Box::new(move |totals| {
        let hits = labels.iter().map(|label| label.of(totals).hits());
        let (sum, weights) = hits.fold((0.0, 0.0), |(sum, weights), hits| {
            (sum + weight(hits) * hits.f1(), weights + weight(hits))
        });
        Some(ratio(sum, weights).unwrap_or(0.0))
    })
}

pub(super) fn details(columns: &Columns, totals: &[f64]) -> Report {
    let mut report = tallies::details(columns, totals, false);
    let rows = CRITERIA.map(|criterion| (criterion, TallyColumns::find(columns, "", criterion).of(totals)));
    report.tables.push(tallies::table("By criterion", rows));
    report
}
