//! The ladder of Blum and Hardt (2015): a score is shown only when it clearly beats the team's best so far,
//! which leaves too little feedback to tune to the public part.

use tallyard_scorer::Measure;

use super::ranking::Contender;

/// The entries whose scores are shown, out of all of one team's in the order of their admission.
///
/// Withdrawn entries must be among them, or a team could withdraw its best to see every score.
pub fn steps<'a, C: Contender>(
    measure: &Measure,
    margin: f64,
    entries: impl IntoIterator<Item = &'a C>,
) -> Vec<&'a C> {
    // A gain of exactly the margin counts, whatever rounding did to it.
    const ROUNDING: f64 = 1e-9;
    let mut best = f64::NEG_INFINITY;
    let is_step = |entry: &&C| {
        let Some(score) = entry.scores().get(&measure.name) else { return false };
        let merit = if measure.higher_is_better { score } else { -score };
        let is_step = merit - best >= margin * (1.0 - ROUNDING);
        if is_step {
            best = merit;
        }
        is_step
    };
    entries.into_iter().filter(is_step).collect()
}
