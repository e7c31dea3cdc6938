//! The course of a steady or bursty load: how long it is offered, and the [`Evidence`] that it gives.
//!
//! Unless its length is given, the run looks at the evidence each time that it has doubled. Once
//! that decides, it doubles once more, and only this last half is measured. A run that measured
//! what had made it stop would favour quiet stretches.

use std::ops::Range;

use multiplus_rtl::{Cycle, NEVER};

use multiplus_scenario::description::MAX_CYCLE;
use multiplus_scenario::traffic::Period;

use super::measurement::Slice;
use super::saturation::{Evidence, Saturation};

const SLICES: usize = 32;
/// The first slices, in which the hardware fills, are no evidence.
const FILLING: usize = SLICES / 8;
/// The mean distance of a random walk from its start, in standard deviations: √(2/π).
const MEAN_WALK: f64 = 0.8;

const LEAST_DRAIN: Cycle = 10_000;
/// A run gives up deciding before each source has made so many bursts.
const MOST_BURSTS: f64 = 131_072.0;

/// What happened in one slice of the run.
#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    /// How many items their sources began.
    begun: u64,
    /// Of those that ended: the longest latency, and their amount.
    longest: Cycle,
    accepted: u64,
    /// Of those that were offered, and have ended since: how many, and their latencies' sum.
    timed: u64,
    latency: u128,
}

impl Tally {
    fn joined([first, second]: [Self; 2]) -> Self {
        Self {
            begun: first.begun + second.begun,
            longest: first.longest.max(second.longest),
            accepted: first.accepted + second.accepted,
            timed: first.timed + second.timed,
            latency: first.latency + second.latency,
        }
    }
}

/// The phases of a steady or bursty load, and the looks that decide how long it runs.
#[derive(Debug)]
pub struct Course {
    period: Period,
    /// The measured cycles. Until the run's length is settled, they are the latest that they may be.
    pub window: Range<Cycle>,
    /// What has not begun by this cycle is abandoned.
    pub cut_off: Cycle,
    /// The cycle at whose end [`look`](Self::look) is due.
    pub next_look: Cycle,
    /// That of the latest look.
    pub evidence: Evidence,
    /// The cycles that the slices cover.
    span: Cycle,
    slices: [Tally; SLICES],
    /// How many items each source has begun, if the load is on it.
    begun: Vec<Option<u64>>,
}

impl Course {
    /// `is_loaded` says of each source whether the load is on it.
    pub fn new(period: Period, is_loaded: impl Iterator<Item = bool>, max_cycles: Cycle) -> Self {
        let begun: Vec<_> = is_loaded.map(|is_loaded| is_loaded.then_some(0)).collect();
        let span = period.cycles.unwrap_or(period.shortest() / 2);
        let mut course = Self {
            period,
            window: 0..0,
            cut_off: 0,
            next_look: span - 1,
            evidence: Evidence::default(),
            span,
            slices: [Tally::default(); SLICES],
            begun,
        };
        course.end_at(period.cycles.unwrap_or_else(|| course.longest(max_cycles)));
        course
    }

    fn sources(&self) -> f64 {
        self.begun.iter().flatten().count() as f64
    }

    /// The longest that a run may offer its load in order to decide.
    fn longest(&self, max_cycles: Cycle) -> Cycle {
        let Period { rate, burst, most_items, drain, .. } = self.period;
        let items = (MOST_BURSTS * burst).min(most_items / self.sources());
        // The drain must fit too, and then the end of what has begun.
        let room = max_cycles.saturating_sub(drain.unwrap_or(0)).min(MAX_CYCLE) / 4;
        let doublings = (room.min((items / rate) as Cycle) / self.span).max(2).ilog2();
        self.span << doublings
    }

    fn end_at(&mut self, cycles: Cycle) {
        self.window = self.period.warmup.unwrap_or(cycles / 2)..cycles;
        self.cut_off = cycles + self.period.drain.unwrap_or((2 * cycles).max(LEAST_DRAIN));
    }

    /// The first cycle from `now` in which a phase ends, and that so must not be passed over.
    #[inline]
    pub fn next_stop(&self, now: Cycle) -> Cycle {
        let stops = [self.next_look, self.window.end - 1];
        stops.into_iter().filter(|&stop| stop >= now).min().unwrap_or(NEVER)
    }

    /// Work done and all there is, in cycle `now`, when what was offered before `served` has begun.
    pub fn progress(&self, served: Cycle, now: Cycle) -> (u64, u64) {
        let cycles =
            if self.next_look == NEVER { self.window.end } else { self.window.end.min(2 * self.span) };
        let towards_cut_off = u128::from(now) * u128::from(cycles) / u128::from(self.cut_off);
        (served.min(now).max(towards_cut_off as Cycle).min(cycles), cycles)
    }

    #[inline]
    fn slice(&mut self, cycle: Cycle) -> Option<&mut Tally> {
        self.slices.get_mut((cycle * SLICES as Cycle / self.span) as usize)
    }

    fn cycles_of(&self, slice: usize) -> Range<Cycle> {
        let start = |slice: usize| (self.span * slice as Cycle).div_ceil(SLICES as Cycle);
        start(slice)..start(slice + 1)
    }

    /// Notes that a source turns to the next item of its queue.
    #[inline]
    pub fn begin(&mut self, source: usize, now: Cycle) {
        self.begun[source].iter_mut().for_each(|begun| *begun += 1);
        self.slice(now).into_iter().for_each(|slice| slice.begun += 1);
    }

