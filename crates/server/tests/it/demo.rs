//! `tallyard demo`, and the examples that it serves.

use std::collections::HashMap;
use std::path::Path;

use reqwest::multipart::{Form, Part};
use serde_json::{Value, json};
use tallyard_competition::archive::{Limits, read_path, read_zip};
use tallyard_competition::{Bundle, Definition, check};

use crate::support::process::{Installation, RunningServer};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples");
const PHASES: &str = "/api/v1/competitions/definitions/phases";

fn client() -> reqwest::Client {
    reqwest::Client::builder().no_proxy().build().unwrap()
}

async fn get(demo: &RunningServer, path: &str) -> Value {
    client().get(format!("{}{path}", demo.address)).send().await.unwrap().json().await.unwrap()
}

async fn rows(demo: &RunningServer, phase: &str, subtask: &str) -> Vec<Value> {
    let board = get(demo, &format!("{PHASES}/{phase}/leaderboards/{subtask}")).await;
    board["rows"].as_array().cloned().unwrap_or_default()
}

fn next_line(demo: &mut RunningServer) -> String {
    demo.output.next().unwrap().unwrap()
}

/// A token, from a line in which the demo prints a name and a password.
async fn log_in(demo: &RunningServer, line: &str) -> String {
    let words: Vec<&str> = line.split(' ').collect();
    let request = client().post(format!("{}/api/v1/tokens", demo.address));
    token_of(request.json(&json!({"name": words[3], "password": words[7]}))).await
}

async fn token_of(request: reqwest::RequestBuilder) -> String {
    let answer: Value = request.send().await.unwrap().error_for_status().unwrap().json().await.unwrap();
    answer["token"].as_str().unwrap().to_owned()
}

async fn send(request: reqwest::RequestBuilder, token: &str) -> bytes::Bytes {
    let answer = request.bearer_auth(token).send().await.unwrap();
    let (status, body) = (answer.status(), answer.bytes().await.unwrap());
    assert!(status.is_success(), "{}", String::from_utf8_lossy(&body));
    body
}

#[test]
fn the_examples_pass_the_check() {
    let mut checked = 0;
    for entry in std::fs::read_dir(EXAMPLES).unwrap() {
        let folder = entry.unwrap().path();
        if folder.join("demo.toml").exists() {
            let bundle = Bundle::load(read_path(&folder, &Limits::competition()).unwrap()).unwrap();
            assert_eq!(check(&bundle, &[]), Default::default(), "{}", folder.display());
            checked += 1;
        }
    }
    assert!(checked > 0);
    let without_data =
        std::fs::read_to_string(Path::new(EXAMPLES).join("defteval/competition.toml")).unwrap();
    assert_eq!(Definition::parse(&without_data).unwrap().rounds().count(), 9);
}

#[tokio::test]
async fn the_boards_are_scored_by_the_time_the_demo_answers() {
    let installation = Installation::new().await;
    let demo = installation.start(&["demo", "--data", "demo"]);
    let boards = [
        ("development", "sentences", "f1"),
        ("development", "tags", "macro_f1"),
        ("development", "relations", "official_f1"),
        ("evaluation", "sentences", "f1"),
        ("evaluation", "tags", "macro_f1"),
    ];
    for (phase, subtask, measure) in boards {
        let rows = rows(&demo, phase, subtask).await;
        let score = |team: &str| {
            rows.iter()
                .find(|row| row["team"] == team)
                .and_then(|row| row["scores"][measure].as_f64())
                .unwrap()
        };
        let unranked = rows.iter().filter(|row| row["rank"].is_null()).count();
        assert_eq!((rows.len(), unranked), (7, 2), "{phase}/{subtask}");
        assert!(score("Example team: all the data") > score("Random") + 0.2, "{phase}/{subtask}");
    }
    let overall = get(&demo, &format!("{PHASES}/development/overall")).await;
    assert_eq!(overall["rows"].as_array().unwrap().len(), 7);
    assert_eq!(rows(&demo, "evaluation-relations", "relations").await, Vec::<Value>::new());
}

