//! A finished competition as an archive that needs no server: its results, and all that reproduces them.
//!
//! It is made to be published, so it holds only what a visitor may know.

use std::collections::BTreeSet;

use anyhow::Context;
use bytes::Bytes;
use futures_util::{Stream, StreamExt, stream};
use serde_json::json;
use tallyard_competition::{Feedback, archive};
use tallyard_scorer::Scores;

use super::zipping::zipped;
use crate::error::{Error, Fault, Kind, Refusal, Result};
use crate::service::columns::{self, BoardColumn};
use crate::service::editing::is_at;
use crate::service::leaderboards::{self, Leaderboard};
use crate::service::overall::{self, OverallBoard};
use crate::service::paper::{self, Notation};
use crate::service::ranking_rule;
use crate::service::visit::{Organizer, RoundView, Visit};
use crate::store::ids::EntryId;
use crate::store::{entries, submissions};

pub struct Site {
    /// That of a visitor who is not logged in.
    pub visit: Visit,
    pub overall: Vec<SiteOverall>,
    pub boards: Vec<SiteBoard>,
}

pub struct SiteOverall {
    phase: String,
    pub title: String,
    /// Its CSV file's path in the archive.
    pub csv: String,
    pub board: OverallBoard,
}

pub struct SiteBoard {
    pub phase: String,
    pub subtask: String,
    pub title: String,
    pub rule: String,
    /// The measure of one of the columns.
    pub ranked_by: String,
    /// Its CSV file's path in the archive.
    pub csv: String,
    pub columns: Vec<BoardColumn>,
    pub board: Leaderboard,
}

pub fn prediction_path(entry: EntryId) -> String {
    format!("predictions/{entry}.zip")
}

impl Site {
    pub async fn open(Organizer { visit, .. }: Organizer<'_>) -> Result<Self> {
        let visit = Visit::open(&visit.app, None, &visit.competition.slug).await?;
        ensure_nothing_is_secret(&visit)?;
        let mut boards = Vec::new();
        let views: Vec<_> =
            visit.rounds().flat_map(RoundView::in_each_track).flat_map(RoundView::on_each_board).collect();
        for view in views.into_iter().filter(|view| view.disclosure.board.is_some()) {
            let (phase, subtask) = (visit.phase(&view.round.phase)?, view.subtask);
            let track = view
                .track
                .map(|track| (format!("/{}", track.id), format!(" · {}", track.title)))
                .unwrap_or_default();
            let layout = view.layout.filter(|_| subtask.boards.len() > 1);
            let layout =
                layout.map(|it| (format!(".{}", it.id), format!(" · {}", it.title))).unwrap_or_default();
            boards.push(SiteBoard {
                columns: columns::printed(&view),
                rule: ranking_rule::in_full(&visit, &view),
                ranked_by: view.ranked_by().name.clone(),
                phase: phase.id.clone(),
                subtask: subtask.id.clone(),
                title: format!("{} · {}{}{}", subtask.title, phase.title, track.1, layout.1),
                csv: format!("results/{}/{}{}{}.csv", phase.id, subtask.id, track.0, layout.0),
                board: leaderboards::whole(&visit, view).await?,
            });
        }
        let overall = overall_boards(&visit).await?;
        Ok(Self { visit, overall, boards })
    }

    /// `files` are the rendered pages, to which the data is added.
    pub fn into_zip(
        self,
        mut files: Vec<(String, Bytes)>,
    ) -> Result<impl Stream<Item = Result<Bytes>> + Send + use<>> {
        let Self { visit, overall, boards } = self;
        for SiteOverall { phase, csv, board, .. } in overall {
            files.push((csv, paper::overall_table(&visit, &phase, &board, Notation::Csv)?.into()));
        }
        let mut expected = String::new();
        let mut counting = BTreeSet::new();
        for SiteBoard { phase, subtask, csv, board, .. } in boards {
            files.push((csv, board.to_csv()?.into()));
            let measures = visit.round(&phase, &subtask)?.measures();
            for row in board.rows {
                // A computed column depends on the other rows, so scoring one entry does not give it.
                let is_scored = |name: &str| measures.iter().any(|measure| measure.name == name);
                let scores: Scores = row.scores.iter().filter(|(name, _)| is_scored(name)).collect();
                let (round, prediction) = (format!("{phase}/{subtask}"), prediction_path(row.entry));
                let line = json!({"round": round, "track": board.track, "team": row.team, "prediction": prediction, "scores": scores});
                expected += &format!("{line}\n");
                counting.insert((row.entry, subtask.clone()));
            }
        }
        files.push(("results/expected.jsonl".to_owned(), expected.into()));
        // `publish_gold` says nothing of a scoring program, which may hold secrets of its own.
        let programs = || visit.definition().subtasks.iter().filter_map(|subtask| subtask.program.as_deref());
        files.extend(
            visit
                .bundle
                .named_files()
                .filter(|name| !programs().any(|place| is_at(name, place)))
                .iter()
                .map(|(name, content)| (format!("bundle/{name}"), content.clone())),
        );
        let app = visit.app.clone();
        let predictions =
            stream::iter(counting).then(move |(entry, subtask)| prediction(visit.clone(), entry, subtask));
        Ok(zipped(app, stream::iter(files.into_iter().map(Ok)).chain(predictions).boxed()))
    }
}

