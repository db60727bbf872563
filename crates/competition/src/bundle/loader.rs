//! Reads all that a definition names, and gathers every problem on the way.

use std::collections::HashMap;

use tallyard_scorer::{Files, Problem, Problems};

use super::{Bundle, LoadedGold, LoadedSplit, Page, absence, located, text_of};
use crate::wording::{quoted, some_of};
use crate::{DEFINITION_FILE, Definition, Round, Split, Subtask, archive, markdown, paths};

const MAX_PAGE_BYTES: usize = 256 * 1024;

pub(super) fn load(files: &Files) -> Result<Bundle, Problems> {
    let files = competition_folder(files)?;
    let source =
        text_of(DEFINITION_FILE, files.get(DEFINITION_FILE).map_or(&[][..], |bytes| bytes))?.to_owned();
    let mut definition = Definition::parse(&source)?;
    let problems = crate::programs::attach(&mut definition, &files);

    let mut loader = Loader { definition: &definition, files: &files, problems };
    let pages = loader.pages();
    let terms = definition.terms.as_ref().and_then(|path| loader.page(path));
    loader.find_downloads();
    let golds: HashMap<_, _> =
        definition.subtasks.iter().map(|subtask| (subtask.id.clone(), loader.golds(subtask))).collect();
    let splits = loader.splits(&golds);
    if !loader.problems.is_empty() {
        return Err(loader.problems);
    }
    Ok(Bundle { definition, files, source, golds, splits, pages, terms })
}

/// The outermost folder that has a definition.
fn competition_folder(files: &Files) -> Result<Files, Problem> {
    let found: Vec<&str> = files.names().filter(|name| paths::base_name(name) == DEFINITION_FILE).collect();
    let mut folders = found.iter().map(|name| paths::folder_of(name));
    match folders.find(|folder| found.iter().all(|name| name.starts_with(folder))) {
        Some(folder) => Ok(paths::files_at(files, folder.trim_end_matches('/'))),
        None if found.is_empty() => {
            Err(Problem::new(format!("there is no {DEFINITION_FILE}; found {}", some_of(files.names()))))
        }
        None => Err(Problem::new(format!("there are several competitions ({}); send one", some_of(found)))),
    }
}

struct Loader<'a> {
    definition: &'a Definition,
    files: &'a Files,
    problems: Problems,
}

