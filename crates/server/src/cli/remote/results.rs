//! `tallyard status` and `tallyard leaderboard`.

use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use super::api::{self, Connection};
use crate::cli::terminal::{aligned, print, print_json, printable};
use crate::clock::Time;
use crate::service::catalog::Stage;
use crate::service::leaderboards::Leaderboard;
use crate::service::submissions::{EntryView, Status, SubmissionList, SubmissionView};
use crate::text::counted;

/// More would wrap in a terminal. `--json` has them all.
const MEASURES_SHOWN: usize = 4;

#[derive(clap::Args)]
pub struct StatusArgs {
    /// The competition's slug, as in its address
    competition: String,
    /// How many submissions to show
    #[arg(long, default_value_t = 5)]
    limit: u32,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

#[derive(clap::Args)]
pub struct BoardArgs {
    /// The competition's slug, as in its address
    competition: String,
    /// The phase's id
    phase: String,
    /// The subtask's id [default: each of the phase's]
    subtask: Option<String>,
    /// The track [default: the first]
    #[arg(long, value_name = "ID")]
    track: Option<String>,
    /// The board, where the subtask has several [default: the first]
    #[arg(long, value_name = "ID", requires = "subtask")]
    board: Option<String>,
    /// How many rows to show, up to 1000
    #[arg(long, default_value_t = 50)]
    limit: usize,
    /// Print JSON, one line for each subtask
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Deserialize)]
struct Competition {
    phases: Vec<Phase>,
}

#[derive(Deserialize)]
struct Phase {
    id: String,
    stage: Stage,
    rounds: Vec<Round>,
}

#[derive(Deserialize)]
struct Round {
    subtask: String,
    stage: Stage,
    closes: Option<Time>,
}

#[derive(Deserialize)]
struct Quota {
    used: u32,
    left: Option<u32>,
    next_reset: Option<Time>,
}

pub async fn status(args: StatusArgs) -> anyhow::Result<()> {
    let (api, slug) = (args.connection.open()?, args.competition.as_str());
    let uploads = api
        .request(Method::GET, &["competitions", slug, "team", "submissions"])
        .query(&[("limit", args.limit)]);
    let uploads: SubmissionList = api::json(uploads).await?;
    let competition: Competition = api.get(&["competitions", slug]).await?;
    let mut text = String::new();
    let mut quotas = serde_json::Map::new();
    for phase in competition.phases.iter().filter(|phase| phase.stage == Stage::Open) {
        let subtasks =
            api.get::<Value>(&["competitions", slug, "phases", &phase.id, "quota"]).await?["subtasks"].take();
        for (round, quota) in phase.rounds.iter().zip(Vec::<Quota>::deserialize(&subtasks)?) {
            if round.stage == Stage::Open {
                text += &format!("{}/{}: {}\n", phase.id, round.subtask, describe_quota(round, &quota));
            }
        }
        quotas.insert(phase.id.clone(), subtasks);
    }
    if args.json {
        return Ok(print_json(&json!({"quotas": quotas, "submissions": uploads.submissions}))?);
    }
    if text.is_empty() {
        text += "No round is open.\n";
    }
    for upload in &uploads.submissions {
        let (name, time) = (printable(&upload.file_name), in_utc(upload.received_at));
        text +=
            &format!("\nSubmission {} to {}, {time}, {name}\n{}", upload.id, upload.phase, describe(upload));
    }
    Ok(print(&text)?)
}

fn describe_quota(round: &Round, quota: &Quota) -> String {
    let parts = [
        Some(format!("{} used", quota.used)),
        Some(quota.left.map_or("no limit".to_owned(), |left| format!("{left} left"))),
        quota.next_reset.map(|reset| format!("more at {}", in_utc(reset))),
        round.closes.map(|closes| format!("closes at {}", in_utc(closes))),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn in_utc(time: Time) -> String {
    time.timestamp().strftime("%Y-%m-%d %H:%M UTC").to_string()
}

/// One line for each entry, and its note below.
pub fn describe(submission: &SubmissionView) -> String {
    let line = |entry: &EntryView| {
        let result = match (entry.status, &entry.scores) {
            (Status::Queued, _) => "waiting to be scored".to_owned(),
            (Status::Failed, _) => "failed".to_owned(),
            (Status::Scored, None) => "accepted; its scores are hidden for now".to_owned(),
            (Status::Scored, Some(scores)) => {
                let shown = scores
                    .iter()
                    .take(MEASURES_SHOWN)
                    .map(|(name, value)| format!("{name} {}", decimal(value)));
                shown.collect::<Vec<_>>().join("  ")
            }
        };
        let mark = if entry.withdrawn { " (withdrawn)" } else { "" };
        let note: String = entry
            .note
            .iter()
            .flat_map(|note| note.lines())
            .map(|line| format!("    {}\n", printable(line)))
            .collect();
        format!("  {}: {result}{mark}\n{note}", entry.subtask)
    };
    submission.entries.iter().map(line).collect()
}

fn decimal(score: Option<f64>) -> String {
    score.map_or("-".to_owned(), |score| format!("{score:.4}"))
}

pub async fn leaderboard(args: BoardArgs) -> anyhow::Result<()> {
    let (api, slug) = (args.connection.open()?, args.competition.as_str());
    let subtasks = match args.subtask {
        Some(subtask) => vec![subtask],
        None => {
            let Competition { phases } = api.get(&["competitions", slug]).await?;
            let known: Vec<&str> = phases.iter().map(|phase| phase.id.as_str()).collect();
            let missing = || {
                anyhow::anyhow!("there is no phase \"{}\"; the phases are {}", args.phase, known.join(", "))
            };
            let phase = phases.iter().find(|phase| phase.id == args.phase).ok_or_else(missing)?;
            phase.rounds.iter().map(|round| round.subtask.clone()).collect()
        }
    };
    let mut tables = Vec::new();
    for subtask in subtasks {
        let board = api
            .request(Method::GET, &["competitions", slug, "phases", &args.phase, "leaderboards", &subtask]);
        let board: Leaderboard = api::json(
            board.query(&[("limit", args.limit)]).query(&[("track", &args.track), ("board", &args.board)]),
        )
        .await?;
        if args.json {
            print_json(&board)?;
        } else {
            let track = board.track.as_ref().map(|track| format!(", track {track}")).unwrap_or_default();
            tables.push(format!("{}/{subtask}{track}\n{}", args.phase, table(&board)));
        }
    }
    Ok(print(&tables.join("\n"))?)
}

fn table(board: &Leaderboard) -> String {
    if board.rows.is_empty() {
        return if board.hidden { "Hidden until the round is released.\n" } else { "No entries yet.\n" }
            .to_owned();
    }
    let measures =
        || board.measures.iter().take(if board.board.is_some() { usize::MAX } else { MEASURES_SHOWN });
    let mut rows = vec![std::iter::once("rank  team".to_owned()).chain(measures().cloned()).collect()];
    for row in &board.rows {
        let rank = row.rank.map_or("-".to_owned(), |rank| rank.to_string());
        let mark = if row.baseline { " (baseline)" } else { "" };
        let team = format!("{rank:>4}  {}{mark}", printable(&row.team));
        rows.push(
            std::iter::once(team).chain(measures().map(|name| decimal(row.scores.get(name)))).collect(),
        );
    }
    let more = Some(board.total - board.rows.len()).filter(|&more| more > 0);
    aligned(&rows)
        + &more.map(|more| format!("and {}\n", counted(more, "more row", "more rows"))).unwrap_or_default()
}
