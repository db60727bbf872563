//! Word senses from a wordnet alone, for PolEval's columns: the first sense, and simplified Lesk.

use foldhash::HashSet;
use tallyard_scorer::worksheet::read_lines;
use tallyard_scorer::{Files, Problem, Problems};

use crate::gazetteer::words;
use crate::wordnet::Wordnet;
use crate::{Job, System};

pub(crate) const FIRST: System =
    System { name: "first-sense", summary: "The first sense that a wordnet lists", run: first };

pub(crate) const LESK: System = System {
    name: "lesk",
    summary: "The sense whose glosses share most with the sentence",
    run: |job| lesk(job, 0),
};

pub(crate) const CAUTIOUS_LESK: System = System {
    name: "cautious-lesk",
    summary: "Lesk, with no answer where no gloss shares anything",
    run: |job| lesk(job, 1),
};

/// Glosses are inflected, so words are compared by this many first letters. Shorter words are left out.
const STEM: usize = 4;

fn first(job: &Job) -> Result<Files, Problems> {
    let wordnet = Wordnet::read(job.train()?)?;
    answer(job.input, &wordnet, |lemma, _| wordnet.senses(lemma).first().copied())
}

fn lesk(job: &Job, least_overlap: usize) -> Result<Files, Problems> {
    let wordnet = Wordnet::read(job.train()?)?.with_glosses(job.train()?)?;
    let signatures: Vec<HashSet<String>> = wordnet
        .synsets
        .iter()
        .map(|synset| synset.texts.iter().flat_map(|text| stems(text)).collect())
        .collect();
    answer(job.input, &wordnet, |lemma, sentence| {
        let senses = wordnet.senses(lemma);
        if senses.len() < 2 {
            return senses.first().copied();
        }
        let context: HashSet<String> =
            sentence.iter().filter(|other| **other != lemma).flat_map(|other| stems(other)).collect();
        let overlaps = senses.iter().map(|&sense| (sense, signatures[sense].intersection(&context).count()));
        // Backwards, so that the earliest wins a tie.
        let (best, overlap) = overlaps.rev().max_by_key(|&(_, overlap)| overlap)?;
        (overlap >= least_overlap).then_some(best)
    })
}

fn stems(text: &str) -> impl Iterator<Item = String> {
    let long = words(text).into_iter().filter(|word| word.chars().count() >= STEM);
    long.map(|word| word.to_lowercase().chars().take(STEM).collect())
}

/// `choose` gets each lemma, and the lemmas of its sentence.
fn answer(
    inputs: &Files,
    wordnet: &Wordnet,
    choose: impl Fn(&str, &[&str]) -> Option<usize>,
) -> Result<Files, Problems> {
    let mut prediction = Files::default();
    for (name, bytes) in inputs.iter() {
        let lines = read_lines(name, bytes)?;
        let [ids, forms, lemmas] = ["ORDER_ID", "ORTH", "LEMMA"].map(|heading| column(name, &lines, heading));
        let (ids, forms, lemmas) = (ids?, forms?, lemmas?);
        let sentences = lemmas.split_inclusive(|lemma| [".", "!", "?"].contains(lemma));
        let senses = sentences.flat_map(|sentence| sentence.iter().map(|lemma| choose(lemma, sentence)));
        let mut text = "ORDER_ID\tORTH\tWN_ID\n".to_owned();
        for ((id, form), sense) in ids.into_iter().zip(forms).zip(senses) {
            let sense = sense.map_or("_", |sense| wordnet.synsets[sense].id.as_str());
            text.extend([id, "\t", form, "\t", sense, "\n"]);
        }
        prediction.insert(name, text);
    }
    Ok(prediction)
}

/// The cells below a heading.
fn column<'a>(file: &str, lines: &'a [(usize, String)], heading: &str) -> Result<Vec<&'a str>, Problem> {
    let place_in = |row: &str| row.split('\t').position(|cell| cell.trim().eq_ignore_ascii_case(heading));
    let header = lines.iter().enumerate().find_map(|(header, (_, row))| Some((header, place_in(row)?)));
    let (header, place) = header.ok_or_else(|| {
        Problem::at(file, 1, format!("expected a header row with `{heading}`, and tabs between the columns"))
    })?;
    let mut cells = Vec::new();
    for (line, row) in &lines[header + 1..] {
        let cell = row.split('\t').nth(place);
        cells.push(
            cell.ok_or_else(|| Problem::at(file, *line, format!("this row has no `{heading}`")))?.trim(),
        );
    }
    Ok(cells)
}
