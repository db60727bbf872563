//! A first-order sequence tagger, trained as an averaged perceptron (Collins 2002).
//!
//! In training, the right label must win by a margin that grows with its rarity. Otherwise the most
//! frequent label swallows the rare ones, which count as much in a macro average.

use indexmap::IndexSet;

use super::{Features, Index, Schedule};
use crate::Job;

/// The margin, for each unit of a label's negative log frequency.
const MARGIN: f32 = 30.0;

pub(crate) struct Tagger {
    index: Index,
    labels: IndexSet<String>,
    /// A row of one weight per label for each feature, then for each previous label, then for the start.
    weights: Vec<f32>,
}

impl Tagger {
    /// Each sequence has the features and the label of its items.
    pub fn train<'a>(
        job: &Job,
        schedule: Schedule,
        sequences: impl Iterator<Item = impl Iterator<Item = (Features, &'a str)>>,
    ) -> Self {
        let (mut index, mut labels) = (Index::default(), IndexSet::new());
        let mut number =
            |(features, label): (Features, &'a str)| (index.learn(&features), labels.insert_full(label).0);
        let mut sequences: Vec<(Vec<Vec<u32>>, Vec<usize>)> =
            sequences.map(|sequence| sequence.map(&mut number).unzip()).collect();
        let width = labels.len();
        let weights = vec![0.0; (index.len() + width + 1) * width];
        let mut tagger = Self { index, labels: labels.into_iter().map(str::to_owned).collect(), weights };

        let mut counts = vec![0.0f32; width];
        sequences.iter().flat_map(|(_, gold)| gold).for_each(|&label| counts[label] += 1.0);
        let total: f32 = counts.iter().sum();
        let margins: Vec<f32> = counts.iter().map(|count| MARGIN * (total / count).ln()).collect();

        // Each update weighted by its time, from which the average follows at the end (Daumé 2006).
        let (mut timed_updates, mut time) = (vec![0.0f32; tagger.weights.len()], 1.0f32);
        schedule.run(job, &mut sequences, |(items, gold)| {
            let predicted =
                tagger.best_path(items, |position, scores| scores[gold[position]] -= margins[gold[position]]);
            for (position, features) in items.iter().enumerate() {
                let recent = position.saturating_sub(1)..=position;
                if gold[recent.clone()] == predicted[recent] {
                    continue;
                }
                for (path, step) in [(gold, 1.0), (&predicted, -1.0)] {
                    let transition =
                        tagger.transition_row(position.checked_sub(1).map(|before| path[before]));
                    for row in features.iter().map(|&feature| feature as usize).chain([transition]) {
                        tagger.weights[row * width + path[position]] += step;
                        timed_updates[row * width + path[position]] += step * time;
                    }
                }
            }
            time += 1.0;
        });
        tagger.weights.iter_mut().zip(timed_updates).for_each(|(weight, timed)| *weight -= timed / time);
        tagger
    }

    pub fn tag(&self, items: &[Features]) -> Vec<&str> {
        let items: Vec<_> = items.iter().map(|features| self.index.known(features)).collect();
        self.best_path(&items, |_, _| {}).into_iter().map(|label| self.labels[label].as_str()).collect()
    }

    /// For each item, by how much its own features put the best label ahead of the next.
    pub fn leads(&self, items: &[Features]) -> Vec<f32> {
        let lead = |features: &Features| {
            let mut scores = vec![0.0f32; self.labels.len()];
            self.add_weights(&self.index.known(features), &mut scores);
            scores.sort_by(f32::total_cmp);
            if let [.., next, best] = scores[..] { best - next } else { 0.0 }
        };
        items.iter().map(lead).collect()
    }

    fn add_weights(&self, features: &[u32], scores: &mut [f32]) {
        for &feature in features {
            scores.iter_mut().zip(self.row(feature as usize)).for_each(|(score, weight)| *score += weight);
        }
    }

    fn transition_row(&self, previous: Option<usize>) -> usize {
        self.index.len() + previous.unwrap_or(self.labels.len())
    }

    fn row(&self, row: usize) -> &[f32] {
        &self.weights[row * self.labels.len()..][..self.labels.len()]
    }

    /// Viterbi's algorithm. `handicap` may change the labels' scores at each position.
    fn best_path(&self, items: &[Vec<u32>], handicap: impl Fn(usize, &mut [f32])) -> Vec<usize> {
        let width = self.labels.len();
        let mut scores = self.row(self.transition_row(None)).to_vec();
        let mut origins = vec![0; items.len() * width];
        for (position, features) in items.iter().enumerate() {
            if position > 0 {
                scores = self.advance(&scores, &mut origins[position * width..][..width]);
            }
            handicap(position, &mut scores);
            self.add_weights(features, &mut scores);
        }
        let mut label = (0..width).max_by(|&one, &other| scores[one].total_cmp(&scores[other])).unwrap_or(0);
        let mut path = vec![0; items.len()];
        for position in (0..items.len()).rev() {
            path[position] = label;
            label = origins[position * width + label];
        }
        path
    }

    /// The best score with which each label can follow, and in `origins` the label that it then follows.
    fn advance(&self, scores: &[f32], origins: &mut [usize]) -> Vec<f32> {
        let mut best = vec![f32::NEG_INFINITY; scores.len()];
        for (previous, score) in scores.iter().enumerate() {
            let transitions = self.row(self.transition_row(Some(previous)));
            for ((best, origin), transition) in best.iter_mut().zip(&mut *origins).zip(transitions) {
                if score + transition > *best {
                    (*best, *origin) = (score + transition, previous);
                }
            }
        }
        best
    }
}
