//! The figures of an analysis, by name. The pages show them, and the API hands them out as files.

use tallyard_competition::Zone;
use tallyard_scorer::{Confusion, Scorer};

use crate::clock::Time;
use crate::http::chart::{Column, Curve, Drawing, Figure, LearningCurve, Numbers, Spread};
use crate::http::pages::format;
use crate::http::pages::report::MOST_CONFUSED_LABELS;
use crate::service::analysis::board::Analysis;
use crate::service::analysis::distribution::{self, Bin};
use crate::service::analysis::entry::Breakdown;
use crate::service::analysis::errors::EntryErrors;
use crate::service::analysis::progress::Milestone;
use crate::text::counted;

/// Every team may invent labels, so those of a leaderboard have no bound of their own.
const MOST_LABELS: usize = 200;

/// Those that have something to show.
pub type Figures = Vec<(&'static str, Figure)>;

pub fn of_board(analysis: &Analysis, scorer: &Scorer, zone: &Zone) -> Figures {
    let rows = analysis.rows.as_slice();
    present([
        ("distribution", distribution(analysis)),
        ("progress", progress(analysis, zone)),
        ("curves", curves(scorer, rows)),
        ("folds", folds(scorer, rows)),
        ("corpora", corpora(scorer, rows)),
        ("labels", labels_of_rows(rows)),
        ("confusion", rows.first().and_then(confusion)),
    ])
}

pub fn of_entry(entry: &Breakdown, scorer: &Scorer, errors: Option<&EntryErrors>) -> Figures {
    let rows = std::slice::from_ref(entry);
    present([
        ("curves", curves(scorer, rows)),
        ("folds", folds(scorer, rows)),
        ("corpora", corpora(scorer, rows)),
        ("labels", labels_of_entry(entry)),
        ("files", errors.and_then(files)),
        ("confusion", confusion(entry)),
    ])
}

fn present(figures: impl IntoIterator<Item = (&'static str, Option<Figure>)>) -> Figures {
    let figures = figures.into_iter().filter_map(|(name, figure)| Some((name, figure?)));
    figures.filter(|(_, figure)| !figure.table.rows.is_empty()).collect()
}

fn name_of(entry: &Breakdown) -> String {
    if entry.baseline { format!("{} (baseline)", entry.team) } else { entry.team.clone() }
}

fn texts<const N: usize>(texts: [&str; N]) -> Vec<String> {
    texts.map(str::to_owned).into()
}

fn distribution(Analysis { distribution, measure, .. }: &Analysis) -> Option<Figure> {
    let bins = &distribution.bins;
    let edges = bins.iter().map(|bin| bin.from).chain([bins.last()?.to]).enumerate();
    let ticks: Vec<_> = edges
        .step_by(bins.len().div_ceil(5))
        .map(|(index, edge)| (index as f64 / bins.len() as f64, edge.to_string()))
        .collect();
    let range = |bin: &Bin| format!("{} to {}", bin.from, bin.to);
    let column = |bin: &Bin| Column {
        counts: vec![bin.teams as f64],
        tip: format!("{}: {}", range(bin), counted(bin.teams, "team", "teams")),
    };
    let drawing =
        Drawing::columns([measure, "Teams"], &ticks, &[], &bins.iter().map(column).collect::<Vec<_>>());
    let rows = bins.iter().map(|bin| vec![range(bin), bin.teams.to_string()]).collect();
    let teams = counted(distribution.teams, "team", "teams");
    let note =
        format!("The counting entries of {teams}. The median is {}.", format::score(distribution.median));
    Some(Figure::new(
        "Distribution of scores",
        note,
        drawing,
        Numbers { headings: texts([measure, "Teams"]), rows },
    ))
}

fn progress(Analysis { progress, measure, .. }: &Analysis, zone: &Zone) -> Option<Figure> {
    let (first, last) = (progress.first()?.at, progress.last()?.at);
    let span = first.until(last);
    let across = |time: Time| if span.is_zero() { 0.5 } else { first.until(time).div_duration_f64(span) };
    let pattern = match span.as_secs() / 86_400 {
        0..3 => "%-d %b %H:%M",
        3..300 => "%-d %b",
        _ => "%b %Y",
    };
    let ticks = [first, first.plus(span / 2), last].map(|time| {
        (across(time), zone.time_zone().to_datetime(time.timestamp()).strftime(pattern).to_string())
    });
    let cells = |milestone: &Milestone| {
        let team = milestone.team.clone().unwrap_or_else(|| "Not named".to_owned());
        vec![format::minute(zone, milestone.at), team, format::score(milestone.score)]
    };
    let point =
        |milestone: &Milestone| ((across(milestone.at), milestone.score), cells(milestone).join(", "));
    let curve = Curve { name: "Best".to_owned(), points: progress.iter().map(point).collect() };
    let drawing = Drawing::steps([&format!("Submitted ({})", zone.name()), measure], &ticks, &curve);
    let table = Numbers {
        headings: texts(["Submitted", "Team", measure]),
        rows: progress.iter().map(cells).collect(),
    };
    Some(Figure::new(
        "Best score over time",
        "Each dot is an entry that beat those before it.",
        drawing,
        table,
    ))
}

fn curves(scorer: &Scorer, rows: &[Breakdown]) -> Option<Figure> {
    let sizes = scorer.sizes()?;
    let curve = |row: &Breakdown| LearningCurve {
        name: name_of(row),
        scores: sizes.each.iter().map(|(size, measure)| (*size, row.scores.get(measure))).collect(),
    };
    let fixed = rows.iter().filter_map(|row| {
        Some(LearningCurve { name: format!("{}, fixed subsets", row.team), scores: row.fixed_curve.clone()? })
    });
    Some(Figure::learning_curves(&sizes.measure, &rows.iter().map(curve).chain(fixed).collect::<Vec<_>>()))
}

fn folds(scorer: &Scorer, rows: &[Breakdown]) -> Option<Figure> {
    let folds = scorer.folds()?;
    let spread = |row: &Breakdown| Spread {
        name: name_of(row),
        each: folds.each.iter().map(|(name, measure)| (name.clone(), row.scores.get(measure))).collect(),
        pooled: row.scores.get(&folds.pooled),
        mean: row.scores.get(&folds.mean),
        deviation: row.scores.get(&folds.spread),
    };
    let spreads: Vec<Spread> = rows.iter().map(spread).collect();
    let numbers = |row: &Spread| {
        let each = row.each.iter().map(|(_, score)| *score);
        (row.name.clone(), [row.pooled, row.mean, row.deviation].into_iter().chain(each).collect())
    };
    let mut headings = texts(["Pooled", "Mean", "Spread"]);
    headings.extend(folds.each.iter().map(|(name, _)| name.clone()));
    let table = Numbers::of_scores("Team", &headings, &spreads.iter().map(numbers).collect::<Vec<_>>());
    let note = format!(
        "Dots are the folds’ {}, the band is their mean ± one standard deviation, and the stroke and number are the pooled score.",
        folds.pooled
    );
    Some(Figure::new("Folds", note, Drawing::spreads(&spreads), table))
}

fn bars(
    title: &str,
    note: &str,
    corner: &str,
    series: &[String],
    rows: &[(String, Vec<Option<f64>>)],
) -> Figure {
    Figure::new(title, note, Drawing::bars(series, rows), Numbers::of_scores(corner, series, rows))
}

fn corpora(scorer: &Scorer, rows: &[Breakdown]) -> Option<Figure> {
    let corpora = Some(scorer.corpora()).filter(|corpora| !corpora.is_empty())?;
    let measures: Vec<String> =
        corpora.iter().filter_map(|corpus| corpus.measures.first().cloned()).collect();
    let scores = |row: &Breakdown| (name_of(row), measures.iter().map(|name| row.scores.get(name)).collect());
    Some(bars("Scores by corpus", "", "Team", &measures, &rows.iter().map(scores).collect::<Vec<_>>()))
}

fn labels_of_entry(entry: &Breakdown) -> Option<Figure> {
    let labels = entry.labels.iter().map(|row| (row.label.clone(), vec![row.precision, row.recall, row.f1]));
    let rows: Vec<_> = labels.collect();
    (!rows.is_empty())
        .then(|| bars("Scores by label", "", "Label", &texts(["Precision", "Recall", "F1"]), &rows))
}

fn labels_of_rows(entries: &[Breakdown]) -> Option<Figure> {
    let scores = entries.iter().flat_map(|entry| entry.labels.iter().take(MOST_LABELS));
    let by_label = format::grouped(scores.filter_map(|row| Some((&row.label, row.f1?))));
    let summed_up = |(label, scores): (&String, Vec<f64>)| {
        (label.clone(), vec![scores.iter().copied().reduce(f64::max), distribution::median(scores)])
    };
    let rows: Vec<_> = by_label.into_iter().take(MOST_LABELS).map(summed_up).collect();
    let note = format!("Among the {} listed below.", counted(entries.len(), "entry", "entries"));
    (!rows.is_empty())
        .then(|| bars("Scores by label", &note, "Label", &texts(["Best F1", "Median F1"]), &rows))
}

fn files(errors: &EntryErrors) -> Option<Figure> {
    const MOST_FILES: usize = 1000;
    let files = Some(&errors.files).filter(|files| files.len() > 1)?.iter().take(MOST_FILES);
    let rows: Vec<_> = files.clone().map(|file| (file.file.clone(), vec![file.score])).collect();
    let mut figure =
        bars("Scores by file", "Worst first.", "File", std::slice::from_ref(&errors.measure), &rows);
    figure.table.headings.extend(texts(["Units", "With errors"]));
    for (row, file) in figure.table.rows.iter_mut().zip(files) {
        row.extend([file.units.to_string(), file.units_with_errors.to_string()]);
    }
    Some(figure)
}

fn confusion(entry: &Breakdown) -> Option<Figure> {
    let matrix = entry.confusion.as_ref().filter(|matrix| matrix.labels.len() <= MOST_CONFUSED_LABELS)?;
    let Confusion { labels, counts } = matrix;
    let row = |(label, counts): (&String, &Vec<u64>)| {
        std::iter::once(label.clone()).chain(counts.iter().map(u64::to_string)).collect()
    };
    let headings = [texts(["Gold \\ predicted"]), labels.clone()].concat();
    let table = Numbers { headings, rows: labels.iter().zip(counts).map(row).collect() };
    let note = format!("Of {}. A cell is shaded by its share of its row.", name_of(entry));
    Some(Figure::new("Confusion matrix", note, Drawing::matrix(matrix), table))
}
