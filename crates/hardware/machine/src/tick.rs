//! The clock: every awake block takes its next state from the wires, then publishes its outputs.

use multiplus_bus::{Backplane, DMA_SLAVE, INTERFACE_MODULE, INTERFACE_SLAVE, MODULES, Response};
use multiplus_fabric::Seen;
use multiplus_interface::Part;
use multiplus_message::NODES_PER_CLUSTER;
use multiplus_rtl::{Cycle, NEVER, Schedule, bit, latch};
use prefetch_index::prefetch_index;

use crate::machine::{Bank, Machine, MasterPort, master_at, master_index};
use crate::receivers::Receivers;
use crate::{BusId, MasterId, MemoryPort, Side};

const ACCEPTOR: usize = Part::Acceptor as usize;
const SERVER: usize = Part::Server as usize;
const SERIALISER: usize = Part::Serialiser as usize;
const DESERIALISER: usize = Part::Deserialiser as usize;
const SLOTS: usize = Part::Slots as usize;

impl Machine {
    /// The clock edge that ends this cycle, after any of the networks' that come before it.
    pub fn tick(&mut self) {
        while self.tick_networks() {}
        self.phase = 0;
        self.evaluate();
        self.now += 1;
        self.publish();
        self.ring();
    }

    /// An edge of the networks' clock within this bus cycle. Returns false, and does nothing, if
    /// their next edge is the buses' too, as it always is when [`clock_ratio`](crate::Config::clock_ratio) is 1.
    #[inline(always)]
    pub fn tick_networks(&mut self) -> bool {
        let has_edge = self.phase + 1 < self.config.clock_ratio;
        if has_edge {
            self.clock_links();
        }
        has_edge
    }

    #[inline(never)]
    fn clock_links(&mut self) {
        self.interfaces.hold_replies();
        self.evaluate_links();
        self.wiring.networks.iter_mut().for_each(|network| network.tick());
        self.phase += 1;
        self.publish_links();
        self.settle_networks();
    }

    /// Has every block evaluated at the next tick. Results are the same as when blocks sleep,
    /// which is what this is for showing.
    pub fn wake_all(&mut self) {
        self.schedules_mut().for_each(Schedule::wake_all);
        self.interfaces.blocks.iter_mut().for_each(|interface| interface.wake_all());
        self.dmas.blocks.iter_mut().for_each(|dma| dma.wake_all());
        self.wiring.networks.iter_mut().for_each(|network| network.wake_all());
    }

    /// The first cycle, from this one on, in which the machine does anything by itself; or
    /// `limit` if that is earlier.
    #[inline]
    pub fn next_event(&self, limit: Cycle) -> Cycle {
        let [acceptors, servers, serialisers, deserialisers, slots] = &self.interfaces.schedules;
        let timed = [&self.masters.schedule, servers, slots, &self.memories.schedule, &self.dmas.schedule];
        let others = [
            &self.wiring.buses.schedule,
            acceptors,
            serialisers,
            deserialisers,
            &self.arbiters.schedule,
            &self.processors.schedule,
        ];
        let awake = others.iter().chain(&timed).any(|schedule| !schedule.is_asleep());
        if awake || self.wiring.networks.iter().any(|network| !network.is_asleep()) {
            return self.now;
        }
        timed.iter().fold(limit, |limit, schedule| schedule.next_event(self.now, limit))
    }

    /// Passes over the cycles in which nothing happens, up to `limit`. If nothing ever will, and
    /// `limit` is [`NEVER`], it stays.
    #[inline]
    pub fn skip_idle(&mut self, limit: Cycle) {
        let next = self.next_event(limit);
        if next > self.now && next != NEVER {
            (self.now, self.phase) = (next, 0);
            self.ring();
        }
    }

    fn schedules_mut(&mut self) -> impl Iterator<Item = &mut Schedule> {
        [
            &mut self.masters.schedule,
            &mut self.memories.schedule,
            &mut self.dmas.schedule,
            &mut self.processors.schedule,
            &mut self.arbiters.schedule,
            &mut self.wiring.buses.schedule,
        ]
        .into_iter()
        .chain(&mut self.interfaces.schedules)
    }

