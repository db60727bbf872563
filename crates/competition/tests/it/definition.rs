use proptest::prelude::*;
use tallyard_competition::{
    Audience, Counts, Definition, Feedback, Listing, PublishGold, Quota, Registration, Round, Window,
};

use crate::fixtures::{HEAD, at, seeded};

const FULL: &str = include_str!("every-setting.toml");
const PHASE: &str = "[[phases]]\nid = \"p\"\nopens = 2027-01-01\ngold = \"gold\"\nfeedback = \"full\"\n";

fn mistakes(source: &str) -> String {
    Definition::parse(source).unwrap_err().to_string()
}

#[test]
fn a_short_definition_gets_the_defaults() {
    let definition = Definition::parse(&format!("{HEAD}{PHASE}")).unwrap();
    assert_eq!(definition.zone.name(), "UTC");
    assert_eq!((definition.listing, definition.registration), (Listing::Public, Registration::Open));
    let expected = Round {
        public_part: None,
        active: None,
        follows: None,
        solution: None,
        ladder_margin: 0.01,
        hides_columns: false,
        phase: "p".into(),
        subtask: "a".into(),
        window: Window { opens: at("2027-01-01T00:00Z"), closes: None },
        gold: "gold".into(),
        inputs: None,
        quota: Quota::default(),
        feedback: Feedback::Full,
        counts: Counts::Last,
        leaderboard: Audience::Public,
        release: None,
        publish_gold: PublishGold::Never,
    };
    assert_eq!(definition.rounds().collect::<Vec<_>>(), [&expected]);
}

#[test]
fn every_setting_is_read_also_from_a_windows_file() {
    let definition = Definition::parse(&format!("\u{feff}{}", FULL.replace('\n', "\r\n"))).unwrap();
    assert_eq!((definition.listing, definition.registration), (Listing::Unlisted, Registration::Approval));
    assert_eq!(definition.allowed_domains, ["example.org", "example.edu"]);
    assert_eq!((definition.max_team_size, definition.public.as_deref()), (Some(4), Some("data/train")));
    assert_eq!(definition.questions[0].choices, ["Rules", "Learned, from data"]);
    assert!(definition.round("practice", "b").is_none());
    assert_eq!(definition.round("practice", "a").unwrap().publish_gold, PublishGold::Always);
    let files = &definition.subtask("a").unwrap().files;
    assert_eq!(["a1.csv", "x/A1.CSV", "b.csv"].map(|name| files.matches(name)), [true, true, false]);
}

#[test]
fn an_override_changes_only_what_it_names() {
    let definition = Definition::parse(FULL).unwrap();
    let (a, b) = (definition.round("test", "a").unwrap(), definition.round("test", "b").unwrap());
    assert_eq!(a.quota, Quota { total: Some(5), per_day: Some(2), per_week: None });
    assert_eq!((a.inputs.as_deref(), a.release), (Some("inputs"), Some(at("2027-04-01T10:00Z"))));
    let expected = Round {
        subtask: "b".into(),
        window: Window { closes: Some(at("2027-03-21T11:59Z")), ..a.window },
        inputs: None,
        quota: Quota { total: Some(5), per_day: None, per_week: Some(3) },
        ..a.clone()
    };
    assert_eq!(b, &expected);
}

