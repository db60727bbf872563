use crate::support::TestApp;
use crate::support::corpus::DEFINITION;
use crate::support::page::assert_shows;

const LATE_RELATIONS: &str = "\n[phases.overrides.relations]\nopens = 2030-04-01\ncloses = 2030-04-10";

#[tokio::test]
async fn the_overview_shows_overlapping_phases_and_counts_down_to_the_next_date() {
    let (test, organizer) =
        TestApp::hosting_as(&format!("timezone = \"AoE\"\n{DEFINITION}{LATE_RELATIONS}")).await;
    let page = test.visitor.page("/c/terms").await;
    assert_shows(
        &page,
        &[
            "Evaluation closes in 22 d 0 h 2030-04-01 00:00 AoE",
            "Development Open From 2030-01-01 00:00 AoE",
            "Evaluation Sentences, Tags Open 2030-03-01 00:00 AoE until 2030-04-01 00:00 AoE",
            "Evaluation Relations Upcoming",
        ],
    );
    // 1 March is day 59 of the 100 that have dates, which take 85% of the width.
    assert!(page.contains(r#"x="50.15%" width="26.35%""#), "{page}");
    assert!(!page.contains("Manage") && organizer.page("/c/terms").await.contains("Manage"));
    test.set_time("2030-04-02T12:00:00Z");
    assert_shows(&test.visitor.page("/c/terms").await, &["Evaluation closes in 9 d 0 h"]);
}

#[tokio::test]
async fn the_rules_are_in_plain_words() {
    let (test, _) = TestApp::hosting().await;
    let page = test.visitor.page("/c/terms/rules").await;
    assert_shows(
        &page,
        &[
            "At most 5 in all, for each team and subtask.",
            "You learn only that an entry was accepted.",
            "Your team’s best entry.",
        ],
    );
}

#[tokio::test]
async fn pages_and_terms_are_rendered_from_markdown() {
    let (test, _) = TestApp::hosting_as(&format!("terms = \"terms.md\"\n{DEFINITION}")).await;
    assert_shows(&test.visitor.page("/c/terms/terms").await, &["Use the data for research only."]);
    test.visitor.get("/c/terms/pages/missing").await.html(404);
    let (test, _) = TestApp::hosting_as(&format!("pages = [\"terms.md\"]\n{DEFINITION}")).await;
    for address in ["/c/terms", "/c/terms/pages/terms"] {
        assert_shows(&test.visitor.page(address).await, &["Use the data for research only."]);
    }
}

#[tokio::test]
async fn the_data_page_offers_only_downloads_that_work() {
    let (test, organizer) =
        TestApp::hosting_as(&format!("terms = \"terms.md\"\n{DEFINITION}{LATE_RELATIONS}")).await;
    for (client, offered) in [(&test.visitor, 0), (&test.team("red").await, 5), (&organizer, 12)] {
        let page = client.page("/c/terms/data").await;
        assert_shows(&page, &["task_2*.deft"]);
        let links: Vec<&str> = page.split('"').filter(|part| part.starts_with("/api/")).collect();
        assert_eq!(links.len(), offered);
        for link in links {
            client.get(link).await.unzipped();
        }
    }
}
