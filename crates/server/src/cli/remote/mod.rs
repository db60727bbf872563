//! Commands that talk to a server through its API.

mod api;
mod login;
mod logins;
mod push;
mod results;
mod submit;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Log in to a server, and remember it for the other commands
    Login(login::Args),
    /// Upload predictions, and wait for their scores
    Submit(submit::Args),
    /// Show your team's quota and latest submissions
    Status(results::StatusArgs),
    /// Show a leaderboard
    Leaderboard(results::BoardArgs),
    /// Create or replace a competition from its folder
    Push(push::PushArgs),
    /// Download a competition's folder, to edit and push it
    Pull(push::PullArgs),
}

pub async fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Submit(args) => return submit::run(args).await,
        Command::Login(args) => login::run(args).await?,
        Command::Status(args) => results::status(args).await?,
        Command::Leaderboard(args) => results::leaderboard(args).await?,
        Command::Push(args) => push::push(args).await?,
        Command::Pull(args) => push::pull(args).await?,
    }
    Ok(ExitCode::SUCCESS)
}
