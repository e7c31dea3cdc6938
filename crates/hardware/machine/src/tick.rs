//! The clock: every awake block takes its next state from the wires, and then those that changed
//! drive them and wake their readers.

use multiplus_bus::Arbiter;
use multiplus_rtl::{Cycle, NEVER, Socket};

use crate::{BusId, Machine, MasterId, Memory, Place};

/// Replaced blocks that still change after so many passes are in a loop.
const MOST_PASSES: usize = 64;

impl Machine {
    /// The clock edge that ends this cycle, after any of the networks' that come before it.
    pub fn tick(&mut self) {
        while self.tick_networks() {}
        let nets = &mut self.nets;
        self.processors.tick(nets);
        self.memories.tick(nets);
        self.interfaces.tick(nets.now, nets);
        self.dmas.tick(nets);
        if self.has_sockets {
            self.arbiter_sockets.tick::<Arbiter>(nets);
            self.memory_sockets.tick::<Memory>(nets);
            self.interfaces.tick_sockets(nets.now);
        }
        // Buses and networks show their new outputs as they tick, so they follow their readers.
        self.tick_buses();
        let nets = &mut self.nets;
        nets.networks.iter_mut().for_each(|network| network.tick());
        while let Some(processor) = self.started.pop() {
            nets.starts[processor] = None;
        }

        let now = nets.now + 1;
        (nets.now, self.phase) = (now, 0);
        self.processors.publish(now, nets);
        self.memories.publish(now, nets);
        self.interfaces.publish(now, nets);
        self.dmas.publish(now, nets);
        self.ring();
        self.wake_readers();
        self.settle_sockets();
    }

    #[inline(always)]
    fn tick_buses(&mut self) {
        std::mem::swap(&mut self.commits, &mut self.earlier_commits);
        self.commits.clear();
        let now = self.nets.now;
        let (buses, mut clients) = self.buses_and_clients();
        buses.tick(now, &mut clients);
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
        self.nets.networks.iter_mut().for_each(|network| network.settle());
        self.settle_sockets();
    }

    /// Wakes each block that has an input which has changed.
    #[inline(always)]
    pub(crate) fn wake_readers(&mut self) {
        let Self { nets, processors, memories, .. } = self;
        nets.local_accesses.take_changes(|processor| {
            MasterId::from_index(processor)
                .as_node()
                .into_iter()
                .for_each(|node| memories.schedule.wake(node));
        });
        nets.local_responses.take_changes(|processor| processors.schedule.wake(processor));
        let (buses, mut clients) = self.buses_and_clients();
        buses.settle(&mut clients);
        self.nets.networks.iter_mut().for_each(|network| network.settle());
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
            self.arbiter_sockets
                .settle::<Arbiter>(nets)
                .map(|place| Place::Arbiter(BusId::from_index(place))),
            self.memory_sockets.settle::<Memory>(nets).map(Place::Memory),
            self.interfaces.settle(nets).map(|place| Place::Interface(BusId::from_index(place))),
        ];
        self.unsettled = moved.into_iter().flatten().next();
        self.wake_readers();
        self.unsettled.is_some()
    }

    /// Has every block evaluated at the next tick. Results are the same as when blocks sleep,
    /// which is what this is for showing.
    pub fn wake_all(&mut self) {
        self.processors.schedule.wake_all();
        self.memories.schedule.wake_all();
        self.interfaces.wake_all();
        self.dmas.schedule.wake_all();
        self.arbiter_sockets.iter_mut().for_each(Socket::wake);
        self.memory_sockets.iter_mut().for_each(Socket::wake);
        self.nets.buses.wake_all();
        self.nets.networks.iter_mut().for_each(|network| network.wake_all());
    }

    /// The first cycle, from this one on, in which the machine does anything by itself; or
    /// `limit` if that is earlier.
    #[inline]
    pub fn next_event(&self, limit: Cycle) -> Cycle {
        let Self { nets, processors, memories, interfaces, dmas, .. } = self;
        // A search of the alarms is spared while anything is awake.
        let is_asleep = nets.buses.is_asleep()
            && processors.schedule.is_asleep()
            && interfaces.is_asleep()
            && nets.networks.iter().all(|network| network.is_asleep());
        if !is_asleep {
            return nets.now;
        }
        let limit =
            self.arbiter_sockets.next_event(nets.now, self.memory_sockets.next_event(nets.now, limit));
        let limit = memories.schedule.next_event(nets.now, dmas.schedule.next_event(nets.now, limit));
        nets.buses.next_event(nets.now, interfaces.next_event(nets.now, limit))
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

    /// Processors and DMA controllers set no alarms, and buses look at their own.
    #[inline(always)]
    fn ring(&mut self) {
        self.memories.schedule.ring(self.nets.now);
        self.interfaces.ring(self.nets.now);
    }
}
