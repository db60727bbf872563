//! Every entry, joined with its team, its upload and its scores.

use std::cmp::Reverse;
use std::collections::HashMap;

use anyhow::Context;
use bytes::Bytes;
use futures_util::{Stream, TryStreamExt, future, stream};
use serde::Serialize;
use tallyard_scorer::Scores;
use utoipa::ToSchema;

use super::lineups::Lineups;
use super::{Uploads, files, logging_failure};
use crate::clock::Time;
use crate::error::Result;
use crate::service::standings;
use crate::service::submissions::{Status, entries_of};
use crate::service::visit::{Organizer, RoundView};
use crate::store::ids::{EntryId, SubmissionId, TeamId};
use crate::store::roster::{self, Person};
use crate::store::submissions::{Answers, Submission};
use crate::store::teams::TeamStatus;

#[derive(Debug, Serialize, ToSchema)]
pub struct ExportedEntry {
    pub submission: SubmissionId,
    pub entry: EntryId,
    pub phase: String,
    pub subtask: String,
    /// Empty in a competition without tracks.
    pub track: String,
    pub team_id: TeamId,
    pub team: String,
    pub team_status: TeamStatus,
    /// As they were when the round closed for the team or, until then, as they are.
    pub members: Vec<Person>,
    pub sender: String,
    pub received_at: Time,
    /// Where the upload is in the zip of all files.
    pub file: String,
    pub description: String,
    #[schema(value_type = HashMap<String, String>)]
    pub answers: Answers,
    pub status: Status,
    pub note: Option<String>,
    pub charged: bool,
    pub withdrawn: bool,
    /// Whether it stands for its team on the leaderboard.
    pub counts: bool,
    pub rank: Option<u32>,
    #[schema(value_type = Option<HashMap<String, Option<f64>>>)]
    pub scores: Option<Scores>,
    pub signature: String,
}

struct Reader {
    uploads: Uploads,
    lineups: Lineups,
    statuses: HashMap<TeamId, TeamStatus>,
    /// Taken once, so that no team has two entries that count when uploads arrive during the export.
    ranks: HashMap<EntryId, Option<u32>>,
}

impl Reader {
    async fn open(Organizer { visit, .. }: Organizer<'_>) -> Result<Self> {
        let mut ranks = HashMap::new();
        for view in visit.rounds().flat_map(RoundView::in_each_track).collect::<Vec<_>>() {
            let Some(clearance) = view.own_scores() else { continue };
            let board = standings::of(visit, &view, clearance).await?;
            ranks.extend(board.ranked.iter().map(|(rank, standing)| (standing.entry.id, *rank)));
        }
        let statuses = roster::matching(&mut visit.app.db.read(), visit.competition.id, "").await?;
        Ok(Self {
            uploads: Uploads::of(visit),
            lineups: Lineups::read(visit).await?,
            statuses: statuses.into_iter().collect(),
            ranks,
        })
    }

    async fn next_batch(&mut self) -> Result<Option<Vec<ExportedEntry>>> {
        let batch = self.uploads.next_batch().await?;
        if batch.is_empty() {
            return Ok(None);
        }
        let uploads: HashMap<SubmissionId, &Submission> =
            batch.iter().map(|upload| (upload.id, upload)).collect();
        let visit = &mut self.uploads.visit;
        let mut exported = Vec::new();
        for (id, entry) in entries_of(visit, &batch, None).await? {
            let Some(upload) = uploads.get(&id).filter(|_| entry.unchanged_from.is_none()) else {
                continue;
            };
            // A team that was founded after the export began is left out.
            let Some(&team_status) = self.statuses.get(&upload.team_id) else { continue };
            let view = visit.round(&upload.phase, &entry.subtask)?;
            let rank = self.ranks.get(&entry.id).copied();
            exported.push(ExportedEntry {
                submission: id,
                entry: entry.id,
                phase: upload.phase.clone(),
                subtask: entry.subtask,
                track: upload.track.clone(),
                team_id: upload.team_id,
                team: upload.team.clone(),
                team_status,
                members: self.lineups.behind(&view, upload.first_team_id.unwrap_or(upload.team_id)),
                sender: upload.sender.clone(),
                received_at: upload.received_at,
                file: files::path(upload),
                description: upload.description.clone(),
                answers: upload.answers.0.clone(),
                status: entry.status,
                note: entry.note,
                charged: entry.charged,
                withdrawn: entry.withdrawn,
                counts: rank.is_some(),
                rank: rank.flatten(),
                scores: entry.scores,
                signature: view.subtask.scorer.signature().to_owned(),
            });
        }
        exported.sort_by_key(|entry| Reverse(entry.submission));
        Ok(Some(exported))
    }
}

pub(super) async fn batches(
    organizer: Organizer<'_>,
) -> Result<impl Stream<Item = Result<Vec<ExportedEntry>>> + Send + use<>> {
    let next =
        |mut reader: Reader| async move { Ok(reader.next_batch().await?.map(|batch| (batch, reader))) };
    Ok(stream::try_unfold(Reader::open(organizer).await?, next))
}

pub async fn entries_as_json_lines(
    organizer: Organizer<'_>,
) -> Result<impl Stream<Item = Result<Bytes>> + Send + use<>> {
    Ok(logging_failure(batches(organizer).await?.and_then(|batch| future::ready(lines(&batch)))))
}

fn lines(batch: &[ExportedEntry]) -> Result<Bytes> {
    let mut text = Vec::new();
    for entry in batch {
        serde_json::to_writer(&mut text, entry).context("cannot write JSON")?;
        text.push(b'\n');
    }
    Ok(text.into())
}
