//! Times, scores and problems as pages show them. The macros of `templates/macros.html` call these.
//!
//! Askama passes an argument behind any number of references, hence the small traits.

use jiff::Timestamp;
use tallyard_competition::Zone;

use super::frame::Frame;
use crate::clock::Time;
use crate::error::Fault;
use crate::service::catalog::Stage;
use crate::service::visit::Visit;

/// How many of a scorer's measures, which can be dozens, are shown before a reader asks for all.
pub const MAIN_MEASURES: usize = 3;

/// A value of type `T`, or something that has one.
pub trait Gives<T> {
    fn give(&self) -> T;
}

impl<T, Giver: Gives<T>> Gives<T> for &Giver {
    fn give(&self) -> T {
        (**self).give()
    }
}

macro_rules! gives {
    ($($giver:ty => $given:ty: $give:expr;)*) => {$(
        impl Gives<$given> for $giver {
            fn give(&self) -> $given {
                let give: fn(&Self) -> $given = $give;
                give(self)
            }
        }
    )*};
}

gives! {
    Timestamp => Timestamp: |time| *time;
    Time => Timestamp: |time| time.timestamp();
    Zone => Zone: Zone::clone;
    Visit => Zone: |visit| visit.definition().zone.clone();
    Frame => Zone: |_| Zone::default();
    f64 => Option<f64>: |score| Some(*score);
    Option<f64> => Option<f64>: |score| *score;
    i64 => i64: |number| *number;
}

pub fn instant(time: impl Gives<Timestamp>) -> String {
    format!("{:.0}", time.give())
}

/// With its zone, and with seconds where it has any.
pub fn time(zone: impl Gives<Zone>, time: impl Gives<Timestamp>) -> String {
    zone.give().format(time.give())
}

/// With its zone, and without its seconds.
pub fn minute(zone: impl Gives<Zone>, time: impl Gives<Timestamp>) -> String {
    let second = time.give().as_second();
    zone.give().format(Timestamp::from_second(second - second.rem_euclid(60)).unwrap_or(time.give()))
}

pub fn seconds_between(now: impl Gives<Timestamp>, later: impl Gives<Timestamp>) -> i64 {
    later.give().duration_since(now.give()).as_secs().max(0)
}

/// Its two largest units, as in `3 d 4 h`.
pub fn duration(seconds: impl Gives<i64>) -> String {
    match seconds.give() {
        seconds @ 86_400.. => format!("{} d {} h", seconds / 86_400, seconds / 3600 % 24),
        seconds @ 3600.. => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
        seconds @ 60.. => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds => format!("{seconds} s"),
    }
}

/// Four decimals, or a dash where it is undefined.
pub fn score(score: impl Gives<Option<f64>>) -> String {
    score.give().map_or_else(|| "–".to_owned(), |score| format!("{score:.4}"))
}

pub fn size(bytes: impl TryInto<u64>) -> String {
    indicatif::HumanBytes(bytes.try_into().unwrap_or(0)).to_string().replace(".00 ", " ")
}

pub fn stage(visit: &Visit) -> Stage {
    Stage::of_all(visit.rounds().map(|view| view.window), visit.now.timestamp())
}

/// The faults of one file of one subtask.
pub struct Place<'a> {
    pub subtask: Option<&'a str>,
    pub file: Option<&'a str>,
    pub faults: Vec<&'a Fault>,
}

pub fn by_place(faults: &[Fault]) -> Vec<Place<'_>> {
    let placed = faults.iter().map(|fault| ((fault.subtask.as_deref(), fault.file.as_deref()), fault));
    grouped(placed).into_iter().map(|((subtask, file), faults)| Place { subtask, file, faults }).collect()
}

/// Values by key, in the order in which each key first occurs. For short lists.
pub fn grouped<Key: PartialEq, Value>(
    pairs: impl IntoIterator<Item = (Key, Value)>,
) -> Vec<(Key, Vec<Value>)> {
    let mut groups: Vec<(Key, Vec<Value>)> = Vec::new();
    for (key, value) in pairs {
        match groups.iter_mut().find(|(known, _)| *known == key) {
            Some((_, values)) => values.push(value),
            None => groups.push((key, vec![value])),
        }
    }
    groups
}
