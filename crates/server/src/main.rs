use std::process::ExitCode;

fn main() -> ExitCode {
    tallyard::cli::main()
}
