//! The parameters of a machine.

use multiplus_bus::{MEMBERS, Timing};
use multiplus_fabric::{Switching, Variant};
use multiplus_interface::WhenFull;
use multiplus_message::NODES_PER_CLUSTER;
use multiplus_route::Cube;
use multiplus_rtl::Cycle;

use crate::MasterId;

/// The parameters of a machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    /// Clusters, from 1 to 128.
    pub clusters: usize,
    /// Nodes in each cluster, from 1 to 8. They fill the first positions.
    pub nodes_per_cluster: usize,
    /// I/O processors in each cluster, from 0 to 2.
    pub io_per_cluster: usize,
    /// Packets in each switch FIFO, in both networks.
    pub fifo_depth: usize,
    /// How messages cross both networks. The FIFOs must be as deep as it needs for 140 packets.
    pub switching: Switching,
    /// Another design for every switch, which then is a wormhole switch.
    pub variant: Option<Variant>,
    /// The delays of every bus. The watchdog is at least `2 * sync_stages + 3`.
    pub timing: Timing,
    /// The seed of the synchronisers' jitter, if they have any. A synchronous bus has none.
    pub jitter: Option<u64>,
    /// The interfaces' time-out. By default it never fires without a fault.
    pub timeout: Option<Cycle>,
    /// The size of each receive memory. By default it has a slot for every possible sender.
    pub receive_slots: Option<usize>,
    /// What an interface does when its receive memory is full.
    pub when_full: WhenFull,
    /// Cycles of the networks and of the interfaces' links in each bus cycle: 1, 2 or 4.
    pub clock_ratio: u8,
    /// Blocks that each DMA controller has in flight, from 1 to 5.
    pub dma_blocks: u8,
    /// Replies that can wait for each interface's link, from 1 to 16.
    pub reply_buffers: u8,
}

impl Config {
    /// Full clusters, and every other parameter at its default.
    pub fn new(clusters: usize) -> Self {
        Self {
            clusters,
            nodes_per_cluster: NODES_PER_CLUSTER,
            io_per_cluster: MEMBERS - NODES_PER_CLUSTER,
            fifo_depth: 16,
            switching: Switching::Wormhole,
            variant: None,
            timing: Timing::default(),
            jitter: None,
            timeout: None,
            receive_slots: None,
            when_full: WhenFull::Drop,
            clock_ratio: 1,
            dma_blocks: 1,
            reply_buffers: 1,
        }
    }

    /// The parameters of each interface, with the defaults worked out.
    pub fn interface(&self) -> multiplus_interface::Config {
        let mut interface = multiplus_interface::Config::new(self.clusters);
        interface.timing = self.timing;
        interface.clock_ratio = self.clock_ratio;
        interface.dma_blocks = self.dma_blocks;
        interface.reply_buffers = self.reply_buffers;
        // Under the other strategies a message may hold a link while it crosses all the others in turn.
        let slowdown = if self.switching == Switching::Wormhole { 1 } else { interface.cube().stages() + 1 };
        interface.timeout = self.timeout.unwrap_or_else(|| slowdown as Cycle * interface.safe_timeout());
        interface.receive_slots = self.receive_slots.unwrap_or(interface.senders());
        interface.when_full = self.when_full;
        interface
    }

    /// The shape of each network.
    pub fn cube(&self) -> Cube {
        self.interface().cube()
    }

    /// Whether the machine has this node or I/O processor.
    pub fn has(&self, master: MasterId) -> bool {
        let fitted = match master.module().checked_sub(NODES_PER_CLUSTER) {
            None => master.module() < self.nodes_per_cluster,
            Some(io) => io < self.io_per_cluster,
        };
        fitted && master.cluster() < self.clusters
    }

    /// Its nodes and I/O processors, cluster by cluster.
    pub fn masters(&self) -> impl Iterator<Item = MasterId> {
        (0..self.clusters * MEMBERS).map(MasterId::from_index).filter(|&master| self.has(master))
    }

    /// The numbers of its nodes.
    pub fn nodes(&self) -> impl Iterator<Item = usize> {
        self.masters().filter_map(MasterId::as_node)
    }
}
