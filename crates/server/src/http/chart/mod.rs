//! Charts as SVG, each with its table: on a page in the page's colours, or as a file for a paper.
//!
//! Across, a drawing is in shares of its width, so that text keeps its size on any screen. Down, it is in pixels.

mod plots;
mod rows;
mod svg;

use askama::Template;

pub use self::plots::{Column, Curve, LearningCurve};
pub use self::rows::Spread;
use super::pages::format;

/// Shown with `safe`.
#[derive(Template)]
#[template(path = "chart/figure.html")]
pub struct Figure {
    pub title: String,
    /// A sentence on how to read it.
    pub note: String,
    pub drawing: Drawing,
    pub table: Numbers,
    /// The address of [`Figure::standalone`].
    pub download: Option<String>,
}

/// A figure's table. The first cell of each row is its heading.
pub struct Numbers {
    pub headings: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

#[derive(Default)]
pub struct Drawing {
    height: f64,
    /// In pixels, for a drawing that scrolls rather than shrinks.
    width: Option<f64>,
    /// Whether an axis is labelled to the left of it.
    has_gutter: bool,
    shapes: Vec<Shape>,
    /// Each series' name.
    legend: Vec<String>,
    /// Whether the series are lines, which differ by their dashes too.
    is_dashed: bool,
}

struct Shape {
    form: Form,
    ink: Ink,
    /// Shown under the pointer.
    tip: String,
}

type Point = (f64, f64);

enum Form {
    Box {
        corner: Point,
        size: Point,
        opacity: f64,
    },
    Line {
        from: Point,
        to: Point,
    },
    Dot(Point),
    /// `shift` is in pixels, across.
    Text {
        at: Point,
        shift: f64,
        anchor: Anchor,
        text: String,
    },
}

#[derive(Clone, Copy)]
enum Anchor {
    Start,
    Middle,
    End,
    /// Reads upwards from its point.
    Upright,
}

#[derive(Clone, Copy)]
enum Ink {
    Series(usize),
    Track,
    Axis,
    Grid,
    Marker,
    Muted,
    Label,
}

impl Figure {
    pub fn new(title: impl Into<String>, note: impl Into<String>, drawing: Drawing, table: Numbers) -> Self {
        Self { title: title.into(), note: note.into(), drawing, table, download: None }
    }
}

impl Numbers {
    /// A table of named rows of scores.
    pub fn of_scores(corner: &str, columns: &[String], rows: &[(String, Vec<Option<f64>>)]) -> Self {
        let row = |(name, scores): &(String, Vec<Option<f64>>)| {
            std::iter::once(name.clone()).chain(scores.iter().map(format::score)).collect()
        };
        Self { headings: [&[corner.to_owned()][..], columns].concat(), rows: rows.iter().map(row).collect() }
    }
}

impl Drawing {
    fn add(&mut self, form: Form, ink: Ink) {
        self.add_with_tip(form, ink, String::new());
    }

    fn add_with_tip(&mut self, form: Form, ink: Ink, tip: String) {
        self.shapes.push(Shape { form, ink, tip });
    }

    fn write(&mut self, at: Point, anchor: Anchor, ink: Ink, text: &str) {
        // As much as a phone has room for. The table has the rest.
        self.add(Form::Text { at, shift: 0.0, anchor, text: shortened(text, 44) }, ink);
    }

    /// Labels along the bottom. Those at the ends stay inside, and one that would crowd its neighbour is left out.
    fn write_ticks(&mut self, height: f64, ticks: &[(f64, String)]) {
        /// The share of a phone's chart that one character takes.
        const CHARACTER: f64 = 0.024;
        let mut free_from = f64::NEG_INFINITY;
        for (across, text) in ticks {
            let width = CHARACTER * text.chars().count() as f64;
            let (anchor, left) = match *across {
                ..0.001 => (Anchor::Start, *across),
                0.999.. => (Anchor::End, across - width),
                _ => (Anchor::Middle, across - width / 2.0),
            };
            if left >= free_from {
                self.write((*across, height), anchor, Ink::Muted, text);
                free_from = left + width + CHARACTER / 2.0;
            }
        }
    }
}

fn shortened(text: &str, longest: usize) -> String {
    match text.chars().nth(longest) {
        Some(_) => text.chars().take(longest - 1).chain(['…']).collect(),
        None => text.to_owned(),
    }
}
