//! One task as a bundle for each platform, scored by a Python program that uses scikit-learn.

use tallyard_competition::archive;
use tallyard_scorer::Files;

use crate::support::corpus::{file, merged};

pub const PRACTICE_GOLD: &str = "wren\nwren\nrook\nlark\n";
pub const TEST_GOLD: &str = "lark\nrook\nrook\nwren\n";

const SCORING: &str = r#"import sys
from pathlib import Path

from sklearn.metrics import accuracy_score, f1_score


def scores(folder: Path) -> dict[str, float]:
    gold = (folder / "ref/truth.txt").read_text().split()
    answers = (folder / "res/answer.txt").read_text().split()
    print("The gold is", *gold, file=sys.stderr)
    return {"f1": f1_score(gold, answers, average="macro"), "accuracy": accuracy_score(gold, answers)}

"#;

const CODALAB: &str = "\
title: Terms
html: {overview: overview.html, terms: terms.html}
force_submission_to_leaderboard: true
enable_forum: true
end_date: 2030-04-01 12:00:00+02:00
phases:
  1:
    phasenumber: 1
    label: Open
    start_date: 2030-01-01
    max_submissions: 2
    scoring_program: program.zip
    reference_data: practice.zip
    starting_kit: kit.zip
  2:
    phasenumber: 2
    label: Blind
    start_date: 2030-03-20
    leaderboard_management_mode: hide_results
    scoring_program: program.zip
    reference_data: test.zip
leaderboard:
  leaderboards:
    main: &main {label: Results, rank: 1}
  columns:
    f1: {leaderboard: *main, label: <F1>, numeric_format: 3}
    accuracy: {leaderboard: *main, label: Accuracy}
    rank: {leaderboard: *main, label: Rank, sort: asc, computed: {operation: Avg, fields: 'f1, accuracy'}}
";

const CODABENCH: &str = "\
version: 2
title: Terms
registration_auto_approve: true
terms: terms.md
tasks:
  - {index: 0, name: Birds, scoring_program: program/, reference_data: practice/}
solutions:
  - {index: 0, tasks: [0], path: solution}
phases:
  - {name: Open, start: 1-2-2030, tasks: [0]}
leaderboards:
  - title: Results
    key: main
    submission_rule: Force_Best
    columns:
      - {title: Mean, key: mean, index: 0, computation: avg, computation_indexes: [1, 2]}
      - {title: F1, key: f1, index: 1}
      - {title: Accuracy, key: accuracy, index: 2, hidden: true}
";

fn zipped(name: &str, files: &Files) -> Files {
    Files::from_iter([(name.to_owned(), archive::write_zip(files).into())])
}

/// Its program is wrapped in a folder and takes its paths as arguments. Its kit gives the test gold away.
pub fn codalab() -> Files {
    let main = r#"
lines = [f"{name}:{value}\n" for name, value in scores(Path(sys.argv[1])).items()]
Path(sys.argv[2], "scores.txt").write_text("".join(lines))
"#;
    let program = [
        file("program/metadata", "command: python $program/score.py $input $output"),
        file("program/score.py", &format!("{SCORING}{main}")),
    ];
    merged([
        file("competition.yaml", CODALAB),
        file("overview.html", "<p style='color: red'>Name <b>each</b> bird.</p>"),
        file("terms.html", "<p>Be fair.</p>"),
        zipped("program.zip", &merged(program)),
        zipped("practice.zip", &file("truth.txt", PRACTICE_GOLD)),
        zipped("test.zip", &file("truth.txt", TEST_GOLD)),
        zipped("kit.zip", &merged([file("hints.txt", "Listen twice."), file("<sample>.txt", TEST_GOLD)])),
    ])
}

/// Its program has the platform's paths written in.
pub fn codabench() -> Files {
    let main = r#"
Path("/app/output/scores.json").write_text(json.dumps(scores(Path("/app/input"))))
"#;
    merged([
        file("competition.yaml", CODABENCH),
        file("terms.md", "Be fair."),
        file("program/metadata.yaml", "command: python3 score.py"),
        file("program/score.py", &format!("import json\n{SCORING}{main}")),
        file("practice/truth.txt", PRACTICE_GOLD),
        file("solution/answer.txt", "wren\nwren\nwren\nlark\n"),
    ])
}

pub fn with_code() -> Files {
    let manifest = CODABENCH.replace("name: Birds", "name: Birds, ingestion_program: ingest");
    merged([codabench(), file("competition.yaml", &manifest), file("solution/model.py", "")])
}
