//! The text of `competition.toml`, laid out as a person would write it.

use toml_edit::{Array, InlineTable, Value};

use super::subtasks::Subtask;
use crate::names::Ids;
use crate::plan::{Board, Column, Counts, Operation, Phase, Plan, Platform, Question};
use crate::report::Log;

const WIDTH: usize = 100;

/// A table's lines.
pub struct Section(pub String);

/// Where a round's files were put.
#[derive(PartialEq)]
pub struct RoundPlaces {
    pub gold: Option<String>,
    pub solution: Option<String>,
}

impl Section {
    fn headed(header: &str) -> Self {
        Self(format!("\n{header}\n"))
    }

    fn set_raw(&mut self, key: &str, toml: &str) {
        self.0 += &format!("{key} = {toml}\n");
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.set_raw(key, &value.into().to_string());
    }

    pub fn set_some(&mut self, key: &str, value: Option<impl Into<Value>>) {
        if let Some(value) = value {
            self.set(key, value);
        }
    }

    /// On one line if that fits, and not at all if it is empty.
    pub fn set_list(&mut self, key: &str, items: impl IntoIterator<Item: Into<Value>>) {
        let items: Vec<String> = items.into_iter().map(|item| item.into().to_string()).collect();
        match items.join(", ") {
            line if line.is_empty() => {}
            line if key.len() + line.len() < WIDTH => self.set_raw(key, &format!("[{line}]")),
            _ => self.set_raw(key, &format!("[\n  {},\n]", items.join(",\n  "))),
        }
    }
}

fn inline<const N: usize>(pairs: [(&str, Option<Value>); N]) -> Value {
    pairs.into_iter().filter_map(|(key, value)| Some((key, value?))).collect::<InlineTable>().into()
}

pub fn questions(questions: &[Question]) -> String {
    let mut ids = Ids::default();
    let sections = questions.iter().map(|question| {
        let mut section = Section::headed("[[questions]]");
        // Submission scripts answer by name, so a name that can be an id stays as it is.
        section.set("id", ids.keep(&question.name).unwrap_or_else(|| ids.next(&question.name, "question")));
        section.set("label", &question.label);
        section.set_some("required", question.is_required.then_some(true));
        section.set_some("public", question.is_public.then_some(true));
        section.set_list("choices", &question.choices);
        section.0
    });
    sections.collect()
}

pub fn subtask(subtask: &Subtask, all: &[Subtask], program: &str, plan: &Plan, log: &Log) -> String {
    let mut head = Section::headed("[[subtasks]]");
    head.set("id", &subtask.id);
    head.set("title", &subtask.title);

    let ranked_by: Vec<&str> = plan.boards.iter().map(|board| subtask.ranked_by(board, all, log)).collect();
    let mut measures: Vec<&Column> = Vec::new();
    for column in
        plan.boards.iter().flat_map(|board| &board.columns).filter(|column| !column.is_made_of_ranks())
    {
        if measures.iter().all(|known| known.key != column.key) {
            measures.push(column);
        }
    }
    measures.sort_by_key(|column| (column.key != ranked_by[0], column.is_hidden));

    let mut scorer = Section::headed("[subtasks.scorer]");
    scorer.set("kind", "program");
    scorer.set("program", program);
    scorer.set("contract", if plan.platform == Platform::CodaLab { "codalab" } else { "codabench" });
    scorer.set_some("first_phase", plan.first_phase);
    scorer.set("time_limit", subtask.time_limit(plan, log));
    // On both platforms a team may answer a part of the task, and get only that part's scores.
    scorer.set_some("partial", (measures.len() > 1).then_some(true));
    scorer.set_list("measures", measures.into_iter().map(measure));
    scorer.set_list("show", subtask.shown(plan, log));

    let mut ids = Ids::default();
    let boards = plan
        .boards
        .iter()
        .zip(ranked_by)
        .map(|(it, ranked_by)| board(it, ids.next(&it.title, "board"), ranked_by));
    [head.0, scorer.0].into_iter().chain(boards).collect()
}

