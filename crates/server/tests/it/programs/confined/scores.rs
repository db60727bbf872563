//! Scores, failures and re-scores.

use axum::http::StatusCode;
use serde_json::json;
use tallyard::app::{App, Settings};
use tallyard::service::programs::ProgramSettings;
use tallyard::store::users::Role;
use tallyard_sandbox::Runtime;

use super::{ECHO, Hosted, assert_has};
use crate::programs::{EXPECTS, answer, competition, without_sandbox};
use crate::support::client::column;
use crate::support::corpus::{self, file, merged};
use crate::support::page::assert_shows;
use crate::support::{COMPETITION, OPEN};

/// Takes each line of the answer as a unit's score.
pub const BY_UNIT: &str = r#"
awk 'BEGIN { print "id,score" } { print NR "," $1 }' "$1/res/answer.txt" > "$2/unit_scores.csv"
awk '{ sum += $1 } END { print "accuracy:" sum / NR }' "$1/res/answer.txt" > "$2/scores.txt"
"#;

pub fn unit_ids() -> String {
    (1..=100).map(|id| format!("{id}\n")).collect()
}

pub fn right_on_the_first(count: usize) -> String {
    "1\n".repeat(count) + &"0\n".repeat(100 - count)
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn a_failure_has_a_reason_gives_the_quota_back_and_counts_toward_the_cap() {
    let script =
        format!("grep -q empty $1/res/answer.txt && echo 'Line 1 is empty.' > $2/failure_reason.txt; {ECHO}");
    let folder = competition(EXPECTS, &script);
    let hosted = Hosted::with(&folder, |settings| settings.limits.scoring_failures.hits = 2).await;
    let (entry, _) = hosted.enter(&answer("empty")).await;
    assert_eq!([&entry["status"], &entry["note"]], [&json!("failed"), &json!("Line 1 is empty.")]);
    let (entry, run) = hosted.enter(&answer("nan")).await;
    assert_has(&entry["note"], "gave this entry no main score");
    assert_has(&run["cause"], "scores.txt has no finite number for \"accuracy\"");
    assert_eq!(hosted.team.used(OPEN).await, json!([0, 0]));
    hosted.team.upload(OPEN, &answer("1")).await.refused(429, "rate_limited");
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn every_page_of_a_program_round_works_and_offers_no_test_without_unit_scores() {
    let hosted = Hosted::new(EXPECTS, ECHO).await;
    hosted.enter(&answer("91.5")).await;
    hosted.test.team("blue").await.submit(OPEN, &answer("40")).await;
    hosted.score().await;
    let Hosted { organizer, team, .. } = &hosted;
    let board = team.get(&format!("{OPEN}/leaderboards/custom?wait=true")).await.ok();
    assert_eq!(column(&board["rows"], "scores/accuracy"), json!([91.5, 40.0]));
    assert_eq!(board["significance"], json!(null));
    team.get(&format!("{OPEN}/leaderboards/custom/compare")).await.refused(409, "no_unit_scores");
    organizer.get(&format!("{OPEN}/analysis/custom/missed")).await.refused(409, "scored_by_program");
    assert_shows(&organizer.page("/c/terms/analysis/open/custom/entries/1").await, &["no errors by item"]);
    assert!(!organizer.page("/c/terms/analysis/open/custom").await.contains("saturated"));
    assert!(!team.page("/c/terms/leaderboards/open/custom").await.contains("Intervals"));
    for path in tallyard::http::paths() {
        for address in crate::support::routes::addresses(&path.replace("{subtask}", "custom")) {
            let reply = organizer.get(&address).await;
            assert!(!reply.status.is_server_error(), "{address}: {}", reply.text());
        }
    }
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn unit_scores_give_intervals_tests_and_a_public_part() {
    let folder = merged([
        competition(&format!("{EXPECTS}\nunits = 'ids.txt'"), BY_UNIT),
        file("gold/open/ids.txt", &unit_ids()),
        file("gold/blind/ids.txt", &unit_ids().replace('\n', "\r\n")),
        file("public.txt", "1\n2\n99\n100\n"),
    ]);
    let in_parts = "feedback = \"public\"\npublic_part = { list = \"public.txt\" }";
    let folder = corpus::rewritten(&folder, |text| text.replace("feedback = \"none\"", in_parts));
    let hosted = Hosted::with(&folder, |_| {}).await;
    hosted.enter(&answer(&right_on_the_first(90))).await;
    hosted.test.team("blue").await.submit(OPEN, &answer(&right_on_the_first(40))).await;
    let blind = hosted.team.submit(crate::support::BLIND, &answer(&right_on_the_first(90))).await;
    hosted.score().await;

    let pair = hosted.team.get(&format!("{OPEN}/leaderboards/custom/compare")).await.ok();
    assert_eq!([&pair["difference"], &pair["significant"]], [&json!(0.5), &json!(true)]);
    let interval = hosted.team.rows(OPEN, "custom").await[0]["interval"].take();
    let [low, high]: [f64; 2] = serde_json::from_value(interval).unwrap();
    assert!((low - 0.84).abs() < 0.015 && (high - 0.96).abs() < 0.015, "{low} to {high}");
    assert_eq!(hosted.team.get(&blind).await.ok()["entries"][0]["scores"], json!({"accuracy": 0.5}));
    assert_eq!(hosted.organizer.get(&blind).await.ok()["entries"][0]["scores"]["accuracy"], 88.0 / 96.0);
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn a_changed_program_is_previewed_before_it_scores_again() {
    let hosted = Hosted::new(EXPECTS, ECHO).await;
    hosted.enter(&answer("3")).await;
    hosted.test.team("blue").await.submit(OPEN, &answer("0")).await;
    hosted.score().await;
    let Hosted { organizer, .. } = &hosted;
    organizer.put_zip(COMPETITION, &competition(&format!("{EXPECTS}\nshow = 'logs'"), ECHO)).await.ok();

    let inverse = r#"set -e; echo "accuracy: $((12 / $(cat $1/res/answer.txt)))" > $2/scores.txt"#;
    organizer.put_zip(COMPETITION, &competition(EXPECTS, inverse)).await.refused(409, "rescore_needed");
    hosted.score().await;
    let preview = organizer.get(&format!("{COMPETITION}/revisions/3/preview")).await.ok()["rounds"][0].take();
    assert_eq!(column(&preview["changes"], "after/score"), json!([4.0, null]));
    assert_has(&preview["failures"][0]["reason"], "Cause: it ended with status");
    assert_eq!(organizer.rows(OPEN, "custom").await[0]["scores"]["accuracy"], 3.0);
    organizer.act(&format!("{COMPETITION}/revisions/3/activate?rescore=true")).await.ok();
    assert_eq!(column(&organizer.rows(OPEN, "custom").await, "scores/accuracy"), json!([4.0]));
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn a_job_goes_to_the_worker_that_has_its_runtime() {
    let test = without_sandbox().await;
    let environment = tempfile::TempDir::new().unwrap();
    let worker_with = async |runtimes| {
        let programs = ProgramSettings { runtimes, ..ProgramSettings::default() };
        App::open(Settings { programs, ..test.app.settings.clone() }).await.unwrap()
    };
    let special = Runtime { name: "special".to_owned(), folder: Some(environment.path().to_owned()) };
    let (plain, equipped) = (worker_with(Vec::new()).await, worker_with(vec![special]).await);
    let stop = tokio_util::sync::CancellationToken::new();
    let offering = tokio::spawn(tallyard::worker::run(equipped.clone(), stop.clone()));
    let organizer = test.user("organizer", Role::Organizer).await;
    let folder = competition("runtime = 'special'", ECHO);
    for tries in 0.. {
        let reply = organizer.put_zip(COMPETITION, &folder).await;
        if reply.status == StatusCode::CREATED {
            break;
        }
        assert!(tries < 200, "{}", reply.text());
        tokio::time::sleep(std::time::Duration::from_millis(50)).await;
    }
    stop.cancel();
    offering.await.unwrap();

    let team = test.team("red").await;
    let submission = team.submit(OPEN, &answer("1")).await;
    assert!(!tallyard::worker::run_program_once(&plain, &Default::default()).await.unwrap());
    assert!(tallyard::worker::run_program_once(&equipped, &Default::default()).await.unwrap());
    assert_eq!(team.get(&submission).await.ok()["entries"][0]["scores"]["accuracy"], 1.0);
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn a_burst_cannot_outrun_the_cap_on_failures() {
    let folder = competition(EXPECTS, ECHO);
    let hosted = Hosted::with(&folder, |settings| settings.limits.scoring_failures.hits = 1).await;
    hosted.team.submit(OPEN, &answer("1")).await;
    hosted.team.upload(OPEN, &answer("2")).await.refused(429, "rate_limited");
    hosted.score().await;
    hosted.team.submit(OPEN, &answer("2")).await;
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn a_re_score_revives_only_the_failure_whose_quota_was_not_used_again() {
    let with_quota = |script| {
        let mut folder = competition(EXPECTS, script);
        let definition = String::from_utf8(folder.get("competition.toml").unwrap().to_vec()).unwrap();
        let limited =
            definition.replacen("feedback = \"full\"", "feedback = \"full\"\nquota = { total = 1 }", 1);
        folder.insert("competition.toml", limited);
        folder
    };
    let hosted = Hosted::with(&with_quota("exit 1"), |_| {}).await;
    for score in ["3", "2", "1"] {
        hosted.enter(&answer(score)).await;
    }
    hosted.organizer.put_zip(COMPETITION, &with_quota(ECHO)).await.refused(409, "rescore_needed");
    hosted.score().await;
    hosted.organizer.act(&format!("{COMPETITION}/revisions/2/activate?rescore=true")).await.ok();
    let rows = hosted.team.rows(OPEN, "custom").await;
    assert_eq!([&rows[0]["entries"], &rows[0]["scores"]["accuracy"]], [&json!(1), &json!(1.0)]);
}
