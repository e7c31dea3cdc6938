//! `multiplus explain`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use multiplus::observe::{Next, Observer, Until};
use multiplus::{Checks, Cycle, Diagnosis, Explanation, Options, Story, Subject, Testbench};

use crate::aggregate::{Form, aggregate};
use crate::args::{CheckLevel, ReplaceArgs, ScenarioArgs, WaveformArgs};
use crate::console::{self, Failure, Verdict, note, print};
use crate::escort::Escort;
use crate::outputs::Outputs;
use crate::waveforms::Waveforms;

/// The waveform has this many cycles on each side of the subject's own.
const MARGIN: Cycle = 2;

#[derive(Debug, Args)]
#[command(group(ArgGroup::new("subject").multiple(true)))]
pub struct ExplainArgs {
    #[command(flatten)]
    scenario: ScenarioArgs,
    /// A node's number, or an I/O processor such as io3.1; without --op, its slowest op is followed
    #[arg(long, value_name = "MASTER", group = "subject")]
    master: Option<String>,
    /// The op's place in that master's program or traffic, from 0
    #[arg(long, value_name = "N", requires = "master", conflicts_with = "slowest")]
    op: Option<u64>,
    /// The op or message with the greatest latency, which is also the default
    #[arg(long, group = "subject")]
    slowest: bool,
    /// A bare fabric's message, by its row in the message file or log, from 0
    #[arg(long, value_name = "N", group = "subject", conflicts_with_all = ["master", "slowest"])]
    message: Option<usize>,
    /// Trace the run's violation to its cause
    #[arg(long, conflicts_with_all = ["subject", "op", "all"])]
    violation: bool,
    /// Which monitors look for that violation
    #[arg(long, value_name = "LEVEL", requires = "violation")]
    check: Option<CheckLevel>,
    /// Follow every op or message, and add up their parts
    #[arg(long, group = "subject", conflicts_with_all = ["master", "op", "slowest", "message", "check", "vcd", "fst", "trace", "from", "to"])]
    aggregate: bool,
    /// Follow only one in N of them, chosen by the seed
    #[arg(long, value_name = "N", requires = "aggregate", conflicts_with_all = ["master", "slowest", "message", "violation"])]
    sample: Option<std::num::NonZero<u64>>,
    /// Print every part and every blocker, however many
    #[arg(long, conflicts_with = "json")]
    all: bool,
    /// Print the explanation as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    designs: ReplaceArgs,
    #[command(flatten)]
    waveform: WaveformArgs,
}

pub fn explain(mut args: ExplainArgs) -> Result<Verdict, Failure> {
    let scenario = args.scenario.open()?;
    let subject = match (&args.master, args.message) {
        (Some(master), _) => Subject::of_master(master, args.op)?,
        (None, Some(row)) => Subject::Message(row),
        (None, None) => Subject::Slowest,
    };
    let (blocks, inputs) = args.designs.build(&scenario)?;
    console::catch_interrupts();
    if args.aggregate {
        return aggregate(
            &scenario,
            &blocks,
            args.sample,
            Form { is_json: args.json, has_all_places: args.all },
        );
    }
    let mut options = Options::default();
    options.checks = args.check.map_or(Checks::Default, Checks::from);
    let mut bench = Testbench::with_blocks(&scenario, options, &blocks)?;
    let mut escort = Escort::new();
    let proceed = |bench: &Testbench| escort.observe(bench) != Next::Stop;
    let found = match args.violation {
        true => Diagnosis::of(&scenario, options, &blocks, proceed)?.map(|diagnosis| {
            let text = if args.json { diagnosis.to_json() } else { diagnosis.to_string() };
            (text, diagnosis.cycles(), Story::of_violation(&bench, diagnosis.violation()))
        }),
        false => Explanation::with_blocks(&scenario, &blocks, subject, proceed)?.map(|explanation| {
            let text = match (args.json, args.all) {
                (true, _) => explanation.to_json(),
                (_, true) => format!("{explanation:#}"),
                _ => explanation.to_string(),
            };
            let cycles = explanation.cycles();
            (text, cycles.start.saturating_sub(MARGIN)..=cycles.end + MARGIN, explanation.story())
        }),
    };
    let Some((text, cycles, story)) = found else { return Ok(Verdict::Interrupted) };

    let waveform = &mut args.waveform;
    if waveform.vcd.is_some() || waveform.fst.is_some() {
        waveform.from.get_or_insert(*cycles.start());
        waveform.to.get_or_insert(*cycles.end());
    }
    let mut outputs = Outputs::new(inputs.iter().map(PathBuf::as_path));
    let mut traced = None;
    if let Some(mut waveforms) = Waveforms::start(|| story, waveform, &bench, &mut outputs)? {
        let report =
            bench.watch(&mut [&mut waveforms, &mut escort, &mut Until(waveform.to.unwrap_or(*cycles.end()))]);
        traced = Some(waveforms.end(&bench, report.violation(), &mut outputs)?);
    }
    outputs.commit()?;
    drop(escort);
    print(text)?;
    traced.into_iter().for_each(note);
    Ok(Verdict::of(!console::is_interrupted()))
}