/// The key and the inputs of a computed column.
fn formula(column: &Column) -> (&'static str, Option<Value>) {
    let Some(computed) = &column.computed else { return ("", None) };
    let key = match computed.operation {
        Operation::Mean => "mean",
        Operation::Sum => "sum",
        Operation::Min => "min",
        Operation::Max => "max",
        Operation::MeanRank => "mean_rank",
        Operation::MeanReciprocalRank => "mean_reciprocal_rank",
    };
    (key, Some(Array::from_iter(&computed.inputs).into()))
}

fn measure(column: &Column) -> Value {
    if !column.is_lower_better && column.computed.is_none() {
        return (&column.key).into();
    }
    let lower_is_better = column.is_lower_better.then(|| true.into());
    inline([("name", Some((&column.key).into())), formula(column), ("lower_is_better", lower_is_better)])
}

fn board(board: &Board, id: String, ranked_by: &str) -> String {
    let column = |column: &Column| {
        let weights =
            column.computed.iter().map(|computed| &computed.weights).find(|weights| !weights.is_empty());
        inline([
            ("measure", Some((&column.key).into())),
            ("title", (column.title != column.key).then(|| (&column.title).into())),
            ("decimals", Some(column.decimals.into())),
            ("group", column.group.as_ref().map(Value::from)),
            ("hidden", column.is_hidden.then(|| true.into())),
            if column.is_made_of_ranks() { formula(column) } else { ("", None) },
            ("weights", weights.map(|weights| Array::from_iter(weights.iter().copied()).into())),
        ])
    };
    let mut section = Section::headed("[[subtasks.boards]]");
    section.set("id", id);
    section.set("title", &board.title);
    section.set("ranked_by", ranked_by);
    section.set_list("columns", board.columns.iter().map(column));
    section.0
}

/// `rounds` has each of the phase's subtasks by id, of `subtask_count` in all.
pub fn phase(
    phase: &Phase,
    id: &str,
    inputs: Option<&str>,
    rounds: &[(&str, RoundPlaces)],
    subtask_count: usize,
    plan: &Plan,
) -> String {
    let places = |section: &mut Section, places: &RoundPlaces| {
        section.set_some("gold", places.gold.as_ref());
        section.set_some("solution", places.solution.as_ref());
    };
    let mut section = Section::headed("[[phases]]");
    section.set("id", id);
    section.set("title", &phase.title);
    if rounds.len() < subtask_count {
        section.set_list("subtasks", rounds.iter().map(|(subtask, _)| *subtask));
    }
    section.set_raw("opens", &phase.start.moment.to_toml());
    if let Some(closes) = phase.closes {
        section.set_raw("closes", &closes.to_toml());
    }
    let shared = rounds
        .first()
        .map(|(_, first)| first)
        .filter(|first| rounds.iter().all(|(_, other)| other == *first));
    if let Some(shared) = shared {
        places(&mut section, shared);
    }
    section.set_some("inputs", inputs);
    let limit = |limit: Option<i64>| limit.map(|limit| limit.min(i32::MAX.into()).into());
    let quota = inline([("total", limit(phase.total)), ("per_day", limit(phase.per_day))]);
    section.set_some("quota", phase.total.or(phase.per_day).map(|_| quota));
    section.set("feedback", if phase.is_blind { "none" } else { "full" });
    section.set("counts", counts(phase.counts));
    section.set_some("leaderboard", plan.hides_boards.then_some("organizers"));
    section.set_some("publish_gold", phase.publishes_gold.then_some(true));

    for (subtask, own) in rounds.iter().filter(|_| shared.is_none()) {
        let mut overrides = Section::headed(&format!("[phases.overrides.{subtask}]"));
        places(&mut overrides, own);
        section.0 += &overrides.0;
    }
    match phase.is_shut {
        true => section
            .0
            .lines()
            .map(|line| if line.is_empty() { "\n".to_owned() } else { format!("# {line}\n") })
            .collect(),
        false => section.0,
    }
}

fn counts(counts: Counts) -> &'static str {
    match counts {
        Counts::Last => "last",
        Counts::Best => "best",
        Counts::Chosen => "chosen",
        Counts::ChosenMany => "chosen_many",
        Counts::All => "all",
    }
}
