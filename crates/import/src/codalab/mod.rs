//! A version 1 or 1.5 manifest, read as CodaLab reads it. Codabench takes these too, but ignores much.

mod boards;

use crate::manifest::dates::Written;
use crate::manifest::{Field, Table, one_line};
use crate::plan::{Counts, End, Page, Phase, Plan, Platform, Task};
use crate::reading::{self, Offers};
use crate::source::Source;
use crate::{Options, pages};

const USUAL_TOTAL: i64 = 100;
const USUAL_PER_DAY: i64 = 999;
const USUAL_SECONDS: i64 = 300;
const USUAL_IMAGE: &str = "codalab/codalab-legacy:latest";
/// In the order of CodaLab's tabs; other pages follow.
const USUAL_PAGES: [&str; 3] = ["overview", "evaluation", "data"];

struct Reader<'a> {
    source: &'a Source,
    options: &'a Options,
    offers: Offers,
    counts_last: bool,
    end_date: Option<Written>,
}

pub fn read(top: Table, source: &Source, options: &Options) -> Option<Plan> {
    let title = top.require("title").and_then(Field::line_of_text);
    let reader = Reader {
        source,
        options,
        offers: Offers::read(top),
        counts_last: top.is_on("force_submission_to_leaderboard"),
        end_date: top.get("end_date").and_then(Field::optional_date),
    };
    let boards = boards::read(top);
    let numbered = numbered_phases(top)?;
    let tables: Vec<Table> = numbered.iter().map(|(_, table)| *table).collect();
    let phases: Vec<Option<Phase>> = (numbered.iter())
        .map(|(number, table)| {
            let next = numbered.iter().find(|(other, _)| Some(*other) == number.checked_add(1));
            reader.phase(*table, *number, next.map(|(_, next)| *next))
        })
        .collect();
    reading::note_usual_quota(&tables, "label", [USUAL_TOTAL, USUAL_PER_DAY], Platform::CodaLab);

    let needs_approval = top.is_on("has_registration");
    let html = top.get("html").map(Field::items).unwrap_or_default();
    let shows_datasets = top.flag("show_datasets_from_yaml").unwrap_or(true);
    let links: String =
        tables.iter().filter_map(|table| dataset_links(*table)).filter(|_| shows_datasets).collect();
    let described =
        |table: &Table| table.line_of_text("label").zip(table.text("description").map(str::to_owned));
    let mut plan = Plan {
        platform: Platform::CodaLab,
        description: top.text("description").map(str::to_owned),
        is_published: top.is_on("published"),
        needs_approval,
        pages: read_pages(&html, &links, needs_approval, source),
        terms: html
            .iter()
            .find(|field| field.key == "terms")
            .and_then(|field| pages::read("Terms".into(), *field, source)),
        about: tables.iter().filter_map(described).chain(reading::about(top)).collect(),
        assets: Some(source.described("assets", source.folder("assets"))),
        questions: Vec::new(),
        hides_boards: false,
        shows_details: reading::shows_details(top),
        first_phase: numbered
            .first()
            .map(|(number, _)| *number)
            .filter(|number| (0..1000).contains(number) && *number != 1),
        title: title?,
        boards: boards?,
        phases: phases.into_iter().collect::<Option<_>>()?,
    };
    ask_about_shut_phases(&mut plan.phases, top);
    tables.iter().for_each(|table| {
        table.finish(&["color", "hide_prediction_output", "ingestion_program_only_during_scoring"])
    });
    reading::finish_top(top, "competition_docker_image", USUAL_IMAGE);
    Some(plan)
}

/// In order. A parent phase only gathered its children's scores.
fn numbered_phases(top: Table<'_>) -> Option<Vec<(i64, Table<'_>)>> {
    let field = top.require("phases")?;
    let mut numbered = Vec::new();
    for (position, (_, table)) in (1..).zip(top.tables("phases")) {
        if table.is_on("is_parallel_parent") {
            top.log.left_out(
                table.line,
                "This parent phase only gathers its children, which are phases of their own.",
            );
        } else {
            numbered.push((table.integer("phasenumber").unwrap_or(position), table));
        }
    }
    numbered.sort_by_key(|(number, _)| *number);
    if numbered.is_empty() { field.refuse("there is no phase that takes uploads") } else { Some(numbered) }
}

fn ask_about_shut_phases(phases: &mut [Phase], top: Table) {
    // A competition that nobody can enter was surely written for Codabench.
    let is_all_shut = phases.iter().all(|phase| phase.is_shut);
    for phase in phases.iter_mut().filter(|phase| phase.is_shut) {
        phase.is_shut = !is_all_shut;
        let outcome = match is_all_shut {
            true => {
                "No phase would be open, so that limit is lifted, as on Codabench. Set the quota that you want."
            }
            false => "It is written as a comment; to open it, remove the # signs and set its quota.",
        };
        top.log.decide(
            phase.line,
            format!("{:?} allows 0 submissions, which on CodaLab shuts it. {outcome}", phase.title),
        );
    }
}

