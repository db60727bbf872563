//! The pairing against an exhaustive search that works on sets of characters.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const TEXT: &str = "a bc d e fg h";

fn extent() -> impl Strategy<Value = Extent> {
    let piece = || (0..9u32, 1..5u32).prop_map(|(start, length)| start..start + length);
    prop_oneof![4 => prop::collection::vec(piece(), 1), 1 => prop::collection::vec(piece(), 2..4)]
        .prop_map(|pieces| Extent::from_pieces(pieces).unwrap())
}

/// The extents of an item, and whether it is optional.
type Drawn = (Vec<Extent>, bool);

/// Both sides draw on a few extents, so that exact pairs and repeats are common.
fn sides() -> impl Strategy<Value = (Vec<Drawn>, Vec<Drawn>)> {
    prop::collection::vec(extent(), 3..10).prop_flat_map(|stock| {
        let side = |optional| {
            let some = |count| prop::collection::vec(prop::sample::select(stock.clone()), count);
            let extents = prop_oneof![3 => some(1..2), 1 => some(2..4)];
            prop::collection::vec((extents, prop::bool::weighted(optional)), 0..7)
        };
        (side(0.25), side(0.0))
    })
}

fn items(side: &[Drawn]) -> Vec<Item<'_>> {
    side.iter().map(|(extents, optional)| Item::new(&extents[0], &extents[1..], *optional)).collect()
}

fn meets(criterion: Criterion, gold: &Drawn, predicted: &Drawn) -> bool {
    let bits = |extent: &Extent| extent.pieces().flatten().map(|at| 1u32 << at).sum::<u32>();
    let words = [0b1, 0b11 << 2, 1 << 5, 1 << 7, 0b11 << 9, 1 << 12];
    let tokens = |bits: u32| words.iter().filter(|&word| word & bits != 0).count() as u32;
    gold.0.iter().map(bits).any(|gold| {
        predicted.0.iter().map(bits).any(|predicted| match criterion {
            Criterion::Exact => gold == predicted,
            Criterion::Contains(slack) => {
                gold & !predicted == 0
                    && slack.is_none_or(|slack| tokens(predicted) - tokens(gold) <= slack.max_extra)
            }
            Criterion::Overlap => gold & predicted != 0,
        })
    })
}

/// Credit in halves, then pairs with full credit, then required gold that is credited.
type Worth = (u32, u32, u32);

fn best(gold: &[Drawn], predicted: &[Drawn], used: u32, criterion: Criterion, credit: Credit) -> Worth {
    let Some((first, rest)) = gold.split_first() else {
        return (0, 0, 0);
    };
    let candidates = predicted.iter().enumerate();
    candidates
        .filter(|(index, other)| used & 1 << index == 0 && meets(criterion, first, other))
        .map(|(index, other)| {
            let full = u32::from(credit == Credit::Full || meets(Criterion::Exact, first, other));
            let rest = best(rest, predicted, used | 1 << index, criterion, credit);
            (rest.0 + 1 + full, rest.1 + full, rest.2 + u32::from(!first.1))
        })
        .fold(best(rest, predicted, used, criterion, credit), Worth::max)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn pairing_equals_brute_force((gold, predicted) in sides(), max_extra in 0..3u32) {
        let tokens = Tokens::of(TEXT);
        let slack = Slack { max_extra, tokens: &tokens };
        let criteria =
            [Criterion::Exact, Criterion::Contains(Some(slack)), Criterion::Contains(None), Criterion::Overlap];
        let (mut gold_items, mut predicted_items) = (items(&gold), items(&predicted));
        let sides = Sides::new(&mut gold_items, &mut predicted_items);
        for criterion in criteria {
            for credit in [Credit::Full, Credit::Half] {
                let (mut worth, mut pairs) = ((0, 0, 0), 0);
                sides.pair(criterion, credit, |gold, _, verdict| {
                    pairs += 1;
                    if verdict != Verdict::Incorrect {
                        let full = u32::from(verdict == Verdict::Correct);
                        worth = (worth.0 + 1 + full, worth.1 + full, worth.2 + u32::from(!gold.optional));
                    }
                });
                prop_assert_eq!(worth, best(&gold, &predicted, 0, criterion, credit));
                prop_assert!(pairs <= best(&gold, &predicted, 0, Criterion::Overlap, Credit::Full).1);
            }
        }
    }
}
