//! `multiplus test`.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use clap::{ArgGroup, Args};
use multiplus::hardware::Replace;
use multiplus::{Checks, Properties, Scenario};
use multiplus_regress::{Case, Ledger, Suite, shard_file};
use multiplus_study::{Shard, Stop};
use multiplus_sweep::Lab;

use crate::args::ReplaceArgs;
use crate::batch::{self, Halt};
use crate::companions;
use crate::console::{self, Failure, Verdict, note, operand, shell_word};
use crate::outputs::Outputs;
use crate::random::{RandomArgs, Search};
use crate::replay::Replay;
use crate::verdicts::VerdictArgs;

/// The failures whose files are open at once.
const FAILURES_AT_ONCE: usize = 32;

#[derive(Debug, Args)]
#[command(group(ArgGroup::new("cases").required(true).args(["scenarios", "random"])))]
#[command(after_help = "Every rule is on. An assertion that never triggers in any run fails the suite.\n\n\
    Exit status: 0 all passed; 1 some failed; 2 a file does not load, though the others have run.\n\n\
    Examples: multiplus test scenarios/ --seeds 10 --junit results.xml\n          \
    multiplus test --random 200 --properties rules.toml")]
pub struct TestArgs {
    /// Built-in scenarios, scenario files, and folders to search for .toml files
    #[arg(value_name = "NAME|FILE|FOLDER")]
    scenarios: Vec<PathBuf>,
    /// How many seeds each scenario is run with, from its own up
    #[arg(long, value_name = "N", default_value = "1", conflicts_with = "random")]
    seeds: usize,
    /// Override each scenario's first seed; with --random, the seed that cases are drawn from
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Override a key of each scenario, as in fabric.fifo_depth=4
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Add a file's `[[assert]]` and `[[cover]]` tables to each scenario that has their scopes
    #[arg(long, value_name = "FILE.toml")]
    properties: Vec<PathBuf>,
    /// How many runs go at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// The folder for the waveforms of failures, a counterexample, and the results of a shard
    #[arg(long, value_name = "DIR", default_value = "multiplus-test")]
    out: PathBuf,
    /// Make only share K of N, counted from 1, for `multiplus merge` to join
    #[arg(long, value_name = "K/N", conflicts_with = "random")]
    shard: Option<Shard>,
    #[command(flatten)]
    designs: ReplaceArgs,
    #[command(flatten)]
    random: RandomArgs,
    #[command(flatten)]
    results: VerdictArgs,
}

pub fn test(args: &TestArgs) -> Result<Verdict, Failure> {
    let (properties, designs) = (Properties::open(&args.properties)?, args.designs.open()?);
    companions::check_folder(&args.out)?;
    if args.random.random.is_some() {
        return args.search(Search::new(
            &args.random,
            args.seed.unwrap_or(1),
            &args.set,
            &properties,
            designs,
        )?);
    }
    let (mut designs, shard) = (designs, args.shard.unwrap_or_default());
    let settings =
        Vec::from_iter(args.set.iter().cloned().chain(args.seed.map(|seed| format!("seed={seed}"))));
    let design_files =
        args.designs.replace.iter().filter_map(|pair| Some(Path::new(pair.split_once('=')?.1)));
    let skip =
        Vec::from_iter(args.results.exclude.as_deref().into_iter().chain([&*args.out]).chain(design_files));
    let mut suite = Suite::open(&args.scenarios, &settings, &properties, &skip, args.seeds)?;
    suite.replace(|scenario| designs.blocks(scenario.plan()));
    suite.name_blocks(designs.identity());
    let inputs = Vec::from_iter(
        suite.inputs().map(PathBuf::from).chain(designs.inputs()).chain(args.properties.clone()),
    );
    let exclusions = args.results.prepare(&inputs, &args.out)?;
    args.shard.iter().try_for_each(|_| batch::prepare(&args.out))?;
    batch::with_workers(args.jobs, Checks::Full, |workers| {
        let lab = Lab::new(workers, false);
        let mut ledger = suite.run(&lab, shard, args.results.coverage.is_some())?;
        let is_repeatable = |case: &&mut Case| case.failure.is_some() && case.seed.is_some();
        for cases in
            Vec::from_iter(ledger.cases.iter_mut().filter(is_repeatable)).chunks_mut(FAILURES_AT_ONCE)
        {
            args.record(&lab, cases, &inputs, |case| {
                let (scenario, blocks) = suite.scenario(case.run.unwrap_or_default())?;
                Ok((scenario, blocks.into(), args.out.join(waveform_name(case))))
            })?;
        }
        if args.shard.is_some() {
            args.store(shard, &ledger, &inputs)?;
        }
        Ok(args.results.conclude(ledger, exclusions, &inputs)?)
    })
}

