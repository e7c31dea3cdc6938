//! A bare fabric, with a source and an always-ready sink on each port.

use std::sync::Arc;

use multiplus_fabric::{Disturbance, Fabric};
use multiplus_machine::{BusId, Side};
use multiplus_measure::Meter;
use multiplus_route::Link;
use multiplus_rtl::{Cycle, Design, NEVER};

use multiplus_check::network::NetworkWatch;
use multiplus_check::pins::Judge;
use multiplus_check::{Checked, Names, Violation};
use multiplus_scenario::plan::{FabricPlan, Plan};
use multiplus_scenario::traffic::Message;

use super::rig::Rig;
use super::sources::Sources;
use super::supply::Supplies;
use crate::faults::Injector;
use crate::report::{FabricResults, Results};
use crate::sockets::Fitted;
use crate::{Delivery, Error, Fate, Options, Replace};

/// Notes that a violation concerns a message.
fn concerned(violation: Box<Violation>, message: &Message) -> Box<Violation> {
    violation.on_way(Side::Data, [message.from.into(), message.to.into()], message.at())
}

#[derive(Debug)]
pub(crate) struct FabricRig {
    plan: Arc<FabricPlan>,
    pub fabric: Fabric,
    now: Cycle,
    sources: Sources,
    supplies: Supplies,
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

impl FabricRig {
    pub fn new(
        plan: &Arc<FabricPlan>,
        run: &Plan,
        options: Options,
        injector: &Injector,
        blocks: &[Replace],
    ) -> Result<Self, Error> {
        let (cube, ports) = (plan.cube, plan.cube.ports());
        let closeness = options.closeness(injector.touches(Side::Data));
        let mut fabric = match plan.variant {
            Some(variant) => Fabric::of_variant(cube, plan.depth, variant),
            None => Fabric::with_switching(cube, plan.depth, plan.switching, plan.longest),
        };
        fabric.use_vectors(options.vectors);
        let switches = Fitted::fabric(&mut fabric, blocks)?.take_switches(Side::Data);
        let watch = NetworkWatch::new(&fabric, Names { cube, machine: None }, closeness, switches);
        let mut bench = Self {
            plan: Arc::clone(plan),
            sources: Sources::new(&fabric),
            fabric,
            now: 0,
            supplies: Supplies::new(&plan.load, ports, run),
            due: Vec::new(),
            watch,
            disturbances: Vec::new(),
            damaged: 0,
            misrouted: 0,
            lost: Vec::new(),
        };
        (0..ports).for_each(|port| bench.load(port));
        bench.sources.publish(&mut bench.fabric);
        Ok(bench)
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

    /// The messages that their sources have turned to, and that have not arrived.
    fn unfinished(&self) -> Vec<Message> {
        let offered = (0..self.plan.cube.ports()).filter_map(|port| self.supplies.message(port));
        let offered = offered.filter(|message| message.at() <= self.now);
        let mut all: Vec<Message> = self.watch.in_flight().copied().chain(offered).collect();
        all.sort_by_key(order);
        all.dedup();
        all
    }

    /// Accounts for the message that a violation of the network's rules is about.
    #[cold]
    fn blame(&mut self, violation: Box<Violation>, injector: &mut Injector) -> Box<Violation> {
        let (id, suspect) = (self.watch.suspect(), self.watch.suspect_origin().copied());
        let is_lost = injector.note_undetected(Side::Data, id)
            && self.watch.arrivals.iter().all(|one| Some(one.id) != id);
        self.lost.extend(suspect.filter(|_| is_lost));
        suspect.iter().fold(violation, concerned)
    }
}

impl Rig for FabricRig {
    #[inline]
    fn now(&self) -> Cycle {
        self.now
    }

    #[inline(never)]
    fn observe(&mut self, injector: &mut Injector) -> Checked {
        injector.take_turn(self.now);
        let has_faults = injector.touches(Side::Data);
        if injector.disturbs(Side::Data) {
            let tracker = self.watch.tracker.as_mut();
            injector.disturbances((Side::Data, &self.fabric), tracker, self.now, &mut self.disturbances);
            self.disturbances
                .drain(..)
                .for_each(|(link, disturbance)| self.fabric.disturb(link, disturbance));
            injector.note_crossings(Side::Data, &self.fabric);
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
            && injector.next_turn().min(self.watch.deadline()) == NEVER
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
            self.now = self.supplies.next_event(self.now, limit.min(self.watch.deadline()));
            self.fabric.skip_to(self.now);
        }
        self.supplies.alarms.ring(self.now, |port| self.due.push(port));
        while let Some(message) = self.due.pop().and_then(|port| self.supplies.message(port)) {
            self.begin(message);
        }
        self.sources.publish(&mut self.fabric);
    }

    fn earliest_undelivered(&self) -> Cycle {
        self.watch.in_flight().map(|message| message.at()).fold(self.supplies.earliest_unsent(), Cycle::min)
    }

    fn results(&self) -> Results {
        let (damaged, misrouted, lost) = (self.damaged, self.misrouted, self.lost.len() as u64);
        Results::Fabric(FabricResults {
            damaged,
            misrouted,
            lost,
            ..FabricResults::new(&self.plan, &self.supplies.meter)
        })
    }

    fn undelivered(&self) -> Vec<Delivery> {
        let is_lost = |message: &Message| self.lost.binary_search_by_key(&order(message), order).is_ok();
        let fate = |message| if is_lost(&message) { Fate::Lost } else { Fate::UnderWay };
        self.unfinished()
            .into_iter()
            .map(|message| Delivery::undelivered(message, fate(message), self.now))
            .collect()
    }

    fn hardware(&self) -> &dyn Design {
        &self.fabric
    }

    fn meter(&self) -> &Meter {
        &self.supplies.meter
    }

    fn deliveries(&self) -> &[Delivery] {
        &self.supplies.deliveries
    }

    fn judges(&self) -> Vec<&Judge> {
        self.watch.judges().collect()
    }

    fn progress(&self) -> (u64, u64) {
        self.supplies.progress(&self.plan.load, self.now)
    }
}
