use super::form::Form;
use super::{EDIT, live_folder, live_source};
use crate::programs::{EXPECTS, beside_a_worker, competition};
use crate::support::corpus;
use crate::support::page::assert_shows;

#[tokio::test]
async fn a_program_scorer_survives_editing_and_its_files_can_be_replaced() {
    let without_gold = |text: &str| text.replace("gold = \"gold/open\"\n", "");
    let (_test, organizer) =
        beside_a_worker(&corpus::rewritten(&competition(EXPECTS, "old"), without_gold)).await;
    let before = live_source(&organizer).await;
    Form::open(&organizer, "phases/open").await.save().await;
    Form::open(&organizer, "subtasks/custom").await.set("title", "Ours").save().await;
    assert_eq!(live_source(&organizer).await, before.replace("\"Custom\"", "\"Ours\""));

    assert_shows(&organizer.page(&format!("{EDIT}/files")).await, &["Scoring program of Ours"]);
    Form::open(&organizer, "files").await.attach("upload.scoring", "score.sh", "new").save().await;
    assert_eq!(live_folder(&organizer).await.get("scoring/score.sh").unwrap(), "new");
}
