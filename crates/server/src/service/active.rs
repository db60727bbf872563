//! Refereed active learning. A team takes turns: predictions at one training size, then the labels for the next.
//!
//! The predictions are held unscored until the last size, and then become one ordinary upload of the whole curve.
//! So no score can steer the choice of documents.

use std::collections::BTreeSet;

use anyhow::Context;
use bytes::Bytes;
use serde::{Deserialize, Serialize};
use tallyard_competition::{Pool, archive, pool};
use tallyard_scorer::{Problem, Problems};
use utoipa::ToSchema;

use super::downloads::{self, Content};
use super::upload::{self, Upload};
use super::visit::{Organizer, RoundView, Visit, ensure_admitted};
use crate::clock::Time;
use crate::error::{Error, Fault, Kind, Refusal, Result};
use crate::store::active::{self, Choice, Step};
use crate::store::blobs::BlobKey;
use crate::store::db::{Conn, Tx};
use crate::store::ids::{SubmissionId, TeamId};
use crate::store::teams;
use crate::text::counted;

pub(super) const ALL_SENT: &str = "Your team has sent its predictions for every size.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Turn {
    /// Ask for the labels of `budget` more documents.
    Choose,
    /// Send the predictions of a system trained on the documents that you have.
    Predict,
    Done,
}

/// How far one team has come.
#[derive(Debug, Serialize, ToSchema)]
pub struct Run {
    pub turn: Turn,
    /// The training size that is being worked on; null when done.
    pub size: Option<usize>,
    /// How many documents may be asked for now.
    pub budget: usize,
    pub sizes: Vec<usize>,
    /// The documents that every team starts with.
    pub seed: Vec<String>,
    pub choices: Vec<Choice>,
    /// The documents that can still be asked for.
    pub available: Vec<String>,
    #[serde(skip)]
    steps: Vec<Step>,
}

#[derive(Debug, Deserialize, ToSchema)]
pub struct LabelRequest {
    /// A document that the team already has is free.
    pub documents: Vec<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct StepTaken {
    pub run: Run,
    pub warnings: Vec<Fault>,
    /// After the last size: the upload of the whole curve.
    pub submission: Option<SubmissionId>,
}

impl Run {
    async fn read(conn: &mut Conn, view: &RoundView<'_>, pool: &Pool<'_>, team: TeamId) -> Result<Self> {
        let steps = active::steps(conn, view.record.id, team).await?;
        let mut run = Self {
            turn: Turn::Done,
            size: pool.sizes.iter().copied().find(|&size| steps.iter().all(|step| step.size != stored(size))),
            budget: 0,
            sizes: pool.sizes.clone(),
            seed: pool.seed().map(str::to_owned).collect(),
            choices: active::choices(conn, view.record.id, team).await?,
            available: Vec::new(),
            steps,
        };
        let had = run.documents();
        run.available = pool.documents().filter(|name| !had.contains(*name)).map(str::to_owned).collect();
        if let Some(size) = run.size {
            run.budget = size.saturating_sub(had.len());
            run.turn = if run.budget > 0 { Turn::Choose } else { Turn::Predict };
        }
        Ok(run)
    }

    /// Every document whose labels the team may have.
    pub fn documents(&self) -> BTreeSet<String> {
        self.seed.iter().chain(self.choices.iter().map(|choice| &choice.document)).cloned().collect()
    }

