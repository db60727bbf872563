//! A version 2 manifest, which only Codabench reads.

mod boards;

use std::collections::HashMap;
use std::rc::Rc;

use self::boards::Boards;
use crate::manifest::{Field, Table, one_line, unused};
use crate::plan::{End, Page, Phase, Plan, Platform, Question, Task};
use crate::reading::{self, Offers};
use crate::source::{Resource, Source};
use crate::{Options, pages};

const USUAL_TOTAL: i64 = 100;
const USUAL_PER_DAY: i64 = 5;
const USUAL_SECONDS: i64 = 600;
const USUAL_IMAGE: &str = "codalab/codalab-legacy:py37";
const MAX_ROUNDS: usize = 1000;
const CODE_EXTENSIONS: [&str; 8] = ["py", "ipynb", "r", "sh", "jl", "pkl", "pickle", "jar"];

struct Reader<'a> {
    source: &'a Source,
    options: &'a Options,
    offers: Offers,
    boards: Boards,
    /// By index. Only those that a phase names are read.
    tasks: HashMap<i64, Table<'a>>,
    /// By the index of a task.
    solutions: HashMap<i64, Rc<Resource>>,
    about: Vec<(String, String)>,
}

pub fn read(top: Table, source: &Source, options: &Options) -> Option<Plan> {
    let title = top.require("title").and_then(Field::line_of_text);
    let mut reader = Reader {
        source,
        options,
        offers: Offers::read(top),
        boards: boards::read(top),
        tasks: tasks_by_index(top),
        solutions: solutions(top, source),
        about: Vec::new(),
    };
    top.require("phases")?;
    let mut tables: Vec<Table> = top.tables("phases").into_iter().map(|(_, table)| table).collect();
    tables.sort_by_cached_key(|table| table.integer("index").unwrap_or(0));
    let used: Vec<i64> =
        tables.iter().flat_map(|table| task_indexes(*table)).map(|(_, index)| index).collect();
    if used.len() > MAX_ROUNDS {
        return top
            .log
            .refuse(top.line, format!("the phases may name at most {MAX_ROUNDS} tasks between them"));
    }
    let phases: Vec<Option<Phase>> = tables.iter().map(|table| reader.phase(*table)).collect();
    reading::note_usual_quota(&tables, "name", [USUAL_TOTAL, USUAL_PER_DAY], Platform::Codabench);
    for (index, task) in reader.tasks.iter().filter(|(index, _)| !used.contains(index)) {
        top.log.left_out(task.line, format!("The task with index {index} is in no phase."));
    }

    let plan = Plan {
        platform: Platform::Codabench,
        description: top.text("description").map(str::to_owned),
        is_published: false,
        needs_approval: !top.is_on("registration_auto_approve"),
        pages: top.tables("pages").into_iter().filter_map(|(_, table)| page(table, source)).collect(),
        terms: top.get("terms").and_then(|field| pages::read("Terms".to_owned(), field, source)),
        about: [reader.about, reading::about(top)].concat(),
        assets: None,
        questions: top.tables("fact_sheet").into_iter().map(question).collect(),
        hides_boards: reader.boards.is_hidden,
        shows_details: reading::shows_details(top),
        first_phase: None,
        title: title?,
        boards: reader.boards.boards?,
        phases: phases.into_iter().collect::<Option<_>>()?,
    };
    if !top.has("forum_enabled") {
        top.log.left_out(None, unused::explanation("forum_enabled"));
    }
    reading::finish_top(top, "docker_image", USUAL_IMAGE);
    Some(plan)
}

