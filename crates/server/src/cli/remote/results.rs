//! `tallyard status` and `tallyard leaderboard`.

use futures_util::future::try_join_all;
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use super::api::{self, Connection};
use crate::cli::terminal::{aligned, print, print_json, printable};
use crate::clock::Time;
use crate::service::catalog::Stage;
use crate::service::columns::USUAL_DECIMALS;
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
    active: bool,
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
                let name = format!("{}/{}", phase.id, round.subtask);
                let allowed = match round.active {
                    true => format!("one run, taken in turns at {}/c/{slug}/active/{name}", api.server),
                    false => describe_quota(&quota),
                };
                let closes = round.closes.map(|closes| format!(", closes at {}", in_utc(closes)));
                text += &format!("{name}: {allowed}{}\n", closes.unwrap_or_default());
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

fn describe_quota(quota: &Quota) -> String {
    let parts = [
        Some(format!("{} used", quota.used)),
        Some(quota.left.map_or("no limit".to_owned(), |left| format!("{left} left"))),
        quota.next_reset.map(|reset| format!("more at {}", in_utc(reset))),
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
            (Status::Failed, _) => "failed, and was not charged".to_owned(),
            (Status::Scored, None) => "accepted; its scores are hidden for now".to_owned(),
            (Status::Scored, Some(scores)) => {
                let shown = scores
                    .iter()
                    .take(MEASURES_SHOWN)
                    .map(|(name, value)| format!("{name} {}", decimal(value, USUAL_DECIMALS)));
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

fn decimal(score: Option<f64>, decimals: usize) -> String {
    score.map_or("-".to_owned(), |score| format!("{score:.decimals$}"))
}

pub async fn leaderboard(args: BoardArgs) -> anyhow::Result<()> {
    let (api, slug) = (args.connection.open()?, args.competition.as_str());
    let subtasks = match &args.subtask {
        Some(subtask) => vec![subtask.clone()],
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
    let requests = subtasks.iter().map(|subtask| {
        let request = api
            .request(Method::GET, &["competitions", slug, "phases", &args.phase, "leaderboards", subtask])
            .query(&[("limit", args.limit)])
            .query(&[("track", &args.track), ("board", &args.board)]);
        api::json::<Leaderboard>(request)
    });
    let boards = try_join_all(requests).await?;
    if args.json {
        return Ok(boards.iter().try_for_each(print_json)?);
    }
    let tables = (subtasks.iter().zip(&boards))
        .map(|(subtask, board)| format!("{}/{subtask}{}\n{}", args.phase, particulars(board), table(board)));
    Ok(print(&tables.collect::<Vec<_>>().join("\n"))?)
}

/// Which of a round's boards this is, and what ranks it.
fn particulars(board: &Leaderboard) -> String {
    let mut text = board.track.as_ref().map(|track| format!(", track {track}")).unwrap_or_default();
    let criterion = match &board.board {
        None => board.measures.first().cloned().unwrap_or_default(),
        Some(layout) => {
            text += &format!(", board {}", layout.title);
            match layout.columns.iter().find(|column| column.measure == layout.ranked_by) {
                Some(column) if column.higher_is_better => column.heading(),
                Some(column) => format!("{}, lowest first", column.heading()),
                None => format!("{}, which is hidden", layout.ranked_by),
            }
        }
    };
    printable(&format!("{text}, ranked by {criterion}"))
}

fn table(board: &Leaderboard) -> String {
    if board.rows.is_empty() {
        return if board.hidden { "Hidden until the round is released.\n" } else { "No entries yet.\n" }
            .to_owned();
    }
    // Each column's heading, measure and decimals.
    let columns: Vec<(String, &String, usize)> = match &board.board {
        Some(layout) => layout.columns.iter().map(|it| (it.heading(), &it.measure, it.decimals)).collect(),
        None => {
            board.measures.iter().take(MEASURES_SHOWN).map(|it| (it.clone(), it, USUAL_DECIMALS)).collect()
        }
    };
    // A column may itself be called "rank".
    let headings = columns.iter().map(|(heading, ..)| printable(heading));
    let mut rows = vec![std::iter::once("   #  team".to_owned()).chain(headings).collect()];
    for row in &board.rows {
        let rank = row.rank.map_or("-".to_owned(), |rank| rank.to_string());
        let mark = if row.baseline { " (baseline)" } else { "" };
        let team = format!("{rank:>4}  {}{mark}", printable(&row.team));
        let scores = columns.iter().map(|(_, measure, decimals)| decimal(row.scores.get(measure), *decimals));
        rows.push(std::iter::once(team).chain(scores).collect());
    }
    let more = Some(board.total - board.rows.len()).filter(|&more| more > 0);
    aligned(&rows)
        + &more.map(|more| format!("and {}\n", counted(more, "more row", "more rows"))).unwrap_or_default()
}
