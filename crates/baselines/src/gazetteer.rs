//! A list of the phrases that were marked in training texts, and a search for them in other texts.

use foldhash::{HashMap, HashSet};
use tallyard_scorer::worksheet::{Mark, Passage};

use crate::majority::most_frequent_by_key;
use crate::text::{tokens, words};

pub(crate) struct Gazetteer<'a> {
    labels: HashMap<Vec<&'a str>, &'a str>,
    /// Every beginning of a phrase, so that a search can stop early.
    beginnings: HashSet<Vec<&'a str>>,
}

impl<'a> Gazetteer<'a> {
    /// Keeps the phrases that are marked in at least half of the places where they occur.
    pub fn learn(passages: &'a [Passage]) -> Self {
        let marked = passages.iter().flat_map(|Passage { text, marks }| {
            marks.iter().map(move |mark| (words(&text[mark.range.clone()]), mark.label.as_str()))
        });
        let labels = most_frequent_by_key(marked.clone());
        let beginnings =
            labels.keys().flat_map(|phrase| (1..=phrase.len()).map(|end| phrase[..end].to_vec())).collect();
        let mut gazetteer = Self { labels, beginnings };

        let mut balance = HashMap::<Vec<&str>, isize>::default();
        marked.for_each(|(phrase, _)| *balance.entry(phrase).or_default() += 2);
        for Passage { text, .. } in passages {
            for found in gazetteer.find(text) {
                *balance.entry(words(&text[found.range])).or_default() -= 1;
            }
        }
        gazetteer.labels.retain(|phrase, _| balance[phrase] >= 0);
        gazetteer
    }

    /// The longest phrases, from left to right.
    pub fn find(&self, text: &str) -> Vec<Mark> {
        let (tokens, words) = (tokens(text), words(text));
        let (mut marks, mut start) = (Vec::new(), 0);
        while start < words.len() {
            let ends =
                (start + 1..=words.len()).take_while(|&end| self.beginnings.contains(&words[start..end]));
            match ends.filter_map(|end| Some((end, *self.labels.get(&words[start..end])?))).last() {
                Some((end, label)) => {
                    marks.push(Mark {
                        range: tokens[start].start..tokens[end - 1].end,
                        label: label.to_owned(),
                    });
                    start = end;
                }
                None => start += 1,
            }
        }
        marks
    }
}