    /// The other banks' blocks set no alarms.
    #[inline]
    fn ring(&mut self) {
        self.masters.schedule.ring(self.now);
        self.memories.schedule.ring(self.now);
        self.interfaces.schedule(Part::Server).ring(self.now);
        self.interfaces.schedule(Part::Slots).ring(self.now);
        self.dmas.schedule.ring(self.now);
    }

    /// The first phase. The banks before the buses change no wire, so their order is of no account;
    /// that of an interface's parts is [`Part::ALL`].
    fn evaluate(&mut self) {
        let now = self.now;
        self.evaluate_processors();
        self.evaluate_masters();
        self.arbiters.evaluate(|index, arbiter| {
            latch(arbiter, arbiter.next(self.wiring.buses.blocks[index].seen_requests()))
        });
        self.evaluate_memories();
        self.interfaces.evaluate::<ACCEPTOR>(now, &self.wiring);
        self.interfaces.evaluate::<SERVER>(now, &self.wiring);
        self.evaluate_links();
        self.interfaces.evaluate::<SLOTS>(now, &self.wiring);
        self.dmas.evaluate(|cluster, dma| {
            let (data_bus, instruction_bus) = self.wiring.dma_inputs(cluster);
            dma.clock(now, &data_bus, instruction_bus)
        });
        // Last come the synchronisers and the networks, which show their new outputs as they tick.
        if self.config.timing.is_synchronous() {
            self.wiring.buses.schedule.evaluate(|_| false);
        } else {
            self.stirred.clock(&mut self.wiring.buses);
        }
        self.wiring.networks.iter_mut().for_each(|network| network.tick());
    }

    #[inline(always)]
    fn evaluate_links(&mut self) {
        self.interfaces.evaluate::<SERIALISER>(self.now, &self.wiring);
        self.interfaces.evaluate::<DESERIALISER>(self.now, &self.wiring);
    }

    fn evaluate_processors(&mut self) {
        self.processors.evaluate(|index, processor| {
            let inputs = &mut self.wiring.processors[index].inputs;
            let next = processor.next(MasterId::from_index(index), inputs);
            inputs.start = None;
            latch(processor, next)
        });
    }

    fn evaluate_masters(&mut self) {
        let (now, timing) = (self.now, &self.config.timing);
        let (buses, bursts) = (&self.wiring.buses.blocks[..], &mut self.bursts[..]);
        self.masters.evaluate(move |index, MasterPort { master, access, bus, module, .. }| {
            let bus = buses[usize::from(*bus)].master_inputs(usize::from(*module) % MODULES);
            latch(master, master.next(now, *access, &bus, &mut bursts[index / 2], timing))
        });
    }

    fn evaluate_memories(&mut self) {
        let Self { now, config, wiring, bursts, storage, .. } = self;
        self.memories.evaluate(|node, memory| {
            let burst = &mut bursts[MasterId::node(node).index()];
            memory.clock(*now, &wiring.memory_inputs(node), &mut storage[node], burst, &config.timing)
        });
    }

    /// The second phase: blocks that changed drive their wires, and wake those that read them.
    fn publish(&mut self) {
        self.driven.evaluate(|_| false);
        if !self.stirred.all().is_empty() {
            self.wake_receivers();
        }
        self.publish_processors();
        self.publish_masters();
        self.publish_arbiters();
        self.publish_memories();
        self.publish_interfaces();
        self.publish_dmas();
        for &bus in self.driven.awake() {
            self.wiring.buses.schedule.wake(bus as usize);
        }
        if self.config.timing.is_synchronous() {
            self.publish_synchronous_buses();
        }
        self.settle_networks();
    }

    #[inline(always)]
    fn settle_networks(&mut self) {
        for side in Side::BOTH {
            self.wiring.networks[side as usize].settle();
            if !self.wiring.networks[side as usize].is_asleep() {
                self.wake_linked_interfaces(side);
            }
        }
    }

