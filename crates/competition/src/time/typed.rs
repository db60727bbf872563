//! A date, then perhaps a time of day, an offset and a zone. What could mean two instants is refused.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

use super::zone::{Zone, parse_offset};
use crate::wording::quoted;

/// Which end of the day a date without a time stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DayEdge {
    Start,
    End,
}

const DATE_FORMATS: [&str; 9] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d %B %Y",
    "%d %b %Y",
    "%B %d, %Y",
    "%b %d, %Y",
    "%B %d %Y",
    "%b %d %Y",
];
const TIME_FORMATS: [&str; 5] = ["%I:%M:%S %p", "%I:%M %p", "%I %p", "%H:%M:%S%.f", "%H:%M"];

/// The instant that `text` names, read in `zone` unless it says otherwise.
pub(crate) fn parse_time(text: &str, zone: &Zone, edge: DayEdge) -> Result<Timestamp, String> {
    let text = text.trim();
    let unreadable = || {
        format!(
            "{} is not a date and time that exists; write it like 2027-03-31 or \"2027-03-31 17:00\"",
            quoted(text)
        )
    };
    let Some((date, rest)) = leading_date(text) else {
        return Err(if has_year_last(text) {
            format!(
                "a date like {} is day first or month first by country; write it like 2027-03-31",
                quoted(text)
            )
        } else {
            unreadable()
        });
    };
    let next_day = date.tomorrow().map_err(|_| unreadable())?;

    let rest = rest.trim_start_matches([',', ' ']);
    let rest = rest.strip_prefix(['T', 't']).filter(|time| starts_with_digit(time)).unwrap_or(rest);
    let (day, time, rest) = if let Some(rest) = rest.strip_prefix("24:00:00").or(rest.strip_prefix("24:00")) {
        (next_day, None, rest)
    } else if starts_with_digit(rest) {
        let (time, rest) = leading_time(rest).ok_or_else(unreadable)?;
        (date, Some(time), rest)
    } else {
        (if edge == DayEdge::End { next_day } else { date }, None, rest)
    };

    let (offset, named) = offset_and_zone(rest.trim())?;
    let local = day.to_datetime(time.unwrap_or(Time::midnight()));
    let place = named.as_ref().unwrap_or(zone);
    let instant = match (offset, time) {
        (Some(offset), _) => TimeZone::fixed(offset).to_timestamp(local),
        // Where clocks skip midnight, this is still the day's first instant.
        (None, None) => place.time_zone().to_timestamp(local),
        (None, Some(_)) => sole_offset(local, place)?.to_timestamp(local),
    };
    let instant = instant.map_err(|_| unreadable())?;
    match (offset, named) {
        (Some(offset), Some(named)) if named.time_zone().to_offset(instant) != offset => Err(format!(
            "the offset in {} is not that of {} then; keep one of the two",
            quoted(text),
            named.name()
        )),
        _ => Ok(instant),
    }
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

fn leading<'a>(text: &'a str, format: &str) -> Option<(BrokenDownTime, &'a str)> {
    let (parsed, length) = BrokenDownTime::parse_prefix(format, text).ok()?;
    Some((parsed, text.get(length..)?))
}

fn leading_date(text: &str) -> Option<(Date, &str)> {
    DATE_FORMATS.iter().find_map(|format| {
        let (parsed, rest) = leading(text, format)?;
        let date = parsed.to_date().ok()?;
        // The bounds also keep 01/03/20 from being a day in the year 1.
        ((1970..3000).contains(&date.year()) && !starts_with_digit(rest)).then_some((date, rest))
    })
}

fn leading_time(text: &str) -> Option<(Time, &str)> {
    TIME_FORMATS.iter().find_map(|format| {
        let (parsed, rest) = leading(text, format)?;
        // The "Am" of America/Lima is no morning.
        let splits_word = format.ends_with("%p") && rest.starts_with(char::is_alphabetic);
        let is_whole = !splits_word && !rest.starts_with(':') && !starts_with_digit(rest);
        Some((parsed.to_time().ok().filter(|_| is_whole)?, rest))
    })
}

fn has_year_last(text: &str) -> bool {
    let parts: Vec<&str> = text.split([' ', '/', '.', '-']).take(3).collect();
    parts.len() == 3 && parts[0].len() <= 2 && parts.iter().all(|part| part.parse::<u16>().is_ok())
}

fn offset_and_zone(text: &str) -> Result<(Option<Offset>, Option<Zone>), String> {
    let (first, rest) = text.split_at(text.find([' ', '[', '(']).unwrap_or(text.len()));
    let offset = parse_offset(first);
    let name = if offset.is_some() { rest } else { text }.trim_matches([' ', '[', ']', '(', ')']);
    Ok((offset, if name.is_empty() { None } else { Some(Zone::parse(name)?) }))
}

fn sole_offset(local: DateTime, zone: &Zone) -> Result<Offset, String> {
    let (shown, place) = (local.strftime("%Y-%m-%d %H:%M"), zone.name());
    match zone.time_zone().to_ambiguous_timestamp(local).offset() {
        AmbiguousOffset::Unambiguous { offset } => Ok(offset),
        AmbiguousOffset::Gap { .. } => {
            Err(format!("clocks in {place} skip {shown}; choose a time before or after the change"))
        }
        AmbiguousOffset::Fold { before, after } => Err(format!(
            "clocks in {place} show {shown} twice; write \"{shown}{before}\" for the first time or \
             \"{shown}{after}\" for the second"
        )),
    }
}
