//! Following every access or message of a run at once.

use std::collections::BTreeMap;
use std::num::NonZero;

use multiplus_rtl::{Cycle, mix};
use multiplus_testbench::{Error, Next, Observer, Options, Report, Testbench};
use rustc_hash::FxHashMap;

use crate::access::OpFollower;
use crate::flight::{Flight, Scene, describe};
use crate::sight::{Follower, Sight, Spot, Wording};
use crate::{Aggregate, Delay, Totals};

type Wait = (Delay, Spot);

/// What one op or message has waited on so far. It counts only once that has ended.
#[derive(Debug)]
struct Account {
    begun: Cycle,
    /// The present wait, and the cycle of its first look.
    present: Option<(Wait, Cycle)>,
    spent: Vec<(Wait, Cycle)>,
}

impl Account {
    fn new(begun: Cycle) -> Self {
        Self { begun, present: None, spent: Vec::new() }
    }

    fn close(&mut self, now: Cycle) {
        let Some((wait, since)) = self.present.take() else { return };
        match self.spent.iter_mut().rev().find(|(known, _)| *known == wait) {
            Some((_, cycles)) => *cycles += now - since,
            None => self.spent.push((wait, now - since)),
        }
    }

    /// A sight stands for its cycle, and for the idle ones that follow.
    #[inline]
    fn note(&mut self, Sight { delay, spot, .. }: Sight, now: Cycle) {
        if self.present.is_none_or(|(wait, _)| wait != (delay, spot)) {
            self.close(now);
            self.present = Some(((delay, spot), now));
        }
    }
}

/// The sums of what has ended.
#[derive(Debug, Default)]
struct Sums {
    all: Totals,
    measured: Totals,
    places: FxHashMap<Wait, Cycle>,
}

impl Sums {
    fn add(&mut self, bench: &Testbench, mut account: Account, source: Spot, offered: Cycle) {
        account.close(bench.cycle());
        account.spent.push(((Delay::SourceQueue, source), account.begun - offered));
        account.spent.retain(|&(_, cycles)| cycles > 0);
        account.spent.iter().for_each(|&(wait, cycles)| *self.places.entry(wait).or_default() += cycles);
        let measured = bench.window().contains(&offered).then_some(&mut self.measured);
        for totals in measured.into_iter().chain([&mut self.all]) {
            (totals.count, totals.latency) = (totals.count + 1, totals.latency + (bench.cycle() - offered));
            account
                .spent
                .iter()
                .for_each(|&((delay, _), cycles)| *totals.by_kind.entry(delay).or_default() += cycles);
        }
    }
}

/// Gathers an [`Aggregate`]. Its testbench must be built with [`options`](Self::options), and be in cycle 0.
pub struct AggregateWatch {
    sample: NonZero<u64>,
    /// By master.
    ops: Vec<Option<(OpFollower, Account)>>,
    /// By source and number.
    messages: FxHashMap<(usize, usize), (Flight, Account)>,
    /// The number of each source's latest message.
    latest: Vec<Option<u32>>,
    sums: Sums,
    ended: u64,
    /// The cycle that it has seen last.
    last: Option<Cycle>,
}

impl AggregateWatch {
    /// The same options, with what it needs.
    pub fn options(mut options: Options) -> Options {
        options.follows_packets = true;
        options
    }

    /// One that follows one op or message in `sample`, on average. Which, depends only on the seed.
    pub fn new(bench: &Testbench, sample: NonZero<u64>) -> Result<Self, Error> {
        let masters = bench.machine().map_or(0, |machine| machine.config().clusters * multiplus_bus::MEMBERS);
        let tracker = match (bench.monitors(), bench.fabric_monitor()) {
            (Some(monitors), _) => &monitors.networks[0].tracker,
            (_, Some(watch)) => &watch.tracker,
            _ => {
                return Err(Error::new(
                    "--aggregate",
                    "it follows messages through an n-cube, and this is a crossbar",
                ));
            }
        };
        tracker
            .as_ref()
            .ok_or_else(|| Error::new("AggregateWatch", "its testbench needs `AggregateWatch::options`"))?;
        Ok(Self {
            sample,
            ops: (0..masters).map(|_| None).collect(),
            messages: FxHashMap::default(),
            latest: vec![None; bench.fabric().map_or(0, |fabric| fabric.cube().ports())],
            sums: Sums::default(),
            ended: 0,
            last: None,
        })
    }

