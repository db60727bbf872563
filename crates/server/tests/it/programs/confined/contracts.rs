//! What a program finds when it starts.

use serde_json::json;
use tallyard_sandbox::Runtime;

use super::{ECHO, Hosted, assert_has, science_runtime};
use crate::programs::{EXPECTS, answer, competition};
use crate::support::corpus::{file, inside, merged};

const SURVEY: &str =
    r#"pwd; echo "$@"; cd /app; find input -type f | sort; echo "accuracy: 1" > output/scores.txt"#;

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn a_codabench_program_has_its_paths_and_its_quoting() {
    let command = r#"command = "sh $program/score.sh 'a  b' $predictions $hidden $tmp $shared ; ${input}""#;
    let (entry, run) = Hosted::new(command, SURVEY).await.enter(&answer("1")).await;
    assert_eq!(entry["scores"], json!({"accuracy": 1.0, "Mean loss: all": null}));
    assert_eq!(
        run["stdout"],
        "/app/program\na  b /app/input/res /app/input/ref /app/output /app/shared ; ${input}\n\
         input/ref/truth.txt\ninput/res/answer.txt\n"
    );
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn a_codalab_program_has_its_metadata_and_its_commands_in_order() {
    let commands = "command:\n- sh $program\\score.sh $tmp\n- cat input/metadata\n";
    let folder = merged([competition("contract = 'codalab'", SURVEY), file("scoring/metadata", commands)]);
    let (entry, run) = Hosted::with(&folder, |_| {}).await.enter(&answer("1")).await;
    assert_eq!(entry["status"], "scored", "{run}");
    assert_eq!(
        run["stdout"],
        "/app\n/app/temp\ninput/metadata\ninput/ref/truth.txt\ninput/res/answer.txt\nsubmitted-by: red\n\
         submitted-at: 2030-03-10T12:00:00Z\ncompetition-submission: 1\ncompetition-phase: 1\n\
         automatic-submission: False\n"
    );
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn an_upload_is_tried_as_it_is_and_then_without_its_folder() {
    let script = r#"set -e; cat "$1/res/negation/answer.txt" > "$2/scores.txt""#;
    let hosted = Hosted::new("", script).await;
    for (folder, score) in [("negation", 1.0), ("mine/negation", 2.0)] {
        let (entry, _) = hosted.enter(&inside(folder, &answer(&format!("accuracy: {score}")))).await;
        assert_eq!(entry["scores"]["accuracy"], score, "{folder}");
    }
    let (entry, run) = hosted.enter(&inside("other", &answer("accuracy: 3"))).await;
    assert_eq!(entry["status"], "failed");
    assert_has(&run["cause"], "it ended with status 1: cat: ");
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn a_participants_files_are_never_run() {
    let planted = "#!/bin/sh\necho 99";
    let upload = merged([
        answer("0.5"),
        file("cat", planted),
        file("score.sh", planted),
        file("metadata.yaml", "command: sh $input/res/score.sh"),
    ]);
    for contract in ["codabench", "codalab"] {
        let settings =
            format!("contract = '{contract}'\ncommand = 'sh $program/score.sh $input $output'\n{EXPECTS}");
        let (entry, run) = Hosted::new(&settings, &format!("env; {ECHO}")).await.enter(&upload).await;
        assert_eq!(entry["scores"]["accuracy"], 0.5);
        assert!(!run["stdout"].as_str().unwrap().contains("/res"), "{run}");
    }
}

#[tokio::test]
#[ignore = "needs bubblewrap and TALLYARD_TEST_RUNTIME"]
async fn a_python_program_scores_with_scikit_learn() {
    let program = r#"
import json
from sklearn.metrics import accuracy_score

gold = open("/app/input/ref/truth.txt").read().split()
predicted = open("/app/input/res/answer.txt").read().split()
scores = {"accuracy": accuracy_score(gold, predicted), "Mean loss: all": float("nan")}
json.dump(scores, open("/app/output/scores.json", "w"))
"#;
    let folder = merged([
        competition("runtime = 'science'", ""),
        file("scoring/metadata.yaml", "command: /opt/conda/bin/python3.6 scoring.py"),
        file("scoring/scoring.py", program),
        file("gold/open/truth.txt", "a b a b"),
    ]);
    let runtime = Runtime { name: "science".to_owned(), folder: Some(science_runtime()) };
    let hosted = Hosted::with(&folder, |settings| settings.programs.runtimes.push(runtime)).await;
    let (entry, run) = hosted.enter(&answer("a b b b")).await;
    assert_eq!(entry["scores"], json!({"accuracy": 0.75, "Mean loss: all": null}), "{run}");
}
