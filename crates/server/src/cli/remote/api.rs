//! A client of the API.

use std::time::Duration;

use anyhow::{Context, bail};
use reqwest::{Method, RequestBuilder, Response, Url};
use serde::de::DeserializeOwned;

use super::logins::Logins;
use crate::http::ProblemDocument;
use crate::secret::Secret;

#[derive(clap::Args)]
pub struct Connection {
    /// The server's address [default: that of the latest login]
    #[arg(long, env = "TALLYARD_SERVER", value_name = "URL")]
    pub server: Option<String>,
    /// An API token [default: the one that `tallyard login` remembered]
    #[arg(long, env = "TALLYARD_TOKEN", hide_env_values = true)]
    pub token: Option<String>,
}

pub struct Api {
    /// Without a final slash.
    pub server: String,
    pub token: Option<Secret>,
    base: Url,
    client: reqwest::Client,
}

impl Connection {
    pub fn open(&self) -> anyhow::Result<Api> {
        let mut logins =
            if self.server.is_some() && self.token.is_some() { Logins::default() } else { Logins::load()? };
        let typed = self
            .server
            .clone()
            .or(logins.server)
            .context("name a server: run `tallyard login URL`, or pass --server")?;
        let base = Url::parse(&typed).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        let mut base = base.with_context(|| {
            format!("\"{typed}\" is no address; it should look like https://tasks.example.org")
        })?;
        // People paste the address of whichever page they are on.
        base.set_path("/api/v1");
        base.set_query(None);
        let server = base.origin().ascii_serialization();
        let token = self.token.as_deref().map(Secret::from).or_else(|| logins.tokens.remove(&server));
        let client = reqwest::Client::builder()
            .user_agent(concat!("tallyard/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(Duration::from_secs(20))
            .build()?;
        Ok(Api { server, token, base, client })
    }
}

impl Api {
    /// Each segment is escaped, so a user's text cannot change the address.
    pub fn request(&self, method: Method, segments: &[&str]) -> RequestBuilder {
        let mut url = self.base.clone();
        url.path_segments_mut().expect("an http address has a path").extend(segments);
        let request = self.client.request(method, url);
        match &self.token {
            Some(token) => request.bearer_auth(token.expose()),
            None => request,
        }
    }

    pub async fn get<T: DeserializeOwned>(&self, segments: &[&str]) -> anyhow::Result<T> {
        json(self.request(Method::GET, segments)).await
    }
}

pub async fn json<T: DeserializeOwned>(request: RequestBuilder) -> anyhow::Result<T> {
    send(request).await?.json().await.context("the answer is not what a Tallyard server sends")
}

/// A refusal becomes an error that holds the [`ProblemDocument`].
pub async fn send(request: RequestBuilder) -> anyhow::Result<Response> {
    let response = request.send().await.context("cannot reach the server")?;
    let Err(failure) = response.error_for_status_ref() else { return Ok(response) };
    match response.json::<ProblemDocument>().await {
        Ok(problem) if problem.code == "login_needed" => bail!("you are not logged in: run `tallyard login`"),
        Ok(problem) => Err(problem.into()),
        Err(_) => Err(failure.into()),
    }
}
