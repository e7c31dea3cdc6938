//! The `multiplus` command.

mod aggregate;
mod args;
mod axes;
mod batch;
mod companions;
mod compare;
mod console;
mod dumps;
mod escort;
mod explain;
mod formats;
mod import;
mod lists;
mod memories;
mod outputs;
mod partial;
mod pictures;
mod random;
mod replay;
mod run;
mod study;
mod sweep;
mod test;
mod trigger;
mod verdicts;
mod verify;
mod viewer;
mod waveforms;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use multiplus::scenario::Builtin;
use multiplus::{Properties, Scenario};

use args::{ReplaceArgs, RunArgs, ScenarioArgs};
use console::{Failure, Verdict, print};

/// A cycle-accurate model of the Multiplus multiprocessor's interconnect.
#[derive(Debug, Parser)]
#[command(name = "multiplus", version)]
#[command(
    after_help = "Exit status: 0 passed; 1 a check failed, or the cycle limit or a deadlock ended the run; \
                        2 bad input or an I/O error.\n\nStart with: multiplus view remote-read"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// List the built-in scenarios
    List,
    /// Print a built-in scenario, as a start for your own
    Show {
        /// A name from `multiplus list`; or `handshakes`, for a file of properties
        name: String,
    },
    /// Run a scenario, and print a summary
    Run(RunArgs),
    /// Run a scenario, then open GTKWave on a ready view
    View(RunArgs),
    /// Run many scenarios over seeds, or random ones, with every rule on; for CI
    Test(test::TestArgs),
    /// Follow one access or message, or all, and say where each cycle went; or trace a violation to its cause
    Explain(explain::ExplainArgs),
    /// Run a scenario at every combination of some keys' values, and plot the results
    Sweep(sweep::SweepArgs),
    /// Join the shards of a sweep, or of a suite of tests
    Merge(sweep::MergeArgs),
    /// List the ready experiments, or run one
    Study(study::StudyArgs),
    /// Turn real programs' memory traces into a scenario
    Import(import::ImportArgs),
    /// Verify your own Verilog by the rules, with no testbench
    Verify(verify::VerifyArgs),
    /// Check a VCD of your own RTL against the model, or by the rules
    Compare(Box<compare::CompareArgs>),
    /// Print the JSON schema of a scenario file, for editors
    Schema,
    /// List the signals that a scenario can trace
    Signals {
        #[command(flatten)]
        scenario: ScenarioArgs,
        /// List only what these globs match
        #[arg(value_name = "GLOB")]
        globs: Vec<String>,
        #[command(flatten)]
        designs: ReplaceArgs,
    },
    /// List the rules that monitors check
    Invariants,
    /// Merge the files of `run --coverage` and `test --coverage`, and print what is missed
    Coverage {
        /// The files to merge
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Exit with 1 unless every point is covered
        #[arg(long)]
        require_all: bool,
        /// List every point, with how often it was hit
        #[arg(long)]
        hits: bool,
        /// A file of `[[exclude]]` tables: points that do not count as missed, each with a reason
        #[arg(long, value_name = "FILE.toml")]
        exclude: Option<PathBuf>,
    },
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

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
        Command::Run(args) => return Ok(run::run(&args)?.0),
        Command::View(args) => return viewer::view(args),
        Command::Test(args) => return test::test(&args),
        Command::Explain(args) => return explain::explain(args),
        Command::Sweep(args) => return sweep::sweep(&args),
        Command::Merge(args) => return sweep::merge(&args),
        Command::Study(args) => return study::study(&args),
        Command::Import(args) => return import::import(&args),
        Command::Verify(args) => return verify::verify(&args),
        Command::Compare(args) => return compare::compare(&args),
        Command::Coverage { files, require_all, hits, exclude } => {
            return lists::coverage(&files, exclude.as_deref(), require_all, hits);
        }
        Command::List => lists::scenarios()?,
        Command::Show { name } if name == "handshakes" => print(Properties::HANDSHAKES.trim_end())?,
        Command::Show { name } => print(Builtin::named(&name)?.text().trim_end())?,
        Command::Schema => print(Scenario::schema())?,
        Command::Signals { scenario, globs, designs } => lists::signals(&scenario, &globs, &designs)?,
        Command::Invariants => lists::invariants()?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "multiplus", &mut script);
            print(String::from_utf8_lossy(&script))?;
        }
    }
    Ok(Verdict::Passed)
}
