//! The calls of scripts that were written for Codabench.

use axum::http::{Method, StatusCode};
use serde_json::{Value, json};
use tallyard::service::{accounts, staged_uploads};
use tallyard::store::users::Role;
use tallyard_competition::archive;
use tallyard_scorer::Files;

use crate::support::client::column;
use crate::support::corpus::{self, DEFINITION, OPEN_GOLD, sentences};
use crate::support::page::assert_shows;
use crate::support::{BLIND, COMPETITION, Client, Reply, TestApp};

/// The numbers of the phases. Their tasks are 1 to 3, and 4 to 6.
const OPEN_PHASE: i64 = 1;
const BLIND_PHASE: i64 = 4;

/// A dataset's key, and the path that takes its file.
async fn reserve(team: &Client) -> (String, String) {
    let request = json!({"type": "submission", "request_sassy_file_name": "run.zip", "file_size": 100});
    let dataset = team.post("/api/datasets/", request).await.expect(StatusCode::CREATED);
    let path = dataset["sassy_url"].as_str().unwrap().strip_prefix("http://tallyard.test").unwrap();
    (dataset["key"].as_str().unwrap().to_owned(), path.to_owned())
}

async fn stage(test: &TestApp, team: &Client, files: &Files) -> String {
    let (key, path) = reserve(team).await;
    test.visitor.put_zip(&path, files).await.ok();
    key
}

async fn submit(team: &Client, phase: i64, key: &str) -> Reply {
    team.post("/api/submissions/", json!({"phase": phase, "data": key, "tasks": []})).await
}

#[track_caller]
fn assert_bad(reply: &Reply, field: &str, words: &str) {
    let errors = reply.expect(StatusCode::BAD_REQUEST);
    assert!(errors[field].is_array() && errors[field].to_string().contains(words), "{errors}");
}

#[tokio::test]
async fn a_script_logs_in_uploads_polls_and_finds_its_row() {
    let (test, _) = TestApp::hosting().await;
    accounts::add_user(&test.app, "ada", Role::Participant, Some("a long password")).await.unwrap();
    let login = [("username", "ada"), ("password", "a long password")];
    let token = test.visitor.post_form("/api/api-token-auth/", &login).await.ok()["token"].take();
    let ada = test.visitor.with_header("authorization", &format!("Token {}", token.as_str().unwrap()));
    assert_eq!(ada.get("/api/can_make_submission/1/").await.ok()["can"], false);
    ada.post(&format!("{COMPETITION}/teams"), json!({"name": "red"})).await.expect(StatusCode::CREATED);

    assert_eq!(column(&ada.get("/api/competitions/").await.ok(), "id"), json!([1]));
    let competition = ada.get("/api/competitions/1").await.ok();
    let blind = &competition["phases"][1];
    assert_eq!(
        (&competition["participant_status"], &blind["status"]),
        (&json!("approved"), &json!("Current"))
    );
    assert_eq!((&blind["id"], &blind["end"]), (&json!(BLIND_PHASE), &json!("2030-04-01T00:00:00Z")));
    assert_eq!(column(&blind["tasks"], "id"), json!([4, 5, 6]));
    assert_shows(&ada.page("/c/terms/submit/blind").await, &["Phase id4", "Task id of Tags5"]);
    assert_eq!(ada.get("/api/can_make_submission/1").await.ok(), json!({"can": true, "reason": null}));

    let fields = [("type", "submission"), ("request_sassy_file_name", "run.zip")];
    let dataset = ada.post_file("/api/datasets/", "", b"", &fields).await.expect(StatusCode::CREATED);
    let key = dataset["key"].as_str().unwrap();
    // The file may reach another process than the calls around it.
    let other = Client::new(tallyard::http::router(&test.second_process().await).unwrap());
    other.put_zip(dataset["sassy_url"].as_str().unwrap(), &corpus::all(OPEN_GOLD)).await.ok();
    assert_eq!(
        ada.put(&format!("/api/datasets/completed/{key}/"), json!({})).await.ok(),
        json!({"key": key})
    );
    let created = ada.post_form("/api/submissions/", &[("phase", "1"), ("tasks", "1"), ("data", key)]).await;
    let created = created.expect(StatusCode::CREATED);
    assert_eq!([&created["status"], &created["data"], &created["filename"]], ["Running", key, "run.zip"]);

    test.score().await;
    let polled = ada.get(&format!("/api/submissions/{}/", created["id"])).await.ok();
    assert_eq!([&polled["status"], &polled["owner"]], ["Finished", "ada"]);
    assert_eq!([&polled["has_children"], &polled["on_leaderboard"]], [false, true]);
    assert_eq!([&polled["scores"][0]["column_key"], &polled["scores"][0]["score"]], ["f1", "1.0000000000"]);
    for (query, found) in
        [("phase=1", 1), ("phase=4", 0), ("status=Failed", 0), ("phase__competition=1&search=RUN", 1)]
    {
        assert_eq!(
            ada.get(&format!("/api/submissions/?{query}")).await.ok().as_array().unwrap().len(),
            found
        );
    }
    let board = test.visitor.get("/api/phases/1/get_leaderboard/").await.ok();
    let row = &board["submissions"][0];
    assert_eq!(
        (&row["id"], &row["owner"], &row["scores"][0]["task_id"]),
        (&created["id"], &json!("red"), &json!(1))
    );
    assert_eq!([&board["tasks"][0]["columns"][0]["key"], &row["scores"][0]["score"]], ["f1", "1.0000"]);
}

