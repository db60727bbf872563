//! Saving a competition. Every save is a new revision, and one revision is live.

mod going_live;

use std::sync::Arc;

use bytes::Bytes;
use serde::Serialize;
use tallyard_competition::{Bundle, Extension, archive, check};
use tallyard_scorer::{Files, Problems};

pub(super) use self::going_live::queue_rescore;
use self::going_live::{ensure_no_orphans, go_live};
use super::visit::{Organizer, Visit};
use super::{bundles, programs, release};
use crate::app::App;
use crate::error::{Error, Fault, Kind, Refusal, Result};
use crate::store::audit;
use crate::store::blobs::BlobKey;
use crate::store::competitions::{self, NewRevision};
use crate::store::db::Tx;
use crate::store::ids::CompetitionId;
use crate::store::rounds::{self, RoundRecord};
use crate::store::users::{Role, User};

/// As `based_on`, it says that the competition is new.
pub const NO_REVISION: i64 = 0;

#[derive(Clone, Debug, Default, serde::Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SaveOptions {
    /// Confirms that existing entries are re-scored, if the gold or the scorer changes.
    #[serde(default, deserialize_with = "crate::text::flag")]
    pub rescore: bool,
    /// The revision that was edited, or 0 for a new competition. A change is refused if another revision is live.
    pub based_on: Option<i64>,
    /// For the audit log.
    #[serde(default)]
    pub reason: String,
}

#[derive(Debug, Serialize, serde::Deserialize, utoipa::ToSchema)]
pub struct Saved {
    pub slug: String,
    pub revision: i64,
    pub created: bool,
    /// False if the folder was the same as the live one.
    pub changed: bool,
    pub warnings: Vec<Fault>,
}

/// A folder that has passed `check`.
struct Checked {
    bundle: Arc<Bundle>,
    digest: String,
    warnings: Vec<Fault>,
}

pub async fn save_zip(
    app: &App,
    user: &User,
    slug: Option<&str>,
    zip: Bytes,
    options: &SaveOptions,
) -> Result<Saved> {
    ensure_may_save(app, user, slug).await?;
    let limits = app.limits().competition_archive;
    let files = app.compute(move || archive::read_zip(zip, &limits)).await??;
    save(app, user, slug, files, options).await
}

/// Creates or replaces the competition that the folder names, which must be `slug` if that is given.
pub async fn save(
    app: &App,
    user: &User,
    slug: Option<&str>,
    files: Files,
    options: &SaveOptions,
) -> Result<Saved> {
    let bundle = Arc::new(app.compute(|| Bundle::load(files)).await?.map_err(|problems| invalid(&problems))?);
    let named = bundle.definition.slug.clone();
    if let Some(slug) = slug.filter(|slug| *slug != named) {
        let detail = format!("The address names \"{slug}\", but competition.toml has slug = \"{named}\".");
        return Err(Error::invalid("slug_mismatch", detail));
    }
    match ensure_may_save(app, user, Some(&named)).await? {
        Some(visit) => {
            replace(visit.organizer()?, checked(app, bundle, &visit.records).await?, options).await
        }
        None => create(app, user, checked(app, bundle, &[]).await?).await,
    }
}

/// Like [`save`], but it never replaces a competition, not even one's own.
pub async fn save_new(app: &App, user: &User, slug: &str, files: Files) -> Result<Saved> {
    if competitions::by_slug(&mut app.db.read(), slug).await?.is_some() {
        return Err(Error::conflict("slug_taken", format!("The address /c/{slug} is taken.")));
    }
    // A competition created in the meantime is left alone too.
    let options = SaveOptions { based_on: Some(NO_REVISION), ..SaveOptions::default() };
    save(app, user, None, files, &options).await
}

/// The visit to the competition that would be replaced, if there is one.
pub async fn ensure_may_save(app: &App, user: &User, slug: Option<&str>) -> Result<Option<Visit>> {
    if let Some(slug) = slug
        && let Some(competition) = competitions::by_slug(&mut app.db.read(), slug).await?
    {
        if user.role != Role::Admin
            && !competitions::is_organizer(&mut app.db.read(), competition.id, user.id).await?
        {
            let detail = format!("\"{slug}\" exists, and only its organizers may replace it.");
            return Err(Error::forbidden("not_organizer", detail));
        }
        return Visit::open(app, Some(user.clone()), slug).await.map(Some);
    }
    if user.role < Role::Organizer {
        return Err(Error::forbidden(
            "not_organizer",
            "To create a competition, ask an admin for the organizer role.",
        ));
    }
    Ok(None)
}

async fn checked(app: &App, bundle: Arc<Bundle>, records: &[RoundRecord]) -> Result<Checked> {
    release::ensure_past_releases_fit(app, &bundle, records).await?;
    let of_programs = programs::ensure_runnable(app, &bundle.definition).await?;
    let extensions = extensions(records);
    app.compute(move || {
        let findings = check(&bundle, &extensions);
        if !findings.errors.is_empty() {
            return Err(invalid(&findings.errors));
        }
        Ok(Checked {
            digest: archive::digest(bundle.files()),
            warnings: Fault::list(None, &findings.warnings).into_iter().chain(of_programs).collect(),
            bundle,
        })
    })
    .await?
}

