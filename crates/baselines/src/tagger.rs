//! A span tagger that learns: BIO tags on words and punctuation, from their shapes and their surroundings.

use tallyard_scorer::worksheet::{Mark, Passage, Passages, Worksheet};
use tallyard_scorer::{Files, Problem, Problems};

use crate::job::Task;
use crate::learning::{Features, Schedule, Tagger, shape};
use crate::text::{tokens, words};
use crate::{Job, System, majority};

pub(crate) const SYSTEM: System =
    System { name: "tagger", summary: "A perceptron that learns to mark spans; needs a scorer", run };

const SCHEDULE: Schedule = Schedule { stage: "Learning spans", passes: 15 };
/// How many earlier tokens of a line count as cues, in any order.
const CUE_WINDOW: usize = 8;

fn run(job: &Job) -> Result<Files, Problems> {
    let Trained { model, passages, input } = Trained::on(job)?;
    passages.mark(&input, &mut |text| marks(text, &model.tag(&features(text))))
}

pub(crate) struct Trained {
    pub model: Tagger,
    pub passages: Box<dyn Passages>,
    pub input: Files,
}

impl Trained {
    pub fn on(job: &Job) -> Result<Self, Problems> {
        let Task { worksheet: Worksheet::Passages(passages), train, input } = job.task()? else {
            return Err(Problem::new("this system marks spans, and the scorer's task has none").into());
        };
        let examples = passages.examples(&train)?;
        let tags: Vec<_> = examples.iter().map(tags).collect();
        if tags.iter().all(Vec::is_empty) {
            return Err(majority::no_answers().into());
        }
        let sequences = examples
            .iter()
            .zip(&tags)
            .map(|(passage, tags)| features(&passage.text).into_iter().zip(tags.iter().map(String::as_str)));
        Ok(Self { model: Tagger::train(job, SCHEDULE, sequences), passages, input })
    }
}

/// Where spans nest, the inner one gives the tag.
fn tags(Passage { text, marks }: &Passage) -> Vec<String> {
    let tokens = tokens(text);
    let mut tags = vec!["O".to_owned(); tokens.len()];
    let mut marks: Vec<_> = marks.iter().collect();
    marks.sort_by_key(|mark| std::cmp::Reverse(mark.range.len()));
    for Mark { range, label } in marks {
        let first = tokens.partition_point(|token| token.end <= range.start);
        let end = tokens.partition_point(|token| token.start < range.end);
        for (place, tag) in tags[first..end].iter_mut().enumerate() {
            *tag = format!("{}-{label}", if place == 0 { 'B' } else { 'I' });
        }
    }
    tags
}

fn marks(text: &str, tags: &[&str]) -> Vec<Mark> {
    let (mut marks, mut open) = (Vec::<Mark>::new(), None);
    for (token, tag) in tokens(text).into_iter().zip(tags) {
        let parts = tag.split_once('-');
        match (parts, marks.last_mut()) {
            (Some(("I", label)), Some(last)) if open == Some(label) => last.range.end = token.end,
            (Some((_, label)), _) => marks.push(Mark { range: token, label: label.to_owned() }),
            (None, _) => {}
        }
        open = parts.map(|(_, label)| label);
    }
    marks
}

pub(crate) fn features(text: &str) -> Vec<Features> {
    text.lines().enumerate().flat_map(|(number, line)| line_features(line, number)).collect()
}

fn line_features(line: &str, number: usize) -> Vec<Features> {
    let (tokens, written) = (tokens(line), words(line));
    // One number is as good as another of its length.
    let words: Vec<String> =
        written.iter().map(|word| word.to_lowercase().replace(|it: char| it.is_ascii_digit(), "0")).collect();
    let of_token = |position: usize| {
        let word = |offset: isize| words.get(position.checked_add_signed(offset)?);
        let form = |offset: isize| Some(shape(written.get(position.checked_add_signed(offset)?)?));
        let is_attached = position > 0 && tokens[position - 1].end == tokens[position].start;
        let mut features = Features::default();
        (-2..=2).for_each(|offset| features.add("word", (offset, word(offset))));
        (-2..=0).for_each(|offset| features.add("pair", (offset, word(offset), word(offset + 1))));
        (-1..=1).for_each(|offset| features.add("shape", (offset, form(offset), form(0))));
        features.add("attached", (is_attached, form(0)));
        features.add("line", (number.min(4), form(0)));
        features.add("opening", (&words[0], form(0)));
        words[position.saturating_sub(CUE_WINDOW)..position].iter().for_each(|cue| features.add("cue", cue));
        features
    };
    (0..words.len()).map(of_token).collect()
}
