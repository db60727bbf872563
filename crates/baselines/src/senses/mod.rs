//! Word senses from a wordnet alone, for texts with a lemma for each token.

pub(crate) mod first;
mod graph;
pub(crate) mod lesk;
pub(crate) mod pagerank;

use foldhash::HashMap;
use tallyard_scorer::worksheet::{Wordnet, Worksheet};
use tallyard_scorer::{Files, Problem, Problems, Scorer};

use crate::Job;
use crate::text::words;
use crate::wordnet::{self, Senses};

/// The format of a job that names no scorer.
const PRESET: &str = "poleval-wsd";
const NO_ANSWER: &str = "_";
/// Glosses are inflected, so words are compared by this many first letters. Shorter words are left out.
const STEM: usize = 4;
/// Text without full stops is cut into pieces of this many tokens.
const LONGEST_SENTENCE: usize = 100;

struct Word<'a> {
    /// In lower case.
    lemma: &'a str,
    senses: &'a [usize],
}

/// `choose` gets the sentences, and gives a synset or none for each of their words.
fn answer(
    job: &Job,
    choose: impl FnOnce(&Wordnet, &[Vec<Word>]) -> Result<Vec<Option<usize>>, Problems>,
) -> Result<Files, Problems> {
    let preset = || Scorer::from_table(&toml::Table::from_iter([("preset".to_owned(), PRESET.into())]));
    let scorer = job.scorer.cloned().unwrap_or_else(|| preset().expect("the preset is built in"));
    let Worksheet::Items(items) = scorer.worksheet()? else {
        return Err(Problem::new("this system chooses senses, and the scorer's task has none").into());
    };
    let input = job.own_input()?;
    let texts = input.iter().map(|(name, bytes)| {
        Ok(items.lemmas(name, bytes)?.iter().map(|lemma| lemma.to_lowercase()).collect())
    });
    let texts: Vec<Vec<String>> = texts.collect::<Result<_, Problems>>()?;
    let wordnet = wordnet::read(job)?;
    let senses = Senses::index(&wordnet, str::to_lowercase);
    let sentences: Vec<Vec<Word>> = texts
        .iter()
        .flat_map(|lemmas| lemmas.split_inclusive(|lemma| [".", "!", "?"].contains(&lemma.as_str())))
        .flat_map(|sentence| sentence.chunks(LONGEST_SENTENCE))
        .map(|sentence| sentence.iter().map(|lemma| Word { lemma, senses: senses.of(lemma) }).collect())
        .collect();
    if sentences.iter().flatten().all(|word| word.senses.is_empty()) {
        let message = format!("no lemma of the input is here; the first row's is {:?}", wordnet.lemmas[0]);
        return Err(Problem::in_file("lemmas.txt", message).into());
    }
    let mut chosen = choose(&wordnet, &sentences)?.into_iter();
    items.answer(&input, &mut |_| {
        chosen.next().flatten().map_or(NO_ANSWER, |synset| &wordnet.synsets[synset]).to_owned()
    })
}

/// The earliest wins a tie.
fn best<Score: PartialOrd>(scored: impl Iterator<Item = (usize, Score)>) -> Option<(usize, Score)> {
    scored.reduce(|best, next| if next.1 > best.1 { next } else { best })
}

/// The stems by which each synset is described: those of its lemmas and its glosses.
struct Signatures {
    numbers: HashMap<[char; STEM], usize>,
    /// For each synset, the numbers of its stems in rising order.
    of_synset: Vec<Vec<usize>>,
}

impl Signatures {
    fn read(wordnet: &Wordnet) -> Result<Self, Problems> {
        let (mut numbers, mut of_synset) = (HashMap::default(), vec![Vec::new(); wordnet.synsets.len()]);
        let mut add = |synset: usize, text: &str| {
            for stem in stems(text) {
                let next = numbers.len();
                of_synset[synset].push(*numbers.entry(stem).or_insert(next));
            }
        };
        wordnet.units.iter().for_each(|&[lemma, synset]| add(synset, &wordnet.lemmas[lemma]));
        // The marked word is only a form of one of the lemmas.
        wordnet.glosses(|synset, gloss| gloss.split("**").step_by(2).for_each(|text| add(synset, text)))?;
        for stems in &mut of_synset {
            stems.sort_unstable();
            stems.dedup();
        }
        Ok(Self { numbers, of_synset })
    }

    fn stems_of(&self, lemma: &str) -> impl Iterator<Item = usize> {
        stems(lemma).filter_map(|stem| self.numbers.get(&stem).copied())
    }
}

fn stems(text: &str) -> impl Iterator<Item = [char; STEM]> {
    words(text).into_iter().filter_map(|word| {
        let (mut letters, mut stem) = (word.chars().flat_map(char::to_lowercase), [' '; STEM]);
        for letter in &mut stem {
            *letter = letters.next()?;
        }
        Some(stem)
    })
}
