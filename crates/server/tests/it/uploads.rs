use axum::http::StatusCode;
use serde_json::json;
use tallyard_competition::archive::write_zip;

use crate::support::client::column;
use crate::support::corpus::{self, OPEN_GOLD, file, inside, merged, rewritten};
use crate::support::{BLIND, COMPETITION, OPEN, TestApp};

#[tokio::test]
async fn one_upload_gives_an_entry_and_a_report_for_each_subtask() {
    let (test, _) = TestApp::hosting().await;
    test.start_worker();
    let team = test.team("red").await;
    let files = merged([corpus::all(OPEN_GOLD), file("notes.txt", "first try")]);
    let upload = team.upload_with(OPEN, "?wait=True", &files, &[("description", " A first try ")]).await;
    let upload = upload.expect(StatusCode::CREATED);
    assert_eq!(column(&upload["entries"], "subtask"), json!(["sentences", "tags", "relations"]));
    assert_eq!(column(&upload["entries"], "status"), json!(["scored", "scored", "scored"]));
    assert_eq!(upload["entries"][0]["scores"]["f1"], 1.0);
    assert_eq!(upload["description"], "A first try");
    assert_eq!(column(&upload["warnings"], "file"), json!(["notes.txt"]));

    let address = format!("/api/v1/submissions/{}", upload["id"]);
    assert_eq!(team.get(&address).await.ok(), upload);
    assert_eq!(team.get(&format!("{address}/file")).await.unzipped(), files);
    assert!(team.get(&format!("{address}/reports")).await.ok()["reports"][1].to_string().contains("B-Term"));
    test.team("blue").await.get(&address).await.refused(404, "not_found");
}

#[tokio::test]
async fn bad_uploads_cost_nothing_and_store_nothing() {
    let test = TestApp::with(|settings| {
        settings.limits.upload_bytes = 100_000;
        settings.limits.upload_archive.max_unpacked_bytes = 1_000_000;
    })
    .await;
    test.host(&corpus::competition(corpus::DEFINITION)).await;
    let team = test.team("red").await;
    let good = write_zip(&corpus::all(1));
    let short = rewritten(&corpus::sentences(1), |text| text.lines().skip(1).collect::<Vec<_>>().join("\n"));
    let unknown_tag = rewritten(&corpus::tags(1), |text| text.replacen("B-Term", "B-Trem", 1));
    for (content, status, words) in [
        (b"just some text".to_vec(), 422, "not a zip"),
        (good[..good.len() / 2].to_vec(), 422, "zip"),
        (write_zip(&file("task_1.deft", &"0".repeat(2_000_000))), 413, "unpacked"),
        (write_zip(&file("../task_1.deft", "x")), 422, "../task_1.deft"),
        (write_zip(&merged([file("a.txt", "x"), file("b.txt", "x")])), 422, "task_1"),
        (write_zip(&short), 422, "task_1.deft"),
        (write_zip(&unknown_tag), 422, "B-Trem"),
        (vec![0; 100_001], 413, "limit"),
        (vec![0; 1_000_000], 413, "limit"),
    ] {
        let reply = team.post_file(&format!("{BLIND}/submissions"), "run.zip", &content, &[]).await;
        reply.expect(StatusCode::from_u16(status).unwrap());
        assert!(reply.text().contains(words), "{words}: {}", reply.text());
    }
    assert_eq!(team.used(BLIND).await, json!([0, 0, 0]));
    assert_eq!(team.get(&format!("{COMPETITION}/team/submissions")).await.ok()["submissions"], json!([]));
    assert_eq!(test.stored_uploads(), 0);
}

#[tokio::test]
async fn an_upload_is_accepted_whole_or_not_at_all() {
    let (test, _) = TestApp::hosting().await;
    let team = test.team("red").await;
    let bad_tags = rewritten(&corpus::tags(1), |text| {
        text.replacen("thing0\ttext.txt\t2\t3\t", "thing0\ttext.txt\t2\t3\tX", 1)
    });
    let files = merged([corpus::sentences(1), bad_tags]);
    let problem = team.upload(BLIND, &files).await.refused(422, "invalid_submission");
    assert_eq!(
        problem["detail"],
        "The upload has problems (at fault: tags). Nothing was accepted or charged. To send only sentences, \
         leave the other files out of the zip, or name one subtask (subtask=sentences)."
    );
    let first = &problem["problems"][0];
    assert_eq!(
        [&first["subtask"], &first["file"], &first["line"]],
        [&json!("tags"), &json!("task_2.deft"), &json!(2)]
    );

    team.upload_with(BLIND, "", &files, &[("subtask", "sentences")]).await.expect(StatusCode::CREATED);
    assert_eq!(team.used(BLIND).await, json!([1, 0, 0]));
}