#[tokio::test]
async fn an_upload_for_several_tasks_is_a_parent_whose_hidden_scores_stay_hidden() {
    let (test, organizer) = TestApp::hosting().await;
    let red = test.team("red").await;
    let key = stage(&test, &red, &corpus::all(1)).await;
    let fields = [("phase", "4"), ("tasks", "4"), ("tasks", "6"), ("data", key.as_str())];
    let parent = red.post_form("/api/submissions", &fields).await.expect(StatusCode::CREATED);
    assert_eq!(red.used(BLIND).await, json!([1, 0, 1]));
    test.score().await;
    let address = format!("/api/submissions/{}/", parent["children"][1]);
    let child = red.get(&address).await.ok();
    assert_eq!((&child["parent"], &child["task"]["id"]), (&parent["id"], &json!(6)));
    assert_eq!((&child["status"], &child["scores"]), (&json!("Finished"), &json!([])));
    assert_eq!(column(&red.get("/api/submissions/").await.ok(), "has_children"), json!([true, false, false]));
    assert_eq!(red.get("/api/phases/4/get_leaderboard/").await.ok()["submissions"], json!([]));
    test.team("blue").await.get(&address).await.expect(StatusCode::NOT_FOUND);
    red.get("/api/submissions/5000000001/").await.expect(StatusCode::NOT_FOUND);

    organizer.act(&format!("{BLIND}/release")).await.done();
    assert!(red.get(&address).await.ok()["scores"][0]["score"].is_string());
    let rows = red.get("/api/phases/4/get_leaderboard/").await.ok()["submissions"].take();
    let mut tasks = column(&rows[0]["scores"], "task_id").as_array().unwrap().clone();
    tasks.dedup();
    assert_eq!((rows.as_array().unwrap().len(), Value::from(tasks)), (1, json!([4, 6])));
}