#[tokio::test]
async fn every_campaign_has_scored_entries_on_each_of_its_boards() {
    let installation = Installation::new().await;
    let demo = installation.start(&["demo", "--data", "demo"]);
    let listed = get(&demo, "/api/v1/competitions").await;
    let mut entries = HashMap::new();
    for slug in ["pascal-cfp", "poleval-wsd", "definition-extraction"] {
        assert!(listed["competitions"].as_array().unwrap().iter().any(|it| it["slug"] == slug), "{slug}");
        let source = std::fs::read_to_string(format!("{EXAMPLES}/{slug}/competition.toml")).unwrap();
        let definition = Definition::parse(&source).unwrap();
        let mut queries: Vec<_> = definition.tracks.iter().map(|it| format!("?track={}", it.id)).collect();
        queries.resize(queries.len().max(1), String::new());
        for round in definition.rounds() {
            let primary = &definition.subtask(&round.subtask).unwrap().scorer.measures()[0].name;
            for query in &queries {
                let path = format!("{slug}/phases/{}/leaderboards/{}{query}", round.phase, round.subtask);
                let board = get(&demo, &format!("/api/v1/competitions/{path}")).await;
                let rows = board["rows"].as_array().unwrap();
                let best = rows.iter().find(|row| row["rank"] == 1).expect(&path);
                if slug == "pascal-cfp" {
                    assert!(rows.iter().any(|row| row["baseline"] == true), "{path}");
                }
                // A perfect score would mean that a system had seen the answers.
                assert!((0.1..0.99).contains(&best["scores"][primary].as_f64().unwrap()), "{path}");
                for row in rows {
                    entries.insert((path.clone(), row["team"].as_str().unwrap().to_owned()), row.clone());
                }
            }
        }
    }
    let entry = |board: String, team: &str| &entries[&(board, team.to_owned())];
    let value = |row: &Value, measure: &str| row["scores"][measure].as_f64().unwrap();

    let calls = |subtask: &str, team: &str| {
        entry(format!("pascal-cfp/phases/official/leaderboards/{subtask}?track=given"), team)
    };
    let learner = "Example team: uncertainty sampling";
    assert!(value(calls("test", learner), "f1") > value(calls("test", "Gazetteer"), "f1") + 0.2);
    for subtask in ["curve", "active"] {
        assert!(value(calls(subtask, learner), "f1@12") > value(calls(subtask, learner), "f1@2"));
    }
    let without_test = calls("folds", "Example team: folds only");
    assert!(without_test["rank"].is_null() && value(without_test, "f1@spread") > 0.0);

    let senses =
        |team: &str| entry("poleval-wsd/phases/evaluation/leaderboards/senses?track=fixed".into(), team);
    assert!(value(senses("Example team: Lesk"), "f1") > value(senses("First sense"), "f1"));
    assert!(value(senses("Example team: PageRank"), "f1") > value(senses("First sense"), "f1"));
    let cautious = senses("Example team: cautious Lesk");
    assert!(value(cautious, "precision@news") > value(cautious, "recall@news"));

    let labels = |team: &str| entry("definition-extraction/phases/test/leaderboards/sentences".into(), team);
    assert!(value(labels("Example team: all the papers"), "f1") > value(labels("First mention"), "f1"));
}

