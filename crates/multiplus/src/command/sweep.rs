//! `multiplus sweep` and `multiplus merge`.

use std::num::NonZero;
use std::path::{Path, PathBuf};

use clap::Args;
use multiplus::Error;
use multiplus_regress::{has_shards, join_shards};
use multiplus_study::{Precision, Results, Shard, Sweep};

use crate::args::{ReplaceArgs, ScenarioArgs};
use crate::axes::AxisArgs;
use crate::batch::{BatchArgs, publish};
use crate::console::{Failure, Verdict, note, operand, print, shell_word};
use crate::verdicts::VerdictArgs;

/// The least and the most seeds of a point under `--precision`, unless they are given.
const SEEDS: [usize; 2] = [5, 100];

#[derive(Debug, Args)]
pub struct SweepArgs {
    #[command(flatten)]
    scenario: ScenarioArgs,
    /// A key and its values: A,B,C or FIRST:LAST:STEP or FIRST:LAST:xFACTOR. Every combination is run
    #[arg(long, value_name = "KEY=VALUES")]
    vary: Vec<String>,
    /// How many seeds each point is run with, from the scenario's own up [default: 1; with --precision, at least 5]
    #[arg(long, value_name = "N")]
    seeds: Option<usize>,
    /// Add seeds to each point until the 95% interval of its mean latency is within this share of it, as in 2%
    #[arg(long, value_name = "SHARE")]
    precision: Option<Precision>,
    /// The most seeds that a point gets for that [default: 100]
    #[arg(long, value_name = "N", requires = "precision")]
    max_seeds: Option<usize>,
    /// The folder for results.csv and report.html; the same sweep resumes there
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Make only share K of N, counted from 1, for `multiplus merge` to join
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Add columns for the use of links, FIFOs and buses
    #[arg(long)]
    usage: bool,
    /// Add columns for the parts of the latency, as `explain --aggregate` has them, and plot them as a stack
    #[arg(long)]
    aggregate: bool,
    /// Follow only one op or message in N for that
    #[arg(long, value_name = "N", requires = "aggregate")]
    sample: Option<NonZero<u64>>,
    #[command(flatten)]
    batch: BatchArgs,
    #[command(flatten)]
    designs: ReplaceArgs,
    /// Also run every point with the paper's blocks, and plot both
    #[arg(long, requires = "replace", help_heading = "Your own Verilog")]
    beside_stock: bool,
    #[command(flatten)]
    axes: AxisArgs,
}

#[derive(Debug, Args)]
pub struct MergeArgs {
    /// The folders that the shards were written to
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// The folder for results.csv and report.html [default: the shards' own, if they share one]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    suite: VerdictArgs,
    #[command(flatten)]
    axes: AxisArgs,
}

pub fn sweep(args: &SweepArgs) -> Result<Verdict, Failure> {
    let ScenarioArgs { scenario, .. } = &args.scenario;
    let (settings, properties) = (args.scenario.settings(), args.scenario.properties()?);
    let least = args.precision.map_or(1, |_| SEEDS[0].min(args.max_seeds.unwrap_or(usize::MAX)).max(1));
    let seeds = args.seeds.unwrap_or(least);
    let mut sweep = Sweep::open_with(scenario, &settings, &properties, &args.vary, seeds, args.usage)?;
    sweep.plot(args.axes.plotting());
    if let Some(precision) = args.precision {
        sweep.refine(precision, args.max_seeds.unwrap_or(SEEDS[1].max(seeds)))?;
    }
    if args.aggregate {
        sweep.aggregate(args.sample.unwrap_or(NonZero::<u64>::MIN))?;
    }
    if !args.designs.replace.is_empty() {
        let mut designs = args.designs.open()?;
        sweep.replace(args.beside_stock, |point| designs.blocks(point.plan()))?;
        sweep.name_blocks(designs.identity(), args.designs.words());
    }
    let (shard, folder) = (args.shard.unwrap_or_default(), shell_word(&args.out.to_string_lossy()));
    sweep.displaced().iter().for_each(|displaced| note(format_args!("note: {displaced}")));
    let words = [operand(scenario)].into_iter().chain(args.scenario.property_words());
    let words = Vec::from_iter(words.map(|word| shell_word(&word))).join(" ");
    let verdict = args.batch.with_workers(|workers| {
        let share = sweep.run(&args.out, shard, workers)?;
        if share.resumed > 0 {
            note(format_args!(
                "resumed: {} runs were there already, and {} were made",
                share.resumed, share.made
            ));
        }
        if let Some(results) = &share.results {
            return Ok(conclude(results, &args.out, &words)?);
        }
        print(format_args!("shard {shard}: {} runs, {} failed", share.resumed + share.made, share.failed))?;
        note(format_args!("once every shard is done: multiplus merge {folder}"));
        Ok(Verdict::of(share.failed == 0))
    })?;
    if verdict == Verdict::Interrupted {
        note(format_args!("interrupted; finished runs are kept in {folder}, and the same command resumes"));
    }
    Ok(verdict)
}

pub fn merge(args: &MergeArgs) -> Result<Verdict, Failure> {
    if let Some(first) = args.folders.first().filter(|_| args.folders.iter().any(|folder| has_shards(folder)))
    {
        let ledger = join_shards(&args.folders)?;
        let exclusions = args.suite.prepare(&[], args.out.as_ref().unwrap_or(first))?;
        return args.suite.conclude(ledger, exclusions, &[]);
    }
    if args.suite.is_given() {
        return Err(Error::new(
            "merge",
            "--junit, --coverage and --json are for the shards of `multiplus test`, and there are none",
        )
        .into());
    }
    let out = match (&args.out, &args.folders[..]) {
        (Some(out), _) | (None, [out]) => out,
        _ => return Err(Error::new("merge", "several folders need --out DIR, for the results").into()),
    };
    conclude(&multiplus_study::merge(&args.folders, out, &args.axes.plotting())?, out, "SCENARIO")
}

fn conclude(results: &Results, folder: &Path, scenario: &str) -> Result<Verdict, Failure> {
    publish(folder, &results.documents)?;
    print(results.summary.trim_end())?;
    results.remarks.iter().try_for_each(|remark| print(format_args!("\n{remark}")))?;
    for (why, arguments) in &results.failures {
        let arguments: Vec<String> = arguments.iter().map(|word| shell_word(word)).collect();
        let why = why.replace(|letter: char| letter.is_control() && letter != '\n', "\u{fffd}");
        print(format_args!("\n{why}\nreplay: multiplus run {scenario} {}", arguments.join(" ")))?;
    }
    results.tally.iter().try_for_each(|tally| print(format_args!("\n{tally}")))?;
    note(format_args!("\nreport: {}", folder.join("report.html").display()));
    Ok(Verdict::of(results.failures.is_empty()))
}
