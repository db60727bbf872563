//! DeftEval's three subtasks (Spala et al. 2020), learned from the DEFT corpus's token files.

mod corpus;
mod relations;
mod sentences;
mod tags;

use tallyard_scorer::{Files, Problem, Problems};

use self::corpus::{Document, Input};
use crate::{Job, System};

pub(crate) const SYSTEM: System =
    System { name: "defteval", summary: "Linear models for DeftEval's three subtasks", run };

pub(crate) const CONVERTER: System = System {
    name: "defteval-convert",
    summary: "No system: turns the DEFT corpus's token files into the gold of each subtask",
    run: |job| convert(job.input),
};

/// Each subtask's model sees only that subtask's files, since those of another hold its answers.
fn run(job: &Job) -> Result<Files, Problems> {
    let train = corpus::read_annotated(job.train()?)?;
    let (mut for_sentences, mut for_tags, mut for_relations) = (Vec::new(), Vec::new(), Vec::new());
    let mut problems = Problems::default();
    for (name, bytes) in deft_files(job.input)?.iter() {
        match corpus::read_input(name, bytes) {
            Ok(Input::Sentences(texts)) => for_sentences.push((name.to_owned(), texts)),
            Ok(Input::Tokens(document)) => for_tags.push(document),
            Ok(Input::Mentions(document)) => for_relations.push(document),
            Err(found) => problems.extend(found),
        }
    }
    problems.into_result(())?;

    let mut submission = Files::default();
    if !for_sentences.is_empty() {
        let model = sentences::Model::train(job, &train);
        for_sentences.iter().for_each(|(name, texts)| submission.insert(name, model.predict(texts)));
    }
    if !for_tags.is_empty() {
        let model = tags::Model::train(job, &train);
        for_tags.iter().for_each(|document| submission.insert(&document.name, model.predict(document)));
    }
    if !for_relations.is_empty() {
        let model = relations::Model::train(job, &train);
        for_relations.iter().for_each(|document| submission.insert(&document.name, model.predict(document)));
    }
    Ok(submission)
}

/// `task_1_NAME`, `task_2_NAME` and `task_3_NAME` for each of the corpus's files.
pub(crate) fn convert(corpus: &Files) -> Result<Files, Problems> {
    let mut converted = Files::default();
    for document in corpus::read_annotated(corpus)? {
        let Document { name, .. } = &document;
        let (folder, base) = name.split_at(name.rfind('/').map_or(0, |slash| slash + 1));
        let base = base.strip_prefix("task_3_").unwrap_or(base);
        let gold = [
            sentences::write(sentences::labelled(&document)),
            document.write(|_, token| [&*token.tag]),
            document.write(|_, token| [&*token.tag, &token.id, &token.root, &token.relation]),
        ];
        (1..)
            .zip(gold)
            .for_each(|(task, text)| converted.insert(format!("{folder}task_{task}_{base}"), text));
    }
    Ok(converted)
}

pub(crate) fn is_deft(name: &str) -> bool {
    name.to_ascii_lowercase().ends_with(".deft")
}

/// A lone file may have any name.
fn deft_files(files: &Files) -> Result<Files, Problem> {
    let found = files.filter(|name| files.len() == 1 || is_deft(name));
    if found.is_empty() {
        let first = files.names().next().unwrap_or("none");
        return Err(Problem::new(format!("expected files whose names end in .deft, found {first}")));
    }
    Ok(found)
}
