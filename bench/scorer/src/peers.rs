//! The native peers. Each gets the least parsing that it needs, with no validation.

use std::borrow::Cow;
use std::collections::HashMap;
use std::time::Instant;

use anyhow::{Context, Result};
use rusev::{Average, DivByZeroStrat};
use serde::Deserialize;

use crate::Outcome;

#[derive(Deserialize)]
struct Text<'a> {
    id: &'a str,
    #[serde(borrow)]
    text: Cow<'a, str>,
}

fn texts(bytes: &[u8]) -> Result<Vec<Text<'_>>> {
    Ok(str::from_utf8(bytes)?.lines().map(serde_json::from_str).collect::<Result<_, _>>()?)
}

/// The mean F1 of the first variant.
pub fn rougers(variants: &[&str], stem: bool, gold: &[u8], prediction: &[u8]) -> Result<Outcome> {
    let predicted: HashMap<_, _> = texts(prediction)?.into_iter().map(|row| (row.id, row.text)).collect();
    let gold = texts(gold)?;
    let pairs: Vec<_> = gold.iter().map(|row| (&row.text, &predicted[row.id])).collect();

    let started = Instant::now();
    let scorer = rougers::RougeScorer::new(variants, stem)?;
    let mut sum = 0.0;
    for (reference, prediction) in &pairs {
        let scores = std::hint::black_box(scorer.score(reference, prediction));
        sum += scores.iter().next().context("no variant")?.1.fmeasure;
    }
    Ok(Outcome { value: sum / pairs.len() as f64, inner: started.elapsed() })
}

/// One sequence with `O` between sentences: given several, rusev merges entities that have the same
/// position in different sentences.
fn tags(bytes: &[u8]) -> Result<Vec<Vec<&str>>> {
    let tag = |line| str::rsplit_once(line, ' ').map_or("O", |(_, tag)| tag);
    Ok(vec![str::from_utf8(bytes)?.lines().map(tag).collect()])
}

/// Micro F1, from a report with each type's scores.
pub fn rusev(gold: &[u8], prediction: &[u8]) -> Result<Outcome> {
    let (gold, prediction) = (tags(gold)?, tags(prediction)?);

    let started = Instant::now();
    let zero = DivByZeroStrat::ReplaceBy0;
    let report = rusev::classification_report(gold, prediction, None, zero, None, false, false)?;
    let rows: std::collections::HashSet<rusev::ClassMetrics> = report.into();
    let micro = rows.iter().find(|row| row.average == Average::Micro).context("no micro average")?;
    Ok(Outcome { value: micro.fscore.into(), inner: started.elapsed() })
}
