//! A slave's states and wires.

use std::fmt::Display;

use multiplus_message::Word;
use multiplus_rtl::{Cycle, Probe, Wire, named, wires};

use crate::Status;

named! {
    /// What a slave is waiting for.
    pub enum SlaveState {
        /// An address strobe that selects it.
        Idle = "IDLE",
        /// That strobe to fall.
        AddressAck = "ADDRESS_ACK",
        /// A data strobe.
        Selected = "SELECTED",
        /// Its wait states to pass.
        Stretch = "STRETCH",
        /// The data strobe to fall, once it has answered.
        DataAck = "DATA_ACK",
        /// The data strobe to fall, though it will never answer.
        Silent = "SILENT",
    }
}

wires! {
    /// What a slave sees of the bus. Strobes have come through its synchronisers.
    pub struct SlaveInputs {
        /// The address strobe, when the word selects this slave.
        pub address_strobe: bool,
        /// The data strobe, while this slave is selected.
        pub data_strobe: bool,
        /// The address and data lines, bundled with either strobe.
        pub ad: u64 as "ad_in",
    }
}

wires! {
    /// What a slave drives onto the bus.
    pub struct SlaveOutputs {
        /// It is the slave of the access in progress.
        pub selected: bool,
        /// The acknowledgement of either phase.
        pub ack: bool,
        /// Its answer to a transfer, or `Ok`.
        pub status: Status,
        /// Whether it drives `ad`.
        pub drive: bool,
        /// What it drives, if it does.
        pub ad: u64,
    }
}

wires! {
    /// One beat of an access.
    pub struct Transfer {
        /// The access's address word.
        pub word: Word,
        /// Which beat, from 0.
        pub beat: u8 => count(4),
        /// The data lines.
        pub data: u64,
    }
}

/// How the block behind a slave answers a [`Transfer`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Answer {
    pub(crate) status: Status,
    pub(crate) data: u64,
}

impl Answer {
    /// Success. A read puts `data` on the lines.
    #[inline]
    pub fn data(data: u64) -> Self {
        Self { status: Status::Ok, data }
    }

    /// A status and no data.
    #[inline]
    pub fn status(status: Status) -> Self {
        Self { status, data: 0 }
    }
}

/// How much longer than usual a slave takes over a transfer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum WaitStates {
    /// No longer.
    #[default]
    None,
    /// At least one cycle, and at most [`Timing::patience`](crate::Timing::patience).
    Cycles(Cycle),
    /// It never answers, and leaves the transfer to the master's watchdog.
    Endless,
}

/// A count, and the wire `dead` for those that never end.
impl Wire for WaitStates {
    fn probe_as(&self, name: impl Display, probe: &mut Probe) {
        probe.count(name, 32, if let Self::Cycles(cycles) = *self { cycles } else { 0 });
        probe.bit("dead", *self == Self::Endless);
    }
}
