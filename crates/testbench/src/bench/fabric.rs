//! A bare fabric, with a source and an always-ready sink on each port.

use std::sync::Arc;

use multiplus_fabric::{Disturbance, Fabric};
use multiplus_machine::{BusId, Side};
use multiplus_route::Link;
use multiplus_rtl::{Alarms, Cycle, NEVER};

use super::sources::Sources;
use super::{Bench, Checks, Options};
use crate::faults::Injector;
use crate::monitor::Checked;
use crate::monitor::network::{Condition, Names, NetworkWatch};
use crate::report::FabricResults;
use crate::scenario::fabric::{FabricPlan, Load};
use crate::scenario::messages::Message;
use crate::traffic::random::Random;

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

/// Where a source's messages come from.
#[derive(Clone, Debug)]
struct Supply {
    /// The one that it offers or waits with.
    message: Option<Message>,
    /// How many it has had.
    count: usize,
    random: Random,
}

impl Supply {
    #[inline]
    fn advance(&mut self, load: &Load, port: usize) -> Option<Message> {
        self.message = match load {
            Load::Listed(messages) => messages.of_source(port, self.count),
            Load::Random(traffic) => traffic.next(port, self.message, &mut self.random),
        };
        self.count += 1;
        self.message
    }
}

#[derive(Debug)]
pub(crate) struct FabricBench {
    pub plan: Arc<FabricPlan>,
    pub fabric: Fabric,
    now: Cycle,
    sources: Sources,
    supplies: Vec<Supply>,
    /// When each waiting source begins.
    alarms: Alarms,
    /// How many sources have a message.
    busy: usize,
    due: Vec<usize>,
    watch: NetworkWatch<Message>,
    disturbances: Vec<(Link, Disturbance)>,
    pub deliveries: Vec<Delivery>,
    results: FabricResults,
}

impl FabricBench {
    pub(super) fn new(plan: &Arc<FabricPlan>, seed: u64, options: Options, injector: &Injector) -> Self {
        let (cube, ports) = (plan.cube, plan.cube.ports());
        let every_link = options.checks == Checks::Full || injector.touches(Side::Data);
        let mut fabric = Fabric::with_switching(cube, plan.depth, plan.switching, plan.longest);
        fabric.use_vectors(options.vectors);
        let mut bench = Self {
            plan: Arc::clone(plan),
            sources: Sources::new(&fabric),
            fabric,
            now: 0,
            supplies: (0..ports)
                .map(|port| Supply { message: None, count: 0, random: Random::new(seed, port) })
                .collect(),
            alarms: Alarms::new(ports),
            busy: ports,
            due: Vec::new(),
            watch: NetworkWatch::new(Names { cube, machine: None }, plan.depth, every_link),
            disturbances: Vec::new(),
            deliveries: Vec::new(),
            results: FabricResults {
                cube,
                depth: plan.depth,
                packets: 0,
                damaged: 0,
                latency: Default::default(),
                network_latency: Default::default(),
            },
        };
        (0..ports).for_each(|port| bench.load(port));
        bench.sources.publish(&mut bench.fabric);
        bench
    }

    /// Gives a source its next message, to begin in this cycle or wait with.
    #[inline]
    fn load(&mut self, port: usize) {
        match self.supplies[port].advance(&self.plan.load, port) {
            Some(next) if next.at <= self.now => self.begin(port),
            Some(next) => self.alarms.set(port, next.at),
            None => self.busy -= 1,
        }
    }

    #[inline(always)]
    fn begin(&mut self, port: usize) {
        if let Some(next) = self.supplies[port].message {
            self.sources.begin(&self.fabric, next);
            self.watch.announce(port, next);
        }
    }

    /// No message that is still to be delivered has an earlier `at`.
    pub fn earliest_undelivered(&self) -> Cycle {
        let waiting = self.supplies.iter().flat_map(|supply| &supply.message);
        waiting.chain(self.watch.in_flight()).map(|message| message.at).min().unwrap_or(NEVER)
    }

    /// The last cycle in which random traffic may make a message.
    fn last_offering_cycle(&self) -> Cycle {
        if let Load::Random(traffic) = &self.plan.load { traffic.cycles - 1 } else { 0 }
    }

    pub(super) fn results(&self) -> FabricResults {
        self.results.clone()
    }
}

impl Bench for FabricBench {
    #[inline]
    fn now(&self) -> Cycle {
        self.now
    }

    #[inline]
    fn observe(&mut self, injector: &mut Injector) -> Checked {
        injector.take_turn(self.now);
        let has_faults = injector.touches(Side::Data);
        if let Some(links) = self.watch.links.as_ref().filter(|_| has_faults) {
            injector.disturbances(Side::Data, &self.fabric, links, self.now, &mut self.disturbances);
            self.disturbances
                .drain(..)
                .for_each(|(link, disturbance)| self.fabric.disturb(link, disturbance));
        }
        self.deliveries.clear();
        self.watch
            .observe(&self.fabric, self.now)
            .inspect_err(|_| injector.note_undetected(Side::Data, self.watch.suspect()))?;
        for arrival in &self.watch.arrivals {
            let Message { at, from, to, size, number } = arrival.origin;
            let (packets, injected) = (size.packets(), arrival.injected);
            self.deliveries.push(Delivery {
                number: number as usize,
                at,
                from: from.into(),
                to: to.into(),
                packets,
                injected,
                delivered: self.now,
            });
            self.results.packets += packets as u64;
            self.results.damaged += u64::from(arrival.condition == Condition::Damaged);
            self.results.latency.add(self.now - at);
            self.results.network_latency.add(self.now - injected);
            if has_faults {
                injector.note_arrival(
                    BusId { cluster: arrival.port, side: Side::Data },
                    arrival.id,
                    arrival.condition,
                    false,
                );
            }
        }
        Ok(())
    }

    #[inline]
    fn is_complete(&mut self, injector: &mut Injector) -> Checked<bool> {
        if self.fabric.is_asleep()
            && injector.next_turn() == NEVER
            && self.alarms.earliest(self.now, NEVER) == NEVER
        {
            self.watch.require_drained().inspect_err(|_| injector.note_lost())?;
        }
        Ok(self.busy == 0 && self.watch.outstanding == 0 && self.now >= self.last_offering_cycle())
    }

    #[inline]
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
            let end = self.last_offering_cycle();
            self.now = self.alarms.earliest(self.now, if end >= self.now { limit.min(end) } else { limit });
        }
        self.alarms.ring(self.now, |port| self.due.push(port));
        while let Some(port) = self.due.pop() {
            self.begin(port);
        }
        self.sources.publish(&mut self.fabric);
    }

    fn progress(&self) -> (u64, u64) {
        match &self.plan.load {
            Load::Listed(messages) => (self.results.latency.count(), messages.count() as u64),
            Load::Random(traffic) => {
                (self.earliest_undelivered().min(self.now).min(traffic.cycles), traffic.cycles)
            }
        }
    }
}
