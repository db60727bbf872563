//! DEFT's files. A token's row is: token, source, start, end, tag, id, root id, relation.

use std::ops::Range;

use tallyard_scorer::worksheet::{Layout, Row, read_rows};
use tallyard_scorer::{Files, Problem, Problems};

const UNTAGGED_WIDTH: usize = 4;
const TAGGED_WIDTH: usize = 6;
const FULL_WIDTH: usize = 8;

/// The columns that its file does not give, or that a system must not see, are empty.
pub(super) struct Token {
    pub line: usize,
    pub word: String,
    /// The source and the offsets, which a prediction repeats.
    origin: String,
    pub tag: String,
    pub id: String,
    pub root: String,
    pub relation: String,
}

impl Token {
    /// The tag without its `B-` or `I-`.
    pub fn class(&self) -> Option<&str> {
        self.tag.strip_prefix("B-").or_else(|| self.tag.strip_prefix("I-"))
    }
}

pub(super) struct Document {
    pub name: String,
    pub tokens: Vec<Token>,
    pub sentences: Vec<Range<usize>>,
}

/// The input of subtask 1, 2 or 3.
pub(super) enum Input {
    Sentences(Vec<String>),
    Tokens(Document),
    Mentions(Document),
}

impl Document {
    /// Takes the first `kept` columns of rows that must all have `width`.
    fn new(name: &str, rows: Vec<Row>, width: usize, kept: usize) -> Result<Self, Problems> {
        let mut document = Self { name: name.to_owned(), tokens: Vec::new(), sentences: Vec::new() };
        let mut problems = Problems::default();
        for Row { line, starts_sentence, cells } in rows {
            if cells.len() != width {
                let names = ["token", "source", "start", "end", "tag", "id", "root id", "relation"];
                let (names, found) = (names[..width].join(", "), cells.len());
                problems.push(Problem::at(
                    name,
                    line,
                    format!("expected {width} columns ({names}), found {found}"),
                ));
                continue;
            }
            let position = document.tokens.len();
            match document.sentences.last_mut() {
                Some(sentence) if !starts_sentence => sentence.end += 1,
                _ => document.sentences.push(position..position + 1),
            }
            let origin = cells[1..UNTAGGED_WIDTH].join("\t");
            let mut cells = cells.into_iter().take(kept);
            let [word, _, _, _, tag, id, root, relation] =
                std::array::from_fn(|_| cells.next().unwrap_or_default());
            let token = Token { line, word, origin, tag, id, root, relation };
            if kept > UNTAGGED_WIDTH && token.tag != "O" && token.class().is_none() {
                let message =
                    format!("expected a tag such as O or B-Term in column 5, found {:?}", token.tag);
                problems.push(Problem::at(name, line, message));
            }
            document.tokens.push(token);
        }
        problems.into_result(document)
    }

    pub fn sentences(&self) -> impl Iterator<Item = &[Token]> {
        self.sentences.iter().map(|range| &self.tokens[range.clone()])
    }

    /// The file, with the columns that `answers` gives for each token and its position.
    pub fn write<'a, const N: usize>(&'a self, answers: impl Fn(usize, &'a Token) -> [&'a str; N]) -> String {
        let mut text = String::new();
        for sentence in &self.sentences {
            for (position, token) in sentence.clone().zip(&self.tokens[sentence.clone()]) {
                text.extend([token.word.as_str(), "\t", &token.origin]);
                text.extend(answers(position, token).into_iter().flat_map(|cell| ["\t", cell]));
                text.push('\n');
            }
            text.push('\n');
        }
        text
    }
}

/// Files with all eight columns. Those of subtasks 1 and 2 may lie beside them, and say nothing more.
pub(super) fn read_annotated(files: &Files) -> Result<Vec<Document>, Problems> {
    let (mut documents, mut problems) = (Vec::new(), Problems::default());
    for (name, bytes) in super::deft_files(files)?.iter() {
        if is_named_for(name, "task_1") || is_named_for(name, "task_2") {
            continue;
        }
        match Document::new(name, read_rows(Layout::Tokens, name, bytes)?, FULL_WIDTH, FULL_WIDTH) {
            Ok(document) => documents.push(document),
            Err(found) => problems.extend(found),
        }
    }
    if problems.is_empty() && documents.iter().all(|document| document.tokens.is_empty()) {
        problems.push(Problem::new(
            "there are no tokens to learn from; expected the corpus's files of 8 columns",
        ));
    }
    problems.into_result(documents)
}

/// The columns tell the subtask. Any that hold its answers are dropped.
pub(super) fn read_input(name: &str, bytes: &[u8]) -> Result<Input, Problems> {
    let rows = read_rows(Layout::Tokens, name, bytes)?;
    let is_number = |cell: &String| cell.parse::<u64>().is_ok();
    let has_offsets =
        |row: &&Row| row.cells.get(2..UNTAGGED_WIDTH).is_some_and(|cells| cells.iter().all(is_number));
    let widths = rows.iter().filter(has_offsets).map(|row| row.cells.len());
    let is_of_tokens = 2 * widths.clone().count() > rows.len();
    let Some(width) = crate::majority::most_frequent(widths).filter(|_| is_of_tokens) else {
        let rows = read_rows(Layout::Sentences, name, bytes)?;
        if let Some(row) =
            rows.iter().find(|row| row.cells.iter().filter(|cell| !cell.trim().is_empty()).count() > 2)
        {
            let message = format!(
                "expected a sentence with at most a label, or a token with its source and offsets; found {} columns",
                row.cells.len()
            );
            return Err(Problem::at(name, row.line, message).into());
        }
        return Ok(Input::Sentences(
            rows.into_iter().filter_map(|row| row.cells.into_iter().next()).collect(),
        ));
    };
    let width = width.min(FULL_WIDTH);
    if width < TAGGED_WIDTH || is_named_for(name, "task_2") {
        Document::new(name, rows, width, UNTAGGED_WIDTH).map(Input::Tokens)
    } else {
        Document::new(name, rows, width, TAGGED_WIDTH).map(Input::Mentions)
    }
}

fn is_named_for(name: &str, task: &str) -> bool {
    name.rsplit('/').next().is_some_and(|base| base.starts_with(task))
}
