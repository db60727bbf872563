//! Time limits. A body may take as long as it needs while it keeps coming, and the time for the answer
//! runs from its last byte.

use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::BoxError;
use axum::body::{Body, BodyDataStream};
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures_util::{TryStreamExt, stream};
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::{Instant, timeout, timeout_at};

use super::lingering;
use crate::app::App;
use crate::error::{Error, Kind, Outage, Refusal};
use crate::service::intake;

/// What a body must bring within each `client_patience`. The slowest honest link is far faster.
const STRIDE: usize = 16 * 1024;
/// A form or JSON body up to this size takes nothing from the memory that long ones share.
const SHORT_FORM: usize = 64 * 1024;

/// Travels with every request that may have a body.
#[derive(Clone)]
pub struct Reception {
    pub app: App,
    progress: Arc<Mutex<Progress>>,
}

struct Progress {
    last_byte: Instant,
    is_spooled: bool,
    memory: Option<OwnedSemaphorePermit>,
    /// Why the body was cut off. The handler only sees that it broke.
    refusal: Option<Refusal>,
}

impl Reception {
    /// The body goes to disk, so it needs none of the memory for forms.
    pub fn mark_spooled(&self) {
        self.progress().is_spooled = true;
    }

    fn cut_off(&self, refusal: Refusal) -> BoxError {
        self.progress().refusal = Some(refusal);
        "the body was cut off".into()
    }

    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub async fn keep(State(app): State<App>, request: Request, next: Next) -> Response {
    let answer_time = app.limits().answer_time;
    let request = lingering::discard_unread(request, app.limits().lingering);
    if request.method().is_safe() {
        return timeout(answer_time, next.run(request)).await.unwrap_or_else(|_| overdue(Outage::Overdue));
    }
    let progress = Progress { last_byte: Instant::now(), is_spooled: false, memory: None, refusal: None };
    let reception = Reception { app, progress: Arc::new(Mutex::new(progress)) };
    let mut request = request.map(|body| Paced::wrap(body, reception.clone()));
    request.extensions_mut().insert(reception.clone());
    let mut answer = pin!(next.run(request));
    loop {
        let deadline = reception.progress().last_byte + answer_time;
        if deadline <= Instant::now() {
            return overdue(Outage::Unconfirmed);
        }
        if let Ok(response) = timeout_at(deadline, &mut answer).await {
            let refusal = reception.progress().refusal.take();
            return refusal.map_or(response, |refusal| Error::from(refusal).into_response());
        }
    }
}

fn overdue(outage: Outage) -> Response {
    Error::from(anyhow::anyhow!("the time for an answer ran out").context(outage)).into_response()
}

struct Paced {
    chunks: BodyDataStream,
    reception: Reception,
    bytes: usize,
    /// For the present stride. It is first set when the handler asks for the body.
    deadline: Option<Instant>,
}

impl Paced {
    fn wrap(body: Body, reception: Reception) -> Body {
        let paced = Self { chunks: body.into_data_stream(), reception, bytes: 0, deadline: None };
        Body::from_stream(stream::try_unfold(paced, |mut paced| async move {
            paced.next_chunk().await.map(|chunk| chunk.map(|chunk| (chunk, paced)))
        }))
    }

    async fn next_chunk(&mut self) -> Result<Option<Bytes>, BoxError> {
        let patience = self.reception.app.limits().client_patience;
        let deadline = *self.deadline.get_or_insert_with(|| Instant::now() + patience);
        let next = timeout_at(deadline, self.chunks.try_next()).await;
        let Some(chunk) = next.map_err(|_| self.reception.cut_off(stalled()))?? else { return Ok(None) };
        if self.bytes % STRIDE + chunk.len() >= STRIDE {
            self.deadline = None;
        }
        self.bytes += chunk.len();
        self.note(&chunk).ok_or_else(|| self.reception.cut_off(intake::busy()))?;
        Ok(Some(chunk))
    }

    /// `None` if there is no memory for it.
    fn note(&self, chunk: &[u8]) -> Option<()> {
        let mut progress = self.reception.progress();
        progress.last_byte = Instant::now();
        if self.bytes > SHORT_FORM && !progress.is_spooled {
            let forms = self.reception.app.intake.forms.clone();
            let more = forms.try_acquire_many_owned(chunk.len().try_into().ok()?).ok()?;
            match &mut progress.memory {
                Some(memory) => memory.merge(more),
                None => progress.memory = Some(more),
            }
        }
        Some(())
    }
}

fn stalled() -> Refusal {
    let detail = "The request stopped arriving. It was not accepted, and nothing was charged. Send it again.";
    Refusal::new(Kind::Stalled, "request_stalled", detail)
}
