//! The picture of when each phase is open.

use askama::Template;
use jiff::Timestamp;
use tallyard_competition::{Definition, Window, Zone};

use crate::service::catalog::Stage;

/// How much of the width lies beyond the last date, where a phase has no end.
const OPEN_END: f64 = 0.15;
/// So that a phase of one day in a year can still be seen.
const THINNEST: f64 = 1.0;

/// Shown with `{{ timeline|safe }}`. It needs no saved competition, so an editor can preview a definition.
#[derive(Template)]
#[template(path = "timeline.html")]
pub struct Timeline {
    lanes: Vec<Lane>,
    /// Like every position here, in per cent of the width.
    now: Option<f64>,
    zone: Zone,
}

/// The rounds of one phase that share a window.
struct Lane {
    phase: String,
    /// Empty where the lane has all of the competition's.
    subtasks: Vec<String>,
    window: Window,
    stage: Stage,
    start: f64,
    width: f64,
}

impl Timeline {
    pub fn of(definition: &Definition, now: Timestamp) -> Self {
        let windows = definition.rounds().map(|round| round.window);
        let dates = windows.clone().flat_map(|window| [Some(window.opens), window.closes]).flatten();
        let first = dates.clone().min().unwrap_or(now);
        let mut last = dates.max().unwrap_or(now);
        let is_open_ended = windows.clone().any(|window| window.closes.is_none());
        if first == last {
            last = last.max(now);
        }
        let span = last.duration_since(first).as_secs_f64().max(1.0);
        let dated = if is_open_ended { 1.0 - OPEN_END } else { 1.0 };
        let position = |time: Timestamp| 100.0 * dated * time.duration_since(first).as_secs_f64() / span;

        let mut lanes = Vec::new();
        for phase in &definition.phases {
            let subtasks = phase
                .rounds
                .iter()
                .filter_map(|round| Some((round.window, definition.subtask(&round.subtask)?.title.clone())));
            for (window, subtasks) in super::format::grouped(subtasks) {
                let start = position(window.opens).min(100.0 - THINNEST);
                lanes.push(Lane {
                    phase: phase.title.clone(),
                    subtasks: if subtasks.len() == definition.subtasks.len() { Vec::new() } else { subtasks },
                    window,
                    stage: Stage::of(window, now),
                    start,
                    width: (window.closes.map_or(100.0, position) - start).max(THINNEST),
                });
            }
        }
        let is_running = now >= first && (now <= last || is_open_ended);
        Self { lanes, now: is_running.then(|| position(now).min(98.0)), zone: definition.zone.clone() }
    }
}
