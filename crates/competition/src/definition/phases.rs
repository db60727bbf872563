//! From a `[[phases]]` table to its rounds.

use super::parse::home_of;
use super::round::NO_GOLD;
use super::section::{Field, Section};
use super::{
    ActiveLearning, Audience, Counts, Feedback, Lines, Phase, PublicPart, PublishGold, Quota, Round, Subtask,
    overall,
};
use crate::time::DayEdge;
use crate::wording::{quoted, suggestion};
use crate::{Window, Zone};

/// What a phase sets for its rounds, and an override for one of them.
pub(super) const ROUND_KEYS: [&str; 15] = [
    "opens",
    "closes",
    "gold",
    "inputs",
    "quota",
    "feedback",
    "public_part",
    "ladder_margin",
    "counts",
    "leaderboard",
    "release",
    "publish_gold",
    "active",
    "follows",
    "solution",
];
const USUAL_LADDER_MARGIN: f64 = 0.01;
const PUBLIC_PART_EXAMPLE: &str = "{ fraction = 0.3, seed = 4711 }";
const FEEDBACKS: [(&str, Feedback); 4] = [
    ("none", Feedback::None),
    ("public", Feedback::Public),
    ("ladder", Feedback::Ladder),
    ("full", Feedback::Full),
];
const COUNTS: [(&str, Counts); 5] = [
    ("last", Counts::Last),
    ("best", Counts::Best),
    ("chosen", Counts::Chosen),
    ("all", Counts::All),
    ("chosen_many", Counts::ChosenMany),
];
const AUDIENCES: [(&str, Audience); 3] = [
    ("public", Audience::Public),
    ("participants", Audience::Participants),
    ("organizers", Audience::Organizers),
];

pub(super) fn read(
    id: Option<&str>,
    table: Section,
    all_subtasks: &[&str],
    sound_subtasks: &[Subtask],
    zone: &Zone,
    lines: &mut Lines,
) -> Option<Phase> {
    let table = table
        .allow(&[&["id", "title", "subtasks", "overall", "overrides"], &ROUND_KEYS[..]].concat(), home_of);
    let title = table.get("title").and_then(Field::string);
    let subtasks = match table.get("subtasks") {
        Some(field) => read_subtasks(field, all_subtasks),
        None => all_subtasks.to_vec(),
    };
    let overrides = read_overrides(table, &subtasks);

    let mut rounds = Vec::new();
    for &subtask in &subtasks {
        let own = overrides.iter().find(|(overridden, _)| *overridden == subtask).map(|(_, own)| *own);
        let settings =
            Settings { phase: table, own, subtask: sound_subtasks.iter().find(|it| it.id == subtask) };
        let Some(round) = settings.read_round(id.unwrap_or_default(), subtask, zone) else { continue };
        for key in ROUND_KEYS {
            let line = settings.get(key).map_or(table.line, |field| field.line);
            lines.by_setting.insert((round.phase.clone(), round.subtask.clone(), key), line);
        }
        rounds.push(round);
    }
    // With a faulty round, the weights would seem to name a subtask that the phase lacks.
    let overall = table.get("overall").filter(|_| rounds.len() == subtasks.len());
    let overall = overall.and_then(|field| overall::read(field, &rounds, sound_subtasks));
    let id = id?.to_owned();
    Some(Phase { title: title.unwrap_or_else(|| id.clone()), id, rounds, overall })
}

fn read_subtasks<'a>(field: Field, all: &[&'a str]) -> Vec<&'a str> {
    if field.list().is_empty() {
        field.refuse::<()>("the list is empty; leave the key out for a phase with every subtask");
    }
    let read = |element: Field| {
        let id = element.text()?;
        let known = all.iter().copied().find(|known| *known == id);
        known.or_else(|| {
            element.refuse(format!("there is no subtask {}; {}", quoted(id), suggestion(id, all)))
        })
    };
    let listed: Vec<&str> = field.list().into_iter().filter_map(read).collect();
    all.iter().copied().filter(|id| listed.contains(id)).collect()
}

fn read_overrides<'a>(phase: Section<'a>, subtasks: &[&str]) -> Vec<(&'a str, Section<'a>)> {
    const EXAMPLE: &str = "[phases.overrides.SUBTASK]";
    let overrides = phase.get("overrides").and_then(|field| field.section(EXAMPLE));
    let read = |field: Field<'a>| {
        if !subtasks.contains(&field.key) {
            return field
                .refuse(format!("this phase has no such subtask; {}", suggestion(field.key, subtasks)));
        }
        Some((field.key, field.section(EXAMPLE)?.allow(&ROUND_KEYS, |_| None)))
    };
    overrides.into_iter().flat_map(Section::fields).filter_map(read).collect()
}

fn read_active(field: Field) -> Option<ActiveLearning> {
    let table = field
        .section("{ pool = \"pool/labelled\", texts = \"pool/texts\" }")?
        .allow(&["pool", "texts", "against"], |_| None);
    let pool = table.require("pool", "\"pool/labelled\"").and_then(Field::path);
    let texts = table.require("texts", "\"pool/texts\"").and_then(Field::path);
    Some(ActiveLearning { against: table.get("against").and_then(Field::string), pool: pool?, texts: texts? })
}

