//! Labelled links between mentions that are given. A token's row ends with its mention's tag and id, the id
//! of the mention that it depends on (its root), and the relation between the two.

use foldhash::{HashMap, HashSet};

use super::measures;
use super::relation_sheet::RelationSheet;
use super::scheme::{self, Scheme};
use super::tallies::{self, Tallies};
use super::vocabulary::{Label, LabelReader, Vocabulary};
use crate::formats::rows::{Layout, Rows};
use crate::kind::Kind;
use crate::problem::{Findings, quoted};
use crate::revelation::most_common;
use crate::settings::Settings;
use crate::worksheet::Worksheet;
use crate::{
    Answer, Columns, Explanation, Files, Formula, Measure, Problems, Report, SettingsError, Statistics, Unit,
};

pub(crate) struct Relations {
    scheme: Scheme,
    /// Only rows with one of these tags in the gold are scored. Without a list, all rows are.
    tags: Option<HashSet<String>>,
    /// The name of one more measure: `macro_f1` with ids taken as the same in every file.
    pooled_measure: Option<String>,
}

pub(crate) struct Gold {
    rows: Rows,
    /// For each row: its mention if the row is scored, and its relation.
    row_mentions: Vec<Option<u32>>,
    row_labels: Vec<Label>,
    /// In the order of their first rows, and so of their units.
    mentions: Vec<Mention>,
    answers: Answers,
}

/// An id within one file. Its links count in the unit where it starts.
struct Mention {
    id: u32,
    unit: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Link {
    mention: u32,
    root: u32,
    label: Label,
}

pub(crate) struct Answers {
    vocabulary: Vocabulary,
    ids: Vocabulary,
    links: Vec<Link>,
}

impl Gold {
    fn links_in<'a>(&self, answers: &'a Answers, unit: usize) -> &'a [Link] {
        let before =
            |unit| answers.links.partition_point(|link| self.mentions[link.mention as usize].unit < unit);
        &answers.links[before(unit)..before(unit + 1)]
    }
}

fn as_set(mut links: Vec<Link>) -> Vec<Link> {
    links.sort_unstable();
    links.dedup();
    links
}

/// Each token of a mention repeats its link.
fn push_new(links: &mut Vec<Link>, link: Link) {
    if links.last() != Some(&link) {
        links.push(link);
    }
}

impl Relations {
    fn pooled_f1(&self, gold: &Gold, prediction: &Answers) -> Option<f64> {
        let pooled = |answers: &Answers| {
            let by_id = |link: &Link| Link { mention: gold.mentions[link.mention as usize].id, ..*link };
            as_set(answers.links.iter().map(by_id).collect())
        };
        let mut tallies = Tallies::new(&self.scheme, &prediction.vocabulary);
        tallies.add_sets(&pooled(&gold.answers), &pooled(prediction), |link| link.label);
        tallies.builder.end_unit();
        let statistics = tallies.builder.finish();
        self.formula("macro_f1", statistics.columns())?(&statistics.totals(None))
    }
}

impl Kind for Relations {
    type Gold = Gold;
    type Prediction = Answers;

    fn from_settings(settings: &mut Settings) -> Result<Self, SettingsError> {
        settings.choice("format", &[("tokens", ())])?;
        let scheme = Scheme::from_settings(settings)?;
        if scheme.unscored.is_empty() {
            return Err(SettingsError::new(
                "unscored",
                "`unscored` must list the label of a row without a relation",
            ));
        }
        let tags = scheme::list(settings, "tags")?.map(HashSet::from_iter);
        let kind = Self { scheme, tags, pooled_measure: settings.optional("pooled_ids_measure")? };
        match &kind.pooled_measure {
            Some(name) if kind.measures().iter().filter(|measure| measure.name == *name).count() > 1 => {
                Err(SettingsError::new(
                    "pooled_ids_measure",
                    format!("another measure is named {}", quoted(name)),
                ))
            }
            _ => Ok(kind),
        }
    }

    fn measures(&self) -> Vec<Measure> {
        let pooled = self.pooled_measure.iter().map(|name| {
            let formula = "`macro_f1` with ids taken as the same in every file, so that equal triples of different \
                           files count once";
            Measure::new(name, formula, "That label scores 0").agrees_with("DeftEval's official scorer").whole_set_only("macro_f1")
        });
        let over_triples = |measure: Measure| Measure {
            formula: format!(
                "{}; the things counted are a file's different (root id, id, relation)",
                measure.formula
            ),
            agrees_with: None,
            ..measure
        };
        pooled
            .chain(measures::leading(&self.scheme).into_iter().chain(measures::trailing()).map(over_triples))
            .collect()
    }

