//! Boards that an organizer lays out, and rules that give a team several rows.

use axum::http::StatusCode;
use serde_json::json;

use super::{PAGE, SENTENCES};
use crate::support::client::column;
use crate::support::corpus::{self, DEFINITION, labelled_sentences};
use crate::support::page::{assert_shows, text_of};
use crate::support::{BLIND, COMPETITION, Client, OPEN, TestApp};

const BOARDS: &str = r#"
[[subtasks.boards]]
id = "main"
title = "Main"
ranked_by = "rank"
columns = [
  { measure = "precision", title = "P <b>", decimals = 2, group = "Definitions" },
  { measure = "recall", title = "R", decimals = 1, group = "Definitions" },
  { measure = "rank", title = "Mean rank", mean_rank = ["precision", "recall"] },
]
[[subtasks.boards]]
id = "by-recall"
title = "By recall"
columns = ["recall"]
[[subtasks.boards]]
id = "by-f1"
columns = ["f1"]
"#;

fn with_boards(boards: &str, counts: &str) -> String {
    let scorer = "scorer = { preset = \"defteval-1\" }\n";
    DEFINITION.replace(scorer, &format!("{scorer}{boards}")).replace("counts = \"best\"", counts)
}

/// In the open phase, the first ten sentences are the definitions.
async fn hosting(definition: &str) -> (TestApp, Client) {
    let gold = labelled_sentences(|index| index < 10);
    let folder = corpus::merged([corpus::competition(definition), corpus::inside("gold/open", &gold)]);
    let test = TestApp::new().await;
    let organizer = test.host(&folder).await;
    (test, organizer)
}

/// An entry with a recall of `right` tenths, and `wrong` false alarms.
async fn enter(test: &TestApp, team: &Client, right: u64, wrong: u64) -> String {
    let files = labelled_sentences(|index| index < right || (10..10 + wrong).contains(&index));
    let address = team.submit(OPEN, &files).await;
    test.score().await;
    address
}

#[tokio::test]
async fn each_board_has_its_own_columns_order_and_best_entry() {
    let (test, _) = hosting(&with_boards(BOARDS, "counts = \"best\"")).await;
    let (red, blue, green) = (test.team("red").await, test.team("blue").await, test.team("green").await);
    enter(&test, &red, 2, 0).await;
    enter(&test, &red, 10, 30).await;
    enter(&test, &blue, 8, 2).await;
    enter(&test, &green, 5, 5).await;

    let board = test.visitor.get(&format!("{SENTENCES}?wait=true")).await.ok();
    assert_eq!(column(&board["rows"], "team"), json!(["blue", "red", "green"]));
    assert_eq!(column(&board["rows"], "scores/rank"), json!([1.5, 2.0, 2.5]));
    assert_eq!(board["rows"][1]["scores"], json!({"precision": 1.0, "recall": 0.2, "rank": 2.0}));
    assert_eq!((&board["board"]["ranked_by"], &board["significance"]), (&json!("rank"), &json!(null)));
    test.visitor.get(&format!("{SENTENCES}/compare")).await.refused(409, "untestable");

    let rows = test.visitor.rows(OPEN, "sentences?board=by-recall").await;
    assert_eq!((column(&rows, "entry"), &rows[0]["interval"]), (json!([2, 3, 4]), &json!(null)));
    assert!(test.visitor.rows(OPEN, "sentences?board=by-f1").await[0]["interval"].is_array());
    test.visitor.get(&format!("{SENTENCES}/compare?board=by-f1")).await.ok();
    test.visitor.get(&format!("{SENTENCES}?board=by-recal")).await.refused(404, "not_found");

    // Another team's entry changes these ranks too.
    enter(&test, &green, 9, 0).await;
    assert_eq!(column(&test.visitor.rows(OPEN, "sentences").await, "scores/rank"), json!([1.0, 2.0, 2.0]));
}

#[tokio::test]
async fn titles_groups_and_decimals_reach_the_page_and_the_exports() {
    let (test, _) = hosting(&with_boards(BOARDS, "")).await;
    enter(&test, &test.team("red").await, 8, 2).await;
    let get = async |address: String| test.visitor.get(&address).await.text();

    let page = test.visitor.page(PAGE).await;
    assert_shows(&page, &["ranked by Mean rank, lowest first", "P <b>", "red 0.80 0.8 1.0000", "By recall"]);
    assert!(page.contains("colspan=\"2\"><span>Definitions") && page.contains("sentences?board=by-recall"));
    assert!(!page.contains("P <b>") && !page.contains("Intervals and groups"));
    assert!(get(format!("{PAGE}?board=by-recall")).await.contains("/csv?board=by-recall"));
    assert!(get(format!("{SENTENCES}/csv")).await.starts_with("rank,team,precision,recall,rank,baseline"));
    let markdown = get(format!("{SENTENCES}/markdown")).await;
    assert!(
        markdown.contains("| Definitions: R | Mean rank |")
            && markdown.contains("| red | 0.80 | 0.8 | 1.0000 |")
    );
    assert!(get(format!("{SENTENCES}/latex?board=by-recall")).await.contains("1 & red & 0.8000 \\\\"));
    assert_shows(&get(format!("{PAGE}/embed")).await, &["Mean rank", "red 1.0000"]);
    assert!(get(format!("{PAGE}/badge/1?board=by-recall")).await.contains("By recall"));
    assert_shows(&get("/c/terms/rules".into()).await, &["The mean of the ranks by precision, recall."]);
}

