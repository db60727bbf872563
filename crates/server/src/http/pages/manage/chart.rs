//! The geometry of the chart of uploads. Across it is in percent, so that text keeps its size at any width.

use crate::service::manage::activity::{Activity, ActivityPeriod};

const TOP: f64 = 10.0;
const FLOOR: f64 = 170.0;
const DATES_SHOWN: usize = 4;

pub struct Chart<'a> {
    /// Heights, with their counts.
    pub gridlines: Vec<(f64, i64)>,
    pub columns: Vec<Column<'a>>,
    pub bar_width: f64,
    pub unit: &'static str,
}

pub struct Column<'a> {
    pub period: &'a ActivityPeriod,
    pub left: f64,
    pub centre: f64,
    /// The top and the height of the accepted uploads, then of the refused ones.
    pub bars: [(f64, f64); 2],
    pub date: Option<String>,
}

impl<'a> Chart<'a> {
    pub fn of(activity: &'a Activity) -> Self {
        let periods = &activity.periods;
        let peak = periods.iter().map(|period| period.accepted + period.refused).max().unwrap_or(0).max(1);
        let mut round_steps = (0..18).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_i64.pow(power)));
        let step = round_steps.find(|step| step * 4 >= peak).unwrap_or(peak);
        let steps = (peak + step - 1) / step;
        let height = |count: i64| (FLOOR - TOP) * count as f64 / (steps * step) as f64;

        let slot = 100.0 / periods.len().max(1) as f64;
        let date_every = periods.len().div_ceil(DATES_SHOWN).max(1);
        let date_format = if periods.len() > 52 && activity.weekly { "%b %Y" } else { "%-d %b" };
        let columns = periods.iter().enumerate().map(|(index, period)| {
            let (accepted, refused) = (height(period.accepted), height(period.refused));
            Column {
                period,
                left: slot * (index as f64 + 0.12),
                centre: slot * (index as f64 + 0.5),
                bars: [(FLOOR - accepted, accepted), (FLOOR - accepted - refused, refused)],
                date: (index % date_every == date_every / 2)
                    .then(|| period.starts.strftime(date_format).to_string()),
            }
        });
        Self {
            gridlines: (0..=steps).map(|line| (FLOOR - height(line * step), line * step)).collect(),
            columns: columns.collect(),
            bar_width: slot * 0.76,
            unit: if activity.weekly { "week" } else { "day" },
        }
    }
}
