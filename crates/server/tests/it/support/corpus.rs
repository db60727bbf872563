//! A small generated task in DeftEval's three formats. The text is always the same; a seed picks the labels.

use std::fmt::Write;

use bytes::Bytes;
use tallyard_scorer::Files;

pub const SENTENCES: u64 = 41;
pub const OPEN_GOLD: u64 = 1_000;
pub const BLIND_GOLD: u64 = 2_000;

/// The test clock starts on 10 March 2030, when both phases are open.
pub const DEFINITION: &str = r#"
slug = "terms"
title = "Terms and definitions"

[[subtasks]]
id = "sentences"
title = "Sentences"
files = "task_1*.deft"
scorer = { preset = "defteval-1" }

[[subtasks]]
id = "tags"
title = "Tags"
files = "task_2*.deft"
scorer = { preset = "defteval-2" }

[[subtasks]]
id = "relations"
title = "Relations"
files = "task_3*.deft"
scorer = { preset = "defteval-3" }

[[phases]]
id = "open"
title = "Development"
opens = 2030-01-01
gold = "gold/open"
feedback = "full"
counts = "best"

[[phases]]
id = "blind"
title = "Evaluation"
opens = 2030-03-01
closes = 2030-03-31
gold = "gold/blind"
feedback = "none"
quota = { total = 5 }
"#;

/// A folder with this `competition.toml`, a `terms.md`, and the gold of both phases.
pub fn competition(definition: &str) -> Files {
    competition_with_gold(definition, OPEN_GOLD, BLIND_GOLD)
}

pub fn competition_with_gold(definition: &str, open: u64, blind: u64) -> Files {
    merged([
        file("competition.toml", definition),
        file("terms.md", "# Terms\n\nUse the data for research only."),
        inside("gold/open", &all(open)),
        inside("gold/blind", &all(blind)),
    ])
}

pub fn all(seed: u64) -> Files {
    merged([sentences(seed), tags(seed), relations(seed)])
}

pub fn sentences(seed: u64) -> Files {
    labelled_sentences(|index| pick(seed, index, &[false, true]))
}

/// The sentences of the gold with this seed, the first `mistakes` of them wrong.
pub fn sentences_with_mistakes(gold: u64, mistakes: u64) -> Files {
    labelled_sentences(|index| pick(gold, index, &[false, true]) != (index < mistakes))
}

pub fn labelled_sentences(is_definition: impl Fn(u64) -> bool) -> Files {
    rows("task_1.deft", |index| {
        format!("\"Word{index} is thing{index} .\"\t\"{}\"", u8::from(is_definition(index)))
    })
}

pub fn tags(seed: u64) -> Files {
    rows("task_2.deft", |index| {
        let first = pick(seed, index, &["B-Term", "O", "B-Alias-Term"]);
        let second = pick(seed + 1, index, &["B-Definition", "O", "B-Qualifier"]);
        format!("Word{index}\ttext.txt\t0\t1\t{first}\nthing{index}\ttext.txt\t2\t3\t{second}\n")
    })
}

pub fn relations(seed: u64) -> Files {
    rows("task_3.deft", |index| {
        let relation = pick(seed, index, &["Direct-Defines", "Indirect-Defines", "Supplements"]);
        format!(
            "Word{index}\ttext.txt\t0\t1\tB-Term\tT{index}a\t0\t0\n\
             thing{index}\ttext.txt\t2\t3\tB-Definition\tT{index}b\tT{index}a\t{relation}\n"
        )
    })
}

fn rows(name: &str, row: impl Fn(u64) -> String) -> Files {
    let text = (0..SENTENCES).fold(String::new(), |mut text, index| {
        writeln!(text, "{}", row(index)).unwrap();
        text
    });
    file(name, &text)
}

fn pick<T: Copy>(seed: u64, index: u64, choices: &[T]) -> T {
    choices[usize::from(blake3::hash(format!("{seed} {index}").as_bytes()).as_bytes()[0]) % choices.len()]
}

pub fn file(name: &str, text: &str) -> Files {
    [(name.to_owned(), Bytes::from(text.to_owned()))].into_iter().collect()
}

/// Later files replace earlier ones of the same name.
pub fn merged(parts: impl IntoIterator<Item = Files>) -> Files {
    let mut all = Files::default();
    for part in parts {
        part.iter().for_each(|(name, content)| all.insert(name.to_owned(), content.clone()));
    }
    all
}

pub fn inside(folder: &str, files: &Files) -> Files {
    files.iter().map(|(name, content)| (format!("{folder}/{name}"), content.clone())).collect()
}

/// The same files with their text changed.
pub fn rewritten(files: &Files, change: impl Fn(&str) -> String) -> Files {
    files
        .iter()
        .map(|(name, content)| (name.to_owned(), change(str::from_utf8(content).unwrap()).into()))
        .collect()
}
