//! The netlist of a cluster: what each block reads, and what it drives.
//!
//! ```text
//!   processor ── memory    × 8 nodes, and 2 I/O processors that have no memory
//!   │       │    │    │
//!  master master │    │
//!   │       │    │    │
//!  ═╧═══════╪════╧════╪═══╤═════════╤═════════╤══ data bus
//!           │         │  arbiter  interface  DMA        each interface has a link
//!  ═════════╧═════════╧═══╧═════════╧═════════╧══ instruction bus   to and from its network
//! ```
//!
//! Each bus has an arbiter and an interface of its own. Every cluster is wired alike, so a block's
//! place among its kind tells its cluster. The paper's arbiters, masters and slaves are in [`Buses`], and
//! `clients.rs` joins them to the blocks behind them. Replaced blocks meet a bus at their pins.

use multiplus_bus::{
    Arbiter, ArbiterInputs, ArbiterOutputs, Buses, Completions, DMA_MODULE, Decoder, INTERFACE_MODULE,
    INTERFACE_SLAVE, MEMBERS, Response, WaitStates,
};
use multiplus_fabric::{Fabric, LONGEST_MESSAGE};
use multiplus_interface::{CoreInputs, Dma, DmaInputs, DmaOutputs, Inputs, InterfaceWiring, Outputs};
use multiplus_message::{Burst, MAX_BURST, NODES_PER_CLUSTER, Packet, Word};
use multiplus_rtl::{Cycle, Edge, Net, Wiring};

use crate::memory::{Memory, MemoryInputs, MemoryOutputs};
use crate::memory_core::{self, MemoryCore};
use crate::processor::{Processor, ProcessorInputs, ProcessorOutputs, Start};
use crate::{BusId, Config, MasterId, Side};

/// Every wire that one block drives and another reads, in every cluster.
#[derive(Debug)]
pub(crate) struct Nets {
    pub now: Cycle,
    /// By [`BusId::index`].
    pub buses: Buses,
    pub networks: [Fabric; 2],
    /// By processor: the access that it holds for its own memory, and the answer.
    pub local_accesses: Net<Option<Word>>,
    pub local_responses: Net<Response>,
    /// By processor: the RAM for the bytes of its access.
    pub bursts: Vec<Burst>,
    /// From the testbench, by processor and by node.
    pub starts: Vec<Option<Start>>,
    pub wait_states: Vec<WaitStates>,
}

impl Nets {
    pub fn new(config: &Config) -> Self {
        let (clusters, processors) = (config.clusters, config.clusters * MEMBERS);
        let network = |_| match config.variant {
            Some(variant) => Fabric::of_variant(config.cube(), config.fifo_depth, variant),
            None => {
                Fabric::with_switching(config.cube(), config.fifo_depth, config.switching, LONGEST_MESSAGE)
            }
        };
        let decoder = |index| {
            let BusId { cluster, side } = BusId::from_index(index);
            Decoder::new(cluster, config.nodes_per_cluster, side == Side::Data)
        };
        Self {
            now: 0,
            buses: Buses::new(2 * clusters, decoder, config.timing, config.jitter),
            networks: Side::BOTH.map(network),
            local_accesses: Net::new(processors),
            local_responses: Net::new(processors),
            bursts: vec![[0; MAX_BURST]; processors],
            starts: vec![None; processors],
            wait_states: vec![WaitStates::None; clusters * NODES_PER_CLUSTER],
        }
    }
}

/// The numbers of a cluster's data bus and instruction bus.
#[inline(always)]
pub(crate) fn buses_of(cluster: usize) -> [usize; 2] {
    BusId::of(cluster).map(BusId::index)
}

impl Wiring<Processor> for Nets {
    #[inline(always)]
    fn inputs(&self, place: usize) -> ProcessorInputs {
        let id = MasterId::from_index(place);
        ProcessorInputs {
            start: self.starts[place],
            memory: self.local_responses[place],
            bus: buses_of(id.cluster()).map(|bus| self.buses.response(bus, id.module())),
        }
    }

    #[inline(always)]
    fn edge(&mut self, _: usize) -> Edge<'_> {
        Edge::at(self.now)
    }

    #[inline(always)]
    fn drive(&mut self, place: usize, outputs: &ProcessorOutputs) {
        let id = MasterId::from_index(place);
        let [data, instruction] = buses_of(id.cluster());
        self.local_accesses.drive(place, outputs.memory);
        self.buses.hold(data, id.module(), outputs.bus[Side::Data as usize]);
        self.buses.hold(instruction, id.module(), outputs.bus[Side::Instruction as usize]);
    }
}

impl Wiring<MemoryCore, Burst> for Nets {
    #[inline(always)]
    fn inputs(&self, node: usize) -> memory_core::CoreInputs {
        let access = self.local_accesses[MasterId::node(node).index()];
        memory_core::CoreInputs { access, wait: self.wait_states[node] }
    }

    #[inline(always)]
    fn edge(&mut self, node: usize) -> Edge<'_, Burst> {
        Edge::lending(self.now, &mut self.bursts[MasterId::node(node).index()])
    }

    #[inline(always)]
    fn drive(&mut self, node: usize, response: &Response) {
        self.local_responses.drive(MasterId::node(node).index(), *response);
    }
}

