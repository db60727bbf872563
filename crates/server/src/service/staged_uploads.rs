//! An upload in three steps, as Codabench's scripts make it: reserve an address, send the file there, submit it.

use bytes::Bytes;
use tallyard_competition::PublishGold;

use super::intake::{Received, Room};
use super::throttle::Throttle;
use super::visit::{RoundView, Visit};
use crate::app::App;
use crate::clock::Time;
use crate::error::{Error, Result};
use crate::secret::{Secret, random_code};
use crate::store::blobs::BlobKey;
use crate::store::db::Tx;
use crate::store::staged_uploads::{self, Reservation, Staged};
use crate::store::teams;
use crate::store::users::{self, User};
use crate::text::prose;

pub struct Reserved {
    /// Names the file in a submission by the same person.
    pub key: String,
    /// Lets anyone send the file, once, and allows nothing else.
    pub secret: Secret,
}

/// Leave to send one file.
pub struct Slot {
    staged: Staged,
    pub owner: User,
}

pub struct StagedFile {
    pub file_name: String,
    pub content: Bytes,
    /// What decides whether a submission of it is on time.
    pub received_at: Time,
    pub room: Room,
}

pub async fn reserve(app: &App, user: &User, file_name: &str) -> Result<Reserved> {
    let file_name = prose("The file's name", file_name, 255)?;
    if !teams::takes_part_anywhere(&mut app.db.read(), user.id).await? {
        return Err(Error::forbidden(
            "no_team",
            "You are in no admitted team. Join a competition on its page first.",
        ));
    }
    let (limits, now) = (app.limits(), app.now());
    let code = random_code();
    let key = [&code[..8], &code[8..12], &code[12..16], &code[16..20], &code[20..]].join("-");
    let (secret, expires_at) = (Secret::generate(), now.plus(limits.staged_lifetime));
    let mut tx = app.db.begin().await?;
    Throttle::new("upload addresses", user.id, limits.upload_addresses).spend(&mut tx, now).await?;
    let reservation =
        Reservation { key: &key, secret: &secret, user: user.id, file_name: &file_name, expires_at };
    staged_uploads::reserve(&mut tx, reservation).await?;
    let unused = staged_uploads::keep_newest(&mut tx, user.id, limits.staged_per_person).await?;
    commit_and_discard(app, tx, unused).await?;
    Ok(Reserved { key, secret })
}

pub async fn remove_expired(app: &App) -> Result<()> {
    let mut tx = app.db.begin().await?;
    let unused = staged_uploads::sweep(&mut tx, app.now()).await?;
    commit_and_discard(app, tx, unused).await
}

async fn commit_and_discard(app: &App, tx: Tx, unused: Vec<BlobKey>) -> Result<()> {
    tx.commit().await?;
    for blob in unused {
        app.blobs.discard(&blob).await;
    }
    Ok(())
}

impl Slot {
    pub async fn open(app: &App, secret: &Secret) -> Result<Self> {
        let missing = || Error::not_found("such upload address, or it has expired");
        let conn = &mut app.db.read();
        let staged = staged_uploads::by_secret(conn, secret, app.now()).await?.ok_or_else(missing)?;
        let owner = users::by_id(conn, staged.user_id).await?.ok_or_else(missing)?;
        Ok(Self { staged, owner })
    }

    /// Sending the same file again changes nothing.
    pub async fn fill(self, app: &App, file: Received) -> Result<()> {
        let (staged, hashed) = (self.staged, file.content.clone());
        let digest = app.compute(move || blake3::hash(&hashed).to_string()).await?;
        if staged.blob.is_none() {
            let blob = BlobKey::for_upload();
            app.blobs.put(&blob, file.content.clone()).await?;
            let mut tx = app.db.begin().await?;
            let is_first =
                staged_uploads::fill(&mut tx, &staged.key, &blob, &digest, file.content.len(), file.at)
                    .await?;
            commit_and_discard(app, tx, Vec::from_iter((!is_first).then_some(blob))).await?;
        }
        match staged_uploads::by_key(&mut app.db.read(), staged.user_id, &staged.key, app.now()).await? {
            Some(stored) if stored.digest == Some(digest) => Ok(()),
            Some(_) => Err(Error::conflict("already_sent", "This address has its file. Ask for a new one.")),
            None => Err(Error::not_found("such upload address any more")),
        }
    }
}

/// The person's own, once its file has come.
async fn filled(app: &App, user: &User, key: &str) -> Result<(Staged, BlobKey)> {
    let staged = staged_uploads::by_key(&mut app.db.read(), user.id, key, app.now()).await?;
    let staged =
        staged.ok_or_else(|| Error::not_found("dataset of yours with this key, or it has expired"))?;
    let blob = staged.blob.clone();
    Ok((staged, blob.ok_or_else(|| Error::conflict("no_file", "Send the file to its sassy_url first."))?))
}

pub async fn ensure_filled(app: &App, user: &User, key: &str) -> Result<()> {
    filled(app, user, key).await.map(drop)
}

/// The file for a submission to `rounds`. It counts as arriving now, unless the close fell between its last byte
/// and now.
pub async fn fetch(visit: &Visit, key: &str, rounds: &[RoundView<'_>]) -> Result<StagedFile> {
    let (app, user) = (&visit.app, visit.user()?);
    let (staged, blob) = filled(app, user, key).await?;
    let mut received_at = visit.now;
    // Without these bounds, a team could store files before the close and pick one with what it learns after it.
    if let Some(sent) = staged.received_at
        && sent.until(visit.now) <= app.limits().staged_grace
        && has_just_closed(rounds, sent, visit.now)
        && staged_uploads::latest(&mut app.db.read(), user.id).await?.as_deref() == Some(key)
    {
        received_at = sent;
    }
    let size = staged.size.and_then(|size| size.try_into().ok()).unwrap_or(0);
    let room = Room::for_stored(app, user.id, size).await?;
    Ok(StagedFile { file_name: staged.file_name, content: app.blobs.get(&blob).await?, received_at, room })
}

/// Whether any round closed between the two times, and none of those has revealed anything yet.
fn has_just_closed(rounds: &[RoundView<'_>], sent: Time, now: Time) -> bool {
    let closed = rounds
        .iter()
        .filter(|view| view.window.contains(sent.timestamp()) && !view.window.contains(now.timestamp()));
    let reveals = |view: &RoundView<'_>| {
        view.disclosure.is_released
            || (view.disclosure.gold && view.round.publish_gold != PublishGold::Always)
    };
    closed.map(reveals).max() == Some(false)
}
