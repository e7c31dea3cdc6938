//! Gathering a run's [`Measurement`], in memory that does not grow with the run.
//!
//! The time in which traffic is offered is cut into slices. Each keeps its own figures, so that the
//! warm-up can be chosen once the run is over.

use multiplus_rtl::Cycle;

use super::Latency;
use super::measurement::{Measurement, Slice as Summary};
use crate::traffic::injection::Period;

const SLICES: usize = 40;
/// The backlog of a saturated run grows by more than this share of what is offered.
const SATURATING_SHARE: f64 = 0.02;
/// Long bursts make chance large, but do not explain this share in both halves of a run.
const OVERLOAD_SHARE: f64 = 0.2;

/// A message or an op.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Item {
    pub source: usize,
    /// Its share of the load: packets, or one access.
    pub amount: u64,
    pub offered: Cycle,
    pub begun: Cycle,
    pub ended: Cycle,
}

#[derive(Clone, Debug)]
struct Slice {
    /// Of the items offered in it.
    latency: Latency,
    queueing: Latency,
    network: Latency,
    /// How many items were offered in it, and their amount; and the same of those that ended in it.
    offered: (u64, u64),
    accepted: (u64, u64),
}

#[derive(Clone, Copy, Debug, Default)]
struct Source {
    amount: u64,
    /// One more than the cycle in which its last item ended; not zero once it has had any.
    until: Cycle,
}

#[derive(Debug)]
pub(crate) struct Meter {
    period: Option<Period>,
    /// With a period: any given warm-up, the [`SLICES`], and the drain. Else one for the whole run.
    slices: Vec<Slice>,
    sources: Vec<Source>,
    /// With a period, the amount that ended in each slice, source by source.
    shares: Vec<u64>,
    /// How many sources the load is shared among.
    population: usize,
    abandoned: u64,
}

impl Meter {
    /// For `population` sources whose numbers are below `sources`.
    pub fn new(period: Option<Period>, sources: usize, population: usize) -> Self {
        let count = if period.is_some() { SLICES + 2 } else { 1 };
        let slice = |_| Slice {
            latency: Latency::roomy(),
            queueing: Latency::roomy(),
            network: Latency::roomy(),
            offered: (0, 0),
            accepted: (0, 0),
        };
        Self {
            period,
            slices: (0..count).map(slice).collect(),
            sources: vec![Source::default(); sources],
            shares: vec![0; if period.is_some() { count * sources } else { 0 }],
            population,
            abandoned: 0,
        }
    }

    #[inline]
    fn slice_of(&self, cycle: Cycle) -> usize {
        let Some(Period { warmup, cycles, .. }) = self.period else { return 0 };
        let first = warmup.unwrap_or(0);
        match cycle.checked_sub(first) {
            None => 0,
            Some(since) => 1 + (since.min(cycles - first) * SLICES as Cycle / (cycles - first)) as usize,
        }
    }

    #[inline(always)]
    pub fn add(&mut self, Item { source, amount, offered, begun, ended }: Item) {
        let (first, last) = (self.slice_of(offered), self.slice_of(ended));
        let slice = &mut self.slices[first];
        slice.latency.add(ended - offered);
        slice.queueing.add(begun - offered);
        slice.network.add(ended - begun);
        count(&mut slice.offered, amount);
        count(&mut self.slices[last].accepted, amount);
        self.sources[source] = Source { amount: self.sources[source].amount + amount, until: ended + 1 };
        if let Some(share) = self.shares.get_mut(last * self.sources.len() + source) {
            *share += amount;
        }
    }

    /// Counts an item that was offered, and that its source never began.
    pub fn abandon(&mut self, source: usize, amount: u64, offered: Cycle) {
        let slice = self.slice_of(offered);
        count(&mut self.slices[slice].offered, amount);
        self.sources[source].until = self.sources[source].until.max(1);
        self.abandoned += 1;
    }

    /// How many items have ended, and their amount.
    pub fn ended(&self) -> (u64, u64) {
        total(self.slices.iter().map(|slice| slice.accepted))
    }

    /// The latency of every item, warm-up and all: from when it was offered, and from when it began.
    pub fn whole_run(&self) -> (Latency, Latency) {
        (merged(&self.slices, |slice| &slice.latency), merged(&self.slices, |slice| &slice.network))
    }