    #[inline]
    pub(super) fn end(&mut self, source: usize, amount: u64, offered: Cycle, ended: Cycle) {
        // A program's poll may take any time, whatever the load.
        let lag = if self.begun[source].is_some() { ended - offered } else { 0 };
        if let Some(slice) = self.slice(ended) {
            (slice.longest, slice.accepted) = (slice.longest.max(lag), slice.accepted + amount);
        }
        if let Some(slice) = self.slice(offered) {
            (slice.timed, slice.latency) = (slice.timed + 1, slice.latency + u128::from(ended - offered));
        }
    }

    /// Weighs the evidence, which may bring the window forward. No item that has yet to end was
    /// offered before `oldest`.
    #[cold]
    pub fn look(&mut self, oldest: Cycle) {
        self.evidence = self.weigh(oldest);
        self.next_look = NEVER;
        if self.span == self.window.end {
            return;
        }
        let joined = self.slices.as_chunks().0.iter().map(|&pair| Tally::joined(pair));
        let mut slices = [Tally::default(); SLICES];
        slices.iter_mut().zip(joined).for_each(|(slice, joined)| *slice = joined);
        (self.slices, self.span) = (slices, 2 * self.span);
        match self.evidence.verdict() {
            Saturation::Inconclusive => self.next_look = self.span - 1,
            _ => self.end_at(self.span),
        }
    }

    fn weigh(&self, oldest: Cycle) -> Evidence {
        let Period { rate, burst, burst_cycles, .. } = self.period;
        let bursts = self.sources() * rate * self.span as f64 / burst;
        if bursts == 0.0 {
            return Evidence::IDLE;
        }
        // A run that has room for only a few bursts may be quiet by luck.
        let has_room = bursts >= 4.0 && self.span as f64 >= 32.0 * burst_cycles;
        let swing = if has_room { self.swing(oldest) } else { 1.0 };
        Evidence {
            runs: 1,
            shortfall: self.shortfall(),
            worst_shortfall: self.worst_shortfall(),
            swing,
            bursts,
        }
    }

    /// Under overload, anywhere in the hardware, the longest latency rises in step with time.
    fn swing(&self, oldest: Cycle) -> f64 {
        let pairs = self.slices[FILLING..].as_chunks().0.iter();
        let mut longest: [Cycle; (SLICES - FILLING) / 2] = Default::default();
        longest.iter_mut().zip(pairs).for_each(|(longest, &pair)| *longest = Tally::joined(pair).longest);
        let [.., last] = &mut longest;
        *last = self.span.saturating_sub(oldest).max(*last);
        longest.sort_unstable();
        let [least, .., most] = longest;
        (most - least) as f64 / self.span as f64
    }

    /// The variance of a source's queue, were it a free random walk, once so many items were `due`
    /// and so many `begun`.
    fn variance(&self, due: f64, begun: f64) -> f64 {
        1.0 + self.period.arrival_variance * due + self.period.service_variance * begun
    }

    /// It is against the load that was asked for, since what chance offers varies much more than
    /// what saturated hardware takes.
    fn shortfall(&self) -> f64 {
        let (sources, rate) = (self.sources(), self.period.rate);
        let shortfalls = (FILLING..SLICES).map(|slice| {
            let cycles = self.cycles_of(slice);
            sources * rate * (cycles.end - cycles.start) as f64 - self.slices[slice].begun as f64
        });
        let (total, count) = (shortfalls.clone().sum::<f64>(), (SLICES - FILLING) as f64);
        let scatter = shortfalls.map(|one| (one - total / count) * (one - total / count)).sum::<f64>();
        let begun = self.begun.iter().flatten().sum::<u64>() as f64 / sources;
        let (variance, judged) = (self.variance(rate * self.span as f64, begun), count / SLICES as f64);
        // At the very limit, each source's queue is a random walk, and so grows with the root of time.
        let at_the_limit = MEAN_WALK * variance.sqrt() * (1.0 - (1.0 - judged).sqrt());
        let deviation = (sources * variance * judged).max(scatter * count / (count - 1.0)).sqrt();
        (total - sources * (at_the_limit + self.period.late_start)) / deviation
    }

    /// A bottleneck may hold up only a few sources among many.
    fn worst_shortfall(&self) -> f64 {
        let due = self.period.rate * self.span as f64;
        let begun = self.begun.iter().flatten().min().map_or(due, |&begun| begun as f64);
        let worst_by_chance = MEAN_WALK + (2.0 * libm::log(self.sources())).sqrt();
        (due - begun - self.period.late_start) / self.variance(due, begun).sqrt() - worst_by_chance
    }

    /// The slices that have any cycles. `load` makes a load of an amount and the cycles that it took.
    pub(super) fn slices(&self, load: impl Fn(u64, &Range<Cycle>) -> f64) -> Vec<Slice> {
        let all = self.slices.iter().enumerate().map(|(slice, tally)| (self.cycles_of(slice), tally));
        let slice = |(cycles, tally): (Range<Cycle>, &Tally)| Slice {
            latency: (tally.timed > 0).then(|| tally.latency as f64 / tally.timed as f64),
            accepted: load(tally.accepted, &cycles),
            cycles,
        };
        all.filter(|(cycles, _)| !cycles.is_empty()).map(slice).collect()
    }
}