    #[inline(never)]
    fn wake_receivers(&mut self) {
        let (mut receivers, stirred) = Receivers::of(self);
        stirred.all().iter().for_each(|&(bus, lines)| receivers.wake(bus, lines));
    }

    #[inline(never)]
    fn publish_synchronous_buses(&mut self) {
        for position in 0..self.driven.awake().len() {
            let index = self.driven.awake()[position] as usize;
            let lines = self.wiring.buses.blocks[index].publish_lines();
            Receivers::of(self).0.wake(index, lines);
        }
    }

    fn publish_processors(&mut self) {
        self.processors.publish(|index, processor, _| {
            let id = MasterId::from_index(index);
            let old = std::mem::replace(&mut self.wiring.processors[index].published, *processor);
            for port in MemoryPort::ALL.into_iter().filter(|&port| old.access(port) != processor.access(port))
            {
                match port {
                    MemoryPort::Node => {
                        self.memories.schedule.wake(id.cluster() * NODES_PER_CLUSTER + id.module())
                    }
                    MemoryPort::Bus(side) => {
                        self.masters.blocks[master_index(id, side)].access = processor.access(port);
                        self.masters.schedule.wake(master_index(id, side));
                    }
                }
            }
        });
    }

    fn publish_masters(&mut self) {
        self.masters.publish(|index, MasterPort { master, done, bus, module, .. }, schedule| {
            let (alarm, outputs, response) =
                (master.alarm(&self.config.timing), master.outputs(), master.response());
            drive_at(&mut self.wiring.buses, &mut self.driven, usize::from(*bus))
                .drive_master(usize::from(*module) % MODULES, &outputs);
            schedule.set_alarm(index, alarm, self.now);
            if latch(done, response.done) {
                let (id, side) = master_at(index);
                let wires = &mut self.wiring.processors[id.index()].inputs.masters[side as usize];
                respond(wires, master.response(), id, &mut self.processors.schedule);
            }
        });
    }

    fn publish_arbiters(&mut self) {
        self.arbiters.publish(|index, arbiter, _| {
            let BusId { cluster, side } = BusId::from_index(index);
            drive(&mut self.wiring.buses, &mut self.driven, cluster, side).drive_grant(arbiter.grant());
        });
    }

    fn publish_memories(&mut self) {
        self.memories.publish(|node, memory, schedule| {
            let id = MasterId::node(node);
            schedule.set_alarm(node, memory.alarm(), self.now);
            for (side, slave) in Side::BOTH.into_iter().zip(&memory.slaves) {
                let outputs = slave.outputs();
                // A slave that is not selected drives nothing.
                if outputs.selected || bit(self.wiring.bus(id.cluster(), side).wires().selected, id.module())
                {
                    drive(&mut self.wiring.buses, &mut self.driven, id.cluster(), side)
                        .drive_slave(id.module(), &outputs);
                }
            }
            let wires = &mut self.wiring.processors[id.index()].inputs.memory;
            respond(wires, memory.response(), id, &mut self.processors.schedule);
        });
    }

    fn publish_interfaces(&mut self) {
        self.publish_links();
        let Self { now, interfaces, wiring, driven, .. } = self;
        interfaces.publish::<ACCEPTOR>(*now, |index, interface, _| {
            drive_at(&mut wiring.buses, driven, index)
                .drive_slave(INTERFACE_SLAVE, &interface.slave_outputs());
        });
        interfaces.publish::<SLOTS>(*now, |index, interface, _| {
            drive_at(&mut wiring.buses, driven, index).drive_completions(interface.completions());
        });
        interfaces.publish::<SERVER>(*now, |index, interface, _| {
            drive_at(&mut wiring.buses, driven, index)
                .drive_master(INTERFACE_MODULE, &interface.master_outputs());
        });
    }

