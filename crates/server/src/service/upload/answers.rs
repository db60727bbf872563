//! Answers to the questions that a competition asks with each submission.

use tallyard_competition::Question;

use crate::error::{Fault, Kind, Refusal, Result};
use crate::store::submissions::Answers;
use crate::text::prose;

const LONGEST: usize = 1000;

/// The answers as they are stored: trimmed, without empty ones, and choices in the organizer's spelling.
pub fn check(questions: &[Question], typed: &Answers) -> Result<Answers> {
    let mut answers = Answers::new();
    let mut faults: Vec<String> = typed
        .keys()
        .filter(|id| questions.iter().all(|question| question.id != **id))
        .map(|id| format!("there is no question \"{id}\""))
        .collect();
    for question in questions {
        let name = format!("\"{}\" (answer.{})", question.label, question.id);
        let answer = prose(&name, typed.get(&question.id).map_or("", String::as_str), LONGEST)?;
        let choice = question.choices.iter().find(|choice| choice.to_lowercase() == answer.to_lowercase());
        if answer.is_empty() {
            faults.extend(question.required.then(|| format!("{name} needs an answer")));
        } else if choice.is_none() && !question.choices.is_empty() {
            faults.push(format!("{name} must be one of: {}", question.choices.join(", ")));
        } else {
            answers.insert(question.id.clone(), choice.cloned().unwrap_or(answer));
        }
    }
    if faults.is_empty() {
        return Ok(answers);
    }
    let refusal =
        Refusal::new(Kind::Invalid, "invalid_answers", "The organizers' questions need other answers.");
    Err(Refusal { problems: faults.into_iter().map(|fault| Fault::new(None, fault)).collect(), ..refusal }
        .into())
}
