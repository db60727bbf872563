//! One job: the entries of one upload, scored under one revision.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use anyhow::Context;
use tallyard_competition::{Bundle, Round, archive};
use tallyard_scorer::{Candidate, Prediction, Problems, Statistics};

use crate::app::App;
use crate::error::{Outage, Result};
use crate::service::bundles;
use crate::service::upload::inspection::Inspection;
use crate::service::upload::scoring_failures;
use crate::store::entries::{self, Entry};
use crate::store::events::Event;
use crate::store::jobs::{self, Job, Lane};
use crate::store::results::{self, Outcome};
use crate::store::runs::{self, NewRun};
use crate::store::submissions::{self, Submission};
use crate::store::{digests, judging, rounds, teams};

const OUR_FAULT: &str =
    "The server could not score this entry. That is not your files' fault, and it was not charged.";

pub type Score = fn(&Prediction) -> Statistics;

/// What a job is to score.
pub(super) struct Work {
    pub submission: Submission,
    pub bundle: Arc<Bundle>,
    pub unscored: Vec<Unscored>,
}

/// An entry that has no result yet under the job's revision.
pub(super) struct Unscored {
    pub entry: Entry,
    pub subtask: String,
    key: String,
}

/// What became of one entry.
pub(super) struct Finished {
    pub outcome: Outcome,
    /// What it brings to the judges.
    pub candidates: Vec<Candidate>,
    pub run: Option<NewRun>,
}

impl From<Outcome> for Finished {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, candidates: Vec::new(), run: None }
    }
}

impl Work {
    pub async fn of(app: &App, job: &Job) -> Result<Self> {
        let conn = &mut app.db.read();
        let submission = submissions::by_id(conn, job.submission_id).await?.context("a job has no upload")?;
        // An entry must not fail for what its competition lacks.
        let bundle = bundles::load(app, job.competition_id, job.revision).await;
        let bundle = bundle.map_err(|error| match error.outage() {
            Some(_) => error,
            None => error.told_as(Outage::Competition),
        })?;
        let mut unscored = Vec::new();
        for (entry, subtask) in entries::of_submission(conn, submission.id).await? {
            let Some(round) = bundle.definition.round(&submission.phase, &subtask) else { continue };
            let key = bundle.scoring_key(round).to_owned();
            if Lane::of(bundle.subtask(round)).subtask == job.subtask
                && !results::exists(conn, entry.id, &key).await?
            {
                unscored.push(Unscored { entry, subtask, key });
            }
        }
        Ok(Self { submission, bundle, unscored })
    }

    pub fn is_hopeless(&self, app: &App, job: &Job) -> bool {
        job.attempts > app.limits().job_attempts || self.unscored.is_empty()
    }

    pub async fn give_up(&self, app: &App, job: &Job) -> Result<()> {
        let failures = self.unscored.iter().map(|_| Outcome::Failed(OUR_FAULT.to_owned()).into());
        self.finish(app, job, failures.collect()).await
    }

    /// Stores one result for each unscored entry, and removes the job.
    pub async fn finish(&self, app: &App, job: &Job, finished: Vec<Finished>) -> Result<()> {
        let mut tx = app.db.begin().await?;
        if !jobs::finish(&mut tx, job).await? {
            return Ok(());
        }
        // Read under the lock, because a merge may have moved the upload to another team meanwhile.
        let team = teams::lock_owner(&mut tx, self.submission.id).await?;
        let has_failed = finished.iter().any(|one| matches!(one.outcome, Outcome::Failed(_)));
        // An upload counts once, however many of its jobs fail.
        if has_failed && !job.is_rescore && !results::any_failed(&mut tx, self.submission.id).await? {
            scoring_failures(app, team).count(&mut tx, app.now()).await?;
        }
        for (Unscored { entry, key, .. }, Finished { outcome, candidates, run }) in
            self.unscored.iter().zip(&finished)
        {
            results::insert(&mut tx, entry.id, key, outcome, app.now()).await?;
            if let Some(run) = run {
                runs::insert(&mut tx, entry.id, key, run).await?;
            }
            rounds::touch(&mut tx, entry.round_id, team).await?;
            digests::note(&mut tx, entry.id).await?;
            judging::pool(&mut tx, entry.round_id, candidates).await?;
        }
        app.events.commit_with(tx, Event::Scored(team)).await
    }
}

pub async fn score(app: &App, job: &Job, scorer: Score) -> Result<()> {
    let work = Work::of(app, job).await?;
    if work.is_hopeless(app, job) {
        return work.give_up(app, job).await;
    }
    let subtasks = work.unscored.iter().map(|unscored| unscored.subtask.clone()).collect();
    let finished = compute(app, job, work.bundle.clone(), work.submission.clone(), subtasks, scorer).await?;
    work.finish(app, job, finished).await
}

/// One for each of `subtasks`.
async fn compute(
    app: &App,
    job: &Job,
    bundle: Arc<Bundle>,
    submission: Submission,
    subtasks: Vec<String>,
    scorer: Score,
) -> Result<Vec<Finished>> {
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
        rounds.map(|round| outcome(&inspection, &bundle, round, scorer)).collect()
    };
    app.compute(score_each).await
}

fn outcome(inspection: &Inspection, bundle: &Bundle, round: &Round, scorer: Score) -> Finished {
    match inspection
        .parts
        .iter()
        .find(|part| part.subtask == round.subtask)
        .and_then(|part| part.prediction.as_ref())
    {
        None => no_longer_valid(&inspection.problems).into(),
        Some(Err(problems)) => no_longer_valid(problems).into(),
        // A scorer is deterministic, so a panic is final: another attempt would only repeat it.
        Some(Ok(prediction)) => {
            match catch_unwind(AssertUnwindSafe(|| scored(&scorer(prediction), bundle, round))) {
                Ok(outcome) => Finished { outcome, candidates: prediction.candidates(), run: None },
                Err(_) => Outcome::Failed(OUR_FAULT.to_owned()).into(),
            }
        }
    }
}

pub(super) fn no_longer_valid(problems: &Problems) -> Outcome {
    Outcome::Failed(format!("This entry does not fit the round's present gold or scorer.\n{problems}"))
}

pub(super) fn scored(statistics: &Statistics, bundle: &Bundle, round: &Round) -> Outcome {
    let (report, public_report) = bundle.reports(round, statistics);
    Outcome::Scored {
        signature: bundle.subtask(round).scorer.signature().to_owned(),
        report: Box::new(report),
        public_report: public_report.map(Box::new),
        statistics: statistics.to_bytes(),
    }
}
