//! Nothing is left running.

use std::os::unix::process::parent_id;
use std::process::{self, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{fs, thread};

use tallyard_sandbox::{Ending, Job};

use super::{printed, run, script};

/// About a minute, in digits that mark the processes of one test.
fn marked_seconds(test: u32, process: u32) -> String {
    format!("60.{test}{process:08}")
}

/// Sleeps in the background, detached and deaf to polite signals.
fn two_sleepers(seconds: &str) -> String {
    format!("trap '' TERM HUP INT; sleep {seconds} & setsid sleep {seconds} &")
}

fn command_lines() -> impl Iterator<Item = String> {
    let processes = fs::read_dir("/proc").unwrap().flatten();
    processes.filter_map(|process| fs::read_to_string(process.path().join("cmdline")).ok())
}

fn sleepers(seconds: &str) -> usize {
    command_lines().filter(|line| *line == format!("sleep\0{seconds}\0")).count()
}

fn is_gone(seconds: &str) -> bool {
    !command_lines().any(|line| line.contains(seconds))
}

#[track_caller]
fn wait_until(condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(30));
        thread::sleep(Duration::from_millis(10));
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn what_a_program_leaves_in_the_background_ends_with_it() {
    let seconds = marked_seconds(1, process::id());
    let started = Instant::now();
    assert_eq!(printed(run(&script(&format!("{} sleep 0.2; echo done", two_sleepers(&seconds))))), "done\n");
    assert!(is_gone(&seconds) && started.elapsed() < Duration::from_secs(60));
}

#[test]
#[ignore = "needs bubblewrap"]
fn cancelling_ends_every_process() {
    let seconds = marked_seconds(2, process::id());
    let cancel = AtomicBool::new(false);
    let job = Job { cancel: Some(&cancel), ..script(&format!("{} wait", two_sleepers(&seconds))) };
    thread::scope(|scope| {
        let running = scope.spawn(|| run(&job));
        wait_until(|| sleepers(&seconds) == 2);
        cancel.store(true, Ordering::Relaxed);
        assert_eq!(running.join().unwrap().ending, Ending::Cancelled);
    });
    assert!(is_gone(&seconds));
}

#[test]
#[ignore = "needs bubblewrap"]
fn killing_the_server_ends_every_process() {
    if crate::in_child() {
        run(&script(&format!("{} wait", two_sleepers(&marked_seconds(3, parent_id())))));
        return;
    }
    let seconds = marked_seconds(3, process::id());
    let mut server = crate::child().stdout(Stdio::null()).spawn().unwrap();
    wait_until(|| sleepers(&seconds) == 2);
    server.kill().unwrap();
    server.wait().unwrap();
    wait_until(|| is_gone(&seconds));
}

#[test]
#[ignore = "needs bubblewrap"]
fn killing_the_server_while_a_sandbox_starts_leaves_nothing() {
    if crate::in_child() {
        let job = script(&format!(": {}", marked_seconds(4, parent_id())));
        return (0..1000).for_each(|_| drop(run(&job)));
    }
    for milliseconds in 50..90 {
        let mut server = crate::child().stdout(Stdio::null()).spawn().unwrap();
        thread::sleep(Duration::from_millis(milliseconds));
        server.kill().unwrap();
        server.wait().unwrap();
    }
    wait_until(|| is_gone(&marked_seconds(4, process::id())));
}
