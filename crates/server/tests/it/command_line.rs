//! The daily commands, against a running server.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::Stdio;

use serde_json::{Value, json};
use tallyard_competition::archive;
use tallyard_scorer::Files;

use crate::support::corpus;
use crate::support::process::{Installation, RunningServer};

struct Terminal {
    installation: Installation,
    server: RunningServer,
}

impl Terminal {
    /// An organizer who is logged in, has pushed the folder `my-task` and has a team in it.
    async fn hosting() -> Self {
        let installation = Installation::new().await;
        let terminal = Self { server: installation.start(&["serve"]), installation };
        let token = terminal.installation.add_user("organizer", "organizer");
        terminal.succeed(&["login", &terminal.server.address, "--token", &token]);
        terminal.succeed(&["init", "--preset", "classification", "my-task"]);
        assert!(terminal.succeed(&["push", "my-task"]).starts_with("Created http://"));
        let teams = format!("{}/api/v1/competitions/my-task/teams", terminal.server.address);
        let found = reqwest::Client::new()
            .post(teams)
            .bearer_auth(token)
            .json(&json!({"name": "red", "accept_terms": true}));
        found.send().await.unwrap().error_for_status().unwrap();
        terminal
    }

    /// Whether it succeeded, and all that it printed.
    fn run(&self, arguments: &[&str], input: &str) -> (bool, String) {
        let mut command = self.installation.command(arguments);
        command.env("TALLYARD_LOGINS", self.installation.folder().join("logins.toml"));
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }

    #[track_caller]
    fn succeed(&self, arguments: &[&str]) -> String {
        let (succeeded, output) = self.run(arguments, "");
        assert!(succeeded, "{output}");
        output
    }

    #[track_caller]
    fn fail(&self, arguments: &[&str]) -> String {
        let (succeeded, output) = self.run(arguments, "");
        assert!(!succeeded, "{output}");
        output
    }

    fn edit(&self, file: &str, change: impl Fn(&str) -> String) {
        let path = self.installation.folder().join(file);
        std::fs::write(&path, change(&std::fs::read_to_string(&path).unwrap())).unwrap();
    }

    fn submissions(&self) -> Value {
        serde_json::from_str::<Value>(&self.succeed(&["status", "my-task", "--json"])).unwrap()["submissions"]
            .take()
    }
}

const SUBMIT_GOLD: [&str; 4] = ["submit", "my-task", "practice", "my-task/gold/practice"];

#[tokio::test]
async fn a_participant_checks_submits_and_sees_the_rank() {
    let terminal = Terminal::hosting().await;
    assert!(
        terminal
            .succeed(&[&SUBMIT_GOLD[..], &["--dry-run"]].concat())
            .contains("It would use one submission.")
    );
    assert_eq!(terminal.submissions(), json!([]));
    assert!(terminal.succeed(&SUBMIT_GOLD).contains("macro_f1 1.0000"));
    assert!(terminal.succeed(&SUBMIT_GOLD).contains("they are free and change nothing"));
    assert!(terminal.succeed(&["status", "my-task"]).contains(": 1 used, "));
    assert!(terminal.succeed(&["leaderboard", "my-task", "practice"]).contains("   1  red"));
    assert!(
        terminal.fail(&["submit", "my-task", "practice", "my-task/competition.toml"]).contains("Nothing was")
    );
}