    /// The results of a run that is complete after so many `cycles`.
    pub fn measurement(&self, cycles: Cycle) -> Measurement {
        let Some(period) = self.period else {
            let used = self.sources.iter().filter(|source| source.until > 0);
            let rates: Vec<f64> = used.map(|source| source.amount as f64 / source.until as f64).collect();
            return self.over(&self.slices, 0..cycles, &rates);
        };
        let first = period.warmup.unwrap_or(0);
        let start =
            |slice: usize| first + ((period.cycles - first) * slice as Cycle).div_ceil(SLICES as Cycle);
        let slices = &self.slices[1..=SLICES];
        let saturated = self.abandoned > 0 || self.backlog_grows(period);
        let skipped = match period.warmup {
            Some(_) => 0,
            // Latency never settles, but throughput has once the buffers are full.
            None if saturated => SLICES / 2,
            None => transient(slices),
        };
        // A period shorter than the number of slices leaves some of them without a cycle.
        let skipped = (0..=skipped).rfind(|&slice| start(slice) < period.cycles).unwrap_or(0);
        let count = self.sources.len();
        let share =
            |source| (1 + skipped..=SLICES).map(|slice| self.shares[slice * count + source]).sum::<u64>();
        let used = (0..count).filter(|&source| self.sources[source].until > 0);
        let rates: Vec<f64> = used.map(|source| share(source) as f64).collect();
        let summary = |(index, slice): (usize, &Slice)| Summary {
            cycles: start(index)..start(index + 1),
            latency: (slice.latency.count() > 0).then(|| slice.latency.mean()),
            accepted: self.load(slice.accepted.1, start(index + 1) - start(index)),
        };
        // All that was offered in the window may have been abandoned.
        let timed = if self.abandoned > 0 { &self.slices[..] } else { &slices[skipped..] };
        Measurement {
            latency: merged(timed, |slice| &slice.latency),
            queueing: merged(timed, |slice| &slice.queueing),
            network: merged(timed, |slice| &slice.network),
            is_open_loop: true,
            saturated,
            slices: slices.iter().enumerate().map(summary).filter(|slice| !slice.cycles.is_empty()).collect(),
            ..self.over(&slices[skipped..], start(skipped)..period.cycles, &rates)
        }
    }

    fn load(&self, amount: u64, cycles: Cycle) -> f64 {
        amount as f64 / (cycles as f64 * self.population as f64)
    }

    fn over(&self, slices: &[Slice], window: std::ops::Range<Cycle>, rates: &[f64]) -> Measurement {
        let load = |part: fn(&Slice) -> (u64, u64)| {
            self.load(total(slices.iter().map(part)).1, window.end - window.start)
        };
        let squares: f64 = rates.iter().map(|rate| rate * rate).sum();
        let sum: f64 = rates.iter().sum();
        Measurement {
            offered: load(|slice| slice.offered),
            accepted: load(|slice| slice.accepted),
            window,
            is_open_loop: false,
            saturated: false,
            abandoned: self.abandoned,
            latency: merged(slices, |slice| &slice.latency),
            queueing: merged(slices, |slice| &slice.queueing),
            network: merged(slices, |slice| &slice.network),
            fairness: if squares > 0.0 { sum * sum / (rates.len() as f64 * squares) } else { 1.0 },
            slices: Vec::new(),
        }
    }

    /// Whether more is unfinished at the end of the period than in its middle, beyond what
    /// chance or the filling of an empty network explains.
    fn backlog_grows(&self, period: Period) -> bool {
        let (early, late) = self.slices[..=SLICES].split_at(1 + SLICES / 2);
        let offered = |slices: &[Slice]| total(slices.iter().map(|slice| slice.offered)).0 as f64;
        let growth =
            |slices: &[Slice]| offered(slices) - total(slices.iter().map(|slice| slice.accepted)).0 as f64;
        let chance = 3.0 * libm::sqrt(2.0 * (2.0 * period.burst - 1.0) * (growth(early) + 1.0));
        let unloaded = early.iter().find(|slice| slice.network.count() > 0).map(|slice| slice.network.mean());
        let has_filled = unloaded.is_some_and(|latency| period.cycles as f64 > 4.0 * latency);
        let is_overloaded = |half: &[Slice]| {
            offered(half) >= (5.0 * period.burst).max(500.0) && growth(half) > OVERLOAD_SHARE * offered(half)
        };
        let is_beyond_chance = growth(late) > chance.max(SATURATING_SHARE * offered(late));
        has_filled && (is_beyond_chance || is_overloaded(early) && is_overloaded(late))
    }
}

#[inline]
fn count((items, all): &mut (u64, u64), amount: u64) {
    *items += 1;
    *all += amount;
}

fn total(counts: impl Iterator<Item = (u64, u64)>) -> (u64, u64) {
    counts.fold((0, 0), |all, one| (all.0 + one.0, all.1 + one.1))
}

fn merged(slices: &[Slice], part: fn(&Slice) -> &Latency) -> Latency {
    let mut all = Latency::default();
    slices.iter().for_each(|slice| all.merge(part(slice)));
    all
}

/// How many slices to leave out: by White's marginal standard error rule, the number up to half
/// that gives the mean of the rest the least error. The first, which began empty, always is.
fn transient(slices: &[Slice]) -> usize {
    let error = |skipped: usize| {
        let used = slices[skipped..].iter().filter(|slice| slice.latency.count() > 0);
        let means: Vec<f64> = used.map(|slice| slice.latency.mean()).collect();
        let count = means.len() as f64;
        let mean = means.iter().sum::<f64>() / count;
        let squares: f64 = means.iter().map(|one| (one - mean) * (one - mean)).sum();
        if means.len() < 2 { f64::INFINITY } else { squares / (count * count) }
    };
    (1..=slices.len() / 2).min_by(|&a, &b| error(a).total_cmp(&error(b))).unwrap_or(0)
}
