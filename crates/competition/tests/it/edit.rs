use proptest::prelude::*;
use tallyard_competition::edit::{Editor, Part, Values};
use tallyard_competition::{Definition, Quota};

use crate::fixtures::{at, seeded};

const FULL: &str = include_str!("every-setting.toml");
const INLINE: &str = r#"slug = "demo"
title = "Demo"
subtasks = [{ id = "a", scorer = { preset = "classification" } }, { id = "b", scorer.preset = "classification" }]
phases = [
  { id = "practice", subtasks = "a", opens = 2027-01-01, gold = "dev", feedback = "full", quota = false },
  { id = "test", opens = 2027-03-01, gold = "test", feedback = "none", overrides.b.counts = "best" },
]
questions = [{ id = "method", label = "Which?" }]
"#;
const TEST_A: Part = Part::Override { phase: "test", subtask: "a" };
const TEST_B: Part = Part::Override { phase: "test", subtask: "b" };
const PARTS: [Part; 8] = [
    Part::Details,
    Part::Question("method"),
    Part::Subtask("a"),
    Part::Subtask("b"),
    Part::Phase("practice"),
    Part::Phase("test"),
    TEST_A,
    TEST_B,
];

fn values(pairs: &[(&str, &str)]) -> Values {
    pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
}

fn edited(source: &str, edit: impl FnOnce(&mut Editor)) -> String {
    let mut editor = Editor::open(source).unwrap();
    edit(&mut editor);
    editor.finish().unwrap_or_else(|problems| problems.to_string())
}

fn applied(source: &str, part: Part, pairs: &[(&str, &str)]) -> String {
    edited(source, |editor| editor.apply(part, &values(pairs)).unwrap())
}

#[test]
fn a_form_shows_what_was_written_and_the_defaults_of_menus() {
    let editor = Editor::open(FULL).unwrap();
    let shown = |part, name: &str| editor.values(part)[name].clone();
    assert_eq!(shown(Part::Details, "pages"), "pages/overview.md\npages/data.md");
    assert_eq!(shown(Part::Details, "listing"), "unlisted");
    assert_eq!(shown(Part::Phase("test"), "closes"), "2027-03-14");
    assert_eq!(shown(Part::Phase("test"), "release"), "2027-04-01 12:00:00+02:00");
    assert_eq!(shown(Part::Phase("test"), "subtasks"), "a\nb");
    assert_eq!(shown(Part::Phase("practice"), "counts"), "last");
    assert_eq!(shown(Part::Phase("practice"), "quota.per_day"), "10");
    assert_eq!(shown(TEST_B, "counts"), "");
    assert_eq!(shown(Part::Subtask("b"), "scorer.options"), "primary = \"accuracy\"");
}

#[test]
fn saving_unchanged_forms_gives_the_same_bytes_in_any_zone() {
    let in_zones = ["Europe/Berlin", "AoE", "Pacific/Kiritimati", "Asia/Kathmandu"];
    let in_zones = in_zones.map(|zone| FULL.replace("Europe/Berlin", zone));
    let from_windows = format!("\u{feff}{}", FULL.trim_end().replace('\n', "\r\n"));
    for source in in_zones.iter().map(String::as_str).chain([INLINE, &from_windows]) {
        let saved = edited(source, |editor| {
            for part in PARTS {
                let as_posted = |(name, value): (String, String)| (name, value.replace('\n', "\r\n") + " ");
                editor.apply(part, &editor.values(part).into_iter().map(as_posted).collect()).unwrap();
            }
        });
        assert_eq!(saved, source);
    }
    assert_eq!(
        applied(FULL, Part::Phase("test"), &[("opens", "2027-03-01T09:00"), ("subtasks", "b, a")]),
        FULL
    );
    assert_eq!(applied(FULL, Part::Question("method"), &[("required", "on"), ("public", "")]), FULL);
}

#[test]
fn a_change_touches_only_its_own_text() {
    let test = Part::Phase("test");
    for (part, name, value, before, after) in [
        (Part::Details, "title", "A \"new\" one", "'Demo'", "'A \"new\" one'"),
        (Part::Details, "terms", "", "terms = \"pages/terms.md\"\n", ""),
        (Part::Details, "pages", "pages/overview.md\r\nfaq.md", "\"pages/data.md\"", "\"faq.md\""),
        (test, "closes", "2027-03-15", "2027-03-14", "2027-03-15"),
        (test, "closes", "2027-03-15 17:00", "2027-03-14", "\"2027-03-15 17:00\""),
        (test, "quota.per_day", "", "5, per_day = 2 }", "5 }"),
        (test, "quota.per_week", "4", "per_day = 2 }", "per_day = 2, per_week = 4 }"),
        (Part::Phase("practice"), "quota.per_day", "", "quota.per_day = 10\n", ""),
        (Part::Subtask("b"), "scorer.options", "primary='micro_f1'", "\"accuracy\"", "'micro_f1'"),
        (
            Part::Subtask("a"),
            "scorer.options",
            "primary = 'accuracy'",
            "tion\" }",
            "tion\", primary = 'accuracy' }",
        ),
        (TEST_B, "inputs", "", "inputs = false\n", ""),
    ] {
        assert_eq!(applied(FULL, part, &[(name, value)]), FULL.replace(before, after), "{name}");
    }
    let windows = FULL.replace('\n', "\r\n");
    assert_eq!(applied(&windows, test, &[("counts", "best")]), windows.replace("chosen", "best"));
}

