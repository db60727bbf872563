//! Charts with a row for each named thing: bars, spreads and a matrix.

use tallyard_scorer::Confusion;

use super::{Anchor, Drawing, Form, Ink, shortened};
use crate::http::pages::format;
use crate::scale::Scale;

/// More would make a chart that nobody scrolls through. Its table has them all.
const MOST_ROWS: usize = 24;
const MOST_SERIES: usize = 6;
/// The rest of the width is for the numbers.
const BAR_ROOM: f64 = 0.85;

/// Several scores of one system, and what sums them up.
pub struct Spread {
    pub name: String,
    pub each: Vec<(String, Option<f64>)>,
    pub pooled: Option<f64>,
    pub mean: Option<f64>,
    pub deviation: Option<f64>,
}

impl Drawing {
    /// Each row has a score for each series. A name stands above its bars, which leaves a phone room for both.
    pub fn bars(series: &[String], rows: &[(String, Vec<Option<f64>>)]) -> Self {
        let shown = &rows[..rows.len().min(MOST_ROWS)];
        let scores = shown.iter().flat_map(|(_, scores)| scores.iter().take(MOST_SERIES)).flatten().copied();
        let scale = Scale::covering(scores.chain([0.0, 1.0]), 5, Scale::FINEST_FOR_SCORES);
        let across = |score: f64| BAR_ROOM * scale.share(score);
        let mut drawing =
            Self { legend: series.iter().take(MOST_SERIES).cloned().collect(), ..Self::default() };
        for (name, scores) in shown {
            drawing.write((0.0, drawing.height + 13.0), Anchor::Start, Ink::Label, name);
            drawing.height += 19.0;
            for (index, (series, score)) in series.iter().zip(scores).take(MOST_SERIES).enumerate() {
                let (top, number) = (drawing.height, format::score(score));
                let (zero, end) = (across(0.0), across(score.unwrap_or(0.0)));
                drawing
                    .add(Form::Box { corner: (0.0, top), size: (BAR_ROOM, 9.0), opacity: 1.0 }, Ink::Track);
                let bar =
                    Form::Box { corner: (zero.min(end), top), size: ((end - zero).abs(), 9.0), opacity: 1.0 };
                drawing.add_with_tip(bar, Ink::Series(index), format!("{name}, {series}: {number}"));
                drawing.write((1.0, top + 9.0), Anchor::End, Ink::Muted, &number);
                drawing.height += 13.0;
            }
            drawing.height += 5.0;
        }
        drawing.close_rows(&scale);
        if rows.len() > shown.len() || series.len() > MOST_SERIES {
            drawing.write((0.0, drawing.height + 13.0), Anchor::Start, Ink::Muted, "The table has more.");
            drawing.height += 18.0;
        }
        drawing
    }

    /// A dot for each score, a band of one deviation around the mean, and a stroke at the pooled score.
    pub fn spreads(rows: &[Spread]) -> Self {
        let band = |row: &Spread| Some([row.mean? - row.deviation?, row.mean? + row.deviation?]);
        let scores = rows.iter().flat_map(|row| {
            let each = row.each.iter().filter_map(|(_, score)| *score);
            each.chain(row.pooled).chain(band(row).into_iter().flatten())
        });
        let scale = Scale::covering(scores, 5, Scale::FINEST_FOR_SCORES);
        let across = |score: f64| BAR_ROOM * scale.share(score);
        let mut drawing = Self::default();
        for row in rows {
            drawing.write((0.0, drawing.height + 13.0), Anchor::Start, Ink::Label, &row.name);
            let middle = drawing.height + 27.0;
            drawing.add(Form::Line { from: (0.0, middle), to: (BAR_ROOM, middle) }, Ink::Grid);
            if let Some([low, high]) = band(row).map(|ends| ends.map(across)) {
                let form = Form::Box { corner: (low, middle - 7.0), size: (high - low, 14.0), opacity: 0.25 };
                let tip = format!("{} ± {}", format::score(row.mean), format::score(row.deviation));
                drawing.add_with_tip(form, Ink::Series(0), tip);
            }
            for (name, score) in row.each.iter().filter_map(|(name, score)| Some((name, (*score)?))) {
                let tip = format!("{name}: {}", format::score(score));
                drawing.add_with_tip(Form::Dot((across(score), middle)), Ink::Series(0), tip);
            }
            if let Some(pooled) = row.pooled.map(across) {
                drawing.add(
                    Form::Line { from: (pooled, middle - 9.0), to: (pooled, middle + 9.0) },
                    Ink::Marker,
                );
            }
            drawing.write((1.0, middle + 4.0), Anchor::End, Ink::Muted, &format::score(row.pooled));
            drawing.height += 40.0;
        }
        drawing.close_rows(&scale);
        drawing
    }

