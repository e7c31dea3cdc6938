//! The parameters of a machine.

use multiplus_bus::{MEMBERS, Timing};
use multiplus_fabric::Switching;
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
    /// The delays of every bus. The watchdog is at least `2 * sync_stages + 3`.
    pub timing: Timing,
    /// The seed of the synchronisers' jitter, if they have any.
    pub jitter: Option<u64>,
    /// The interfaces' time-out. By default it never fires without a fault.
    pub timeout: Option<Cycle>,
    /// The size of each receive memory. By default it has a slot for every possible sender.
    pub receive_slots: Option<usize>,
    /// What an interface does when its receive memory is full.
    pub when_full: WhenFull,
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
            timing: Timing::default(),
            jitter: None,
            timeout: None,
            receive_slots: None,
            when_full: WhenFull::Drop,
        }
    }

    /// The parameters of each interface, with the defaults worked out.
    pub fn interface(&self) -> multiplus_interface::Config {
        let mut interface = multiplus_interface::Config::new(self.clusters);
        interface.timing = self.timing;
        // Under the other strategies a message may hold a link while it crosses all the others in turn.
        let slowdown = if self.switching == Switching::Wormhole { 1 } else { interface.cube().stages() + 1 };
        interface.timeout = self.timeout.unwrap_or_else(|| slowdown as Cycle * interface.safe_timeout());
        interface.receive_slots = self.receive_slots.unwrap_or(interface.receive_slots);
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
