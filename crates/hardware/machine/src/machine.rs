//! The blocks of a machine, and its inputs.

use multiplus_bus::{
    Arbiter, Backplane, DMA_SLAVE, Decoder, INTERFACE_MODULE, INTERFACE_SLAVE, MEMBERS, Master, MasterInputs,
    SlaveInputs, WaitStates,
};
use multiplus_fabric::{Disturbance, Fabric, LONGEST_MESSAGE, Vectors};
use multiplus_interface::{CLOCK_RATIOS, Dma, MAX_DMA_BLOCKS, MAX_RECEIVE_SLOTS, MAX_REPLY_BUFFERS};
use multiplus_message::{Burst, MAX_BURST, MAX_CLUSTERS, NODES_PER_CLUSTER, Packet, Word};
use multiplus_route::Link;
use multiplus_rtl::{Cycle, Jitter, Schedule};

use crate::interfaces::Interfaces;
use crate::memory::{Memory, MemoryInputs};
use crate::processor::{Processor, ProcessorInputs};
use crate::receivers::StirredBuses;
use crate::storage::Storage;
use crate::{BusId, Config, MasterId, MemoryPort, Side};

/// Like blocks of every cluster, kept together so that one tight loop clocks them.
#[derive(Debug)]
pub(crate) struct Bank<B> {
    pub blocks: Vec<B>,
    pub schedule: Schedule,
}

impl<B> Bank<B> {
    fn new(count: usize, block: impl FnMut(usize) -> B) -> Self {
        Self { blocks: (0..count).map(block).collect(), schedule: Schedule::new(count) }
    }
}

/// The wires between a processor and its three ports.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ProcessorWires {
    /// The processor's registers as last published, from which its outputs are read.
    pub published: Processor,
    pub inputs: ProcessorInputs,
}

/// A processor's bus master, in one cache line with the wires between the two.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(crate) struct MasterPort {
    pub master: Master,
    /// The access that the processor holds for it.
    pub access: Option<Word>,
    /// Its `done` line to the processor, as last published.
    pub done: bool,
    /// Its [`BusId::index`] and module id, which would otherwise take a division.
    pub bus: u8,
    pub module: u8,
}

impl MasterPort {
    fn new(index: usize) -> Self {
        let (id, side) = master_at(index);
        let bus = BusId { cluster: id.cluster(), side }.index();
        Self { bus: bus as u8, module: id.module() as u8, ..Self::default() }
    }
}

/// Every wire that one block drives and another reads.
#[derive(Debug)]
pub(crate) struct Wiring {
    /// By [`MasterId::index`].
    pub processors: Vec<ProcessorWires>,
    /// By [`BusId::index`].
    pub buses: Bank<Backplane>,
    pub networks: [Fabric; 2],
    /// What each interface sees of its network: `tx_ready`, and the packet on offer.
    pub links: Vec<(bool, Option<Packet>)>,
    /// By node.
    pub wait_states: Vec<WaitStates>,
}

impl Wiring {
    #[inline(always)]
    pub fn bus(&self, cluster: usize, side: Side) -> &Backplane {
        &self.buses.blocks[BusId { cluster, side }.index()]
    }

    #[inline(always)]
    pub fn memory_inputs(&self, node: usize) -> MemoryInputs {
        let id = MasterId::node(node);
        MemoryInputs {
            access: self.processors[id.index()].published.access(MemoryPort::Node),
            buses: Side::BOTH.map(|side| self.bus(id.cluster(), side).slave_inputs(id.module())),
            wait: self.wait_states[node],
        }
    }

    /// What each interface sees.
    #[inline(always)]
    pub fn interface_inputs(&self) -> impl Fn(usize) -> multiplus_interface::Inputs {
        let (buses, links) = (&self.buses.blocks[..], &self.links[..]);
        move |index| {
            let (bus, (tx_ready, rx)) = (&buses[index], links[index]);
            multiplus_interface::Inputs {
                slave: bus.slave_inputs(INTERFACE_SLAVE),
                master: bus.master_inputs(INTERFACE_MODULE),
                done_ack: bus.seen_done_acks(),
                tx_ready,
                rx,
            }
        }
    }

    /// The data bus, and the instruction bus as each module id sees it.
    #[inline(always)]
    pub fn dma_inputs(&self, cluster: usize) -> (SlaveInputs, impl Fn(usize) -> MasterInputs) {
        let instruction_bus = self.bus(cluster, Side::Instruction);
        (self.bus(cluster, Side::Data).slave_inputs(DMA_SLAVE), |module| {
            instruction_bus.master_inputs(module)
        })
    }
}

/// The number of a processor's master on one of its buses.
#[inline(always)]
pub(crate) fn master_index(id: MasterId, side: Side) -> usize {
    2 * id.index() + side as usize
}

/// The processor and the bus of the master with that number.
#[inline(always)]
pub(crate) fn master_at(index: usize) -> (MasterId, Side) {
    (MasterId::from_index(index / 2), Side::of_number(index))
}

/// A whole machine. In each cycle, set its inputs, read any wires, and [`tick`](Self::tick).
#[derive(Debug)]
pub struct Machine {
    pub(crate) config: Config,
    pub(crate) now: Cycle,
    pub(crate) wiring: Wiring,
    pub(crate) processors: Bank<Processor>,
    pub(crate) masters: Bank<MasterPort>,
    pub(crate) arbiters: Bank<Arbiter>,
    pub(crate) memories: Bank<Memory>,
    pub(crate) interfaces: Interfaces,
    pub(crate) dmas: Bank<Dma>,
    /// Each processor's RAM for the bytes of its access.
    pub(crate) bursts: Vec<Burst>,
    pub(crate) storage: Vec<Storage>,
    /// The buses on which a driver was published at the last clock edge.
    pub(crate) driven: Schedule,
    pub(crate) stirred: StirredBuses,
    /// Which network cycle of the bus cycle this is.
    pub(crate) phase: u8,
}

