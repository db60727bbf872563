//! Entries as CSV, with a column for each question and each measure.

use anyhow::Context;
use bytes::Bytes;
use futures_util::{Stream, StreamExt, TryStreamExt, future, stream};
use serde::Serialize;

use super::entries::{self, ExportedEntry};
use super::logging_failure;
use crate::error::Result;
use crate::service::visit::Organizer;
use crate::text::spreadsheet_cell;

const COLUMNS: [&str; 21] = [
    "submission",
    "entry",
    "phase",
    "subtask",
    "track",
    "team_id",
    "team",
    "team_status",
    "members",
    "emails",
    "sender",
    "received_at",
    "file",
    "description",
    "status",
    "note",
    "charged",
    "withdrawn",
    "counts",
    "rank",
    "signature",
];

struct Table {
    questions: Vec<String>,
    measures: Vec<String>,
}

pub async fn entries_as_csv(
    organizer: Organizer<'_>,
) -> Result<impl Stream<Item = Result<Bytes>> + Send + use<>> {
    let definition = organizer.visit.definition();
    let mut measures = Vec::new();
    for measure in definition.subtasks.iter().flat_map(|subtask| subtask.scorer.measures()) {
        if !measures.contains(&measure.name) {
            measures.push(measure.name.clone());
        }
    }
    let table = Table {
        questions: definition.questions.iter().map(|question| question.id.clone()).collect(),
        measures,
    };
    let header = stream::once(future::ready(table.header()));
    let rows = entries::batches(organizer).await?.and_then(move |batch| future::ready(table.rows(&batch)));
    Ok(logging_failure(header.chain(rows)))
}

impl Table {
    fn header(&self) -> Result<Bytes> {
        let answers: Vec<String> = self.questions.iter().map(|id| format!("answer.{id}")).collect();
        let scores: Vec<String> = self.measures.iter().map(|name| format!("score.{name}")).collect();
        write([(COLUMNS, answers, scores)])
    }

    fn rows(&self, batch: &[ExportedEntry]) -> Result<Bytes> {
        write(batch.iter().map(|entry| self.row(entry)))
    }

    /// In the order of [`COLUMNS`]. Nested tuples and lists are flattened into one record.
    fn row(&self, entry: &ExportedEntry) -> impl Serialize {
        let text = |text: &str| spreadsheet_cell(text).into_owned();
        let names: Vec<&str> = entry.members.iter().map(|member| member.name.as_str()).collect();
        let emails: Vec<&str> = entry.members.iter().filter_map(|member| member.email.as_deref()).collect();
        let answers: Vec<_> =
            self.questions.iter().map(|id| entry.answers.get(id).map(|answer| text(answer))).collect();
        let scores: Vec<_> = self.measures.iter().map(|name| entry.scores.as_ref()?.get(name)).collect();
        (
            (entry.submission, entry.entry, text(&entry.phase), text(&entry.subtask), text(&entry.track)),
            (
                entry.team_id,
                text(&entry.team),
                entry.team_status,
                text(&names.join("; ")),
                text(&emails.join("; ")),
            ),
            (text(&entry.sender), entry.received_at, text(&entry.file), text(&entry.description)),
            (entry.status, entry.note.as_deref().map(text), entry.charged, entry.withdrawn),
            (entry.counts, entry.rank, text(&entry.signature)),
            answers,
            scores,
        )
    }
}

fn write(records: impl IntoIterator<Item = impl Serialize>) -> Result<Bytes> {
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    for record in records {
        csv.serialize(record).context("cannot write CSV")?;
    }
    Ok(csv.into_inner().context("cannot write CSV")?.into())
}
