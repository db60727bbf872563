//! How many entries a team has left in a round. The same answer is shown and enforced.

use std::collections::HashMap;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use serde::Serialize;

use crate::Quota;

/// The stretch of time that a limit applies to. Days and weeks are those of the competition's zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Period {
    Total,
    Day,
    /// Monday to Sunday.
    Week,
}

impl Period {
    fn first_day(self, moment: Timestamp, zone: &TimeZone) -> Option<Date> {
        let date = zone.to_datetime(moment).date();
        match self {
            Self::Total => None,
            Self::Day => Some(date),
            Self::Week => Some(date.saturating_sub(i64::from(date.weekday().to_monday_zero_offset()).days())),
        }
    }

    fn next_start(self, moment: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
        let length = if self == Self::Week { 7.days() } else { 1.day() };
        let day = self.first_day(moment, zone)?.saturating_add(length);
        Some(day.to_zoned_datetime(zone.clone()).ok()?.timestamp())
    }
}

/// Extra slots that an organizer gave one team. Each lets one later entry pass whichever limit stops it.
#[derive(Clone, Copy, Debug)]
pub struct ExtraSlots {
    pub granted: Timestamp,
    pub slots: u32,
}

/// One limit, and how much of its current period is used.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Limit {
    pub period: Period,
    pub limit: u32,
    pub used: u32,
    pub resets: Option<Timestamp>,
}

impl Limit {
    fn left(&self) -> u32 {
        self.limit.saturating_sub(self.used)
    }
}

/// Where a team stands against a round's quota.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Allowance {
    /// Every charge in the round so far.
    pub used: u32,
    /// What may be sent now, extra slots included. `None` where the round has no quota.
    pub left: Option<u32>,
    /// When `left` next rises by itself.
    pub next_reset: Option<Timestamp>,
    pub extra_left: u32,
    pub limits: Vec<Limit>,
}

impl Allowance {
    pub fn is_spent(&self) -> bool {
        self.left == Some(0)
    }
}

/// Replays a team's `charges` against the quota.
pub fn allowance(
    quota: &Quota,
    extras: &[ExtraSlots],
    mut charges: Vec<Timestamp>,
    zone: &TimeZone,
    now: Timestamp,
) -> Allowance {
    let rules: Vec<(Period, u32)> =
        [(Period::Total, quota.total), (Period::Day, quota.per_day), (Period::Week, quota.per_week)]
            .into_iter()
            .filter_map(|(period, limit)| Some((period, limit?)))
            .collect();
    let bucket = |period: Period, moment| (period, period.first_day(moment, zone));
    let granted_by = |moment| {
        extras
            .iter()
            .filter(|extra| extra.granted <= moment)
            .map(|extra| extra.slots)
            .fold(0, u32::saturating_add)
    };

    charges.sort_unstable();
    let mut used = HashMap::new();
    let mut extras_spent = 0;
    for &charge in &charges {
        let is_over =
            rules.iter().any(|&(period, limit)| used.get(&bucket(period, charge)).unwrap_or(&0) >= &limit);
        if is_over && extras_spent < granted_by(charge) {
            extras_spent += 1;
        } else {
            for &(period, _) in &rules {
                *used.entry(bucket(period, charge)).or_insert(0) += 1;
            }
        }
    }

    let limits: Vec<Limit> = rules
        .iter()
        .map(|&(period, limit)| Limit {
            period,
            limit,
            used: used.get(&bucket(period, now)).copied().unwrap_or(0),
            resets: period.next_start(now, zone),
        })
        .collect();
    let extra_left = granted_by(now).saturating_sub(extras_spent);
    let regular_left = limits.iter().map(Limit::left).min();
    // More becomes available only once every one of the tightest limits has started afresh.
    let tightest_resets: Option<Vec<Timestamp>> =
        limits.iter().filter(|limit| Some(limit.left()) == regular_left).map(|limit| limit.resets).collect();
    Allowance {
        used: u32::try_from(charges.len()).unwrap_or(u32::MAX),
        left: regular_left.map(|left| left.saturating_add(extra_left)),
        next_reset: tightest_resets.and_then(|resets| resets.into_iter().max()),
        extra_left,
        limits,
    }
}
