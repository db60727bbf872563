//! Runs an organizer's program without network, secrets or unbounded resources.
//!
//! Bubblewrap decides what the program sees. It limits nothing, and cgroups are seldom an ordinary
//! user's to make, so the calling thread measures the sandbox every few milliseconds and ends it at
//! a limit. The cost is a brief overshoot; the gain is that the limits hold for all processes
//! together, on any account, and that the one that was passed has a name.

mod job;

use std::io;
use std::path::PathBuf;

pub use job::{Ending, Job, Limit, Limits, Run, Runtime};

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
use linux::Confinement;

#[cfg(not(target_os = "linux"))]
mod unsupported;
#[cfg(not(target_os = "linux"))]
use unsupported::Confinement;

/// Proof that this machine can confine a program, and the only way to run one.
#[derive(Clone, Debug)]
pub struct Sandbox {
    confinement: Confinement,
    secret_folders: Vec<PathBuf>,
}

impl Sandbox {
    /// Runs a confined self-test.
    pub fn probe() -> Result<Sandbox, Unavailable> {
        Confinement::probe().map(|confinement| Sandbox { confinement, secret_folders: Vec::new() })
    }

    /// Keeps these folders or files out of sight even where they lie in the system or a runtime.
    #[must_use]
    pub fn hiding(mut self, secret_folders: &[PathBuf]) -> Sandbox {
        self.secret_folders.extend_from_slice(secret_folders);
        self
    }

    /// Blocks until the program and every process that it started are gone.
    pub fn run(&self, job: &Job<'_>) -> Result<Run, Error> {
        self.confinement.run(job, &self.secret_folders)
    }
}

/// Why programs cannot run here, worded for the operator.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Unavailable {
    #[error("scoring programs run only on Linux, with bubblewrap; on Windows, use WSL 2")]
    NotLinux,
    #[error(
        "scoring programs need bubblewrap 0.7 or later, and `bwrap` is not on the PATH; \
         install it, for instance with `apt install bubblewrap`"
    )]
    NotInstalled,
    #[error(
        "the sandbox for scoring programs failed its self-test ({0}); it needs bubblewrap 0.7 or \
         later and user namespaces, which Ubuntu 24.04 and Docker block until you allow them: \
         see docs/sandbox.md"
    )]
    SelfTestFailed(String),
}

/// A fault of the host and not of the program, so another attempt may succeed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the folder {} of the runtime `{name}` cannot be used: {cause}", folder.display())]
    Runtime { name: String, folder: PathBuf, cause: io::Error },
    #[error("the sandbox did not start: {0}")]
    Start(String),
    #[error("the sandbox failed: {0}")]
    Io(#[from] io::Error),
}
