//! Seeded gold and predictions that resemble real ones in size, vocabulary and error rate.

use std::fmt::Write;

use anyhow::{Result, bail};
use fastrand::Rng;
use serde_json::json;

const VOCABULARY: usize = 30_000;
const ENTITY_TYPES: [&str; 4] = ["PER", "LOC", "ORG", "MISC"];

pub struct Generator {
    random: Rng,
    words: Vec<String>,
    pub gold: String,
    pub prediction: String,
}

impl Generator {
    /// `scale` multiplies the number of items. No item is a copy of another.
    pub fn run(data: &str, scale: usize) -> Result<Self> {
        let mut random = Rng::with_seed(1);
        let words = (0..VOCABULARY).map(|rank| word(&mut random, rank)).collect();
        let mut generator = Self { random, words, gold: String::new(), prediction: String::new() };
        type Item = fn(&mut Generator, usize) -> std::fmt::Result;
        let (items, header, item): (usize, &str, Item) = match data {
            "summaries" => (2_500, "", |generator, id| generator.text(id, 3, 4)),
            "translations" => (2_000, "", |generator, id| generator.text(id, 1, 1)),
            "queries" => (50, "", Self::query),
            "tags" => (3_000, "", Self::tagged_sentence),
            "spans" => (3_000, "", Self::spans),
            "labels" => (10_000, "id,label\n", |generator, id| generator.labels(id, 1)),
            "label-sets" => (10_000, "id,label\n", |generator, id| generator.labels(id, 3)),
            "numbers" => (10_000, "id,score\n", Self::number),
            "senses" => (7_000, "", Self::sense),
            _ => bail!("there are no data named {data}"),
        };
        (generator.gold, generator.prediction) = (header.to_owned(), header.to_owned());
        (0..items * scale).try_for_each(|id| item(&mut generator, id))?;
        Ok(generator)
    }

    /// A rank below `count`, drawn by Zipf's law.
    fn rank(&mut self, count: usize) -> usize {
        (count as f64 + 1.0).powf(self.random.f64()) as usize - 1
    }

    /// `value`, or with the chance `error` another draw.
    fn noisy(&mut self, value: usize, error: f64, count: usize) -> usize {
        if self.random.f64() < error { self.rank(count) } else { value }
    }

    fn sentence(&mut self) -> Vec<usize> {
        (0..self.random.usize(8..32)).map(|_| self.rank(VOCABULARY)).collect()
    }

    fn written(&mut self, sentences: &[Vec<usize>]) -> String {
        let mut text = String::new();
        for sentence in sentences {
            let start = text.len();
            for &word in sentence {
                text += &self.words[word];
                text += if self.random.u8(..14) == 0 { ", " } else { " " };
            }
            text[start..=start].make_ascii_uppercase();
            text.truncate(text.trim_end_matches([',', ' ']).len());
            text += ".\n";
        }
        text.trim_end().to_owned()
    }

    fn text(&mut self, id: usize, gold_sentences: usize, predicted_sentences: usize) -> std::fmt::Result {
        let source: Vec<_> = (0..predicted_sentences).map(|_| self.sentence()).collect();
        let mut predicted = source.clone();
        predicted.iter_mut().flatten().for_each(|word| *word = self.noisy(*word, 0.45, VOCABULARY));
        self.random.shuffle(&mut predicted);
        let [gold, predicted] = [&source[..gold_sentences], &predicted]
            .map(|text| json!({"id": id.to_string(), "text": self.written(text)}));
        writeln!(self.gold, "{gold}")?;
        writeln!(self.prediction, "{predicted}")
    }

    /// A thousand results, and two hundred judgments that favour the first of them.
    fn query(&mut self, id: usize) -> std::fmt::Result {
        let mut score = 30.0;
        for rank in 1..=1_000 {
            let document = format!("D{}{rank:04}", self.random.u32(1_000..10_000));
            score -= self.random.f64() / 50.0;
            writeln!(self.prediction, "q{id} Q0 {document} {rank} {score:.4} system")?;
            if rank <= 50 || self.random.u8(..6) == 0 {
                let grade = self.rank(4);
                writeln!(self.gold, "q{id} 0 {document} {grade}")?;
            }
        }
        Ok(())
    }

