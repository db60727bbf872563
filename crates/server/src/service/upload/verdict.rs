//! What each subtask of an upload would cost, or why the upload is refused.

use tallyard_competition::rules::quota::{Allowance, Period};

use super::inspection::Inspection;
use crate::error::{Error, Fault, Kind, Refusal, Result};
use crate::service::visit::{RoundView, Visit};
use crate::service::{active, frozen, quota};
use crate::store::db::Conn;
use crate::store::entries::{self, Entry};
use crate::store::ids::TeamId;
use crate::text::Name;

pub enum Sender {
    Team(TeamId),
    /// Outside window and quota.
    Baseline(Name),
}

impl Sender {
    pub fn team(&self) -> Option<TeamId> {
        match self {
            Self::Team(team) => Some(*team),
            Self::Baseline(_) => None,
        }
    }
}

pub enum Cost {
    Charged,
    Free,
    /// The files equal this, the team's latest entry.
    Unchanged(Entry),
}

/// In the order of precedence, which picks the status of a refusal with several causes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cause {
    Closed,
    Invalid,
    Quota,
}

#[derive(Default)]
pub struct Verdict {
    /// One for each part of the upload.
    costs: Vec<(String, Cost)>,
    faults: Vec<(Cause, Fault)>,
    omitted: usize,
    retry_after: Option<std::time::Duration>,
}

/// Inside admission's transaction this is the decision; outside, a forecast of it.
pub async fn reach(
    conn: &mut Conn,
    visit: &Visit,
    phase: &str,
    inspection: &Inspection,
    team: Option<TeamId>,
    track: &str,
) -> Result<Verdict> {
    let mut verdict = Verdict::default();
    for part in &inspection.parts {
        let view = visit.round(phase, &part.subtask)?;
        if team.is_none() {
            frozen::ensure_none_among(visit, &[view.record.id])?;
        }
        let subtask = Some(part.subtask.as_str());
        let latest = match team {
            Some(team) => entries::latest(conn, view.scoring, team, track).await?,
            None => None,
        };
        if let Some(entry) = latest.filter(|entry| entry.digest == part.digest) {
            verdict.costs.push((part.subtask.clone(), Cost::Unchanged(entry)));
            continue;
        }
        verdict.costs.push((part.subtask.clone(), if team.is_some() { Cost::Charged } else { Cost::Free }));
        match &part.prediction {
            None => {
                verdict.faults.push((Cause::Closed, closed(visit, &view)));
                continue;
            }
            Some(Err(problems)) => {
                verdict
                    .faults
                    .extend(Fault::list(subtask, problems).into_iter().map(|fault| (Cause::Invalid, fault)));
                verdict.omitted += problems.omitted();
            }
            Some(Ok(_)) => {}
        }
        let Some(team) = team else { continue };
        let (allowance, charges) = quota::standing(conn, visit, &view, team).await?;
        if view.round.active.is_some() && charges.iter().any(|charge| !charge.inherited) {
            return Err(Error::invalid("out_of_turn", active::ALL_SENT));
        }
        if allowance.is_spent() {
            verdict.faults.push((Cause::Quota, Fault::new(subtask, spent(visit, &allowance))));
            verdict.retry_after =
                verdict.retry_after.max(allowance.next_reset.map(|reset| visit.now.until(reset.into())));
        }
    }
    Ok(verdict)
}

impl Verdict {
    /// A dry run checks the files even when no submission is left, and reports the quota as a warning.
    pub fn take_quota_faults(&mut self) -> Vec<Fault> {
        self.faults.extract_if(.., |(cause, _)| *cause == Cause::Quota).map(|(_, fault)| fault).collect()
    }

    pub fn into_costs(mut self) -> Result<Vec<Cost>> {
        // The first problem is the one that the organizers' dashboard counts, so it must fit the code.
        self.faults.sort_by_key(|(cause, _)| *cause);
        let Some(&(cause, _)) = self.faults.first() else {
            return Ok(self.costs.into_iter().map(|(_, cost)| cost).collect());
        };
        let is_at_fault =
            |subtask: &str| self.faults.iter().any(|(_, fault)| fault.subtask.as_deref() == Some(subtask));
        let (at_fault, sound): (Vec<&str>, Vec<&str>) =
            self.costs.iter().map(|(subtask, _)| subtask.as_str()).partition(|subtask| is_at_fault(subtask));
        let (kind, code, opening) = match cause {
            Cause::Closed => {
                (Kind::Forbidden, "round_closed", "The upload is not within the window of every subtask")
            }
            Cause::Invalid => (Kind::Invalid, "invalid_submission", "The upload has problems"),
            Cause::Quota => (Kind::TooMany, "quota_exceeded", "Your team has no submission left"),
        };
        let mut detail =
            format!("{opening} (at fault: {}). Nothing was accepted or charged.", at_fault.join(", "));
        if let Some(other) = sound.first() {
            detail += &format!(
                " To send only {}, leave the other files out of the zip, or name one subtask (subtask={other}).",
                sound.join(" and ")
            );
        }
        Err(Refusal {
            problems: self.faults.into_iter().map(|(_, fault)| fault).collect(),
            omitted: self.omitted,
            retry_after: self.retry_after.filter(|_| cause == Cause::Quota),
            ..Refusal::new(kind, code, detail)
        }
        .into())
    }
}

pub fn all_closed(visit: &Visit, rounds: &[RoundView<'_>]) -> Refusal {
    let detail = format!(
        "This round is not open: your upload arrived at {}. Nothing was charged.",
        visit.format(visit.now)
    );
    let problems = rounds.iter().map(|view| closed(visit, view)).collect();
    Refusal { problems, ..Refusal::new(Kind::Forbidden, "round_closed", detail) }
}

fn closed(visit: &Visit, view: &RoundView<'_>) -> Fault {
    let message = match view.window.closes.filter(|&closes| closes <= visit.now.timestamp()) {
        Some(closes) => format!("closed at {}", visit.format(closes)),
        None => format!("opens at {}", visit.format(view.window.opens)),
    };
    Fault::new(Some(&view.subtask.id), message)
}

fn spent(visit: &Visit, allowance: &Allowance) -> String {
    let used_up = allowance.limits.iter().filter(|limit| limit.used >= limit.limit).map(|limit| {
        let period = match limit.period {
            Period::Total => "in this round",
            Period::Day => "today",
            Period::Week => "this week",
        };
        format!("{} of {} used {period}", limit.used, limit.limit)
    });
    let next = allowance.next_reset.map(|reset| format!("; the next is free at {}", visit.format(reset)));
    format!("no submission left: {}{}", used_up.collect::<Vec<_>>().join(", "), next.unwrap_or_default())
}
