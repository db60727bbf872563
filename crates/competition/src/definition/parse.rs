//! From the text to a [`Definition`]: its details, questions and subtasks.

use std::collections::HashMap;

use tallyard_scorer::{Problems, Scorer};
use toml::de::DeTable;

use super::boards;
use super::phases::{self, ROUND_KEYS};
use super::section::{Field, Mistakes, Section};
use super::{Definition, FilePattern, Lines, Listing, Question, Registration, Subtask, Track, problem_at};
use crate::wording::quoted;
use crate::{Zone, paths};

const MAX_SOURCE_BYTES: usize = 256 * 1024;
/// Of subtasks, of phases, of tracks and of questions.
const MAX_TABLES: usize = 200;

const TOP_KEYS: [&str; 16] = [
    "slug",
    "title",
    "summary",
    "timezone",
    "listing",
    "registration",
    "allowed_domains",
    "blocked_domains",
    "max_team_size",
    "pages",
    "terms",
    "public",
    "questions",
    "tracks",
    "subtasks",
    "phases",
];
const LISTINGS: [(&str, Listing); 3] =
    [("public", Listing::Public), ("unlisted", Listing::Unlisted), ("draft", Listing::Draft)];
const REGISTRATIONS: [(&str, Registration); 3] = [
    ("open", Registration::Open),
    ("approval", Registration::Approval),
    ("invitation", Registration::Invitation),
];

pub(super) fn definition(source: &str) -> Result<Definition, Problems> {
    if source.len() > MAX_SOURCE_BYTES {
        let message = format!("this is larger than {} KiB; put long text in pages", MAX_SOURCE_BYTES / 1024);
        return Err(problem_at(None, message).into());
    }
    let mistakes = Mistakes::new(source);
    let definition = match DeTable::parse(source) {
        Ok(table) => read(Section { table: table.get_ref(), line: 1, mistakes: &mistakes }),
        Err(error) => {
            let line = error.span().map_or(1, |span| mistakes.line_of(span));
            let advice = syntax_advice(source.lines().nth(line - 1).unwrap_or_default());
            mistakes.report(line, format!("{}{advice}", error.message().trim_end()))
        }
    };
    let problems = mistakes.into_problems();
    definition.filter(|_| problems.is_empty()).ok_or(problems)
}

fn syntax_advice(line: &str) -> &'static str {
    match line.split_once('=').map(|(key, value)| (key.trim(), value.trim())) {
        _ if line.contains(['“', '”', '‘', '’']) => "; use straight quotes (\")",
        Some(("opens" | "closes" | "release" | "publish_gold", _)) => {
            "; write a date like 2027-03-31, and put anything longer in quotes, like \"2027-03-31 17:00 AoE\""
        }
        Some((_, value)) if value.contains('\\') => "; write paths with /",
        None if line.contains(':') => "; write settings as key = \"value\"",
        _ => "",
    }
}

/// Where a key belongs, if it is known at all. TOML gives a key to the last header above it.
pub(super) fn home_of(key: &str) -> Option<&'static str> {
    if ROUND_KEYS.contains(&key) || key == "overall" {
        Some("it belongs under [[phases]]")
    } else if matches!(key, "files" | "scorer" | "mandatory") {
        Some("it belongs under [[subtasks]]")
    } else if matches!(key, "boards" | "ranked_by" | "columns") {
        Some("it belongs in a [[subtasks.boards]] table")
    } else if matches!(key, "preset" | "kind" | "format") {
        Some("it belongs in a subtask's scorer, as in scorer = { preset = \"classification\" }")
    } else if matches!(key, "total" | "per_day" | "per_week") {
        Some("it belongs in a phase's quota, as in quota = { total = 5 }")
    } else {
        TOP_KEYS.contains(&key).then_some("it belongs at the top of the file, above the first [[...]] line")
    }
}

