//! Charts with a scale up their side: columns and lines.

use std::collections::BTreeSet;

use super::{Anchor, Drawing, Figure, Form, Ink, Numbers, Point};
use crate::http::pages::format;
use crate::scale::Scale;

const TOP: f64 = 30.0;
const FLOOR: f64 = 190.0;

pub struct Column {
    /// One for each series, stacked from the floor.
    pub counts: Vec<f64>,
    pub tip: String,
}

pub struct Curve {
    pub name: String,
    /// Across as a share of the width, and up as a score, each with its tip.
    pub points: Vec<(Point, String)>,
}

pub struct LearningCurve {
    pub name: String,
    /// Each training size, from the smallest, with its score.
    pub scores: Vec<(u64, Option<f64>)>,
}

impl Drawing {
    /// `titles` are those of the axes, across and up. `ticks` are at shares of the width.
    pub fn columns(titles: [&str; 2], ticks: &[(f64, String)], series: &[&str], columns: &[Column]) -> Self {
        let totals = columns.iter().map(|column| column.counts.iter().sum::<f64>());
        let scale = Scale::covering(totals.chain([0.0]), 4, 1.0);
        let mut drawing = Self::with_axes(titles, ticks, &scale);
        drawing.legend = series.iter().map(|&name| name.to_owned()).collect();
        let slot = 1.0 / columns.len() as f64;
        for (index, column) in columns.iter().enumerate() {
            let mut top = FLOOR;
            for (series, &count) in column.counts.iter().enumerate().filter(|(_, count)| **count > 0.0) {
                let height = (FLOOR - TOP) * scale.share(count);
                top -= height;
                let (corner, size) = ((slot * (index as f64 + 0.1), top), (slot * 0.8, height));
                drawing.add_with_tip(
                    Form::Box { corner, size, opacity: 1.0 },
                    Ink::Series(series),
                    column.tip.clone(),
                );
            }
        }
        drawing
    }

    /// A score that holds until the next one.
    pub fn steps(titles: [&str; 2], ticks: &[(f64, String)], curve: &Curve) -> Self {
        Self::joined(titles, ticks, std::slice::from_ref(curve), |from, to| vec![from, (to.0, from.1), to])
    }

    /// `way` gives the corners from one point to the next.
    fn joined(
        titles: [&str; 2],
        ticks: &[(f64, String)],
        curves: &[Curve],
        way: fn(Point, Point) -> Vec<Point>,
    ) -> Self {
        let scores = curves.iter().flat_map(|curve| &curve.points).map(|((_, score), _)| *score);
        let scale = Scale::covering(scores, 5, Scale::FINEST_FOR_SCORES);
        let mut drawing = Self::with_axes(titles, ticks, &scale);
        let place = |(across, score): Point| (across, height_of(scale.share(score)));
        // The first curve is drawn last, and so lies on top.
        for (series, curve) in curves.iter().enumerate().rev() {
            for pair in curve.points.windows(2) {
                for leg in way(place(pair[0].0), place(pair[1].0)).windows(2) {
                    drawing.add(Form::Line { from: leg[0], to: leg[1] }, Ink::Series(series));
                }
            }
            for (point, tip) in &curve.points {
                drawing.add_with_tip(
                    Form::Dot(place(*point)),
                    Ink::Series(series),
                    format!("{}: {tip}", curve.name),
                );
            }
        }
        drawing
    }

    fn with_axes([across, up]: [&str; 2], ticks: &[(f64, String)], scale: &Scale) -> Self {
        let mut drawing = Self { height: FLOOR + 44.0, has_gutter: true, ..Self::default() };
        for index in 0..=scale.steps {
            let height = height_of(index as f64 / scale.steps as f64);
            let ink = if index == 0 { Ink::Axis } else { Ink::Grid };
            drawing.add(Form::Line { from: (0.0, height), to: (1.0, height) }, ink);
            let text = scale.label(index);
            drawing.add(
                Form::Text { at: (0.0, height + 4.0), shift: -8.0, anchor: Anchor::End, text },
                Ink::Muted,
            );
        }
        drawing.write((0.0, 13.0), Anchor::Start, Ink::Label, up);
        drawing.write_ticks(FLOOR + 18.0, ticks);
        drawing.write((0.5, FLOOR + 38.0), Anchor::Middle, Ink::Label, across);
        drawing
    }
}

fn height_of(share: f64) -> f64 {
    FLOOR - (FLOOR - TOP) * share
}

impl Figure {
    /// Curves plotted together. They need not have the same sizes.
    pub fn learning_curves(measure: &str, curves: &[LearningCurve]) -> Self {
        let sizes: BTreeSet<u64> =
            curves.iter().flat_map(|curve| &curve.scores).map(|&(size, _)| size).collect();
        let (least, most) = (sizes.first().copied().unwrap_or(0), sizes.last().copied().unwrap_or(0));
        let across = |size: u64| (size - least) as f64 / (most - least).max(1) as f64;
        let ticks: Vec<_> = sizes.iter().map(|&size| (across(size), size.to_string())).collect();
        let point = |&(size, score): &(u64, Option<f64>)| {
            Some(((across(size), score?), format!("{} at {size}", format::score(score))))
        };
        let drawn: Vec<Curve> = curves
            .iter()
            .map(|curve| Curve {
                name: curve.name.clone(),
                points: curve.scores.iter().filter_map(point).collect(),
            })
            .collect();
        let drawing = Drawing {
            legend: curves.iter().map(|curve| curve.name.clone()).collect(),
            is_dashed: true,
            ..Drawing::joined(["Training size", measure], &ticks, &drawn, |from, to| vec![from, to])
        };
        let row = |curve: &LearningCurve| {
            let at =
                |size: &u64| curve.scores.iter().find(|(own, _)| own == size).and_then(|&(_, score)| score);
            (curve.name.clone(), sizes.iter().map(at).collect())
        };
        let headings: Vec<String> = sizes.iter().map(u64::to_string).collect();
        let table =
            Numbers::of_scores("Training size", &headings, &curves.iter().map(row).collect::<Vec<_>>());
        Self::new("Learning curves", format!("{measure} at each training size."), drawing, table)
    }
}