    fn is_sampled(&self, bench: &Testbench, source: usize, number: u64) -> bool {
        mix(mix(mix(bench.plan().seed) ^ source as u64) ^ number) % self.sample == 0
    }

    fn follow_ops(&mut self, bench: &Testbench, is_first_look: bool) {
        let (Some(machine), now) = (bench.machine(), bench.cycle()) else { return };
        for op in bench.completions() {
            if let Some((_, account)) = self.ops[op.master.index()].take() {
                self.sums.add(bench, account, Spot::Master(op.master), op.offered);
            }
        }
        for (master, ..) in machine.starting() {
            if let Some((number, kind)) = bench.running(master)
                && self.ops[master.index()].is_none()
                && self.is_sampled(bench, master.index(), number)
            {
                self.ops[master.index()] = Some((OpFollower::new(master, kind, now), Account::new(now)));
            }
        }
        for (follower, account) in self.ops.iter_mut().flatten() {
            let sight = follower.look(bench, Wording::None);
            follower.refusals.clear();
            if is_first_look {
                account.note(sight, now);
            }
        }
    }

    fn follow_messages(&mut self, bench: &Testbench) {
        let (Some((fabric, watch)), now) = (bench.fabric().zip(bench.fabric_monitor()), bench.cycle()) else {
            return;
        };
        for message in bench.deliveries() {
            if let Some((_, account)) = self.messages.remove(&(message.from, message.number)) {
                self.sums.add(bench, account, Spot::Port(message.from), message.at);
            }
        }
        for group in 0..fabric.groups() {
            for port in fabric.offering(group).lanes().map(|lane| fabric.source_at(group, lane)) {
                let (id, message) = watch.entering(port);
                if self.latest[port].replace(message.number) != Some(message.number)
                    && self.is_sampled(bench, port, message.number.into())
                {
                    let followed = (Flight::new(id, message.to.into()), Account::new(now));
                    self.messages.insert((port, message.number as usize), followed);
                }
            }
        }
        let scene = Scene { fabric, watch, describe, wording: Wording::None };
        self.messages.values_mut().for_each(|(flight, account)| account.note(flight.look(&scene), now));
    }

    /// The sums of all that it followed to their end, in the run of this `report`.
    pub fn finish(self, bench: &Testbench, report: &Report) -> Aggregate {
        let (Sums { all, measured, places }, mut named) = (self.sums, BTreeMap::new());
        for ((delay, spot), cycles) in places {
            *named.entry((delay, spot.name(bench.plan()))).or_default() += cycles;
        }
        let mut places =
            Vec::from_iter(named.into_iter().map(|((delay, block), cycles)| (delay, block, cycles)));
        places.sort_by_key(|&(.., cycles)| std::cmp::Reverse(cycles));
        Aggregate {
            report: report.clone(),
            name: bench.plan().name.clone(),
            seed: bench.plan().seed,
            is_machine: bench.machine().is_some(),
            sample: self.sample,
            ended: self.ended,
            all,
            measured,
            places,
        }
    }
}

impl Observer for AggregateWatch {
    fn observe(&mut self, bench: &Testbench) -> Next {
        let is_first_look = self.last.replace(bench.cycle()) != Some(bench.cycle());
        self.ended += (bench.completions().len() + bench.deliveries().len()) as u64;
        self.follow_ops(bench, is_first_look);
        self.follow_messages(bench);
        Next::Change
    }
}
