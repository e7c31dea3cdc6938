//! The parameters of an interface.

use multiplus_bus::{DMA_MODULE, INTERFACE_MODULE, MEMBERS, Timing};
use multiplus_route::Cube;
use multiplus_rtl::Cycle;

/// The largest receive memory, in transactions.
pub const MAX_RECEIVE_SLOTS: usize = 4096;
/// The most DMA blocks in flight: one for each module id that no other master has.
pub const MAX_DMA_BLOCKS: u8 = (INTERFACE_MODULE - DMA_MODULE) as u8;
/// The most reply buffers.
pub const MAX_REPLY_BUFFERS: u8 = 16;
/// The network cycles that a bus cycle may have. The shortest message has 4 packets, so at most
/// one arrives in a bus cycle.
pub const CLOCK_RATIOS: [u8; 3] = [1, 2, 4];

/// What an interface does with a transaction for which it has no room.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WhenFull {
    /// Drops and counts it. Its sender times out.
    #[default]
    Drop,
    /// Stalls the link until there is room, which can deadlock the machine.
    Stall,
}

/// The parameters of an interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    /// Clusters in the machine. An access to any other is refused.
    pub clusters: usize,
    /// The delays of its bus.
    pub timing: Timing,
    /// Cycles from a master's first attempt to its time-out.
    pub timeout: Cycle,
    /// Transactions that the receive memory holds.
    pub receive_slots: usize,
    /// What happens when it is full.
    pub when_full: WhenFull,
    /// Cycles of its links in each cycle of its bus: one of [`CLOCK_RATIOS`].
    pub clock_ratio: u8,
    /// Blocks that the cluster's DMA controller has in flight, from 1 to [`MAX_DMA_BLOCKS`].
    pub dma_blocks: u8,
    /// Replies that can wait for the link, from 1 to [`MAX_REPLY_BUFFERS`]. With more than one,
    /// the server works while a reply leaves.
    pub reply_buffers: u8,
}

impl Config {
    /// An interface of a machine of `clusters`, with a receive slot for every possible sender
    /// and a timer that never fires without a fault.
    pub fn new(clusters: usize) -> Self {
        let mut config = Self {
            clusters,
            timing: Timing::default(),
            timeout: 0,
            receive_slots: 0,
            when_full: WhenFull::Drop,
            clock_ratio: 1,
            dma_blocks: 1,
            reply_buffers: 1,
        };
        (config.timeout, config.receive_slots) = (config.safe_timeout(), config.senders());
        config
    }

    /// The slots in use: one for each member, and one for each DMA block.
    #[inline]
    pub fn slots(&self) -> usize {
        MEMBERS + usize::from(self.dma_blocks)
    }

    /// The most transactions that one network can have pending.
    pub fn senders(&self) -> usize {
        self.clusters * self.slots()
    }

    /// The shape of the network: the next power of two of ports, and at least two.
    ///
    /// # Panics
    /// If `clusters` is beyond any network.
    #[inline]
    pub fn cube(&self) -> Cube {
        Cube::new(self.clusters.max(2).next_power_of_two()).expect("a machine has at most 128 clusters")
    }

    /// A time-out that outlasts every other sender in the machine being served first, each at
    /// its slowest.
    pub fn safe_timeout(&self) -> Cycle {
        let senders = self.senders() as Cycle;
        let bus_round = (self.slots() as Cycle + 1) * self.timing.longest_tenure(0);
        // The longest message and its gaps, at the half rate of one-packet FIFOs.
        let message = 2 * (140 + 2);
        // A reply shares its first link with transactions. No link lies on the paths of more
        // than √ports sources and √ports destinations, and the buses of either set its load.
        let sharing = 2 << self.cube().stages().div_ceil(2);
        let there_and_back = 2 * message;
        senders * (bus_round + sharing * message + there_and_back)
    }
}
