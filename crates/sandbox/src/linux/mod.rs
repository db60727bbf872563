//! One run, from start to end.

mod filter;
mod launch;
mod runtime;
mod self_test;
mod space;
mod usage;
mod view;
mod watch;

use std::io::ErrorKind;
use std::os::fd::RawFd;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use rustix::process::Uid;

use crate::{Ending, Error, Job, Limit, Run, Unavailable};
use launch::Launched;
use runtime::Software;
use space::Space;
use view::View;
use watch::{Logs, Watch};

/// The user and group that programs run as when the caller is root. Root without capabilities would
/// still own the system's files and devices, and the kernel would not count its processes.
const NOBODY: u32 = 65534;

#[derive(Clone, Debug)]
pub(crate) struct Confinement {
    filter: Vec<u8>,
    as_root: bool,
    /// Programs find `/dev/null` under these numbers.
    inherited: Vec<RawFd>,
}

impl Confinement {
    pub(crate) fn probe() -> Result<Self, Unavailable> {
        let confinement = Confinement {
            filter: filter::compile().map_err(|error| Unavailable::SelfTestFailed(error.to_string()))?,
            as_root: rustix::process::geteuid() == Uid::ROOT,
            inherited: launch::inherited_descriptors()
                .map_err(|error| Unavailable::SelfTestFailed(format!("/proc: {error}")))?,
        };
        self_test::pass(&confinement)?;
        Ok(confinement)
    }

    pub(crate) fn run(&self, job: &Job<'_>, secret_folders: &[PathBuf]) -> Result<Run, Error> {
        match self.attempt(job, secret_folders) {
            // These come of the job's own names and arguments, so another attempt would end alike.
            Err(Error::Io(error))
                if matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::ArgumentListTooLong) =>
            {
                Ok(Run {
                    ending: Ending::NotStarted(error.to_string()),
                    stdout: Vec::new(),
                    stderr: Vec::new(),
                    files: Vec::new(),
                    elapsed: Duration::ZERO,
                })
            }
            other => other,
        }
    }

    fn attempt(&self, job: &Job<'_>, secret_folders: &[PathBuf]) -> Result<Run, Error> {
        let mut view = View::of_system();
        let software = Software::show(job.runtime, &mut view)?;
        view.hide(secret_folders);

        let mut launched = Launched::start(self, job, &view, &software)?;
        let space = Space::furnish(launched.root()?, job, &software, self.as_root)?;
        let watch = Watch::new(job, &space)?;

        let started = Instant::now();
        launched.release()?;
        let mut logs = Logs::default();
        let ending = watch.until_end(&mut launched, &mut logs)?;
        let elapsed = started.elapsed();
        launched.end()?;

        let mut ending = watch.settle(ending, &mut launched, &mut logs)?;
        let mut files = Vec::new();
        if let Ending::Exited(_) = ending {
            match space.collect(job.collect, job.limits.output)? {
                Some(collected) => files = collected,
                None => ending = Ending::Exceeded(Limit::Output),
            }
        }
        Ok(Run { ending, stdout: logs.stdout, stderr: logs.stderr, files, elapsed })
    }
}
