//! A server in a temporary folder, with a clock that the test sets.

pub mod client;
pub mod corpus;
pub mod page;
pub mod process;
pub mod routes;

use std::sync::Arc;

use axum::http::StatusCode;
use serde_json::json;
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tallyard::app::{App, Settings};
use tallyard::clock::{Clock, ManualClock};
use tallyard::limits::Limits;
use tallyard::service::accounts;
use tallyard::store::users::Role;
use tallyard::{http, worker};
use tallyard_scorer::Files;
use tempfile::TempDir;

pub use self::client::{Client, Reply};

/// The API's address of the test competition, and of its phases.
pub const COMPETITION: &str = "/api/v1/competitions/terms";
pub const OPEN: &str = "/api/v1/competitions/terms/phases/open";
pub const BLIND: &str = "/api/v1/competitions/terms/phases/blind";

pub struct TestApp {
    pub app: App,
    pub visitor: Client,
    clock: ManualClock,
    folder: Arc<TempDir>,
}

impl TestApp {
    pub async fn new() -> Self {
        Self::with(|_| {}).await
    }

    /// No worker runs until the test calls [`score`](Self::score) or [`start_worker`](Self::start_worker).
    pub async fn with(adjust: impl FnOnce(&mut Settings)) -> Self {
        let folder = Arc::new(TempDir::new().unwrap());
        let clock = ManualClock::default();
        let mut settings = Settings {
            data: folder.path().to_owned(),
            database_url: fresh_database().await,
            storage_url: None,
            public_url: "http://tallyard.test".to_owned(),
            limits: Limits::default(),
            connections: Default::default(),
            programs: Default::default(),
            clock: Clock::Manual(clock.clone()),
        };
        adjust(&mut settings);
        let app = App::open(settings).await.unwrap();
        let test = Self { visitor: Client::new(http::router(&app).unwrap()), app, clock, folder };
        test.set_time("2030-03-10T12:00:00Z");
        test
    }

    /// A server with the competition of [`corpus::DEFINITION`], and its organizer.
    pub async fn hosting() -> (Self, Client) {
        Self::hosting_as(corpus::DEFINITION).await
    }

    pub async fn hosting_as(definition: &str) -> (Self, Client) {
        let test = Self::new().await;
        let organizer = test.host(&corpus::competition(definition)).await;
        (test, organizer)
    }

    /// Creates the competition, and returns its organizer.
    pub async fn host(&self, folder: &Files) -> Client {
        let organizer = self.user("organizer", Role::Organizer).await;
        organizer.put_zip(COMPETITION, folder).await.expect(StatusCode::CREATED);
        organizer
    }

    /// Another process on the same database and files, with nothing in its memory.
    pub async fn second_process(&self) -> App {
        App::open(self.app.settings.clone()).await.unwrap()
    }

    /// Like [`second_process`](Self::second_process), with a router and settings of its own.
    pub async fn beside(&self, adjust: impl FnOnce(&mut Settings)) -> Self {
        let mut settings = self.app.settings.clone();
        adjust(&mut settings);
        let app = App::open(settings).await.unwrap();
        let visitor = Client::new(http::router(&app).unwrap());
        Self { app, visitor, clock: self.clock.clone(), folder: self.folder.clone() }
    }

    /// The person behind another process's client, asking this one.
    pub fn as_client(&self, client: &Client) -> Client {
        self.visitor.with_header("authorization", client.header("authorization"))
    }

    pub fn set_time(&self, time: &str) {
        self.clock.set(time.parse::<jiff::Timestamp>().unwrap().into());
    }

    pub fn advance(&self, seconds: u64) {
        self.clock.set(self.app.now().plus(std::time::Duration::from_secs(seconds)));
    }

    pub async fn user(&self, name: &str, role: Role) -> Client {
        let user = accounts::add_user(&self.app, name, role, None).await.unwrap();
        self.visitor.with_token(accounts::create_token(&self.app, &user, "test").await.unwrap().expose())
    }

    /// A new person who has founded a team of the same name.
    pub async fn team(&self, name: &str) -> Client {
        let founder = self.user(name, Role::Participant).await;
        founder
            .post(&format!("{COMPETITION}/teams"), json!({"name": name, "accept_terms": true}))
            .await
            .expect(StatusCode::CREATED);
        founder
    }

    /// A new person who has joined the team of `member`.
    pub async fn teammate(&self, name: &str, member: &Client) -> Client {
        let person = self.user(name, Role::Participant).await;
        let code = member.get(&format!("{COMPETITION}/team")).await.ok()["invite_code"].clone();
        person.put(&format!("{COMPETITION}/team"), json!({"code": code, "accept_terms": true})).await.ok();
        person
    }

    /// Works until the queue has nothing due.
    pub async fn score(&self) {
        while worker::work_once(&self.app).await.unwrap() {}
    }

    /// The worker ends with the test.
    pub fn start_worker(&self) {
        tokio::spawn(worker::run(self.app.clone(), Default::default()));
    }

    /// How many uploads are in the file store.
    pub fn stored_uploads(&self) -> usize {
        std::fs::read_dir(self.app.settings.data.join("files/uploads")).map_or(0, Iterator::count)
    }
}

/// An empty schema in the PostgreSQL of the test run; `None` for SQLite.
pub async fn fresh_database() -> Option<String> {
    let url = std::env::var("TALLYARD_TEST_DATABASE_URL").ok()?;
    let schema = format!("test_{}", tallyard::secret::random_code());
    let mut connection = PgConnection::connect(&url).await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(format!("CREATE SCHEMA {schema}"))).execute(&mut connection).await.unwrap();
    let separator = if url.contains('?') { '&' } else { '?' };
    Some(format!("{url}{separator}options=-c%20search_path%3D{schema}"))
}
