//! The command line. Each command is a module with its `Args` and a `run`.

mod admin;
mod score;
mod serve;
mod storage;

use std::process::ExitCode;

use clap::Parser;

/// Shared tasks: quotas, exact scoring and leaderboards
#[derive(Parser)]
#[command(name = "tallyard", version)]
enum Command {
    /// Run the server, with its workers
    Serve(serve::Args),
    /// Only score, beside servers that share the database and file store
    Worker(storage::Storage),
    /// Manage accounts from the server's machine
    #[command(subcommand)]
    Admin(admin::Command),
    /// Score a prediction against gold
    Score(score::Args),
}

pub fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Serve(args) => block_on(serve::run(args)),
        Command::Worker(storage) => block_on(serve::run_worker(storage)),
        Command::Admin(command) => block_on(admin::run(command)),
        Command::Score(args) => score::run(args),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

/// Only commands that need the async runtime pay for starting it.
fn block_on(command: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<ExitCode> {
    tokio::runtime::Runtime::new()?.block_on(command).map(|()| ExitCode::SUCCESS)
}
