//! What goes in and what comes back.

use tallyard_sandbox::{Ending, Job};

use super::{host_folder, printed, run, script};

#[test]
#[ignore = "needs bubblewrap"]
fn a_program_changes_its_inputs_and_its_output_comes_back() {
    let program = b"#!/bin/sh\necho b >>../input/a.txt; mkdir ../output/deep; cp ../input/a.txt ../output/deep
        printf %s \"$1\" >../output/argument; ls -A /app/empty; echo out >/dev/stdout; echo err >/dev/stderr; exit 3";
    let run = run(&Job {
        argv: vec!["./score".to_owned(), "$HOME; 'é' *".to_owned()],
        working_directory: "/app/program",
        files: vec![("/app/program/score".to_owned(), program), ("/app/input/a.txt".to_owned(), b"a\n")],
        folders: vec!["/app/empty".to_owned()],
        ..script("")
    });
    assert_eq!((run.ending, &*run.stdout, &*run.stderr), (Ending::Exited(3), &b"out\n"[..], &b"err\n"[..]));
    assert_eq!(
        run.files,
        [("argument".into(), "$HOME; 'é' *".into()), ("deep/a.txt".into(), "a\nb\n".into())]
    );
}

#[test]
#[ignore = "needs bubblewrap"]
fn links_and_pipes_in_the_output_are_left_behind() {
    let host = host_folder(&[("secret", "gold")]);
    let host = host.path().display();
    let text = format!("ln -s {host}/secret file; ln -s {host} folder; mkfifo pipe; echo 1 >plain");
    assert_eq!(run(&script(&text)).files, [("plain".into(), "1\n".into())]);

    for replacement in [format!("ln -s {host} output"), "mkfifo output".to_owned(), "true".to_owned()] {
        let run = run(&script(&format!("cd /app && rmdir output && {replacement}")));
        assert_eq!((run.ending, run.files), (Ending::Exited(0), vec![]), "{replacement}");
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn files_that_cannot_be_laid_out_stop_the_job_before_it_starts() {
    let long = format!("/app/{}", "n".repeat(300));
    for (paths, cause) in [
        (&["/app/a", "/app/a/b"][..], "the same name"),
        (&["/app/a/b", "/app/a"], "the same name"),
        (&["/app/../tmp/a"], "not a plain absolute path"),
        (&["a"], "not a plain absolute path"),
        (&["/usr/share/tallyard-test"], "the system or the runtime"),
        (&[long.as_str()], "this name"),
        (&["/app/a\0b"], "this name"),
    ] {
        let files = paths.iter().map(|path| (path.to_string(), &b""[..])).collect();
        let ending = run(&Job { files, ..script("true") }).ending;
        assert!(matches!(&ending, Ending::NotStarted(said) if said.contains(cause)), "{paths:?}: {ending:?}");
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_command_that_cannot_be_executed_is_told_from_one_that_fails() {
    let ending =
        |argv: &[&str]| run(&Job { argv: argv.iter().map(|s| s.to_string()).collect(), ..script("") }).ending;
    assert!(matches!(ending(&["no-such-tool"]), Ending::NotStarted(said) if said.contains("no-such-tool")));
    assert!(matches!(ending(&["/tmp"]), Ending::NotStarted(_)));
    assert!(matches!(ending(&["a\0b"]), Ending::NotStarted(_)));
    assert_eq!(ending(&[]), Ending::NotStarted("the command is empty".to_owned()));
    assert_eq!(ending(&["sh", "-c", "exit 127"]), Ending::Exited(127));
    assert_eq!(ending(&["sh", "-c", "exit 255"]), Ending::Exited(255));
    assert_eq!(ending(&["sh", "-c", "kill -SEGV $$"]), Ending::Signalled(11));
}

#[test]
#[ignore = "needs bubblewrap"]
fn runs_at_the_same_time_share_nothing() {
    std::thread::scope(|scope| {
        for number in 0..8 {
            let text = format!("echo {number} >>/tmp/own; sleep 0.2; cat /tmp/own");
            scope.spawn(move || assert_eq!(printed(run(&script(&text))), format!("{number}\n")));
        }
    });
}
