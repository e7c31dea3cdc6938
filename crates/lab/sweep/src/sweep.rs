//! One scenario, run at every combination of some keys' values and under several seeds.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use multiplus_catalogue::Scenario;
use multiplus_explain::AggregateWatch;
use multiplus_scenario::Properties;
use multiplus_testbench::{Error, Observer, Options, Replace, Testbench};
use multiplus_usage::UsageWatch;

use crate::axis::Axis;
use crate::lab::{Lab, Stop, Workers, reseeded};
use crate::parts::Parts;
use crate::plan::{Level, OTHER_RULES, Plan, Replaced};
use crate::plots::check_names;
use crate::plotting::Plotting;
use crate::point::Sample;
use crate::portrait::{Crowding, Portrait, load_unit};
use crate::precision::{Goal, Precision};
use crate::results::Results;
use crate::shard::Shard;
use crate::store::{self, Journal, Record, Runs};

/// A sweep, every point of which is a valid scenario.
#[derive(Clone, Debug)]
pub struct Sweep {
    base: Scenario,
    plan: Plan,
    /// The user's own, by point.
    blocks: Vec<Vec<Replace>>,
    plotting: Plotting,
}

/// What came of a shard.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Share {
    /// How many of its runs were in the folder already.
    pub resumed: usize,
    /// How many were made now.
    pub made: usize,
    /// How many of them all did not pass.
    pub failed: usize,
    /// The results, if the shard is the whole sweep.
    pub results: Option<Results>,
}

impl Share {
    /// `runs` has all of the shard's, of which those `made` are new.
    fn of(plan: &Plan, runs: &Runs, shard: Shard, made: &BTreeSet<usize>, plotting: &Plotting) -> Self {
        let own = runs.of_shard(plan, shard);
        let resumed = own.iter().filter(|run| !made.contains(run)).count();
        Self {
            resumed,
            made: own.len() - resumed,
            failed: own.iter().filter(|run| !runs.records[run].sample.passed).count(),
            results: shard.is_whole().then(|| Results::of(plan, runs, plotting)),
        }
    }
}

impl Sweep {
    /// A sweep of a built-in scenario or a file. `settings` and `vary` are written as for `--set`
    /// and `--vary`. With `usage`, every run also watches links and buses.
    pub fn open(
        name_or_file: impl AsRef<Path>,
        settings: &[String],
        vary: &[String],
        seeds: usize,
        usage: bool,
    ) -> Result<Self, Error> {
        Self::open_with(name_or_file, settings, &Properties::default(), vary, seeds, usage)
    }

    /// The same with more properties.
    pub fn open_with(
        name_or_file: impl AsRef<Path>,
        settings: &[String],
        properties: &Properties,
        vary: &[String],
        seeds: usize,
        usage: bool,
    ) -> Result<Self, Error> {
        let axes: Vec<Axis> = vary.iter().map(|axis| Axis::parse(axis)).collect::<Result<_, _>>()?;
        // The scenario need not be whole without the keys that vary.
        let first = axes.iter().map(|axis| format!("{}={}", axis.key, axis.values[0]));
        let base = Scenario::snapshot_with(
            name_or_file,
            &settings.iter().cloned().chain(first).collect::<Vec<_>>(),
            properties,
        )?;
        Ok(Self {
            plan: Plan::new(&base, settings, axes, seeds, usage)?,
            base,
            blocks: Vec::new(),
            plotting: Plotting::default(),
        })
    }

    /// Puts in the blocks that `make` gives for each point's scenario. With `beside_stock`, every point is also
    /// run without them. Call it once, and then [`name_blocks`](Self::name_blocks).
    pub fn replace(
        &mut self,
        beside_stock: bool,
        mut make: impl FnMut(&Scenario) -> Result<Vec<Replace>, Error>,
    ) -> Result<(), Error> {
        if beside_stock {
            self.plan.put_beside_stock()?;
        }
        self.plan.replaced = Some(Replaced::default());
        let mut blocks_of = |point| {
            let scenario = self.base.with(self.plan.keys_of(point))?;
            let blocks = if self.plan.replaced_at(point).is_some() { make(&scenario)? } else { Vec::new() };
            // So that no point fails late in a sweep.
            Testbench::with_blocks(&scenario, Options::default(), &blocks)
                .map_err(|error| self.plan.at_point(point, &error))?;
            Ok(blocks)
        };
        self.blocks = (0..self.plan.points()).map(&mut blocks_of).collect::<Result<_, Error>>()?;
        Ok(())
    }

