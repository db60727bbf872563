//! Learners over sparse features. `docs/baselines.md` says why no library serves.

mod logistic;
mod tagger;
mod tree;

use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;
use foldhash::quality::FixedState;
use rand::seq::SliceRandom;

pub(crate) use logistic::Logistic;
pub(crate) use tagger::Tagger;
pub(crate) use tree::Tree;

use crate::Job;

/// The facts that hold of one item. Each is kept only as a hash.
#[derive(Default)]
pub(crate) struct Features(Vec<u64>);

impl Features {
    pub fn add(&mut self, name: &str, value: impl Hash) {
        self.0.push(FixedState::default().hash_one((name, value)));
    }
}

/// Whether a word starts with a capital, has no small letter, and is all letters.
pub(crate) fn shape(word: &str) -> [bool; 3] {
    [
        word.starts_with(char::is_uppercase),
        !word.contains(char::is_lowercase),
        word.chars().all(char::is_alphabetic),
    ]
}

/// Numbers the features of the training data.
#[derive(Default)]
struct Index(HashMap<u64, u32>);

impl Index {
    fn learn(&mut self, features: &Features) -> Vec<u32> {
        let number = |feature: &u64| {
            let next = self.0.len() as u32;
            *self.0.entry(*feature).or_insert(next)
        };
        features.0.iter().map(number).collect()
    }

    fn known(&self, features: &Features) -> Vec<u32> {
        features.0.iter().filter_map(|feature| self.0.get(feature).copied()).collect()
    }

    fn len(&self) -> usize {
        self.0.len()
    }
}

/// How often a learner goes through its examples, and what that is called meanwhile.
#[derive(Clone, Copy)]
pub(crate) struct Schedule {
    pub stage: &'static str,
    pub passes: usize,
}

impl Schedule {
    /// Visits the examples in a new order on each pass.
    fn run<T>(self, job: &Job, examples: &mut [T], mut visit: impl FnMut(&T)) {
        let mut generator = job.generator();
        for _ in job.each(self.stage, 0..self.passes) {
            examples.shuffle(&mut generator);
            examples.iter().for_each(&mut visit);
        }
    }
}
