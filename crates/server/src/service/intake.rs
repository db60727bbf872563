//! Back-pressure for files. A file arrives on disk, at its sender's pace and without waiting for anyone, so
//! load cannot make it late. Only when it is whole does it queue for memory.

use std::collections::HashMap;
use std::io::{self, Read, Seek};
use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Context;
use bytes::Bytes;
use tokio::fs::File;
use tokio::io::AsyncWriteExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::app::{App, cores};
use crate::clock::Time;
use crate::error::{Error, Kind, Outage, Refusal, Result};
use crate::limits::IntakeLimits;
use crate::store::ids::UserId;

/// A body this short never touches the disk.
const HEAD_BYTES: usize = 64 * 1024;
/// Memory is given out in parts, which also bounds how many files are in hand at once.
const PARTS_OF_A_LANE: usize = 32;
/// How many of one person's files may queue for memory or hold it. The others let everyone else go first.
const TURNS_PER_PERSON: usize = 4;
const RETRY_AFTER: Duration = Duration::from_secs(10);

/// Whose share a file counts against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Person(UserId),
    Visitor(IpAddr),
}

/// It guards one process's disk and memory, so each process has its own.
pub struct Intake {
    incoming: Mutex<Incoming>,
    usual: Lane,
    large: Lane,
    checks: Arc<Semaphore>,
    large_unpacking: Arc<Semaphore>,
    /// The bytes left for forms and JSON.
    pub(crate) forms: Arc<Semaphore>,
}

#[derive(Default)]
struct Incoming {
    bytes: usize,
    by_sender: HashMap<Origin, Share>,
}

struct Share {
    files: usize,
    bytes: usize,
    turns: Arc<Semaphore>,
}

/// Memory for whole files, first come, first served.
struct Lane {
    part_bytes: usize,
    parts: Arc<Semaphore>,
}

/// A file on its way in.
pub struct Spool {
    claim: Claim,
    head: Vec<u8>,
    /// It has no name, so not even a killed process leaves it behind.
    rest: Option<File>,
}

/// One file's part of its sender's share.
struct Claim {
    app: App,
    sender: Origin,
    bytes: usize,
    turns: Arc<Semaphore>,
}

pub struct Received {
    pub content: Bytes,
    /// When the last byte arrived.
    pub at: Time,
    pub room: Room,
}

/// Leave to hold a file in memory. Keep it for as long as the file, since others may be waiting for it.
#[derive(Clone, Debug, Default)]
pub struct Room {
    _permits: Option<Arc<[OwnedSemaphorePermit; 2]>>,
}

impl Intake {
    pub fn new(limits: &IntakeLimits) -> Self {
        Self {
            incoming: Mutex::default(),
            usual: Lane::new(limits.usual_memory),
            large: Lane::new(limits.large_memory),
            checks: Arc::new(Semaphore::new(cores())),
            large_unpacking: Arc::new(Semaphore::new(cores().div_ceil(2))),
            forms: Arc::new(Semaphore::new(limits.form_memory)),
        }
    }

    /// How many files are on their way in, and how many bytes of them have arrived.
    pub fn load(&self) -> (usize, usize) {
        let incoming = self.incoming();
        (incoming.by_sender.values().map(|share| share.files).sum(), incoming.bytes)
    }

    /// Leave to ask for a core. A rush queues here, so that scoring and logins do not wait behind all of it.
    pub(super) async fn check(&self) -> Result<OwnedSemaphorePermit> {
        acquire(&self.checks, 1).await
    }

    /// Leave to unpack more than is usual. Half the cores stay free for everyone else.
    pub(super) async fn unpack_large(&self) -> Result<OwnedSemaphorePermit> {
        acquire(&self.large_unpacking, 1).await
    }

    fn incoming(&self) -> MutexGuard<'_, Incoming> {
        self.incoming.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Room {
    /// For a file that comes from the file store, and so is whole already.
    pub(super) async fn for_stored(app: &App, sender: UserId, bytes: usize) -> Result<Self> {
        let mut claim = Claim::new(app, Origin::Person(sender))?;
        claim.grow(bytes)?;
        claim.room_in_time().await
    }
}

impl Lane {
    fn new(bytes: usize) -> Self {
        Self { part_bytes: bytes.div_ceil(PARTS_OF_A_LANE), parts: Arc::new(Semaphore::new(PARTS_OF_A_LANE)) }
    }

    /// A file larger than the lane has it to itself.
    async fn enter(&self, bytes: usize) -> Result<OwnedSemaphorePermit> {
        acquire(&self.parts, bytes.div_ceil(self.part_bytes).clamp(1, PARTS_OF_A_LANE) as u32).await
    }
}

impl Spool {
    pub fn open(app: &App, sender: Origin) -> Result<Self> {
        Ok(Self { claim: Claim::new(app, sender)?, head: Vec::new(), rest: None })
    }

