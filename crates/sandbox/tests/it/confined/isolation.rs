//! What a program cannot see or reach.

use std::fs::File;
use std::io::ErrorKind;
use std::net::TcpListener;
use std::process::Command;

use command_fds::{CommandFdExt, FdMapping};
use tallyard_sandbox::{Ending, Job};

use super::{SANDBOX, host_folder, printed, run, runtime, script};

#[test]
#[ignore = "needs bubblewrap"]
fn a_file_outside_is_not_there() {
    let host = host_folder(&[("secret", "gold")]);
    let text = format!(
        "for path in {}/secret /home /root /var /opt /srv /sys /etc/shadow /usr/src /usr/local/etc; do
            [ ! -e $path ] || echo $path
        done",
        host.path().display()
    );
    assert_eq!(printed(run(&script(&text))), "");
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_file_that_the_caller_inherited_is_not_passed_on() {
    if crate::in_child() {
        assert_eq!(std::fs::read_to_string("/dev/fd/9").unwrap(), "gold");
        return assert_eq!(printed(run(&script("cat <&9; true"))), "");
    }
    let host = host_folder(&[("secret", "gold")]);
    let secret = FdMapping { parent_fd: File::open(host.path().join("secret")).unwrap().into(), child_fd: 9 };
    assert!(crate::child().fd_mappings(vec![secret]).unwrap().output().unwrap().status.success());
}

#[test]
#[ignore = "needs bubblewrap"]
fn secrets_within_a_runtime_are_covered() {
    let host = host_folder(&[("open", "open\n"), ("data/gold", "gold\n"), ("settings", "key\n")]);
    let path = host.path();
    let text =
        format!("cd {}; cat open data/gold settings; touch data/new && echo wrote; true", path.display());
    let job = Job { runtime: &runtime(path), ..script(&text) };
    assert_eq!(printed(run(&job)), "open\ngold\nkey\n");

    let hiding = SANDBOX.clone().hiding(&[path.join("data"), path.join("settings"), path.join("absent")]);
    assert_eq!(printed(hiding.run(&job).unwrap()), "open\n");
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_runtime_within_a_secret_folder_shows_only_itself() {
    let host = host_folder(&[("data/gold", "gold\n"), ("data/runtime/bin/tool", "#!/bin/sh\necho tool")]);
    let data = host.path().join("data");
    let text = format!("tool; ls {}", data.display());
    let job = Job { runtime: &runtime(&data.join("runtime")), ..script(&text) };
    assert_eq!(printed(SANDBOX.clone().hiding(&[data]).run(&job).unwrap()), "tool\nruntime\n");
}

#[test]
#[ignore = "needs bubblewrap"]
fn all_that_is_writable_is_the_one_limited_file_system() {
    let host = host_folder(&[("file", "")]);
    let text = r#"while read -r _ place kind options _; do
        case $options in rw*) echo "$place";; esac
    done </proc/mounts | sort -u"#;
    let writable = printed(run(&Job { runtime: &runtime(host.path()), ..script(text) }));
    assert_eq!(writable, "/\n/dev/null\n/dev/random\n/dev/urandom\n/dev/zero\n/proc\n");
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_listener_on_loopback_is_out_of_reach() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let call = format!("echo hello >/dev/tcp/127.0.0.1/{}", listener.local_addr().unwrap().port());
    assert!(Command::new("bash").args(["-c", &call]).status().unwrap().success());
    listener.accept().unwrap();

    let run = run(&Job { argv: ["bash", "-c", &call].map(String::from).into(), ..script("") });
    assert_eq!(run.ending, Ending::Exited(1));
    assert!(String::from_utf8_lossy(&run.stderr).contains("Connection refused"));
    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
#[ignore = "needs bubblewrap"]
fn the_environment_is_the_jobs_and_not_the_callers() {
    if !crate::in_child() {
        return assert!(crate::child().env("PASSWORD", "swordfish").output().unwrap().status.success());
    }
    let environment =
        vec![("GIVEN".to_owned(), "a b".to_owned()), ("TZ".to_owned(), "Asia/Tokyo".to_owned())];
    let seen = printed(run(&Job { environment, ..script("env; cat /proc/[0-9]*/environ; true") }));
    assert!(seen.contains("GIVEN=a b\n") && seen.contains("TZ=Asia/Tokyo\n"), "{seen}");
    assert!(!seen.contains("swordfish"), "{seen}");
}

#[test]
#[ignore = "needs bubblewrap"]
fn the_program_is_nobody_in_a_session_of_its_own_and_makes_no_namespace() {
    let text = "id -un; cut -d' ' -f6 /proc/self/stat; grep -cE '^Cap(Prm|Eff|Amb):.0*$' /proc/self/status
        unshare --user true 2>&1; true";
    let expected = "nobody\n1\n3\nunshare: unshare failed: Function not implemented\n";
    assert_eq!(printed(run(&script(text))), expected);
}