impl Wiring<Memory, Burst> for Nets {
    #[inline(always)]
    fn inputs(&self, node: usize) -> MemoryInputs {
        let id = MasterId::node(node);
        let [data, instruction] = buses_of(id.cluster());
        MemoryInputs {
            access: self.local_accesses[id.index()],
            data_bus: self.buses.bus(data).slave_inputs(id.module()),
            instruction_bus: self.buses.bus(instruction).slave_inputs(id.module()),
            wait: self.wait_states[node],
        }
    }

    #[inline(always)]
    fn edge(&mut self, node: usize) -> Edge<'_, Burst> {
        Edge::lending(self.now, &mut self.bursts[MasterId::node(node).index()])
    }

    #[inline(always)]
    fn drive(&mut self, node: usize, outputs: &MemoryOutputs) {
        let id = MasterId::node(node);
        let [data, instruction] = buses_of(id.cluster());
        self.local_responses.drive(id.index(), outputs.response);
        self.buses.drive_slave(data, id.module(), &outputs.data_bus);
        self.buses.drive_slave(instruction, id.module(), &outputs.instruction_bus);
    }
}

impl Wiring<Arbiter> for Nets {
    #[inline(always)]
    fn inputs(&self, place: usize) -> ArbiterInputs {
        ArbiterInputs { request: self.buses.bus(place).seen_requests() }
    }

    #[inline(always)]
    fn edge(&mut self, _: usize) -> Edge<'_> {
        Edge::at(self.now)
    }

    #[inline(always)]
    fn drive(&mut self, place: usize, outputs: &ArbiterOutputs) {
        self.buses.drive_grant(place, outputs.grant);
    }
}

impl Wiring<Dma> for Nets {
    #[inline(always)]
    fn inputs(&self, cluster: usize) -> DmaInputs {
        let [_, instruction] = buses_of(cluster);
        DmaInputs {
            response: std::array::from_fn(|channel| self.buses.response(instruction, DMA_MODULE + channel)),
        }
    }

    #[inline(always)]
    fn edge(&mut self, _: usize) -> Edge<'_> {
        Edge::at(self.now)
    }

    #[inline(always)]
    fn drive(&mut self, cluster: usize, outputs: &DmaOutputs) {
        let [_, instruction] = buses_of(cluster);
        for (module, access) in (DMA_MODULE..).zip(outputs.access) {
            self.buses.hold(instruction, module, access);
        }
    }
}

impl InterfaceWiring for Nets {
    #[inline(always)]
    fn inputs(&self, place: usize) -> CoreInputs {
        let response = self.buses.response(place, INTERFACE_MODULE);
        CoreInputs { response, done_ack: self.buses.bus(place).seen_done_acks() }
    }

    #[inline(always)]
    fn pins(&self, place: usize) -> Inputs {
        let BusId { cluster, side } = BusId::from_index(place);
        let (bus, network) = (self.buses.bus(place), &self.networks[side as usize]);
        let (tx_ready, rx) = (network.source_ready(cluster), network.arriving(cluster));
        let (slave, master) = (bus.slave_inputs(INTERFACE_SLAVE), bus.master_inputs(INTERFACE_MODULE));
        Inputs { slave, master, done_ack: bus.seen_done_acks(), tx_ready, rx }
    }

    #[inline(always)]
    fn send(&mut self, mut next: impl FnMut(usize) -> Option<Packet>) {
        for (side, network) in Side::BOTH.into_iter().zip(&mut self.networks) {
            if !network.is_asleep() {
                network.refill(
                    #[inline(always)]
                    |cluster| next(BusId { cluster, side }.index()),
                );
            }
        }
    }

    #[inline(always)]
    fn receive(&self, mut take: impl FnMut(usize, Packet)) {
        for (side, network) in Side::BOTH.into_iter().zip(&self.networks) {
            network.visit_leaving(
                #[inline(always)]
                |cluster, packet| take(BusId { cluster, side }.index(), packet),
            );
        }
    }

    #[inline(always)]
    fn drive_access(&mut self, place: usize, access: Option<Word>) {
        self.buses.hold(place, INTERFACE_MODULE, access);
    }

    fn drive_bus(&mut self, place: usize, outputs: &Outputs) {
        self.buses.drive_slave(place, INTERFACE_SLAVE, &outputs.slave);
        self.buses.drive_master(place, INTERFACE_MODULE, &outputs.master);
    }

    #[inline(always)]
    fn drive_completions(&mut self, place: usize, lines: Completions) {
        self.buses.drive_completions(place, lines);
    }

    #[inline(always)]
    fn drive_tx(&mut self, place: usize, packet: Option<Packet>) {
        let BusId { cluster, side } = BusId::from_index(place);
        self.networks[side as usize].offer(cluster, packet);
    }

    #[inline(always)]
    fn drive_rx_ready(&mut self, place: usize, ready: bool) {
        let BusId { cluster, side } = BusId::from_index(place);
        self.networks[side as usize].accept(cluster, ready);
    }
}
