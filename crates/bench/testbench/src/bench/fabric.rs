//! A bare fabric, with a source and an always-ready sink on each port.

use std::sync::Arc;

use multiplus_fabric::{Disturbance, Fabric};
use multiplus_machine::{BusId, Side};
use multiplus_route::Link;
use multiplus_rtl::{Cycle, NEVER};

use super::sources::Sources;
use super::supply::Supplies;
use super::{Bench, Checks, Options};
use crate::faults::Injector;
use crate::monitor::Checked;
use crate::monitor::network::{Condition, Names, NetworkWatch};
use crate::report::FabricResults;
use crate::scenario::Plan;
use crate::scenario::fabric::FabricPlan;
use crate::scenario::messages::Message;

/// A message that has crossed a bare fabric.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Delivery {
    /// Its row in the message file, from 0; for random traffic, its place among its source's.
    pub number: usize,
    /// The cycle from which its source could offer it.
    pub at: Cycle,
    /// Its source.
    pub from: usize,
    /// Its destination.
    pub to: usize,
    /// Its length.
    pub packets: usize,
    /// The cycle in which its first packet crossed level 0.
    pub injected: Cycle,
    /// The cycle in which its last packet crossed the last level.
    pub delivered: Cycle,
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
        FabricResults::new(&self.plan, &self.supplies.meter, self.damaged)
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
        self.watch
            .observe(&self.fabric, self.now)
            .inspect_err(|_| injector.note_undetected(Side::Data, self.watch.suspect()))?;
        for arrival in &self.watch.arrivals {
            self.supplies.deliver(arrival.origin, arrival.injected, self.now);
        }
        for arrival in self.watch.arrivals.iter().take_while(|_| has_faults) {
            self.damaged += u64::from(arrival.condition == Condition::Damaged);
            let sink = BusId { cluster: arrival.port, side: Side::Data };
            injector.note_arrival(sink, arrival.id, arrival.condition, false);
        }
        if self.supplies.is_look_due(self.now) {
            self.supplies.look(self.earliest_undelivered());
        }
        Ok(())
    }

    #[inline]
    fn is_complete(&mut self, injector: &mut Injector) -> Checked<bool> {
        if self.fabric.is_asleep()
            && injector.next_turn() == NEVER
            && self.supplies.alarms.earliest(self.now, NEVER) == NEVER
        {
            self.watch.require_drained().inspect_err(|_| injector.note_lost())?;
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
