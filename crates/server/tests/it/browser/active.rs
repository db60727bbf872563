use tallyard_competition::archive::write_zip;

use super::harness::{Browser, serve};
use crate::active::{competition, documents};

#[tokio::test]
#[ignore = "needs chromedriver"]
async fn a_team_plays_active_learning_to_its_score() {
    let test = serve().await;
    test.host(&competition()).await;
    test.start_worker();
    let browser = Browser::start(&test).await;
    browser.open("/signup?next=/c/terms/team").await;
    browser.sign_up("learner").await;
    browser.fill("Team name", "Learners").await;
    browser.click("Create the team").await;
    browser.click("Submit predictions").await;
    browser.click("Take your turns in active learning").await;

    browser.see("Train on your 2 documents").await;
    browser.attach("two.zip", &write_zip(&documents(20..23, false))).await;
    browser.click("Send the predictions").await;
    browser.fill("Documents", "d5\nd6\nd7").await;
    browser.click("Get their labels").await;
    browser.see("You asked for 3 new documents, and may have 2 now.").await;
    browser.fill("Documents", "d5, d7").await;
    browser.click("Get their labels").await;

    browser.see("Your 4 labelled documents").await;
    browser.attach("four.zip", &write_zip(&documents(20..23, true))).await;
    browser.click("Send the predictions").await;
    browser.see("Rank 1 on the leaderboard").await;
    browser.see("0.5000").await;
}
