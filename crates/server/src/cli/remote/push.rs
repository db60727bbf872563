//! `tallyard push` and `tallyard pull`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use reqwest::Method;
use serde::Deserialize;
use tallyard_competition::{Bundle, archive};

use super::api::{self, Api, Connection};
use crate::cli::folder;
use crate::cli::score::inputs;
use crate::cli::terminal::{print, warn};
use crate::http::ProblemDocument;
use crate::service::publishing::{NO_REVISION, Saved};

/// In a competition's folder: the revision that it was last pulled or pushed as, by the competition's address.
const REVISIONS_FILE: &str = ".tallyard-revisions.json";

#[derive(clap::Args)]
pub struct PushArgs {
    /// The competition's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Confirm that existing entries are re-scored, if the gold or the scorer has changed
    #[arg(long)]
    rescore: bool,
    /// Replace the competition even if this folder is not based on its live revision
    #[arg(long)]
    force: bool,
    /// Why, for the audit log
    #[arg(long, short = 'm', default_value = "", hide_default_value = true)]
    reason: String,
    #[command(flatten)]
    connection: Connection,
}

#[derive(clap::Args)]
pub struct PullArgs {
    /// The competition's slug, as in its address
    competition: String,
    /// A new or empty folder [default: the slug]
    dir: Option<PathBuf>,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Deserialize)]
struct Competition {
    revision: i64,
}

pub async fn push(args: PushArgs) -> anyhow::Result<()> {
    let api = args.connection.open()?;
    let bundle = Bundle::load(inputs::read(&args.dir)?)
        .map_err(|problems| anyhow!("the competition was not sent:\n{problems}"))?;
    let slug = &bundle.definition.slug;
    let address = page(&api, slug);
    let known = known_revisions(&args.dir).remove(&address);
    let based_on = (!args.force).then_some(known.unwrap_or(NO_REVISION));
    let request = api
        .request(Method::PUT, &["competitions", slug])
        .query(&[("rescore", args.rescore)])
        .query(&[("based_on", based_on)])
        .query(&[("reason", &args.reason)])
        .header("Content-Type", "application/zip")
        .body(archive::write_zip(bundle.files()));
    let saved: Saved = match api::json(request).await {
        Ok(saved) => saved,
        Err(error) => match error.downcast_ref::<ProblemDocument>() {
            Some(problem @ ProblemDocument { revision: Some(revision), .. }) => {
                let options = if args.force { "--force --rescore" } else { "--rescore" };
                bail!(
                    "{problem}\nThe preview is at {address}/manage/revisions/{revision}. Confirm there, or push with {options}."
                )
            }
            Some(problem) if problem.code == "stale_revision" => {
                let cause = match known {
                    Some(_) => "someone has changed the competition since your last pull or push".to_owned(),
                    None if args.dir.is_dir() => {
                        format!(
                            "{address} exists, and this folder was neither pulled from it nor pushed to it"
                        )
                    }
                    None => format!("{address} exists, and a zip does not say which revision it is based on"),
                };
                bail!(
                    "{cause}. See the live version with `tallyard pull {slug} NEW-FOLDER`, or replace it with --force."
                )
            }
            _ => return Err(error),
        },
    };
    remember(&args.dir, &address, saved.revision)?;
    warn(&saved.warnings)?;
    let verb = match saved {
        Saved { created: true, .. } => "Created",
        Saved { changed: true, .. } => "Updated",
        _ => "Nothing has changed at",
    };
    Ok(print(&format!("{verb} {address} (revision {})\n", saved.revision))?)
}

pub async fn pull(args: PullArgs) -> anyhow::Result<()> {
    let (api, slug) = (args.connection.open()?, args.competition.as_str());
    let Competition { revision } = api.get(&["competitions", slug]).await?;
    let request =
        api.request(Method::GET, &["competitions", slug, "revisions", &revision.to_string(), "folder"]);
    let files = archive::read_zip(api::send(request).await?.bytes().await?, &archive::Limits::competition())?;
    let dir = args.dir.unwrap_or_else(|| slug.into());
    folder::write_new(&dir, &files)?;
    remember(&dir, &page(&api, slug), revision)?;
    Ok(print(&format!(
        "Wrote revision {revision} to {}. It holds the gold, so keep it private.\n",
        dir.display()
    ))?)
}

fn page(api: &Api, slug: &str) -> String {
    format!("{}/c/{slug}", api.server)
}

fn known_revisions(dir: &Path) -> BTreeMap<String, i64> {
    std::fs::read(dir.join(REVISIONS_FILE))
        .ok()
        .and_then(|json| serde_json::from_slice(&json).ok())
        .unwrap_or_default()
}

fn remember(dir: &Path, address: &str, revision: i64) -> anyhow::Result<()> {
    if !dir.is_dir() {
        return Ok(());
    }
    let mut revisions = known_revisions(dir);
    revisions.insert(address.to_owned(), revision);
    let path = dir.join(REVISIONS_FILE);
    std::fs::write(&path, serde_json::to_vec_pretty(&revisions)?)
        .with_context(|| format!("revision {revision} is live, but {} cannot be written", path.display()))
}