#[test]
fn parts_are_added_beside_their_kind_and_removed_without_a_trace() {
    let phase =
        values(&[("opens", "2027-05-01"), ("gold", "gold/test"), ("feedback", "full"), ("counts", "last")]);
    let grown = edited(FULL, |editor| {
        editor.add(Part::Subtask("c"), &values(&[("scorer.preset", "classification")])).unwrap();
        editor.add(Part::Phase("after"), &phase).unwrap();
        editor.add(TEST_A, &values(&[("quota.total", "9")])).unwrap();
    });
    let subtask = "[[subtasks]]\nid = \"c\"\nscorer = { preset = \"classification\" }\n\n";
    let tail = "\n[phases.overrides.a]\nquota = { total = 9 }\n\n\
                [[phases]]\nid = \"after\"\nopens = 2027-05-01\ngold = \"gold/test\"\nfeedback = \"full\"\n";
    assert_eq!(grown, FULL.replacen("[[phases]]", &format!("{subtask}[[phases]]"), 1) + tail);
    let added = [Part::Subtask("c"), Part::Phase("after"), TEST_A];
    assert_eq!(
        edited(&grown, |editor| added.into_iter().for_each(|part| editor.remove(part).unwrap())),
        FULL
    );
}

#[test]
fn phases_follow_a_subtask_that_is_renamed_removed_or_left_out() {
    for source in [FULL, INLINE] {
        let before = Definition::parse(source).unwrap();
        let renamed =
            applied(&applied(source, Part::Subtask("b"), &[("id", "y")]), Part::Subtask("a"), &[("id", "x")]);
        let after = Definition::parse(&renamed).unwrap();
        let (old, new) = (before.round("test", "b").unwrap(), after.round("test", "y").unwrap());
        assert_eq!((old.window, old.counts), (new.window, new.counts));
        assert!(after.round("practice", "x").is_some());

        let removed = edited(source, |editor| editor.remove(Part::Subtask("b")).unwrap());
        for text in [removed, applied(source, Part::Phase("test"), &[("subtasks", "a")])] {
            assert_eq!(Definition::parse(&text).unwrap().rounds().count(), 2);
            assert!(!text.contains("overrides"), "{text}");
        }
    }
}

#[test]
fn overrides_and_limits_can_be_set_in_inline_tables() {
    let text = applied(INLINE, TEST_A, &[("closes", "2027-03-02"), ("quota.total", "3")]);
    let text = applied(&text, Part::Phase("practice"), &[("quota.per_day", "7")]);
    let definition = Definition::parse(&text).unwrap();
    assert_eq!(definition.round("test", "a").unwrap().window.closes, Some(at("2027-03-03T00:00Z")));
    assert_eq!(
        definition.round("practice", "a").unwrap().quota,
        Quota { per_day: Some(7), ..Quota::default() }
    );
}

#[test]
fn a_bad_value_is_explained_and_never_saved() {
    assert!(
        applied(FULL, Part::Phase("test"), &[("quota.total", "five")]).contains("`total`: expected a whole")
    );
    assert!(
        applied(FULL, Part::Phase("test"), &[("closes", "03/04/2027")]).contains("day first or month first")
    );
    assert!(
        edited(FULL, |editor| editor.add(Part::Phase("test"), &values(&[])).unwrap())
            .contains("already used")
    );
    let mut editor = Editor::open(FULL).unwrap();
    let options = editor.apply(Part::Subtask("a"), &values(&[("scorer.options", "\nprimary: accuracy")]));
    assert!(options.unwrap_err().to_string().starts_with("scorer options:2: "));
    assert!(editor.apply(Part::Phase("gone"), &values(&[])).is_err());
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn typed_text_stays_text(title in "[!-~é]{1,8}( [\"'\\\\#=\\[\\]a]{1,8})?") {
        let definition = Definition::parse(&applied(FULL, Part::Phase("test"), &[("title", &title)])).unwrap();
        prop_assert_eq!(&definition.phase("test").unwrap().title, &title);
    }

    #[test]
    fn an_accepted_change_is_shown_again_and_moves_no_other_field(
        source in prop::sample::select(&[FULL, INLINE][..]),
        part in prop::sample::select(&PARTS[..]),
        field in any::<prop::sample::Index>(),
        typed in prop::sample::select(&["7", "word", "best", "2027-03-10", "2027-03-10 08:00 AoE"][..]),
    ) {
        let mut editor = Editor::open(source).unwrap();
        let mut expected = editor.values(part);
        let names: Vec<String> = expected.keys().cloned().collect();
        let name = field.get(&names);
        let is_flag = name == "mandatory"
            || (matches!(part, Part::Question(_)) && (name == "required" || name == "public"));
        prop_assume!(name != "id" && !is_flag);
        expected.insert(name.clone(), typed.to_owned());
        if editor.apply(part, &expected).is_ok() && let Ok(text) = editor.finish() {
            prop_assert_eq!(Editor::open(&text).unwrap().values(part), expected);
        }
    }
}
