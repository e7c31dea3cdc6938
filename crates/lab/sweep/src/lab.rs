//! Running many scenarios on all cores.

use std::fmt;
use std::num::NonZero;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};

use multiplus_catalogue::Scenario;
use multiplus_testbench::{Error, Next, Observer, Options, Replace, Report, Testbench};
use multiplus_usage::UsageWatch;

use crate::point::{Point, Sample};

/// Why work ended without its results.
#[derive(Debug)]
#[non_exhaustive]
pub enum Stop {
    /// Bad input, or a file that cannot be read or written.
    Input(Error),
    /// A run that had to pass did not; this is its report.
    Failed(String),
    /// [`Workers::is_interrupted`] said so.
    Interrupted,
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Input(error)
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Input(error) => error.fmt(formatter),
            Self::Failed(report) => formatter.write_str(report),
            Self::Interrupted => formatter.write_str("interrupted"),
        }
    }
}

impl std::error::Error for Stop {}

/// How runs are made. None of this changes a figure, but a run may pass only some monitors.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Workers<'a> {
    /// How many runs go at once. By default, one for each core.
    pub jobs: NonZero<usize>,
    /// The options of each run.
    pub options: Options,
    /// Told how many runs are over, and how many are known of.
    pub progress: &'a (dyn Fn(u64, u64) + Sync),
    /// Asked often whether to give up.
    pub is_interrupted: &'a (dyn Fn() -> bool + Sync),
}

impl Default for Workers<'_> {
    fn default() -> Self {
        Self {
            jobs: std::thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN),
            options: Options::default(),
            progress: &|_, _| {},
            is_interrupted: &|| false,
        }
    }
}

/// Where a study or a sweep makes its runs.
pub struct Lab<'a> {
    /// Whether a study is to be small, and so rough.
    pub quick: bool,
    pub(crate) workers: Workers<'a>,
    done: AtomicU64,
    planned: AtomicU64,
    /// Work has failed, so the rest is not wanted.
    is_spoilt: AtomicBool,
}

impl<'a> Lab<'a> {
    /// One that has made no run yet.
    pub fn new(workers: Workers<'a>, quick: bool) -> Self {
        Self { quick, workers, done: 0.into(), planned: 0.into(), is_spoilt: false.into() }
    }

    /// Counts work that was done earlier, for the progress shown.
    pub(crate) fn credit(&self, done: u64) {
        self.done.fetch_add(done, Ordering::Relaxed);
        self.planned.fetch_add(done, Ordering::Relaxed);
    }

    fn must_stop(&self) -> bool {
        self.is_spoilt.load(Ordering::Relaxed) || (self.workers.is_interrupted)()
    }

