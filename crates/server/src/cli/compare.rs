//! `tallyard compare`: whether the differences between predictions are real, with no server.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use serde::Serialize;
use tallyard_scorer::significance::{
    Comparison, GROUPS_EXPLAINED, Groups, Interval, Resampler, SAMPLES, System, groups,
};

use crate::cli::programs::ProgramArgs;
use crate::cli::score::inputs;
use crate::cli::score::reference::{Reference, Scored};
use crate::cli::terminal::{aligned, print, print_json, printable, warn};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scorer: inputs::ScorerArgs,
    /// Print JSON instead of tables
    #[arg(long)]
    json: bool,
    /// The right answers: a file, a folder or a zip
    gold: PathBuf,
    /// Two or more systems' answers, each a file, a folder or a zip
    #[arg(value_name = "PREDICTION", required = true, num_args = 2..)]
    predictions: Vec<PathBuf>,
    #[command(flatten)]
    programs: ProgramArgs,
}

struct Entry {
    name: String,
    primary_score: Option<f64>,
    warnings: Vec<String>,
    system: System,
}

#[derive(Serialize)]
struct Output<'a> {
    signature: String,
    primary: &'a str,
    /// The measure of every number but `difference`.
    tested: &'a str,
    /// The first two predictions.
    #[serde(flatten)]
    first: Pair<'a>,
    /// Best first.
    systems: Vec<Standing<'a>>,
    pairs: &'a [Pair<'a>],
    warnings: Vec<&'a String>,
}

#[derive(Clone, Copy, Serialize)]
struct Pair<'a> {
    a: &'a str,
    b: &'a str,
    /// Of the primary measure.
    difference: Option<f64>,
    tested_difference: f64,
    p_value: f64,
    interval: Option<Interval>,
    samples: usize,
}

#[derive(Serialize)]
struct Standing<'a> {
    name: &'a str,
    score: f64,
    interval: Interval,
    groups: Groups,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let scorer = args.scorer.load()?;
    ensure!(
        scorer.can_resample(),
        "a program must score each unit to be compared; set `units` in its scorer"
    );
    let reference = Reference::load(scorer.clone(), &args.gold, &args.programs)?;
    let resampler = Resampler::new(&scorer, reference.gold.unit_count(), None);
    let entries = args.predictions.iter().map(|path| Entry::read(&resampler, &reference, path));
    let entries = entries.collect::<anyhow::Result<Vec<_>>>()?;

    let mut pairs = Vec::new();
    for (number, b) in entries.iter().enumerate() {
        pairs.extend(entries[..number].iter().map(|a| Pair::new(&resampler, a, b)));
    }
    let output = Output {
        signature: resampler.signature(pairs.iter().map(|pair| pair.samples).fold(SAMPLES, usize::min)),
        primary: &scorer.measures()[0].name,
        tested: &resampler.measure().name,
        first: pairs[0],
        systems: standings(&entries, &pairs, resampler.measure().higher_is_better),
        pairs: &pairs,
        warnings: entries.iter().flat_map(|entry| &entry.warnings).collect(),
    };
    if args.json {
        print_json(&output)?;
    } else {
        warn(&output.warnings)?;
        print(&output.text())?;
    }
    Ok(ExitCode::SUCCESS)
}

impl Entry {
    fn read(resampler: &Resampler, reference: &Reference, path: &Path) -> anyhow::Result<Self> {
        let (name, scorer) = (path.display().to_string(), &reference.scorer);
        let Scored { statistics, warnings } = reference.score(path)?;
        let warnings = warnings.to_string().lines().map(|line| format!("{name}: {line}")).collect();
        let refusal = || format!("{name} cannot be compared by {}", resampler.measure().name);
        let system = resampler.prepare(&statistics).with_context(refusal)?;
        let primary_score = scorer.report(&statistics, None).scores.get(&scorer.measures()[0].name);
        Ok(Self { name, primary_score, warnings, system })
    }
}

impl<'a> Pair<'a> {
    fn new(resampler: &Resampler, a: &'a Entry, b: &'a Entry) -> Self {
        let Comparison { difference: tested_difference, p_value, interval, samples } =
            resampler.compare(&a.system, &b.system);
        let difference = a.primary_score.zip(b.primary_score).map(|(a, b)| a - b);
        Self { a: &a.name, b: &b.name, difference, tested_difference, p_value, interval, samples }
    }
}

/// `pairs` has each entry against all before it.
fn standings<'a>(entries: &'a [Entry], pairs: &[Pair], higher_is_better: bool) -> Vec<Standing<'a>> {
    let badness = |entry: usize| entries[entry].system.score() * if higher_is_better { -1.0 } else { 1.0 };
    let mut order: Vec<usize> = (0..entries.len()).collect();
    order.sort_by(|&one, &other| badness(one).total_cmp(&badness(other)));
    let groups = groups(order.len(), |better, worse| {
        let (earlier, later) = (order[better].min(order[worse]), order[better].max(order[worse]));
        pairs[later * (later - 1) / 2 + earlier].p_value
    });
    let standing = |(entry, groups): (usize, Groups)| {
        let Entry { name, system, .. } = &entries[entry];
        Standing { name, score: system.score(), interval: system.interval(), groups }
    };
    order.into_iter().zip(groups).map(standing).collect()
}

impl Output<'_> {
    fn text(&self) -> String {
        let range = |interval: Interval| format!("{:.4} to {:.4}", interval.low, interval.high);
        let mut systems = vec![["", self.tested, "95% interval", "groups"].map(str::to_owned).to_vec()];
        systems.extend(self.systems.iter().map(|Standing { name, score, interval, groups }| {
            vec![printable(name), format!("{score:.4}"), range(*interval), groups.to_string()]
        }));
        let mut pairs = vec![["", "difference", "95% interval", "p"].map(str::to_owned).to_vec()];
        pairs.extend(self.pairs.iter().map(|pair| {
            vec![
                printable(&format!("{} minus {}", pair.a, pair.b)),
                format!("{:+.4}", pair.tested_difference),
                pair.interval.map_or("undefined".to_owned(), range),
                format!("{:.4}", pair.p_value),
            ]
        }));
        let mut parts = vec![aligned(&systems) + GROUPS_EXPLAINED + "\n", aligned(&pairs)];
        if self.tested != self.primary {
            parts.push(format!(
                "{} cannot be resampled, so {} is tested in its place.\n",
                self.primary, self.tested
            ));
        }
        parts.push(format!("Signature: {}\n", self.signature));
        parts.join("\n")
    }
}
