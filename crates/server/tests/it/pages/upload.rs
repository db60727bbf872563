use serde_json::json;
use tallyard_competition::archive::write_zip;
use tallyard_scorer::Files;

use crate::support::corpus::{self, DEFINITION, OPEN_GOLD};
use crate::support::page::{assert_shows, text_of};
use crate::support::{BLIND, Client, OPEN, Reply, TestApp};

async fn send(client: &Client, phase: &str, files: &Files, fields: &[(&str, &str)]) -> Reply {
    client.post_file(&format!("/c/terms/submit/{phase}"), "run.zip", &write_zip(files), fields).await
}

#[tokio::test]
async fn an_upload_is_queued_and_then_shows_its_scores_tables_and_rank() {
    let (test, _) = TestApp::hosting().await;
    let red = test.team("red").await;
    assert_eq!(send(&red, "open", &corpus::all(OPEN_GOLD), &[]).await.redirect(), "/submissions/1");
    for address in ["/submissions/1", "/c/terms/submissions"] {
        let page = red.page(address).await;
        assert!(page.contains("data-live") && page.contains("Queued, position 1"), "{address}");
    }
    test.score().await;
    let page = red.page("/submissions/1").await;
    assert_shows(
        &page,
        &[
            "f11.0000",
            "B-Alias-Term1.0000",
            "Confusion matrix",
            "Rank 1 on the leaderboard",
            "Download run.zip",
        ],
    );
    assert!(!page.contains("data-live"));
    assert_shows(&red.page("/c/terms/submissions").await, &["Sentences Counts f1 1.0000"]);
    test.team("blue").await.get("/submissions/1").await.html(404);
}

#[tokio::test]
async fn the_page_shows_the_quota_what_counted_and_the_equal_commands() {
    let (test, _) = TestApp::hosting_as(&DEFINITION.replace("total = 5", "total = 5, per_day = 2")).await;
    let red = test.team("red").await;
    red.submit(BLIND, &corpus::tags(1)).await;
    assert_shows(
        &red.page("/c/terms/submit").await,
        &[
            "Submit to Evaluation",
            "Tags 1 left",
            "1 of 5 used in all",
            "1 of 2 used today",
            "More from 2030-03-11 00:00 UTC",
            "Submission 1, 2030-03-10 12:00 UTC",
            "tallyard submit --server http://tallyard.test terms blind predictions.zip",
            "'http://tallyard.test/api/v1/competitions/terms/phases/blind/submissions?wait=true'",
        ],
    );
}

#[tokio::test]
async fn a_check_and_a_refusal_are_free_and_keep_the_form() {
    let (test, _) = TestApp::hosting().await;
    let red = test.team("red").await;
    let fields = [("description", "second try")];
    let checked = send(&red, "blind?dry_run=true", &corpus::tags(1), &fields).await.html(200);
    assert_shows(&checked, &["The files are valid.", "Tags: would use one submission.", "second try"]);
    let misspelt = corpus::rewritten(&corpus::tags(1), |text| text.replacen("B-Term", "B-Trem", 1));
    let refused = send(&red, "blind", &misspelt, &fields).await.html(422);
    assert_shows(&refused, &["tags task_2.deft line ", "B-Trem", "second try"]);
    send(&red, "blind?dry-run=true", &corpus::tags(1), &[]).await.html(422);
    assert_eq!(red.used(BLIND).await, json!([0, 0, 0]));
}

#[tokio::test]
async fn a_form_sent_twice_is_one_submission() {
    let (test, _) = TestApp::hosting().await;
    let red = test.team("red").await;
    let page = red.page("/c/terms/submit/blind").await;
    let action = page
        .split('"')
        .find_map(|part| part.strip_prefix("/c/terms/submit/").filter(|rest| rest.contains("?key=")))
        .unwrap();
    for _ in 0..2 {
        assert_eq!(send(&red, action, &corpus::tags(1), &[]).await.redirect(), "/submissions/1");
    }
}

