use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tallyard_competition::rules::quota::{ExtraSlots, allowance};
use tallyard_competition::rules::ranking::{Contender, counting, rank};
use tallyard_competition::rules::visibility::{RoundFacts, Viewer, disclose};
use tallyard_competition::{Counts, Definition, Quota};
use tallyard_scorer::{Measure, Scores};

fn hour(number: i64) -> Timestamp {
    // A Monday.
    "2030-03-04T00:00:00Z".parse::<Timestamp>().unwrap() + number.hours()
}

fn definition(phase_settings: &str) -> Definition {
    let text = format!(
        "slug = 'c'\ntitle = 'C'\n[[subtasks]]\nid = 's'\ntitle = 'S'\nfiles = '*.csv'\nscorer = {{ preset = 'regression' }}\n\
         [[phases]]\nid = 'p'\ntitle = 'P'\nopens = 2030-03-04\ncloses = 2030-03-04\ngold = 'gold'\nfeedback = 'none'\n{phase_settings}"
    );
    Definition::parse(&text).unwrap()
}

fn measure(name: &str) -> Measure {
    definition("").subtasks[0].scorer.measures().iter().find(|measure| measure.name == name).unwrap().clone()
}

#[derive(Clone, Debug)]
struct Entry(i64, Scores);

fn entries(measure: &str, scores: &[Option<f64>]) -> Vec<Entry> {
    (0..).zip(scores).map(|(id, score)| Entry(id, [(measure, *score)].into_iter().collect())).collect()
}

impl Contender for Entry {
    fn scores(&self) -> &Scores {
        &self.1
    }

    fn arrival(&self) -> (Timestamp, i64) {
        (hour(self.0), self.0)
    }

    fn chosen(&self) -> Option<Timestamp> {
        None
    }
}

#[test]
fn a_missing_score_is_never_ranked_or_chosen() {
    let rmse = measure("rmse");
    let entries = entries("rmse", &[Some(2.0), Some(0.0), Some(1.0), None, Some(f64::NAN)]);
    let counted = [Counts::Last, Counts::Best, Counts::Chosen]
        .map(|rule| counting(rule, std::slice::from_ref(&rmse), entries.clone())[0].0);
    assert_eq!(counted, [2, 1, 2]);
    assert_eq!(
        rank(&rmse, &entries, |_| true).iter().map(|(_, entry)| entry.0).collect::<Vec<_>>(),
        [1, 2, 0]
    );
}

#[test]
fn rounding_noise_does_not_break_a_tie() {
    let entries = entries("pearson", &[Some(0.3), Some(0.1 + 0.2), Some(0.3 - 1e-10), Some(-0.5)]);
    let ranks: Vec<_> = rank(&measure("pearson"), &entries, |_| true)
        .iter()
        .map(|(rank, entry)| (rank.unwrap(), entry.0))
        .collect();
    assert_eq!(ranks, [(1, 0), (1, 1), (3, 2), (4, 3)]);
}

#[test]
fn a_timed_release_waits_for_the_last_extension() {
    let definition = definition("release = 2030-03-05T06:00:00Z\npublish_gold = 2030-03-05T06:00:00Z");
    let round = definition.rounds().next().unwrap();
    let is_out = |extension: Option<i64>, now| {
        let facts = RoundFacts { released: None, last_extension: extension.map(hour) };
        let disclosure = disclose(round, facts, Viewer::Participant, hour(now));
        [disclosure.board.is_some(), disclosure.own_scores.is_some(), disclosure.gold]
    };
    assert_eq!([is_out(None, 29), is_out(Some(40), 39)], [[false; 3]; 2]);
    assert_eq!([is_out(None, 30), is_out(Some(40), 40)], [[true; 3]; 2]);
}

#[test]
fn a_weekly_quota_starts_afresh_on_monday() {
    let quota = Quota { total: None, per_day: Some(1), per_week: Some(2) };
    let sunday = allowance(&quota, &[], vec![hour(1), hour(25)], &TimeZone::UTC, hour(167));
    assert_eq!((sunday.left, sunday.next_reset), (Some(0), Some(hour(168))));
    assert_eq!(allowance(&quota, &[], vec![hour(1), hour(25)], &TimeZone::UTC, hour(168)).left, Some(1));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn exactly_what_is_shown_as_left_can_be_sent(
        limits in proptest::array::uniform3(proptest::option::of(1..6_u32)),
        earlier in proptest::collection::vec(0..300_i64, 0..12),
        slots in 0..3_u32,
    ) {
        let quota = Quota { total: limits[0], per_day: limits[1], per_week: limits[2] };
        let now = hour(300);
        let extras = [ExtraSlots { granted: now, slots }];
        let mut charges: Vec<Timestamp> = earlier.into_iter().map(hour).collect();
        let left = |extras: &[ExtraSlots], charges: &[Timestamp]| allowance(&quota, extras, charges.to_vec(), &TimeZone::UTC, now).left;
        prop_assert_eq!(left(&extras, &charges), left(&[], &charges).map(|left| left + slots));
        for expected in (0..left(&extras, &charges).unwrap_or(0)).rev() {
            charges.push(now);
            prop_assert_eq!(left(&extras, &charges), Some(expected));
        }
    }

    #[test]
    fn a_rank_is_one_more_than_the_number_of_better_scores(scores in proptest::collection::vec(-3..4_i32, 0..12)) {
        let values: Vec<Option<f64>> = scores.iter().map(|&score| Some(f64::from(score) / 7.0)).collect();
        for (rank, entry) in rank(&measure("pearson"), &entries("pearson", &values), |_| true) {
            let better = scores.iter().filter(|&&other| other > scores[entry.0 as usize]).count();
            prop_assert_eq!(rank, Some(better as u32 + 1));
        }
    }
}
