//! A competition folder, read once: its definition, its gold and its pages.

mod loader;

use std::collections::HashMap;
use std::fmt;

use tallyard_scorer::{Files, Gold, Measure, Problem, Problems};

use crate::wording::{quoted, some_of};
use crate::{DEFINITION_FILE, Definition, PublicPart, Round, Split, Subtask, paths};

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
        loader::load(&files)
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
