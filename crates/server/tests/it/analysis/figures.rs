//! Figures as files, and those of corpora, folds and training sizes.

use quick_xml::events::Event;

use super::*;
use crate::support::page::assert_shows;

/// Downloads a figure, which must be well-formed and made of shapes and text alone.
async fn figure(client: &Client, path: &str) -> String {
    let reply = client.get(&format!("{API}/{path}")).await;
    reply.ok();
    assert_eq!(reply.headers["content-type"], "image/svg+xml");
    let svg = reply.text();
    assert!(
        !svg.contains("NaN")
            && !svg.contains("class=")
            && !svg.contains(|c: char| c.is_control() && c != '\n')
    );
    let mut reader = quick_xml::Reader::from_str(&svg);
    let mut elements = 0;
    loop {
        match reader.read_event().unwrap() {
            Event::Start(_) | Event::Empty(_) => elements += 1,
            Event::Eof => break,
            _ => {}
        }
    }
    let known = ["<svg ", "<title>", "<desc>", "<rect ", "<line ", "<circle ", "<text "];
    assert_eq!(known.map(|start| svg.matches(start).count()).iter().sum::<usize>(), elements);
    svg
}

#[tokio::test]
async fn names_and_labels_stay_text_in_every_figure() {
    let (test, _) = hosting(FULL).await;
    let team = test.team("<script>&\"red").await;
    let labels = corpus::rewritten(&wrong_at(0..0), |text| text.replacen("odd", "</text><a>\u{1}", 1));
    send(&test, &team, [labels]).await;
    for name in ["distribution", "progress", "labels", "confusion"] {
        figure(&team, &format!("figures/{name}")).await;
    }
    assert_shows(&figure(&team, "figures/progress").await, &["<script>&\"red"]);
    assert_shows(&figure(&team, "entries/1/figures/labels").await, &["</text><a>\u{fffd}"]);
    for address in [PAGE.to_owned(), format!("{PAGE}/entries/1")] {
        let page = team.page(&address).await;
        assert!(!page.contains("<script>&") && !page.contains("</text><a>"));
    }
}

#[tokio::test]
async fn folds_corpora_and_sizes_each_get_their_figure() {
    let run = |first, second| merged([named("fold1.csv", 0..first), named("fold2.csv", 0..second)]);
    let scorer = format!("{ACCURACY}, folds = 2, sizes = [10, 50], corpora = {{ news = '*2.csv' }}");
    let (test, _) = hosting_with("", &scorer, FULL, &run(0, 0)).await;
    let curve = |small, large| merged([inside("10", &small), inside("50", &large)]);
    teams(&test, [curve(run(5, 5), run(1, 3)), curve(run(8, 8), run(4, 4))]).await;
    assert_shows(
        &test.visitor.page(PAGE).await,
        &[
            "team10.80000.80000.14140.90000.7000",
            "team10.50000.8000",
            "team20.20000.6000",
            "team1, accuracy@news: 0.7000",
        ],
    );
    assert_eq!(figure(&test.visitor, "figures/curves").await.matches("<circle").count(), 4);
    assert_shows(&figure(&test.visitor, "figures/folds").await, &["fold2: 0.7000", "0.8000 ± 0.1414"]);
    assert_shows(
        &figure(&test.visitor, "entries/2/figures/corpora").await,
        &["team2, accuracy@news: 0.6000"],
    );
}
