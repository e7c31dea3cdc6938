//! The blocks of a machine, and its inputs.

use multiplus_bus::{ArbiterInputs, ArbiterOutputs, Buses, Force, MEMBERS, WaitStates};
use multiplus_fabric::{Disturbance, Vectors};
use multiplus_interface::{
    CLOCK_RATIOS, Dma, Interfaces, MAX_DMA_BLOCKS, MAX_RECEIVE_SLOTS, MAX_REPLY_BUFFERS,
};
use multiplus_message::{Burst, MAX_CLUSTERS, NODES_PER_CLUSTER, Word};
use multiplus_route::Link;
use multiplus_rtl::{Bank, Cycle, Sockets};

use crate::clients::{BusClients, Commit};
use crate::cluster::{Nets, buses_of};
use crate::memory_core::MemoryCore;
use crate::processor::{Processor, Start};
use crate::{BusId, Config, MasterId, MemoryInputs, MemoryOutputs, Place, Side, Storage};

/// A whole machine. In each cycle, set its inputs, read any wires, and [`tick`](Self::tick).
#[derive(Debug)]
pub struct Machine {
    pub(crate) config: Config,
    pub(crate) nets: Nets,
    pub(crate) processors: Bank<Processor>,
    pub(crate) memories: Bank<MemoryCore, Burst>,
    pub(crate) interfaces: Interfaces,
    pub(crate) dmas: Bank<Dma>,
    pub(crate) arbiter_sockets: Sockets<ArbiterInputs, ArbiterOutputs>,
    pub(crate) memory_sockets: Sockets<MemoryInputs, MemoryOutputs, Burst>,
    /// What memories committed for their buses at the last edge, and at the one before it.
    pub(crate) commits: Vec<Commit>,
    pub(crate) earlier_commits: Vec<Commit>,
    /// The processors whose `start` is high in this cycle.
    pub(crate) started: Vec<usize>,
    /// Which network cycle of the bus cycle this is.
    pub(crate) phase: u8,
    /// Whether a block of any cluster has been replaced, and one that does not come to rest.
    pub(crate) has_sockets: bool,
    pub(crate) unsettled: Option<Place>,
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
        Self {
            config: *config,
            nets: Nets::new(config),
            processors: Bank::new(members, |index| Processor::new(MasterId::from_index(index))),
            memories: Bank::new(nodes, |_| MemoryCore::new(Storage::default(), config.timing.watchdog)),
            interfaces: Interfaces::new(buses, interface),
            dmas: Bank::new(config.clusters, |cluster| Dma::new(cluster, &interface)),
            arbiter_sockets: Sockets::default(),
            memory_sockets: Sockets::default(),
            commits: Vec::with_capacity(buses),
            earlier_commits: Vec::with_capacity(buses),
            started: Vec::with_capacity(members),
            phase: 0,
            has_sockets: false,
            unsettled: None,
        }
    }

    /// The buses, and the blocks behind their masters and slaves.
    #[inline(always)]
    pub(crate) fn buses_and_clients(&mut self) -> (&mut Buses, BusClients<'_>) {
        let Self { nets, processors, memories, commits, interfaces, dmas, .. } = self;
        let (processors, now) = (&mut processors.schedule, nets.now);
        (
            &mut nets.buses,
            BusClients { processors, bursts: &mut nets.bursts, memories, commits, interfaces, dmas, now },
        )
    }

    /// Has a processor begin an access in this cycle. `data` are the bytes of a write.
    ///
    /// # Panics
    /// If the machine has no such processor, or the processor is not idle. It is idle from the
    /// cycle after its last access has [`finished`](Self::finished).
    #[inline]
    pub fn start(&mut self, master: MasterId, side: Side, word: Word, data: &[u8]) {
        assert!(self.config.has(master), "the machine has no master {master}");
        let place = master.index();
        assert!(
            self.processors[place].is_idle() && self.nets.starts[place].is_none(),
            "master {master} is busy"
        );
        self.nets.starts[place] = Some(Start { word, is_fetch: side == Side::Instruction });
        self.nets.bursts[place][..data.len()].copy_from_slice(data);
        self.started.push(place);
        self.processors.schedule.wake(place);
    }

    /// Slows each transfer of a node's memory by `cycles`, from this cycle on. A memory that
    /// is too slow to beat the watchdog does not answer at all.
    pub fn set_wait_states(&mut self, node: usize, cycles: Cycle) {
        let wait = match cycles {
            0 => WaitStates::None,
            _ if cycles <= self.config.timing.patience() => WaitStates::Cycles(cycles),
            _ => WaitStates::Endless,
        };
        self.nets.wait_states[node] = wait;
        self.memories.schedule.wake(node);
        let id = MasterId::node(node);
        buses_of(id.cluster())
            .into_iter()
            .for_each(|bus| self.nets.buses.set_wait_states(bus, id.module(), wait));
        self.settle_sockets();
    }

    /// Disturbs a link of a network, from this cycle on.
    pub fn disturb(&mut self, side: Side, link: Link, disturbance: Disturbance) {
        self.nets.networks[side as usize].disturb(link, disturbance);
        self.nets.networks[side as usize].settle();
        self.settle_sockets();
    }

    /// Holds lines of buses from this cycle on, in place of any that were held.
    pub fn force(&mut self, forces: impl IntoIterator<Item = (BusId, Force)>) {
        self.nets.buses.force(forces.into_iter().map(|(bus, force)| (bus.index(), force)).collect());
        self.settle();
    }

    /// A node's RAM, unless its memory has been replaced.
    pub fn storage(&self, node: usize) -> Option<&Storage> {
        self.memory_sockets.get(node).is_none().then(|| &self.memories[node].store)
    }

    /// The same, to fill.
    pub fn storage_mut(&mut self, node: usize) -> Option<&mut Storage> {
        self.memory_sockets.get(node).is_none().then(|| &mut self.memories[node].store)
    }

    /// Chooses the instructions that clock the switches and the buses, before any is replaced.
    ///
    /// # Panics
    /// After the first tick.
    pub fn use_vectors(&mut self, vectors: Vectors) {
        assert!(self.nets.now == 0, "vectors are chosen before the first tick");
        self.nets.buses.vectors = vectors;
        self.nets.networks.iter_mut().for_each(|network| network.use_vectors(vectors));
    }
}
