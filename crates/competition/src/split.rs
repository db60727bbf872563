//! The public and private parts of a round's gold. A document is never divided between them.

use std::collections::{BTreeSet, HashSet};

use tallyard_scorer::{Files, Gold, Problem, Problems, Unit};

use crate::PublicPart;
use crate::bundle::text_of;
use crate::wording::{quoted, some_of};

/// A weight of 1 or 0 for each unit of the gold.
#[derive(Clone, Debug, PartialEq)]
pub struct Split {
    pub public: Vec<f64>,
    pub private: Vec<f64>,
}

impl Split {
    /// A problem without a file is one of the setting itself.
    pub(crate) fn of(part: &PublicPart, gold: &Gold, folder: &Files) -> Result<Self, Problems> {
        let units = gold.units();
        let is_public = match part {
            PublicPart::Fraction { fraction, seed } => drawn(units, *fraction, *seed),
            PublicPart::List(path) => listed(units, path, folder)?,
            PublicPart::Column { name, value } => marked(gold, name, value.as_deref())?,
        };
        if !(is_public.contains(&true) && is_public.contains(&false)) {
            return Err(
                Problem::new("the public and the private part must each have at least one document").into()
            );
        }
        let weights = |wanted: bool| is_public.iter().map(|&public| f64::from(public == wanted)).collect();
        Ok(Self { public: weights(true), private: weights(false) })
    }

    pub(crate) fn fingerprint(&self) -> String {
        self.public.iter().map(|&weight| if weight > 0.0 { '1' } else { '0' }).collect()
    }
}

/// Documents are ordered by a hash of their names, so a fix of the gold moves hardly any between the parts.
fn drawn(units: &[Unit], fraction: f64, seed: u32) -> Vec<bool> {
    let names: BTreeSet<&str> = units.iter().map(|unit| unit.document.as_str()).collect();
    let mut names = Vec::from_iter(names);
    names.sort_by_cached_key(|name| *blake3::hash(format!("{seed} {name}").as_bytes()).as_bytes());
    let count = ((names.len() as f64 * fraction).round() as usize).min(names.len() - 1).max(1);
    let public: HashSet<&str> = names.into_iter().take(count).collect();
    units.iter().map(|unit| public.contains(unit.document.as_str())).collect()
}

/// Problems are reported at the setting, since the gold's files are named from the gold's own folder.
fn marked(gold: &Gold, column: &str, value: Option<&str>) -> Result<Vec<bool>, Problems> {
    let at_setting = |problems: Problems| -> Problems {
        problems.iter().map(|problem| Problem::new(problem.to_string())).collect()
    };
    let cells = gold.column(column).map_err(at_setting)?;
    let public = value.unwrap_or("public").to_lowercase();
    let is_public: Vec<bool> = cells.iter().map(|cell| cell.text.to_lowercase() == public).collect();
    let is_clear = |text: &str| ["public", "private"].iter().any(|word| word.eq_ignore_ascii_case(text));
    match cells.iter().zip(gold.units()).find(|(cell, _)| value.is_none() && !is_clear(&cell.text)) {
        None => Ok(is_public),
        Some((cell, unit)) => {
            let message = format!(
                "`{column}`: expected \"public\" or \"private\", found {}; or set `value` to what marks a public item",
                quoted(&cell.text)
            );
            Err(at_setting(Problem::at(&unit.file, cell.line, message).into()))
        }
    }
}

/// A document of a table is called `FILE#ID`, and may be listed by its id alone.
fn names_of(unit: &Unit) -> [&str; 2] {
    let short = unit.document.strip_prefix(unit.file.as_str()).and_then(|rest| rest.strip_prefix('#'));
    [&unit.document, short.unwrap_or(&unit.document)]
}

fn listed(units: &[Unit], path: &str, folder: &Files) -> Result<Vec<bool>, Problems> {
    let bytes = folder.get(path).ok_or_else(|| Problem::new(format!("there is no file {}", quoted(path))))?;
    let lines = text_of(path, bytes)?.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..);
    let lines: Vec<(&str, usize)> = lines.filter(|(name, _)| !name.is_empty()).collect();
    let known: HashSet<&str> = units.iter().flat_map(names_of).collect();
    let examples = some_of(units.iter().map(|unit| names_of(unit)[1]).collect::<BTreeSet<_>>());
    let unknown: Problems = lines
        .iter()
        .filter(|(name, _)| !known.contains(name))
        .map(|(name, line)| {
            Problem::at(
                path,
                *line,
                format!("{} is no document of the gold, which has {examples}", quoted(name)),
            )
        })
        .collect();
    let public: HashSet<&str> = lines.into_iter().map(|(name, _)| name).collect();
    unknown.into_result(
        units.iter().map(|unit| names_of(unit).iter().any(|name| public.contains(name))).collect(),
    )
}