#[tokio::test]
async fn a_rezipped_folder_and_a_bare_file_are_the_same_entry() {
    let (test, _) = TestApp::hosting().await;
    let team = test.team("red").await;
    let files = corpus::sentences(1);
    team.submit(BLIND, &files).await;
    team.submit(BLIND, &merged([inside("my run", &files), file("__MACOSX/my run/._task_1.deft", "x")])).await;
    let bare = files.get("task_1.deft").unwrap();
    team.post_file(&format!("{BLIND}/submissions"), "out.tsv", bare, &[("subtask", "sentences")])
        .await
        .expect(StatusCode::CREATED);
    assert_eq!(team.used(BLIND).await, json!([1, 0, 0]));
}

#[tokio::test]
async fn a_mistyped_request_never_spends_a_submission() {
    let (test, _) = TestApp::hosting().await;
    let team = test.team("red").await;
    let files = corpus::all(1);
    team.upload_with(BLIND, "?dryrun=true", &files, &[]).await.refused(422, "invalid_request");
    team.upload_with(BLIND, "", &files, &[("dry_run", "true")]).await.refused(422, "unknown_field");
    let problem =
        team.upload_with(BLIND, "", &files, &[("subtask", "tag")]).await.refused(422, "unknown_subtask");
    assert_eq!(problem["detail"], "There is no subtask \"tag\" here. Did you mean \"tags\"?");
    team.post(&format!("{BLIND}/submissions"), json!({})).await.refused(422, "no_file");
    assert_eq!(team.used(BLIND).await, json!([0, 0, 0]));
}

#[tokio::test]
async fn a_retry_with_its_key_gets_the_first_answer_even_after_the_close() {
    let (test, _) = TestApp::hosting().await;
    let team = test.team("red").await;
    let retrying = team.with_header("idempotency-key", "one");
    let first = retrying.submit(BLIND, &corpus::all(1)).await;
    team.submit(BLIND, &corpus::all(2)).await;
    test.set_time("2030-04-01T00:00:00Z");
    assert_eq!(retrying.submit(BLIND, &corpus::all(1)).await, first);
    retrying.upload(BLIND, &corpus::all(3)).await.refused(403, "round_closed");
    assert_eq!(team.used(BLIND).await, json!([2, 2, 2]));
}

#[tokio::test]
async fn refused_uploads_and_dry_runs_have_caps_of_their_own() {
    let test = TestApp::with(|settings| {
        (settings.limits.dry_runs.hits, settings.limits.fruitless_uploads.hits) = (1, 2)
    })
    .await;
    test.host(&corpus::competition(corpus::DEFINITION)).await;
    let team = test.team("red").await;
    team.upload_with(OPEN, "?dry_run=true", &corpus::all(1), &[]).await.ok();
    team.upload_with(OPEN, "?dry_run=true", &corpus::all(1), &[]).await.refused(429, "rate_limited");
    team.submit(OPEN, &corpus::all(1)).await;
    for _ in 0..2 {
        team.upload(OPEN, &file("task_1.deft", "x")).await.refused(422, "invalid_submission");
    }
    team.upload(OPEN, &corpus::all(2)).await.refused(429, "rate_limited");
    test.advance(600);
    team.submit(OPEN, &corpus::all(2)).await;
}

#[tokio::test]
async fn questions_are_checked_and_only_public_answers_reach_the_board() {
    let questions = r#"
        [[questions]]
        id = "method"
        label = "Method"
        required = true
        public = true
        choices = ["Rules", "Learned"]
        [[questions]]
        id = "notes"
        label = "Notes"
    "#;
    let (test, _) = TestApp::hosting_as(&format!("{}{questions}", corpus::DEFINITION)).await;
    let team = test.team("red").await;
    let files = corpus::sentences(1);
    team.upload(OPEN, &files).await.refused(422, "invalid_answers");
    team.upload_with(OPEN, "", &files, &[("answer.method", "Magic")]).await.refused(422, "invalid_answers");
    team.upload_with(OPEN, "", &files, &[("answer.method", "rules"), ("answer.notes", "private")])
        .await
        .expect(StatusCode::CREATED);
    test.score().await;
    assert_eq!(test.visitor.rows(OPEN, "sentences").await[0]["answers"], json!({"method": "Rules"}));
}
