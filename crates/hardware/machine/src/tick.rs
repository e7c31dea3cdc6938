//! The clock: every awake block takes its next state from the wires, and then those that changed
//! drive them and wake their readers.

use multiplus_fabric::Seen;
use multiplus_interface::Readers;
use multiplus_rtl::{Cycle, NEVER};

use crate::ids::PortId;
use crate::{BusId, Machine, MasterId, Place, Side};

/// Replaced blocks that still change after so many passes are in a loop.
const MOST_PASSES: usize = 64;

impl Machine {
    /// The clock edge that ends this cycle, after any of the networks' that come before it.
    pub fn tick(&mut self) {
        while self.tick_networks() {}
        let nets = &mut self.nets;
        self.processors.tick(nets);
        self.ports.tick(nets);
        self.arbiters.tick(nets);
        self.memories.tick(nets);
        self.interfaces.tick(nets.now, nets);
        self.dmas.tick(nets);
        if self.has_sockets {
            self.arbiters.tick_sockets(nets);
            self.memories.tick_sockets(nets);
            self.interfaces.tick_sockets(nets.now);
        }
        // Synchronisers and networks show their new outputs as they tick, so they follow their readers.
        nets.buses.tick();
        nets.networks.iter_mut().for_each(|network| network.tick());
        while let Some(processor) = self.started.pop() {
            nets.starts[processor] = None;
        }

        let now = nets.now + 1;
        (nets.now, self.phase) = (now, 0);
        self.processors.publish(now, nets);
        self.ports.publish(now, nets);
        self.arbiters.publish(now, nets);
        self.memories.publish(now, nets);
        self.interfaces.publish(now, nets);
        self.dmas.publish(now, nets);
        self.ring();
        self.wake_readers();
        self.settle_sockets();
    }

    /// An edge of the networks' clock within this bus cycle. Returns false, and does nothing, if
    /// their next edge is the buses' too, as it always is when [`clock_ratio`](crate::Config::clock_ratio) is 1.
    #[inline(always)]
    pub fn tick_networks(&mut self) -> bool {
        let has_edge = self.phase + 1 < self.config.clock_ratio;
        if has_edge {
            self.tick_links();
        }
        has_edge
    }

    #[inline(never)]
    fn tick_links(&mut self) {
        let nets = &mut self.nets;
        self.interfaces.tick_links(nets.now, nets);
        nets.networks.iter_mut().for_each(|network| network.tick());
        self.phase += 1;
        self.interfaces.publish_links(nets.now, nets);
        Side::BOTH.into_iter().for_each(|side| self.settle_network(side));
        self.settle_sockets();
    }

    /// Wakes each block that has an input which has changed.
    #[inline(always)]
    pub(crate) fn wake_readers(&mut self) {
        let Self { nets, processors, ports, memories, .. } = self;
        nets.bus_accesses.take_changes(|port| ports.schedule.wake(port));
        nets.bus_responses.take_changes(|port| processors.schedule.wake(PortId::processor_of(port)));
        nets.local_accesses.take_changes(|processor| {
            MasterId::from_index(processor)
                .as_node()
                .into_iter()
                .for_each(|node| memories.schedule.wake(node));
        });
        nets.local_responses.take_changes(|processor| processors.schedule.wake(processor));
        nets.buses.settle();
        if !nets.buses.stirred().is_empty() {
            self.wake_receivers();
        }
        Side::BOTH.into_iter().for_each(|side| self.settle_network(side));
    }

    #[inline(never)]
    fn wake_receivers(&mut self) {
        let Self { nets, readers, arbiters, ports, memories, dmas, interfaces, .. } = self;
        let Readers { slave, master, done_ack, .. } = interfaces.readers();
        let (arbiters, ports) = (&mut arbiters.schedule, &mut ports.schedule);
        let by_reader =
            [arbiters, ports, &mut memories.schedule, &mut dmas.schedule, slave, master, done_ack];
        for &(bus, stirred) in nets.buses.stirred() {
            for (reader, place) in stirred.lines().map(|line| readers[bus][line]) {
                by_reader[reader as usize].wake(place.into());
            }
        }
    }

