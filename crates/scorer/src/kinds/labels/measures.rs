//! Averages over labels.

use super::scheme::Scheme;
use super::tallies::{LabelColumns, labels, labels_where};
use crate::fractions::{Hits, ratio};
use crate::{Columns, Formula, Measure};

const ZERO: &str = "0";

fn scikit_learn(name: &str, arguments: &str) -> String {
    let function = name.rsplit('_').next().unwrap_or(name);
    format!("scikit-learn `{function}_score({arguments}, zero_division=0)`")
}

/// The measures of the positive label, if there is one, then the three averages of F1.
pub(super) fn leading(scheme: &Scheme) -> Vec<Measure> {
    let positive = [
        ("f1", "2 × correct / (predicted + gold), for the `positive` label"),
        ("precision", "correct / predicted, for the `positive` label"),
        ("recall", "correct / gold, for the `positive` label"),
    ];
    let positive = positive.into_iter().filter(|_| scheme.positive.is_some()).map(|(name, formula)| {
        Measure::new(name, formula, ZERO)
            .agrees_with(scikit_learn(name, "labels=[positive], average=\"macro\""))
    });
    let over = match scheme.declared {
        Some(_) => "all of `labels`",
        None => "the labels that occur in the gold or the prediction",
    };
    let averages = [
        average("macro_f1", &format!("The mean of each label's F1, over {over}")),
        average("micro_f1", "2 × correct / (predicted + gold), each summed over the scored labels"),
        average("weighted_f1", "The mean of each label's F1, weighted by its count in the gold"),
    ];
    positive.chain(averages).collect()
}

pub(super) fn trailing() -> [Measure; 4] {
    [
        average("macro_precision", "The mean of each label's correct / predicted"),
        average("macro_recall", "The mean of each label's correct / gold"),
        average("micro_precision", "correct / predicted, each summed over the scored labels"),
        average("micro_recall", "correct / gold, each summed over the scored labels"),
    ]
}

fn average(name: &str, formula: &str) -> Measure {
    let average = name.split('_').next().unwrap_or(name);
    let when_empty = if average == "macro" { "That label scores 0" } else { ZERO };
    Measure::new(name, formula, when_empty).agrees_with(scikit_learn(name, &format!("average=\"{average}\"")))
}

/// Any of the [`leading`] and [`trailing`] measures.
pub(super) fn formula(scheme: &Scheme, measure: &str, columns: &Columns) -> Option<Formula> {
    let (average, fraction) = measure.split_once('_').unwrap_or(("positive", measure));
    let counted = |label: &str| match average {
        "positive" => scheme.positive.as_deref() == Some(label),
        _ => scheme.is_scored(label),
    };
    let labels = labels_where(columns, counted).map(|(_, columns)| columns).collect();
    match fraction {
        "f1" => Some(averaged(scheme, average, labels, Hits::f1)),
        "precision" => Some(averaged(scheme, average, labels, Hits::precision)),
        "recall" => Some(averaged(scheme, average, labels, Hits::recall)),
        _ => None,
    }
}

fn averaged(
    scheme: &Scheme,
    average: &str,
    labels: Vec<LabelColumns>,
    fraction: impl Fn(Hits) -> f64 + Send + Sync + 'static,
) -> Formula {
    match (average, scheme.declared.is_some()) {
        ("macro", true) => mean(labels, fraction, |_| 1.0),
        ("macro", false) => mean(labels, fraction, |hits| f64::from(hits.gold + hits.predicted > 0.0)),
        ("weighted", _) => mean(labels, fraction, |hits| hits.gold),
        _ => Box::new(move |totals| Some(fraction(labels.iter().map(|label| label.hits(totals)).sum()))),
    }
}

fn mean(
    labels: Vec<LabelColumns>,
    fraction: impl Fn(Hits) -> f64 + Send + Sync + 'static,
    weight: impl Fn(Hits) -> f64 + Send + Sync + 'static,
) -> Formula {
    Box::new(move |totals| {
        let (mut sum, mut weights) = (0.0, 0.0);
        for hits in labels.iter().map(|label| label.hits(totals)) {
            sum += weight(hits) * fraction(hits);
            weights += weight(hits);
        }
        Some(ratio(sum, weights).unwrap_or(0.0))
    })
}

/// For items that have one label each. Unscored labels count here, as one class.
pub(super) fn accuracy(columns: &Columns) -> Formula {
    let labels: Vec<LabelColumns> = labels(columns).map(|(_, columns)| columns).collect();
    Box::new(move |totals| {
        let all: Hits = labels.iter().map(|label| label.hits(totals)).sum();
        ratio(all.correct, all.gold)
    })
}

/// Gorodkin's generalization of the Matthews correlation to any number of classes.
pub(super) fn matthews(columns: &Columns) -> Formula {
    let labels: Vec<LabelColumns> = labels(columns).map(|(_, columns)| columns).collect();
    Box::new(move |totals| {
        let each = || labels.iter().map(|label| label.hits(totals));
        let all: Hits = each().sum();
        let (mut covariance, mut gold_variance, mut predicted_variance) = (all.correct * all.gold, 0.0, 0.0);
        for hits in each() {
            covariance -= hits.gold * hits.predicted;
            gold_variance += hits.gold * (all.gold - hits.gold);
            predicted_variance += hits.predicted * (all.predicted - hits.predicted);
        }
        Some(ratio(covariance, (gold_variance * predicted_variance).sqrt()).unwrap_or(0.0))
    })
}