#[tokio::test]
async fn a_retry_after_a_lost_answer_makes_no_second_submission() {
    let terminal = Terminal::hosting().await;
    let upstream = terminal.server.address.trim_start_matches("http://").to_owned();
    let relay = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", relay.local_addr().unwrap());
    std::thread::spawn(move || {
        for (number, client) in relay.incoming().enumerate() {
            let (mut client, mut server) = (client.unwrap(), TcpStream::connect(&upstream).unwrap());
            let (mut from_client, mut to_server) = (client.try_clone().unwrap(), server.try_clone().unwrap());
            std::thread::spawn(move || std::io::copy(&mut from_client, &mut to_server));
            if number == 0 {
                // The server has begun to answer, so it has accepted the upload.
                server.read_exact(&mut [0]).unwrap();
                client.shutdown(Shutdown::Both).unwrap();
            } else {
                std::thread::spawn(move || std::io::copy(&mut server, &mut client));
            }
        }
    });
    let logins = std::fs::read_to_string(terminal.installation.folder().join("logins.toml")).unwrap();
    let token = logins.split('"').find(|part| part.starts_with("tly_")).unwrap();
    let output = terminal.succeed(&[&SUBMIT_GOLD[..], &["--server", &address, "--token", token]].concat());
    assert!(output.contains("trying again") && output.contains("macro_f1 1.0000"), "{output}");
    assert_eq!(terminal.submissions().as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn a_push_never_overwrites_a_colleagues_change_or_rescores_unasked() {
    let terminal = Terminal::hosting().await;
    terminal.succeed(&SUBMIT_GOLD);
    terminal.succeed(&["pull", "my-task", "copy"]);
    assert!(terminal.fail(&["pull", "my-task", "copy"]).contains("nothing was written"));
    assert!(terminal.succeed(&["push", "copy"]).starts_with("Nothing has changed"));

    terminal.edit("copy/competition.toml", |text| {
        text.replace("preset = \"classification\"", "preset = \"classification\", primary = \"accuracy\"")
    });
    assert!(terminal.fail(&["push", "copy"]).contains("/c/my-task/manage/revisions/2"));
    assert!(terminal.succeed(&["push", "copy", "--rescore"]).starts_with("Updated"));
    assert!(terminal.fail(&["push", "my-task", "--rescore"]).contains("someone has changed"));
    terminal.succeed(&["push", "my-task", "--rescore", "--force"]);
}

#[tokio::test]
async fn login_takes_a_password_and_check_fails_on_an_error() {
    let terminal = Terminal::hosting().await;
    let sign_up = reqwest::Client::new().post(format!("{}/api/v1/users", terminal.server.address));
    sign_up.json(&json!({"name": "blue", "password": "correct horse"})).send().await.unwrap();
    assert_eq!(
        terminal.run(&["login", "--name", "blue"], "guess\n"),
        (false, "error: The name or the password is wrong.\n".to_owned())
    );
    assert!(terminal.run(&["login"], "blue\ncorrect horse\n").1.contains(" as blue."));

    assert!(terminal.succeed(&["check", "my-task"]).contains("0 errors"));
    terminal.edit("my-task/competition.toml", |text| text.replacen("feedback", "feedbak", 1));
    assert!(terminal.fail(&["check", "my-task"]).contains("error: competition.toml:"));
    assert!(terminal.succeed(&["completions", "bash"]).contains("leaderboard"));
}

#[tokio::test]
async fn a_late_upload_is_refused_with_the_time_of_the_close() {
    let terminal = Terminal::hosting().await;
    let past = "[[phases]]\nid = \"past\"\nopens = 2020-01-01\ncloses = 2020-01-31\ngold = \"gold/practice\"\nfeedback = \"full\"";
    terminal.edit("my-task/competition.toml", |text| format!("{text}\n{past}"));
    terminal.succeed(&["push", "my-task"]);
    let output = terminal.fail(&["submit", "my-task", "past", "my-task/gold/practice"]);
    assert!(output.contains("closed at 2020-02-01 00:00 UTC"), "{output}");
    assert_eq!(terminal.submissions(), json!([]));
}

#[tokio::test]
async fn a_fresh_folder_or_a_zip_replaces_a_competition_only_by_force() {
    let terminal = Terminal::hosting().await;
    assert!(terminal.succeed(&["init", "My Task"]).contains("tallyard check 'My Task'\n"));
    terminal.edit("My Task/competition.toml", |text| format!("listing = \"unlisted\"\n{text}"));
    let refusal = terminal.fail(&["push", "My Task"]);
    assert!(refusal.contains("neither pulled from it nor pushed to it") && refusal.contains("--force"));

    let folder = terminal.installation.folder();
    let files = archive::read_path(&folder.join("My Task"), &archive::Limits::competition()).unwrap();
    std::fs::write(folder.join("task.zip"), archive::write_zip(&files)).unwrap();
    assert!(terminal.fail(&["push", "task.zip"]).contains("a zip does not say which revision"));
    assert!(terminal.succeed(&["push", "task.zip", "--force"]).starts_with("Updated"));
    for same in ["task.zip", "My Task"] {
        assert!(terminal.succeed(&["push", same]).starts_with("Nothing has changed"));
    }
}

#[tokio::test]
async fn a_track_is_asked_for_by_its_option_and_a_board_is_printed_as_it_is_laid_out() {
    let terminal = Terminal::hosting().await;
    let more = r#"
[[subtasks.boards]]
id = "main"
title = "All round"
ranked_by = "rank"
columns = [{ measure = "accuracy", title = "Right", decimals = 1 }, { measure = "rank", mean_rank = ["accuracy"] }]
[[tracks]]
id = "free"
rules = "Any data."
"#;
    terminal.edit("my-task/competition.toml", |text| format!("{text}{more}"));
    terminal.succeed(&["push", "my-task"]);
    assert!(terminal.fail(&SUBMIT_GOLD).contains("--track"));
    terminal.succeed(&[&SUBMIT_GOLD[..], &["--track", "free"]].concat());
    let board = terminal.succeed(&["leaderboard", "my-task", "practice"]);
    let table = "   #  team  Right    rank\n   1  red     1.0  1.0000\n";
    assert!(
        board.ends_with(&format!("track free, board All round, ranked by rank, lowest first\n{table}")),
        "{board}"
    );
}

#[tokio::test]
async fn status_tells_of_one_run_in_active_learning_and_that_a_failed_entry_is_free() {
    let terminal = Terminal::hosting().await;
    let path = |name: &str| terminal.installation.folder().join(name);
    let push = |files: &Files| {
        let dated = |text: &str| text.replace("2030-03-01", "2020-03-01").replace("2030-03-31", "2999-03-31");
        let files = corpus::rewritten(files, |text| dated(text).replace("\"terms\"", "\"my-task\""));
        std::fs::write(path("task.zip"), archive::write_zip(&files)).unwrap();
        terminal.succeed(&["push", "task.zip", "--force", "--rescore"]);
    };
    push(&crate::active::competition());
    let status = terminal.succeed(&["status", "my-task"]);
    assert!(status.contains("open/tags: one run, taken in turns at http"), "{status}");
    assert!(status.contains("open/sentences: 0 used"), "{status}");

    let documents = crate::active::documents(20..23, true);
    let curve = corpus::merged(["2", "4"].map(|size| corpus::inside(size, &documents)));
    std::fs::write(path("curve.zip"), archive::write_zip(&curve)).unwrap();
    terminal.succeed(&["submit", "my-task", "open", "curve.zip", "--subtask", "sentences"]);
    push(&corpus::rewritten(&crate::active::competition(), |text| text.replace("Call 20", "Notice 20")));
    while terminal.submissions()[0]["entries"][0]["status"] == "queued" {}
    let status = terminal.succeed(&["status", "my-task"]);
    assert!(status.contains("sentences: failed, and was not charged"), "{status}");
}
