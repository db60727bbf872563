//! Laying a plan out as a competition folder.

mod definition;
mod subtasks;

use std::collections::{HashMap, HashSet};

use tallyard_competition::DEFINITION_FILE;
use tallyard_competition::archive::{ArchiveError, Limits};
use tallyard_scorer::{Files, Problem};

use self::definition::{RoundPlaces, Section};
use crate::manifest::one_line;
use crate::names::{Ids, listed};
use crate::pages::escaped;
use crate::plan::{Counts, Page, Phase, Plan};
use crate::report::Log;
use crate::source::Resource;
use crate::{Options, secrecy};

const PUBLIC: &str = "public";
const MAX_PAGE_BYTES: usize = 256 * 1024;
const MAX_SUBTASKS: usize = 200;

struct Folder<'a> {
    plan: &'a Plan,
    log: &'a Log,
    files: Files,
    /// What the folder may still take.
    room: Limits,
    /// By top folder and digest, so that equal resources are written once.
    places: HashMap<(&'static str, &'a str), String>,
    ids: HashMap<String, Ids>,
}

pub fn write(plan: &Plan, slug: &str, options: &Options, log: &Log) -> Result<Files, Problem> {
    let folder = Folder {
        plan,
        log,
        files: Files::default(),
        room: options.limits,
        places: HashMap::new(),
        ids: HashMap::new(),
    };
    let subtasks = subtasks::group(&plan.phases);
    if subtasks.len() > MAX_SUBTASKS {
        return Err(Problem::new(format!("the tasks would make more than {MAX_SUBTASKS} subtasks")));
    }
    folder.fill(&subtasks, slug, options).map_err(|error| {
        let error = match error {
            ArchiveError::TooLarge { .. } => {
                ArchiveError::TooLarge { limit: options.limits.max_unpacked_bytes }
            }
            ArchiveError::TooManyEntries { .. } => {
                ArchiveError::TooManyEntries { limit: options.limits.max_entries }
            }
            other => other,
        };
        Problem::new(format!("as a competition folder, {error}"))
    })
}

