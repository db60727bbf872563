//! Which units the annotation sets have in common.

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::{Annotation, Annotations};
use crate::files::stem;
use crate::problem::quoted;
use crate::{Gold, Problem, Problems};

/// One set's version of a unit.
pub(super) struct Version<'a> {
    /// The same for all versions of the unit.
    unit: usize,
    pub file: &'a str,
    pub id: &'a str,
    pub vote: Vote,
}

/// A set, and one of its distinct annotations.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Vote {
    pub set: usize,
    position: usize,
}

impl Vote {
    pub fn annotation(self, sets: &[Annotations]) -> &Annotation {
        &sets[self.set].distinct[self.position]
    }
}

/// Every set's units, with the versions of each side by side.
pub(super) struct Overlap<'a>(Vec<Version<'a>>);

impl<'a> Overlap<'a> {
    /// Units are the same if their ids and their files' names are, whatever the extensions. Sets of one file each
    /// may name it as they like.
    pub fn new(golds: &'a [Gold], sets: &[Annotations]) -> Self {
        let names: Vec<_> = golds.iter().map(Gold::unit_names).collect();
        let are_lone_files = names.iter().all(|names| names.iter().all(|(file, _)| *file == names[0].0));
        let mut units = IndexSet::with_capacity_and_hasher(names[0].len(), RandomState::default());
        let mut versions = Vec::with_capacity(names.iter().map(Vec::len).sum());
        for (set, names) in names.into_iter().enumerate() {
            let (may_be_whole_file, mut next) = (names.len() == 1 || !are_lone_files, 0);
            for ((file, id), &position) in names.into_iter().zip(&sets[set].units) {
                let is_whole_file = may_be_whole_file && [file, stem(file)].contains(&id);
                let key = ((!are_lone_files).then(|| stem(file)), (!is_whole_file).then_some(id));
                // Sets usually come in one order, which spares a hash.
                let unit = if units.get_index(next) == Some(&key) { next } else { units.insert_full(key).0 };
                next = unit + 1;
                versions.push(Version { unit, file, id, vote: Vote { set, position } });
            }
        }
        versions.sort_by_key(|version| version.unit);
        Self(versions)
    }

    /// The versions of each unit that has several, in the order of the sets.
    pub fn shared(&self) -> impl Iterator<Item = &[Version<'a>]> {
        self.0.chunk_by(|one, other| one.unit == other.unit).filter(|versions| versions.len() > 1)
    }

    /// Refuses versions that cannot be compared, and sets that share nothing.
    pub fn check(&self, names: &[String], sets: &[Annotations]) -> Result<(), Problems> {
        let mut problems = Problems::default();
        for versions in self.shared() {
            for (position, Version { file, id, vote, .. }) in versions.iter().enumerate() {
                let fault = versions[..position].iter().find_map(|earlier| {
                    if earlier.vote.set == vote.set {
                        return Some(format!("is in {} too", earlier.file));
                    }
                    let differs = !earlier.vote.annotation(sets).lines_up_with(vote.annotation(sets));
                    differs.then(|| {
                        format!("has other text than in the set {}", quoted(&names[earlier.vote.set]))
                    })
                });
                if let Some(fault) = fault {
                    let message =
                        format!("in the set {}, the unit {} {fault}", quoted(&names[vote.set]), quoted(id));
                    problems.push(Problem::in_file(file, message));
                }
            }
        }
        if self.shared().next().is_none() {
            problems.push(Problem::new(
                "no two sets have a unit in common; they must use the same file names and ids",
            ));
        }
        problems.into_result(())
    }
}
