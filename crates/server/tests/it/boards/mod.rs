//! Intervals and groups, comparisons, the overall board, and what leaves the site.

mod crowd;
mod layouts;
mod overall;
mod sharing;
mod significance;

use crate::support::corpus::{OPEN_GOLD, sentences_with_mistakes};
use crate::support::{Client, OPEN, TestApp};

const SENTENCES: &str = "/api/v1/competitions/terms/phases/open/leaderboards/sentences";
const PAGE: &str = "/c/terms/leaderboards/open/sentences";

/// A new team for each name, with one scored entry of so many mistakes.
async fn enter(test: &TestApp, teams: &[(&str, u64)]) -> Vec<Client> {
    let mut clients = Vec::new();
    for &(name, mistakes) in teams {
        let team = test.team(name).await;
        team.submit(OPEN, &sentences_with_mistakes(OPEN_GOLD, mistakes)).await;
        clients.push(team);
    }
    test.score().await;
    clients
}