/// It begins with the run's number, since scenarios in two folders may have one name.
fn waveform_name(case: &Case) -> String {
    let stem = Path::new(&case.name).file_stem().unwrap_or_default().to_string_lossy();
    let stem: String =
        stem.chars().take(60).map(|letter| if letter.is_alphanumeric() { letter } else { '-' }).collect();
    format!("{}-{stem}-seed-{}.vcd", case.run.unwrap_or_default(), case.seed.unwrap_or_default())
}

impl TestArgs {
    fn search(&self, search: Search<'_>) -> Result<Verdict, Failure> {
        let exclusions = self.results.prepare(&self.properties, &self.out)?;
        batch::with_workers(self.jobs, Checks::Full, |workers| {
            let lab = Lab::new(workers, false);
            let (mut ledger, counterexample) = search.run(&lab, self.results.coverage.is_some())?;
            let inputs = [search.inputs(), self.properties.clone()].concat();
            let usual = self.out.join("counterexample.toml");
            if let Some(text) = counterexample {
                batch::prepare(&self.out)?;
                let mut outputs = Outputs::new(inputs.iter().map(PathBuf::as_path));
                let file =
                    companions::write_sealed(&mut outputs, &usual, companions::Seal::TOML, |_| text.clone())?;
                outputs.commit()?;
                // The verdict is that of the file, so that it is sure to be what `run` says.
                let scenario = Scenario::open(&file, &[]).map_err(Stop::from)?;
                let blocks = search.blocks(&scenario).map_err(Stop::from)?;
                let report = lab.finish(lab.bench(&scenario, &blocks).map_err(Stop::from)?, None, |_| {})?;
                let mut case = Case::of(ledger.cases.len(), scenario.name(), scenario.seed(), &report);
                if case.failure.is_none() {
                    let cause = "failed once, and passes now; is a replaced block the same in every run?";
                    return Err(Stop::from(multiplus::Error::new(file.display(), cause)).into());
                }
                self.record(&lab, &mut [&mut case], &inputs, |_| {
                    Ok((scenario.clone(), blocks.clone(), file.with_extension("vcd")))
                })?;
                ledger.cases.push(case);
            } else if usual.exists() {
                note(format_args!("{} is from an earlier search", usual.display()));
            }
            // After a failure the search has been cut short, so it says nothing about triggers.
            ledger.close(ledger.score().1 == 0);
            Ok(self.results.conclude(ledger, exclusions, &inputs)?)
        })
    }

    /// Gives each of some failed `cases` its waveform and its command. `of` gives its scenario, blocks and file.
    fn record(
        &self,
        lab: &Lab<'_>,
        cases: &mut [&mut Case],
        inputs: &[PathBuf],
        of: impl Fn(&Case) -> Result<(Scenario, Vec<Replace>, PathBuf), multiplus::Error> + Sync,
    ) -> Result<(), Halt> {
        batch::prepare(&self.out)?;
        let outputs = Mutex::new(Outputs::new(inputs.iter().map(PathBuf::as_path)));
        let recorded = lab.map(cases, |case| {
            let ((scenario, blocks, vcd), violation) =
                (of(case)?, case.failure.as_ref().and_then(|own| own.violation.as_ref()));
            let (designs, last_cycle) = (&self.designs, case.cycles - 1);
            let replay = Replay { scenario: &scenario, designs, checks: Checks::Full, violation, last_cycle };
            Ok(replay.record(&blocks, vcd.clone(), &outputs).map(|command| (command, vcd)))
        })?;
        if console::is_interrupted() {
            return Err(Stop::Interrupted.into());
        }
        for (failure, recorded) in cases.iter_mut().flat_map(|case| &mut case.failure).zip(recorded) {
            let (command, vcd) = recorded?;
            (failure.replay, failure.waveform) = (Some(command), Some(vcd.display().to_string()));
        }
        Ok(outputs.into_inner().unwrap_or_else(PoisonError::into_inner).commit()?)
    }

    fn store(&self, shard: Shard, ledger: &Ledger, inputs: &[PathBuf]) -> Result<(), Failure> {
        let (mut outputs, (name, text)) =
            (Outputs::new(inputs.iter().map(PathBuf::as_path)), shard_file(shard, ledger));
        outputs.write(&self.out.join(name), &text)?;
        let folder = shell_word(&operand(&self.out));
        note(format_args!(
            "shard {shard}; once every shard is done, this judges the whole: multiplus merge {folder}"
        ));
        outputs.commit()
    }
}