pub(super) fn extensions(records: &[RoundRecord]) -> Vec<Extension> {
    let extension = |record: &RoundRecord| {
        let closes = record.last_extension?.timestamp();
        Some(Extension { phase: record.phase.clone(), subtask: record.subtask.clone(), closes })
    };
    records.iter().filter_map(extension).collect()
}

pub(super) fn invalid(problems: &Problems) -> Error {
    Refusal::new(Kind::Invalid, "invalid_competition", "The competition was not saved.")
        .with_problems(problems)
        .into()
}

fn stale() -> Error {
    Error::conflict(
        "stale_revision",
        "Someone else has saved this competition meanwhile. Load it again, and repeat your change.",
    )
}

async fn store_folder(app: &App, bundle: &Arc<Bundle>) -> Result<BlobKey> {
    let (blob, bundle) = (BlobKey::for_revision(), bundle.clone());
    let zip = app.compute(move || archive::write_zip(bundle.files())).await?;
    app.blobs.put(&blob, zip.into()).await?;
    Ok(blob)
}

async fn add_revision(
    tx: &mut Tx,
    app: &App,
    competition: CompetitionId,
    revision: NewRevision<'_>,
    bundle: &Bundle,
) -> Result<i64> {
    for round in bundle.definition.rounds() {
        rounds::ensure(tx, competition, &round.phase, &round.subtask).await?;
    }
    competitions::add_revision(tx, competition, revision, app.now()).await
}

async fn create(app: &App, user: &User, Checked { bundle, digest, warnings }: Checked) -> Result<Saved> {
    let blob = store_folder(app, &bundle).await?;
    let slug = bundle.definition.slug.clone();
    let mut tx = app.db.begin().await?;
    let competition = competitions::insert(&mut tx, &slug, app.now()).await?.ok_or_else(stale)?.id;
    let first = NewRevision {
        blob: &blob,
        digest: &digest,
        source: bundle.source(),
        warnings: &warnings,
        author: user.id,
        based_on: None,
    };
    let revision = add_revision(&mut tx, app, competition, first, &bundle).await?;
    competitions::activate(&mut tx, competition, revision, app.now()).await?;
    competitions::add_organizer(&mut tx, competition, user.id).await?;
    audit::record(&mut tx, competition, user.id, "Created the competition", "", app.now()).await?;
    tx.commit().await?;
    app.bundles.remember(competition, revision, bundle);
    Ok(Saved { slug, revision, created: true, changed: true, warnings })
}

async fn replace(
    organizer: Organizer<'_>,
    Checked { bundle, digest, warnings }: Checked,
    options: &SaveOptions,
) -> Result<Saved> {
    let Visit { app, competition, .. } = organizer.visit;
    let known = competitions::revision_with_digest(&mut app.db.read(), competition, &digest).await?;
    let is_live = known.as_ref().is_some_and(|known| known.number == competition.live_revision);
    if !is_live && options.based_on.is_some_and(|edited| edited != competition.live_revision) {
        return Err(stale());
    }
    ensure_no_orphans(&bundle, &organizer.visit.records)?;
    let revision = match known {
        Some(known) => known.number,
        None => {
            let blob = store_folder(app, &bundle).await?;
            let mut tx = app.db.begin().await?;
            competitions::lock(&mut tx, competition.id).await?;
            let (author, based_on) = (organizer.user.id, Some(competition.live_revision));
            let next = NewRevision {
                blob: &blob,
                digest: &digest,
                source: bundle.source(),
                warnings: &warnings,
                author,
                based_on,
            };
            let number = add_revision(&mut tx, app, competition.id, next, &bundle).await?;
            tx.commit().await?;
            app.bundles.remember(competition.id, number, bundle.clone());
            number
        }
    };
    let changed = revision != competition.live_revision;
    if changed {
        go_live(organizer, revision, &bundle, options).await?;
    }
    Ok(Saved { slug: competition.slug.clone(), revision, created: false, changed, warnings })
}

/// Makes a saved revision live: one that waited for its re-score to be confirmed, or an earlier one.
pub async fn activate(organizer: Organizer<'_>, number: i64, options: &SaveOptions) -> Result<Saved> {
    let Visit { app, competition, records, .. } = organizer.visit;
    let revision = bundles::revision(app, competition.id, number).await?;
    let would_undo_a_colleague =
        revision.activated_at.is_none() && revision.based_on != Some(competition.live_revision);
    if would_undo_a_colleague || options.based_on.is_some_and(|seen| seen != competition.live_revision) {
        return Err(stale());
    }
    let Checked { bundle, warnings, .. } =
        checked(app, bundles::load(app, competition.id, number).await?, records).await?;
    let changed = number != competition.live_revision;
    if changed {
        go_live(organizer, number, &bundle, options).await?;
    }
    Ok(Saved { slug: competition.slug.clone(), revision: number, created: false, changed, warnings })
}