    /// Makes the blocks part of what the sweep is. `identity` must differ wherever they do, and `arguments` are what
    /// `multiplus run` needs for them.
    pub fn name_blocks(&mut self, identity: String, arguments: Vec<String>) {
        self.plan.replaced = Some(Replaced { identity, arguments });
    }

    /// Adds seeds to each point until the 95% interval of its mean latency is that tight, or it has `most`. The
    /// seeds that it was opened with, at least 2, are the least.
    pub fn refine(&mut self, precision: Precision, most: usize) -> Result<(), Error> {
        self.plan.goal = Some(Goal { precision, least: self.plan.seeds.max(2) });
        self.plan.seeds = most;
        self.plan.check_size().map_err(|cause| Error::new("sweep", cause))
    }

    /// Chooses the axes of its plots, which are no part of what the sweep is.
    pub fn plot(&mut self, plotting: Plotting) {
        self.plotting = plotting;
    }

    /// Has every run add up the parts of one op or message in `sample`.
    pub fn aggregate(&mut self, sample: NonZero<u64>) -> Result<(), Error> {
        for point in 0..self.plan.points() {
            let options = AggregateWatch::options(Options::default());
            let bench = Testbench::with_options(&self.base.with(self.plan.keys_of(point))?, options);
            AggregateWatch::new(&bench, sample).map_err(|error| self.plan.at_point(point, &error))?;
        }
        self.plan.aggregate = Some(sample);
        Ok(())
    }

    /// Says which keys of the scenario give way to settings that rule them out.
    pub fn displaced(&self) -> &[String] {
        &self.plan.displaced
    }

    /// Makes the runs of a shard that `folder` lacks, and stores each there as it ends.
    pub fn run(&self, folder: &Path, shard: Shard, workers: Workers<'_>) -> Result<Share, Stop> {
        let plan = &Plan { check: Some(Level::of(workers.options.checks)), ..self.plan.clone() };
        check_names(plan, &self.plotting)?;
        if let Some(earlier) = store::earlier_plan(folder) {
            return Ok(reopen(folder, shard, plan, &earlier, &self.plotting)?);
        }
        let (lab, stamp, mut runs) = (Lab::new(workers, false), plan.stamp(), Runs::default());
        // `replace` has tried the points that it was given. The others' signals are looked up before any run is made.
        for point in
            (0..plan.points()).filter(|_| self.blocks.is_empty() && !self.base.plan().properties.is_empty())
        {
            lab.bench(&self.base.with(plan.keys_of(point))?, &[])
                .map_err(|error| plan.at_point(point, &error))?;
        }
        store::claim(folder, plan)?;
        let mut journal = Journal::open(folder, shard, plan)?;
        runs.read(folder, plan)?;
        let (portrayed, mut made) = (plan.portrayed(), BTreeSet::new());
        let is_portrayed =
            |run: usize| run.is_multiple_of(plan.seeds) && portrayed.contains(&(run / plan.seeds));
        lab.credit(
            runs.of_shard(plan, shard).iter().filter(|run| runs.records.contains_key(run)).count() as u64
        );
        // With a goal, each round's runs decide on the next.
        loop {
            let mut due = runs.of_shard(plan, shard);
            due.retain(|run| !runs.records.contains_key(run));
            if due.is_empty() {
                break;
            }
            // The longest go first, so that no core is left waiting at the end: later points tend to be heavier.
            due.sort_by_key(|&run| (!is_portrayed(run), Reverse(run)));
            lab.each(
                &due,
                |&run| Ok(Record { sweep: stamp.clone(), ..self.make(&lab, run, is_portrayed(run))? }),
                |_, record| {
                    journal.append(&record)?;
                    runs.records.insert(record.run, record);
                    Ok(())
                },
            )?;
            made.extend(due);
        }
        journal.finish();
        Ok(Share::of(plan, &runs, shard, &made, &self.plotting))
    }

