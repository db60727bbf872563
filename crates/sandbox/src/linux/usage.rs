//! Counts the threads and the memory of a sandbox's processes.

use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

/// The processes of one sandbox, from its own `/proc`.
pub(super) struct Processes(pub(super) File);

/// One look at them. Any may have ended since.
pub(super) struct Usage(Vec<Process>);

struct Process {
    folder: PathBuf,
    threads: u64,
    /// Counts in full the pages that it shares with others.
    resident: u64,
}

impl Processes {
    pub(super) fn usage(&self) -> io::Result<Usage> {
        let mut processes = Vec::new();
        for entry in fs::read_dir(format!("/proc/self/fd/{}", self.0.as_raw_fd()))? {
            let entry = entry?;
            // The first process is ours.
            if entry.file_name().to_str().and_then(|name| name.parse::<u32>().ok()).is_some_and(|id| id > 1) {
                processes.extend(Process::read(entry.path()).or_else(|| Process::headless(&entry.path())));
            }
        }
        Ok(Usage(processes))
    }
}

impl Usage {
    pub(super) fn threads(&self) -> u64 {
        self.0.iter().map(|process| process.threads).sum()
    }

    /// Forked workers share most of their pages. Dividing those fairly is slow, so it is done only
    /// when the quick sum is too large.
    pub(super) fn memory_exceeds(&self, limit: u64) -> bool {
        self.0.iter().map(|process| process.resident).sum::<u64>() > limit
            && self.0.iter().map(Process::share).sum::<u64>() > limit
    }
}

impl Process {
    fn read(folder: PathBuf) -> Option<Process> {
        let status = read(&folder, "status").ok()?;
        let resident = bytes(&status, &["RssAnon", "RssShmem", "VmSwap", "VmPTE"])?;
        Some(Process { threads: field(&status, "Threads")?, resident, folder })
    }

    /// A process whose main thread has ended shows its memory only through another thread. With none,
    /// it still takes a place in the kernel's table until its parent collects it.
    fn headless(folder: &Path) -> Option<Process> {
        let mut threads = fs::read_dir(folder.join("task")).ok()?.flatten();
        let ended = || Process { folder: folder.to_owned(), threads: 1, resident: 0 };
        Some(threads.find_map(|thread| Process::read(thread.path())).unwrap_or_else(ended))
    }

    fn share(&self) -> u64 {
        match read(&self.folder, "smaps_rollup") {
            Ok(pages) => bytes(&pages, &["Pss_Anon", "Pss_Shmem", "SwapPss"]).unwrap_or(self.resident),
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => self.resident,
            Err(_) => 0,
        }
    }
}

/// A process chooses its own name, which need not be UTF-8.
fn read(folder: &Path, name: &str) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&fs::read(folder.join(name))?).into_owned())
}

fn bytes(table: &str, names: &[&str]) -> Option<u64> {
    names.iter().map(|name| Some(field(table, name)? << 10)).sum()
}

/// The number in a line such as `RssAnon:  1024 kB`.
fn field(table: &str, name: &str) -> Option<u64> {
    let value = table.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))?;
    value.split_whitespace().next()?.parse().ok()
}