    /// Brings a network's wires to rest, and shows them to its interfaces.
    #[inline(always)]
    pub(crate) fn settle_network(&mut self, side: Side) {
        self.nets.networks[side as usize].settle();
        if !self.nets.networks[side as usize].is_asleep() {
            self.wake_linked_interfaces(side);
        }
    }

    #[inline(never)]
    fn wake_linked_interfaces(&mut self, side: Side) {
        self.nets.networks[side as usize].take_stirred_ports(|cluster, seen| {
            let place = BusId { cluster, side }.index();
            // The ports beyond the last cluster discard.
            let Some((tx_ready, rx)) = self.nets.links.get_mut(place) else { return };
            let readers = self.interfaces.readers();
            match seen {
                Seen::Ready(ready) => {
                    *tx_ready = ready;
                    readers.tx_ready.wake(place);
                }
                Seen::Offered(packet) => {
                    *rx = packet;
                    readers.rx.wake(place);
                }
            }
        });
    }

    /// Lets replaced blocks answer their inputs, again and again until none changes.
    #[inline(always)]
    pub(crate) fn settle_sockets(&mut self) {
        for _ in 0..if self.has_sockets { MOST_PASSES } else { 0 } {
            if !self.settle_once() {
                break;
            }
        }
    }

    #[inline(never)]
    fn settle_once(&mut self) -> bool {
        let nets = &mut self.nets;
        let moved = [
            self.arbiters.settle(nets).map(|place| Place::Arbiter(BusId::from_index(place))),
            self.memories.settle(nets).map(Place::Memory),
            self.interfaces.settle(nets).map(|place| Place::Interface(BusId::from_index(place))),
        ];
        self.unsettled = moved.into_iter().flatten().next();
        self.wake_readers();
        self.unsettled.is_some()
    }

    /// Has every block evaluated at the next tick. Results are the same as when blocks sleep,
    /// which is what this is for showing.
    pub fn wake_all(&mut self) {
        self.processors.wake_all();
        self.ports.wake_all();
        self.arbiters.wake_all();
        self.memories.wake_all();
        self.interfaces.wake_all();
        self.dmas.wake_all();
        self.nets.buses.moving.wake_all();
        self.nets.networks.iter_mut().for_each(|network| network.wake_all());
    }

    /// The first cycle, from this one on, in which the machine does anything by itself; or
    /// `limit` if that is earlier.
    #[inline]
    pub fn next_event(&self, limit: Cycle) -> Cycle {
        let Self { nets, processors, ports, arbiters, memories, interfaces, dmas, .. } = self;
        let schedules = [&nets.buses.moving, &ports.schedule, &memories.schedule, &processors.schedule];
        // A search of the alarms is spared while anything is awake.
        let is_asleep = schedules.iter().all(|schedule| schedule.is_asleep())
            && interfaces.is_asleep()
            && nets.networks.iter().all(|network| network.is_asleep());
        if !is_asleep {
            return nets.now;
        }
        let limit = arbiters.next_event(nets.now, dmas.next_event(nets.now, limit));
        interfaces.next_event(nets.now, memories.next_event(nets.now, ports.next_event(nets.now, limit)))
    }

    /// Passes over the cycles in which nothing happens, up to `limit`. If nothing ever will, and
    /// `limit` is [`NEVER`], it stays.
    #[inline]
    pub fn skip_idle(&mut self, limit: Cycle) {
        let next = self.next_event(limit);
        if next > self.nets.now && next != NEVER {
            (self.nets.now, self.phase) = (next, 0);
            let network_cycle = next.wrapping_mul(self.config.clock_ratio.into());
            self.nets.networks.iter_mut().for_each(|network| network.skip_to(network_cycle));
            self.ring();
        }
    }

    /// The other banks' blocks set no alarms.
    #[inline(always)]
    fn ring(&mut self) {
        self.ports.schedule.ring(self.nets.now);
        self.memories.schedule.ring(self.nets.now);
        self.dmas.schedule.ring(self.nets.now);
        self.interfaces.ring(self.nets.now);
    }
}
