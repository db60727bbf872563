//! Whether one entry really beats another.

use askama::Template;
use axum::extract::Query;
use axum::response::Response;
use axum::routing::get;
use tallyard_scorer::significance::Interval;

use super::board_links::BoardAddress;
use super::format;
use super::frame::Frame;
use crate::error::Result;
use crate::http::extract::RoundVisit;
use crate::http::routes::Routes;
use crate::service::paper::axis::{Axis, Whisker};
use crate::service::significance::comparison::{self, Choice, Comparison, PairQuery, Side};
use crate::service::visit::{GoldPart, RoundView, Visit};

pub fn routes() -> Routes {
    Routes::default().add("/c/{slug}/leaderboards/{phase}/{subtask}/compare", get(show))
}

#[derive(Template)]
#[template(path = "board/comparison.html")]
struct ComparisonPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    view: RoundView<'a>,
    here: BoardAddress<'a>,
    /// Entries' ids, each with its label.
    options: Vec<(String, String)>,
    chosen: [String; 2],
    shown: Option<Shown>,
}

struct Shown {
    result: Comparison,
    verdict: String,
    p_value: String,
    plots: Vec<Plot>,
    /// Each measure, with both values and their difference.
    measures: Vec<(String, [String; 3])>,
}

struct Plot {
    title: String,
    ticks: Vec<(f64, String)>,
    zero: Option<f64>,
    /// Each with its label.
    rows: Vec<(String, Whisker)>,
}

async fn show(frame: Frame, round: RoundVisit, Query(query): Query<PairQuery>) -> Result<Response> {
    let (visit, view) = (&round.visit, round.view()?.on_board(query.board.as_deref())?);
    let mut choices = comparison::choices(visit, &view).await?;
    let (frame, shown) = match comparison::compare(visit, &view, &query).await {
        Ok(result) => (frame, Some(Shown::of(&view, result))),
        Err(error) => (frame.refused("pair", Vec::new(), error)?, None),
    };
    let mut chosen: [String; 2] = Default::default();
    for (id, side) in chosen.iter_mut().zip(shown.iter().flat_map(|it| [&it.result.a, &it.result.b])) {
        *id = side.entry.to_string();
        if choices.iter().all(|choice| choice.entry != side.entry) {
            let score = side.scores.get(&view.primary().name);
            choices.push(Choice { entry: side.entry, team: side.team.clone(), score });
        }
    }
    let option = |Choice { entry, team, score }| {
        (entry.to_string(), format!("{team} · {} · entry {entry}", format::score(score)))
    };
    let (here, options) = (BoardAddress::of(visit, &view), choices.into_iter().map(option).collect());
    frame.render(ComparisonPage { frame: &frame, visit, view, here, options, chosen, shown })
}

impl Shown {
    fn of(view: &RoundView<'_>, result: Comparison) -> Self {
        let Comparison { a, b, .. } = &result;
        let name = |side: &Side| match a.team == b.team {
            true => format!("{}, entry {}", side.team, side.entry),
            false => side.team.clone(),
        };
        let is_a_better =
            (result.difference > 0.0) == view.subtask.scorer.splittable_measure().higher_is_better;
        let (better, worse) = if is_a_better { (a, b) } else { (b, a) };
        let verdict = match result.significant {
            true => format!("{} is better than {}", name(better), name(worse)),
            false => format!("{} and {} cannot be told apart", name(a), name(b)),
        };

        let scale = Axis::over([a.interval, b.interval].into_iter(), 100.0);
        let row = |side: &Side| {
            let score = side.scores.get(&result.measure)?;
            Some((described(&name(side), score, side.interval), scale.whisker(score, side.interval)))
        };
        let mut plots = vec![Plot {
            title: format!("{}, with 95% intervals", result.measure),
            ticks: scale.ticks(),
            zero: None,
            rows: [a, b].into_iter().filter_map(row).collect(),
        }];
        if let Some(interval) = result.interval {
            let scale = Axis::over([interval, Interval { low: 0.0, high: 0.0 }].into_iter(), 100.0);
            let label = described("A minus B", result.difference, interval);
            plots.push(Plot {
                title: "The difference, with its 95% interval".to_owned(),
                ticks: scale.ticks(),
                zero: Some(scale.place(0.0)),
                rows: vec![(label, scale.whisker(result.difference, interval))],
            });
        }

        let measures = a.scores.iter().map(|(measure, one)| {
            let other = b.scores.get(measure);
            let difference = one.zip(other).map(|(one, other)| one - other);
            (measure.to_owned(), [one, other, difference].map(format::score))
        });
        let measures = measures.collect();
        Self { verdict, p_value: format::score(result.p_value), plots, measures, result }
    }
}

fn described(name: &str, value: f64, Interval { low, high }: Interval) -> String {
    format!("{name}: {value:.4} ({low:.4} to {high:.4})")
}
