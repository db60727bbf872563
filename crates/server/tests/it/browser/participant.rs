use serde_json::json;
use tallyard_competition::archive::write_zip;

use super::harness::{Browser, serve};
use crate::support::OPEN;
use crate::support::corpus::{self, DEFINITION, OPEN_GOLD};

/// Drops a file of this text on the drop zone, as a hand with a mouse would.
const DROP: &str = r#"
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([arguments[0]], "task_1.deft"));
    document.querySelector(".dropzone").dispatchEvent(new DragEvent("drop", { dataTransfer, cancelable: true }));
"#;

#[tokio::test]
#[ignore = "needs chromedriver"]
async fn a_newcomer_signs_up_joins_uploads_and_sees_the_rank() {
    let test = serve().await;
    test.host(&corpus::competition(&format!("terms = \"terms.md\"\n{DEFINITION}"))).await;
    test.team("rival").await.submit(OPEN, &corpus::sentences(OPEN_GOLD)).await;

    let browser = Browser::start(&test).await;
    browser.open("/").await;
    browser.click("Terms and definitions").await;
    browser.click("Take part").await;
    browser.see("First, an account").await;
    browser.click("Sign up").await;
    browser.sign_up("ada").await;
    browser.fill("Team name", "<script>").await;
    browser.click("I accept").await;
    browser.click("Create the team").await;
    browser.click("Submit predictions").await;
    browser.click("Development").await;
    browser.see("Submit to Development").await;

    browser.client.execute(DROP, vec![json!("\"Word0 is thing0 .\"\t\"maybe\"")]).await.unwrap();
    browser.click("Submit to Development").await;
    assert!(browser.text("[role=alert]").await.contains("task_1.deft"));

    // The file stays chosen between the check and the upload.
    browser.attach("run.zip", &write_zip(&corpus::sentences_with_mistakes(OPEN_GOLD, 4))).await;
    browser.click("Check only").await;
    browser.see("The files are valid.").await;
    browser.click("Submit to Development").await;
    browser.see("Queued, position 2").await;

    test.start_worker();
    browser.click("Rank 2 on the leaderboard").await;
    assert!(browser.text("tr.own").await.starts_with("2 <script> You"));
}