fn tasks_by_index(top: Table<'_>) -> HashMap<i64, Table<'_>> {
    let mut tasks = HashMap::new();
    for (position, (_, table)) in (0..).zip(top.tables("tasks")) {
        let index = table.integer("index").unwrap_or(position);
        if tasks.insert(index, table).is_some() {
            top.log.refuse::<()>(table.line, format!("two tasks have the index {index}"));
        }
    }
    tasks
}

fn task_indexes(table: Table<'_>) -> Vec<(Field<'_>, i64)> {
    let items = table.get("tasks").map(Field::items).unwrap_or_default();
    items.into_iter().filter_map(|item| Some((item, item.integer()?))).collect()
}

fn solutions(top: Table, source: &Source) -> HashMap<i64, Rc<Resource>> {
    let mut solutions = HashMap::new();
    for (_, table) in top.tables("solutions") {
        let (indexes, path) = (task_indexes(table), table.get("path"));
        let is_needed = indexes.iter().any(|(_, index)| !solutions.contains_key(index));
        match path
            .filter(|path| is_needed && source.has(*path))
            .and_then(|path| reading::optional(path, source))
        {
            Some(solution) => {
                for (_, index) in indexes {
                    solutions.entry(index).or_insert_with(|| solution.clone());
                }
            }
            None => top
                .log
                .left_out(table.line, "This solution is not in the bundle, or is not the first of any task."),
        }
    }
    solutions
}

fn page(table: Table, source: &Source) -> Option<Page> {
    let file = table.require("file")?;
    pages::read(table.line_of_text("title").or_else(|| file.line_of_text())?, file, source)
}

fn question((field, table): (Field, Table)) -> Question {
    let name = table.line_of_text("key").unwrap_or_else(|| one_line(field.key));
    let selection = table.get("selection").map(Field::items).unwrap_or_default();
    let mut choices: Vec<String> = match table.text("type") {
        Some("checkbox") => vec!["Yes".to_owned(), "No".to_owned()],
        Some("text") => Vec::new(),
        _ => selection.into_iter().filter_map(Field::line_of_text).collect(),
    };
    choices.dedup();
    let flag = |key| {
        let field = table.get(key).filter(|field| field.flag() == Some(true))?;
        if field.is_plain() {
            let message =
                format!("{key} holds for {name:?}, although Codabench ignored a true without quotes.");
            table.log.changed(field.line, message);
        }
        Some(())
    };
    let (is_required, is_public) = (flag("is_required").is_some(), flag("is_on_leaderboard").is_some());
    let label = table.line_of_text("title").or(Some(name.clone()).filter(|name| !name.is_empty()));
    table.finish(&[]);
    Question { label: label.unwrap_or_else(|| "Question".to_owned()), name, is_required, is_public, choices }
}

impl Reader<'_> {
    fn phase(&mut self, table: Table) -> Option<Phase> {
        let title = table.require("name").and_then(Field::line_of_text);
        let start = table.require("start").and_then(Field::date);
        let end = table.get("end").and_then(Field::optional_date).map_or(End::Unstated, End::At);
        self.about.extend(title.clone().zip(table.text("description").map(str::to_owned)));

        let takes_results = table.is_on("accepts_only_result_submissions");
        let mut downloads = reading::downloads(table, self.source);
        let (mut tasks, mut seen) = (Vec::new(), Vec::new());
        table.require("tasks")?;
        for (field, index) in task_indexes(table) {
            let task = self
                .tasks
                .get(&index)
                .copied()
                .or_else(|| field.refuse(format!("no task has the index {index}")))?;
            if !seen.contains(&index) {
                seen.push(index);
                downloads.extend(self.offers.of_task(task, self.source));
                tasks.push(self.task(task, index, takes_results));
            }
        }
        if tasks.is_empty() {
            return table.log.refuse(table.line, "this phase has no task");
        }

        // Unlike a key that is left out, one with no value lifts the limit.
        let limit = |key, usual| match table.has(key) {
            true => table.integer(key).filter(|limit| *limit > 0),
            false => Some(usual),
        };
        let (shows_logs, shows_output) = reading::shown(table);
        let is_blind = self.boards.is_hidden && !shows_logs;
        if is_blind {
            let message = format!(
                "{:?} hides its output and the leaderboard, so it is blind: teams see no scores until you release \
                 them. To show each team its own, set feedback = \"full\".",
                title.as_deref().unwrap_or_default(),
            );
            table.log.decide(table.line, message);
        }
        let phase = Phase {
            line: table.line,
            end,
            closes: None,
            total: limit("max_submissions", USUAL_TOTAL),
            per_day: limit("max_submissions_per_day", USUAL_PER_DAY),
            is_shut: false,
            is_blind,
            counts: self.boards.counts,
            time_limit: reading::time_limit(table, USUAL_SECONDS),
            shows_logs,
            shows_output,
            downloads,
            publishes_gold: false,
            title: title?,
            start: start?,
            tasks: tasks.into_iter().collect::<Option<_>>()?,
        };
        table.finish(&["hide_prediction_output"]);
        Some(phase)
    }

    fn task(&mut self, table: Table, index: i64, takes_results: bool) -> Option<Task> {
        // A dump has the key beside the files.
        let has_program = table.get("scoring_program").is_some_and(|field| self.source.has(field));
        if let Some(key) = table.get("key").filter(|_| !has_program) {
            return key.refuse(
                "this task is named only by its UUID on the old server; put its scoring_program and reference_data \
                 into the bundle and name them here, or make a dump that has files in place of keys",
            );
        }
        let name = table.line_of_text("name").unwrap_or_else(|| format!("Task {index}"));
        let description = table.text("description").map(|text| (name.clone(), text.to_owned()));
        self.about.extend(description.filter(|(_, text)| self.about.iter().all(|(_, known)| known != text)));

        let solution = self.solutions.get(&index).cloned();
        let is_code = |name: &str| {
            let extension = name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
            matches!(name, "metadata" | "metadata.yaml") || CODE_EXTENSIONS.contains(&extension.as_str())
        };
        let solution = solution.filter(|solution| solution.files.iter().any(|(_, bytes)| !bytes.is_empty()));
        let has_predictions = solution.as_ref().is_some_and(|solution| !solution.files.names().any(is_code));
        let runs_with_scorer = table.is_on("ingestion_only_during_scoring");
        let ingestion = reading::ingestion(table, self.source);
        // Without an ingestion program, Codabench runs the command that a submission brings.
        let has_command = solution.as_ref().is_some_and(|solution| solution.has_command());
        if let Some(field) = ingestion.or_else(|| has_command.then(|| table.get("input_data")).flatten()) {
            let reasons = [
                (self.options.results_only, reading::ASKED_FOR_RESULTS),
                (takes_results, "the phase takes only results"),
                (has_predictions && !runs_with_scorer, "the task's solution is a set of predictions"),
            ];
            reading::admit_code(field, reasons.iter().find(|(holds, _)| *holds).map(|(_, reason)| *reason));
        }
        let gold = reading::gold(table, self.source, Platform::Codabench);
        let program = reading::program(table, self.source)?;
        table.finish(&[]);
        let solution = solution.filter(|_| has_predictions || (ingestion.is_none() && !has_command));
        Some(Task { name, program, gold, solution })
    }
}