#[tokio::test]
async fn the_printed_login_and_zip_work_and_outlast_a_restart() {
    let installation = Installation::new().await;
    let mut first = installation.start(&["demo", "--data", "demo"]);
    let logins = [next_line(&mut first), next_line(&mut first)];
    let token = log_in(&first, &logins[1]).await;

    let mut offers = std::iter::repeat_with(|| next_line(&mut first));
    let offer = offers.find(|line| line.ends_with("/c/definitions")).unwrap();
    assert!(
        offers.find(|line| line.ends_with("/c/pascal-cfp")).unwrap().contains(r#"phase, track "given", of"#)
    );
    let zip = installation.folder().join(offer.split(' ').nth(2).unwrap());
    let form = Form::new().part("file", Part::bytes(std::fs::read(zip).unwrap()).file_name("sample.zip"));
    let upload = client().post(format!("{}{PHASES}/development/submissions?wait=true", first.address));
    let answer = upload.bearer_auth(token).multipart(form).send().await.unwrap();
    let submission: Value = answer.error_for_status().unwrap().json().await.unwrap();
    assert_eq!(submission["entries"][1]["status"], "scored");
    let board = rows(&first, "development", "tags?wait=true").await;
    drop(first);

    let mut second = installation.start(&["demo", "--data", "demo"]);
    assert_eq!([next_line(&mut second), next_line(&mut second)], logins);
    assert_eq!(rows(&second, "development", "tags?wait=true").await, board);
}

#[tokio::test]
async fn the_folder_of_a_real_installation_is_refused() {
    let installation = Installation::new().await;
    installation.add_user("owner", "admin");
    let demo = installation
        .command(&["demo", "--data", "tallyard-data", "--listen", "127.0.0.1:0"])
        .output()
        .unwrap();
    assert!(!demo.status.success());
    assert!(String::from_utf8_lossy(&demo.stderr).contains("tallyard-data holds a real installation"));
    assert!(installation.add_user("organizer", "organizer").starts_with("tly_"), "the name is still free");
}

#[tokio::test]
async fn the_mining_example_is_mostly_judged_and_cross_validated() {
    let installation = Installation::new().await;
    let demo = installation.start(&["demo", "--data", "demo"]);
    let score = async |subtask: &str, team: &str, measure: &str| {
        let path = format!("/api/v1/competitions/definition-mining/phases/campaign/leaderboards/{subtask}");
        let answer = client().get(format!("{}{path}", demo.address)).send().await.unwrap();
        let board: Value = answer.json().await.unwrap();
        let row = board["rows"].as_array().unwrap().iter().find(|row| row["team"] == team).unwrap();
        row["scores"][measure].as_f64().unwrap()
    };
    let (patterns, lots) = ("Example team: six patterns", "Random sentences");
    assert!((0.6..1.0).contains(&score("mining", patterns, "judged").await));
    assert!(score("mining", patterns, "f1").await > score("mining", lots, "f1").await);
    let (tree, unfiltered) = ("Example team: decision tree", "Three sources, unfiltered");
    assert!(score("mining", tree, "precision").await > score("mining", unfiltered, "precision").await);
    assert!(score("filtering", patterns, "macro_f1@spread").await > 0.0);
}

#[tokio::test]
async fn a_newcomer_enters_every_open_round_and_the_finished_campaign_is_archived() {
    let installation = Installation::new().await;
    let mut demo = installation.start(&["demo", "--data", "demo"]);
    let organizer_line = next_line(&mut demo);
    let account = json!({"name": "newcomer", "password": "a long password"});
    let token = token_of(client().post(format!("{}/api/v1/users", demo.address)).json(&account)).await;
    let listed = get(&demo, "/api/v1/competitions").await;
    assert_eq!(listed["competitions"].as_array().unwrap().len(), 5);
    for slug in listed["competitions"].as_array().unwrap().iter().map(|it| it["slug"].as_str().unwrap()) {
        let competition = format!("{}/api/v1/competitions/{slug}", demo.address);
        send(
            client().post(format!("{competition}/teams")).json(&json!({"name": "New", "accept_terms": true})),
            &token,
        )
        .await;
        let details = get(&demo, &format!("/api/v1/competitions/{slug}")).await;
        let mut entered = 0;
        for phase in details["phases"].as_array().unwrap() {
            let address = format!("{competition}/phases/{}", phase["id"].as_str().unwrap());
            let open = phase["rounds"].as_array().unwrap().iter().filter(|round| round["stage"] == "open");
            // Active learning has no plain upload, and the example teams have played it.
            for subtask in open.map(|round| round["subtask"].as_str().unwrap()).filter(|id| *id != "active") {
                let sample = send(client().get(format!("{address}/data/{subtask}/sample")), &token).await;
                let form = Form::new()
                    .text("subtask", subtask.to_owned())
                    .text("track", details["tracks"][0]["id"].as_str().unwrap_or_default().to_owned())
                    .part("file", Part::bytes(sample.to_vec()).file_name("sample.zip"));
                let answer =
                    send(client().post(format!("{address}/submissions?wait=true")).multipart(form), &token)
                        .await;
                assert_eq!(
                    serde_json::from_slice::<Value>(&answer).unwrap()["entries"][0]["status"],
                    "scored"
                );
                entered += 1;
            }
        }
        assert!(entered > 0, "{slug}");
    }

    let site =
        client().get(format!("{}/api/v1/competitions/pascal-cfp/manage/exports/site.zip", demo.address));
    let archive =
        read_zip(send(site, &log_in(&demo, &organizer_line).await).await, &Limits::competition()).unwrap();
    assert!(crate::afterlife::reproduced(&archive).len() > 20);
}
