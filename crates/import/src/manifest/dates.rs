//! Dates in every form that either platform takes, with their time and offset as written.

use std::fmt;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::{self, Offset};
use tallyard_competition::Zone;

use super::Field;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// Those with one common meaning, in hours. CST, IST and BST have several.
const ABBREVIATIONS: [(&str, i8); 16] = [
    ("WET", 0),
    ("WEST", 1),
    ("CET", 1),
    ("CEST", 2),
    ("EET", 2),
    ("EEST", 3),
    ("MSK", 3),
    ("JST", 9),
    ("KST", 9),
    ("EDT", -4),
    ("EST", -5),
    ("CDT", -5),
    ("MDT", -6),
    ("MST", -7),
    ("PDT", -7),
    ("PST", -8),
];
const LONGEST: usize = 80;

/// An instant, with the offset that it was written in.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    pub instant: Timestamp,
    local: DateTime,
    offset: Offset,
}

/// A date of the manifest.
#[derive(Clone, Debug)]
pub struct Written {
    pub moment: Moment,
    pub text: String,
    pub line: usize,
    pub has_time: bool,
    pub order: Order,
    /// `None` where it would have refused the bundle.
    pub on_codabench: Option<Moment>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Clear,
    /// Month first is impossible.
    DayFirst,
    /// Read month first, as on Codabench; day first it would be this.
    Ambiguous(Date),
}

impl Moment {
    fn new(local: DateTime, offset: Offset) -> Option<Self> {
        Some(Self { instant: offset.to_timestamp(local).ok()?, local, offset })
    }

    pub fn day_before(self) -> Option<Self> {
        Self::new(self.local.yesterday().ok()?, self.offset)
    }

    pub fn day_after(self) -> Option<Self> {
        Self::new(self.local.tomorrow().ok()?, self.offset)
    }

    /// Always with a time, since a bare date as `closes` would be the end of that day.
    pub fn to_toml(self) -> String {
        format!("{}{}", self.local.strftime("%Y-%m-%dT%H:%M:%S"), self.signed_offset().unwrap_or("Z".into()))
    }

    fn signed_offset(self) -> Option<String> {
        let (sign, minutes) =
            (if self.offset.is_negative() { '-' } else { '+' }, self.offset.seconds().abs() / 60);
        (minutes != 0).then(|| format!("{sign}{:02}:{:02}", minutes / 60, minutes % 60))
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let utc = Zone::default().format(self.instant);
        match self.signed_offset() {
            None => out.write_str(&utc),
            Some(offset) => write!(out, "{} {offset} ({utc})", self.local.strftime("%Y-%m-%d %H:%M")),
        }
    }
}

impl Field<'_> {
    pub fn date(self) -> Option<Written> {
        let text = self.line_of_text()?;
        match read(&text, self.is_plain(), self.line) {
            Ok(written) => Some(written),
            Err(reason) => self.refuse(reason),
        }
    }

    /// Like [`date`](Self::date), but the quoted words for no date are that too.
    pub fn optional_date(self) -> Option<Written> {
        if matches!(self.text()?, "null" | "None") { None } else { self.date() }
    }
}

fn read(text: &str, is_plain: bool, line: usize) -> Result<Written, String> {
    let unreadable =
        || format!("{text:?} is not a date that exists; write it like 2027-03-31 or 2027-03-31 17:00 AoE");
    let mut cursor = Cursor(if text.len() <= LONGEST { text } else { "" });
    let (date, order) = cursor.date().ok_or_else(unreadable)?;
    let after_date = cursor.0;
    let time = cursor.time().ok_or_else(unreadable)?;
    let clock = &after_date[..after_date.len() - cursor.0.len()];
    let local = date.to_datetime(time.unwrap_or(Time::midnight()));
    let zone = cursor.0.trim_matches([' ', ',', '(', ')']);
    let offset = offset_of(zone, local).map_err(|reason| format!("in {text:?}, {reason}"))?;

    // Codabench keeps only the day of a YAML timestamp. It reads any other text in UTC, whatever zone it names.
    let is_offset =
        matches!(zone, "" | "Z") || (zone.starts_with(['+', '-']) && (zone.len() <= 3 || zone.contains(':')));
    let is_timestamp = is_plain
        && is_offset
        && text.find('-') == Some(4)
        && clock.matches(':').count() == 2
        && !clock.contains(['m', 'M']);
    let is_zone_skipped = !zone.contains(|c: char| c.is_lowercase()) && (time.is_some() || zone.is_empty());
    let on_codabench = if is_timestamp { date.to_datetime(Time::midnight()) } else { local };
    Ok(Written {
        moment: Moment::new(local, offset).ok_or_else(unreadable)?,
        text: text.to_owned(),
        line,
        has_time: time.is_some(),
        order,
        on_codabench: Moment::new(on_codabench, Offset::UTC).filter(|_| is_zone_skipped),
    })
}

