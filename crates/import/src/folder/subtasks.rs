//! Which tasks of different phases are one subtask.

use std::cmp::Reverse;
use std::collections::HashSet;

use crate::names::Ids;
use crate::plan::{Board, Phase, Plan, Task};
use crate::report::Log;
use crate::source::Resource;

/// Tasks with the same scoring program, at most one of each phase.
pub struct Subtask<'a> {
    pub id: String,
    pub title: String,
    /// By the phase's position. Never empty.
    pub rounds: Vec<(usize, &'a Task)>,
    /// Those of its program, if there are other subtasks to tell it from.
    words: HashSet<&'a str>,
}

pub fn group(phases: &[Phase]) -> Vec<Subtask<'_>> {
    let mut groups: Vec<Vec<(usize, &Task)>> = Vec::new();
    for (position, phase) in phases.iter().enumerate() {
        let mut pairs = Vec::new();
        for (task_number, task) in phase.tasks.iter().enumerate() {
            for (group_number, group) in groups.iter().enumerate() {
                let (_, latest) = group[group.len() - 1];
                if latest.program.digest == task.program.digest {
                    pairs.push((Reverse(likeness(latest, task)), task_number, group_number));
                }
            }
        }
        pairs.sort();
        let mut unplaced: Vec<Option<&Task>> = phase.tasks.iter().map(Some).collect();
        for (_, task_number, group_number) in pairs {
            let group = &mut groups[group_number];
            if group[group.len() - 1].0 != position {
                group.extend(unplaced[task_number].take().map(|task| (position, task)));
            }
        }
        groups.extend(unplaced.into_iter().flatten().map(|task| vec![(position, task)]));
    }
    let (mut ids, is_alone) = (Ids::default(), groups.len() == 1);
    let named = groups.into_iter().map(|rounds| {
        let title = title_of(&rounds, is_alone);
        let words = if is_alone { HashSet::new() } else { words_in(&rounds[0].1.program) };
        Subtask { id: ids.next(&title, "task"), title, rounds, words }
    });
    named.collect()
}

fn likeness(one: &Task, other: &Task) -> (bool, usize) {
    let same_gold = one.gold.as_ref().zip(other.gold.as_ref()).is_some_and(|(a, b)| a.digest == b.digest);
    (same_gold, one.name.split(' ').filter(|word| has_word(&other.name, word)).count())
}

fn has_word(name: &str, word: &str) -> bool {
    name.split(' ').any(|other| other.eq_ignore_ascii_case(word))
}

/// What the tasks' names have in common, since the rest tells their phases apart.
fn title_of(rounds: &[(usize, &Task)], is_alone: bool) -> String {
    const EMPTY_WORDS: [&str; 8] = ["task", "phase", "stage", "round", "data", "set", "the", "evaluation"];
    let first = &rounds[0].1.name;
    let common: Vec<&str> =
        first.split(' ').filter(|word| rounds.iter().all(|(_, task)| has_word(&task.name, word))).collect();
    let says_something =
        |word: &&str| word.contains(char::is_alphanumeric) && !EMPTY_WORDS.contains(&&*word.to_lowercase());
    match common.iter().any(says_something) {
        true => common.join(" ").trim_matches([' ', '-', ':', ',']).to_owned(),
        false if is_alone => "Main task".to_owned(),
        false => first.clone(),
    }
}

impl Subtask<'_> {
    pub fn program(&self) -> &Resource {
        &self.rounds[0].1.program
    }

    fn phases<'p>(&self, plan: &'p Plan) -> Vec<&'p Phase> {
        self.rounds.iter().map(|(position, _)| &plan.phases[*position]).collect()
    }

    pub fn time_limit(&self, plan: &Plan, log: &Log) -> i64 {
        let limits: Vec<i64> = self.phases(plan).iter().map(|phase| phase.time_limit).collect();
        let longest = limits.iter().copied().max().unwrap_or_default();
        if limits.iter().any(|limit| *limit != longest) {
            log.changed(
                None,
                format!(
                    "{:?} has one time limit for all its phases: the longest, {longest} seconds.",
                    self.title
                ),
            );
        }
        longest
    }

    /// What every phase showed a team of its own run. A blind one shows nothing anyway until its release.
    pub fn shown(&self, plan: &Plan, log: &Log) -> Vec<&'static str> {
        let phases = self.phases(plan);
        if phases.iter().all(|phase| phase.is_blind) {
            let message = format!(
                "Teams do not see the errors that the program of {:?} prints, since those can hold gold. Give it \
                 `expects`, or have it write failure_reason.txt.",
                self.title
            );
            log.changed(None, message);
            return Vec::new();
        }
        let (logs, output) = (phases.iter().all(|it| it.shows_logs), phases.iter().all(|it| it.shows_output));
        if phases.iter().any(|phase| (phase.shows_logs, phase.shows_output) != (logs, output)) {
            let message = format!(
                "What one phase of {:?} hid of logs, output and details is hidden in all; see `show`.",
                self.title
            );
            log.changed(None, message);
        }
        if logs && plan.boards.iter().flat_map(|board| &board.columns).any(|column| column.is_hidden) {
            log.changed(
                None,
                "Teams see no logs, output or details, which could hold a hidden column's value.",
            );
            return Vec::new();
        }
        if plan.shows_details && logs {
            log.changed(
                None,
                "Detailed results are shown to their own team and to organizers, not on the board.",
            );
        }
        let parts = [("details", plan.shows_details && logs), ("logs", logs), ("output", output)];
        parts.into_iter().filter(|(_, is_shown)| *is_shown).map(|(name, _)| name).collect()
    }

    /// The platforms have one list of columns for all programs, each of which may fill only its own. Ranked by
    /// another program's column, this subtask would rank nobody.
    pub fn ranked_by<'b>(&self, board: &'b Board, all: &[Subtask], log: &Log) -> &'b str {
        let is_anothers =
            !self.mentions(&board.ranked_by) && all.iter().any(|other| other.mentions(&board.ranked_by));
        let own = || board.columns.iter().find(|column| !column.is_hidden && self.mentions(&column.key));
        let Some(own) = is_anothers.then(own).flatten() else { return &board.ranked_by };
        let message = format!(
            "The program of {:?} does not mention {:?}, so its board is ranked by {:?}. Check `ranked_by`.",
            self.title, board.ranked_by, own.key,
        );
        log.decide(own.line, message);
        &own.key
    }

    fn mentions(&self, key: &str) -> bool {
        words_of(key).all(|word| self.words.contains(word))
    }
}

fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Larger files are data, not scripts.
fn words_in(program: &Resource) -> HashSet<&str> {
    const LONGEST_SCRIPT: usize = 256 * 1024;
    let scripts = program.files.iter().filter(|(_, bytes)| bytes.len() <= LONGEST_SCRIPT).take(200);
    scripts.filter_map(|(_, bytes)| std::str::from_utf8(bytes).ok()).flat_map(words_of).collect()
}
