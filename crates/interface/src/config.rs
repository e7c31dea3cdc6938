//! The parameters of an interface.

use multiplus_bus::Timing;
use multiplus_route::Cube;
use multiplus_rtl::Cycle;

use crate::SLOTS;

/// The largest receive memory, in transactions.
pub const MAX_RECEIVE_SLOTS: usize = 4096;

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
}

impl Config {
    /// An interface of a machine of `clusters`, with a receive slot for every possible sender
    /// and a timer that never fires without a fault.
    pub fn new(clusters: usize) -> Self {
        let timing = Timing::default();
        let mut config =
            Self { clusters, timing, timeout: 0, receive_slots: clusters * SLOTS, when_full: WhenFull::Drop };
        config.timeout = config.safe_timeout();
        config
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
        let senders = (self.clusters * SLOTS) as Cycle;
        let bus_round = (SLOTS as Cycle + 1) * self.timing.longest_tenure(0);
        // The longest message and its gaps, at the half rate of one-packet FIFOs.
        let message = 2 * (140 + 2);
        // A reply shares its first link with transactions. No link lies on the paths of more
        // than √ports sources and √ports destinations, and the buses of either set its load.
        let sharing = 2 << self.cube().stages().div_ceil(2);
        let there_and_back = 2 * message;
        senders * (bus_round + sharing * message + there_and_back)
    }
}
