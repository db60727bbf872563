use super::harness::{Browser, PASSWORD, serve_with};
use crate::account::provider::FakeProvider;

/// Only a browser enforces the content policy, which could stop the trip to the provider.
#[tokio::test]
#[ignore = "needs chromedriver"]
async fn a_person_comes_in_by_single_sign_on_and_sets_a_password() {
    let provider = FakeProvider::start().await;
    let test = serve_with(|settings| settings.connections.provider = Some(provider.settings())).await;
    let browser = Browser::start(&test).await;
    browser.open("/account/settings").await;
    browser.click("Log in with the campus login").await;
    browser.see("Your account has none yet.").await;
    browser.fill("New password", PASSWORD).await;
    browser.click("Set the password").await;
    browser.see("Your password is set.").await;
}
