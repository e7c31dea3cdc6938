//! The `multiplus` command.

mod args;
mod batch;
mod companions;
mod compare;
mod console;
mod explain;
mod formats;
mod lists;
mod outputs;
mod partial;
mod pictures;
mod run;
mod study;
mod sweep;
mod viewer;
mod waveforms;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use multiplus::Builtin;

use args::{Cli, Command};
use console::{Failure, Verdict, print};

fn main() -> ExitCode {
    match execute(Cli::parse().command) {
        Ok(Verdict::Passed) => ExitCode::SUCCESS,
        Ok(Verdict::Failed) => ExitCode::from(1),
        Ok(Verdict::Interrupted) => ExitCode::from(console::INTERRUPTED),
        Err(Failure::ClosedPipe) => ExitCode::from(console::CLOSED_PIPE),
        Err(Failure::Error(error)) => {
            console::note(format_args!("error: {error}"));
            ExitCode::from(2)
        }
    }
}

fn execute(command: Command) -> Result<Verdict, Failure> {
    match command {
        Command::Run(args) => return run::run(&args),
        Command::View(args) => return viewer::view(args),
        Command::Explain(args) => return explain::explain(args),
        Command::Sweep(args) => return sweep::sweep(&args),
        Command::Merge(args) => return sweep::merge(&args),
        Command::Study(args) => return study::study(&args),
        Command::Compare(args) => return compare::compare(&args),
        Command::Coverage { files, require_all } => return lists::coverage(&files, require_all),
        Command::List => lists::scenarios()?,
        Command::Show { name } => print(Builtin::named(&name)?.text().trim_end())?,
        Command::Signals { scenario, globs } => lists::signals(&scenario, &globs)?,
        Command::Invariants => lists::invariants()?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "multiplus", &mut script);
            print(String::from_utf8_lossy(&script))?;
        }
    }
    Ok(Verdict::Passed)
}
