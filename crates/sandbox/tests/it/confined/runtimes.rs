//! The layouts that Python installers make, with scripts in the place of interpreters.

use std::fs;
use std::os::unix::fs::symlink;

use tallyard_sandbox::{Error, Job};

use super::{SANDBOX, host_folder, printed, run, runtime, script};

#[test]
#[ignore = "needs bubblewrap"]
fn a_virtual_environment_brings_its_interpreter_and_nothing_near_it() {
    let host = host_folder(&[
        (
            "pythons/3.13.1/bin/python3.13",
            "#!/bin/sh\ncat \"$(dirname \"$(readlink -f \"$0\")\")/../lib/os.py\"",
        ),
        ("pythons/3.13.1/lib/os.py", "library\n"),
        ("pythons/3.13.1/notes", "secret"),
        ("home/bin/notes", "secret"),
        ("venv/bin/activate", ""),
    ]);
    let path = host.path();
    symlink("3.13.1", path.join("pythons/3.13")).unwrap();
    symlink("../../pythons/3.13/bin/python3.13", path.join("home/bin/python3")).unwrap();
    symlink(path.join("home/bin/python3"), path.join("venv/bin/python3")).unwrap();
    symlink("venv", path.join("current")).unwrap();
    fs::write(path.join("venv/pyvenv.cfg"), format!("home = {}/home/bin\n", path.display())).unwrap();

    let text = format!("python3; python; cd {}; current/bin/python3; find . -name notes", path.display());
    let job = Job { runtime: &runtime(&path.join("current")), ..script(&text) };
    assert_eq!(printed(run(&job)), "library\n".repeat(3));
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_virtual_environment_of_copies_finds_its_library_through_its_settings() {
    let host =
        host_folder(&[("base/bin/python3", ""), ("base/lib/os.py", "library"), ("venv/bin/python3", "")]);
    let path = host.path();
    fs::write(path.join("venv/pyvenv.cfg"), format!("version = 3\nhome = {}/base/bin\n", path.display()))
        .unwrap();
    let text = format!("cat {}/base/lib/os.py", path.display());
    assert_eq!(printed(run(&Job { runtime: &runtime(&path.join("venv")), ..script(&text) })), "library");
}

#[test]
#[ignore = "needs bubblewrap"]
fn either_name_of_python_starts_the_runtimes_own() {
    for name in ["it's here/bin/python", "it's here/bin/python3"] {
        let host = host_folder(&[(name, "#!/bin/sh\necho own \"$1\"")]);
        let job =
            Job { runtime: &runtime(&host.path().join("it's here")), ..script("python 'a b'; python3 c") };
        assert_eq!(printed(run(&job)), "own a b\nown c\n");
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_missing_runtime_is_the_hosts_fault() {
    let host = host_folder(&[]);
    let outcome = SANDBOX.run(&Job { runtime: &runtime(&host.path().join("absent")), ..script("true") });
    assert!(matches!(outcome, Err(Error::Runtime { name, .. }) if name == "test"));
}
