//! The flags that several commands share.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use multiplus::hardware::Replace;
use multiplus::{Checks, Cycle, Error, Options, Properties, Scenario, Vectors};
use multiplus_compare::Setup;
use multiplus_hdl::{Parameter, Replacements};

use crate::memories::{Location, MemoryDump};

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
    /// Add the `[[assert]]` and `[[cover]]` tables of a file that has only these
    #[arg(long, value_name = "FILE.toml")]
    pub properties: Vec<PathBuf>,
    /// Leave out those of them whose scopes this hardware lacks, as `multiplus test` does
    #[arg(long, requires = "properties")]
    pub skip_absent: bool,
}

impl ScenarioArgs {
    pub fn settings(&self) -> Vec<String> {
        self.set.iter().cloned().chain(self.seed.map(|seed| format!("seed={seed}"))).collect()
    }

    pub fn properties(&self) -> Result<Properties, Error> {
        Properties::open(&self.properties).map(|all| if self.skip_absent { all.optional() } else { all })
    }

    /// The flags that add those, as they were given.
    pub fn property_words(&self) -> Vec<String> {
        let files =
            self.properties.iter().flat_map(|file| ["--properties".into(), crate::console::operand(file)]);
        files.chain(self.skip_absent.then(|| "--skip-absent".into())).collect()
    }

    pub fn open(&self) -> Result<Scenario, Error> {
        let scenario = Scenario::open_with(&self.scenario, &self.settings(), &self.properties()?)?;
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

#[derive(Debug, Args)]
pub struct ReplaceArgs {
    /// Put your Verilog in the place of the blocks under a scope, as in 'fabric.*=my_switch.v'; needs Verilator
    #[arg(long, value_name = "GLOB=DESIGN", help_heading = "Your own Verilog")]
    pub replace: Vec<String>,
    /// Set a parameter of each such design that has it
    #[arg(long, value_name = "NAME=VALUE", requires = "replace", help_heading = "Your own Verilog")]
    param: Vec<Parameter>,
}

impl ReplaceArgs {
    pub fn open(&self) -> Result<Replacements, Error> {
        Replacements::open(&self.replace, &self.param)
    }

    /// The blocks for a `scenario`, and the files that it and they are made from.
    pub fn build(&self, scenario: &Scenario) -> Result<(Vec<Replace>, Vec<PathBuf>), Error> {
        let mut designs = self.open()?;
        let blocks = designs.blocks(scenario.plan())?;
        Ok((blocks, scenario.inputs().into_iter().map(PathBuf::from).chain(designs.inputs()).collect()))
    }

    /// As they were given.
    pub fn words(&self) -> Vec<String> {
        let designs = self.replace.iter().flat_map(|pair| ["--replace".into(), pair.clone()]);
        designs
            .chain(self.param.iter().flat_map(|parameter| ["--param".into(), parameter.to_string()]))
            .collect()
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Rules")]
pub struct TermArgs {
    /// Let the design break a rule, such as switch-fairness; the report says how often it does
    #[arg(long, value_name = "RULE")]
    waive: Vec<String>,
    /// How long it may leave work undone [default: 64]
    #[arg(long, value_name = "CYCLES")]
    patience: Option<String>,
    /// How many later messages may overtake one in a switch [default: 4]
    #[arg(long, value_name = "N")]
    overtakes: Option<String>,
}

impl TermArgs {
    /// Each flag's name and value.
    pub fn flags(&self) -> Vec<(&'static str, String)> {
        let numbers = [("patience", &self.patience), ("overtakes", &self.overtakes)];
        let numbers = numbers.into_iter().filter_map(|(name, value)| Some((name, value.clone()?)));
        self.waive.iter().map(|rule| ("waive", rule.clone())).chain(numbers).collect()
    }

    pub fn apply(&self, setup: &mut Setup) -> Result<(), Error> {
        self.flags().iter().try_for_each(|(key, value)| {
            if *key == "waive" { setup.waive(value) } else { setup.set(key, value) }
        })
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Grouping {
    /// The master, or the port that sends
    Source,
    /// The node that is reached, or the port
    Destination,
    /// The op and how far it reaches, or the message's length
    Kind,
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
    /// Print the use of links, FIFOs, buses and interfaces, and the bottleneck; with FILE, write a row for each
    #[arg(long, value_name = "FILE.csv", num_args = 0..=1)]
    pub usage: Option<Option<PathBuf>>,
    /// Print the latency of each source, destination or kind
    #[arg(long, value_name = "GROUP", ignore_case = true)]
    pub latency_by: Option<Grouping>,
    /// Write a row for each of those
    #[arg(long, value_name = "FILE.csv", requires = "latency_by")]
    pub latency_table: Option<PathBuf>,
    /// Which monitors run
    #[arg(long, value_name = "LEVEL", default_value = "default")]
    pub check: CheckLevel,
    /// The widest vector instructions to use; results are the same with any
    #[arg(long, value_name = "WIDTH", default_value = "widest")]
    pub vectors: VectorWidth,
    /// Print functional coverage, and with FILE save it for `multiplus coverage`
    #[arg(long, value_name = "FILE", num_args = 0..=1)]
    pub coverage: Option<Option<PathBuf>>,
    /// Save a node's memory after the run, as in 9=after.hex or 9+0x100:64=part.bin; binary if FILE ends in .bin
    #[arg(long, value_name = "NODE[+OFFSET:BYTES]=FILE")]
    pub dump_memory: Vec<MemoryDump>,
    #[command(flatten)]
    pub designs: ReplaceArgs,
    #[command(flatten)]
    pub waveform: WaveformArgs,
    #[command(flatten)]
    pub trigger: TriggerArgs,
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

#[derive(Debug, Default, Args)]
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
    /// Also trace the 8-byte word of memory at a node and an offset, as in 9+0x100
    #[arg(long, value_name = "NODE+OFFSET")]
    pub trace_word: Vec<Location>,
    /// The first cycle to trace
    #[arg(long, value_name = "CYCLE")]
    pub from: Option<Cycle>,
    /// The last cycle to trace
    #[arg(long, value_name = "CYCLE")]
    pub to: Option<Cycle>,
    /// Name files in the view by relative paths, so that it can be committed
    #[arg(long)]
    pub relative_view: bool,
    /// Keep the VCD to IEEE 1364, for readers that take no strings: states are numbers, and rows ASCII
    #[arg(long, requires = "vcd")]
    pub strict_vcd: bool,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Waveforms")]
pub struct TriggerArgs {
    /// Trace only around the run's violation, or around the first match of a property
    #[arg(long, value_name = "violation|PROPERTY", conflicts_with_all = ["from", "to"], allow_hyphen_values = true)]
    pub trigger: Option<String>,
    /// The cycles to trace before the trigger [default: 300, or since the failing access began]
    #[arg(long, value_name = "N", requires = "trigger")]
    pub before: Option<Cycle>,
    /// The cycles to trace after it, if the run goes on [default: 100]
    #[arg(long, value_name = "N", requires = "trigger")]
    pub after: Option<Cycle>,
}
