//! Times a command in the sandbox and outside it, in turns: `overhead ROUNDS RUNTIME COMMAND...`.
//! `RUNTIME` is a folder, or `-` for the system alone.

use std::error::Error;
use std::process::Command;
use std::time::{Duration, Instant};

use tallyard_sandbox::{Ending, Job, Limits, Runtime, Sandbox};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [rounds, folder, program, rest @ ..] = &arguments[..] else {
        return Err("usage: overhead ROUNDS RUNTIME COMMAND...".into());
    };
    let sandbox = Sandbox::probe()?;
    let input = vec![b'x'; 1 << 20];
    let job = Job {
        runtime: &Runtime { name: folder.clone(), folder: (folder != "-").then(|| folder.into()) },
        argv: arguments[2..].to_vec(),
        working_directory: "/app",
        environment: Vec::new(),
        files: ["/app/input/gold", "/app/input/prediction"].map(|path| (path.to_owned(), &input[..])).into(),
        folders: Vec::new(),
        collect: "/app/output",
        limits: Limits::default(),
        cancel: None,
    };

    let (mut inside, mut outside) = (Vec::new(), Vec::new());
    for _ in 0..rounds.parse::<usize>()?.max(1) {
        let started = Instant::now();
        let run = sandbox.run(&job)?;
        inside.push(started.elapsed());
        if run.ending != Ending::Exited(0) {
            return Err(format!("{:?}: {}", run.ending, String::from_utf8_lossy(&run.stderr)).into());
        }
        let started = Instant::now();
        Command::new(program).args(rest).output()?;
        outside.push(started.elapsed());
    }
    report("confined", inside);
    report("unconfined", outside);
    Ok(())
}

fn report(name: &str, mut times: Vec<Duration>) {
    times.sort();
    let percentile = |share: usize| times[times.len() * share / 100];
    println!("{name}: median {:.1?}, 95th percentile {:.1?}", percentile(50), percentile(95));
}
