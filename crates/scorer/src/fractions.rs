//! Precision, recall and F, written once.

/// `None` when the denominator is zero.
#[inline]
pub(crate) fn ratio(numerator: f64, denominator: f64) -> Option<f64> {
    (denominator != 0.0).then(|| numerator / denominator)
}

/// Credit earned, out of what was predicted and what the gold has. An empty denominator gives 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Hits {
    pub correct: f64,
    pub predicted: f64,
    pub gold: f64,
}

impl Hits {
    #[inline]
    pub fn precision(self) -> f64 {
        ratio(self.correct, self.predicted).unwrap_or(0.0)
    }

    #[inline]
    pub fn recall(self) -> f64 {
        ratio(self.correct, self.gold).unwrap_or(0.0)
    }

    #[inline]
    pub fn f1(self) -> f64 {
        self.f_beta(1.0)
    }

    /// F1 for one unit, where to say nothing of nothing is right.
    pub fn credit(self) -> f64 {
        if self.gold + self.predicted == 0.0 { 1.0 } else { self.f1() }
    }

    /// Recall counts `beta` times as much as precision.
    #[inline]
    pub fn f_beta(self, beta: f64) -> f64 {
        let weight = beta * beta;
        ratio((1.0 + weight) * self.correct, weight * self.gold + self.predicted).unwrap_or(0.0)
    }
}

impl std::iter::Sum for Hits {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            correct: sum.correct + part.correct,
            predicted: sum.predicted + part.predicted,
            gold: sum.gold + part.gold,
        })
    }
}