    fn close_rows(&mut self, scale: &Scale) {
        let tick = |index: usize| (BAR_ROOM * index as f64 / scale.steps as f64, scale.label(index));
        self.add(Form::Line { from: (0.0, self.height), to: (BAR_ROOM, self.height) }, Ink::Axis);
        self.write_ticks(self.height + 15.0, &(0..=scale.steps).map(tick).collect::<Vec<_>>());
        self.height += 20.0;
    }

    /// Each cell is shaded by its share of its row.
    pub fn matrix(Confusion { labels, counts }: &Confusion) -> Self {
        const CHARACTER: f64 = 7.0;
        const ROW: f64 = 28.0;
        let names: Vec<String> = labels.iter().map(|label| shortened(label, 26)).collect();
        let longest = names.iter().map(|name| name.chars().count()).max().unwrap_or(0) as f64 * CHARACTER;
        let digits = counts.iter().flatten().max().map_or(1, |most| most.to_string().len());
        let cell = (digits as f64 * CHARACTER + 10.0).max(if names.len() > 6 { 32.0 } else { 64.0 });
        let is_upright = longest > cell - 4.0;
        let (left, top) = (longest.max(30.0) + 10.0, if is_upright { longest + 28.0 } else { 42.0 });
        let width = left + cell * names.len() as f64;
        let mut drawing =
            Self { height: top + ROW * names.len() as f64, width: Some(width), ..Self::default() };
        drawing.write((left / width, 13.0), Anchor::Start, Ink::Muted, "Predicted");
        drawing.write(((left - 8.0) / width, top - 8.0), Anchor::End, Ink::Muted, "Gold");
        let across = |column: f64| (left + cell * column) / width;
        for (gold, (name, row)) in names.iter().zip(counts).enumerate() {
            let (down, total) = (top + ROW * gold as f64, row.iter().sum::<u64>().max(1));
            let anchor = if is_upright { Anchor::Upright } else { Anchor::Middle };
            drawing.write((across(gold as f64 + 0.5), top - 8.0), anchor, Ink::Label, name);
            drawing.write(((left - 8.0) / width, down + 18.0), Anchor::End, Ink::Label, name);
            for (predicted, &count) in row.iter().enumerate() {
                let (corner, size) = ((across(predicted as f64), down), ((cell - 2.0) / width, ROW - 2.0));
                if count == 0 {
                    drawing.add(Form::Box { corner, size, opacity: 0.6 }, Ink::Track);
                    continue;
                }
                let shade = Form::Box { corner, size, opacity: 0.12 + 0.38 * count as f64 / total as f64 };
                let tip = format!("gold {name}, predicted {}: {count}", names[predicted]);
                drawing.add_with_tip(shade, Ink::Series(usize::from(gold != predicted)), tip);
                drawing.write(
                    (corner.0 + size.0 / 2.0, down + 17.0),
                    Anchor::Middle,
                    Ink::Label,
                    &count.to_string(),
                );
            }
        }
        drawing
    }
}
