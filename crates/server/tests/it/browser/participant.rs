use super::harness::{Browser, serve};

#[tokio::test]
#[ignore = "needs chromedriver"]
async fn a_newcomer_signs_up() {
    let test = serve().await;
    let browser = Browser::start(&test).await;
    browser.open("/").await;
    browser.click("Sign up").await;
    browser.sign_up("ada").await;
    assert_eq!(browser.text("h1").await, "Competitions");
}
