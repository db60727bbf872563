//! Every script here ends by itself, and stays small, even if the limit that it tests fails.

mod files;
mod isolation;
mod lifetime;
mod limits;
mod runtimes;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use tallyard_sandbox::{Ending, Job, Limits, Run, Runtime, Sandbox};
use tempfile::TempDir;

static SANDBOX: LazyLock<Sandbox> = LazyLock::new(|| Sandbox::probe().unwrap());
static SYSTEM: Runtime = Runtime { name: String::new(), folder: None };

fn script(text: &str) -> Job<'static> {
    Job {
        runtime: &SYSTEM,
        argv: ["sh", "-c", text].map(String::from).into(),
        working_directory: "/app/output",
        environment: Vec::new(),
        files: Vec::new(),
        folders: Vec::new(),
        collect: "/app/output",
        limits: Limits { time: Duration::from_secs(120), ..Limits::default() },
        cancel: None,
    }
}

fn run(job: &Job<'_>) -> Run {
    SANDBOX.run(job).unwrap()
}

/// What a run printed, having succeeded.
#[track_caller]
fn printed(run: Run) -> String {
    assert_eq!(run.ending, Ending::Exited(0), "{}", String::from_utf8_lossy(&run.stderr));
    String::from_utf8(run.stdout).unwrap()
}

/// A folder of the host that every user may read, so that only the sandbox can keep a program out.
fn host_folder(files: &[(&str, &str)]) -> TempDir {
    let top = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = top.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        for part in path.ancestors().take_while(|part| part.starts_with(top.path())) {
            fs::set_permissions(part, fs::Permissions::from_mode(0o777)).unwrap();
        }
    }
    top
}

fn runtime(folder: &Path) -> Runtime {
    Runtime { name: "test".to_owned(), folder: Some(folder.to_owned()) }
}
