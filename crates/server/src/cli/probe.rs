//! `tallyard probe`: a health check for images that have no other HTTP client.

use std::time::Duration;

use anyhow::{Context, ensure};

#[derive(clap::Args)]
pub struct Args {
    /// Fails unless this answers with success within 5 seconds
    #[arg(default_value = "http://127.0.0.1:8080/readyz")]
    url: reqwest::Url,
}

pub async fn run(Args { url }: Args) -> anyhow::Result<()> {
    let client = reqwest::Client::builder().no_proxy().timeout(Duration::from_secs(5)).build()?;
    let answer = client.get(url.clone()).send().await.with_context(|| format!("{url} does not answer"))?;
    ensure!(answer.status().is_success(), "{url} answers {}", answer.status());
    Ok(())
}
