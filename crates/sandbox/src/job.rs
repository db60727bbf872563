//! What goes into a run and what comes out of it.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

/// The software that a program may use.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Runtime {
    pub name: String,
    /// A virtual environment, a conda environment or the like. It is shown read-only at its own
    /// path, and its `bin` comes first on the `PATH`. `None` is the system alone.
    pub folder: Option<PathBuf>,
}

/// What a program and all the processes that it starts may use together. Sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Wall time.
    pub time: Duration,
    /// Memory in use, not address space: numerical libraries reserve far more than they touch.
    pub memory: u64,
    /// Processes and threads at one time.
    pub processes: u32,
    /// Files written, on top of those that the job brings.
    pub disk: u64,
    /// The files that come back.
    pub output: u64,
    /// Standard output, and standard error, each.
    pub log: usize,
}

impl Limits {
    /// The files, folders and links that a program may add. More is [`Limit::Disk`].
    pub const FILES: u64 = 50_000;
    /// The files, folders and links in the collected folder. More is [`Limit::Output`].
    pub const OUTPUT_FILES: usize = 10_000;
}

impl Default for Limits {
    fn default() -> Self {
        Limits {
            time: Duration::from_secs(600),
            memory: 4 << 30,
            processes: 512,
            disk: 1 << 30,
            output: 64 << 20,
            log: 8 << 20,
        }
    }
}

/// One command, and the files around it. Paths are absolute paths in the sandbox.
pub struct Job<'a> {
    pub runtime: &'a Runtime,
    /// The command and its arguments. No shell reads them.
    pub argv: Vec<String>,
    pub working_directory: &'a str,
    /// Added to a small fixed environment, whose values it may replace.
    pub environment: Vec<(String, String)>,
    /// The program gets copies, which it may change or execute.
    pub files: Vec<(String, &'a [u8])>,
    /// Empty writable folders.
    pub folders: Vec<String>,
    /// The folder whose regular files come back.
    pub collect: &'a str,
    pub limits: Limits,
    /// Ends the run once it is set.
    pub cancel: Option<&'a AtomicBool>,
}

#[derive(Clone, Debug)]
pub struct Run {
    pub ending: Ending,
    /// Up to [`Limits::log`] bytes, from the beginning.
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// Named from the collected folder, in order. Empty unless the program exited by itself.
    pub files: Vec<(String, Vec<u8>)>,
    /// The program's own time, without that of making the sandbox.
    pub elapsed: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    /// As in a shell, exiting with 128 plus a signal's number cannot be told from that signal.
    Signalled(i32),
    /// The command could not be executed, or the job's files could not be laid out; with the cause.
    NotStarted(String),
    Cancelled,
    Exceeded(Limit),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Time,
    Memory,
    Processes,
    Disk,
    Output,
    Log,
}
