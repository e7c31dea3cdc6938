//! `multiplus compare`.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use multiplus::Error;
use multiplus_compare::{Comparison, MAX_MAP_BYTES, Setup};

use crate::args::TermArgs;
use crate::companions::{self, Seal};
use crate::console::{self, Failure, Progress, Verdict, note, print, shell_word};
use crate::formats::{Format, sibling};
use crate::outputs::{Outputs, is_stream};

#[derive(Debug, Args)]
#[command(
    after_help = "Exit status: 0 a match, or with --rules a legal design; 1 a fault of the design or of the testbench; 2 no verdict, as for bad \
                        input, or a dump that is cut, begins or ends in mid-traffic, or has no traffic.\n\n\
                        Example: multiplus compare dump.vcd --block switch --scope tb.dut --vcd both.vcd"
)]
pub struct CompareArgs {
    /// A VCD or FST of your design, plain or in gzip, or - for standard input
    #[arg(value_name = "DUMP")]
    dump: PathBuf,
    /// Which block your design is
    #[arg(long, value_parser = ["switch", "fabric", "arbiter", "interface"], required_unless_present = "map")]
    block: Option<String>,
    /// Its instance in the dump, as in tb.dut
    #[arg(long, value_name = "PATH")]
    scope: Option<String>,
    /// Judge it by the rules that any legal design keeps, and not against the model's every cycle
    #[arg(long)]
    rules: bool,
    /// Write design and model side by side, with a view (.gtkw) beside it
    #[arg(long, value_name = "FILE")]
    vcd: Option<PathBuf>,
    /// Print the results as one JSON object
    #[arg(long)]
    json: bool,
    /// How many cycles to print before a mismatch [default: 8]
    #[arg(long, value_name = "CYCLES")]
    context: Option<String>,
    /// Refuse a dump that ends in the middle of a message; =false if the testbench stops in mid-traffic [default: true]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    require_idle: Option<bool>,
    #[command(flatten)]
    names: NameArgs,
    #[command(flatten)]
    parameters: ParameterArgs,
    #[command(flatten)]
    terms: TermArgs,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Signals")]
struct NameArgs {
    /// What the dump calls a port, as in in_0_valid=a_vld, 'in_data=s{n}_data' or out_ready=1
    #[arg(long, value_name = "PORT=NAME")]
    signal: Vec<String>,
    /// A TOML file with these flags as keys, as in fifo_depth = 4, and a table of signals
    #[arg(long, value_name = "FILE.toml")]
    map: Option<PathBuf>,
    /// The clock, or '!NAME' for its falling edge [default: clk, clock or the like]
    #[arg(long, value_name = "NAME")]
    clock: Option<String>,
    /// The reset [default: rst, reset, rst_n, resetn or the like]
    #[arg(long, value_name = "NAME")]
    reset: Option<String>,
    /// The level that resets [default: by its name]
    #[arg(long, value_name = "LEVEL", value_parser = ["high", "low"])]
    reset_active: Option<String>,
    /// The design has no reset, and starts from its reset state
    #[arg(long, conflicts_with_all = ["reset", "reset_active", "async_reset"])]
    no_reset: bool,
    /// A reset pulse between two clock edges counts too
    #[arg(long)]
    async_reset: bool,
    /// An input that changes at the time of an edge is seen by that edge, not the next
    #[arg(long)]
    inputs_with_edge: bool,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Parameters")]
struct ParameterArgs {
    /// Switch and fabric: the packets that a FIFO holds [default: 16]
    #[arg(long, visible_alias = "depth", value_name = "N")]
    fifo_depth: Option<String>,
    /// Fabric: its ports [default: as many as the dump has]
    #[arg(long, value_name = "N")]
    ports: Option<String>,
    /// Interface: the machine's clusters [default: the dump's parameter CLUSTERS]
    #[arg(long, value_name = "N")]
    clusters: Option<String>,
    /// Interface: how long a transaction may take
    #[arg(long, value_name = "CYCLES")]
    timeout: Option<String>,
    /// Interface: its pause after Relinquish&Retry
    #[arg(long, value_name = "CYCLES")]
    retry_wait: Option<String>,
    /// Interface: how long it waits for a slave
    #[arg(long, value_name = "CYCLES")]
    watchdog: Option<String>,
    /// Interface: the transactions that its receive memory holds
    #[arg(long, value_name = "N")]
    receive_slots: Option<String>,
    /// Interface: what it does when that is full
    #[arg(long, value_name = "ACTION", value_parser = ["drop", "stall"])]
    when_full: Option<String>,
}

fn unreadable(path: &Path, error: io::Error) -> Error {
    Error::new(path.display(), format_args!("cannot be read: {error}"))
}

impl CompareArgs {
    /// The map file, and the flags over it.
    fn setup(&self) -> Result<Setup, Failure> {
        let Self { names, parameters, .. } = self;
        let mut setup = Setup::default();
        if let Some(path) = &names.map {
            let mut bytes = Vec::new();
            File::open(path)
                .and_then(|file| file.take(MAX_MAP_BYTES as u64 + 1).read_to_end(&mut bytes))
                .map_err(|error| unreadable(path, error))?;
            setup.read_map(&path.to_string_lossy(), &bytes)?;
        }
        let flag = |is_given: bool| is_given.then(|| "true".to_owned());
        for (key, value) in [
            ("block", &self.block),
            ("scope", &self.scope),
            ("rules", &flag(self.rules)),
            ("context", &self.context),
            ("require_idle", &self.require_idle.map(|is_required| is_required.to_string())),
            ("clock", &names.clock),
            ("reset", &names.reset),
            ("reset_active", &names.reset_active),
            ("no_reset", &flag(names.no_reset)),
            ("async_reset", &flag(names.async_reset)),
            ("inputs_with_edge", &flag(names.inputs_with_edge)),
            ("fifo_depth", &parameters.fifo_depth),
            ("ports", &parameters.ports),
            ("clusters", &parameters.clusters),
            ("timeout", &parameters.timeout),
            ("retry_wait", &parameters.retry_wait),
            ("watchdog", &parameters.watchdog),
            ("receive_slots", &parameters.receive_slots),
            ("when_full", &parameters.when_full),
        ] {
            value.iter().try_for_each(|value| setup.set(key, value))?;
        }
        self.terms.apply(&mut setup)?;
        for pair in &names.signal {
            let malformed = || Error::new("--signal", format_args!("`{pair}` is not of the form PORT=NAME"));
            let (port, name) = pair.split_once('=').ok_or_else(malformed)?;
            setup.signal(port.trim(), name);
        }
        Ok(setup)
    }
}

/// The dump, with a progress bar and an ear for Ctrl-C.
struct Watched {
    dump: Box<dyn Read>,
    done: u64,
    /// A pipe has none.
    size: Option<u64>,
    progress: Progress,
}

impl Watched {
    fn open(path: &Path) -> io::Result<Self> {
        let (dump, size): (Box<dyn Read>, _) = if path == Path::new("-") {
            (Box::new(io::stdin()), 0)
        } else {
            let file = File::open(path)?;
            let size = file.metadata()?.len();
            (Box::new(file), size)
        };
        Ok(Self { dump, done: 0, size: (size > 0).then_some(size), progress: Progress::new() })
    }
}

impl Read for Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.dump.read(buffer)?;
        // Checked after the read, since Ctrl-C also ends the writer of a pipe.
        if console::is_interrupted() {
            return Err(io::Error::other("interrupted"));
        }
        self.done += count as u64;
        if let Some(size) = self.size {
            self.progress.update(|| ((self.done, size), format!("{} MB", self.done / 1_000_000)));
        }
        Ok(count)
    }
}

