//! The dashboard's chart of uploads.

use crate::http::chart::{Column, Drawing, Figure, Numbers};
use crate::service::manage::activity::{Activity, ActivityPeriod};

const DATES_SHOWN: usize = 4;

pub fn uploads(Activity { weekly, periods }: &Activity, zone: &str) -> Figure {
    let (unit, heading) = if *weekly { ("week", "Week from") } else { ("day", "Day") };
    let heading = format!("{heading} ({zone})");
    let every = periods.len().div_ceil(DATES_SHOWN).max(1);
    let date_format = if periods.len() > 52 && *weekly { "%b %Y" } else { "%-d %b" };
    let dated = periods.iter().enumerate().skip(every / 2).step_by(every);
    let ticks: Vec<_> = dated
        .map(|(index, period)| {
            ((index as f64 + 0.5) / periods.len() as f64, period.starts.strftime(date_format).to_string())
        })
        .collect();
    let column = |&ActivityPeriod { starts, accepted, refused }: &ActivityPeriod| Column {
        counts: vec![accepted as f64, refused as f64],
        tip: format!("{starts}: {accepted} accepted, {refused} refused"),
    };
    let columns: Vec<Column> = periods.iter().map(column).collect();
    let drawing = Drawing::columns([&heading, "Uploads"], &ticks, &["Accepted", "Refused"], &columns);
    let row = |period: &ActivityPeriod| {
        vec![period.starts.to_string(), period.accepted.to_string(), period.refused.to_string()]
    };
    let headings = vec![heading, "Accepted".to_owned(), "Refused".to_owned()];
    let table = Numbers { headings, rows: periods.iter().rev().map(row).collect() };
    Figure::new(format!("Uploads by {unit}"), "", drawing, table)
}
