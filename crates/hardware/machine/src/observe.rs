//! A machine's wires, for testbenches and monitors.

use multiplus_bus::{Backplane, Response, Transfer};
use multiplus_fabric::Fabric;
use multiplus_interface::{Dma, Interface};
use multiplus_message::{Burst, Word};
use multiplus_rtl::Cycle;

use crate::{BusId, Config, Machine, MasterId, MemoryPort, Side};

impl Machine {
    /// The present cycle, of the buses' clock.
    #[inline]
    pub fn now(&self) -> Cycle {
        self.now
    }

    /// Its parameters.
    #[inline]
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The processors whose `start` is high in this cycle, each with its bus and address word.
    #[inline]
    pub fn starting(&self) -> impl Iterator<Item = (MasterId, Side, Word)> {
        self.processors.schedule.awake().iter().filter_map(|&index| {
            let (side, word) = self.wiring.processors[index as usize].inputs.start?;
            Some((MasterId::from_index(index as usize), side, word))
        })
    }

    /// The processors whose access ends in this cycle, in no set order.
    #[inline]
    pub fn finished(&self) -> impl Iterator<Item = (MasterId, Response)> {
        let changed = self.processors.schedule.changed().iter().map(|&index| index as usize);
        let responses =
            changed.map(|index| (MasterId::from_index(index), self.processors.blocks[index].response()));
        responses.filter(|(_, response)| response.done)
    }

    /// The bytes that a processor has read, or is writing.
    #[inline]
    pub fn burst(&self, master: MasterId) -> &Burst {
        &self.bursts[master.index()]
    }

    /// The transfers that memories committed at the last clock edge, with each memory's node.
    /// Those of one memory come in the order committed.
    #[inline]
    pub fn commits(&self) -> impl Iterator<Item = (usize, MemoryPort, Transfer)> {
        self.memories.schedule.changed().iter().flat_map(|&node| {
            let commits = self.memories.blocks[node as usize].commits();
            commits.map(move |(port, transfer)| (node as usize, port, transfer))
        })
    }

    /// For each port of a node's memory that is in its wait states, the cycle in which it will
    /// answer: [`NEVER`](multiplus_rtl::NEVER) if it will not.
    pub fn memory_delays(&self, node: usize) -> [Option<Cycle>; 3] {
        self.memories.blocks[node].delays(self.now)
    }

    /// A bus.
    #[inline]
    pub fn bus(&self, id: BusId) -> &Backplane {
        &self.wiring.buses.blocks[id.index()]
    }

    /// At least the buses whose lines differ from the last cycle's.
    #[doc(hidden)]
    #[inline]
    pub fn driven_buses(&self) -> impl Iterator<Item = BusId> {
        self.driven.awake().iter().map(|&index| BusId::from_index(index as usize))
    }

    /// A network interface.
    #[inline]
    pub fn interface(&self, id: BusId) -> &Interface {
        &self.interfaces.blocks[id.index()]
    }

    /// At least the interfaces whose [`sending`](Interface::sending) state, [`progress`](Interface::progress),
    /// [`accepted_reply`](Interface::accepted_reply) or [`rx_ready`](Interface::rx_ready) differs
    /// from the last network cycle's.
    #[doc(hidden)]
    #[inline]
    pub fn eventful_interfaces(&self) -> impl Iterator<Item = BusId> {
        self.interfaces.eventful.awake().iter().map(|&index| BusId::from_index(index as usize))
    }

    /// The DMA controllers whose registers differ from the last cycle's, with their clusters.
    #[doc(hidden)]
    #[inline]
    pub fn changed_dmas(&self) -> impl Iterator<Item = (usize, &Dma)> {
        self.dmas
            .schedule
            .changed()
            .iter()
            .map(|&cluster| (cluster as usize, &self.dmas.blocks[cluster as usize]))
    }

    /// A cluster's DMA controller.
    pub fn dma(&self, cluster: usize) -> &Dma {
        &self.dmas.blocks[cluster]
    }

    /// A network.
    #[inline]
    pub fn network(&self, side: Side) -> &Fabric {
        &self.wiring.networks[side as usize]
    }
}