fn offset_of(zone: &str, local: DateTime) -> Result<Offset, String> {
    match ABBREVIATIONS.iter().find(|(name, _)| name.eq_ignore_ascii_case(zone)) {
        Some((_, hours)) => Ok(tz::offset(*hours)),
        None if zone.is_empty() => Ok(Offset::UTC),
        None => {
            let zone = Zone::parse(zone)?;
            let instant = zone.time_zone().to_timestamp(local).map_err(|error| error.to_string())?;
            Ok(zone.time_zone().to_offset(instant))
        }
    }
}

/// One of a date's three parts.
#[derive(Clone, Copy)]
enum Part {
    Number(i16),
    /// Of four digits.
    Year(i16),
    Month(i16),
}

/// What is left to read.
struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    fn take(&mut self, is_wanted: fn(&char) -> bool) -> &'a str {
        let (taken, rest) = self.0.split_at(self.0.find(|c| !is_wanted(&c)).unwrap_or(self.0.len()));
        self.0 = rest;
        taken
    }

    /// Takes the first of the texts that comes next, in any letter case.
    fn skip(&mut self, texts: &[&'static str]) -> Option<&'static str> {
        let is_next =
            |text: &&str| self.0.get(..text.len()).is_some_and(|next| next.eq_ignore_ascii_case(text));
        let text = texts.iter().copied().find(is_next)?;
        self.0 = &self.0[text.len()..];
        Some(text)
    }

    fn part(&mut self) -> Option<Part> {
        loop {
            self.take(|c| matches!(c, ' ' | '-' | '/' | '.' | ','));
            let digits = self.take(char::is_ascii_digit);
            match digits.len() {
                0 => {}
                1 | 2 => {
                    self.skip(&["st", "nd", "rd", "th"]);
                    return digits.parse().ok().map(Part::Number);
                }
                4 => return digits.parse().ok().map(Part::Year),
                _ => return None,
            }
            let word = self.take(char::is_ascii_alphabetic).to_ascii_lowercase();
            let is_meant = |name: &&str| word.len() >= 3 && name.starts_with(&word);
            if let Some((month, _)) = (1..).zip(MONTHS).find(|(_, name)| is_meant(name)) {
                return Some(Part::Month(month));
            }
            if word != "of" && !WEEKDAYS.iter().any(is_meant) {
                return None;
            }
        }
    }

    fn date(&mut self) -> Option<(Date, Order)> {
        use Part::{Month, Number, Year};
        let date = |year: i16, month: i16, day: i16| {
            let date = Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok();
            date.filter(|_| (1970..3000).contains(&year))
        };
        let year = |part| match part {
            Year(year) => Some(year),
            Number(year) => Some(year + if year < 70 { 2000 } else { 1900 }),
            Month(_) => None,
        };
        match [self.part()?, self.part()?, self.part()?] {
            [Year(year), Number(month) | Month(month), Number(day)] => {
                Some((date(year, month, day)?, Order::Clear))
            }
            [Month(month), Number(day), last] | [Number(day), Month(month), last] => {
                Some((date(year(last)?, month, day)?, Order::Clear))
            }
            [Number(first), Number(second), last] => {
                match (date(year(last)?, first, second), date(year(last)?, second, first)) {
                    (Some(month_first), Some(other)) if first != second => {
                        Some((month_first, Order::Ambiguous(other)))
                    }
                    (Some(month_first), _) => Some((month_first, Order::Clear)),
                    (None, day_first) => Some((day_first?, Order::DayFirst)),
                }
            }
            _ => None,
        }
    }

    /// `Some(None)` if no time follows.
    fn time(&mut self) -> Option<Option<Time>> {
        self.take(|c| matches!(c, ' ' | ','));
        self.skip(&["at ", "- ", "t"]);
        let Ok(mut hour) = self.take(char::is_ascii_digit).parse::<i8>() else { return Some(None) };
        let mut smaller = [None; 2];
        for unit in &mut smaller {
            if self.skip(&[":"]).is_some() {
                *unit = Some(self.take(char::is_ascii_digit).parse::<i8>().ok()?);
            }
        }
        if smaller[1].is_some() && self.skip(&["."]).is_some() {
            self.take(char::is_ascii_digit);
        }
        self.take(|c| *c == ' ');
        // The "Am" of America/Lima is no morning.
        let is_place = self.0.starts_with("Ame");
        match self.skip(if is_place { &[] } else { &["am", "a.m.", "pm", "p.m."] }) {
            Some(half) if hour <= 12 => hour = hour % 12 + if half.starts_with('p') { 12 } else { 0 },
            None if smaller[0].is_some() => {}
            _ => return None,
        }
        Time::new(hour, smaller[0].unwrap_or(0), smaller[1].unwrap_or(0), 0).ok().map(Some)
    }
}
