//! The native half of the benchmark, which `run.py` drives.

mod generate;
mod peers;

use std::fs;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use serde_json::json;
use tallyard_scorer::{Files, Scorer};

const USAGE: &str =
    "usage: GOLD PREDICTION (generate DATA SCALE | tallyard TOML | rougers VARIANTS STEM | rusev)";

/// One run from the files' bytes to the scores.
struct Outcome {
    value: f64,
    /// For Tallyard, the time after the gold is loaded. For a peer, the time after both files are parsed.
    inner: Duration,
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let [gold_path, prediction_path, command @ ..] = arguments.as_slice() else { bail!(USAGE) };
    if let ["generate", data, scale] = command {
        let generated = generate::Generator::run(data, scale.parse()?)?;
        fs::write(gold_path, generated.gold)?;
        return Ok(fs::write(prediction_path, generated.prediction)?);
    }
    let (gold, prediction) = (fs::read(gold_path)?, fs::read(prediction_path)?);
    match command {
        ["tallyard", settings] => {
            let scorer = Scorer::from_table(&settings.parse()?)?;
            let files = |bytes: Vec<u8>| Files::from_iter([(gold_path.to_string(), bytes.into())]);
            let (gold, prediction) = (files(gold), files(prediction));
            measure(|| tallyard(&scorer, &gold, &prediction))
        }
        ["rougers", variants, stem] => {
            let (variants, stem): (Vec<_>, _) = (variants.split(',').collect(), stem.parse()?);
            measure(|| peers::rougers(&variants, stem, &gold, &prediction))
        }
        ["rusev"] => measure(|| peers::rusev(&gold, &prediction)),
        _ => bail!(USAGE),
    }
}

fn tallyard(scorer: &Scorer, gold: &Files, prediction: &Files) -> Result<Outcome> {
    let gold = scorer.load_gold(gold)?;
    let started = Instant::now();
    let report = scorer.report(&gold.validate(prediction)?.score(), None);
    let value = report.scores.iter().next().and_then(|(_, value)| value).context("no primary score")?;
    Ok(Outcome { value, inner: started.elapsed() })
}

/// Prints the best times of as many runs as start within a second, and the memory that the first one added.
fn measure(run: impl Fn() -> Result<Outcome>) -> Result<()> {
    let (before, began) = (kilobytes("VmRSS:")?, Instant::now());
    let (mut whole, mut inner, mut first) = (Duration::MAX, Duration::MAX, None);
    while first.is_none() || began.elapsed() < Duration::from_secs(1) {
        let started = Instant::now();
        let outcome = run()?;
        (whole, inner) = (whole.min(started.elapsed()), inner.min(outcome.inner));
        if first.is_none() {
            first = Some((outcome.value, kilobytes("VmHWM:")?.saturating_sub(before)));
        }
    }
    let (value, kilobytes) = first.context("no run")?;
    let (whole, inner) = (whole.as_secs_f64(), inner.as_secs_f64());
    println!("{}", json!({"value": value, "whole": whole, "inner": inner, "kilobytes": kilobytes}));
    Ok(())
}

fn kilobytes(field: &str) -> Result<u64> {
    let status = fs::read_to_string("/proc/self/status").context("the benchmark needs Linux")?;
    let line = status.lines().find_map(|line| line.strip_prefix(field)).context("no such field")?;
    Ok(line.trim_end_matches("kB").trim().parse()?)
}
