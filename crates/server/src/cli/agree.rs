//! `tallyard agree`: how far annotation sets agree, and where they differ.

use std::borrow::Cow;
use std::path::PathBuf;
use std::process::ExitCode;

use tallyard_competition::layout;
use tallyard_scorer::agreement::{self, Agreement, Discrepancy, Opinion};

use super::score::inputs::{self, ScorerArgs};
use crate::cli::terminal::{aligned, print, print_json, printable};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scorer: ScorerArgs,
    /// Print JSON instead of tables
    #[arg(long)]
    json: bool,
    /// Each annotator's work, written as gold is: a file, a folder or a zip
    #[arg(value_name = "SET", required = true, num_args = 2..)]
    sets: Vec<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let scorer = args.scorer.load()?;
    let read =
        |path: &PathBuf| Ok((path.display().to_string(), layout::gold_for(&scorer, &inputs::read(path)?)));
    let sets = args.sets.iter().map(read).collect::<anyhow::Result<Vec<_>>>()?;
    if args.json {
        print_json(&agreement::between(&scorer, &sets)?)?;
    } else {
        let (mut listed, mut count) = (String::new(), 0);
        let agreement = agreement::streaming(&scorer, &sets, &mut |discrepancy| {
            list(&mut listed, &discrepancy);
            count += 1;
        })?;
        print(&figures(&agreement, count))?;
        print(&listed)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn figures(agreement: &Agreement, discrepancies: usize) -> String {
    let row = |name: &str, units: usize, items: u64, values: [Option<f64>; 3]| {
        let values = values.map(|value| value.map_or("undefined".to_owned(), |value| format!("{value:.4}")));
        [printable(name), units.to_string(), items.to_string()].into_iter().chain(values).collect::<Vec<_>>()
    };
    let Agreement { units, items, alpha, mean_f1, mean_kappa, pairs, .. } = agreement;
    let mut rows = vec![["", "units", "items", "f1", "kappa", "alpha"].map(str::to_owned).to_vec()];
    rows.extend(pairs.iter().map(|pair| {
        row(
            &format!("{} and {}", pair.first, pair.second),
            pair.units,
            pair.items,
            [pair.f1, pair.kappa, pair.alpha],
        )
    }));
    if pairs.len() > 1 {
        rows.push(row("all (f1 and kappa are means)", *units, *items, [*mean_f1, *mean_kappa, *alpha]));
    }
    format!("{}\nUnits with discrepancies: {discrepancies} of {units}\n", aligned(&rows))
}

/// There may be a million, so it writes in place.
fn list(out: &mut String, Discrepancy { file, id, text, sets, opinions }: &Discrepancy) {
    /// A longer text is a whole document, and would bury the list.
    const LONGEST_TEXT: usize = 400;
    out.push('\n');
    push_listed(out, (id != file).then_some(file).into_iter().chain([id]));
    out.push_str(" (in ");
    push_listed(out, sets);
    out.push_str(")\n");
    if let Some(text) = text.as_ref().filter(|text| text.chars().count() <= LONGEST_TEXT) {
        out.extend(["  ", &one_line(text), "\n"]);
    }
    for Opinion { answer, sets } in opinions {
        out.extend(["    ", &one_line(&answer.label)]);
        if let Some(range) = answer.ranges.first() {
            out.extend([" \"", &one_line(&answer.value), "\" at ", &range.start.to_string()]);
        }
        out.push_str(": ");
        push_listed(out, sets);
        out.push('\n');
    }
}

fn push_listed<'a>(out: &mut String, names: impl IntoIterator<Item = &'a String>) {
    for (position, name) in names.into_iter().enumerate() {
        out.extend([if position > 0 { ", " } else { "" }, &one_line(name)]);
    }
}

fn one_line(text: &str) -> Cow<'_, str> {
    for byte in text.as_bytes() {
        if !matches!(byte, b' '..=b'~') {
            return printable(&text.replace(char::is_whitespace, " ")).into();
        }
    }
    text.into()
}