/// Those of the phases whose boards are all public, in each track.
async fn overall_boards(visit: &Visit) -> Result<Vec<SiteOverall>> {
    let mut boards = Vec::new();
    for phase in &visit.definition().phases {
        let views = visit.rounds_of(&phase.id)?;
        let is_shown = phase.overall.is_some() && views.iter().all(|view| view.disclosure.board.is_some());
        let Some(&first) = views.first().filter(|_| is_shown) else { continue };
        let views: Vec<_> = first.in_each_track().collect();
        for view in views {
            let track =
                view.track.map(|it| (format!(".{}", it.id), format!(" · {}", it.title))).unwrap_or_default();
            boards.push(SiteOverall {
                phase: phase.id.clone(),
                title: format!("Overall · {}{}", phase.title, track.1),
                csv: format!("results/{}.overall{}.csv", phase.id, track.0),
                board: overall::board(visit, &phase.id, Some(view.track_id())).await?,
            });
        }
    }
    Ok(boards)
}

fn ensure_nothing_is_secret(visit: &Visit) -> Result<()> {
    let now = visit.now.timestamp();
    let secrets = visit.rounds().filter_map(|view| {
        let last_deadline = view.round.window.closes.max(view.record.last_extension.map(Into::into));
        // Hidden columns come first: publishing the gold would give them away, and still not allow an archive.
        let reason = if view.disclosure.conceals {
            "anyone could compute its hidden columns from the archive; show them, or take them off the board"
        } else if !view.disclosure.gold {
            "its gold is not published; set publish_gold"
        } else if view.round.active.is_some()
            && view.round.follows.is_none()
            && last_deadline.is_none_or(|deadline| now < deadline)
        {
            "its pool is in use until the round closes"
        } else if !view.disclosure.is_released && view.round.feedback != Feedback::Full {
            "its final scores are not released"
        } else {
            return None;
        };
        Some(Fault::new(None, format!("{}: {reason}", view.name())))
    });
    let problems: Vec<Fault> = secrets.collect();
    if problems.is_empty() {
        return Ok(());
    }
    let detail = "The archive holds the gold, so it can be made only once the competition is finished.";
    Err(Refusal { problems, ..Refusal::new(Kind::Conflict, "not_finished", detail) }.into())
}

/// Just the entry's own files: whatever else its upload held was not sent to be published.
async fn prediction(visit: Visit, entry: EntryId, subtask: String) -> Result<(String, Bytes)> {
    let Visit { app, bundle, .. } = visit;
    let conn = &mut app.db.read();
    let upload = entries::by_id(conn, entry).await?.context("a row has no entry")?.submission_id;
    let upload = submissions::by_id(conn, upload).await?.context("an entry has no upload")?;
    let (content, limits) = (app.blobs.get(&upload.blob).await?, app.limits().upload_archive);
    let own_files = move || {
        let files = archive::read_upload(&upload.file_name, content, &limits)?;
        let parts = bundle.route(&upload.phase, &files, upload.only_subtask.as_deref()).parts;
        let (_, files) = parts.into_iter().find(|(id, _)| *id == subtask).context("an entry has no files")?;
        // A program takes the whole upload, but was sent only the files that it expects.
        let program = bundle.definition.subtask(&subtask).and_then(|subtask| subtask.scorer.program());
        let expected = program.map_or(&[][..], |program| &program.expects[..]);
        let files = files.filter(|name| expected.is_empty() || expected.iter().any(|known| known == name));
        Ok::<_, Error>(Bytes::from(archive::write_zip(&files)))
    };
    Ok((prediction_path(entry), app.compute(own_files).await??))
}
