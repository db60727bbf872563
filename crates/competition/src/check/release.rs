//! What an organizer's release of scores would give away.

use super::overlap::Overlap;
use crate::{Bundle, Round};

/// The first pair of a `released` round and a `hidden` one that score some of the same answers.
pub fn exposed_by_release<'a>(
    bundle: &'a Bundle,
    released: &'a [Round],
    hidden: &'a [Round],
) -> Option<(&'a Round, &'a Round)> {
    let mut overlap = Overlap::new(bundle);
    let mut pairs = released.iter().flat_map(|shown| hidden.iter().map(move |blind| (shown, blind)));
    pairs.find(|(shown, blind)| overlap.is_same_gold(blind, shown))
}