impl<'a> Folder<'a> {
    fn fill(
        mut self,
        subtasks: &'a [subtasks::Subtask<'a>],
        slug: &str,
        options: &Options,
    ) -> Result<Files, ArchiveError> {
        let (plan, log) = (self.plan, self.log);
        let mut body = definition::questions(&plan.questions);
        for subtask in subtasks {
            let program = self.place("scoring", &subtask.id, subtask.program())?;
            body += &definition::subtask(subtask, subtasks, &program, plan, log);
        }
        body += &self.phases(subtasks)?;
        if let Some(assets) = &plan.assets {
            self.offer(&format!("{PUBLIC}/assets"), assets, None)?;
        }
        let pages = self.pages()?;
        let terms = plan.terms.as_ref().map(|terms| self.page("terms.md".to_owned(), terms)).transpose()?;
        note_general_differences(plan, log);

        let mut top = Section(format!("# Imported from a {} bundle.\n\n", plan.platform.name()));
        top.set("slug", slug);
        top.set("title", &plan.title);
        top.set_some("summary", plan.description.as_deref().map(one_line));
        let listing = if plan.is_published { "public" } else { "unlisted" };
        top.set("listing", if options.draft { "draft" } else { listing });
        top.set("registration", if plan.needs_approval { "approval" } else { "open" });
        top.set_list("pages", pages);
        top.set_some("terms", terms);
        top.set_some("public", self.has(PUBLIC).then_some(PUBLIC));
        self.add(DEFINITION_FILE.to_owned(), (top.0 + &body).into())?;
        Ok(self.files)
    }

    fn phases(&mut self, subtasks: &'a [subtasks::Subtask<'a>]) -> Result<String, ArchiveError> {
        let plan = self.plan;
        let first =
            plan.phases.iter().filter(|phase| !phase.is_shut).min_by_key(|phase| phase.start.moment.instant);
        let always_offered: Vec<&str> =
            first.iter().flat_map(|phase| &phase.downloads).map(|(_, it)| it.digest.as_str()).collect();
        let (mut text, mut ids) = (String::new(), Ids::default());
        for (position, phase) in plan.phases.iter().enumerate() {
            let id = ids.next(&phase.title, "phase");
            let mut rounds = Vec::new();
            for subtask in subtasks {
                let Some((_, task)) = subtask.rounds.iter().find(|(own, _)| *own == position) else {
                    continue;
                };
                let name = if phase.tasks.len() == 1 { id.clone() } else { format!("{id}-{}", subtask.id) };
                let gold = task.gold.as_ref().map(|gold| self.place("gold", &name, gold)).transpose()?;
                let solution =
                    task.solution.as_ref().map(|it| self.place("solutions", &name, it)).transpose()?;
                rounds.push((subtask.id.as_str(), RoundPlaces { gold, solution }));
            }

            // The first phase's downloads serve all along. Those of a later one wait for it.
            let is_first = first.is_some_and(|first| std::ptr::eq(first, phase));
            let place = if is_first { PUBLIC.to_owned() } else { format!("inputs/{id}") };
            let mut offered: HashSet<&str> = always_offered.iter().copied().filter(|_| !is_first).collect();
            let mut names = Ids::default();
            for (kind, download) in
                phase.downloads.iter().filter(|(_, download)| offered.insert(&download.digest))
            {
                let name = names
                    .keep(kind)
                    .unwrap_or_else(|| names.next(&format!("{kind} {}", download.name()), "data"));
                self.offer(&format!("{place}/{name}"), download, (!is_first).then_some(phase))?;
            }
            let inputs = (!is_first && self.has(&place)).then_some(place.as_str());
            if inputs.is_some() {
                self.log.changed(
                    phase.line,
                    format!("The downloads of {:?} are offered from its opening.", phase.title),
                );
            }
            text += &definition::phase(phase, &id, inputs, &rounds, subtasks.len(), plan);
        }
        Ok(text)
    }

    /// Writes a resource below `top`, unless it is there already.
    fn place(
        &mut self,
        top: &'static str,
        name: &str,
        resource: &'a Resource,
    ) -> Result<String, ArchiveError> {
        // Those that the bundle lacks have the same digest.
        let key = (top, if resource.files.is_empty() { &*resource.path } else { &*resource.digest });
        if let Some(place) = self.places.get(&key) {
            return Ok(place.clone());
        }
        let ids = self.ids.entry(top.to_owned()).or_default();
        let place = format!("{top}/{}", ids.keep(name).unwrap_or_else(|| ids.next(name, "data")));
        for (name, bytes) in resource.files.iter() {
            self.add(format!("{place}/{name}"), bytes.clone())?;
        }
        self.places.insert(key, place.clone());
        Ok(place)
    }

    /// Writes a download, but puts aside the files that hold secret gold.
    fn offer(&mut self, place: &str, download: &Resource, from: Option<&Phase>) -> Result<(), ArchiveError> {
        let revealing = secrecy::revealing(download, from, &self.plan.phases, self.log);
        let withheld: HashSet<&str> = revealing.iter().map(|(name, _)| *name).collect();
        for (name, bytes) in download.files.iter() {
            let aside = if withheld.contains(name) { "withheld/" } else { "" };
            self.add(format!("{aside}{place}/{name}"), bytes.clone())?;
        }
        for files in revealing.chunk_by(|(_, one), (_, other)| one == other) {
            let message = format!(
                "{:?} holds the reference data of {:?}, in {}. That is kept in withheld/{place}, and not offered. If \
                 the answers are meant to be public, move it to {place} and set publish_gold = true.",
                download.path,
                files[0].1,
                listed(files.iter().map(|(name, _)| *name)),
            );
            self.log.decide(None, message);
        }
        Ok(())
    }

    fn pages(&mut self) -> Result<Vec<String>, ArchiveError> {
        let plan = self.plan;
        let cut_short = plan.description.iter().filter(|text| one_line(text).ends_with('…')).cloned();
        let sections = plan.about.iter().map(|(heading, text)| format!("## {}\n\n{text}", escaped(heading)));
        let markdown = cut_short.chain(sections).collect::<Vec<_>>().join("\n\n");
        let about = Page { title: "About".to_owned(), line: 1, markdown, is_restricted: false };

        let (mut ids, mut paths) = (Ids::default(), Vec::new());
        for page in plan.pages.iter().chain([&about]).filter(|page| !page.markdown.is_empty()) {
            paths.push(self.page(format!("pages/{}.md", ids.next(&page.title, "page")), page)?);
        }
        Ok(paths)
    }

    /// A text that cannot be a page is a download, to which the page refers.
    fn page(&mut self, path: String, page: &Page) -> Result<String, ArchiveError> {
        let mut text = page.with_heading();
        let reason = match text.len() {
            _ if page.is_restricted => Some("has links, and CodaLab showed it only to admitted participants"),
            length if length > MAX_PAGE_BYTES => Some("is too long for a page"),
            _ => None,
        };
        if let Some(reason) = reason {
            let message =
                format!("The page {:?} {reason}. It is now the download {PUBLIC}/{path}.", page.title);
            let advice = if page.is_restricted {
                format!(" If anyone may read it, move it to {path}.")
            } else {
                String::new()
            };
            self.log.decide(page.line, message + &advice);
            self.add(format!("{PUBLIC}/{path}"), text.into())?;
            let heading = escaped(&page.title);
            text = format!(
                "# {heading}\n\nThis text is `{path}` in the competition's download, which teams get on the data page.\n"
            );
        }
        self.add(path.clone(), text.into())?;
        Ok(path)
    }

    fn has(&self, place: &str) -> bool {
        self.files.names().any(|name| name.strip_prefix(place).is_some_and(|rest| rest.starts_with('/')))
    }

    /// The folder must be one that can be written to a disk, and read again within the limits.
    fn add(&mut self, name: String, bytes: bytes::Bytes) -> Result<(), ArchiveError> {
        let room = &mut self.room;
        if name.len() > room.max_name_bytes {
            return Err(ArchiveError::NameTooLong { name, limit: room.max_name_bytes });
        }
        if name.matches('/').count() > room.max_depth {
            return Err(ArchiveError::TooDeep { name, limit: room.max_depth });
        }
        if let Some(file) =
            name.match_indices('/').map(|(slash, _)| &name[..slash]).find(|it| self.files.get(it).is_some())
        {
            return Err(ArchiveError::Duplicate { name: file.to_owned() });
        }
        room.max_entries =
            room.max_entries.checked_sub(1).ok_or(ArchiveError::TooManyEntries { limit: 0 })?;
        room.max_unpacked_bytes = room
            .max_unpacked_bytes
            .checked_sub(bytes.len() as u64)
            .ok_or(ArchiveError::TooLarge { limit: 0 })?;
        self.files.insert(name, bytes);
        Ok(())
    }
}

fn note_general_differences(plan: &Plan, log: &Log) {
    if plan.phases.iter().any(|phase| matches!(phase.counts, Counts::Chosen | Counts::ChosenMany)) {
        log.changed(
            None,
            "A team chooses what stands on the board. Until it does, its last entry stands there.",
        );
    }
    if plan.phases.iter().any(|phase| phase.tasks.len() > 1) {
        log.changed(None, "In a phase with several tasks, each has its own quota and its own boards.");
    }
    if plan.terms.is_none() {
        log.decide(None, "There are no terms, so teams accept none. Add `terms` if you have any.");
    }
}
