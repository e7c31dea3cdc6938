//! The clock: every awake block takes its next state from the wires, then publishes its outputs.

use multiplus_bus::{Backplane, DMA_MODULE, DMA_SLAVE, INTERFACE_MODULE, INTERFACE_SLAVE, Response, Stirred};
use multiplus_fabric::{Fabric, Seen};
use multiplus_interface::Interface;
use multiplus_message::NODES_PER_CLUSTER;
use multiplus_rtl::{Cycle, NEVER, Schedule, bit, latch, ones};

use crate::machine::{Bank, Machine, master_at, master_index};
use crate::{BusId, MasterId, MemoryPort, Side};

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
        self.kept_awake.extend_from_slice(self.interfaces.schedule.awake());
        self.interfaces.evaluate(|index, interface| {
            let (tx_ready, rx) = self.wiring.links[index];
            interface.clock_links(tx_ready, rx)
        });
        self.wiring.networks.iter_mut().for_each(|network| network.tick());
        self.phase += 1;
        self.interfaces
            .publish(|index, interface, _| drive_links(&mut self.wiring.networks, index, interface));
        self.kept_awake.drain(..).for_each(|index| self.interfaces.schedule.wake(index as usize));
        self.settle_networks();
    }

    /// Has every block evaluated at the next tick. Results are the same as when blocks sleep,
    /// which is what this is for showing.
    pub fn wake_all(&mut self) {
        self.schedules_mut().into_iter().for_each(Schedule::wake_all);
        self.interfaces.blocks.iter_mut().for_each(|interface| interface.wake_all());
        self.dmas.blocks.iter_mut().for_each(|dma| dma.wake_all());
        self.wiring.networks.iter_mut().for_each(|network| network.wake_all());
    }

    /// The first cycle, from this one on, in which the machine does anything by itself; or
    /// `limit` if that is earlier.
    #[inline]
    pub fn next_event(&self, limit: Cycle) -> Cycle {
        let schedules = [
            &self.wiring.buses.schedule,
            &self.masters.schedule,
            &self.interfaces.schedule,
            &self.arbiters.schedule,
            &self.memories.schedule,
            &self.processors.schedule,
            &self.dmas.schedule,
        ];
        let awake = schedules.iter().any(|schedule| !schedule.awake().is_empty());
        if awake || self.wiring.networks.iter().any(|network| !network.is_asleep()) {
            return self.now;
        }
        schedules.iter().fold(limit, |limit, schedule| schedule.next_event(self.now, limit))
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

    fn schedules_mut(&mut self) -> [&mut Schedule; 7] {
        [
            &mut self.masters.schedule,
            &mut self.memories.schedule,
            &mut self.interfaces.schedule,
            &mut self.dmas.schedule,
            &mut self.processors.schedule,
            &mut self.arbiters.schedule,
            &mut self.wiring.buses.schedule,
        ]
    }

    /// The other banks' blocks set no alarms.
    #[inline]
    fn ring(&mut self) {
        self.masters.schedule.ring(self.now);
        self.memories.schedule.ring(self.now);
        self.interfaces.schedule.ring(self.now);
        self.dmas.schedule.ring(self.now);
    }

    /// The first phase. No wire changes here, so the order of the banks is of no account.
    fn evaluate(&mut self) {
        let now = self.now;
        self.evaluate_processors();
        self.evaluate_masters();
        self.arbiters.evaluate(|index, arbiter| {
            latch(arbiter, arbiter.next(self.wiring.buses.blocks[index].seen_requests()))
        });
        self.evaluate_memories();
        self.interfaces
            .evaluate(|index, interface| interface.clock(now, &self.wiring.interface_inputs(index)));
        self.dmas.evaluate(|cluster, dma| {
            let (data_bus, instruction_bus) = self.wiring.dma_inputs(cluster);
            dma.clock(now, &data_bus, instruction_bus)
        });
        self.wiring.buses.evaluate(|_, bus| bus.clock());
        // Last, because a network publishes its own wires as it ticks.
        self.wiring.networks.iter_mut().for_each(|network| network.tick());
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
        let Self { now, config, wiring, bursts, .. } = self;
        self.masters.evaluate(|index, master| {
            let (id, side) = master_at(index);
            let access = wiring.processors[id.index()].published.access(MemoryPort::Bus(side));
            let bus = wiring.bus(id.cluster(), side).master_inputs(id.module());
            latch(master, master.next(*now, access, &bus, &mut bursts[id.index()], &config.timing))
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
        self.publish_synchronisers();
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

    fn publish_synchronisers(&mut self) {
        for position in 0..self.wiring.buses.schedule.changed().len() {
            let index = self.wiring.buses.schedule.changed()[position] as usize;
            let stirred = self.wiring.buses.blocks[index].publish();
            if stirred.any() {
                self.wake_receivers(BusId::from_index(index), stirred);
            }
        }
    }

    #[inline(never)]
    fn publish_synchronous_buses(&mut self) {
        for position in 0..self.driven.awake().len() {
            let index = self.driven.awake()[position] as usize;
            let stirred = self.wiring.buses.blocks[index].publish_lines();
            self.wake_receivers(BusId::from_index(index), stirred);
        }
    }

    /// Bundled lines wake nobody: a receiver reads them only on the edge of their strobe.
    #[inline(always)]
    fn wake_receivers(&mut self, bus: BusId, stirred: Stirred) {
        if stirred.arbiter() {
            self.arbiters.schedule.wake(bus.index());
        }
        for module in ones(stirred.masters()) {
            match module {
                INTERFACE_MODULE => self.interfaces.schedule.wake(bus.index()),
                DMA_MODULE.. => self.dmas.schedule.wake(bus.cluster),
                _ => self.masters.schedule.wake(master_index(MasterId::new(bus.cluster, module), bus.side)),
            }
        }
        for slave in ones(stirred.slaves()) {
            match slave {
                INTERFACE_SLAVE => self.interfaces.schedule.wake(bus.index()),
                DMA_SLAVE => self.dmas.schedule.wake(bus.cluster),
                _ => self.memories.schedule.wake(bus.cluster * NODES_PER_CLUSTER + slave),
            }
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
                    MemoryPort::Bus(side) => self.masters.schedule.wake(master_index(id, side)),
                }
            }
        });
    }

    fn publish_masters(&mut self) {
        self.masters.publish(|index, master, schedule| {
            let (id, side) = master_at(index);
            schedule.set_alarm(index, master.alarm(&self.config.timing), self.now);
            drive(&mut self.wiring.buses, &mut self.driven, id.cluster(), side)
                .drive_master(id.module(), &master.outputs());
            let wires = &mut self.wiring.processors[id.index()].inputs.masters[side as usize];
            respond(wires, master.response(), id, &mut self.processors.schedule);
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
        self.interfaces.publish(|index, interface, schedule| {
            let BusId { cluster, side } = BusId::from_index(index);
            let (changes, buses, driven) = (interface.changes(), &mut self.wiring.buses, &mut self.driven);
            if changes.acceptor {
                drive(buses, driven, cluster, side).drive_slave(INTERFACE_SLAVE, &interface.slave_outputs());
            }
            if changes.server | changes.slots {
                schedule.set_alarm(index, interface.alarm(), self.now);
            }
            if changes.server {
                drive(buses, driven, cluster, side)
                    .drive_master(INTERFACE_MODULE, &interface.master_outputs());
            }
            if changes.slots {
                drive(buses, driven, cluster, side).drive_completions(interface.completions());
            }
            drive_links(&mut self.wiring.networks, index, interface);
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
            match seen {
                Seen::Ready(ready) => *tx_ready = ready,
                Seen::Offered(packet) => *rx = packet,
            }
            self.interfaces.schedule.wake(index);
        });
    }
}

impl<B> Bank<B> {
    #[inline(always)]
    fn evaluate(&mut self, mut clock: impl FnMut(usize, &mut B) -> bool) {
        if !self.schedule.awake().is_empty() {
            apart(|| self.schedule.evaluate(|index| clock(index, &mut self.blocks[index])));
        }
    }

    #[inline(always)]
    fn publish(&mut self, mut publish: impl FnMut(usize, &B, &mut Schedule)) {
        if !self.schedule.changed().is_empty() {
            apart(|| {
                for position in 0..self.schedule.changed().len() {
                    let index = self.schedule.changed()[position] as usize;
                    publish(index, &self.blocks[index], &mut self.schedule);
                }
            });
        }
    }
}

/// Makes a bank's loop a function of its own, which has the processor's registers to itself.
#[inline(never)]
fn apart(work: impl FnOnce()) {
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
    let index = BusId { cluster, side }.index();
    driven.wake(index);
    &mut buses.blocks[index]
}

#[inline(always)]
fn drive_links(networks: &mut [Fabric; 2], index: usize, interface: &Interface) {
    let BusId { cluster, side } = BusId::from_index(index);
    if interface.changes().serialiser {
        networks[side as usize].offer(cluster, interface.tx());
    }
    if interface.changes().rx_ready {
        networks[side as usize].accept(cluster, interface.rx_ready());
    }
}

#[inline(always)]
fn respond(wires: &mut Response, response: Response, processor: MasterId, processors: &mut Schedule) {
    if latch(wires, response) {
        processors.wake(processor.index());
    }
}