/// The waveform's file, which hears Ctrl-C too, since an FST has been read whole before it is compared.
struct Interruptible(Box<dyn Write + Send>);

impl Write for Interruptible {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if console::is_interrupted() { Err(io::Error::other("interrupted")) } else { self.0.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub fn compare(args: &CompareArgs) -> Result<Verdict, Failure> {
    match attempt(args) {
        Err(_) if console::is_interrupted() => Ok(Verdict::Interrupted),
        outcome => outcome,
    }
}

fn attempt(args: &CompareArgs) -> Result<Verdict, Failure> {
    let setup = args.setup()?;
    let dump = Watched::open(&args.dump).map_err(|error| unreadable(&args.dump, error))?;
    let (name, path) = match args.dump.to_string_lossy() {
        name if name == "-" => ("standard input".into(), Path::new("/dev/stdin")),
        name => (name, args.dump.as_path()),
    };
    let comparison = Comparison::new(&name, dump, &setup)?;

    let mut outputs = Outputs::new([path].into_iter().chain(args.names.map.as_deref()));
    let mut waveform = None;
    if let Some(vcd) = &args.vcd {
        // Without outputs there is nothing to tidy, and Ctrl-C may as well end the process.
        console::catch_interrupts();
        waveform = Some((vcd.to_string_lossy(), Interruptible(outputs.open(vcd, Format::Vcd)?)));
    }
    let report = comparison.run(waveform.as_mut().map(|(name, file)| (&**name, file as &mut dyn Write)))?;
    drop(waveform);
    let mut advice = None;
    if let Some(vcd) = args.vcd.as_ref().filter(|vcd| !is_stream(vcd)) {
        let absolute = |path: &Path| std::path::absolute(path).unwrap_or(path.into()).display().to_string();
        let view = |gtkw: &Path| report.gtkw(&absolute(vcd), &absolute(gtkw));
        let gtkw = companions::write_sealed(&mut outputs, &sibling(vcd, "gtkw"), Seal::GTKWAVE, view)?;
        advice = Some(shell_word(&gtkw.to_string_lossy()));
    }
    outputs.commit()?;

    print(if args.json { report.to_json() } else { report.to_string() })?;
    let what = if setup.text("rules") == Some("true") { "it" } else { "both side by side" };
    advice.into_iter().for_each(|gtkw| note(format_args!("open {what} with: gtkwave {gtkw}")));
    Ok(Verdict::of(report.passed()))
}
