//! `tallyard login`.

use std::io::IsTerminal;

use anyhow::Context;
use reqwest::Method;
use serde::Deserialize;
use serde_json::json;

use super::api::{self, Api, Connection};
use super::logins::Logins;
use crate::cli::terminal::print;
use crate::secret::Secret;

#[derive(clap::Args)]
pub struct Args {
    /// The server's address, such as https://tasks.example.org
    #[arg(value_name = "URL")]
    address: Option<String>,
    /// Your user name; the password is asked for, or read from standard input
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Deserialize)]
struct Account {
    name: String,
}

#[derive(Deserialize)]
struct NewToken {
    token: Secret,
}

pub async fn run(Args { address, name, connection }: Args) -> anyhow::Result<()> {
    let has_token = connection.token.is_some();
    let mut api = Connection { server: address.or(connection.server), token: connection.token }.open()?;
    if !has_token {
        api.token = None;
        api.token = Some(ask_for_token(&api, name).await?);
    }
    let account: Account = api.get(&["me"]).await?;
    let mut logins = Logins::load()?;
    logins.tokens.extend(api.token.map(|token| (api.server.clone(), token)));
    logins.server = Some(api.server.clone());
    let path = logins.save()?;
    Ok(print(&format!(
        "Logged in to {} as {}. The token is in {}.\n",
        api.server,
        account.name,
        path.display()
    ))?)
}

async fn ask_for_token(api: &Api, name: Option<String>) -> anyhow::Result<Secret> {
    let name = name.map_or_else(|| ask("User name", console::Term::read_line), Ok)?;
    let login = json!({"name": name, "password": ask("Password", console::Term::read_secure_line)?, "label": "Command line"});
    Ok(api::json::<NewToken>(api.request(Method::POST, &["tokens"]).json(&login)).await?.token)
}

fn ask(what: &str, read: fn(&console::Term) -> std::io::Result<String>) -> anyhow::Result<String> {
    if !std::io::stdin().is_terminal() {
        return Ok(std::io::stdin()
            .lines()
            .next()
            .with_context(|| format!("{what}: standard input has ended"))??);
    }
    eprint!("{what}: ");
    Ok(read(&console::Term::stderr())?)
}