fn read_public_part(field: Field) -> Option<PublicPart> {
    let table =
        field.section(PUBLIC_PART_EXAMPLE)?.allow(&["fraction", "seed", "list", "column", "value"], |_| None);
    if let (Some(value), None) = (table.get("value"), table.get("column")) {
        return value.refuse("this needs a `column`");
    }
    match (table.get("fraction"), table.get("list"), table.get("column")) {
        (Some(fraction), None, None) => {
            // With a default seed, anyone could work out which documents are public.
            let seed = table
                .require("seed", "4711, or any other number that you keep secret")
                .and_then(Field::positive);
            Some(PublicPart::Fraction { fraction: fraction.between_zero_and(1.0)?, seed: seed? })
        }
        (None, Some(list), None) => list.path().map(PublicPart::List),
        (None, None, Some(column)) => Some(PublicPart::Column {
            name: column.string()?,
            value: table.get("value").and_then(Field::string),
        }),
        _ => field.refuse("give either `fraction` and `seed`, or `list`, or `column`"),
    }
}

/// A phase's table as one subtask sees it.
#[derive(Clone, Copy)]
struct Settings<'a> {
    phase: Section<'a>,
    own: Option<Section<'a>>,
    /// `None` if it has mistakes.
    subtask: Option<&'a Subtask>,
}

impl<'a> Settings<'a> {
    fn get(self, key: &str) -> Option<Field<'a>> {
        self.own.and_then(|own| own.get(key)).or_else(|| self.phase.get(key))
    }

    fn require(self, key: &str, example: &str) -> Option<Field<'a>> {
        self.get(key).or_else(|| self.phase.require(key, example))
    }

    /// `false` stands for an absent key, so that an override can take a setting away.
    fn optional(self, key: &str) -> Option<Field<'a>> {
        self.get(key).filter(|field| field.as_flag() != Some(false))
    }

    fn read_round(self, phase: &str, subtask: &str, zone: &Zone) -> Option<Round> {
        let window = self.read_window(zone);
        // A faulty subtask may be a program's, so it gets no second message.
        let gold = match self.subtask.is_none_or(|subtask| subtask.program.is_some()) {
            true => self.optional("gold").map_or(Some(NO_GOLD.to_owned()), Field::path),
            false => self.require("gold", "\"gold/test\"").and_then(Field::path),
        };
        let feedback =
            self.require("feedback", "\"none\" to hide scores until release, or \"full\" to show them");
        let public_part = self.optional("public_part");
        let feedback = feedback.and_then(|field| match field.choice(&FEEDBACKS)? {
            Feedback::Public | Feedback::Ladder if public_part.is_none() => field.refuse(format!(
                "this needs a public part of the gold; add public_part = {PUBLIC_PART_EXAMPLE}"
            )),
            feedback => Some(feedback),
        });
        let publish_gold = self.optional("publish_gold").and_then(|field| match field.as_flag() {
            Some(_) => Some(PublishGold::Always),
            None => field.time(zone, DayEdge::Start).map(PublishGold::At),
        });
        Some(Round {
            phase: phase.to_owned(),
            subtask: subtask.to_owned(),
            inputs: self.optional("inputs").and_then(Field::path),
            quota: self.read_quota(),
            public_part: public_part.and_then(read_public_part),
            ladder_margin: (self
                .get("ladder_margin")
                .and_then(|field| field.between_zero_and(f64::INFINITY)))
            .unwrap_or(USUAL_LADDER_MARGIN),
            counts: self.get("counts").and_then(|field| field.choice(&COUNTS)).unwrap_or(Counts::Last),
            hides_columns: self.subtask.is_some_and(Subtask::hides_columns),
            leaderboard: (self.get("leaderboard").and_then(|field| field.choice(&AUDIENCES)))
                .unwrap_or(Audience::Public),
            release: self.optional("release").and_then(|field| field.time(zone, DayEdge::Start)),
            publish_gold: publish_gold.unwrap_or(PublishGold::Never),
            active: self.optional("active").and_then(read_active),
            follows: self.optional("follows").and_then(Field::string),
            solution: match self.get("solution") {
                Some(_) => self.optional("solution").and_then(Field::path),
                None => self.subtask.and_then(|subtask| subtask.solution.clone()),
            },
            // Last, so that everything above is checked even without them.
            window: window?,
            gold: gold?,
            feedback: feedback?,
        })
    }

    fn read_window(self, zone: &Zone) -> Option<Window> {
        let closing =
            self.optional("closes").and_then(|field| Some((field, field.time(zone, DayEdge::End)?)));
        let opens = self.require("opens", "2027-03-01")?.time(zone, DayEdge::Start)?;
        match closing {
            Some((field, closes)) if closes <= opens => field.refuse(format!(
                "the round would close at {}, which is not after it opens at {}; change one of the two",
                zone.format(closes),
                zone.format(opens),
            )),
            _ => Some(Window { opens, closes: closing.map(|(_, closes)| closes) }),
        }
    }

    /// An override changes only the limits that it names, so it cannot lift one by accident.
    fn read_quota(self) -> Quota {
        let mut quota = Quota::default();
        for field in [Some(self.phase), self.own].into_iter().filter_map(|table| table?.get("quota")) {
            if field.as_flag() == Some(false) {
                quota = Quota::default();
            } else if let Some(table) = field.section("{ total = 5, per_day = 2 }") {
                let table = table.allow(&["total", "per_day", "per_week"], |_| None);
                let limit = |key, inherited| match table.get(key) {
                    Some(field) if field.as_flag() == Some(false) => None,
                    Some(field) => field.positive(),
                    None => inherited,
                };
                quota = Quota {
                    total: limit("total", quota.total),
                    per_day: limit("per_day", quota.per_day),
                    per_week: limit("per_week", quota.per_week),
                };
            }
        }
        quota
    }
}
