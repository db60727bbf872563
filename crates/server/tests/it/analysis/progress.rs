//! The best score over time tells nothing that the leaderboard never showed.

use super::*;
use crate::support::client::column;

/// The scores, then the teams.
async fn milestones(client: &Client) -> Value {
    let progress = analysis(client).await["progress"].take();
    json!([column(&progress, "score"), column(&progress, "team")])
}

#[tokio::test]
async fn entries_that_no_longer_count_are_named_only_to_their_team_and_organizers() {
    let (test, organizer) = hosting(FULL).await;
    let both = teams(&test, [wrong_at(0..5), wrong_at(0..6)]).await;
    send(&test, &both[0], [wrong_at(0..2)]).await;
    assert_eq!(milestones(&both[1]).await, json!([[0.5, 0.8], [null, "team1"]]));
    for insider in [&both[0], &organizer] {
        assert_eq!(milestones(insider).await, json!([[0.5, 0.8], ["team1", "team1"]]));
    }
}

#[tokio::test]
async fn withdrawn_entries_disqualified_teams_and_entries_that_never_led_are_left_out() {
    let (test, organizer) = hosting("feedback = 'full'\ncounts = 'best'").await;
    let both = teams(&test, [wrong_at(0..0), wrong_at(0..1)]).await;
    send(&test, &both[1], [wrong_at(0..4), wrong_at(0..3)]).await;
    disqualify(&organizer, 1).await;
    both[1].act("/api/v1/submissions/2/entries/task/withdraw").await.done();
    assert_eq!(milestones(&test.visitor).await[0], json!([0.7]));
    assert_eq!(milestones(&organizer).await[0], json!([0.6, 0.7]));
}

#[tokio::test]
async fn only_counting_entries_appear_where_the_others_were_never_known_to_be_shown() {
    for settings in [
        "feedback = 'none'\ncloses = 2030-03-31",
        "feedback = 'full'\ncounts = 'chosen'\ncloses = 2030-03-31",
    ] {
        let (test, organizer) = hosting(settings).await;
        let team = test.team("red").await;
        send(&test, &team, [wrong_at(0..1), wrong_at(0..4)]).await;
        test.set_time("2030-04-02T00:00:00Z");
        organizer.act(&format!("{PHASE}/release")).await.done();
        assert_eq!(milestones(&test.visitor).await[0], json!([0.6]), "{settings}");
        assert_eq!(milestones(&organizer).await[0], json!([0.9]), "{settings}");
    }
}

#[tokio::test]
async fn a_change_of_rules_shows_no_score_that_the_earlier_rules_kept_off_the_board() {
    for earlier in ["feedback = 'none'", "feedback = 'full'\ncounts = 'chosen'"] {
        let (test, organizer) = hosting(earlier).await;
        let team = test.team("red").await;
        send(&test, &team, [wrong_at(0..1), wrong_at(0..5)]).await;
        organizer.put_zip(COMPETITION, &folder("", ACCURACY, FULL, &wrong_at(0..0))).await.ok();
        assert_eq!(milestones(&test.visitor).await[0], json!([0.5]), "{earlier}");

        send(&test, &team, [wrong_at(0..3), wrong_at(0..6)]).await;
        let retitled = folder("summary = 'New words'", ACCURACY, FULL, &wrong_at(0..0));
        organizer.put_zip(COMPETITION, &retitled).await.ok();
        assert_eq!(milestones(&test.visitor).await[0], json!([0.7]), "{earlier}");
    }
}
