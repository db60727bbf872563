//! A table in three notations. In each, users' text stays text.

use anyhow::Context;
use serde::Deserialize;
use tallyard_scorer::significance::Interval;

use super::one_line;
use crate::error::Result;
use crate::service::columns::USUAL_DECIMALS;
use crate::text::spreadsheet_cell;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Notation {
    Csv,
    Latex,
    Markdown,
}

pub(super) struct Table {
    pub caption: String,
    pub signature: Option<String>,
    pub header: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

pub(super) enum Cell {
    Text(String),
    Count(usize),
    Score(f64),
    /// With its number of decimals.
    Rounded(f64, usize),
    Interval(Interval, usize),
    Blank,
}

impl Cell {
    pub fn rank(rank: Option<u32>) -> Self {
        rank.map_or(Self::Blank, |rank| Self::Count(rank as usize))
    }

    pub fn score(score: Option<f64>) -> Self {
        score.map_or(Self::Blank, Self::Score)
    }

    fn written(&self, text: fn(&str) -> String, rounded: fn(f64, usize) -> String) -> String {
        match self {
            Self::Text(typed) => text(typed),
            Self::Count(count) => count.to_string(),
            Self::Score(score) => rounded(*score, USUAL_DECIMALS),
            Self::Rounded(score, decimals) => rounded(*score, *decimals),
            Self::Interval(Interval { low, high }, decimals) => {
                format!("[{}, {}]", rounded(*low, *decimals), rounded(*high, *decimals))
            }
            Self::Blank => String::new(),
        }
    }
}

impl Table {
    pub fn write(&self, notation: Notation) -> Result<Vec<u8>> {
        match notation {
            Notation::Csv => self.csv(),
            Notation::Latex => Ok(self.latex().into_bytes()),
            Notation::Markdown => Ok(self.markdown().into_bytes()),
        }
    }

    /// The header, and then the rows.
    fn lines(&self, text: fn(&str) -> String, number: fn(f64, usize) -> String) -> Vec<Vec<String>> {
        let header = self.header.iter().map(|name| text(name)).collect();
        let rows = self.rows.iter().map(|row| row.iter().map(|cell| cell.written(text, number)).collect());
        std::iter::once(header).chain(rows).collect()
    }

    /// For each column, `left` if it holds text, and else `right`.
    fn alignments(&self, left: &'static str, right: &'static str) -> String {
        let has_text = |column: usize| self.rows.iter().any(|row| matches!(row[column], Cell::Text(_)));
        (0..self.header.len()).map(|column| if has_text(column) { left } else { right }).collect()
    }

    fn csv(&self) -> Result<Vec<u8>> {
        let mut csv = csv::Writer::from_writer(Vec::new());
        for line in self.lines(|text| spreadsheet_cell(text).into_owned(), |number, _| number.to_string()) {
            csv.write_record(line).context("cannot write CSV")?;
        }
        Ok(csv.into_inner().context("cannot write CSV")?)
    }

    fn latex(&self) -> String {
        let lines =
            self.lines(latex_text, |number, decimals| format!("{number:.decimals$}").replace('-', "$-$"));
        let lines: Vec<String> =
            lines.iter().map(|cells| format!("    {} \\\\\n", cells.join(" & "))).collect();
        let signature = self.signature.as_ref().map(|signature| format!("% {}\n", one_line(signature)));
        format!(
            "% Needs \\usepackage{{booktabs}}\n{}\\begin{{table}}\n  \\centering\n  \\begin{{tabular}}{{{}}}\n    \
             \\toprule\n{}    \\midrule\n{}    \\bottomrule\n  \\end{{tabular}}\n  \\caption{{{}}}\n\\end{{table}}\n",
            signature.unwrap_or_default(),
            self.alignments("l", "r"),
            lines[0],
            lines[1..].concat(),
            latex_text(&self.caption),
        )
    }

    fn markdown(&self) -> String {
        let lines = self.lines(markdown_text, |number, decimals| format!("{number:.decimals$}"));
        let lines: Vec<String> = lines.iter().map(|cells| format!("| {} |\n", cells.join(" | "))).collect();
        let signature = self.signature.as_ref().map(|text| format!("\nSignature: {}\n", markdown_text(text)));
        format!(
            "{}|{}\n{}\n{}\n{}",
            lines[0],
            self.alignments(":---|", "---:|"),
            lines[1..].concat(),
            markdown_text(&self.caption),
            signature.unwrap_or_default(),
        )
    }
}

fn latex_text(text: &str) -> String {
    let mut escaped = String::new();
    for character in one_line(text).chars() {
        match character {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => escaped.extend(['\\', character]),
            '\\' => escaped += r"\textbackslash{}",
            '~' => escaped += r"\textasciitilde{}",
            '^' => escaped += r"\textasciicircum{}",
            '<' => escaped += r"\textless{}",
            '>' => escaped += r"\textgreater{}",
            '|' => escaped += r"\textbar{}",
            '`' => escaped += r"\textasciigrave{}",
            // `\textquotedbl` is missing from LaTeX's default font encoding.
            '"' => escaped += r"\texttt{\char34}",
            '–' => escaped += r"\textendash{}",
            // At the start of a row, these would be read as part of the line break before it.
            '[' | ']' | '*' => escaped.extend(['{', character, '}']),
            // Two in a row would become a dash or a quotation mark.
            '-' | '\'' | ',' if escaped.ends_with(character) => escaped.extend(['{', '}', character]),
            _ => escaped.push(character),
        }
    }
    escaped
}

fn markdown_text(text: &str) -> String {
    let mut escaped = String::new();
    for character in one_line(text).chars() {
        if r"\`*_[]<>|~&$#".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
