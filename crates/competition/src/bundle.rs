//! A competition folder, read once: its definition, its gold and its pages.

use std::collections::HashMap;
use std::fmt;

use tallyard_scorer::{Files, Gold, Measure, Problem, Problems};

use crate::wording::{quoted, some_of};
use crate::{DEFINITION_FILE, Definition, PublicPart, Round, Split, Subtask, archive, markdown, paths};

const MAX_PAGE_BYTES: usize = 256 * 1024;

/// Everything needed to run a competition. Methods that take a [`Round`] panic unless its subtask
/// and gold folder are those of a round of this bundle.
pub struct Bundle {
    pub definition: Definition,
    files: Files,
    source: String,
    /// By subtask id, then by folder: phases that share a folder share the parsed gold.
    golds: HashMap<String, HashMap<String, LoadedGold>>,
    /// By phase id, then by subtask id, for the rounds that have a public part.
    splits: HashMap<String, HashMap<String, LoadedSplit>>,
    pages: Vec<Page>,
    terms: Option<Page>,
}

struct LoadedGold {
    gold: Gold,
    files: Files,
    scoring_key: String,
}

struct LoadedSplit {
    split: Split,
    measures: Vec<Measure>,
    scoring_key: String,
}

/// A rendered Markdown file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Page {
    /// From the file's name; safe in an address.
    pub id: String,
    /// The opening `# Heading`, which is then not in `html`; or else from the file's name.
    pub title: String,
    pub html: String,
}

impl Bundle {
    /// Reads a competition folder, or lists all that keeps it from being read.
    pub fn load(files: Files) -> Result<Self, Problems> {
        let files = competition_folder(&files)?;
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
        Ok(Self { definition, files, source, golds, splits, pages, terms })
    }

    /// The whole folder, gold included.
    pub fn files(&self) -> &Files {
        &self.files
    }

    /// The files that the definition names, without whatever else its organizers keep in the folder.
    pub fn named_files(&self) -> Files {
        let definition = &self.definition;
        let mut places = vec![DEFINITION_FILE];
        places.extend(
            definition.pages.iter().chain(&definition.terms).chain(&definition.public).map(String::as_str),
        );
        places.extend(definition.subtasks.iter().filter_map(|subtask| subtask.program.as_deref()));
        for round in definition.rounds() {
            places.push(&round.gold);
            places.extend(round.solution.as_deref());
            places.extend(round.inputs.as_deref());
            places
                .extend(round.active.iter().flat_map(|active| [active.pool.as_str(), active.texts.as_str()]));
            if let Some(PublicPart::List(path)) = &round.public_part {
                places.push(path);
            }
        }
        self.files.filter(|name| places.iter().any(|place| paths::relative_to(name, place).is_some()))
    }

    /// The text of `competition.toml`.
    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn gold(&self, round: &Round) -> &Gold {
        &self.loaded(round).gold
    }

    /// The subtask's files in the round's gold folder, named from there.
    pub fn gold_files(&self, round: &Round) -> Files {
        self.loaded(round).files.clone()
    }

    /// The whole folder with some of a round's gold files replaced. `None` if it has no file of such a name.
    pub fn with_gold(&self, round: &Round, gold: &Files) -> Option<Files> {
        let mut files = self.files.clone();
        for (name, bytes) in gold.iter() {
            self.loaded(round).files.get(name)?;
            files.insert(path_at(&self.files, &round.gold, name), bytes.clone());
        }
        Some(files)
    }

    /// The subtask's files in the round's inputs folder, named from there.
    pub fn inputs(&self, round: &Round) -> Files {
        let taken = round.inputs.as_ref().map(|place| files_of(&self.files, place, self.subtask(round)));
        taken.unwrap_or_default()
    }

    /// The files of the `public` folder, named from there.
    pub fn public_files(&self) -> Files {
        self.definition.public.as_ref().map(|place| paths::files_at(&self.files, place)).unwrap_or_default()
    }

    pub fn pages(&self) -> &[Page] {
        &self.pages
    }

    pub fn terms(&self) -> Option<&Page> {
        self.terms.as_ref()
    }

    /// A digest of the scorer's signature, the gold and its split: entries need scoring again when it changes.
    pub fn scoring_key(&self, round: &Round) -> &str {
        self.loaded_split(round).map_or(&self.loaded(round).scoring_key, |loaded| &loaded.scoring_key)
    }

    pub fn split(&self, round: &Round) -> Option<&Split> {
        self.loaded_split(round).map(|loaded| &loaded.split)
    }

    /// The scorer's measures, primary first, less those that a part of the gold has no value for.
    pub fn measures(&self, round: &Round) -> &[Measure] {
        self.loaded_split(round).map_or(self.subtask(round).scorer.measures(), |loaded| &loaded.measures)
    }

    fn loaded_split(&self, round: &Round) -> Option<&LoadedSplit> {
        self.splits.get(&round.phase)?.get(&round.subtask)
    }

    pub fn subtask(&self, round: &Round) -> &Subtask {
        self.definition.subtask(&round.subtask).expect("the round is one of this bundle")
    }

    fn loaded(&self, round: &Round) -> &LoadedGold {
        &self.golds[&round.subtask][&round.gold]
    }
}

/// Shows no contents, so that gold cannot reach a log.
impl fmt::Debug for Bundle {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Bundle").field("slug", &self.definition.slug).finish_non_exhaustive()
    }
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

pub(crate) fn text_of<'a>(path: &str, bytes: &'a [u8]) -> Result<&'a str, Problem> {
    std::str::from_utf8(bytes).map_err(|error| Problem {
        line: Some(bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count()),
        ..Problem::in_file(path, "this is not UTF-8 text; save the file as UTF-8")
    })
}

fn files_of(files: &Files, place: &str, subtask: &Subtask) -> Files {
    paths::files_at(files, place).filter(|name| subtask.files.matches(name))
}

/// A scorer's problems with the files at `place`, as seen from the competition's folder.
pub(crate) fn located(files: &Files, place: &str, found: &Problems) -> Problems {
    let locate = |problem: &Problem| {
        let file = match &problem.file {
            Some(name) => path_at(files, place, name),
            None => place.to_owned(),
        };
        Problem { file: Some(file), ..problem.clone() }
    };
    // Only a full list omits any, so the padding is counted and never listed.
    let padding = std::iter::repeat_n(Problem::new(""), found.omitted());
    found.iter().map(locate).chain(padding).collect()
}

/// The whole path of a file that was named from `place`, a folder or the file itself.
pub(crate) fn path_at(files: &Files, place: &str, name: &str) -> String {
    if files.get(place).is_some() { place.to_owned() } else { format!("{place}/{name}") }
}

/// Why there is nothing at `place`, if that is so.
pub(crate) fn absence(files: &Files, place: &str) -> Option<String> {
    if files.names().any(|name| paths::relative_to(name, place).is_some()) {
        return None;
    }
    let depth = place.matches('/').count();
    let mut alike: Vec<&str> = files
        .names()
        .map(|name| name.match_indices('/').nth(depth).map_or(name, |(slash, _)| &name[..slash]))
        .collect();
    alike.dedup();
    let advice = match tallyard_scorer::nearest(place, alike.iter().copied()) {
        Some(near) => format!("did you mean {}?", quoted(near)),
        None => format!("the folder has {}", some_of(alike)),
    };
    Some(format!("there is no file at {}; {advice}", quoted(place)))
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
