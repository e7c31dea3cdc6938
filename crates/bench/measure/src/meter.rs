//! Gathering a run's [`Measurement`], in memory that does not grow with the run.

use std::ops::Range;

use multiplus_rtl::{Cycle, NEVER};

use super::{Course, Latency, Measurement, Saturation};

/// A message or an op.
#[derive(Clone, Copy, Debug)]
pub struct Item {
    /// Its port or master.
    pub source: usize,
    /// Its share of the load: packets, or one access.
    pub amount: u64,
    /// When it joined its source's queue.
    pub offered: Cycle,
    /// When it left that.
    pub begun: Cycle,
    /// When it was over.
    pub ended: Cycle,
}

/// The items that were offered in some cycles.
#[derive(Clone, Debug)]
struct Offered {
    latency: Latency,
    queueing: Latency,
    network: Latency,
    /// That of the abandoned too.
    amount: u64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Source {
    /// The amount that ended in the window.
    accepted: u64,
    /// One more than the cycle in which its last item ended; not zero once it has had any.
    until: Cycle,
}

/// Counts the items of a run, and their latencies.
#[derive(Debug)]
pub struct Meter {
    /// That of a steady or bursty load. Without one, the window is the whole run.
    pub course: Option<Course>,
    /// Outside the window, and in it.
    offered: [Offered; 2],
    sources: Vec<Source>,
    /// How many sources the load is shared among.
    population: usize,
    ended: (u64, u64),
    abandoned: u64,
}

impl Meter {
    /// For `population` sources whose numbers are below `sources`.
    pub fn new(course: Option<Course>, sources: usize, population: usize) -> Self {
        let none = |_| Offered {
            latency: Latency::roomy(),
            queueing: Latency::roomy(),
            network: Latency::roomy(),
            amount: 0,
        };
        let (offered, sources) = (std::array::from_fn(none), vec![Source::default(); sources]);
        Self { course, offered, sources, population, ended: (0, 0), abandoned: 0 }
    }

    /// A load is offered before this cycle.
    #[inline]
    pub fn offering_end(&self) -> Cycle {
        self.course.as_ref().map_or(NEVER, |course| course.window.end)
    }

    #[inline]
    fn is_measured(&self, cycle: Cycle) -> bool {
        self.course.as_ref().is_none_or(|course| course.window.contains(&cycle))
    }

    /// Notes that a source turns to the next item of its queue.
    #[inline]
    pub fn begin(&mut self, source: usize, now: Cycle) {
        self.course.iter_mut().for_each(|course| course.begin(source, now));
    }

    /// Counts an item that has ended.
    #[inline(always)]
    pub fn add(&mut self, Item { source, amount, offered, begun, ended }: Item) {
        let part = &mut self.offered[usize::from(self.is_measured(offered))];
        part.latency.add(ended - offered);
        part.queueing.add(begun - offered);
        part.network.add(ended - begun);
        part.amount += amount;
        let accepted = self.sources[source].accepted + if self.is_measured(ended) { amount } else { 0 };
        self.sources[source] = Source { accepted, until: ended + 1 };
        self.ended = (self.ended.0 + 1, self.ended.1 + amount);
        self.course.iter_mut().for_each(|course| course.end(source, amount, offered, ended));
    }

    /// Counts an item that was offered, and that its source never began.
    pub fn abandon(&mut self, source: usize, amount: u64, offered: Cycle) {
        self.offered[usize::from(self.is_measured(offered))].amount += amount;
        self.sources[source].until = self.sources[source].until.max(1);
        self.abandoned += 1;
    }

    /// How many items have ended, and their amount.
    #[inline]
    pub fn ended(&self) -> (u64, u64) {
        self.ended
    }

    /// The latency of every item, warm-up and all: from when it was offered, and from when it began.
    pub fn whole_run(&self) -> (Latency, Latency) {
        (merged(&self.offered, |part| &part.latency), merged(&self.offered, |part| &part.network))
    }

    /// The results of a run that is complete after so many `cycles`.
    pub fn measurement(&self, cycles: Cycle) -> Measurement {
        let ([_, measured], course) = (&self.offered, self.course.as_ref());
        let window = course.map_or(0..cycles, |course| course.window.clone());
        let load = |amount: u64, cycles: &Range<Cycle>| {
            amount as f64 / ((cycles.end - cycles.start) as f64 * self.population as f64)
        };
        // Of a window that was mostly abandoned, too little is left to time.
        let timed = &self.offered[usize::from(self.abandoned <= measured.latency.count())..];
        Measurement {
            is_open_loop: course.is_some(),
            offered: load(measured.amount, &window),
            accepted: load(self.sources.iter().map(|source| source.accepted).sum(), &window),
            window,
            saturated: course.is_some_and(|course| course.evidence.verdict() == Saturation::Saturated),
            evidence: course.map(|course| course.evidence),
            abandoned: self.abandoned,
            latency: merged(timed, |part| &part.latency),
            queueing: merged(timed, |part| &part.queueing),
            network: merged(timed, |part| &part.network),
            fairness: self.fairness(),
            slices: course.map(|course| course.slices(load)).unwrap_or_default(),
        }
    }

    /// Without a window in common, each source has the time that it took.
    fn fairness(&self) -> f64 {
        let time = |source: &Source| if self.course.is_some() { 1.0 } else { source.until as f64 };
        let used = self.sources.iter().filter(|source| source.until > 0);
        let rates: Vec<f64> = used.map(|source| source.accepted as f64 / time(source)).collect();
        let (sum, squares): (f64, f64) = (rates.iter().sum(), rates.iter().map(|rate| rate * rate).sum());
        if squares > 0.0 { sum * sum / (rates.len() as f64 * squares) } else { 1.0 }
    }
}

fn merged(parts: &[Offered], figure: fn(&Offered) -> &Latency) -> Latency {
    let mut all = Latency::default();
    parts.iter().for_each(|part| all.merge(figure(part)));
    all
}
