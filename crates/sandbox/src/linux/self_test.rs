//! Checks from within that a sandbox starts and is closed.

use std::io::ErrorKind;
use std::time::Duration;

use super::Confinement;
use crate::{Ending, Error, Job, Limits, Runtime, Unavailable};

const CHECKS: &str = r#"fail() { echo "$1" >&2; exit 1; }
[ "$PPID" = 1 ] || fail "other processes are in sight"
[ ! -w /usr/bin ] || fail "the system is writable"
[ ! -e /var ] || fail "the host's files are in sight"
[ "$(readlink /proc/self/ns/net)" != "$1" ] || fail "the host's network is in reach"
grep -q '^CapEff:.0*$' /proc/self/status || fail "the program has capabilities"
grep -q '^Seccomp:.2' /proc/self/status || fail "system calls are not filtered"
cp question answer"#;

pub(super) fn pass(confinement: &Confinement) -> Result<(), Unavailable> {
    let failed = Unavailable::SelfTestFailed;
    let network =
        std::fs::read_link("/proc/self/ns/net").map_err(|error| failed(format!("/proc: {error}")))?;
    let job = Job {
        runtime: &Runtime { name: "system".to_owned(), folder: None },
        argv: ["sh", "-c", CHECKS, "self-test", &network.to_string_lossy()].map(String::from).into(),
        working_directory: "/test",
        environment: Vec::new(),
        files: vec![("/test/question".to_owned(), b"?")],
        folders: Vec::new(),
        collect: "/test",
        limits: Limits { time: Duration::from_secs(30), ..Limits::default() },
        cancel: None,
    };
    match confinement.run(&job, &[]) {
        Ok(run) if run.ending == Ending::Exited(0) && run.files.iter().any(|(name, _)| name == "answer") => {
            Ok(())
        }
        Ok(run) => Err(failed(format!("{:?}: {}", run.ending, String::from_utf8_lossy(&run.stderr).trim()))),
        Err(Error::Io(error)) if error.kind() == ErrorKind::NotFound => Err(Unavailable::NotInstalled),
        Err(error) => Err(failed(error.to_string())),
    }
}
