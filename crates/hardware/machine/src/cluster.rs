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
//! place among its kind tells its cluster.

use multiplus_bus::{
    Arbiter, ArbiterInputs, ArbiterOutputs, Completions, DMA_MODULE, DMA_SLAVE, INTERFACE_MODULE,
    INTERFACE_SLAVE, MEMBERS, MasterOutputs, Receiver, Response, SlaveOutputs, WaitStates,
};
use multiplus_fabric::{Fabric, LONGEST_MESSAGE};
use multiplus_interface::{Dma, DmaInputs, DmaOutputs, Inputs, InterfaceWiring};
use multiplus_message::{Burst, MAX_BURST, NODES_PER_CLUSTER, Packet, Word};
use multiplus_rtl::{Cycle, Edge, Net, Wiring};

use crate::buses::Buses;
use crate::ids::PortId;
use crate::memory::{Memory, MemoryInputs, MemoryOutputs};
use crate::port::{Port, PortInputs, PortOutputs};
use crate::processor::{Processor, ProcessorInputs, ProcessorOutputs, Start};
use crate::{BusId, Config, MasterId, Side};

/// Every wire that one block drives and another reads, in every cluster.
#[derive(Debug)]
pub(crate) struct Nets {
    pub now: Cycle,
    pub buses: Buses,
    pub networks: [Fabric; 2],
    /// By bus: what its interface sees of the network, which is `tx_ready` and the packet on offer.
    pub links: Vec<(bool, Option<Packet>)>,
    /// By port: the access that a processor holds for a bus, and the answer.
    pub bus_accesses: Net<Option<Word>>,
    pub bus_responses: Net<Response>,
    /// By processor: the same for its own memory.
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
        let network =
            |_| Fabric::with_switching(config.cube(), config.fifo_depth, config.switching, LONGEST_MESSAGE);
        Self {
            now: 0,
            buses: Buses::new(config),
            networks: Side::BOTH.map(network),
            links: vec![(false, None); 2 * clusters],
            bus_accesses: Net::new(2 * processors),
            bus_responses: Net::new(2 * processors),
            local_accesses: Net::new(processors),
            local_responses: Net::new(processors),
            bursts: vec![[0; MAX_BURST]; processors],
            starts: vec![None; processors],
            wait_states: vec![WaitStates::None; clusters * NODES_PER_CLUSTER],
        }
    }
}

/// The kinds of block that read a bus. An interface's parts wake separately.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Reader {
    Arbiter,
    Port,
    Memory,
    Dma,
    InterfaceSlave,
    InterfaceMaster,
    InterfaceDoneAck,
}

/// The block behind a synchroniser of a bus, and its place.
pub(crate) fn reader(bus: BusId, receiver: Receiver) -> (Reader, usize) {
    match receiver {
        Receiver::Arbiter => (Reader::Arbiter, bus.index()),
        Receiver::Master(module @ ..MEMBERS) => (Reader::Port, PortId { bus, module }.index()),
        Receiver::Slave(position @ ..NODES_PER_CLUSTER) => {
            (Reader::Memory, bus.cluster * NODES_PER_CLUSTER + position)
        }
        Receiver::Slave(INTERFACE_SLAVE) => (Reader::InterfaceSlave, bus.index()),
        Receiver::Master(INTERFACE_MODULE) => (Reader::InterfaceMaster, bus.index()),
        Receiver::DoneAck => (Reader::InterfaceDoneAck, bus.index()),
        Receiver::Master(_) | Receiver::Slave(_) => (Reader::Dma, bus.cluster),
    }
}

impl Wiring<Processor> for Nets {
    #[inline(always)]
    fn inputs(&self, place: usize) -> ProcessorInputs {
        ProcessorInputs {
            start: self.starts[place],
            memory: self.local_responses[place],
            bus: PortId::of(place).map(|port| self.bus_responses[port]),
        }
    }

    #[inline(always)]
    fn edge(&mut self, _: usize) -> Edge<'_> {
        Edge::at(self.now)
    }

    #[inline(always)]
    fn drive(&mut self, place: usize, outputs: &ProcessorOutputs) {
        let [data, instruction] = PortId::of(place);
        self.local_accesses.drive(place, outputs.memory);
        self.bus_accesses.drive(data, outputs.bus[Side::Data as usize]);
        self.bus_accesses.drive(instruction, outputs.bus[Side::Instruction as usize]);
    }
}

