//! What CodaLab and Codabench promise a scoring program: its arguments, its folders and its working directory.

use crate::Files;

pub(super) const PROGRAM: &str = "/app/program";
pub(super) const GOLD: &str = "/app/input/ref";
pub(super) const UPLOAD: &str = "/app/input/res";
pub(super) const OUTPUT: &str = "/app/output";
const INPUT: &str = "/app/input";
const SHARED: &str = "/app/shared";
const TEMPORARY: &str = "/app/temp";
/// Where Codabench puts a participant's code. Here it is always empty.
pub(super) const INGESTED: &str = "/app/ingested_program";

/// Whose conventions a program was written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contract {
    Codabench,
    CodaLab,
}

/// One upload to be scored. A CodaLab program can read who sent it, and when.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    pub gold: &'a Files,
    pub upload: &'a Files,
    pub team: &'a str,
    /// In ISO 8601.
    pub received: &'a str,
    /// Among the team's entries in the round, from 1.
    pub number: u64,
    /// Among the competition's phases, from 0.
    pub phase: usize,
}

impl<'a> Entry<'a> {
    /// An entry that was sent to no server.
    pub fn local(gold: &'a Files, upload: &'a Files) -> Self {
        Self { gold, upload, team: "local", received: "1970-01-01T00:00:00Z", number: 1, phase: 0 }
    }

    /// CodaLab's `input/metadata`. Programs read it as YAML or split it at colons, so the name keeps to
    /// characters that mean nothing to either.
    pub(super) fn description(&self, first_phase: u32) -> String {
        let team: String =
            self.team.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        format!(
            "submitted-by: {team}\nsubmitted-at: {}\ncompetition-submission: {}\ncompetition-phase: {}\n\
             automatic-submission: False\n",
            self.received,
            self.number,
            self.phase + first_phase as usize,
        )
    }
}

impl Contract {
    /// The names of the file that has the command, the preferred one first.
    pub(super) fn descriptors(self) -> [&'static str; 2] {
        match self {
            Self::Codabench => ["metadata.yaml", "metadata"],
            Self::CodaLab => ["metadata", "metadata.yaml"],
        }
    }

    /// The names of the file that has the scores, the preferred one first.
    pub(super) fn score_files(self) -> [&'static str; 2] {
        match self {
            Self::Codabench => ["scores.json", "scores.txt"],
            Self::CodaLab => ["scores.txt", "scores.json"],
        }
    }

    pub(super) fn working_directory(self) -> &'static str {
        match self {
            Self::Codabench => PROGRAM,
            Self::CodaLab => "/app",
        }
    }

    /// Those that exist even when they are empty.
    pub(super) fn folders(self) -> Vec<String> {
        let own: &[&str] = match self {
            Self::Codabench => &["/app/data"],
            Self::CodaLab => {
                &[TEMPORARY, "/app/input/history", "/app/input/scores", "/app/input/coopetition"]
            }
        };
        [GOLD, UPLOAD, OUTPUT, SHARED, INGESTED].iter().chain(own).map(|&folder| folder.to_owned()).collect()
    }

    /// A command's words, with the variables filled in. `None` if a quote is left open.
    pub(super) fn words(self, command: &str) -> Option<Vec<String>> {
        let variables = [
            ("$program", PROGRAM),
            ("$ingestion_program", PROGRAM),
            ("$submission_program", INGESTED),
            ("$input", INPUT),
            ("$output", OUTPUT),
            ("$predictions", UPLOAD),
            ("$hidden", GOLD),
            ("$shared", SHARED),
            ("$tmp", if self == Self::CodaLab { TEMPORARY } else { OUTPUT }),
        ];
        let command =
            variables.iter().fold(command.to_owned(), |text, (name, path)| text.replace(name, path));
        match self {
            Self::Codabench => shlex::split(&command),
            Self::CodaLab => Some(command.split_whitespace().map(|word| word.replace('\\', "/")).collect()),
        }
    }
}
