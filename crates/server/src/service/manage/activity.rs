//! Uploads over time, by the days or weeks of the competition's zone.

use std::time::Duration;

use jiff::ToSpan;
use jiff::civil::Date;
use serde::Serialize;
use utoipa::ToSchema;

use crate::clock::Time;
use crate::error::Result;
use crate::service::visit::Organizer;
use crate::store::activity;

const FEWEST_DAYS: i32 = 14;
/// A longer campaign is counted by weeks.
const MOST_DAYS: i32 = 92;

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct Activity {
    /// Whether each period is a week from Monday, and not a day.
    pub weekly: bool,
    /// Without gaps, up to the last upload.
    pub periods: Vec<ActivityPeriod>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ActivityPeriod {
    #[schema(value_type = String, format = Date)]
    pub starts: Date,
    pub accepted: i64,
    pub refused: i64,
}

pub async fn over_time(Organizer { visit, .. }: Organizer<'_>) -> Result<Activity> {
    let conn = &mut visit.app.db.read();
    let Some((first, last)) = activity::span(conn, visit.competition.id).await? else {
        return Ok(Activity::default());
    };
    let zone = visit.definition().zone.time_zone();
    let day = |time: Time| zone.to_datetime(time.timestamp()).date();
    let weekly = day(first).saturating_add(MOST_DAYS.days()) <= day(last);
    let (start, step) = match weekly {
        true => (day(first).saturating_sub(day(first).weekday().to_monday_zero_offset().days()), 7),
        false => (day(first).min(day(last).saturating_sub((FEWEST_DAYS - 1).days())), 1),
    };
    let mut periods: Vec<ActivityPeriod> = start
        .series(step.days())
        .take_while(|starts| *starts <= day(last))
        .map(|starts| ActivityPeriod { starts, accepted: 0, refused: 0 })
        .collect();

    // The database knows no zones, so it counts each stretch between two changes of clocks apart.
    let changes = zone.following(first.timestamp()).map(|change| Time::from(change.timestamp()));
    let mut edges = vec![first];
    edges.extend(changes.take_while(|change| *change <= last));
    edges.push(last.plus(Duration::from_micros(1)));
    for stretch in edges.windows(2) {
        let offset = zone.to_offset(stretch[0].timestamp()).seconds();
        for count in activity::by_day(conn, visit.competition.id, (stretch[0], stretch[1]), offset).await? {
            let counted_day = day(count.moment);
            if let Some(period) = periods.iter_mut().rfind(|period| period.starts <= counted_day) {
                period.accepted += count.accepted;
                period.refused += count.refused;
            }
        }
    }
    Ok(Activity { weekly, periods })
}
