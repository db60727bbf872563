use jiff::Timestamp;
use jiff::tz::Offset;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tallyard_import::import;

use crate::support::{assert_has, assert_noted, options, second};

fn starting(written: &str) -> crate::support::Sample {
    second().edit("start: 2027-03-01", &format!("start: {written}"))
}

#[test]
fn every_form_keeps_its_time_and_offset_and_says_what_codabench_made_of_it() {
    const SAME: &str = "";
    const MIDNIGHT: &str = "Codabench would have read 2028-01-31 00:00 UTC.";
    const NO_ZONE: &str = "Codabench would have read 2028-01-31 23:59 UTC.";
    const AMBIGUOUS: &str =
        "Ambiguous: read month first, as on Codabench. Day first, it would be 2028-02-01.";
    const REFUSED: &str = "Codabench would have refused this form.";
    let cases = [
        ("2028-01-31", "2028-01-31T00:00:00Z", SAME),
        ("'2028-01-31'", "2028-01-31T00:00:00Z", SAME),
        ("2028-01-31 14:30:00", "2028-01-31T14:30:00Z", MIDNIGHT),
        ("2028-01-31T14:30:00.25Z", "2028-01-31T14:30:00Z", MIDNIGHT),
        ("2028-01-31T23:59:00-12:00", "2028-01-31T23:59:00-12:00", MIDNIGHT),
        ("2028-01-31 23:59:00 -5", "2028-01-31T23:59:00-05:00", MIDNIGHT),
        ("'2028-01-31 14:30:00'", "2028-01-31T14:30:00Z", SAME),
        ("2028-01-31 14:30", "2028-01-31T14:30:00Z", SAME),
        ("'2028-01-31T23:59:00-12:00'", "2028-01-31T23:59:00-12:00", NO_ZONE),
        ("2028-01-31 23:59:00+0530", "2028-01-31T23:59:00+05:30", NO_ZONE),
        ("2028-01-31 23:59 CET", "2028-01-31T23:59:00+01:00", NO_ZONE),
        ("2028-01-31 23:59 AoE", "2028-01-31T23:59:00-12:00", REFUSED),
        ("2028-07-31 9:00 America/New_York", "2028-07-31T09:00:00-04:00", REFUSED),
        ("2028-1-5", "2028-01-05T00:00:00Z", SAME),
        ("2028/01/05", "2028-01-05T00:00:00Z", SAME),
        ("1-2-2028", "2028-01-02T00:00:00Z", AMBIGUOUS),
        ("01/02/2028", "2028-01-02T00:00:00Z", AMBIGUOUS),
        ("1.2.2028", "2028-01-02T00:00:00Z", AMBIGUOUS),
        ("2-2-2028", "2028-02-02T00:00:00Z", SAME),
        ("12-31-2028", "2028-12-31T00:00:00Z", SAME),
        ("31-12-2028", "2028-12-31T00:00:00Z", SAME),
        ("6-15-28", "2028-06-15T00:00:00Z", SAME),
        ("January 31, 2028", "2028-01-31T00:00:00Z", SAME),
        ("31 Jan 2028 11:59 PM", "2028-01-31T23:59:00Z", SAME),
        ("Monday, 31st of January 2028 at 12 am", "2028-01-31T00:00:00Z", SAME),
    ];
    for (written, expected, remark) in cases {
        let outcome = starting(written).import();
        assert_eq!(outcome.at("phases.1.opens"), expected, "{written}");
        assert_eq!(outcome.report.dates[2].remarks.join(" "), remark, "{written}");
    }
}

#[test]
fn what_is_no_date_is_refused_with_its_line() {
    for written in
        ["never", "20280131", "2028-02-30", "13-13-2028", "2028-01-31 25:00", "2028-01", "2028-01-31 7"]
    {
        assert_has(
            &starting(written).refusal(),
            &format!("competition.yaml:21: `start`: \"{written}\" is not a date"),
        );
    }
    assert_has(&starting("2028-01-31 12:00 IST").refusal(), "can mean several things");
}

#[test]
fn an_end_without_a_time_is_the_start_of_its_day_unless_the_phase_starts_then() {
    let outcome = second().import();
    assert_eq!(outcome.window(0), "2027-01-01T00:00:00Z to 2027-02-28T00:00:00Z");
    assert_eq!(outcome.report.dates[1].remarks, ["That is as the day begins, as on Codabench."]);
    let one_day = second().edit("end: 2027-02-28", "end: 2027-01-01").import();
    assert_eq!(one_day.window(0), "2027-01-01T00:00:00Z to 2027-01-02T00:00:00Z");
    for no_date in ["null", "''", "~"] {
        assert_eq!(
            second()
                .beside("name: Test phase", &[&format!("end: {no_date}")])
                .import()
                .round(1)
                .window
                .closes,
            None
        );
    }
}

#[test]
fn an_ambiguous_date_beside_one_with_its_day_first_needs_a_decision() {
    let outcome = starting("01-06-2027").edit("end: 2027-02-28", "end: 28-02-2027").import();
    assert_noted(&outcome.report.decisions, "If you meant 2027-06-01, change it.");
}

proptest! {
    #![proptest_config(Config { cases: 128, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn an_instant_survives_every_spelling_and_offset(
        minute in 30_100_000i64..50_000_000,
        quarter_hours in -48i32..=56,
        day in prop::sample::select(&["%Y-%m-%d", "%Y/%-m/%-d", "%-m-%-d-%Y", "%m/%d/%y", "%-d %B %Y", "%a, %b %-d, %Y"][..]),
        time in prop::sample::select(&[" %H:%M:%S", " %H:%M", " %-I:%M %p", ", %I:%M:%S%P"][..]),
        zone in prop::sample::select(&["%:z", " %:z", " %z", " UTC%:z"][..]),
        quote in prop::sample::select(&["", "'", "\""][..]),
    ) {
        let instant = Timestamp::from_second(minute * 60).unwrap();
        let zoned = instant.to_zoned_datetime(Offset::from_seconds(quarter_hours * 900).unwrap().to_time_zone());
        let written = format!("{quote}{}{quote}", zoned.strftime(&format!("{day}{time}{zone}")));
        prop_assert_eq!(starting(&written).import().round(1).window.opens, instant, "{}", written);
    }

    #[test]
    fn any_text_is_a_date_that_the_definition_takes_or_is_refused_at_its_line(
        written in "([0-9]{1,4}[-/. ]){2}[0-9]{1,4}([ T][0-9]{1,3}(:[0-9]{1,2}){0,2})? ?(pm|Z|[-+][0-9:]{1,5}|é)?",
    ) {
        let sample = starting(&format!("'{written}'"));
        match import(&sample.0, &options()) {
            Ok(_) => prop_assert_eq!(sample.import().report.dates[2].written.clone(), Some(written.trim().to_owned())),
            Err(problems) => prop_assert_eq!(problems.iter().map(|it| it.line).collect::<Vec<_>>(), [Some(21)]),
        }
    }
}
