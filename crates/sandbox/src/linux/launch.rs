//! Starts bubblewrap, talks to the sandbox's first process, and ends both.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, PipeReader, Read, Write};
use std::os::fd::{OwnedFd, RawFd};
use std::os::unix::fs::fchown;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use command_fds::{CommandFdExt, FdMapping};
use rustix::fs::OFlags;
use rustix::process::{self, Pid, PidfdFlags, Resource, Rlimit, Signal};

use super::runtime::Software;
use super::view::View;
use super::{Confinement, NOBODY, space};
use crate::{Error, Job, Limits};

/// The sandbox's first process, whose standard input is a socket to us. It says when the mounts
/// stand, waits for the job's files, runs the program and reports its status. It then stays, so that
/// what the program left behind can still be counted. When it dies, the kernel kills all the others.
const FIRST_PROCESS: &str = r#"trap : INT
echo >&0 && read -r _ && cd "$0" || exit
"$@" </dev/null
echo $? >&0
read -r _"#;

/// Sets the environment and executes the command, so that neither can affect the first process.
pub(super) const EXECUTOR: &str = "/usr/bin/env";

const START_TIMEOUT: Duration = Duration::from_secs(60);
const OPEN_FILES: u64 = 4096;
/// Enough for the server, and the thread that enforces the limits, to come first.
const NICENESS: i32 = 5;

/// A process group that is killed when this is dropped, or when we die. Bubblewrap dies with us too,
/// but if that happens while it starts, it leaves a child that waits for ever.
struct Group {
    leader: Child,
}

impl Group {
    fn new() -> io::Result<Group> {
        let mut leader = Command::new("/bin/sh");
        leader.args(["-c", "read -r _; kill -KILL 0"]).env_clear().process_group(0).stdin(Stdio::piped());
        Ok(Group { leader: leader.spawn()? })
    }

    /// Waiting closes the leader's input first.
    fn end(&mut self) -> io::Result<()> {
        self.leader.wait().map(drop)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let _ = self.end();
    }
}

pub(super) struct Launched {
    group: Group,
    bubblewrap: Child,
    first: Option<(Pid, OwnedFd)>,
    pub(super) control: BufReader<UnixStream>,
    pub(super) stdout: PipeReader,
    pub(super) stderr: PipeReader,
}

impl Launched {
    /// Returns once the sandbox stands, with the program held back.
    pub(super) fn start(
        confinement: &Confinement,
        job: &Job<'_>,
        view: &View,
        software: &Software,
    ) -> Result<Launched, Error> {
        if job.argv.is_empty() {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "the command is empty").into());
        }
        let (control, their_control) = UnixStream::pair()?;
        control.set_read_timeout(Some(START_TIMEOUT))?;
        let (stdout, their_stdout) = io::pipe()?;
        let (stderr, their_stderr) = io::pipe()?;
        let (information, their_information) = io::pipe()?;
        let (their_filter, mut filter) = io::pipe()?;
        filter.write_all(&confinement.filter)?;
        drop(filter);
        if confinement.as_root {
            // Only a pipe's owner can open it again as /dev/stdout.
            fchown(&stdout, Some(NOBODY), Some(NOBODY))?;
            fchown(&stderr, Some(NOBODY), Some(NOBODY))?;
        }

        let mut descriptors = vec![
            FdMapping { parent_fd: their_filter.into(), child_fd: 3 },
            FdMapping { parent_fd: their_information.into(), child_fd: 4 },
        ];
        for &child_fd in &confinement.inherited {
            descriptors.push(FdMapping { parent_fd: File::open("/dev/null")?.into(), child_fd });
        }
        let group = Group::new()?;
        let bubblewrap = command(confinement.as_root, job, view, software)
            .process_group(group.leader.id().cast_signed())
            .stdin(OwnedFd::from(their_control))
            .stdout(their_stdout)
            .stderr(their_stderr)
            .fd_mappings(descriptors)
            .map_err(io::Error::other)?
            .spawn()?;

        let mut launched =
            Launched { group, bubblewrap, first: None, control: BufReader::new(control), stdout, stderr };
        match launched.prepare(information, confinement.as_root, &job.limits) {
            Ok(()) => Ok(launched),
            Err(error) => Err(Error::Start(launched.complaint().unwrap_or_else(|| error.to_string()))),
        }
    }

    fn prepare(&mut self, information: PipeReader, as_root: bool, limits: &Limits) -> io::Result<()> {
        let information: serde_json::Value = serde_json::from_reader(BufReader::new(information))?;
        let pid = information["child-pid"].as_i64().and_then(|pid| Pid::from_raw(pid.try_into().ok()?));
        let pid = pid.ok_or_else(|| io::Error::other("bubblewrap named no process"))?;
        self.first = Some((pid, process::pidfd_open(pid, PidfdFlags::empty())?));
        if as_root {
            map_every_account(pid)?;
            self.release()?;
        }
        self.next_line()?;
        restrain(pid, limits)
    }

    /// What bubblewrap said about its failure.
    fn complaint(&mut self) -> Option<String> {
        self.end().ok()?;
        let mut text = String::new();
        self.stderr.read_to_string(&mut text).ok()?;
        text.lines().next().map(String::from)
    }

    /// The sandbox's root folder, which stays readable through this handle after the sandbox's end.
    pub(super) fn root(&self) -> io::Result<File> {
        let (pid, _) = self.first.as_ref().ok_or(io::ErrorKind::NotFound)?;
        File::open(format!("/proc/{}/root", pid.as_raw_pid()))
    }

    /// Lets the sandbox go on from where it waits.
    pub(super) fn release(&mut self) -> io::Result<()> {
        self.control.get_mut().write_all(b"\n")
    }

    /// The program's exit status, as a shell gives it.
    pub(super) fn status(&mut self) -> io::Result<i32> {
        self.next_line()?.trim().parse().map_err(io::Error::other)
    }

    fn next_line(&mut self) -> io::Result<String> {
        const LONGEST: u64 = 16;
        let mut line = String::new();
        match self.control.by_ref().take(LONGEST).read_line(&mut line)? {
            0 => Err(io::Error::other("its first process ended early")),
            _ => Ok(line),
        }
    }

    /// Kills every process and waits until all are gone: the first is the last that can be reaped.
    pub(super) fn end(&mut self) -> io::Result<()> {
        let signalled = self.first.take().map(|(_, first)| process::pidfd_send_signal(first, Signal::KILL));
        if signalled != Some(Ok(())) {
            self.group.end()?;
        }
        self.bubblewrap.wait().map(drop)
    }
}