fn read(top: Section) -> Option<Definition> {
    let top = top.allow(&TOP_KEYS, home_of);
    let list = |key| top.get(key).map(Field::list).unwrap_or_default().into_iter();
    let slug = top.require("slug", "\"my-task\"").and_then(read_slug);
    let title = top.require("title", "\"My task\"").and_then(Field::string);
    let zone =
        top.get("timezone").and_then(|field| field.accept(Zone::parse(field.text()?))).unwrap_or_default();

    let subtask_tables = tables(top, "subtasks", true);
    let ids: Vec<&str> = subtask_tables.iter().filter_map(|(id, _)| *id).collect();
    let mut lines = Lines::default();
    let mut subtasks: Vec<_> =
        subtask_tables.iter().filter_map(|&(id, table)| read_subtask(id, table, &mut lines)).collect();
    let phases = tables(top, "phases", true).into_iter();
    let phases: Vec<_> = phases
        .filter_map(|(id, table)| phases::read(id, table, &ids, &subtasks, &zone, &mut lines))
        .collect();
    let rounds = || phases.iter().flat_map(|phase| &phase.rounds);

    for subtask in &mut subtasks {
        let own = rounds().filter(|round| round.subtask == subtask.id);
        own.clone().for_each(|round| boards::check_rankable(top, &subtask.boards, round));
        subtask.gold_folders = own.map(|round| (round.phase.clone(), round.gold.clone())).collect();
    }

    let mut read_path = |field: Field| {
        let path = field.path()?;
        lines.by_path.insert(path.clone(), field.line);
        Some(path)
    };
    let public = top.get("public").and_then(&mut read_path);
    let mut read_page = |field: Field| {
        let path = read_path(field)?;
        match rounds().find(|round| paths::relative_to(&path, &round.gold).is_some()) {
            Some(round) => field.refuse(format!(
                "{} is in the gold folder {}, and everyone can read a page; move it out",
                quoted(&path),
                quoted(&round.gold),
            )),
            None => Some(path),
        }
    };
    let questions = tables(top, "questions", false).into_iter();
    Some(Definition {
        summary: top.get("summary").and_then(Field::string),
        listing: top.get("listing").and_then(|field| field.choice(&LISTINGS)).unwrap_or(Listing::Public),
        registration: (top.get("registration").and_then(|field| field.choice(&REGISTRATIONS)))
            .unwrap_or(Registration::Open),
        allowed_domains: list("allowed_domains").filter_map(read_domain).collect(),
        blocked_domains: list("blocked_domains").filter_map(read_domain).collect(),
        max_team_size: top.get("max_team_size").and_then(Field::positive),
        pages: list("pages").filter_map(&mut read_page).collect(),
        terms: top.get("terms").and_then(&mut read_page),
        questions: questions.filter_map(|(id, table)| read_question(id, table)).collect(),
        tracks: tables(top, "tracks", false)
            .into_iter()
            .filter_map(|(id, table)| read_track(id, table))
            .collect(),
        // Last, so that everything above is checked even without them.
        slug: slug?,
        title: title?,
        zone,
        public,
        subtasks,
        phases,
        lines,
    })
}

/// The `[[path]]` tables, each with its id if that is sound and new.
pub(super) fn tables<'a>(
    top: Section<'a>,
    path: &str,
    is_required: bool,
) -> Vec<(Option<&'a str>, Section<'a>)> {
    let (header, key) = (format!("[[{path}]]"), path.rsplit('.').next().unwrap_or(path));
    let fields = match top.get(key) {
        Some(field) if field.is_table() => {
            field.refuse::<()>(format!("there can be several, so write {header} with two brackets"));
            vec![field]
        }
        field => field.map(Field::list).unwrap_or_default(),
    };
    if fields.is_empty() && is_required {
        top.mistakes.report::<()>(top.line, format!("there are no {key}; add at least one {header} table"));
    }
    if let Some(surplus) = fields.get(MAX_TABLES) {
        return surplus.refuse(format!("there may be at most {MAX_TABLES}")).unwrap_or_default();
    }
    let mut first_lines = HashMap::new();
    let mut read_id = |table: Section<'a>| {
        let field = table.require("id", "\"a-short-name\"")?;
        let id = field.id()?;
        match first_lines.insert(id.to_ascii_lowercase(), field.line) {
            Some(line) => {
                field.refuse(format!("{} is already used on line {line}; choose another", quoted(id)))
            }
            None => Some(id),
        }
    };
    fields
        .into_iter()
        .filter_map(|field| field.section(&header))
        .map(|table| (read_id(table), table))
        .collect()
}

