//! A drawing as SVG elements. On a page they take classes; in a file, plain attributes that any converter reads.

use anyhow::Context;
use askama::Template;

use super::{Anchor, Drawing, Figure, Form, Ink, Shape, shortened};
use crate::error::Result;

/// The light theme's series, as in `static/style.css`.
const COLOURS: [&str; 6] = ["#15807a", "#c57a0c", "#4169b8", "#b8476b", "#7757b5", "#62801f"];
/// One fewer than the colours, so that thirty lines all differ.
const DASHES: [&str; 5] = ["none", "7 3", "2 3", "9 3 2 3", "4 5"];
const PAPER_WIDTH: f64 = 480.0;
const PAPER_MARGIN: f64 = 10.0;

#[derive(Template)]
#[template(path = "chart/elements.html")]
pub(super) struct Elements(Vec<Element>);

#[derive(Template)]
#[template(path = "chart/standalone.html")]
struct Standalone {
    title: String,
    note: String,
    width: f64,
    height: f64,
    elements: Elements,
}

struct Element {
    tag: &'static str,
    attributes: Vec<(&'static str, String)>,
    text: String,
    tip: String,
}

#[derive(Clone, Copy)]
struct Canvas {
    /// The drawing's left edge and its width in pixels. Without them it takes the width that it is given.
    extent: Option<(f64, f64)>,
    is_paper: bool,
}

impl Figure {
    /// A whole SVG file, dark on white, with its legend.
    pub fn standalone(&self) -> Result<String> {
        let drawing = &self.drawing;
        let left = if drawing.has_gutter { 48.0 } else { PAPER_MARGIN };
        let width = drawing.width.unwrap_or(PAPER_WIDTH - left - PAPER_MARGIN);
        let canvas = Canvas { extent: Some((left, width)), is_paper: true };
        let legend = drawing.drawn_legend();
        let file = Standalone {
            title: legal(&self.title),
            note: legal(&self.note),
            width: left + width + PAPER_MARGIN,
            height: legend.height + PAPER_MARGIN,
            elements: Elements(
                drawing.shapes.iter().chain(&legend.shapes).map(|shape| canvas.draw(shape)).collect(),
            ),
        };
        Ok(file.render().context("cannot render a figure")?)
    }
}

impl Drawing {
    pub(super) fn elements(&self) -> Elements {
        let canvas = Canvas { extent: self.width.map(|width| (0.0, width)), is_paper: false };
        Elements(self.shapes.iter().map(|shape| canvas.draw(shape)).collect())
    }

    /// Each series' class, dashes and name.
    pub(super) fn keys(&self) -> Vec<(String, &'static str, &str)> {
        let names = self.legend.iter().enumerate();
        names
            .map(|(series, name)| (series_class(series), DASHES[series % DASHES.len()], name.as_str()))
            .collect()
    }

    /// In two columns, below the drawing.
    fn drawn_legend(&self) -> Self {
        let mut legend = Self { height: self.height, ..Self::default() };
        for (series, name) in self.legend.iter().enumerate() {
            let (across, down) = (0.5 * (series % 2) as f64, self.height + 12.0 + 18.0 * (series / 2) as f64);
            let sample = match self.is_dashed {
                true => Form::Line { from: (across, down), to: (across + 0.06, down) },
                false => Form::Box { corner: (across, down - 4.5), size: (0.06, 9.0), opacity: 1.0 },
            };
            legend.add(sample, Ink::Series(series));
            legend.write((across + 0.075, down + 4.0), Anchor::Start, Ink::Label, &shortened(name, 26));
            legend.height = down + 6.0;
        }
        legend
    }
}

impl Canvas {
    fn length(self, share: f64) -> String {
        self.extent.map_or_else(|| format!("{:.2}%", 100.0 * share), |(_, width)| pixels(share * width))
    }

    fn across(self, share: f64) -> String {
        self.extent.map_or_else(|| self.length(share), |(left, width)| pixels(left + share * width))
    }

    fn draw(self, Shape { form, ink, tip }: &Shape) -> Element {
        let (tag, mut attributes) = match *form {
            Form::Box { corner, size, opacity } => {
                let place = [("x", self.across(corner.0)), ("y", pixels(corner.1))];
                let size = [("width", self.length(size.0)), ("height", pixels(size.1))];
                let opacity = (opacity < 1.0).then(|| ("fill-opacity", format!("{opacity:.2}")));
                ("rect", place.into_iter().chain(size).chain(opacity).collect())
            }
            Form::Line { from, to } => {
                let start = [("x1", self.across(from.0)), ("y1", pixels(from.1))];
                ("line", [start, [("x2", self.across(to.0)), ("y2", pixels(to.1))]].concat())
            }
            Form::Dot(at) => {
                ("circle", vec![("cx", self.across(at.0)), ("cy", pixels(at.1)), ("r", pixels(3.0))])
            }
            Form::Text { at, shift, anchor, .. } => {
                let (x, y) = (self.across(at.0), pixels(at.1));
                let stance = match anchor {
                    Anchor::Start => ("text-anchor", "start".to_owned()),
                    Anchor::Middle => ("text-anchor", "middle".to_owned()),
                    Anchor::End => ("text-anchor", "end".to_owned()),
                    Anchor::Upright => ("transform", format!("translate(4) rotate(-90 {x} {y})")),
                };
                ("text", vec![("x", x), ("y", y), ("dx", pixels(shift)), stance])
            }
        };
        let is_line = matches!(form, Form::Line { .. });
        if let (true, Ink::Series(series)) = (is_line, *ink) {
            attributes.push(("stroke-dasharray", DASHES[series % DASHES.len()].to_owned()));
        }
        if is_line && matches!(ink, Ink::Series(_) | Ink::Marker) {
            attributes.push(("stroke-width", pixels(2.0)));
        }
        let (class, colour) = look(*ink, is_line);
        attributes.push(match self.is_paper {
            true => (if is_line { "stroke" } else { "fill" }, colour.to_owned()),
            false => ("class", class),
        });
        let text = if let Form::Text { text, .. } = form { legal(text) } else { String::new() };
        Element { tag, attributes, text, tip: legal(tip) }
    }
}

/// An ink's class on a page, and its colour on paper.
fn look(ink: Ink, is_line: bool) -> (String, &'static str) {
    let (class, colour) = match ink {
        Ink::Series(series) => {
            let class = format!("{} {}", if is_line { "line" } else { "bar" }, series_class(series));
            return (class, COLOURS[series % COLOURS.len()]);
        }
        Ink::Track => ("track", "#f0f0f0"),
        Ink::Axis => ("axis", "#888888"),
        Ink::Grid => ("gridline", "#dddddd"),
        Ink::Marker => ("marker", "#d9901a"),
        Ink::Muted => ("muted", "#555555"),
        Ink::Label => ("label", "#111111"),
    };
    (class.to_owned(), colour)
}

fn series_class(series: usize) -> String {
    format!("series-{}", series % COLOURS.len() + 1)
}

fn pixels(length: f64) -> String {
    format!("{length:.1}")
}

/// XML has no way to write most control characters, and a predicted label can hold them.
fn legal(text: &str) -> String {
    text.replace(
        |character: char| character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}'),
        "\u{fffd}",
    )
}
