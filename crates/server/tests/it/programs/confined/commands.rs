//! `tallyard score`, `compare` and `check` with a program.

use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use super::scores::{BY_UNIT, right_on_the_first, unit_ids};
use crate::programs::{EXPECTS, competition};
use crate::support::corpus::{file, merged, rewritten};

const SCORER: &str = "kind = 'program'\nprogram = 'scoring'\nmeasures = ['accuracy']\nunits = 'ids.txt'";

struct Folder(TempDir);

impl Folder {
    /// The competition is in `task`, with `good.txt` as its solution.
    fn new() -> Self {
        let task = rewritten(&competition(EXPECTS, BY_UNIT), |text| {
            text.replace("title = \"Custom\"", "solution = \"good.txt\"")
                .replace("feedback = \"none\"", "feedback = \"none\"\nsolution = \"empty.txt\"")
        });
        let more = [
            file("scorer.toml", &format!("{SCORER}\n{EXPECTS}")),
            file("gold/open/ids.txt", &unit_ids()),
            file("good.txt", &right_on_the_first(90)),
            file("poor.txt", &right_on_the_first(40)),
            file("empty.txt", ""),
        ];
        let folder = TempDir::new().unwrap();
        for (name, content) in merged(more.into_iter().chain([task])).iter() {
            let path = folder.path().join("task").join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, content).unwrap();
        }
        Self(folder)
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tallyard"));
        command.args(arguments.split(' ')).current_dir(self.0.path());
        command
    }

    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&printed(self.command(arguments).arg("--json")).unwrap()).unwrap()
    }
}

/// What a success prints, or the errors of a failure.
fn printed(command: &mut Command) -> Result<String, String> {
    let output = command.output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    if output.status.success() { Ok(out) } else { Err(errors) }
}

#[test]
#[ignore = "needs bubblewrap"]
fn score_and_compare_run_the_program() {
    let folder = Folder::new();
    assert_eq!(
        folder.json("score --scorer task/scorer.toml task/gold/open task/good.txt")["scores"]["accuracy"],
        0.9
    );
    assert_eq!(folder.json("score --round open/custom task task/poor.txt")["scores"]["accuracy"], 0.4);
    let pair = folder.json("compare --scorer task/scorer.toml task/gold/open task/good.txt task/poor.txt");
    assert_eq!((&pair["difference"], &pair["p_value"]), (&0.5.into(), &(1.0 / 10_001.0).into()));

    let failure = printed(&mut folder.command("score --round open/custom task task/empty.txt")).unwrap_err();
    assert!(
        failure.contains("the scoring program failed on task/empty.txt")
            && failure.contains("A team would be told")
    );
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_runtime_is_named_by_option_or_variable() {
    let folder = Folder::new();
    std::fs::create_dir(folder.0.path().join("environment")).unwrap();
    let score =
        || folder.command("score --scorer task/scorer.toml --set runtime=ours task/gold/open task/good.txt");
    let unknown = printed(&mut score()).unwrap_err();
    assert!(unknown.contains("there is no runtime \"ours\"; the known ones are default"), "{unknown}");
    printed(score().args(["--runtime", "ours=environment"])).unwrap();
    printed(score().env("TALLYARD_RUNTIME", "other=task,ours=environment")).unwrap();
}

#[test]
#[ignore = "needs bubblewrap"]
fn check_scores_the_solutions_and_only_warns() {
    let text = printed(&mut Folder::new().command("check task")).unwrap();
    assert!(text.contains("open/custom: the solution scores accuracy = 0.9000"), "{text}");
    assert!(
        text.contains("warning: empty.txt: in round blind/custom, this solution cannot be scored"),
        "{text}"
    );
}

#[test]
#[ignore = "needs bubblewrap"]
fn without_a_solution_check_still_finds_a_program_that_cannot_start() {
    let folder = Folder::new();
    let task = folder.0.path().join("task");
    let definition = std::fs::read_to_string(task.join("competition.toml")).unwrap();
    std::fs::write(task.join("competition.toml"), definition.replace("solution =", "# solution =")).unwrap();
    let warns =
        || printed(&mut folder.command("check task")).unwrap().contains("this program does not start");
    assert!(!warns());
    std::fs::write(task.join("scoring/score.sh"), "echo 'SyntaxError: invalid syntax' >&2; exit 1").unwrap();
    assert!(warns());
}

#[test]
#[ignore = "needs Linux"]
fn without_bubblewrap_nothing_runs_and_the_commands_say_what_to_install() {
    let folder = Folder::new();
    let run = |arguments| printed(folder.command(arguments).env("PATH", folder.0.path()));
    let (checked, scored) =
        (run("check task").unwrap(), run("score --round open/custom task task/good.txt").unwrap_err());
    assert!(
        checked.contains("this program was not tried") && checked.contains("apt install bubblewrap"),
        "{checked}"
    );
    assert!(scored.contains("apt install bubblewrap"), "{scored}");
}