    /// The first of the interfaces' parts to be published, at any clock edge.
    #[inline(always)]
    fn publish_links(&mut self) {
        let networks = &mut self.wiring.networks;
        self.interfaces.eventful.evaluate(|_| false);
        self.interfaces.publish::<SERIALISER>(self.now, |index, interface, _| {
            let BusId { cluster, side } = BusId::from_index(index);
            networks[side as usize].offer(cluster, interface.tx());
        });
        self.interfaces.publish::<DESERIALISER>(self.now, |index, interface, is_eventful| {
            let BusId { cluster, side } = BusId::from_index(index);
            if is_eventful {
                networks[side as usize].accept(cluster, interface.rx_ready());
            }
        });
    }

    fn publish_dmas(&mut self) {
        self.dmas.publish(|cluster, dma, schedule| {
            let (buses, driven) = (&mut self.wiring.buses, &mut self.driven);
            if dma.has_slave_changed() {
                drive(buses, driven, cluster, Side::Data).drive_slave(DMA_SLAVE, &dma.slave_outputs());
            }
            if dma.have_channels_changed() {
                schedule.set_alarm(cluster, dma.alarm(), self.now);
                let bus = drive(buses, driven, cluster, Side::Instruction);
                for channel in dma.channels() {
                    bus.drive_master(channel.module(), &channel.master_outputs());
                }
            }
        });
    }

    pub(crate) fn wake_linked_interfaces(&mut self, side: Side) {
        self.wiring.networks[side as usize].take_stirred_ports(|cluster, seen| {
            let index = BusId { cluster, side }.index();
            // The ports beyond the last cluster discard.
            let Some((tx_ready, rx)) = self.wiring.links.get_mut(index) else { return };
            let reader = match seen {
                Seen::Ready(ready) => {
                    *tx_ready = ready;
                    Part::Serialiser
                }
                Seen::Offered(packet) => {
                    *rx = packet;
                    Part::Deserialiser
                }
            };
            self.interfaces.schedule(reader).wake(index);
        });
    }
}

impl<B> Bank<B> {
    #[inline(always)]
    fn evaluate(&mut self, clock: impl FnMut(usize, &mut B) -> bool) {
        evaluate(&mut self.schedule, &mut self.blocks, clock);
    }

    #[inline(always)]
    fn publish(&mut self, mut publish: impl FnMut(usize, &mut B, &mut Schedule)) {
        if self.schedule.has_changed() {
            apart(|| {
                for position in 0..self.schedule.changed().len() {
                    let index = self.schedule.changed()[position] as usize;
                    publish(index, &mut self.blocks[index], &mut self.schedule);
                }
            });
        }
    }
}

/// Clocks the `blocks` that are awake.
#[inline(always)]
pub(crate) fn evaluate<B>(
    schedule: &mut Schedule,
    blocks: &mut [B],
    clock: impl FnMut(usize, &mut B) -> bool,
) {
    #[inline(never)]
    fn each<B>(schedule: &mut Schedule, blocks: &mut [B], mut clock: impl FnMut(usize, &mut B) -> bool) {
        schedule.evaluate_looking_ahead(|index, soon| {
            prefetch_index(&*blocks, soon);
            clock(index, &mut blocks[index])
        });
    }
    if !schedule.is_asleep() {
        each(schedule, blocks, clock);
    }
}

/// Makes a bank's loop a function of its own, which has the processor's registers to itself.
#[inline(never)]
pub(crate) fn apart(work: impl FnOnce()) {
    work();
}

/// A bus on which a block is about to drive its lines.
#[inline(always)]
fn drive<'a>(
    buses: &'a mut Bank<Backplane>,
    driven: &mut Schedule,
    cluster: usize,
    side: Side,
) -> &'a mut Backplane {
    drive_at(buses, driven, BusId { cluster, side }.index())
}

#[inline(always)]
fn drive_at<'a>(buses: &'a mut Bank<Backplane>, driven: &mut Schedule, index: usize) -> &'a mut Backplane {
    driven.wake(index);
    &mut buses.blocks[index]
}

#[inline(always)]
fn respond(wires: &mut Response, response: Response, processor: MasterId, processors: &mut Schedule) {
    if latch(wires, response) {
        processors.wake(processor.index());
    }
}