    pub fn bytes(&self) -> usize {
        self.claim.bytes
    }

    pub async fn write(&mut self, chunk: &[u8]) -> Result<()> {
        self.claim.grow(chunk.len())?;
        if self.claim.bytes <= HEAD_BYTES {
            self.head.extend_from_slice(chunk);
            return Ok(());
        }
        let rest = match &mut self.rest {
            Some(rest) => rest,
            None => self.rest.insert(scratch_file(&self.claim.app).await?),
        };
        rest.write_all(chunk).await.map_err(disk_failed)
    }

    /// Notes the time, and then waits for memory.
    pub async fn finish(self) -> Result<Received> {
        let Self { claim, head: mut content, rest } = self;
        let at = claim.app.now();
        let room = claim.room_in_time().await?;
        if let Some(mut rest) = rest {
            rest.flush().await.map_err(disk_failed)?;
            let mut rest = rest.into_std().await;
            content.reserve_exact(claim.bytes - content.len());
            let read = move || rest.rewind().and_then(|()| rest.read_to_end(&mut content)).map(|_| content);
            content = on_disk(read).await?;
        }
        Ok(Received { content: content.into(), at, room })
    }
}

impl Claim {
    fn new(app: &App, sender: Origin) -> Result<Self> {
        let mut incoming = app.intake.incoming();
        // Every claim and every room holds its sender's turns.
        incoming.by_sender.retain(|_, share| Arc::strong_count(&share.turns) > 1);
        let first = || Share { files: 0, bytes: 0, turns: Arc::new(Semaphore::new(TURNS_PER_PERSON)) };
        let share = incoming.by_sender.entry(sender).or_insert_with(first);
        if share.files >= app.limits().intake.files_per_person {
            return Err(too_much_at_once());
        }
        share.files += 1;
        Ok(Self { app: app.clone(), sender, bytes: 0, turns: share.turns.clone() })
    }

    fn grow(&mut self, more: usize) -> Result<()> {
        let limits = &self.app.limits().intake;
        let Incoming { bytes: everyones, by_sender } = &mut *self.app.intake.incoming();
        let own = &mut by_sender.get_mut(&self.sender).context("a claim has no share")?.bytes;
        if *own + more > limits.bytes_per_person {
            return Err(too_much_at_once());
        }
        // However much the others hold, one file of the usual size gets in.
        if *everyones + more > limits.spool_bytes && *own + more > limits.usual_bytes {
            return Err(busy().into());
        }
        for count in [everyones, own, &mut self.bytes] {
            *count += more;
        }
        Ok(())
    }

    async fn room_in_time(&self) -> Result<Room> {
        tokio::time::timeout(self.app.limits().intake.longest_wait, self.room()).await.map_err(|_| busy())?
    }

    async fn room(&self) -> Result<Room> {
        let intake = &self.app.intake;
        let is_usual = self.bytes <= self.app.limits().intake.usual_bytes;
        let turn = acquire(&self.turns, 1).await?;
        let memory = if is_usual { &intake.usual } else { &intake.large }.enter(self.bytes).await?;
        Ok(Room { _permits: Some(Arc::new([turn, memory])) })
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let mut incoming = self.app.intake.incoming();
        incoming.bytes -= self.bytes;
        let Some(share) = incoming.by_sender.get_mut(&self.sender) else { return };
        share.bytes -= self.bytes;
        share.files -= 1;
    }
}

async fn acquire(semaphore: &Arc<Semaphore>, permits: u32) -> Result<OwnedSemaphorePermit> {
    Ok(semaphore.clone().acquire_many_owned(permits).await.context("the server is stopping")?)
}

/// The system's temporary folder may be memory, so it serves only a process that has no data folder.
async fn scratch_file(app: &App) -> Result<File> {
    let data = app.settings.data.clone();
    let create = move || if data.is_dir() { tempfile::tempfile_in(data) } else { tempfile::tempfile() };
    on_disk(create).await.map(File::from_std)
}

async fn on_disk<T: Send + 'static>(work: impl FnOnce() -> io::Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.context("the server is stopping")?.map_err(disk_failed)
}

fn disk_failed(error: io::Error) -> Error {
    anyhow::Error::new(error).context("cannot spool a file").context(Outage::NotAccepted).into()
}

pub(crate) fn busy() -> Refusal {
    let detail = "The server has too much in hand. This was not accepted, and nothing was charged. \
                  Send it again in a moment.";
    Refusal { retry_after: Some(RETRY_AFTER), ..Refusal::new(Kind::Busy, "busy", detail) }
}

fn too_much_at_once() -> Error {
    let detail = "You are sending too much at once. This was not accepted, and nothing was charged. \
                  Let your other uploads finish first.";
    Refusal { retry_after: Some(RETRY_AFTER), ..Refusal::new(Kind::TooMany, "too_much_at_once", detail) }
        .into()
}