#[tokio::test]
async fn refusals_have_the_statuses_and_shapes_that_scripts_expect() {
    let (test, _) = TestApp::hosting_as(&DEFINITION.replace("total = 5", "total = 1")).await;
    let (red, outsider) = (test.team("red").await, test.user("outsider", Role::Participant).await);
    let key = stage(&test, &red, &sentences(1)).await;
    let detail = |reply: Reply, status: u16| {
        assert!(reply.expect(StatusCode::from_u16(status).unwrap())["detail"].is_string());
    };
    detail(submit(&test.visitor, OPEN_PHASE, &key).await, 401);
    detail(submit(&test.visitor.with_token("wrong"), OPEN_PHASE, &key).await, 401);
    detail(submit(&outsider, OPEN_PHASE, &key).await, 403);
    detail(
        outsider.post("/api/datasets/", json!({"type": "submission", "request_sassy_file_name": "a"})).await,
        403,
    );
    detail(red.get("/api/competitions/x/").await, 404);
    assert_bad(&submit(&red, 2, &key).await, "phase", "no phase 2");
    assert_bad(&submit(&test.team("blue").await, OPEN_PHASE, &key).await, "data", "no dataset of yours");
    assert_bad(&red.post("/api/submissions/", json!({"data": key})).await, "phase", "required");
    assert_bad(
        &red.post("/api/submissions/", json!({"data": key, "phase": 1, "tasks": [4]})).await,
        "tasks",
        "4",
    );
    assert_bad(
        &red.send(Method::POST, "/api/submissions/", "application/json", "[").await,
        "non_field_errors",
        "read",
    );
    assert_bad(&submit(&red, OPEN_PHASE, &reserve(&red).await.0).await, "non_field_errors", "Send the file");
    let faulty = stage(&test, &red, &corpus::file("task_1.deft", "\"One line\"\t\"1\"")).await;
    assert_bad(&submit(&red, BLIND_PHASE, &faulty).await, "non_field_errors", "task_1.deft");

    submit(&red, BLIND_PHASE, &stage(&test, &red, &corpus::all(2)).await).await.expect(StatusCode::CREATED);
    assert_bad(&submit(&red, BLIND_PHASE, &key).await, "non_field_errors", "no submission left");
    assert_eq!(red.get("/api/can_make_submission/4/").await.ok()["can"], false);

    let login = json!({"username": "red", "password": "a wrong guess"});
    for _ in 0..test.app.limits().logins_per_account_and_address.hits {
        assert_bad(
            &test.visitor.post("/api/api-token-auth/", login.clone()).await,
            "non_field_errors",
            "wrong",
        );
    }
    detail(test.visitor.post("/api/api-token-auth/", login).await, 429);
    let ours = json!({"name": "red", "password": "a wrong guess"});
    test.visitor.post("/api/v1/tokens", ours).await.refused(429, "rate_limited");
}

#[tokio::test]
async fn an_upload_address_takes_one_file_of_limited_size_for_a_limited_time() {
    let test = TestApp::with(|settings| {
        settings.limits.upload_bytes = 2000;
        settings.limits.staged_per_person = 2;
    })
    .await;
    test.host(&corpus::competition(DEFINITION)).await;
    let red = test.team("red").await;
    let put = async |path: &str, content: Vec<u8>| {
        test.visitor.send(Method::PUT, path, "application/zip", content).await
    };
    let large = json!({"type": "submission", "request_sassy_file_name": "run.zip", "file_size": 2001});
    assert_bad(&red.post("/api/datasets/", large).await, "file_size", "at most");

    let (key, path) = reserve(&red).await;
    put(&path, vec![0; 2001]).await.expect(StatusCode::PAYLOAD_TOO_LARGE);
    for _ in 0..2 {
        put(&path, archive::write_zip(&sentences(1))).await.ok();
    }
    assert_bad(&put(&path, archive::write_zip(&sentences(2))).await, "non_field_errors", "has its file");
    let secret = path.rsplit('/').next().unwrap();
    test.visitor.with_token(secret).get("/api/submissions/").await.expect(StatusCode::UNAUTHORIZED);
    put(&format!("/api/storage/{key}"), vec![0]).await.expect(StatusCode::NOT_FOUND);
    submit(&red, OPEN_PHASE, &key).await.expect(StatusCode::CREATED);
    assert_eq!(test.stored_uploads(), 2);

    // Two more push the first out, and the submission keeps its own copy.
    let (staged, (_, unused)) = (stage(&test, &red, &sentences(3)).await, reserve(&red).await);
    assert_bad(&submit(&red, OPEN_PHASE, &key).await, "data", "expired");
    assert_eq!(test.stored_uploads(), 2);
    test.advance(test.app.limits().staged_lifetime.as_secs());
    put(&unused, vec![0]).await.expect(StatusCode::NOT_FOUND);
    assert_bad(&submit(&red, OPEN_PHASE, &staged).await, "data", "expired");
    staged_uploads::remove_expired(&test.app).await.unwrap();
    assert_eq!(test.stored_uploads(), 1);
    red.get("/api/v1/submissions/1/file").await.ok();
}

