//! Logistic regression, fitted with AdaGrad (Duchi, Hazan and Singer 2011).

use super::{Features, Index, Schedule};
use crate::Job;

const LEARNING_RATE: f32 = 0.1;
/// Where the sums of squared gradients start. It keeps the first steps of a rare feature small.
const DAMPING: f32 = 0.5;

pub(crate) struct Logistic {
    index: Index,
    weights: Vec<f32>,
}

impl Logistic {
    pub fn train(job: &Job, schedule: Schedule, examples: impl Iterator<Item = (Features, bool)>) -> Self {
        let mut index = Index::default();
        let mut examples: Vec<_> =
            examples.map(|(features, label)| (index.learn(&features), label)).collect();
        let mut squared_gradients = vec![DAMPING; index.len()];
        let mut model = Self { weights: vec![0.0; index.len()], index };
        schedule.run(job, &mut examples, |(features, label)| {
            let gradient = model.probability_of(features) - f32::from(*label);
            for &feature in features {
                let squared = &mut squared_gradients[feature as usize];
                *squared += gradient * gradient;
                model.weights[feature as usize] -= LEARNING_RATE * gradient / squared.sqrt();
            }
        });
        model
    }

    pub fn probability(&self, features: &Features) -> f32 {
        self.probability_of(&self.index.known(features))
    }

    fn probability_of(&self, features: &[u32]) -> f32 {
        let score: f32 = features.iter().map(|&feature| self.weights[feature as usize]).sum();
        1.0 / (1.0 + (-score).exp())
    }
}
