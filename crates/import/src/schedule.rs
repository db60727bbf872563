//! When each phase closes, and every date as it was understood.

use jiff::Timestamp;

use crate::manifest::dates::{Moment, Order, Written};
use crate::plan::{End, Phase, Plan, Platform};
use crate::report::{DateReading, Log};

pub fn settle(plan: &mut Plan, now: Timestamp, log: &Log) {
    let starts: Vec<Moment> = plan.phases.iter().map(|phase| phase.start.moment).collect();
    for phase in &mut plan.phases {
        log.date(reading(format!("{} opens", phase.title), &phase.start));
        let later = starts.iter().copied().filter(|start| start.instant > phase.start.moment.instant);
        let next_start = later.min_by_key(|start| start.instant);
        settle_end(phase, next_start, plan.platform, log);
    }
    ask_about_order(plan, log);
    if plan.phases.iter().all(|phase| phase.closes.is_some_and(|closes| closes.instant <= now)) {
        log.decide(
            None,
            "Every phase is over, so nobody can submit. Move the dates, or remove the last `closes`.",
        );
    }
}

fn settle_end(phase: &mut Phase, next_start: Option<Moment>, platform: Platform, log: &Log) {
    let (event, opens) = (format!("{} closes", phase.title), phase.start.moment.instant);
    let derived = |closes: Option<Moment>, remark: &str| DateReading {
        event: event.clone(),
        written: None,
        understood: closes.map_or("never".to_owned(), |closes| closes.to_string()),
        remarks: closes.map(|_| remark.to_owned()).into_iter().collect(),
    };
    const NEXT_OPENS: &str = "That is when the next phase opens.";
    let (closes, reading) = match &phase.end {
        End::Never => (None, derived(None, "")),
        End::Unstated => (next_start, derived(next_start, NEXT_OPENS)),
        End::At(end) if end.moment.instant > opens => {
            let mut reading = reading(event.clone(), end);
            if !end.has_time {
                reading.remarks.push(format!("That is as the day begins, as on {}.", platform.name()));
            }
            (Some(end.moment), reading)
        }
        End::At(end) if end.moment.instant == opens && !end.has_time => {
            let closes = end.moment.day_after();
            let remark = "That is the end of the day; at its beginning the phase would never be open.";
            (closes, DateReading { written: Some(end.text.clone()), ..derived(closes, remark) })
        }
        End::WithStartOf(next) if next.moment.instant > opens => {
            let mut reading = derived(Some(next.moment), NEXT_OPENS);
            let early = next.on_codabench.and_then(Moment::day_before);
            reading.remarks.extend(early.map(|early| format!("Codabench would have closed it at {early}.")));
            (Some(next.moment), reading)
        }
        End::At(end) | End::WithStartOf(end) => {
            let instead = next_start.map_or("never closes".to_owned(), |next| format!("closes at {next}"));
            let message = format!(
                "{:?} would end at {}, which is not after its start, so it was never open. It now {instead}; set \
                 the `closes` that you want.",
                phase.title, end.moment,
            );
            log.decide(phase.line, message);
            (next_start, derived(next_start, NEXT_OPENS))
        }
    };
    phase.closes = closes;
    log.date(reading);
}

fn reading(event: String, date: &Written) -> DateReading {
    let mut remarks = Vec::new();
    if let Order::Ambiguous(other) = date.order {
        remarks
            .push(format!("Ambiguous: read month first, as on Codabench. Day first, it would be {other}."));
    }
    match date.on_codabench {
        Some(other) if other.instant == date.moment.instant => {}
        Some(other) => remarks.push(format!("Codabench would have read {other}.")),
        None => remarks.push("Codabench would have refused this form.".to_owned()),
    }
    DateReading { event, written: Some(date.text.clone()), understood: date.moment.to_string(), remarks }
}

/// One date that can only be day first suggests that its neighbours were meant so too.
fn ask_about_order(plan: &Plan, log: &Log) {
    let dates = plan.phases.iter().flat_map(|phase| {
        std::iter::once(&phase.start).chain(if let End::At(end) = &phase.end { Some(end) } else { None })
    });
    let Some(day_first) = dates.clone().find(|date| date.order == Order::DayFirst) else { return };
    for date in dates {
        if let Order::Ambiguous(other) = date.order {
            let message = format!(
                "{:?} was read month first, although {:?} has its day first. If you meant {other}, change it.",
                date.text, day_first.text,
            );
            log.decide(date.line, message);
        }
    }
}