#[tokio::test]
async fn only_the_last_file_before_the_close_is_on_time_and_only_for_a_minute() {
    let (test, _) = TestApp::hosting().await;
    let (red, slow, late) = (test.team("red").await, test.team("slow").await, test.team("late").await);
    test.set_time("2030-03-31T23:59:50Z");
    let (earlier, last) = (stage(&test, &red, &sentences(1)).await, stage(&test, &red, &sentences(2)).await);
    let (waiting, (reserved, path)) = (stage(&test, &slow, &sentences(3)).await, reserve(&late).await);
    test.advance(20);
    test.visitor.put_zip(&path, &sentences(4)).await.ok();
    assert_bad(&submit(&late, BLIND_PHASE, &reserved).await, "non_field_errors", "not open");
    assert_bad(&submit(&red, BLIND_PHASE, &earlier).await, "non_field_errors", "not open");
    let accepted = submit(&red, BLIND_PHASE, &last).await.expect(StatusCode::CREATED);
    assert_eq!(accepted["created_when"], "2030-03-31T23:59:50Z");
    test.advance(41);
    assert_bad(&submit(&slow, BLIND_PHASE, &waiting).await, "non_field_errors", "not open");

    let (test, _) = TestApp::hosting_as(&format!("{DEFINITION}release = 2030-04-01")).await;
    let red = test.team("red").await;
    test.set_time("2030-03-31T23:59:50Z");
    let key = stage(&test, &red, &sentences(1)).await;
    test.advance(20);
    assert_bad(&submit(&red, BLIND_PHASE, &key).await, "non_field_errors", "not open");
}

#[tokio::test]
async fn fact_sheet_answers_are_checked_as_answers_to_our_questions() {
    let questions = "[[questions]]\nid = \"method-name\"\nlabel = \"Method\"\nrequired = true\npublic = true\n\
                     [[questions]]\nid = \"extra\"\nlabel = \"Extra data\"\nchoices = [\"Yes\", \"No\"]\n";
    let (test, _) = TestApp::hosting_as(&format!("{DEFINITION}{questions}")).await;
    let red = test.team("red").await;
    let key = stage(&test, &red, &sentences(1)).await;
    assert_bad(&submit(&red, OPEN_PHASE, &key).await, "non_field_errors", "needs an answer");
    let sheet = json!({"Method_name": "CRF", "extra": false});
    let as_json =
        red.post("/api/submissions/", json!({"phase": "1", "data": key, "fact_sheet_answers": sheet})).await;
    let sheet = sheet.to_string();
    let as_form = red
        .post_form("/api/submissions/", &[("phase", "1"), ("data", &key), ("fact_sheet_answers", &sheet)])
        .await;
    for reply in [as_json, as_form] {
        assert_eq!(
            reply.expect(StatusCode::CREATED)["fact_sheet_answers"],
            json!({"extra": "No", "method-name": "CRF"})
        );
    }
    test.score().await;
    let board = test.visitor.get("/api/phases/1/get_leaderboard/").await.ok();
    assert_eq!(board["submissions"][0]["fact_sheet_answers"], json!({"method-name": "CRF"}));
}

#[tokio::test]
async fn numbers_outlast_revisions_and_do_not_reveal_an_unlisted_competition() {
    let (test, organizer) = TestApp::hosting().await;
    let red = test.team("red").await;
    let revised = format!("listing = \"unlisted\"\n{DEFINITION}subtasks = [\"relations\"]");
    organizer.put_zip(COMPETITION, &corpus::competition(&revised)).await.ok();
    let blind = red.get("/api/competitions/1/").await.ok()["phases"][1].take();
    assert_eq!((&blind["id"], column(&blind["tasks"], "id")), (&json!(BLIND_PHASE), json!([6])));
    for path in ["/api/competitions/1/", "/api/phases/1/get_leaderboard/"] {
        assert!(!test.visitor.get(path).await.expect(StatusCode::NOT_FOUND).to_string().contains("terms"));
    }
}
