//! The command line. Each command is a module with its `Args` and a `run`.

mod admin;
mod agree;
mod backup;
mod baseline;
mod compare;
mod connections;
mod demo;
mod folder;
mod import;
mod monitoring;
mod probe;
mod programs;
mod remote;
mod score;
mod serve;
mod storage;
mod terminal;

use std::process::{ExitCode, Termination};

use clap::{CommandFactory, Parser};

/// Shared tasks: quotas, exact scoring and leaderboards
#[derive(Parser)]
#[command(name = "tallyard", version)]
enum Command {
    /// Serve the example competitions, with their leaderboards filled
    Demo(demo::Args),
    /// Run the server, with its workers
    Serve(serve::Args),
    /// Only score, beside servers that share the database and file store
    Worker(serve::WorkerArgs),
    /// Manage accounts and files from the server's machine
    #[command(subcommand)]
    Admin(admin::Command),
    /// Save the database and all files in one file, while the server runs
    Backup(backup::BackupArgs),
    /// Fill an empty database and file store from a backup
    Restore(backup::RestoreArgs),
    /// Ask a server whether it is ready, for a container's health check
    Probe(probe::Args),
    /// Score a prediction against gold
    Score(score::Args),
    /// Test whether the differences between predictions are real
    Compare(compare::Args),
    /// Measure how far annotators agree, and list where they differ
    Agree(agree::Args),
    /// Write a small competition folder to start from
    Init(folder::InitArgs),
    /// Turn a CodaLab or Codabench bundle into a competition folder
    Import(import::Args),
    /// Find mistakes and leaks in a competition folder
    Check(folder::CheckArgs),
    #[command(flatten)]
    Remote(remote::Command),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Make a submission with a reference system
    Baseline(baseline::Args),
    /// Label sentences from their references, and print the ROUGE that this reaches
    Oracle(baseline::oracle::Args),
}

pub fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Demo(args) => block_on(demo::run(args)),
        Command::Serve(args) => block_on(serve::run(args)),
        Command::Worker(args) => block_on(serve::run_worker(args)),
        Command::Admin(command) => block_on(admin::run(command)),
        Command::Backup(args) => block_on(backup::backup(args)),
        Command::Restore(args) => block_on(backup::restore(args)),
        Command::Probe(args) => block_on(probe::run(args)),
        Command::Score(args) => score::run(args),
        Command::Compare(args) => compare::run(args),
        Command::Agree(args) => agree::run(args),
        Command::Init(args) => folder::init(args),
        Command::Import(args) => import::run(args),
        Command::Check(args) => folder::check(args),
        Command::Remote(command) => block_on(remote::run(command)),
        Command::Completions { shell } => print_completions(shell),
        Command::Baseline(args) => baseline::run(args),
        Command::Oracle(args) => baseline::oracle::run(args),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

/// Only commands that need the async runtime pay for starting it.
fn block_on(command: impl Future<Output = anyhow::Result<impl Termination>>) -> anyhow::Result<ExitCode> {
    tokio::runtime::Runtime::new()?.block_on(command).map(Termination::report)
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "tallyard", &mut script);
    terminal::print(&String::from_utf8(script)?)?;
    Ok(ExitCode::SUCCESS)
}
