//! Keeps a running program's logs, and holds it to its limits.

use std::io::{self, PipeReader, Read};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::retry_on_intr;

use super::launch::{EXECUTOR, Launched};
use super::space::{Space, Stored};
use super::usage::Processes;
use crate::{Ending, Job, Limit, Limits};

/// The time between two measurements. The program's end wakes the watch at once.
const INTERVAL: Duration = Duration::from_millis(10);

/// A child that is about to execute a command shows all its parent's memory as its own for a moment.
const LOOKS_OVER_MEMORY: u32 = 3;

#[derive(Default)]
pub(super) struct Logs {
    pub(super) stdout: Vec<u8>,
    pub(super) stderr: Vec<u8>,
}

pub(super) struct Watch<'a> {
    job: &'a Job<'a>,
    space: &'a Space,
    processes: Processes,
    brought: Stored,
}

impl<'a> Watch<'a> {
    pub(super) fn new(job: &'a Job<'a>, space: &'a Space) -> io::Result<Self> {
        Ok(Watch { job, space, processes: Processes(space.processes()?), brought: space.stored()? })
    }

    /// Returns when the program has ended or has to be ended.
    pub(super) fn until_end(&self, launched: &mut Launched, logs: &mut Logs) -> io::Result<Ending> {
        let limits = &self.job.limits;
        let started = Instant::now();
        let mut next_look = started + INTERVAL;
        let mut looks_over_memory = 0;
        loop {
            let [ended, stdout, stderr] = wait(launched, next_look)?;
            if stdout {
                read_some(&mut launched.stdout, &mut logs.stdout)?;
            }
            if stderr {
                read_some(&mut launched.stderr, &mut logs.stderr)?;
            }
            if logs.stdout.len().max(logs.stderr.len()) > limits.log {
                return Ok(Ending::Exceeded(Limit::Log));
            }
            if !ended && Instant::now() < next_look {
                continue;
            }

            let usage = self.processes.usage()?;
            looks_over_memory = if usage.memory_exceeds(limits.memory) { looks_over_memory + 1 } else { 0 };
            return Ok(if usage.threads() > u64::from(limits.processes) {
                Ending::Exceeded(Limit::Processes)
            } else if looks_over_memory == LOOKS_OVER_MEMORY {
                Ending::Exceeded(Limit::Memory)
            } else if self.disk_is_exceeded()? {
                Ending::Exceeded(Limit::Disk)
            } else if ended {
                Ending::Exited(launched.status()?)
            } else if self.job.cancel.is_some_and(|cancel| cancel.load(Ordering::Relaxed)) {
                Ending::Cancelled
            } else if started.elapsed() > limits.time {
                Ending::Exceeded(Limit::Time)
            } else {
                next_look = Instant::now() + INTERVAL;
                continue;
            });
        }
    }

    fn disk_is_exceeded(&self) -> io::Result<bool> {
        let stored = self.space.stored()?;
        Ok(stored.bytes.saturating_sub(self.brought.bytes) > self.job.limits.disk
            || stored.files.saturating_sub(self.brought.files) > Limits::FILES)
    }

    /// Once every process is gone, completes the logs and works out what an exit status stands for.
    pub(super) fn settle(
        &self,
        ending: Ending,
        launched: &mut Launched,
        logs: &mut Logs,
    ) -> io::Result<Ending> {
        let mut too_long = false;
        for (pipe, log) in
            [(&mut launched.stdout, &mut logs.stdout), (&mut launched.stderr, &mut logs.stderr)]
        {
            pipe.read_to_end(log)?;
            too_long |= log.len() > self.job.limits.log;
            log.truncate(self.job.limits.log);
        }
        let Ending::Exited(status) = ending else { return Ok(ending) };
        let stderr = String::from_utf8_lossy(&logs.stderr);
        // Some builds of `env` sign their messages with their path and others with their name.
        let not_executed = stderr.strip_prefix(EXECUTOR).or_else(|| stderr.strip_prefix("env"));
        Ok(match (status, not_executed.and_then(|rest| rest.strip_prefix(": ")?.lines().next())) {
            _ if too_long => Ending::Exceeded(Limit::Log),
            (126 | 127, Some(cause)) => Ending::NotStarted(cause.to_owned()),
            (129..=192, _) => Ending::Signalled(status - 128),
            _ => ending,
        })
    }
}

/// Whether the first process, standard output and standard error have something to read.
fn wait(launched: &Launched, until: Instant) -> io::Result<[bool; 3]> {
    let timeout =
        Timespec::try_from(until.saturating_duration_since(Instant::now())).map_err(io::Error::other)?;
    let mut sources = [
        PollFd::new(launched.control.get_ref(), PollFlags::IN),
        PollFd::new(&launched.stdout, PollFlags::IN),
        PollFd::new(&launched.stderr, PollFlags::IN),
    ];
    retry_on_intr(|| poll(&mut sources, Some(&timeout)))?;
    Ok(sources.map(|source| !source.revents().is_empty()))
}

fn read_some(pipe: &mut PipeReader, log: &mut Vec<u8>) -> io::Result<()> {
    let mut buffer = [0; 64 << 10];
    let length = pipe.read(&mut buffer)?;
    log.extend_from_slice(&buffer[..length]);
    Ok(())
}