fn read_slug(field: Field) -> Option<String> {
    let slug = field.id()?;
    let lower = slug.to_ascii_lowercase();
    if slug == lower { Some(lower) } else { field.refuse(format!("use lower case: {}", quoted(&lower))) }
}

fn read_domain(field: Field) -> Option<String> {
    let written = field.text()?;
    let domain = written.trim_start_matches(['@', '*', '.']).to_lowercase();
    let is_label = |label: &str| !label.is_empty() && label.chars().all(|c| c.is_alphanumeric() || c == '-');
    if domain.split('.').all(is_label) {
        return Some(domain);
    }
    field
        .refuse(format!("{} is not one mail domain; write a list such as [\"example.org\"]", quoted(written)))
}

fn read_question(id: Option<&str>, table: Section) -> Option<Question> {
    let table = table.allow(&["id", "label", "required", "public", "choices"], |_| None);
    let flag = |key| table.get(key).and_then(Field::flag).unwrap_or(false);
    let choices = table.get("choices").map(Field::list).unwrap_or_default();
    Some(Question {
        required: flag("required"),
        public: flag("public"),
        choices: choices.into_iter().filter_map(Field::string).collect(),
        label: table.require("label", "\"Which method did you use?\"")?.string()?,
        id: id?.to_owned(),
    })
}

fn read_track(id: Option<&str>, table: Section) -> Option<Track> {
    let table = table.allow(&["id", "title", "rules"], home_of);
    let title = table.get("title").and_then(Field::string);
    let rules = table.require("rules", "\"Only the training data may be used.\"")?.string()?;
    let id = id?.to_owned();
    Some(Track { title: title.unwrap_or_else(|| id.clone()), id, rules })
}

fn read_subtask(id: Option<&str>, table: Section, lines: &mut Lines) -> Option<Subtask> {
    const EXAMPLE: &str = "{ preset = \"classification\" }";
    let table = table.allow(&["id", "title", "files", "scorer", "mandatory", "solution", "boards"], home_of);
    let title = table.get("title").and_then(Field::string);
    let files = table.get("files").and_then(|field| field.accept(FilePattern::parse(field.text()?)));

    let field = table.require("scorer", EXAMPLE)?;
    let (section, settings) = (field.section(EXAMPLE)?, field.to_table()?);
    let scorer = match Scorer::from_table(&settings) {
        Ok(scorer) => scorer,
        Err(error) => {
            let line = error.key.and_then(|key| section.get(&key)).unwrap_or(field).line;
            return table.mistakes.report(line, format!("`scorer`: {}", error.message));
        }
    };
    let boards = boards::read(table, scorer.measures());
    let mut program = None;
    if let Some(field) = section.get("program") {
        lines.by_path.insert(program.insert(field.path()?).clone(), field.line);
    }
    let id = id?.to_owned();
    Some(Subtask {
        program,
        boards,
        solution: table.get("solution").and_then(Field::path),
        title: title.unwrap_or_else(|| id.clone()),
        files: files.unwrap_or_else(|| FilePattern::default_for(&scorer)),
        id,
        scorer,
        mandatory: table.get("mandatory").and_then(Field::flag).unwrap_or(false),
        gold_folders: HashMap::new(),
    })
}
