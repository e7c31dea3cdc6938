//! What users type.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use multiplus::{Checks, Cycle, Error, Options, Scenario, Vectors};

/// A cycle-accurate model of the Multiplus multiprocessor's interconnect.
#[derive(Debug, Parser)]
#[command(name = "multiplus", version)]
#[command(
    after_help = "Exit status: 0 passed; 1 a check failed, or the cycle limit or a deadlock ended the run; \
                        2 bad input or an I/O error.\n\nStart with: multiplus view remote-read"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// List the built-in scenarios
    List,
    /// Print a built-in scenario, as a start for your own
    Show {
        /// A name from `multiplus list`
        name: String,
    },
    /// Run a scenario, and print a summary
    Run(RunArgs),
    /// Run a scenario, then open GTKWave on a ready view
    View(RunArgs),
    /// Follow one access or message, and say where each of its cycles went
    Explain(crate::explain::ExplainArgs),
    /// Run a scenario at every combination of some keys' values, and plot the results
    Sweep(crate::sweep::SweepArgs),
    /// Join the shards of a sweep
    Merge(crate::sweep::MergeArgs),
    /// List the ready experiments, or run one
    Study(crate::study::StudyArgs),
    /// Check a VCD of your own RTL against the model
    Compare(Box<crate::compare::CompareArgs>),
    /// List the signals that a scenario can trace
    Signals {
        #[command(flatten)]
        scenario: ScenarioArgs,
        /// List only what these globs match
        #[arg(value_name = "GLOB")]
        globs: Vec<String>,
    },
    /// List the rules that monitors check
    Invariants,
    /// Merge the files of `run --coverage`, and print what is missed
    Coverage {
        /// The files to merge
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Exit with 1 unless every point is covered
        #[arg(long)]
        require_all: bool,
    },
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Debug, Args)]
pub struct ScenarioArgs {
    /// A built-in scenario, or a scenario file
    #[arg(value_name = "NAME|FILE.toml")]
    pub scenario: PathBuf,
    /// Override a key of the scenario, as in fabric.fifo_depth=4 or fault.0.bit=3
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// Override the scenario's seed
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
}

impl ScenarioArgs {
    pub fn settings(&self) -> Vec<String> {
        self.set.iter().cloned().chain(self.seed.map(|seed| format!("seed={seed}"))).collect()
    }

    pub fn open(&self) -> Result<Scenario, Error> {
        let scenario = Scenario::open(&self.scenario, &self.settings())?;
        if self.scenario.is_file() && !scenario.inputs().contains(&self.scenario.as_path()) {
            let name = self.scenario.display();
            crate::console::note(format_args!(
                "warning: `{name}` is the built-in scenario; the file is `./{name}`"
            ));
        }
        for displaced in scenario.displaced() {
            crate::console::note(format_args!("note: {displaced}"));
        }
        Ok(scenario)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum CheckLevel {
    /// Every monitor but those that watch each link
    Default,
    /// Every monitor
    Full,
}

impl From<CheckLevel> for Checks {
    fn from(level: CheckLevel) -> Self {
        if level == CheckLevel::Full { Self::Full } else { Self::Default }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum VectorWidth {
    /// The widest that this processor has
    Widest,
    /// At most 256 bits
    #[value(name = "256")]
    Bits256,
    /// Only what every processor has
    Portable,
}

#[derive(Debug, Args)]
pub struct RunArgs {
    #[command(flatten)]
    pub scenario: ScenarioArgs,
    /// Print the results as one JSON object
    #[arg(long)]
    pub json: bool,
    /// Write a row for each op or message; with gzip if FILE ends in .gz
    #[arg(long, value_name = "FILE.csv")]
    pub log: Option<PathBuf>,
    /// Whether a machine's log has the column `to`, which the replay of a DMA needs [default: true]
    #[arg(long, requires = "log", value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub log_destinations: Option<bool>,
    /// Write a page of plots and pictures, and each as SVG in the folder FILE.plots
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
    /// Print the use of links, FIFOs and buses, and with FILE write a row for each
    #[arg(long, value_name = "FILE.csv", num_args = 0..=1)]
    pub usage: Option<Option<PathBuf>>,
    /// Which monitors run
    #[arg(long, value_name = "LEVEL", default_value = "default")]
    pub check: CheckLevel,
    /// The widest vector instructions to use; results are the same with any
    #[arg(long, value_name = "WIDTH", default_value = "widest")]
    pub vectors: VectorWidth,
    /// Print functional coverage, and with FILE save it for `multiplus coverage`
    #[arg(long, value_name = "FILE", num_args = 0..=1)]
    pub coverage: Option<Option<PathBuf>>,
    #[command(flatten)]
    pub waveform: WaveformArgs,
}

impl RunArgs {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.checks = self.check.into();
        options.vectors = match self.vectors {
            VectorWidth::Widest => Vectors::Widest,
            VectorWidth::Bits256 => Vectors::Bits256,
            VectorWidth::Portable => Vectors::Portable,
        };
        options
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Waveforms")]
pub struct WaveformArgs {
    /// Write a VCD waveform, with views beside it for GTKWave (.gtkw) and Surfer (.sucl); with gzip if FILE ends in .gz
    #[arg(long, value_name = "FILE")]
    pub vcd: Option<PathBuf>,
    /// Write an FST waveform, with views beside it
    #[arg(long, value_name = "FILE")]
    pub fst: Option<PathBuf>,
    /// Trace the signals and scopes that match, in place of the scenario's story
    #[arg(long, value_name = "GLOB")]
    pub trace: Vec<String>,
    /// The first cycle to trace
    #[arg(long, value_name = "CYCLE")]
    pub from: Option<Cycle>,
    /// The last cycle to trace
    #[arg(long, value_name = "CYCLE")]
    pub to: Option<Cycle>,
    /// Name files in the view by relative paths, so that it can be committed
    #[arg(long)]
    pub relative_view: bool,
}
