//! Definition mining after Fišer, Pollak and Vintar (2010): three sources of candidates, and a filter.
//!
//! The systems propose sentences, or label each as a definition or not.

pub(crate) mod filter;
pub(crate) mod hypernyms;
pub(crate) mod keyness;
mod language;
pub(crate) mod lottery;
pub(crate) mod miner;
pub(crate) mod patterns;

use tallyard_scorer::worksheet::{
    Items, Subject, Worksheet, has_column, read_lines, read_sentences, read_table, write_proposal,
};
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
    let input = job.own_input()?;
    match (job.scorer.map(Scorer::worksheet).transpose()?, job.scorer.and_then(Scorer::yes_and_no)) {
        (Some(Worksheet::Items(items)), Some([yes, no])) => {
            let mut is_found =
                find(&texts_to_label(&*items, &input)?)?.into_iter().map(|sources| !sources.is_empty());
            items.answer(&input, &mut |_| if is_found.next() == Some(true) { yes } else { no }.to_owned())
        }
        (Some(worksheet), _) if !matches!(&worksheet, Worksheet::Items(items) if items.subject() == Subject::Candidate) =>
        {
            let message = "this system proposes candidates, or chooses between two labels of which one is `positive` or \
                           \"yes\"; the scorer's task is neither";
            Err(Problem::new(message).into())
        }
        _ => {
            let texts = read_sentences(&input)?;
            let findings = find(&texts)?;
            let rows = texts.iter().zip(&findings);
            let rows: Vec<_> =
                rows.flat_map(|(text, sources)| sources.iter().map(move |it| [&**text, &**it])).collect();
            if rows.is_empty() {
                return Err(Problem::new("this system found no sentence, and a submission needs one").into());
            }
            Ok(write_proposal(&input, &rows))
        }
    }
}

/// A table's column `text` or, without one, all that a row says.
fn texts_to_label(items: &dyn Items, input: &Files) -> Result<Vec<String>, Problems> {
    let mut texts = Vec::new();
    for (name, bytes) in input.iter() {
        if has_column(name, bytes, "text") {
            texts.extend(read_table(name, bytes, ["text"])?.into_iter().map(|[text]| text));
        } else {
            items.answer(&input.filter(|other| other == name), &mut |text| {
                texts.push(text.to_owned());
                String::new()
            })?;
        }
    }
    Ok(texts)
}

impl Corpus<'_> {
    /// The numbered lines of each training file that is named `name`, or lies in a folder of that name.
    fn resource(&self, name: &str) -> Result<Vec<Vec<(usize, String)>>, Problem> {
        let is_named =
            |path: &str| path.to_lowercase().split('/').any(|part| part.split('.').next() == Some(name));
        let files = self.job.train()?.filter(is_named);
        if files.is_empty() {
            return Err(Problem::in_file(&format!("{name}.txt"), "this system needs this file in --train"));
        }
        files.iter().map(|(path, bytes)| read_lines(path, bytes)).collect()
    }
}
