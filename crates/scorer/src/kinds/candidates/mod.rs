//! Sentences that systems propose and people judge afterwards. `docs/judging.md` has the rules.

mod judgements;
mod measures;
mod proposal;
mod sentence;
mod worksheet;

pub use judgements::Judgements;
use proposal::Proposal;
pub use sentence::Candidate;
pub use worksheet::{read_sentences, write_proposal};

use crate::formats::table::{TABLE_FILES, write_pairs};
use crate::kind::Kind;
use crate::pairing::{FileRules, pair_files};
use crate::problem::Findings;
use crate::settings::Settings;
use crate::worksheet::Worksheet;
use crate::{
    Answer, Columns, Explanation, Files, Formula, Mark, MarkedItem, Measure, Problems, Report, SettingsError,
    Statistics, Unit,
};

const TEXT: &str = "text";
const LABEL: &str = "label";
const SOURCE: &str = "source";

pub(crate) struct Candidates {
    question: String,
    max_candidates: usize,
}

impl Kind for Candidates {
    type Gold = Judgements;
    type Prediction = Proposal;

    fn from_settings(settings: &mut Settings) -> Result<Self, SettingsError> {
        settings.choice("format", &[("table", ())])?;
        // An unjudged candidate is in no part of the gold.
        for key in ["corpora", "folds", "sizes"] {
            if settings.unsigned::<toml::Value>(key)?.is_some() {
                let message = format!("candidates cannot have `{key}`; their `{SOURCE}` column groups them");
                return Err(SettingsError::new(key, message));
            }
        }
        let question = settings.unsigned::<String>("question")?;
        Ok(Self {
            question: question.unwrap_or_else(|| "Is this sentence a definition?".to_owned()),
            max_candidates: settings.get("max_candidates", 10_000)?,
        })
    }

    fn measures(&self) -> Vec<Measure> {
        measures::all()
    }

    fn default_files(&self) -> &'static str {
        TABLE_FILES
    }

    fn describe_format(&self) -> String {
        format!(
            "Send a table with one row for each sentence that you propose, and at most {} sentences. The column \
             `{TEXT}` holds the sentence. An optional column `{SOURCE}` names the pattern or method that found it. \
             Other columns are ignored.\n\nThe table is CSV, TSV or xlsx with a header row, a JSON list of objects, \
             or JSON Lines, as the file's extension says.\n\nJudges are asked of each sentence: {} Until they have \
             answered, it counts as neither right nor wrong.",
            self.max_candidates, self.question
        )
    }

    fn load_gold(&self, files: &Files) -> Result<Judgements, Problems> {
        Judgements::read(files, &self.question)
    }

    fn units(&self, gold: &Judgements) -> Vec<Unit> {
        let ids = (1..=gold.by_key.len()).map(|number| number.to_string()).chain(["unjudged".to_owned()]);
        ids.map(|id| Unit { document: format!("{}#{id}", gold.file), file: gold.file.clone(), id }).collect()
    }

    fn expected_files(&self, gold: &Judgements) -> Vec<String> {
        vec![gold.file.clone()]
    }

    fn read_prediction(&self, gold: &Judgements, files: &Files, findings: &mut Findings) -> Proposal {
        let file = pair_files(&[&gold.file], files, FileRules::ALL_NEEDED, findings).pop().flatten();
        file.map(|(name, bytes)| Proposal::read(name, bytes, self.max_candidates, findings))
            .unwrap_or_default()
    }

    fn score(&self, gold: &Judgements, proposal: &Proposal) -> Statistics {
        measures::statistics(gold, proposal)
    }

    fn explain(&self, gold: &Judgements, proposal: &Proposal, unit: usize) -> Explanation {
        let Some((key, judged)) = gold.by_key.get_index(unit) else { return Explanation::default() };
        let is_proposed = proposal.by_key.contains_key(key);
        let mark = match (judged.is_accepted, is_proposed) {
            (true, false) => Mark::Missing,
            (false, true) => Mark::Spurious,
            _ => Mark::Correct,
        };
        let answer = |is_given: bool| {
            (is_given || mark == Mark::Correct).then(|| Answer::new(judgements::label(is_given), ""))
        };
        let item = MarkedItem { mark, gold: answer(judged.is_accepted), predicted: answer(is_proposed) };
        Explanation { text: Some(judged.text.clone()), items: vec![item] }
    }

    fn credits(&self, statistics: &Statistics) -> Vec<f64> {
        measures::credits(statistics)
    }

    fn score_itself(&self, gold: &Judgements) -> Result<Statistics, Problems> {
        let mut best = Proposal::default();
        for (key, judged) in gold.by_key.iter().filter(|(_, judged)| judged.is_accepted) {
            best.add(Candidate { text: judged.text.clone(), key: key.clone() }, "");
        }
        Ok(self.score(gold, &best))
    }

    fn worksheet(&self) -> Option<Worksheet> {
        Some(Worksheet::Items(Box::new(worksheet::Sentences { most: self.max_candidates })))
    }

    fn sample_prediction(&self, gold: &Judgements) -> Files {
        let mut files = Files::default();
        write_pairs(
            &mut files,
            &gold.file,
            [TEXT, SOURCE],
            &[["Put a sentence of the inputs here.", "sample"]],
        );
        files
    }

    fn revealed_by(&self, gold: &Judgements, files: &Files) -> Vec<String> {
        files
            .iter()
            .filter(|(name, bytes)| gold.are_in(name, bytes))
            .map(|(name, _)| name.to_owned())
            .collect()
    }

    fn judgements(gold: &Judgements) -> Option<&Judgements> {
        Some(gold)
    }

    fn candidates(proposal: &Proposal) -> Vec<Candidate> {
        let all = proposal.by_key.iter();
        all.map(|(key, proposed)| Candidate { text: proposed.text.clone(), key: key.clone() }).collect()
    }

    fn formula(&self, measure: &str, columns: &Columns) -> Option<Formula> {
        measures::formula(measure, columns)
    }

    fn details(&self, columns: &Columns, totals: &[f64]) -> Report {
        Report { tables: vec![measures::table(columns, totals)], ..Report::default() }
    }
}