    fn default_files(&self) -> &'static str {
        "*"
    }

    fn describe_format(&self) -> String {
        Layout::Tokens.describe("its tag, id, root id and relation")
            + " The tag and the id are given: your root id and relation are what is scored."
            + &self.scheme.describe()
    }

    fn load_gold(&self, files: &Files) -> Result<Gold, Problems> {
        let (mut reader, mut ids) = (LabelReader::for_gold(&self.scheme), Vocabulary::default());
        let (mut row_mentions, mut row_labels, mut mentions, mut links) = (vec![], vec![], vec![], vec![]);
        let mut numbers: HashMap<(usize, u32), u32> = HashMap::default();
        let rows = Rows::load(Layout::Tokens, files, |place, [tag, id, root, relation]| {
            let label = reader.read(relation)?;
            let mention = self.tags.as_ref().is_none_or(|tags| tags.contains(tag)).then(|| {
                let id = ids.insert(id);
                *numbers.entry((place.file, id)).or_insert_with(|| {
                    mentions.push(Mention { id, unit: place.unit });
                    mentions.len() as u32 - 1
                })
            });
            if let Some(mention) = mention.filter(|_| Some(label) != reader.vocabulary.unscored) {
                push_new(&mut links, Link { mention, root: ids.insert(root), label });
            }
            row_mentions.push(mention);
            row_labels.push(label);
            Ok(())
        })?;
        self.scheme.check_gold(&reader.vocabulary)?;
        Ok(Gold {
            rows,
            row_mentions,
            row_labels,
            mentions,
            answers: Answers { vocabulary: reader.vocabulary, ids, links: as_set(links) },
        })
    }

    fn units(&self, gold: &Gold) -> Vec<Unit> {
        gold.rows.units()
    }

    fn expected_files(&self, gold: &Gold) -> Vec<String> {
        gold.rows.file_names()
    }

    fn read_prediction(&self, gold: &Gold, files: &Files, findings: &mut Findings) -> Answers {
        let mut reader = LabelReader::for_prediction(&self.scheme, &gold.answers.vocabulary);
        let mut ids = gold.answers.ids.clone();
        let mut links = Vec::new();
        gold.rows.align(files, findings, |row, [_tag, _id, root, relation]| {
            let label = reader.read(relation)?;
            if let Some(mention) =
                gold.row_mentions[row].filter(|_| Some(label) != reader.vocabulary.unscored)
            {
                push_new(&mut links, Link { mention, root: ids.insert(root), label });
            }
            Ok(())
        });
        Answers { vocabulary: reader.vocabulary, ids, links: as_set(links) }
    }

    fn score(&self, gold: &Gold, prediction: &Answers) -> Statistics {
        let mut tallies = Tallies::new(&self.scheme, &prediction.vocabulary);
        for unit in 0..gold.rows.unit_rows().len() {
            let [gold_links, predicted_links] =
                [&gold.answers, prediction].map(|side| gold.links_in(side, unit));
            tallies.add_sets(gold_links, predicted_links, |link| link.label);
            tallies.builder.end_unit();
        }
        if let Some(name) = &self.pooled_measure {
            tallies.builder.whole_set(name, self.pooled_f1(gold, prediction));
        }
        tallies.builder.finish()
    }

    /// A link is drawn on its mention. A root in another sentence is shown by its id.
    fn explain(&self, gold: &Gold, prediction: &Answers, unit: usize) -> Explanation {
        let (text, tokens) = gold.rows.unit_text(unit);
        let mut by_id: HashMap<u32, Vec<_>> = HashMap::default();
        for (row, range) in tokens {
            if let Some(mention) = gold.row_mentions[row] {
                by_id
                    .entry(gold.mentions[mention as usize].id)
                    .or_default()
                    .push((gold.rows.text(row), range));
            }
        }
        let words = |id: u32| match by_id.get(&id) {
            Some(tokens) => tokens.iter().map(|(word, _)| *word).collect::<Vec<_>>().join(" "),
            None => prediction.ids.names[id as usize].clone(),
        };
        let answer = |link: &Link| {
            let id = gold.mentions[link.mention as usize].id;
            let mut ranges: Vec<_> =
                by_id.get(&id).into_iter().flatten().map(|(_, range)| range.clone()).collect();
            ranges.dedup_by(|next, kept| (next.start == kept.end + 1).then(|| kept.end = next.end).is_some());
            let relation = &prediction.vocabulary.names[link.label as usize];
            Answer::new(relation, format!("{} → {}", words(id), words(link.root))).at(ranges)
        };
        let items =
            tallies::mark_sets(gold.links_in(&gold.answers, unit), gold.links_in(prediction, unit), answer);
        Explanation { text: Some(text), items }
    }

    fn credits(&self, statistics: &Statistics) -> Vec<f64> {
        tallies::credits(&self.scheme, statistics)
    }

    fn score_itself(&self, gold: &Gold) -> Result<Statistics, Problems> {
        Ok(self.score(gold, &gold.answers))
    }

    /// Tags and ids are blanked too, since they may be the answers of another subtask.
    fn worksheet(&self) -> Option<Worksheet> {
        Some(Worksheet::Items(Box::new(RelationSheet { no_relation: self.scheme.unscored[0].clone() })))
    }

    fn sample_prediction(&self, gold: &Gold) -> Files {
        gold.rows.sample(&["O", "-1", "-1", self.scheme.placeholder()])
    }

    fn check_inputs(&self, gold: &Gold, inputs: &Files) -> Problems {
        gold.rows.check_inputs(inputs)
    }

    fn revealed_by(&self, gold: &Gold, files: &Files) -> Vec<String> {
        let labels = &gold.row_labels;
        let common = most_common(labels);
        let is_answer =
            |row: usize, text: &str| gold.answers.vocabulary.find_label(text) == Some(labels[row]);
        gold.rows.revealed_by(files, |row| Some(&labels[row]) == common, is_answer)
    }

    fn formula(&self, measure: &str, columns: &Columns) -> Option<Formula> {
        measures::formula(&self.scheme, measure, columns)
    }

    fn details(&self, columns: &Columns, totals: &[f64]) -> Report {
        Report { tables: vec![tallies::table(&self.scheme, columns, totals)], ..Report::default() }
    }
}
