//! The words of every setting's field. A form shows the lines whose names `tallyard_competition::edit` gives
//! it, so a new setting is one line here.

use self::Control::{Choice, Code, Data, Flag, Lines, Presets, Required, RequiredLines, Subtasks, Text};
use tallyard_competition::edit::Part;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Control {
    Text,
    /// Text that may be blank only in an override.
    Required,
    Lines,
    RequiredLines,
    Code,
    Flag,
    /// Values, with their words.
    Choice(&'static [(&'static str, &'static str)]),
    Presets,
    Subtasks,
    /// A folder's name, or files for a new folder.
    Data,
}

/// Name, label, control and hint.
pub type Setting = (&'static str, &'static str, Control, &'static str);
/// Heading, introduction and settings.
pub type Group = (&'static str, &'static str, &'static [Setting]);

pub fn groups(part: Part) -> &'static [Group] {
    match part {
        Part::Details => DETAILS,
        Part::Subtask(_) => SUBTASK,
        Part::Phase(_) | Part::Override { .. } => PHASE,
        Part::Question(_) => QUESTION,
        Part::Track(_) => TRACK,
    }
}

pub fn settings(part: Part) -> impl Iterator<Item = &'static Setting> {
    groups(part).iter().flat_map(|(_, _, settings)| *settings)
}

const ID: Setting = ("id", "Id", Required, "For addresses: letters, digits, - and _.");
const TITLE: Setting = ("title", "Title", Text, "");

#[rustfmt::skip]
const DETAILS: &[Group] = &[
    ("About", "", &[
        ("title", "Title", Required, ""),
        ("timezone", "Time zone", Text, "AoE, or a place such as Europe/Berlin; UTC if blank. Changing it moves every date that names no zone."),
        ("summary", "Summary", Lines, "One sentence for the list of competitions."),
    ]),
    ("Who takes part", "", &[
        ("listing", "Listing", Choice(&[("draft", "Draft: organizers only"), ("unlisted", "Unlisted: by its address"), ("public", "Public")]), ""),
        ("registration", "Registration", Choice(&[("open", "Open to anyone"), ("approval", "Approved by you"), ("invitation", "By invitation link")]), ""),
        ("max_team_size", "Largest team", Text, "Blank for no limit."),
        ("allowed_domains", "Allowed mail domains", Lines, "One on each line. Blank allows all."),
        ("blocked_domains", "Blocked mail domains", Lines, "One on each line."),
    ]),
];

#[rustfmt::skip]
const SUBTASK: &[Group] = &[
    ("Subtask", "", &[
        ID,
        TITLE,
        ("files", "Files", Text, "A pattern such as task_1*.tsv, where subtasks share a folder."),
        ("mandatory", "Mandatory", Flag, "A team is ranked in the other subtasks only once it has entered this one."),
    ]),
    ("Scorer", "If there are entries, you see what a change does to their scores before it takes effect.", &[
        ("scorer.preset", "Preset", Presets, ""),
        ("scorer.options", "Options", Code, "Lines of TOML, such as primary = \"accuracy\"."),
    ]),
];

#[rustfmt::skip]
const PHASE: &[Group] = &[
    ("Phase", "", &[
        ID,
        TITLE,
        ("subtasks", "Subtasks", Subtasks, "With none ticked, it has them all."),
        ("overall", "Overall leaderboard", Text, "mean, mean_rank, or weights by subtask such as tags = 2, relations = 0.5. Blank for none."),
    ]),
    ("Dates", "Write 2027-03-14, 2027-03-14 17:00 or 14 March 2027 AoE. Without a zone, the competition’s applies.", &[
        ("opens", "Opens", Required, "A date alone is the start of that day."),
        ("closes", "Closes", Text, "A date alone is the end of that day."),
    ]),
    ("Data", "", &[
        ("gold", "Gold folder", Data, "What entries are scored against."),
        ("inputs", "Inputs folder", Data, "Offered from the time that the phase opens."),
    ]),
    ("Quota", "Entries for each team and subtask.", &[
        ("quota.total", "Entries in all", Text, ""),
        ("quota.per_day", "Entries a day", Text, ""),
        ("quota.per_week", "Entries a week", Text, ""),
    ]),
    ("Scores", "", &[
        ("feedback", "Feedback", Choice(&[("none", "None until release"), ("public", "On the public part"), ("ladder", "Ladder on the public part"), ("full", "Full scores at once")]), "What a team learns of its entries."),
        ("counts", "Entry that counts", Choice(&[("last", "The latest"), ("best", "The best"), ("chosen", "The team’s choice"), ("chosen_many", "All that the team chooses"), ("all", "Every entry")]), ""),
        ("leaderboard", "Leaderboard", Choice(&[("public", "For everyone"), ("participants", "For participants"), ("organizers", "For organizers")]), ""),
        ("release", "Release scores", Text, "A time. Without one, you release them."),
        ("follows", "Later entries for", Text, "The id of a finished phase. Its results are then frozen, and shown beside these."),
        ("publish_gold", "Publish the gold", Text, "A time, or true if it is public anyway."),
    ]),
    ("Public part", "For feedback on a public part of the gold, give a fraction, a list or a column. The final ranking is on the rest.", &[
        ("public_part.fraction", "Public fraction", Text, "Between 0 and 1, such as 0.3."),
        ("public_part.seed", "Seed", Text, "Needed with a fraction: any number that you keep secret."),
        ("public_part.list", "List of public documents", Text, "A file in the folder, with one name on each line."),
        ("public_part.column", "Column of the gold", Text, "In a table: a column whose cells say public or private."),
        ("public_part.value", "Value for public items", Text, "Only if that column marks them with another word."),
        ("ladder_margin", "Ladder margin", Text, "By how much an entry must beat the team’s best to be shown."),
    ]),
    ("Active learning", "The server hands out labels batch by batch. The scorer’s options must name the training sizes, as in sizes = [10, 20, 40].", &[
        ("active.pool", "Labelled pool", Text, "A folder with one document in each file."),
        ("active.texts", "Unlabelled pool", Text, "A folder with the same documents."),
        ("active.against", "Compare with", Text, "The id of the subtask with the fixed-subset curve."),
    ]),
];

#[rustfmt::skip]
const QUESTION: &[Group] = &[
    ("Question", "It is asked with each submission.", &[
        ID,
        ("label", "Question", Required, ""),
        ("choices", "Choices", Lines, "One on each line. Blank asks for free text."),
        ("required", "An answer is required", Flag, ""),
        ("public", "Answers are shown on the leaderboard", Flag, ""),
    ]),
];

#[rustfmt::skip]
const TRACK: &[Group] = &[
    ("Track", "Each upload names a track. Tracks have their own leaderboards, and share the quota.", &[
        ID,
        TITLE,
        ("rules", "Rules", RequiredLines, "What a system in this track may use."),
    ]),
];
