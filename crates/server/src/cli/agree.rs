//! `tallyard agree`: how far annotation sets agree, and where they differ.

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
    let agreement = agreement::between(&scorer, &sets)?;
    if args.json { print_json(&agreement) } else { print(&render(&agreement)) }?;
    Ok(ExitCode::SUCCESS)
}

fn render(agreement: &Agreement) -> String {
    let row = |name: &str, units: usize, items: u64, values: [Option<f64>; 3]| {
        let values = values.map(|value| value.map_or("undefined".to_owned(), |value| format!("{value:.4}")));
        [printable(name), units.to_string(), items.to_string()].into_iter().chain(values).collect::<Vec<_>>()
    };
    let Agreement { units, items, alpha, mean_f1, mean_kappa, pairs, discrepancies, .. } = agreement;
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
    let listed: String = discrepancies.iter().map(discrepancy).collect();
    format!("{}\nUnits with discrepancies: {} of {units}\n{listed}", aligned(&rows), discrepancies.len())
}

fn discrepancy(Discrepancy { file, id, text, sets, opinions }: &Discrepancy) -> String {
    /// A longer text is a whole document, and would bury the list.
    const LONGEST_TEXT: usize = 400;
    let place = if id == file { file.clone() } else { format!("{file}, {id}") };
    let mut lines = vec![format!("{place} (in {})", sets.join(", "))];
    let text = text.iter().filter(|text| text.chars().count() <= LONGEST_TEXT);
    lines.extend(text.map(|text| format!("  {text}")));
    lines.extend(opinions.iter().map(|Opinion { answer, sets }| {
        let words = answer.ranges.first().map(|range| format!(" \"{}\" at {}", answer.value, range.start));
        format!("    {}{}: {}", answer.label, words.unwrap_or_default(), sets.join(", "))
    }));
    let lines = lines.iter().map(|line| printable(&line.replace(char::is_whitespace, " ")) + "\n");
    "\n".to_owned() + &lines.collect::<String>()
}
