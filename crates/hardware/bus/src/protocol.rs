//! What every module on a bus agrees on.

use multiplus_message::Word;
use multiplus_rtl::{Cycle, Lanes, Named, named, wires};

/// Module ids below this are a cluster's members: nodes 0 to 7, then two I/O processors.
pub const MEMBERS: usize = 10;
/// The module id of the DMA controller.
pub const DMA_MODULE: usize = 10;
/// The module id of the network interface as a master.
pub const INTERFACE_MODULE: usize = 15;
/// Module ids in all.
pub const MODULES: usize = 16;

/// The slave number of the network interface. The memories are slaves 0 to 7.
pub const INTERFACE_SLAVE: usize = 8;
/// The slave number of the DMA controller's registers.
pub const DMA_SLAVE: usize = 9;
/// Slave numbers in all.
pub const SLAVES: usize = 10;

named! {
    /// A slave's answer to a transfer, and the outcome of an access.
    pub enum Status {
        /// The transfer was made.
        Ok = "OK",
        /// Relinquish&Retry: free the bus, wait, and repeat the access.
        Retry = "RELINQUISH_RETRY",
        /// Access-via-Network: free the bus, and wait for the `done` line.
        ViaNetwork = "VIA_NETWORK",
        /// Nothing answers to the address, or its owner refuses the access.
        BusError = "BUS_ERROR",
        /// A message was damaged on its way.
        ParityError = "PARITY_ERROR",
        /// No reply came in time.
        Timeout = "TIMEOUT",
    }
}

/// Status lines, decoded. All three are low for an error.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Decoded<L> {
    pub ok: L,
    pub retry: L,
    pub via_network: L,
}

impl<L: Lanes> Decoded<L> {
    /// `is` gives the lanes that have a status.
    #[inline(always)]
    pub fn new(is: impl Fn(Status) -> L) -> Self {
        Self { ok: is(Status::Ok), retry: is(Status::Retry), via_network: is(Status::ViaNetwork) }
    }
}

/// The delays of a bus, in cycles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timing {
    /// The flip-flops through which a receiver sees each control line. With none, the bus is
    /// [synchronous](Self::is_synchronous).
    pub sync_stages: usize,
    /// How long a master stays off the bus after Relinquish&Retry.
    pub retry_wait: Cycle,
    /// How long a master waits for an answer to a strobe.
    pub watchdog: Cycle,
}

impl Default for Timing {
    fn default() -> Self {
        Self { sync_stages: 2, retry_wait: 32, watchdog: 256 }
    }
}

impl Timing {
    /// Whether all modules share one clock, so that a beat takes a cycle and not a handshake.
    #[inline(always)]
    pub fn is_synchronous(&self) -> bool {
        self.sync_stages == 0
    }

    /// The most wait states with which an answer is sure to beat the watchdog.
    pub fn patience(&self) -> Cycle {
        let slowest_round_trip = 2 * (self.sync_stages as Cycle + 1) + 1;
        self.watchdog.saturating_sub(slowest_round_trip)
    }

    /// The longest that one master holds the bus, if no beat has more than `wait_states`:
    /// 16 beats with every synchroniser late, and the watchdog ending the last.
    pub fn longest_tenure(&self, wait_states: Cycle) -> Cycle {
        let edges = 3 + 4 * (1 + 16);
        edges * (self.sync_stages as Cycle + 2) + 16 * wait_states.min(self.patience()) + self.watchdog
    }
}

/// Which slave an address word selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Decoder {
    cluster: u8,
    nodes: u8,
    has_control_space: bool,
}

impl Decoder {
    /// The decoder of a bus of `cluster`, which has memories in its first `nodes` positions.
    pub fn new(cluster: usize, nodes: usize, has_control_space: bool) -> Self {
        Self { cluster: cluster as u8, nodes: nodes as u8, has_control_space }
    }

    /// The select lines: a bit for each slave, of which at most one is high.
    #[inline]
    pub fn select(&self, word: Word) -> u16 {
        let address = word.address();
        if word.is_control() {
            u16::from(self.has_control_space) << DMA_SLAVE
        } else if address.cluster() == usize::from(self.cluster) {
            u16::from(address.position() < usize::from(self.nodes)) << address.position()
        } else {
            1 << INTERFACE_SLAVE
        }
    }
}

wires! {
    /// The lines that bring each master the outcome of an Access-via-Network.
    pub struct Completions {
        done: u16 => mask(16),
        /// Four bits for each module.
        statuses: u64,
    }
}

impl Completions {
    /// The `done` line of each module.
    #[inline]
    pub fn done(&self) -> u16 {
        self.done
    }

    /// The status lines of a module: `Ok` while its `done` is low.
    #[inline]
    pub fn status(&self, module: usize) -> Status {
        Status::ALL[((self.statuses >> (4 * module) & 7) as usize).min(Status::ALL.len() - 1)]
    }

    /// Raises a module's `done` line with a status, or lowers it.
    #[inline]
    pub fn set(&mut self, module: usize, outcome: Option<Status>) {
        multiplus_rtl::set_bit(&mut self.done, module, outcome.is_some());
        self.statuses &= !(0xf << (4 * module));
        self.statuses |= u64::from(outcome.unwrap_or_default().code()) << (4 * module);
    }
}
