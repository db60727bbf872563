use crate::support::corpus::{self, DEFINITION, OPEN_GOLD};
use crate::support::page::assert_shows;
use crate::support::{BLIND, OPEN, TestApp};

fn teams(page: &str) -> Vec<&str> {
    page.split("<bdi>").skip(1).map(|row| row.split_once('<').unwrap().0).collect()
}

#[tokio::test]
async fn a_board_is_sorted_paged_and_marks_the_visitors_team() {
    const BOARD: &str = "/c/terms/leaderboards/open/sentences";
    let (test, _) = TestApp::hosting().await;
    let mut clients = Vec::new();
    for (name, mistakes) in [("red", 6), ("green", 0), ("blue", 3)] {
        let team = test.team(name).await;
        team.submit(OPEN, &corpus::sentences_with_mistakes(OPEN_GOLD, mistakes)).await;
        clients.push(team);
    }
    test.score().await;
    let page = clients[0].page("/c/terms/leaderboards").await;
    assert_eq!(teams(&page), ["green", "blue", "red"]);
    assert_shows(&page, &["Provisional", "1 green 1.0000", "3 red You", "Your team’s rank is 3"]);
    assert_eq!(
        teams(&test.visitor.page(&format!("{BOARD}?sort=f1&reverse=true")).await),
        ["red", "blue", "green"]
    );

    assert!(!page.contains("accuracy"));
    for query in ["measures=all", "sort=accuracy"] {
        assert_shows(&test.visitor.page(&format!("{BOARD}?{query}")).await, &["accuracy", "0.9268"]);
    }

    let middle = test.visitor.page(&format!("{BOARD}?limit=1&offset=1")).await;
    assert_eq!(teams(&middle), ["blue"]);
    assert!(middle.contains("2–2 of 3") && middle.contains("limit=1&#38;offset=2"));
    for link in middle.split('"').filter(|part| part.starts_with("/api/")) {
        assert!(test.visitor.get(link).await.text().contains("green"), "{link}");
    }
    assert_shows(&test.visitor.get(&format!("{BOARD}?sort=luck")).await.html(422), &["There is no measure"]);
}

#[tokio::test]
async fn a_blind_board_is_hidden_until_it_is_released_and_tells_organizers_so() {
    const BOARD: &str = "/c/terms/leaderboards/blind/tags";
    const NOTICE: &str = "Only organizers see this leaderboard.";
    let (test, organizer) = TestApp::hosting().await;
    let red = test.team("red").await;
    red.submit(BLIND, &corpus::tags(1)).await;
    test.score().await;
    let hidden = red.page(BOARD).await;
    assert!(hidden.contains("The scores are hidden") && teams(&hidden).is_empty());
    assert_shows(&organizer.page(BOARD).await, &[NOTICE, "1 red"]);
    organizer.act(&format!("{BLIND}/release")).await.done();
    assert_shows(&test.visitor.page(BOARD).await, &["Released", "1 red"]);
    assert!(!organizer.page(BOARD).await.contains(NOTICE));
}

#[tokio::test]
async fn a_private_board_says_whom_it_is_for() {
    let (test, _) = TestApp::hosting_as(&format!("{DEFINITION}leaderboard = \"participants\"")).await;
    let page = test.visitor.get("/c/terms/leaderboards/blind/tags").await.html(403);
    assert_shows(&page, &["This leaderboard is for participants only.", "Development"]);
}
