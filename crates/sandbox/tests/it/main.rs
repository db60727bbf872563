//! The tests under `confined` need bubblewrap: `cargo test -- --ignored confined::`.

#[cfg(target_os = "linux")]
mod confined;

use std::process::Command;

use tallyard_sandbox::Sandbox;

const IN_CHILD: &str = "TALLYARD_TEST_CHILD";

/// The current test again, in a process of its own, where [`in_child`] holds.
fn child() -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    let thread = std::thread::current();
    command.args([thread.name().unwrap(), "--exact", "--include-ignored", "--nocapture"]).env(IN_CHILD, "1");
    command
}

fn in_child() -> bool {
    std::env::var_os(IN_CHILD).is_some()
}

#[test]
fn without_bubblewrap_the_probe_says_what_is_needed() {
    if in_child() {
        return println!("{}", Sandbox::probe().unwrap_err());
    }
    let empty = tempfile::tempdir().unwrap();
    let said = String::from_utf8(child().env("PATH", empty.path()).output().unwrap().stdout).unwrap();
    let advice = if cfg!(target_os = "linux") { "`apt install bubblewrap`" } else { "only on Linux" };
    assert!(said.contains(advice), "{said}");
}