fn read_pages(html: &[Field], dataset_links: &str, needs_approval: bool, source: &Source) -> Vec<Page> {
    let mut fields: Vec<Field> = html.iter().copied().filter(|field| field.key != "terms").collect();
    fields.sort_by_key(|field| USUAL_PAGES.iter().position(|key| *key == field.key).unwrap_or(usize::MAX));
    let has_own_data_page = fields.iter().any(|field| field.key == "Data");
    let data_title = if has_own_data_page { "Get the data" } else { "Data" };

    let (mut pages, mut data) = (Vec::new(), None);
    for field in fields {
        let words = one_line(&field.key.replace('_', " "));
        let mut letters = words.chars();
        let title = letters.next().unwrap_or('P').to_uppercase().chain(letters).collect();
        let Some(page) = pages::read(title, field, source) else { continue };
        data = data.or((field.key == "data").then_some(pages.len()));
        pages.push(page);
    }
    if data.is_none() && !dataset_links.is_empty() {
        data = Some(pages.len());
        pages.push(Page { title: String::new(), line: 1, markdown: String::new(), is_restricted: false });
    }
    if let Some(page) = data.map(|position| &mut pages[position]) {
        page.title = data_title.to_owned();
        page.markdown += dataset_links;
        // CodaLab shows this page only to admitted participants, so its links may lead to data that is not public.
        page.is_restricted = needs_approval && page.markdown.contains("://");
    }
    pages
}

/// A phase's `datasets` as a section of Markdown.
fn dataset_links(phase: Table) -> Option<String> {
    let link = |(_, dataset): (Field, Table)| {
        let name = dataset.line_of_text("name").unwrap_or_else(|| "Download".to_owned());
        let Some(address) = dataset.text("url") else {
            phase.log.left_out(
                dataset.line,
                format!("The download {name:?} has no address outside the old server."),
            );
            return None;
        };
        let description =
            dataset.line_of_text("description").map(|text| format!(": {}", pages::escaped(&text)));
        let address = pages::destination(address);
        Some(format!("- [{}]({address}){}\n", pages::escaped(&name), description.unwrap_or_default()))
    };
    let links: String = phase.tables("datasets").into_iter().filter_map(link).collect();
    let heading = pages::escaped(&phase.line_of_text("label").unwrap_or_else(|| "Downloads".to_owned()));
    (!links.is_empty()).then(|| format!("\n\n## {heading}\n\n{links}"))
}

impl Reader<'_> {
    fn phase(&self, table: Table, number: i64, next: Option<Table>) -> Option<Phase> {
        let title = table.line_of_text("label").unwrap_or_else(|| format!("Phase {number}"));
        let start = table.require("start_date").and_then(Field::date);
        let end = match next.and_then(|next| next.get("start_date")?.date()) {
            _ if table.is_on("phase_never_ends") => End::Never,
            Some(next) => End::WithStartOf(next),
            None => self.end_date.clone().map_or(End::Never, End::At),
        };
        self.admit_code(table);
        if let Some(field) = table.get("scoring_program_docker_image") {
            reading::note_image(table, Some(field), &field.line_of_text()?);
        }

        let mode =
            table.get("leaderboard_management_mode").and_then(|field| Some((field, field.line_of_text()?)));
        let is_blind = mode.is_some_and(|(field, mode)| {
            let is_blind = mode.to_ascii_lowercase().starts_with("hid");
            if !matches!(mode.as_str(), "default" | "hide_results") {
                let reading = if is_blind { "blind" } else { "showing its scores" };
                let message = format!(
                    "The mode {mode:?} is neither default nor hide_results. {title:?} is taken as {reading}."
                );
                table.log.decide(field.line, message);
            }
            is_blind
        });
        let counts = match table.get("force_best_submission_to_leaderboard") {
            Some(field) if field.flag() == Some(true) => {
                table.log.changed(
                    field.line,
                    "Of a team's equal best entries the earlier counts; on CodaLab, the later.",
                );
                Counts::Best
            }
            _ if is_blind || self.counts_last => Counts::Last,
            _ => Counts::Chosen,
        };
        let total = table.integer("max_submissions").unwrap_or(USUAL_TOTAL);
        let per_day = table.integer("max_submissions_per_day").unwrap_or(USUAL_PER_DAY);
        let (shows_logs, shows_output) = reading::shown(table);
        let downloads =
            [reading::downloads(table, self.source), self.offers.of_task(table, self.source)].concat();
        let gold = reading::gold(table, self.source, Platform::CodaLab);
        let program = reading::program(table, self.source)?;
        Some(Phase {
            tasks: vec![Task { name: title.clone(), program, gold, solution: None }],
            title,
            line: table.line,
            start: start?,
            end,
            closes: None,
            total: Some(total).filter(|limit| *limit > 0),
            per_day: Some(per_day).filter(|limit| *limit > 0),
            is_shut: total == 0 || per_day == 0,
            is_blind,
            counts,
            time_limit: reading::time_limit(table, USUAL_SECONDS),
            shows_logs,
            shows_output,
            downloads,
            publishes_gold: false,
        })
    }

    /// A phase that is not "scoring only" takes predictions too, which is enough where participants have the inputs.
    fn admit_code(&self, table: Table) {
        let (stated, is_scoring_only) = (table.get("is_scoring_only"), table.flag("is_scoring_only"));
        let asked = self.options.results_only.then_some(reading::ASKED_FOR_RESULTS);
        if let Some(field) = reading::ingestion(table, self.source) {
            reading::admit_code(
                field,
                asked.or((is_scoring_only == Some(true)).then_some("the phase takes only results")),
            );
        } else if let Some(field) = stated.filter(|_| is_scoring_only == Some(false)) {
            let hides_inputs = table.get("input_data").is_some() && table.get("public_data").is_none();
            reading::admit_code(
                field,
                asked.or((!hides_inputs).then_some("CodaLab took predictions here too")),
            );
        }
    }
}