#[tokio::test]
async fn questions_are_asked_and_their_answers_shown() {
    let question = "\n[[questions]]\nid = \"data\"\nlabel = \"Extra data\"\nrequired = true\npublic = true\nchoices = [\"none\", \"some\"]";
    let (test, _) = TestApp::hosting_as(&format!("{DEFINITION}{question}")).await;
    let red = test.team("red").await;
    assert_shows(
        &send(&red, "open", &corpus::tags(1), &[]).await.html(422),
        &["needs an answer", "--answer 'data=ANSWER'"],
    );
    let sent = send(&red, "open", &corpus::tags(1), &[("answer.data", "some")]).await;
    assert_shows(&red.follow(&sent).await, &["Extra datasome"]);
    test.score().await;
    assert_shows(&red.page("/c/terms/leaderboards/open/tags").await, &["Extra data", "some"]);
}

#[tokio::test]
async fn entries_are_chosen_and_withdrawn_until_the_close() {
    let (test, organizer) = TestApp::hosting_as(&format!("{DEFINITION}counts = \"chosen\"")).await;
    let red = test.team("red").await;
    red.submit(BLIND, &corpus::tags(1)).await;
    red.submit(BLIND, &corpus::tags(2)).await;
    test.score().await;
    let page = red.page("/c/terms/submissions").await;
    let act = |start: &str| page.split('"').find(|part| part.starts_with(start)).unwrap();
    red.act(act("/submissions/2/entries/tags/withdraw")).await.redirect();
    let chosen = red.act(act("/submissions/1/entries/tags/choose")).await;
    assert_eq!(chosen.redirect(), "/c/terms/submissions");
    assert_shows(&red.follow(&chosen).await, &["Accepted Withdrawn", "Accepted Chosen", "Score hidden"]);
    assert!(!text_of(&organizer.page("/submissions/1").await).contains("Withdraw"));

    test.set_time("2030-04-01T00:00:00Z");
    let late = red.follow(&red.act(act("/submissions/1/entries/tags/withdraw")).await).await;
    assert_shows(&late, &["Choices and withdrawals froze"]);
    assert!(!late.contains("Withdraw for good"));
}

#[tokio::test]
async fn an_organizer_enters_and_withdraws_a_baseline() {
    let (test, organizer) = TestApp::hosting().await;
    assert!(!test.team("red").await.page("/c/terms/submit/open").await.contains("Baseline name"));
    assert_shows(&organizer.page("/c/terms/submit/open").await, &["Baseline name"]);
    let sent = send(&organizer, "open", &corpus::tags(1), &[("baseline", "majority")]).await;
    test.score().await;
    assert_shows(&organizer.follow(&sent).await, &["Withdraw for good"]);
    assert_shows(&test.visitor.page("/c/terms/leaderboards/open/tags").await, &["majority Baseline"]);
    organizer.act("/submissions/1/entries/tags/withdraw").await.redirect();
    assert_eq!(organizer.rows(OPEN, "tags").await, json!([]));
}

#[tokio::test]
async fn a_failed_attempt_is_listed_apart_with_its_reason() {
    let (test, _) = TestApp::hosting().await;
    let red = test.team("red").await;
    red.submit(BLIND, &corpus::tags(1)).await;
    std::fs::remove_dir_all(test.app.settings.data.join("files/uploads")).unwrap();
    let without_the_file = test.second_process().await;
    while tallyard::worker::work_once(&without_the_file).await.unwrap() {
        test.advance(3600);
    }
    red.submit(BLIND, &corpus::tags(2)).await;
    let page = red.page("/c/terms/submissions").await;
    let (entries, failures) = page.split_once("Failed attempts").unwrap();
    assert!(entries.contains("Submission 2") && !entries.contains("Submission 1"));
    assert_shows(failures, &["Submission 1, Tags", "The server could not score this entry."]);
}

#[tokio::test]
async fn a_form_that_was_opened_in_time_and_sent_late_is_refused() {
    let (test, _) = TestApp::hosting().await;
    let red = test.team("red").await;
    test.set_time("2030-03-31T23:59:59Z");
    assert_shows(&red.page("/c/terms/submit/blind").await, &["Check only", "failed scoring are free"]);
    test.advance(1);
    let refused = send(&red, "blind", &corpus::tags(1), &[]).await.html(403);
    assert_shows(&refused, &["closed at 2030-04-01 00:00 UTC", "Nothing was charged."]);
    assert_eq!(red.used(BLIND).await, json!([0, 0, 0]));
}
