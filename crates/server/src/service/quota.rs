//! A team's standing against a round's quota, for showing and for enforcing.

use serde::Serialize;
use tallyard_competition::rules::quota::{self, Allowance, ExtraSlots, Period};
use utoipa::ToSchema;

use super::visit::{RoundView, Visit};
use crate::clock::Time;
use crate::error::Result;
use crate::store::db::Conn;
use crate::store::entries::{self, Charge};
use crate::store::grants;
use crate::store::ids::TeamId;

#[derive(Debug, Serialize, ToSchema)]
pub struct SubtaskQuota {
    pub subtask: String,
    pub used: u32,
    /// Null where there is no quota.
    pub left: Option<u32>,
    pub next_reset: Option<Time>,
    /// Slots granted by an organizer and not yet spent. They are included in `left`.
    pub extra_left: u32,
    pub limits: Vec<QuotaLimit>,
    /// What has counted so far.
    pub charges: Vec<Charge>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct QuotaLimit {
    /// `total`, `day` or `week`.
    #[schema(value_type = String)]
    pub period: Period,
    pub limit: u32,
    pub used: u32,
    pub resets: Option<Time>,
}

/// The visitor's own team's quota in each subtask of a phase.
pub async fn of_own_team(visit: &Visit, phase: &str) -> Result<Vec<SubtaskQuota>> {
    of_team(visit, phase, visit.own_team()?.id).await
}

pub(super) async fn of_team(visit: &Visit, phase: &str, team: TeamId) -> Result<Vec<SubtaskQuota>> {
    let mut quotas = Vec::new();
    for view in visit.rounds_of(phase)? {
        let (allowance, charges) = standing(&mut visit.app.db.read(), visit, &view, team).await?;
        let limits = allowance.limits.iter().map(|limit| QuotaLimit {
            period: limit.period,
            limit: limit.limit,
            used: limit.used,
            resets: limit.resets.map(Time::from),
        });
        quotas.push(SubtaskQuota {
            subtask: view.subtask.id.clone(),
            used: allowance.used,
            left: allowance.left,
            next_reset: allowance.next_reset.map(Time::from),
            extra_left: allowance.extra_left,
            limits: limits.collect(),
            charges,
        });
    }
    Ok(quotas)
}

pub(super) async fn standing(
    conn: &mut Conn,
    visit: &Visit,
    view: &RoundView<'_>,
    team: TeamId,
) -> Result<(Allowance, Vec<Charge>)> {
    let charges = entries::charges(conn, view.scoring, team).await?;
    let extras: Vec<ExtraSlots> = grants::slots(conn, view.record.id, team)
        .await?
        .into_iter()
        .map(|(granted, slots)| ExtraSlots {
            granted: granted.timestamp(),
            slots: u32::try_from(slots).unwrap_or(0),
        })
        .collect();
    let times = charges.iter().map(|charge| charge.received_at.timestamp()).collect();
    let zone = visit.definition().zone.time_zone();
    let mut allowance = quota::allowance(&view.round.quota, &extras, times, zone, visit.now.timestamp());
    // A reset after the close is no promise worth making.
    allowance.next_reset =
        allowance.next_reset.filter(|&reset| view.window.closes.is_none_or(|closes| reset < closes));
    Ok((allowance, charges))
}