#[tokio::test]
async fn a_hidden_column_may_rank_a_board_and_only_organizers_see_it_or_sort_by_it() {
    let boards =
        "[[subtasks.boards]]\nid = \"b\"\ncolumns = [{ measure = \"f1\", hidden = true }, \"recall\"]\n";
    let (test, organizer) = hosting(&with_boards(boards, "")).await;
    let (red, blue) = (test.team("red").await, test.team("blue").await);
    let own = enter(&test, &red, 10, 30).await;
    enter(&test, &blue, 8, 2).await;

    let rows = organizer.rows(OPEN, "sentences").await;
    assert!(rows[0]["scores"]["f1"].is_f64() && rows[0]["interval"].is_array());
    assert_shows(&organizer.page(PAGE).await, &["f1 Hidden"]);
    let rows = red.rows(OPEN, "sentences").await;
    assert_eq!(column(&rows, "scores"), json!([{"recall": 0.8}, {"recall": 1.0}]));
    assert_eq!(column(&rows, "interval"), json!([null, null]));
    assert_eq!(red.get(&own).await.ok()["entries"][0]["scores"], json!({"recall": 1.0}));
    red.get(&format!("{SENTENCES}?sort=f1")).await.refused(422, "unknown_measure");
    red.get(&format!("{SENTENCES}/compare")).await.refused(409, "untestable");
    assert_shows(&red.page("/c/terms/submissions").await, &["recall 1.0000"]);
    assert_shows(&red.page(&format!("{PAGE}/embed")).await, &["Ranked by f1."]);
}

#[tokio::test]
async fn the_ladder_shows_no_hidden_column_either() {
    let boards =
        "[[subtasks.boards]]\nid = \"b\"\ncolumns = [\"recall\", { measure = \"f1\", hidden = true }]\n";
    let ladder = "feedback = \"ladder\"\npublic_part = { fraction = 0.5, seed = 1 }";
    let (test, organizer) = hosting(&with_boards(boards, "").replace("feedback = \"none\"", ladder)).await;
    let red = test.team("red").await;
    let own = red.submit(BLIND, &labelled_sentences(|_| true)).await;
    test.score().await;
    assert_eq!(red.get(&own).await.ok()["entries"][0]["scores"], json!({"recall": 1.0}));
    organizer.act(&format!("{BLIND}/release")).await.done();
    let row = red.rows(BLIND, "sentences").await[0].take();
    assert_eq!((&row["public_scores"], &row["public_rank"]), (&json!({"recall": 1.0}), &json!(1)));
}

#[tokio::test]
async fn under_all_every_entry_has_a_row_and_a_team_still_counts_once_overall() {
    let (test, _) = hosting(&with_boards("", "counts = \"all\"\noverall = \"mean_rank\"")).await;
    let (red, blue) = (test.team("red").await, test.team("blue").await);
    let first = enter(&test, &red, 9, 0).await;
    enter(&test, &red, 8, 0).await;
    enter(&test, &blue, 7, 0).await;
    let rows = test.visitor.rows(OPEN, "sentences").await;
    assert_eq!(
        (column(&rows, "team"), column(&rows, "rank")),
        (json!(["red", "red", "blue"]), json!([1, 2, 3]))
    );
    assert_eq!(red.page(PAGE).await.matches("id=\"own-team\"").count(), 1);
    assert_shows(&red.page("/submissions/2").await, &["Rank 2 on the leaderboard"]);
    let overall = test.visitor.get(&format!("{OPEN}/overall")).await.ok();
    assert_eq!(column(&overall["rows"], "ranks/0"), json!([1, 2]));
    let taking_part = test.visitor.get(&format!("{OPEN}/participation")).await.ok();
    assert_eq!((&taking_part["leaderboards"][0]["teams"], &taking_part["entries"]), (&json!(2), &json!(3)));

    red.act(&format!("{first}/entries/sentences/choose")).await.refused(409, "not_choosable");
    red.act(&format!("{first}/entries/sentences/withdraw")).await.done();
    assert_eq!(column(&test.visitor.rows(OPEN, "sentences").await, "entry"), json!([2, 3]));
}

