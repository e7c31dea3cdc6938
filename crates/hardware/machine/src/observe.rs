//! A machine's wires, for testbenches and monitors.

use multiplus_bus::{Bus, Buses, Response, Transfer};
use multiplus_fabric::Fabric;
use multiplus_interface::{Core, Dma, DmaInputs};
use multiplus_message::{Burst, Word};
use multiplus_rtl::{Block, Cycle, Wiring};

use crate::cluster::buses_of;
use crate::{BusId, Config, Machine, MasterId, MemoryPort, Side};

impl Machine {
    /// The present cycle, of the buses' clock.
    #[inline]
    pub fn now(&self) -> Cycle {
        self.nets.now
    }

    /// Its parameters.
    #[inline]
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The processors whose `start` is high in this cycle, each with its bus and address word.
    #[inline]
    pub fn starting(&self) -> impl Iterator<Item = (MasterId, Side, Word)> {
        self.started.iter().filter_map(|&place| {
            let start = self.nets.starts[place]?;
            Some((MasterId::from_index(place), Side::BOTH[usize::from(start.is_fetch)], start.word))
        })
    }

    /// The processors whose access ends in this cycle, in no set order.
    #[inline]
    pub fn finished(&self) -> impl Iterator<Item = (MasterId, Response)> {
        let responses = self.processors.changed().map(|(place, processor)| {
            (MasterId::from_index(place), processor.outputs(&Default::default()).response)
        });
        responses.filter(|(_, response)| response.done)
    }

    /// The bytes that a processor has read, or is writing.
    #[inline]
    pub fn burst(&self, master: MasterId) -> &Burst {
        &self.nets.bursts[master.index()]
    }

    /// The transfers that memories committed at the last clock edge, with each memory's node.
    /// Those of one memory come in the order committed.
    #[inline]
    pub fn commits(&self) -> impl Iterator<Item = (usize, MemoryPort, Transfer)> {
        let by_node =
            self.memories.changed().filter_map(|(node, core)| Some((node, MemoryPort::Node, core.commit()?)));
        let by_bus =
            self.commits.iter().map(|commit| (commit.node, MemoryPort::Bus(commit.side), commit.transfer));
        by_node.chain(by_bus).chain(self.memory_sockets.iter().flat_map(|socket| {
            let commits = MemoryPort::ALL.into_iter().zip(socket.pins().1.commit);
            commits.filter_map(|(port, transfer)| Some((socket.place(), port, transfer?)))
        }))
    }

    /// For each port of a node's memory that is in its wait states, the cycle in which it will
    /// answer: [`NEVER`](multiplus_rtl::NEVER) if it will not.
    pub fn memory_delays(&self, node: usize) -> [Option<Cycle>; 3] {
        let [own, data, instruction] = match self.memory_sockets.get(node) {
            Some(socket) => socket.pins().1.delay,
            None => {
                let id = MasterId::node(node);
                let [data, instruction] =
                    buses_of(id.cluster()).map(|bus| self.nets.buses.slave(bus, id.module()).delay());
                [self.memories[node].delay(), data, instruction]
            }
        };
        // A node's port waits for its next beat even with no wait states.
        [own.filter(|&due| due > self.now()), data, instruction]
    }

    /// A bus.
    #[inline]
    pub fn bus(&self, id: BusId) -> Bus<'_> {
        self.nets.buses.bus(id.index())
    }

    /// All the buses, by [`BusId::index`].
    #[inline]
    pub fn buses(&self) -> &Buses {
        &self.nets.buses
    }

    /// At least the buses whose lines differ from the last cycle's.
    #[inline]
    pub fn driven_buses(&self) -> impl Iterator<Item = BusId> {
        self.nets.buses.driven().map(BusId::from_index)
    }

    /// The paper's interface on a bus. It stays at reset if it has been replaced.
    #[inline]
    pub fn interface(&self, id: BusId) -> &Core {
        &self.interfaces[id.index()]
    }

    /// At least the interfaces whose [`sending`](Core::sending) state, [`progress`](Core::progress),
    /// [`accepted_reply`](Core::accepted_reply) or [`rx_ready`](Core::rx_ready) differs
    /// from the last network cycle's.
    #[inline]
    pub fn eventful_interfaces(&self) -> impl Iterator<Item = BusId> {
        self.interfaces.eventful().map(BusId::from_index)
    }

    /// At least the interfaces in which those or any [slot](Core::slots) differ.
    #[inline]
    pub fn active_interfaces(&self) -> impl Iterator<Item = BusId> {
        self.interfaces.active().chain(self.interfaces.eventful()).map(BusId::from_index)
    }

    /// At least the DMA controllers whose registers or inputs differ from the last cycle's, each with its cluster.
    #[inline]
    pub fn active_dmas(&self) -> impl Iterator<Item = (usize, &Dma, DmaInputs)> {
        self.dmas
            .active()
            .map(|cluster| (cluster, &self.dmas[cluster], Wiring::<Dma>::inputs(&self.nets, cluster)))
    }

    /// A cluster's DMA controller.
    pub fn dma(&self, cluster: usize) -> &Dma {
        &self.dmas[cluster]
    }

    /// A network.
    #[inline]
    pub fn network(&self, side: Side) -> &Fabric {
        &self.nets.networks[side as usize]
    }
}