impl Drop for Launched {
    fn drop(&mut self) {
        // Only another error leads here before the end, and that is the one to report.
        let _ = self.end();
    }
}

/// The descriptors that whatever started us left open, and that bubblewrap would pass on. Those up
/// to 4 are replaced anyway.
pub(super) fn inherited_descriptors() -> io::Result<Vec<RawFd>> {
    let inherited = |entry: fs::DirEntry| {
        let description = fs::read_to_string(entry.path()).ok()?;
        let flags = description.lines().find_map(|line| line.strip_prefix("flags:"))?;
        let flags = OFlags::from_bits_retain(u32::from_str_radix(flags.trim(), 8).ok()?);
        let number = entry.file_name().to_str()?.parse().ok()?;
        (number > 4 && !flags.contains(OFlags::CLOEXEC)).then_some(number)
    };
    Ok(fs::read_dir("/proc/self/fdinfo")?.flatten().filter_map(inherited).collect())
}

fn command(as_root: bool, job: &Job<'_>, view: &View, software: &Software) -> Command {
    let nobody = NOBODY.to_string();
    let mut command = Command::new("bwrap");
    command.args(["--unshare-all", "--unshare-user", "--hostname", "sandbox", "--clearenv", "--chdir", "/"]);
    command.args(["--new-session", "--die-with-parent", "--as-pid-1", "--cap-drop", "ALL"]);
    command.args(["--seccomp", "3", "--info-fd", "4"]);
    view.describe(space::capacity(job), &mut command);
    if as_root {
        // Root makes the mounts, since a runtime may lie where nobody else can reach it.
        command.args(["--userns-block-fd", "0", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]);
    } else {
        command.args(["--uid", &nobody, "--gid", &nobody]);
    }
    command.args(["--", "/bin/sh", "-c", FIRST_PROCESS, job.working_directory]);
    if as_root {
        command.args(["setpriv", "--reuid", &nobody, "--regid", &nobody, "--clear-groups"]);
        command.arg("--inh-caps=-setuid,-setgid");
    }
    command.args([EXECUTOR, "-i", "--"]).args(&software.environment);
    command.args(job.environment.iter().map(|(name, value)| format!("{name}={value}"))).args(&job.argv);
    command
}

/// Gives the new user namespace our users and groups. Bubblewrap would give it root alone.
fn map_every_account(pid: Pid) -> io::Result<()> {
    for map in ["uid_map", "gid_map"] {
        let mut ranges = String::new();
        for range in fs::read_to_string(format!("/proc/self/{map}"))?.lines() {
            if let [first, _, count] = range.split_whitespace().collect::<Vec<_>>()[..] {
                ranges += &format!("{first} {first} {count}\n");
            }
        }
        fs::write(format!("/proc/{}/{map}", pid.as_raw_pid()), ranges)?;
    }
    Ok(())
}

/// Has the kernel bound what can grow too fast to watch. The program inherits all of it.
fn restrain(pid: Pid, limits: &Limits) -> io::Result<()> {
    // Well above the limit, so that the watch sees it passed and can name it.
    let processes = 2 * u64::from(limits.processes) + 16;
    for (resource, most) in
        [(Resource::Nproc, processes), (Resource::Nofile, OPEN_FILES), (Resource::Core, 0)]
    {
        let most = Some(process::getrlimit(resource).maximum.map_or(most, |ours| ours.min(most)));
        process::prlimit(Some(pid), resource, Rlimit { current: most, maximum: most })?;
    }
    process::setpriority_process(Some(pid), process::getpriority_process(Some(pid))?.max(NICENESS))?;
    // A host that runs out of memory kills the program before the server.
    fs::write(format!("/proc/{}/oom_score_adj", pid.as_raw_pid()), "1000")
}
