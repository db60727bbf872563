use fantoccini::Locator;
use serde_json::json;
use tallyard::store::users::Role;

use super::harness::{Browser, serve};
use crate::judging::{BROOD, DRONE, RAIN, folder, judge_all, proposal};
use crate::support::{COMPETITION, OPEN};

/// Presses a key, and waits until the page that it leads to has loaded.
async fn press(browser: &Browser, key: &str) {
    browser.client.execute("document.body.dataset.left = true", Vec::new()).await.unwrap();
    browser.find(Locator::Css("body")).await.send_keys(key).await.unwrap();
    browser.find(Locator::Css("body:not([data-left])")).await;
}

#[tokio::test]
#[ignore = "needs chromedriver"]
async fn a_judge_works_by_keyboard_and_an_organizer_settles_and_publishes() {
    let test = serve().await;
    let organizer = test.host(&folder("")).await;
    test.team("red").await.submit(OPEN, &proposal(&[DRONE, RAIN, BROOD])).await;
    test.score().await;
    test.start_worker();
    let colleague = test.user("colleague", Role::Participant).await;
    organizer.post(&format!("{COMPETITION}/manage/judges"), json!({"name": "colleague"})).await.done();
    judge_all(&colleague, "open", &[DRONE]).await;

    let browser = Browser::start(&test).await;
    browser.open("/signup").await;
    browser.sign_up("ada").await;
    assert_eq!(
        organizer.post(&format!("{COMPETITION}/manage/organizers"), json!({"name": "ada"})).await.status,
        201
    );
    browser.open("/c/terms/manage/judging").await;
    browser.fill("User name", "ada").await;
    browser.click("Add the judge").await;
    browser.click("Judge").await;
    browser.click("Sentences · Development").await;
    browser.see("0 judged, 3 left").await;

    let first = browser.text(".candidate").await;
    press(&browser, "s").await;
    assert_ne!(browser.text(".candidate").await, first);
    press(&browser, "b").await;
    assert_eq!(browser.text(".candidate").await, first);
    // A slip, which the judge goes back to mend.
    press(&browser, if first == RAIN { "y" } else { "n" }).await;
    press(&browser, "b").await;
    browser.see("You said").await;
    for _ in 0..3 {
        press(&browser, if browser.text(".candidate").await == RAIN { "n" } else { "y" }).await;
    }
    browser.see("Nothing is left to judge").await;

    browser.click("Manage").await;
    browser.click("Judging").await;
    assert!(browser.text(".pooled").await.starts_with(BROOD));
    browser.click("Accept").await;
    browser.see("The candidate is settled.").await;
    browser.click("Publish judgements").await;
    browser.see("The judgements are published").await;
    browser.open("/c/terms/leaderboards/open/sentences").await;
    let row = browser.text("tbody tr").await;
    assert!(row.starts_with("1 red 0.6667 1.0000 1.0000"), "{row}");
}
