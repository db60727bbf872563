//! Each limit stops a program, under its own name, and spares one that stays within it.

use std::time::Duration;

use tallyard_sandbox::{Ending, Job, Limit, Limits, Run};

use super::{printed, run, script};

const MIB: u64 = 1 << 20;
const SMALL: Limits = Limits {
    time: Duration::from_secs(120),
    memory: 64 * MIB,
    processes: 20,
    disk: 8 * MIB,
    output: MIB,
    log: 10_000,
};

fn limited(text: &str) -> Run {
    run(&Job { limits: SMALL, ..script(text) })
}

#[track_caller]
fn assert_exceeds(limit: Limit, text: &str) {
    let run = limited(text);
    assert_eq!(run.ending, Ending::Exceeded(limit), "{text}: {}", String::from_utf8_lossy(&run.stderr));
    assert!(run.files.is_empty());
}

/// Holds a buffer of this size for a few seconds, since nothing reads what it writes.
fn holder(mebibytes: u32) -> String {
    format!("dd if=/dev/zero bs={mebibytes}M count=1 2>/dev/null | sleep 4")
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_loop_runs_out_of_time_and_its_log_is_kept() {
    let limits = Limits { time: Duration::from_secs(1), ..SMALL };
    let run = run(&Job { limits, ..script("echo started; timeout 30 sh -c 'while :; do :; done'") });
    assert_eq!((run.ending, &*run.stdout), (Ending::Exceeded(Limit::Time), &b"started\n"[..]));
    assert!(run.elapsed >= limits.time);
}

#[test]
#[ignore = "needs bubblewrap"]
fn growing_without_end_runs_out_of_memory() {
    assert_exceeds(Limit::Memory, "head -c 512M /dev/zero | tail | sleep 20");
}

#[test]
#[ignore = "needs bubblewrap"]
fn memory_is_that_of_all_processes_together() {
    assert_eq!(printed(limited(&holder(30))), "");
    assert_exceeds(Limit::Memory, &format!("for _ in 1 2 3 4; do {} & done; wait", holder(30)));
}

#[test]
#[ignore = "needs bubblewrap"]
fn pages_that_forked_workers_share_count_once() {
    let text = r"held=$(head -c 10M /dev/zero | tr '\0' x)
        for _ in 1 2 3 4 5 6 7 8; do (sleep 1; true) & done; wait; echo ${#held}";
    assert_eq!(printed(limited(text)), "10485760\n");
}

#[test]
#[ignore = "needs bubblewrap"]
fn starting_many_processes_is_stopped() {
    assert_eq!(printed(limited("for _ in $(seq 15); do sleep 0.3 & done; wait")), "");
    assert_exceeds(Limit::Processes, "for _ in $(seq 200); do sleep 20 & done; wait");
    assert_exceeds(Limit::Processes, "for _ in $(seq 30); do (sleep 20 &); done");
}

#[test]
#[ignore = "needs bubblewrap"]
fn the_kernel_bounds_processes_between_two_measurements() {
    let text = "id -u; grep -e processes -e core /proc/self/limits | tr -s ' '";
    assert_eq!(
        printed(limited(text)),
        "65534\nMax core file size 0 0 bytes \nMax processes 56 56 processes \n"
    );
}

#[test]
#[ignore = "needs bubblewrap"]
fn filling_the_disk_is_stopped_wherever_it_is_done() {
    for folder in ["/tmp", "/dev/shm", "/app/output", "/"] {
        assert_exceeds(Limit::Disk, &format!("head -c 200M /dev/zero >{folder}/large"));
    }
    assert_exceeds(
        Limit::Disk,
        "for place in /tmp /dev/shm /app; do head -c 3M /dev/zero >$place/part; done",
    );
    assert_exceeds(Limit::Disk, "exec 3>large; rm large; head -c 20M /dev/zero >&3; sleep 20");
    assert_exceeds(Limit::Disk, "fallocate -l 20M /tmp/large");
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_program_that_only_speaks_of_a_full_disk_has_not_filled_it() {
    for text in ["echo 'bad label: No space left on device' >&2; exit 1", "fallocate -l 200M /tmp/large"] {
        let run = limited(text);
        assert!(String::from_utf8_lossy(&run.stderr).contains("No space left on device"), "{text}");
        assert_eq!(run.ending, Ending::Exited(1), "{text}");
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn empty_files_fill_the_disk_too() {
    assert_exceeds(Limit::Disk, &format!("cd /tmp; seq {} | xargs touch", Limits::FILES + 100));
}

#[test]
#[ignore = "needs bubblewrap"]
fn the_jobs_own_files_do_not_count_against_the_disk() {
    let input = vec![1; 100 << 20];
    let files = vec![("/app/input".to_owned(), &input[..])];
    let job = Job { files, limits: SMALL, ..script("head -c 7M /dev/zero >/tmp/own && wc -c </app/input") };
    assert_eq!(printed(run(&job)), format!("{}\n", input.len()));
}

#[test]
#[ignore = "needs bubblewrap"]
fn output_is_limited_in_size_number_and_depth() {
    assert_eq!(limited("head -c 1M /dev/zero >exact").files[0].1.len() as u64, MIB);
    assert_exceeds(Limit::Output, "head -c 1M /dev/zero >exact; echo >more");
    assert_exceeds(Limit::Output, "truncate -s 200M sparse");
    assert_exceeds(Limit::Output, "head -c 600K /dev/zero >one; ln one two");
    assert_exceeds(Limit::Output, &format!("seq {} | xargs touch", Limits::OUTPUT_FILES + 1));
    assert_exceeds(Limit::Output, "mkdir -p $(seq -f %0200g -s / 30)");
}

#[test]
#[ignore = "needs bubblewrap"]
fn printing_without_end_is_stopped_and_the_beginning_kept() {
    assert_eq!(printed(limited("yes | head -c 10000")).len(), SMALL.log);
    assert_exceeds(Limit::Log, "yes | head -c 10001");
    assert_exceeds(Limit::Log, "yes | head -c 100M >&2");
    let run = limited("yes | head -c 100M");
    assert_eq!((run.ending, run.stdout), (Ending::Exceeded(Limit::Log), b"y\n".repeat(SMALL.log / 2)));
}