impl Loader<'_> {
    /// Rounds share folders, and so their faults.
    fn report(&mut self, problem: Problem) {
        if !self.problems.iter().any(|known| *known == problem) {
            self.problems.push(problem);
        }
    }

    fn pages(&mut self) -> Vec<Page> {
        let mut pages: Vec<Page> = Vec::new();
        for path in &self.definition.pages {
            let Some(page) = self.page(path) else { continue };
            if pages.iter().any(|earlier| earlier.id == page.id) {
                let message =
                    format!("two pages would have the address {}; rename {}", quoted(&page.id), quoted(path));
                self.report(self.definition.problem_at_path(path, message));
            }
            pages.push(page);
        }
        pages
    }

    fn page(&mut self, path: &str) -> Option<Page> {
        let text = match self.files.get(path) {
            Some(bytes) if bytes.len() <= MAX_PAGE_BYTES => text_of(path, bytes).and_then(|text| {
                markdown::admit(text).map(|()| text).map_err(|reason| Problem::in_file(path, reason))
            }),
            Some(_) => Err(Problem::in_file(
                path,
                format!("a page may have {} KiB; split it", MAX_PAGE_BYTES / 1024),
            )),
            None => {
                let is_folder = || format!("{} is a folder; name each Markdown file", quoted(path));
                Err(self
                    .definition
                    .problem_at_path(path, absence(self.files, path).unwrap_or_else(is_folder)))
            }
        };
        let (title, html) = markdown::render_titled(text.map_err(|problem| self.report(problem)).ok()?);
        let stem = paths::stem(path);
        let id = match paths::slugify(stem) {
            slug if slug.is_empty() => format!("page-{}", &blake3::hash(stem.as_bytes()).to_hex()[..6]),
            slug => slug,
        };
        let from_name = || {
            let mut letters = stem.chars().map(|c| if matches!(c, '-' | '_') { ' ' } else { c });
            letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
        };
        Some(Page { id, title: title.unwrap_or_else(from_name), html })
    }

    fn find_downloads(&mut self) {
        let definition = self.definition;
        if let Some(place) = &definition.public
            && let Some(message) = absence(self.files, place)
        {
            self.report(definition.problem_at_path(place, message));
        }
        for round in definition.rounds() {
            if let Some(message) = round.inputs.as_ref().and_then(|place| absence(self.files, place)) {
                self.report(definition.problem_at_setting(round, "inputs", message));
            }
        }
    }

    fn golds(&mut self, subtask: &Subtask) -> HashMap<String, LoadedGold> {
        let mut golds = HashMap::new();
        let rounds = self.definition.rounds().filter(|round| round.subtask == subtask.id);
        for round in rounds.flat_map(|round| std::iter::once(round.clone()).chain(round.as_pool())) {
            golds.entry(round.gold.clone()).or_insert_with(|| self.gold(&round, subtask));
        }
        golds.into_iter().filter_map(|(place, gold)| Some((place, gold?))).collect()
    }

    fn splits(
        &mut self,
        golds: &HashMap<String, HashMap<String, LoadedGold>>,
    ) -> HashMap<String, HashMap<String, LoadedSplit>> {
        let mut splits: HashMap<_, HashMap<_, _>> = HashMap::new();
        for round in self.definition.rounds() {
            let loaded = golds.get(&round.subtask).and_then(|golds| golds.get(&round.gold));
            if let Some(split) = loaded.and_then(|loaded| self.split(round, loaded)) {
                splits.entry(round.phase.clone()).or_default().insert(round.subtask.clone(), split);
            }
        }
        splits
    }

    fn split(&mut self, round: &Round, loaded: &LoadedGold) -> Option<LoadedSplit> {
        let scorer = &self.definition.subtask(&round.subtask)?.scorer;
        let mut measures = scorer.measures().to_vec();
        measures.retain(|measure| !measure.whole_set_only);
        let part = round.public_part.as_ref()?;
        let split = match scorer.can_resample() {
            true => Split::of(part, &loaded.gold, self.files),
            false => Err(Problem::new(
                "a program scores the whole gold, so it has no public part; have it score each unit, and set \
                 `units` in its scorer",
            )
            .into()),
        };
        let problems = match split {
            _ if loaded.gold.judgements().is_some() => {
                Problem::new("judged candidates cannot be split, since an unjudged one is in neither part")
                    .into()
            }
            Ok(_) if measures.is_empty() => {
                Problem::new("this scorer cannot score a part of the gold").into()
            }
            Ok(split) => {
                let identity = format!("{}{}", loaded.scoring_key, split.fingerprint());
                return Some(LoadedSplit {
                    split,
                    measures,
                    scoring_key: blake3::hash(identity.as_bytes()).to_string(),
                });
            }
            Err(problems) => problems,
        };
        for problem in problems.iter() {
            let message = format!("subtask {}: {}", quoted(&round.subtask), problem.message);
            self.report(match problem.file {
                Some(_) => Problem { message, ..problem.clone() },
                None => self.definition.problem_at_setting(round, "public_part", message),
            });
        }
        None
    }

    fn gold(&mut self, round: &Round, subtask: &Subtask) -> Option<LoadedGold> {
        let files = paths::files_at(self.files, &round.gold)
            .filter(|name| subtask.files.matches(name) || subtask.scorer.needs_beside_gold(name));
        if files.is_empty() && round.has_gold() {
            let message = absence(self.files, &round.gold).unwrap_or_else(|| {
                format!(
                    "subtask {} takes the files {}, but {} has {}; change its `files`, or the phase's `subtasks`",
                    quoted(&subtask.id),
                    quoted(subtask.files.as_str()),
                    quoted(&round.gold),
                    some_of(paths::files_at(self.files, &round.gold).names()),
                )
            });
            self.report(self.definition.problem_at_setting(round, "gold", message));
            return None;
        }
        match subtask.scorer.load_gold(&files) {
            Ok(gold) => {
                let identity = format!("{}{}", archive::digest(&files), subtask.scorer.signature());
                Some(LoadedGold {
                    gold,
                    files,
                    scoring_key: blake3::hash(identity.as_bytes()).to_hex().to_string(),
                })
            }
            Err(problems) => {
                let place = if round.has_gold() { &round.gold } else { DEFINITION_FILE };
                self.problems.extend(located(self.files, place, &problems));
                None
            }
        }
    }
}
