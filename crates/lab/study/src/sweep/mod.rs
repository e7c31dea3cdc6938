//! One scenario, run at every combination of some keys' values and under several seeds.

mod axis;
mod plan;
mod results;
mod shard;
mod store;

use std::path::{Path, PathBuf};

use multiplus_testbench::{Error, Scenario, UsageWatch};

use axis::Axis;
use plan::Plan;
pub use results::Results;
pub use shard::Shard;
use store::{Journal, Record, Runs};

use crate::lab::{Lab, reseeded};
use crate::point::Sample;
use crate::portrait::{Crowding, Portrait, load_unit};
use crate::{Stop, Workers};

const MOST_POINTS: usize = 100_000;
const MOST_RUNS: usize = 1_000_000;

/// A sweep, every point of which is a valid scenario.
#[derive(Clone, Debug)]
pub struct Sweep {
    base: Scenario,
    plan: Plan,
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
        let axes: Vec<Axis> = vary.iter().map(|axis| Axis::parse(axis)).collect::<Result<_, _>>()?;
        // The scenario need not be whole without the keys that vary.
        let first = axes.iter().map(|axis| format!("{}={}", axis.key, axis.values[0]));
        let base = Scenario::open(name_or_file, &settings.iter().cloned().chain(first).collect::<Vec<_>>())?;
        Ok(Self { plan: Plan::new(&base, settings, axes, seeds, usage)?, base })
    }

    /// Makes the runs of a shard that `folder` lacks, and stores each there as it ends.
    pub fn run(&self, folder: &Path, shard: Shard, workers: Workers<'_>) -> Result<Share, Stop> {
        let (plan, lab, mut runs) = (&self.plan, Lab::new(workers, false), Runs::default());
        store::claim(folder, plan)?;
        let mut journal = Journal::open(folder, shard, plan)?;
        runs.read(folder, plan)?;
        let own = || (0..plan.runs()).rev().filter(|&run| shard.sibling_with(run) == shard);
        let mut due: Vec<(usize, bool)> =
            own().filter(|run| !runs.records.contains_key(run)).map(|run| (run, false)).collect();
        let portrayed = plan.portrayed();
        due.iter_mut().for_each(|(run, is_portrayed)| {
            *is_portrayed = run.is_multiple_of(plan.seeds) && portrayed.contains(&(*run / plan.seeds));
        });
        // The longest go first, so that no core is left waiting at the end: later points tend to be heavier.
        due.sort_by_key(|&(_, is_portrayed)| !is_portrayed);
        let resumed = own().count() - due.len();
        lab.credit(resumed as u64);
        lab.each(
            &due,
            |&(run, is_portrayed)| self.make(&lab, run, is_portrayed),
            |_, record| {
                journal.append(&record)?;
                runs.records.insert(record.run, record);
                Ok(())
            },
        )?;
        let failed = own().filter(|run| !runs.records[run].sample.passed).count();
        Ok(Share {
            resumed,
            made: due.len(),
            failed,
            results: shard.is_whole().then(|| Results::of(plan, &runs)),
        })
    }

    fn make(&self, lab: &Lab<'_>, run: usize, is_portrayed: bool) -> Result<Record, Stop> {
        let point = self.base.with(self.plan.settings_of(run / self.plan.seeds))?;
        let scenario = reseeded(&point, run % self.plan.seeds)?;
        let bench = lab.bench(&scenario);
        let unit = load_unit(&bench).into();
        let mut watch = (is_portrayed || self.plan.usage).then(|| UsageWatch::new(&bench)).flatten();
        let report = lab.finish(bench, watch.as_mut(), |_| {})?;
        let usage = watch.map(UsageWatch::finish);
        Ok(Record {
            run,
            seed: scenario.seed(),
            unit,
            sample: Sample::of(&report),
            failure: (!report.passed()).then(|| report.verdict()),
            crowding: usage.as_ref().filter(|_| self.plan.usage).map(Crowding::of),
            portrait: is_portrayed.then(|| Portrait::of(&report, usage.as_ref())),
        })
    }
}

/// The results of the shards in `folders`, which `out` is made ready for.
pub fn merge(folders: &[PathBuf], out: &Path) -> Result<Results, Error> {
    let first = folders.first().ok_or_else(|| Error::new("merge", "there is no folder to merge"))?;
    let (plan, mut runs) = (store::read_plan(first)?, Runs::default());
    for folder in folders {
        store::require_same(folder, &plan)?;
        runs.read(folder, &plan)?;
    }
    if let Some(gaps) = runs.gaps(&plan) {
        return Err(Error::new(first.display(), gaps));
    }
    store::claim(out, &plan)?;
    Ok(Results::of(&plan, &runs))
}
