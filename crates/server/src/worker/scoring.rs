//! One job: the entries of one upload, scored under one revision.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use anyhow::Context;
use tallyard_competition::{Bundle, Round, archive};
use tallyard_scorer::{Candidate, Prediction, Problems};

use crate::app::App;
use crate::error::Result;
use crate::service::bundles;
use crate::service::upload::inspection::Inspection;
use crate::service::upload::scoring_failures;
use crate::store::entries::{self, Entry};
use crate::store::events::Event;
use crate::store::jobs::{self, Job};
use crate::store::results::{self, Outcome};
use crate::store::submissions::{self, Submission};
use crate::store::{digests, judging, rounds, teams};

const OUR_FAULT: &str =
    "The server could not score this entry. That is not your files' fault, and it was not charged.";

/// An entry that has no result yet under the job's revision.
struct Unscored {
    entry: Entry,
    subtask: String,
    key: String,
}

pub async fn score(app: &App, job: &Job) -> Result<()> {
    let conn = &mut app.db.read();
    let submission = submissions::by_id(conn, job.submission_id).await?.context("a job has no upload")?;
    let bundle = bundles::load(app, job.competition_id, job.revision).await?;
    let mut unscored = Vec::new();
    for (entry, subtask) in entries::of_submission(conn, submission.id).await? {
        let Some(round) = bundle.definition.round(&submission.phase, &subtask) else { continue };
        let key = bundle.scoring_key(round).to_owned();
        if !results::exists(conn, entry.id, &key).await? {
            unscored.push(Unscored { entry, subtask, key });
        }
    }
    let outcomes = if job.attempts > app.limits().job_attempts || unscored.is_empty() {
        unscored.iter().map(|_| (Outcome::Failed(OUR_FAULT.to_owned()), Vec::new())).collect()
    } else {
        let subtasks = unscored.iter().map(|unscored| unscored.subtask.clone()).collect();
        compute(app, job, bundle, submission.clone(), subtasks).await?
    };

    let mut tx = app.db.begin().await?;
    if !jobs::finish(&mut tx, job).await? {
        return Ok(());
    }
    // Read under the lock, because a merge may have moved the upload to another team meanwhile.
    let team = teams::lock_owner(&mut tx, submission.id).await?;
    if !job.is_rescore && outcomes.iter().any(|(outcome, _)| matches!(outcome, Outcome::Failed(_))) {
        scoring_failures(app, team).count(&mut tx, app.now()).await?;
    }
    for (Unscored { entry, key, .. }, (outcome, candidates)) in unscored.iter().zip(&outcomes) {
        results::insert(&mut tx, entry.id, key, outcome, app.now()).await?;
        rounds::touch(&mut tx, entry.round_id, team).await?;
        digests::note(&mut tx, entry.id).await?;
        judging::pool(&mut tx, entry.round_id, candidates).await?;
    }
    app.events.commit_with(tx, Event::Scored(team)).await
}

/// For each of `subtasks`, its outcome and what it brings to the judges.
async fn compute(
    app: &App,
    job: &Job,
    bundle: Arc<Bundle>,
    submission: Submission,
    subtasks: Vec<String>,
) -> Result<Vec<(Outcome, Vec<Candidate>)>> {
    let phase = submission.phase.clone();
    let inspection = match app.handoff.take(&submission.blob, job.revision) {
        Some(inspection) => inspection,
        None => {
            let content = app.blobs.get(&submission.blob).await?;
            let (bundle, subtasks, limits) = (bundle.clone(), subtasks.clone(), app.limits().upload_archive);
            let inspect = move || {
                let files = archive::read_upload(&submission.file_name, content, &limits)?;
                anyhow::Ok(Inspection::of(
                    &bundle,
                    &submission.phase,
                    &files,
                    submission.only_subtask.as_deref(),
                    &subtasks,
                ))
            };
            app.compute(inspect).await??
        }
    };
    let score_each = move || {
        let rounds = subtasks.iter().filter_map(|subtask| bundle.definition.round(&phase, subtask));
        rounds.map(|round| outcome(&inspection, &bundle, round)).collect()
    };
    app.compute(score_each).await
}

fn outcome(inspection: &Inspection, bundle: &Bundle, round: &Round) -> (Outcome, Vec<Candidate>) {
    let failed = |reason: String| (Outcome::Failed(reason), Vec::new());
    let no_longer_valid = |problems: &Problems| {
        failed(format!("This entry does not fit the round's present gold or scorer.\n{problems}"))
    };
    match inspection
        .parts
        .iter()
        .find(|part| part.subtask == round.subtask)
        .and_then(|part| part.prediction.as_ref())
    {
        None => no_longer_valid(&inspection.problems),
        Some(Err(problems)) => no_longer_valid(problems),
        // A scorer is deterministic, so a panic is final: another attempt would only repeat it.
        Some(Ok(prediction)) => catch_unwind(AssertUnwindSafe(|| scored(prediction, bundle, round)))
            .map_or_else(|_| failed(OUR_FAULT.to_owned()), |outcome| (outcome, prediction.candidates())),
    }
}

fn scored(prediction: &Prediction, bundle: &Bundle, round: &Round) -> Outcome {
    let statistics = prediction.score();
    let (report, public_report) = bundle.reports(round, &statistics);
    Outcome::Scored {
        signature: bundle.subtask(round).scorer.signature().to_owned(),
        report: Box::new(report),
        public_report: public_report.map(Box::new),
        statistics: statistics.to_bytes(),
    }
}
