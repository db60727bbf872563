use jiff::Timestamp;
use jiff::tz::{self, Offset, TimeZone, TimeZoneDatabase};
use tallyard_scorer::nearest;

use crate::wording::quoted;

/// The zone in which a competition's dates are read and shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Zone {
    name: String,
    time_zone: TimeZone,
}

impl Default for Zone {
    fn default() -> Self {
        Self { name: "UTC".to_owned(), time_zone: TimeZone::UTC }
    }
}

impl Zone {
    /// Reads `AoE`, `UTC`, an offset such as `UTC+2`, or an IANA name, in any letter case.
    pub fn parse(name: &str) -> Result<Self, String> {
        let name = name.trim();
        let capitals = name.to_ascii_uppercase();
        let offset = capitals.strip_prefix("UTC").or(capitals.strip_prefix("GMT")).unwrap_or(&capitals);
        if matches!(capitals.as_str(), "UTC" | "GMT" | "Z") {
            return Ok(Self::default());
        }
        if matches!(capitals.as_str(), "AOE" | "ANYWHERE ON EARTH") {
            return Ok(Self { name: "AoE".to_owned(), time_zone: TimeZone::fixed(tz::offset(-12)) });
        }
        if let Some(offset) = parse_offset(offset) {
            return Ok(Self { name: format!("UTC{offset}"), time_zone: TimeZone::fixed(offset) });
        }
        // The bundled rules, so that every machine of a deployment finds the same deadline.
        let database = TimeZoneDatabase::bundled();
        // IANA's EST and MST know no summer time, which people who write them seldom intend.
        match database.get(name) {
            Ok(time_zone) if !matches!(capitals.as_str(), "EST" | "MST") && !time_zone.is_unknown() => {
                Ok(Self { name: time_zone.iana_name().unwrap_or(name).to_owned(), time_zone })
            }
            _ => Err(unknown_zone(name, &database)),
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn time_zone(&self) -> &TimeZone {
        &self.time_zone
    }

    /// Reads a deadline as `competition.toml` reads `closes`: a bare date is the end of that day.
    pub fn parse_deadline(&self, text: &str) -> Result<Timestamp, String> {
        super::parse_time(text, self, super::DayEdge::End)
    }

    /// A time with its zone, such as `2020-03-02 00:00 AoE`. Seconds are shown where there are any,
    /// and the offset in the hour that a change of clocks repeats, so `competition.toml` reads it back.
    pub fn format(&self, time: Timestamp) -> String {
        let local = time.to_zoned_datetime(self.time_zone.clone());
        let seconds = if local.second() == 0 { "" } else { ":%S" };
        let is_repeated = self.time_zone.to_ambiguous_timestamp(local.datetime()).is_ambiguous();
        let offset = if is_repeated { "%:z" } else { "" };
        format!("{} {}", local.strftime(&format!("%Y-%m-%d %H:%M{seconds}{offset}")), self.name)
    }
}

/// Reads `+2`, `-03:30` or `+0530`.
pub(super) fn parse_offset(text: &str) -> Option<Offset> {
    let digits = text.strip_prefix(['+', '-'])?;
    if !digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b':') {
        return None;
    }
    let (hours, minutes) = match digits.split_once(':') {
        Some(parts) => parts,
        None if digits.len() == 4 => digits.split_at(2),
        None => (digits, "0"),
    };
    let (hours, minutes) = (hours.parse::<u8>().ok()?, minutes.parse::<u8>().ok()?);
    let sign = if text.starts_with('-') { -1 } else { 1 };
    let seconds = sign * (i32::from(hours) * 3600 + i32::from(minutes) * 60);
    Offset::from_seconds(seconds).ok().filter(|_| hours < 24 && minutes < 60)
}

fn unknown_zone(name: &str, database: &TimeZoneDatabase) -> String {
    const ADVICE: &str = "use AoE, UTC, an offset such as UTC+2, or a place such as Europe/Berlin";
    let known: Vec<String> =
        database.available().map(|name| name.to_string()).filter(|name| name.contains('/')).collect();
    let city = format!("/{}", name.to_lowercase().replace(' ', "_"));
    let by_city = known.iter().map(String::as_str).find(|known| known.to_lowercase().ends_with(&city));
    let is_abbreviation = (3..=4).contains(&name.len()) && name.ends_with(['T', 't']);
    match by_city.or_else(|| nearest(name, known.iter().map(String::as_str))) {
        _ if is_abbreviation => format!("the time zone {} can mean several things; {ADVICE}", quoted(name)),
        Some(near) => format!("unknown time zone {}; did you mean {}?", quoted(name), quoted(near)),
        None => format!("unknown time zone {}; {ADVICE}", quoted(name)),
    }
}
