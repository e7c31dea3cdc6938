//! A bare fabric, with a source and an always-ready sink on each port.

use std::sync::Arc;

use multiplus_fabric::{Disturbance, Fabric};
use multiplus_machine::{BusId, Side};
use multiplus_route::Link;
use multiplus_rtl::{Cycle, NEVER};

use super::sources::Sources;
use super::supply::Supplies;
use super::{Bench, Checks, Options};
use crate::Fate;
use crate::faults::Injector;
use crate::monitor::Checked;
use crate::monitor::network::{Names, NetworkWatch};
use crate::monitor::rule::Violation;
use crate::report::FabricResults;
use crate::scenario::Plan;
use crate::scenario::fabric::FabricPlan;
use crate::scenario::messages::Message;

/// A message that has crossed a bare fabric. They sort by `at` and `from`, and then as they were sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Delivery {
    /// The cycle from which its source could offer it.
    pub at: Cycle,
    /// Its source.
    pub from: usize,
    /// Its row in the message file, from 0; for random traffic, its place among its source's.
    pub number: usize,
    /// Its destination.
    pub to: usize,
    /// Its length.
    pub packets: usize,
    /// The cycle in which its first packet crossed level 0.
    pub injected: Cycle,
    /// The cycle in which its last packet crossed the last level.
    pub delivered: Cycle,
    /// What became of it.
    pub fate: Fate,
    /// The port that took it, which is `to` unless it was misrouted.
    pub reached: Option<usize>,
}

impl Delivery {
    /// A message that has reached no port by cycle `now`.
    #[inline(always)]
    pub(crate) fn undelivered(message: Message, fate: Fate, now: Cycle) -> Self {
        let (number, from, to) = (message.number as usize, message.from.into(), message.to.into());
        let (at, packets) = (message.at(), message.packets());
        Self { at, from, number, to, packets, injected: now, delivered: now, fate, reached: None }
    }
}

/// Notes that a violation concerns a message.
fn concerned(violation: Box<Violation>, message: &Message) -> Box<Violation> {
    violation.on_way(Side::Data, [message.from.into(), message.to.into()], message.at())
}

#[derive(Debug)]
pub(crate) struct FabricBench {
    plan: Arc<FabricPlan>,
    pub fabric: Fabric,
    now: Cycle,
    sources: Sources,
    pub supplies: Supplies,
    due: Vec<usize>,
    pub watch: NetworkWatch<Message>,
    disturbances: Vec<(Link, Disturbance)>,
    /// Messages that arrived with bad parity.
    damaged: u64,
    misrouted: u64,
    /// Those that a violation has shown will never arrive.
    lost: Vec<Message>,
}

fn order(message: &Message) -> (Cycle, u16, u32) {
    (message.at(), message.from, message.number)
}

impl FabricBench {
    pub(super) fn new(plan: &Arc<FabricPlan>, run: &Plan, options: Options, injector: &Injector) -> Self {
        let (cube, ports) = (plan.cube, plan.cube.ports());
        let every_link = options.checks == Checks::Full || injector.touches(Side::Data);
        let mut fabric = Fabric::with_switching(cube, plan.depth, plan.switching, plan.longest);
        fabric.use_vectors(options.vectors);
        let mut bench = Self {
            plan: Arc::clone(plan),
            sources: Sources::new(&fabric),
            fabric,
            now: 0,
            supplies: Supplies::new(&plan.load, ports, run),
            due: Vec::new(),
            watch: NetworkWatch::new(Names { cube, machine: None }, plan.depth, every_link),
            disturbances: Vec::new(),
            damaged: 0,
            misrouted: 0,
            lost: Vec::new(),
        };
        (0..ports).for_each(|port| bench.load(port));
        bench.sources.publish(&mut bench.fabric);
        bench
    }

    /// Gives a source its next message, to begin in this cycle or wait with.
    #[inline(always)]
    fn load(&mut self, port: usize) {
        if let Some(message) = self.supplies.load(&self.plan.load, port, self.now) {
            self.begin(message);
        }
    }

    #[inline(always)]
    fn begin(&mut self, message: Message) {
        self.supplies.meter.begin(message.from.into(), self.now);
        self.sources.begin(&self.fabric, message);
        self.watch.announce(message.from.into(), message);
    }

    /// No message that is still to be delivered has an earlier `at`.
    pub fn earliest_undelivered(&self) -> Cycle {
        self.watch.in_flight().map(|message| message.at()).fold(self.supplies.earliest_unsent(), Cycle::min)
    }

