//! `tallyard submit`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, anyhow};
use bytes::Bytes;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use reqwest::Method;
use reqwest::multipart::{Form, Part};
use serde_json::Value;
use tallyard_competition::archive;

use super::api::{self, Api, Connection};
use super::results::describe;
use crate::cli::terminal::{print, print_json, warn};
use crate::http::ProblemDocument;
use crate::secret::random_code;
use crate::service::submissions::{Status, SubmissionView};
use crate::service::upload::DryRun;

const TRIES: u32 = 5;
const CHUNK: usize = 64 * 1024;

#[derive(clap::Args)]
pub struct Args {
    /// The competition's slug, as in its address
    competition: String,
    /// The phase's id
    phase: String,
    /// A folder, a zip, or the one file of a subtask
    path: PathBuf,
    /// Send only this subtask's files
    #[arg(long, value_name = "ID")]
    subtask: Option<String>,
    /// The track, where the competition has tracks
    #[arg(long, value_name = "ID")]
    track: Option<String>,
    /// A note for your team and the organizers
    #[arg(long, short = 'm', value_name = "TEXT")]
    description: Option<String>,
    /// Answer one of the competition's questions
    #[arg(long = "answer", value_name = "ID=TEXT", value_parser = parse_answer)]
    answers: Vec<(String, String)>,
    /// For organizers: enter the files as the baseline of this name
    #[arg(long, value_name = "NAME")]
    baseline: Option<String>,
    /// Only check the files, and tell what would be charged
    #[arg(long)]
    dry_run: bool,
    /// Do not wait for the scores
    #[arg(long)]
    no_wait: bool,
    /// Print the server's answer as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

fn parse_answer(typed: &str) -> anyhow::Result<(String, String)> {
    let (id, text) = typed.split_once('=').context("expected ID=TEXT")?;
    Ok((format!("answer.{}", id.trim()), text.to_owned()))
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let api = args.connection.open()?;
    let (name, content) = pack(&args.path)?;
    // One key for every try, so that the server takes them for one upload.
    let key = random_code();
    let sent = retrying(async || upload(&api, &args, &name, &content, &key).await).await;
    let mut answer = sent.map_err(|error| match error.downcast_ref::<ProblemDocument>() {
        Some(problem) if problem.code == "unknown_track" && args.track.is_none() => {
            anyhow!("{problem}\nSend it again with --track ID.")
        }
        _ => error,
    })?;

    let succeeded = if args.dry_run {
        let dry_run: DryRun = serde_json::from_value(answer.clone())?;
        if !args.json {
            warn(&dry_run.warnings)?;
            print(&describe_dry_run(&dry_run))?;
        }
        dry_run.would_be_accepted
    } else {
        let mut submission: SubmissionView = serde_json::from_value(answer.clone())?;
        let id = submission.id.to_string();
        let spinner = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
        while submission.is_queued() && !args.no_wait {
            let state = match submission.queue_position {
                Some(position) if position > 1 && !submission.running => {
                    format!("number {position} in the queue")
                }
                _ => "scoring".to_owned(),
            };
            spinner.set_message(format!(
                "Accepted as submission {id}; {state}. You may stop waiting with Ctrl-C"
            ));
            spinner.enable_steady_tick(Duration::from_millis(100));
            let wait = async || {
                api::json(api.request(Method::GET, &["submissions", &id]).query(&[("wait", true)])).await
            };
            answer = retrying(wait)
                .await
                .with_context(|| format!("submission {id} was accepted, but its scores cannot be read"))?;
            submission = serde_json::from_value(answer.clone())?;
        }
        drop(spinner);
        if !args.json {
            warn(&submission.warnings)?;
            print(&format!("Accepted: {}/submissions/{id}\n{}", api.server, describe(&submission)))?;
        }
        submission.entries.iter().all(|entry| entry.status != Status::Failed)
    };
    if args.json {
        print_json(&answer)?;
    }
    Ok(if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// A file goes as it is, and a folder is zipped.
fn pack(path: &Path) -> anyhow::Result<(String, Bytes)> {
    let name = std::path::absolute(path)?.file_name().unwrap_or_default().to_string_lossy().into_owned();
    if path.is_dir() {
        let files = archive::read_path(path, &archive::Limits::default())
            .map_err(|error| anyhow!("{}: {error}", path.display()))?;
        return Ok((format!("{name}.zip"), archive::write_zip(&files).into()));
    }
    Ok((name, std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?.into()))
}

async fn upload(api: &Api, args: &Args, name: &str, content: &Bytes, key: &str) -> anyhow::Result<Value> {
    let length = content.len();
    let style = ProgressStyle::with_template("Uploading {wide_bar} {bytes} of {total_bytes}")?;
    let progress = ProgressBar::new(length as u64).with_style(style).with_finish(ProgressFinish::AndClear);
    let (content, bar) = (content.clone(), progress.clone());
    let chunks = (0..length).step_by(CHUNK).map(move |start| {
        bar.set_position(start as u64);
        Ok::<_, std::convert::Infallible>(content.slice(start..length.min(start + CHUNK)))
    });
    let body = reqwest::Body::wrap_stream(futures_util::stream::iter(chunks));

    let options = [
        ("subtask", &args.subtask),
        ("track", &args.track),
        ("description", &args.description),
        ("baseline", &args.baseline),
    ];
    let fields = options.into_iter().filter_map(|(field, value)| Some((field.to_owned(), value.clone()?)));
    let form = fields
        .chain(args.answers.iter().cloned())
        .fold(Form::new(), |form, (field, value)| form.text(field, value));
    let request = api
        .request(Method::POST, &["competitions", &args.competition, "phases", &args.phase, "submissions"])
        .query(&[("dry_run", args.dry_run)])
        .header("Idempotency-Key", key)
        .multipart(
            form.part("file", Part::stream_with_length(body, length as u64).file_name(name.to_owned())),
        );
    let answer = api::json(request).await;
    progress.finish_and_clear();
    answer
}

/// Tries again after a lost connection or a fault of the server, but never after a refusal.
async fn retrying(attempt: impl AsyncFn() -> anyhow::Result<Value>) -> anyhow::Result<Value> {
    let is_passing = |error: &anyhow::Error| match error.downcast_ref::<reqwest::Error>() {
        Some(failure) => failure.status().is_none_or(|status| status.is_server_error()),
        None => {
            error.downcast_ref::<ProblemDocument>().is_some_and(|problem| problem.status().is_server_error())
        }
    };
    for failures in 1..TRIES {
        match attempt().await {
            Err(error) if is_passing(&error) => eprintln!("{error}; trying again"),
            outcome => return outcome,
        }
        tokio::time::sleep(Duration::from_millis(250 << failures)).await;
    }
    attempt().await
}

fn describe_dry_run(dry_run: &DryRun) -> String {
    let lines = dry_run.entries.iter().map(|entry| {
        let cost = if entry.charged { "It would use one submission." } else { "It would be free." };
        format!("{}: valid. {}\n", entry.subtask, entry.note.as_deref().unwrap_or(cost))
    });
    lines.chain(["This was a dry run: nothing was stored or charged.\n".to_owned()]).collect()
}
