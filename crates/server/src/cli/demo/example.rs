//! An embedded example: a competition folder, and the `demo.toml` in it that says who enters with what.

use anyhow::Context;
use bytes::Bytes;
use jiff::civil::Date;
use serde::Deserialize;
use tallyard_competition::edit::{Editor, Part};
use tallyard_competition::{Bundle, DEFINITION_FILE, Definition};
use tallyard_scorer::Files;

use super::run::Run;
use crate::clock::Time;

const PLAN_FILE: &str = "demo.toml";

#[derive(rust_embed::Embed)]
#[folder = "examples"]
struct Embedded;

pub struct Example {
    pub bundle: Bundle,
    pub plan: Plan,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    /// The day of the example's calendar that the demo makes today.
    today: Date,
    /// The zip that the demo offers to its visitor.
    pub sample: Run,
    pub entrants: Vec<Entrant>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entrant {
    pub name: String,
    #[serde(default)]
    pub role: EntrantRole,
    pub runs: Vec<Run>,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum EntrantRole {
    #[default]
    Team,
    /// The team of the account that the visitor logs in with.
    Visitor,
    Baseline,
}

impl Example {
    /// Every folder of `examples/` that has a plan.
    pub fn all(now: Time) -> anyhow::Result<Vec<Self>> {
        let folders = Embedded::iter().filter_map(|name| name.strip_suffix(PLAN_FILE).map(str::to_owned));
        folders.map(|folder| Self::load(&folder, now).with_context(|| format!("examples/{folder}"))).collect()
    }

    fn load(folder: &str, now: Time) -> anyhow::Result<Self> {
        let file = |path: &str| {
            Some((path.strip_prefix(folder)?.to_owned(), Bytes::from(Embedded::get(path)?.data.into_owned())))
        };
        let files: Files = Embedded::iter().filter_map(|path| file(&path)).collect();
        let text = |name: &str| {
            anyhow::Ok(str::from_utf8(files.get(name).with_context(|| format!("{name} is missing"))?)?)
        };
        let plan: Plan = toml::from_str(text(PLAN_FILE)?)?;
        let definition = with_dates_moved(text(DEFINITION_FILE)?, plan.today, now)?;
        let mut files = files.filter(|name| name != PLAN_FILE);
        files.insert(DEFINITION_FILE, definition);
        Ok(Self { bundle: Bundle::load(files)?, plan })
    }
}

/// The definition with every date moved by the days from `then` to now.
fn with_dates_moved(source: &str, then: Date, now: Time) -> anyhow::Result<String> {
    let definition = Definition::parse(source)?;
    let days = then.until(definition.zone.time_zone().to_datetime(now.timestamp()).date())?;
    let moved = |(key, value): (String, String)| {
        let (date, time) = value.split_at_checked("2027-01-31".len())?;
        Some((key, format!("{}{time}", date.parse::<Date>().ok()?.saturating_add(days))))
    };
    let phases = definition.phases.iter().map(|phase| Part::Phase(&phase.id));
    let overrides =
        definition.rounds().map(|round| Part::Override { phase: &round.phase, subtask: &round.subtask });
    let mut editor = Editor::open(source)?;
    for part in phases.chain(overrides) {
        let values = editor.values(part).into_iter().filter_map(moved).collect();
        editor.apply(part, &values)?;
    }
    Ok(editor.finish()?)
}
