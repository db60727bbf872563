//! The real binary, as a child process on a free port.

use std::io::{BufRead, BufReader, Lines};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use tempfile::TempDir;

use super::fresh_database;

/// A data folder and database that several runs of the binary share.
pub struct Installation {
    folder: TempDir,
    database_url: Option<String>,
}

/// Killed with SIGKILL when dropped.
pub struct RunningServer {
    pub address: String,
    /// What it prints after its address.
    pub output: Lines<BufReader<ChildStdout>>,
    child: Child,
}

impl Installation {
    pub async fn new() -> Self {
        Self { folder: TempDir::new().unwrap(), database_url: fresh_database().await }
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tallyard"));
        command.args(arguments).current_dir(self.folder()).env("TALLYARD_LOG", "error");
        command.envs(self.database_url.iter().map(|url| ("TALLYARD_DATABASE_URL", url)));
        command
    }

    /// The new account's token.
    pub fn add_user(&self, name: &str, role: &str) -> String {
        let output = self.command(&["admin", "add-user", name, "--role", role]).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
    }

    /// Runs `serve` or `demo`, and returns once it listens.
    pub fn start(&self, arguments: &[&str]) -> RunningServer {
        Self::launch(self.command(arguments))
    }

    pub fn launch(mut command: Command) -> RunningServer {
        let mut child = command.args(["--listen", "127.0.0.1:0"]).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap()).lines();
        let address =
            output.find_map(|line| line.unwrap().strip_prefix("Tallyard is at ").map(str::to_owned));
        RunningServer { address: address.expect("the server did not start"), output, child }
    }
}

impl Drop for RunningServer {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}