    fn out_of_turn(&self) -> Error {
        let size = self.size.unwrap_or_default();
        Error::invalid(
            "out_of_turn",
            match self.turn {
                Turn::Choose => format!(
                    "First ask for {}, to reach {size}.",
                    counted(self.budget, "more document", "more documents")
                ),
                Turn::Predict => format!("First send your predictions for {size} documents."),
                Turn::Done => ALL_SENT.to_owned(),
            },
        )
    }
}

fn stored(size: usize) -> i64 {
    i64::try_from(size).unwrap_or(i64::MAX)
}

fn pool_of<'a>(visit: &'a Visit, view: &RoundView<'_>) -> Result<Pool<'a>> {
    let pool = Pool::of(&visit.bundle, view.round)
        .ok_or_else(|| Error::not_found("active learning in this round"))?;
    if !view.disclosure.inputs {
        return Err(visit.not_open_yet(view));
    }
    Ok(pool)
}

fn ensure_open(view: &RoundView<'_>, at: Time) -> Result<()> {
    match view.window.contains(at.timestamp()) {
        true => Ok(()),
        false => Err(Error::forbidden("round_closed", "This round is not open.")),
    }
}

pub async fn own_run(visit: &Visit, view: &RoundView<'_>) -> Result<Run> {
    let team = visit.admitted_team()?.id;
    Run::read(&mut visit.app.db.read(), view, &pool_of(visit, view)?, team).await
}

pub async fn run_of(
    Organizer { visit, .. }: Organizer<'_>,
    view: &RoundView<'_>,
    team: TeamId,
) -> Result<Run> {
    Run::read(&mut visit.app.db.read(), view, &pool_of(visit, view)?, team).await
}

/// The whole pool without labels, as a zip.
pub async fn texts(visit: &Visit, view: &RoundView<'_>) -> Result<Bytes> {
    visit.admitted_team()?;
    pool_of(visit, view)?;
    let pool = view.round.as_pool().context("a pool has no round")?;
    downloads::shared_zip(visit, Content::Pool(view.record.id), move |bundle| bundle.inputs(&pool)).await
}

/// The labelled documents that the team has paid for, as a zip.
pub async fn labels(visit: &Visit, view: &RoundView<'_>) -> Result<Bytes> {
    let (team, pool) = (visit.admitted_team()?.id, pool_of(visit, view)?);
    let files = pool.labels(&Run::read(&mut visit.app.db.read(), view, &pool, team).await?.documents());
    visit.app.compute(move || archive::write_zip(&files).into()).await
}

/// Grants all of the documents or none.
pub async fn ask(visit: &Visit, view: &RoundView<'_>, request: &LabelRequest) -> Result<Run> {
    let team = visit.admitted_team()?.id;
    let pool = pool_of(visit, view)?;
    ensure_open(view, visit.now)?;
    let mut unknown = Problems::default();
    let mut wanted = BTreeSet::new();
    for typed in request.documents.iter().map(|typed| typed.trim()) {
        match pool.find(typed) {
            Some(document) => drop(wanted.insert(document)),
            None => unknown.push_with(|| Problem::new(format!("{typed:.80?} is not in the pool"))),
        }
    }
    if !unknown.is_empty() {
        let refusal =
            Refusal::new(Kind::Invalid, "unknown_document", "No labels were given, and none charged.");
        return Err(refusal.with_problems(&unknown).into());
    }

    let mut tx = lock(visit, team).await?;
    let run = Run::read(&mut tx, view, &pool, team).await?;
    let had = run.documents();
    wanted.retain(|document| !had.contains(*document));
    if wanted.len() > run.budget {
        let detail = format!(
            "You asked for {} new documents, and may have {} now. None was given.",
            wanted.len(),
            run.budget
        );
        return Err(if run.budget == 0 { run.out_of_turn() } else { Error::invalid("over_budget", detail) });
    }
    for document in wanted {
        let choice = Choice {
            document: document.to_owned(),
            size: stored(run.size.unwrap_or_default()),
            asked_at: visit.now,
        };
        active::add_choice(&mut tx, view.record.id, team, &choice).await?;
    }
    let run = Run::read(&mut tx, view, &pool, team).await?;
    tx.commit().await?;
    Ok(run)
}

/// Takes the predictions for `size`, which the sender names so that a retry cannot be taken for the next turn.
pub async fn predict(visit: &Visit, view: &RoundView<'_>, size: usize, upload: Upload) -> Result<StepTaken> {
    let (app, team) = (&visit.app, visit.admitted_team()?.id);
    let pool = pool_of(visit, view)?;
    let run = Run::read(&mut app.db.read(), view, &pool, team).await?;
    ensure_open(view, upload.received_at)?;
    if run.turn != Turn::Predict || run.size != Some(size) {
        return Err(run.out_of_turn());
    }
    upload::count_check(visit).await?;
    let (bundle, round, sent, limits) =
        (visit.bundle.clone(), view.round.clone(), upload.clone(), app.limits().upload_archive);
    let check = move || -> Result<_> {
        let files = archive::read_upload(&sent.file_name, sent.content, &limits)?;
        let (files, warnings) = Pool::of(&bundle, &round)
            .context("a round lost its pool")?
            .check_step(size, &files)
            .map_err(|problems| {
                Refusal::new(
                    Kind::Invalid,
                    "invalid_submission",
                    "The predictions have problems, and were not taken.",
                )
                .with_problems(&problems)
            })?;
        Ok((Bytes::from(archive::write_zip(&files)), Fault::list(None, &warnings)))
    };
    let (zip, warnings) = app.compute(check).await??;

    let received_at = upload.received_at;
    let mut submission = None;
    if run.sizes.last() == Some(&size) {
        let whole = Upload {
            file_name: "curve.zip".to_owned(),
            content: whole_curve(visit, &run, zip.clone()).await?,
            subtask: Some(view.subtask.id.clone()),
            baseline: None,
            is_refereed: true,
            ..upload
        };
        submission = Some(upload::submit(visit.clone(), &view.round.phase, whole).await?);
    }
    let step = Step { size: stored(size), blob: BlobKey::for_upload() };
    app.blobs.put(&step.blob, zip).await?;
    let mut tx = lock(visit, team).await?;
    let is_first = active::add_step(&mut tx, view.record.id, team, &step, received_at).await?;
    tx.commit().await?;
    let run = Run::read(&mut app.db.read(), view, &pool, team).await?;
    if !is_first {
        app.blobs.discard(&step.blob).await;
        return Err(run.out_of_turn());
    }
    Ok(StepTaken { run, warnings, submission })
}

async fn whole_curve(visit: &Visit, run: &Run, last: Bytes) -> Result<Bytes> {
    let mut zips = vec![last];
    for step in &run.steps {
        zips.push(visit.app.blobs.get(&step.blob).await?);
    }
    let limits = visit.app.limits().upload_archive;
    let join = move || {
        let steps: Vec<_> =
            zips.into_iter().map(|zip| archive::read_zip(zip, &limits)).collect::<Result<_, _>>()?;
        Ok(archive::write_zip(&pool::curve(&steps)).into())
    };
    visit.app.compute(join).await?
}

/// Locks the visitor's team, and makes sure that they are still in it.
async fn lock(visit: &Visit, team: TeamId) -> Result<Tx> {
    let mut tx = visit.app.db.begin().await?;
    ensure_admitted(&teams::lock(&mut tx, team).await?)?;
    match teams::of_user(&mut tx, visit.competition.id, visit.user()?.id).await? {
        Some(own) if own.id == team => Ok(tx),
        _ => Err(Error::forbidden("no_team", "You have left this team.")),
    }
}

/// Labels cannot be unlearnt, so those who have had some stay in their team while the round is open.
pub(super) async fn ensure_no_open_run(tx: &mut Tx, visit: &Visit, team: TeamId) -> Result<()> {
    let begun = active::rounds_with_choices(tx, team).await?;
    match visit
        .rounds()
        .find(|view| begun.contains(&view.record.id) && view.window.contains(visit.now.timestamp()))
    {
        None => Ok(()),
        Some(view) => {
            let detail = format!(
                "The team has asked for labels in {}, so it stays as it is until that closes.",
                view.subtask.title
            );
            Err(Error::forbidden("active_learning_running", detail))
        }
    }
}
