//! Definition mining after Fišer, Pollak and Vintar (2010): three sources of candidates, and a filter.
//!
//! The systems propose sentences, or label those of a table `yes` or `no`.

pub(crate) mod filter;
pub(crate) mod hypernyms;
pub(crate) mod keyness;
mod language;
pub(crate) mod lottery;
pub(crate) mod miner;
pub(crate) mod patterns;

use tallyard_scorer::worksheet::{Subject, Worksheet, read_lines, read_sentences, write_proposal};
use tallyard_scorer::{Files, Problem, Problems, Scorer};

use self::language::{Language, Word};
use crate::Job;

/// The input's sentences, tagged.
struct Corpus<'a> {
    job: &'a Job<'a>,
    language: Language,
    sentences: Vec<Vec<Word>>,
}

/// For each sentence, the names of the sources that propose it.
type Findings = Vec<Vec<String>>;

fn found_by(source: &str, verdicts: Vec<bool>) -> Findings {
    verdicts.into_iter().map(|is_found| Vec::from_iter(is_found.then(|| source.to_owned()))).collect()
}

fn mine(job: &Job, find: impl FnOnce(&Corpus) -> Result<Findings, Problems>) -> Result<Files, Problems> {
    let language = Language::read(job.language)?;
    let find = |texts: &[String]| {
        let sentences = job.each("Tagging", texts).map(|text| language.analyse(text)).collect();
        find(&Corpus { job, language, sentences })
    };
    match job.scorer.map(Scorer::worksheet).transpose()? {
        Some(Worksheet::Items(items)) if items.subject() == Subject::Item => {
            let mut texts = Vec::new();
            items.answer(job.input, &mut |text| {
                texts.push(text.to_owned());
                String::new()
            })?;
            let mut is_found = find(&texts)?.into_iter().map(|sources| !sources.is_empty());
            items.answer(job.input, &mut |_| {
                if is_found.next() == Some(true) { "yes" } else { "no" }.to_owned()
            })
        }
        _ => {
            let texts = read_sentences(job.input)?;
            let findings = find(&texts)?;
            let rows = texts.iter().zip(&findings);
            let rows: Vec<_> =
                rows.flat_map(|(text, sources)| sources.iter().map(move |it| [&**text, &**it])).collect();
            if rows.is_empty() {
                return Err(Problem::new("this system found no sentence, and a submission needs one").into());
            }
            Ok(write_proposal(job.input, &rows))
        }
    }
}

impl Corpus<'_> {
    /// The numbered lines of each training file whose name, or folder's name, starts with `name`.
    fn resource(&self, name: &str) -> Result<Vec<Vec<(usize, String)>>, Problem> {
        let is_named = |path: &str| path.to_lowercase().split('/').any(|part| part.starts_with(name));
        let files = self.job.train()?.filter(is_named);
        if files.is_empty() {
            return Err(Problem::in_file(&format!("{name}.txt"), "this system needs this file in --train"));
        }
        files.iter().map(|(path, bytes)| read_lines(path, bytes)).collect()
    }
}
