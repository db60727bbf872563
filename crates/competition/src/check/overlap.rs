//! Which files give a gold away. For a built-in scorer contents decide, never names.

use std::collections::{HashMap, HashSet};

use tallyard_scorer::{Files, Judgements, Problem, Problems};

use super::program_copies::ProgramCopies;
use crate::archive::{self, ArchiveError, Limits};
use crate::bundle::path_at;
use crate::{Bundle, Round};

/// Files that participants get at some time.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source<'a> {
    /// The `public` folder, the pages and the terms.
    Public,
    Inputs {
        subtask: &'a str,
        place: &'a str,
    },
    Gold {
        subtask: &'a str,
        place: &'a str,
    },
}

impl<'a> Source<'a> {
    fn gold(round: &'a Round) -> Self {
        Self::Gold { subtask: &round.subtask, place: &round.gold }
    }
}

/// Compares on demand, and each pair once, however many rounds share the files.
pub(super) struct Overlap<'a> {
    bundle: &'a Bundle,
    opened: HashMap<Source<'a>, Files>,
    revealing: HashMap<(Source<'a>, Source<'a>), Vec<String>>,
    /// About archives that could not be looked into, and copies that may or may not be answers.
    pub warnings: Problems,
}

impl<'a> Overlap<'a> {
    pub fn new(bundle: &'a Bundle) -> Self {
        Self { bundle, opened: HashMap::new(), revealing: HashMap::new(), warnings: Problems::default() }
    }

    /// The public files that hold the secret round's answers.
    pub fn in_public(&mut self, secret: &'a Round) -> Vec<String> {
        let bundle = self.bundle;
        let definition = &bundle.definition;
        self.compare(secret, Source::Public, || {
            let places = || definition.public.iter().chain(&definition.pages).chain(&definition.terms);
            bundle
                .files()
                .filter(|name| places().any(|place| crate::paths::relative_to(name, place).is_some()))
        })
    }

    /// The inputs of `other` that hold the secret round's answers.
    pub fn in_inputs(&mut self, secret: &'a Round, other: &'a Round) -> Vec<String> {
        let (bundle, Some(place)) = (self.bundle, &other.inputs) else { return Vec::new() };
        let source = Source::Inputs { subtask: &other.subtask, place };
        self.compare(secret, source, || with_whole_paths(bundle, place, &bundle.inputs(other)))
    }

    /// Whether publishing the gold of `other` would publish answers of the secret round.
    pub fn in_gold(&mut self, secret: &'a Round, other: &'a Round) -> bool {
        self.holds(other, secret) || self.is_same_gold(secret, other)
    }

    /// Whether the two rounds score some of the same answers. Across subtasks that takes both
    /// directions: relations carry tags, yet a score for relations says nothing about tags.
    pub fn is_same_gold(&mut self, one: &'a Round, other: &'a Round) -> bool {
        if one.subtask == other.subtask {
            self.holds(one, other) || self.holds(other, one)
        } else {
            self.holds(one, other) && self.holds(other, one)
        }
    }

    fn holds(&mut self, holder: &'a Round, secret: &'a Round) -> bool {
        let bundle = self.bundle;
        let files = || with_whole_paths(bundle, &holder.gold, &bundle.gold_files(holder));
        Source::gold(holder) == Source::gold(secret)
            || !self.compare(secret, Source::gold(holder), files).is_empty()
    }

    fn compare(
        &mut self,
        secret: &'a Round,
        source: Source<'a>,
        files: impl FnOnce() -> Files,
    ) -> Vec<String> {
        let compare = || {
            let files = self.opened.entry(source).or_insert_with(|| open_zips(files(), &mut self.warnings));
            if files.is_empty() {
                return Vec::new();
            }
            if let Some(program) = self.bundle.subtask(secret).scorer.program() {
                let copies = ProgramCopies::find(program, &self.bundle.gold_files(secret), files);
                if copies.are_answers {
                    return copies.names;
                }
                if !copies.names.is_empty() && !matches!(source, Source::Gold { .. }) {
                    self.warnings.push(copies.doubt(secret));
                }
                return Vec::new();
            }
            let revealing = self.bundle.gold(secret).revealed_by(files);
            if revealing.is_empty() { exact_copies(self.bundle, secret, files) } else { revealing }
        };
        self.revealing.entry((Source::gold(secret), source)).or_insert_with(compare).clone()
    }
}

fn with_whole_paths(bundle: &Bundle, place: &str, files: &Files) -> Files {
    files.iter().map(|(name, bytes)| (path_at(bundle.files(), place, name), bytes.clone())).collect()
}

/// The net under the scorer's own test, which may need more items than a small gold has. It takes
/// most of the gold, because a document without annotations can rightly equal its input.
fn exact_copies(bundle: &Bundle, secret: &Round, files: &Files) -> Vec<String> {
    if bundle.gold(secret).judgements().is_some_and(Judgements::is_empty) {
        return Vec::new();
    }
    let gold_files = bundle.gold_files(secret);
    let expected = bundle.gold(secret).expected_files();
    // A learning curve expects each of the gold's files inside a folder for each size.
    let gold_file =
        |name: &str| crate::paths::folders_above(name).find_map(|it| gold_files.get(&name[it.len()..]));
    let answers = expected.iter().filter_map(|name| gold_file(name)).filter(|bytes| !bytes.is_empty());
    let answers: HashSet<&[u8]> = answers.map(|bytes| &bytes[..]).collect();
    let lengths: HashSet<usize> = answers.iter().map(|bytes| bytes.len()).collect();
    let copies: HashMap<&[u8], &str> = (files.iter().map(|(name, bytes)| (&bytes[..], name)))
        .filter(|(bytes, _)| lengths.contains(&bytes.len()) && answers.contains(bytes))
        .collect();
    if copies.len() * 2 <= answers.len() {
        return Vec::new();
    }
    let mut names: Vec<String> = copies.into_values().map(str::to_owned).collect();
    names.sort();
    names
}

/// Replaces each zip by its files, since data is often offered zipped. All share one allowance.
fn open_zips(files: Files, unopened: &mut Problems) -> Files {
    const MAX_NESTING: usize = 3;
    let mut limits = Limits::competition();
    let mut opened = Files::default();
    let mut waiting: Vec<_> = files.iter().map(|(name, bytes)| (name.to_owned(), bytes.clone(), 0)).collect();
    while let Some((name, bytes, nesting)) = waiting.pop() {
        if !archive::is_archive(&name, &bytes) {
            opened.insert(name, bytes);
            continue;
        }
        let reason = match archive::read_zip(bytes, &limits) {
            Ok(inner) if nesting < MAX_NESTING => {
                for (inner_name, bytes) in inner.iter() {
                    limits.max_entries -= 1;
                    limits.max_unpacked_bytes -= bytes.len() as u64;
                    waiting.push((format!("{name}/{inner_name}"), bytes.clone(), nesting + 1));
                }
                continue;
            }
            Err(ArchiveError::Empty) => continue,
            Ok(_) => format!("it is inside {MAX_NESTING} other zips"),
            Err(error) => error.to_string(),
        };
        unopened.push(Problem::in_file(&name, format!("this was not searched for gold: {reason}")));
    }
    opened
}
