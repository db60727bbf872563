use bytes::Bytes;
use jiff::Timestamp;
use tallyard_competition::rules::ladder;
use tallyard_competition::rules::ranking::Contender;
use tallyard_competition::{Bundle, check};
use tallyard_scorer::{Files, Problems, Scores};

const ITEMS: usize = 1000;

fn random_labels(seed: usize) -> Vec<bool> {
    let mut bytes = [0; ITEMS];
    blake3::Hasher::new().update(seed.to_string().as_bytes()).finalize_xof().fill(&mut bytes);
    bytes.map(|byte| byte < 128).into()
}

fn table(labels: &[bool]) -> Bytes {
    let rows: String =
        labels.iter().enumerate().map(|(id, &label)| format!("{id},{}\n", u8::from(label))).collect();
    format!("id,label\n{rows}").into()
}

/// One phase for each of `phases`, all on the same gold and open at the same time.
fn load(phases: &[&str]) -> Result<Bundle, Problems> {
    let mut text = "slug = 'c'\ntitle = 'C'\n[[subtasks]]\nid = 's'\ntitle = 'S'\n\
                    scorer = { preset = 'classification', primary = 'accuracy' }\n"
        .to_owned();
    for (number, settings) in phases.iter().enumerate() {
        text += &format!("[[phases]]\nid = 'p{number}'\nopens = 2030-01-01\ngold = 'gold'\n{settings}\n");
    }
    let files = [
        ("competition.toml", text.into()),
        ("gold/a.csv", table(&random_labels(0))),
        ("ids.txt", "1\nx\n".into()),
    ];
    Bundle::load(files.into_iter().map(|(name, content)| (name.to_owned(), content)).collect())
}

fn half(feedback: &str, seed: u32) -> String {
    format!("feedback = '{feedback}'\npublic_part = {{ fraction = 0.5, seed = {seed} }}")
}

#[test]
fn the_seed_decides_the_parts_and_the_scoring_key() {
    let bundle =
        load(&[&half("public", 1), &half("none", 1), &half("none", 2), "feedback = 'none'"]).unwrap();
    let rounds: Vec<_> = bundle.definition.rounds().collect();
    let split = bundle.split(rounds[0]).unwrap();
    assert_eq!(split.public.iter().sum::<f64>(), 500.0);
    assert!(split.public.iter().zip(&split.private).all(|(public, private)| public + private == 1.0));
    let is_like_the_first =
        rounds.iter().map(|round| bundle.scoring_key(round) == bundle.scoring_key(rounds[0]));
    assert_eq!(is_like_the_first.collect::<Vec<_>>(), [true, true, false, false]);
}

#[test]
fn a_faulty_public_part_is_named_with_its_line() {
    for (settings, expected) in [
        ("feedback = 'ladder'", "competition.toml:11: "),
        ("feedback = 'public'\npublic_part = { fraction = 0.5 }", "seed"),
        (
            "feedback = 'public'\npublic_part = { fraction = 30, seed = 1 }",
            "a number between 0 and 1, found 30",
        ),
        (
            "feedback = 'public'\npublic_part = { list = 'ids.txt' }",
            "ids.txt:2: subtask \"s\": \"x\" is no document",
        ),
    ] {
        let problems = load(&[settings]).unwrap_err().to_string();
        assert!(problems.contains(expected), "{problems}");
    }
}

#[test]
fn rounds_may_share_gold_only_if_their_feedback_keeps_to_one_public_part() {
    let leaks = |blind: &str, other: &str| !check(&load(&[blind, other]).unwrap(), &[]).errors.is_empty();
    assert!(!leaks(&half("none", 1), &half("public", 1)));
    assert!(leaks(&half("none", 1), &half("public", 2)));
    assert!(leaks("feedback = 'none'", &half("ladder", 1)));
    assert!(leaks(&half("ladder", 1), &half("public", 1)));
    assert!(leaks(&half("public", 1), "feedback = 'full'"));
}

