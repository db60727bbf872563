//! A prediction: distinct sentences, and the sources that proposed each. It is read without the gold.

use indexmap::{IndexMap, IndexSet};

use super::{Candidate, SOURCE, TEXT};
use crate::formats::table::read_rows;
use crate::problem::Findings;
use crate::{Problem, Problems};

const MOST_SOURCES: usize = 200;
const LONGEST_SOURCE: usize = 100;
/// The source of the rows that name none.
const UNNAMED: &str = "(no source)";

#[derive(Default)]
pub(crate) struct Proposal {
    pub(super) sources: IndexSet<String>,
    pub(super) by_key: IndexMap<String, Proposed, foldhash::fast::RandomState>,
}

pub(super) struct Proposed {
    pub text: String,
    /// Places in [`Proposal::sources`].
    pub sources: Vec<usize>,
}

impl Proposal {
    pub(super) fn read(name: &str, bytes: &[u8], most: usize, findings: &mut Findings) -> Self {
        let mut has_sources = false;
        read_rows(name, bytes, &[TEXT, SOURCE], &mut Problems::default(), |_| {
            has_sources = true;
            Ok(())
        });
        let columns: &[&str] = if has_sources { &[TEXT, SOURCE] } else { &[TEXT] };
        let (mut proposal, mut repeats) = (Self::default(), 0_usize);
        read_rows(name, bytes, columns, &mut findings.errors, |row| {
            let source = if has_sources { row.get(1).text() } else { Ok("") };
            let source = source.map_err(|cause| format!("`{SOURCE}`: {cause}"))?;
            if source.chars().count() > LONGEST_SOURCE {
                return Err(format!("`{SOURCE}` may have {LONGEST_SOURCE} characters"));
            }
            if proposal.by_key.len() <= most && proposal.sources.len() <= MOST_SOURCES {
                repeats += usize::from(!proposal.add(Candidate::read(row.get(0))?, source));
            }
            Ok(())
        });
        let mut refuse = |message: String| findings.errors.push(Problem::in_file(name, message));
        if proposal.by_key.len() > most {
            refuse(format!("an entry may propose {most} sentences, and this one has more"));
        } else if proposal.sources.len() > MOST_SOURCES {
            refuse(format!("an entry may name {MOST_SOURCES} sources, and this one has more"));
        } else if proposal.by_key.is_empty() && findings.errors.is_empty() {
            findings.errors.push(Problem::in_file(name, "this table has no rows"));
        }
        if repeats > 0 {
            let message = format!("a repeated sentence counts once; repeated rows: {repeats}");
            findings.warnings.push(Problem::in_file(name, message));
        }
        proposal
    }

    /// False if this source has proposed the sentence before.
    pub(super) fn add(&mut self, Candidate { text, key }: Candidate, source: &str) -> bool {
        let name = if source.is_empty() { UNNAMED } else { source };
        let (source, _) = self.sources.insert_full(name.to_owned());
        let proposed = self.by_key.entry(key).or_insert(Proposed { text, sources: Vec::new() });
        let is_new = !proposed.sources.contains(&source);
        proposed.sources.extend(is_new.then_some(source));
        is_new
    }
}