    pub(super) fn results(&self) -> FabricResults {
        let (damaged, misrouted, lost) = (self.damaged, self.misrouted, self.lost.len() as u64);
        FabricResults { damaged, misrouted, lost, ..FabricResults::new(&self.plan, &self.supplies.meter) }
    }

    /// The messages that their sources have turned to, and that have not arrived.
    fn unfinished(&self) -> Vec<Message> {
        let offered = (0..self.plan.cube.ports()).filter_map(|port| self.supplies.message(port));
        let offered = offered.filter(|message| message.at() <= self.now);
        let mut all: Vec<Message> = self.watch.in_flight().copied().chain(offered).collect();
        all.sort_by_key(order);
        all.dedup();
        all
    }

    /// The same, with their fates.
    pub fn undelivered(&self) -> Vec<Delivery> {
        let is_lost = |message: &Message| self.lost.binary_search_by_key(&order(message), order).is_ok();
        let fate = |message| if is_lost(&message) { Fate::Lost } else { Fate::UnderWay };
        self.unfinished()
            .into_iter()
            .map(|message| Delivery::undelivered(message, fate(message), self.now))
            .collect()
    }

    /// Accounts for the message that a violation of the network's rules is about.
    #[cold]
    fn blame(&mut self, violation: Box<Violation>, injector: &mut Injector) -> Box<Violation> {
        let (id, suspect) = (self.watch.suspect(), self.watch.suspect_origin().copied());
        let is_lost =
            injector.note_undetected(Side::Data, id) && self.watch.arrivals.iter().all(|one| one.id != id);
        self.lost.extend(suspect.filter(|_| is_lost));
        suspect.iter().fold(violation, concerned)
    }
}

impl Bench for FabricBench {
    #[inline]
    fn now(&self) -> Cycle {
        self.now
    }

    #[inline(never)]
    fn observe(&mut self, injector: &mut Injector) -> Checked {
        injector.take_turn(self.now);
        let has_faults = injector.touches(Side::Data);
        if let Some(links) = self.watch.links.as_ref().filter(|_| has_faults) {
            injector.disturbances(Side::Data, &self.fabric, links, self.now, &mut self.disturbances);
            self.disturbances
                .drain(..)
                .for_each(|(link, disturbance)| self.fabric.disturb(link, disturbance));
        }
        self.supplies.deliveries.clear();
        // Every message that arrives is logged, also in the cycle of a violation.
        let checked =
            self.watch.observe(&self.fabric, self.now).map_err(|violation| self.blame(violation, injector));
        for arrival in &self.watch.arrivals {
            self.supplies.deliver(arrival.origin, arrival.injected, self.now, arrival.fate, arrival.port);
        }
        for arrival in self.watch.arrivals.iter().take_while(|_| has_faults) {
            self.damaged += u64::from(arrival.shows_damage);
            self.misrouted += u64::from(arrival.fate == Fate::Misrouted);
            let sink = BusId { cluster: arrival.port, side: Side::Data };
            injector.note_arrival(sink, arrival.id, arrival.shows_damage, false);
        }
        if self.supplies.is_look_due(self.now) {
            self.supplies.look(self.earliest_undelivered());
        }
        checked
    }

    #[inline]
    fn is_complete(&mut self, injector: &mut Injector) -> Checked<bool> {
        if self.fabric.is_asleep()
            && injector.next_turn() == NEVER
            && self.supplies.alarms.earliest(self.now, NEVER) == NEVER
            && let Err(violation) = self.watch.require_drained()
        {
            injector.note_lost();
            self.lost = self.unfinished();
            return Err(self.lost.iter().take(1).fold(violation, concerned));
        }
        Ok(self.watch.outstanding == 0 && self.supplies.is_exhausted(self.now))
    }

    #[inline(never)]
    fn advance(&mut self, limit: Cycle, all_awake: bool) {
        // The cycle in which all is still is not passed over: `is_complete` must see it.
        let was_asleep = self.fabric.is_asleep();
        if all_awake {
            self.fabric.wake_all();
        }
        self.sources.clock(&self.fabric, &mut self.due);
        self.fabric.tick();
        self.now += 1;
        while let Some(port) = self.due.pop() {
            self.load(port);
        }
        if was_asleep && limit > self.now {
            self.now = self.supplies.next_event(self.now, limit);
        }
        self.supplies.alarms.ring(self.now, |port| self.due.push(port));
        while let Some(message) = self.due.pop().and_then(|port| self.supplies.message(port)) {
            self.begin(message);
        }
        self.sources.publish(&mut self.fabric);
    }

    fn progress(&self) -> (u64, u64) {
        self.supplies.progress(&self.plan.load, self.now)
    }
}
