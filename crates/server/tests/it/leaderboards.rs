use axum::http::StatusCode;
use serde_json::json;
use tallyard_scorer::Files;

use crate::support::client::column;
use crate::support::corpus::{self, DEFINITION, OPEN_GOLD};
use crate::support::{COMPETITION, OPEN, TestApp};

fn with_mistakes(count: u64) -> Files {
    corpus::sentences_with_mistakes(OPEN_GOLD, count)
}

#[tokio::test]
async fn equal_scores_share_a_rank_and_baselines_take_none() {
    let (test, organizer) = TestApp::hosting().await;
    for (name, mistakes) in [("third", 9), ("early", 2), ("=1+1", 2)] {
        test.team(name).await.submit(OPEN, &with_mistakes(mistakes)).await;
        test.advance(1);
    }
    organizer
        .upload_with(OPEN, "", &with_mistakes(0), &[("baseline", "Oracle")])
        .await
        .expect(StatusCode::CREATED);
    test.score().await;
    let rows = test.visitor.rows(OPEN, "sentences").await;
    assert_eq!(column(&rows, "team"), json!(["Oracle", "early", "=1+1", "third"]));
    assert_eq!(column(&rows, "rank"), json!([null, 1, 1, 3]));

    let page = test.visitor.rows(OPEN, "sentences?sort=f1&reverse=true&offset=1&limit=2").await;
    assert_eq!(column(&page, "team"), json!(["early", "=1+1"]));
    test.visitor.get(&format!("{OPEN}/leaderboards/sentences?sort=f2")).await.refused(422, "unknown_measure");

    let csv = test.visitor.get(&format!("{OPEN}/leaderboards/sentences/csv")).await.text();
    let lines: Vec<&str> = csv.lines().collect();
    assert!(lines[0].starts_with("rank,team,f1,precision,recall,"), "{csv}");
    assert!(lines[1].starts_with(",Oracle,1,1,1,") && lines[3].starts_with("1,'=1+1,0."), "{csv}");
}

#[tokio::test]
async fn a_board_that_is_read_in_several_batches_has_every_team_once() {
    let test = TestApp::with(|settings| settings.limits.teams_per_read = 2).await;
    test.host(&corpus::competition(DEFINITION)).await;
    let names: Vec<String> = (0..7).map(|number| format!("team {number}")).collect();
    for name in &names {
        test.team(name).await.submit(OPEN, &with_mistakes(1)).await;
    }
    test.score().await;
    let rows = test.visitor.rows(OPEN, "sentences").await;
    assert_eq!(column(&rows, "team"), json!(names));
}

#[tokio::test]
async fn the_board_follows_the_current_rule_choices_and_withdrawals() {
    let (test, organizer) = TestApp::hosting().await;
    let team = test.team("red").await;
    let mut uploads = Vec::new();
    for mistakes in [5, 1, 9] {
        uploads.push(team.submit(OPEN, &with_mistakes(mistakes)).await);
    }
    test.score().await;
    let counting = async || test.visitor.rows(OPEN, "sentences").await[0]["entry"].clone();
    let set_rule = async |rule| {
        let definition =
            DEFINITION.replace("counts = \"best\"", &format!("counts = \"{rule}\"\ncloses = 2030-03-20"));
        organizer.put_zip(COMPETITION, &corpus::competition(&definition)).await.ok();
    };
    let act =
        async |upload: usize, verb| team.act(&format!("{}/entries/sentences/{verb}", uploads[upload])).await;

    assert_eq!(counting().await, 2);
    act(0, "choose").await.refused(409, "not_choosable");
    set_rule("last").await;
    assert_eq!(counting().await, 3);
    set_rule("chosen").await;
    assert_eq!(counting().await, 3);
    act(1, "choose").await.done();
    act(0, "choose").await.done();
    assert_eq!(counting().await, 1);
    assert_eq!(team.get(&uploads[0]).await.ok()["entries"][0]["counts"], true);
    act(0, "withdraw").await.done();
    assert_eq!(counting().await, 3);

    test.set_time("2030-03-21T00:00:00Z");
    act(1, "choose").await.refused(403, "round_closed");
    act(2, "withdraw").await.refused(403, "round_closed");
}

#[tokio::test]
async fn one_subtasks_upload_leaves_the_others_boards_alone() {
    let (test, _) = TestApp::hosting_as(&DEFINITION.replace("\"best\"", "\"last\"")).await;
    let team = test.team("red").await;
    let only = team.submit(OPEN, &with_mistakes(0)).await;
    team.submit(OPEN, &corpus::tags(1)).await;
    test.score().await;
    assert_eq!(column(&test.visitor.rows(OPEN, "sentences").await, "scores/f1"), json!([1.0]));
    team.act(&format!("{only}/entries/sentences/withdraw")).await.done();
    assert_eq!(test.visitor.rows(OPEN, "sentences").await, json!([]));
    assert_eq!(column(&test.visitor.rows(OPEN, "tags").await, "team"), json!(["red"]));
}

#[tokio::test]
async fn a_board_can_be_kept_to_participants_or_organizers() {
    for (audience, participant_status) in [("participants", 200), ("organizers", 403)] {
        let (test, organizer) = TestApp::hosting_as(
            &DEFINITION.replace("counts = \"best\"", &format!("leaderboard = \"{audience}\"")),
        )
        .await;
        let board = format!("{OPEN}/leaderboards/sentences");
        test.visitor.get(&board).await.refused(403, "leaderboard_private");
        assert_eq!(test.team("red").await.get(&board).await.status, participant_status);
        assert_eq!(organizer.get(&board).await.headers["cache-control"], "no-store");
    }
}

#[tokio::test]
async fn an_undefined_score_takes_no_rank_and_displaces_no_real_one() {
    let scores = |values: [u8; 3]| {
        corpus::file("scores.csv", &format!("id,score\na,{}\nb,{}\nc,{}\n", values[0], values[1], values[2]))
    };
    for counts in ["last", "best"] {
        let definition = format!(
            "slug = \"terms\"\ntitle = \"Terms\"\n[[subtasks]]\nid = \"main\"\nscorer = {{ preset = \"regression\" }}\n\
             [[phases]]\nid = \"open\"\nopens = 2030-01-01\ngold = \"gold\"\nfeedback = \"full\"\ncounts = \"{counts}\""
        );
        let test = TestApp::new().await;
        test.host(&corpus::merged([
            corpus::file("competition.toml", &definition),
            corpus::inside("gold", &scores([1, 2, 3])),
        ]))
        .await;
        let (red, blue) = (test.team("red").await, test.team("blue").await);
        red.submit(OPEN, &scores([3, 2, 1])).await;
        for team in [&red, &blue] {
            team.submit(OPEN, &scores([7, 7, 7])).await;
        }
        test.score().await;
        let rows = test.visitor.rows(OPEN, "main").await;
        assert_eq!([column(&rows, "team"), column(&rows, "entry")], [json!(["red"]), json!([1])]);
    }
}