#[test]
fn a_guessed_label_does_not_tell_whether_the_private_part_has_it() {
    let labels = |[one, two, three]: [&str; 3]| format!("id,label\n1,{one}\n2,{two}\n3,{three}\n");
    let spans = |labels: [&str; 3]| {
        let span = |(id, label)| {
            format!(
                r#"{{"id": "{id}", "text": "word", "spans": [{{"start": 0, "end": 4, "label": "{label}"}}]}}"#
            )
        };
        (1..).zip(labels).map(span).collect::<Vec<_>>().join("\n")
    };
    let check = |preset: &str, file: &str, write: &dyn Fn([&str; 3]) -> String| {
        let public_report = |private_label| {
            let definition = format!(
                "slug = 'c'\ntitle = 'C'\n[[subtasks]]\nid = 's'\nscorer = {{ preset = '{preset}' }}\n[[phases]]\n\
                 id = 'p'\nopens = 2030-01-01\ngold = 'gold'\nfeedback = 'public'\npublic_part = {{ list = 'ids.txt' }}"
            );
            let files = |files: &[(&str, String)]| -> Files {
                files.iter().map(|(name, text)| ((*name).to_owned(), Bytes::from(text.clone()))).collect()
            };
            let bundle = Bundle::load(files(&[
                ("competition.toml", definition),
                (&format!("gold/{file}"), write(["red", "red", private_label])),
                ("ids.txt", "1\n2\n".to_owned()),
            ]))
            .unwrap();
            let round = bundle.definition.rounds().next().unwrap();
            let guess =
                bundle.gold(round).validate(&files(&[(file, write(["TEAL", "Teal", "red"]))])).unwrap();
            bundle.reports(round, &guess.score()).1.unwrap()
        };
        assert_eq!(public_report("teal"), public_report("pink"), "{preset}");
        assert_eq!(public_report("teal").tables[0].rows[0].label, "red");
    };
    check("classification", "a.csv", &labels);
    check("multilabel", "a.csv", &labels);
    check("spans", "a.jsonl", &spans);
}

struct Guess(Vec<bool>, Scores);

impl Contender for Guess {
    fn scores(&self) -> &Scores {
        &self.1
    }

    fn arrival(&self) -> (Timestamp, i64) {
        (Timestamp::UNIX_EPOCH, 0)
    }

    fn chosen(&self) -> Option<Timestamp> {
        None
    }
}

/// The boosting attack of Blum and Hardt: a majority vote of the random guesses that were seen to be lucky.
#[test]
fn keeping_lucky_guesses_climbs_a_public_board_but_hardly_a_ladder() {
    let bundle = load(&[&half("ladder", 1)]).unwrap();
    let round = bundle.definition.rounds().next().unwrap();
    let split = bundle.split(round).unwrap();
    let score = |labels: &[bool], weights: &[f64]| {
        let files: Files = [("a.csv".to_owned(), table(labels))].into_iter().collect();
        let statistics = bundle.gold(round).validate(&files).unwrap().score();
        bundle.subtask(round).scorer.report(&statistics, Some(weights)).scores
    };
    let guesses: Vec<Guess> = (1..=1000)
        .map(|seed| Guess(random_labels(seed), score(&random_labels(seed), &split.public)))
        .collect();
    let attack = |seen: Vec<&Guess>| {
        let lucky: Vec<&Guess> =
            seen.into_iter().filter(|guess| guess.1.get("accuracy") > Some(0.5)).collect();
        let vote = |item: usize| 2 * lucky.iter().filter(|guess| guess.0[item]).count() > lucky.len();
        let labels: Vec<bool> = (0..ITEMS).map(vote).collect();
        [&split.public, &split.private].map(|part| score(&labels, part).get("accuracy").unwrap())
    };
    let plain = attack(guesses.iter().collect());
    let ladder = attack(ladder::steps(&bundle.measures(round)[0], round.ladder_margin, &guesses));
    println!("public and private accuracy: {plain:?} on a plain board, {ladder:?} under the ladder");
    assert!(plain[0] > 0.7 && ladder[0] < 0.6 && plain[1] < 0.56);
}

#[test]
fn a_column_of_the_gold_can_say_which_items_are_public() {
    let public = |part: &str| {
        let definition = format!(
            "slug = 'c'\ntitle = 'C'\n[[subtasks]]\nid = 's'\ntitle = 'S'\nscorer = {{ preset = 'classification' }}\n\
             [[phases]]\nid = 'p'\nopens = 2030-01-01\ngold = 'gold'\nfeedback = 'public'\npublic_part = {{ {part} }}"
        );
        let gold = "id,label,Usage,fold\n1,a,Public,one\n2,b,PRIVATE,two\n3,a,public,Two\n".to_owned();
        let files = [("competition.toml", definition), ("gold/a.csv", gold)];
        let bundle =
            Bundle::load(files.into_iter().map(|(name, text)| (name.to_owned(), text.into())).collect());
        let bundle = bundle.map_err(|problems| problems.to_string())?;
        let round = bundle.definition.rounds().next().unwrap();
        Ok::<_, String>(bundle.split(round).unwrap().public.clone())
    };
    assert_eq!(public("column = 'usage'").unwrap(), [1.0, 0.0, 1.0]);
    assert_eq!(public("column = 'fold', value = 'two'").unwrap(), [0.0, 1.0, 1.0]);
    for (part, expected) in [
        ("column = 'fold'", r#"a.csv:2: `fold`: expected "public" or "private", found "one""#),
        ("column = 'fold', value = 'three'", "at least one document"),
        ("column = 'split'", "split"),
        ("list = 'a', value = 'two'", "this needs a `column`"),
        ("list = 'a', column = 'usage'", "give either"),
    ] {
        let problems = public(part).unwrap_err();
        assert!(problems.starts_with("competition.toml:12: ") && problems.contains(expected), "{problems}");
    }
}