#[tokio::test]
async fn a_team_marks_and_unmarks_any_of_its_entries_and_a_merge_keeps_the_marks() {
    let (test, organizer) = hosting(&with_boards("", "counts = \"chosen_many\"")).await;
    let (red, blue) = (test.team("red").await, test.team("blue").await);
    for (team, right) in [(&red, 9), (&red, 8), (&red, 7), (&blue, 6)] {
        enter(&test, team, right, 0).await;
    }
    let entries = async || column(&test.visitor.rows(OPEN, "sentences").await, "entry");
    let act = |id: u32, verb: &str| format!("/api/v1/submissions/{id}/entries/sentences/{verb}");
    assert_eq!(entries().await, json!([3, 4]));
    for (team, id) in [(&red, 1), (&red, 2), (&blue, 4)] {
        team.act(&act(id, "choose")).await.done();
    }
    assert_eq!(entries().await, json!([1, 2, 4]));
    assert_eq!(text_of(&red.page("/c/terms/submissions").await).matches("Undo choice").count(), 2);
    red.post_form("/submissions/1/entries/sentences/unchoose", &[]).await.redirect();
    assert_eq!(entries().await, json!([2, 4]));
    let merge = json!({"into": "red", "reason": "One lab"});
    organizer.post(&format!("{COMPETITION}/manage/teams/2/merge"), merge).await.expect(StatusCode::OK);
    assert_eq!(entries().await, json!([2, 4]));
    red.act(&act(4, "unchoose")).await.done();
    assert_eq!(entries().await, json!([2]));
}

#[tokio::test]
async fn the_archive_has_every_board_and_is_refused_while_a_column_is_hidden() {
    let finished = |boards| {
        with_boards(boards, "publish_gold = true").replace("\"none\"", "\"full\"\npublish_gold = true")
    };
    let address = format!("{COMPETITION}/manage/exports/site.zip");
    let (test, organizer) = hosting(&finished(BOARDS)).await;
    enter(&test, &test.team("red").await, 8, 2).await;
    let archive = organizer.get(&address).await.unzipped();
    assert!(archive.get("results/open/sentences.by-recall.csv").is_some());
    assert!(!String::from_utf8_lossy(archive.get("results/expected.jsonl").unwrap()).contains("\"rank\""));

    let hiding =
        "[[subtasks.boards]]\nid = \"b\"\ncolumns = [\"recall\", { measure = \"f1\", hidden = true }]\n";
    for definition in [finished(hiding), with_boards(hiding, "")] {
        let (_test, organizer) = hosting(&definition).await;
        let refusal = organizer.get(&address).await.refused(409, "not_finished");
        assert!(refusal["problems"][0]["message"].as_str().unwrap().contains("hidden columns"), "{refusal}");
    }
}

#[tokio::test]
async fn a_board_keeps_its_own_title_and_decimals_for_a_measure_that_another_has_too() {
    let boards = r#"
[[subtasks.boards]]
id = "first"
columns = [{ measure = "f1", title = "Theirs" }]
[[subtasks.boards]]
id = "second"
columns = [{ measure = "f1", title = "Ours", decimals = 1 }, "recall"]
"#;
    let split = "feedback = \"public\"\npublic_part = { fraction = 0.5, seed = 1 }";
    let (test, organizer) = hosting(&with_boards(boards, "").replace("feedback = \"none\"", split)).await;
    test.team("red").await.submit(BLIND, &corpus::sentences(corpus::BLIND_GOLD)).await;
    test.score().await;
    organizer.act(&format!("{BLIND}/release")).await.done();

    let get = async |form: &str| {
        let address = format!("{BLIND}/leaderboards/sentences/{form}?board=second&wait=true");
        test.visitor.get(&address).await.text()
    };
    let (table, figure) = (get("markdown").await, get("figure").await);
    assert!(table.contains("interval of Ours") && table.contains("[1.0, 1.0]"), "{table}");
    assert!(figure.contains("Ours, with 95%"), "{figure}");
    let page = test.visitor.page("/c/terms/leaderboards/blind/sentences?board=second").await;
    assert_shows(&page, &["ranked by Ours", "interval of Ours", "1.0 to 1.0 1.0 same"]);
    assert!([table, figure, page].iter().all(|text| !text.contains("Theirs")));
}

#[tokio::test]
async fn the_archive_has_the_overall_board_and_says_what_ranks_each_board() {
    let definition = with_boards(BOARDS, "publish_gold = true\noverall = \"mean_rank\"")
        .replace("\"none\"", "\"full\"\npublish_gold = true")
        .replace("title = \"Tags\"", "title = \"Tags\"\nmandatory = true");
    let (test, organizer) = hosting(&definition).await;
    let red = test.team("red").await;
    red.submit(OPEN, &corpus::tags(1)).await;
    enter(&test, &red, 8, 2).await;
    let archive = organizer.get(&format!("{COMPETITION}/manage/exports/site.zip")).await.unzipped();
    let overall = test.visitor.get(&format!("{OPEN}/overall/csv")).await;
    assert_eq!(archive.get("results/open.overall.csv").unwrap()[..], overall.body[..]);
    let page = String::from_utf8_lossy(archive.get("index.html").unwrap());
    assert_shows(
        &page,
        &[
            "Overall · Development",
            "ranked by the mean of their ranks",
            "ranked by Mean rank, lowest first. A team has a rank once it has also entered Tags.",
        ],
    );
    assert!(page.contains("class=\"number primary\">0.8000"));
}