    fn make(&self, lab: &Lab<'_>, run: usize, is_portrayed: bool) -> Result<Record, Stop> {
        let point = self.base.with(self.plan.keys_of(run / self.plan.seeds))?;
        let scenario = reseeded(&point, run % self.plan.seeds)?;
        let blocks = self.blocks.get(run / self.plan.seeds).map_or(&[][..], Vec::as_slice);
        let options =
            self.plan.aggregate.map_or(lab.workers.options, |_| AggregateWatch::options(lab.workers.options));
        let mut bench = Testbench::with_blocks(&scenario, options, blocks)?;
        let mut parts = self.plan.aggregate.map(|sample| AggregateWatch::new(&bench, sample)).transpose()?;
        let unit = load_unit(&bench).into();
        let mut watch = (is_portrayed || self.plan.usage).then(|| UsageWatch::new(&bench)).flatten();
        let report = lab.finish_lent(&mut bench, watch.as_mut(), |bench| {
            parts.iter_mut().for_each(|parts| _ = parts.observe(bench))
        })?;
        let usage = watch.map(UsageWatch::finish);
        let mut sample = Sample::of(&report);
        // They are only for pooling, and take room.
        sample.latencies.take_if(|_| self.plan.seeds == 1);
        Ok(Record {
            run,
            sweep: None,
            seed: scenario.seed(),
            unit,
            sample,
            failure: (!report.passed()).then(|| report.verdict()),
            crowding: usage.as_ref().filter(|_| self.plan.usage).map(Crowding::of),
            portrait: is_portrayed.then(|| Portrait::of(&report, usage.as_ref())),
            parts: parts.map(|parts| Parts::of(&parts.finish(&bench, &report))),
        })
    }
}

/// A shard of a sweep of an earlier format, which is reported if it is whole, and is never added to.
fn reopen(
    folder: &Path,
    shard: Shard,
    wanted: &Plan,
    earlier: &Plan,
    plotting: &Plotting,
) -> Result<Share, Error> {
    let mut as_then = wanted.clone();
    (as_then.format, as_then.check) = (earlier.format, None);
    store::require_same(folder, &as_then)?;
    let refusal = |cause: &dyn std::fmt::Display| Err(Error::new(folder.display(), cause));
    if wanted.check == Some(Level::Full) {
        return refusal(
            &"holds a sweep of an earlier release, which did not record its --check; name a new folder",
        );
    }
    let mut runs = Runs::default();
    runs.read(folder, earlier)?;
    match shard.runs_among(earlier.runs()).filter(|run| !runs.records.contains_key(run)).count() {
        0 => Ok(Share::of(earlier, &runs, shard, &BTreeSet::new(), plotting)),
        missing => refusal(&format_args!(
            "holds a sweep of format {} that lacks {missing} of these runs, but {OTHER_RULES}; finish it with \
             that release, or name a new folder",
            earlier.format
        )),
    }
}

/// The results of the shards in `folders`, which `out` is made ready for.
pub fn merge(folders: &[PathBuf], out: &Path, plotting: &Plotting) -> Result<Results, Error> {
    let first = folders.first().ok_or_else(|| Error::new("merge", "there is no folder to merge"))?;
    let (plan, mut runs) = (store::read_plan(first)?, Runs::default());
    check_names(&plan, plotting)?;
    for folder in folders {
        store::require_same(folder, &plan)?;
        runs.read(folder, &plan)?;
    }
    if let Some(gaps) = runs.gaps(&plan) {
        return Err(Error::new(first.display(), gaps));
    }
    store::claim(out, &plan)?;
    Ok(Results::of(&plan, &runs, plotting))
}