impl Wiring<Port, Burst> for Nets {
    #[inline(always)]
    fn inputs(&self, place: usize) -> PortInputs {
        let PortId { bus, module } = PortId::from_index(place);
        PortInputs { access: self.bus_accesses[place], bus: self.buses[bus].master_inputs(module) }
    }

    #[inline(always)]
    fn edge(&mut self, place: usize) -> Edge<'_, Burst> {
        Edge::lending(self.now, &mut self.bursts[PortId::processor_of(place)])
    }

    #[inline(always)]
    fn drive(&mut self, place: usize, outputs: &PortOutputs) {
        let PortId { bus, module } = PortId::from_index(place);
        self.buses.drive(bus).drive_master(module, &outputs.bus);
        self.bus_responses.drive(place, outputs.response);
    }
}

impl Wiring<Memory, Burst> for Nets {
    #[inline(always)]
    fn inputs(&self, node: usize) -> MemoryInputs {
        let id = MasterId::node(node);
        let [data, instruction] = BusId::of(id.cluster());
        MemoryInputs {
            access: self.local_accesses[id.index()],
            data_bus: self.buses[data].slave_inputs(id.module()),
            instruction_bus: self.buses[instruction].slave_inputs(id.module()),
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
        let [data, instruction] = BusId::of(id.cluster());
        self.local_responses.drive(id.index(), outputs.response);
        self.buses.drive_slave(data, id.module(), &outputs.data_bus);
        self.buses.drive_slave(instruction, id.module(), &outputs.instruction_bus);
    }
}

impl Wiring<Arbiter> for Nets {
    #[inline(always)]
    fn inputs(&self, place: usize) -> ArbiterInputs {
        ArbiterInputs { request: self.buses[BusId::from_index(place)].seen_requests() }
    }

    #[inline(always)]
    fn edge(&mut self, _: usize) -> Edge<'_> {
        Edge::at(self.now)
    }

    #[inline(always)]
    fn drive(&mut self, place: usize, outputs: &ArbiterOutputs) {
        self.buses.drive(BusId::from_index(place)).drive_grant(outputs.grant);
    }
}

impl Wiring<Dma> for Nets {
    #[inline(always)]
    fn inputs(&self, cluster: usize) -> DmaInputs {
        let [data, instruction] = BusId::of(cluster);
        DmaInputs {
            slave: self.buses[data].slave_inputs(DMA_SLAVE),
            master: std::array::from_fn(|channel| {
                self.buses[instruction].master_inputs(DMA_MODULE + channel)
            }),
        }
    }

    #[inline(always)]
    fn edge(&mut self, _: usize) -> Edge<'_> {
        Edge::at(self.now)
    }

    #[inline(always)]
    fn drive(&mut self, cluster: usize, outputs: &DmaOutputs) {
        let [data, instruction] = BusId::of(cluster);
        self.buses.drive_slave(data, DMA_SLAVE, &outputs.slave);
        for (module, lines) in (DMA_MODULE..).zip(&outputs.master) {
            self.buses.drive_master(instruction, module, lines);
        }
    }
}

impl InterfaceWiring for Nets {
    #[inline(always)]
    fn inputs(&self, place: usize) -> Inputs {
        let (bus, (tx_ready, rx)) = (&self.buses[BusId::from_index(place)], self.links[place]);
        Inputs {
            slave: bus.slave_inputs(INTERFACE_SLAVE),
            master: bus.master_inputs(INTERFACE_MODULE),
            done_ack: bus.seen_done_acks(),
            tx_ready,
            rx,
        }
    }

    #[inline(always)]
    fn drive_slave(&mut self, place: usize, lines: &SlaveOutputs) {
        self.buses.drive(BusId::from_index(place)).drive_slave(INTERFACE_SLAVE, lines);
    }

    #[inline(always)]
    fn drive_master(&mut self, place: usize, lines: &MasterOutputs) {
        self.buses.drive(BusId::from_index(place)).drive_master(INTERFACE_MODULE, lines);
    }

    #[inline(always)]
    fn drive_completions(&mut self, place: usize, lines: Completions) {
        self.buses.drive(BusId::from_index(place)).drive_completions(lines);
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
