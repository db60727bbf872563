//! One answer for a crowd. While the same leaderboard is asked for without pause, by the same credentials or by
//! none, it is made anew in the background and everyone gets the latest copy. Any other request is answered
//! from the database, so whoever acts and then looks sees the effect, whichever process they reach.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes};
use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderMap, HeaderName, Method, StatusCode, header, request};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use moka::sync::Cache;
use tokio::sync::watch;

/// A longer gap between one answer and the next request ends a run of requests.
const PAUSE: Duration = Duration::from_millis(5);
/// The length of a run that makes a crowd.
const CROWD: u32 = 8;
/// A crowd's clients stall too, if only to read their answers. So a run of this length, or a crowd that has come
/// back, outlasts any pause that its copy does.
const LONG_RUN: u32 = 100;
/// Both ages count from when the work on a copy began.
const RENEW_AT: Duration = Duration::from_millis(35);
const OLDEST: Duration = Duration::from_millis(80);

/// All that an answer depends on, besides its address.
const VARYING: [HeaderName; 3] = [header::AUTHORIZATION, header::COOKIE, header::ACCEPT];

#[derive(Clone)]
pub struct Crowds(Cache<blake3::Hash, Arc<Demand>>);

impl Default for Crowds {
    fn default() -> Self {
        Self(Cache::builder().max_capacity(1_000).time_to_idle(Duration::from_secs(2)).build())
    }
}

/// For one address and one set of credentials.
#[derive(Default)]
struct Demand {
    run: Mutex<RunOfRequests>,
    shelf: watch::Sender<Shelf>,
}

#[derive(Default)]
pub struct RunOfRequests {
    length: u32,
    follows_a_crowd: bool,
    in_hand: u32,
    last_answer: Option<Instant>,
}

impl RunOfRequests {
    /// Counts a request that comes after this much silence, and tells whether it is one of a crowd.
    pub fn count(&mut self, silence: Duration) -> bool {
        let is_lasting = self.length > if self.follows_a_crowd { CROWD } else { LONG_RUN };
        if silence >= if is_lasting { OLDEST } else { PAUSE } {
            self.follows_a_crowd = silence < OLDEST && self.length > CROWD;
            self.length = 0;
        }
        self.length = self.length.saturating_add(1);
        self.length > CROWD
    }
}

#[derive(Default)]
struct Shelf {
    latest: Option<Arc<Copy>>,
    is_renewing: bool,
}

struct Copy {
    begun: Instant,
    /// `None` for an answer that is not to be shared, such as an error.
    answer: Option<(HeaderMap, Bytes)>,
}

pub async fn share_leaderboards(State(crowds): State<Crowds>, request: Request, next: Next) -> Response {
    let Some(key) = key_of(&request) else { return next.run(request).await };
    let demand = crowds.0.get_with(key, Arc::default);
    let turn = Turn::take(&demand);
    if !turn.is_in_crowd {
        return next.run(request).await;
    }
    let (head, body) = request.into_parts();
    match demand.recent_copy(&head, &next).await.and_then(|copy| copy.answer.clone()) {
        Some((headers, content)) => (headers, Body::from(content)).into_response(),
        None => next.run(Request::from_parts(head, body)).await,
    }
}

fn key_of(request: &Request) -> Option<blake3::Hash> {
    let address = request.uri().path_and_query()?;
    let route = request.extensions().get::<MatchedPath>()?;
    let is_board = route.as_str().split('/').any(|part| matches!(part, "leaderboards" | "overall"));
    let waits = address.query().is_some_and(|query| query.contains("wait"));
    (request.method() == Method::GET && is_board && !waits).then(|| {
        let mut hasher = blake3::Hasher::new();
        hasher.update(address.as_str().as_bytes());
        for name in &VARYING {
            for value in request.headers().get_all(name) {
                hasher.update(b"\n").update(name.as_str().as_bytes()).update(b":").update(value.as_bytes());
            }
        }
        hasher.finalize()
    })
}

impl Demand {
    fn run(&self) -> MutexGuard<'_, RunOfRequests> {
        self.run.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn recent_copy(self: &Arc<Self>, head: &request::Parts, next: &Next) -> Option<Arc<Copy>> {
        let arrival = Instant::now();
        let younger_than = |age, shelf: &Shelf| {
            shelf.latest.clone().filter(|copy| arrival.saturating_duration_since(copy.begun) < age)
        };
        loop {
            let (mut renews, mut usable) = (false, None);
            self.shelf.send_if_modified(|shelf| {
                renews = !shelf.is_renewing && younger_than(RENEW_AT, shelf).is_none();
                shelf.is_renewing |= renews;
                usable = younger_than(OLDEST, shelf);
                false
            });
            if renews {
                let renewal =
                    self.clone().renew(Request::from_parts(head.clone(), Body::empty()), next.clone());
                // On a thread of its own, a long page holds up none of the requests that get the last copy.
                tokio::task::spawn_blocking(|| tokio::runtime::Handle::current().block_on(renewal));
            }
            if usable.is_some() {
                return usable;
            }
            let mut shelf = self.shelf.subscribe();
            shelf.wait_for(|shelf| !shelf.is_renewing || younger_than(OLDEST, shelf).is_some()).await.ok()?;
        }
    }

    async fn renew(self: Arc<Self>, request: Request, next: Next) {
        let begun = Instant::now();
        let (head, body) = next.run(request).await.into_parts();
        let is_shared = head.status == StatusCode::OK && !head.headers.contains_key(header::SET_COOKIE);
        let content = axum::body::to_bytes(body, usize::MAX).await.ok().filter(|_| is_shared);
        let copy = Copy { begun, answer: content.map(|content| (head.headers, content)) };
        self.shelf.send_replace(Shelf { latest: Some(Arc::new(copy)), is_renewing: false });
    }
}

/// A request in hand.
struct Turn<'a> {
    demand: &'a Demand,
    is_in_crowd: bool,
}

impl<'a> Turn<'a> {
    fn take(demand: &'a Demand) -> Self {
        let mut run = demand.run();
        let silence = match run.in_hand {
            0 => run.last_answer.map_or(Duration::MAX, |answered| answered.elapsed()),
            _ => Duration::ZERO,
        };
        run.in_hand += 1;
        Self { demand, is_in_crowd: run.count(silence) }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut run = self.demand.run();
        run.in_hand -= 1;
        run.last_answer = Some(Instant::now());
    }
}