    /// Gold and predicted entities among `length` words, as start, end and type. No two touch, since rusev
    /// misplaces an entity that starts where another ends.
    fn entities(&mut self, length: usize) -> [Vec<(usize, usize, &'static str)>; 2] {
        let [mut gold, mut predicted] = [Vec::new(), Vec::new()];
        let mut start = self.random.usize(..8);
        while start + 4 < length {
            let (end, label) = (start + 1 + self.rank(3), self.rank(ENTITY_TYPES.len()));
            gold.push((start, end, ENTITY_TYPES[label]));
            if self.random.u8(..10) > 0 {
                let label = self.noisy(label, 0.1, ENTITY_TYPES.len());
                predicted.push((start, end + usize::from(self.random.u8(..10) == 0), ENTITY_TYPES[label]));
            }
            start = end + self.random.usize(2..12);
        }
        [gold, predicted]
    }

    fn tagged_sentence(&mut self, _id: usize) -> std::fmt::Result {
        let words = self.sentence();
        for (entities, out) in self.entities(words.len()).iter().zip([&mut self.gold, &mut self.prediction]) {
            for (position, &word) in words.iter().enumerate() {
                let word = &self.words[word];
                match entities.iter().find(|&&(start, end, _)| (start..end).contains(&position)) {
                    Some(&(start, _, label)) if start == position => writeln!(out, "{word} B-{label}")?,
                    Some((.., label)) => writeln!(out, "{word} I-{label}")?,
                    None => writeln!(out, "{word} O")?,
                }
            }
            out.push('\n');
        }
        Ok(())
    }

    fn spans(&mut self, id: usize) -> std::fmt::Result {
        for (entities, out) in self.entities(40).iter().zip([&mut self.gold, &mut self.prediction]) {
            let span = |&(start, end, label): &(usize, usize, &str)| json!({"start": 6 * start, "end": 6 * end, "label": label});
            let spans: Vec<_> = entities.iter().map(span).collect();
            writeln!(out, "{}", json!({"id": id.to_string(), "spans": spans}))?;
        }
        Ok(())
    }

    fn labels(&mut self, id: usize, most: usize) -> std::fmt::Result {
        const LABELS: usize = 20;
        let gold: Vec<_> = (0..self.random.usize(1..=most)).map(|_| self.rank(LABELS)).collect();
        let predicted = gold.iter().map(|&label| self.noisy(label, 0.3, LABELS)).collect();
        for (mut labels, out) in [(gold, &mut self.gold), (predicted, &mut self.prediction)] {
            labels.sort_unstable();
            labels.dedup();
            let labels: Vec<_> = labels.iter().map(|label| format!("topic{label}")).collect();
            writeln!(out, "item{id},{}", labels.join("|"))?;
        }
        Ok(())
    }

    fn number(&mut self, id: usize) -> std::fmt::Result {
        let gold = 5.0 * self.random.f64();
        writeln!(self.gold, "item{id},{gold:.2}")?;
        writeln!(self.prediction, "item{id},{:.6}", gold + 2.0 * self.random.f64())
    }

    fn sense(&mut self, id: usize) -> std::fmt::Result {
        let (lemma, sense) = (self.rank(VOCABULARY), self.rank(6));
        let answer = self.noisy(sense, 0.4, 6);
        let instance =
            format!("corpus.d{:03}.s{:03}.t{:03} {}", id / 500, id / 5 % 100, id % 5, self.words[lemma]);
        writeln!(self.gold, "{instance}%1:0{sense}:00::")?;
        writeln!(self.prediction, "{instance}%1:0{answer}:00::")
    }
}

/// Frequent words are short, and some rarer ones have endings for a stemmer to remove.
fn word(random: &mut Rng, rank: usize) -> String {
    let length = 2 + (rank + 1).ilog(8) as usize + random.usize(..3);
    let letter = |position: usize| {
        let letters: &[u8] = if position % 2 == 0 { b"bcdfghlmnprstvw" } else { b"aeiou" };
        char::from(letters[random.usize(..letters.len())])
    };
    let stem: String = (0..length).map(letter).collect();
    let endings = ["", "", "", "", "s", "ed", "ing", "ation"];
    stem + if rank < 100 { "" } else { endings[random.usize(..endings.len())] }
}
