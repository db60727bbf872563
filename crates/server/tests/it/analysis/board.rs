//! What a leaderboard's analysis holds, and for whom.

use tallyard::scale::Scale;

use super::*;
use crate::support::client::column;
use crate::support::page::{assert_shows, text_of};

#[tokio::test]
async fn the_analysis_has_the_distribution_and_each_rows_labels_and_confusions() {
    let (test, organizer) = hosting(FULL).await;
    assert_shows(&test.visitor.page(PAGE).await, &["No entries yet"]);
    teams(&test, [wrong_at(0..1), wrong_at(0..3), wrong_at(1..4), wrong_at(0..7)]).await;
    organizer.upload_with(PHASE, "", &wrong_at(0..9), &[("baseline", "Chance")]).await;
    test.score().await;

    let found = analysis(&test.visitor).await;
    let distribution = &found["distribution"];
    assert_eq!(
        [&distribution["teams"], &distribution["median"], &found["total"]],
        [&json!(4), &json!(0.7), &json!(5)]
    );
    let filled: Vec<&Value> =
        distribution["bins"].as_array().unwrap().iter().filter(|bin| bin["teams"] != 0).collect();
    let bin = |from: f64, to: f64, teams: u32| json!({"from": from, "to": to, "teams": teams});
    assert_eq!(filled, [&bin(0.3, 0.35, 1), &bin(0.7, 0.75, 2), &bin(0.85, 0.9, 1)]);
    let first = &found["rows"][0];
    assert_eq!(column(&first["labels"], "recall"), json!([0.8, 1.0]));
    assert_eq!(first["confusion"], json!({"labels": ["even", "odd"], "counts": [[4, 1], [0, 5]]}));
    assert_eq!(
        column(&test.visitor.get(&format!("{API}?offset=4")).await.ok()["rows"], "team"),
        json!(["Chance"])
    );
    assert_shows(
        &test.visitor.page(PAGE).await,
        &[
            "The median is 0.7000",
            "0.7 to 0.752",
            "Best score over time",
            "even0.88890.6667",
            "Confusion matrix",
        ],
    );
}

#[tokio::test]
async fn hidden_scores_and_private_boards_have_no_analysis() {
    let (test, organizer) = hosting("feedback = 'none'\nleaderboard = 'participants'").await;
    let team = teams(&test, [wrong_at(0..1)]).await.remove(0);
    test.visitor.get(API).await.refused(403, "leaderboard_private");
    let found = analysis(&team).await;
    assert_eq!(
        [&found["hidden"], &found["rows"], &found["progress"]],
        [&json!(true), &json!([]), &json!([])]
    );
    assert_shows(&team.page(PAGE).await, &["The scores are hidden"]);
    for address in ["entries/1", "figures/distribution", "entries/1/figures/labels"] {
        team.get(&format!("{API}/{address}")).await.refused(404, "not_found");
        organizer.get(&format!("{API}/{address}")).await.ok();
    }
}

#[tokio::test]
async fn another_teams_entry_is_open_only_while_it_is_on_the_board() {
    let (test, organizer) = hosting(FULL).await;
    let both = teams(&test, [wrong_at(0..1), wrong_at(0..2)]).await;
    let first = format!("{API}/entries/1");
    assert_eq!(both[1].get(&first).await.ok()["rank"], 1);
    send(&test, &both[0], [wrong_at(0..5)]).await;
    both[1].get(&first).await.refused(404, "not_found");
    for insider in [&both[0], &organizer] {
        assert_eq!(insider.get(&first).await.ok()["scores"]["accuracy"], 0.9);
    }
    assert_shows(&both[0].page("/submissions/1").await, &["Scores by label", "even, Recall: 0.8000"]);
}

#[tokio::test]
async fn the_ladder_gives_the_scores_of_its_steps_and_nothing_behind_them() {
    let settings = "feedback = 'ladder'\nladder_margin = 0.3\npublic_part = { list = 'public.txt' }";
    let (test, _) = hosting(&format!("{settings}\n{GOLD_IN_APRIL}")).await;
    let team = test.team("red").await;
    send(&test, &team, [wrong_at(0..4), wrong_at(0..3), wrong_at(0..1)]).await;
    let found = analysis(&team).await;
    assert_eq!(column(&found["progress"], "score"), json!([0.2, 0.8]));
    assert_eq!([&found["rows"][0]["labels"], &found["rows"][0]["confusion"]], [&json!([]), &json!(null)]);
    assert_eq!(team.get(&format!("{API}/entries/1")).await.ok()["scores"]["accuracy"], 0.2);
    team.get(&format!("{API}/entries/2")).await.refused(404, "not_found");
    test.set_time(AFTER_GOLD);
    team.get(&format!("{API}/entries/3/errors")).await.refused(403, "scores_hidden");
}

#[tokio::test]
async fn each_track_has_its_own_analysis() {
    let tracks =
        "[[tracks]]\nid = 'fixed'\nrules = 'Given data.'\n[[tracks]]\nid = 'free'\nrules = 'Any data.'";
    let (test, _) = hosting_with(tracks, ACCURACY, FULL, &wrong_at(0..0)).await;
    test.team("red").await.upload_with(PHASE, "", &wrong_at(0..2), &[("track", "free")]).await;
    test.score().await;
    assert_eq!(analysis(&test.visitor).await["total"], 0);
    assert_eq!(test.visitor.get(&format!("{API}?track=free")).await.ok()["distribution"]["median"], 0.8);
    assert!(test.visitor.page(&format!("{PAGE}?track=free")).await.contains("/figures/labels?track=free"));
    assert_eq!(test.visitor.get(&format!("{API}/entries/1")).await.ok()["rank"], 1);
}

#[tokio::test]
async fn organizers_are_warned_from_a_median_of_nine_tenths() {
    let (test, organizer) = hosting(FULL).await;
    let both = teams(&test, [wrong_at(0..1), wrong_at(0..2)]).await;
    assert!(!text_of(&organizer.page("/c/terms/manage").await).contains("Saturated"));
    send(&test, &both[0], [wrong_at(0..0)]).await;
    assert_shows(&organizer.page("/c/terms/manage").await, &["has a median accuracy of 0.9000 over 2 teams"]);
    assert_shows(&organizer.page(PAGE).await, &["This subtask is saturated"]);
    assert_eq!(analysis(&both[0]).await["saturation"], json!(null));
}

#[test]
fn a_scale_holds_its_values_in_few_steps_whatever_their_size() {
    let ends = [-1.0, -0.07, 0.0, 1e-9, 0.3, 0.9999, 1.0, 17.0, 1e12, 1e300];
    for (index, &low) in ends.iter().enumerate() {
        for &high in &ends[index..] {
            let scale = Scale::covering([low, high], 20, Scale::FINEST_FOR_SCORES);
            let slack = 1e-6 * (scale.edge(1) - scale.edge(0));
            assert!((1..=22).contains(&scale.steps), "{low} {high}");
            for value in [low, high] {
                let step = scale.step_of(value);
                assert!(
                    scale.edge(step) - slack <= value && value <= scale.edge(step + 1) + slack,
                    "{low} {high}"
                );
            }
        }
    }
}
