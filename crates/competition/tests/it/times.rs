use jiff::Timestamp;
use proptest::prelude::*;
use tallyard_competition::{Definition, Window, Zone};

use crate::fixtures::{HEAD, at, seeded};

fn window(zone: &str, settings: &str) -> Result<Window, String> {
    let phase = format!("[[phases]]\nid = \"p\"\ngold = \"gold\"\nfeedback = \"full\"\n{settings}\n");
    match Definition::parse(&format!("timezone = \"{zone}\"\n{HEAD}{phase}")) {
        Ok(definition) => Ok(definition.phases[0].rounds[0].window),
        Err(problems) => Err(problems.to_string()),
    }
}

fn closes(zone: &str, written: &str) -> Result<Timestamp, String> {
    Ok(window(zone, &format!("opens = 1990-01-01\ncloses = {written}"))?.closes.unwrap())
}

#[test]
fn a_bare_date_opens_at_its_start_and_closes_at_its_end() {
    let day = window("AoE", "opens = 2020-03-01\ncloses = 2020-03-01").unwrap();
    assert_eq!(day, Window { opens: at("2020-03-01T12:00Z"), closes: Some(at("2020-03-02T12:00Z")) });
    let instants =
        ["2020-03-01T11:59:59Z", "2020-03-01T12:00Z", "2020-03-02T11:59:59.999Z", "2020-03-02T12:00Z"];
    assert_eq!(instants.map(|time| day.contains(at(time))), [false, true, true, false]);
}

#[test]
fn times_are_read_as_people_type_them() {
    for (written, expected) in [
        ("2027-03-01T17:00:00", "2027-03-01T16:00Z"),
        ("2027-03-01 17:00", "2027-03-01T16:00Z"),
        ("2027-03-01T17:00:00Z", "2027-03-01T17:00Z"),
        ("2027-03-01T17:00:00.5-05:30", "2027-03-01T22:30:00.5Z"),
        ("'2027-03-01'", "2027-03-01T23:00Z"),
        ("'2027/3/1'", "2027-03-01T23:00Z"),
        ("'2027-03-01 24:00'", "2027-03-01T23:00Z"),
        ("'2027-03-01 AoE'", "2027-03-02T12:00Z"),
        ("'2027-03-01 23:59 aoe'", "2027-03-02T11:59Z"),
        ("'2027-03-01 23:59:59 (UTC-12)'", "2027-03-02T11:59:59Z"),
        ("'2027-03-01T17:00+0530'", "2027-03-01T11:30Z"),
        ("'2027-03-01 9:00 America/Lima'", "2027-03-01T14:00Z"),
        ("'2027-03-01T17:00+09:00[Asia/Tokyo]'", "2027-03-01T08:00Z"),
        ("'1 March 2027, 5 pm UTC'", "2027-03-01T17:00Z"),
        ("'Mar 1, 2027 11:59PM AoE'", "2027-03-02T11:59Z"),
        ("'2027-03-01 12:30 am'", "2027-02-28T23:30Z"),
        ("'2027-10-31 02:30+01:00'", "2027-10-31T01:30Z"),
    ] {
        assert_eq!(closes("Europe/Berlin", written), Ok(at(expected)), "{written}");
    }
}

#[test]
fn a_time_that_could_be_two_instants_or_none_is_refused() {
    for (written, cause) in [
        ("'01/03/2027'", "day first or month first"),
        ("'01.03.27'", "day first or month first"),
        ("'2027-03-01 17:00 EST'", "can mean several things"),
        ("'2027-03-01 17:00 IST'", "can mean several things"),
        ("'2027-03-01 17:00+03:00 Europe/Berlin'", "is not that of Europe/Berlin"),
        ("2027-03-28T02:30:00", "skip 2027-03-28 02:30"),
        ("2027-10-31T02:30:00", "\"2027-10-31 02:30+02\" for the first"),
        ("'2027-02-30'", "not a date and time that exists"),
        ("'2027-03-01 25:00'", "not a date and time that exists"),
        ("'2027-03-01 17:00 pm'", "`closes`"),
        ("17:00:00", "not a date and time that exists"),
        ("2027", "expected a date"),
        ("2027-03-01 23:59 AoE", "in quotes"),
    ] {
        let message = closes("Europe/Berlin", written).unwrap_err();
        assert!(
            message.starts_with("competition.toml:14: ") && message.contains(cause),
            "{written}: {message}"
        );
    }
}

#[test]
fn a_day_without_a_midnight_starts_at_its_first_instant() {
    assert_eq!(closes("America/Sao_Paulo", "2018-11-03"), Ok(at("2018-11-04T03:00Z")));
    assert_eq!(window("America/Sao_Paulo", "opens = 2018-11-04").unwrap().opens, at("2018-11-04T03:00Z"));
}

#[test]
fn a_zone_is_always_printed_and_a_slip_gets_a_suggestion() {
    let shown = |zone| Zone::parse(zone).unwrap().format(at("2020-03-02T12:00Z"));
    assert_eq!(shown("aoe"), "2020-03-02 00:00 AoE");
    assert_eq!(shown("europe/berlin"), "2020-03-02 13:00 Europe/Berlin");
    assert_eq!(shown("GMT+5:30"), "2020-03-02 17:30 UTC+05:30");
    for slip in ["Berlin", "Europe/Berln"] {
        assert!(Zone::parse(slip).unwrap_err().ends_with("did you mean \"Europe/Berlin\"?"));
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_printed_time_reads_back_in_any_zone(
        zone in prop::sample::select(&["AoE", "UTC", "UTC-3:30", "Europe/Berlin", "Australia/Lord_Howe"][..]),
        // The second range is the night on which Berlin repeats an hour.
        second in prop_oneof![1_000_000_000i64..2_000_000_000, 1_824_937_200i64..1_824_951_600],
    ) {
        let time = Timestamp::from_second(second).unwrap();
        let printed = Zone::parse(zone).unwrap().format(time);
        prop_assert_eq!(closes("Asia/Tokyo", &format!("'{printed}'")), Ok(time));
    }

    #[test]
    fn whatever_follows_a_date_is_read_or_refused_on_its_line(rest in "[ T0-9:+.apmZé\\[\\]-]{0,14}") {
        if let Err(message) = closes("UTC", &format!("'2027-03-01{rest}'")) {
            prop_assert!(message.starts_with("competition.toml:14: `closes`"), "{}", message);
        }
    }
}
