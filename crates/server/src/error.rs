//! The error of every use case: a refusal worded for the user, or an internal cause that is only logged.

use std::time::Duration;

use tallyard_scorer::{Problem, Problems};

use crate::store::ids::SubmissionId;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Unauthenticated,
    Forbidden,
    NotFound,
    Conflict,
    TooLarge,
    Invalid,
    TooMany,
    Stalled,
    Busy,
}

/// A failure that will pass. As the context of an internal cause, it is what the user is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Outage {
    #[error("The server cannot use its database just now. Please try again in a moment.")]
    Database,
    #[error("The server cannot use its file store just now. Please try again in a moment.")]
    Store,
    #[error("The server cannot load this competition just now. Please try again later.")]
    Competition,
    #[error("The server took too long to answer. Please try again in a moment.")]
    Overdue,
    #[error(
        "The server cannot take uploads just now. This one was not accepted, and nothing was charged. \
         Send it again in a moment."
    )]
    NotAccepted,
    #[error(
        "The server cannot tell whether this was saved. Look again in a moment. \
         An upload can safely be sent again: it will not be charged twice."
    )]
    Unconfirmed,
    #[error("The upload was accepted as submission {0}, but the server cannot show it just now.")]
    Accepted(SubmissionId),
}

impl Outage {
    /// Stable, for programs.
    pub fn code(self) -> &'static str {
        match self {
            Self::Database | Self::Store | Self::Competition | Self::Overdue => "unavailable",
            Self::NotAccepted => "not_accepted",
            Self::Unconfirmed => "outcome_unknown",
            Self::Accepted(_) => "accepted_not_shown",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Refusal {
    pub kind: Kind,
    /// Stable, for programs.
    pub code: &'static str,
    pub detail: String,
    pub problems: Vec<Fault>,
    /// How many more problems there were than are listed.
    pub omitted: usize,
    pub retry_after: Option<Duration>,
    /// The saved revision that waits for a re-score to be confirmed.
    pub revision: Option<i64>,
}

/// One thing that is wrong, or worth a warning, and where.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
pub struct Fault {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subtask: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    pub message: String,
}

impl Fault {
    pub fn new(subtask: Option<&str>, message: impl Into<String>) -> Self {
        Self { subtask: subtask.map(str::to_owned), message: message.into(), ..Self::default() }
    }

    pub fn list(subtask: Option<&str>, problems: &Problems) -> Vec<Self> {
        let place = |problem: &Problem| Self {
            file: problem.file.clone(),
            line: problem.line,
            ..Self::new(subtask, &problem.message)
        };
        problems.iter().map(place).collect()
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if let Some(subtask) = &self.subtask {
            write!(formatter, "[{subtask}] ")?;
        }
        Problem { file: self.file.clone(), line: self.line, message: self.message.clone() }.fmt(formatter)
    }
}

impl Refusal {
    pub fn new(kind: Kind, code: &'static str, detail: impl Into<String>) -> Self {
        Self {
            kind,
            code,
            detail: detail.into(),
            problems: Vec::new(),
            omitted: 0,
            retry_after: None,
            revision: None,
        }
    }

    pub fn with_problems(self, problems: &Problems) -> Self {
        Self { problems: Fault::list(None, problems), omitted: problems.omitted(), ..self }
    }
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.detail)?;
        self.problems.iter().try_for_each(|problem| write!(formatter, "\n  {problem}"))
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Refused(Box<Refusal>),
    #[error(transparent)]
    Internal(#[from] anyhow::Error),
}

impl Error {
    pub fn login_needed() -> Self {
        Refusal::new(Kind::Unauthenticated, "login_needed", "Log in, or send an API token, to do this.")
            .into()
    }

    pub fn forbidden(code: &'static str, detail: impl Into<String>) -> Self {
        Refusal::new(Kind::Forbidden, code, detail).into()
    }

    /// `what` completes "There is no ...".
    pub fn not_found(what: impl std::fmt::Display) -> Self {
        Refusal::new(Kind::NotFound, "not_found", format!("There is no {what}.")).into()
    }

    pub fn conflict(code: &'static str, detail: impl Into<String>) -> Self {
        Refusal::new(Kind::Conflict, code, detail).into()
    }

    pub fn invalid(code: &'static str, detail: impl Into<String>) -> Self {
        Refusal::new(Kind::Invalid, code, detail).into()
    }

    pub fn outage(&self) -> Option<Outage> {
        let Self::Internal(cause) = self else { return None };
        cause.downcast_ref().copied().or_else(|| cause.downcast_ref::<Self>()?.outage())
    }

    /// Tells the user `outage`, whatever the cause.
    pub fn told_as(self, outage: Outage) -> Self {
        Self::Internal(anyhow::Error::new(self).context(outage))
    }
}

/// Leaves out the panic's message, which can quote gold. The log has its place in the code.
pub fn panicked(_: tokio::task::JoinError) -> Error {
    anyhow::anyhow!("a task panicked").into()
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(Box::new(refusal))
    }
}

impl From<tallyard_competition::archive::ArchiveError> for Error {
    fn from(error: tallyard_competition::archive::ArchiveError) -> Self {
        let kind = if error.is_too_large() { Kind::TooLarge } else { Kind::Invalid };
        Refusal::new(kind, error.code(), error.to_string()).into()
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        const NUL_IN_TEXT: &str = "22021";
        if error.as_database_error().and_then(|error| error.code()).is_some_and(|code| code == NUL_IN_TEXT) {
            return Self::invalid("invalid_text", "Text cannot hold a NUL character.");
        }
        let is_passing = is_passing(&error);
        let cause = anyhow::Error::new(error);
        Self::Internal(if is_passing {
            cause.context(Outage::Database)
        } else {
            cause.context("the database failed")
        })
    }
}

/// Whether the fault is in the database's circumstances, and not in the statement.
fn is_passing(error: &sqlx::Error) -> bool {
    use sqlx::Error::{Database, Io, PoolClosed, PoolTimedOut, Tls};
    // Connections, read-only and idle transactions, deadlocks, resources, locks, shutdowns, input and output.
    const POSTGRES: [&str; 8] = ["08", "25006", "25P03", "40", "53", "55P03", "57", "58"];
    // BUSY, LOCKED, IOERR, FULL and CANTOPEN, which are the low byte of their extended codes.
    const SQLITE: [u32; 5] = [5, 6, 10, 13, 14];
    let Database(error) = error else { return matches!(error, Io(_) | Tls(_) | PoolTimedOut | PoolClosed) };
    let code = error.code().unwrap_or_default();
    match error.try_downcast_ref::<sqlx::sqlite::SqliteError>() {
        Some(_) => code.parse::<u32>().is_ok_and(|code| SQLITE.contains(&(code & 0xff))),
        None => POSTGRES.iter().any(|class| code.starts_with(class)),
    }
}

impl From<object_store::Error> for Error {
    fn from(error: object_store::Error) -> Self {
        let is_lost = matches!(error, object_store::Error::NotFound { .. });
        let cause = anyhow::Error::new(error);
        Self::Internal(if is_lost {
            cause.context("a stored file is missing")
        } else {
            cause.context(Outage::Store)
        })
    }
}