    /// Does `work` for each item, on all cores, and gives each result to `take` as it comes.
    /// Items are begun in order, so the longest should be first.
    pub fn each<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&T) -> Result<R, Stop> + Sync,
        mut take: impl FnMut(usize, R) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let planned = self.planned.fetch_add(items.len() as u64, Ordering::Relaxed) + items.len() as u64;
        (self.workers.progress)(self.done.load(Ordering::Relaxed), planned);
        let (jobs, next) = (self.workers.jobs.get().min(items.len()), AtomicUsize::new(0));
        let (sender, results) = crossbeam_channel::bounded(jobs);
        std::thread::scope(|scope| {
            for sender in std::iter::repeat_n(sender, jobs) {
                let (next, work) = (&next, &work);
                scope.spawn(move || {
                    loop {
                        let index = next.fetch_add(1, Ordering::Relaxed);
                        let Some(item) = items.get(index) else { break };
                        let result = if self.must_stop() { Err(Stop::Interrupted) } else { work(item) };
                        let is_last = result.is_err();
                        if sender.send((index, result)).is_err() || is_last {
                            break;
                        }
                    }
                });
            }
            let mut ending = Ok(());
            for (index, result) in results {
                match result.and_then(|result| take(index, result)) {
                    Ok(()) => (self.workers.progress)(self.done.fetch_add(1, Ordering::Relaxed) + 1, planned),
                    Err(stop) => {
                        self.is_spoilt.store(true, Ordering::Relaxed);
                        ending = ending.and(Err(stop));
                    }
                }
            }
            ending
        })
    }

    /// Does `work` for each item, on all cores, and returns the results in the order of their items.
    pub fn map<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&T) -> Result<R, Stop> + Sync,
    ) -> Result<Vec<R>, Stop> {
        let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
        self.each(items, work, |index, result| {
            results[index] = Some(result);
            Ok(())
        })?;
        Ok(results.into_iter().flatten().collect())
    }

    /// A testbench with the workers' options.
    pub fn bench(&self, scenario: &Scenario, blocks: &[Replace]) -> Result<Testbench, Error> {
        Testbench::with_blocks(scenario, self.workers.options, blocks)
    }

    /// Runs a testbench to its end, pass or fail. `look` sees each cycle in which anything happens.
    pub fn finish(
        &self,
        mut bench: Testbench,
        usage: Option<&mut UsageWatch>,
        look: impl FnMut(&Testbench),
    ) -> Result<Report, Stop> {
        self.finish_lent(&mut bench, usage, look)
    }

    pub(crate) fn finish_lent(
        &self,
        bench: &mut Testbench,
        usage: Option<&mut UsageWatch>,
        look: impl FnMut(&Testbench),
    ) -> Result<Report, Stop> {
        let mut minder = Minder { lab: self, look, calls: 0 };
        let report = match usage {
            Some(usage) => bench.watch(&mut [&mut minder, usage]),
            None => bench.watch(&mut [&mut minder]),
        };
        if bench.is_done() { Ok(report) } else { Err(Stop::Interrupted) }
    }

    /// Runs a scenario that must pass. `look` sees each cycle in which anything happens.
    pub fn watch(&self, scenario: &Scenario, look: impl FnMut(&Testbench)) -> Result<Report, Stop> {
        let report = self.finish(self.bench(scenario, &[])?, None, look)?;
        match report.passed() {
            true => Ok(report),
            false => Err(Stop::Failed(format!(
                "{report}\n\n{}{}",
                scenario.text(),
                scenario.settings().join("\n")
            ))),
        }
    }

    /// Runs a scenario that must pass.
    pub fn run(&self, scenario: &Scenario) -> Result<Report, Stop> {
        self.watch(scenario, |_| {})
    }

    /// Runs each scenario under so many seeds, from its own up.
    pub fn points(&self, scenarios: &[Scenario], seeds: usize) -> Result<Vec<Point>, Stop> {
        let runs: Vec<_> =
            scenarios.iter().flat_map(|scenario| (0..seeds).map(move |later| (scenario, later))).collect();
        let samples =
            self.map(&runs, |&(scenario, later)| Ok(Sample::of(&self.run(&reseeded(scenario, later)?)?)))?;
        Ok(samples.chunks(seeds).map(Point::of).collect())
    }
}

/// The scenario with a seed that is `later` after its own.
pub fn reseeded(scenario: &Scenario, later: usize) -> Result<Scenario, Error> {
    match later {
        0 => Ok(scenario.clone()),
        _ => scenario.with([format!("seed={}", scenario.seed().wrapping_add(later as u64))]),
    }
}

/// Shows a run to `look`, and stops it when the lab must.
struct Minder<'a, F> {
    lab: &'a Lab<'a>,
    look: F,
    calls: u8,
}

impl<F: FnMut(&Testbench)> Observer for Minder<'_, F> {
    fn observe(&mut self, bench: &Testbench) -> Next {
        (self.look)(bench);
        self.calls = self.calls.wrapping_add(1);
        if self.calls == 0 && self.lab.must_stop() { Next::Stop } else { Next::Change }
    }
}
