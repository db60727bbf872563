//! What reveals the gold: errors in the text, scores by file, and the items that nearly all miss.

use super::*;
use crate::support::client::column;
use crate::support::page::assert_shows;

const PUBLISHED: &str = "feedback = 'full'\npublish_gold = true";

async fn errors(client: &Client, query: &str) -> Value {
    client.get(&format!("{API}/entries/1/errors{query}")).await.ok()
}

#[tokio::test]
async fn errors_wait_for_the_gold_and_for_the_conditions_of_its_download() {
    let settings = &format!("{FULL}\n{GOLD_IN_APRIL}");
    let (test, organizer) = hosting_with("terms = 'terms.md'", ACCURACY, settings, &wrong_at(0..0)).await;
    let both = teams(&test, [wrong_at(2..4), wrong_at(0..1)]).await;
    send(&test, &both[1], [wrong_at(0..2)]).await;
    let addresses = [format!("{API}/entries/1/errors"), format!("{API}/missed")];
    for address in &addresses {
        organizer.get(address).await.ok();
        both[0].get(address).await.refused(403, "gold_not_published");
    }
    assert!(!both[0].page(&format!("{PAGE}/entries/1")).await.contains("Predicted:"));
    test.set_time(AFTER_GOLD);
    for address in &addresses {
        both[1].get(address).await.ok();
        test.visitor.get(address).await.refused(401, "login_needed");
    }
    assert_shows(&both[0].page(&format!("{PAGE}/entries/1")).await, &["wrong Gold: even Predicted: odd"]);
    both[0].get(&format!("{API}/entries/2/errors")).await.refused(404, "not_found");
}

#[tokio::test]
async fn published_gold_does_not_open_hidden_scores_or_the_private_part() {
    let (test, _) = hosting(&format!("feedback = 'none'\n{GOLD_IN_APRIL}")).await;
    let team = teams(&test, [wrong_at(3..7)]).await.remove(0);
    test.set_time(AFTER_GOLD);
    team.get(&format!("{API}/entries/1/errors")).await.refused(403, "scores_hidden");

    let (test, organizer) =
        hosting(&format!("feedback = 'public'\npublic_part.list = 'public.txt'\n{GOLD_IN_APRIL}")).await;
    teams(&test, [wrong_at(3..7), wrong_at(4..7), wrong_at(4..8)]).await;
    test.set_time(AFTER_GOLD);
    for (client, wrong, missed) in [
        (&organizer, json!(["3", "4", "5", "6"]), json!(["4", "5", "6"])),
        (&test.visitor, json!(["3", "4"]), json!(["4"])),
    ] {
        assert_eq!(column(&errors(client, "").await["units"], "id"), wrong);
        assert_eq!(column(&client.get(&format!("{API}/missed")).await.ok()["units"], "id"), missed);
    }
    assert_eq!(errors(&test.visitor, "").await["files"][0]["units"], 5);
}

#[tokio::test]
async fn files_come_worst_first_and_units_are_paged_and_filtered() {
    let files =
        |[a, b, c]: [Range<usize>; 3]| merged([named("a.csv", a), named("b.csv", b), named("c.csv", c)]);
    let (test, _) = hosting_with("", ACCURACY, PUBLISHED, &files([0..0, 0..0, 0..0])).await;
    teams(&test, [files([0..1, 0..4, 0..0])]).await;
    let found = errors(&test.visitor, "").await;
    assert_eq!(
        found["files"][0],
        json!({"file": "b.csv", "score": 0.6, "units": 10, "units_with_errors": 4})
    );
    assert_eq!(column(&found["files"], "score"), json!([0.6, 0.9, 1.0]));
    for (query, total, listed) in
        [("", 5, 5), ("?file=a.csv", 1, 1), ("?all=true", 30, 20), ("?all=true&offset=20", 30, 10)]
    {
        let found = errors(&test.visitor, query).await;
        assert_eq!(
            (&found["total"], found["units"].as_array().unwrap().len()),
            (&json!(total), listed),
            "{query}"
        );
    }
    test.visitor.get(&format!("{API}/entries/1/errors?file=d.csv")).await.refused(404, "not_found");
    assert_shows(
        &test.visitor.page(&format!("{PAGE}/entries/1")).await,
        &["Scores by file", "b.csv0.6000104"],
    );
}

#[tokio::test]
async fn each_mark_in_the_text_has_a_sign_and_a_name() {
    let gold = file("a.txt", "<x>one</x> <x>two three</x> <x>four</x> <x>five</x> six <y>seven</y>");
    let scorer = "preset = 'inline', match = 'overlap', credit = 'half'";
    let (test, _) = hosting_with("", scorer, PUBLISHED, &gold).await;
    teams(&test, [file("a.txt", "<x>one</x> <x>two</x> three <y>four</y> five <x>six</x> <y>seven</y>")])
        .await;
    assert_shows(
        &test.visitor.page(&format!("{PAGE}/entries/1")).await,
        &[
            "one ✓correct x",
            "two three ≈partial x",
            "four +spurious y",
            "five −missing x",
            "six +spurious x",
            "x, F1:",
        ],
    );
}

#[tokio::test]
async fn an_item_is_listed_once_nine_in_ten_of_the_systems_miss_it() {
    let (test, organizer) = hosting(FULL).await;
    let predictions = (0..10).map(|team| wrong_at([2..3, 1..3].get(team).cloned().unwrap_or(0..3)));
    let all = teams(&test, predictions).await;
    let missed = async || organizer.get(&format!("{API}/missed")).await.ok()["units"].take();
    let units = missed().await;
    assert_eq!([column(&units, "id"), column(&units, "missed_by")], [json!(["2", "1"]), json!([[10], [9]])]);
    assert_shows(&organizer.page(&format!("{PAGE}/missed")).await, &["Gold: odd Predicted: even 9 of 10"]);
    send(&test, &all[5], [wrong_at(2..3)]).await;
    assert_eq!(column(&missed().await, "id"), json!(["2"]));
}

#[tokio::test]
async fn systems_that_err_in_one_document_but_on_different_items_list_nothing() {
    let (test, organizer) =
        hosting_with("", "preset = 'inline'", FULL, &file("a.txt", "<x>a</x> <x>b</x> c")).await;
    teams(
        &test,
        ["<x>a</x> b c", "a <x>b</x> c", "<x>a</x> <x>b</x> <x>c</x>"].map(|text| file("a.txt", text)),
    )
    .await;
    assert_shows(&organizer.page(&format!("{PAGE}/missed")).await, &["No item is missed by 3 of the 3"]);
}

#[tokio::test]
async fn tokens_read_as_runs_and_a_file_is_not_blamed_for_labels_that_it_lacks() {
    let tagged = |tags: [&str; 4]| {
        let row = |(word, tag): (&str, &str)| format!("{word}\ttext.txt\t0\t1\t{tag}\n");
        file("task_2.deft", &["a", "b", "c", "d"].into_iter().zip(tags).map(row).collect::<String>())
    };
    let gold = tagged(["B-Term", "I-Term", "I-Term", "I-Term"]);
    let (test, organizer) = hosting_with("", "preset = 'defteval-2'", FULL, &gold).await;
    teams(&test, [tagged(["B-Term", "I-Term", "O", "O"])]).await;
    assert_shows(
        &organizer.page(&format!("{PAGE}/entries/1")).await,
        &["b ✓correct I-Term c d −missing I-Term", "missing Gold: I-Term “c d”"],
    );
    let score = errors(&organizer, "").await["files"][0]["score"].as_f64().unwrap();
    assert!((score - 2.0 / 3.0).abs() < 1e-12, "{score}");
}