#[test]
fn every_mistake_is_listed_once_with_its_line_and_a_way_out() {
    let source = r#"slug = "My Task"
titel = "Demo"
registration = "aproval"
allowed_domains = "a.org, b.org"
pages = ["gold/notes.md",
         "../outside.md"]

[[subtasks]]
id = "tags"
files = "[a"
[subtasks.scorer]
preset = "clasification"

[[subtasks]]
id = "Tags"
scorer = "classification"

[[subtasks]]
id = "other"
scorer = { preset = "classification" }

[[phases]]
id = "one"
opens = 2027-02-01
closes = 2027-01-01
gold = "/gold"
quota = 5
timezone = "AoE"

[[phases]]
id = "two"
subtasks = ["tag", "other"]
opens = 2027-02-01
gold = "gold"
feedback = "none"
quota = { total = 0, perday = 1 }
[phases.overrides.othr]
counts = "best"
"#;
    insta::assert_snapshot!(mistakes(source), @r#"
    competition.toml:1: `slug`: "My Task" goes into addresses, so use up to 64 letters a-z, digits, - and _, such as "my-task"
    competition.toml:1: `title` is missing; add title = "My task"
    competition.toml:2: unknown key "titel"; did you mean "title"?
    competition.toml:3: `registration`: "aproval" is not a choice; did you mean "approval"?
    competition.toml:4: `allowed_domains`: "a.org, b.org" is not one mail domain; write a list such as ["example.org"]
    competition.toml:5: `pages`: "gold/notes.md" is in the gold folder "gold", and everyone can read a page; move it out
    competition.toml:6: `pages`: "../outside.md" is not inside the competition's folder; give a path from there, such as "data/test"
    competition.toml:10: `files`: "[a" is not a pattern like "*.csv": unclosed character class; missing ']'
    competition.toml:12: `scorer`: `preset` cannot be "clasification"; did you mean `classification`?
    competition.toml:15: `id`: "Tags" is already used on line 9; choose another
    competition.toml:16: `scorer`: expected a table such as { preset = "classification" }, found "classification"
    competition.toml:22: `feedback` is missing; add feedback = "none" to hide scores until release, or "full" to show them
    competition.toml:25: `closes`: the round would close at 2027-01-02 00:00 UTC, which is not after it opens at 2027-02-01 00:00 UTC; change one of the two
    competition.toml:26: `gold`: "/gold" is not inside the competition's folder; give a path from there, such as "data/test"
    competition.toml:27: `quota`: expected a table such as { total = 5, per_day = 2 }, found 5
    competition.toml:28: unknown key "timezone"; it belongs at the top of the file, above the first [[...]] line
    competition.toml:32: `subtasks`: there is no subtask "tag"; did you mean "tags"?
    competition.toml:36: `total`: expected a whole number from 1 up (leave the key out for no limit), found 0
    competition.toml:36: unknown key "perday"; did you mean "per_day"?
    competition.toml:37: `othr`: this phase has no such subtask; did you mean "other"?
    "#);
}

#[test]
fn broken_toml_gets_its_line_and_a_hint() {
    for (line, hint) in [("title = “Demo”", "straight quotes"), ("title: Demo", "key = \"value\"")] {
        let message = mistakes(&format!("slug = \"demo\"\n{line}\n"));
        assert!(message.starts_with("competition.toml:2: ") && message.contains(hint), "{message}");
    }
    assert!(mistakes(&format!("{HEAD}{}", PHASE.replace("[[phases]]", "[phases]"))).contains("two brackets"));
    assert!(mistakes(HEAD).contains("there are no phases"));
}

#[test]
fn an_enormous_or_deeply_nested_file_is_refused() {
    assert!(mistakes(&"#".repeat(300_000)).contains("larger than 256 KiB"));
    assert!(mistakes(&format!("pages = {}", "[".repeat(100_000))).starts_with("competition.toml:1: "));
    assert!(mistakes(&format!("{HEAD}{}", PHASE.repeat(201))).contains("at most 200"));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_misspelt_key_never_passes(choice in any::<prop::sample::Index>()) {
        let mut lines: Vec<String> = FULL.lines().map(str::to_owned).collect();
        let is_setting = |line: &str| line.starts_with(char::is_alphabetic) && line.contains('=');
        let settings: Vec<usize> = (0..lines.len()).filter(|&at| is_setting(&lines[at])).collect();
        let spoiled = *choice.get(&settings);
        lines[spoiled].insert(1, 'x');
        let problems = Definition::parse(&lines.join("\n")).unwrap_err();
        prop_assert!(problems.iter().any(|problem| problem.line == Some(spoiled + 1)), "{}", problems);
    }

    #[test]
    fn any_slip_of_the_hand_is_read_or_placed(place in 0..FULL.len(), typed in "[ -~\né]{0,2}") {
        let source = format!("{}{typed}{}", &FULL[..place], &FULL[place + 1..]);
        for problem in Definition::parse(&source).err().unwrap_or_default().iter() {
            prop_assert!(problem.line.is_some_and(|line| line <= source.lines().count() + 1), "{}", problem);
        }
    }
}