impl Machine {
    /// A machine at reset, in cycle 0.
    ///
    /// # Panics
    /// If a parameter is outside the range that [`Config`] gives for it.
    pub fn new(config: &Config) -> Self {
        let interface = config.interface();
        assert!((1..=MAX_CLUSTERS).contains(&config.clusters), "clusters must be from 1 to 128");
        assert!((1..=NODES_PER_CLUSTER).contains(&config.nodes_per_cluster), "a cluster has 1 to 8 nodes");
        assert!(
            config.io_per_cluster <= MEMBERS - NODES_PER_CLUSTER,
            "a cluster has at most 2 I/O processors"
        );
        assert!((1..=MAX_RECEIVE_SLOTS).contains(&interface.receive_slots), "receive_slots is out of range");
        assert!(CLOCK_RATIOS.contains(&config.clock_ratio), "clock_ratio must be 1, 2 or 4");
        assert!((1..=MAX_DMA_BLOCKS).contains(&config.dma_blocks), "dma_blocks is out of range");
        assert!((1..=MAX_REPLY_BUFFERS).contains(&config.reply_buffers), "reply_buffers is out of range");
        // A master that gave up on an address phase would leave its slave selected for the next access.
        let slowest_handshake = 2 * config.timing.sync_stages as Cycle + 3;
        assert!(config.timing.watchdog >= slowest_handshake, "the watchdog must outlast a handshake");
        assert!(config.jitter.is_none() || !config.timing.is_synchronous(), "jitter needs synchronisers");
        let (members, nodes, buses) =
            (config.clusters * MEMBERS, config.clusters * NODES_PER_CLUSTER, 2 * config.clusters);
        let backplane = |index: usize| {
            let BusId { cluster, side } = BusId::from_index(index);
            let decoder = Decoder::new(cluster, config.nodes_per_cluster, side == Side::Data);
            let mut backplane = Backplane::new(decoder, config.timing.sync_stages);
            if let Some(seed) = config.jitter {
                backplane.set_jitter(Jitter::new(seed, index as u64));
            }
            backplane
        };
        Self {
            config: *config,
            now: 0,
            wiring: Wiring {
                processors: vec![ProcessorWires::default(); members],
                buses: Bank::new(buses, backplane),
                networks: Side::BOTH.map(|_| {
                    Fabric::with_switching(
                        interface.cube(),
                        config.fifo_depth,
                        config.switching,
                        LONGEST_MESSAGE,
                    )
                }),
                links: vec![(false, None); buses],
                wait_states: vec![WaitStates::None; nodes],
            },
            processors: Bank::new(members, |_| Processor::default()),
            masters: Bank::new(2 * members, MasterPort::new),
            arbiters: Bank::new(buses, |_| Arbiter::default()),
            memories: Bank::new(nodes, |_| Memory::default()),
            interfaces: Interfaces::new(buses, interface),
            dmas: Bank::new(config.clusters, |cluster| Dma::new(cluster, &interface)),
            bursts: vec![[0; MAX_BURST]; members],
            storage: vec![Storage::default(); nodes],
            driven: Schedule::new(buses),
            stirred: StirredBuses::new(buses),
            phase: 0,
        }
    }

    /// Has a processor begin an access in this cycle. `data` are the bytes of a write.
    ///
    /// # Panics
    /// If the machine has no such processor, or the processor is not idle. It is idle from the
    /// cycle after its last access has [`finished`](Self::finished).
    #[inline]
    pub fn start(&mut self, master: MasterId, side: Side, word: Word, data: &[u8]) {
        assert!(self.config.has(master), "the machine has no master {master}");
        let wires = &mut self.wiring.processors[master.index()];
        assert!(wires.published.is_idle() && wires.inputs.start.is_none(), "master {master} is busy");
        wires.inputs.start = Some((side, word));
        self.bursts[master.index()][..data.len()].copy_from_slice(data);
        self.processors.schedule.wake(master.index());
    }

    /// Slows each transfer of a node's memory by `cycles`, from this cycle on. A memory that
    /// is too slow to beat the watchdog does not answer at all.
    pub fn set_wait_states(&mut self, node: usize, cycles: Cycle) {
        self.wiring.wait_states[node] = match cycles {
            0 => WaitStates::None,
            _ if cycles <= self.config.timing.patience() => WaitStates::Cycles(cycles),
            _ => WaitStates::Endless,
        };
        self.memories.schedule.wake(node);
    }

    /// Disturbs a link of a network, from this cycle on.
    pub fn disturb(&mut self, side: Side, link: Link, disturbance: Disturbance) {
        self.wiring.networks[side as usize].disturb(link, disturbance);
        self.wake_linked_interfaces(side);
    }

    /// Chooses the instructions that clock the switches.
    ///
    /// # Panics
    /// After the first tick.
    pub fn use_vectors(&mut self, vectors: Vectors) {
        assert!(self.now == 0, "vectors are chosen before the first tick");
        self.wiring.networks.iter_mut().for_each(|network| network.use_vectors(vectors));
    }
}
